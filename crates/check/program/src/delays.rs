//! Whether every result has had its delay slots when it is read, on every path.
//!
//! Each block is run once with nothing in flight. A result that is still in flight at its end is then followed into the
//! successors by itself, until it is older than any delay.

use regscope_ir::{ClassKind, Code, CodeBlock, Delays, Instr, Line, OpKind, Origin, Program, RegClass};
use rustc_hash::FxHashSet;

use crate::bytes::Bytes;
use crate::lines::{for_each_read, for_each_write, is_issued};
use crate::{Flaw, Violation};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Arithmetic,
    MultiplyAdd,
    Flow,
    /// Transcendentals, texturing and memory. They take no slot, and a sync flag guards their results.
    Asynchronous,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct InFlight {
    bytes: Bytes,
    /// How many slots have passed since it was issued.
    age: u32,
}

struct Timing<'a> {
    program: &'a Program,
    code: &'a Code,
    table: Delays,
}

pub(crate) fn check(program: &Program, code: &Code) -> Result<(), Violation> {
    let Some(table) = program.target.delays else { return Ok(()) };
    let timing = Timing { program, code, table };
    let (mut in_flight, mut followed) = (Vec::new(), FxHashSet::default());
    let mut arrivals: Vec<(u32, Option<InFlight>)> = (0..code.blocks.len() as u32).map(|block| (block, None)).collect();
    while let Some((block, carried)) = arrivals.pop() {
        let block = &code.blocks[block as usize];
        in_flight.extend(carried);
        timing.run(block, &mut in_flight, carried.is_none())?;
        for result in in_flight.drain(..) {
            let unvisited = block.successors.iter().filter(|&&next| followed.insert((next, result)));
            arrivals.extend(unvisited.map(|&next| (next, Some(result))));
        }
    }
    Ok(())
}

impl Timing<'_> {
    /// Takes some results through a block, and with `adds_own` those of the block too.
    fn run(&self, block: &CodeBlock, in_flight: &mut Vec<InFlight>, adds_own: bool) -> Result<(), Violation> {
        for line in self.code.lines_of(block) {
            if in_flight.is_empty() && !adds_own {
                return Ok(());
            }
            if let Line::Nop(slots) = *line {
                self.pass(slots, in_flight);
            }
            let Some(unit) = self.unit(line) else { continue };
            let mut missing = 0;
            for_each_read(self.program, self.code, line, |position, read| {
                for result in in_flight.iter().filter(|result| result.bytes.overlaps(read)) {
                    missing = missing.max(self.delay(result.bytes, unit, position).saturating_sub(result.age));
                }
            });
            if missing > 0 {
                return Err(Violation { kind: Flaw::Delay(missing), at: self.mention(block, line) });
            }
            if unit != Unit::Asynchronous {
                self.pass(1, in_flight);
                if adds_own {
                    for_each_write(self.program, self.code, line, |bytes| in_flight.push(InFlight { bytes, age: 0 }));
                }
            }
        }
        if matches!(block.origin, Origin::Edge { .. }) {
            // The jump that ends a split edge has no line.
            self.pass(1, in_flight);
        }
        Ok(())
    }

    fn pass(&self, slots: u32, in_flight: &mut Vec<InFlight>) {
        let Delays { arithmetic, addend, other_units, address, .. } = self.table;
        let longest = arithmetic.max(addend).max(other_units).max(address);
        in_flight.iter_mut().for_each(|result| result.age = result.age.saturating_add(slots));
        in_flight.retain(|result| result.age < longest);
    }

    fn delay(&self, written: Bytes, reader: Unit, position: usize) -> u32 {
        match reader {
            _ if written.place.class.kind == ClassKind::Address => self.table.address,
            Unit::Flow | Unit::Asynchronous => self.table.other_units,
            Unit::MultiplyAdd if position == 2 => self.table.addend,
            Unit::MultiplyAdd | Unit::Arithmetic => self.table.arithmetic,
        }
    }

    /// `None` for a line that issues no instruction.
    fn unit(&self, line: &Line) -> Option<Unit> {
        match *line {
            Line::Instr { instr, places } => {
                let instr = self.program.instr(instr);
                is_issued(self.program, instr, &self.code.places[places as usize..]).then(|| self.unit_of(instr))
            }
            Line::Recompute { place, .. } if place.class.kind == ClassKind::Address => Some(Unit::Arithmetic),
            Line::Recompute { instr, .. } => Some(self.unit_of(self.program.instr(instr))),
            Line::Move { to, from, .. } if [to.class, from.class].contains(&RegClass::MEMORY) => {
                Some(Unit::Asynchronous)
            }
            Line::Move { .. } | Line::Swap { .. } | Line::Literal { .. } => Some(Unit::Arithmetic),
            Line::Nop(_) => None,
        }
    }

    fn unit_of(&self, instr: &Instr) -> Unit {
        let name = || self.program.symbol(instr.op).split('.').next().unwrap_or_default();
        match instr.kind {
            OpKind::Transcendental | OpKind::Texture | OpKind::Load | OpKind::Store => Unit::Asynchronous,
            OpKind::Jump | OpKind::Branch | OpKind::Discard if instr.results.is_empty() => Unit::Flow,
            _ if instr.operands.len() == 3 && self.table.multiply_adds.contains(&name()) => Unit::MultiplyAdd,
            _ => Unit::Arithmetic,
        }
    }

    fn mention(&self, block: &CodeBlock, line: &Line) -> String {
        match *line {
            Line::Instr { instr, .. } => self.program.mention(instr),
            _ => format!("a line added to {}", self.code.block_name(self.program, block)),
        }
    }
}
