//! The MIR after allocation: which bytes of which work registers each line writes and reads.

use std::ops::Range;

use regscope_ir::{MIDGARD, Mask};

use super::assumptions::{Assumption, Assumptions};
use super::disassembly::Disassembly;
use super::instruction::{Instruction, Name, Operand, Role};
use super::listing::Listing;
use super::recover::uniform;
use super::traffic::{Traffic, count_traffic, traffic};
use super::{Statistics, lanes};

pub const WORK_REGISTERS: usize = 16;
/// Registers from here up may hold uniforms instead.
const FIRST_LENT: u32 = 8;

pub struct Allocated {
    pub lines: Vec<Line>,
    pub blocks: Vec<Block>,
    /// Counted from the lines.
    pub counts: Statistics,
    /// As Mesa printed them, if the log has them.
    pub statistics: Option<Statistics>,
}

#[derive(Clone)]
pub struct Block {
    pub name: u32,
    /// Indices of instructions.
    pub lines: Range<usize>,
    /// Indices of blocks.
    pub successors: Vec<usize>,
}

/// One instruction. Only work registers are listed in `write` and `reads`, each with a mask of bytes.
pub struct Line {
    /// In the log.
    pub number: u32,
    /// Without its types.
    pub text: String,
    pub starts_bundle: bool,
    pub write: Option<(usize, Mask)>,
    pub reads: Vec<(usize, Mask)>,
    pub traffic: Option<Traffic>,
    /// Where in thread-local storage the traffic goes, if the disassembly tells.
    pub address: Option<u32>,
}

impl Allocated {
    pub(super) fn new(listing: &Listing, statistics: Option<Statistics>, assumptions: &mut Assumptions) -> Self {
        let instructions = &listing.instructions;
        let registers = work_registers(instructions);
        let disassembly = Disassembly::read(&listing.following);
        // A disassembly that does not pair off with the MIR was cut, or belongs to other code.
        let reductions = instructions.iter().filter_map(Instruction::reduced_lanes).count();
        let mut exact_lanes = disassembly.reductions.iter().filter(|_| disassembly.reductions.len() == reductions);
        let accesses = instructions.iter().filter_map(traffic).count();
        let mut addresses = disassembly.addresses.iter().filter(|_| disassembly.addresses.len() == accesses);

        let line = |instruction: &Instruction| {
            let mut instruction = instruction.clone();
            if let Some(count) = instruction.reduced_lanes() {
                let exact = exact_lanes.next();
                if exact.is_none() {
                    assumptions.note(Assumption::AllocatedReduction, instruction.line);
                }
                for (slot, source) in instruction.sources[..2].iter_mut().enumerate() {
                    let (half, bytes) = (source.first_lane() & 4, source.lane_bytes);
                    source.lanes = match exact {
                        Some(exact) => {
                            exact[slot].iter().map(|lane| lane | half).filter(|lane| lane * bytes < 16).collect()
                        }
                        None => lanes::of_reduction(source, &instruction.dest, count),
                    };
                }
            }
            let address = traffic(&instruction).and_then(|_| addresses.next().copied());
            Line { address, ..Line::new(&instruction, registers) }
        };
        let lines: Vec<Line> = instructions.iter().map(line).collect();
        let (spills, fills) = count_traffic(instructions);
        let counts = Statistics {
            instructions: lines.len() as u32,
            bundles: lines.iter().filter(|line| line.starts_bundle).count() as u32,
            registers,
            threads: MIDGARD.threads(registers),
            spills,
            fills,
        };
        Self { lines, blocks: listing.blocks.clone(), counts, statistics }
    }

    /// What may be called Mesa's figures: its own, where it printed them.
    pub fn figures(&self) -> Statistics {
        self.statistics.unwrap_or(self.counts)
    }
}

impl Line {
    fn new(instruction: &Instruction, registers: u32) -> Self {
        let work = |operand: &Operand| register(operand).filter(|&number| number < registers);
        let access = |operand: &Operand| Some((work(operand)? as usize, operand.mask()));
        let mut reads: Vec<_> = installed(instruction).iter().filter_map(access).collect();
        if instruction.role == Role::Writeout {
            // The colour is in r0. Depth, stencil and the return address are in r1.x, r1.y and r1.w.
            let given =
                |slot: usize, mask: Mask| if instruction.sources[slot].name == Name::Nothing { 0 } else { mask };
            let implied = [(0, 0xffff), (1, given(2, 0x000f) | given(3, 0x00f0) | 0xf000)];
            reads.extend(implied.into_iter().take(registers as usize));
        }
        let operands = [&instruction.dest].into_iter().chain(installed(instruction));
        let operands = operands.filter_map(|operand| match operand.name {
            Name::Nothing => None,
            Name::Constant => Some(format!("#{}", operand.text)),
            _ if let Some(number) = uniform(operand).filter(|_| work(operand).is_none()) => {
                Some(format!("u{number}.{}", operand.lanes))
            }
            _ => Some(format!("{}.{}", operand.text.to_ascii_lowercase(), operand.lanes)),
        });
        let unit = instruction.alu.map_or(String::new(), |unit| format!("{}.", unit.name()));
        let text = format!("{unit}{} {}", instruction.op, operands.collect::<Vec<_>>().join(", "));
        Self {
            number: instruction.line,
            text: text.trim_end().into(),
            starts_bundle: instruction.starts_bundle,
            write: access(&instruction.dest),
            reads,
            traffic: traffic(instruction),
            address: None,
        }
    }
}

pub(super) fn register(operand: &Operand) -> Option<u32> {
    if let Name::Register(number) = operand.name { Some(number) } else { None }
}

/// The sources that name registers. A select's condition and a writeout's sources keep the numbers of their nodes.
fn installed<'a>(instruction: &'a Instruction<'a>) -> &'a [Operand<'a>] {
    match instruction.role {
        Role::Alu => &instruction.sources[..2],
        Role::LoadStore | Role::Texture => &instruction.sources,
        _ => &[],
    }
}

/// One more than the highest work register. A high register that nothing writes holds a uniform.
fn work_registers(instructions: &[Instruction]) -> u32 {
    let written = instructions.iter().filter_map(|each| register(&each.dest));
    let read = instructions.iter().flat_map(installed).filter_map(register).filter(|&number| number < FIRST_LENT);
    written.chain(read).filter(|&number| number < WORK_REGISTERS as u32).max().map_or(0, |highest| highest + 1)
}
