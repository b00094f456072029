//! Where each variable is live, row by row, from one sweep up the code.

use regscope_ir::{BlockId, Flow, Mask, ValueId};
use regscope_trace::Idx;

use crate::{Groups, Liveness, Touches};

/// Tells which bytes are live on entry to the successors of a block. False leaves the block blank.
pub type LiveOut<'a, V = ValueId> = dyn Fn(BlockId, &mut dyn FnMut(V, Mask)) -> bool + 'a;

/// These bytes of a variable are live after, or written by, each row from `start` to just before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment<V = ValueId> {
    pub value: V,
    pub start: u32,
    pub end: u32,
    pub mask: Mask,
}

#[derive(Clone, Debug)]
pub struct LiveRanges<V = ValueId> {
    /// For each variable, last first.
    segments: Groups<Segment<V>>,
    variables: usize,
}

/// Goes up the rows, closing a segment wherever a variable's live bytes change.
struct Sweep<V> {
    segments: Vec<Segment<V>>,
    /// For each variable, its bytes now and the end of the segment that they are in.
    open: Vec<(Mask, u32)>,
    /// Holds each variable with open bytes, and perhaps others.
    members: Vec<V>,
}

impl<V: Idx> Sweep<V> {
    /// Sets the bytes of a variable in the rows above `row`.
    fn change(&mut self, value: V, row: u32, add: Mask, remove: Mask) {
        let (mask, end) = self.open[value.index()];
        if mask & !remove | add == mask {
            return;
        }
        if mask == 0 {
            self.members.push(value);
        } else if row < end {
            self.segments.push(Segment { value, start: row, end, mask });
        }
        self.open[value.index()] = (mask & !remove | add, row);
    }

    /// Makes `next`, whose variables are `listed`, all that is live above `row`, and leaves `next` empty.
    fn replace(&mut self, row: u32, next: &mut [Mask], listed: Vec<V>) {
        for value in std::mem::take(&mut self.members).into_iter().chain(listed.iter().copied()) {
            self.change(value, row, next[value.index()], Mask::MAX);
        }
        listed.iter().for_each(|value| next[value.index()] = 0);
        self.members = listed;
    }
}

impl<V: Idx> LiveRanges<V> {
    /// Without `liveness`, which may have outgrown memory, each block is taken by itself.
    pub fn new(touches: &Touches<V>, flow: &Flow, liveness: Option<&Liveness<V>>) -> Self {
        Self::with_live_out(touches, &|block, add| {
            let live = liveness.iter().flat_map(|liveness| liveness.live_into_successors(flow, block));
            live.for_each(|(value, mask)| add(value, mask));
            true
        })
    }

    /// The ranges as they stand at some moment on the way to the fixed point.
    pub fn with_live_out(touches: &Touches<V>, live_out: &LiveOut<V>) -> Self {
        let count = touches.variable_count();
        let mut sweep = Sweep { segments: Vec::with_capacity(count), open: vec![(0, 0); count], members: Vec::new() };
        let mut next = vec![0; count];
        for block in touches.block_ids().rev() {
            let mut listed = Vec::new();
            let mut add = |value: V, mask: Mask| {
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
        let segments = sweep.segments.iter().map(|&segment| (segment.value.index() as u32, segment));
        Self { segments: Groups::new(count, segments), variables: count }
    }

    /// The segments of a variable, last first.
    pub fn segments(&self, value: V) -> &[Segment<V>] {
        self.segments.of(value.index() as u32)
    }

    /// Each unbroken stretch of a variable's life, with all the bytes that are live in some part of it.
    pub fn stretches(&self) -> impl Iterator<Item = Segment<V>> {
        let runs = |index| self.segments(V::new(index)).chunk_by(|later, earlier| earlier.end == later.start);
        (0..self.variables).flat_map(runs).map(|run| Segment {
            start: run[run.len() - 1].start,
            mask: run.iter().fold(0, |mask, segment| mask | segment.mask),
            ..run[0]
        })
    }

    /// The bytes of a variable that are live after `row`, or written by it.
    pub fn mask(&self, value: V, row: u32) -> Mask {
        let segments = self.segments(value);
        let segment = segments.get(segments.partition_point(|segment| segment.start > row));
        segment.filter(|segment| row < segment.end).map_or(0, |segment| segment.mask)
    }
}
