//! Choosing how to open one cycle.

use super::{Fault, File, Reg, RegCopy, Scratch};
use crate::{CopyId, Opening};

/// Keeps a value that is in a register from being read back out of storage, which saves an instruction but is slower.
const LAST_RESORT: usize = usize::MAX / 2;

#[derive(Clone, Copy)]
pub(super) enum Plan {
    Swaps,
    /// Overwrite the member at `start` first, its old value being in `holder`, and go round.
    Moves {
        start: usize,
        holder: Reg,
        opening: Opening,
    },
}

pub(super) struct Cycle<'a> {
    pub copies: &'a [RegCopy],
    /// Each member reads the destination of the next.
    pub members: &'a [CopyId],
    pub scratch: &'a Scratch,
}

impl Cycle<'_> {
    /// GPRs go through scratch if there is any, the other arithmetic files are swapped, and storage needs scratch.
    pub fn classic_plan(&self) -> Option<Plan> {
        let scratch = self.scratch.first_gpr();
        if self.can_swap() && (scratch.is_none() || self.dst(0).file != File::Gpr) {
            return Some(Plan::Swaps);
        }
        // The original starts at the first member. Only a cycle across files can fail there and work elsewhere.
        let (holder, relays) = (scratch?, self.relays());
        let start = (0..self.members.len()).find(|&start| self.price(start, holder, true, relays).is_some())?;
        Some(Plan::Moves { start, holder, opening: Opening::Save })
    }

    /// Prices every way in, the classic one among them, so the result is never worse.
    pub fn cheapest_plan(&self, fan_outs: &[Option<CopyId>]) -> Option<Plan> {
        let relays = self.relays();
        let mut best = None;
        let mut offer = |price: usize, plan: Plan| {
            if best.is_none_or(|(lowest, _)| price < lowest) {
                best = Some((price, plan));
            }
        };
        for (start, member) in self.members.iter().enumerate() {
            let home = self.dst(start).file;
            let fan_out = fan_outs[member.index()].map(|id| (self.copies[id.index()].dst, Opening::FanOut(id)));
            let free = self.scratch.first_gpr().into_iter().chain(self.scratch.spares.iter().copied());
            for (holder, opening) in fan_out.into_iter().chain(free.map(|reg| (reg, Opening::Save))) {
                if let Some(price) = self.price(start, holder, opening == Opening::Save, relays) {
                    let penalty = if holder.file.is_storage() && !home.is_storage() { LAST_RESORT } else { 0 };
                    offer(price + penalty, Plan::Moves { start, holder, opening });
                }
            }
        }
        if self.can_swap() {
            offer(3 * (self.members.len() - 1), Plan::Swaps);
        }
        best.map(|(_, plan)| plan)
    }

    /// What is missing when no plan exists.
    pub fn shortage(&self) -> Fault {
        Fault::CycleNeedsScratch(if self.relays() > 1 { 2 } else { 1 })
    }

    /// The number of moves when the old value of the member at `start` waits in `holder`, if they can be encoded.
    fn price(&self, start: usize, holder: Reg, save: bool, relays: usize) -> Option<usize> {
        let length = self.members.len();
        let value = self.dst(start);
        let reader = self.dst(if start == 0 { length - 1 } else { start - 1 }).file;
        let saving = if save { holder.file.moves_from(value.into())? } else { 0 } as usize;
        let closing = reader.moves_from(holder.into())? as usize;
        let other_relays = relays - usize::from(!reader.accepts(value.into()));
        let needs_relay = other_relays > 0 || saving > 1 || closing > 1;
        (!needs_relay || self.scratch.relay_beside(holder).is_some())
            .then_some(saving + (length - 1) + other_relays + closing)
    }

    /// How many members have no direct move.
    fn relays(&self) -> usize {
        self.members.iter().map(|id| self.copies[id.index()]).filter(|copy| !copy.dst.file.accepts(copy.src)).count()
    }

    fn can_swap(&self) -> bool {
        let file = self.dst(0).file;
        !file.is_storage() && self.members.iter().all(|id| self.copies[id.index()].dst.file == file)
    }

    fn dst(&self, position: usize) -> Reg {
        self.copies[self.members[position].index()].dst
    }
}
