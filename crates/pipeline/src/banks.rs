use regscope_banks::{Hardware, Opcode, Reg};
use regscope_ir::{Instr, OpKind, Operand, Place, RegClass, byte_span};

/// Whether a three-source instruction has a conflict, given the place of its nth read if that is known.
pub fn has_bank_conflict(hardware: Hardware, instr: &Instr, place: impl Fn(usize) -> Option<Place>) -> bool {
    let (OpKind::Arithmetic, [a, b, c]) = (instr.kind, &instr.operands[..]) else { return false };
    let mut reads = 0..;
    let sources = [a, b, c].map(|operand| {
        let access = operand.access()?;
        let place = place(reads.next()?)
            .filter(|place| place.class == RegClass::GENERAL && matches!(operand, Operand::Value(_)))?;
        Some(Reg((place.byte + byte_span(access.mask).start as i32).max(0) as u32 / 4))
    });
    hardware.conflict(Opcode::Mad, sources).any()
}
