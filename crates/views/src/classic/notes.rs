//! The note on why the program spills, or why a later round fails.

use regscope_lcra::Diagnosis;
use regscope_scene::{Action, Block, Look, Note, Sentence};

use super::Run;
use crate::common::cause::{MOST_VALUES_LISTED, some_values};

fn text(text: String) -> Block {
    Block::Text(Sentence::plain(text))
}

impl Run {
    pub(super) fn cause_note(&self, look: &Look) -> Note {
        let round = self.round_to_explain(look.position.step);
        let failure = self.failure(round);
        let title = if round == self.blamed_round() {
            self.common.cause_title(failure.is_some()).into()
        } else {
            format!("Why round {} fails", round + 1)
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
                let values = explanation.values.iter().map(|value| self.involved_sentence(value));
                blocks.extend(some_values(values, MOST_VALUES_LISTED).into_iter().map(Block::Text));
            }
        }
        let is_known = explanation.diagnosis().is_some_and(|cause| *cause != Diagnosis::Unknown);
        buttons.extend(self.common.cause_buttons(round == self.blamed_round() && is_known));
        blocks.push(Block::Buttons(buttons));
        Note::new(title, blocks)
    }
}
