//! The second run, B, while a comparison is open.

use regscope_link::Workspace;
use regscope_scene::Options;
use regscope_ui::{Event, Input, Sharing, Stage};

use super::Desk;
use super::saving::bookmark;

pub struct Comparison {
    pub stage: Stage,
    /// What B was opened with, but for its text. Its `views` names the view that is in front on both sides.
    pub opened: Workspace,
}

impl Desk {
    /// Compares the run with the same input and options under one strategy.
    pub fn compare(&self, strategy: &str) {
        let options = {
            let state = self.stage.state();
            let options = state.input.options.clone();
            match state.outline() {
                Some(outline) => outline.options_to_compare(options, strategy),
                None => options.with(Options::STRATEGY, strategy),
            }
        };
        self.set_comparison(Some(Workspace { options, ..Workspace::default() }));
    }

    /// Opens B as [`Workspace::comparison`] has it, or closes it.
    pub fn set_comparison(&self, other: Option<Workspace>) {
        let comparison = other.map(|mut opened| {
            let stage = Stage::new(Sharing::Alone);
            stage.on_event(self.callback(|desk, event| {
                if matches!(event, Event::Drawn | Event::Edited { .. }) {
                    desk.save_soon();
                }
            }));
            let source = Some(std::mem::take(&mut opened.source)).filter(|source| !source.is_empty());
            let source = source.unwrap_or_else(|| self.stage.state().input.source.to_string());
            stage.restore(Workspace { source, ..opened.clone() });
            Comparison { stage, opened }
        });
        let closed = self.update(|state| std::mem::replace(&mut state.comparing, comparison));
        closed.inspect(|closed| closed.stage.shut_down());
        self.save_soon();
    }
}

impl Comparison {
    pub(super) fn workspace(&self, run_a: &Input) -> Workspace {
        let source = self.stage.state().input.source.clone();
        let source = if source == run_a.source { String::new() } else { source.to_string() };
        Workspace { source, comparison: None, ..bookmark(&self.stage, &self.opened) }
    }
}
