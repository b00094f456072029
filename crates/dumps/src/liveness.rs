//! Which bytes of the general registers are live in allocated code. What nothing writes is live from the entry.

use regscope_analysis::{LiveSet, Liveness, Touches};
use regscope_ir::{BlockId, Flow};

use crate::Lanes;
use crate::allocation::Assembly;

regscope_trace::index_type!(pub Register);

/// What is live after one instruction.
#[derive(Clone, Default)]
pub struct Live {
    pub bytes: u32,
    /// How many registers hold any of them.
    pub registers: u32,
    /// For each of its results, the bytes that a later instruction may read.
    pub results: Vec<Lanes>,
    /// What was live before it and is no longer, lowest register first.
    pub last_reads: Vec<Lanes>,
}

pub(crate) struct RegisterLiveness {
    pub flow: Flow,
    pub blocks: Liveness<Register>,
}

impl RegisterLiveness {
    pub fn new(assembly: &Assembly) -> Self {
        let mut touches = Touches::new(assembly.registers());
        for block in &assembly.blocks {
            for instruction in block.instr_ids().map(|id| &assembly.instructions[id.index()]) {
                instruction.reads.iter().for_each(|read| touches.read(Register(read.register), read.mask));
                instruction.writes.iter().for_each(|write| touches.write(Register(write.register), write.mask));
                touches.end_row();
            }
            touches.end_block();
        }
        let flow = assembly.flow();
        let blocks = touches.liveness(&flow).expect("the limit on blocks leaves room for every register in each");
        Self { flow, blocks }
    }

    /// What is live after each instruction, and before the first.
    pub fn by_instruction(&self, assembly: &Assembly) -> (Vec<Live>, Vec<Lanes>) {
        let (mut after, mut on_entry) = (vec![Live::default(); assembly.instructions.len()], Vec::new());
        let mut live = LiveSet::new(assembly.registers());
        for (index, block) in assembly.blocks.iter().enumerate() {
            live.clear();
            let needed = self.blocks.live_into_successors(&self.flow, BlockId::new(index));
            needed.for_each(|(register, mask)| live.add(register, mask));
            for id in block.instr_ids().rev() {
                let instruction = &assembly.instructions[id.index()];
                let held = |lanes: &Lanes| live.get(Register(lanes.register));
                let last_reads = instruction.reads.iter().map(|read| Lanes { mask: read.mask & !held(read), ..*read });
                after[id.index()] = Live {
                    bytes: live.iter().map(|(_, mask)| mask.count_ones()).sum(),
                    registers: live.iter().count() as u32,
                    results: instruction
                        .writes
                        .iter()
                        .map(|each| Lanes { mask: each.mask & held(each), ..*each })
                        .collect(),
                    last_reads: by_register(last_reads),
                };
                instruction.writes.iter().for_each(|write| live.remove(Register(write.register), write.mask));
                instruction.reads.iter().for_each(|read| live.add(Register(read.register), read.mask));
                if id.0 == 0 {
                    on_entry = by_register(live.iter().map(|(Register(register), mask)| Lanes { register, mask }));
                }
            }
        }
        (after, on_entry)
    }
}

/// Each register that has some of the bytes, once and in order.
fn by_register(lanes: impl Iterator<Item = Lanes>) -> Vec<Lanes> {
    let mut lanes: Vec<_> = lanes.filter(|lanes| lanes.mask != 0).collect();
    lanes.sort_by_key(|lanes| lanes.register);
    let joined = |same: &[Lanes]| Lanes { mask: same.iter().fold(0, |mask, each| mask | each.mask), ..same[0] };
    lanes.chunk_by(|one, other| one.register == other.register).map(joined).collect()
}
