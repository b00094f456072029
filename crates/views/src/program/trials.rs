//! What is found by compiling again: the fixes, the sweep of budgets and a shrunk program. Each result is checked.

use regscope_classic::{NodeId, compile};
use regscope_diagnose::{Position, Proposal, proposals, shrink};
use regscope_ir::{Program, RegClass, Summary, ValueId};
use regscope_pipeline::Settings;
use regscope_scene::{Options, Sentence, Subject};
use regscope_trace::Untraced;

use super::Run;
use crate::words::{count, list};

/// The effort that the fixes, the sweep and shrinking may each take. Large programs get fewer tries.
const EFFORT: u64 = 40_000_000;
const MOST_FIXES_TRIED: u64 = 40;
const MOST_BUDGETS: u64 = 16;
const MOST_SHRINKING_TRIES: u32 = 2000;

pub struct Fix {
    pub proposal: Proposal,
    pub summary: Summary,
}

#[derive(Default)]
pub struct Trials {
    /// Best first, one of each kind.
    pub fixes: Vec<Fix>,
    /// Lowest budget first. A budget that nothing fits in has no summary.
    pub(super) sweep: Vec<(u32, Option<Summary>)>,
    /// Set if a result failed its check.
    pub fault: Option<String>,
    /// Last first. `None` until the cause is known.
    untried: Option<Vec<Proposal>>,
    pub(super) budgets: Vec<u32>,
}

/// What a shrunk program must keep.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Symptom {
    cause: &'static str,
    is_caused_by_schedule: bool,
    /// The file that fails.
    class: Option<RegClass>,
    /// `None` if there is no allocation.
    has_stores: Option<bool>,
}

/// The figures of a compilation, or why there is no allocation. The outer error is a failed check.
pub(super) fn checked_summary(program: &Program, settings: &Settings) -> Result<Result<Summary, String>, String> {
    let compiled = compile(program, settings, &mut Untraced, &mut |_| {});
    let code = match compiled.result {
        Ok(code) => code,
        Err(failure) => return Ok(Err(failure.message(program, compiled.budget))),
    };
    regscope_check::program::check(program, &code, compiled.budget).map_err(|violation| violation.to_string())?;
    Ok(Ok(code.summary))
}

impl Trials {
    pub fn new(run: &Run) -> Self {
        let (target, budget) = (run.program.target, run.compiled.budget);
        let used = run.code().map_or(budget, |code| code.summary.registers);
        let top = used.max(run.registers_for_peak()).saturating_add(2).max(8).min(target.max_registers());
        let points = (EFFORT / run.effort.max(1)).min(MOST_BUDGETS) as u32;
        // Far below the peak nearly everything is spilled, which is slow to find out and tells little.
        let bottom = if run.effort * 64 < EFFORT { 1 } else { used / 2 };
        let stride = (top - bottom + 1).div_ceil(points.max(1));
        let mut budgets: Vec<u32> =
            (bottom.max(1)..=top).rev().step_by(stride as usize).take(points as usize).collect();
        budgets.retain(|&registers| registers != budget);
        budgets.reverse();
        let own = (budget <= top).then(|| (budget, run.code().map(|code| code.summary)));
        Self { budgets, sweep: own.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn has_tried_all(&self) -> bool {
        self.untried.as_ref().is_some_and(Vec::is_empty)
    }

    /// Finds the cause or tries one fix, and says whether more remain.
    pub fn try_fix(&mut self, run: &Run) -> bool {
        let Some(untried) = &mut self.untried else {
            self.untried = Some(run.proposals());
            return !self.has_tried_all();
        };
        let Some(proposal) = untried.pop() else { return false };
        let (mut program, mut settings) = (run.program.clone(), run.settings.clone());
        let summary = proposal.apply(&mut program, &mut settings).ok().and_then(|()| self.compile(&program, &settings));
        if let Some(fix) = summary.filter(|&summary| run.is_helped_by(summary)).map(|summary| Fix { proposal, summary })
        {
            let rank = |fix: &Fix| {
                (
                    fix.summary.traffic(),
                    fix.proposal.kind(),
                    !fix.summary.threads,
                    fix.summary.registers,
                    fix.summary.instructions,
                )
            };
            let is_rival = |other: &Fix| other.proposal.kind() == fix.proposal.kind();
            if !self.fixes.iter().any(|other| is_rival(other) && rank(other) <= rank(&fix)) {
                self.fixes.retain(|other| !is_rival(other));
                self.fixes.insert(self.fixes.partition_point(|other| rank(other) <= rank(&fix)), fix);
            }
        }
        !self.has_tried_all()
    }

    /// Does one compilation, for a fix or else for the sweep, and says whether more remain.
    pub(super) fn work(&mut self, run: &Run) -> bool {
        if !self.has_tried_all() {
            self.try_fix(run);
        } else if let Some(registers) = self.budgets.pop() {
            let summary = self.compile(&run.program, &Settings { registers: Some(registers), ..run.settings.clone() });
            self.sweep.insert(self.sweep.partition_point(|&(other, _)| other < registers), (registers, summary));
        }
        !self.has_tried_all() || !self.budgets.is_empty()
    }

    fn compile(&mut self, program: &Program, settings: &Settings) -> Option<Summary> {
        checked_summary(program, settings).map_err(|fault| self.fault = Some(fault)).ok()?.ok()
    }
}

impl Run {
    fn registers_for_peak(&self) -> u32 {
        self.peak_bytes.div_ceil(self.program.target.general().register_bytes)
    }

    /// Last first.
    fn proposals(&self) -> Vec<Proposal> {
        let (explanation, target) = (self.explanation(), self.program.target);
        let mut suspects: Vec<ValueId> = explanation.values.iter().map(|involved| involved.value).collect();
        let round = self.round(explanation.round);
        let failed = self.steps.failure(explanation.round).and_then(|(_, node)| round.sheet.first_row(ValueId(node.0)));
        for (node, _) in failed.into_iter().flat_map(|row| round.sheet.live(row)).take(32) {
            let value = self.compiled.nodes[NodeId(node.0)].value;
            suspects.extend((!suspects.contains(&value)).then_some(value));
        }
        let budgets: Vec<u32> = match self.code().map(|code| code.summary) {
            Some(summary) if summary.traffic() == 0 => explanation.fewer.iter().map(|fewer| fewer.registers).collect(),
            _ => {
                let least = self.registers_for_peak().max(self.compiled.budget + 1).min(target.max_registers());
                let steps = [0, 1, 2, 4, 8].map(|more| least + more).into_iter();
                steps
                    .filter(|&registers| registers > self.compiled.budget && registers <= target.max_registers())
                    .collect()
            }
        };
        let mut proposals = proposals(&self.program, &self.settings, &self.compiled, &suspects, &budgets);
        proposals.truncate((EFFORT / self.effort.max(1)).clamp(1, MOST_FIXES_TRIED) as usize);
        proposals.reverse();
        proposals
    }

    /// Less memory traffic helps. Where there is none, more threads do, or fewer registers at no cost.
    fn is_helped_by(&self, other: Summary) -> bool {
        self.code().map(|code| code.summary).is_none_or(|own| match own.traffic() {
            0 => other.threads > own.threads || other.traffic() == 0 && other.registers < own.registers,
            traffic => other.traffic() < traffic,
        })
    }

    /// The option that applies a fix, and its value.
    pub fn fix_option(&self, fix: &Fix) -> (&'static str, String) {
        match (fix.proposal.what_if(&self.program), &fix.proposal) {
            (Some(words), _) => (Options::WHAT_IF, words),
            (_, Proposal::Rule(rule)) => (Options::SPILL_RULE, rule.name().into()),
            (_, Proposal::Registers(registers)) => (Options::REGISTERS, registers.to_string()),
            _ => (Options::STRATEGY, "tuned".into()),
        }
    }

    /// What a fix changes, and what came of compiling it.
    pub fn fix_sentence(&self, Fix { proposal, summary }: &Fix) -> Sentence {
        let name = |value: &ValueId| self.mention_value(*value);
        let lead = match proposal {
            Proposal::Widest => "Place wide values first.".into(),
            Proposal::Longest => "Place long-lived values first.".into(),
            Proposal::First(value) => format!("Place {} first.", name(value)),
            Proposal::Rule(rule) => format!("Choose spills by the {} rule.", rule.name()),
            Proposal::Victim(value) => format!("Spill {} instead.", name(value)),
            Proposal::Unscheduled => "Keep the written order of instructions.".into(),
            Proposal::Move { line, after } => {
                let place = |line: &u32| {
                    self.instr_of(&Subject::Line(*line)).map_or(format!("line {line}"), |instr| self.locate(instr))
                };
                format!("Move {} below {}.", place(line), place(after))
            }
            Proposal::Recompute(values) => format!("Recompute {} at each use.", list(values.iter().map(name), 4)),
            Proposal::Tuned => "Use the tuned strategy.".into(),
            Proposal::Unpin(value) => format!("Free {} from its fixed register.", name(value)),
            Proposal::Registers(registers) if *registers < self.compiled.budget => {
                format!("Limit it to {}.", count(*registers, "register"))
            }
            Proposal::Registers(registers) => format!("Allow {}.", count(*registers, "register")),
            Proposal::Narrow(value) => format!("Narrow {} to 16 bits.", name(value)),
        };
        let own = self.code().map(|code| code.summary);
        let mut parts = vec![if summary.spills == 0 { "No spill".into() } else { count(summary.spills, "spill") }];
        parts.extend((summary.fills > 0).then(|| count(summary.fills, "reload")));
        parts.extend(
            own.is_none_or(|own| own.registers != summary.registers).then(|| count(summary.registers, "register")),
        );
        let threads = own.filter(|own| own.threads != summary.threads);
        let noun = self.program.target.thread_noun;
        parts.extend(threads.map(|own| format!("{} in place of {}", count(summary.threads, noun), own.threads)));
        let caveat = match proposal {
            Proposal::Narrow(_) => Some(" This changes precision.".into()),
            Proposal::Move { line, .. } => {
                self.part_of_line(*line).map(|op| format!(" Only one `{op}` of the line moves."))
            }
            _ => None,
        };
        let caveat = caveat.unwrap_or_default();
        Sentence::new(lead, format!("{}.{caveat}", parts.join(", ")))
    }

    /// The operation on a line of the program, if its line of the shader became other instructions too.
    fn part_of_line(&self, line: u32) -> Option<&str> {
        let instr = self.program.instr(self.instr_of(&Subject::Line(line))?);
        let is_part = matches!(Position::of(&self.program, instr), Position::Source { nth: Some(_), .. });
        is_part.then(|| self.program.symbol(instr.op))
    }

    fn symptom(&self) -> Option<Symptom> {
        let class = self.steps.failure(self.blamed_round()).map(|(_, node)| self.compiled.nodes[node].class);
        (class.is_some() || self.code().is_none()).then(|| Symptom {
            cause: self.cause(),
            is_caused_by_schedule: self.explanation().is_caused_by_schedule,
            class,
            has_stores: self.code().map(|code| code.summary.spills > 0),
        })
    }

    /// A small program that fails for the same cause, in the text form.
    pub(super) fn shrunk(&self) -> Result<String, String> {
        let symptom = self.symptom().ok_or("Nothing spills, so there is nothing to shrink.")?;
        if symptom.cause == "unknown" {
            return Err("Only a failure whose cause is known can be shrunk.".into());
        }
        // The text cannot hold the settings that name values, so the small program must fail without them.
        let settings = Settings { choices: self.settings.choices.clone(), ..Settings::new(self.settings.strategy) };
        let (mut effort, mut tries) = (0, 0);
        let mut still_fails = |program: &Program| {
            (effort < 4 * EFFORT && tries < MOST_SHRINKING_TRIES).then_some(())?;
            let mut events = Vec::new();
            let compiled = compile(program, &settings, &mut events, &mut |_| {});
            (effort, tries) = (effort + compiled.effort(), tries + 1);
            let may_fail = compiled.rounds > 1 || compiled.result.is_err();
            Some(may_fail && Run::new(program.clone(), settings.clone(), compiled, events).symptom() == Some(symptom))
        };
        let mut program =
            Program { registers: Some(self.compiled.registers_in(self.blamed_round())), ..self.program.clone() };
        // The small program leaves its shader behind, and is told by its own lines.
        program.instrs.iter_mut().for_each(|instr| instr.source_line = None);
        if still_fails(&program) != Some(true) {
            return Err("This failure depends on a what-if that the text of a program cannot hold.".into());
        }
        let about = format!(
            "\n# Shrunk from {}. The cause is still {}.\n",
            count(program.instrs.len(), "instruction"),
            symptom.cause
        );
        Ok(shrink(&program, &mut still_fails).to_string().replacen('\n', &about, 1))
    }
}
