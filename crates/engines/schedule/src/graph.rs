//! The dependency graph of a block: edges with their delays, depths, and the pending list.

use std::cmp::Reverse;

use crate::collections::{Edge, Edges, PerInstr, Ranking};
use crate::validate::validate;
use crate::{Block, Flaw, Id, Invalid, Kind, address};

/// What both strategies schedule: the live part of a block, with address writes repeated where they have to be.
#[derive(Clone, Debug)]
pub struct Graph {
    pub kind: PerInstr<Kind>,
    /// `None` for an instruction that nothing needs.
    pub depth: PerInstr<Option<u32>>,
    /// The live instructions in the order in which the depth walk finishes them. Sources come before their readers.
    pub finished: Vec<Id>,
    /// The pending list: deepest first. Readers come before their sources.
    pub pending: Ranking,
    /// Direct sources in position order, then ordering edges.
    pub sources: Edges,
    pub consumers: Edges,
    /// The sources with fanins, fanouts and derefs looked through.
    pub producers: Edges,
    /// For each repeated address write, the write that it repeats.
    pub repeats: Vec<Id>,
    pub(crate) address: PerInstr<Option<Id>>,
}

impl Graph {
    pub fn new(block: &Block) -> Result<Self, Invalid> {
        validate(block)?;
        let count = block.instrs.len();
        let kind = PerInstr(block.instrs.iter().map(|instr| instr.kind).collect());
        let address = PerInstr((0..count).map(|index| address_of(block, Id::new(index))).collect());
        let sources = direct_edges(block);
        let (finished, depth) = measure(block, &sources)?;
        let consumers = sources.reversed(&finished);
        let (pending, producers) = (Ranking::new(0, &[], |_| 0), Edges::build(0, &mut |_, _| {}));
        let mut graph =
            Self { kind, depth, finished, pending, sources, consumers, producers, repeats: Vec::new(), address };
        address::repeat_where_needed(&mut graph);
        let latest_first: Vec<Id> = graph.finished.iter().rev().copied().collect();
        graph.pending = Ranking::new(graph.count(), &latest_first, |id| Reverse(graph.depth[id].unwrap_or(0)));
        graph.producers = graph.look_through_metas(block);
        Ok(graph)
    }

    /// How many ids there are, repeated address writes included.
    pub fn count(&self) -> usize {
        self.kind.0.len()
    }

    /// The block's instruction that `id` is or repeats.
    pub fn original(&self, id: Id) -> Id {
        id.index().checked_sub(self.count() - self.repeats.len()).map_or(id, |repeat| self.repeats[repeat])
    }

    /// The address write that a relative read or a deref sees. For an address write, itself.
    pub fn address(&self, id: Id) -> Option<Id> {
        self.address[id]
    }

    /// The address write that must hold `a0.x` when `id` issues: as `address`, but not for a deref, which emits no code.
    pub fn claim(&self, id: Id) -> Option<Id> {
        self.address[id].filter(|_| !self.kind[id].is_meta())
    }

    pub(crate) fn address_writes(&self) -> impl Iterator<Item = Id> {
        self.finished.iter().copied().filter(|&id| self.kind[id] == Kind::AddressWrite)
    }

    /// The slots that `id` adds to the count that delays are measured in.
    pub(crate) fn cost(&self, id: Id) -> u32 {
        u32::from(self.kind[id].counts_as_slot())
    }

    fn look_through_metas(&self, block: &Block) -> Edges {
        Edges::build(self.count(), &mut |id, edges| {
            let mut add = |producer: Id, position| {
                let delay = self.kind[producer].delay_to(self.kind[id], position);
                edges.push(Edge { instr: producer, delay, carries_value: true });
            };
            let past_fanout = |value: Id| match block[value].kind {
                Kind::Fanout { .. } => block[value].values().next().unwrap_or(value),
                _ => value,
            };
            for (position, source) in block[self.original(id)].sources.iter().enumerate() {
                let Some(source) = *source else { continue };
                match block[source].kind {
                    Kind::Deref { .. } | Kind::AddressWrite => add(self.address[id].unwrap_or(source), position),
                    Kind::Fanin => block[source].values().for_each(|member| add(past_fanout(member), position)),
                    _ => add(past_fanout(source), position),
                }
            }
            edges.extend(self.sources[id].iter().filter(|edge| !edge.carries_value));
        })
    }
}

fn address_of(block: &Block, id: Id) -> Option<Id> {
    match block[id].kind {
        Kind::AddressWrite => Some(id),
        Kind::Deref { .. } => block[id].values().next(),
        _ => {
            block[block[id].values().find(|&source| matches!(block[source].kind, Kind::Deref { .. }))?].values().next()
        }
    }
}

fn direct_edges(block: &Block) -> Edges {
    // There is one p0.x, so each write to it waits for the readers of the write before.
    let mut predicate_readers = PerInstr::filled(Vec::new(), block.instrs.len());
    for (index, instr) in block.instrs.iter().enumerate().filter(|(_, instr)| instr.kind == Kind::Flow) {
        let predicates = instr.values().filter(|&source| block[source].writes_predicate);
        predicates.for_each(|predicate| predicate_readers[predicate].push(Id::new(index)));
    }
    let mut last_predicate = None;
    Edges::build(block.instrs.len(), &mut |id, edges| {
        let instr = &block[id];
        for (position, source) in instr.sources.iter().enumerate() {
            let edge = |source| Edge {
                instr: source,
                delay: block[source].kind.delay_to(instr.kind, position),
                carries_value: true,
            };
            edges.extend(source.map(edge));
        }
        edges.extend(instr.after.iter().copied().map(Edge::ordering));
        if !predicate_readers[id].is_empty()
            && let Some(previous) = last_predicate.replace(id)
        {
            edges.extend(predicate_readers[previous].iter().copied().map(Edge::ordering));
        }
    })
}

/// Walks depth-first from the outputs and the kept instructions, then over the rest only to look for cycles.
fn measure(block: &Block, sources: &Edges) -> Result<(Vec<Id>, PerInstr<Option<u32>>), Invalid> {
    let count = block.instrs.len();
    let mut depth = PerInstr::filled(None, count);
    let mut entered = PerInstr::filled(false, count);
    let mut finished = Vec::with_capacity(count);
    let mut path: Vec<(Id, usize)> = Vec::new();
    let mut walk = |root: Id| {
        if !std::mem::replace(&mut entered[root], true) {
            path.push((root, 0));
        }
        while let Some((id, next)) = path.pop() {
            let Some(&Edge { instr: source, .. }) = sources[id].get(next) else {
                let deepest =
                    sources[id].iter().filter_map(|edge| Some(depth[edge.instr]? + u32::from(edge.delay))).max();
                depth[id] = Some(deepest.unwrap_or(0) + u32::from(!block[id].kind.is_meta()));
                finished.push(id);
                continue;
            };
            path.push((id, next + 1));
            if !std::mem::replace(&mut entered[source], true) {
                path.push((source, 0));
            } else if depth[source].is_none() {
                return Err(Invalid { instr: source, flaw: Flaw::Cycle });
            }
        }
        Ok(finished.len())
    };
    let everything = (0..count).map(Id::new);
    let mut live = 0;
    for root in block.outputs.iter().copied().chain(everything.clone().filter(|&id| block[id].keep)) {
        live = walk(root)?;
    }
    for root in everything {
        walk(root)?;
    }
    finished.drain(live..).for_each(|dead| depth[dead] = None);
    Ok((finished, depth))
}
