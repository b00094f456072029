//! Records a run of `linear-scan`.

use regscope_import::Diagnostic;
use regscope_linear_scan::LinearScan;
use regscope_views::common::{ProgramRecording, Rerun};
use regscope_views::linear_scan::ScanNarration;

use super::{Setup, admit, compile};
use crate::Host;

pub(crate) fn record(setup: Setup, host: &mut Host) -> Result<ProgramRecording, Diagnostic> {
    let mut events = Vec::new();
    let scanned = compile::<LinearScan>(&setup, &mut events, &mut host.progress);
    let Setup { program, settings, roster } = setup;
    admit(&program, &scanned.result, scanned.budget)?;
    Ok(ProgramRecording::new(ScanNarration::new(program, Rerun { settings, roster }, scanned, events)))
}
