//! Chooses where to cut, in one pass down the timeline.
//!
//! Wherever too much is live, the node to go is the one that stays away longest from the crowded points ahead, for the
//! fewest reloads and stores, with loops counted several times. That is Belady's rule with costs. It leaves only until
//! its next read, so reads that are close together share one reload. Cuts that later ones made needless are undone.

use std::cmp::Reverse;
use std::ops::Range;

use regscope_ir::BlockId;
use regscope_lcra::{Benefit, NodeId};

use super::Cuts;
use super::pressure::Pressure;
use crate::allocation::Allocation;
use crate::overlaps::Overlaps;
use crate::timeline::{Role, Use};
use crate::{Candidate, NodeKind, Point, Spill};

/// What one instruction of each kind costs, each time it runs.
const MEMORY_COST: i64 = 8;
const RECOMPUTE_COST: i64 = 3;
/// A crowded point counts as this many others.
const CROWDED_WORTH: u32 = 256;

/// A stretch between two uses of a node, over which it could be out of its registers.
#[derive(Clone, Default)]
struct Gap {
    points: Range<Point>,
    /// What the reloads after it cost; 0 if it cannot be cut.
    cost: i64,
    is_cut: bool,
}

pub(super) struct Cut {
    pub node: NodeId,
    pub at: Point,
    pub points: Range<Point>,
    /// The uses that come next on some path, up to the first read of each.
    pub reached: Vec<u32>,
    pub candidates: Vec<Candidate>,
    cost: i64,
}

pub(super) struct Sweep<'a> {
    allocation: &'a Allocation<'a>,
    /// For each row, how often it is thought to run.
    frequencies: &'a [u32],
    first: usize,
    gaps: Vec<Gap>,
    /// For each node, what its stores would cost, once that is known.
    store_costs: Vec<Option<i64>>,
    /// For each block, the last search that entered it.
    visits: Vec<u32>,
    searches: u32,
    reached: Vec<u32>,
}

impl<'a> Sweep<'a> {
    pub fn new(allocation: &'a Allocation<'a>, frequencies: &'a [u32], first: usize) -> Self {
        let count = allocation.nodes.len() - first;
        let visits = vec![0; allocation.job.program.blocks.len()];
        let (gaps, store_costs) = (vec![Gap::default(); count], vec![None; count]);
        Self { allocation, frequencies, first, gaps, store_costs, visits, searches: 0, reached: Vec::new() }
    }

    /// Cuts that bring `pressure` within its room wherever that can be done.
    pub fn run(mut self, pressure: &mut Pressure, cuts: &Cuts, keeps_candidates: bool) -> Vec<Cut> {
        let nodes = &self.allocation.nodes;
        let mut index: Overlaps = self.allocation.empty_index();
        let is_candidate = |&node: &NodeId| {
            nodes[node].kind == NodeKind::Piece
                && nodes[node].spill_cost >= 0
                && pressure.gauge.counts(nodes[node].class)
        };
        self.allocation.current_nodes().filter(is_candidate).for_each(|node| index.insert(nodes, node));
        // For each point, what it is worth to be out of the registers at all the points before it.
        let mut worth = vec![0; pressure.excess.len() + 1];
        for (point, &excess) in pressure.excess.iter().enumerate() {
            worth[point + 1] = worth[point] + if excess > 0 { CROWDED_WORTH } else { 1 };
        }
        let (mut made, mut candidates) = (Vec::new(), Vec::new());
        for at in (0..pressure.excess.len() as u32).map(Point) {
            if pressure.excess[at.0 as usize] <= 0 {
                continue;
            }
            candidates.clear();
            index.over(at, |node, chunk| {
                // A wide node is met once for each chunk, and is weighed whole at the first.
                let mask = if nodes[node].is_wide() { nodes.live_mask(node, at) } else { chunk };
                if mask.trailing_zeros() != chunk.trailing_zeros() {
                    return;
                }
                candidates.extend(self.weigh(node, at, pressure.gauge.weigh(&nodes[node], mask), &worth, cuts))
            });
            while pressure.excess[at.0 as usize] > 0 {
                let shown = if keeps_candidates { Spill::CANDIDATES_KEPT } else { 1 };
                for rank in 0..shown.min(candidates.len()) {
                    let best = (rank..candidates.len())
                        .max_by_key(|&index| (candidates[index].benefit, !candidates[index].node.0));
                    candidates.swap(rank, best.unwrap_or(rank));
                }
                let Some(&Candidate { node, .. }) = candidates.first() else { break };
                let kept = if keeps_candidates { candidates[..shown.min(candidates.len())].into() } else { Vec::new() };
                candidates.retain(|candidate| candidate.node != node);
                let gap = &mut self.gaps[node.index() - self.first];
                gap.is_cut = true;
                let (points, cost) = (gap.points.clone(), gap.cost + self.store_cost(node, cuts));
                self.store_costs[node.index() - self.first] = Some(0);
                pressure.shift(nodes, node, &points, -1);
                self.search(node, at);
                made.push(Cut { node, at, points, reached: self.reached.clone(), candidates: kept, cost });
            }
        }
        undo_needless(&mut made, pressure, self.allocation);
        made
    }

    fn weigh(&mut self, node: NodeId, at: Point, weight: i32, worth: &[u32], cuts: &Cuts) -> Option<Candidate> {
        let slot = node.index() - self.first;
        if at >= self.gaps[slot].points.end {
            self.gaps[slot] = self.gap(node, at);
        }
        let Gap { ref points, cost, is_cut } = self.gaps[slot];
        if is_cut || cost == 0 || weight == 0 || at < points.start {
            return None;
        }
        let numerator = i64::from(weight) * i64::from(worth[points.end.0 as usize] - worth[at.0 as usize]);
        let distance = points.end.0 - at.0;
        let price = i64::from(self.allocation.nodes[node].spill_cost.min(1 << 10)) + 1;
        let denominator = (cost + self.store_cost(node, cuts)).min(1 << 20) * price;
        Some(Candidate { node, weight: distance.div_ceil(3), benefit: Benefit { numerator, denominator } })
    }

    /// How many of a node's uses have happened by `at`.
    fn passed(&self, node: NodeId, at: Point) -> usize {
        self.allocation.nodes.uses(node).partition_point(|&index| {
            let used = self.allocation.timeline.uses[index as usize];
            at >= if used.role == Role::PhiRead { Point::before(used.row) } else { Point::result(used.row) }
        })
    }

    /// The gap that ends after `at`. It starts after `at` too if the node is in use there.
    fn gap(&mut self, node: NodeId, at: Point) -> Gap {
        let Allocation { nodes, timeline, recomputes, .. } = self.allocation;
        let (uses, passed) = (nodes.uses(node), self.passed(node, at));
        let used = |position: usize| Some(timeline.uses[*uses.get(position)? as usize]);
        let live = nodes.live_segments(node);
        let from = match passed.checked_sub(1).and_then(used) {
            None => Point(0),
            Some(Use { role: Role::PhiRead, row, .. }) => Point::before(row),
            Some(Use { role: Role::PhiWrite, row, .. }) => Point::result(row),
            Some(Use { role: Role::Read, row, .. }) if timeline.site_of(row).rows.len() == 1 => Point::result(row),
            Some(Use { row, .. }) => Point::before(timeline.site_of(row).rows.end),
        };
        let to = match used(passed) {
            None => live.last().map_or(at, |last| last.to),
            Some(Use { role: Role::PhiRead, row, .. }) => Point::before(row),
            Some(Use { role: Role::Read, row, .. }) => Point::before(timeline.site_of(row).rows.start),
            Some(Use { row, .. }) => Point::result(row),
        };
        if to <= at.max(from) {
            return Gap::default();
        }
        self.search(node, at);
        let reads = self.reached.iter().map(|&index| timeline.uses[index as usize]).filter(Use::is_read);
        let reloads: i64 = reads.map(|read| self.frequency(&read)).sum();
        let each = if recomputes[nodes[node].value.index()] { RECOMPUTE_COST } else { MEMORY_COST };
        Gap { points: from..to, cost: each * reloads, is_cut: false }
    }

    fn frequency(&self, used: &Use) -> i64 {
        self.frequencies[(used.row as usize).saturating_sub(usize::from(used.role == Role::PhiRead))].into()
    }

    /// One store for each block that writes the node, unless it is stored already.
    fn store_cost(&mut self, node: NodeId, cuts: &Cuts) -> i64 {
        if let Some(cost) = self.store_costs[node.index() - self.first] {
            return cost;
        }
        let Allocation { nodes, timeline, recomputes, job, .. } = self.allocation;
        let (mut cost, mut last_block) = (0, None);
        for &index in nodes.uses(node).iter().rev().filter(|_| !recomputes[nodes[node].value.index()]) {
            let used = &timeline.uses[index as usize];
            if matches!(used.role, Role::Write | Role::PhiWrite) {
                let block = job.program.block_of(regscope_ir::InstrId(used.row));
                let stores = if used.role == Role::PhiWrite { job.flow.predecessors(block).len() as i64 } else { 1 };
                if last_block.replace(block) != Some(block) && cuts.saves[index as usize] == 0 {
                    cost += MEMORY_COST * stores * self.frequency(used);
                }
            }
        }
        self.store_costs[node.index() - self.first] = Some(cost);
        cost
    }

    /// Follows every path from `at` while the node is live, up to its first read, and notes the uses met.
    fn search(&mut self, node: NodeId, at: Point) {
        let Allocation { nodes, timeline, live_at_use, job, .. } = self.allocation;
        let uses = nodes.uses(node);
        self.reached.clear();
        self.searches += 1;
        let mut next: Option<(BlockId, usize)> =
            Some((job.program.block_of(regscope_ir::InstrId(at.row())), self.passed(node, at)));
        let mut waiting = Vec::new();
        while let Some((block, passed)) = next {
            let end = timeline.uses_of(block).end;
            let ends_path = uses[passed..].iter().take_while(|&&index| (index as usize) < end).any(|&index| {
                let used = timeline.uses[index as usize];
                self.reached.push(index);
                match used.role {
                    Role::Read => used.mask != 0,
                    // The phi reads from memory, so the other ways out of the block still lack the value.
                    Role::PhiRead => false,
                    _ => live_at_use[index as usize] & !used.mask == 0 && timeline.site_of(used.row).rows.len() == 1,
                }
            });
            for &successor in job.program.block(block).successors.iter().filter(|_| !ends_path) {
                let rows = &job.program.block(successor).instrs;
                let is_new = std::mem::replace(&mut self.visits[successor.index()], self.searches) != self.searches;
                if is_new && (rows.is_empty() || nodes.live_mask(node, Point::before(rows.start)) != 0) {
                    let first = timeline.uses_of(successor).start;
                    waiting.push((successor, uses.partition_point(|&index| (index as usize) < first)));
                }
            }
            next = waiting.pop();
        }
    }
}

/// Drops the cuts whose nodes now fit where they were, the dearest first, and of equals the latest.
fn undo_needless(cuts: &mut Vec<Cut>, pressure: &mut Pressure, allocation: &Allocation) {
    let mut order: Vec<usize> = (0..cuts.len()).collect();
    order.sort_unstable_by_key(|&index| Reverse((cuts[index].cost, index)));
    for index in order {
        let cut = &mut cuts[index];
        if pressure.has_room_for(&allocation.nodes, cut.node, &cut.points) {
            pressure.shift(&allocation.nodes, cut.node, &cut.points, 1);
            cut.reached.clear();
        }
    }
    cuts.retain(|cut| !cut.reached.is_empty());
}
