//! Mesa's Midgard logs, on small ones written by hand and on one that Mesa 22.3 printed.

mod allocated;
mod emitter;
mod input;
mod recovery;
mod what_ifs;

use regscope_import::{Diagnostic, Document, Reader};
use regscope_scene::Options;
use regscope_session::Host;
use serde_json::Value;

const LOG: &str = include_str!("two-stages.log");
const SCHEDULED: &str = include_str!("scheduled.mir");

fn stages(log: &str) -> Vec<Document> {
    Reader::new(log.as_bytes()).map(Result::unwrap).collect()
}

fn run_with(document: &Document, options: &Options) -> Result<Value, Diagnostic> {
    Ok(regscope_session::run(document, options, &mut Host::default())?.fields)
}

/// The result of the last stage.
fn run(log: &str) -> Result<Value, Diagnostic> {
    let last = Reader::new(log.as_bytes()).last().unwrap().map_err(|refused| refused.why)?;
    run_with(&last, &Options::default())
}

/// The number of the last line of the log that holds `text`.
fn line_of(text: &str) -> u32 {
    LOG.lines().zip(1..).filter(|(line, _)| line.contains(text)).last().unwrap().1
}

fn block(lines: &[&str]) -> String {
    format!("block0: {{\n{}\n}} from {{ }}\n", lines.join("\n"))
}
