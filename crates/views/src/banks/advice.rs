//! A remedy as a `release` line that works when it is typed above the request that failed.
//!
//! A name releases the latest allocation to be given it, and the whole of that allocation's place, whoever is there now.
//! Where that is not what the remedy means, the line names places instead.

use regscope_banks::{DataType, Holder, Ledger, OpId, Place, Reg, Remedy};
use regscope_scene::Sentence;

use super::Run;
use crate::words::list;

const MOST_OWNERS_TOLD: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Release {
    Name(OpId),
    Place(Place),
}

pub(super) struct Advice {
    /// What follows `release`.
    pub operands: Vec<String>,
    pub sentence: Sentence,
}

impl Run {
    /// `ledger` is the state in which the request of `failed` was refused.
    pub(super) fn advice(&self, ledger: &Ledger, failed: OpId, remedy: &Remedy) -> Advice {
        let (mut releases, mut nameless) = (Vec::new(), Vec::new());
        for &holder in &remedy.release {
            let own = self.releases_of(ledger, failed, holder);
            if let Holder::Op(op) = holder
                && own != [Release::Name(op)]
            {
                nameless.push(op);
            }
            own.into_iter().for_each(|release| push_joined(&mut releases, release));
        }
        let spelt = |name: &dyn Fn(OpId) -> String| -> Vec<String> {
            let spell = |release: &Release| match *release {
                Release::Name(op) => name(op),
                Release::Place(place) => place.to_string(),
            };
            releases.iter().map(spell).collect()
        };
        let lead = format!("Release {}.", list(spelt(&|op| self.mention(op)).into_iter(), releases.len()));
        Advice {
            operands: spelt(&|op| self.name(op).into()),
            sentence: Sentence::new(lead, self.advice_reason(remedy, &nameless)),
        }
    }

    fn advice_reason(&self, Remedy { release, place }: &Remedy, nameless: &[OpId]) -> String {
        let mut reason = match release.len() {
            1 => format!("That alone opens {place}."),
            _ => format!("That opens {place}, and no place has fewer allocations in its way."),
        };
        if release.len() > 1 && release.iter().any(|holder| matches!(holder, Holder::DumpedRegister(_))) {
            reason += " A dump names no owners, so each of its registers counts as one.";
        }
        if !nameless.is_empty() {
            let owner = |&op: &OpId| {
                let origin =
                    format!("{} {}", if self.listing.is_json { "operation" } else { "line" }, self.number_of(op));
                match self.listing.op_names[op.index()] {
                    Some(_) => format!("the {} of {origin}", self.mention(op)),
                    None => format!("what {origin} took"),
                }
            };
            reason += &format!(" No name releases just {}.", list(nameless.iter().map(owner), MOST_OWNERS_TOLD));
        }
        reason
    }

    /// What frees all that `holder` has, and nothing of anyone else's.
    fn releases_of(&self, ledger: &Ledger, failed: OpId, holder: Holder) -> Vec<Release> {
        let place = match holder {
            Holder::Op(op) => self.place_of(op).expect("an operation that holds something took a place"),
            Holder::DumpedRegister(reg) => Place::register(reg),
            Holder::DumpedFlag(flag) => Place::Flag(flag),
        };
        let count = ledger.allocator().register_count() as usize;
        let is_unshared =
            place.registers().end <= count && ledger.holders(place).flatten().all(|other| other == holder);
        let holds_all = |place| ledger.holders(place).all(|other| other == Some(holder));
        match holder {
            Holder::Op(op) if is_unshared && self.is_named_by(op, failed) => vec![Release::Name(op)],
            Holder::Op(_) if is_unshared && holds_all(place) => vec![Release::Place(place)],
            Holder::DumpedRegister(_) | Holder::DumpedFlag(_) if is_unshared => vec![Release::Place(place)],
            _ => {
                let ty = DataType::named("ud").expect("every generation has dwords");
                let parts = |reg: Reg| match holds_all(Place::register(reg)) {
                    true => vec![Place::register(reg)],
                    false => {
                        (0..self.hardware().register_dwords()).map(|offset| Place::Sub { reg, offset, ty }).collect()
                    }
                };
                let parts = place.registers().filter(|&reg| reg < count).map(Reg::new).flat_map(parts);
                parts.filter(|&part| holds_all(part)).map(Release::Place).collect()
            }
        }
    }

    /// Whether a name stands for `op` on the line above `failed`.
    fn is_named_by(&self, op: OpId, failed: OpId) -> bool {
        self.listing.op_names[op.index()].is_some() && self.named(&self.name(op), failed.index()) == Some(op)
    }
}

/// Adds a release, as part of the last one if the two are adjacent ranges.
fn push_joined(releases: &mut Vec<Release>, release: Release) {
    match (releases.last_mut(), release) {
        (
            Some(Release::Place(Place::Range { first, len })),
            Release::Place(Place::Range { first: next, len: more }),
        ) if first.0 + *len == next.0 => *len += more,
        _ => releases.push(release),
    }
}
