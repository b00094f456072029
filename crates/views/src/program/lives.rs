//! Where each value is live, row by row, from one sweep up the code.

use regscope_classic::{Groups, Liveness, Touches};
use regscope_ir::{BlockId, Mask, Program, ValueId};

use super::tracks::Span;

/// Tells which bytes are live on entry to the successors of a block. False leaves the block blank.
pub(super) type LiveOut<'a> = dyn Fn(BlockId, &mut dyn FnMut(ValueId, Mask)) -> bool + 'a;

/// These bytes of a value are live after, or written by, each row from `start` to just before `end`.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub value: ValueId,
    pub start: u32,
    pub end: u32,
    pub mask: Mask,
}

pub(super) struct Lives {
    /// For each value, last first.
    pieces: Groups<Piece>,
    /// Unbroken stretches of life, by their start. A span's item is its value, and its end is that of its last piece.
    pub stretches: Vec<Span>,
}

/// Goes up the rows, closing a piece wherever a value's live bytes change.
struct Sweep {
    pieces: Vec<Piece>,
    /// For each value, its bytes now and the end of the piece that they are in.
    open: Vec<(Mask, u32)>,
    /// Holds each value with open bytes, and perhaps others.
    members: Vec<ValueId>,
}

impl Sweep {
    /// Sets the bytes of a value in the rows above `row`.
    fn change(&mut self, value: ValueId, row: u32, add: Mask, remove: Mask) {
        let (mask, end) = self.open[value.index()];
        if mask & !remove | add == mask {
            return;
        }
        if mask == 0 {
            self.members.push(value);
        } else if row < end {
            self.pieces.push(Piece { value, start: row, end, mask });
        }
        self.open[value.index()] = (mask & !remove | add, row);
    }

    /// Makes `next`, whose values are `listed`, all that is live above `row`, and leaves `next` empty.
    fn replace(&mut self, row: u32, next: &mut [Mask], listed: Vec<ValueId>) {
        for value in std::mem::take(&mut self.members).into_iter().chain(listed.iter().copied()) {
            self.change(value, row, next[value.index()], Mask::MAX);
        }
        listed.iter().for_each(|value| next[value.index()] = 0);
        self.members = listed;
    }
}

impl Lives {
    /// At the fixed point of liveness. Only the blocks' successors are read from `graph`.
    pub fn settled(touches: &Touches, graph: &Program, liveness: Option<&Liveness>) -> Self {
        Self::new(touches, graph, &|block, add| {
            let sets =
                liveness.iter().flat_map(|sets| graph.block(block).successors.iter().map(|&to| sets.live_in(to)));
            sets.flatten().for_each(|&(value, mask)| add(value, mask));
            true
        })
    }

    pub fn new(touches: &Touches, graph: &Program, live_out: &LiveOut) -> Self {
        let count = touches.value_count();
        let mut sweep = Sweep { pieces: Vec::with_capacity(count), open: vec![(0, 0); count], members: Vec::new() };
        let mut next = vec![0; count];
        for block in graph.block_ids().rev() {
            let mut listed = Vec::new();
            let mut add = |value: ValueId, mask: Mask| {
                listed.extend((next[value.index()] == 0).then_some(value));
                next[value.index()] |= mask;
            };
            let is_shown = live_out(block, &mut add);
            touches.phi_reads(block).iter().filter(|_| is_shown).for_each(|read| add(read.value, read.mask));
            sweep.replace(touches.rows_of(block).end, &mut next, listed);
            for row in touches.rows_of(block).rev().filter(|_| is_shown) {
                for touch in touches.of_row(row).iter().rev() {
                    if touch.is_read {
                        sweep.change(touch.value, row, touch.mask, 0);
                    } else {
                        sweep.change(touch.value, row + 1, touch.mask, 0);
                        sweep.change(touch.value, row, 0, touch.mask);
                    }
                }
            }
        }
        sweep.replace(0, &mut next, Vec::new());
        let pieces = Groups::new(count, sweep.pieces.iter().map(|&piece| (piece.value.0, piece)));
        let stretches = (0..count as u32).flat_map(|item| {
            let runs = pieces.of(item).chunk_by(|later, earlier| earlier.end == later.start);
            runs.map(move |run| Span { start: run[run.len() - 1].start, end: run[0].end, item })
        });
        Self { stretches: Span::by_start(&stretches.collect::<Vec<_>>()), pieces }
    }

    /// The pieces of a value, last first.
    pub fn pieces(&self, value: ValueId) -> &[Piece] {
        self.pieces.of(value.0)
    }

    /// The bytes of a value that are live after `row`, or written by it.
    pub fn mask(&self, value: ValueId, row: u32) -> Mask {
        let pieces = self.pieces(value);
        let piece = pieces.get(pieces.partition_point(|piece| piece.start > row));
        piece.filter(|piece| row < piece.end).map_or(0, |piece| piece.mask)
    }
}
