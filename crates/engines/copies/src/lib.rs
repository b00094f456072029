//! Parallel-copy lowering: turning copies that all happen at once into instructions that run one at a time.
//!
//! No register is written twice, so each copy waits on a tree of readers, and a tree may hang off one cycle. A copy
//! whose destination nobody still reads is safe. Peeling those leaves only cycles, and a cycle comes apart as soon as
//! one of its values exists in a second place: `{a <- b, b <- a}` is `t <- a; a <- b; b <- t`.
//!
//! [`physical`] follows Mesa's NAK and [`virtuals`] an Intel compiler's pass. They share the graph and the events.

mod event;
mod graph;
pub mod physical;
pub mod virtuals;

pub use event::{CopyId, Event, Opening, Role};

/// Which lowering to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// The original's exact sequence.
    #[default]
    Classic,
    /// Opens each cycle in the cheapest way, and never costs more than `Classic`.
    Tuned,
}
