//! Why a program spills, and what would help.

mod motion;
mod proposal;
mod shrink;
mod what_if;

pub use motion::Position;
pub use proposal::{Proposal, proposals};
pub use shrink::shrink;
pub use what_if::apply_what_if;
