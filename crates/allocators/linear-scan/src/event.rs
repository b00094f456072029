use regscope_ir::{BlockId, Place, SpillId};
use regscope_pipeline::EdgeCopy;

use crate::IntervalId;

/// One decision, from the registers that are set aside to the last copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The scan line moves to the start of this interval. What follows is done for its sake, up to the next such event.
    Reached(IntervalId),
    /// It ended before the scan line, and leaves the active list.
    Expired(IntervalId),
    /// The interval's first byte goes here.
    Assigned {
        interval: IntervalId,
        start: Place,
        choice: Choice,
    },
    Spilled(SpillId),
    /// There is no room for it, and nothing left whose spill would make some.
    Failed(IntervalId),
    /// The phis of an edge became this parallel copy. Copies that change nothing are included.
    Copies {
        from: BlockId,
        to: BlockId,
        copies: Vec<EdgeCopy>,
    },
}

/// Why an interval went where it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The program says where.
    Fixed,
    /// It may not be spilled and a scan had found no room, so it was placed first, for only the points where it is live.
    Reserved,
    /// The lowest place that was free.
    Free,
    /// It shares the place of this interval of the same value, which saves a move.
    Beside(IntervalId),
    /// The spills just before made room there.
    Vacated,
    /// It is behind the scan line, and keeps the place that its value had until it was spilled.
    Inherited,
    /// The short intervals of its instruction or bundle did not fit one by one, and were placed together.
    Packed,
}

/// A decision to keep a value out of the registers, for all its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spill {
    pub interval: IntervalId,
    pub reason: Reason,
    /// Whether its instruction runs again before each read, in place of a reload.
    pub is_recomputed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The settings asked for it.
    Asked,
    /// It is the interval that the scan reached. Even the best place for it is held by `rival`, which ends no later.
    EndsLast { rival: IntervalId },
    /// It is the interval that the scan reached, and no spill of another would open a place for it.
    NoPlace,
    /// It held bytes of the place whose holders end last, which goes to the interval that the scan reached.
    Evicted,
    /// The short intervals of one instruction or bundle did not fit around it.
    Crowded,
}
