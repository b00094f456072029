//! Verifiers of the labs' engines, which share no logic with them.

pub mod banks;
pub mod copies;
pub mod lcra;
pub mod schedule;
