//! What is live at one row of a round, as evidence about its LCRA problem.
//!
//! A program's pressure is read from its liveness. The interference graph alone would not do: values can all interfere
//! with each other and still never be live at once.

use std::cmp::Reverse;

use regscope_classic::NodeId;
use regscope_ir::RegClass;
use regscope_lcra::{Budget, Census, ClassId, Crowd, Mask, Member, Problem};

use super::Run;
use super::draft::{node_of, range_of};
use super::solver::Solver;
use crate::common::{RangeId, Round};

/// A round, and its whole problem.
#[derive(Clone, Copy)]
pub(super) struct Crowding<'a> {
    pub run: &'a Run,
    pub round: &'a Round,
    pub solver: &'a Solver,
}

impl Crowding<'_> {
    /// The first row at which most of the general file is live, and what is live there.
    pub fn peak(self) -> (u32, Crowd) {
        let row = self.round.sheet.highest(0..self.round.rows.count() as u32);
        let member = |(node, mask): (NodeId, Mask)| Member { node, mask, bytes: mask.count_ones() };
        let members = self.live(RegClass::GENERAL, row).into_iter().map(member).collect();
        (row, Crowd { members, ..Crowd::empty(0..self.run.common.room(self.round.number), Crowd::ALL_LANES, true) })
    }

    /// The row at which a file needs most beyond `room` bytes, and the values that need it.
    pub fn overflow(self, problem: &Problem, class: RegClass, room: u32) -> Option<(u32, Crowd)> {
        let own = self.solver.nodes.iter().copied().filter(|&node| self.run.compiled.nodes[node].class == class);
        let pressure = pressure_of(self.round, own);
        let mut rows: Vec<u32> = (0..pressure.len() as u32).filter(|&row| pressure[row as usize] > room).collect();
        rows.sort_by_key(|&row| Reverse(pressure[row as usize]));
        rows.first()?;
        let (census, mut budget) = (Census::new(problem, ClassId(class.index() as u32), room), Budget::FULL);
        let (mut worst, mut most) = (None, room);
        // The first row settles it, unless some of what is live there is undefined.
        for row in rows {
            if pressure[row as usize] <= most || budget == Budget(0) {
                break;
            }
            let crowd = census.heaviest(&self.live(class, row), most, &mut budget);
            if crowd.need() > most {
                (most, worst) = (crowd.need(), Some((row, crowd)));
            }
        }
        worst
    }

    /// The first row at which most bytes of some of the problem's nodes are live.
    pub fn fullest_row(self, nodes: &[NodeId]) -> u32 {
        let pressure = pressure_of(self.round, nodes.iter().map(|node| self.solver.nodes[node.index()]));
        (0..pressure.len()).rev().max_by_key(|&row| pressure[row]).unwrap_or(0) as u32
    }

    /// The problem's nodes of a file that are live after a row, in order, each with its live bytes.
    fn live(self, class: RegClass, row: u32) -> Vec<(NodeId, Mask)> {
        let part = |(range, mask): (RangeId, regscope_ir::Mask)| {
            let (node, facts) = (node_of(range), &self.run.compiled.nodes[node_of(range)]);
            Some((self.solver.local(node).filter(|_| facts.class == class)?, (mask >> facts.offset) as Mask))
        };
        let mut parts: Vec<_> = self.round.sheet.live(row).filter_map(part).collect();
        parts.sort_unstable();
        parts
    }
}

/// For each row, how many bytes of these nodes are live.
fn pressure_of(round: &Round, nodes: impl Iterator<Item = NodeId>) -> Vec<u32> {
    let mut changes = vec![0i32; round.rows.count() + 1];
    for piece in nodes.flat_map(|node| round.sheet.segments(range_of(node))) {
        changes[piece.start as usize] += piece.mask.count_ones() as i32;
        changes[piece.end as usize] -= piece.mask.count_ones() as i32;
    }
    let add = |level: &mut i32, change: &i32| {
        *level += change;
        Some(*level as u32)
    };
    changes[..round.rows.count()].iter().scan(0, add).collect()
}
