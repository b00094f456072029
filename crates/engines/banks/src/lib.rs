//! Bank and bundle bitmap allocation, after the register allocator of Intel's nGEN.
//!
//! The state is two bitmaps: a bit for each wholly free register, and a bit for each free dword of each register. A
//! request always gets the lowest place that is free and meets its constraints; nothing is ever moved.
//!
//! ```
//! use regscope_banks::{Allocator, Bundles, Hardware, Place, Reg, Request};
//! use regscope_trace::Untraced;
//!
//! let mut allocator = Allocator::new(Hardware::Gen12LP);
//! let request = Request::Range { len: 4, base: Bundles::bank(1), group: Bundles::ALL };
//! assert_eq!(allocator.allocate(request, &mut Untraced), Some(Place::Range { first: Reg(1), len: 4 }));
//! ```

mod allocator;
mod conflict;
mod diagnosis;
mod dump;
mod geometry;
mod ledger;
mod place;
mod script;
mod search;

pub use allocator::Allocator;
pub use conflict::{Conflict, Opcode};
pub use diagnosis::{Cause, Remedy};
pub use geometry::{Bundles, CHUNKS, Hardware, Location, MAX_REGISTERS, Reg};
pub use ledger::{Holder, Ledger, Misuse};
pub use place::{DataType, Flag, Place, Request};
pub use script::{Instruction, Op, OpId, Operand, Outcome, Script};
pub use search::{Pool, Probe, SearchStep};
