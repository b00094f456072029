//! The sweep: the program compiled again at other budgets.

use regscope_diagnose::Trials;
use regscope_ir::Summary;
use regscope_scene::Pen;

use super::Run;
use crate::sweep::{Point, Sweep};
use crate::words::count;

pub(super) fn draw(trials: &Trials, run: &Run, pen: &mut Pen) {
    let (target, is_running) = (run.program.target, !trials.has_swept());
    let point = |&(registers, summary): &(u32, Option<Summary>)| {
        let outcome = summary.map_or("no allocation".into(), |summary| {
            format!("{}, {}", count(summary.spills, "spill"), count(summary.fills, "reload"))
        });
        let threads = summary.filter(|_| !target.thread_steps.is_empty()).map(|summary| summary.threads);
        Point { registers, spills: summary.map(|summary| summary.traffic()), threads, outcome }
    };
    match (&trials.fault, trials.sweep.len()) {
        (Some(fault), _) => return pen.placeholder(&format!("Internal error: {fault}.")),
        (_, ..2) if is_running => return pen.placeholder("Trying each budget…"),
        (_, ..2) => return pen.placeholder("The program is too large to try other budgets."),
        _ => pen.caption(if is_running { "still running" } else { "each compiled" }),
    }
    let points: Vec<_> = trials.sweep.iter().map(point).collect();
    let thread_noun = target.thread_noun;
    let titles = ["spills and reloads", &format!("{thread_noun}s")];
    Sweep { points: &points, budget: run.budget, titles, thread_noun }.draw(pen);
}
