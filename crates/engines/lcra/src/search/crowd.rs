//! Proofs by counting bytes. The vertices of the graph searched here are pieces: a node with one of its masks.

use std::ops::Range;

use super::clique::Adjacency;
use super::model::{Item, Model, NONE};
use crate::{Budget, Crowd, Mask, Member, Offsets};

/// Past this many pieces, only those nearest to the focus are searched.
const MOST_PIECES: usize = 4096;
/// The bytes worth counting: all, the middle lanes that vectors compete for at 32 and at 16 bits, and single lanes.
const LANES: [Mask; 7] = [Crowd::ALL_LANES, 0x0ff0, 0x3c3c, 0x000f, 0x00f0, 0x0f00, 0xf000];

pub(crate) struct Pieces {
    pieces: Vec<(u32, Mask)>,
    /// Pairs that interfere byte for byte.
    live: Adjacency,
    /// Those, and pairs whose other overlaps alignment rules out.
    apart: Adjacency,
}

impl Pieces {
    pub fn new(model: &Model, focus: usize) -> Self {
        let with_masks = |item: u32| model.items[item as usize].masks().map(move |mask| (item, mask));
        Self::of(model, nearest(model, focus).into_iter().flat_map(with_masks).collect())
    }

    /// The pieces must be in the order of their items.
    pub fn of(model: &Model, pieces: Vec<(u32, Mask)>) -> Self {
        debug_assert!(pieces.is_sorted_by_key(|&(item, _)| item));
        let mut ranges = vec![0..0; model.items.len()];
        for (index, &(item, _)) in pieces.iter().enumerate() {
            let range = &mut ranges[item as usize];
            *range = index - range.len()..index + 1;
        }
        let is_fixed = |&piece: &usize| model.items[pieces[piece].0 as usize].is_fixed;
        let fixed: Vec<usize> = (0..pieces.len()).filter(is_fixed).collect();
        let (mut live, mut apart) = (Adjacency::new(pieces.len()), Adjacency::new(pieces.len()));
        for (item, range) in ranges.iter().enumerate().filter(|(_, range)| !range.is_empty()) {
            for edge in model.edges(item).iter().filter(|edge| (edge.other as usize) < item) {
                let possible = model.items[item].possible_offsets(&model.items[edge.other as usize]);
                for one in range.clone() {
                    for other in ranges[edge.other as usize].clone() {
                        let allowed = Offsets::between(pieces[one].1, pieces[other].1).0 & !edge.offsets.0;
                        if allowed == 0 {
                            live.join(one, other);
                        }
                        if allowed & possible == 0 {
                            apart.join(one, other);
                        }
                    }
                }
            }
        }
        let position = |piece: usize| i64::from(model.items[pieces[piece].0 as usize].starts.start);
        for (index, &one) in fixed.iter().enumerate() {
            for &other in fixed[..index].iter().filter(|&&other| pieces[other].0 != pieces[one].0) {
                if !Offsets::between(pieces[one].1, pieces[other].1).contains(position(other) - position(one)) {
                    apart.join(one, other);
                }
            }
        }
        Self { pieces, live, apart }
    }

    /// With the item that has the most neighbours as the focus.
    pub fn around_busiest(model: &Model) -> Self {
        Self::new(model, (0..model.items.len()).max_by_key(|&item| model.edges(item).len()).unwrap_or(0))
    }

    pub fn holds(&self, item: usize) -> bool {
        self.pieces.binary_search_by_key(&item, |&(item, _)| item as usize).is_ok()
    }

    /// A crowd that needs more room than there is. One that is live together is preferred.
    pub fn overfull(&self, model: &Model, budget: &mut Budget) -> Option<Crowd> {
        let share = budget.0 / 4;
        let mut measures = [(Crowd::ALL_LANES, true)].into_iter().chain(LANES.map(|lanes| (lanes, false)));
        measures.find_map(|(lanes, live_together)| {
            let empty = Crowd::empty(model.span(), lanes, live_together);
            let crowd = budget.lend(share, |budget| self.heaviest(model, empty.room, empty, budget));
            (crowd.excess() > 0).then_some(crowd)
        })
    }

    /// The most bytes of these pieces that are found to be live together.
    pub fn peak(&self, model: &Model, budget: &mut Budget) -> Crowd {
        self.heaviest(model, 0, Crowd::empty(model.span(), Crowd::ALL_LANES, true), budget)
    }

    /// The heaviest set that is live together and needs more than `floor` bytes, in the parts of a large model that these
    /// pieces leave out.
    ///
    /// A set lies among the neighbours of each of its members. So an item is done with once it has been searched with all
    /// of those, or if they are too light to matter.
    pub fn heavier_elsewhere(&self, model: &Model, mut floor: u32, budget: &mut Budget) -> Option<Crowd> {
        if (0..model.items.len()).all(|item| self.holds(item)) {
            return None;
        }
        let around = |item: usize| model.edges(item).iter().map(|edge| edge.other as usize).chain([item]);
        let most_bytes: Vec<u32> =
            model.items.iter().map(|item| item.masks().map(Mask::count_ones).max().unwrap_or(0)).collect();
        let (mut searched_in, mut is_done) = (vec![None; model.items.len()], vec![false; model.items.len()]);
        let mut note_searched = |pieces: &Self, search: usize, is_done: &mut [bool]| {
            let items = || pieces.pieces.chunk_by(|one, next| one.0 == next.0).map(|same| same[0].0 as usize);
            items().for_each(|item| searched_in[item] = Some(search));
            items().for_each(|item| is_done[item] |= around(item).all(|other| searched_in[other] == Some(search)));
        };
        note_searched(self, model.items.len(), &mut is_done);
        let mut best = None;
        for item in 0..model.items.len() {
            if is_done[item] || around(item).map(|other| most_bytes[other]).sum::<u32>() <= floor {
                continue;
            }
            if !budget.spend(model.items.len() + MOST_PIECES * (model.edges(item).len() + 64)) {
                break;
            }
            let pieces = Self::new(model, item);
            note_searched(&pieces, item, &mut is_done);
            let crowd = pieces.heaviest(model, floor, Crowd::empty(model.span(), Crowd::ALL_LANES, true), budget);
            if crowd.need() > floor {
                (floor, best) = (crowd.need(), Some(crowd));
            }
        }
        best
    }

    /// Fills `crowd` with the heaviest set found that needs more than `floor` of the bytes that it counts.
    pub fn heaviest(&self, model: &Model, floor: u32, crowd: Crowd, budget: &mut Budget) -> Crowd {
        let weigh =
            |&(item, mask): &(u32, Mask)| least_covered(&model.items[item as usize], mask, crowd.lanes, &crowd.span);
        let weights: Vec<u32> = self.pieces.iter().map(weigh).collect();
        let graph = if crowd.live_together { &self.live } else { &self.apart };
        let members = graph.heaviest(&weights, floor, budget).into_iter().map(|piece| {
            let (item, mask) = self.pieces[piece as usize];
            Member { node: model.items[item as usize].id, mask, bytes: weights[piece as usize] }
        });
        Crowd { members: members.collect(), ..crowd }
    }
}

/// The fewest counted bytes under `mask`, over all of an item's positions.
///
/// Lanes repeat, so the last period of positions stands for all, and it is where a mask can hang over the span's end.
/// An empty node may stand wholly past the end, and so counts for nothing.
fn least_covered(item: &Item, mask: Mask, lanes: Mask, span: &Range<u32>) -> u32 {
    if !item.is_fixed && item.shape.len == 0 {
        return 0;
    }
    // A node that is longer than all the room there is has no position, and needs its bytes none the less.
    if !item.is_fixed && item.shape.len > span.end - span.start && lanes == Crowd::ALL_LANES && !span.is_empty() {
        return mask.count_ones();
    }
    let period = item.shape.bound.max(16).next_power_of_two();
    let last = (item.width() / period).saturating_sub(1) * period;
    let covered = |position: u32| {
        let before = |end: u32| ((1u32 << end.saturating_sub(position).min(16)) - 1) as Mask;
        (mask & lanes.rotate_right(position % 16) & before(span.end) & !before(span.start)).count_ones()
    };
    item.candidates_in(last..item.width()).map(covered).min().unwrap_or(0)
}

/// The items to search, in index order.
fn nearest(model: &Model, focus: usize) -> Vec<u32> {
    let size = |item: usize| model.items[item].masks().count();
    if (0..model.items.len()).map(size).sum::<usize>() <= MOST_PIECES {
        return (0..model.items.len() as u32).collect();
    }
    let mut rank = vec![NONE; model.items.len()];
    let (mut found, mut next, mut total) = (vec![focus as u32], 0, size(focus));
    rank[focus] = 0;
    while let Some(&item) = found.get(next).filter(|_| total < MOST_PIECES) {
        for edge in model.edges(item as usize) {
            if total < MOST_PIECES && std::mem::replace(&mut rank[edge.other as usize], 0) == NONE {
                total += size(edge.other as usize);
                found.push(edge.other);
            }
        }
        next += 1;
    }
    found.sort_unstable();
    found
}
