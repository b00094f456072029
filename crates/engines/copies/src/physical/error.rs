use std::fmt;

use super::{File, Reg, RegCopy};
use crate::CopyId;

/// Why a parallel copy cannot be lowered. The message names the copy and the remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub id: CopyId,
    pub copy: RegCopy,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DuplicateDestination,
    /// No sequence of moves takes this kind of source into the destination's file.
    Unencodable,
    /// The copy uses this register, which was also declared free.
    ScratchInUse(Reg),
    /// The copy has to pass through a GPR.
    NeedsScratch,
    /// The copy is on a cycle that cannot be swapped and needs this many scratch GPRs.
    CycleNeedsScratch(u32),
}

impl Fault {
    /// How many scratch GPRs would get past this fault, if the input is otherwise valid.
    pub fn scratch_needed(self) -> Option<u32> {
        match self {
            Self::NeedsScratch => Some(1),
            Self::CycleNeedsScratch(count) => Some(count),
            Self::DuplicateDestination | Self::Unencodable | Self::ScratchInUse(_) => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let RegCopy { dst, src } = self.copy;
        write!(f, "`{}` ", self.copy)?;
        match self.fault {
            Fault::DuplicateDestination => {
                write!(f, "writes {dst} a second time. Destinations must be distinct: remove one of the two copies")
            }
            Fault::Unencodable => {
                let sources = match dst.file {
                    File::Uniform => "a uniform register or a number",
                    File::Predicate => "a predicate, a uniform predicate, true or false",
                    File::UniformPredicate => "a uniform predicate, true or false",
                    File::Gpr | File::Barrier | File::Memory => "anything but a predicate, true or false",
                };
                write!(f, "has no encoding: {dst} takes {sources}. Convert {src} before the parallel copy")
            }
            Fault::ScratchInUse(reg) => {
                write!(f, "uses {reg}, which is also a scratch register. Give a temporary that no copy reads or writes")
            }
            Fault::NeedsScratch => {
                f.write_str("has no direct instruction and needs a temporary to pass through. Give one scratch GPR")
            }
            Fault::CycleNeedsScratch(1) => {
                f.write_str("is on a cycle that cannot be swapped, so it needs a temporary. Give one scratch GPR")
            }
            Fault::CycleNeedsScratch(_) => f.write_str(
                "is on a cycle that needs two temporaries, one to hold a value and one to carry the others. \
                 Give two scratch GPRs, or use the tuned strategy with one and a spare spill slot",
            ),
        }
    }
}

impl std::error::Error for Error {}
