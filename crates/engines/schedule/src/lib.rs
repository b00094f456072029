//! Depth scheduling, the address register and legalizing, after Mesa's ir3 of July 2014.
//!
//! [`Graph::new`] checks a [`Block`], measures it and repeats address writes where no order exists without. [`order`]
//! schedules it and can be used alone. [`solve`] goes on to assign registers and legalize the code.

mod address;
mod assign;
mod block;
mod classic;
mod collections;
mod descent;
mod event;
mod graph;
mod legalize;
mod lifetimes;
mod list;
mod operations;
mod output;
mod paths;
pub mod random;
mod register;
mod ties;
mod tuned;
mod validate;

use regscope_trace::{Sink, Untraced};

pub use address::safe_from;
pub use assign::{Assignment, Failure};
pub use block::{Block, Id, Instr, Kind, LONGEST_DELAY, ShaderStage};
pub use collections::{Edge, Edges, PerInstr, Ranking};
pub use event::{Entry, Event, Reason, Rule, count_nops};
pub use graph::Graph;
pub use legalize::{Emitted, Flag, Hazard, Line, count_slots};
pub use lifetimes::{Lifetime, Lifetimes};
pub use operations::Operation;
pub use paths::fewest_nops;
pub use register::{FILE_SCALARS, Register};
pub use ties::Ties;
pub use validate::{Flaw, Invalid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Classic,
    /// Never has more nops than classic. Within that, it first keeps to `budget` live scalars and then saves nops.
    Tuned {
        budget: u32,
    },
}

impl Strategy {
    /// Tuned with a budget of 48 vec4 registers, which leaves room in the file for gaps between runs.
    pub const TUNED: Self = Self::Tuned { budget: 192 };

    pub fn name(self) -> &'static str {
        if self == Self::Classic { "classic" } else { "tuned" }
    }
}

/// Orders the live instructions of a block, with one entry for each nop.
pub fn order(block: &Block, graph: &Graph, strategy: Strategy, sink: &mut impl Sink<Event>) -> Vec<Entry> {
    match strategy {
        Strategy::Classic => classic::schedule(block, graph, sink),
        Strategy::Tuned { budget } => tuned::schedule(block, graph, budget, &|_, _| true, sink),
    }
}

/// A block ordered, given registers and legalized.
#[derive(Clone, Debug)]
pub struct Solution {
    pub entries: Vec<Entry>,
    pub assignment: Assignment,
    /// Empty if assignment failed.
    pub code: Vec<Line>,
}

/// What a solution costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// In the schedule, before legalizing adds any.
    pub nops: u32,
    /// The most scalars live at once, in both files together.
    pub peak_live: u32,
    /// False if assignment failed, when the register counts are those up to the failure.
    pub is_assigned: bool,
    /// Counted in vec4 registers, up to the highest in use.
    pub full_registers: u32,
    pub half_registers: u32,
}

impl Solution {
    pub fn cost(&self, lifetimes: &Lifetimes) -> Cost {
        let [full_registers, half_registers] =
            [false, true].map(|half| self.assignment.registers_used(lifetimes, half));
        let peak_live = lifetimes.live(self.entries.len(), &|_| true).into_iter().max().unwrap_or(0);
        Cost {
            nops: count_nops(&self.entries),
            peak_live,
            is_assigned: self.assignment.failure.is_none(),
            full_registers,
            half_registers,
        }
    }
}

pub fn solve(block: &Block, graph: &Graph, strategy: Strategy, sink: &mut impl Sink<Event>) -> Solution {
    let entries = match strategy {
        Strategy::Classic => classic::schedule(block, graph, sink),
        Strategy::Tuned { budget } => {
            // Assignment can fail and legalizing can add nops, so a shorter order is not always shorter code.
            let slots = |entries: &[Entry]| {
                let solution = finish(block, graph, entries.to_vec(), &mut Untraced);
                if solution.code.is_empty() { u32::MAX } else { count_slots(&solution.code) }
            };
            let classic_slots = std::cell::OnceCell::new();
            let is_usable =
                |tuned: &[Entry], classic: &[Entry]| slots(tuned) <= *classic_slots.get_or_init(|| slots(classic));
            tuned::schedule(block, graph, budget, &is_usable, sink)
        }
    };
    finish(block, graph, entries, sink)
}

fn finish(block: &Block, graph: &Graph, entries: Vec<Entry>, sink: &mut impl Sink<Event>) -> Solution {
    let assignment = assign::assign(block, graph, &entries, sink);
    let code = if assignment.failure.is_none() {
        legalize::legalize(block, graph, &entries, &assignment.registers)
    } else {
        Vec::new()
    };
    Solution { entries, assignment, code }
}
