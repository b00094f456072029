//! Parallel copies between physical registers, after Mesa NAK's `lower_par_copies`.
//!
//! ```
//! use regscope_copies::Strategy;
//! use regscope_copies::physical::{Instr, Lowerer, Reg, RegCopy, Scratch};
//! use regscope_trace::Untraced;
//!
//! let (a, b) = (Reg::gpr(0), Reg::gpr(1));
//! let copies = [RegCopy { dst: a, src: b.into() }, RegCopy { dst: b, src: a.into() }];
//! let mut lowerer = Lowerer::default();
//! let instrs = lowerer.lower(&copies, &Scratch::default(), Strategy::Classic, &mut Untraced).unwrap();
//! assert_eq!(instrs, [Instr::Swap(b, a)]);
//! ```

mod cycle;
mod error;
mod lower;
mod operand;

pub use error::{Error, Fault};
pub use lower::Lowerer;
pub use operand::{File, Instr, Problem, Reg, RegCopy, Scratch, Source, cost};
