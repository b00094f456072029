//! Backward liveness, byte by byte.
//!
//! A write ends the life of only the bytes it writes. So in a loop that writes and reads `t.x`, nothing of `t` is live on
//! the back edge, and if `t.y` was set before the loop then only `t.y` is.

use std::ops::Range;

use regscope_ir::{BlockId, Flow, Mask, Program, ValueId};
use regscope_pipeline::Unwritten;

use crate::timeline::{Timeline, Use, indices};

/// Past this many entries in all the live sets, a program is refused.
const MOST_ENTRIES: usize = 1 << 25;
/// Sets that later visits replaced are thrown away once they have this many entries, and outnumber the rest.
const MOST_STALE_ENTRIES: usize = 1 << 16;

/// Bytes of values, with a cost that follows how many there are.
pub(crate) struct LiveSet {
    masks: Vec<Mask>,
    is_member: Vec<bool>,
    members: Vec<ValueId>,
}

impl LiveSet {
    pub fn new(values: usize) -> Self {
        Self { masks: vec![0; values], is_member: vec![false; values], members: Vec::with_capacity(values.min(64)) }
    }

    #[inline]
    pub fn get(&self, value: ValueId) -> Mask {
        self.masks[value.index()]
    }

    #[inline]
    pub fn add(&mut self, value: ValueId, mask: Mask) {
        if !std::mem::replace(&mut self.is_member[value.index()], true) {
            self.members.push(value);
        }
        self.masks[value.index()] |= mask;
    }

    #[inline]
    pub fn remove(&mut self, value: ValueId, mask: Mask) {
        self.masks[value.index()] &= !mask;
    }

    /// From after a use to before it.
    #[inline]
    pub fn step_back(&mut self, used: &Use) {
        if used.is_read() { self.add(used.value, used.mask) } else { self.remove(used.value, used.mask) }
    }

    /// Empties the set.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (ValueId, Mask)> {
        let entries = self.members.drain(..).map(|value| {
            self.is_member[value.index()] = false;
            (value, std::mem::take(&mut self.masks[value.index()]))
        });
        entries.filter(|&(_, mask)| mask != 0)
    }
}

/// One visit to a block on the way to the fixed point.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    /// From 0. A pass visits the blocks whose successors changed, last first.
    pub pass: u32,
    pub block: BlockId,
    pub before: &'a [(ValueId, Mask)],
    pub after: &'a [(ValueId, Mask)],
}

/// What is live on entry to each block, before its phis. What a phi reads is live at the end of its predecessor.
#[derive(Clone, Debug)]
pub struct Liveness {
    pub(crate) spans: Vec<Range<u32>>,
    pub(crate) entries: Vec<(ValueId, Mask)>,
}

impl Liveness {
    /// The liveness of a program in its written order. `None` if it outgrows memory.
    pub fn new(program: &Program, flow: &Flow, unwritten: Unwritten, visit: &mut dyn FnMut(Visit)) -> Option<Self> {
        let timeline = Timeline::as_written(program, unwritten);
        Self::solve(program, program.values.len(), flow, &mut |block, live| timeline.carry_back(block, live), visit)
    }

    pub fn live_in(&self, block: BlockId) -> &[(ValueId, Mask)] {
        &self.entries[indices(&self.spans[block.index()])]
    }

    /// Finds the least fixed point of `carry_back`, which turns what a block's successors need into what it needs.
    pub(crate) fn solve(
        program: &Program,
        values: usize,
        flow: &Flow,
        carry_back: &mut dyn FnMut(BlockId, &mut LiveSet),
        visit: &mut dyn FnMut(Visit),
    ) -> Option<Self> {
        let mut liveness =
            Self { spans: vec![0..0; program.blocks.len()], entries: Vec::with_capacity(16 * program.blocks.len()) };
        let mut live = LiveSet::new(values);
        let mut stale = vec![true; program.blocks.len()];
        let (mut pass, mut waiting, mut current) = (0, stale.len(), 0);
        while waiting > 0 {
            for &block in flow.postorder() {
                if !std::mem::take(&mut stale[block.index()]) {
                    continue;
                }
                waiting -= 1;
                for &next in &program.block(block).successors {
                    liveness.live_in(next).iter().for_each(|&(value, mask)| live.add(value, mask));
                }
                carry_back(block, &mut live);
                let (start, old) = (liveness.entries.len(), indices(&liveness.spans[block.index()]));
                liveness.entries.extend(live.drain());
                let (before, after) = (&liveness.entries[old], &liveness.entries[start..]);
                visit(Visit { pass, block, before, after });
                // Sets only grow, so one with no more bytes is the same.
                let sum =
                    |set: &[(ValueId, Mask)]| set.iter().map(|&(_, mask)| u64::from(mask.count_ones())).sum::<u64>();
                if before.len() == after.len() && sum(before) == sum(after) {
                    liveness.entries.truncate(start);
                    continue;
                }
                current += after.len() - before.len();
                if current > MOST_ENTRIES {
                    return None;
                }
                liveness.spans[block.index()] = start as u32..liveness.entries.len() as u32;
                if liveness.entries.len() - current > MOST_STALE_ENTRIES.max(current + stale.len()) {
                    liveness.drop_replaced_sets();
                }
                for earlier in flow.predecessors(block) {
                    waiting += usize::from(!std::mem::replace(&mut stale[earlier.index()], true));
                }
            }
            pass += 1;
        }
        Some(liveness)
    }

    fn drop_replaced_sets(&mut self) {
        let old = std::mem::take(&mut self.entries);
        for span in &mut self.spans {
            let start = self.entries.len() as u32;
            self.entries.extend_from_slice(&old[indices(span)]);
            *span = start..self.entries.len() as u32;
        }
    }
}

impl Timeline {
    /// Turns what is live on entry to a block's successors into what is live on entry to it.
    pub(crate) fn carry_back(&self, block: BlockId, live: &mut LiveSet) {
        self.uses[self.uses_of(block)].iter().rev().for_each(|used| live.step_back(used));
    }

    pub(crate) fn uses_of(&self, block: BlockId) -> Range<usize> {
        let start = block.index().checked_sub(1).map_or(0, |previous| self.blocks[previous].phi_reads.end);
        start as usize..self.blocks[block.index()].phi_reads.end as usize
    }
}
