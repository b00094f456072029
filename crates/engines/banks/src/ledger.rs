//! Who holds each dword: what the bitmaps do not record, and what it takes to notice a misuse.

use std::ops::Range;

use regscope_trace::Replay;

use crate::{Allocator, Flag, Hardware, MAX_REGISTERS, OpId, Outcome, Place, Reg, Script};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Op(OpId),
    /// A dump names no owners, so what it shows as taken in each register or flag counts as one allocation.
    DumpedRegister(Reg),
    DumpedFlag(Flag),
}

/// An operation that nGEN lets through, though it is almost surely a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// Some of what was claimed already had this holder.
    ClaimsTaken(Holder),
    /// Some of what was released was already free.
    ReleasesFree,
    /// An allocation was released by name, but some of its place has since gone to this holder.
    ReleasesAnother(Holder),
    /// The place reaches past the register count. A release there makes it available all the same.
    BeyondCount,
    /// The register count was lowered onto this holder.
    CutsOff(Holder),
}

/// A cell for each dword of the widest register file, then one for each flag.
const ROW: usize = 16;
const FLAG_CELLS: usize = MAX_REGISTERS as usize * ROW;
/// A cell holds an operation's number, or one of these.
const NOBODY: u32 = u32::MAX;
const DUMP: u32 = u32::MAX - 1;

/// An allocator with the holder of every taken dword and flag. Of two claims on one dword, the later holds it.
#[derive(Clone, Debug)]
pub struct Ledger {
    allocator: Allocator,
    cells: Vec<u32>,
    next: OpId,
}

impl Ledger {
    /// The state before the first operation of `script`.
    pub fn new(script: &Script) -> Self {
        Self { allocator: script.start(), cells: vec![NOBODY; FLAG_CELLS + ROW], next: OpId(0) }
    }

    pub fn allocator(&self) -> &Allocator {
        &self.allocator
    }

    /// The holder of each dword of `place`, or of the flag, in order.
    pub fn holders(&self, place: Place) -> impl Iterator<Item = Option<Holder>> {
        cells_of(place, self.allocator.hardware()).flatten().map(|cell| match self.cells[cell] {
            NOBODY => None,
            DUMP if cell < FLAG_CELLS => Some(Holder::DumpedRegister(Reg::new(cell / ROW))),
            DUMP => Some(Holder::DumpedFlag(Flag::new(cell - FLAG_CELLS))),
            op => Some(Holder::Op(OpId(op))),
        })
    }

    /// Tells how many dwords or flags a holder has.
    pub(crate) fn sizes(&self) -> impl Fn(Holder) -> usize {
        let mut sorted: Vec<_> = self.cells.iter().copied().filter(|&cell| cell < DUMP).collect();
        sorted.sort_unstable();
        move |holder| match holder {
            Holder::Op(OpId(op)) => {
                sorted.partition_point(|&cell| cell <= op) - sorted.partition_point(|&cell| cell < op)
            }
            Holder::DumpedRegister(reg) => {
                self.holders(Place::register(reg)).filter(|&cell| cell == Some(holder)).count()
            }
            Holder::DumpedFlag(_) => 1,
        }
    }

    /// What would be wrong with `outcome` as the next operation's.
    pub fn misuse(&self, outcome: &Outcome) -> Option<Misuse> {
        let count = self.allocator.register_count();
        let beyond = |place: Place| place.registers().next_back().is_some_and(|last| last >= count as usize);
        match *outcome {
            Outcome::Took(place) | Outcome::Freed { place, .. } if beyond(place) => Some(Misuse::BeyondCount),
            Outcome::Took(place) if self.allocator.is_free(place) => None,
            Outcome::Took(place) => self.holders(place).flatten().next().map(Misuse::ClaimsTaken),
            Outcome::Freed { place, taker } => {
                let is_another = |holder: &Holder| taker.is_some_and(|taker| *holder != Holder::Op(taker));
                match self.holders(place).flatten().find(is_another) {
                    Some(holder) => Some(Misuse::ReleasesAnother(holder)),
                    None => self.is_partly_free(place).then_some(Misuse::ReleasesFree),
                }
            }
            Outcome::Resized(new) if new < count => self.holders(from(new)).flatten().next().map(Misuse::CutsOff),
            _ => None,
        }
    }

    /// What a dump holds is released by its register's number, so the free rest of such a register does not count.
    fn is_partly_free(&self, place: Place) -> bool {
        cells_of(place, self.allocator.hardware())
            .any(|row| self.cells[row.clone()].contains(&NOBODY) && !self.cells[row].contains(&DUMP))
    }

    /// Plays the next operation's outcome, and calls `lost` with an operation and a number of dwords or flags each
    /// time that some are taken from it.
    pub fn record(&mut self, outcome: &Outcome, lost: &mut dyn FnMut(OpId, u32)) {
        let count = self.allocator.register_count();
        self.allocator.commit(outcome);
        match *outcome {
            Outcome::Took(place) => self.hand_over(place, self.next.0, lost),
            Outcome::Freed { place, .. } => self.hand_over(place, NOBODY, lost),
            Outcome::Resized(new) if new < count => self.hand_over(from(new), NOBODY, lost),
            Outcome::Resized(new) => self.hand_over(Place::Range { first: Reg(count), len: new - count }, NOBODY, lost),
            Outcome::Loaded(_) => self.adopt_dump(lost),
            Outcome::Nothing | Outcome::Refused | Outcome::Counted(_) => {}
        }
        self.next.0 += 1;
    }

    fn hand_over(&mut self, place: Place, holder: u32, lost: &mut dyn FnMut(OpId, u32)) {
        for cells in cells_of(place, self.allocator.hardware()) {
            let cells = &mut self.cells[cells];
            for run in cells.chunk_by(|a, b| a == b).filter(|run| run[0] < DUMP) {
                lost(OpId(run[0]), run.len() as u32);
            }
            cells.fill(holder);
        }
    }

    fn adopt_dump(&mut self, lost: &mut dyn FnMut(OpId, u32)) {
        let hardware = self.allocator.hardware();
        self.hand_over(from(0), NOBODY, lost);
        for reg in (0..self.allocator.register_count()).map(Reg) {
            let free = self.allocator.free_dwords(reg);
            for dword in (0..hardware.register_dwords() as usize).filter(|dword| free >> dword & 1 == 0) {
                self.cells[reg.index() * ROW + dword] = DUMP;
            }
        }
        for flag in (0..hardware.flags()).map(|flag| Place::Flag(Flag(flag))) {
            self.hand_over(flag, if self.allocator.is_free(flag) { NOBODY } else { DUMP }, lost);
        }
    }
}

impl Replay<Outcome> for Ledger {
    fn apply(&mut self, outcome: &Outcome) {
        self.record(outcome, &mut |_, _| {});
    }
}

/// Every register from `first` up.
fn from(first: u32) -> Place {
    Place::Range { first: Reg(first), len: MAX_REGISTERS }
}

fn cells_of(place: Place, hardware: Hardware) -> impl Iterator<Item = Range<usize>> {
    let (rows, columns) = match place {
        Place::Flag(flag) if place.exists_on(hardware) => {
            (FLAG_CELLS / ROW..FLAG_CELLS / ROW + 1, flag.index()..flag.index() + 1)
        }
        _ => (place.registers(), place.dwords(hardware)),
    };
    rows.map(move |row| row * ROW + columns.start..row * ROW + columns.end)
}
