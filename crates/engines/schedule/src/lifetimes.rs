//! When each scalar result is live in a schedule.

use std::ops::Range;

use crate::collections::PerInstr;
use crate::{Block, Entry, Graph, Id, Kind};

/// One scalar written by an instruction, or present as an input. Times are places in the schedule counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    pub value: Id,
    pub component: u8,
    /// 0 for an input.
    pub written: u32,
    /// The last read; `written` if there is none, and one past the schedule for an output.
    pub last_read: u32,
}

impl Lifetime {
    /// The first time at which its register can be written again.
    pub fn end(&self) -> u32 {
        self.last_read.max(self.written + 1)
    }
}

#[derive(Clone, Debug)]
pub struct Lifetimes {
    pub all: Vec<Lifetime>,
    own: PerInstr<Range<u32>>,
}

pub(crate) fn components(mask: u16) -> impl Iterator<Item = u8> {
    (0..(u16::BITS - mask.leading_zeros()) as u8).filter(move |component| mask >> component & 1 == 1)
}

impl Lifetimes {
    pub fn new(block: &Block, graph: &Graph, entries: &[Entry]) -> Self {
        let mut lifetimes = Self { all: Vec::with_capacity(graph.count()), own: PerInstr::filled(0..0, graph.count()) };
        for (entry, time) in entries.iter().zip(1..) {
            let Some(value) = entry.instr() else { continue };
            let instr = &block[graph.original(value)];
            if !instr.kind.is_meta() {
                instr.values().for_each(|source| lifetimes.read(block, source, time));
            }
            let written = if instr.kind == Kind::Input { 0 } else { time };
            let first = lifetimes.all.len() as u32;
            lifetimes.all.extend(components(instr.general_mask()).map(|component| Lifetime {
                value,
                component,
                written,
                last_read: written,
            }));
            lifetimes.own[value] = first..lifetimes.all.len() as u32;
        }
        block.outputs.iter().for_each(|&output| lifetimes.read(block, output, entries.len() as u32 + 1));
        lifetimes
    }

    /// The scalars that `value` writes. A meta instruction other than an input writes none.
    pub fn of(&self, value: Id) -> &[Lifetime] {
        &self.all[self.own[value].start as usize..self.own[value].end as usize]
    }

    /// How many of the scalars that `counts` accepts are live after each of `places` entries, and before the first.
    pub fn live(&self, places: usize, counts: &dyn Fn(Id) -> bool) -> Vec<u32> {
        let mut live = vec![0u32; places + 2];
        for scalar in self.all.iter().filter(|scalar| counts(scalar.value)) {
            let (first, end) = (scalar.written as usize, scalar.end() as usize);
            live[first] = live[first].wrapping_add(1);
            live[end] = live[end].wrapping_sub(1);
        }
        live.pop();
        (1..live.len()).for_each(|time| live[time] = live[time].wrapping_add(live[time - 1]));
        live
    }

    fn read(&mut self, block: &Block, operand: Id, time: u32) {
        let (value, only) = match block[operand].kind {
            Kind::Fanin => return block[operand].values().for_each(|member| self.read(block, member, time)),
            Kind::Fanout { component } => (block[operand].values().next().unwrap_or(operand), Some(component)),
            _ => (operand, None),
        };
        let own = &mut self.all[self.own[value].start as usize..self.own[value].end as usize];
        own.iter_mut()
            .filter(|scalar| only.is_none_or(|only| only == scalar.component))
            .for_each(|scalar| scalar.last_read = time);
    }
}
