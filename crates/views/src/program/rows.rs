//! The rows of one round: a label or a line of code each, picked out of the drafts of all rounds.

use std::ops::Range;
use std::rc::Rc;

use regscope_classic::{Content, Drafts, Errand, NodeId, Side, Transfer, slot_name};
use regscope_ir::{Access, BlockId, Cause, InstrId, Type, ValueId};

use super::Run;

pub(super) struct Rows {
    pub round: u32,
    drafts: Rc<Drafts>,
    /// The draft row that each is.
    kept: Vec<u32>,
    /// For each draft row, and for the end, how many rows come before it.
    ranks: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Row {
    Label(BlockId),
    Instr(InstrId),
    /// Spill code, for this value.
    Added(ValueId, Errand, Cause),
}

impl Rows {
    pub fn new(drafts: Rc<Drafts>, round: u32) -> Self {
        let total = drafts.rows.len();
        let (mut kept, mut ranks, mut count) = (vec![0; total + 1], vec![0; total + 1], 0);
        // Which rows a round has is too random to predict, so they are picked out without a branch.
        for (index, row) in drafts.rows.iter().enumerate() {
            let Range { start, end } = row.rounds;
            (kept[count], ranks[index]) = (index as u32, count as u32);
            count += usize::from((start <= round) & (round < end));
        }
        ranks[total] = count as u32;
        kept.truncate(count);
        Self { round, drafts, kept, ranks }
    }

    pub fn len(&self) -> usize {
        self.kept.len()
    }

    /// The first row at or after a draft row.
    pub fn rank(&self, draft: u32) -> u32 {
        self.ranks[draft as usize]
    }

    pub fn draft(&self, row: u32) -> Option<u32> {
        self.kept.get(row as usize).copied()
    }

    fn content(&self, row: u32) -> Option<Content> {
        Some(self.drafts.rows[self.draft(row)? as usize].content)
    }

    /// The rows of a block, its label first.
    pub fn of_block(&self, block: BlockId) -> Range<u32> {
        let drafts = self.drafts.touches.rows_of(block);
        self.rank(drafts.start)..self.rank(drafts.end)
    }

    pub fn block_at(&self, row: u32) -> BlockId {
        self.drafts.touches.block_at(self.kept[(row as usize).min(self.len() - 1)])
    }

    pub fn at(&self, run: &Run, row: u32) -> Option<Row> {
        Some(match self.content(row)? {
            Content::Label(block) => Row::Label(block),
            Content::Instr(row) => Row::Instr(run.compiled.timeline.order[row as usize]),
            Content::Transfer(index) => {
                let transfer = &run.compiled.transfers[index as usize];
                let (errand, cause) = run.compiled.errand(transfer, self.round)?;
                Row::Added(transfer.value, errand, cause)
            }
        })
    }

    /// An instruction has no row in a round that recomputes its result wherever that is read.
    pub fn of_instr(&self, run: &Run, instr: InstrId) -> Option<u32> {
        Some(self.rank(self.drafts.row_of(instr))).filter(|&row| self.at(run, row) == Some(Row::Instr(instr)))
    }

    /// The nodes that a row reads or writes.
    pub fn touches<'a>(&'a self, run: &'a Run, row: u32) -> impl Iterator<Item = &'a regscope_analysis::Touch> {
        let touches = self.draft(row).map_or(&[][..], |draft| self.drafts.touches.of_row(draft));
        touches.iter().filter(|touch| run.compiled.nodes[NodeId(touch.value.0)].rounds.contains(&self.round))
    }

    /// Whether a row is one of the program's own instructions.
    pub fn is_instr(&self, row: u32) -> bool {
        matches!(self.content(row), Some(Content::Instr(_)))
    }

    /// The row of the timeline that a row is or serves. A label stands for the next, if there is one.
    pub fn timeline_row(&self, run: &Run, row: u32) -> Option<u32> {
        let own = |row: u32| if let Content::Instr(own) = self.content(row)? { Some(own) } else { None };
        let before = || (0..row.min(self.len() as u32)).rev().find_map(own);
        match self.content(row) {
            Some(Content::Transfer(index)) if run.compiled.transfers[index as usize].side >= Side::Drain => before(),
            _ => (row..self.len() as u32).find_map(own).or_else(before),
        }
    }

    /// The instruction of the program that a row is or serves.
    pub fn instr_near(&self, run: &Run, row: u32) -> Option<InstrId> {
        Some(run.compiled.timeline.order[self.timeline_row(run, row)? as usize])
    }

    /// "line 7", "the store at line 7" or "the top of loop".
    pub fn name(&self, run: &Run, row: u32) -> String {
        let added = match self.at(run, row) {
            Some(Row::Label(_)) => None,
            Some(Row::Added(_, Errand::Store(_), _)) => Some("the store at "),
            Some(Row::Added(_, Errand::Reload(_), _)) => Some("the reload at "),
            _ => Some(""),
        };
        match added.zip(self.instr_near(run, row)) {
            Some((added, instr)) => format!("{added}{}", run.locate(instr)),
            None => format!("the top of {}", run.program.block(self.block_at(row)).name),
        }
    }

    /// A line of code, with its values marked as in a sentence.
    pub fn text(&self, run: &Run, row: u32, with_types: bool) -> String {
        let (program, compiled) = (&run.program, &run.compiled);
        let name = |node: NodeId, access: &Access, is_result: bool| {
            let ty = program.value(access.value).ty;
            let ty = if with_types && is_result && ty != Type::WORD { format!(":{ty}") } else { String::new() };
            format!("{}{ty}{}", run.mention(node), program.lanes_suffix(access))
        };
        let transfer = match self.content(row) {
            Some(Content::Instr(row)) => return self.drafts.instr_text(program, compiled, (row, self.round), &name),
            Some(Content::Transfer(index)) => &compiled.transfers[index as usize],
            _ => return String::new(),
        };
        let &Transfer { value, mask, .. } = transfer;
        let access = &Access::of_bytes(value, program.value(value).ty, mask);
        match compiled.errand(transfer, self.round).map(|(errand, _)| errand) {
            Some(Errand::Store(from)) => format!("spill {}", name(from, access, false)),
            Some(Errand::Reload(to)) => format!("{} = fill {}", name(to, access, true), slot_name(program, value)),
            Some(Errand::Move { to, from }) => {
                format!("{} = mov {}", name(to, access, true), name(from, access, false))
            }
            Some(Errand::Recompute(to)) if let Some(recipe) = compiled.timeline.recipe(value) => {
                let text = program.instr_text(program.instr(recipe), &[], &mut |_| name(to, access, true));
                text.trim_start_matches("+ ").into()
            }
            _ => String::new(),
        }
    }
}
