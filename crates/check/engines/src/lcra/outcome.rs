use std::fmt;

use regscope_lcra::{Entry, Failure, NodeId, Outcome, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    WrongCount,
    Unplaced(NodeId),
    /// A forced node is not where it was forced, or a node that is never solved has a position.
    Moved(NodeId),
    OutsideClass(NodeId),
    Misaligned(NodeId),
    CrossesBound(NodeId),
    /// Both nodes need this byte.
    Overlap {
        one: NodeId,
        other: NodeId,
        byte: u32,
    },
    /// The node said to have no room could stand here.
    HadRoom {
        node: NodeId,
        position: u32,
    },
    NoCollision,
    BadSpill(NodeId),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::WrongCount => write!(f, "there is not one position for each node"),
            Self::Unplaced(node) => write!(f, "node {} has no position", node.0),
            Self::Moved(node) => write!(f, "node {} was not the solver's to place", node.0),
            Self::OutsideClass(node) => write!(f, "node {} is outside its class", node.0),
            Self::Misaligned(node) => write!(f, "node {} is not aligned", node.0),
            Self::CrossesBound(node) => write!(f, "node {} crosses its bound", node.0),
            Self::Overlap { one, other, byte } => write!(f, "nodes {} and {} share byte {byte}", one.0, other.0),
            Self::HadRoom { node, position } => write!(f, "node {} failed, but fits at {position}", node.0),
            Self::NoCollision => write!(f, "the forced nodes do not collide"),
            Self::BadSpill(node) => write!(f, "node {} may not be spilled for this failure", node.0),
        }
    }
}

/// A success must be a whole, valid allocation. A failure must be valid as far as it got, and truly stuck there.
pub fn check(problem: &Problem, outcome: &Outcome) -> Result<(), Fault> {
    let positions = &outcome.positions;
    match outcome.failure {
        None => {
            check_positions(problem, positions)?;
            let unplaced =
                problem.node_ids().find(|&node| problem.node(node).align != 0 && positions[node.index()].is_none());
            unplaced.map_or(Ok(()), |node| Err(Fault::Unplaced(node)))
        }
        Some(Failure::NoRoom(failed)) => {
            check_positions(problem, positions)?;
            check_stuck(problem, positions, failed)?;
            let is_bad = |&spill: &NodeId| {
                problem.node(spill).spill_cost < 0 || problem.node(spill).class != problem.node(failed).class
            };
            outcome.spill.filter(is_bad).map_or(Ok(()), |spill| Err(Fault::BadSpill(spill)))
        }
        Some(Failure::Collision { earlier, later }) => {
            let forced = |node: NodeId| problem.node(node).forced.filter(|_| node == earlier || node == later);
            let collides = |entry: Entry| shared_byte(problem, entry, forced(entry.node)?, forced(entry.other)?);
            problem.interference().iter().find_map(collides).map(|_| ()).ok_or(Fault::NoCollision)
        }
    }
}

/// Checks the nodes that have a position, and asks nothing of the others.
pub fn check_positions(problem: &Problem, positions: &[Option<u32>]) -> Result<(), Fault> {
    if positions.len() != problem.nodes().len() {
        return Err(Fault::WrongCount);
    }
    for (node, &position) in problem.node_ids().zip(positions) {
        let shape = problem.node(node);
        match position {
            _ if (shape.forced.is_some() || shape.align == 0) && position != shape.forced => {
                return Err(Fault::Moved(node));
            }
            Some(position) if shape.forced.is_none() => check_shape(problem, node, position)?,
            _ => {}
        }
    }
    let overlap = problem.interference().iter().find_map(|entry| {
        let byte = shared_byte(problem, entry, positions[entry.node.index()]?, positions[entry.other.index()]?)?;
        Some(Fault::Overlap { one: entry.node, other: entry.other, byte })
    });
    overlap.map_or(Ok(()), Err)
}

pub(super) fn check_shape(problem: &Problem, node: NodeId, position: u32) -> Result<(), Fault> {
    let (shape, class) = (problem.node(node), problem.class_of(node));
    let usable = if problem.has_partial_bounds() { class.size } else { class.size / shape.bound * shape.bound };
    let offset = position.checked_sub(class.start).ok_or(Fault::OutsideClass(node))?;
    match () {
        _ if usable == 0 || offset > usable => Err(Fault::OutsideClass(node)),
        _ if offset % shape.align != 0 => Err(Fault::Misaligned(node)),
        _ if offset % shape.bound + shape.len > shape.bound => Err(Fault::CrossesBound(node)),
        _ if offset + shape.len > usable => Err(Fault::OutsideClass(node)),
        _ => Ok(()),
    }
}

/// The lowest byte that both sides of an entry need, when its nodes stand at these positions.
pub(super) fn shared_byte(problem: &Problem, entry: Entry, position: u32, other_position: u32) -> Option<u32> {
    let base = position.min(other_position);
    let bytes = |mask: u16, position: u32| u32::from(mask).checked_shl(position - base).unwrap_or(0);
    let shared = bytes(entry.mask, position) & bytes(entry.other_mask, other_position);
    if shared == 0 || entry.node == entry.other {
        return None;
    }
    let disjoint = problem.are_disjoint(problem.node(entry.node).class, problem.node(entry.other).class);
    (!disjoint).then(|| base + shared.trailing_zeros())
}

fn check_stuck(problem: &Problem, positions: &[Option<u32>], node: NodeId) -> Result<(), Fault> {
    let (shape, class) = (problem.node(node), problem.class_of(node));
    if shape.align == 0 || positions[node.index()].is_some() {
        return Err(Fault::Moved(node));
    }
    let mut blocked = Vec::new();
    for entry in problem.interference().iter().filter(|entry| entry.node == node || entry.other == node) {
        let Some(theirs) = positions[if entry.node == node { entry.other } else { entry.node }.index()] else {
            continue;
        };
        blocked.extend((theirs.saturating_sub(15)..=theirs + 15).filter(|&own| {
            let (first, second) = if entry.node == node { (own, theirs) } else { (theirs, own) };
            shared_byte(problem, entry, first, second).is_some()
        }));
    }
    blocked.sort_unstable();
    let mut starts = (class.start..=class.start + class.size).step_by(shape.align as usize);
    let open = starts.find(|start| check_shape(problem, node, *start).is_ok() && blocked.binary_search(start).is_err());
    open.map_or(Ok(()), |position| Err(Fault::HadRoom { node, position }))
}
