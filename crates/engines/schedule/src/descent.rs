//! Where an attempt on each pending instruction would end, kept up to date instead of walked each time.
//!
//! An attempt follows the deepest source that has not issued, so the pending instructions form a forest whose roots
//! have no source left. An instruction's *leader* is the earliest entry of the pending list whose descent passes
//! through it. While an instruction is pending, descents join it and none leaves, so its leader only moves forward.
//! The instructions with one leader form a path, and a descent can skip to the end of each path that it meets.

use std::cmp::Reverse;

use crate::collections::{Edges, PerInstr};
use crate::output::Output;
use crate::{Graph, Id};

#[derive(Clone, Copy)]
struct Node {
    /// How many of the sources, deepest first, are known to have issued.
    passed: u32,
    below: Option<Id>,
    /// The instruction before this one on its leader's descent.
    above: Option<Id>,
    /// A rank in the pending list.
    leader: u32,
}

/// What an update did to the roots.
pub(crate) enum Change {
    NewRoot(Id),
    NewLeader { old: u32, new: u32 },
}

pub(crate) struct Descents<'a> {
    graph: &'a Graph,
    deepest_first: Edges,
    nodes: PerInstr<Node>,
    /// For each leader, the last instruction that it leads.
    path_end: Vec<Id>,
    pub changes: Vec<Change>,
}

impl<'a> Descents<'a> {
    pub fn new(graph: &'a Graph, output: &Output) -> Self {
        let deepest_first = Edges::build(graph.count(), &mut |id, edges| {
            let first = edges.len();
            edges.extend_from_slice(&graph.sources[id]);
            edges[first..].sort_by_key(|edge| Reverse(graph.depth[edge.instr].unwrap_or(0)));
        });
        let nodes = graph.pending.rank.0.iter().map(|&leader| Node { passed: 0, below: None, above: None, leader });
        let mut descents = Self {
            graph,
            deepest_first,
            nodes: PerInstr(nodes.collect()),
            path_end: graph.pending.list.clone(),
            changes: Vec::new(),
        };
        graph.pending.list.iter().filter(|&&id| !output.has(id)).for_each(|&id| descents.link(id, output));
        descents
    }

    pub fn leader(&self, id: Id) -> u32 {
        self.nodes[id].leader
    }

    /// The instruction at which an attempt on `id` ends.
    pub fn root(&self, mut id: Id) -> Id {
        loop {
            let end = self.path_end[self.leader(id) as usize];
            match self.nodes[end].below {
                Some(below) => id = below,
                None => return end,
            }
        }
    }

    /// Sends the descents that ended at `issued` on to their next sources.
    pub fn remove(&mut self, issued: Id, output: &Output) {
        for edge in &self.graph.consumers[issued] {
            if self.nodes[edge.instr].below == Some(issued) {
                self.link(edge.instr, output);
            }
        }
    }

    fn link(&mut self, id: Id, output: &Output) {
        let node = &mut self.nodes[id];
        let sources = &self.deepest_first[id];
        node.passed += sources[node.passed as usize..].iter().take_while(|edge| output.has(edge.instr)).count() as u32;
        node.below = sources.get(node.passed as usize).map(|edge| edge.instr);
        if node.below.is_none() {
            self.changes.push(Change::NewRoot(id));
        }
        let leader = node.leader;
        let mut end = id;
        while let Some(next) = self.nodes[end].below.filter(|&next| !output.has(next) && self.leader(next) > leader) {
            let node = &mut self.nodes[next];
            if let Some(above) = node.above.replace(end).filter(|&above| above != end) {
                self.path_end[node.leader as usize] = above;
            }
            if node.below.is_none() {
                self.changes.push(Change::NewLeader { old: node.leader, new: leader });
            }
            node.leader = leader;
            end = next;
        }
        self.path_end[leader as usize] = end;
    }
}
