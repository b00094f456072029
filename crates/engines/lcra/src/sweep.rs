//! How many nodes of a class must be spilled at each budget of registers.

use crate::relief::registers_to_fit;
use crate::{ClassId, Problem, Recipe, Relief};

const MOST_POINTS: usize = 24;
/// A budget this close above what is needed is still shown.
const MOST_SPARE: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SweepPoint {
    pub registers: u32,
    /// Enough to fit, though not proved the fewest. `None` when no set of spills was found.
    pub spills: Option<u32>,
}

/// Walks down from a budget that needs no spill, until spilling stops helping.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub class: ClassId,
    /// From the largest budget down.
    pub points: Vec<SweepPoint>,
    state: State,
}

#[derive(Clone, Debug)]
enum State {
    Fresh,
    At { registers: u32, stride: u32, relief: Box<Relief> },
    Finished,
}

impl Sweep {
    pub fn new(problem: &Problem, class: ClassId) -> Self {
        let state = if class.index() < problem.classes().len() { State::Fresh } else { State::Finished };
        Self { class, points: Vec::new(), state }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished)
    }

    /// Does a short piece of work.
    pub fn step(&mut self, problem: &Problem, recipe: &Recipe) {
        let next = match &mut self.state {
            State::Fresh => registers_to_fit(problem, recipe, self.class, 1).map(|needed| {
                let budget = problem.classes()[self.class.index()].size / problem.register_bytes();
                let top = if budget <= needed + MOST_SPARE { budget.max(needed + 1) } else { needed + 1 };
                (top, top.saturating_sub(budget) / (MOST_POINTS as u32 - 4) + 1)
            }),
            State::At { registers, stride, relief } => {
                let Some(fits) = relief.round(recipe) else { return };
                let spills = fits.then_some(relief.victims.len() as u32);
                self.points.push(SweepPoint { registers: *registers, spills });
                (fits && *registers > *stride && self.points.len() < MOST_POINTS)
                    .then(|| (*registers - *stride, *stride))
            }
            State::Finished => None,
        };
        let start = |(registers, stride): (u32, u32)| {
            let mut resized = problem.clone();
            resized.resize_class(self.class, registers.checked_mul(problem.register_bytes())?).ok()?;
            Some(State::At { registers, stride, relief: Box::new(Relief::new(&resized, self.class)) })
        };
        self.state = next.and_then(start).unwrap_or(State::Finished);
    }
}
