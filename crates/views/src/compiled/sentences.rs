//! What a compiler did, in words.

use regscope_dumps::{Allocation, Lanes, Traffic};
use regscope_ir::InstrId;
use regscope_scene::Sentence;

use crate::words::{count, list};

const MOST_NAMES: usize = 4;

/// How our counts of the allocated code compare with the statistics that the compiler printed.
pub fn agreement(allocation: &Allocation) -> String {
    let Some(printed) = &allocation.statistics else {
        return format!("The log has no statistics to compare with; {} adds them.", allocation.statistics_option);
    };
    let pairs = allocation.counts.0.iter().zip(&printed.0).filter(|(ours, theirs)| ours != theirs);
    let differences: Vec<_> = pairs.map(|((name, ours), (_, theirs))| format!("{name} {ours}, not {theirs}")).collect();
    match differences.is_empty() {
        true => "These counts agree with the log's statistics.".into(),
        false => format!("These are the log's statistics. Our count of its code differs: {}.", differences.join("; ")),
    }
}

pub(super) fn summary(allocation: &Allocation) -> String {
    let [registers, spills, fills] = ["registers", "spills", "fills"].map(|name| allocation.figures().get(name));
    let fills = if fills > 0 { format!(", {}", count(fills, "fill")) } else { String::new() };
    format!("{}, {}{fills}", count(registers, "register"), count(spills, "spill"))
}

/// Such as "9 lanes live in 3 of 4 registers".
pub(super) fn load(allocation: &Allocation, instr: InstrId) -> String {
    let (live, allocated) = (&allocation.live[instr.index()], count(allocation.code.summary.registers, "register"));
    format!("{} live in {} of {allocated}", count(live.bytes.div_ceil(4), "lane"), live.registers)
}

pub fn peak_sentence(allocation: &Allocation) -> String {
    let (program, Some(peak)) = (&allocation.program, allocation.peak()) else { return "There is no code.".into() };
    let needed = allocation.live[peak.index()].bytes.div_ceil(program.target.general().register_bytes);
    format!(
        "The peak is after line {}: {}. Packed with no gaps they would fill {}.",
        program.instr(peak).line,
        load(allocation, peak),
        count(needed, "register")
    )
}

fn names(lanes: &[Lanes]) -> Option<String> {
    (!lanes.is_empty()).then(|| list(lanes.iter().map(Lanes::to_string), MOST_NAMES))
}

pub(super) fn opening(compiler: &str, allocation: &Allocation) -> Sentence {
    let early = names(&allocation.live_on_entry)
        .map_or(String::new(), |names| format!(" Live on entry, being read before any write: {names}."));
    Sentence::new(format!("{compiler}'s own allocation: {}.", summary(allocation)), peak_sentence(allocation) + &early)
}

pub(super) fn of_instr(compiler: &str, allocation: &Allocation, instr: InstrId, is_peak: bool) -> Sentence {
    let annotation = &allocation.annotations[instr.index()];
    let slot = annotation.slot.map_or(String::new(), |slot| format!(" slot {slot} of"));
    let deed = match (annotation.traffic, names(&allocation.writes(instr).collect::<Vec<_>>())) {
        (Some(Traffic::Spill), _) => format!("spills a value to{slot} thread-local memory"),
        (Some(Traffic::Fill), written) => {
            format!("fills {} from{slot} thread-local memory", written.as_deref().unwrap_or("a load/store register"))
        }
        (None, Some(written)) => format!("writes {written}"),
        (None, None) => "writes no work register".into(),
    };
    let ended = names(&allocation.live[instr.index()].last_reads)
        .map_or(String::new(), |names| format!("It is the last to read {names}. "));
    let peak = if is_peak { ", the most anywhere" } else { "" };
    Sentence::new(
        format!("{compiler}'s line {} {deed}.", allocation.program.instr(instr).line),
        format!("{ended}That leaves {}{peak}.", load(allocation, instr)),
    )
}
