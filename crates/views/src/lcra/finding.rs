//! The cause of a run's failure, or the reason for its register count.

use regscope_check::lcra::{check_diagnosis, check_peak, check_reach};
use regscope_import::Diagnostic;
use regscope_ir::{MIDGARD, Target};
use regscope_lcra::{Budget, ClassId, Crowd, Diagnosis, Outcome, Problem, Reach, diagnose, peak, reach};

pub enum Finding {
    Failure(Diagnosis),
    Usage(Usage),
}

/// Why a solved problem uses the registers it does.
pub struct Usage {
    pub registers: u32,
    pub peak: Crowd,
    /// The next count down that gains threads, or else one fewer; and whether it can be had.
    pub goal: Option<(u32, Reach)>,
}

impl Finding {
    pub fn of(problem: &Problem, outcome: &Outcome) -> Self {
        let usage = || Self::Usage(Usage::of(problem, outcome));
        diagnose(problem, outcome, Budget::FULL).map_or_else(usage, Self::Failure)
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        if let Self::Failure(diagnosis) = self { Some(diagnosis) } else { None }
    }

    pub(crate) fn check(&self, problem: &Problem, outcome: &Outcome) -> Result<(), Diagnostic> {
        match self {
            Self::Failure(diagnosis) => check_diagnosis(problem, outcome, diagnosis),
            Self::Usage(Usage { peak, goal, .. }) => check_peak(problem, peak)
                .and(goal.as_ref().map_or(Ok(()), |(registers, reach)| check_reach(problem, *registers, reach))),
        }
        .map_err(Diagnostic::internal)
    }
}

impl Usage {
    fn of(problem: &Problem, outcome: &Outcome) -> Self {
        let registers = problem.registers_used(ClassId(0), &outcome.positions);
        let target = threads_target(problem).filter(|target| registers <= target.max_registers());
        let thresholds = target.map_or(&[][..], |target| target.thread_steps);
        let threshold = thresholds.iter().rev().map(|&(most, _)| most).find(|&most| most < registers);
        let goal = threshold.or(registers.checked_sub(1)).filter(|&goal| goal > 0);
        Self {
            registers,
            peak: peak(problem, ClassId(0), Budget::FULL),
            goal: goal.map(|goal| (goal, reach(problem, &outcome.positions, goal, Budget::FULL))),
        }
    }
}

/// A problem names no GPU. One with Midgard's registers is given Midgard's thread counts, and told so.
pub(super) fn threads_target(problem: &Problem) -> Option<&'static Target> {
    (problem.register_bytes() == MIDGARD.general().register_bytes).then_some(&MIDGARD)
}

/// `None` where threads are not known, or the GPU has fewer registers.
pub fn threads(problem: &Problem, registers: u32) -> Option<u32> {
    threads_target(problem).filter(|target| registers <= target.max_registers()).map(|target| target.threads(registers))
}
