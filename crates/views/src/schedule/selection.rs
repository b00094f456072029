//! What a look points at: the step's own instruction, and whatever the user has lit.

use regscope_scene::{Look, Pen, Subject};
use regscope_schedule::{Emitted, Flag, Hazard, Id};

use super::Run;
use super::graph::{self, Issue, Progress};
use super::steps::What;

const NOP: &str = "nop in slot";

/// Slots and lines are shown from 1, and so are their subjects.
pub fn nop_subject(slot: u32) -> Subject {
    Subject::Item(NOP.into(), slot + 1)
}

pub fn flag_subject(flag: Flag, line: usize) -> Subject {
    Subject::Item(format!("{} on line", flag.text()), line as u32 + 1)
}

/// A subject that this run has.
#[derive(Clone, Copy)]
pub enum Target {
    Instr(Id),
    Nop { slot: u32 },
    Flag { line: usize, flag: Flag, hazard: Hazard },
}

/// All that a view draws from.
pub struct Moment<'a> {
    pub run: &'a Run,
    pub look: &'a Look,
    pub step: u32,
    pub what: What,
    /// The length of the schedule that is shown.
    pub placed: u32,
    /// The instruction that the step, or its detail, is about.
    pub current: Option<Id>,
    pub lit: Vec<Id>,
}

impl Moment<'_> {
    /// The instruction to keep in sight.
    pub fn focus(&self) -> Option<Id> {
        let selected = self.look.selected.as_ref().and_then(|subject| self.run.concerned(subject).first().copied());
        selected.filter(|&id| self.run.input.graph.depth[id].is_some()).or(self.current)
    }

    pub fn draw_graph(&self, pen: &mut Pen) {
        let (run, detail) = (self.run, self.look.position.detail);
        let mut descent = run.descent(self.step);
        descent.truncate(detail.map_or(usize::MAX, |detail| detail as usize + 2));
        let measured = match self.what {
            What::Start => 0,
            What::Depths => detail.map_or(u32::MAX, |detail| detail + 1),
            _ => u32::MAX,
        };
        let status = |id| run.status_words(run.status(id, self.placed), &run.plain());
        let progress = Progress {
            measured,
            descent,
            current: self.current,
            focus: self.focus(),
            lit: &self.lit,
            issue: Some(Issue { has_issued: &|id| self.has_issued(id), status: &status }),
        };
        graph::draw(&run.input, &run.layout, &progress, pen);
    }

    pub fn has_issued(&self, id: Id) -> bool {
        self.run.index.place[id] < self.placed
    }
}

impl Run {
    pub(super) fn moment<'a>(&'a self, look: &'a Look) -> Moment<'a> {
        let (step, at) = (look.position.step, self.steps.at(look.position.step));
        let (current, placed) = match (at.what, look.position.detail) {
            (_, None) => (self.protagonist(step), at.placed),
            (What::Depths, Some(detail)) => (self.input.graph.finished.get(detail as usize).copied(), 0),
            (what, Some(detail)) => (
                self.descent(step).get(detail as usize).copied(),
                at.placed - u32::from(matches!(what, What::Issue { .. })),
            ),
        };
        let lit = look.subjects().flat_map(|subject| self.concerned(subject)).collect();
        Moment { run: self, look, step, what: at.what, placed, current, lit }
    }

    pub(super) fn target(&self, subject: &Subject) -> Option<Target> {
        match subject {
            Subject::Value(name) => self.index.ids.get(name).copied().map(Target::Instr),
            Subject::Item(kind, number) if kind == NOP => {
                let slot = number.checked_sub(1)?;
                self.entry_in(slot)?.instr().is_none().then_some(Target::Nop { slot })
            }
            Subject::Item(kind, number) => {
                let (line, flag) = (
                    number.checked_sub(1)? as usize,
                    Flag::ALL.into_iter().find(|flag| kind.starts_with(flag.text()))?,
                );
                Some(Target::Flag { line, flag, hazard: self.solution.code.get(line)?.hazard(flag)? })
            }
            _ => None,
        }
    }

    /// The instructions that a subject stands for: a value's own, or both ends of a delay or a hazard.
    pub(super) fn concerned(&self, subject: &Subject) -> Vec<Id> {
        let ends = match self.target(subject) {
            None => [None, None],
            Some(Target::Instr(id)) => [Some(id), None],
            Some(Target::Nop { slot }) => match self.paid_by(self.index.slots[slot as usize]) {
                Some((waiter, wait)) => [Some(waiter), Some(wait.producer)],
                _ => [slot + 1, slot.saturating_sub(1)].map(|slot| self.entry_in(slot)?.instr()),
            },
            Some(Target::Flag { line, hazard, .. }) => {
                let own = if let Emitted::Instr(id) = self.solution.code[line].emitted { Some(id) } else { None };
                match hazard {
                    Hazard::Result { producer, reader, .. } => [Some(reader), Some(producer)],
                    Hazard::LateRead { reader, writer, .. } => [Some(writer), Some(reader)],
                    Hazard::LastRelativeRead { next } => [own, next],
                    Hazard::Start | Hazard::LastVarying => [own, None],
                }
            }
        };
        ends.into_iter().flatten().collect()
    }
}
