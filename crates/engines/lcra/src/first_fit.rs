//! First fit with no matrix.
//!
//! An entry matters once: when the later of its two nodes is placed. A node reads the rows that it heads. Entries there
//! against placed nodes rule out starts now, and the rest are left for the other node to find when its turn comes. So
//! each entry is read once, and entries beyond a failure are never read at all.

use crate::chains::Chains;
use crate::offsets::{reversed, sums};
use crate::starts::Starts;
use crate::{Mask, NodeId, Offsets, Problem};

/// Far outside every class, so that it rules nothing out.
const UNPLACED: u32 = 1 << 30;
/// All of Midgard's work class, with the start past its end that an empty node may take.
const FIRST_WIDTH: u32 = 288;

pub(crate) struct FirstFit<'a> {
    problem: &'a Problem,
    positions: Vec<u32>,
    rows: Chains<u32>,
    /// For each node, the nodes placed before it whose rows name it, with their mask and its own.
    waiting: Chains<(NodeId, Mask, Mask)>,
    starts: Starts,
}

impl<'a> FirstFit<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let count = problem.nodes().len();
        Self {
            problem,
            positions: vec![UNPLACED; count],
            rows: problem.interference().rows_by_node(count),
            waiting: Chains::new(count, problem.interference().len() / 4),
            starts: Starts::default(),
        }
    }

    /// Puts a forced node in its place. Gives the lowest forced node already placed that it collides with.
    pub fn force(&mut self, node: NodeId, position: u32) -> Option<NodeId> {
        let mut collision: Option<NodeId> = None;
        let mut meet = |other: NodeId, at: u32, offsets: Offsets| {
            if offsets.contains(i64::from(position) - i64::from(at)) {
                collision = Some(collision.map_or(other, |lowest| lowest.min(other)));
            }
        };
        visit_placed(self.problem, &self.positions, &self.rows, &mut self.waiting, node, true, &mut meet);
        self.positions[node.index()] = position;
        collision
    }

    /// Puts a node at its first candidate that no placed neighbour rules out.
    pub fn place(&mut self, node: NodeId) -> Option<u32> {
        let (shape, class) = (self.problem.node(node), self.problem.class_of(node));
        // An empty node has one more start in each bound. Only the last is new: one step past the class.
        let end = shape.start_limit(self.problem.usable_bytes(node));
        let mut width = FIRST_WIDTH;
        loop {
            self.starts.reset(class, width.min(end));
            let mut forbid = self.starts.forbidder();
            let meet = |_, at, offsets| forbid(at, offsets);
            visit_placed(
                self.problem,
                &self.positions,
                &self.rows,
                &mut self.waiting,
                node,
                width == FIRST_WIDTH,
                meet,
            );
            drop(forbid);
            if let Some(offset) = self.starts.first_open(shape) {
                self.positions[node.index()] = class.start + offset;
                return Some(class.start + offset);
            }
            if width >= end {
                return None;
            }
            width *= 16;
        }
    }

    pub fn into_positions(self) -> Vec<Option<u32>> {
        self.positions.iter().map(|&position| (position != UNPLACED).then_some(position)).collect()
    }
}

/// Calls `meet` for each entry between `node` and a placed node, with that node, its position, and the offsets from it
/// that `node` may not take. With `hand_on`, leaves the other entries for the nodes they name.
#[inline(always)]
fn visit_placed(
    problem: &Problem,
    positions: &[u32],
    rows: &Chains<u32>,
    waiting: &mut Chains<(NodeId, Mask, Mask)>,
    node: NodeId,
    hand_on: bool,
    mut meet: impl FnMut(NodeId, u32, Offsets),
) {
    for (other, other_mask, mask) in waiting.iter(node) {
        meet(other, positions[other.index()], Offsets::between(other_mask, mask));
    }
    let interference = problem.interference();
    let has_disjoint = problem.has_disjoint(problem.node(node).class);
    for row in rows.iter(node) {
        let row = &interference.rows[row as usize];
        let reversed = reversed(row.mask);
        let mut visit = |(other, other_mask): (NodeId, Mask)| {
            let position = positions[other.index()];
            if position != UNPLACED {
                meet(other, position, Offsets(sums(other_mask, reversed)));
            } else if hand_on {
                waiting.push(other, (node, row.mask, other_mask));
            }
        };
        if has_disjoint {
            interference.row(row).filter(|&(other, _)| problem.can_interfere(node, other)).for_each(visit);
        } else {
            interference.row(row).for_each(&mut visit);
        }
    }
}
