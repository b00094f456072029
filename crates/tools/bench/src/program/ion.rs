//! A scalar SSA program as regalloc2 wants it.

use regalloc2::{Block, Edit, Function, Inst, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegClass, VReg};
use regscope_ir::{Access, Flow, OpKind, Program, Summary};

struct BlockFacts {
    instrs: InstRange,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
    parameters: Vec<VReg>,
    /// For each successor.
    arguments: Vec<Vec<VReg>>,
}

pub struct Input {
    blocks: Vec<BlockFacts>,
    instrs: Vec<(Vec<Operand>, OpKind)>,
    values: usize,
    pub machine: MachineEnv,
}

impl Input {
    /// Every register operand must be in a register, as it must for us. The program must end in its last block.
    pub fn new(program: &Program) -> Self {
        let flow = Flow::new(program);
        let register = |access: &Access| VReg::new(access.value.index(), RegClass::Int);
        let numbered = |blocks: &[regscope_ir::BlockId]| blocks.iter().map(|block| Block::new(block.index())).collect();
        let (mut blocks, mut instrs) = (Vec::new(), Vec::new());
        for (id, block) in program.block_ids().zip(&program.blocks) {
            let first = Inst::new(instrs.len());
            for instr in block.instr_ids().map(|id| program.instr(id)).filter(|instr| instr.kind != OpKind::Phi) {
                let reads = instr.reads().map(|read| Operand::reg_use(register(read)));
                let results = instr.results.iter().map(|result| Operand::reg_def(register(result)));
                instrs.push((reads.chain(results).collect(), instr.kind));
            }
            let arguments = |&next| {
                program.phis(next).filter_map(|(_, phi)| phi.operand_from(id)?.access()).map(register).collect()
            };
            blocks.push(BlockFacts {
                instrs: InstRange::new(first, Inst::new(instrs.len())),
                successors: numbered(&block.successors),
                predecessors: numbered(flow.predecessors(id)),
                parameters: program.phis(id).map(|(_, phi)| register(&phi.results[0])).collect(),
                arguments: block.successors.iter().map(arguments).collect(),
            });
        }
        let mut registers = PRegSet::empty();
        (0..program.registers.unwrap_or(0)).for_each(|number| registers.add(PReg::new(number as usize, RegClass::Int)));
        let machine = MachineEnv {
            preferred_regs_by_class: [registers, PRegSet::empty(), PRegSet::empty()],
            non_preferred_regs_by_class: [PRegSet::empty(); 3],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        Self { blocks, instrs, values: program.values.len(), machine }
    }
}

pub fn summary(output: &Output) -> Summary {
    let mut summary = Summary::default();
    for (_, Edit::Move { from, to }) in &output.edits {
        summary.spills += u32::from(to.is_stack());
        summary.fills += u32::from(from.is_stack());
        summary.moves += u32::from(from.is_reg() && to.is_reg());
    }
    summary
}

impl Function for Input {
    fn num_insts(&self) -> usize {
        self.instrs.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].instrs
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, instr: Inst) -> bool {
        instr.index() + 1 == self.instrs.len()
    }

    fn is_branch(&self, instr: Inst) -> bool {
        self.instrs[instr.index()].1.is_terminator()
    }

    fn branch_blockparams(&self, block: Block, _: Inst, successor: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments[successor]
    }

    fn inst_operands(&self, instr: Inst) -> &[Operand] {
        &self.instrs[instr.index()].0
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.values
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
