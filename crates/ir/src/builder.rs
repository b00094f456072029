//! Makes a [`Program`] from types, for readers and front ends.

use rustc_hash::FxHashMap;

use crate::{Block, BlockId, Instr, OpKind, Program, Symbol, Target, Value, ValueId};

/// Blocks are filled in the order of their numbers. What a [`Program`] promises is asserted, so a caller must refuse
/// input that would break it.
pub struct Builder {
    program: Program,
    symbols: FxHashMap<String, Symbol>,
}

impl Builder {
    pub fn new(target: &'static Target) -> Self {
        Self { program: Program::new(target), symbols: FxHashMap::default() }
    }

    pub fn add_value(&mut self, value: Value) -> ValueId {
        self.program.values.push(value);
        ValueId::new(self.program.values.len() - 1)
    }

    pub fn value(&self, value: ValueId) -> &Value {
        self.program.value(value)
    }

    /// One text has one symbol.
    pub fn symbol(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(text) {
            return symbol;
        }
        let symbol = Symbol::new(self.program.symbols.len());
        self.program.symbols.push(text.into());
        self.symbols.insert(text.into(), symbol);
        symbol
    }

    /// Begins the next block. Its successors may be blocks that are yet to come.
    pub fn begin_block(&mut self, name: String, successors: Vec<BlockId>) {
        let start = self.program.instrs.len() as u32;
        self.program.blocks.push(Block { name, instrs: start..start, successors });
    }

    /// Adds an instruction to the block that was begun last.
    pub fn push(&mut self, instr: Instr) {
        let Program { blocks, instrs, values, .. } = &mut self.program;
        let block = blocks.last_mut().expect("an instruction is in a block");
        let previous = instrs.last().filter(|_| !block.instrs.is_empty()).map(|previous| previous.kind);
        debug_assert!(!previous.is_some_and(OpKind::is_terminator), "a terminator comes last");
        debug_assert!(instr.kind != OpKind::Phi || previous.is_none_or(|kind| kind == OpKind::Phi), "phis come first");
        debug_assert!(!instr.joins_bundle || previous.is_some_and(OpKind::emits_code), "a bundle has a first member");
        debug_assert!(
            instr
                .results
                .iter()
                .chain(instr.reads())
                .all(|each| each.mask & !values[each.value.index()].ty.mask() == 0),
            "an access stays inside its value"
        );
        instrs.push(instr);
        block.instrs.end += 1;
    }

    pub fn finish(self) -> Program {
        let blocks = &self.program.blocks;
        debug_assert!(!blocks.is_empty(), "a program has an entry");
        debug_assert!(blocks.iter().flat_map(|block| &block.successors).all(|next| next.index() < blocks.len()));
        self.program
    }
}
