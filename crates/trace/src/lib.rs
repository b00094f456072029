//! Typed events, the sink that engines report to, and seeking.
//!
//! An engine is written once, generic over a [`Sink`]. With [`Untraced`] every report compiles away; with a [`Trace`]
//! the same code yields the decisions that the user steps through. The state at a step comes from [`History`] when it
//! is large, and from [`Checkpoints`] when it is small enough to copy.

mod checkpoints;
mod history;
mod index;
mod sink;

pub use checkpoints::{Checkpoints, Replay};
pub use history::History;
pub use index::Idx;
pub use sink::{Sink, Trace, Untraced};
