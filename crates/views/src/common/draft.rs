//! The code of every round at once.
//!
//! A *round* is one state of the code between the program and the result. A live range's reads and writes do not change
//! while it exists, so one list holds every row that any round has, spill code included, and a round is a filter over it.

use std::ops::{Index, Range};

use regscope_analysis::Touches;
use regscope_ir::{Access, BlockId, Cause, InstrId, Mask, Program, RegClass, ValueId};

regscope_trace::index_type!(
    /// Something that needs a register: a value, a part of its life, or a temporary that stands in for it.
    pub RangeId
);

impl RangeId {
    /// A draft's first live ranges are the program's values, whole and in order.
    pub fn of(value: ValueId) -> Self {
        Self(value.0)
    }
}

pub struct LiveRange {
    /// With its `%`.
    pub name: String,
    /// `None` for registers that an instruction reserves.
    pub value: Option<ValueId>,
    pub class: RegClass,
    /// The rounds that have it.
    pub rounds: Range<u32>,
    /// Whether it is in a special class, and a later round moves it to the general one.
    pub is_arriving: bool,
}

impl Index<RangeId> for Vec<LiveRange> {
    type Output = LiveRange;

    fn index(&self, range: RangeId) -> &LiveRange {
        &self.as_slice()[range.index()]
    }
}

pub struct DraftRow {
    /// The rounds that have it.
    pub rounds: Range<u32>,
    pub content: RowContent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowContent {
    Label(BlockId),
    Instr(InstrId),
    /// A line that [`Rewrites::added`] knows by this index. It serves the instruction before it, or the one after.
    Added {
        index: u32,
        serves_previous: bool,
    },
}

/// A line of spill code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Added {
    pub value: ValueId,
    pub mask: Mask,
    pub op: SpillOp,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillOp {
    Store(RangeId),
    Reload(RangeId),
    Move {
        to: RangeId,
        from: RangeId,
    },
    /// Runs this instruction again.
    Recompute(RangeId, InstrId),
}

/// Names an access, given the live range that serves it and whether it is a result.
pub type NameAccess<'a> = dyn Fn(RangeId, &Access, bool) -> String + 'a;

/// What a row says in a round. It is worked out only for the rows on screen.
pub trait Rewrites {
    fn added(&self, index: u32, round: u32) -> Option<Added>;

    fn instr_text(&self, program: &Program, instr: InstrId, round: u32, name: &NameAccess) -> String;
}

pub struct Draft {
    pub rounds: u32,
    pub ranges: Vec<LiveRange>,
    /// In the scheduled order, each block's label first.
    pub rows: Vec<DraftRow>,
    /// Of the same rows. Masks count from the start of a range's value.
    pub touches: Touches<RangeId>,
    /// From which round on how many registers of the budget are open, where that is not all of them.
    pub open_registers: Vec<(u32, u32)>,
    pub rewrites: Box<dyn Rewrites>,
}

impl Draft {
    pub(super) fn validate(&self, program: &Program) {
        debug_assert_eq!(self.rows.len(), self.touches.row_count());
        debug_assert_eq!(self.ranges.len(), self.touches.variable_count());
        debug_assert!(
            (0..program.values.len()).map(ValueId::new).all(|id| self.ranges[RangeId::of(id)].value == Some(id)),
            "the first live ranges are the values"
        );
    }
}

/// What a value is called while it is in memory.
pub(super) fn slot_name(program: &Program, value: ValueId) -> String {
    format!("slot({})", program.value(value).name)
}
