//! The sweep: the program compiled again at other budgets, one between each two frames.

use regscope_ir::Summary;
use regscope_pipeline::Settings;
use regscope_scene::Pen;

use super::Run;
use super::what_ifs::checked_summary;
use crate::sweep::{Point, Sweep};
use crate::words::count;

/// The effort that the sweep may take. A large program gets fewer budgets.
const EFFORT: u64 = 40_000_000;
const MOST_BUDGETS: u64 = 16;

#[derive(Default)]
pub(super) struct Budgets {
    /// Lowest first. A budget that nothing fits in has no summary.
    tried: Vec<(u32, Option<Summary>)>,
    /// Last first.
    untried: Vec<u32>,
    /// Set if a result failed its check.
    fault: Option<String>,
}

impl Budgets {
    pub fn new(run: &Run) -> Self {
        let (target, budget, Some(_)) = (run.program.target, run.budget, &run.rerun) else { return Self::default() };
        let used = run.code().map_or(budget, |code| code.summary.registers);
        let top = used.max(run.registers_for_peak()).saturating_add(2).max(8).min(target.max_registers());
        let points = (EFFORT / run.effort.max(1)).min(MOST_BUDGETS) as u32;
        // Far below the peak nearly everything is spilled, which is slow to find out and tells little.
        let bottom = if run.effort * 64 < EFFORT { 1 } else { used / 2 };
        let stride = (top - bottom + 1).div_ceil(points.max(1));
        let mut untried: Vec<u32> =
            (bottom.max(1)..=top).rev().step_by(stride as usize).take(points as usize).collect();
        untried.retain(|&registers| registers != budget);
        untried.reverse();
        let own = (budget <= top).then(|| (budget, run.code().map(|code| code.summary)));
        Self { untried, tried: own.into_iter().collect(), fault: None }
    }

    /// Tries one budget, and says whether more remain.
    pub fn work(&mut self, run: &Run) -> bool {
        if let Some((registers, rerun)) = self.untried.pop().zip(run.rerun.as_ref()) {
            match checked_summary(&run.program, &Settings { registers: Some(registers), ..rerun.settings.clone() }) {
                Ok(outcome) => {
                    let index = self.tried.partition_point(|&(other, _)| other < registers);
                    self.tried.insert(index, (registers, outcome.ok()));
                }
                Err(fault) => self.fault = Some(fault),
            }
        }
        !self.untried.is_empty()
    }

    pub fn draw(&self, run: &Run, pen: &mut Pen) {
        let (target, is_running) = (run.program.target, !self.untried.is_empty());
        let point = |&(registers, summary): &(u32, Option<Summary>)| {
            let outcome = summary.map_or("no allocation".into(), |summary| {
                format!("{}, {}", count(summary.spills, "spill"), count(summary.fills, "reload"))
            });
            let threads = summary.filter(|_| !target.thread_steps.is_empty()).map(|summary| summary.threads);
            Point { registers, spills: summary.map(|summary| summary.traffic()), threads, outcome }
        };
        match (&self.fault, self.tried.len()) {
            (Some(fault), _) => return pen.placeholder(&format!("Internal error: {fault}.")),
            (_, ..2) if is_running => return pen.placeholder("Trying each budget…"),
            (_, ..2) => return pen.placeholder("The program is too large to try other budgets."),
            _ => pen.caption(if is_running { "still running" } else { "each compiled" }),
        }
        let points: Vec<_> = self.tried.iter().map(point).collect();
        let thread_noun = target.thread_noun;
        let titles = ["spills and reloads", &format!("{thread_noun}s")];
        Sweep { points: &points, budget: run.budget, titles, thread_noun }.draw(pen);
    }
}
