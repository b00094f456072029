//! The `program` lab.

mod exercise;
mod explain;
mod report;

pub(crate) use exercise::exercise;
use regscope_classic::{CLASSIC, Compiled, Event, TUNED, compile};
use regscope_diagnose::apply_what_if;
use regscope_import::{Diagnostic, Document};
use regscope_ir::Program;
use regscope_pipeline::{Failure, Progress, Settings};
use regscope_scene::Options;
use regscope_trace::{Sink, Untraced};
use regscope_views::Recording;
use regscope_views::program::{ProgramRecording, Run};

use crate::labs::{self, Runner};
use crate::{Host, Report, options};

pub(crate) fn run(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let (program, settings) = read(document, options)?;
    let mut progress = host.progress.take();
    let compiled = host.timed(|| compile_reporting(&program, &settings, &mut Untraced, &mut progress));
    host.progress = progress;
    check(&program, &compiled)?;
    report::of(&program, &compiled)
}

pub(crate) fn record(
    document: &Document,
    options: &Options,
    host: &mut Host,
) -> Result<Box<dyn Recording>, Diagnostic> {
    Ok(Box::new(ProgramRecording::new(traced(read(document, options)?, &mut host.progress)?, open_lab)))
}

/// Only the two labs that a program borrows pictures from are named here, so that its module holds no others.
fn open_lab(text: &str, options: &Options) -> Option<Box<dyn Recording>> {
    let document = Document::first(text).ok()?;
    let runner = Runner::among(&[labs::SCHEDULE, labs::COPIES], document.lab)?;
    (runner.record)(&document, options, &mut Host::default()).ok()
}

pub(crate) fn explain(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let input = read(document, options)?;
    let mut progress = host.progress.take();
    let run = host.timed(|| traced(input.clone(), &mut progress).inspect(|run| drop(run.explanation())));
    host.progress = progress;
    explain::report(&run?)
}

/// A program that cannot fit is still a run, up to its failure. One that could not begin is refused.
fn traced(
    (program, settings): (Program, Settings),
    progress: &mut Option<&mut dyn FnMut(&str)>,
) -> Result<Run, Diagnostic> {
    let mut events = Vec::new();
    let compiled = compile_reporting(&program, &settings, &mut events, progress);
    check(&program, &compiled)?;
    match compiled.result {
        Ok(_) | Err(Failure::NeverFits { .. } | Failure::Collision { .. }) => {
            Ok(Run::new(program, settings, compiled, events))
        }
        Err(failure) => Err(report::refusal(&program, failure, compiled.budget)),
    }
}

pub(crate) fn read(document: &Document, options: &Options) -> Result<(Program, Settings), Diagnostic> {
    let target = options.get(Options::TARGET).map(regscope_import::program::target_named).transpose()?;
    let strategy = if options::is_tuned(options)? { &TUNED } else { &CLASSIC };
    let (spill_rule, registers) = (options::spill_rule(options)?, options::number(options, Options::REGISTERS)?);
    let mut program = regscope_import::program::read(document, target)?;
    let mut settings = Settings { registers, ..Settings::new(strategy) };
    if options.get(Options::SPILL_RULE).is_some() {
        settings = regscope_classic::with_spill_rule(settings, spill_rule);
    }
    for words in options.what_ifs() {
        let refuse = |why| Diagnostic::new(format!("the what-if `{words}` is refused: {why}"));
        apply_what_if(words, &mut program, &mut settings).map_err(refuse)?;
    }
    Ok((program, settings))
}

fn compile_reporting(
    program: &Program,
    settings: &Settings,
    sink: &mut (impl Sink<Event> + Default),
    listener: &mut Option<&mut dyn FnMut(&str)>,
) -> Compiled {
    compile(program, settings, sink, &mut |Progress { round, placed, nodes }| {
        if let Some(listener) = listener {
            listener(&format!("Round {}: {placed} of {nodes} values placed", round + 1));
        }
    })
}

/// Checks the code, if there is any.
fn check(program: &Program, compiled: &Compiled) -> Result<(), Diagnostic> {
    let Ok(code) = &compiled.result else { return Ok(()) };
    regscope_check::program::check(program, code, compiled.budget).map_err(Diagnostic::internal)
}
