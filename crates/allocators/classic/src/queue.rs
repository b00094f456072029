//! The nodes still to be placed.

use regscope_lcra::NodeId;

use crate::Nodes;

const NONE: u32 = u32::MAX;

pub(crate) struct Queue {
    /// Last first. These go before all others.
    pub urgent: Vec<NodeId>,
    /// Last first.
    planned: Vec<NodeId>,
    /// The nodes that spills made, as a list for each row. Each is placed before the first planned node of its row.
    heads: Vec<u32>,
    links: Vec<(NodeId, u32)>,
    /// A bit for each row whose list has something, and the lowest such row.
    filled: Vec<u64>,
    lowest: u32,
    added: usize,
    rows: usize,
}

impl Queue {
    pub fn new(mut planned: Vec<NodeId>, rows: usize) -> Self {
        planned.reverse();
        let (urgent, heads, links, filled) = Default::default();
        Self { urgent, planned, heads, links, filled, lowest: NONE, added: 0, rows }
    }

    pub fn len(&self) -> usize {
        self.urgent.len() + self.planned.len() + self.added
    }

    #[inline]
    pub fn add(&mut self, nodes: &Nodes, node: NodeId) {
        if self.heads.is_empty() {
            (self.heads, self.filled) = (vec![NONE; self.rows + 1], vec![0; self.rows / 64 + 1]);
            self.links.reserve(self.rows);
        }
        let row = nodes[node].start.row();
        let rest = std::mem::replace(&mut self.heads[row as usize], self.links.len() as u32);
        self.links.push((node, rest));
        self.filled[row as usize / 64] |= 1 << (row % 64);
        (self.lowest, self.added) = (self.lowest.min(row), self.added + 1);
    }

    #[inline]
    pub fn next(&mut self, nodes: &Nodes) -> Option<NodeId> {
        if let Some(node) = self.urgent.pop() {
            return Some(node);
        }
        if self.added == 0 || self.planned.last().is_some_and(|&planned| nodes[planned].start.row() < self.lowest) {
            return self.planned.pop();
        }
        let row = self.lowest as usize;
        let (node, rest) = self.links[self.heads[row] as usize];
        (self.heads[row], self.added) = (rest, self.added - 1);
        if rest == NONE {
            self.filled[row / 64] &= !(1 << (row % 64));
            let mut words = self.filled.iter().zip((0..).step_by(64)).skip(row / 64).take_while(|_| self.added > 0);
            self.lowest =
                words.find(|(word, _)| **word != 0).map_or(NONE, |(word, first)| first + word.trailing_zeros());
        }
        Some(node)
    }
}
