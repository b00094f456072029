//! Why a request failed, and the least that would have to go for it to succeed.

use regscope_trace::Untraced;

use crate::{Allocator, Flag, Holder, Ledger, Place, Pool, Reg, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Less is free than was asked for.
    TooFew,
    /// Enough is free, but not side by side.
    Fragmentation,
    /// It would fit but for its bank, bundle or group.
    Constraint,
    /// It would fit but for registers that are only partly used.
    StraySubregisters,
}

/// A smallest set of allocations whose release lets a request succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    pub release: Vec<Holder>,
    /// The place that this opens.
    pub place: Place,
}

impl Allocator {
    /// Why `request` fails, given that it does.
    pub fn cause(&self, request: Request) -> Cause {
        let fits = |allocator: &Self, request| allocator.find(request, &mut Untraced).is_some();
        let anywhere = request.unconstrained();
        let registers = || (0..self.register_count()).map(Reg);
        let empty = Self::with_registers(self.hardware(), self.register_count());
        if fits(self, anywhere) || (fits(&empty, anywhere) && !fits(&empty, request)) {
            return Cause::Constraint;
        }
        let free_dwords: u32 = registers().map(|reg| self.free_dwords(reg).count_ones()).sum();
        match request {
            Request::Range { len, .. } => {
                let mut swept = self.clone();
                registers()
                    .filter(|&reg| self.free_dwords(reg) != 0)
                    .for_each(|reg| swept.release(Place::register(reg)));
                if fits(&swept, anywhere) {
                    Cause::StraySubregisters
                } else if self.count(Pool::Whole) >= len {
                    Cause::Fragmentation
                } else if free_dwords / self.hardware().register_dwords() >= len {
                    Cause::StraySubregisters
                } else {
                    Cause::TooFew
                }
            }
            Request::Sub { ty, .. } if free_dwords >= ty.dwords() => Cause::Fragmentation,
            Request::Sub { .. } | Request::Flag => Cause::TooFew,
        }
    }

    /// Every place below the count that meets the constraints of `request`, free or not, lowest first.
    pub fn eligible_places(&self, request: Request) -> Vec<Place> {
        let (hardware, count) = (self.hardware(), self.register_count());
        let mut places = Vec::new();
        match request {
            Request::Range { len, base, group } => {
                let mut run = 0;
                for end in 1..=count {
                    run = if group.contains(hardware.locate(Reg(end - 1))) { run + 1 } else { 0 };
                    if run >= len && base.contains(hardware.locate(Reg(end - len))) {
                        places.push(Place::Range { first: Reg(end - len), len });
                    }
                }
            }
            Request::Sub { ty, bundles } => {
                for reg in (0..count).map(Reg).filter(|&reg| bundles.contains(hardware.locate(reg))) {
                    for dword in (0..hardware.register_dwords()).step_by(ty.dwords() as usize) {
                        places.push(Place::Sub { reg, offset: dword * 4 / ty.bytes(), ty });
                    }
                }
            }
            Request::Flag => places.extend((0..hardware.flags()).map(|flag| Place::Flag(Flag(flag)))),
        }
        places
    }
}

impl Ledger {
    /// `None` when even an empty register file could not meet the request.
    ///
    /// A release helps only by clearing some eligible place of all its holders, so the place with the fewest gives a
    /// smallest set. Ties go to the set that holds the least, then to the lowest place.
    pub fn remedy(&self, request: Request) -> Option<Remedy> {
        let size_of = self.sizes();
        let mut best: Option<((usize, usize), Remedy)> = None;
        let mut release = Vec::new();
        for place in self.allocator().eligible_places(request) {
            let most = best.as_ref().map_or(usize::MAX, |&((holders, _), _)| holders);
            release.clear();
            for holder in self.holders(place).flatten() {
                if !release.iter().rev().any(|known| *known == holder) {
                    release.push(holder);
                    if release.len() > most {
                        break;
                    }
                }
            }
            let cost = (release.len(), release.iter().map(|&holder| size_of(holder)).sum());
            if best.as_ref().is_none_or(|&(least, _)| cost < least) {
                best = Some((cost, Remedy { release: release.clone(), place }));
            }
        }
        best.map(|(_, remedy)| remedy)
    }
}
