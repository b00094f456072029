//! How much is live at each row.

use regscope_ir::{Flow, Mask};
use regscope_trace::Idx;

use crate::{LiveSet, Liveness, Touches};

/// For each row, the summed weight of what is live.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pressure {
    pub before: Vec<u32>,
    pub after: Vec<u32>,
}

impl Pressure {
    /// `weigh` says what some bytes of a variable count for: their number, say, or 0 outside the class of interest.
    pub fn new<V: Idx>(
        touches: &Touches<V>,
        flow: &Flow,
        liveness: &Liveness<V>,
        weigh: &dyn Fn(V, Mask) -> u32,
    ) -> Self {
        let mut pressure = Self { before: vec![0; touches.row_count()], after: vec![0; touches.row_count()] };
        let mut live = LiveSet::new(touches.variable_count());
        let weigh = |variable, mask| if mask == 0 { 0 } else { weigh(variable, mask) };
        for block in touches.block_ids() {
            liveness.live_into_successors(flow, block).for_each(|(variable, mask)| live.add(variable, mask));
            touches.phi_reads(block).iter().for_each(|read| live.add(read.value, read.mask));
            let mut level: u32 = live.iter().map(|(variable, mask)| weigh(variable, mask)).sum();
            for row in touches.rows_of(block).rev() {
                pressure.after[row as usize] = level;
                for touch in touches.of_row(row).iter().rev() {
                    level -= weigh(touch.value, live.get(touch.value));
                    live.step_back(touch.value, touch.mask, touch.is_read);
                    level += weigh(touch.value, live.get(touch.value));
                }
                pressure.before[row as usize] = level;
            }
            live.clear();
        }
        pressure
    }

    /// Just before a row or just after it, whichever is more.
    pub fn at(&self, row: u32) -> u32 {
        self.before[row as usize].max(self.after[row as usize])
    }
}
