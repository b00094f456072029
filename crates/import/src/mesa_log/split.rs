//! Finds the stages of a log.

use regscope_scene::Lab;
use serde_json::value::to_raw_value;

use super::Statistics;
use super::landmarks::{around, block_header, has, is_comment, stage_header, stage_kind};
use crate::sniff::{WHAT_WE_READ, keyword_alone};
use crate::{Diagnostic, Document, Syntax};

/// A phrase that gives a log away, and what the log then is. The most telling come first.
const UNREAD_LOGS: [(&str, &str); 6] = [
    ("nir->ir3", "a log from Mesa's ir3 compiler for Adreno, which Regscope does not read yet"),
    ("AFTER: ir3_", "a log from Mesa's ir3 compiler for Adreno, which Regscope does not read yet"),
    ("After Instruction Selection", "a log from Mesa's ACO compiler for Radeon, which Regscope does not read yet"),
    ("Native code for ", "a compiler's native code, which Regscope does not read yet"),
    ("decl_function ", "NIR with no Midgard MIR after it, perhaps from a compiler that Regscope does not read yet"),
    ("spills:fills", "a compiler's statistics without its code"),
];
const ALU_UNITS: [&str; 5] = ["vmul.", "sadd.", "vadd.", "smul.", "lut."];

#[derive(Default)]
struct Part<'a> {
    kind: Option<&'static str>,
    name: Option<&'a str>,
    first_line: u32,
    text: String,
    has_mir: bool,
    is_scheduled: bool,
}

/// A document for each stage, or `None` if the text is no compiler's log. A stage's statistics, which come from another
/// stream and may be anywhere, are moved to its end.
pub(crate) fn stages(text: &str) -> Result<Option<Vec<Document>>, Diagnostic> {
    // Lines of a log may stand above one of our own text forms.
    match text.lines().find(|line| keyword_alone(line).is_some() || block_header(line).is_some()) {
        Some(line) if block_header(line).is_some() => {}
        Some(_) => return Ok(None),
        None => return refuse_unread(text).map(|()| None),
    }
    let (mut parts, mut statistics) = (Vec::new(), Vec::new());
    let mut part = Part { first_line: 1, ..Part::default() };
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let (kind, block) = (stage_header(line), block_header(line).map(|(_, block)| block));
        if kind.is_some() || block == Some(0) && part.kind.is_none() && part.is_scheduled {
            let done = std::mem::replace(&mut part, Part { kind, first_line: number, ..Part::default() });
            parts.extend(done.has_mir.then_some(done));
        }
        if Statistics::read(line).is_some() {
            statistics.push(line);
            part.text.push('\n');
            continue;
        }
        part.has_mir |= block.is_some();
        part.is_scheduled = part.is_scheduled || part.has_mir && ALU_UNITS.iter().any(|unit| has(line, unit));
        if part.kind.is_some() && part.name.is_none() && !part.has_mir {
            part.name = around(line, "name:").map(|(_, name)| name.trim());
        }
        part.text.push_str(line);
    }
    parts.push(part);
    attach(&mut parts, &statistics);
    let is_alone = parts.len() == 1;
    Ok(Some(parts.into_iter().zip(1..).map(|(part, number)| part.document(number, is_alone)).collect()))
}

/// Pairs stages and statistics of each kind in order. If their numbers differ, the log was cut and no pairing is safe.
fn attach(parts: &mut [Part], statistics: &[&str]) {
    let mut kinds = Vec::new();
    for part in parts.iter() {
        if !kinds.contains(&part.kind) {
            kinds.push(part.kind);
        }
    }
    for &kind in &kinds {
        let fits = |line: &&&str| kind == stage_kind(line).map(|(_, kind)| kind) || kinds == [None];
        let lines = statistics.iter().filter(fits);
        if lines.clone().count() == parts.iter().filter(|part| part.kind == kind).count() {
            for (part, line) in parts.iter_mut().filter(|part| part.kind == kind).zip(lines) {
                part.text = format!("{}\n\n{line}", part.text.trim_end());
            }
        }
    }
}

impl Part<'_> {
    fn document(self, number: u32, is_alone: bool) -> Document {
        let name = self.name.map_or(String::new(), |name| format!(" {name}"));
        let id = match self.kind {
            Some(kind) => Some(format!("{number}: {kind}{name}")),
            None => (!is_alone).then(|| format!("stage {number}")),
        };
        let (id, Self { text, first_line, .. }) = (id.and_then(|id| to_raw_value(&id).ok()), self);
        Document { first_line, id, ..Document::new(Lab::Program, Syntax::Foreign, text) }
    }
}

fn refuse_unread(text: &str) -> Result<(), Diagnostic> {
    let code = text.lines().zip(1..).filter(|(line, _)| !is_comment(line));
    let found = code
        .filter_map(|(line, number)| Some((UNREAD_LOGS.iter().position(|(phrase, _)| line.contains(phrase))?, number)));
    match found.min() {
        Some((log, line)) => {
            Err(Diagnostic::new(format!("this is {}. {WHAT_WE_READ}", UNREAD_LOGS[log].1)).at_line(line))
        }
        None => Ok(()),
    }
}
