//! Finds the stages of a log.

use super::landmarks::{around, block_header, has, stage_header, stage_kind};
use super::statistics;
use crate::Function;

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

/// A stage's statistics, which come from another stream and may be anywhere, are moved to its end.
pub(super) fn stages(text: &str) -> Vec<Function> {
    let (mut parts, mut statistics) = (Vec::new(), Vec::new());
    let mut part = Part { first_line: 1, ..Part::default() };
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let (kind, block) = (stage_header(line), block_header(line).map(|(_, block)| block));
        if kind.is_some() || block == Some(0) && part.kind.is_none() && part.is_scheduled {
            let done = std::mem::replace(&mut part, Part { kind, first_line: number, ..Part::default() });
            parts.extend(done.has_mir.then_some(done));
        }
        if statistics::read(line).is_some() {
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
    parts.into_iter().zip(1..).map(|(part, number)| part.function(number, is_alone)).collect()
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
    fn function(self, number: u32, is_alone: bool) -> Function {
        let name = self.name.map_or(String::new(), |name| format!(" {name}"));
        let id = match self.kind {
            Some(kind) => Some(format!("{number}: {kind}{name}")),
            None => (!is_alone).then(|| format!("stage {number}")),
        };
        Function { id, text: self.text, first_line: self.first_line }
    }
}
