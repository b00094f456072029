use crate::{BlockId, Code, Program};

/// A control-flow graph: successors, predecessors and a visiting order.
#[derive(Clone, Debug)]
pub struct Flow {
    /// Where each block's run of `successors` starts, and one more entry for the end.
    exits: Vec<u32>,
    successors: Vec<BlockId>,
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
        Self::of_graph(program.blocks.iter().map(|block| block.successors.iter().copied()))
    }

    /// Its blocks are numbered as [`Code::blocks`] are.
    pub fn of_code(code: &Code) -> Self {
        Self::of_graph(code.blocks.iter().map(|block| block.successors.iter().copied().map(BlockId)))
    }

    /// From the successors of each block. The first block is the entry.
    pub fn of_graph(blocks: impl ExactSizeIterator<Item = impl Iterator<Item = BlockId>>) -> Self {
        let count = blocks.len();
        let (mut edges, mut exits) = (Vec::with_capacity(2 * count), Vec::with_capacity(count + 1));
        exits.push(0);
        for (successors, from) in blocks.zip(0..) {
            edges.extend(successors.map(|to| (to, BlockId(from))));
            exits.push(edges.len() as u32);
        }
        let successors: Vec<BlockId> = edges.iter().map(|&(to, _)| to).collect();
        let leaving =
            |block: BlockId| successors[exits[block.index()] as usize..exits[block.index() + 1] as usize].iter();
        edges.sort_unstable();
        edges.dedup();
        let mut starts = vec![0; count + 1];
        edges.iter().for_each(|(to, _)| starts[to.index() + 1] += 1);
        (0..count).for_each(|block| starts[block + 1] += starts[block]);
        let predecessors = edges.iter().map(|&(_, from)| from).collect();

        let (mut postorder, mut reachable) = (Vec::with_capacity(count), 0);
        let mut seen = vec![false; count];
        let mut stack = Vec::new();
        for root in (0..count).map(BlockId::new) {
            if !std::mem::replace(&mut seen[root.index()], true) {
                stack.push((root, leaving(root)));
            }
            while let Some((block, successors)) = stack.last_mut() {
                match successors.rfind(|next| !seen[next.index()]) {
                    Some(&next) => {
                        seen[next.index()] = true;
                        stack.push((next, leaving(next)));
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
        Self { exits, successors, starts, predecessors, postorder, ranks, reachable }
    }

    /// In the order written, so a block may appear twice.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[self.exits[block.index()] as usize..self.exits[block.index() + 1] as usize]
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
}
