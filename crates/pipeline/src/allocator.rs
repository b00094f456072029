use regscope_ir::{Code, Flow, InstrId, Program};
use regscope_trace::{Sink, Untraced};

use crate::{Failure, Job, Settings};

/// A register allocator. It is written once: with [`Untraced`] its events compile away.
pub trait Allocator {
    /// One of its decisions.
    type Event;
    /// The outcome, and whatever else its narration needs.
    type Output: Into<Outcome>;

    /// `sink` is empty. An allocator that starts again may replace it with a new one. `progress` hears from long runs.
    fn allocate<S: Sink<Self::Event> + Default>(
        job: Job,
        sink: &mut S,
        progress: &mut dyn FnMut(Progress),
    ) -> Self::Output;
}

/// What a run comes to, whichever allocator made it.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The most registers that the run could use.
    pub budget: u32,
    /// Every instruction, block by block, in the order that was allocated.
    pub order: Vec<InstrId>,
    /// About how much work it was, where an instruction counts 64. This sets how many fixes are tried.
    pub effort: u64,
    /// How many times allocation began, or went on after a spill. It is 1 for an allocator that makes one pass.
    pub rounds: u32,
    pub result: Result<Code, Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub round: u32,
    pub placed: u32,
    pub nodes: u32,
}

pub fn compile<A: Allocator>(
    program: &Program,
    settings: &Settings,
    sink: &mut (impl Sink<A::Event> + Default),
    progress: &mut dyn FnMut(Progress),
) -> A::Output {
    A::allocate(Job::new(program, &Flow::new(program), settings), sink, progress)
}

/// Compiles without recording. This is what a [`crate::Strategy`] points to.
pub fn run<A: Allocator>(program: &Program, settings: &Settings, progress: &mut dyn FnMut(Progress)) -> Outcome {
    compile::<A>(program, settings, &mut Untraced, progress).into()
}
