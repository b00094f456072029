//! The register file in words, for those who cannot see the map.

use regscope_banks::{Flag, Holder, Ledger, MAX_REGISTERS, Place, Reg};

use super::Run;
use crate::words::{count, list};

const MOST_LISTED: usize = 24;

pub fn describe(run: &Run, ledger: &Ledger) -> String {
    let (state, hardware) = (ledger.allocator(), run.hardware());
    let registers = || (0..state.register_count()).map(Reg);
    let flags = || (0..hardware.flags()).map(|flag| Place::Flag(Flag(flag)));
    let span = |run: &[Reg]| Place::Range { first: run[0], len: run.len() as u32 }.to_string();
    let listed = |items: Vec<String>| list(items.into_iter(), MOST_LISTED);

    let free: Vec<_> = registers().filter(|&reg| state.is_free(Place::register(reg))).collect();
    let free = listed(free.chunk_by(|a, b| a.0 + 1 == b.0).map(span).collect());
    let mut text = format!("{} with {}. Free: {free}.", hardware.name(), count(state.register_count(), "register"));

    let is_dumped = |holder| matches!(holder, Some(Holder::DumpedRegister(_) | Holder::DumpedFlag(_)));
    let is_whole = |reg: &Reg| ledger.holders(Place::register(*reg)).all(is_dumped);
    let dumped: Vec<_> = registers().filter(|&reg| ledger.holders(Place::register(reg)).any(is_dumped)).collect();
    let runs = dumped.chunk_by(|a, b| a.0 + 1 == b.0 && is_whole(a) && is_whole(b));
    let dumped = runs.map(|run| if is_whole(&run[0]) { span(run) } else { format!("part of {}", run[0]) });
    let dumped_flags = flags().filter(|&flag| ledger.holders(flag).any(is_dumped)).map(|flag| flag.to_string());
    let dumped: Vec<_> = dumped.chain(dumped_flags).collect();

    let places = [Place::Range { first: Reg(0), len: MAX_REGISTERS }].into_iter().chain(flags());
    let mut live = Vec::new();
    for holder in places.flat_map(|place| ledger.holders(place)) {
        if let Some(Holder::Op(op)) = holder
            && !live.iter().rev().any(|&known| known == op)
        {
            live.push(op);
        }
    }

    let has_dump = !dumped.is_empty();
    if has_dump {
        text += &format!(" Taken in the dump: {}.", listed(dumped));
    }
    if !has_dump || !live.is_empty() {
        let placed = live.into_iter().map(|op| format!("{} in {}", run.name(op), run.place_name(op)));
        text += &format!(" Allocated: {}.", list(placed, MOST_LISTED));
    }
    text
}
