//! The steps through Mesa's code: an opening, and then each line that changes a work register or goes to memory.

use regscope_import::mesa_log::Traffic;
use regscope_scene::{Figure, Look, Mark, MarkKind, Outline, Phase, Sentence, Subject, ViewInfo};

use super::pictures::VIEWS;
use super::row_of;
use super::usage::Usage;

pub(super) struct MesaPhase {
    pub usage: Usage,
    /// The step of the opening.
    first_step: u32,
    /// The row of each step after it.
    rows: Vec<usize>,
}

impl MesaPhase {
    pub fn new(usage: Usage, first_step: u32) -> Self {
        let lines = &usage.code.lines;
        let is_eventful = |&row: &usize| {
            let has_effect = lines[row].write.is_some() || lines[row].traffic.is_some();
            has_effect || usage.before(row) != usage.after(row) || row == usage.peak || row + 1 == lines.len()
        };
        let rows = (0..lines.len()).filter(is_eventful).collect();
        Self { usage, first_step, rows }
    }

    pub fn row(&self, step: u32) -> Option<usize> {
        self.rows.get(step.checked_sub(self.first_step + 1)? as usize).copied()
    }

    /// The step that a row has, or is folded into.
    pub fn step_of(&self, row: usize) -> u32 {
        self.first_step + self.rows.len().min(1 + self.rows.partition_point(|&own| own < row)) as u32
    }

    /// The step's row. At any other step, the selected row or else the peak.
    pub fn shown(&self, look: &Look) -> usize {
        let selected = || row_of(&self.usage, look.selected.as_ref()?);
        self.row(look.position.step).or_else(selected).unwrap_or(self.usage.peak)
    }

    pub fn sentence(&self, step: u32) -> Sentence {
        self.row(step).map_or_else(|| self.usage.opening(), |row| self.usage.sentence(row))
    }

    /// A line's step, or the steps that write a register.
    pub fn stops(&self, subject: &Subject) -> Vec<u32> {
        let Some(wanted) = subject.register_number() else {
            return row_of(&self.usage, subject).map(|row| self.step_of(row)).into_iter().collect();
        };
        let writes = |&&row: &&usize| self.usage.code.lines[row].write.is_some_and(|(own, _)| own == wanted);
        self.rows.iter().filter(writes).map(|&row| self.step_of(row)).collect()
    }

    /// Adds the phase to the outline of the steps before it. A log opens here, on what really happened.
    pub fn extend(&self, outline: &mut Outline) {
        let (usage, counts) = (&self.usage, self.usage.code.figures());
        outline.start = self.first_step;
        outline.step_count += 1 + self.rows.len() as u32;
        outline.phases.push(Phase::new("Mesa's result", self.first_step, &VIEWS.map(|(name, ..)| name)));
        outline.views.extend(VIEWS.map(|(name, title, place, _)| ViewInfo::new(name, title, place)));
        for (&row, step) in self.rows.iter().zip(self.first_step + 1..) {
            let is_spill = usage.code.lines[row].traffic == Some(Traffic::Spill);
            let kind = if is_spill { Some(MarkKind::Spill) } else { (row == usage.peak).then_some(MarkKind::Peak) };
            outline.marks.extend(kind.map(|kind| Mark { step, kind }));
        }
        let ours = if outline.summary.is_empty() { "" } else { " · ours: " };
        outline.summary = format!("Mesa: {}{ours}{}", usage.summary(), outline.summary.replace(" · ", ", "));
        outline.figures.extend(counts.named().map(|(name, figure)| Figure::new(&format!("Mesa's {name}"), figure)));
    }
}
