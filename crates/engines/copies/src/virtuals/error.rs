use std::fmt;

use super::{Element, Place, Problem, RegCopy, Region, VirtualReg};
use crate::CopyId;

/// Why a parallel copy is not valid. The message names the copy and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub id: CopyId,
    /// The copy as the text form spells it.
    pub copy: String,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DuplicateDestination,
    Undeclared(VirtualReg),
    TypeMismatch {
        dst: Element,
        src: Element,
    },
    /// The region has no width, or starts in the middle of an element.
    MalformedRegion,
    /// The copy reaches past the end of this register.
    OutOfBounds(VirtualReg),
}

impl Error {
    pub(super) fn new(problem: &Problem, id: CopyId, fault: Fault) -> Self {
        Self { id, copy: problem.display_copy(id), fault }
    }
}

/// Checks one register copy against the declarations.
pub(super) fn validate(problem: &Problem, RegCopy { dst, src }: RegCopy) -> Result<(), Fault> {
    let declared = |reg: VirtualReg| problem.registers.get(reg.index()).ok_or(Fault::Undeclared(reg));
    let written = declared(dst)?;
    let element = written.element;
    if written.size / element.bytes < problem.simd {
        return Err(Fault::OutOfBounds(dst));
    }
    if src.region.width == 0 || !src.region.offset.is_multiple_of(element.bytes) {
        return Err(Fault::MalformedRegion);
    }
    if let Place::Virtual(reg) = src.place {
        let read = declared(reg)?;
        if read.element != element {
            return Err(Fault::TypeMismatch { dst: element, src: read.element });
        }
        let length = u64::from(read.size / element.bytes);
        let plainly_fits = src.region == Region::contiguous(problem.simd) && length >= problem.simd.into();
        if !plainly_fits && src.region.elements(element, problem.simd).any(|index| index >= length) {
            return Err(Fault::OutOfBounds(reg));
        }
    }
    Ok(())
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` ", self.copy)?;
        match self.fault {
            Fault::DuplicateDestination => f.write_str(
                "writes its destination a second time. Destinations must be whole and distinct: remove one of the two copies",
            ),
            Fault::Undeclared(reg) => write!(f, "uses {reg}, which is not declared. Add it to the registers"),
            Fault::TypeMismatch { dst, src } => write!(
                f,
                "copies {} into {}. A parallel copy does not convert: give both registers one type",
                src.name, dst.name
            ),
            Fault::MalformedRegion => {
                f.write_str("has a malformed region. Give it a width of at least 1 and an offset of whole elements")
            }
            Fault::OutOfBounds(reg) => {
                write!(f, "reaches past the end of {reg}. Make {reg} larger, or use a narrower region or SIMD width")
            }
        }
    }
}

impl std::error::Error for Error {}
