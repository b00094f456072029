//! The heaviest clique, by branch and bound.
//!
//! A clique has at most one vertex of any independent set. So covering the candidates' weights with independent sets
//! bounds what they can add. Interference graphs are nearly chordal, where that bound is nearly exact.

use crate::Budget;

pub(super) struct Adjacency {
    words: usize,
    bits: Vec<u64>,
}

/// Vertices adjacent to the whole clique so far, each with a bound on a clique among it and those before it.
struct Level {
    candidates: Vec<u64>,
    bounds: Vec<(u32, u32)>,
    weight: u32,
}

impl Adjacency {
    pub fn new(count: usize) -> Self {
        let words = count.div_ceil(64);
        Self { words, bits: vec![0; words * count] }
    }

    #[inline]
    pub fn join(&mut self, one: usize, other: usize) {
        self.bits[one * self.words + other / 64] |= 1 << (other % 64);
        self.bits[other * self.words + one / 64] |= 1 << (one % 64);
    }

    fn row(&self, vertex: usize) -> &[u64] {
        &self.bits[vertex * self.words..][..self.words]
    }

    /// The heaviest clique found that weighs more than `floor`, or an empty one.
    pub fn heaviest(&self, weights: &[u32], mut floor: u32, budget: &mut Budget) -> Vec<u32> {
        let mut all = vec![0; self.words];
        weights
            .iter()
            .enumerate()
            .for_each(|(vertex, &weight)| all[vertex / 64] |= u64::from(weight > 0) << (vertex % 64));
        let mut left = vec![0; weights.len()];
        let mut levels = vec![self.level(all, 0, weights, &mut left, budget)];
        let (mut clique, mut best) = (Vec::new(), Vec::new());
        while let Some(level) = levels.last_mut() {
            let Some((vertex, _)) = level.bounds.pop().filter(|&(_, bound)| level.weight + bound > floor) else {
                levels.pop();
                clique.pop();
                continue;
            };
            level.candidates[vertex as usize / 64] &= !(1 << (vertex % 64));
            let mut candidates = level.candidates.clone();
            let mut weight = level.weight;
            let mut next = Some(vertex as usize);
            // The last of the budget completes the clique in hand greedily.
            while let Some(vertex) = next {
                candidates.iter_mut().zip(self.row(vertex)).for_each(|(word, row)| *word &= row);
                clique.push(vertex as u32);
                weight += weights[vertex];
                next = if budget.is_spent() { members(&candidates).next() } else { None };
            }
            if weight > floor {
                floor = weight;
                best.clone_from(&clique);
            }
            if budget.is_spent() {
                break;
            }
            levels.push(self.level(candidates, weight, weights, &mut left, budget));
        }
        best.sort_unstable();
        best
    }

    fn level(
        &self,
        candidates: Vec<u64>,
        weight: u32,
        weights: &[u32],
        left: &mut [u32],
        budget: &mut Budget,
    ) -> Level {
        members(&candidates).for_each(|vertex| left[vertex] = weights[vertex]);
        let (mut uncovered, mut open) = (candidates.clone(), candidates.clone());
        let (mut bounds, mut set, mut bound) = (Vec::new(), Vec::new(), 0);
        loop {
            open.copy_from_slice(&uncovered);
            for index in 0..self.words {
                while open[index] != 0 {
                    let vertex = index * 64 + open[index].trailing_zeros() as usize;
                    open[index] &= open[index] - 1;
                    open[index..].iter_mut().zip(&self.row(vertex)[index..]).for_each(|(word, row)| *word &= !row);
                    set.push(vertex);
                }
            }
            let Some(layer) = set.iter().map(|&vertex| left[vertex]).min() else { break };
            budget.spend((set.len() + 1) * (self.words / 4 + 2));
            bound += layer;
            for vertex in set.drain(..) {
                left[vertex] -= layer;
                if left[vertex] == 0 {
                    uncovered[vertex / 64] &= !(1 << (vertex % 64));
                    bounds.push((vertex as u32, bound));
                }
            }
        }
        Level { candidates, bounds, weight }
    }
}

fn members(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| index * 64 + rest.trailing_zeros() as usize)
    })
}
