//! What one line of the code does to the machine. The line must have passed `form`.

use regscope_ir::{Access, Code, Instr, Line, OpKind, Operand, Place, Program};

use crate::bytes::Bytes;

/// The operand of a `mov` that only copies. A name such as `mov.sat` does more.
pub(crate) fn copied<'a>(program: &Program, instr: &'a Instr) -> Option<&'a Access> {
    let (OpKind::Move, [_], [Operand::Value(source)]) = (instr.kind, &instr.results[..], &instr.operands[..]) else {
        return None;
    };
    (instr.clobbers.is_empty() && !program.symbol(instr.op).contains('.')).then_some(source)
}

/// Whether the hardware runs anything for an instruction whose results and reads are at `places`.
pub(crate) fn is_issued(program: &Program, instr: &Instr, places: &[Place]) -> bool {
    let lanes = |access: &Access, place: Place| {
        let width = program.value(access.value).ty.lane_bytes();
        access.lanes.iter().map(move |lane| (place.class, place.byte.wrapping_add((lane * width) as i32), width))
    };
    // A move that a compiler gave a unit keeps its place in the bundle, even if it changes nothing.
    match copied(program, instr).filter(|_| instr.unit.is_none()) {
        Some(source) => !lanes(&instr.results[0], places[0]).eq(lanes(source, places[1])),
        None => !matches!(instr.kind, OpKind::Phi | OpKind::Undef | OpKind::LiveIn),
    }
}

pub(crate) fn for_each_write(program: &Program, code: &Code, line: &Line, mut visit: impl FnMut(Bytes)) {
    match *line {
        Line::Instr { instr, .. } if program.instr(instr).kind == OpKind::Undef => {}
        Line::Instr { instr, places } => {
            let results = program.instr(instr).results.iter().zip(&code.places[places as usize..]);
            results.for_each(|(result, &place)| visit(Bytes::new(place, result.mask)));
        }
        Line::Recompute { instr, place, .. } => visit(Bytes::new(place, program.instr(instr).results[0].mask)),
        Line::Move { to, mask, .. } | Line::Literal { to, mask, .. } => visit(Bytes::new(to, mask)),
        Line::Swap { a, b, mask } => [a, b].into_iter().for_each(|place| visit(Bytes::new(place, mask))),
        Line::Nop(_) => {}
    }
}

/// Each read comes with its position among the line's sources, literals included.
pub(crate) fn for_each_read(program: &Program, code: &Code, line: &Line, mut visit: impl FnMut(usize, Bytes)) {
    match *line {
        Line::Instr { instr, places } => {
            let instr = program.instr(instr);
            let reads = instr.operands.iter().enumerate().filter_map(|(index, each)| Some((index, each.access()?)));
            for ((position, read), &place) in reads.zip(&code.places[places as usize + instr.results.len()..]) {
                visit(position, Bytes::new(place, read.mask));
            }
        }
        Line::Move { from, mask, .. } => visit(0, Bytes::new(from, mask)),
        Line::Swap { a, b, mask } => {
            visit(0, Bytes::new(a, mask));
            visit(1, Bytes::new(b, mask));
        }
        Line::Recompute { .. } | Line::Literal { .. } | Line::Nop(_) => {}
    }
}
