//! What can be asked for, and where it can be put.

use std::fmt;
use std::ops::Range;

use crate::{Bundles, Hardware, MAX_REGISTERS, Reg};

regscope_trace::index_type!(
    /// A 16-bit flag sub-register: index k is `f(k/2).(k%2)`.
    pub Flag
);

/// The element type of a sub-register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataType(u8);

/// No hardware type has 16 bytes, but the allocator has a pattern for four dwords.
const TYPES: [(&str, u32); 13] = [
    ("ub", 1),
    ("b", 1),
    ("uw", 2),
    ("w", 2),
    ("hf", 2),
    ("bf", 2),
    ("ud", 4),
    ("d", 4),
    ("f", 4),
    ("uq", 8),
    ("q", 8),
    ("df", 8),
    ("bytes16", 16),
];

impl DataType {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TYPES.len() as u8).map(Self)
    }

    /// The type that nGEN calls `name`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|ty| ty.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        TYPES[usize::from(self.0)].0
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        TYPES[usize::from(self.0)].1
    }

    /// A sub-register takes whole dwords, however small its type.
    #[inline]
    pub fn dwords(self) -> u32 {
        self.bytes().div_ceil(4)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Adjacent whole registers, the first of them in `base` and all of them in `group`.
    Range {
        len: u32,
        base: Bundles,
        group: Bundles,
    },
    /// One element, aligned to its size, in a register of `bundles`.
    Sub {
        ty: DataType,
        bundles: Bundles,
    },
    Flag,
}

impl Request {
    /// Adjacent whole registers, anywhere.
    pub const fn range(len: u32) -> Self {
        Self::Range { len, base: Bundles::ALL, group: Bundles::ALL }
    }

    /// Its size in its own unit (registers, dwords or flags), the bundles it may start in, and those it must stay in.
    pub fn parts(self) -> (u32, Bundles, Bundles) {
        match self {
            Self::Range { len, base, group } => (len, base, group),
            Self::Sub { ty, bundles } => (ty.dwords(), bundles, Bundles::ALL),
            Self::Flag => (1, Bundles::ALL, Bundles::ALL),
        }
    }

    /// How many whole registers it asks for, if it is for a range.
    pub const fn range_len(self) -> Option<u32> {
        if let Self::Range { len, .. } = self { Some(len) } else { None }
    }

    /// The same request with no demand on banks or bundles.
    pub const fn unconstrained(self) -> Self {
        match self {
            Self::Range { len, .. } => Self::range(len),
            Self::Sub { ty, .. } => Self::Sub { ty, bundles: Bundles::ALL },
            Self::Flag => Self::Flag,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Range {
        first: Reg,
        len: u32,
    },
    /// `offset` counts elements of the type.
    Sub {
        reg: Reg,
        offset: u32,
        ty: DataType,
    },
    Flag(Flag),
}

impl Place {
    pub const fn register(reg: Reg) -> Self {
        Self::Range { first: reg, len: 1 }
    }

    /// Whether the bitmaps of `hardware` have such a place. They ignore what lies outside them.
    pub fn exists_on(self, hardware: Hardware) -> bool {
        match self {
            Self::Range { first, len } => first.0 < MAX_REGISTERS && len <= MAX_REGISTERS - first.0,
            Self::Sub { reg, offset, ty } => reg.0 < MAX_REGISTERS && offset < hardware.register_bytes() / ty.bytes(),
            Self::Flag(flag) => flag.0 < hardware.flags(),
        }
    }

    /// The numbers of the registers that it touches: none for a flag.
    #[inline]
    pub fn registers(self) -> Range<usize> {
        let (first, len) = match self {
            Self::Range { first, len } => (first.0, len),
            Self::Sub { reg, .. } => (reg.0, 1),
            Self::Flag(_) => (0, 0),
        };
        first.min(MAX_REGISTERS) as usize..first.saturating_add(len).min(MAX_REGISTERS) as usize
    }

    /// The dwords that it takes in each of those registers.
    #[inline]
    pub fn dwords(self, hardware: Hardware) -> Range<usize> {
        let all = hardware.register_dwords();
        let Self::Sub { offset, ty, .. } = self else { return 0..all as usize };
        let first = offset.saturating_mul(ty.bytes()) / 4;
        first.min(all) as usize..(first + ty.dwords()).min(all) as usize
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "f{}.{}", self.0 / 2, self.0 % 2)
    }
}

/// As in Intel's assembly: `r4`, `r4-r7`, `r4.2:ud`, `f0.1`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Range { len: 0, .. } => f.write_str("an empty range"),
            Self::Range { first, len: 1 } => first.fmt(f),
            Self::Range { first, len } => write!(f, "{first}-r{}", first.0.saturating_add(len - 1)),
            Self::Sub { reg, offset, ty } => write!(f, "{reg}.{offset}:{}", ty.name()),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}
