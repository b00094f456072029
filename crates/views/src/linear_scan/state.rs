//! What holds at a step of the scan, and what things are called.

use std::ops::Range;

use regscope_ir::{Place, RegClass, ValueId, bytes_of};
use regscope_linear_scan::{IntervalId, Point, Reason};

use super::ScanNarration;

impl ScanNarration {
    /// Where an interval's first byte is once `step` has happened.
    pub(super) fn start(&self, id: IntervalId, step: u32) -> Option<Place> {
        *self.record.starts.at(id.index(), step)?
    }

    pub(super) fn is_spilled(&self, whole: IntervalId, step: u32) -> bool {
        self.record.starts.at(whole.index(), step) == Some(&None)
    }

    pub(super) fn is_recomputed(&self, value: ValueId) -> bool {
        // Only a what-if has a value recomputed, and its spills come first.
        let mut asked = self.spills.iter().take_while(|spill| spill.reason == Reason::Asked);
        asked.any(|spill| spill.is_recomputed && self[spill.interval].value == value)
    }

    /// The short intervals of a value that touch some rows.
    pub(super) fn shorts_within(&self, value: ValueId, rows: Range<u32>) -> &[IntervalId] {
        let shorts = self.shorts.of(value.0);
        let shorts = &shorts[shorts.partition_point(|&id| self[id].last_row() < rows.start)..];
        &shorts[..shorts.partition_point(|&id| self[id].span.start.row() < rows.end)]
    }

    /// For each byte of a class, whether it is free at `at` once `step` has happened.
    pub(super) fn free_bytes(&self, class: RegClass, at: Point, step: u32) -> Vec<bool> {
        let mut free = vec![true; self.run.program.class_bytes(class, self.run.budget) as usize];
        let mut take = |byte: u32| free.get_mut(byte as usize).into_iter().for_each(|is_free| *is_free = false);
        for id in self.record.active(step) {
            if let Some(start) = self.start(id, step).filter(|start| start.class.storage() == class.storage()) {
                bytes_of(self[id].mask).for_each(|byte| take(start.byte as u32 + byte));
            }
        }
        let reserved = self.reservations.within(at..at.next()).filter(|taken| taken.class == class.storage());
        reserved.for_each(|taken| taken.bytes.clone().for_each(&mut take));
        free
    }

    /// The active intervals that have registers of the same class as `id` would.
    pub(super) fn rivals(&self, id: IntervalId, step: u32) -> Vec<IntervalId> {
        let is_alike = |&other: &IntervalId| {
            self.start(other, step).is_some_and(|start| start.class.storage() == self[id].class.storage())
        };
        self.record.active(step).into_iter().filter(is_alike).collect()
    }

    /// The registers of an interval that starts there: `r3`, `r0.xy` or `r4..r7`.
    pub(super) fn registers(&self, id: IntervalId, start: Place) -> String {
        self.run.program.target.name_bytes(start, self[id].mask)
    }

    /// "line 7".
    pub(super) fn line(&self, row: u32) -> String {
        self.run.locate(self.run.order[row as usize])
    }

    pub(super) fn first_line(&self, id: IntervalId) -> String {
        self.line(self[id].span.start.row())
    }

    pub(super) fn last_line(&self, id: IntervalId) -> String {
        self.line(self[id].last_row())
    }
}
