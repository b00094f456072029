//! What can be checked without following values: the blocks, the instructions in them, and each place by itself.

use regscope_ir::{BlockId, Code, CodeBlock, Instr, InstrId, Line, OpKind, Operand, Origin, Program, RegClass};

use crate::bytes::Bytes;
use crate::operands::Operands;
use crate::order::Orders;
use crate::places::Places;
use crate::{Flaw, Violation};

/// Whether an instruction gives the same one result wherever it runs.
pub(crate) fn is_repeatable(program: &Program, instr: &Instr) -> bool {
    let is_constant = |operand: &Operand| match *operand {
        Operand::Literal(text) => program.symbol(text) != Instr::PIPELINE_REGISTER,
        _ => operand.access().is_none(),
    };
    let is_pure = matches!(instr.kind, OpKind::Constant | OpKind::Move | OpKind::Arithmetic | OpKind::Transcendental);
    is_pure && instr.results.len() == 1 && instr.operands.iter().all(is_constant)
}

/// Gives the instructions that the code leaves out, in order. Each is repeatable, and its value's only write.
pub(crate) fn check(program: &Program, code: &Code, places: &Places) -> Result<Vec<InstrId>, Violation> {
    let mut form = Form { program, code, places, operands: Operands::new(program, places) };
    if code.blocks.len() < program.blocks.len() {
        return Err(Violation { kind: Flaw::Flow, at: "its end".into() });
    }
    let (mut has_run, mut orders, mut order) = (vec![false; program.instrs.len()], Orders::new(program), Vec::new());
    for (index, block) in code.blocks.iter().enumerate() {
        let in_block = |kind| Violation { kind, at: format!("block {index}") };
        let lines = code.lines.get(block.lines.start as usize..block.lines.end as usize);
        let lines = lines.filter(|_| form.leads_where_it_should(index, block)).ok_or_else(|| in_block(Flaw::Flow))?;
        let own = program.blocks.get(index);
        let mut has_left = false;
        order.clear();
        for line in lines.iter().filter(|line| !matches!(line, Line::Nop(_))) {
            if has_left {
                return Err(in_block(Flaw::Flow));
            }
            let Line::Instr { instr: id, places } = *line else {
                form.added_line(line).map_err(in_block)?;
                continue;
            };
            if own.is_none_or(|own| !own.instrs.contains(&id.0)) {
                return Err(in_block(Flaw::Instructions));
            }
            let (instr, at_instr) = (program.instr(id), |kind| Violation { kind, at: program.mention(id) });
            if std::mem::replace(&mut has_run[id.index()], true) || instr.kind == OpKind::Phi {
                return Err(at_instr(Flaw::Instructions));
            }
            form.instruction(instr, places).map_err(at_instr)?;
            has_left = instr.kind.is_terminator();
            order.push(id);
        }
        if let Some(id) = own.and_then(|own| orders.misplaced(own, &order)) {
            return Err(Violation { kind: Flaw::Order, at: program.mention(id) });
        }
    }

    let mut writes = vec![0u32; program.values.len()];
    program.instrs.iter().flat_map(|instr| &instr.results).for_each(|result| writes[result.value.index()] += 1);
    let is_left_out = |id: &InstrId| !has_run[id.index()] && program.instr(*id).kind != OpKind::Phi;
    let excuse = |id: InstrId| match program.instr(id) {
        instr if is_repeatable(program, instr) && writes[instr.results[0].value.index()] == 1 => Ok(id),
        _ => Err(Violation { kind: Flaw::Instructions, at: program.mention(id) }),
    };
    (0..program.instrs.len()).map(InstrId::new).filter(is_left_out).map(excuse).collect()
}

struct Form<'a> {
    program: &'a Program,
    code: &'a Code,
    places: &'a Places<'a>,
    operands: Operands<'a>,
}

impl<'a> Form<'a> {
    fn leads_where_it_should(&self, index: usize, block: &CodeBlock) -> bool {
        let Some(own) = self.program.blocks.get(index) else {
            let count = self.program.blocks.len();
            return matches!(block.origin, Origin::Edge { from, to } if from.max(to).index() < count && block.successors == [to.0]);
        };
        let from = BlockId::new(index);
        let arrives = |(&next, &to): (&u32, &BlockId)| {
            next == to.0
                || self.code.blocks.get(next as usize).is_some_and(|edge| edge.origin == Origin::Edge { from, to })
        };
        block.origin == Origin::Block(from)
            && block.successors.len() == own.successors.len()
            && block.successors.iter().zip(&own.successors).all(arrives)
    }

    fn added_line(&self, line: &Line) -> Result<(), Flaw> {
        let in_register = |place, mask| self.places.are_registers(Bytes::new(place, mask));
        let is_legal = match *line {
            Line::Recompute { instr, place, .. } => {
                let instr = self.program.instrs.get(instr.index()).filter(|instr| is_repeatable(self.program, instr));
                return self.operands.check_recomputed(&instr.ok_or(Flaw::Instructions)?.results[0], place);
            }
            Line::Move { to, from, mask, .. } => {
                let has_register = to.class != RegClass::MEMORY || from.class != RegClass::MEMORY;
                has_register && self.places.exist(Bytes::new(to, mask))
            }
            Line::Swap { a, b, mask } => {
                in_register(a, mask) && in_register(b, mask) && !Bytes::new(a, mask).overlaps(Bytes::new(b, mask))
            }
            Line::Literal { to, mask, .. } => in_register(to, mask),
            Line::Instr { .. } | Line::Nop(_) => true,
        };
        if is_legal { Ok(()) } else { Err(Flaw::Place) }
    }

    fn instruction(&mut self, instr: &'a Instr, first: u32) -> Result<(), Flaw> {
        let count = instr.results.len() + instr.reads().count();
        let places = self.code.places.get(first as usize..first as usize + count).ok_or(Flaw::Place)?;
        if instr.kind == OpKind::Undef { Ok(()) } else { self.operands.check(instr, places) }
    }
}
