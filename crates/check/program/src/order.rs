//! Whether a block's instructions, in a new order, still mean the same.
//!
//! They do if each read and each write of a byte has as many writes of that byte before it as it had. Memory counts as
//! one more byte, which effects write and loads read.

use regscope_ir::{Block, InstrId, Mask, OpKind, Program, Type, bytes_of};

pub(crate) struct Orders<'a> {
    program: &'a Program,
    /// How often each byte has been written: memory's one, and then those of each value.
    writes: Vec<u32>,
    /// Where each value's bytes start in `writes`.
    starts: Vec<usize>,
}

impl<'a> Orders<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, writes: Vec::new(), starts: Vec::new() }
    }

    /// An instruction that `order`, which names some of the block's once each, has moved past one that it depends on.
    pub fn misplaced(&mut self, block: &Block, order: &[InstrId]) -> Option<InstrId> {
        if order.is_sorted() {
            return None;
        }
        if self.writes.is_empty() {
            self.writes.push(0);
            for value in &self.program.values {
                self.starts.push(self.writes.len());
                self.writes.resize(self.writes.len() + value.ty.bytes().max(Type::VEC4_BYTES) as usize, 0);
            }
        }
        let mut kept = vec![false; block.instrs.len()];
        let offset = |instr: InstrId| (instr.0 - block.instrs.start) as usize;
        order.iter().for_each(|&instr| kept[offset(instr)] = true);
        let (mut seen, mut starts) = (Vec::new(), vec![0; kept.len()]);
        for instr in block.instr_ids().filter(|&instr| kept[offset(instr)]) {
            starts[offset(instr)] = seen.len();
            self.run(instr, 1, &mut seen);
        }
        order.iter().for_each(|&instr| self.run(instr, u32::MAX, &mut Vec::new()));
        let mut now = Vec::new();
        order.iter().copied().find(|&instr| {
            now.clear();
            self.run(instr, 1, &mut now);
            !seen[starts[offset(instr)]..].starts_with(&now)
        })
    }

    /// Notes the count of each byte that an instruction touches, and adds `step` to those that it writes.
    fn run(&mut self, instr: InstrId, step: u32, seen: &mut Vec<u32>) {
        let instr = self.program.instr(instr);
        let reads = instr.reads().map(|read| (self.starts[read.value.index()], read.mask, 0));
        let writes = instr.results.iter().map(|result| (self.starts[result.value.index()], result.mask, step));
        let on_memory: Option<(usize, Mask, u32)> = match instr.kind {
            OpKind::Load => Some((0, 1, 0)),
            OpKind::Output | OpKind::Store | OpKind::Discard | OpKind::Writeout => Some((0, 1, step)),
            _ => None,
        };
        for (start, mask, step) in reads.chain(writes).chain(on_memory) {
            for byte in bytes_of(mask) {
                let count = &mut self.writes[start + byte as usize];
                seen.push(*count);
                *count = count.wrapping_add(step);
            }
        }
    }
}
