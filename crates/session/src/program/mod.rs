//! The `program` lab.

mod exercise;
mod explain;
mod report;
mod setup;

pub(crate) use exercise::exercise;
use regscope_classic::Lcra;
use regscope_import::{Diagnostic, Document};
use regscope_ir::{Code, Program};
use regscope_pipeline::{Failure, Outcome, Progress};
use regscope_scene::Options;
use regscope_trace::{Sink, Untraced};
use regscope_views::common::{ProgramRecording, Rerun};
use regscope_views::program::{ClassicNarration, Run};
pub(crate) use setup::{Setup, chosen};

use crate::allocators::{Allocator, RECORDERS, Recorder};
use crate::labs::Recorded;
use crate::{Host, Report};

pub(crate) fn run(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let setup = Setup::read(document, options, &RECORDERS)?;
    let outcome = (Allocator::of(setup.settings.strategy).run)(&setup, host);
    check(&setup.program, &outcome.result, outcome.budget)?;
    report::of(&setup, &outcome)
}

pub(crate) fn explain(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let setup = Setup::read(document, options, &RECORDERS)?;
    (Allocator::of(setup.settings.strategy).explain)(setup, host)
}

pub(crate) fn record(document: &Document, options: &Options, recorders: &[Recorder], host: &mut Host) -> Recorded {
    let setup = Setup::read(document, options, recorders)?;
    (setup::recorder(options, recorders)?.record)(setup, host)
}

/// Only the allocator's own work is on the clock.
pub(crate) fn timed<A: regscope_pipeline::Allocator>(setup: &Setup, host: &mut Host) -> Outcome {
    let mut progress = host.progress.take();
    let output = host.timed(|| compile::<A>(setup, &mut Untraced, &mut progress));
    host.progress = progress;
    output.into()
}

pub(crate) fn record_classic(setup: Setup, host: &mut Host) -> Recorded {
    Ok(Box::new(ProgramRecording::new(ClassicNarration::new(traced(setup, &mut host.progress)?))))
}

pub(crate) fn explain_classic(setup: Setup, host: &mut Host) -> Result<Report, Diagnostic> {
    let mut progress = host.progress.take();
    let run = host.timed(|| traced(setup.clone(), &mut progress).inspect(|run| drop(run.explanation())));
    host.progress = progress;
    explain::report(&run?)
}

/// A program that cannot fit is still a run, up to its failure. One that could not begin is refused.
fn traced(setup: Setup, progress: &mut Option<&mut dyn FnMut(&str)>) -> Result<Run, Diagnostic> {
    let mut events = Vec::new();
    let compiled = compile::<Lcra>(&setup, &mut events, progress);
    let Setup { program, settings, roster } = setup;
    check(&program, &compiled.result, compiled.budget)?;
    match compiled.result {
        Ok(_) | Err(Failure::NeverFits { .. } | Failure::Collision { .. }) => {
            Ok(Run::new(program, Rerun { settings, roster }, compiled, events))
        }
        Err(failure) => Err(report::refusal(&program, failure, compiled.budget)),
    }
}

fn compile<A: regscope_pipeline::Allocator>(
    Setup { program, settings, .. }: &Setup,
    sink: &mut (impl Sink<A::Event> + Default),
    listener: &mut Option<&mut dyn FnMut(&str)>,
) -> A::Output {
    regscope_pipeline::compile::<A>(program, settings, sink, &mut |Progress { round, placed, nodes }| {
        if let Some(listener) = listener {
            listener(&format!("Round {}: {placed} of {nodes} values placed", round + 1));
        }
    })
}

/// Checks the code, if there is any.
fn check(program: &Program, result: &Result<Code, Failure>, budget: u32) -> Result<(), Diagnostic> {
    let Ok(code) = result else { return Ok(()) };
    regscope_check::program::check(program, code, budget).map_err(Diagnostic::internal)
}
