//! A compiler back end made of the four engines: schedule, allocate, spill, and lower phis to copies.
//!
//! The program is never rewritten while it is being allocated. Its instructions stand on a fixed [`Timeline`], each
//! [`Node`] is a set of ranges on it, and spill code is a list of [`Transfer`]s beside it. A spill retires one node and
//! adds a few short ones, so a round costs what it changes, and one table of nodes describes every round.

mod allocation;
mod banks;
mod delays;
mod drafts;
mod emit;
mod event;
mod failure;
mod fixes;
mod groups;
mod liveness;
mod node;
mod overlaps;
mod phis;
mod place;
mod problem;
mod queue;
mod ranges;
mod ranking;
mod rewrite;
mod rounds;
mod schedule;
mod settings;
mod shrink;
mod timeline;
mod touches;
mod tuned;
mod victims;

use regscope_ir::{Code, Flow, Program, Summary};
use regscope_trace::{Sink, Untraced};

pub use drafts::{Content, DraftRow, Drafts, Errand, slot_name};
pub use event::{Candidate, Choice, EdgeCopy, Event, Progress, Reason, Remedy, Spill};
pub use failure::Failure;
pub use fixes::{Position, Proposal, apply_what_if, proposals};
pub use groups::Groups;
pub use liveness::{Liveness, Visit};
pub use node::{Def, Node, NodeKind, Nodes, Segment};
pub use regscope_lcra::{NodeId, SpillRule};
pub use rewrite::{Side, Transfer};
pub use schedule::scheduler_input;
pub use settings::{Order, Settings, Strategy};
pub use shrink::shrink;
pub use timeline::{Point, Timeline};
pub use touches::{Touch, Touches};

use crate::allocation::Allocation;

/// All that one compilation decided. It is complete up to the failure, if there was one.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// What made this result. It is `Classic`, with its spill rule, where `Tuned` was asked for and did no better.
    pub strategy: Strategy,
    pub spill_rule: SpillRule,
    pub timeline: Timeline,
    pub nodes: Nodes,
    pub transfers: Vec<Transfer>,
    pub spills: Vec<Spill>,
    /// For each value, whether leaving the registers means being recomputed rather than stored.
    pub recomputes: Vec<bool>,
    /// How many rounds began. They are numbered from 0.
    pub rounds: u32,
    /// The most registers that the run could use.
    pub budget: u32,
    /// From which round on how many registers were open. It has more than one entry only if uniforms gave some back.
    pub growth: Vec<(u32, u32)>,
    pub result: Result<Code, Failure>,
}

/// What every phase is given.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub program: &'a Program,
    pub flow: &'a Flow,
    pub settings: &'a Settings,
    pub budget: u32,
    pub avoids_conflicts: bool,
}

/// Compiles a program. `progress` hears from long runs now and then, and `sink` must be empty.
pub fn compile<S: Sink<Event> + Default>(
    program: &Program,
    settings: &Settings,
    sink: &mut S,
    progress: &mut dyn FnMut(Progress),
) -> Compiled {
    let flow = Flow::new(program);
    let budget = settings.budget(program).clamp(1, program.target.max_registers());
    let job = Job { program, flow: &flow, settings, budget, avoids_conflicts: program.target.banks.is_some() };
    if settings.strategy == Strategy::Classic && !job.avoids_conflicts {
        return job.run(sink, progress);
    }
    // Each rival is what `classic` would do, or does without minding banks. It runs only while there is a loss to undo.
    let rule = if settings.spill_rule == SpillRule::Neighbour { SpillRule::Of2022 } else { settings.spill_rule };
    let classic = Settings { strategy: Strategy::Classic, spill_rule: rule, ..settings.clone() };
    let is_tuned = settings.strategy == Strategy::Tuned;
    let rivals = [
        is_tuned.then_some(Job { settings: &classic, ..job }),
        job.avoids_conflicts.then_some(Job {
            settings: if is_tuned { &classic } else { settings },
            avoids_conflicts: false,
            ..job
        }),
    ];
    let mut best = job.run(sink, progress);
    for rival in rivals.into_iter().flatten() {
        if best.figures().is_some_and(|best| best.traffic() == 0 && best.threads == program.target.threads(0)) {
            break;
        }
        let compiled = rival.run(&mut Untraced, progress);
        let is_better = |rival: Summary| {
            best.figures().is_none_or(|best| rival.traffic() < best.traffic() || rival.threads > best.threads)
        };
        if compiled.figures().is_some_and(is_better) {
            *sink = S::default();
            best = if S::RECORDS { rival.run(sink, progress) } else { compiled };
        }
    }
    best
}

impl Compiled {
    fn figures(&self) -> Option<Summary> {
        self.result.as_ref().ok().map(|code| code.summary)
    }
}

impl Job<'_> {
    fn run(self, sink: &mut impl Sink<Event>, progress: &mut dyn FnMut(Progress)) -> Compiled {
        let (program, &Settings { strategy, spill_rule, .. }) = (self.program, self.settings);
        let Job { budget, .. } = self;
        let timeline = Timeline::new(program, schedule::order(self), strategy);
        let mut allocation = Allocation::new(self, &timeline);
        sink.emit(|| Event::Round(0));
        allocation.spill_as_asked(sink);
        let outcome = allocation.place_fixed(sink).and_then(|()| match strategy {
            Strategy::Classic => allocation.run(allocation.placing_order(Order::Written), false, sink, progress),
            Strategy::Tuned => tuned::allocate(&mut allocation, sink, progress),
        });
        let result = outcome.map(|()| emit::code(&allocation, sink));
        let Allocation { nodes, transfers, spills, recomputes, round, growth, .. } = allocation;
        let rounds = round + 1;
        Compiled {
            strategy,
            spill_rule,
            timeline,
            nodes,
            transfers,
            spills,
            recomputes,
            rounds,
            budget,
            growth,
            result,
        }
    }
}
