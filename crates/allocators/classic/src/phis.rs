//! The phis of one edge as a parallel copy, lowered by the copies engine.
//!
//! The engine moves whole registers, so the copy is first cut into *atoms*: runs of bytes that are either the same or
//! disjoint. When it needs a scratch register and none is free, the first register is parked in a slot, which stands in
//! for it until the copy is done. So the copy works however many of its ends are in memory.

use regscope_copies::physical::{self, Instr, Lowerer, Reg, RegCopy, Scratch, Source};
use regscope_ir::{
    BlockId, Cause, Line, Mask, Operand, Packing, Place, RegClass, Symbol, Target, ValueId, byte_span, bytes_mask,
};

use crate::emit::Emitter;
use crate::timeline::PhiInput;
use crate::{EdgeCopy, Point};

/// A run of bytes of a phi's result.
#[derive(Clone, Copy)]
struct Atom {
    value: ValueId,
    /// Where the run starts in the value.
    offset: u32,
    len: u32,
    to: Place,
    from: Result<Place, Symbol>,
}

#[derive(Default)]
pub(crate) struct Lowering {
    pub copies: Vec<EdgeCopy>,
    atoms: Vec<Atom>,
    problem: Vec<RegCopy>,
    engine: Lowerer,
    instrs: Vec<Instr>,
    roles: Vec<regscope_copies::Event>,
}

/// The engine's names for the scratch registers.
const SCRATCH: u32 = 1 << 31;

/// Every register file moves to every other, so all of them are general registers to the engine.
fn encode(place: Place) -> Reg {
    match place.class {
        RegClass::MEMORY => Reg { file: physical::File::Memory, index: place.byte as u32 },
        class => Reg::gpr((class.index() as u32) << 16 | place.byte as u32),
    }
}

fn decode(target: &Target, reg: Reg, scratch: &[Place]) -> Place {
    match reg.file {
        physical::File::Memory => Place { class: RegClass::MEMORY, byte: reg.index as i32 },
        _ if reg.index >= SCRATCH => scratch[(reg.index - SCRATCH) as usize],
        _ => Place {
            class: target
                .class_numbered(reg.index as usize >> 16)
                .expect("the engine names only the registers that it was given"),
            byte: (reg.index & 0xffff) as i32,
        },
    }
}

impl Lowering {
    /// One slot holds a value of a cycle, and one a borrowed register.
    pub const SLOTS: usize = 2;

    /// Finds the copies of an edge: for each phi, its live bytes, in runs that are in order at the source too.
    pub fn gather(&mut self, emitter: &mut Emitter, inputs: &[PhiInput]) {
        let allocation = emitter.allocation;
        let (program, timeline) = (allocation.job.program, allocation.timeline);
        self.copies.clear();
        for input in inputs {
            let (phi, result) = (program.instr(input.phi), timeline.rows[input.phi.index()].first_use as usize);
            let value = phi.results[0].value;
            let home = emitter.place(Some(allocation.use_nodes[result]), value).0;
            let (live, saved) = (allocation.live_at_use[result], allocation.saves.get(result).copied().unwrap_or(0));
            let ends = match home.class {
                _ if saved == 0 => [(home, live), (home, 0)],
                RegClass::MEMORY => [(home, live | saved), (home, 0)],
                _ => [(home, live), (emitter.slot(value.index()), saved)],
            };
            for (to, wanted) in ends.into_iter().filter(|&(_, wanted)| wanted != 0) {
                let (Ok(read), Operand::Value(access)) = (input.source, phi.operands[input.operand as usize]) else {
                    self.copies.extend(input.source.err().map(|symbol| EdgeCopy {
                        value,
                        mask: wanted,
                        to,
                        from: Err(symbol),
                    }));
                    continue;
                };
                let source = emitter.place(Some(allocation.use_nodes[read as usize]), access.value).0;
                let (width, defined) = (program.value(access.value).ty.lane_bytes(), timeline.uses[read as usize].mask);
                for (position, lane) in (0..).zip(access.lanes.iter()) {
                    let mask = (defined >> (lane * width) & bytes_mask(width)) << (position * width) & wanted;
                    let from = Ok(source.plus((lane as i32 - position as i32) * width as i32));
                    match self.copies.last_mut() {
                        Some(last) if (last.value, last.to, last.from) == (value, to, from) => last.mask |= mask,
                        _ if mask != 0 => self.copies.push(EdgeCopy { value, mask, to, from }),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Appends the instructions that perform the gathered copies on the way into `block`.
    pub fn emit(&mut self, emitter: &mut Emitter, block: BlockId) {
        let program = emitter.allocation.job.program;
        self.find_atoms(if program.target.packing == Packing::Vec4 { 16 } else { 4 });
        if self.atoms.is_empty() {
            return;
        }
        let is_lowered = self.lower(&Scratch::default());
        let has_swaps = self.instrs.iter().any(|instr| matches!(instr, Instr::Swap(..)));
        if is_lowered && (!has_swaps || program.target.prefers_swaps) {
            return self.write(emitter, &[]);
        }
        let width = self.atoms.iter().map(|atom| atom.len).max().unwrap_or(1).next_power_of_two();
        // A move is worth a free register that the program uses anyway; only memory is worth a new one.
        let general = program.target.general();
        let registers = if is_lowered { emitter.code.summary.registers } else { emitter.allocation.job.budget };
        let mut free = self.free_registers(emitter, block, width, registers * general.register_bytes);
        if is_lowered && free.is_empty() {
            return self.write(emitter, &[]);
        }
        let parked = free.is_empty().then(|| emitter.slot(program.values.len() + 1));
        let borrowed = Place { class: RegClass::GENERAL, byte: 0 };
        let carry = |to, from| Line::Move { to, from, mask: bytes_mask(width), value: None, cause: Cause::Phi };
        if let Some(parked) = parked {
            self.divert(width, parked);
            emitter.code.lines.push(carry(parked, borrowed));
            free.push(borrowed);
        }
        let mut scratch = Scratch { gprs: SCRATCH..SCRATCH + free.len() as u32, spares: Vec::new() };
        if !self.lower(&scratch) {
            scratch.spares.push(encode(emitter.slot(program.values.len())));
            self.lower(&scratch);
        }
        self.write(emitter, &free);
        emitter.code.lines.extend(parked.map(|parked| carry(borrowed, parked)));
    }

    /// Cuts the copies that change something into atoms of at most `widest` bytes.
    fn find_atoms(&mut self, widest: u32) {
        self.atoms.clear();
        for &EdgeCopy { value, mut mask, to, from } in self.copies.iter().filter(|copy| copy.from != Ok(copy.to)) {
            while mask != 0 {
                let offset = byte_span(mask).start;
                let (to, from) = (to.plus(offset as i32), from.map(|from| from.plus(offset as i32)));
                let room = |place: Place| widest - (place.byte as u32 & (widest - 1));
                let len = (mask >> offset).trailing_ones().min(room(to)).min(from.map_or(widest, room));
                self.atoms.push(Atom { value, offset, len, to, from });
                mask &= !(bytes_mask(len) << offset);
            }
        }
        if self.atoms.iter().any(|atom| atom.len != widest) {
            self.align_atoms(&[]);
        }
    }

    /// Splits atoms until none has the end of another, or one of `also`, inside it.
    fn align_atoms(&mut self, also: &[Place]) {
        let key = |place: Place| encode(place).key();
        let mut ends = Vec::new();
        loop {
            ends.clear();
            ends.extend(also.iter().map(|&place| key(place)));
            for atom in &self.atoms {
                ends.extend(
                    [Ok(atom.to), atom.from]
                        .iter()
                        .flatten()
                        .flat_map(|&place| [key(place), key(place) + u64::from(atom.len)]),
                );
            }
            ends.sort_unstable();
            let (count, mut index) = (self.atoms.len(), 0);
            while let Some(&atom) = self.atoms.get(index) {
                let to_next_end = |place: Place| {
                    ends.get(ends.partition_point(|&end| end <= key(place))).map_or(16, |end| end - key(place)).min(16)
                };
                let len = to_next_end(atom.to).min(atom.from.map_or(16, to_next_end)) as u32;
                if len < atom.len {
                    let (to, from) = (atom.to.plus(len as i32), atom.from.map(|from| from.plus(len as i32)));
                    self.atoms.push(Atom { offset: atom.offset + len, len: atom.len - len, to, from, ..atom });
                    self.atoms[index].len = len;
                }
                index += 1;
            }
            if self.atoms.len() == count {
                return;
            }
        }
    }

    /// Has the copy use `parked` in place of the first `width` bytes of the general file.
    fn divert(&mut self, width: u32, parked: Place) {
        self.align_atoms(&[Place { class: RegClass::GENERAL, byte: width as i32 }]);
        let divert = |place: Place| {
            if place.class == RegClass::GENERAL && place.byte < width as i32 { parked.plus(place.byte) } else { place }
        };
        self.atoms.iter_mut().for_each(|atom| (atom.to, atom.from) = (divert(atom.to), atom.from.map(divert)));
    }

    /// Up to two runs of `width` bytes, below `limit`, that neither the copy nor anything live across it touches.
    fn free_registers(&self, emitter: &Emitter, block: BlockId, width: u32, limit: u32) -> Vec<Place> {
        let allocation = emitter.allocation;
        let mut busy = vec![false; (limit / width) as usize];
        let mut take = |place: Place, mask: Mask| {
            let bytes = byte_span(mask);
            let run = |byte: u32| (place.byte + byte as i32) as usize >> width.ilog2();
            if place.class == RegClass::GENERAL && mask != 0 {
                busy.iter_mut().take(run(bytes.end - 1) + 1).skip(run(bytes.start)).for_each(|run| *run = true);
            }
        };
        for copy in &self.copies {
            [Ok(copy.to), copy.from].into_iter().flatten().for_each(|place| take(place, copy.mask));
        }
        let entry = Point::before(allocation.job.program.block(block).instrs.start);
        allocation.placer.overlaps.over(entry, |node, mask| {
            take(allocation.placer.place(&allocation.nodes, node).plus(allocation.nodes[node].offset.into()), mask);
        });
        let free = (0..).zip(busy).filter(|&(_, busy)| !busy).take(2);
        free.map(|(run, _)| Place { class: RegClass::GENERAL, byte: run * width as i32 }).collect()
    }

    /// Gives whether the engine could do it with this much scratch.
    fn lower(&mut self, scratch: &Scratch) -> bool {
        let source = |atom: &Atom| atom.from.map_or(Source::Zero, |from| encode(from).into());
        self.problem.clear();
        self.problem.extend(self.atoms.iter().map(|atom| RegCopy { dst: encode(atom.to), src: source(atom) }));
        self.roles.clear();
        self.instrs.clear();
        let lowered = self.engine.lower(&self.problem, scratch, regscope_copies::Strategy::Tuned, &mut self.roles);
        lowered.map(|instrs| self.instrs.extend(instrs)).is_ok()
    }

    fn write(&self, emitter: &mut Emitter, scratch: &[Place]) {
        let target = emitter.allocation.job.program.target;
        let copies = self.roles.iter().filter_map(|event| match event {
            regscope_copies::Event::Emitted { copy, .. } => Some(copy),
            _ => None,
        });
        for (instr, copy) in self.instrs.iter().zip(copies) {
            let Atom { value, offset, len, from, .. } = self.atoms[copy.index()];
            let (mask, place) = (bytes_mask(len) << offset, |reg| decode(target, reg, scratch).plus(-(offset as i32)));
            let (Instr::Copy(written, _) | Instr::Swap(written, _)) = *instr;
            let end = decode(target, written, scratch).plus(len as i32);
            emitter.note_use(end.class, end.byte as u32);
            emitter.code.lines.extend(match *instr {
                Instr::Swap(a, b) => Some(Line::Swap { a: place(a), b: place(b), mask }),
                Instr::Copy(to, Source::Reg(from)) => {
                    Some(Line::Move { to: place(to), from: place(from), mask, value: Some(value), cause: Cause::Phi })
                }
                Instr::Copy(to, _) => from.err().map(|symbol| Line::Literal { to: place(to), mask, symbol, value }),
            });
        }
    }
}
