//! The debugger's part of the side panel, and the edits made by hand.

use regscope_import::Cursor;
use regscope_import::lcra::read_position;
use regscope_lcra::{Diagnosis, Edit, NodeId};
use regscope_scene::{Action, Block, Note, Options, Sentence, Subject};

use super::Debugger;

const SHRINK: &str = "shrink";

impl Debugger {
    pub(super) fn cause_note(&self) -> Note {
        let mut buttons = Vec::new();
        let diagnosis = self.finding.diagnosis();
        if let Some(Diagnosis::Order(detour)) = diagnosis
            && let Some((step, _)) = self.run.placements[detour.astray.index()]
        {
            buttons.push(("Go to that placement".into(), Action::Seek(step)));
        }
        let other = Options::STRATEGIES[usize::from(!self.recipe.tuned)];
        buttons.push((format!("Compare with {other}"), Action::Compare(other.into())));
        if diagnosis.is_some_and(|diagnosis| *diagnosis != Diagnosis::Unknown) {
            buttons.push(("Shrink".into(), Action::Command(SHRINK.into())));
        }
        let title = if diagnosis.is_some() { "Why it fails" } else { "Why this many registers" };
        Note::new(title, vec![Block::Text(self.sentence()), Block::Buttons(buttons)])
    }

    pub(super) fn fixes_note(&self) -> Option<Note> {
        let offer = |fix| Block::offer(self.fix_sentence(fix), "Apply", self.action(&fix.edit));
        let mut blocks: Vec<_> = self.fixes.iter().map(offer).collect();
        let status = match &self.fault {
            Some(fault) => Some(fault.to_string()),
            None if self.outcome.failure.is_none() => None,
            None if !self.untried.is_finished() => Some("Trying more…".into()),
            None => blocks.is_empty().then(|| "No edit that was tried helps.".into()),
        };
        blocks.extend(status.map(|status| Block::Text(Sentence::plain(status))));
        (!blocks.is_empty()).then(|| Note::new("Fixes, each already tried", blocks))
    }

    /// What can be changed about a node. Buttons go through a command, which may refuse them with the reason.
    pub(super) fn what_if_blocks(&self, node: NodeId) -> Vec<Block> {
        let (run, shape) = (&self.run, self.run.problem().node(node));
        let is_pinned = shape.forced.is_some();
        let edits = [
            is_pinned.then_some(("Unpin", Edit::Unpin(node))),
            shape.needs_placing().then_some(("Place first", Edit::Before(node, None))),
            shape.needs_placing().then_some(("Spill", Edit::Spill(vec![node]))),
            (shape.align != 0 && shape.spill_cost >= 0).then_some(("Never spill", Edit::Keep(node))),
        ];
        let button = |(label, edit): (&str, Edit)| (label.into(), Action::Command(self.option(&edit).1));
        let mut blocks = vec![Block::Buttons(edits.into_iter().flatten().map(button).collect())];
        let field = |label: &str, value: Option<String>, verb: &str| Block::Field {
            label: label.into(),
            value: value.unwrap_or_default(),
            command: format!("{verb} {} ", run.input.spell(node)),
        };
        if shape.align != 0 {
            blocks.push(field("Pin to", shape.forced.map(|position| run.position_name(position)), "pin"));
            blocks.push(field("Spill cost", (shape.spill_cost >= 0).then(|| shape.spill_cost.to_string()), "cost"));
        }
        blocks
    }

    pub(super) fn command(&self, command: &str) -> Result<Action, String> {
        if command == SHRINK {
            return Ok(Action::Open { source: self.shrunk()?, options: Options::default() });
        }
        self.if_allowed(&self.run.input.read_edit(command)?)
    }

    /// Dropping a node on a lane pins it there, and dropping it on another node pins it where that one starts.
    pub(super) fn drag(&self, step: u32, from: &Subject, to: &Subject) -> Result<Action, String> {
        let run = &self.run;
        let node = |subject: &Subject| if let Subject::Value(name) = subject { run.node_named(name) } else { None };
        let position = match to {
            Subject::Register(name) => read_position(&mut Cursor::new(name, 1), run.problem().register_bytes()).ok(),
            _ => node(to).and_then(|other| run.position(other, step)),
        };
        let (node, position) = node(from).zip(position).ok_or("Drop a node on the register map to pin it there.")?;
        self.if_allowed(&Edit::Pin(node, position))
    }

    fn if_allowed(&self, edit: &Edit) -> Result<Action, String> {
        edit.allowed(self.run.problem()).map_err(|refusal| format!("{}.", self.run.input.refusal(refusal)))?;
        Ok(self.action(edit))
    }
}
