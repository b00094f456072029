//! The line that `MIDGARD_MESA_DEBUG=shaderdb` adds for each stage.

use super::landmarks::around;
use crate::Statistics;

/// `… 31 inst, 12 bundles, 25 quadwords, 3 registers, 4 threads, 0 loops, 0:0 spills:fills`.
pub(super) fn read(line: &str) -> Option<Statistics> {
    let before = |noun: &str| around(line, noun)?.0.split_whitespace().next_back();
    let figure = |noun| before(noun)?.parse().ok();
    let (spills, fills) = before("spills:fills")?.split_once(':')?;
    let (registers, threads) = (figure("registers,")?, figure("threads,")?);
    Some(named([registers, threads, figure("inst,")?, figure("bundles,")?, spills.parse().ok()?, fills.parse().ok()?]))
}

pub(super) fn named(figures: [u32; 6]) -> Statistics {
    Statistics(
        ["registers", "threads", "instructions", "bundles", "spills", "fills"].into_iter().zip(figures).collect(),
    )
}
