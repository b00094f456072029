//! Legalizing: drops meta instructions, merges nops and sets the flags that guard what delays do not.

use crate::collections::PerInstr;
use crate::lifetimes::components;
use crate::{Block, Entry, Graph, Id, Kind, Register};

/// The greatest repeat count of a nop.
const MOST_REPEATS: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// `(sy)`: wait for texture results.
    Sy,
    /// `(ss)`: wait for SFU results, and for SFU and texture instructions to have read their sources.
    Ss,
    /// `(ul)`: the last use of the value in `a0.x`.
    Ul,
    /// `(ei)`: the last read of a varying.
    Ei,
}

impl Flag {
    /// In the order in which they are written.
    pub const ALL: [Self; 4] = [Self::Sy, Self::Ss, Self::Ul, Self::Ei];

    pub fn text(self) -> &'static str {
        ["(sy)", "(ss)", "(ul)", "(ei)"][self as usize]
    }
}

/// What a flag is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// Whatever ran before the shader may still be in flight.
    Start,
    /// `reader` reads a register that `producer`, an SFU or texture instruction, may not have written yet.
    Result {
        producer: Id,
        reader: Id,
        register: Register,
    },
    /// `writer` overwrites a register that `reader`, an SFU or texture instruction, may not have read yet.
    LateRead {
        reader: Id,
        writer: Id,
        register: Register,
    },
    /// The last relative read before the `next` address write, or before the end.
    LastRelativeRead {
        next: Option<Id>,
    },
    LastVarying,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emitted {
    Instr(Id),
    /// Lasts `repeat + 1` slots.
    Nop {
        repeat: u8,
    },
    End,
}

/// One line of the final code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub emitted: Emitted,
    /// The place in the schedule of the entry that it comes from, or of the first if it stands for several.
    pub place: u32,
    /// Indexed by `Flag`. Most lines have none, so they are kept out of line.
    hazards: Option<Box<[Option<Hazard>; 4]>>,
}

impl Line {
    fn new(emitted: Emitted, place: u32) -> Self {
        Self { emitted, place, hazards: None }
    }

    pub fn hazard(&self, flag: Flag) -> Option<Hazard> {
        self.hazards.as_ref()?[flag as usize]
    }

    /// Sets or clears a flag.
    pub fn set(&mut self, flag: Flag, hazard: Option<Hazard>) {
        if hazard != self.hazard(flag) {
            self.hazards.get_or_insert_default()[flag as usize] = hazard;
        }
    }

    fn with(mut self, flag: Flag, hazard: Option<Hazard>) -> Self {
        self.set(flag, hazard);
        self
    }

    pub fn flags(&self) -> impl Iterator<Item = Flag> {
        Flag::ALL.into_iter().filter(|&flag| self.hazard(flag).is_some())
    }
}

/// The slots that the code takes to issue, `end` left out.
pub fn count_slots(code: &[Line]) -> u32 {
    let slots = |line: &Line| match line.emitted {
        Emitted::Instr(_) => 1,
        Emitted::Nop { repeat } => 1 + u32::from(repeat),
        Emitted::End => 0,
    };
    code.iter().map(slots).sum()
}

/// Registers that an SFU or texture instruction is still busy with. A flag empties the set by moving on its era.
struct InFlight {
    marks: Vec<(u32, Id)>,
    era: u32,
}

impl InFlight {
    fn new() -> Self {
        Self { marks: vec![(0, Id(0)); Register::COUNT], era: 1 }
    }

    fn add(&mut self, registers: &[Register], instr: Id) {
        registers.iter().for_each(|register| self.marks[register.index()] = (self.era, instr));
    }

    /// Empties the set if it holds one of `registers`, and says which and whose.
    fn sync(&mut self, registers: &[Register]) -> Option<(Id, Register)> {
        let &register = registers.iter().find(|register| self.marks[register.index()].0 == self.era)?;
        self.era += 1;
        Some((self.marks[register.index()].1, register))
    }
}

/// Adds the general scalars that `value` covers as an operand or a destination.
fn cover(block: &Block, value: Id, first: Option<Register>, scalars: &mut Vec<Register>) {
    let Some(first) = first.filter(|first| first.is_general()) else { return };
    let mask = if block[value].kind == Kind::Fanin {
        u16::MAX >> (16 - block[value].sources.len())
    } else {
        block[value].mask
    };
    scalars.extend(components(mask).map(|component| first.plus(component)));
}

pub(crate) fn legalize(
    block: &Block,
    graph: &Graph,
    entries: &[Entry],
    registers: &PerInstr<Option<Register>>,
) -> Vec<Line> {
    let mut code: Vec<Line> = Vec::with_capacity(entries.len() + 1);
    let [mut sfu_results, mut texture_results, mut late_reads] = [(); 3].map(|()| InFlight::new());
    let (mut relative_read, mut varying_read) = (None::<usize>, None);
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for (entry, place) in entries.iter().zip(0..) {
        let nop = |sync| Line::new(Emitted::Nop { repeat: 0 }, place).with(Flag::Ss, sync);
        let Some(id) = entry.instr() else {
            match code.last_mut().map(|line| &mut line.emitted) {
                Some(Emitted::Nop { repeat }) if *repeat < MOST_REPEATS => *repeat += 1,
                _ => code.push(nop(None)),
            }
            continue;
        };
        let kind = graph.kind[id];
        if kind.is_meta() {
            continue;
        }
        reads.clear();
        writes.clear();
        block[graph.original(id)].values().for_each(|source| cover(block, source, registers[source], &mut reads));
        cover(block, id, registers[id], &mut writes);

        let unready = |(producer, register)| Hazard::Result { producer, reader: id, register };
        let sy = texture_results.sync(&reads).map(unready);
        let overwritten =
            late_reads.sync(&writes).map(|(reader, register)| Hazard::LateRead { reader, writer: id, register });
        let mut ss = sfu_results.sync(&reads).map(unready).or(overwritten);
        if kind == Kind::Texture && (ss.is_some() || code.is_empty()) {
            code.push(nop(ss.take()));
        }
        if kind != Kind::AddressWrite {
            relative_read = graph.address(id).map(|_| code.len()).or(relative_read);
        } else if let Some(line) = relative_read.take() {
            code[line].set(Flag::Ul, Some(Hazard::LastRelativeRead { next: Some(id) }));
        }
        if kind == Kind::Varying {
            varying_read = Some(code.len());
        }
        code.push(Line::new(Emitted::Instr(id), place).with(Flag::Sy, sy).with(Flag::Ss, ss));
        if kind.is_asynchronous() {
            if kind == Kind::Sfu { &mut sfu_results } else { &mut texture_results }.add(&writes, id);
            late_reads.add(&reads, id);
        }
    }
    code.push(Line::new(Emitted::End, entries.len() as u32));
    let mut mark = |line: Option<usize>, flag: Flag, hazard| line.map(|line| code[line].set(flag, Some(hazard)));
    mark(varying_read, Flag::Ei, Hazard::LastVarying);
    mark(relative_read, Flag::Ul, Hazard::LastRelativeRead { next: None });
    mark(Some(0), Flag::Sy, Hazard::Start);
    mark(Some(0), Flag::Ss, Hazard::Start);
    code
}
