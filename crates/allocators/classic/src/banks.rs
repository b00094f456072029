//! Bank conflicts on Intel: the three sources of one instruction should not wait for each other.

use regscope_banks::{Hardware, Opcode, Reg};
use regscope_ir::{Instr, OpKind, Operand, Place, RegClass, byte_span};
use regscope_lcra::NodeId;

use crate::allocation::Allocation;
use crate::timeline::Role;

/// How many free starts are looked at. Banks alternate at least every second register.
const STARTS_TRIED: usize = 6;

/// Whether a three-source instruction has a conflict, given the place of its nth read if that is known.
pub(crate) fn has_conflict(hardware: Hardware, instr: &Instr, place: impl Fn(usize) -> Option<Place>) -> bool {
    let (OpKind::Arithmetic, [a, b, c]) = (instr.kind, &instr.operands[..]) else { return false };
    let mut reads = 0..;
    let sources = [a, b, c].map(|operand| {
        let access = operand.access()?;
        let place = place(reads.next()?)
            .filter(|place| place.class == RegClass::GENERAL && matches!(operand, Operand::Value(_)))?;
        Some(Reg((place.byte + byte_span(access.mask).start as i32).max(0) as u32 / 4))
    });
    hardware.conflict(Opcode::Mad, sources).any()
}

impl Allocation<'_> {
    /// A free start with fewer conflicts than `first`, which first fit has just found. It never costs a thread.
    pub fn other_bank(&mut self, node: NodeId, first: u32) -> Option<u32> {
        let (target, len) = (self.job.program.target, self.nodes[node].shape.len);
        let threads = |byte: u32| target.threads((byte + len).div_ceil(4));
        let (mut byte, mut best) = (first, (self.conflicts(node, first), None));
        for _ in 1..STARTS_TRIED {
            if best.0 == 0 {
                break;
            }
            let Some(next) = self.placer.next_fit(&self.nodes, node, byte) else { break };
            byte = next;
            let conflicts = self.conflicts(node, byte);
            if conflicts < best.0 && threads(byte) == threads(first) {
                best = (conflicts, Some(byte));
            }
        }
        best.1
    }

    /// How many instructions would have a conflict with the placed nodes if `node` were at `byte`.
    fn conflicts(&self, node: NodeId, byte: u32) -> usize {
        let (program, timeline, nodes) = (self.job.program, self.timeline, &self.nodes);
        let Some(hardware) = program.target.banks else { return 0 };
        let conflicts = |&&index: &&u32| {
            let used = timeline.uses[index as usize];
            used.role == Role::Read
                && has_conflict(hardware, timeline.instr(program, used.row), |read| {
                    match self.use_nodes[timeline.rows[used.row as usize].first_use as usize + read] {
                        source if source == node => {
                            Some(Place { class: nodes[node].class, byte: byte as i32 - i32::from(nodes[node].offset) })
                        }
                        source => self.placer.byte(source).map(|_| self.placer.place(nodes, source)),
                    }
                })
        };
        nodes.uses(node).iter().filter(conflicts).count()
    }
}
