use crate::CopyId;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The copy that overwrites this one's source, and so must wait for it.
    blocks: Option<CopyId>,
    /// How many other pending copies read this one's destination.
    readers: u32,
    pending: bool,
}

/// Which copies wait for which. Destinations are distinct, so a copy holds up at most one other.
#[derive(Clone, Debug, Default)]
pub(crate) struct CopyGraph {
    nodes: Vec<Node>,
}

impl CopyGraph {
    /// Starts again with `count` pending copies and no edges.
    pub fn reset(&mut self, count: usize) {
        self.nodes.clear();
        self.nodes.resize(count, Node { blocks: None, readers: 0, pending: true });
    }

    /// Records that `reader` needs the old value of the register that `writer` overwrites.
    pub fn link(&mut self, reader: CopyId, writer: CopyId) {
        self.nodes[reader.index()].blocks = Some(writer);
        self.nodes[writer.index()].readers += 1;
    }

    pub fn blocks(&self, copy: CopyId) -> Option<CopyId> {
        self.nodes[copy.index()].blocks
    }

    pub fn is_pending(&self, copy: CopyId) -> bool {
        self.nodes[copy.index()].pending
    }

    pub fn is_ready(&self, copy: CopyId) -> bool {
        let node = &self.nodes[copy.index()];
        node.pending && node.readers == 0
    }

    /// Marks `copy` as done, and returns the copy that was waiting for it alone.
    pub fn finish(&mut self, copy: CopyId) -> Option<CopyId> {
        self.nodes[copy.index()].pending = false;
        let writer = self.blocks(copy)?;
        self.nodes[writer.index()].readers -= 1;
        self.is_ready(writer).then_some(writer)
    }

    /// Moves the cycle through `first` into `cycle`, each copy followed by the one that overwrites its source.
    ///
    /// Call it once no copy is ready. Every pending copy then has a pending reader and is itself the reader of at most
    /// one, so reading is a permutation of the pending copies and the walk comes back to `first`.
    pub fn take_cycle(&mut self, first: CopyId, cycle: &mut Vec<CopyId>) {
        cycle.clear();
        let mut next = Some(first);
        while let Some(copy) = next.filter(|&copy| self.is_pending(copy)) {
            self.nodes[copy.index()].pending = false;
            cycle.push(copy);
            next = self.blocks(copy);
        }
    }
}
