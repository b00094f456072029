//! A round's code, for following a node to its writes and reads.

use std::ops::Range;

use regscope_analysis::Touch;
use regscope_diagnose::Rows;
use regscope_ir::{BlockId, InstrId, Mask};

use super::crowding::Crowding;
use super::draft::range_of;
use crate::common::RangeId;

impl Rows<RangeId> for Crowding<'_> {
    fn row_count(&self) -> u32 {
        self.round.rows.count() as u32
    }

    fn rows_of(&self, block: BlockId) -> Range<u32> {
        self.round.rows.of_block(block)
    }

    fn block_at(&self, row: u32) -> BlockId {
        self.round.rows.block_at(row)
    }

    fn is_instr(&self, row: u32) -> bool {
        self.round.rows.is_instr(row)
    }

    fn instr_near(&self, row: u32) -> Option<InstrId> {
        self.round.rows.instr_near(row)
    }

    fn touches(&self, row: u32, visit: &mut dyn FnMut(Touch<RangeId>)) {
        self.round.rows.touches(row).copied().for_each(visit);
    }

    fn phi_reads(&self, block: BlockId) -> Vec<(InstrId, RangeId, Mask)> {
        let reads = self.run.drafts.phi_reads(&self.run.compiled, block, self.round.number);
        reads.into_iter().map(|(phi, node, mask)| (phi, range_of(node), mask)).collect()
    }

    fn live(&self, range: RangeId, row: u32) -> Mask {
        self.round.sheet.mask(range, row)
    }

    /// A block's first row is its label.
    fn live_in(&self, range: RangeId, block: BlockId) -> Mask {
        self.live(range, self.rows_of(block).start)
    }
}
