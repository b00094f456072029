use std::fmt;

regscope_trace::index_type!(
    /// A virtual register. Temporaries are numbered after the input's.
    pub VirtualReg
);
regscope_trace::index_type!(
    /// A virtual flag: one bit per lane.
    pub VirtualFlag
);

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub name: &'static str,
    pub bytes: u32,
}

impl Element {
    pub const U32: Self = Self::new("u32", 4);
    pub const ALL: [Self; 11] = [
        Self::new("u8", 1),
        Self::new("i8", 1),
        Self::new("u16", 2),
        Self::new("i16", 2),
        Self::new("f16", 2),
        Self::U32,
        Self::new("i32", 4),
        Self::new("f32", 4),
        Self::new("u64", 8),
        Self::new("i64", 8),
        Self::new("f64", 8),
    ];

    const fn new(name: &'static str, bytes: u32) -> Self {
        Self { name, bytes }
    }
}

/// A virtual register's declaration. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub element: Element,
    pub size: u32,
    pub alignment: u32,
    pub lanes: u32,
    pub spillable: bool,
}

impl Register {
    /// A spillable register of `lanes` elements, aligned to a 32-byte GRF.
    pub const fn of(element: Element, lanes: u32) -> Self {
        Self { element, size: element.bytes.saturating_mul(lanes), alignment: 32, lanes, spillable: true }
    }
}

/// Which element each lane reads: rows of `width` lanes, `vertical` elements apart, stepping by `horizontal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// In bytes.
    pub offset: u32,
    pub vertical: u32,
    pub width: u32,
    pub horizontal: u32,
}

impl Region {
    pub const BROADCAST: Self = Self { offset: 0, vertical: 0, width: 1, horizontal: 0 };

    pub const fn contiguous(simd: u32) -> Self {
        Self { offset: 0, vertical: simd, width: simd, horizontal: 1 }
    }

    /// The element that each lane reads. The width must not be zero.
    pub fn elements(self, element: Element, simd: u32) -> impl Iterator<Item = u64> {
        (0..simd).map(move |lane| {
            u64::from(self.offset / element.bytes)
                + u64::from(lane / self.width) * u64::from(self.vertical)
                + u64::from(lane % self.width) * u64::from(self.horizontal)
        })
    }
}

/// Where an operand's data is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Virtual(VirtualReg),
    Physical(u32),
    Immediate(i64),
}

/// A source with its region and modifiers. `abs` applies before `neg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub place: Place,
    pub region: Region,
    pub neg: bool,
    pub abs: bool,
}

impl Operand {
    /// `place` read in the usual way: an immediate in every lane, a register lane for lane.
    pub const fn plain(place: Place, simd: u32) -> Self {
        let region = if matches!(place, Place::Immediate(_)) { Region::BROADCAST } else { Region::contiguous(simd) };
        Self { place, region, neg: false, abs: false }
    }

    /// The operand as the text form spells it: `-|v1+4<0;1,0>|`, with the usual region left out.
    pub fn display(self, simd: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let bar = if self.abs { "|" } else { "" };
            write!(f, "{}{bar}{}", if self.neg { "-" } else { "" }, self.place)?;
            if self.region != Self::plain(self.place, simd).region && !matches!(self.place, Place::Immediate(_)) {
                let Region { offset, vertical, width, horizontal } = self.region;
                if offset != 0 {
                    write!(f, "+{offset}")?;
                }
                write!(f, "<{vertical};{width},{horizontal}>")?;
            }
            f.write_str(bar)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Virtual(VirtualFlag),
    Physical(u32),
}

/// A flag or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub flag: Flag,
    pub inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagSource {
    Constant(bool),
    Condition(Condition),
}

/// Writes the first `simd` elements of `dst`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegCopy {
    pub dst: VirtualReg,
    pub src: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagCopy {
    pub dst: VirtualFlag,
    pub src: FlagSource,
}

/// Register and flag copies that all happen at once, in `simd` lanes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub simd: u32,
    pub registers: Vec<Register>,
    pub copies: Vec<RegCopy>,
    pub flag_copies: Vec<FlagCopy>,
}

impl Problem {
    /// The execution sizes that the hardware has.
    pub const SIMD_WIDTHS: [u32; 6] = [1, 2, 4, 8, 16, 32];

    /// One copy as the text form spells it.
    pub fn display_copy(&self, id: crate::CopyId) -> String {
        match self.copies.get(id.index()) {
            Some(copy) => format!("{} <- {}", copy.dst, copy.src.display(self.simd)),
            None => {
                let copy = self.flag_copies[id.index() - self.copies.len()];
                format!("{} <- {}", copy.dst, copy.src)
            }
        }
    }
}

/// One emitted instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instr {
    /// Writes the lanes where `predicate` holds, or all of them.
    Mov { dst: VirtualReg, src: Operand, predicate: Option<Condition> },
    /// Sets `dst` in the lanes where `src` is not zero.
    CmpNe { dst: VirtualFlag, src: Operand },
}

impl Instr {
    pub fn display(self, simd: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Mov { dst, src, predicate: None } => write!(f, "mov {dst}, {}", src.display(simd)),
            Self::Mov { dst, src, predicate: Some(when) } => write!(f, "({when}) mov {dst}, {}", src.display(simd)),
            Self::CmpNe { dst, src } => write!(f, "cmp.ne {dst}, {}, 0", src.display(simd)),
        })
    }
}

impl fmt::Display for VirtualReg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl fmt::Display for VirtualFlag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "f{}", self.0)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Virtual(reg) => reg.fmt(f),
            Self::Physical(index) => write!(f, "g{index}"),
            Self::Immediate(value) => value.fmt(f),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.inverted { "!" } else { "" })?;
        match self.flag {
            Flag::Virtual(flag) => flag.fmt(f),
            Flag::Physical(index) => write!(f, "pf{index}"),
        }
    }
}

impl fmt::Display for FlagSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Condition(condition) => condition.fmt(f),
        }
    }
}
