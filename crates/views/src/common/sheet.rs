//! What is live after each row of one round. It takes a few passes over flat lists, so a new round fits in a frame.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use regscope_analysis::{LiveRanges, Segment};
use regscope_ir::{Mask, RegClass};

use super::rows::Rows;
use super::tracks::{Span, Tracks};
use super::{LiveRange, RangeId};

/// Past this many values, no window is wide enough to give each a column.
const MOST_COLUMNS: usize = 256;

/// The live ranges of all rounds, in the draft's rows.
pub struct Ledger {
    lives: LiveRanges<RangeId>,
    /// Unbroken stretches of life, by their start. A span's item is its range, and its end is that of its last segment.
    stretches: Vec<Span>,
    /// The rounds that have each range, apart from the rest of its facts so that a pass over them is quick.
    rounds: Vec<Range<u32>>,
    /// For each class, the segments that count towards its pressure.
    counted: [Vec<Segment<RangeId>>; RegClass::COUNT],
    /// The segments of what is in a special class, and is moved to the general one in a later round.
    arriving: Vec<Segment<RangeId>>,
}

impl Ledger {
    pub fn new(lives: LiveRanges<RangeId>, ranges: &[LiveRange]) -> Self {
        let (mut counted, mut arriving) = ([const { Vec::new() }; RegClass::COUNT], Vec::new());
        for (index, range) in ranges.iter().enumerate().filter(|(_, range)| range.value.is_some()) {
            let segments = lives.segments(RangeId::new(index));
            counted[range.class.index()].extend_from_slice(segments);
            if range.class.storage() != range.class {
                counted[range.class.storage().index()].extend_from_slice(segments);
            }
            if range.is_arriving {
                arriving.extend_from_slice(segments);
            }
        }
        let span = |Segment { value, start, end, .. }: Segment<RangeId>| Span { start, end, item: value.0 };
        let stretches = Span::by_start(&lives.stretches().map(span).collect::<Vec<_>>());
        Self { rounds: ranges.iter().map(|range| range.rounds.clone()).collect(), stretches, counted, arriving, lives }
    }

    /// Whether anything is ever live in a class.
    pub fn uses(&self, class: RegClass) -> bool {
        !self.counted[class.index()].is_empty()
    }

    /// For each row of a round, the bytes that these segments have live.
    fn sum(&self, segments: &[Segment<RangeId>], rows: &Rows) -> Vec<u32> {
        let mut bytes = vec![0u32; rows.count() + 1];
        for segment in segments {
            if self.has(segment.value.0, rows.round) {
                let (start, end) = (rows.rank(segment.start) as usize, rows.rank(segment.end) as usize);
                bytes[start] = bytes[start].wrapping_add(segment.mask.count_ones());
                bytes[end] = bytes[end].wrapping_sub(segment.mask.count_ones());
            }
        }
        bytes.pop();
        for row in 1..bytes.len() {
            bytes[row] = bytes[row].wrapping_add(bytes[row - 1]);
        }
        bytes
    }

    pub fn first_row(&self, range: RangeId) -> Option<u32> {
        Some(self.lives.segments(range).last()?.start)
    }

    #[inline(always)]
    fn has(&self, range: u32, round: u32) -> bool {
        let Range { start, end } = self.rounds[range as usize];
        start <= round && round < end
    }
}

pub struct Sheet {
    ledger: Rc<Ledger>,
    rows: Rc<Rows>,
    /// Unbroken stretches of life. A span's item is its range, and its end is the row after its last segment.
    pub bars: Tracks,
    /// The ranges that are ever live, by their first row, if they are few.
    pub columns: Option<Vec<RangeId>>,
    /// For each row, the bytes of the general file that are live.
    pub pressure: Vec<u32>,
    /// For each row, the bytes that are live in a special file and will have to move to the general one.
    pub arriving: Vec<u32>,
    /// As `pressure`, for the other classes.
    other_pressures: [OnceCell<Vec<u32>>; RegClass::COUNT],
}

impl Sheet {
    pub fn new(ledger: Rc<Ledger>, rows: Rc<Rows>) -> Self {
        let (pressure, arriving) =
            (ledger.sum(&ledger.counted[RegClass::GENERAL.index()], &rows), ledger.sum(&ledger.arriving, &rows));
        let (mut bars, mut columns) = (Vec::with_capacity(ledger.stretches.len()), Some(Vec::new()));
        for &Span { start, end, item } in &ledger.stretches {
            if ledger.has(item, rows.round) {
                bars.push(Span { start: rows.rank(start), end: rows.rank(end), item });
                if let Some(known) = columns.as_mut().filter(|known| !known.contains(&RangeId(item))) {
                    known.push(RangeId(item));
                    columns.take_if(|known| known.len() > MOST_COLUMNS);
                }
            }
        }
        Self {
            bars: Tracks::pack(&bars),
            columns,
            pressure,
            arriving,
            other_pressures: Default::default(),
            ledger,
            rows,
        }
    }

    /// For each row, the bytes of a class that are live.
    pub fn pressure_in(&self, class: RegClass) -> &[u32] {
        if class == RegClass::GENERAL {
            return &self.pressure;
        }
        let sum = || self.ledger.sum(&self.ledger.counted[class.index()], &self.rows);
        self.other_pressures[class.index()].get_or_init(sum)
    }

    /// The bytes that need the general file after a row, in this round or a later one.
    pub fn demand(&self, row: u32) -> u32 {
        self.pressure[row as usize] + self.arriving[row as usize]
    }

    /// The segments of a range, last first.
    pub fn segments(&self, range: RangeId) -> impl DoubleEndedIterator<Item = Segment<RangeId>> + Clone {
        let segments = if self.ledger.has(range.0, self.rows.round) { self.ledger.lives.segments(range) } else { &[] };
        let own = |segment: &Segment<RangeId>| Segment {
            start: self.rows.rank(segment.start),
            end: self.rows.rank(segment.end),
            ..*segment
        };
        segments.iter().map(own).filter(|segment| segment.start < segment.end)
    }

    pub fn first_row(&self, range: RangeId) -> Option<u32> {
        Some(self.segments(range).next_back()?.start)
    }

    /// The bytes of a range that are live after `row`, or written by it.
    pub fn mask(&self, range: RangeId, row: u32) -> Mask {
        let draft = self.rows.draft(row).filter(|_| self.ledger.has(range.0, self.rows.round));
        draft.map_or(0, |draft| self.ledger.lives.mask(range, draft))
    }

    pub fn live(&self, row: u32) -> impl Iterator<Item = (RangeId, Mask)> {
        let ranges = self.bars.all_within(row as usize..row as usize + 1).map(|(_, bar)| RangeId(bar.item));
        ranges.map(move |range| (range, self.mask(range, row))).filter(|&(_, mask)| mask != 0)
    }

    /// The first of the rows with the highest pressure.
    pub fn highest(&self, rows: Range<u32>) -> u32 {
        highest(&self.pressure, rows)
    }
}

/// The first of these rows that has the highest figure.
pub(super) fn highest(figures: &[u32], rows: Range<u32>) -> u32 {
    let mut best = rows.start;
    for row in rows {
        best = if figures[row as usize] > figures[best as usize] { row } else { best };
    }
    best
}
