//! Sharing the one address register without deadlock.
//!
//! An address write holds `a0.x` until its last reader has issued. It is *safe* to issue when none of its readers
//! depends on another write that is still to come. Issuing an unsafe write always deadlocks, and issuing a safe one
//! never closes off an order, so a block has an order exactly when taking safe writes one after another uses them all.
//! In `x = c[A]; y = c[B] + x; z = c[A] + y` neither write is safe, and A has to be repeated for `z`.

use crate::collections::{Edge, Edges, PerInstr, RankSet, Ranking};
use crate::{Entry, Graph, Id, Kind, LONGEST_DELAY};

/// The address writes that must still hold `a0.x` before an instruction can issue. It only ever shrinks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    One(Id),
    Several,
}

/// The needs of an instruction's sources. Numbers are all equal exactly when they have no variance, so sums tell one
/// write from several in constant time.
#[derive(Clone, Copy, Default)]
struct Tally {
    several: i32,
    ones: i32,
    sum: i64,
    squares: i64,
}

impl Tally {
    fn add(&mut self, need: Need, times: i32) {
        match need {
            Need::Nothing => {}
            Need::Several => self.several += times,
            Need::One(Id(write)) => {
                self.ones += times;
                self.sum += i64::from(times) * i64::from(write);
                self.squares += i64::from(times) * i64::from(write) * i64::from(write);
            }
        }
    }

    fn need(self) -> Need {
        match (self.several, i64::from(self.ones)) {
            (0, 0) => Need::Nothing,
            (0, ones) if self.sum % ones == 0 && self.squares == self.sum / ones * self.sum => {
                Need::One(Id((self.sum / ones) as u32))
            }
            _ => Need::Several,
        }
    }
}

/// Tracks which writes are safe as `a0.x` is handed from one to the next, in linear time overall.
pub(crate) struct Safety<'a> {
    graph: &'a Graph,
    tally: PerInstr<Tally>,
    need: PerInstr<Need>,
    /// For each write, how many of its claimants (itself and its readers) need another write too.
    entangled: PerInstr<u32>,
    /// For each write, the claimants that need no other.
    servable: PerInstr<Vec<Id>>,
    /// Writes that have become safe, for the caller to take.
    pub newly_safe: Vec<Id>,
}

impl<'a> Safety<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (count, instrs) =
            if graph.address_writes().next().is_some() { (graph.count(), &graph.finished[..]) } else { (0, &[][..]) };
        let mut safety = Self {
            graph,
            tally: PerInstr::filled(Tally::default(), count),
            need: PerInstr::filled(Need::Nothing, count),
            entangled: PerInstr::filled(0, count),
            servable: PerInstr::filled(Vec::new(), count),
            newly_safe: Vec::new(),
        };
        for &id in instrs {
            graph.sources[id].iter().for_each(|edge| safety.tally[id].add(safety.need[edge.instr], 1));
            safety.tally[id].add(graph.claim(id).map_or(Need::Nothing, Need::One), 1);
            safety.need[id] = safety.tally[id].need();
            match graph.claim(id) {
                Some(write) if safety.need[id] == Need::Several => safety.entangled[write] += 1,
                Some(write) => safety.servable[write].push(id),
                None => {}
            }
        }
        safety.newly_safe = graph.address_writes().filter(|&write| safety.is_safe(write)).collect();
        safety
    }

    pub fn is_safe(&self, write: Id) -> bool {
        self.entangled[write] == 0
    }

    /// Gives `a0.x` to `write`, and returns the claimants that can issue while it holds it.
    pub fn grant(&mut self, write: Id) -> Vec<Id> {
        let served = std::mem::take(&mut self.servable[write]);
        served.iter().for_each(|&id| self.tally[id].add(Need::One(write), -1));
        let mut changed = served.clone();
        while let Some(id) = changed.pop() {
            let new = self.tally[id].need();
            let old = std::mem::replace(&mut self.need[id], new);
            if old == new {
                continue;
            }
            if let (Need::Several, Some(own)) = (old, self.graph.claim(id)) {
                self.servable[own].push(id);
                self.entangled[own] -= 1;
                self.newly_safe.extend(Some(own).filter(|&own| self.entangled[own] == 0));
            }
            for edge in &self.graph.consumers[id] {
                self.tally[edge.instr].add(old, -1);
                self.tally[edge.instr].add(new, 1);
                changed.push(edge.instr);
            }
        }
        served
    }
}

/// The order of address writes that always takes the safe write with the least key.
pub(crate) fn order_writes(graph: &Graph, key: &dyn Fn(Id) -> u32) -> Vec<Id> {
    let writes: Vec<Id> = graph.address_writes().collect();
    if writes.len() < 2 {
        return writes;
    }
    let ranking = Ranking::new(graph.count(), &writes, key);
    let (mut safety, mut safe) = (Safety::new(graph), RankSet::new(writes.len()));
    let take_next = || {
        safety.newly_safe.drain(..).for_each(|write| safe.insert(ranking.rank[write]));
        let rank = safe.next(0)?;
        safe.remove(rank);
        safety.grant(ranking.at(rank));
        Some(ranking.at(rank))
    };
    std::iter::from_fn(take_next).collect()
}

/// For each address write, how many entries of a schedule must have issued before it is safe.
pub fn safe_from(graph: &Graph, entries: &[Entry]) -> PerInstr<u32> {
    let mut safety = Safety::new(graph);
    let mut safe_from = PerInstr::filled(0, graph.count());
    safety.newly_safe.clear();
    for (entry, issued) in entries.iter().zip(1..) {
        if let Some(write) = entry.instr().filter(|&id| graph.kind[id] == Kind::AddressWrite) {
            safety.grant(write);
            safety.newly_safe.drain(..).for_each(|safe| safe_from[safe] = issued);
        }
    }
    safe_from
}

/// A sequence of turns at `a0.x` that serves every reader. A write has several turns only if no write was safe.
fn plan_turns(graph: &Graph) -> Vec<Id> {
    let mut safety = Safety::new(graph);
    let mut served = PerInstr::filled(false, graph.count());
    let mut claims = graph.finished.iter().filter_map(|&id| Some((id, graph.claim(id)?)));
    let mut turns = Vec::new();
    while let Some(write) = safety.newly_safe.pop().or_else(|| Some(claims.find(|&(id, _)| !served[id])?.1)) {
        safety.grant(write).into_iter().for_each(|id| served[id] = true);
        turns.push(write);
    }
    turns
}

/// Puts each instruction in the last turn that it can take, which leaves turns that were taken too early empty.
fn latest_turns(graph: &Graph, turns: &[Id]) -> PerInstr<u32> {
    let mut turns_of = PerInstr::filled(Vec::new(), graph.count());
    turns.iter().zip(0..).for_each(|(&write, turn)| turns_of[write].push(turn));
    let mut turn = PerInstr::filled(u32::MAX, graph.count());
    for &id in graph.finished.iter().rev() {
        let deadline = graph.consumers[id].iter().map(|edge| turn[edge.instr]).min().unwrap_or(u32::MAX);
        turn[id] = graph.claim(id).map_or(deadline, |write| {
            let own: &[u32] = &turns_of[write];
            own[own.partition_point(|&turn| turn <= deadline) - 1]
        });
    }
    turn
}

/// Adds repeats of address writes to a graph that has no order as it stands, and shares the readers among them.
pub(crate) fn repeat_where_needed(graph: &mut Graph) {
    let writes = graph.address_writes().count();
    let turns = if writes > 1 { plan_turns(graph) } else { Vec::new() };
    if turns.len() <= writes {
        return;
    }
    let turn = latest_turns(graph, &turns);
    let mut used = vec![false; turns.len()];
    graph.finished.iter().filter(|&&id| graph.claim(id).is_some()).for_each(|&id| used[turn[id] as usize] = true);

    let own_count = graph.count();
    let mut repeats_of = PerInstr::filled(Vec::new(), own_count);
    let mut previous = Vec::new();
    let mut writer = turns.clone();
    for (index, &write) in
        turns.iter().enumerate().filter(|&(index, &write)| used[index] && index > turn[write] as usize)
    {
        writer[index] = Id::new(graph.count());
        previous.push(*repeats_of[write].last().unwrap_or(&write));
        repeats_of[write].push(writer[index]);
        graph.repeats.push(write);
        graph.kind.0.push(Kind::AddressWrite);
        graph.depth.0.push(graph.depth[write]);
        graph.address.0.push(Some(writer[index]));
    }
    for &id in &graph.finished {
        graph.address[id] = graph.address[id].map(|_| writer[turn[id] as usize]);
    }
    graph.finished =
        graph.finished.iter().flat_map(|id| std::iter::once(id).chain(&repeats_of[*id])).copied().collect();
    graph.sources = Edges::build(graph.count(), &mut |id, edges| {
        let to_write = graph.address[id].map(|instr| Edge { instr, delay: LONGEST_DELAY, carries_value: true });
        if matches!(graph.kind[id], Kind::Deref { .. }) {
            return edges.extend(to_write);
        }
        let own = &graph.sources[graph.original(id)];
        edges.extend(own);
        edges.extend(id.index().checked_sub(own_count).map(|repeat| Edge::ordering(previous[repeat])));
        // A deref follows the first write that any of its readers sees; later readers need an edge of their own.
        let is_shared = |edge: &Edge| {
            matches!(graph.kind[edge.instr], Kind::Deref { .. }) && graph.address[edge.instr] != graph.address[id]
        };
        edges.extend(to_write.filter(|_| own.iter().any(is_shared)));
    });
    graph.consumers = graph.sources.reversed(&graph.finished);
}
