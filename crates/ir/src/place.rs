use std::fmt::Write;

use crate::{ClassKind, Clobber, Mask, Packing, RegClass, Swizzle, Target, Type, byte_span};

/// Where a value is: its byte `k` is byte `byte + k` of the file.
///
/// `byte` is negative when only the value's upper lanes are there, at the start of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub class: RegClass,
    pub byte: i32,
}

impl Place {
    /// A wide value takes several slots in a row.
    pub const SLOT_BYTES: u32 = Type::VEC4_BYTES;

    pub fn slot(slot: u32) -> Self {
        Self { class: RegClass::MEMORY, byte: (slot * Self::SLOT_BYTES) as i32 }
    }

    pub fn plus(self, bytes: i32) -> Self {
        Self { byte: self.byte + bytes, ..self }
    }

    /// The same bytes under the name of the class that stores them.
    pub fn storage(self) -> Self {
        Self { class: self.class.storage(), ..self }
    }

    /// Those of the bytes `mask` here that are also among the bytes `other_mask` at `other`.
    pub fn shared_bytes(self, mask: Mask, other: Self, other_mask: Mask) -> Mask {
        let distance = self.byte.abs_diff(other.byte);
        match () {
            _ if self.class.storage() != other.class.storage() => 0,
            _ if self.byte < other.byte => mask & other_mask.unbounded_shl(distance),
            _ => mask & other_mask.unbounded_shr(distance),
        }
    }
}

impl Target {
    /// The assembly name of some lanes of a value at `place`: `r3.zy`, `r4..r6`, `hr0.x`, `p1` or `slot2.xy`.
    pub fn name_lanes(&self, place: Place, lane_bytes: u32, lanes: impl IntoIterator<Item = u32>) -> String {
        let mut name = String::new();
        let starts: Vec<u32> =
            lanes.into_iter().map(|lane| (place.byte + (lane * lane_bytes) as i32).max(0) as u32).collect();
        let (Some(&first), Some(&last)) = (starts.first(), starts.last()) else { return "_".into() };
        let (prefix, base, width) = match self.class(place.class) {
            Some(class) => (class.prefix, class.first_number, class.register_bytes),
            None => ("slot", 0, Place::SLOT_BYTES),
        };
        let word = place.class.word_bytes();
        let lettered = width > word;
        let write_one = |name: &mut String, start: u32| {
            _ = write!(name, "{prefix}{}", base + start / width);
            if lettered {
                _ = write!(name, ".{}", Swizzle::from_iter([start % width / word]));
            } else if place.class.kind == ClassKind::Address {
                name.push_str(".x");
            }
            if lane_bytes < word {
                _ = write!(name, ".{}{}", if lane_bytes == 2 { 'h' } else { 'b' }, start % word / lane_bytes);
            }
        };
        let in_one_register = starts.iter().all(|start| start / width == first / width);
        if lettered && in_one_register && (lane_bytes == word || self.packing == Packing::Vec4) {
            let letter = |start: &u32| char::from(Swizzle::LANE_NAMES[(start % width / lane_bytes) as usize]);
            let letters: String = starts.iter().map(letter).collect();
            _ = write!(name, "{prefix}{}", base + first / width);
            if lane_bytes != word {
                _ = write!(name, ":{}", 8 * lane_bytes);
            }
            _ = write!(name, ".{letters}");
        } else if starts.windows(2).all(|pair| pair[1] == pair[0] + lane_bytes) {
            write_one(&mut name, first);
            let last = last + lane_bytes.saturating_sub(word);
            if last != first {
                name.push_str("..");
                write_one(&mut name, last);
            }
        } else {
            for (index, &start) in starts.iter().enumerate() {
                name.push(if index == 0 { '{' } else { ' ' });
                write_one(&mut name, start);
            }
            name.push('}');
        }
        name
    }

    /// The assembly name of the bytes `mask` at `place`, in the widest lanes that describe them.
    pub fn name_bytes(&self, place: Place, mask: Mask) -> String {
        let low = byte_span(mask).start;
        let (place, mask) = (place.plus(low as i32), mask >> low);
        let widest = place.class.word_bytes();
        let lanes_of =
            |bytes: u32| (0..byte_span(mask).end.div_ceil(bytes)).filter(move |lane| mask >> (lane * bytes) & 1 == 1);
        let describes = |&bytes: &u32| {
            let whole = lanes_of(bytes).fold(0, |whole, lane| whole | crate::bytes_mask(bytes) << (lane * bytes));
            place.byte % bytes as i32 == 0 && whole == mask
        };
        let lane_bytes = [widest, 2].into_iter().find(describes).unwrap_or(1);
        self.name_lanes(place, lane_bytes, lanes_of(lane_bytes))
    }

    /// The place that a name such as `r3`, `r1.w`, `r2.h1` or `p0` stands for.
    pub fn parse_place(&self, name: &str) -> Option<Place> {
        let name = name.to_ascii_lowercase();
        let mut parts = name.split('.');
        let register = parts.next()?;
        let (class, number) = self.classes.iter().find_map(|class| {
            let number: u32 = register.strip_prefix(class.prefix)?.parse().ok()?;
            Some((class, number.checked_sub(class.first_number).filter(|&number| number < class.registers)?))
        })?;
        let word = class.class.word_bytes();
        let offset = parts.try_fold(0, |offset: u32, part| {
            Some(offset.saturating_add(match *part.as_bytes() {
                [b'h', half @ b'0'..=b'1'] => 2 * u32::from(half - b'0'),
                [b'b', byte @ b'0'..=b'3'] => u32::from(byte - b'0'),
                [lane] => word * Swizzle::LANE_NAMES.iter().position(|&name| name == lane)? as u32,
                _ => return None,
            }))
        })?;
        (offset < class.register_bytes)
            .then_some(Place { class: class.class, byte: (number * class.register_bytes + offset) as i32 })
    }

    /// `r4..r7`, by the first and the last register or lane, or one name if those are the same.
    pub fn name_clobber(&self, &Clobber { class, ref bytes }: &Clobber) -> String {
        let width = self.class(class).map_or(1, |info| info.register_bytes);
        let is_whole = bytes.start.is_multiple_of(width) && bytes.end.is_multiple_of(width);
        let name = |byte: u32| {
            let name = self.name_place(Place { class, byte: byte as i32 });
            name.split('.').next().filter(|_| is_whole).unwrap_or(&name).to_owned()
        };
        match bytes.end - if is_whole { width } else { class.word_bytes() } {
            last if last == bytes.start => name(last),
            last => format!("{}..{}", name(bytes.start), name(last)),
        }
    }

    /// The name of the byte at `place`, which [`Self::parse_place`] reads back.
    pub fn name_place(&self, place: Place) -> String {
        let word = place.class.word_bytes();
        let within = place.byte.rem_euclid(word as i32);
        let name = self.name_lanes(place.plus(-within), word, [0]);
        if within == 0 { name } else { format!("{name}.b{within}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ADRENO, MIDGARD, NVIDIA, TARGETS};

    #[test]
    fn names_follow_each_targets_assembly() {
        let at = |class, byte| Place { class, byte };
        assert_eq!(MIDGARD.name_bytes(at(RegClass::GENERAL, 52), 0xff), "r3.yz");
        assert_eq!(MIDGARD.name_bytes(at(MIDGARD.class_of(ClassKind::TextureResults).unwrap(), 18), 0xf), "r29:16.yz");
        assert_eq!(ADRENO.name_bytes(at(RegClass::GENERAL, 12), 0xff), "r0.w..r1.x");
        assert_eq!(ADRENO.name_bytes(at(ADRENO.class_of(ClassKind::Half).unwrap(), 10), 0x3), "hr1.y");
        assert_eq!(NVIDIA.name_bytes(at(RegClass::GENERAL, -4), 0xf0f0), "{r0 r2}");
        assert_eq!(NVIDIA.name_bytes(Place::slot(2), 0xf0), "slot2.y");
        assert_eq!(NVIDIA.name_bytes(at(RegClass::GENERAL, 16), Mask::MAX), "r4..r35");
        assert_eq!(NVIDIA.name_bytes(Place::slot(2), 0xffff_fff0), "slot2.y..slot3.w");
    }

    #[test]
    fn a_places_name_reads_back() {
        for target in TARGETS {
            for byte in 0..64 {
                let place = Place { class: RegClass::GENERAL, byte };
                assert_eq!(target.parse_place(&target.name_place(place)), Some(place));
            }
            assert_eq!(target.parse_place("r999"), None);
        }
    }
}
