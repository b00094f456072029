//! Code reduced to what each row reads and writes, which is all that liveness needs.

use std::ops::Range;

use regscope_ir::{BlockId, Flow, Mask, Program, ValueId};

use crate::liveness::{LiveSet, Liveness, Visit};
use crate::timeline::indices;

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub value: ValueId,
    pub mask: Mask,
    pub is_read: bool,
}

/// Built in order: a row's reads, its writes, `end_row`; after a block's rows, what phis read from it, and `end_block`.
#[derive(Clone, Debug, Default)]
pub struct Touches {
    list: Vec<Touch>,
    rows: Vec<Range<u32>>,
    /// Each block's rows, and the end of its part of `list`.
    blocks: Vec<(Range<u32>, u32)>,
    /// Where the touches start that belong to no row or block yet.
    open: u32,
    /// For each value, the bytes that something defines.
    defined: Vec<Mask>,
}

impl Touches {
    pub fn new(values: usize) -> Self {
        Self { defined: vec![0; values], ..Self::default() }
    }

    pub fn read(&mut self, value: ValueId, mask: Mask) {
        self.list.push(Touch { value, mask, is_read: true });
    }

    pub fn write(&mut self, value: ValueId, mask: Mask) {
        self.write_nowhere(value, mask);
        self.undefine(value, mask);
    }

    /// Defines bytes that are not live, without taking a place for them.
    pub fn write_nowhere(&mut self, value: ValueId, mask: Mask) {
        self.defined[value.index()] |= mask;
    }

    /// Ends the life of what the bytes held, and puts nothing there.
    pub fn undefine(&mut self, value: ValueId, mask: Mask) {
        self.list.push(Touch { value, mask, is_read: false });
    }

    pub fn end_row(&mut self) {
        self.rows.push(std::mem::replace(&mut self.open, self.list.len() as u32)..self.open);
    }

    pub fn end_block(&mut self) {
        self.open = self.list.len() as u32;
        self.blocks.push((self.blocks.last().map_or(0, |(rows, _)| rows.end)..self.rows.len() as u32, self.open));
    }

    /// Stops reads of bytes that nothing defines from keeping anything live.
    pub fn drop_undefined(&mut self) {
        self.list.iter_mut().for_each(|touch| touch.mask &= self.defined[touch.value.index()]);
    }

    pub fn value_count(&self) -> usize {
        self.defined.len()
    }

    pub fn of_row(&self, row: u32) -> &[Touch] {
        &self.list[indices(&self.rows[row as usize])]
    }

    pub fn rows_of(&self, block: BlockId) -> Range<u32> {
        self.blocks[block.index()].0.clone()
    }

    pub fn block_at(&self, row: u32) -> BlockId {
        BlockId::new(self.blocks.partition_point(|(rows, _)| rows.end <= row))
    }

    pub fn phi_reads(&self, block: BlockId) -> &[Touch] {
        let (rows, end) = &self.blocks[block.index()];
        let start = rows.clone().last().map_or(self.start_of(block), |row| self.rows[row as usize].end);
        &self.list[indices(&(start..*end))]
    }

    fn start_of(&self, block: BlockId) -> u32 {
        block.index().checked_sub(1).map_or(0, |previous| self.blocks[previous].1)
    }

    /// The liveness of the values that `takes_part`. Only the blocks' successors are read from `graph`.
    pub fn liveness(
        &self,
        graph: &Program,
        flow: &Flow,
        takes_part: &dyn Fn(ValueId) -> bool,
        visit: &mut dyn FnMut(Visit),
    ) -> Option<Liveness> {
        let mut carry_back = |block: BlockId, live: &mut LiveSet| {
            let touches = &self.list[indices(&(self.start_of(block)..self.blocks[block.index()].1))];
            for &Touch { value, mask, is_read } in touches.iter().rev().filter(|touch| takes_part(touch.value)) {
                if is_read { live.add(value, mask) } else { live.remove(value, mask) }
            }
        };
        Liveness::solve(graph, self.value_count(), flow, &mut carry_back, visit)
    }
}
