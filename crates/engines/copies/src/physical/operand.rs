use std::fmt;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum File {
    Gpr,
    Uniform,
    Predicate,
    UniformPredicate,
    Barrier,
    /// Spill slots.
    Memory,
}

impl File {
    pub const ALL: [Self; 6] =
        [Self::Gpr, Self::Uniform, Self::Predicate, Self::UniformPredicate, Self::Barrier, Self::Memory];

    /// What a register's name starts with.
    pub fn prefix(self) -> &'static str {
        ["r", "ur", "p", "up", "b", "m"][self as usize]
    }

    /// Whether one instruction can write `src` into this file.
    pub(crate) fn accepts(self, src: Source) -> bool {
        use File::*;
        match src {
            Source::Reg(Reg { file, .. }) => matches!(
                (self, file),
                (Gpr, Gpr | Uniform | Barrier | Memory)
                    | (Uniform, Uniform)
                    | (Predicate, Predicate | UniformPredicate)
                    | (UniformPredicate, UniformPredicate)
                    | (Barrier, Gpr | Uniform)
                    | (Memory, Gpr)
            ),
            Source::Bool(_) => matches!(self, Predicate | UniformPredicate),
            Source::Zero | Source::Immediate(_) | Source::Buffer { .. } => matches!(self, Gpr | Uniform),
        }
    }

    /// How many moves take `src` into this file: one, or two by way of a GPR.
    pub(crate) fn moves_from(self, src: Source) -> Option<u32> {
        if self.accepts(src) { Some(1) } else { (self.is_storage() && Self::Gpr.accepts(src)).then_some(2) }
    }

    /// Whether the file only keeps values: no arithmetic reaches it, so it has neither swaps nor moves of its own.
    pub(crate) fn is_storage(self) -> bool {
        matches!(self, Self::Barrier | Self::Memory)
    }
}

/// One scalar register or spill slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg {
    pub file: File,
    pub index: u32,
}

impl Reg {
    pub const fn gpr(index: u32) -> Self {
        Self { file: File::Gpr, index }
    }

    /// A number that no other register has, in order of file and then index.
    pub const fn key(self) -> u64 {
        (self.file as u64) << 32 | self.index as u64
    }
}

/// What a copy reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Reg(Reg),
    Immediate(u32),
    Zero,
    Bool(bool),
    /// A word of a constant buffer.
    Buffer {
        bank: u16,
        offset: u32,
    },
}

impl Source {
    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

/// One of the simultaneous copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegCopy {
    pub dst: Reg,
    pub src: Source,
}

/// The registers that a lowering may overwrite.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scratch {
    /// Consecutive free GPRs. At most the first two are used.
    pub gprs: std::ops::Range<u32>,
    /// Free registers or spill slots of any file, in which `Tuned` may park one value of a cycle.
    pub spares: Vec<Reg>,
}

impl Scratch {
    pub(crate) fn first_gpr(&self) -> Option<Reg> {
        self.gprs.clone().next().map(Reg::gpr)
    }

    /// A scratch GPR that is still free while `holder` keeps a value.
    pub(crate) fn relay_beside(&self, holder: Reg) -> Option<Reg> {
        self.gprs.clone().map(Reg::gpr).find(|&reg| reg != holder)
    }
}

/// A parallel copy with its scratch registers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problem {
    pub copies: Vec<RegCopy>,
    pub scratch: Scratch,
}

/// One emitted instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instr {
    Copy(Reg, Source),
    /// Becomes three XORs: into the first register, the second, and the first again.
    Swap(Reg, Reg),
}

/// The length of a sequence, counting a swap as its three XORs.
pub fn cost(instrs: &[Instr]) -> usize {
    instrs.iter().map(|instr| if matches!(instr, Instr::Swap(..)) { 3 } else { 1 }).sum()
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.file.prefix(), self.index)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Immediate(value) => write!(f, "{value:#x}"),
            Self::Zero => f.write_str("zero"),
            Self::Bool(value) => value.fmt(f),
            Self::Buffer { bank, offset } => write!(f, "c[{bank:#x}][{offset:#x}]"),
        }
    }
}

impl fmt::Display for RegCopy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} <- {}", self.dst, self.src)
    }
}

impl fmt::Display for Instr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Copy(dst, src) => write!(f, "copy {dst}, {src}"),
            Self::Swap(x, y) => write!(f, "swap {x}, {y}"),
        }
    }
}
