use crate::NodeId;

/// Lists threaded through one array, each read from its newest item back. Building them takes a single pass.
#[derive(Clone, Debug)]
pub(crate) struct Chains<Item> {
    heads: Vec<u32>,
    links: Vec<(u32, Item)>,
}

/// Ends a chain: it is past the end of any array of links.
pub(crate) const END: u32 = u32::MAX;

impl<Item: Copy> Chains<Item> {
    pub fn new(list_count: usize, capacity: usize) -> Self {
        Self { heads: vec![END; list_count], links: Vec::with_capacity(capacity) }
    }

    #[inline]
    pub fn push(&mut self, list: NodeId, item: Item) {
        let previous = std::mem::replace(&mut self.heads[list.index()], self.links.len() as u32);
        self.links.push((previous, item));
    }

    #[inline]
    pub fn iter(&self, list: NodeId) -> impl Iterator<Item = Item> + '_ {
        let mut next = self.heads[list.index()];
        std::iter::from_fn(move || {
            let &(previous, item) = self.links.get(next as usize)?;
            next = previous;
            Some(item)
        })
    }
}
