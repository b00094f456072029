use std::fmt::{self, Write};

/// Lane numbers in the order they were written: up to 16 in any order, or any number in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swizzle {
    /// One byte for each lane if there is room for that, and otherwise one bit.
    lanes: [u8; Self::MOST_SHUFFLED],
    len: u8,
}

impl Swizzle {
    pub const LANE_NAMES: &'static [u8; 16] = b"xyzwefghijklmnop";
    /// A longer swizzle has its lanes in rising order.
    pub const MOST_SHUFFLED: usize = 16;

    pub fn len(self) -> u32 {
        self.len.into()
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn iter(self) -> impl Iterator<Item = u32> + Clone {
        let mut rest = u128::from_le_bytes(self.lanes);
        (0..usize::from(self.len)).map(move |index| {
            if usize::from(self.len) <= Self::MOST_SHUFFLED {
                return self.lanes[index].into();
            }
            let lane = rest.trailing_zeros();
            rest &= rest - 1;
            lane
        })
    }

    /// Whether each lane is the one after the lane before it.
    pub fn is_run(self) -> bool {
        self.iter().zip(self.iter().skip(1)).all(|(lane, next)| next == lane + 1)
    }

    /// The lanes by number, as in `[0, 4..7]`.
    pub fn numbered(self) -> String {
        let lanes: Vec<u32> = self.iter().collect();
        let runs = lanes.chunk_by(|lane, next| *next == lane + 1).map(|run| match run {
            [first, .., last] => format!("{first}..{last}"),
            _ => run[0].to_string(),
        });
        format!("[{}]", runs.collect::<Vec<_>>().join(", "))
    }
}

impl FromIterator<u32> for Swizzle {
    fn from_iter<Lanes: IntoIterator<Item = u32>>(lanes: Lanes) -> Self {
        let (mut listed, mut set, mut len) = ([0; Self::MOST_SHUFFLED], 0u128, 0);
        for lane in lanes {
            if let Some(entry) = listed.get_mut(len) {
                *entry = lane as u8;
            }
            set |= 1 << lane;
            len += 1;
        }
        if len <= Self::MOST_SHUFFLED {
            return Self { lanes: listed, len: len as u8 };
        }
        debug_assert!(listed.is_sorted() && set.count_ones() as usize == len, "a long swizzle must rise");
        Self { lanes: set.to_le_bytes(), len: set.count_ones() as u8 }
    }
}

/// By letter, or by number if a lane has no letter.
impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.iter().any(|lane| lane as usize >= Self::LANE_NAMES.len()) {
            return f.write_str(&self.numbered());
        }
        self.iter().try_for_each(|lane| f.write_char(Self::LANE_NAMES[lane as usize].into()))
    }
}
