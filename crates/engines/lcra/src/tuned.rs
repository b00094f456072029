//! The tuned strategy: search for a plan first, then carry it out step by step.
//!
//! It starts from classic's result and replaces it only by a better one, so it is never worse.

use std::cmp::Reverse;

use regscope_trace::{Sink, Untraced};

use crate::search::{Item, Model, Pieces, Repair, Verdict, settle};
use crate::solve::{place_as_planned, with_spill};
use crate::{Budget, ClassId, Event, Failure, NodeId, Outcome, Problem, SpillRule, place_in_order};

/// What to strive for once everything fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Fit,
    /// One register of the first class fewer, again and again.
    Fewest,
}

/// One search that went into the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub class: ClassId,
    /// The count that it tried to keep within. `None` for the whole class.
    pub registers: Option<u32>,
    pub result: Found,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// By first fit, largest node first, with this many evictions of nodes already placed.
    Placed {
        evictions: u32,
    },
    Impossible,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuned {
    pub outcome: Outcome,
    /// Where first fit in index order stopped, or else how many registers it used.
    pub classic: Result<u32, Failure>,
    pub attempts: Vec<Attempt>,
}

/// [`place_tuned`] in the fewest registers, then a spill choice if a node found no room.
pub fn solve_tuned(problem: &Problem, rule: SpillRule, sink: &mut impl Sink<Event>) -> Tuned {
    let tuned = place_tuned(problem, Aim::Fewest, Budget::FULL, sink);
    Tuned { outcome: with_spill(problem, tuned.outcome, rule, sink), ..tuned }
}

/// Places every class that the search can, and then the others in index order until a node fails. Chooses no spill.
///
/// The events are those of classic. Nearly always each position is the first that fits; when the plan could not be
/// put that way, a node may pass over a lower one that a later node needs.
pub fn place_tuned(problem: &Problem, aim: Aim, budget: Budget, sink: &mut impl Sink<Event>) -> Tuned {
    place_tuned_from(problem, &problem.node_ids().collect::<Vec<_>>(), aim, budget, sink)
}

/// As [`place_tuned`], with `order` in the place of index order.
pub(crate) fn place_tuned_from(
    problem: &Problem,
    order: &[NodeId],
    aim: Aim,
    budget: Budget,
    sink: &mut impl Sink<Event>,
) -> Tuned {
    let (plan, classic, attempts) = plan(problem, order, aim, budget);
    Tuned { outcome: place_as_planned(problem, plan, sink), classic, attempts }
}

/// Nodes in order, each with its position or left to first fit.
type Plan = Vec<(NodeId, Option<u32>)>;

fn plan(problem: &Problem, order: &[NodeId], aim: Aim, budget: Budget) -> (Plan, Result<u32, Failure>, Vec<Attempt>) {
    let first = place_in_order(problem, order.iter().copied(), &mut Untraced);
    let classic = first.failure.map_or(Ok(problem.registers_used(ClassId(0), &first.positions)), Err);
    let mut planner = Planner { problem, positions: first.positions, attempts: Vec::new(), budget };
    let fits = match classic {
        Ok(_) => true,
        Err(Failure::NoRoom(_)) => planner.fit_classes(),
        Err(Failure::Collision { .. }) => false,
    };
    if fits && aim == Aim::Fewest {
        planner.squeeze();
    }
    let improved = planner.attempts.iter().any(|attempt| matches!(attempt.result, Found::Placed { .. }));
    let plan = if improved { planner.as_plan() } else { order.iter().map(|&node| (node, None)).collect() };
    (plan, classic, planner.attempts)
}

struct Planner<'a> {
    problem: &'a Problem,
    positions: Vec<Option<u32>>,
    attempts: Vec<Attempt>,
    budget: Budget,
}

impl<'a> Planner<'a> {
    /// Places class after class, each around those before it, and says whether all were placed.
    fn fit_classes(&mut self) -> bool {
        let problem = self.problem;
        self.positions = problem.forced_positions();
        let wanted = problem.nodes().iter().filter(|node| node.needs_placing());
        let wanted = wanted.fold(0u64, |classes, node| classes | 1 << node.class.0);
        let mut placed = 0;
        for class in (0..u64::BITS).filter(|class| wanted >> class & 1 == 1) {
            let share = self.budget.0 - if wanted >> class > 1 { self.budget.0 / 4 } else { 0 };
            let model = self.model(1 << class);
            let result =
                self.search_widening(&model, &Pieces::around_busiest(&model), share, placed | 1 << class, None);
            placed |= u64::from(matches!(result, Found::Placed { .. })) << class;
            self.attempts.push(Attempt { class: ClassId(class), registers: None, result });
        }
        placed == wanted
    }

    fn squeeze(&mut self) {
        let problem = self.problem;

        let least = problem.registers_used(ClassId(0), &problem.forced_positions()).max(1);
        let mut search = None;
        loop {
            let next = problem.registers_used(ClassId(0), &self.positions).checked_sub(1);
            let Some(registers) = next.filter(|&registers| registers >= least) else { return };
            let (model, pieces) = search.get_or_insert_with(|| {
                let model = self.model(1);
                let pieces = Pieces::around_busiest(&model);
                (model, pieces)
            });
            model.limit(registers);
            let result = self.search_widening(model, pieces, self.budget.0 / 2, u64::MAX, Some(registers));
            self.attempts.push(Attempt { class: ClassId(0), registers: Some(registers), result });
            if !matches!(result, Found::Placed { .. }) {
                return;
            }
        }
    }

    /// The nodes of `classes`, with all others that have a position standing still.
    fn model(&self, classes: u64) -> Model<'a> {
        Model::new(self.problem, classes, &|node| {
            let shape = self.problem.node(node);
            if classes >> shape.class.0 & 1 == 1 { shape.forced } else { self.positions[node.index()] }
        })
    }

    /// If nodes of other classes may be what is in the way, searches again with all of `wider` free to move.
    fn search_widening(
        &mut self,
        model: &Model,
        pieces: &Pieces,
        share: u64,
        wider: u64,
        registers: Option<u32>,
    ) -> Found {
        let result = self.search(model, pieces, share);
        if result != Found::Unknown || !model.items.iter().any(Item::stands_by_choice) {
            return result;
        }
        let mut model = self.model(wider);
        model.limit(registers.unwrap_or(u32::MAX));
        self.search(&model, &Pieces::around_busiest(&model), self.budget.0 / 2)
    }

    fn search(&mut self, model: &Model, pieces: &Pieces, share: u64) -> Found {
        let stands_by_choice =
            |&node: &NodeId| model.item_of(node).is_some_and(|item| model.items[item].stands_by_choice());
        match self.budget.lend(share, |budget| settle(model, pieces, Repair::largest_first(model), budget)) {
            Verdict::Placed(found, evictions) => {
                model.write(&found, &mut self.positions);
                Found::Placed { evictions }
            }
            Verdict::Impossible(proof) if !proof.nodes().iter().any(stands_by_choice) => Found::Impossible,
            _ => Found::Unknown,
        }
    }

    /// Prefers an order in which plain first fit does as well as the search did, since each step then explains itself.
    fn as_plan(&self) -> Plan {
        let problem = self.problem;
        let placed: Vec<NodeId> = problem.node_ids().filter(|node| self.positions[node.index()].is_some()).collect();
        let (mut largest_first, mut lowest_first) = (placed.clone(), placed);
        largest_first.sort_by_key(|&node| Reverse(problem.node(node).len));
        // Empty nodes go last, wherever the search put them.
        lowest_first.sort_by_key(|&node| {
            self.positions[node.index()].filter(|_| problem.node(node).len > 0).unwrap_or(u32::MAX)
        });
        let used = problem.registers_used(ClassId(0), &self.positions);
        let does_as_well = |order: &&Vec<NodeId>| {
            let outcome = place_in_order(problem, order.iter().copied(), &mut Untraced);
            outcome.failure.is_none() && problem.registers_used(ClassId(0), &outcome.positions) <= used
        };
        let mut plan: Plan = match [&largest_first, &lowest_first].into_iter().find(does_as_well) {
            Some(order) => order.iter().map(|&node| (node, None)).collect(),
            None => lowest_first.iter().map(|&node| (node, self.positions[node.index()])).collect(),
        };
        plan.extend(problem.node_ids().filter(|node| self.positions[node.index()].is_none()).map(|node| (node, None)));
        plan
    }
}
