//! The MIR after allocation: which bytes of which work registers each line writes and reads.

use regscope_ir::{Block, MIDGARD, Mask, Place};

use super::assumptions::{Assumption, Assumptions};
use super::disassembly::Disassembly;
use super::instruction::{Instruction, Name, Operand, Role};
use super::listing::{self, Listing};
use super::recover::uniform;
use super::traffic::{count_traffic, traffic};
use super::{lanes, statistics};
use crate::allocation::{Assembled, Assembly};
use crate::{Annotation, Lanes, Statistics};

const WORK_REGISTERS: u32 = 16;
/// Registers from here up may hold uniforms instead.
const FIRST_LENT: u32 = 8;

pub(super) fn assembly<'a>(
    listing: &Listing<'a>,
    printed: Option<Statistics>,
    assumptions: &mut Assumptions,
) -> Assembly<'a> {
    let instructions = &listing.instructions;
    let registers = work_registers(instructions);
    let disassembly = Disassembly::read(&listing.following);
    // A disassembly that does not pair off with the MIR was cut, or belongs to other code.
    let reductions = instructions.iter().filter_map(Instruction::reduced_lanes).count();
    let mut exact_lanes = disassembly.reductions.iter().filter(|_| disassembly.reductions.len() == reductions);
    let accesses = instructions.iter().filter_map(traffic).count();
    let mut addresses = disassembly.addresses.iter().filter(|_| disassembly.addresses.len() == accesses);

    let line = |instruction: &Instruction<'a>| {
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
        assemble(&instruction, registers, address.map(|address| address / Place::SLOT_BYTES))
    };
    let assembled: Vec<_> = instructions.iter().map(line).collect();
    let bundles = instructions.iter().filter(|each| each.starts_bundle).count() as u32;
    let (spills, fills) = count_traffic(instructions);
    let block = |block: &listing::Block| Block {
        name: block.label(),
        instrs: block.lines.start as u32..block.lines.end as u32,
        successors: block.successor_ids(),
    };
    Assembly {
        target: &MIDGARD,
        blocks: listing.blocks.iter().map(block).collect(),
        counts: statistics::named([
            registers,
            MIDGARD.threads(registers),
            assembled.len() as u32,
            bundles,
            spills,
            fills,
        ]),
        instructions: assembled,
        statistics: printed,
        statistics_option: "`MIDGARD_MESA_DEBUG=shaders,shaderdb`",
    }
}

/// Only the `registers` work registers are followed.
fn assemble<'a>(instruction: &Instruction<'a>, registers: u32, slot: Option<u32>) -> Assembled<'a> {
    let work = |operand: &Operand| register(operand).filter(|&number| number < registers);
    let access = |operand: &Operand| Some(Lanes { register: work(operand)?, mask: operand.mask() });
    let mut reads: Vec<_> = installed(instruction).iter().filter_map(access).collect();
    if instruction.role == Role::Writeout {
        // The colour is in r0. Depth, stencil and the return address are in r1.x, r1.y and r1.w.
        let given = |slot: usize, mask: Mask| if instruction.sources[slot].name == Name::Nothing { 0 } else { mask };
        let implied = [(0, 0xffff), (1, given(2, 0x000f) | given(3, 0x00f0) | 0xf000)];
        reads.extend(implied.into_iter().take(registers as usize).map(|(register, mask)| Lanes { register, mask }));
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
    reads.retain(|read| read.mask != 0);
    Assembled {
        line: instruction.line,
        op: instruction.op,
        joins_bundle: !instruction.starts_bundle,
        writes: access(&instruction.dest).into_iter().collect(),
        reads,
        annotation: Annotation { text: text.trim_end().into(), traffic: traffic(instruction), slot },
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
    written.chain(read).filter(|&number| number < WORK_REGISTERS).max().map_or(0, |highest| highest + 1)
}
