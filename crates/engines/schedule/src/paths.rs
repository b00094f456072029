//! The instructions that emit code, the longest paths through them, and a lower bound on nops.

use std::collections::BinaryHeap;

use crate::address::order_writes;
use crate::collections::{Edges, PerInstr, Ranking};
use crate::{Graph, Id, Kind, LONGEST_DELAY};

/// Path lengths are in the slots that delays are measured in, to which SFU and texture instructions add nothing.
pub(crate) struct Paths {
    /// The instructions that emit code, sources first.
    pub real: Vec<Id>,
    /// `Graph::producers` of those instructions, turned round.
    pub followers: Edges,
    /// The earliest clock at which each instruction could issue.
    pub head: PerInstr<u32>,
    /// The fewest slots from each instruction, itself included, to the end of the block.
    pub height: PerInstr<u32>,
}

/// Work for a resource that does one thing at a time. At least `tail` slots of the block follow it.
struct Job {
    release: u32,
    length: u32,
    tail: u32,
}

impl Paths {
    pub fn new(graph: &Graph) -> Self {
        let real: Vec<Id> = graph.finished.iter().copied().filter(|&id| !graph.kind[id].is_meta()).collect();
        let followers = graph.producers.reversed(&real);
        let (sorted, forced_after) = address_constraints(graph, &real);
        let zeros = PerInstr::filled(0, graph.count());
        let (mut head, mut released, mut height, mut after_release) =
            (zeros.clone(), zeros.clone(), zeros.clone(), zeros);
        for &id in &sorted {
            let ends = graph.producers[id]
                .iter()
                .map(|edge| head[edge.instr] + graph.cost(edge.instr) + u32::from(edge.delay));
            head[id] = ends.chain(forced_after[id].map(|write| released[write])).max().unwrap_or(0);
            if let Some(write) = graph.claim(id) {
                released[write] = released[write].max(head[id] + graph.cost(id));
            }
        }
        for &id in sorted.iter().rev() {
            let rest = followers[id].iter().map(|edge| height[edge.instr] + u32::from(edge.delay));
            height[id] =
                graph.cost(id) + rest.chain(graph.claim(id).map(|write| after_release[write])).max().unwrap_or(0);
            if let Some(write) = forced_after[id] {
                after_release[write] = after_release[write].max(height[id]);
            }
        }
        Self { real, followers, head, height }
    }

    /// The slots that the instructions themselves take.
    pub fn work(&self, graph: &Graph) -> u32 {
        self.real.iter().map(|&id| graph.cost(id)).sum()
    }

    /// A clock that no valid order can finish before. Each part solves exactly a problem with fewer rules than the
    /// real one: one issue slot at a time, one holder of `a0.x` at a time, and something between SFU instructions.
    pub fn least_clock(&self, graph: &Graph) -> u32 {
        let issue = |id| Job { release: self.head[id], length: graph.cost(id), tail: self.height[id] - graph.cost(id) };
        let hold = |write| {
            // A reader with two relative operands has two edges, next to each other.
            let readers = || {
                self.followers[write]
                    .chunk_by(|a, b| a.instr == b.instr)
                    .filter(|edges| edges[0].carries_value)
                    .map(|edges| issue(edges[0].instr))
            };
            let length =
                readers().map(|job| job.length).reduce(|a, b| a + b).map_or(0, |work| work + u32::from(LONGEST_DELAY));
            Job {
                release: self.head[write],
                length: 1 + length,
                tail: readers().map(|job| job.tail).min().unwrap_or(0),
            }
        };
        let count = |kind| self.real.iter().filter(|&&id| graph.kind[id] == kind).count() as u32;
        let writes: Vec<Id> = graph.address_writes().collect();
        let spacing = count(Kind::Sfu).saturating_sub(1 + count(Kind::Texture));
        self.finish(&self.real, &issue).max(self.finish(&writes, &hold)).max(spacing)
    }

    /// Jackson's rule: if jobs may be interrupted, always running the one with the longest tail finishes soonest.
    fn finish(&self, instrs: &[Id], job: &dyn Fn(Id) -> Job) -> u32 {
        let by_release = Ranking::new(self.head.0.len(), instrs, |id| self.head[id]);
        let mut coming = by_release.list.iter().map(|&id| job(id)).peekable();
        let mut released = BinaryHeap::new();
        let (mut clock, mut finish) = (0, 0);
        loop {
            while let Some(job) = coming.next_if(|job| job.release <= clock) {
                released.push((job.tail, job.length));
            }
            let next_release = coming.peek().map(|job| job.release);
            match (released.pop(), next_release) {
                (None, None) => return finish,
                (None, Some(release)) => clock = release,
                (Some((tail, length)), Some(release)) if clock + length > release => {
                    released.push((tail, clock + length - release));
                    clock = release;
                }
                (Some((tail, length)), _) => {
                    clock += length;
                    // A job of no length does not queue for the resource; its producers' tails already cover it.
                    finish = if length > 0 { finish.max(clock + tail) } else { finish };
                }
            }
        }
    }
}

/// If a reader of one write depends on another write, all of the other's readers must issue before the first write
/// does. This finds one such other for each write, and sorts `real` so that these constraints too point forwards.
fn address_constraints(graph: &Graph, real: &[Id]) -> (Vec<Id>, PerInstr<Option<Id>>) {
    let writes = order_writes(graph, &|_| 0);
    let mut forced_after = PerInstr::filled(None, graph.count());
    if writes.len() < 2 {
        return (real.to_vec(), forced_after);
    }
    // The turns, from 1, of the last two writes that each instruction depends on.
    let mut turns = PerInstr::filled([0, 0], graph.count());
    writes.iter().zip(1..).for_each(|(&write, turn)| turns[write][0] = turn);
    let mut forced_turn = vec![0; writes.len() + 1];
    for &id in real {
        let merge = |[last, before]: [u32; 2], turn: u32| {
            if turn == last { [last, before] } else { [last.max(turn), before.max(last.min(turn))] }
        };
        turns[id] = graph.producers[id].iter().flat_map(|edge| turns[edge.instr]).fold(turns[id], merge);
        let [own, before] = turns[id].map(|turn| turn as usize);
        if let Some(write) = graph.claim(id).filter(|_| before > forced_turn[own]) {
            (forced_turn[own], forced_after[write]) = (before, Some(writes[before - 1]));
        }
    }
    (Ranking::new(graph.count(), real, |id| turns[id][0]).list, forced_after)
}

/// A number of nops that no valid order of the graph's instructions can do without.
pub fn fewest_nops(graph: &Graph) -> u32 {
    let paths = Paths::new(graph);
    paths.least_clock(graph) - paths.work(graph)
}
