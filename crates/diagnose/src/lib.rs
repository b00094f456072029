//! Why a program spills, and what would help.

mod motion;
mod proposal;
mod roster;
mod shrink;
mod what_if;

pub use motion::Position;
pub use proposal::{Proposal, proposals};
pub use roster::Roster;
pub use shrink::shrink;
pub use what_if::apply_what_if;
