//! Blocks that no path from the entry reaches. Nothing is live in them, so their registers would mean nothing.

use regscope_ir::{BlockId, Flow, Program};

use crate::{Diagnostic, Token};

const MOST_NAMED: usize = 3;

/// In a program that a person wrote, such a block is a missing jump. A compiler's program is `scheduled`, or says with
/// `@` where its instructions came from.
pub(super) fn refuse_if_typed(program: &Program, labels: &[Option<Token>]) -> Result<(), Diagnostic> {
    let flow = Flow::new(program);
    let dead = || program.block_ids().filter(|&block| !flow.is_reachable(block));
    let instrs = || dead().flat_map(|block| program.block(block).instr_ids()).map(|id| program.instr(id));
    if program.scheduled || instrs().next().is_none() || instrs().any(|instr| instr.source_line.is_some()) {
        return Ok(());
    }
    let block = dead().next().expect("a dead instruction is in a dead block");
    let (name, above) = (&program.block(block).name, &program.blocks[block.index() - 1]);
    let advice = if above.successors.is_empty() {
        format!("A block does not run on into the next: end `{}` with `jump {name}`", above.name)
    } else {
        "Name it in a jump or a branch, or remove it".into()
    };
    let label = labels[block.index()].expect("only the entry can go without a label");
    Err(label.error(format!("nothing leads to `{name}` from the entry. {advice}")))
}

/// Removes them, and says so in the program's notes.
pub(super) fn leave_out(program: &mut Program) {
    let flow = Flow::new(program);
    let (live, dead): (Vec<_>, Vec<_>) = program.block_ids().partition(|&block| flow.is_reachable(block));
    if dead.is_empty() {
        return;
    }
    let mut names: Vec<_> = dead.iter().take(MOST_NAMED).map(|&id| format!("`{}`", program.block(id).name)).collect();
    names.extend((dead.len() > MOST_NAMED).then(|| format!("and {} more", dead.len() - MOST_NAMED)));
    program.notes.push(format!("Blocks that nothing leads to from the entry are left out: {}.", names.join(", ")));

    let renumbered = |block: &BlockId| live.binary_search(block).ok().map(BlockId::new);
    let (mut blocks, mut instrs) = (Vec::new(), Vec::new());
    for &id in &live {
        let (mut block, start) = (program.block(id).clone(), instrs.len() as u32);
        for mut instr in block.instr_ids().map(|id| program.instr(id).clone()) {
            if !instr.incoming.is_empty() {
                let edges = instr.incoming.iter().zip(&instr.operands);
                (instr.incoming, instr.operands) =
                    edges.filter_map(|(from, &operand)| Some((renumbered(from)?, operand))).unzip();
            }
            instrs.push(instr);
        }
        block.instrs = start..instrs.len() as u32;
        block.successors = block.successors.iter().filter_map(renumbered).collect();
        blocks.push(block);
    }
    (program.blocks, program.instrs) = (blocks, instrs);
}
