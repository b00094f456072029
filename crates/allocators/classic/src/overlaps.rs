//! The interference graph, never stored: an index that finds the defs in a range and the segments over a point.
//!
//! The timeline is cut into buckets about as wide as the number of values live at once. So the index is linear in the
//! program, a query costs about what it finds, and adding or removing a node touches nothing but its own buckets.

use std::ops::Range;

use regscope_ir::Mask;
use regscope_lcra::{Mask as ChunkMask, NodeId, Offsets};

use crate::{Nodes, Point, Segment};

/// LCRA's masks have this many bytes, so a wide node is indexed in chunks.
const CHUNK_BYTES: u32 = ChunkMask::BITS;

/// Some bytes of one chunk of a node.
#[derive(Clone, Copy)]
struct Chunk {
    /// The node's byte that the chunk starts at.
    start: u8,
    mask: ChunkMask,
}

/// Calls `each` with every chunk that has a byte of `mask`, or with the first if there is no byte.
#[inline(always)]
fn for_each_chunk(mask: Mask, mut each: impl FnMut(Chunk)) {
    let (mut rest, mut start) = (mask, 0);
    loop {
        if rest as ChunkMask != 0 || rest == 0 {
            each(Chunk { start, mask: rest as ChunkMask });
        }
        (rest, start) = (rest >> CHUNK_BYTES, start + CHUNK_BYTES as u8);
        if rest == 0 {
            return;
        }
    }
}

/// One chunk of a segment, or with a length of one point of a def.
#[derive(Clone, Copy)]
struct Entry {
    from: u32,
    length: u32,
    node: NodeId,
    chunk: Chunk,
}

impl Entry {
    #[inline(always)]
    fn of(node: NodeId, segment: &Segment, chunk: Chunk) -> Self {
        Self { from: segment.from.0, length: segment.to.0 - segment.from.0, node, chunk }
    }

    #[inline(always)]
    fn covers(&self, at: Point) -> bool {
        at.0.wrapping_sub(self.from) < self.length
    }
}

/// Lists of entries in one allocation. A list that is full moves to the end, with twice the room.
#[derive(Clone)]
struct Lists {
    entries: Vec<Entry>,
    lists: Vec<List>,
    first_room: u32,
}

#[derive(Clone, Copy, Default)]
struct List {
    start: u32,
    end: u32,
    limit: u32,
}

impl Lists {
    fn new(count: usize, first_room: usize) -> Self {
        Self { entries: Vec::new(), lists: vec![List::default(); count], first_room: first_room as u32 }
    }

    #[inline(always)]
    fn get(&self, bucket: usize) -> &[Entry] {
        let List { start, end, .. } = self.lists[bucket];
        &self.entries[start as usize..end as usize]
    }

    #[inline(always)]
    fn push(&mut self, bucket: usize, entry: Entry) {
        if self.lists[bucket].end == self.lists[bucket].limit {
            self.make_room(bucket, entry);
        }
        let list = &mut self.lists[bucket];
        self.entries[list.end as usize] = entry;
        list.end += 1;
    }

    #[cold]
    fn make_room(&mut self, bucket: usize, filler: Entry) {
        if self.entries.is_empty() {
            self.entries.reserve(self.lists.len() * self.first_room as usize);
        }
        let (List { start, end, .. }, moved) = (self.lists[bucket], self.entries.len() as u32);
        let limit = moved + self.first_room.max(2 * (end - start));
        self.entries.extend_from_within(start as usize..end as usize);
        self.entries.resize(limit as usize, filler);
        self.lists[bucket] = List { start: moved, end: moved + end - start, limit };
    }

    fn remove(&mut self, bucket: usize, node: NodeId) {
        if let Some(index) = self.get(bucket).iter().position(|entry| entry.node == node) {
            let list = &mut self.lists[bucket];
            list.end -= 1;
            self.entries[list.start as usize + index] = self.entries[list.end as usize];
        }
    }
}

#[derive(Clone)]
pub(crate) struct Overlaps {
    /// A bucket is two to this power points wide.
    shift: u32,
    /// No def is here or later. Nodes mostly come in program order, so this spares most of them a search.
    past_defs: Point,
    /// A bit for each point that has had a def. A reload's short segment rarely covers one, and is spared a search too.
    def_points: Vec<u64>,
    defs: Lists,
    segments: Lists,
}

impl Overlaps {
    /// An empty index for a timeline of `rows`, over which about `live` segments lie at any point.
    pub fn new(rows: usize, live: usize) -> Self {
        let shift = (4 * live).max(64).ilog2();
        let (buckets, defs) = (((3 * rows) >> shift) + 1, 1 << shift >> 1);
        Self {
            shift,
            past_defs: Point(0),
            def_points: vec![0; 3 * rows / 64 + 1],
            defs: Lists::new(buckets, defs),
            segments: Lists::new(buckets, live + defs),
        }
    }

    #[inline(always)]
    fn bucket(&self, at: Point) -> usize {
        (at.0 >> self.shift) as usize
    }

    #[inline(always)]
    fn buckets(&self, from: Point, to: Point) -> Range<usize> {
        self.bucket(from)..self.bucket(Point(to.0 - 1)) + 1
    }

    #[inline]
    pub fn insert(&mut self, nodes: &Nodes, node: NodeId) {
        for def in nodes.defs(node) {
            self.past_defs = self.past_defs.max(def.at.next());
            self.def_points[def.at.0 as usize / 64] |= 1 << (def.at.0 % 64);
            let bucket = self.bucket(def.at);
            for_each_chunk(def.mask, |chunk| self.defs.push(bucket, Entry { from: def.at.0, length: 1, node, chunk }));
        }
        for segment in nodes.segments(node) {
            for_each_chunk(segment.mask, |chunk| {
                let entry = Entry::of(node, segment, chunk);
                self.buckets(segment.from, segment.to).for_each(|bucket| self.segments.push(bucket, entry));
            });
        }
    }

    pub fn remove(&mut self, nodes: &Nodes, node: NodeId) {
        for def in nodes.defs(node) {
            for_each_chunk(def.mask, |_| self.defs.remove(self.bucket(def.at), node));
        }
        for segment in nodes.segments(node) {
            for_each_chunk(segment.mask, |_| {
                self.buckets(segment.from, segment.to).for_each(|bucket| self.segments.remove(bucket, node));
            });
        }
    }

    #[inline(always)]
    fn may_cover_a_def(&self, &Segment { from, to, .. }: &Segment) -> bool {
        from < self.past_defs && (to != from.next() || self.def_points[from.0 as usize / 64] >> (from.0 % 64) & 1 == 1)
    }

    /// Calls `meet` with each node that is live or reserved at a point, and the bytes: for a wide node, a chunk at a time.
    #[inline(always)]
    pub fn over(&self, at: Point, mut meet: impl FnMut(NodeId, Mask)) {
        for entry in self.segments.get(self.bucket(at)) {
            if entry.covers(at) {
                meet(entry.node, Mask::from(entry.chunk.mask) << entry.chunk.start);
            }
        }
    }

    /// Calls `meet` wherever another node interferes with `node`, with a shift and the offsets that `node` may not take,
    /// counted from the other's position plus that shift. The shift is 0 unless one of the two is wide.
    ///
    /// Nodes repeat, and `node` meets itself if it is in the index.
    #[inline(always)]
    pub fn around(&self, nodes: &Nodes, node: NodeId, mut meet: impl FnMut(NodeId, i32, Offsets)) {
        for def in nodes.defs(node) {
            let entries = self.segments.get(self.bucket(def.at));
            for_each_chunk(
                def.mask,
                #[inline(always)]
                |own| scan(entries, own, |entry| entry.covers(def.at), &mut meet),
            );
        }
        for segment in nodes.segments(node).iter().filter(|segment| self.may_cover_a_def(segment)) {
            for_each_chunk(
                segment.mask,
                #[inline(always)]
                |chunk| {
                    let own = Entry::of(node, segment, chunk);
                    for bucket in self.buckets(segment.from, segment.to.min(self.past_defs)) {
                        scan(self.defs.get(bucket), chunk, |entry| own.covers(Point(entry.from)), &mut meet);
                    }
                },
            );
        }
    }
}

/// Which entries count is too random to predict, so they are picked out without a branch, a batch at a time.
#[inline(always)]
fn scan(entries: &[Entry], own: Chunk, counts: impl Fn(&Entry) -> bool, meet: &mut impl FnMut(NodeId, i32, Offsets)) {
    // Neighbours mostly have the same mask as the one before.
    let mut last = (0, Offsets::default());
    for batch in entries.chunks(u64::BITS as usize) {
        let mut hits = batch.iter().rev().fold(0u64, |hits, entry| hits << 1 | u64::from(counts(entry)));
        while hits != 0 {
            let Entry { node, chunk, .. } = batch[hits.trailing_zeros() as usize];
            hits &= hits - 1;
            if chunk.mask != last.0 {
                last = (chunk.mask, Offsets::between(chunk.mask, own.mask));
            }
            meet(node, i32::from(chunk.start) - i32::from(own.start), last.1);
        }
    }
}
