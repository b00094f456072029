//! The rows of one round: a label or a line of code each, picked out of the draft of all rounds.

use std::ops::Range;
use std::rc::Rc;

use regscope_analysis::Touch;
use regscope_ir::{Access, BlockId, InstrId, Program, Type};

use super::draft::slot_name;
use super::{Added, Draft, RangeId, RowContent, Run, SpillOp};

/// Where instructions and live ranges first appear in the draft, whatever the round.
pub struct RowIndex {
    /// For each instruction, its first row.
    first_rows: Vec<u32>,
    /// For each live range, the first instruction that reads or writes it, or whose spill code does.
    first_instrs: Vec<Option<InstrId>>,
}

impl RowIndex {
    pub fn new(program: &Program, draft: &Draft) -> Self {
        let (mut first_rows, mut near) = (vec![0; program.instrs.len()], vec![None; draft.rows.len()]);
        let (mut after, mut before) = (None, None);
        for (number, row) in draft.rows.iter().enumerate().rev() {
            if let RowContent::Instr(instr) = row.content {
                (first_rows[instr.index()], after) = (number as u32, Some(instr));
            }
            near[number] = after;
        }
        for (row, near) in draft.rows.iter().zip(&mut near) {
            match row.content {
                RowContent::Instr(instr) => before = Some(instr),
                RowContent::Added { serves_previous: true, .. } => *near = before.or(*near),
                _ => *near = near.or(before),
            }
        }
        let mut first_instrs = vec![None; draft.ranges.len()];
        for (row, instr) in near.into_iter().enumerate().rev() {
            draft.touches.of_row(row as u32).iter().for_each(|touch| first_instrs[touch.value.index()] = instr);
        }
        Self { first_rows, first_instrs }
    }

    pub fn first_instr(&self, range: RangeId) -> Option<InstrId> {
        self.first_instrs[range.index()]
    }
}

pub struct Rows {
    pub round: u32,
    draft: Rc<Draft>,
    index: Rc<RowIndex>,
    /// The draft row that each is.
    kept: Vec<u32>,
    /// For each draft row, and for the end, how many rows come before it.
    ranks: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Row {
    Label(BlockId),
    Instr(InstrId),
    Added(Added),
}

impl Rows {
    pub(super) fn new(draft: Rc<Draft>, index: Rc<RowIndex>, round: u32) -> Self {
        let total = draft.rows.len();
        let (mut kept, mut ranks, mut count) = (vec![0; total + 1], vec![0; total + 1], 0);
        // Which rows a round has is too random to predict, so they are picked out without a branch.
        for (index, row) in draft.rows.iter().enumerate() {
            let Range { start, end } = row.rounds;
            (kept[count], ranks[index]) = (index as u32, count as u32);
            count += usize::from((start <= round) & (round < end));
        }
        ranks[total] = count as u32;
        kept.truncate(count);
        Self { round, draft, index, kept, ranks }
    }

    pub fn count(&self) -> usize {
        self.kept.len()
    }

    /// The first row at or after a draft row.
    pub fn rank(&self, draft: u32) -> u32 {
        self.ranks[draft as usize]
    }

    pub fn draft(&self, row: u32) -> Option<u32> {
        self.kept.get(row as usize).copied()
    }

    fn content(&self, row: u32) -> Option<RowContent> {
        Some(self.draft.rows[self.draft(row)? as usize].content)
    }

    /// The rows of a block, its label first.
    pub fn of_block(&self, block: BlockId) -> Range<u32> {
        let draft = self.draft.touches.rows_of(block);
        self.rank(draft.start)..self.rank(draft.end)
    }

    pub fn block_at(&self, row: u32) -> BlockId {
        self.draft.touches.block_at(self.kept[(row as usize).min(self.count() - 1)])
    }

    pub fn at(&self, row: u32) -> Option<Row> {
        Some(match self.content(row)? {
            RowContent::Label(block) => Row::Label(block),
            RowContent::Instr(instr) => Row::Instr(instr),
            RowContent::Added { index, .. } => Row::Added(self.draft.rewrites.added(index, self.round)?),
        })
    }

    /// An instruction has no row in a round that recomputes its result wherever that is read.
    pub fn of_instr(&self, instr: InstrId) -> Option<u32> {
        let row = self.rank(self.index.first_rows[instr.index()]);
        (self.content(row) == Some(RowContent::Instr(instr))).then_some(row)
    }

    /// The index that the draft gives a row of spill code.
    pub(super) fn added_index(&self, row: u32) -> Option<u32> {
        if let RowContent::Added { index, .. } = self.content(row)? { Some(index) } else { None }
    }

    /// The row of spill code with this index, among those on either side of `beside`.
    pub(super) fn added_beside(&self, beside: u32, index: u32) -> Option<u32> {
        let is_added = |row: &u32| self.added_index(*row).is_some();
        let mut near = (0..beside).rev().take_while(is_added).chain((beside + 1..).take_while(is_added));
        near.find(|&row| self.added_index(row) == Some(index))
    }

    /// The live ranges that a row reads or writes.
    pub fn touches(&self, row: u32) -> impl Iterator<Item = &Touch<RangeId>> {
        let touches = self.draft(row).map_or(&[][..], |draft| self.draft.touches.of_row(draft));
        touches.iter().filter(|touch| self.draft.ranges[touch.value].rounds.contains(&self.round))
    }

    /// Whether a row is one of the program's own instructions.
    pub fn is_instr(&self, row: u32) -> bool {
        matches!(self.content(row), Some(RowContent::Instr(_)))
    }

    /// The instruction of the program that a row is or serves.
    pub fn instr_near(&self, row: u32) -> Option<InstrId> {
        let own = |row: u32| if let RowContent::Instr(own) = self.content(row)? { Some(own) } else { None };
        let before = || (0..row.min(self.count() as u32)).rev().find_map(own);
        match self.content(row) {
            Some(RowContent::Added { serves_previous: true, .. }) => before(),
            _ => (row..self.count() as u32).find_map(own).or_else(before),
        }
    }

    /// "line 7", "the store at line 7" or "the top of loop".
    pub fn name(&self, run: &Run, row: u32) -> String {
        let added = match self.at(row) {
            Some(Row::Label(_)) => None,
            Some(Row::Added(Added { op: SpillOp::Store(_), .. })) => Some("the store at "),
            Some(Row::Added(Added { op: SpillOp::Reload(_), .. })) => Some("the reload at "),
            _ => Some(""),
        };
        match added.zip(self.instr_near(row)) {
            Some((added, instr)) => format!("{added}{}", run.locate(instr)),
            None => format!("the top of {}", run.program.block(self.block_at(row)).name),
        }
    }

    /// A line of code, with its values marked as in a sentence.
    pub fn text(&self, run: &Run, row: u32, with_types: bool) -> String {
        let program = &run.program;
        let name = |range: RangeId, access: &Access, is_result: bool| {
            let ty = program.value(access.value).ty;
            let ty = if with_types && is_result && ty != Type::WORD { format!(":{ty}") } else { String::new() };
            format!("{}{ty}{}", run.mention(range), program.lanes_suffix(access))
        };
        let Added { value, mask, op, .. } = match self.at(row) {
            Some(Row::Instr(instr)) => return self.draft.rewrites.instr_text(program, instr, self.round, &name),
            Some(Row::Added(added)) => added,
            _ => return String::new(),
        };
        let access = &Access::of_bytes(value, program.value(value).ty, mask);
        match op {
            SpillOp::Store(from) => format!("spill {}", name(from, access, false)),
            SpillOp::Reload(to) => format!("{} = fill {}", name(to, access, true), slot_name(program, value)),
            SpillOp::Move { to, from } => format!("{} = mov {}", name(to, access, true), name(from, access, false)),
            SpillOp::Recompute(to, instr) => {
                let text = program.instr_text(program.instr(instr), &[], &mut |_| name(to, access, true));
                text.trim_start_matches("+ ").into()
            }
        }
    }
}
