//! The fixes that `diagnose` has tried, in words and as options.

use regscope_diagnose::{Fix, Position, Proposal, Trials};
use regscope_ir::ValueId;
use regscope_scene::{Action, Block, Note, Options, Sentence, Subject};

use super::Run;
use crate::words::{count, list};

impl Run {
    pub(super) fn fixes_note(&self, trials: &Trials) -> Option<Note> {
        let offer = |fix| {
            let (key, value) = self.fix_option(fix);
            Block::offer(self.fix_sentence(fix), "Apply", Action::set(key, value))
        };
        let mut blocks: Vec<_> = trials.fixes.iter().map(offer).collect();
        let status = match &trials.fault {
            Some(fault) => Some(format!("Internal error: {fault}.")),
            None if self.code().is_some_and(|code| code.summary.traffic() == 0) => None,
            None if !trials.has_tried_all() => Some("Trying more…".into()),
            None => blocks.is_empty().then(|| "No change that was tried helps.".into()),
        };
        blocks.extend(status.map(|status| Block::Text(Sentence::plain(status))));
        (!blocks.is_empty()).then(|| Note::new("Fixes, each already tried", blocks))
    }

    /// The option that applies a fix, and its value.
    pub fn fix_option(&self, fix: &Fix) -> (&'static str, String) {
        match fix.proposal {
            Proposal::Choose(control, index) => (control.key, control.values[index].into()),
            Proposal::Registers(registers) => (Options::REGISTERS, registers.to_string()),
            Proposal::Strategy(strategy) => (Options::STRATEGY, strategy.name.into()),
            ref edit => (Options::WHAT_IF, edit.what_if(&self.program).expect("every other fix is a what-if")),
        }
    }

    /// What a fix changes, and what came of compiling it.
    pub fn fix_sentence(&self, Fix { proposal, summary }: &Fix) -> Sentence {
        let name = |value: &ValueId| self.mention_value(*value);
        let lead = match proposal {
            Proposal::Widest => "Place wide values first.".into(),
            Proposal::Longest => "Place long-lived values first.".into(),
            Proposal::First(value) => format!("Place {} first.", name(value)),
            Proposal::Choose(control, index) => format!("Set the {} to {}.", control.label, control.values[*index]),
            Proposal::Victim(value) => format!("Spill {} instead.", name(value)),
            Proposal::Unscheduled => "Keep the written order of instructions.".into(),
            Proposal::Move { line, after } => {
                let place = |line: &u32| {
                    self.instr_of(&Subject::Line(*line)).map_or(format!("line {line}"), |instr| self.locate(instr))
                };
                format!("Move {} below {}.", place(line), place(after))
            }
            Proposal::Recompute(values) => format!("Recompute {} at each use.", list(values.iter().map(name), 4)),
            Proposal::Strategy(strategy) => format!("Use the {} strategy.", strategy.name),
            Proposal::Unpin(value) => format!("Free {} from its fixed register.", name(value)),
            Proposal::Registers(registers) if *registers < self.budget => {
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
}
