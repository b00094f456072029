//! The part of a problem that a search looks at, with each pair's entries merged.

use std::ops::Range;

use crate::offsets::sums;
use crate::{ClassId, Mask, Node, NodeId, Offsets, Problem};

/// Stands for "no position" and "no item".
pub(crate) const NONE: u32 = u32::MAX;
const MOST_MASKS: usize = 12;

/// A node to be placed, or one that stands in the way.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub id: NodeId,
    pub shape: Node,
    pub is_fixed: bool,
    /// Where it may start, if its shape allows.
    pub starts: Range<u32>,
    /// Bit `p % 16` for each position `p` that it may have.
    pub phases: Mask,
    masks: [Mask; MOST_MASKS],
}

impl Item {
    fn new(problem: &Problem, id: NodeId, fixed: Option<u32>) -> Self {
        let shape = *problem.node(id);
        let starts = fixed.map_or_else(|| starts(problem, id, None), |position| position..position + 1);
        let mut item = Self { id, shape, is_fixed: fixed.is_some(), starts, phases: 0, masks: [0; MOST_MASKS] };
        item.phases = item.candidates_in(0..shape.bound.max(16)).fold(0, |phases, at| phases | 1 << (at % 16));
        item.note_mask(((1u32 << shape.len.min(16)) - 1) as Mask);
        item
    }

    /// Whether it stands still only because an earlier search put it there.
    pub fn stands_by_choice(&self) -> bool {
        self.is_fixed && self.shape.forced.is_none()
    }

    pub fn candidates(&self) -> impl Iterator<Item = u32> + '_ {
        self.candidates_in(0..self.width())
    }

    /// The candidates at these offsets from the first. The range must begin at a multiple of the bound.
    pub fn candidates_in(&self, offsets: Range<u32>) -> impl Iterator<Item = u32> + '_ {
        let Node { align, bound, len, .. } = self.shape;
        (offsets.start..offsets.end.min(self.width()))
            .step_by(align.max(1) as usize)
            .filter(move |offset| self.is_fixed || (offset & (bound - 1)) + len <= bound)
            .map(|offset| self.starts.start + offset)
    }

    pub fn width(&self) -> u32 {
        self.starts.end - self.starts.start
    }

    /// The whole node, and the first few other masks that its entries use.
    pub fn masks(&self) -> impl Iterator<Item = Mask> + '_ {
        self.masks.iter().copied().take_while(|&mask| mask != 0)
    }

    #[inline]
    fn note_mask(&mut self, mask: Mask) {
        if let Some(slot) = self.masks.iter_mut().find(|slot| **slot == mask || **slot == 0) {
            *slot = mask;
        }
    }

    /// The offsets from this item that alignment lets `other` have.
    #[inline]
    pub fn possible_offsets(&self, other: &Self) -> u32 {
        let within = sums(other.phases, self.phases.reverse_bits());
        (within | within << 16 | within >> 16) & u32::MAX >> 1
    }
}

/// With `registers`, a node of the first class that has a length must end within that many.
fn starts(problem: &Problem, node: NodeId, registers: Option<u32>) -> Range<u32> {
    let (shape, class) = (problem.node(node), problem.class_of(node));
    let limit = registers.filter(|_| shape.class == ClassId(0) && shape.len > 0);
    let limit = limit.map_or(u32::MAX, |registers| registers.saturating_mul(problem.register_bytes()));
    class.start..class.start + shape.start_limit(problem.usable_bytes(node).min(limit))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub other: u32,
    /// Those that the other item may not have from this one.
    pub offsets: Offsets,
}

pub(crate) struct Model<'a> {
    pub problem: &'a Problem,
    /// In index order.
    pub items: Vec<Item>,
    lists: Vec<Range<u32>>,
    edges: Vec<Edge>,
}

impl<'a> Model<'a> {
    /// The nodes of `classes`, a bit for each, among the nodes within their reach that `fixed` gives a position.
    pub fn new(problem: &'a Problem, classes: u64, fixed: &dyn Fn(NodeId) -> Option<u32>) -> Self {
        let chosen = problem.classes().iter().enumerate().filter(|(index, _)| classes >> index & 1 == 1);
        let (low, high) = chosen
            .fold((NONE, 0), |(low, high), (_, class)| (low.min(class.start), high.max(class.start + class.size)));
        let reach = Offsets::REACH as u32;
        let mut items = Vec::new();
        for (id, shape) in problem.node_ids().zip(problem.nodes()) {
            let position = fixed(id);
            let is_free = shape.align != 0 && classes >> shape.class.0 & 1 == 1;
            if position.map_or(is_free, |position| position + reach >= low && position <= high + reach) {
                items.push(Item::new(problem, id, position));
            }
        }
        Self::of_items(problem, items)
    }

    /// Those of `nodes`, which are in index order, that belong to `class`, with the forced ones free to move.
    pub fn freed(problem: &'a Problem, class: ClassId, nodes: impl Iterator<Item = NodeId>) -> Self {
        let movable = nodes.filter(|&node| problem.node(node).class == class && problem.node(node).align != 0);
        Self::of_items(problem, movable.map(|node| Item::new(problem, node, None)).collect())
    }

    fn of_items(problem: &'a Problem, items: Vec<Item>) -> Self {
        let mut item_of = vec![NONE; problem.nodes().len()];
        items.iter().zip(0..).for_each(|(item, index)| item_of[item.id.index()] = index);
        let mut model = Self { problem, items, lists: Vec::new(), edges: Vec::new() };
        model.link(&item_of);
        model.merge_repeats();
        model
    }

    /// The nodes of `classes` and the forced nodes. Whatever cannot be placed here cannot be in the whole problem.
    pub fn of_classes(problem: &'a Problem, classes: u64) -> Self {
        Self::new(problem, classes, &|node| problem.node(node).forced)
    }

    fn link(&mut self, item_of: &[u32]) {
        let mut degrees = vec![0; self.items.len()];
        for_each_entry(self.problem, item_of, |one, _, other, _| {
            degrees[one] += 1;
            degrees[other] += 1;
        });
        let mut total = 0;
        for degree in degrees {
            self.lists.push(total..total);
            total += degree;
        }
        self.edges = vec![Edge { other: NONE, offsets: Offsets(0) }; total as usize];
        for_each_entry(self.problem, item_of, |one, mask, other, other_mask| {
            let offsets = Offsets::between(mask, other_mask);
            for (from, mask, to, offsets) in [(one, mask, other, offsets), (other, other_mask, one, offsets.mirrored())]
            {
                self.items[from].note_mask(mask);
                self.edges[self.lists[from].end as usize] = Edge { other: to as u32, offsets };
                self.lists[from].end += 1;
            }
        });
    }

    fn merge_repeats(&mut self) {
        let mut slots = vec![NONE; self.items.len()];
        for list in &mut self.lists {
            let mut end = list.start;
            for index in list.clone() {
                let edge = self.edges[index as usize];
                let slot = &mut slots[edge.other as usize];
                if (list.start..end).contains(slot) {
                    self.edges[*slot as usize].offsets |= edge.offsets;
                } else {
                    self.edges[end as usize] = edge;
                    *slot = end;
                    end += 1;
                }
            }
            list.end = end;
        }
    }

    #[inline]
    pub fn edges(&self, item: usize) -> &[Edge] {
        &self.edges[self.lists[item].start as usize..self.lists[item].end as usize]
    }

    /// Holds the first class to this many registers. Empty nodes use none, so they keep the whole class.
    pub fn limit(&mut self, registers: u32) {
        for item in self.items.iter_mut().filter(|item| !item.is_fixed) {
            item.starts = starts(self.problem, item.id, Some(registers));
        }
    }

    pub fn item_of(&self, node: NodeId) -> Option<usize> {
        self.items.binary_search_by_key(&node, |item| item.id).ok()
    }

    /// Copies the items' positions to their nodes.
    pub fn write(&self, found: &[u32], positions: &mut [Option<u32>]) {
        self.items.iter().zip(found).for_each(|(item, &position)| positions[item.id.index()] = Some(position));
    }

    /// From the first byte to the last that a node to be placed may cover with its length.
    pub fn span(&self) -> Range<u32> {
        let free = self.items.iter().filter(|item| !item.is_fixed && item.shape.len > 0);
        let (low, high) = free.fold((NONE, 0), |(low, high), item| {
            let end = if item.starts.is_empty() { item.starts.start } else { item.starts.end - 1 + item.shape.len };
            (low.min(item.starts.start), high.max(end))
        });
        low.min(high)..high
    }
}

/// Visits each entry that counts and joins two items.
#[inline]
fn for_each_entry(problem: &Problem, item_of: &[u32], mut visit: impl FnMut(usize, Mask, usize, Mask)) {
    let interference = problem.interference();
    for row in interference.rows.iter().filter(|row| item_of[row.node.index()] != NONE && row.mask != 0) {
        for (other, other_mask) in interference.row(row) {
            if item_of[other.index()] != NONE && other_mask != 0 && problem.can_interfere(row.node, other) {
                visit(item_of[row.node.index()] as usize, row.mask, item_of[other.index()] as usize, other_mask);
            }
        }
    }
}
