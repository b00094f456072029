//! How every register map is laid out.

use std::ops::Range;

use regscope_scene::{Point, Rect, Size};

/// Under each register, for the marks on its starts.
const MARKS: f32 = 9.0;

/// Registers in rows, several to a row when that lets them be taller.
pub(crate) struct Grid {
    pub columns: usize,
    pub rows: usize,
    pub pitch: Size,
    pub gutter: f32,
}

impl Grid {
    pub fn new(area: Rect, total: usize, register_bytes: u32, gutter: f32) -> Self {
        let narrowest = gutter + (register_bytes as f32 * 13.0).clamp(52.0, 208.0);
        let most = ((area.width / narrowest) as usize).max(1);
        let comfortable = |columns: &usize| area.height / total.div_ceil(*columns) as f32 >= 44.0;
        let columns = (0..8).map(|power| 1 << power).take_while(|&columns| columns <= most).find(comfortable);
        let columns = columns.unwrap_or(1 << most.ilog2());
        let rows = total.div_ceil(columns);
        let pitch =
            Size::new(area.width / columns as f32, (area.height / rows as f32).clamp(24.0 + MARKS, 76.0).floor());
        Self { columns, rows, pitch, gutter }
    }

    pub fn cell(&self, origin: Point, index: usize) -> Rect {
        let (x, y) =
            ((index % self.columns) as f32 * self.pitch.width, (index / self.columns) as f32 * self.pitch.height);
        Rect::new(origin.x + x, origin.y + y, self.pitch.width, self.pitch.height).trim(self.gutter, 0.0, 6.0, MARKS)
    }
}

/// Each run of set bits in a mask, as bytes from `position`.
pub(crate) fn runs(mask: impl Into<u128>, position: u32) -> impl Iterator<Item = Range<u32>> {
    let mut rest = mask.into();
    std::iter::from_fn(move || {
        let start = (rest != 0).then(|| rest.trailing_zeros())?;
        let end = start + (rest >> start).trailing_ones();
        rest &= u128::MAX.unbounded_shl(end);
        Some(position + start..position + end)
    })
}
