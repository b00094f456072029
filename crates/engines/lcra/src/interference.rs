use std::ops::Range;

use crate::chains::Chains;
use crate::{Mask, NodeId};

/// One constraint: these bytes of `node` may not share a place with those bytes of `other`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    pub node: NodeId,
    pub mask: Mask,
    pub other: NodeId,
    pub other_mask: Mask,
}

/// A run of entries that share their first node and its mask, as one definition against all that is live gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub node: NodeId,
    pub mask: Mask,
    pub entries: Range<u32>,
}

/// The entries of a problem, in the order they were given. They may repeat, and repeats accumulate.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interference {
    pub(crate) rows: Vec<Row>,
    pub(crate) others: Vec<NodeId>,
    pub(crate) other_masks: Vec<Mask>,
}

impl Interference {
    /// Adds an entry for each of `others` against the bytes `mask` of `node`.
    #[inline]
    pub fn add_row(&mut self, node: NodeId, mask: Mask, others: impl IntoIterator<Item = (NodeId, Mask)>) {
        let start = self.others.len() as u32;
        for (other, other_mask) in others {
            self.others.push(other);
            self.other_masks.push(other_mask);
        }
        let end = self.others.len() as u32;
        match self.rows.last_mut() {
            Some(row) if row.node == node && row.mask == mask => row.entries.end = end,
            _ if start < end => self.rows.push(Row { node, mask, entries: start..end }),
            _ => {}
        }
    }

    #[inline]
    pub fn add(&mut self, node: NodeId, mask: Mask, other: NodeId, other_mask: Mask) {
        self.add_row(node, mask, [(other, other_mask)]);
    }

    pub fn len(&self) -> usize {
        self.others.len()
    }

    pub fn is_empty(&self) -> bool {
        self.others.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry> + '_ {
        self.rows.iter().flat_map(|row| {
            self.row(row).map(|(other, other_mask)| Entry { node: row.node, mask: row.mask, other, other_mask })
        })
    }

    /// Each run of entries that one node heads, by their indices.
    pub fn heads(&self) -> impl Iterator<Item = (NodeId, Range<u32>)> + '_ {
        self.rows.iter().map(|row| (row.node, row.entries.clone()))
    }

    /// For each node, the indices of the rows that it heads.
    pub(crate) fn rows_by_node(&self, node_count: usize) -> Chains<u32> {
        let mut chains = Chains::new(node_count, self.rows.len());
        self.rows.iter().enumerate().for_each(|(index, row)| chains.push(row.node, index as u32));
        chains
    }

    /// The entries that name a wanted node on either side.
    pub(crate) fn touching(&self, wanted: &[bool]) -> Self {
        let mut kept = Self::default();
        let mut rows = self.rows.iter();
        let mut row = rows.next();
        // One flat scan, since leaving a loop at the end of each row would cost more than the row's entries do.
        let mut keep = |entry: usize| {
            while row.is_some_and(|row| row.entries.end as usize <= entry) {
                row = rows.next();
            }
            if let Some(row) = row.filter(|row| !wanted[row.node.index()]) {
                kept.add(row.node, row.mask, self.others[entry], self.other_masks[entry]);
            }
        };
        let is_wanted = |node: &NodeId| wanted.get(node.index()) == Some(&true);
        let (groups, rest) = self.others.as_chunks::<8>();
        for (index, group) in groups.iter().enumerate() {
            let mut found =
                group.iter().enumerate().fold(0u8, |found, (bit, node)| found | u8::from(is_wanted(node)) << bit);
            while found != 0 {
                keep(8 * index + found.trailing_zeros() as usize);
                found &= found - 1;
            }
        }
        rest.iter().zip(8 * groups.len()..).filter(|(node, _)| is_wanted(node)).for_each(|(_, entry)| keep(entry));
        for row in self.rows.iter().filter(|row| wanted[row.node.index()]) {
            kept.add_row(row.node, row.mask, self.row(row));
        }
        kept
    }

    #[inline]
    pub(crate) fn row(&self, row: &Row) -> impl ExactSizeIterator<Item = (NodeId, Mask)> + use<'_> {
        let range = row.entries.start as usize..row.entries.end as usize;
        self.others[range.clone()].iter().copied().zip(self.other_masks[range].iter().copied())
    }
}

impl FromIterator<Entry> for Interference {
    fn from_iter<Entries: IntoIterator<Item = Entry>>(entries: Entries) -> Self {
        let mut interference = Self::default();
        for entry in entries {
            interference.add(entry.node, entry.mask, entry.other, entry.other_mask);
        }
        interference
    }
}
