//! Generated and damaged inputs, and the judges of what the product does with them.
//!
//! A judge panics on a fault. The seeded tests and the cargo-fuzz target call the same ones.

mod budgets;
mod constrain;
mod generate;
mod mangle;
mod stored;
mod tour;

pub use budgets::{compile_checked, enough_registers};
pub use constrain::pin;
pub use generate::{constrained_program, random_program};
pub use mangle::mangle;
pub use stored::{read_lesson, read_link};
pub use tour::{random_options, tour};
