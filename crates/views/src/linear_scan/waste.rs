//! Why the scan spills where there is room for all that is live.

use regscope_ir::Mask;
use regscope_linear_scan::{IntervalId, Point};

use super::ScanNarration;
use super::steps::Step;
use crate::common::RangeId;

impl ScanNarration {
    /// Tells the first spill that the scan chose, and what was holding registers that it did not need then.
    pub(super) fn tell_waste(&self) -> Option<String> {
        let chosen = self.run.steps.spill_steps.iter().filter_map(|&step| match *self.own(step)? {
            Step::Spill { reached: Some(reached), spill, .. } => {
                Some((step, reached, self.spills[spill.index()].interval))
            }
            _ => None,
        });
        let (step, reached, victim) = chosen.min_by_key(|&(_, reached, _)| self[reached].class.is_special())?;
        let at = self[reached].span.start;
        let rivals = self.rivals(reached, step - 1).into_iter().filter(|&id| !self[id].is_short());
        let idle: Vec<_> = rivals.map(|id| (id, self.idle_bytes(id, at))).filter(|&(_, idle)| idle != 0).collect();
        let why = match idle.iter().max_by_key(|(_, idle)| idle.count_ones()) {
            Some(&(id, idle)) => {
                let registers =
                    self.start(id, step - 1).map(|start| self.run.program.target.name_bytes(start, idle))?;
                let (state, covers) = if idle == self[id].mask {
                    ("it is not live there", "the gaps in a value's life")
                } else {
                    ("that part of it is not live there", "all of a value until its last read")
                };
                format!(" {} holds {registers} although {state}: an interval covers {covers}.", self.mention(id))
            }
            None if self.free_bytes(self[reached].class, at, step - 1).contains(&true) => {
                " The scan never moves an interval to make room.".into()
            }
            None => String::new(),
        };
        let (line, shortage) = (self.first_line(reached), self.shortage(reached, step - 1));
        Some(format!("But the scan spills {} at {line}. {shortage}{why}", self.mention(victim)))
    }

    /// The bytes that a whole interval takes at a point, and that its value does not need there.
    fn idle_bytes(&self, id: IntervalId, at: Point) -> Mask {
        let (round, range) = (self.run.round(0), RangeId::of(self[id].value));
        let Some(row) = round.rows.of_instr(self.run.order[at.row() as usize]) else { return 0 };
        let before = if at < Point::write(at.row()) { round.sheet.mask(range, row.saturating_sub(1)) } else { 0 };
        self[id].mask & !((round.sheet.mask(range, row) | before) >> self[id].offset)
    }
}
