//! Fixes. Each is an edit that was really applied and run, and that helped.

use regscope_trace::Untraced;

use crate::relief::{isolated, probe, registers_to_fit};
use crate::{ClassId, Diagnosis, Edit, Failure, NodeId, Outcome, Problem, Recipe, Relief};

const MOST_UNPINS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub edit: Edit,
    /// Of the whole problem after the edit. If it is a failure, it is one of another class.
    pub outcome: Outcome,
    /// Used in the first class.
    pub registers: u32,
}

/// The fixes that are still to be tried.
#[derive(Clone, Debug)]
pub struct Fixes {
    /// The last is tried first.
    ideas: Vec<Idea>,
    /// The class that failed, or else the count of registers to beat.
    goal: Result<u32, ClassId>,
}

#[derive(Clone, Debug)]
enum Idea {
    Edit(Edit),
    /// Pins a forced node where a search would put it.
    Move(NodeId),
    Grow(ClassId),
    Spill(ClassId, Option<Box<Relief>>),
}

impl Fixes {
    pub fn new(problem: &Problem, recipe: &Recipe, outcome: &Outcome, diagnosis: Option<&Diagnosis>) -> Self {
        let (mut edits, mut ideas) = (Vec::new(), Vec::new());
        if !recipe.tuned && matches!(diagnosis, None | Some(Diagnosis::Order(_) | Diagnosis::Unknown)) {
            edits.extend([Edit::Tune, Edit::LargestFirst]);
        }
        match (outcome.failure, diagnosis) {
            (Some(failure), Some(Diagnosis::Order(detour))) if !recipe.tuned => {
                edits.push(Edit::Before(failure.node(), Some(detour.astray)));
                let moved = detour.positions[detour.astray.index()];
                edits.extend(moved.map(|position| Edit::Pin(detour.astray, position)));
            }
            (_, Some(diagnosis @ Diagnosis::Constraint(..))) => {
                let forced = diagnosis.nodes().into_iter().rev().filter(|&node| problem.node(node).forced.is_some());
                ideas.extend(
                    forced.take(MOST_UNPINS).flat_map(|node| [Idea::Edit(Edit::Unpin(node)), Idea::Move(node)]),
                );
            }
            _ => {}
        }
        edits.extend(outcome.spill.map(|node| Edit::Spill(vec![node])));
        ideas.extend(edits.into_iter().map(Idea::Edit));
        let class = outcome.failure.map(|failure| problem.node(failure.node()).class);
        if let (Some(class), Some(Failure::NoRoom(_))) = (class, outcome.failure) {
            ideas.extend([Idea::Grow(class), Idea::Spill(class, None)]);
        }
        ideas.reverse();
        Self { ideas, goal: class.map_or(Ok(problem.registers_used(ClassId(0), &outcome.positions)), Err) }
    }

    pub fn is_finished(&self) -> bool {
        self.ideas.is_empty()
    }

    /// Does a short piece of work. If that finds a fix, gives it with the edited problem, for checking.
    pub fn step(&mut self, problem: &Problem, recipe: &Recipe) -> Option<(Fix, Problem)> {
        let edit = match self.ideas.pop()? {
            Idea::Edit(edit) => edit,
            Idea::Move(node) => {
                let (mut freed, mut tuned) = (problem.clone(), Recipe { tuned: true, ..recipe.clone() });
                Edit::Unpin(node).apply(&mut freed, &mut tuned).ok()?;
                Edit::Pin(node, probe(&freed, &tuned).positions[node.index()]?)
            }
            Idea::Grow(class) => {
                let more = problem.classes()[class.index()].size / problem.register_bytes() + 1;
                Edit::Size(class, registers_to_fit(problem, recipe, class, more)?)
            }
            Idea::Spill(class, relief) => {
                let mut relief = relief.unwrap_or_else(|| Box::new(Relief::new(problem, class)));
                let Some(fits) = relief.round(recipe) else {
                    self.ideas.push(Idea::Spill(class, Some(relief)));
                    return None;
                };
                (fits && !relief.victims.is_empty()).then_some(Edit::Spill(relief.victims))?
            }
        };
        let (mut problem, mut recipe) = (problem.clone(), recipe.clone());
        edit.apply(&mut problem, &mut recipe).ok()?;
        let (outcome, _) = recipe.run(&problem, &mut Untraced);
        let registers = problem.registers_used(ClassId(0), &outcome.positions);
        let helps = match (self.goal, outcome.failure) {
            (Ok(before), failure) => failure.is_none() && registers < before,
            (Err(_), None) => true,
            (Err(class), Some(failure)) => {
                let is_placed = || {
                    problem
                        .node_ids()
                        .all(|node| !problem.concerns(class, node) || outcome.positions[node.index()].is_some())
                };
                matches!(failure, Failure::NoRoom(node) if problem.node(node).class != class)
                    && (is_placed() || probe(&isolated(&problem, class), &recipe).failure.is_none())
            }
        };
        helps.then_some((Fix { edit, outcome, registers }, problem))
    }
}
