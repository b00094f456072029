use regscope_trace::Sink;

use crate::solve::with_spill;
use crate::tuned::place_tuned_from;
use crate::{Aim, Budget, Event, NodeId, Outcome, Problem, SpillRule, Tuned, place_in_order};

/// How to solve a problem: everything beside the problem itself that a user can change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// Every node once. Tuned tries this order first.
    pub order: Vec<NodeId>,
    pub tuned: bool,
    pub rule: SpillRule,
    /// The nodes that edits have spilled. The problem itself does not tell them from nodes that were never used.
    pub spilled: Vec<NodeId>,
}

impl Recipe {
    pub fn new(problem: &Problem, tuned: bool, rule: SpillRule) -> Self {
        Self { order: problem.node_ids().collect(), tuned, rule, spilled: Vec::new() }
    }

    /// The outcome with its spill choice, and for tuned the search that led to it.
    pub fn run(&self, problem: &Problem, sink: &mut impl Sink<Event>) -> (Outcome, Option<Tuned>) {
        let (outcome, search) = self.place(problem, Aim::Fewest, Budget::FULL, sink);
        (with_spill(problem, outcome, self.rule, sink), search)
    }

    pub(crate) fn place(
        &self,
        problem: &Problem,
        aim: Aim,
        budget: Budget,
        sink: &mut impl Sink<Event>,
    ) -> (Outcome, Option<Tuned>) {
        if !self.tuned {
            return (place_in_order(problem, self.order.iter().copied(), sink), None);
        }
        let tuned = place_tuned_from(problem, &self.order, aim, budget, sink);
        (tuned.outcome.clone(), Some(tuned))
    }
}
