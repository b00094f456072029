//! Where a value was last written and where it is next read, along the paths that the program can take.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::ops::Range;

use regscope_analysis::Touch;
use regscope_ir::{BlockId, Flow, InstrId, Mask, Program};
use rustc_hash::FxHashMap;

/// A program's code row by row, with or without spill code. `V` is what it reads and writes.
pub trait Rows<V> {
    fn row_count(&self) -> u32;
    fn rows_of(&self, block: BlockId) -> Range<u32>;
    fn block_at(&self, row: u32) -> BlockId;
    /// Whether a row is one of the program's own instructions. Only those count towards a distance.
    fn is_instr(&self, row: u32) -> bool;
    /// The instruction that a row is or serves.
    fn instr_near(&self, row: u32) -> Option<InstrId>;
    /// A row's reads, and then its writes.
    fn touches(&self, row: u32, visit: &mut dyn FnMut(Touch<V>));
    /// What the phis of a block's successors read from it.
    fn phi_reads(&self, block: BlockId) -> Vec<(InstrId, V, Mask)>;
    /// The bytes that are live after a row, or written by it.
    fn live(&self, variable: V, row: u32) -> Mask;
    /// At least the bytes that are live on entry to a block. It only saves searching.
    fn live_in(&self, variable: V, block: BlockId) -> Mask;
}

/// An instruction, and how many others lie on the shortest way to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nearest {
    pub distance: u32,
    pub instr: InstrId,
}

/// The reads and writes of some variables.
pub struct Paths<'a, V> {
    program: &'a Program,
    flow: &'a Flow,
    rows: &'a dyn Rows<V>,
    /// In the order of their rows.
    touches: FxHashMap<V, Vec<(u32, Touch<V>)>>,
    phi_reads: FxHashMap<(V, BlockId), Vec<(InstrId, Mask)>>,
    /// For each row, and for the end, how many of the program's instructions come before it.
    instrs_before: Vec<u32>,
}

/// What a walk over some rows of one block comes to.
struct Crossing {
    found: Option<Nearest>,
    /// The bytes that are still followed at the far end.
    left: Mask,
}

impl<'a, V: Copy + Eq + Hash> Paths<'a, V> {
    pub fn new(
        program: &'a Program,
        flow: &'a Flow,
        rows: &'a dyn Rows<V>,
        variables: impl Iterator<Item = V>,
    ) -> Self {
        let mut touches: FxHashMap<_, _> = variables.map(|variable| (variable, Vec::new())).collect();
        let mut instrs_before = vec![0];
        for row in 0..rows.row_count() {
            instrs_before.push(instrs_before[row as usize] + u32::from(rows.is_instr(row)));
            rows.touches(row, &mut |touch| _ = touches.entry(touch.value).and_modify(|own| own.push((row, touch))));
        }
        let mut phi_reads = FxHashMap::<_, Vec<_>>::default();
        for block in program.block_ids() {
            for (phi, variable, mask) in rows.phi_reads(block).into_iter().filter(|read| touches.contains_key(&read.1))
            {
                phi_reads.entry((variable, block)).or_default().push((phi, mask));
            }
        }
        Self { program, flow, rows, touches, phi_reads, instrs_before }
    }

    /// The first read of what a variable holds after `row`. A path ends where those bytes are overwritten.
    pub fn next_read(&self, variable: V, row: u32) -> Option<Nearest> {
        let (rows, block) = (self.rows, self.rows.block_at(row));
        let cross = |block: BlockId, within: Range<u32>, mut mask: Mask| {
            for &(at, touch) in self.touches_in(variable, &within) {
                if !touch.is_read {
                    mask &= !touch.mask;
                } else if touch.mask & mask != 0 {
                    return Crossing { found: self.found(at, within.start..at), left: 0 };
                }
            }
            let phis =
                self.phi_reads.get(&(variable, block)).into_iter().flatten().filter(|(_, read)| read & mask != 0);
            let reach = |&(instr, _): &(InstrId, Mask)| {
                let above = instr.0 - self.program.block(self.program.block_of(instr)).instrs.start;
                Nearest { distance: self.length(within.clone()) + above, instr }
            };
            Crossing { found: phis.map(reach).min(), left: mask }
        };
        let onward = |block: BlockId, mask: Mask| {
            let live = |&next: &BlockId| (next, mask & rows.live_in(variable, next));
            self.program.block(block).successors.iter().map(live).collect()
        };
        self.search((block, row + 1..rows.rows_of(block).end, self.rows.live(variable, row)), &cross, &onward)
    }

    /// The latest write of what a variable holds after `row`.
    pub fn last_write(&self, variable: V, row: u32) -> Option<Nearest> {
        let (rows, block) = (self.rows, self.rows.block_at(row));
        let cross = |_, within: Range<u32>, mask: Mask| {
            let write =
                self.touches_in(variable, &within).iter().rfind(|(_, touch)| !touch.is_read && touch.mask & mask != 0);
            let found = write.and_then(|&(at, _)| self.found(at, at + 1..within.end));
            Crossing { found, left: if write.is_some() { 0 } else { mask } }
        };
        let onward = |block, mask| self.flow.predecessors(block).iter().map(|&earlier| (earlier, mask)).collect();
        self.search((block, rows.rows_of(block).start..row + 1, self.rows.live(variable, row)), &cross, &onward)
    }

    /// Dijkstra's algorithm over the blocks, which enters each block once for each byte.
    fn search(
        &self,
        (block, within, mask): (BlockId, Range<u32>, Mask),
        cross: &dyn Fn(BlockId, Range<u32>, Mask) -> Crossing,
        onward: &dyn Fn(BlockId, Mask) -> Vec<(BlockId, Mask)>,
    ) -> Option<Nearest> {
        let (mut best, mut entered) = (None::<Nearest>, FxHashMap::<BlockId, Mask>::default());
        let mut waiting = BinaryHeap::new();
        let mut next = Some((0, block, within, mask));
        while let Some((distance, block, within, mask)) = next.take() {
            let Crossing { found, left } = cross(block, within.clone(), mask);
            let found = found.map(|found| Nearest { distance: distance + found.distance, ..found });
            best = best.into_iter().chain(found).min();
            let beyond = distance + self.length(within);
            let ways = onward(block, left).into_iter().filter(|&(_, mask)| mask != 0);
            waiting.extend(ways.map(|(block, mask)| Reverse((beyond, block, mask))));
            while next.is_none()
                && let Some(Reverse((distance, block, mask))) = waiting.pop()
                && best.is_none_or(|best| distance < best.distance)
            {
                let known = entered.entry(block).or_default();
                let new = mask & !std::mem::replace(known, *known | mask);
                next = (new != 0).then(|| (distance, block, self.rows.rows_of(block), new));
            }
        }
        best
    }

    fn touches_in(&self, variable: V, rows: &Range<u32>) -> &[(u32, Touch<V>)] {
        let touches = &self.touches[&variable];
        let before = |end: u32| touches.partition_point(|&(row, _)| row < end);
        &touches[before(rows.start)..before(rows.end)]
    }

    fn length(&self, rows: Range<u32>) -> u32 {
        self.instrs_before[rows.end as usize] - self.instrs_before[rows.start as usize]
    }

    fn found(&self, row: u32, between: Range<u32>) -> Option<Nearest> {
        Some(Nearest { distance: self.length(between), instr: self.rows.instr_near(row)? })
    }
}
