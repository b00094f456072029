//! Register assignment: outputs and fragment inputs take fixed places, the rest the lowest free run in schedule order.
//!
//! The original looks only at the lifetime of the first value of a tied group. Here every member's lifetime must be
//! free as well, which changes the answer only where the original's would overwrite a live value.

use regscope_trace::Sink;

use crate::collections::PerInstr;
use crate::{
    Block, Entry, Event, FILE_SCALARS, Graph, Id, Kind, Lifetime, Lifetimes, Register, Rule, ShaderStage, Ties,
};

/// Why assignment stopped. There is no spilling, and no move is inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No run of registers is free for the value and those tied to it.
    OutOfRegisters(Id),
    /// Ties and fixed places ask for two different registers for the value, or for one outside the file.
    Tied(Id),
    /// Ties and fixed places put two values in one register while both are live.
    Overlap(Id, Id),
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// The first register of each value. A deref, a kill and whatever came after a failure have none.
    pub registers: PerInstr<Option<Register>>,
    pub failure: Option<Failure>,
}

impl Assignment {
    /// How many vec4 registers of one file the values reach.
    pub(crate) fn registers_used(&self, lifetimes: &Lifetimes, half: bool) -> u32 {
        let scalars =
            lifetimes.all.iter().filter_map(|scalar| Some(self.registers[scalar.value]?.plus(scalar.component)));
        scalars
            .filter(|register| register.half == half)
            .map(|register| u32::from(register.number / 4) + 1)
            .max()
            .unwrap_or(0)
    }
}

struct Assigner<'a> {
    block: &'a Block,
    graph: &'a Graph,
    lifetimes: Lifetimes,
    ties: Ties,
    registers: &'a mut PerInstr<Option<Register>>,
    /// What each scalar holds, in order of time.
    tenants: Vec<Vec<Lifetime>>,
    /// The full scalars that the original keeps clear when the outputs with those numbers are in the half file.
    shadowed: std::ops::Range<i32>,
}

pub(crate) fn assign(block: &Block, graph: &Graph, entries: &[Entry], sink: &mut impl Sink<Event>) -> Assignment {
    let mut registers = PerInstr::filled(None, graph.count());
    let outcome = Ties::new(block, graph).map_err(Failure::Tied).and_then(|ties| {
        let lifetimes = Lifetimes::new(block, graph, entries);
        let tenants = vec![Vec::new(); Register::COUNT];
        let mut assigner =
            Assigner { block, graph, lifetimes, ties, registers: &mut registers, tenants, shadowed: 0..0 };
        assigner.run(entries, &mut |value, rule| sink.emit(|| Event::Assigned { value, rule }))
    });
    Assignment { registers, failure: outcome.err() }
}

fn register(half: bool, number: i32) -> Option<Register> {
    u16::try_from(number).ok().filter(|&number| number < FILE_SCALARS).map(|number| Register { half, number })
}

impl Assigner<'_> {
    fn run(&mut self, entries: &[Entry], report: &mut dyn FnMut(Id, Rule)) -> Result<(), Failure> {
        let block = self.block;
        let base = match (block.stage, block.half_outputs) {
            (ShaderStage::Vertex, _) => 0,
            (ShaderStage::Fragment, true) => 3,
            (ShaderStage::Fragment, false) => 4,
        };
        for (&output, index) in block.outputs.iter().filter(|&&id| block[id].kind != Kind::Flow).zip(0..) {
            self.fix(output, block.half_outputs || self.is_half(output), base + index)?;
            self.shadowed = if block.half_outputs { base..base + index + 1 } else { 0..0 };
            report(output, Rule::Output(index as u32));
        }
        let mut slots = PerInstr::filled(None, self.graph.count());
        for (&input, slot) in block.inputs.iter().zip(0..) {
            let Some(input) = input.filter(|&id| self.graph.depth[id].is_some()) else { continue };
            slots[input] = Some(slot as usize);
            if block.stage == ShaderStage::Fragment {
                let is_new = self.registers[input].is_none();
                self.fix(input, self.is_half(input), slot)?;
                if is_new {
                    report(input, Rule::FragmentInput);
                }
            }
        }
        for value in entries.iter().filter_map(|entry| entry.instr()) {
            let instr = &block[self.graph.original(value)];
            if instr.kind == Kind::AddressWrite {
                self.registers[value] = Some(Register::ADDRESS);
            } else if instr.writes_predicate {
                self.registers[value] = Some(Register::PREDICATE);
            } else if instr.general_mask() != 0 && self.registers[value].is_none() {
                report(value, self.take_lowest_free(value, slots[value])?);
            }
        }
        Ok(())
    }

    fn is_half(&self, value: Id) -> bool {
        self.ties.group(value).any(|(member, _)| self.block[member].half)
    }

    /// The scalar that `register` holds at some time after `from` and before `to`.
    fn tenant(&self, register: Register, from: u32, to: u32) -> Option<&Lifetime> {
        let tenants = &self.tenants[register.index()];
        // Values are numbered in order of time, so the answer is near the end.
        let current = tenants.iter().rev().take_while(|tenant| tenant.end() > from).last();
        current.filter(|tenant| tenant.written < to.max(from + 1))
    }

    /// Gives `value` the scalar `number`, and everything tied to it the scalar that follows from that.
    fn fix(&mut self, value: Id, half: bool, number: i32) -> Result<(), Failure> {
        let own = register(half, number).ok_or(Failure::OutOfRegisters(value))?;
        if let Some(given) = self.registers[value] {
            return if given == own { Ok(()) } else { Err(Failure::Tied(value)) };
        }
        for (member, distance) in self.ties.group(value) {
            let first = register(half, number + distance).ok_or(Failure::Tied(member))?;
            for scalar in self.lifetimes.of(member) {
                let place = Some(first.plus(scalar.component))
                    .filter(|place| place.is_general())
                    .ok_or(Failure::Tied(member))?;
                if let Some(tenant) = self.tenant(place, scalar.written, scalar.last_read) {
                    return Err(Failure::Overlap(tenant.value, member));
                }
                let tenants = &mut self.tenants[place.index()];
                tenants.insert(tenants.partition_point(|tenant| tenant.written < scalar.written), *scalar);
            }
            self.registers[member] = Some(first);
        }
        Ok(())
    }

    /// The size of the run that the original looks for, the value's place in it, and when it is needed until.
    fn run_for(&self, value: Id, slot: Option<usize>) -> (i32, i32, u32) {
        let last_read = |id| self.lifetimes.of(id).iter().map(|scalar| scalar.last_read).max().unwrap_or(0);
        let mut size = if self.graph.kind[value] == Kind::Texture { 4 } else { 1 };
        let (mut offset, mut until) = (0, last_read(value));
        if let Some(slot) = slot {
            offset = slot as i32 % 4;
            for (input, place) in self.block.inputs[slot / 4 * 4..].iter().zip(1..=4) {
                if let Some(input) = input.filter(|&id| self.graph.depth[id].is_some()) {
                    (size, until) = (place, until.max(last_read(input)));
                }
            }
        }
        for edge in self.graph.consumers[value].iter().filter(|edge| self.graph.kind[edge.instr] == Kind::Fanin) {
            let members = &self.block[edge.instr].sources;
            let position = members.iter().position(|&member| member == Some(value)).unwrap_or(0) as i32;
            offset += position;
            size = (size + position).max(members.len() as i32);
        }
        (size, offset, until)
    }

    fn take_lowest_free(&mut self, value: Id, slot: Option<usize>) -> Result<Rule, Failure> {
        let half = self.is_half(value);
        let (size, offset, until) = self.run_for(value, slot);
        let from = self.lifetimes.of(value)[0].written;
        let is_free =
            |number, from, to| register(half, number).is_some_and(|place| self.tenant(place, from, to).is_none());
        let run_is_free = |start| {
            (start..start + size)
                .all(|number| (half || !self.shadowed.contains(&number)) && is_free(number, from, until))
        };
        let group_fits = |number: i32| {
            self.ties.group(value).all(|(member, distance)| {
                let fits = |scalar: &Lifetime| {
                    is_free(number + distance + i32::from(scalar.component), scalar.written, scalar.last_read)
                };
                number + distance >= 0 && self.lifetimes.of(member).iter().all(fits)
            })
        };
        let start = (0..FILE_SCALARS).find(|&start| run_is_free(start.into()) && group_fits(i32::from(start) + offset));
        let start = start.ok_or(Failure::OutOfRegisters(value))?;
        self.fix(value, half, i32::from(start) + offset)?;
        Ok(Rule::LowestFree { start: Register { half, number: start }, size: size as u32 })
    }
}
