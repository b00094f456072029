//! Writes a completed listing in the program text form.

use std::fmt::Write;

use regscope_ir::{Instr, MIDGARD, RegClass, Target};

use super::assumptions::{Assumption, Assumptions};
use super::instruction::{FIRST_UNIFORM, Instruction, Name, Operand, Role};
use super::listing::{Form, Listing};
use super::nodes::{Node, Nodes};

/// Uniforms beyond this many are held in what would be work registers.
const FREE_UNIFORMS: u32 = 8;

pub(super) fn text(listing: &Listing, nodes: &Nodes, target: &Target, assumptions: &mut Assumptions) -> String {
    let is_scheduled = listing.form == Form::Scheduled;
    let mut text = format!("program\ntarget {}\n", target.name);
    note_assumptions(listing, assumptions);
    if is_scheduled {
        let sources = listing.instructions.iter().flat_map(|instruction| &instruction.sources);
        let uniforms = sources.filter_map(uniform).max().map_or(0, |highest| highest + 1);
        text += "scheduled\n";
        if uniforms > FREE_UNIFORMS && target.runs_mir {
            _ = writeln!(text, "uniform_registers {uniforms}");
        }
    }
    for node in &nodes.0 {
        declare(&mut text, node, target.runs_mir, is_scheduled);
    }
    for block in &listing.blocks {
        _ = writeln!(text, "block{}:", block.name);
        for index in block.lines.clone() {
            write_instruction(&mut text, &listing.instructions[index], nodes, index + 1 == block.lines.end);
        }
        let names: Vec<_> =
            block.successors.iter().map(|&next| format!("block{}", listing.blocks[next].name)).collect();
        if !names.is_empty() {
            _ = writeln!(text, "  -> {}", names.join(", "));
        }
    }
    text
}

fn note_assumptions(listing: &Listing, assumptions: &mut Assumptions) {
    let is_scheduled = listing.form == Form::Scheduled;
    if let Some(first) = listing.instructions.first() {
        assumptions.note(if is_scheduled { Assumption::WorkRegisters } else { Assumption::Order }, first.line);
    }
    for instruction in &listing.instructions {
        if instruction.no_spill && instruction.dest.node().is_some() {
            assumptions.note(Assumption::NoSpill, instruction.line);
        }
        if !is_scheduled && instruction.is("LD_UBO") {
            assumptions.note(Assumption::UniformLoads, instruction.line);
        }
    }
}

/// Which uniform a source is. Mesa prints the first seven as `U0` to `U6`, and the rest as the registers that hold them.
pub(super) fn uniform(source: &Operand) -> Option<u32> {
    match source.name {
        Name::Register(number @ FREE_UNIFORMS..=FIRST_UNIFORM) => Some(FIRST_UNIFORM - number),
        _ => None,
    }
}

/// Shapes, classes, fixed registers and bans on spilling are Midgard's, and mean nothing on another target.
fn declare(text: &mut String, node: &Node, is_midgard: bool, is_scheduled: bool) {
    let (bits, lanes, shape) = (8 * node.lane_bytes, node.lane_count(), node.shape());
    _ = match (bits, lanes) {
        (32, 1) => write!(text, "value {}", node.name()),
        (32, _) => write!(text, "value {}:vec{lanes}", node.name()),
        _ => write!(text, "value {}:u{bits}x{lanes}", node.name()),
    };
    if is_midgard {
        if shape != MIDGARD.shape(RegClass::GENERAL, node.lane_bytes, lanes * node.lane_bytes, 0) {
            _ = write!(text, " shape({}, {}, {})", shape.align, shape.bound, shape.len);
        }
        // Before scheduling, one node may still be wanted in several classes.
        _ = match (node.fixed, node.class) {
            (Some(place), _) => write!(text, " fixed({place})"),
            (None, Some(class)) if is_scheduled => write!(text, " class({})", MIDGARD.class_name(class)),
            _ => Ok(()),
        };
    }
    *text += if node.no_spill && is_midgard { " nospill\n" } else { "\n" };
}

fn write_instruction(text: &mut String, instruction: &Instruction, nodes: &Nodes, ends_block: bool) {
    let node = |operand: &Operand| nodes.get(operand.node()?);
    *text += if instruction.starts_bundle { "  " } else { "  + " };
    if let Some(unit) = instruction.unit() {
        _ = write!(text, "[{}] ", unit.name());
    }
    let dest = &instruction.dest;
    if let Some(node) = node(dest).filter(|_| !dest.lanes.is_empty() || instruction.role == Role::Writeout) {
        _ = write!(text, "{} = ", access(node, &Operand { lanes: dest.lanes_in(dest.mask()), ..*dest }));
    }
    *text += match instruction.role {
        Role::Branch if ends_block => "branch",
        Role::Branch => "goto",
        Role::Discard => "discard",
        Role::Writeout => "writeout",
        _ => instruction.op,
    };
    let mut separator = " ";
    for source in instruction.sources.iter().filter(|source| source.name != Name::Nothing) {
        *text += std::mem::replace(&mut separator, ", ");
        *text += &match (node(source), uniform(source)) {
            (Some(node), _) => access(node, source),
            (_, Some(uniform)) => format!("U{uniform}.{}", source.lanes),
            _ if source.name == Name::Constant => source.text.into(),
            _ => Instr::PIPELINE_REGISTER.into(),
        };
    }
    _ = writeln!(text, " @{}", instruction.line);
}

/// An operand in the lanes of its node, which may be narrower than its own.
fn access(node: &Node, operand: &Operand) -> String {
    let lanes = match operand.lane_bytes == node.lane_bytes {
        true => operand.lanes,
        false => Operand { lane_bytes: node.lane_bytes, ..*operand }.lanes_in(operand.mask()),
    };
    match () {
        _ if lanes.iter().eq(0..node.lane_count()) => node.name(),
        _ if lanes.is_empty() => format!("{}._", node.name()),
        _ => format!("{}.{lanes}", node.name()),
    }
}
