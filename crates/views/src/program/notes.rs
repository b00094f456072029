//! The notes on why the program spills, and on what would help.

use regscope_lcra::Diagnosis;
use regscope_scene::{Action, Block, Look, Note, Options, Sentence};

use super::{Run, Trials};
use crate::words::count;

const SHRINK: &str = "shrink";
const MOST_VALUES_LISTED: usize = 5;

fn text(text: String) -> Block {
    Block::Text(Sentence::plain(text))
}

impl Run {
    pub(super) fn cause_note(&self, look: &Look) -> Note {
        let round = self.round_to_explain(look.position.step);
        let failure = self.failure(round);
        let title = match failure {
            _ if round != self.blamed_round() => format!("Why round {} fails", round + 1),
            _ if self.common.code().is_none() => "Why it cannot fit".into(),
            Some(_) => "Why it spills".into(),
            None => "Why this many registers".into(),
        };
        let known = if self.is_affordable() { Some(self.explanation_of(round)) } else { self.known_explanation(round) };
        let Some(explanation) = known else { return Note::new(title, vec![text("Working it out…".into())]) };
        let mut blocks = vec![Block::Text(explanation.sentence.clone())];
        let mut buttons = Vec::new();
        match explanation.diagnosis() {
            Some(Diagnosis::Order(_)) => {
                let astray =
                    explanation.values.iter().find(|value| failure.is_some_and(|(_, failed)| failed != value.node));
                let placed = astray.zip(failure).and_then(|(astray, (failed_at, _))| {
                    self.steps.bytes.changes(astray.node.index()).iter().rfind(|&&(when, _)| when < failed_at)
                });
                buttons.extend(placed.map(|&(step, _)| ("Go to that placement".into(), Action::Seek(step))));
            }
            Some(Diagnosis::Unknown) | None => {}
            Some(_) => {
                let listed = explanation.values.iter().take(MOST_VALUES_LISTED);
                blocks.extend(listed.map(|value| Block::Text(self.involved_sentence(value))));
                let others = explanation.values.len().saturating_sub(MOST_VALUES_LISTED);
                blocks.extend((others > 0).then(|| text(format!("And {}, none read later.", count(others, "other")))));
            }
        }
        let other = Options::STRATEGIES[usize::from(!self.is_tuned())];
        buttons.push((format!("Compare with {other}"), Action::Compare { tuned: !self.is_tuned() }));
        if round == self.blamed_round() && explanation.diagnosis().is_some_and(|cause| *cause != Diagnosis::Unknown) {
            buttons.push(("Shrink".into(), Action::Command(SHRINK.into())));
        }
        blocks.push(Block::Buttons(buttons));
        Note::new(title, blocks)
    }

    pub(super) fn fixes_note(&self, trials: &Trials) -> Option<Note> {
        let offer = |fix| {
            let (key, value) = self.fix_option(fix);
            Block::offer(self.fix_sentence(fix), "Apply", Action::set(key, value))
        };
        let mut blocks: Vec<_> = trials.fixes.iter().map(offer).collect();
        let status = match &trials.fault {
            Some(fault) => Some(format!("Internal error: {fault}.")),
            None if self.common.code().is_some_and(|code| code.summary.traffic() == 0) => None,
            None if !trials.has_tried_all() => Some("Trying more…".into()),
            None => blocks.is_empty().then(|| "No change that was tried helps.".into()),
        };
        blocks.extend(status.map(text));
        (!blocks.is_empty()).then(|| Note::new("Fixes, each already tried", blocks))
    }

    pub(super) fn command(&self, command: &str) -> Option<Result<Action, String>> {
        (command == SHRINK).then(|| {
            let options = Options::default().with_strategy(self.is_tuned());
            Ok(Action::Open {
                source: self.shrunk()?,
                options: options.with(Options::SPILL_RULE, regscope_classic::spill_rule(&self.settings).name()),
            })
        })
    }
}
