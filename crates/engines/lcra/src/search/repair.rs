//! First fit that does not give up. A node with no room evicts the neighbours that are cheapest to move, and they queue
//! again. Each eviction makes a node dearer, so the hard nodes settle and the easy ones find their way around them.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::model::{Model, NONE};
use crate::{Budget, Offsets, Starts};

/// The cost of a position that a fixed node rules out.
const BARRED: u32 = u32::MAX;
/// No table of costs is longer than this.
const MOST_STARTS: usize = 1 << 20;

pub(crate) struct Repair {
    pub positions: Vec<u32>,
    /// How often each item was evicted or found no room.
    pub troubles: Vec<u32>,
    pub evictions: u32,
    queue: VecDeque<u32>,
    /// Empty nodes wait for all the rest: they can nearly always stand past the end of their class.
    empty: VecDeque<u32>,
    starts: Starts,
    costs: Vec<u32>,
    random: u32,
}

impl Repair {
    /// Keeps each position of `from` that is still within its item's range, and queues the other items in `order`.
    pub fn new(model: &Model, from: &[Option<u32>], order: impl Iterator<Item = usize>) -> Self {
        let kept = model.items.iter().map(|item| match from.get(item.id.index()) {
            _ if item.is_fixed => item.starts.start,
            Some(&Some(position)) if item.shape.len > 0 && item.starts.contains(&position) => position,
            _ => NONE,
        });
        let mut repair = Self {
            positions: kept.collect(),
            troubles: vec![0; model.items.len()],
            evictions: 0,
            queue: VecDeque::new(),
            empty: VecDeque::new(),
            starts: Starts::default(),
            costs: Vec::new(),
            random: 1,
        };
        for item in order {
            if repair.positions[item] == NONE {
                repair.enqueue(model, item as u32);
            }
        }
        repair
    }

    pub fn largest_first(model: &Model) -> Self {
        let mut order: Vec<usize> = (0..model.items.len()).collect();
        order.sort_by_key(|&item| Reverse(model.items[item].shape.len));
        Self::new(model, &[], order.into_iter())
    }

    fn enqueue(&mut self, model: &Model, item: u32) {
        if model.items[item as usize].shape.len == 0 { &mut self.empty } else { &mut self.queue }.push_back(item);
    }

    /// Says whether everything is placed. If not, it can be called again with more budget.
    pub fn run(&mut self, model: &Model, budget: &mut Budget) -> bool {
        while let Some(item) = self.queue.pop_front().or_else(|| self.empty.pop_front()) {
            if !self.place(model, item as usize, budget) {
                self.queue.push_front(item);
                return false;
            }
        }
        true
    }

    fn place(&mut self, model: &Model, index: usize, budget: &mut Budget) -> bool {
        let (item, edges) = (&model.items[index], model.edges(index));
        if !budget.spend(edges.len() + 16 + item.width() as usize / 32) {
            return false;
        }
        self.starts.reset(model.problem.class_of(item.id), item.width());
        let mut forbid = self.starts.forbidder();
        for edge in edges {
            let position = self.positions[edge.other as usize];
            if position != NONE {
                forbid(position, edge.offsets.mirrored());
            }
        }
        drop(forbid);
        if let Some(offset) = self.starts.first_open(&item.shape) {
            self.positions[index] = item.starts.start + offset;
            return true;
        }
        self.troubles[index] += 1;
        let Some(position) = self.cheapest(model, index, budget) else { return false };
        for edge in edges {
            let other = edge.other as usize;
            if edge.offsets.contains(i64::from(self.positions[other]) - i64::from(position)) {
                self.positions[other] = NONE;
                self.troubles[other] += 1;
                self.evictions += 1;
                self.enqueue(model, edge.other);
            }
        }
        self.positions[index] = position;
        true
    }

    /// The candidate whose occupants cost least to evict. `None` when fixed nodes rule out every one.
    fn cheapest(&mut self, model: &Model, index: usize, budget: &mut Budget) -> Option<u32> {
        let (item, edges) = (&model.items[index], model.edges(index));
        let shift = item.shape.align.trailing_zeros();
        let slots = item.width().div_ceil(item.shape.align) as usize;
        budget.spend(4 * edges.len() + 2 * slots);
        if slots > MOST_STARTS {
            return None;
        }
        self.costs.clear();
        self.costs.resize(slots, 0);
        let phases = u64::from(item.phases) * 0x0001_0001_0001;
        for edge in edges {
            let (other, position) = (edge.other as usize, self.positions[edge.other as usize]);
            if position == NONE {
                continue;
            }
            let neighbour = &model.items[other];
            let cost = if neighbour.is_fixed {
                BARRED
            } else {
                (self.troubles[other] + 1) * (neighbour.shape.len.min(16) + 4)
            };
            let lowest = position.wrapping_sub(Offsets::REACH as u32);
            let mut blocked = edge.offsets.mirrored().0 & (phases >> (lowest % 16)) as u32;
            while blocked != 0 {
                let offset = lowest.wrapping_add(blocked.trailing_zeros()).wrapping_sub(item.starts.start);
                if let Some(total) =
                    self.costs.get_mut((offset >> shift) as usize).filter(|_| offset >> shift << shift == offset)
                {
                    *total = total.saturating_add(cost);
                }
                blocked &= blocked - 1;
            }
        }
        // Ties fall by a fixed pseudo-random sequence, which keeps the search out of short cycles.
        let ranked = item.candidates().map(|position| {
            self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (self.costs[((position - item.starts.start) >> shift) as usize], self.random, position)
        });
        ranked.min().filter(|&(cost, ..)| cost != BARRED).map(|(.., position)| position)
    }
}
