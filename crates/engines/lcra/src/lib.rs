//! Linearly constrained register allocation (LCRA), after Alyssa Rosenzweig's allocator for Mesa's Midgard compiler.
//!
//! A node is a value of a few bytes, and its solution is the byte position where it starts. Two nodes interfere through
//! byte masks, which rules out some differences between their positions. Two live scalars (`0x000f` each) may not start
//! within three bytes of each other, so first fit puts them at 0 and 4, in one register.

mod budget;
mod chains;
mod diagnosis;
mod edit;
mod excerpt;
mod first_fit;
mod fixes;
mod graph;
mod interference;
mod offsets;
mod problem;
mod proof;
mod recipe;
mod relief;
mod search;
mod shrink;
mod solve;
mod spill;
mod starts;
mod sweep;
mod tuned;
mod usage;

pub use budget::Budget;
pub use diagnosis::{Detour, Diagnosis, diagnose};
pub use edit::{Edit, Refusal};
pub use fixes::{Fix, Fixes};
pub use graph::{Graph, Neighbours};
pub use interference::{Entry, Interference};
pub use offsets::{Mask, Offsets};
pub use problem::{Class, ClassId, Node, NodeId, Problem, ProblemError};
pub use proof::{Cases, Crowd, Member, Proof};
pub use recipe::Recipe;
pub use relief::Relief;
pub use shrink::shrink;
pub use solve::{Event, Failure, Outcome, place_in_order, solve};
pub use spill::{Benefit, SpillCandidate, SpillRule, choose_spill, spill_candidates};
pub use starts::Starts;
pub use sweep::{Sweep, SweepPoint};
pub use tuned::{Aim, Attempt, Found, Tuned, place_tuned, solve_tuned};
pub use usage::{Census, Reach, peak, place_again, reach};
