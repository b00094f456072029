//! Bank conflicts on Intel: the three sources of one instruction should not wait for each other.

use regscope_ir::Place;
use regscope_lcra::NodeId;
use regscope_pipeline::has_bank_conflict;

use crate::allocation::Allocation;
use crate::timeline::Role;

/// How many free starts are looked at. Banks alternate at least every second register.
const STARTS_TRIED: usize = 6;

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
                && has_bank_conflict(hardware, timeline.instr(program, used.row), |read| {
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
