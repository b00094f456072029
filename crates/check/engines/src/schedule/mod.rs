//! Runs a schedule on a model of the machine: one address register, one predicate, two register files, results that
//! take time, and sync flags that wait for the rest.

mod code;
mod order;

use std::fmt;

pub use order::check_order;
use regscope_schedule::{Block, Flag, Id, Solution};

/// How a schedule, or the code made from it, fails to be the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    Missing(Id),
    /// It does not exist, nothing needs it, or it has issued already.
    Unexpected(Id),
    BeforeSource {
        instr: Id,
        source: Id,
    },
    TooSoon {
        instr: Id,
        producer: Id,
        short_by: u32,
    },
    /// `a0.x` or `p0.x` holds what `found` wrote.
    Replaced {
        instr: Id,
        wanted: Id,
        found: Id,
    },
    AdjacentSfu {
        first: Id,
        second: Id,
    },
    /// The value has no register, or one that its kind, its slot or its output number rules out.
    Misplaced(Id),
    /// An operand or an output is not in its register. An output is its own reader.
    Lost {
        reader: Id,
        value: Id,
    },
    /// The flag is missing, or stands where it must not.
    Flag {
        line: usize,
        flag: Flag,
    },
    /// The code does not hold the schedule's instructions in order, then `end`, with no texture instruction first.
    Code,
}

impl Violation {
    /// In words, with `name` naming the instructions.
    pub fn describe(self, name: &dyn Fn(Id) -> String) -> String {
        match self {
            Self::Missing(id) => format!("{} never issues", name(id)),
            Self::Unexpected(id) => format!("{} issues twice, or is not needed", name(id)),
            Self::BeforeSource { instr, source } => {
                format!("{} comes before {}, which it needs", name(instr), name(source))
            }
            Self::TooSoon { instr, producer, short_by } => {
                let plural = if short_by == 1 { "" } else { "s" };
                format!("{} reads {} {short_by} slot{plural} too soon", name(instr), name(producer))
            }
            Self::Replaced { instr, wanted, found } => {
                format!("{} needs {}, but {} has overwritten it", name(instr), name(wanted), name(found))
            }
            Self::AdjacentSfu { first, second } => {
                format!("{} and {} are SFU instructions with nothing between them", name(first), name(second))
            }
            Self::Misplaced(id) => format!("{} is not in a register that it may have", name(id)),
            Self::Lost { reader, value } => {
                format!("{} is not in its register when {} needs it", name(value), name(reader))
            }
            Self::Flag { line, flag } => format!("{} is wrong on line {}", flag.text(), line + 1),
            Self::Code => "the code is not the schedule".into(),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.describe(&|id| format!("instruction {}", id.0)))
    }
}

impl std::error::Error for Violation {}

fn require(holds: bool, violation: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(violation) }
}

/// Checks the order and, unless assignment failed, the registers and the code. Ids past the block's own stand for the
/// address writes that `repeats` lists.
pub fn check(block: &Block, repeats: &[Id], solution: &Solution) -> Result<(), Violation> {
    check_order(block, repeats, &solution.entries)?;
    if solution.assignment.failure.is_some() {
        return require(solution.code.is_empty(), Violation::Code);
    }
    code::check_code(block, repeats, solution)
}
