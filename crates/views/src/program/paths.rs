//! Where a value was last written and where it is next read, along the paths that the program can take.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use regscope_analysis::Touch;
use regscope_classic::NodeId;
use regscope_ir::{BlockId, InstrId, Mask};
use rustc_hash::FxHashMap;

use super::Run;
use super::draft::{node_of, range_of};
use crate::common::{RangeId, Round};

/// An instruction, and how many others lie on the shortest way to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Nearest {
    pub distance: u32,
    pub instr: InstrId,
}

/// The reads and writes of some of a round's nodes.
pub(super) struct Paths<'a> {
    run: &'a Run,
    round: &'a Round,
    /// In the order of their rows.
    touches: FxHashMap<NodeId, Vec<(u32, Touch<RangeId>)>>,
    phi_reads: FxHashMap<(NodeId, BlockId), Vec<(InstrId, Mask)>>,
    /// For each row, and for the end, how many of the program's instructions come before it.
    instrs_before: Vec<u32>,
}

/// What a walk over some rows of one block comes to.
struct Crossing {
    found: Option<Nearest>,
    /// The bytes that are still followed at the far end.
    left: Mask,
}

impl<'a> Paths<'a> {
    pub fn new(run: &'a Run, round: &'a Round, nodes: &[NodeId]) -> Self {
        let mut touches: FxHashMap<_, _> = nodes.iter().map(|&node| (node, Vec::new())).collect();
        let mut instrs_before = vec![0];
        for row in 0..round.rows.count() as u32 {
            instrs_before.push(instrs_before[row as usize] + u32::from(round.rows.is_instr(row)));
            for touch in round.rows.touches(row) {
                touches.entry(node_of(touch.value)).and_modify(|own| own.push((row, *touch)));
            }
        }
        let mut phi_reads = FxHashMap::<_, Vec<_>>::default();
        for block in run.common.program.block_ids() {
            let reads = run.drafts.phi_reads(&run.compiled, block, round.number);
            for (phi, node, mask) in reads.into_iter().filter(|(_, node, _)| touches.contains_key(node)) {
                phi_reads.entry((node, block)).or_default().push((phi, mask));
            }
        }
        Self { run, round, touches, phi_reads, instrs_before }
    }

    /// The first read of what a node holds after `row`. A path ends where those bytes are overwritten.
    pub fn next_read(&self, node: NodeId, row: u32) -> Option<Nearest> {
        let (rows, block) = (&self.round.rows, self.round.rows.block_at(row));
        let cross = |block: BlockId, within: Range<u32>, mut mask: Mask| {
            for &(at, touch) in self.touches_in(node, &within) {
                if !touch.is_read {
                    mask &= !touch.mask;
                } else if touch.mask & mask != 0 {
                    return Crossing { found: self.found(at, within.start..at), left: 0 };
                }
            }
            let phis = self.phi_reads.get(&(node, block)).into_iter().flatten().filter(|(_, read)| read & mask != 0);
            let reach = |&(instr, _): &(InstrId, Mask)| {
                let above =
                    instr.0 - self.run.common.program.block(self.run.common.program.block_of(instr)).instrs.start;
                Nearest { distance: self.length(within.clone()) + above, instr }
            };
            Crossing { found: phis.map(reach).min(), left: mask }
        };
        let onward = |block: BlockId, mask: Mask| {
            let live = |&next: &BlockId| (next, mask & self.live(node, rows.of_block(next).start));
            self.run.common.program.block(block).successors.iter().map(live).collect()
        };
        self.search((block, row + 1..rows.of_block(block).end, self.live(node, row)), &cross, &onward)
    }

    /// The latest write of what a node holds after `row`.
    pub fn last_write(&self, node: NodeId, row: u32) -> Option<Nearest> {
        let (rows, block) = (&self.round.rows, self.round.rows.block_at(row));
        let cross = |_, within: Range<u32>, mask: Mask| {
            let write =
                self.touches_in(node, &within).iter().rfind(|(_, touch)| !touch.is_read && touch.mask & mask != 0);
            let found = write.and_then(|&(at, _)| self.found(at, at + 1..within.end));
            Crossing { found, left: if write.is_some() { 0 } else { mask } }
        };
        let onward =
            |block, mask| self.run.common.flow.predecessors(block).iter().map(|&earlier| (earlier, mask)).collect();
        self.search((block, rows.of_block(block).start..row + 1, self.live(node, row)), &cross, &onward)
    }

    /// Dijkstra's algorithm over the blocks, which enters each block once for each byte.
    fn search(
        &self,
        (block, within, mask): (BlockId, Range<u32>, Mask),
        cross: &dyn Fn(BlockId, Range<u32>, Mask) -> Crossing,
        onward: &dyn Fn(BlockId, Mask) -> Vec<(BlockId, Mask)>,
    ) -> Option<Nearest> {
        let (mut best, mut entered) = (None::<Nearest>, FxHashMap::<BlockId, Mask>::default());
        let mut waiting = BinaryHeap::new();
        let mut next = Some((0, block, within, mask));
        while let Some((distance, block, within, mask)) = next.take() {
            let Crossing { found, left } = cross(block, within.clone(), mask);
            let found = found.map(|found| Nearest { distance: distance + found.distance, ..found });
            best = best.into_iter().chain(found).min();
            let beyond = distance + self.length(within);
            let ways = onward(block, left).into_iter().filter(|&(_, mask)| mask != 0);
            waiting.extend(ways.map(|(block, mask)| Reverse((beyond, block, mask))));
            while next.is_none()
                && let Some(Reverse((distance, block, mask))) = waiting.pop()
                && best.is_none_or(|best| distance < best.distance)
            {
                let known = entered.entry(block).or_default();
                let new = mask & !std::mem::replace(known, *known | mask);
                next = (new != 0).then(|| (distance, block, self.round.rows.of_block(block), new));
            }
        }
        best
    }

    fn live(&self, node: NodeId, row: u32) -> Mask {
        self.round.sheet.mask(range_of(node), row)
    }

    fn touches_in(&self, node: NodeId, rows: &Range<u32>) -> &[(u32, Touch<RangeId>)] {
        let touches = &self.touches[&node];
        let before = |end: u32| touches.partition_point(|&(row, _)| row < end);
        &touches[before(rows.start)..before(rows.end)]
    }

    fn length(&self, rows: Range<u32>) -> u32 {
        self.instrs_before[rows.end as usize] - self.instrs_before[rows.start as usize]
    }

    fn found(&self, row: u32, between: Range<u32>) -> Option<Nearest> {
        Some(Nearest { distance: self.length(between), instr: self.round.rows.instr_near(row)? })
    }
}
