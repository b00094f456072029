//! The allocator's rounds as the common views take them. Each node is a live range, under the same number.

use std::rc::Rc;

use regscope_analysis::Touches;
use regscope_classic::{Compiled, Content, Drafts, Node, NodeId, NodeKind, Side, SpillCode};
use regscope_ir::{InstrId, Program, RegClass};

use crate::common::{Added, Draft, DraftRow, LiveRange, NameAccess, RangeId, Rewrites, RowContent, SpillOp};

pub(super) fn range_of(node: NodeId) -> RangeId {
    RangeId::new(node.index())
}

pub(super) fn node_of(range: RangeId) -> NodeId {
    NodeId::new(range.index())
}

struct Rounds {
    compiled: Rc<Compiled>,
    drafts: Rc<Drafts>,
}

impl Rewrites for Rounds {
    fn added(&self, index: u32, round: u32) -> Option<Added> {
        let transfer = &self.compiled.transfers[index as usize];
        let (spill_code, cause) = self.compiled.spill_code(transfer, round)?;
        let op = match spill_code {
            SpillCode::Store(from) => SpillOp::Store(range_of(from)),
            SpillCode::Reload(to) => SpillOp::Reload(range_of(to)),
            SpillCode::Move { to, from } => SpillOp::Move { to: range_of(to), from: range_of(from) },
            SpillCode::Recompute(to) => {
                SpillOp::Recompute(range_of(to), self.compiled.timeline.recipe(transfer.value)?)
            }
        };
        Some(Added { value: transfer.value, mask: transfer.mask, op, cause })
    }

    fn instr_text(&self, program: &Program, instr: InstrId, round: u32, name: &NameAccess) -> String {
        let Content::Instr(row) = self.drafts.rows[self.drafts.row_of(instr) as usize].content else {
            unreachable!("an instruction's row holds it")
        };
        let name = |node, access: &_, is_result| name(range_of(node), access, is_result);
        self.drafts.instr_text(program, &self.compiled, (row, round), &name)
    }
}

/// Takes the touches out of `drafts`.
pub(super) fn of(program: &Program, compiled: Rc<Compiled>, mut drafts: Drafts) -> (Draft, Rc<Drafts>) {
    let nodes = &compiled.nodes;
    let range = |(name, id): (String, NodeId)| {
        let node: &Node = &nodes[id];
        let value = Some(node.value).filter(|_| node.kind != NodeKind::Clobber);
        let is_demoted = node.successor.is_some_and(|successor| nodes[successor].class == RegClass::GENERAL);
        LiveRange {
            name: if value.is_some() { format!("%{name}") } else { name },
            value,
            class: node.class,
            rounds: node.rounds.clone(),
            is_arriving: node.class.is_special() && is_demoted,
        }
    };
    let row = |row: &regscope_classic::DraftRow| DraftRow {
        rounds: row.rounds.clone(),
        content: match row.content {
            Content::Label(block) => RowContent::Label(block),
            Content::Instr(row) => RowContent::Instr(compiled.timeline.order[row as usize]),
            Content::Transfer(index) => {
                RowContent::Added { index, serves_previous: compiled.transfers[index as usize].side >= Side::Drain }
            }
        },
    };
    let touches: Touches<RangeId> = std::mem::replace(&mut drafts.touches, Touches::new(0)).renamed(range_of);
    let drafts = Rc::new(drafts);
    let draft = Draft {
        rounds: compiled.rounds,
        ranges: compiled.node_names(program).into_iter().zip(nodes.ids()).map(range).collect(),
        rows: drafts.rows.iter().map(row).collect(),
        touches,
        open_registers: compiled.growth.clone(),
        rewrites: Box::new(Rounds { compiled, drafts: drafts.clone() }),
    };
    (draft, drafts)
}
