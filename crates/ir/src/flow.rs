use crate::{BlockId, Program};

/// What follows from the blocks' successors: predecessors, a visiting order and loop depths.
#[derive(Clone, Debug)]
pub struct Flow {
    /// Where each block's run of `predecessors` starts, and one more entry for the end.
    starts: Vec<u32>,
    predecessors: Vec<BlockId>,
    postorder: Vec<BlockId>,
    /// Each block's index in `postorder`.
    ranks: Vec<u32>,
    reachable: usize,
}

impl Flow {
    pub fn new(program: &Program) -> Self {
        let count = program.blocks.len();
        let mut edges = Vec::with_capacity(2 * count);
        for from in program.block_ids() {
            edges.extend(program.block(from).successors.iter().map(|&to| (to, from)));
        }
        edges.sort_unstable();
        edges.dedup();
        let mut starts = vec![0; count + 1];
        edges.iter().for_each(|(to, _)| starts[to.index() + 1] += 1);
        (0..count).for_each(|block| starts[block + 1] += starts[block]);
        let predecessors = edges.iter().map(|&(_, from)| from).collect();

        let (mut postorder, mut reachable) = (Vec::with_capacity(count), 0);
        let mut seen = vec![false; count];
        let mut stack = Vec::new();
        for root in program.block_ids() {
            if !std::mem::replace(&mut seen[root.index()], true) {
                stack.push((root, program.block(root).successors.iter()));
            }
            while let Some((block, successors)) = stack.last_mut() {
                match successors.rfind(|next| !seen[next.index()]) {
                    Some(&next) => {
                        seen[next.index()] = true;
                        stack.push((next, program.block(next).successors.iter()));
                    }
                    None => {
                        postorder.push(*block);
                        stack.pop();
                    }
                }
            }
            if root.0 == 0 {
                reachable = postorder.len();
            }
        }
        let mut ranks = vec![0; count];
        postorder.iter().zip(0..).for_each(|(block, rank)| ranks[block.index()] = rank);
        Self { starts, predecessors, postorder, ranks, reachable }
    }

    /// Each predecessor once, lowest first.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// Every block, each after its successors except along back edges. Unreachable blocks come last.
    pub fn postorder(&self) -> &[BlockId] {
        &self.postorder
    }

    /// A block's index in [`Self::postorder`].
    pub fn rank(&self, block: BlockId) -> u32 {
        self.ranks[block.index()]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        (self.rank(block) as usize) < self.reachable
    }

    /// Whether the edge closes a cycle. Every cycle has such an edge, in irreducible flow too.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank(from) <= self.rank(to)
    }

    /// For each block, how many loops span it: a loop runs, in reverse postorder, from its head to its last back edge.
    pub fn loop_depths(&self) -> Vec<u32> {
        let mut changes = vec![0i32; self.postorder.len() + 1];
        for &head in &self.postorder {
            let latches = self.predecessors(head).iter().filter(|&&from| self.is_back_edge(from, head));
            if let Some(last) = latches.map(|&from| self.rank(from)).min() {
                changes[last as usize] += 1;
                changes[self.rank(head) as usize + 1] -= 1;
            }
        }
        (1..changes.len()).for_each(|rank| changes[rank] += changes[rank - 1]);
        self.ranks.iter().map(|&rank| changes[rank as usize] as u32).collect()
    }
}
