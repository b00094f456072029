//! Whether a block's instructions, in a new order, still mean the same.
//!
//! They do if each read and each write of a byte has as many writes of that byte before it as it had. Memory counts as
//! one more byte, which effects write and loads read.

use regscope_ir::{Block, InstrId, OpKind, Program, Type};

use super::equations::bytes;

pub(super) struct Orders<'a> {
    program: &'a Program,
    /// For each value, and last for memory, how often each byte has been written.
    writes: Vec<[u32; Type::MAX_BYTES as usize]>,
}

impl<'a> Orders<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, writes: Vec::new() }
    }

    /// An instruction that `order`, which names some of the block's once each, has moved past one that it depends on.
    pub fn misplaced(&mut self, block: &Block, order: &[InstrId]) -> Option<InstrId> {
        if order.is_sorted() {
            return None;
        }
        self.writes.resize(self.program.values.len() + 1, [0; Type::MAX_BYTES as usize]);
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
        let (instr, memory) = (self.program.instr(instr), self.program.values.len());
        let reads = instr.reads().map(|read| (read.value.index(), read.mask, 0));
        let writes = instr.results.iter().map(|result| (result.value.index(), result.mask, step));
        let on_memory = match instr.kind {
            OpKind::Load => Some((memory, 1, 0)),
            OpKind::Output | OpKind::Store | OpKind::Discard | OpKind::Writeout => Some((memory, 1, step)),
            _ => None,
        };
        for (value, mask, step) in reads.chain(writes).chain(on_memory) {
            for byte in bytes(mask) {
                let count = &mut self.writes[value][byte as usize];
                seen.push(*count);
                *count = count.wrapping_add(step);
            }
        }
    }
}
