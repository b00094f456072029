//! Which bank and bundle each register lies in, on each generation.

use std::fmt;
use std::ops::{BitAnd, BitOr};

/// The bitmaps have room for this many registers on every generation.
pub const MAX_REGISTERS: u32 = 256;
/// The number of 64-bit words in a bitmap of registers.
pub const CHUNKS: usize = MAX_REGISTERS as usize / 64;

regscope_trace::index_type!(
    /// A whole general register (GRF).
    pub Reg
);

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hardware {
    Gen9,
    Gen10,
    Gen11,
    Gen12LP,
    XeHP,
    XeHPG,
    XeHPC,
}

/// The bank of a register, and its bundle within that bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub bank: u32,
    pub bundle: u32,
}

impl Hardware {
    pub const ALL: [Self; 7] =
        [Self::Gen9, Self::Gen10, Self::Gen11, Self::Gen12LP, Self::XeHP, Self::XeHPG, Self::XeHPC];
    pub const BANKS: u32 = 2;

    pub const fn name(self) -> &'static str {
        ["Gen9", "Gen10", "Gen11", "Gen12LP", "XeHP", "XeHPG", "XeHPC"][self as usize]
    }

    pub const fn register_bytes(self) -> u32 {
        if matches!(self, Self::XeHPC) { 64 } else { 32 }
    }

    pub const fn register_dwords(self) -> u32 {
        self.register_bytes() / 4
    }

    /// The number of 16-bit flag sub-registers.
    pub const fn flags(self) -> u32 {
        if matches!(self, Self::XeHPC) { 8 } else { 4 }
    }

    /// The register count of a fresh allocator.
    pub const fn default_registers(self) -> u32 {
        if matches!(self, Self::XeHP | Self::XeHPG | Self::XeHPC) { 256 } else { 128 }
    }

    /// The number of bundles in each bank.
    pub const fn bundles(self) -> u32 {
        match self {
            Self::Gen9 | Self::Gen10 | Self::Gen11 => 2,
            Self::Gen12LP => 8,
            Self::XeHP | Self::XeHPG | Self::XeHPC => 16,
        }
    }

    pub const fn locate(self, Reg(reg): Reg) -> Location {
        let (bank, bundle) = match self {
            Self::Gen9 | Self::Gen10 => (reg, reg >> 6),
            Self::Gen11 => (reg >> 1, reg >> 6),
            Self::Gen12LP => (reg, (reg >> 1) & 7),
            Self::XeHP | Self::XeHPG => (reg >> 1, (reg >> 2) & 15),
            Self::XeHPC => (reg, (reg >> 1) & 15),
        };
        Location { bank: bank & 1, bundle }
    }

    /// The registers of `bundles` among the 64 that start at `64 * chunk`.
    #[inline]
    pub fn mask(self, bundles: Bundles, chunk: usize) -> u64 {
        if bundles == Bundles::ALL {
            return u64::MAX;
        }
        // `Bundles` orders its bits as the registers cycle through them, so a mask is those bits repeated.
        let bits = u64::from(bundles.0);
        match self {
            Self::Gen9 | Self::Gen10 => ((bits >> (2 * chunk)) & 3) * 0x5555_5555_5555_5555,
            Self::Gen11 => doubled((bits >> (2 * chunk)) & 3) * 0x1111_1111_1111_1111,
            Self::Gen12LP => (bits & 0xffff) * 0x0001_0001_0001_0001,
            Self::XeHP | Self::XeHPG => doubled(bits),
            Self::XeHPC => bits * 0x0000_0001_0000_0001,
        }
    }

    /// The lowest register of `bundles`.
    pub fn first_register(self, bundles: Bundles) -> Option<Reg> {
        (0..MAX_REGISTERS).map(Reg).find(|&reg| bundles.contains(self.locate(reg)))
    }

    /// How many adjacent registers share a bank. For no constraint at all, nGEN answers 128.
    pub fn group_size(self, bundles: Bundles) -> u32 {
        match self {
            _ if bundles == Bundles::ALL => 128,
            Self::Gen11 | Self::XeHP | Self::XeHPG => 2,
            _ => 1,
        }
    }

    /// The distance after which the registers return to the same bank and bundle; 128 for no constraint at all.
    pub fn stride(self, bundles: Bundles) -> u32 {
        match self {
            _ if bundles == Bundles::ALL => 128,
            Self::Gen9 | Self::Gen10 => 2,
            Self::Gen11 => 4,
            Self::Gen12LP => 16,
            Self::XeHP | Self::XeHPG => 64,
            Self::XeHPC => 32,
        }
    }
}

/// Each of the low 32 bits, twice over.
fn doubled(mut bits: u64) -> u64 {
    bits = (bits | bits << 16) & 0x0000_ffff_0000_ffff;
    bits = (bits | bits << 8) & 0x00ff_00ff_00ff_00ff;
    bits = (bits | bits << 4) & 0x0f0f_0f0f_0f0f_0f0f;
    bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
    bits = (bits | bits << 1) & 0x5555_5555_5555_5555;
    bits * 3
}

/// A set of bundles: nGEN's `Bundle`, whose bank or bundle may be "any", and its `BundleGroup` alike.
///
/// `Bundles::bank(1) & Bundles::bundle(3)` is one bundle of one bank, and `|` makes a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundles(u32);

impl Bundles {
    pub const ALL: Self = Self(u32::MAX);
    pub const NONE: Self = Self(0);

    /// Every bundle of one bank.
    pub const fn bank(bank: u32) -> Self {
        if bank < Hardware::BANKS { Self(0x5555_5555 << bank) } else { Self::NONE }
    }

    /// The bundle of this number in both banks.
    pub const fn bundle(bundle: u32) -> Self {
        if bundle < 16 { Self(3 << (2 * bundle)) } else { Self::NONE }
    }

    /// nGEN's `Bundle(bank, bundle)`, with `None` for any.
    pub fn new(bank: Option<u32>, bundle: Option<u32>) -> Self {
        bank.map_or(Self::ALL, Self::bank) & bundle.map_or(Self::ALL, Self::bundle)
    }

    pub fn contains(self, location: Location) -> bool {
        self & Self::bank(location.bank) & Self::bundle(location.bundle) != Self::NONE
    }
}

impl BitAnd for Bundles {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Bundles {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
