use regscope_ir::{Mask, ValueId};
use regscope_trace::Idx;

/// Bytes of variables. Going through it or emptying it costs as much as it has held, not as much as it could.
pub struct LiveSet<V = ValueId> {
    masks: Vec<Mask>,
    is_listed: Vec<bool>,
    members: Vec<V>,
}

impl<V: Idx> LiveSet<V> {
    pub fn new(variables: usize) -> Self {
        let members = Vec::with_capacity(variables.min(64));
        Self { masks: vec![0; variables], is_listed: vec![false; variables], members }
    }

    #[inline]
    pub fn get(&self, variable: V) -> Mask {
        self.masks[variable.index()]
    }

    #[inline]
    pub fn add(&mut self, variable: V, mask: Mask) {
        if !std::mem::replace(&mut self.is_listed[variable.index()], true) {
            self.members.push(variable);
        }
        self.masks[variable.index()] |= mask;
    }

    #[inline]
    pub fn remove(&mut self, variable: V, mask: Mask) {
        self.masks[variable.index()] &= !mask;
    }

    /// From after a read or a write to before it.
    #[inline]
    pub fn step_back(&mut self, variable: V, mask: Mask, is_read: bool) {
        if is_read { self.add(variable, mask) } else { self.remove(variable, mask) }
    }

    pub fn iter(&self) -> impl Iterator<Item = (V, Mask)> {
        self.members.iter().map(|&variable| (variable, self.get(variable))).filter(|&(_, mask)| mask != 0)
    }

    /// Empties the set, as far as the iterator is run.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (V, Mask)> {
        let entries = self.members.drain(..).map(|variable| {
            self.is_listed[variable.index()] = false;
            (variable, std::mem::take(&mut self.masks[variable.index()]))
        });
        entries.filter(|&(_, mask)| mask != 0)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.drain().for_each(drop);
    }
}
