//! The steps that concern a value, a register, a line or a spill.

use regscope_analysis::Effects;
use regscope_classic::NodeId;
use regscope_ir::{Cause, InstrId, Line, Mask, Place, byte_span};
use regscope_scene::Subject;

use super::Run;
use super::steps::Step;

impl Run {
    /// The instruction that a step is about.
    pub(super) fn instr_at(&self, step: u32) -> Option<InstrId> {
        match *self.steps.at(step) {
            Step::Execute(index) => self.owners[self.walk.as_ref()?.lines[index as usize].0 as usize],
            Step::Peak(row) => self.round(0).rows.instr_near(self, row),
            Step::End => self.compiled.result.as_ref().err()?.instr(),
            _ => self.first_instr(self.focus(step)?),
        }
    }

    /// The bytes that a register's name stands for: one lane for `r1.y`, and all of them for `r1`.
    fn register(&self, name: &str) -> Option<(Place, i32)> {
        let target = self.program.target;
        let place = target.parse_place(name)?;
        Some((place, if name.contains('.') { 1 } else { target.class(place.class)?.register_bytes as i32 }))
    }

    pub(super) fn stops(&self, subject: &Subject) -> Vec<u32> {
        let (values, instr, spill) = (self.values_of(subject), self.instr_of(subject), self.spill_index(subject));
        let register = if let Subject::Register(name) = subject { self.register(name) } else { None };
        let is_value = |node: NodeId| {
            spill.is_none()
                && self.node_named(self.name(node)).is_some()
                && values.contains(&self.compiled.nodes[node].value)
        };
        let touches = |(place, mask): (Place, Mask)| {
            let (start, end) = (place.byte + byte_span(mask).start as i32, place.byte + byte_span(mask).end as i32);
            register
                .is_some_and(|(first, len)| first.class == place.class && start < first.byte + len && first.byte < end)
        };
        let executes = |index: u32| {
            let (code, walk) = self.code().zip(self.walk.as_ref())?;
            let line = &code.lines[walk.lines[index as usize].0 as usize];
            if let Some(spill) = spill {
                let is_its = |cause| matches!(cause, Cause::Spill(id) if id.index() == spill);
                return Some(
                    matches!(*line, Line::Move { cause, .. } | Line::Recompute { cause, .. } if is_its(cause)),
                );
            }
            let reads = matches!(*line, Line::Instr { instr, .. } if self.program.instr(instr).reads().any(|read| values.contains(&read.value)));
            let mut writes = Effects::of(&self.program, code, line).writes.into_iter();
            Some(
                reads
                    || writes.any(|(spot, value)| touches(spot) || value.is_some_and(|value| values.contains(&value))),
            )
        };
        let concerns = |&step: &u32| match self.steps.at(step) {
            _ if instr.is_some() => self.instr_at(step) == instr,
            Step::Place(placements) => self.steps.placed(placements).iter().any(|placement| {
                is_value(placement.node) || register.is_some() && self.place(placement.node, step).is_some_and(touches)
            }),
            Step::Fail(node) => is_value(*node),
            Step::Lift(nodes) => nodes.iter().any(|&node| is_value(node)),
            Step::Spill(spills) => spills
                .clone()
                .any(|index| spill == Some(index as usize) || is_value(self.compiled.spills[index as usize].node)),
            Step::Execute(index) => executes(*index) == Some(true),
            _ => false,
        };
        (0..self.steps.len()).filter(concerns).collect()
    }
}
