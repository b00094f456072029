//! Registers and flags.

use regscope_schedule::{Block, Emitted, Entry, Flag, Id, Kind, Line, Register, ShaderStage, Solution};

use super::order::{check_timing, emits_code, resolve};
use super::{Violation, require};

const GENERAL_SCALARS: usize = 244;

/// One component of one instruction's result.
type Content = (Id, u16);

#[derive(Clone, Copy, Default)]
struct Scalar {
    content: Option<Content>,
    /// The line from which an `(ss)` or a `(sy)` is needed before reading it.
    unfinished: Option<(Flag, usize)>,
    /// The line from which an `(ss)` is needed before writing it.
    being_read: Option<usize>,
}

struct Machine<'a> {
    block: &'a Block,
    registers: &'a [Option<Register>],
    /// The full file, then the half file.
    scalars: Vec<Scalar>,
    /// The last lines to carry `(sy)` and `(ss)`.
    synced: [usize; 2],
}

impl Machine<'_> {
    fn register(&self, id: Id) -> Result<Register, Violation> {
        self.registers.get(id.index()).copied().flatten().ok_or(Violation::Misplaced(id))
    }

    /// The scalars that `id` covers, each with what it should hold.
    fn cover(&self, id: Id) -> Result<Vec<(usize, Content)>, Violation> {
        let (instr, first) = (&self.block[id], self.register(id)?);
        let named = |id: Id| match (self.block[id].kind, &self.block[id].sources[..]) {
            (Kind::Fanout { component }, &[Some(texture)]) => (texture, component.into()),
            _ => (id, 0),
        };
        let parts: Vec<(usize, Content)> = match instr.kind {
            Kind::Fanin => instr.sources.iter().flatten().map(|&member| named(member)).enumerate().collect(),
            Kind::Fanout { .. } => vec![(0, named(id))],
            _ => (0..16).filter(|bit| instr.mask >> bit & 1 == 1).map(|bit| (bit.into(), (id, bit))).collect(),
        };
        let place = |(offset, content)| {
            let number = usize::from(first.number) + offset;
            require(number < GENERAL_SCALARS && (first.half || !instr.half), Violation::Misplaced(id))?;
            Ok((usize::from(first.half) * GENERAL_SCALARS + number, content))
        };
        parts.into_iter().map(place).collect()
    }

    fn find(&self, reader: Id, value: Id) -> Result<Vec<(usize, Content)>, Violation> {
        let scalars = self.cover(value)?;
        require(
            scalars.iter().all(|&(at, content)| self.scalars[at].content == Some(content)),
            Violation::Lost { reader, value },
        )?;
        Ok(scalars)
    }

    fn execute(&mut self, id: Id, line: usize) -> Result<(), Violation> {
        let instr = &self.block[id];
        let flag = match instr.kind {
            Kind::Sfu => Some(Flag::Ss),
            Kind::Texture => Some(Flag::Sy),
            _ => None,
        };
        let in_registers = |source: &&Id| {
            !matches!(self.block[**source].kind, Kind::Deref { .. }) && !self.block[**source].writes_predicate
        };
        let mut reads = Vec::new();
        for &source in instr.sources.iter().flatten().filter(in_registers) {
            reads.extend(self.find(id, source)?);
        }
        for &(at, _) in &reads {
            if let Some((flag, since)) = self.scalars[at].unfinished {
                require(self.synced[flag as usize] > since, Violation::Flag { line, flag })?;
            }
        }
        if instr.kind == Kind::AddressWrite || instr.writes_predicate {
            let special = if instr.writes_predicate { Register::PREDICATE } else { Register::ADDRESS };
            require(self.register(id)? == special, Violation::Misplaced(id))?;
        } else if instr.mask != 0 {
            for (at, content) in self.cover(id)? {
                let is_read = self.scalars[at].being_read.is_none_or(|since| self.synced[Flag::Ss as usize] > since);
                require(is_read, Violation::Flag { line, flag: Flag::Ss })?;
                self.scalars[at] =
                    Scalar { content: Some(content), unfinished: flag.map(|flag| (flag, line)), being_read: None };
            }
        }
        reads.iter().filter(|_| flag.is_some()).for_each(|&(at, _)| self.scalars[at].being_read = Some(line));
        Ok(())
    }

    /// Fragment inputs arrive in the registers of their slots; each group of vertex inputs in one run.
    fn load_inputs(&mut self, scheduled: &[bool]) -> Result<(), Violation> {
        for (group, inputs) in self.block.inputs.chunks(4).enumerate() {
            let mut start = (self.block.stage == ShaderStage::Fragment).then_some(4 * group as i64);
            for (input, slot) in inputs.iter().zip(0..) {
                let Some(input) = input.filter(|input| scheduled[input.index()]) else { continue };
                let own = i64::from(self.register(input)?.number) - slot;
                require(*start.get_or_insert(own) == own, Violation::Misplaced(input))?;
                self.execute(input, 0)?;
            }
        }
        Ok(())
    }

    fn check_outputs(&self) -> Result<(), Violation> {
        let block = self.block;
        let base = if block.stage == ShaderStage::Vertex { 0 } else { 4 - usize::from(block.half_outputs) };
        for (index, &output) in block.outputs.iter().filter(|&&id| block[id].kind != Kind::Flow).enumerate() {
            let register = self.register(output)?;
            require(
                usize::from(register.number) == base + index && (register.half || !block.half_outputs),
                Violation::Misplaced(output),
            )?;
            self.find(output, output)?;
        }
        Ok(())
    }
}

pub(super) fn check_code(block: &Block, repeats: &[Id], solution: &Solution) -> Result<(), Violation> {
    let Solution { entries, assignment, code } = solution;
    let own = |id| resolve(block, repeats, id);
    let instr_of = |line: &Line| if let Emitted::Instr(id) = line.emitted { own(id) } else { None };
    let ordered = entries.iter().filter_map(|entry| if let Entry::Instr(id) = *entry { own(id) } else { None });
    let is_same = ordered.clone().filter(|&id| emits_code(block[id].kind)).eq(code.iter().filter_map(instr_of));
    let ends_last = code.iter().position(|line| line.emitted == Emitted::End).is_some_and(|end| end + 1 == code.len());
    require(
        is_same && ends_last && instr_of(&code[0]).is_none_or(|id| block[id].kind != Kind::Texture),
        Violation::Code,
    )?;
    let length = |line: &Line| if let Emitted::Nop { repeat } = line.emitted { 1 + usize::from(repeat) } else { 1 };
    check_timing(block, &mut code.iter().flat_map(|line| std::iter::repeat_n(instr_of(line), length(line))))?;

    let mut scheduled = vec![false; block.instrs.len()];
    ordered.for_each(|id| scheduled[id.index()] = true);
    let scalars = vec![Scalar::default(); 2 * GENERAL_SCALARS];
    let mut machine = Machine { block, registers: &assignment.registers.0, scalars, synced: [0; 2] };
    machine.load_inputs(&scheduled)?;
    for (index, line) in code.iter().enumerate() {
        for flag in [Flag::Sy, Flag::Ss].into_iter().filter(|&flag| line.hazard(flag).is_some()) {
            machine.synced[flag as usize] = index;
        }
        instr_of(line).map_or(Ok(()), |id| machine.execute(id, index))?;
    }
    machine.check_outputs()?;
    check_markers(block, code, &instr_of)
}

/// The flags whose place does not depend on registers.
fn check_markers(block: &Block, code: &[Line], instr_of: &dyn Fn(&Line) -> Option<Id>) -> Result<(), Violation> {
    let (mut address_read_later, mut varying_read_later) = (false, false);
    for (index, line) in code.iter().enumerate().rev() {
        let instr = instr_of(line).map(|id| &block[id]);
        let is = |kind| instr.is_some_and(|instr| instr.kind == kind);
        let is_relative = instr.is_some_and(|instr| {
            instr.sources.iter().flatten().any(|&source| matches!(block[source].kind, Kind::Deref { .. }))
        });
        let expect = |flag: Flag, wanted: bool| {
            require(line.hazard(flag).is_some() == wanted, Violation::Flag { line: index, flag })
        };
        expect(Flag::Ul, is_relative && !address_read_later)?;
        expect(Flag::Ei, is(Kind::Varying) && !varying_read_later)?;
        if index == 0 {
            expect(Flag::Sy, true).and(expect(Flag::Ss, true))?;
        } else if is(Kind::Texture) {
            expect(Flag::Ss, false)?;
        }
        address_read_later = (address_read_later || is_relative) && !is(Kind::AddressWrite);
        varying_read_later |= is(Kind::Varying);
    }
    Ok(())
}
