//! Checks LCRA's answers by laying bytes side by side. It uses neither the solver's `Offsets` nor its indices.

mod outcome;
mod witness;

pub use outcome::{Fault, check, check_positions};
pub use witness::{WitnessFault, check_diagnosis, check_overflow, check_peak, check_reach};
