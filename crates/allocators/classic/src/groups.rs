/// A list for each of many keys, in two allocations.
#[derive(Clone, Debug)]
pub struct Groups<Item> {
    items: Vec<Item>,
    /// Where each key's run of `items` starts, and one more entry for the end.
    starts: Vec<u32>,
}

impl<Item: Copy> Groups<Item> {
    /// Items keep their order within a key.
    pub fn new(keys: usize, items: impl Iterator<Item = (u32, Item)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        items.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (2..keys + 2).for_each(|key| starts[key] += starts[key - 1]);
        let mut grouped = items.clone().next().map_or(Vec::new(), |(_, any)| vec![any; starts[keys + 1] as usize]);
        for (key, item) in items {
            grouped[starts[key as usize + 1] as usize] = item;
            starts[key as usize + 1] += 1;
        }
        Self { items: grouped, starts }
    }

    pub fn of(&self, key: u32) -> &[Item] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
