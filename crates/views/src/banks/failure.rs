//! Why a request failed and what would let it succeed, in words.

use regscope_banks::{Allocator, Cause, OpId, Place, Pool, Reg, Request};
use regscope_scene::Sentence;
use regscope_trace::Untraced;

use super::advice::Advice;
use super::run::Moment;
use super::{Run, phrases};
use crate::words::count;

pub struct Failure {
    pub op: OpId,
    pub cause: Cause,
    pub why: Sentence,
    /// The names and places to release so that it succeeds, and the place that this opens.
    pub release: Option<(Vec<String>, Place)>,
    pub remedy: Sentence,
}

impl Run {
    pub fn failures(&self) -> impl Iterator<Item = Failure> {
        self.failures.iter().filter_map(|&op| self.failure(&self.moment(self.last_step(op))))
    }

    /// The request that this moment has just refused.
    pub(super) fn refused(&self, moment: &Moment) -> Option<Request> {
        moment.finished().filter(|&op| self.is_failure(op)).and_then(|op| self.op(op).request())
    }

    pub(super) fn failure(&self, moment: &Moment) -> Option<Failure> {
        let request = self.refused(moment)?;
        let (op, cause) = (moment.op?, moment.state().cause(request));
        let (release, remedy) = match moment.remedy(request) {
            Some(remedy) => {
                let Advice { operands, sentence } = self.advice(&moment.ledger, op, remedy);
                (Some((operands, remedy.place)), sentence)
            }
            None => (
                None,
                Sentence::new("No release would help.", "The request itself has to change, or the register count."),
            ),
        };
        Some(Failure { op, cause, why: why(moment.state(), request, cause), release, remedy })
    }
}

pub(super) fn why(state: &Allocator, request: Request, cause: Cause) -> Sentence {
    let (hardware, free) = (state.hardware(), state.count(Pool::Whole));
    let are_free = |number, noun| format!("{} {} free", count(number, noun), if number == 1 { "is" } else { "are" });
    let is_partial = |&reg: &u32| ![0, state.all_dwords()].contains(&state.free_dwords(Reg(reg)));
    let partial = || (0..state.register_count()).filter(is_partial);
    let spare_dwords = partial().map(|reg| state.free_dwords(Reg(reg)).count_ones()).sum();
    let reason = match (cause, request) {
        (Cause::Constraint, _) => {
            let constraint = phrases::constraint(hardware, request);
            match state.find(request.unconstrained(), &mut Untraced) {
                Some(place) if !state.eligible_places(request).is_empty() => {
                    format!("It would fit at {place}, but no place{constraint} is free.")
                }
                _ => format!("Even an empty register file has no room for {}.", phrases::request(hardware, request)),
            }
        }
        (Cause::StraySubregisters, _) => format!(
            "They take only {} of {}, but a range needs whole registers, and the longest run of those is {}.",
            count(state.count(Pool::Partial) * hardware.register_dwords() - spare_dwords, "dword"),
            phrases::registers(partial()),
            state.largest_free_run(),
        ),
        (Cause::Fragmentation, Request::Range { len, .. }) => {
            format!(
                "{}, but it needs {len} in a row and the longest run is {}.",
                are_free(free, "register"),
                state.largest_free_run()
            )
        }
        (Cause::TooFew, Request::Range { len, .. }) => format!("It needs {len}, and {}.", are_free(free, "register")),
        (_, Request::Sub { ty, .. }) if cause == Cause::Fragmentation => {
            format!("{}, but no {} of them are adjacent and aligned.", are_free(spare_dwords, "dword"), ty.dwords())
        }
        (_, Request::Sub { ty, .. }) => {
            format!("It needs {}, and {}.", count(ty.dwords(), "dword"), are_free(spare_dwords, "dword"))
        }
        (_, Request::Flag) => format!("All {} flag sub-registers are taken.", hardware.flags()),
    };
    let lead = match cause {
        Cause::TooFew => "Too few registers.",
        Cause::Fragmentation => "Fragmentation.",
        Cause::Constraint => "The bundle constraint.",
        Cause::StraySubregisters => "Stray sub-registers.",
    };
    Sentence::new(lead, reason)
}
