//! The LCRA lab.

mod exercise;
pub(crate) mod explain;
mod report;

pub(crate) use exercise::exercise;
use regscope_import::lcra::NamedProblem;
use regscope_import::{Diagnostic, Document};
use regscope_lcra::{ClassId, Outcome, Problem, Recipe};
use regscope_scene::Options;
use regscope_trace::{Trace, Untraced};
use regscope_views::Recording;
use regscope_views::lcra::{Allocation, Debugger, Finding, LcraRecording};

use crate::{Host, Report, options};

pub(crate) fn run(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let (input, recipe) = read(document, options)?;
    let (outcome, _) = host.timed(|| recipe.run(&input.problem, &mut Untraced));
    check(&input.problem, &outcome)?;
    Ok(report::of(&input, &outcome, &recipe))
}

pub(crate) fn explain(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let mut debugger = debug(document, options, host)?;
    while debugger.try_fix() {}
    debugger.fault.take().map_or_else(|| Ok(explain::report(&debugger)), Err)
}

pub(crate) fn record(
    document: &Document,
    options: &Options,
    host: &mut Host,
) -> Result<Box<dyn Recording>, Diagnostic> {
    Ok(Box::new(LcraRecording::new(debug(document, options, host)?)))
}

/// A recorded run with its diagnosis. The time taken is that of both, without the fixes.
fn debug(document: &Document, options: &Options, host: &mut Host) -> Result<Debugger, Diagnostic> {
    let (input, recipe) = read(document, options)?;
    let mut events = Trace::new();
    let (outcome, tuned) = recipe.run(&input.problem, &mut events);
    check(&input.problem, &outcome)?;
    let finding = match host.clock {
        Some(_) => host.timed(|| Finding::of(&input.problem, &recipe.run(&input.problem, &mut Untraced).0)),
        None => Finding::of(&input.problem, &outcome),
    };
    Debugger::new(Allocation::with_search(input, &events, recipe.rule, tuned.as_ref()), recipe, outcome, finding)
}

/// The problem with the options and the what-ifs applied. The budget is that of the first class.
pub(crate) fn read(document: &Document, options: &Options) -> Result<(NamedProblem, Recipe), Diagnostic> {
    let mut input = regscope_import::lcra::read(document)?;
    if let Some(registers) =
        options::number(options, Options::REGISTERS)?.filter(|_| !input.problem.classes().is_empty())
    {
        let size = registers.saturating_mul(input.problem.register_bytes());
        let refuse = |error| Diagnostic::new(format!("with {registers} registers, {error}"));
        input.problem.resize_class(ClassId(0), size).map_err(refuse)?;
    }
    let mut recipe = Recipe::new(&input.problem, options::is_tuned(options)?, options::spill_rule(options)?);
    for words in options.what_ifs() {
        let refuse = |why: String| Diagnostic::new(format!("what-if `{words}`: {why}"));
        input.apply_what_if(words, &mut recipe).map_err(refuse)?;
    }
    Ok((input, recipe))
}

fn check(problem: &Problem, outcome: &Outcome) -> Result<(), Diagnostic> {
    regscope_check::lcra::check(problem, outcome).map_err(Diagnostic::internal)
}
