//! Makes a program of a completed listing.

use regscope_ir::{
    self as ir, Access, Builder, Instr, MIDGARD, OpKind, Program, RegClass, Scalar, Target, Type, Value, ValueId,
};

use super::assumptions::{Assumption, Assumptions};
use super::instruction::{FIRST_UNIFORM, Instruction, Name, Operand, Role};
use super::listing::{Form, Listing};
use super::nodes::{Node, Nodes};
use crate::Unreadable;

/// Uniforms beyond this many are held in what would be work registers.
const FREE_UNIFORMS: u32 = 8;

struct Recovery<'a> {
    builder: Builder,
    nodes: &'a Nodes,
    /// One for each node.
    values: Vec<ValueId>,
}

pub(super) fn program(
    listing: &Listing,
    nodes: &Nodes,
    target: &'static Target,
    assumptions: &mut Assumptions,
) -> Result<Program, Unreadable> {
    let (mut builder, scheduled) = (Builder::new(target), listing.form == Form::Scheduled);
    note_assumptions(listing, assumptions);
    let values = nodes.0.iter().map(|node| builder.add_value(value(node, target, scheduled))).collect();
    let mut recovery = Recovery { builder, nodes, values };
    for block in &listing.blocks {
        recovery.builder.begin_block(block.label(), block.successor_ids());
        for index in block.lines.clone() {
            recovery.add(&listing.instructions[index], index + 1 == block.lines.end)?;
        }
    }
    let sources = listing.instructions.iter().flat_map(|instruction| &instruction.sources);
    let uniforms = sources.filter_map(uniform).max().map_or(0, |highest| highest + 1);
    let uniform_registers = if scheduled && uniforms > FREE_UNIFORMS && target.runs_mir { uniforms } else { 0 };
    Ok(Program { scheduled, uniform_registers, ..recovery.builder.finish() })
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
fn value(node: &Node, target: &Target, is_scheduled: bool) -> Value {
    let scalar = [Scalar::B8, Scalar::B16, Scalar::B32, Scalar::B64][node.lane_bytes.ilog2() as usize];
    let value = Value::new(node.name(), Type { scalar, lanes: node.lane_count() as u8 });
    if !target.runs_mir {
        return value;
    }
    let usual = MIDGARD.shape(RegClass::GENERAL, node.lane_bytes, value.ty.bytes(), 0);
    Value {
        shape: Some(node.shape()).filter(|&shape| shape != usual),
        fixed: node.fixed,
        // Before scheduling, one node may still be wanted in several classes.
        class: node.class.filter(|_| is_scheduled && node.fixed.is_none()),
        no_spill: node.no_spill,
        ..value
    }
}

impl Recovery<'_> {
    fn add(&mut self, instruction: &Instruction, ends_block: bool) -> Result<(), Unreadable> {
        let Instruction { line, role, ref dest, .. } = *instruction;
        let op = match role {
            Role::Branch if ends_block => "branch",
            Role::Branch => "goto",
            Role::Discard => "discard",
            Role::Writeout => "writeout",
            _ => instruction.op,
        };
        let kind = OpKind::of(op);
        if role != Role::Branch && (kind.is_terminator() || !kind.emits_code()) {
            return Err(Unreadable::at_line(line, format!("`{op}` is not an operation of MIR")));
        }
        let has_result = dest.node().is_some() && (!dest.lanes.is_empty() || role == Role::Writeout);
        let result = has_result.then(|| self.access(&Operand { lanes: dest.lanes_in(dest.mask()), ..*dest })).flatten();
        let mut operands = Vec::new();
        for source in instruction.sources.iter().filter(|source| source.name != Name::Nothing) {
            operands.push(match (self.access(source), uniform(source)) {
                (Some(read), _) if read.mask == 0 => {
                    return Err(Unreadable::at_line(line, "an operand must read at least one lane"));
                }
                (Some(read), _) => ir::Operand::Value(read),
                (_, Some(uniform)) => self.literal(&format!("U{uniform}.{}", source.lanes)),
                _ if source.name == Name::Constant => self.literal(source.text.trim()),
                _ => self.literal(Instr::PIPELINE_REGISTER),
            });
        }
        let instr = Instr::new(self.builder.symbol(op), kind, result.into_iter().collect(), operands);
        self.builder.push(Instr { line, unit: instruction.unit(), joins_bundle: !instruction.starts_bundle, ..instr });
        Ok(())
    }

    fn literal(&mut self, text: &str) -> ir::Operand {
        ir::Operand::Literal(self.builder.symbol(text))
    }

    /// An operand in the lanes of its node, which may be narrower than its own.
    fn access(&self, operand: &Operand) -> Option<Access> {
        let index = self.nodes.index(operand.node()?)?;
        let (value, lane_bytes) = (self.values[index], self.nodes.0[index].lane_bytes);
        let lanes = match operand.lane_bytes == lane_bytes {
            true => operand.lanes,
            false => Operand { lane_bytes, ..*operand }.lanes_in(operand.mask()),
        };
        Some(Access::new(value, self.builder.value(value).ty, lanes))
    }
}
