//! Parallel copies between virtual SIMD registers and flags, before allocation, where a temporary is always to be had.

mod error;
mod lower;
mod operand;

pub use error::{Error, Fault};
pub use lower::{Lowered, lower};
pub use operand::{
    Condition, Element, Flag, FlagCopy, FlagSource, Instr, Operand, Place, Problem, RegCopy, Region, Register,
    VirtualFlag, VirtualReg,
};
