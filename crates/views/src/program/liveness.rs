//! The liveness analysis on its way to the fixed point.

use std::ops::Range;

use regscope_analysis::Visit;
use regscope_ir::{BlockId, Mask, ValueId};

/// Past this many visits, those of a pass share a step.
const MOST_VISIT_STEPS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub visit: u32,
    pub value: ValueId,
    pub mask: Mask,
}

pub(super) struct Visits {
    /// The pass and the block of each.
    pub list: Vec<(u32, BlockId)>,
    /// For each block, its visits and what they added to its live-in set.
    blocks: Vec<(Vec<u32>, Vec<Gain>)>,
    known: Vec<Mask>,
}

impl Visits {
    pub fn new(blocks: usize, values: usize) -> Self {
        Self { list: Vec::new(), blocks: vec![Default::default(); blocks], known: vec![0; values] }
    }

    pub fn add(&mut self, Visit { pass, block, before, after }: Visit) {
        let (visit, (visits, gains)) = (self.list.len() as u32, &mut self.blocks[block.index()]);
        self.list.push((pass, block));
        visits.push(visit);
        before.iter().for_each(|&(value, mask)| self.known[value.index()] = mask);
        let gained = after.iter().map(|&(value, mask)| Gain { visit, value, mask: mask & !self.known[value.index()] });
        gains.extend(gained.filter(|gain| gain.mask != 0));
        before.iter().for_each(|&(value, _)| self.known[value.index()] = 0);
    }

    /// The visits of each step.
    pub fn groups(&self) -> impl Iterator<Item = Range<u32>> {
        let (is_folded, mut start) = (self.list.len() > MOST_VISIT_STEPS, 0);
        self.list.chunk_by(move |one, next| is_folded && one.0 == next.0).map(move |group| {
            start += group.len() as u32;
            start - group.len() as u32..start
        })
    }

    pub fn passes(&self) -> u32 {
        self.list.last().map_or(0, |&(pass, _)| pass + 1)
    }

    /// What these visits added to the live-in set of a block.
    pub fn gains(&self, block: BlockId, visits: Range<u32>) -> &[Gain] {
        let gains = &self.blocks[block.index()].1;
        let before = |limit: u32| gains.partition_point(|gain| gain.visit < limit);
        &gains[before(visits.start)..before(visits.end)]
    }

    /// The last of the first `count` visits that went to a block.
    pub fn latest(&self, block: BlockId, count: u32) -> Option<u32> {
        self.blocks[block.index()].0.iter().copied().rfind(|&visit| visit < count)
    }
}
