//! What an instruction demands of the registers that it is given.

use std::ops::Range;

use crate::{Place, RegClass};

/// Where one operand or result must be while its instruction runs. The value may be elsewhere before and after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Constraint {
    #[default]
    Any,
    Class(RegClass),
    /// The lowest lane that is accessed is here.
    Fixed(Place),
    /// For a result: its lowest lane is written where the lowest lane of this one of [`crate::Instr::reads`] was read.
    Tied(u16),
}

/// Registers that an instruction overwrites, after it has read its operands and before it writes its results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clobber {
    pub class: RegClass,
    pub bytes: Range<u32>,
}
