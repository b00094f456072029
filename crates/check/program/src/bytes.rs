//! Some bytes of a register class or of the spill slots.

use regscope_ir::{Mask, Place};

/// Byte `k` of `mask` is byte `place.byte + k` of the place's class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bytes {
    pub place: Place,
    pub mask: Mask,
}

impl Bytes {
    pub fn new(place: Place, mask: Mask) -> Self {
        Self { place, mask }
    }

    /// The lowest byte and the highest, counted from the start of the class.
    pub fn ends(self) -> Option<(i64, i64)> {
        let at = |byte: u32| i64::from(self.place.byte) + i64::from(byte);
        (self.mask != 0).then(|| (at(self.mask.trailing_zeros()), at(self.mask.ilog2())))
    }

    pub fn lowest(self) -> Option<i64> {
        self.ends().map(|(lowest, _)| lowest)
    }

    /// Whether they share a byte, under one name or under those of two classes that overlap.
    pub fn overlaps(self, other: Self) -> bool {
        self.place.class.storage() == other.place.class.storage()
            && shifted(self.mask, self.place.byte.wrapping_sub(other.place.byte)) & other.mask != 0
    }
}

/// Moves each byte of a mask up by `distance`, or down if that is negative.
pub(crate) fn shifted(mask: Mask, distance: i32) -> Mask {
    let steps = distance.unsigned_abs();
    if distance < 0 { mask.unbounded_shr(steps) } else { mask.unbounded_shl(steps) }
}
