//! The containers that the passes share.

use std::ops::{Index, IndexMut};

use crate::Id;

/// One item for each instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerInstr<Item>(pub Vec<Item>);

impl<Item: Clone> PerInstr<Item> {
    pub fn filled(item: Item, count: usize) -> Self {
        Self(vec![item; count])
    }
}

impl<Item> Index<Id> for PerInstr<Item> {
    type Output = Item;

    fn index(&self, id: Id) -> &Item {
        &self.0[id.index()]
    }
}

impl<Item> IndexMut<Id> for PerInstr<Item> {
    fn index_mut(&mut self, id: Id) -> &mut Item {
        &mut self.0[id.index()]
    }
}

/// One end of a dependency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub instr: Id,
    pub delay: u8,
    /// False for an edge that only orders.
    pub carries_value: bool,
}

impl Edge {
    pub(crate) fn ordering(instr: Id) -> Self {
        Self { instr, delay: 0, carries_value: false }
    }
}

/// A list of edges for each instruction, in one allocation.
#[derive(Clone, Debug)]
pub struct Edges {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Edges {
    /// Calls `fill` for each instruction in turn, to append that instruction's edges.
    pub(crate) fn build(count: usize, fill: &mut dyn FnMut(Id, &mut Vec<Edge>)) -> Self {
        let mut lists = Self { starts: Vec::with_capacity(count + 1), edges: Vec::with_capacity(2 * count) };
        lists.starts.push(0);
        for index in 0..count {
            fill(Id::new(index), &mut lists.edges);
            lists.starts.push(lists.edges.len() as u32);
        }
        lists
    }

    /// The edges of `owners`, turned round.
    pub(crate) fn reversed(&self, owners: &[Id]) -> Self {
        let mut starts = vec![0; self.starts.len()];
        owners.iter().flat_map(|&owner| &self[owner]).for_each(|edge| starts[edge.instr.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut edges = vec![Edge::ordering(Id(0)); total as usize];
        for &owner in owners.iter().rev() {
            for edge in &self[owner] {
                starts[edge.instr.index()] -= 1;
                edges[starts[edge.instr.index()] as usize] = Edge { instr: owner, ..*edge };
            }
        }
        Self { starts, edges }
    }
}

impl Index<Id> for Edges {
    type Output = [Edge];

    fn index(&self, id: Id) -> &[Edge] {
        &self.edges[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }
}

/// Instructions sorted by a key, and the rank of each. Equal keys keep their order.
#[derive(Clone, Debug)]
pub struct Ranking {
    pub list: Vec<Id>,
    pub rank: PerInstr<u32>,
}

impl Ranking {
    pub fn new<Key: Ord>(count: usize, instrs: &[Id], key: impl Fn(Id) -> Key) -> Self {
        let mut list = instrs.to_vec();
        list.sort_by_cached_key(|&id| key(id));
        let mut rank = PerInstr::filled(u32::MAX, count);
        list.iter().zip(0..).for_each(|(&id, place)| rank[id] = place);
        Self { list, rank }
    }

    pub fn at(&self, rank: u32) -> Id {
        self.list[rank as usize]
    }
}

/// A set of ranks that finds its next member in a few word operations.
#[derive(Clone, Debug)]
pub(crate) struct RankSet {
    /// Each level has one bit for each word of the level before, set if that word is not zero.
    levels: [Vec<u64>; 3],
}

impl RankSet {
    pub fn new(count: usize) -> Self {
        Self { levels: [6, 12, 18].map(|shift| vec![0; (count >> shift) + 2]) }
    }

    pub fn insert(&mut self, mut rank: u32) {
        for level in &mut self.levels {
            level[rank as usize / 64] |= 1 << (rank % 64);
            rank /= 64;
        }
    }

    /// Returns whether `rank` was a member.
    pub fn remove(&mut self, mut rank: u32) -> bool {
        let was_member = self.levels[0][rank as usize / 64] >> (rank % 64) & 1 == 1;
        for level in &mut self.levels {
            level[rank as usize / 64] &= !(1 << (rank % 64));
            if level[rank as usize / 64] != 0 {
                break;
            }
            rank /= 64;
        }
        was_member
    }

    /// The least member that is `from` or more.
    pub fn next(&self, from: u32) -> Option<u32> {
        self.next_in(0, from)
    }

    fn next_in(&self, level: usize, from: u32) -> Option<u32> {
        let words = &self.levels[level];
        let rest = words.get(from as usize / 64)? >> (from % 64);
        if rest != 0 {
            return Some(from + rest.trailing_zeros());
        }
        let word = match level {
            2 => (from / 64 + 1..words.len() as u32).find(|&word| words[word as usize] != 0),
            _ => self.next_in(level + 1, from / 64 + 1),
        }?;
        Some(word * 64 + words[word as usize].trailing_zeros())
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        std::iter::successors(self.next(0), |&rank| self.next(rank + 1))
    }
}
