use std::fmt;
use std::ops::Range;

use crate::Swizzle;

/// Some bytes of a value: bit `k` is byte `k`.
pub type Mask = u128;

/// The mask of the first `count` bytes.
#[inline]
pub fn bytes_mask(count: u32) -> Mask {
    !Mask::MAX.unbounded_shl(count)
}

/// The bytes of a mask, lowest first.
pub fn bytes_of(mask: Mask) -> impl Iterator<Item = u32> + Clone {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(Mask::trailing_zeros)
}

/// From the lowest byte of a mask to just past its highest.
#[inline]
pub fn byte_span(mask: Mask) -> Range<u32> {
    if mask == 0 { 0..0 } else { mask.trailing_zeros()..Mask::BITS - mask.leading_zeros() }
}

/// The type of one lane. Only its width matters to allocation, and whether it is a boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    B8,
    B16,
    B32,
    B64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const MAX_BYTES: u32 = Mask::BITS;
    /// A value of more bytes than a vec4 is *wide*.
    pub const VEC4_BYTES: u32 = 16;
    /// The type of a value that was given none.
    pub const WORD: Self = Self { scalar: Scalar::B32, lanes: 1 };

    /// A boolean lane takes 32 bits.
    pub fn lane_bytes(self) -> u32 {
        match self.scalar {
            Scalar::B8 => 1,
            Scalar::B16 => 2,
            Scalar::B32 | Scalar::Bool => 4,
            Scalar::B64 => 8,
        }
    }

    pub fn bytes(self) -> u32 {
        self.lane_bytes() * u32::from(self.lanes)
    }

    pub fn is_wide(self) -> bool {
        self.bytes() > Self::VEC4_BYTES
    }

    /// What follows a value's name to pick some lanes: `.zy`, or `[4..7]` for a wide value.
    pub fn lanes_suffix(self, lanes: Swizzle) -> String {
        if self.is_wide() { lanes.numbered() } else { format!(".{lanes}") }
    }

    pub fn mask(self) -> Mask {
        bytes_mask(self.bytes())
    }

    pub fn lane_mask(self, lane: u32) -> Mask {
        bytes_mask(self.lane_bytes()) << (lane * self.lane_bytes())
    }

    /// The lanes that have a byte in `mask`, lowest first.
    pub fn lanes_of(self, mask: Mask) -> Swizzle {
        (0..u32::from(self.lanes)).filter(|&lane| self.lane_mask(lane) & mask != 0).collect()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (alone, before_lanes) = match self.scalar {
            Scalar::Bool => ("bool", "bvec"),
            Scalar::B8 => ("i8", "i8vec"),
            Scalar::B16 => ("f16", "f16vec"),
            Scalar::B32 => ("f32", "vec"),
            Scalar::B64 => ("f64", "f64vec"),
        };
        match self.lanes {
            1 => f.write_str(alone),
            lanes if self.is_wide() => write!(f, "{alone}x{lanes}"),
            lanes => write!(f, "{before_lanes}{lanes}"),
        }
    }
}
