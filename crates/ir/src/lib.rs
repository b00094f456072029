//! Programs, targets and control flow: the data that the pipeline works on.
//!
//! A [`Program`] need not be in SSA form. A value is up to 16 bytes, and every read and write names the bytes that it
//! touches, so `%v.x = …` followed by `%v.y = …` is two writes of one value. Phis are allowed beside such values.

mod flow;
mod literal;
mod op;
mod place;
mod print;
mod program;
mod target;
mod targets;
mod types;

pub use flow::Flow;
pub use literal::literal_part;
pub use op::OpKind;
pub use place::{File, Place};
pub use program::{Access, Block, BlockId, Instr, InstrId, Operand, Program, Symbol, Unit, Value, ValueId};
pub use target::{Packing, RegisterFile, Shape, Target};
pub use targets::{ADRENO, MIDGARD, NVIDIA, TARGETS, TOY};
pub use types::{Mask, Scalar, Swizzle, Type, byte_span, bytes_mask};
