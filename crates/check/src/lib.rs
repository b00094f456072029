//! Verifiers that share no logic with the engines.

pub mod banks;
pub mod copies;
pub mod lcra;
pub mod schedule;

pub use regscope_check_program as program;
