//! What can be checked without following values: the blocks, the instructions in them, and each place by itself.

use regscope_ir::{
    Access, BlockId, Code, CodeBlock, Instr, InstrId, Line, Mask, OpKind, Operand, Origin, Packing, Place, Program,
    RegClass,
};

use super::equations::bytes;
use super::order::Orders;
use super::{Flaw, Violation};

/// Whether an instruction gives the same one result wherever it runs.
pub(super) fn is_repeatable(program: &Program, instr: &Instr) -> bool {
    let is_constant = |operand: &Operand| match *operand {
        Operand::Literal(text) => program.symbol(text) != Instr::PIPELINE_REGISTER,
        _ => operand.access().is_none(),
    };
    let is_pure = matches!(instr.kind, OpKind::Constant | OpKind::Move | OpKind::Arithmetic | OpKind::Transcendental);
    is_pure && instr.results.len() == 1 && instr.operands.iter().all(is_constant)
}

/// Gives the instructions that the code leaves out, in order. Each is repeatable, and its value's only write.
pub(super) fn check(program: &Program, code: &Code, registers: u32) -> Result<Vec<InstrId>, Violation> {
    let form = Form { program, code, registers };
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
    registers: u32,
}

impl Form<'_> {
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

    /// Whether these bytes exist.
    fn can_write(&self, place: Place, mask: Mask) -> bool {
        let size = match self.program.target.class(place.class) {
            Some(class) if !place.class.is_special() => class.register_bytes * class.registers.min(self.registers),
            Some(class) => class.register_bytes * class.registers,
            None if place.class == RegClass::MEMORY => 1 << 30,
            None => 0,
        };
        bytes(mask).all(|byte| (0..i64::from(size)).contains(&(i64::from(place.byte) + i64::from(byte))))
    }

    fn added_line(&self, line: &Line) -> Result<(), Flaw> {
        let in_register = |place: Place, mask| place.class != RegClass::MEMORY && self.can_write(place, mask);
        let is_legal = match *line {
            Line::Recompute { instr, place, .. } => {
                let instr = self.program.instrs.get(instr.index()).filter(|instr| is_repeatable(self.program, instr));
                in_register(place, instr.ok_or(Flaw::Instructions)?.results[0].mask)
            }
            Line::Move { to, from, mask, .. } => {
                self.can_write(to, mask) && (to.class != RegClass::MEMORY || from.class != RegClass::MEMORY)
            }
            Line::Swap { a, b, mask } => in_register(a, mask) && in_register(b, mask) && !overlap((a, mask), (b, mask)),
            Line::Literal { to, mask, .. } => in_register(to, mask),
            Line::Instr { .. } | Line::Nop(_) => true,
        };
        if is_legal { Ok(()) } else { Err(Flaw::Place) }
    }

    fn instruction(&self, instr: &Instr, first: u32) -> Result<(), Flaw> {
        let count = instr.results.len() + instr.reads().count();
        let places = self.code.places.get(first as usize..first as usize + count).ok_or(Flaw::Place)?;
        if instr.kind == OpKind::Undef {
            return Ok(());
        }
        // A read may stray outside its file, because it may be of bytes that nothing wrote.
        let mut accesses = instr.results.iter().chain(instr.reads()).zip(places);
        let results = || instr.results.iter().zip(places).map(|(result, &place)| (place, result.mask));
        if !accesses.all(|(access, place)| access.mask == 0 || place.class != RegClass::MEMORY)
            || !instr.results.iter().zip(places).all(|(result, &place)| self.suits(result, place))
        {
            return Err(Flaw::Place);
        }
        let overlaps = results().enumerate().any(|(index, one)| results().take(index).any(|other| overlap(one, other)));
        if overlaps { Err(Flaw::Overlap) } else { Ok(()) }
    }

    /// Whether a result may be written at `place`.
    fn suits(&self, result: &Access, place: Place) -> bool {
        let (value, mask) = (self.program.value(result.value), result.mask);
        if mask == 0 {
            return true;
        }
        let (first, last) = (place.byte + mask.trailing_zeros() as i32, place.byte + mask.ilog2() as i32);
        let is_shaped = match self.program.target.packing {
            Packing::Vec4 => first / 16 == last / 16,
            Packing::AlignedTuples if mask == value.ty.mask() && value.shape.is_none() => {
                first % value.ty.bytes().next_power_of_two() as i32 == 0
            }
            Packing::AlignedTuples | Packing::Consecutive => true,
        };
        self.can_write(place, mask)
            && is_shaped
            && place.byte % value.shape.map_or(value.ty.lane_bytes(), |shape| shape.align) as i32 == 0
            && value.fixed.is_none_or(|fixed| fixed == place || fixed.class != place.class)
    }
}

fn overlap((one, one_mask): (Place, Mask), (other, other_mask): (Place, Mask)) -> bool {
    let is_other = |byte: i32| (0..Mask::BITS as i32).contains(&byte) && other_mask >> byte & 1 == 1;
    one.class == other.class && bytes(one_mask).any(|byte| is_other(one.byte + byte - other.byte))
}
