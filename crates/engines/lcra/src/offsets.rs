/// Which bytes of a node take part in an interference: bit `k` is byte `k`.
pub type Mask = u16;

/// The differences `other's position - own position` that a pair of nodes may not have. Bit `15 + d` stands for `d`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offsets(pub u32);

impl Offsets {
    /// The furthest apart that two masks can be and still overlap.
    pub const REACH: i32 = 15;

    /// The offsets at which `other` overlaps `own`: every own byte minus every byte of the other.
    #[inline]
    pub fn between(own: Mask, other: Mask) -> Self {
        Self(sums(own, reversed(other)))
    }

    pub fn contains(self, offset: i64) -> bool {
        offset.abs() <= i64::from(Self::REACH) && self.0 >> (offset + i64::from(Self::REACH)) & 1 == 1
    }

    /// The same constraint as the other node sees it.
    pub fn mirrored(self) -> Self {
        Self(self.0.reverse_bits() >> 1)
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = i32> {
        (-Self::REACH..=Self::REACH).filter(move |&offset| self.contains(offset.into()))
    }
}

impl std::ops::BitOrAssign for Offsets {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// As `reverse_bits`, which x86 and WebAssembly have no instruction for.
#[inline]
pub(crate) fn reversed(mask: Mask) -> Mask {
    static BYTES: [u8; 256] = {
        let (mut bytes, mut byte) = ([0; 256], 0);
        while byte < bytes.len() {
            bytes[byte] = (byte as u8).reverse_bits();
            byte += 1;
        }
        bytes
    };
    Mask::from_be_bytes(mask.to_le_bytes().map(|byte| BYTES[usize::from(byte)]))
}

/// From a mask's lowest byte to its highest, and 1 for an empty mask. A table is twice as quick as two bit scans.
#[inline]
pub(crate) fn span(mask: Mask) -> u32 {
    static SPANS: [u8; 1 << Mask::BITS] = {
        let (mut spans, mut mask) = ([1; 1 << Mask::BITS], 1usize);
        while mask < spans.len() {
            spans[mask] = (mask >> mask.trailing_zeros()).ilog2() as u8 + 1;
            mask += 1;
        }
        spans
    };
    SPANS[usize::from(mask)].into()
}

/// Sets bit `a + b` for every bit `a` of `left` and `b` of `right`.
#[inline]
pub(crate) fn sums(left: Mask, right: Mask) -> u32 {
    let (left, right) = (u32::from(left), u32::from(right));
    let (left_low, right_low) = (left & left.wrapping_neg(), right & right.wrapping_neg());
    let (left_end, right_end) = (left + left_low, right + right_low);
    // Nearly every mask is one run of bytes, `end - low`, and two runs sum to one run.
    if left_end & left | right_end & right == 0 {
        return (left_end >> 1) * right_end - left_low * right_low;
    }
    let (mut rest, mut all) = (left, 0);
    while rest != 0 {
        all |= right << rest.trailing_zeros();
        rest &= rest - 1;
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_forbidden_exactly_when_the_bytes_overlap() {
        let masks = [0, 1, 0x8000, 0xf, 0xf0, 0xfff, 0xffff, 0xfff0, 0xf0ff, 0x5555, 0x8001];
        for (own, other) in masks.into_iter().flat_map(|own| masks.map(|other| (own, other))) {
            let offsets = Offsets::between(own, other);
            for offset in -20..=20 {
                let overlap = u64::from(own) << 20 & u64::from(other) << (20 + offset) != 0;
                assert_eq!(offsets.contains(offset), overlap, "{own:#x} {other:#x} {offset}");
            }
            assert_eq!(offsets.mirrored(), Offsets::between(other, own));
        }
    }
}
