//! Values that must sit at fixed distances from one another: inputs of one group, fanins and texture results.

use crate::collections::PerInstr;
use crate::{Block, Graph, Id, Kind};

/// Groups of tied values, built up one tie at a time.
pub struct Ties {
    /// Each value's group, named by one of its members, and its distance from that member.
    place: PerInstr<(Id, i32)>,
    /// The members of a group form a ring.
    next: PerInstr<Id>,
    size: PerInstr<u32>,
}

impl Ties {
    fn untied(count: usize) -> Self {
        let ids = (0..count).map(Id::new);
        Self {
            place: PerInstr(ids.clone().map(|id| (id, 0)).collect()),
            next: PerInstr(ids.collect()),
            size: PerInstr::filled(1, count),
        }
    }

    /// The ties among the live values, or a value that they would put in two places.
    pub fn new(block: &Block, graph: &Graph) -> Result<Self, Id> {
        let mut ties = Self::untied(graph.count());
        for group in block.inputs.chunks(4) {
            let mut live = group
                .iter()
                .zip(0..)
                .filter_map(|(&input, slot)| Some((input.filter(|&id| graph.depth[id].is_some())?, slot)));
            if let Some((first, first_slot)) = live.next() {
                live.try_for_each(|(input, slot)| ties.tie(first, input, slot - first_slot))?;
            }
        }
        for &id in &graph.finished {
            match graph.kind[id] {
                Kind::Fanin => {
                    block[id].values().zip(0..).try_for_each(|(member, position)| ties.tie(id, member, position))?
                }
                Kind::Fanout { component } => {
                    block[id].values().try_for_each(|texture| ties.tie(texture, id, component.into()))?
                }
                _ => {}
            }
        }
        Ok(ties)
    }

    /// Puts `value` `distance` scalars above `base`.
    fn tie(&mut self, base: Id, value: Id, distance: i32) -> Result<(), Id> {
        let ((kept, base_at), (moved, value_at)) = (self.place[base], self.place[value]);
        let shift = base_at + distance - value_at;
        if kept == moved {
            return if shift == 0 { Ok(()) } else { Err(value) };
        }
        let (kept, moved, shift) =
            if self.size[kept] < self.size[moved] { (moved, kept, -shift) } else { (kept, moved, shift) };
        let mut member = moved;
        for _ in 0..self.size[moved] {
            self.place[member] = (kept, self.place[member].1 + shift);
            member = self.next[member];
        }
        self.size[kept] += self.size[moved];
        self.next.0.swap(kept.index(), moved.index());
        Ok(())
    }

    /// Everything tied to `value`, itself first, each with its distance above `value`.
    pub fn group(&self, value: Id) -> impl Iterator<Item = (Id, i32)> {
        let ring =
            std::iter::successors(Some(value), move |&member| Some(self.next[member]).filter(|&next| next != value));
        ring.map(move |member| (member, self.place[member].1 - self.place[value].1))
    }
}
