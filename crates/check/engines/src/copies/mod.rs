//! Runs a lowered parallel copy on symbolic values: every destination must end with its source's old value, nothing
//! else may change but declared scratch, and every instruction must have an encoding.

mod physical;
mod virtuals;

pub use physical::check_physical;
pub use virtuals::check_virtual;

use std::fmt;

/// How a sequence fails to be the parallel copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    /// The instruction at this position is not one that the hardware has.
    Unencodable(usize),
    /// This destination does not end with its source's old value.
    WrongValue(String),
    /// This register changes, though it is neither a destination nor scratch.
    Clobbered(String),
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unencodable(position) => write!(f, "instruction {} cannot be encoded", position + 1),
            Self::WrongValue(name) => write!(f, "{name} does not end with its source's old value"),
            Self::Clobbered(name) => write!(f, "{name} changes, but is neither a destination nor scratch"),
        }
    }
}

impl std::error::Error for Violation {}
