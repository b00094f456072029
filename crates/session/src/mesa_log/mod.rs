//! A stage of a Midgard log: the program lab's run of it, with what Mesa did beside it.

mod report;

use regscope_import::mesa_log::{self, Stage};
use regscope_import::{Diagnostic, Document};
use regscope_scene::Options;
use regscope_views::Recording;
use regscope_views::mesa_log::MesaRecording;

use crate::allocators::Recorder;
use crate::{Host, Report, following, program};

pub(crate) fn run(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    let stage = read(document, options)?;
    let ours = needs_program(&stage, options).then(|| program::run(document, options, host)).transpose()?;
    Ok(report::beside(ours, stage))
}

pub(crate) fn explain(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    Ok(report::beside(Some(program::explain(document, options, host)?), read(document, options)?))
}

pub(crate) fn record(
    document: &Document,
    options: &Options,
    allocators: &[Recorder],
    host: &mut Host,
) -> Result<Box<dyn Recording>, Diagnostic> {
    let stage = read(document, options)?;
    let ours =
        needs_program(&stage, options).then(|| program::record(document, options, allocators, host)).transpose()?;
    Ok(Box::new(MesaRecording::new(stage, ours, following::for_recovered_program(options))))
}

/// A what-if asks for the program even of a stage that has none, so that it is refused rather than dropped.
fn needs_program(stage: &Stage, options: &Options) -> bool {
    stage.program.is_some() || options.what_ifs().next().is_some()
}

fn read(document: &Document, options: &Options) -> Result<Stage, Diagnostic> {
    mesa_log::read(document, options.get(Options::TARGET).map(regscope_import::program::target_named).transpose()?)
}
