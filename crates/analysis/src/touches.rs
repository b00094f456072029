//! Code reduced to what each row reads and writes, which is all that the analyses need.

use std::ops::Range;

use regscope_ir::{BlockId, Flow, InstrId, Mask, OpKind, Program, ValueId};
use regscope_trace::Idx;

use crate::{Groups, LiveSet, Liveness, Visit, indices};

/// A read or a write of some bytes of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Touch<V = ValueId> {
    pub value: V,
    pub mask: Mask,
    pub is_read: bool,
}

/// Built in order: a row's reads, its writes, `end_row`; after a block's rows, what phis read from it, and `end_block`.
#[derive(Clone, Debug)]
pub struct Touches<V = ValueId> {
    list: Vec<Touch<V>>,
    rows: Vec<Range<u32>>,
    /// Each block's rows, and the end of its part of `list`.
    blocks: Vec<(Range<u32>, u32)>,
    /// Where the touches start that belong to no row or block yet.
    open: u32,
    /// For each variable, the bytes that something defines.
    defined: Vec<Mask>,
}

impl Touches {
    /// A row for each instruction, in `order`, which keeps each in its block. The phis of a block all write at its first
    /// row. Reads of bytes that nothing writes count until [`Self::drop_undefined`].
    pub fn of_program(program: &Program, order: &[InstrId]) -> Self {
        debug_assert_eq!(order.len(), program.instrs.len());
        let phis = program.instrs.iter().filter(|instr| instr.kind == OpKind::Phi);
        let inputs = phis.flat_map(|phi| phi.incoming.iter().zip(&phi.operands));
        let phi_reads = inputs.filter_map(|(from, operand)| Some((from.0, operand.access()?)));
        let phi_reads = Groups::new(program.blocks.len(), phi_reads);
        let mut touches = Self::new(program.values.len());
        for block in program.block_ids() {
            for result in program.phis(block).flat_map(|(_, phi)| &phi.results) {
                touches.write(result.value, result.mask);
            }
            for instr in order[indices(&program.block(block).instrs)].iter().map(|&id| program.instr(id)) {
                if instr.kind != OpKind::Phi {
                    instr.reads().for_each(|read| touches.read(read.value, read.mask));
                    let write = if instr.kind == OpKind::Undef { Self::undefine } else { Self::write };
                    instr.results.iter().for_each(|result| write(&mut touches, result.value, result.mask));
                }
                touches.end_row();
            }
            phi_reads.of(block.0).iter().for_each(|read| touches.read(read.value, read.mask));
            touches.end_block();
        }
        touches
    }

    /// [`Self::of_program`] in the written order.
    pub fn as_written(program: &Program) -> Self {
        Self::of_program(program, &(0..program.instrs.len()).map(InstrId::new).collect::<Vec<_>>())
    }
}

impl<V: Idx> Touches<V> {
    pub fn new(variables: usize) -> Self {
        Self { list: Vec::new(), rows: Vec::new(), blocks: Vec::new(), open: 0, defined: vec![0; variables] }
    }

    pub fn read(&mut self, value: V, mask: Mask) {
        self.list.push(Touch { value, mask, is_read: true });
    }

    pub fn write(&mut self, value: V, mask: Mask) {
        self.write_nowhere(value, mask);
        self.undefine(value, mask);
    }

    /// Defines bytes that are not live, without taking a place for them.
    pub fn write_nowhere(&mut self, value: V, mask: Mask) {
        self.defined[value.index()] |= mask;
    }

    /// Ends the life of what the bytes held, and puts nothing there.
    pub fn undefine(&mut self, value: V, mask: Mask) {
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

    /// The bytes of a variable that something defines.
    pub fn defined(&self, value: V) -> Mask {
        self.defined[value.index()]
    }

    /// The same touches, with the variables under other ids of the same numbers.
    pub fn renamed<W: Idx>(self, rename: impl Fn(V) -> W) -> Touches<W> {
        let Self { list, rows, blocks, open, defined } = self;
        let touch = |Touch { value, mask, is_read }| Touch { value: rename(value), mask, is_read };
        Touches { list: list.into_iter().map(touch).collect(), rows, blocks, open, defined }
    }

    pub fn variable_count(&self) -> usize {
        self.defined.len()
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<V> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn of_row(&self, row: u32) -> &[Touch<V>] {
        &self.list[indices(&self.rows[row as usize])]
    }

    pub fn rows_of(&self, block: BlockId) -> Range<u32> {
        self.blocks[block.index()].0.clone()
    }

    pub fn block_at(&self, row: u32) -> BlockId {
        BlockId::new(self.blocks.partition_point(|(rows, _)| rows.end <= row))
    }

    pub fn phi_reads(&self, block: BlockId) -> &[Touch<V>] {
        let (rows, end) = &self.blocks[block.index()];
        let start = rows.clone().last().map_or(self.start_of(block), |row| self.rows[row as usize].end);
        &self.list[indices(&(start..*end))]
    }

    fn start_of(&self, block: BlockId) -> u32 {
        block.index().checked_sub(1).map_or(0, |previous| self.blocks[previous].1)
    }

    /// `None` if it outgrows memory.
    pub fn liveness(&self, flow: &Flow) -> Option<Liveness<V>> {
        self.liveness_of(flow, &|_| true, &mut |_| {})
    }

    /// The liveness of the variables that take part, with a report of each visit on the way to it.
    pub fn liveness_of(
        &self,
        flow: &Flow,
        takes_part: &dyn Fn(V) -> bool,
        visit: &mut dyn FnMut(Visit<V>),
    ) -> Option<Liveness<V>> {
        debug_assert_eq!(self.blocks.len(), flow.postorder().len());
        let mut transfer = |block: BlockId, live: &mut LiveSet<V>| {
            let touches = &self.list[indices(&(self.start_of(block)..self.blocks[block.index()].1))];
            for touch in touches.iter().rev().filter(|touch| takes_part(touch.value)) {
                live.step_back(touch.value, touch.mask, touch.is_read);
            }
        };
        Liveness::solve(flow, self.variable_count(), &mut transfer, visit)
    }
}
