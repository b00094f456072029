//! What is live after each row of one round. It takes a few passes over flat lists, so a new round fits in a frame.

use std::ops::Range;
use std::rc::Rc;

use regscope_analysis::{LiveRanges, Segment};
use regscope_classic::{Node, NodeKind, Nodes};
use regscope_ir::{Mask, RegClass, ValueId};

use super::rows::Rows;
use super::tracks::{Span, Tracks};

/// Past this many values, no window is wide enough to give each a column.
const MOST_COLUMNS: usize = 256;

/// The lives of the nodes of all rounds, in the drafts' rows.
pub(super) struct Ledger {
    lives: LiveRanges,
    /// Unbroken stretches of life, by their start. A span's item is its node.
    stretches: Vec<Span>,
    /// The rounds that have each node, apart from the rest of its facts so that a pass over them is quick.
    rounds: Vec<Range<u32>>,
    /// The pieces that count towards pressure.
    counted: Vec<Segment>,
    /// The pieces of what is in a special file, and is moved to the general one in a later round.
    arriving: Vec<Segment>,
}

impl Ledger {
    pub fn new(lives: LiveRanges, nodes: &Nodes) -> Self {
        let pieces = |wanted: &dyn Fn(&Node) -> bool| {
            let chosen = nodes.ids().filter(|&node| wanted(&nodes[node]));
            chosen.flat_map(|node| lives.segments(ValueId(node.0))).copied().collect()
        };
        let counted = pieces(&|node| node.class == RegClass::GENERAL && node.kind != NodeKind::Clobber);
        let arriving = pieces(&|node| {
            node.class.is_special()
                && node.successor.is_some_and(|successor| nodes[successor].class == RegClass::GENERAL)
        });
        let span = |Segment { start, end, value, .. }: Segment| Span { start, end, item: value.0 };
        let stretches = Span::by_start(&lives.stretches().map(span).collect::<Vec<_>>());
        Self {
            stretches,
            rounds: nodes.ids().map(|node| nodes[node].rounds.clone()).collect(),
            counted,
            arriving,
            lives,
        }
    }

    /// For each row of a round, the bytes that these pieces have live.
    fn sum(&self, pieces: &[Segment], rows: &Rows) -> Vec<u32> {
        let mut bytes = vec![0u32; rows.len() + 1];
        for piece in pieces {
            if self.has(piece.value.0, rows.round) {
                let (start, end) = (rows.rank(piece.start) as usize, rows.rank(piece.end) as usize);
                bytes[start] = bytes[start].wrapping_add(piece.mask.count_ones());
                bytes[end] = bytes[end].wrapping_sub(piece.mask.count_ones());
            }
        }
        bytes.pop();
        for row in 1..bytes.len() {
            bytes[row] = bytes[row].wrapping_add(bytes[row - 1]);
        }
        bytes
    }

    pub fn first_row(&self, value: ValueId) -> Option<u32> {
        Some(self.lives.segments(value).last()?.start)
    }

    #[inline(always)]
    fn has(&self, node: u32, round: u32) -> bool {
        let Range { start, end } = self.rounds[node as usize];
        start <= round && round < end
    }
}

pub(super) struct Sheet {
    ledger: Rc<Ledger>,
    rows: Rc<Rows>,
    /// Unbroken stretches of life. A span's item is its node, and its end is the row after its last piece.
    pub bars: Tracks,
    /// The nodes that are ever live, by their first row, if they are few.
    pub columns: Option<Vec<ValueId>>,
    /// For each row, the bytes of the general file that are live.
    pub pressure: Vec<u32>,
    /// For each row, the bytes that are live in a special file and will have to move to the general one.
    pub arriving: Vec<u32>,
}

impl Sheet {
    pub fn new(ledger: Rc<Ledger>, rows: Rc<Rows>) -> Self {
        let (pressure, arriving) = (ledger.sum(&ledger.counted, &rows), ledger.sum(&ledger.arriving, &rows));
        let (mut bars, mut columns) = (Vec::with_capacity(ledger.stretches.len()), Some(Vec::new()));
        for &Span { start, end, item } in &ledger.stretches {
            if ledger.has(item, rows.round) {
                bars.push(Span { start: rows.rank(start), end: rows.rank(end), item });
                if let Some(known) = columns.as_mut().filter(|known| !known.contains(&ValueId(item))) {
                    known.push(ValueId(item));
                    columns.take_if(|known| known.len() > MOST_COLUMNS);
                }
            }
        }
        Self { bars: Tracks::pack(&bars), columns, pressure, arriving, ledger, rows }
    }

    /// The bytes that need the general file after a row, in this round or a later one.
    pub fn demand(&self, row: u32) -> u32 {
        self.pressure[row as usize] + self.arriving[row as usize]
    }

    /// The pieces of a node, last first.
    pub fn pieces(&self, value: ValueId) -> impl DoubleEndedIterator<Item = Segment> + Clone {
        let pieces = if self.ledger.has(value.0, self.rows.round) { self.ledger.lives.segments(value) } else { &[] };
        let own =
            |piece: &Segment| Segment { start: self.rows.rank(piece.start), end: self.rows.rank(piece.end), ..*piece };
        pieces.iter().map(own).filter(|piece| piece.start < piece.end)
    }

    pub fn first_row(&self, value: ValueId) -> Option<u32> {
        Some(self.pieces(value).next_back()?.start)
    }

    /// The bytes of a node that are live after `row`, or written by it.
    pub fn mask(&self, value: ValueId, row: u32) -> Mask {
        let draft = self.rows.draft(row).filter(|_| self.ledger.has(value.0, self.rows.round));
        draft.map_or(0, |draft| self.ledger.lives.mask(value, draft))
    }

    pub fn live(&self, row: u32) -> impl Iterator<Item = (ValueId, Mask)> {
        let values = self.bars.all_within(row as usize..row as usize + 1).map(|(_, bar)| ValueId(bar.item));
        values.map(move |value| (value, self.mask(value, row))).filter(|&(_, mask)| mask != 0)
    }

    /// The first of the rows with the highest pressure.
    pub fn highest(&self, rows: Range<u32>) -> u32 {
        let mut best = rows.start;
        for row in rows {
            best = if self.pressure[row as usize] > self.pressure[best as usize] { row } else { best };
        }
        best
    }
}
