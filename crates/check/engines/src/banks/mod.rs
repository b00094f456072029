//! Checks a run of a banks script against a plain set of free dwords, which uses no bitmaps and no masks.
//!
//! The allocator has one right answer to each request, so the check is that every outcome is the model's own.

mod model;

use std::fmt;

use regscope_banks::{Allocator, Op, OpId, Outcome, Script};

use model::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    /// This operation's outcome is missing or wrong.
    Outcome(OpId),
    FinalState,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Outcome(op) => write!(f, "operation {} did not give what first fit over free dwords gives", op.0 + 1),
            Self::FinalState => f.write_str("the final bitmaps are not what the operations leave"),
        }
    }
}

/// Checks the outcome of every operation, and the state `end` that they leave.
pub fn check(script: &Script, outcomes: &[Outcome], end: &Allocator) -> Result<(), Violation> {
    let mut model = Model::new(script.hardware, script.register_count);
    for (index, op) in script.ops.iter().enumerate() {
        let expected = match op {
            Op::Allocate { request, .. } => model.first_fit(*request).map_or(Outcome::Refused, Outcome::Took),
            Op::Claim(place) => Outcome::Took(*place),
            Op::Release(place) => Outcome::Freed { place: *place, taker: None },
            Op::ReleaseResult(taker) => match outcomes[..index].get(taker.index()) {
                Some(&Outcome::Took(place)) => Outcome::Freed { place, taker: Some(*taker) },
                _ => Outcome::Nothing,
            },
            Op::SetRegisterCount(count) => Outcome::Resized(*count),
            Op::CountAllocated => Outcome::Counted(model.in_use()),
            Op::Load(dump) => Outcome::Loaded(dump.clone()),
            Op::Instruction(_) => Outcome::Nothing,
        };
        if outcomes.get(index) != Some(&expected) {
            return Err(Violation::Outcome(OpId::new(index)));
        }
        match expected {
            Outcome::Took(place) => model.set(place, false),
            Outcome::Freed { place, .. } => model.set(place, true),
            Outcome::Resized(count) => model.resize(count as usize),
            Outcome::Loaded(dump) => model = Model::of(&dump),
            Outcome::Nothing | Outcome::Refused | Outcome::Counted(_) => {}
        }
    }
    if outcomes.len() == script.ops.len() && model == Model::of(end) { Ok(()) } else { Err(Violation::FinalState) }
}
