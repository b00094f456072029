//! The `tuned` strategy: search for a plan, then carry it out step by step.
//!
//! The special files are settled first, since what leaves them adds to the general file's load. If the values then fit
//! whole, that is all. Otherwise live ranges are cut until the pressure fits, and the pieces are placed. A piece that
//! finds no place is split by a move, or else more is cut around it. Whatever is left goes to classic's rounds.

mod arrange;
mod cuts;
mod pressure;
mod sweep;

use regscope_analysis::loop_depths;
use regscope_ir::{RegClass, SpillId};
use regscope_lcra::NodeId;
use regscope_trace::Sink;

use self::arrange::Arrangement;
pub(crate) use self::cuts::Cuts;
use self::pressure::{Gauge, Pressure};
use self::sweep::Sweep;
use crate::allocation::Allocation;
use crate::timeline::Role;
use crate::{Choice, Event, Failure, Node, NodeKind, Order, Point, Progress, Reason, Remedy, Spill};

/// The plan is revised at most this many rows' worth of times, within the two limits below.
const ROWS_REVISED: usize = 400_000;
const REVISIONS: (usize, usize) = (8, 80);
/// A revision goes over the whole program, so it is not made for fewer faults than one in this many cuts.
const CUTS_FOR_A_FAULT: usize = 256;
/// How often a loop is thought to go round, and the deepest loop that counts.
const TRIPS: u32 = 4;
const DEEPEST: u32 = 4;

pub(crate) fn allocate<S: Sink<Event>>(
    allocation: &mut Allocation,
    sink: &mut S,
    progress: &mut dyn FnMut(Progress),
) -> Result<(), Failure> {
    allocation.run(allocation.placing_order(Order::Written), true, sink, progress)?;
    let settled: Vec<NodeId> =
        allocation.current_nodes().filter(|&node| allocation.placer.byte(node).is_some()).collect();
    let placer = std::mem::take(&mut allocation.placer);
    let whole =
        allocation.least_registers().map(|least| allocation.arrange(least)).filter(|whole| whole.unplaced.is_empty());
    allocation.placer = placer;
    let arrangement = match whole {
        Some(whole) => {
            for node in settled.into_iter().filter(|&node| allocation.nodes[node].fixed.is_none()) {
                allocation.placer.lift(&allocation.nodes, node);
                sink.emit(|| Event::Lifted(node));
            }
            whole
        }
        None => {
            let failed = allocation.first_failure(sink);
            let Some(failed) = failed else { return Ok(()) };
            let first_spill = allocation.spills.len();
            let arrangement = Planner::new(allocation, failed, S::RECORDS).plan(progress)?;
            (first_spill..allocation.spills.len()).for_each(|spill| sink.emit(|| Event::Spilled(SpillId::new(spill))));
            sink.emit(|| Event::Divided);
            sink.emit(|| Event::Round(allocation.round));
            allocation.lift_all();
            allocation.place_fixed(sink)?;
            arrangement
        }
    };
    while allocation.open_registers() < arrangement.registers {
        allocation.grow(sink);
        allocation.next_round(sink);
    }
    for (node, byte, choice) in arrangement.steps {
        let is_first_fit = S::RECORDS
            && choice == Choice::Searched
            && allocation.placer.first_fit(&allocation.nodes, node) == Some(byte);
        allocation.placer.put(&allocation.nodes, node, byte);
        sink.emit(|| Event::Placed { node, byte, choice: if is_first_fit { Choice::FirstFit } else { choice } });
    }
    allocation.run(arrangement.unplaced, false, sink, progress)
}

impl Allocation<'_> {
    /// The registers that the pressure alone calls for, or `None` if that is over the budget.
    fn least_registers(&self) -> Option<u32> {
        let mut least = 0;
        for pressure in Gauge::all(self).map(|gauge| Pressure::new(self, gauge)) {
            let peak = pressure.peak();
            if peak > 0 {
                return None;
            }
            if pressure.gauge.class() == RegClass::GENERAL {
                least = least
                    .max(((peak + pressure.room) as u32).div_ceil(self.job.program.target.general().register_bytes));
            }
        }
        Some(least)
    }

    /// Places the whole values by first fit, with every register open, up to the first that has no room.
    fn first_failure(&mut self, sink: &mut impl Sink<Event>) -> Option<NodeId> {
        for node in self.placing_order(Order::Written) {
            while self.placer.byte(node).is_none() && !self.place(node, sink) {
                sink.emit(|| Event::Failed(node));
                if self.open_registers() == self.job.budget {
                    return Some(node);
                }
                self.grow(sink);
                self.next_round(sink);
            }
        }
        None
    }
}

struct Planner<'a, 'job> {
    allocation: &'a mut Allocation<'job>,
    failed: NodeId,
    keeps_candidates: bool,
    cuts: Cuts,
    /// For each value, its file and the node that it last had whole.
    homes: Vec<RegClass>,
    wholes: Vec<NodeId>,
    /// How many nodes, defs, segments, uses and transfers there were before any piece.
    marks: [usize; 5],
    frequencies: Vec<u32>,
    /// For each value, whether it has been split. Once is the most.
    is_split: Vec<bool>,
}

impl<'a, 'job> Planner<'a, 'job> {
    /// Ends the round, and retires every node.
    fn new(allocation: &'a mut Allocation<'job>, failed: NodeId, keeps_candidates: bool) -> Self {
        let (job, timeline, values) = (allocation.job, allocation.timeline, allocation.recomputes.len());
        let nodes = &allocation.nodes;
        let mut cuts = Cuts::new(timeline.uses.len(), values);
        let mut wholes: Vec<NodeId> = nodes.ids().take(values).collect();
        allocation.demotions = wholes.iter().map(|&node| nodes[node].spill).collect();
        for node in &mut wholes {
            *node = nodes[*node].successor.unwrap_or(*node);
            if let Some(spill) = nodes[*node].spill {
                nodes.uses(*node).iter().for_each(|&index| cuts.reach(timeline, index as usize, spill));
            }
        }
        let homes = wholes.iter().map(|&node| nodes[node].class).collect();
        let marks = [nodes.len(), nodes.defs.len(), nodes.segments.len(), nodes.uses.len(), allocation.transfers.len()];
        allocation.round += 1;
        for node in allocation.nodes.list.iter_mut().filter(|node| !node.is_retired()) {
            node.rounds.end = allocation.round;
        }
        let mut frequencies = Vec::with_capacity(timeline.order.len());
        for (block, depth) in job.program.blocks.iter().zip(loop_depths(job.flow)) {
            frequencies.resize(block.instrs.end as usize, TRIPS.pow(depth.min(DEEPEST)));
        }
        Self {
            allocation,
            failed,
            keeps_candidates,
            cuts,
            homes,
            wholes,
            marks,
            frequencies,
            is_split: vec![false; values],
        }
    }

    fn plan(mut self, progress: &mut dyn FnMut(Progress)) -> Result<Arrangement, Failure> {
        let mut revisions = (ROWS_REVISED / self.frequencies.len().max(1)).clamp(REVISIONS.0, REVISIONS.1);
        loop {
            self.make_pieces()?;
            let nodes = (self.allocation.nodes.len() - self.marks[0]) as u32;
            progress(Progress { round: self.allocation.round, placed: 0, nodes });
            revisions = revisions.saturating_sub(1);
            let few = self.allocation.spills.len() / CUTS_FOR_A_FAULT;
            let mut gauges = Gauge::all(self.allocation);
            let cuts_more = |gauge| {
                let pressure = Pressure::new(self.allocation, gauge);
                pressure.excess.iter().filter(|&&excess| excess > 0).count() > few && self.cut(pressure)
            };
            if revisions > 0 && gauges.any(cuts_more) {
                continue;
            }
            let arrangement = self.allocation.arrange(self.allocation.job.budget);
            if revisions == 0 || arrangement.unplaced.len() <= few || !self.make_room(&arrangement.unplaced) {
                return Ok(arrangement);
            }
        }
    }

    /// Throws the last pieces away, and makes those that the cuts now leave.
    fn make_pieces(&mut self) -> Result<(), Failure> {
        let (allocation, [nodes, defs, segments, uses, transfers]) = (&mut *self.allocation, self.marks);
        allocation.nodes.list.truncate(nodes);
        allocation.nodes.defs.truncate(defs);
        allocation.nodes.segments.truncate(segments);
        allocation.nodes.uses.truncate(uses);
        allocation.transfers.truncate(transfers);
        allocation
            .adopt(self.cuts.ranges(allocation.job, allocation.timeline).ok_or(Failure::TooManyLive)?, &self.homes);
        allocation.saves.clone_from(&self.cuts.saves);
        allocation.reloads.clone_from(&self.cuts.reloads);
        Ok(())
    }

    fn record(&mut self, piece: NodeId, remedy: Remedy, reason: Reason, candidates: Vec<crate::Candidate>) -> SpillId {
        let (value, round) = (self.allocation.nodes[piece].value, Some(self.allocation.round - 1));
        let (node, failed) = (self.wholes[value.index()], Some(self.failed));
        self.allocation.spills.push(Spill { round, failed, node, value, remedy, reason, candidates });
        SpillId::new(self.allocation.spills.len() - 1)
    }

    /// Cuts wherever `pressure` is too high. Gives whether anything was cut.
    fn cut(&mut self, mut pressure: Pressure) -> bool {
        if pressure.peak() <= 0 {
            return false;
        }
        let sweep = Sweep::new(self.allocation, &self.frequencies, self.marks[0]);
        let made = sweep.run(&mut pressure, &self.cuts, self.keeps_candidates);
        let has_cut = !made.is_empty();
        for mut cut in made {
            let nodes = &self.allocation.nodes;
            cut.candidates
                .iter_mut()
                .for_each(|candidate| candidate.node = self.wholes[nodes[candidate.node].value.index()]);
            let remedy = if self.allocation.recomputes[nodes[cut.node].value.index()] {
                Remedy::Recompute
            } else {
                Remedy::Memory
            };
            let reason = Reason::Cut { row: cut.at.row(), distance: (cut.points.end.0 - cut.at.0).div_ceil(3) };
            let spill = self.record(cut.node, remedy, reason, cut.candidates);
            cut.reached.iter().for_each(|&index| self.cuts.reach(self.allocation.timeline, index as usize, spill));
        }
        has_cut
    }

    /// Splits the nodes that found no place, or cuts more where they are most crowded. Gives whether anything changed.
    fn make_room(&mut self, unplaced: &[NodeId]) -> bool {
        // A move pays when it keeps a program out of memory. Once there are stores, one more reload costs no more.
        let may_split = self.allocation.spills.iter().all(|spill| spill.remedy != Remedy::Memory);
        let mut has_changed = false;
        for class in self.allocation.job.program.target.budgeted_classes().map(|info| info.class) {
            let unplaced: Vec<NodeId> =
                unplaced.iter().copied().filter(|&node| self.allocation.nodes[node].class == class).collect();
            if unplaced.is_empty() {
                continue;
            }
            let mut pressure = Pressure::new(self.allocation, Gauge::Bytes(class.storage()));
            let mut crowded = Vec::new();
            for node in unplaced {
                if may_split && self.split(node, &pressure) {
                    has_changed = true;
                    continue;
                }
                let nodes = &self.allocation.nodes;
                let live = nodes.live_segments(node).iter().flat_map(|segment| segment.from.0..segment.to.0);
                let points = live.chain(nodes.defs(node).iter().map(|def| def.at.0)).map(|point| point as usize);
                crowded.extend(points.max_by_key(|&point| pressure.excess[point]));
            }
            crowded.into_iter().for_each(|point| pressure.excess[point] = pressure.excess[point].max(1));
            has_changed |= self.cut(pressure);
        }
        has_changed
    }

    /// Has a node change places near the middle of its life, at a point with room for both.
    fn split(&mut self, node: NodeId, pressure: &Pressure) -> bool {
        let (nodes, timeline) = (&self.allocation.nodes, self.allocation.timeline);
        let &Node { value, kind, shape, .. } = &nodes[node];
        // Recomputing is as cheap as a move, and frees the register too.
        if kind != NodeKind::Piece || self.allocation.recomputes[value.index()] || self.is_split[value.index()] {
            return false;
        }
        let has_room = |&row: &u32| {
            let site = timeline.site_of(row);
            let is_phi = timeline.uses.get(site.uses.start as usize).is_some_and(|used| used.role == Role::PhiWrite);
            site.rows.start == row && !is_phi && pressure.excess[Point::before(row).0 as usize] + shape.len as i32 <= 0
        };
        let rows =
            nodes.live_segments(node).iter().flat_map(|segment| segment.from.row() + 1..segment.to.0.div_ceil(3));
        let middle = rows.clone().count() / 2;
        let nearest = rows.enumerate().filter(|(_, row)| has_room(row)).min_by_key(|(index, _)| index.abs_diff(middle));
        let Some((_, row)) = nearest.filter(|(index, _)| 2 * index.abs_diff(middle) <= middle) else { return false };
        self.is_split[value.index()] = true;
        let spill = self.record(node, Remedy::Move, Reason::Split { row }, Vec::new());
        self.cuts.split(row, value, spill);
        true
    }
}
