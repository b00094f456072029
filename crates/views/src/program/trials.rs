//! What is found by compiling again: the fixes and a shrunk program. Each result is checked.

use regscope_classic::compile;
use regscope_diagnose::{Position, Proposal, proposals, shrink};
use regscope_ir::{Program, RegClass, Summary, ValueId};
use regscope_pipeline::Settings;
use regscope_scene::{Options, Sentence, Subject};

use super::Run;
use super::draft::{node_of, range_of};
use crate::common::{Rerun, checked_summary};
use crate::words::{count, list};

/// The effort that the fixes and shrinking may each take. Large programs get fewer tries.
const EFFORT: u64 = 40_000_000;
const MOST_FIXES_TRIED: u64 = 40;
const MOST_SHRINKING_TRIES: u32 = 2000;

pub struct Fix {
    pub proposal: Proposal,
    pub summary: Summary,
}

#[derive(Default)]
pub struct Trials {
    /// Best first, one of each kind.
    pub fixes: Vec<Fix>,
    /// Set if a result failed its check.
    pub fault: Option<String>,
    /// Last first. `None` until the cause is known.
    untried: Option<Vec<Proposal>>,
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

impl Trials {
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
        let (mut program, mut settings) = (run.common.program.clone(), run.settings.clone());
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

    fn compile(&mut self, program: &Program, settings: &Settings) -> Option<Summary> {
        checked_summary(program, settings).map_err(|fault| self.fault = Some(fault)).ok()?.ok()
    }
}

impl Run {
    /// Last first.
    fn proposals(&self) -> Vec<Proposal> {
        let (explanation, target) = (self.explanation(), self.common.program.target);
        let mut suspects: Vec<ValueId> = explanation.values.iter().map(|involved| involved.value).collect();
        let round = self.common.round(explanation.round);
        let failed = self.failure(explanation.round).and_then(|(_, node)| round.sheet.first_row(range_of(node)));
        for (node, _) in failed.into_iter().flat_map(|row| round.sheet.live(row)).take(32) {
            let value = self.compiled.nodes[node_of(node)].value;
            suspects.extend((!suspects.contains(&value)).then_some(value));
        }
        let budgets: Vec<u32> = match self.common.code().map(|code| code.summary) {
            Some(summary) if summary.traffic() == 0 => explanation.fewer.iter().map(|fewer| fewer.registers).collect(),
            _ => {
                let least = self.common.registers_for_peak().max(self.compiled.budget + 1).min(target.max_registers());
                let steps = [0, 1, 2, 4, 8].map(|more| least + more).into_iter();
                steps
                    .filter(|&registers| registers > self.compiled.budget && registers <= target.max_registers())
                    .collect()
            }
        };
        let mut proposals = proposals(&self.common.program, &self.settings, &self.compiled, &suspects, &budgets);
        proposals.truncate((EFFORT / self.common.effort.max(1)).clamp(1, MOST_FIXES_TRIED) as usize);
        proposals.reverse();
        proposals
    }

    /// Less memory traffic helps. Where there is none, more threads do, or fewer registers at no cost.
    fn is_helped_by(&self, other: Summary) -> bool {
        self.common.code().map(|code| code.summary).is_none_or(|own| match own.traffic() {
            0 => other.threads > own.threads || other.traffic() == 0 && other.registers < own.registers,
            traffic => other.traffic() < traffic,
        })
    }

    /// The option that applies a fix, and its value.
    pub fn fix_option(&self, fix: &Fix) -> (&'static str, String) {
        match (fix.proposal.what_if(&self.common.program), &fix.proposal) {
            (Some(words), _) => (Options::WHAT_IF, words),
            (_, Proposal::Rule(rule)) => (Options::SPILL_RULE, rule.name().into()),
            (_, Proposal::Registers(registers)) => (Options::REGISTERS, registers.to_string()),
            _ => (Options::STRATEGY, "tuned".into()),
        }
    }

    /// What a fix changes, and what came of compiling it.
    pub fn fix_sentence(&self, Fix { proposal, summary }: &Fix) -> Sentence {
        let name = |value: &ValueId| self.common.mention_value(*value);
        let lead = match proposal {
            Proposal::Widest => "Place wide values first.".into(),
            Proposal::Longest => "Place long-lived values first.".into(),
            Proposal::First(value) => format!("Place {} first.", name(value)),
            Proposal::Rule(rule) => format!("Choose spills by the {} rule.", rule.name()),
            Proposal::Victim(value) => format!("Spill {} instead.", name(value)),
            Proposal::Unscheduled => "Keep the written order of instructions.".into(),
            Proposal::Move { line, after } => {
                let place = |line: &u32| {
                    self.common
                        .instr_of(&Subject::Line(*line))
                        .map_or(format!("line {line}"), |instr| self.common.locate(instr))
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
        let own = self.common.code().map(|code| code.summary);
        let mut parts = vec![if summary.spills == 0 { "No spill".into() } else { count(summary.spills, "spill") }];
        parts.extend((summary.fills > 0).then(|| count(summary.fills, "reload")));
        parts.extend(
            own.is_none_or(|own| own.registers != summary.registers).then(|| count(summary.registers, "register")),
        );
        let threads = own.filter(|own| own.threads != summary.threads);
        let noun = self.common.program.target.thread_noun;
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
        let instr = self.common.program.instr(self.common.instr_of(&Subject::Line(line))?);
        let is_part = matches!(Position::of(&self.common.program, instr), Position::Source { nth: Some(_), .. });
        is_part.then(|| self.common.program.symbol(instr.op))
    }

    fn symptom(&self) -> Option<Symptom> {
        let class = self.failure(self.blamed_round()).map(|(_, node)| self.compiled.nodes[node].class);
        (class.is_some() || self.common.code().is_none()).then(|| Symptom {
            cause: self.cause(),
            is_caused_by_schedule: self.explanation().is_caused_by_schedule,
            class,
            has_stores: self.common.code().map(|code| code.summary.spills > 0),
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
            Some(
                may_fail
                    && Run::new(
                        program.clone(),
                        Rerun { settings: settings.clone(), roster: self.roster.clone() },
                        compiled,
                        events,
                    )
                    .symptom()
                        == Some(symptom),
            )
        };
        let mut program =
            Program { registers: Some(self.compiled.registers_in(self.blamed_round())), ..self.common.program.clone() };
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
