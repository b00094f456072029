use regscope_trace::Sink;

use crate::first_fit::FirstFit;
use crate::{NodeId, Problem, SpillRule, choose_spill};

/// A decision of the solver. Which positions were tried, and who blocked them, follows from the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Forced {
        node: NodeId,
        position: u32,
    },
    Placed {
        node: NodeId,
        position: u32,
    },
    Failed(Failure),
    /// `None` when the rule finds no node to spill.
    SpillChosen(Option<NodeId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Every candidate of this node is ruled out.
    NoRoom(NodeId),
    /// Two forced nodes interfere where they stand. No spill choice follows.
    Collision { earlier: NodeId, later: NodeId },
}

impl Failure {
    pub fn node(self) -> NodeId {
        match self {
            Self::NoRoom(node) | Self::Collision { later: node, .. } => node,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// A position for each node that is forced, or was placed before any failure.
    pub positions: Vec<Option<u32>>,
    pub failure: Option<Failure>,
    pub spill: Option<NodeId>,
}

/// The classic solver: first fit in index order, then a spill choice if a node found no room.
pub fn solve(problem: &Problem, rule: SpillRule, sink: &mut impl Sink<Event>) -> Outcome {
    with_spill(problem, place_in_order(problem, problem.node_ids(), sink), rule, sink)
}

/// Adds the spill choice, if a node found no room.
pub(crate) fn with_spill(
    problem: &Problem,
    mut outcome: Outcome,
    rule: SpillRule,
    sink: &mut impl Sink<Event>,
) -> Outcome {
    if let Some(Failure::NoRoom(failed)) = outcome.failure {
        outcome.spill = choose_spill(problem, failed, rule);
        sink.emit(|| Event::SpillChosen(outcome.spill));
    }
    outcome
}

/// Sets the forced nodes, then places those of `order` by first fit until one fails. Chooses no spill.
///
/// `order` names a node at most once. Those it leaves out stay unplaced and block nothing.
pub fn place_in_order(
    problem: &Problem,
    order: impl IntoIterator<Item = NodeId>,
    sink: &mut impl Sink<Event>,
) -> Outcome {
    place_as_planned(problem, order.into_iter().map(|node| (node, None)), sink)
}

/// As [`place_in_order`], but a node that comes with a position is put there. The caller knows that it fits.
pub(crate) fn place_as_planned(
    problem: &Problem,
    plan: impl IntoIterator<Item = (NodeId, Option<u32>)>,
    sink: &mut impl Sink<Event>,
) -> Outcome {
    let mut fit = FirstFit::new(problem);
    let mut failure = None;
    for (node, shape) in problem.node_ids().zip(problem.nodes()) {
        let Some(position) = shape.forced else { continue };
        let collision = fit.force(node, position).map(|earlier| Failure::Collision { earlier, later: node });
        failure = failure.or(collision);
        sink.emit(|| Event::Forced { node, position });
    }
    if failure.is_none() {
        for (node, planned) in plan.into_iter().filter(|&(node, _)| problem.node(node).needs_placing()) {
            if let Some(position) = planned {
                fit.force(node, position);
            }
            let Some(position) = planned.or_else(|| fit.place(node)) else {
                failure = Some(Failure::NoRoom(node));
                break;
            };
            sink.emit(|| Event::Placed { node, position });
        }
    }
    if let Some(failure) = failure {
        sink.emit(|| Event::Failed(failure));
    }
    Outcome { positions: fit.into_positions(), failure, spill: None }
}
