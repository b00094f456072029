//! ir3's scheduler of July 2014: attempt the deepest pending instruction, and fill its gaps from the rest of the list.
//!
//! It departs from the original in three ways. An address write that would deadlock is held back, a sweep goes on when
//! it issues the entry that it would have visited next, and a meta instruction does not hide one SFU instruction from
//! the next.

use regscope_trace::Sink;

use crate::address::Safety;
use crate::collections::{PerInstr, RankSet};
use crate::descent::{Change, Descents};
use crate::output::Output;
use crate::{Block, Entry, Event, Graph, Id, Kind, Reason};

/// The most instructions that the original holds.
const ORIGINAL_CAPACITY: usize = 1024;
/// In a larger block, how many readers of `a0.x` are attempted in one round. Trying them all takes quadratic time.
const READERS_PER_ROUND: usize = 32;

#[derive(Clone, Copy)]
struct Gap {
    waiter: Id,
    slots: u32,
}

enum Outcome {
    Issued,
    Wait(Gap),
    Blocked(Id),
}

struct Classic<'a, S> {
    graph: &'a Graph,
    sink: &'a mut S,
    output: Output<'a>,
    descents: Descents<'a>,
    safety: Safety<'a>,
    pending: RankSet,
    safe_writes: RankSet,
    is_ripe: PerInstr<bool>,
    /// The leaders of the roots that could issue now: ordinary ones, and address writes that need only a free `a0.x`.
    open: [RankSet; 2],
    owner: Option<Id>,
    /// The ranks of the owner's pending readers.
    readers: RankSet,
}

pub(crate) fn schedule<S: Sink<Event>>(block: &Block, graph: &Graph, sink: &mut S) -> Vec<Entry> {
    let output = Output::new(graph, &block.inputs, sink);
    let empty = RankSet::new(graph.count());
    let mut pending = empty.clone();
    graph.finished.iter().filter(|&&id| !output.has(id)).for_each(|&id| pending.insert(graph.pending.rank[id]));
    let mut classic = Classic {
        graph,
        sink,
        descents: Descents::new(graph, &output),
        output,
        safety: Safety::new(graph),
        pending,
        safe_writes: empty.clone(),
        is_ripe: PerInstr::filled(false, graph.count()),
        open: [empty.clone(), empty.clone()],
        owner: None,
        readers: empty,
    };
    classic.settle();
    while let Some(head) = classic.pending.next(0) {
        let from = graph.pending.at(head);
        let gap = match classic.attempt(from, Reason::Head { from }) {
            Outcome::Issued => None,
            Outcome::Wait(gap) => Some(gap),
            Outcome::Blocked(write) => classic.unblock(from, write),
        };
        if let Some(gap) = gap {
            classic.fill(head, gap);
        }
    }
    classic.output.entries
}

impl<S: Sink<Event>> Classic<'_, S> {
    fn is_write(&self, id: Id) -> bool {
        self.graph.kind[id] == Kind::AddressWrite
    }

    fn is_blocked(&self, root: Id) -> bool {
        self.is_write(root) && (self.owner.is_some() || !self.safety.is_safe(root))
    }

    fn attempt(&mut self, from: Id, reason: Reason) -> Outcome {
        let root = self.descents.root(from);
        if !self.is_ripe[root] {
            Outcome::Wait(Gap { waiter: root, slots: self.output.wait(root) })
        } else if self.is_blocked(root) {
            Outcome::Blocked(root)
        } else {
            self.issue(root, reason);
            Outcome::Issued
        }
    }

    fn issue(&mut self, id: Id, reason: Reason) {
        if self.graph.kind[id] == Kind::Sfu && self.output.after_sfu {
            self.output.push(Entry::Spacer(id), reason, self.sink);
        }
        self.output.push(Entry::Instr(id), reason, self.sink);
        let ranks = &self.graph.pending.rank;
        if self.is_write(id) {
            self.owner = Some(id);
            self.safe_writes.remove(ranks[id]);
            self.safety.grant(id).into_iter().for_each(|reader| self.readers.insert(ranks[reader]));
        }
        self.pending.remove(ranks[id]);
        self.readers.remove(ranks[id]);
        self.open[usize::from(self.is_write(id))].remove(self.descents.leader(id));
        self.descents.remove(id, &self.output);
        self.settle();
    }

    /// Brings `open` up to date after the schedule has grown.
    fn settle(&mut self) {
        for change in self.descents.changes.drain(..) {
            match change {
                Change::NewRoot(id) => self.output.watch(id),
                Change::NewLeader { old, new } => {
                    for open in &mut self.open {
                        if open.remove(old) {
                            open.insert(new);
                        }
                    }
                }
            }
        }
        while let Some(write) = self.safety.newly_safe.pop() {
            self.safe_writes.insert(self.graph.pending.rank[write]);
            self.output.ripe.extend(Some(write).filter(|&write| self.is_ripe[write]));
        }
        while let Some(id) = self.output.ripe.pop() {
            self.is_ripe[id] = true;
            if !self.is_write(id) || self.safety.is_safe(id) {
                self.open[usize::from(self.is_write(id))].insert(self.descents.leader(id));
            }
        }
    }

    /// Works towards the moment when `write` may take `a0.x`.
    fn unblock(&mut self, from: Id, write: Id) -> Option<Gap> {
        let Some(owner) = self.owner else {
            let safe = self.safe_writes.next(0).expect("repeats were added until some write is always safe");
            let instead = self.graph.pending.at(safe);
            self.sink.emit(|| Event::HeldBack { from, write, instead });
            let Outcome::Wait(gap) = self.attempt(instead, Reason::Detour { from: instead }) else { return None };
            return Some(gap);
        };
        let mut next = self.readers.next(0);
        if next.is_none() {
            self.sink.emit(|| Event::Released { owner });
            self.owner = None;
            return None;
        }
        self.sink.emit(|| Event::Blocked { from, write, owner });
        let (mut issued, mut shortest) = (false, None::<Gap>);
        for _ in 0..if self.graph.finished.len() > ORIGINAL_CAPACITY { READERS_PER_ROUND } else { ORIGINAL_CAPACITY } {
            let Some(rank) = next else { break };
            let from = self.graph.pending.at(rank);
            match self.attempt(from, Reason::Reader { from }) {
                Outcome::Issued => issued = true,
                Outcome::Wait(gap) if shortest.is_none_or(|least| gap.slots < least.slots) => shortest = Some(gap),
                Outcome::Wait(_) | Outcome::Blocked(_) => {}
            }
            next = self.readers.next(rank + 1);
        }
        shortest.filter(|_| !issued)
    }

    /// Sweeps the list after `cursor` for work, then pads with nops. Entries of every kind count towards the gap.
    fn fill(&mut self, mut cursor: u32, Gap { waiter, slots }: Gap) {
        let aim = self.output.entries.len() + slots as usize;
        while self.output.entries.len() < aim
            && let Some(rank) = self.next_fruitful(cursor)
        {
            let from = self.graph.pending.at(rank);
            self.issue(self.descents.root(from), Reason::Filler { from, waiter });
            cursor = rank;
        }
        while self.output.entries.len() < aim {
            self.output.push(Entry::Delay(waiter), Reason::Stall, self.sink);
        }
        self.settle();
    }

    /// The first entry after `cursor` whose attempt would issue something.
    fn next_fruitful(&self, cursor: u32) -> Option<u32> {
        let list = &self.graph.pending;
        let open = &self.open[..if self.owner.is_some() { 1 } else { 2 }];
        // A root whose leader the sweep has passed can still be reached from an entry between the cursor and itself.
        let mut passed = open.iter().flat_map(|set| set.iter().take_while(|&leader| leader <= cursor));
        if !passed.any(|leader| list.rank[self.descents.root(list.at(leader))] > cursor) {
            return open.iter().filter_map(|set| set.next(cursor + 1)).min();
        }
        std::iter::successors(self.pending.next(cursor + 1), |&rank| self.pending.next(rank + 1)).find(|&rank| {
            let root = self.descents.root(list.at(rank));
            self.is_ripe[root] && !self.is_blocked(root)
        })
    }
}
