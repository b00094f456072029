//! The decisions that the passes report.

use crate::{Id, Register};

/// One place in a schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Instr(Id),
    /// A nop that pays one slot of the delay that this instruction is waiting out.
    Delay(Id),
    /// A nop that keeps this SFU instruction apart from the one before.
    Spacer(Id),
}

impl Entry {
    /// The instruction, or `None` for a nop.
    pub fn instr(self) -> Option<Id> {
        match self {
            Self::Instr(id) => Some(id),
            Self::Delay(_) | Self::Spacer(_) => None,
        }
    }
}

pub fn count_nops(entries: &[Entry]) -> u32 {
    entries.iter().filter(|entry| entry.instr().is_none()).count() as u32
}

/// Why an entry went into the schedule when it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Inputs are there from the start.
    Input,
    /// The descent from the head of the pending list ended here.
    Head { from: Id },
    /// The descent from a later entry ended here, while `waiter` had a gap to fill.
    Filler { from: Id, waiter: Id },
    /// The descent from a reader of `a0.x` ended here, while another write was blocked.
    Reader { from: Id },
    /// The descent from a safe address write ended here, while the head's own write was held back.
    Detour { from: Id },
    /// It has the longest path to the end of the block among those that are ready.
    Critical { slots_to_end: u32 },
    /// Nothing ready is urgent, and this continues the expression in hand, which keeps few values live.
    InHand,
    /// The register budget is used up, and this needs no more registers than it frees.
    Relieves { live: u32 },
    /// A meta instruction, placed just before the first instruction that uses it.
    Meta,
    /// Nothing could issue.
    Stall,
    /// The register budget is used up, and everything that is ready would add to it.
    Crowded { live: u32 },
}

/// How a value came by its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Output(u32),
    FragmentInput,
    /// The lowest free run of `size` scalars, which begins at `start`.
    LowestFree {
        start: Register,
        size: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The next entry of the schedule.
    Placed { entry: Entry, reason: Reason },
    /// The descent from `from` ended at `write`, which must wait for `owner` to give up `a0.x`.
    Blocked { from: Id, write: Id, owner: Id },
    /// `write` would deadlock if it took `a0.x` now, so `instead` goes first.
    HeldBack { from: Id, write: Id, instead: Id },
    /// No reader of `owner` is left.
    Released { owner: Id },
    /// The tuned search has made `tries` orders. If none beat classic's, the events that follow are classic's.
    Searched { tries: u32, kept_classic: bool },
    /// A value, and with it everything tied to it, has a register.
    Assigned { value: Id, rule: Rule },
}
