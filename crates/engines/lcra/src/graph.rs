use crate::chains::{Chains, END};
use crate::offsets::span;
use crate::{Entry, Interference, Mask, NodeId, Offsets, Problem};

/// An index from a node to its entries, in either direction. One pass builds it, and it is linear in size.
///
/// It holds no reference, so it can be kept beside its problem; every method takes that same problem.
#[derive(Clone, Debug)]
pub struct Graph {
    rows: Chains<u32>,
    /// For each node, the last entry that names it second, and the most offsets that all its entries could forbid.
    columns: Vec<Packed>,
    /// For each entry, the previous one that names the same node second, and its own row.
    links: Vec<Packed>,
}

/// Two numbers in one word, so that an entry costs two stores rather than four.
#[derive(Clone, Copy, Debug)]
struct Packed(u64);

impl Packed {
    fn new(entry: u32, number: u32) -> Self {
        Self(u64::from(number) << 32 | u64::from(entry))
    }

    fn entry(self) -> u32 {
        self.0 as u32
    }

    fn number(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

impl Graph {
    pub fn new(problem: &Problem) -> Self {
        let (count, interference) = (problem.nodes().len(), problem.interference());
        let mut columns = vec![Packed::new(END, 0); count];
        let mut links = Vec::with_capacity(interference.len());
        let mut index = 0;
        // A node written in parts heads several rows that name much the same neighbours. Their ceiling is taken once, for
        // the parts together.
        for group in interference.rows.chunk_by(|row, next| row.node == next.node) {
            let reach = span(group.iter().fold(0, |all, row| all | row.mask)) - 1;
            let most = |_, other_mask| reach + span(other_mask);
            let mut ceiling = link_row(interference, index, &mut columns, &mut links, most);
            let in_group = group[0].entries.start..END;
            let most_if_new = |previous: u32, other_mask| {
                let repeats = in_group.contains(&previous) && interference.other_masks[previous as usize] == other_mask;
                if repeats { 0 } else { most(previous, other_mask) }
            };
            for later in 1..group.len() as u32 {
                ceiling += link_row(interference, index + later, &mut columns, &mut links, most_if_new);
            }
            columns[group[0].node.index()].0 += Packed::new(0, ceiling).0;
            index += group.len() as u32;
        }
        Self { rows: interference.rows_by_node(count), columns, links }
    }

    /// At least the number of pairs (neighbour, forbidden offset) of a node; more where its entries repeat.
    pub(crate) fn constraint_ceiling(&self, node: NodeId) -> u32 {
        self.columns[node.index()].number()
    }

    /// Visits each entry that constrains `node`, turned so that `node` comes first. Repeats are not merged.
    #[inline]
    pub fn for_each_entry(&self, problem: &Problem, node: NodeId, mut visit: impl FnMut(Entry)) {
        self.for_each_numbered_entry(problem, node, |_, entry| visit(entry));
    }

    /// As [`Graph::for_each_entry`], with each entry's index in the problem.
    #[inline]
    pub fn for_each_numbered_entry(&self, problem: &Problem, node: NodeId, mut visit: impl FnMut(u32, Entry)) {
        self.for_each_mention(problem, node, |index, entry| {
            if entry.mask != 0 && entry.other_mask != 0 && problem.can_interfere(node, entry.other) {
                visit(index, entry);
            }
        });
    }

    /// Visits each entry that names `node`, even those that constrain nothing.
    #[inline(always)]
    fn for_each_mention(&self, problem: &Problem, node: NodeId, mut visit: impl FnMut(u32, Entry)) {
        let interference = problem.interference();
        for row in self.rows.iter(node) {
            let row = &interference.rows[row as usize];
            for ((other, other_mask), index) in interference.row(row).zip(row.entries.clone()) {
                visit(index, Entry { node, mask: row.mask, other, other_mask });
            }
        }
        let mut index = self.columns[node.index()].entry();
        while let Some(link) = self.links.get(index as usize) {
            let (row, mask) = (&interference.rows[link.number() as usize], interference.other_masks[index as usize]);
            visit(index, Entry { node, mask, other: row.node, other_mask: row.mask });
            index = link.entry();
        }
    }
}

/// Adds a row's entries to their columns, and gives the most offsets that they could forbid. `most` gives that for one
/// entry, from the previous entry of its column and its second mask.
#[inline(always)]
fn link_row(
    interference: &Interference,
    index: u32,
    columns: &mut [Packed],
    links: &mut Vec<Packed>,
    most: impl Fn(u32, Mask) -> u32,
) -> u32 {
    let row = &interference.rows[index as usize];
    let (mut entry, mut ceiling) = (row.entries.start, 0);
    links.extend(interference.row(row).map(|(other, other_mask)| {
        let column = &mut columns[other.index()];
        let most = most(column.entry(), other_mask);
        let link = Packed::new(column.entry(), index);
        *column = Packed::new(entry, column.number() + most);
        (entry, ceiling) = (entry + 1, ceiling + most);
        link
    }));
    ceiling
}

/// One node's row of the constraint matrix, with repeats merged. Loading another node reuses the space.
#[derive(Clone, Debug)]
pub struct Neighbours {
    offsets: Vec<Offsets>,
    nodes: Vec<NodeId>,
}

impl Neighbours {
    pub fn new(node_count: usize) -> Self {
        Self { offsets: vec![Offsets::default(); node_count], nodes: Vec::new() }
    }

    pub fn load(&mut self, problem: &Problem, graph: &Graph, node: NodeId) -> &Self {
        self.clear(problem.nodes().len());
        graph.for_each_mention(
            problem,
            node,
            #[inline(always)]
            |_, entry| {
                self.add(entry.other, Offsets::between(entry.mask, entry.other_mask));
            },
        );
        if problem.has_disjoint(problem.node(node).class) || !self.offsets_to(node).is_empty() {
            self.nodes.retain(|&other| {
                let interferes = problem.can_interfere(node, other);
                if !interferes {
                    self.offsets[other.index()] = Offsets::default();
                }
                interferes
            });
        }
        self
    }

    /// Empties the row, and makes room for this many nodes.
    pub fn clear(&mut self, node_count: usize) {
        self.nodes.drain(..).for_each(|other| self.offsets[other.index()] = Offsets::default());
        self.offsets.resize(node_count, Offsets::default());
    }

    #[inline]
    pub fn add(&mut self, other: NodeId, offsets: Offsets) {
        let merged = &mut self.offsets[other.index()];
        if merged.is_empty() && !offsets.is_empty() {
            self.nodes.push(other);
        }
        *merged |= offsets;
    }

    /// Each neighbour, in no particular order, with the offsets from the loaded node that it may not have.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (NodeId, Offsets)> + '_ {
        self.nodes.iter().map(|&other| (other, self.offsets[other.index()]))
    }

    pub fn offsets_to(&self, other: NodeId) -> Offsets {
        self.offsets[other.index()]
    }
}
