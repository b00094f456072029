//! The steps that concern a value, a register, a line or a spill.

use std::ops::Range;

use regscope_analysis::{Effects, Spot};
use regscope_ir::{Cause, InstrId, Line, Place, ValueId, byte_span};
use regscope_scene::Subject;

use super::{Narration, RangeId, Run, Step};

/// A selection, as far as it can concern a step.
pub struct Interest<'a> {
    run: &'a Run,
    values: Vec<ValueId>,
    spill: Option<usize>,
    /// Its first byte and its length.
    register: Option<(Place, i32)>,
}

impl<'a> Interest<'a> {
    fn new(run: &'a Run, subject: &Subject) -> Self {
        // A name stands for one lane in `r1.y`, and for all of them in `r1`.
        let register = |name: &str| {
            let (target, place) = (run.program.target, run.program.target.parse_place(name)?);
            Some((place, if name.contains('.') { 1 } else { target.class(place.class)?.register_bytes as i32 }))
        };
        let register = if let Subject::Register(name) = subject { register(name) } else { None };
        Self { run, values: run.values_of(subject), spill: run.spill_index(subject), register }
    }

    /// Whether a selected value is the one that a live range holds.
    pub fn is_in(&self, range: RangeId) -> bool {
        self.spill.is_none() && self.run.draft.ranges[range].value.is_some_and(|value| self.values.contains(&value))
    }

    /// Whether a selected register has some of these bytes.
    pub fn overlaps(&self, (place, mask): Spot) -> bool {
        let (start, end) = (place.byte + byte_span(mask).start as i32, place.byte + byte_span(mask).end as i32);
        self.register
            .is_some_and(|(first, len)| first.class == place.class && start < first.byte + len && first.byte < end)
    }

    /// Whether one of these spills is selected, or is of a selected value.
    pub fn is_among(&self, spills: Range<u32>) -> bool {
        let mut spills = spills.map(|index| index as usize);
        spills.any(|index| self.spill == Some(index) || self.is_in(self.run.steps.spills[index].range))
    }

    fn is_executed_at(&self, point: u32) -> bool {
        let (program, Some(code), Some(walk)) = (&self.run.program, self.run.code(), &self.run.walk) else {
            return false;
        };
        let line = &code.lines[walk.lines[point as usize].0 as usize];
        if let Some(spill) = self.spill {
            let is_its = |cause| matches!(cause, Cause::Spill(id) if id.index() == spill);
            return matches!(*line, Line::Move { cause, .. } | Line::Recompute { cause, .. } if is_its(cause));
        }
        let is_selected = |value: ValueId| self.values.contains(&value);
        let reads = matches!(*line, Line::Instr { instr, .. } if program.instr(instr).reads().any(|read| is_selected(read.value)));
        let mut writes = Effects::of(program, code, line).writes.into_iter();
        reads || writes.any(|(spot, value)| self.overlaps(spot) || value.is_some_and(is_selected))
    }
}

/// The instruction that a step is about.
pub(super) fn instr_at(narration: &dyn Narration, step: u32) -> Option<InstrId> {
    let run = narration.run();
    match *run.steps.at(step) {
        Step::Execute(index) => run.owners[run.walk.as_ref()?.lines[index as usize].0 as usize],
        Step::Peak(row) => run.round(0).rows.instr_near(row),
        Step::End => run.result.as_ref().err()?.instr(),
        Step::Own(_) => narration.instr(step),
        _ => None,
    }
}

pub(super) fn of(narration: &dyn Narration, subject: &Subject) -> Vec<u32> {
    let run = narration.run();
    let (interest, instr) = (Interest::new(run, subject), run.instr_of(subject));
    let concerns = |&step: &u32| match *run.steps.at(step) {
        _ if instr.is_some() => instr_at(narration, step) == instr,
        Step::Own(_) => narration.concerns(step, &interest),
        Step::Execute(point) => interest.is_executed_at(point),
        _ => false,
    };
    (0..run.steps.count()).filter(concerns).collect()
}
