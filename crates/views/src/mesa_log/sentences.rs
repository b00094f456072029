//! What Mesa did, in words.

use regscope_import::mesa_log::{Allocated, Statistics, Traffic};
use regscope_scene::Sentence;

use super::usage::{Usage, name};
use crate::words::{count, list};

const MOST_NAMES: usize = 4;

/// How our counts of the allocated code compare with the statistics that Mesa printed.
pub fn agreement(code: &Allocated) -> String {
    let Some(printed) = code.statistics else {
        return "The log has no statistics to compare with; `MIDGARD_MESA_DEBUG=shaders,shaderdb` adds them.".into();
    };
    let pairs = code.counts.named().into_iter().zip(printed.named()).filter(|(ours, theirs)| ours != theirs);
    let differences: Vec<_> = pairs.map(|((name, ours), (_, theirs))| format!("{name} {ours}, not {theirs}")).collect();
    match differences.is_empty() {
        true => "These counts agree with the log's statistics.".into(),
        false => format!("These are the log's statistics. Our count of its code differs: {}.", differences.join("; ")),
    }
}

impl Usage {
    pub(super) fn summary(&self) -> String {
        let Statistics { registers, spills, fills, .. } = self.code.figures();
        let fills = if fills > 0 { format!(", {}", count(fills, "fill")) } else { String::new() };
        format!("{}, {}{fills}", count(registers, "register"), count(spills, "spill"))
    }

    /// Such as "9 lanes live in 3 of 4 registers".
    pub(super) fn load(&self, row: usize) -> String {
        let (live, allocated) = (self.after(row), count(self.registers(), "register"));
        format!("{} live in {} of {allocated}", count(live.lanes(), "lane"), live.registers())
    }

    pub fn peak_sentence(&self) -> String {
        let Some(line) = self.code.lines.get(self.peak) else { return "There is no code.".into() };
        let needed = count(self.after(self.peak).bytes().div_ceil(16), "register");
        format!(
            "The peak is after line {}: {}. Packed with no gaps they would fill {needed}.",
            line.number,
            self.load(self.peak)
        )
    }

    pub(super) fn opening(&self) -> Sentence {
        let early = match self.entry().names() {
            names if names.is_empty() => String::new(),
            names => format!(" Live on entry, being read before any write: {}.", list(names.into_iter(), MOST_NAMES)),
        };
        Sentence::new(format!("Mesa's own allocation: {}.", self.summary()), self.peak_sentence() + &early)
    }

    pub(super) fn sentence(&self, row: usize) -> Sentence {
        let line = &self.code.lines[row];
        let written = line.write.map(|(register, mask)| name(register, mask));
        let slot = line.address.map_or(String::new(), |address| format!(" slot {} of", address / 16));
        let deed = match (line.traffic, written) {
            (Some(Traffic::Spill), _) => format!("spills a value to{slot} thread-local memory"),
            (Some(Traffic::Fill), written) => {
                format!(
                    "fills {} from{slot} thread-local memory",
                    written.as_deref().unwrap_or("a load/store register")
                )
            }
            (None, Some(written)) => format!("writes {written}"),
            (None, None) => "writes no work register".into(),
        };
        let ended = match self.before(row).without(self.after(row)).names() {
            names if names.is_empty() => String::new(),
            names => format!("It is the last to read {}. ", list(names.into_iter(), MOST_NAMES)),
        };
        let peak = if row == self.peak { ", the most anywhere" } else { "" };
        Sentence::new(
            format!("Mesa's line {} {deed}.", line.number),
            format!("{ended}That leaves {}{peak}.", self.load(row)),
        )
    }
}
