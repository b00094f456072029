//! Smaller problems made from a larger one.

use crate::{ClassId, Interference, Node, NodeId, Problem};

impl Problem {
    /// The same classes with other nodes and entries, which must be well formed.
    pub(crate) fn with_parts(&self, nodes: Vec<Node>, interference: Interference) -> Self {
        Self::new(self.classes().to_vec(), &self.disjoint_pairs(), nodes, interference, self.register_bytes())
            .expect("the parts come from a well-formed problem")
            .with_partial_bounds(self.has_partial_bounds())
    }

    /// Only these nodes, numbered in the order given, and the entries among them.
    pub(crate) fn excerpt(&self, nodes: &[NodeId]) -> Self {
        let mut renamed = vec![None; self.nodes().len()];
        nodes.iter().enumerate().for_each(|(index, node)| renamed[node.index()] = Some(NodeId::new(index)));
        let (whole, mut interference) = (self.interference(), Interference::default());
        for row in &whole.rows {
            if let Some(node) = renamed[row.node.index()] {
                let others = whole.row(row).filter_map(|(other, mask)| Some((renamed[other.index()]?, mask)));
                interference.add_row(node, row.mask, others);
            }
        }
        self.with_parts(nodes.iter().map(|&node| *self.node(node)).collect(), interference)
    }

    /// The nodes that the fate of one class depends on: its own, and those that are forced.
    pub(crate) fn concerns(&self, class: ClassId, node: NodeId) -> bool {
        let shape = self.node(node);
        shape.forced.is_some() || shape.class == class && shape.align != 0
    }

    /// Takes a node out of the allocation, so that it is never placed and never chosen.
    pub(crate) fn retire(&mut self, node: NodeId) {
        let retired = Node { align: 0, forced: None, spill_cost: -1, ..*self.node(node) };
        self.replace_node(node, retired).expect("a node that is never solved may have any shape");
    }
}
