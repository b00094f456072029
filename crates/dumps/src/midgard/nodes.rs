//! What the instructions imply about each node: its size, its class and its shape.

use regscope_ir::{ClassKind, MIDGARD, Mask, Place, RegClass, Shape, byte_span};

use super::instruction::{Instruction, Role};
use super::landmarks::has;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub number: u32,
    pub written: Mask,
    pub read: Mask,
    /// The narrowest lane that it is written or read in.
    pub lane_bytes: u32,
    pub class: Option<RegClass>,
    pub fixed: Option<Place>,
    /// Whether every write is marked so. Mesa marks all that shares a bundle with a branch, which takes in most values
    /// that a loop carries; to ban them all can leave no allocation.
    pub no_spill: bool,
    align: u32,
    has_halves: bool,
    is_whole_register: bool,
}

/// In order of number.
pub(super) struct Nodes(pub Vec<Node>);

/// Where a writeout wants its destination, and then each of its sources: r1.w; r0, r1.z, r1.x and r1.y.
const WRITEOUT_BYTES: [i32; 5] = [28, 0, 24, 16, 20];

impl Nodes {
    pub fn of(instructions: &[Instruction]) -> Self {
        let operands = instructions.iter().flat_map(|each| each.sources.iter().chain([&each.dest]));
        let mut numbers: Vec<u32> = operands.filter_map(|operand| operand.node()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut nodes = Self(numbers.into_iter().map(Node::new).collect());
        for instruction in instructions {
            for (slot, operand) in [&instruction.dest].into_iter().chain(&instruction.sources).enumerate() {
                let Some(index) = operand.node().and_then(|number| nodes.index(number)) else { continue };
                let node = &mut nodes.0[index];
                node.lane_bytes = node.lane_bytes.min(operand.lane_bytes);
                node.has_halves |= operand.lane_bytes == 2 && instruction.dest.node().is_some();
                node.is_whole_register |= has(instruction.op, "CUBEMAP") || has(instruction.op, "PERSPECTIVE");
                match (instruction.role, slot) {
                    (Role::Writeout, _) => {
                        node.fixed = Some(Place { class: RegClass::GENERAL, byte: WRITEOUT_BYTES[slot] })
                    }
                    (Role::Texture, 0) => node.class = MIDGARD.class_of(ClassKind::TextureResults),
                    (Role::Texture, _) => node.class = MIDGARD.class_of(ClassKind::TextureOperands),
                    (Role::LoadStore, 1..) => node.class = MIDGARD.class_of(ClassKind::MemoryOperands),
                    _ => {}
                }
                if slot == 0 { node.write(instruction) } else { node.read |= operand.mask() }
            }
        }
        nodes
    }

    pub fn index(&self, number: u32) -> Option<usize> {
        self.0.binary_search_by_key(&number, |node| node.number).ok()
    }

    pub fn get(&self, number: u32) -> Option<&Node> {
        self.index(number).map(|index| &self.0[index])
    }

    pub fn written(&self, number: u32) -> Mask {
        self.get(number).map_or(0, |node| node.written)
    }

    /// A number above all that are in use.
    pub fn end(&self) -> u32 {
        self.0.last().map_or(0, |node| node.number + 1)
    }
}

impl Node {
    fn new(number: u32) -> Self {
        Self {
            number,
            written: 0,
            read: 0,
            lane_bytes: 8,
            class: None,
            fixed: None,
            no_spill: false,
            align: 0,
            has_halves: false,
            is_whole_register: false,
        }
    }

    fn write(&mut self, instruction: &Instruction) {
        let align = match instruction.dest.lane_bytes {
            _ if has(instruction.op, "CSEL.vector") => 16,
            1 => 8,
            bytes if instruction.role == Role::LoadStore => bytes.max(4),
            bytes => bytes,
        };
        self.align = self.align.max(align);
        self.no_spill = instruction.no_spill && (self.no_spill || self.written == 0);
        self.written |= instruction.dest.mask();
    }

    /// As Mesa sets it up: 16-bit values stay in one half of a register, and a node that nothing writes has no length.
    pub fn shape(&self) -> Shape {
        let len = match self.written {
            _ if self.is_whole_register => 16,
            0 => 0,
            written => byte_span(written).end,
        };
        let align = if self.align == 0 { 4 } else { self.align };
        Shape { align, bound: if self.has_halves && len.max(align) <= 8 { 8 } else { 16 }, len }
    }

    pub fn lane_count(&self) -> u32 {
        byte_span(self.written | self.read | 1).end.max(self.shape().len).div_ceil(self.lane_bytes)
    }

    /// As Mesa prints it.
    pub fn name(&self) -> String {
        format!("{}{}", if self.number % 2 == 1 { "r" } else { "" }, self.number / 2)
    }
}
