use std::ops::Range;

use regscope_ir::{Mask, Place, RegClass, Shape, ValueId, bytes_mask};

regscope_trace::index_type!(
    /// An interval, whole or short.
    pub IntervalId
);

/// A moment in the scheduled program. Each row has four: it reads, clobbers and writes, and then its stores run.
///
/// So a result can take the register of an operand that is read for the last time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(pub u32);

impl Point {
    pub const PER_ROW: u32 = 4;

    pub const fn read(row: u32) -> Self {
        Self(Self::PER_ROW * row)
    }

    pub const fn clobber(row: u32) -> Self {
        Self(Self::PER_ROW * row + 1)
    }

    pub const fn write(row: u32) -> Self {
        Self(Self::PER_ROW * row + 2)
    }

    pub const fn store(row: u32) -> Self {
        Self(Self::PER_ROW * row + 3)
    }

    pub const fn row(self) -> u32 {
        self.0 / Self::PER_ROW
    }

    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Some bytes of a value, which keep one place from the start of `span` to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    pub value: ValueId,
    pub role: Role,
    pub span: Range<Point>,
    pub class: RegClass,
    /// The byte of the value that is the interval's first.
    pub offset: u32,
    /// The bytes that it takes, counted from its first.
    pub mask: Mask,
    pub shape: Shape,
    /// Where its first byte must be.
    pub fixed: Option<Place>,
    /// The other value that it holds once its instruction has run.
    pub tie: Option<Tie>,
    /// For a short interval: the bytes of the value that are brought in before its instruction or bundle.
    pub loaded: Mask,
    /// For a short interval: the bytes of its result that are taken out afterwards.
    pub stored: Mask,
    /// Whether it must keep apart even from the other intervals of its value, as an early clobber must.
    pub(crate) is_exclusive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value for all its life.
    Whole,
    /// A short interval that holds a spilled value for one instruction or bundle.
    Spilled,
    /// A short interval for an operand that the value's own register cannot serve, because of its class or a constraint.
    Constrained,
}

/// A result that is written where an operand was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tie {
    pub value: ValueId,
    pub offset: u32,
}

impl Interval {
    pub fn is_short(&self) -> bool {
        self.role != Role::Whole
    }

    /// The row of its last point.
    pub fn last_row(&self) -> u32 {
        Point(self.span.end.0 - 1).row()
    }

    /// The value that it holds at its end, and the byte of that value that is its first.
    pub fn result(&self) -> Tie {
        self.tie.unwrap_or(Tie { value: self.value, offset: self.offset })
    }

    /// What it holds all through `span`, if that is one value and another interval may hold it in the same place.
    pub(crate) fn holds(&self, span: &Range<Point>) -> Option<Tie> {
        let change = Point::write(self.span.start.row());
        match self.tie {
            _ if self.is_exclusive => None,
            Some(tie) if span.start >= change => Some(tie),
            Some(_) if span.end > change => None,
            _ => Some(Tie { value: self.value, offset: self.offset }),
        }
    }

    /// The first bytes that its shape allows in a class of `size` bytes, lowest first.
    pub fn starts(&self, size: u32) -> impl Iterator<Item = u32> + use<> {
        let Shape { align, bound, len } = self.shape;
        (0..(size + 1).saturating_sub(len))
            .step_by(align as usize)
            .filter(move |start| (start & (bound - 1)) + len <= bound)
    }

    pub(crate) fn suits(&self, start: Place, size: u32) -> bool {
        start.class == self.class && self.starts(size).any(|byte| byte as i32 == start.byte)
    }
}

/// The points that two spans have in common, if there are any.
pub(crate) fn common(one: &Range<Point>, other: &Range<Point>) -> Option<Range<Point>> {
    Some(one.start.max(other.start)..one.end.min(other.end)).filter(|span| !span.is_empty())
}

/// The runs of consecutive bytes that `mask` takes from `start` on, lowest first.
#[inline]
pub(crate) fn runs(start: u32, mut mask: Mask) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| mask.trailing_zeros())?;
        let end = first + (mask >> first).trailing_ones();
        mask &= !bytes_mask(end);
        Some(start + first..start + end)
    })
}
