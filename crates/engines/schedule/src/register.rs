//! Scalar registers.

use std::fmt;

/// General scalars in each file. The numbers from here on are those of `a0.x` and `p0.x`.
pub const FILE_SCALARS: u16 = 244;

/// A scalar, numbered `4 * register + component`. The half and the full file never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub half: bool,
    pub number: u16,
}

impl Register {
    pub const ADDRESS: Self = Self { half: true, number: 244 };
    pub const PREDICATE: Self = Self { half: false, number: 248 };
    /// One more than the greatest `index`.
    pub const COUNT: usize = 512;

    pub fn is_general(self) -> bool {
        self.number < FILE_SCALARS
    }

    /// A number that is unique across both files.
    pub fn index(self) -> usize {
        usize::from(self.half) * Self::COUNT / 2 + usize::from(self.number)
    }

    pub fn plus(self, scalars: u8) -> Self {
        Self { number: self.number + u16::from(scalars), ..self }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ADDRESS => formatter.write_str("a0.x"),
            Self::PREDICATE => formatter.write_str("p0.x"),
            Self { half, number } => {
                let component = ["x", "y", "z", "w"][usize::from(number % 4)];
                write!(formatter, "{}r{}.{component}", if half { "h" } else { "" }, number / 4)
            }
        }
    }
}
