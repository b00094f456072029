//! Puts back the operands and lanes that MIR's text leaves out.

use regscope_ir::{ClassKind, Swizzle, Unit};

use super::assumptions::{Assumption, Assumptions};
use super::instruction::{CONDITION, Instruction, Name, Operand, Role};
use super::lanes;
use super::listing::{Form, Listing};
use super::nir::Conditions;
use super::nodes::Nodes;

/// Completes a listing from before allocation, and gives its nodes. `stage` is the text around it.
pub(super) fn restore(listing: &mut Listing, stage: &str, assumptions: &mut Assumptions) -> Nodes {
    let printed = Nodes::of(&listing.instructions);
    for instruction in &mut listing.instructions {
        widen_sources(instruction, &printed, assumptions);
    }
    if listing.form == Form::Scheduled {
        complete_bundles(&mut listing.instructions, &printed, assumptions);
    } else {
        find_conditions(&mut listing.instructions, &printed, &Conditions::read(stage), assumptions);
        copy_to_writeouts(listing, printed.end());
    }
    Nodes::of(&listing.instructions)
}

fn widen_sources(instruction: &mut Instruction, nodes: &Nodes, assumptions: &mut Assumptions) {
    let (reduced, Instruction { line, role, dest, .. }) = (instruction.reduced_lanes(), instruction.clone());
    if role == Role::Writeout {
        assumptions.note(Assumption::Writeout, line);
    }
    for (slot, source) in instruction.sources.iter_mut().enumerate() {
        let Some(node) = source.node().and_then(|number| nodes.get(number)) else { continue };
        source.lanes = match (role, slot, reduced) {
            (_, _, Some(count)) => {
                assumptions.note(Assumption::Reduction, line);
                lanes::written_of(source, lanes::of_reduction(source, &dest, count), node.written)
            }
            (Role::Texture, 1, _) => {
                if source.lanes.len() < 4 {
                    assumptions.note(Assumption::Coordinate, line);
                }
                lanes::of_coordinate(source, node.written)
            }
            (Role::Texture, 2, _) => [source.first_lane()].into_iter().collect(),
            _ if source.lanes.is_empty() || role == Role::Texture => source.lanes_in(node.written.max(1)),
            _ => source.lanes,
        };
    }
}

/// A scheduled branch finds what it needs in its own bundle.
///
/// Mesa numbers nodes as they first appear. A condition that has moved to r31 keeps its node, which is then printed
/// nowhere, so its number is the gap that the branch leaves.
fn complete_bundles(instructions: &mut [Instruction], nodes: &Nodes, assumptions: &mut Assumptions) {
    let is_first_numbered = |number| {
        nodes.get(number).is_some_and(|node| node.class.is_some_and(|class| class.kind == ClassKind::TextureResults))
    };
    let mut next = nodes.0.iter().take_while(|node| is_first_numbered(node.number)).count() as u32;
    let (mut bundle_start, mut unused) = (0, nodes.end());
    for index in 0..instructions.len() {
        let (above, [instruction, ..]) = instructions.split_at_mut(index) else { break };
        bundle_start = if instruction.starts_bundle { index } else { bundle_start };
        let bundle = &above[bundle_start..];
        if instruction.role == Role::Writeout {
            complete_writeout(instruction, bundle, nodes);
        } else if instruction.is_conditional() {
            assumptions.note(Assumption::ConditionMoved, instruction.line);
            let copy = bundle.iter().rfind(|each| each.dest.name == CONDITION).filter(|each| each.is("MOV"));
            let copied = copy.map(|copy| copy.sources[0].name).filter(|&name| match name {
                Name::Node(number) => nodes.written(number) <= 0xf,
                _ => nodes.get(next).is_some(),
            });
            let number = if nodes.get(next).is_none() { next } else { unused.max(next) };
            instruction.sources[0] = match copied {
                Some(name @ Name::Node(_)) => Operand::word(name),
                Some(_) => Operand::default(),
                None => Operand::word(Name::Node(number)),
            };
            unused = unused.max(instruction.sources[0].node().map_or(0, |number| number + 1));
        }
        let named = instruction.operands_mut().filter_map(|operand| operand.node());
        next = named
            .filter(|&number| number == next || nodes.get(number).is_some())
            .fold(next, |next, number| if is_first_numbered(number) { next } else { next.max(number + 1) });
    }
}

/// The return address and the render target are written in the writeout's bundle, and nothing else reads them.
fn complete_writeout(writeout: &mut Instruction, bundle: &[Instruction], nodes: &Nodes) {
    let is_named = |name| writeout.sources.iter().any(|source| source.name == name);
    let unread = |unit| {
        let dest = bundle.iter().find(|each| each.alu == Some(unit))?.dest;
        (nodes.get(dest.node()?)?.read == 0 && !is_named(dest.name)).then(|| Operand::word(dest.name))
    };
    let (address, target) = (unread(Unit::Vadd), unread(Unit::Sadd));
    writeout.dest = Operand { lanes: Swizzle::default(), ..address.unwrap_or_default() };
    writeout.sources[1] = target.unwrap_or_default();
}

fn find_conditions(instructions: &mut [Instruction], nodes: &Nodes, nir: &Conditions, assumptions: &mut Assumptions) {
    let is_in_step = instructions.iter().filter(|each| each.is_conditional()).count() == nir.tested.len();
    let mut tested = nir.tested.iter().filter(|_| is_in_step);
    let (mut last_truth, mut unread_truths) = (None, Vec::new());
    for instruction in instructions {
        let dest = Operand { lanes: [instruction.dest.first_lane()].into_iter().collect(), ..instruction.dest };
        if let Some(node) = dest.node().and_then(|number| nodes.get(number)) {
            last_truth = if dest.family == b'b' { Some(dest) } else { last_truth };
            unread_truths.extend((node.read == 0 && dest.family != b'f').then_some(dest));
        }
        if !instruction.is_conditional() {
            continue;
        }
        let mut origins = nir.origins(tested.next().copied().flatten());
        let from_nir = origins.find(|&(number, lane)| lane < 4 && nodes.written(number) >> (4 * lane) & 1 != 0);
        let assumption = if from_nir.is_some() { Assumption::ConditionFromNir } else { Assumption::ConditionGuessed };
        assumptions.note(assumption, instruction.line);
        instruction.sources[0] = match from_nir {
            Some((number, lane)) => {
                Operand { lanes: [lane].into_iter().collect(), ..Operand::word(Name::Node(number)) }
            }
            None => unread_truths.pop().or(last_truth).unwrap_or_default(),
        };
    }
}

/// A writeout's operands are fixed to registers, so each gets a copy of its own, as Mesa's scheduler gives it.
fn copy_to_writeouts(listing: &mut Listing, mut unused: u32) {
    let printed = std::mem::take(&mut listing.instructions);
    for block in &mut listing.blocks {
        let start = listing.instructions.len();
        for instruction in &printed[block.lines.clone()] {
            let mut instruction = instruction.clone();
            for slot in 0..instruction.sources.len() {
                let source = instruction.sources[slot];
                if instruction.role == Role::Writeout && source.node().is_some() {
                    let copy = Operand { name: Name::Node(unused), ..source };
                    let sources = [source, Operand::default(), Operand::default(), Operand::default()];
                    listing.instructions.push(Instruction {
                        role: Role::Alu,
                        op: "MOV",
                        dest: copy,
                        sources,
                        ..instruction
                    });
                    instruction.sources[slot] = copy;
                    unused += 1;
                }
            }
            listing.instructions.push(instruction);
        }
        block.lines = start..listing.instructions.len();
    }
}
