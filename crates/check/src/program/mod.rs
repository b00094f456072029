//! Proves that on every path through the final code, each read finds the right bytes of the right value.
//!
//! The checker runs the program and the code side by side, backwards. A read claims that a value is in a place. Going
//! back over `r1 = mov r0`, "`%a` is in r1" becomes "`%a` is in r0"; going back into a predecessor, a phi's result
//! becomes its operand. The claim is proved where `%a` is written to that place, and refuted where it is written to
//! another or the place has been overwritten since. This is Rideau and Leroy's validator, byte by byte. It believes
//! nothing that the allocator says about liveness, interference or what a move carries.

mod equations;
mod form;
mod meaning;
mod order;

use std::fmt;

use regscope_ir::{Code, Program};

/// How some code fails to be its program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub kind: Flaw,
    /// The instruction or block at fault, in words.
    pub at: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The blocks or their successors are not the program's.
    Flow,
    /// An instruction is missing, repeated, in the wrong block, or recomputed though it may not be.
    Instructions,
    /// An instruction has moved past one that it depends on.
    Order,
    /// A place is outside the budget, misaligned, in memory, or not the one that its value is fixed to.
    Place,
    /// Two results share a byte.
    Overlap,
    /// On some path, a read does not find this value.
    WrongValue(String),
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let at = &self.at;
        match &self.kind {
            Flaw::Flow => write!(f, "the control flow differs from the program's at {at}"),
            Flaw::Instructions => write!(f, "{at} does not run as often as it should"),
            Flaw::Order => write!(f, "{at} has moved past an instruction that it depends on"),
            Flaw::Place => write!(f, "{at} uses a place that it may not"),
            Flaw::Overlap => write!(f, "the results of {at} overlap"),
            Flaw::WrongValue(name) => write!(f, "on some path, {at} does not find %{name} where it looks"),
        }
    }
}

impl std::error::Error for Violation {}

/// Checks `code` against `program`, under a budget of `registers`.
pub fn check(program: &Program, code: &Code, registers: u32) -> Result<(), Violation> {
    let left_out = form::check(program, code, registers)?;
    meaning::check(program, code, &left_out)
}
