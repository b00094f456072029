//! One pass of list scheduling, with the order of the address writes settled beforehand.

use std::cmp::Reverse;

use regscope_trace::Sink;

use crate::collections::{Edge, PerInstr, RankSet, Ranking};
use crate::output::Output;
use crate::paths::Paths;
use crate::{Block, Entry, Event, Graph, Id, Kind, Reason};

/// How many ready instructions are looked at for one that relieves pressure.
const RELIEF_WINDOW: usize = 16;

/// Counts live scalars as instructions issue. A vector counts whole until its last reader.
#[derive(Clone)]
pub(crate) struct Pressure<'a> {
    graph: &'a Graph,
    width: PerInstr<u8>,
    reads_left: PerInstr<u32>,
    live: u32,
    pub peak: u32,
}

impl<'a> Pressure<'a> {
    pub fn new(block: &Block, graph: &'a Graph, paths: &Paths) -> Self {
        let ids = (0..graph.count()).map(Id::new);
        let width =
            PerInstr(ids.clone().map(|id| block[graph.original(id)].general_mask().count_ones() as u8).collect());
        let reads = |id| paths.followers[id].iter().filter(|edge| edge.carries_value).count() as u32;
        let mut reads_left = PerInstr(ids.map(reads).collect());
        for &output in &block.outputs {
            reads_left[output] += 1;
            graph.producers[output]
                .iter()
                .filter(|_| graph.kind[output].is_meta())
                .for_each(|edge| reads_left[edge.instr] += 1);
        }
        let live =
            graph.finished.iter().filter(|&&id| graph.kind[id] == Kind::Input).map(|&id| u32::from(width[id])).sum();
        Self { graph, width, reads_left, live, peak: live }
    }

    fn reads(&self, id: Id) -> impl Iterator<Item = Id> + use<'a> {
        self.graph.producers[id].iter().filter(|edge| edge.carries_value).map(|edge| edge.instr)
    }

    fn grows(&self, id: Id) -> bool {
        let freed =
            self.reads(id).filter(|&source| self.reads_left[source] == 1).map(|source| u32::from(self.width[source]));
        u32::from(self.width[id]) > freed.sum()
    }

    /// Issues an instruction that emits code.
    pub fn issue(&mut self, id: Id) {
        for source in self.reads(id) {
            self.reads_left[source] -= 1;
            self.live -= if self.reads_left[source] == 0 { u32::from(self.width[source]) } else { 0 };
        }
        let with_result = self.live + u32::from(self.width[id]);
        self.peak = self.peak.max(with_result);
        self.live = if self.reads_left[id] > 0 { with_result } else { self.live };
    }
}

/// The ready instructions in one order of preference, with SFU instructions apart so that they can be passed over.
struct Queue<'a> {
    ranking: &'a Ranking,
    sets: [RankSet; 2],
}

impl<'a> Queue<'a> {
    fn new(ranking: &'a Ranking) -> Self {
        Self { ranking, sets: [(); 2].map(|()| RankSet::new(ranking.list.len())) }
    }

    fn iter(&self, allow_sfu: bool) -> impl Iterator<Item = Id> {
        let next = move |from| self.sets[..1 + usize::from(allow_sfu)].iter().filter_map(|set| set.next(from)).min();
        std::iter::successors(next(0), move |&rank| next(rank + 1)).map(|rank| self.ranking.at(rank))
    }
}

/// The graph with an edge from each address write and its readers to the next write, and priorities to match.
pub(crate) struct Plan<'a> {
    graph: &'a Graph,
    paths: &'a Paths,
    next_write: PerInstr<Option<Id>>,
    unmet: PerInstr<u32>,
    height: PerInstr<u32>,
    by_height: Ranking,
}

/// How one pass weighs length against registers.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// An instruction is urgent if the longest path from it would end at this clock or later.
    pub urgent_from: u32,
    /// With this many scalars live, instructions that add to them wait.
    pub budget: u32,
}

impl<'a> Plan<'a> {
    /// `nudge` adds to an instruction's priority, so that near ties can be tried another way.
    pub fn new(graph: &'a Graph, paths: &'a Paths, writes: &[Id], nudge: &dyn Fn(Id) -> u32) -> Self {
        let mut next_write = PerInstr::filled(None, graph.count());
        writes.windows(2).for_each(|pair| next_write[pair[0]] = Some(pair[1]));
        let zeros = PerInstr::filled(0, graph.count());
        let mut plan = Self {
            graph,
            paths,
            next_write,
            unmet: zeros.clone(),
            height: zeros.clone(),
            by_height: Ranking::new(0, &[], |_| 0),
        };
        let mut unmet = zeros;
        paths.real.iter().flat_map(|&id| plan.followers(id)).for_each(|edge| unmet[edge.instr] += 1);
        plan.unmet = unmet.clone();
        let mut sorted: Vec<Id> = paths.real.iter().copied().filter(|&id| unmet[id] == 0).collect();
        for next in 0..paths.real.len() {
            for edge in plan.followers(sorted[next]) {
                unmet[edge.instr] -= 1;
                sorted.extend(Some(edge.instr).filter(|&id| unmet[id] == 0));
            }
        }
        for &id in sorted.iter().rev() {
            let spacer = |edge: &Edge| u8::from(graph.kind[id] == Kind::Sfu && graph.kind[edge.instr] == Kind::Sfu);
            let rest =
                plan.followers(id).map(|edge| plan.height[edge.instr] + u32::from(edge.delay + spacer(&edge))).max();
            plan.height[id] = graph.cost(id) + rest.unwrap_or(0);
        }
        // An instruction that takes no slot loses nothing by going ahead of one of the same height.
        plan.by_height = Ranking::new(graph.count(), &paths.real, |id| {
            Reverse(4 * plan.height[id] + 2 * (1 - graph.cost(id)) + nudge(id))
        });
        plan
    }

    fn followers(&self, id: Id) -> impl Iterator<Item = Edge> + use<'a> {
        let next_write = self.graph.claim(id).and_then(|write| self.next_write[write]);
        self.paths.followers[id].iter().copied().chain(next_write.map(Edge::ordering))
    }

    /// Returns the schedule and its peak pressure. `in_hand` ranks the instructions expression by expression.
    pub fn run(
        &self,
        block: &Block,
        in_hand: &Ranking,
        mut pressure: Pressure,
        policy: Policy,
        sink: &mut impl Sink<Event>,
    ) -> (Vec<Entry>, u32) {
        let graph = self.graph;
        let class = |id| usize::from(graph.kind[id] == Kind::Sfu);
        let mut output = Output::new(graph, &block.inputs, sink);
        let mut unmet = self.unmet.clone();
        let mut queues = [Queue::new(&self.by_height), Queue::new(in_hand)];
        output.ripe.extend(self.paths.real.iter().filter(|&&id| unmet[id] == 0));
        let mut left = self.paths.real.len();
        while left > 0 {
            for id in output.ripe.drain(..) {
                queues.iter_mut().for_each(|queue| queue.sets[class(id)].insert(queue.ranking.rank[id]));
            }
            let (entry, reason) = self.choose(&queues, &output, &pressure, policy);
            let Some(id) = entry.instr() else {
                output.push(entry, reason, sink);
                continue;
            };
            place_metas(graph, id, &mut output, sink);
            output.push(entry, reason, sink);
            pressure.issue(id);
            left -= 1;
            for queue in &mut queues {
                queue.sets[class(id)].remove(queue.ranking.rank[id]);
            }
            for edge in self.followers(id) {
                unmet[edge.instr] -= 1;
                if unmet[edge.instr] == 0 {
                    output.watch(edge.instr);
                }
            }
        }
        for &id in &graph.finished {
            if !output.has(id) {
                output.push(Entry::Instr(id), Reason::Meta, sink);
            }
        }
        (output.entries, pressure.peak)
    }

    fn choose(
        &self,
        [by_height, in_hand]: &[Queue; 2],
        output: &Output,
        pressure: &Pressure,
        policy: Policy,
    ) -> (Entry, Reason) {
        let allow_sfu = !output.after_sfu;
        let awaited = || output.soonest().iter().copied().min_by_key(|&id| self.by_height.rank[id]).map(Entry::Delay);
        let Some(highest) = by_height.iter(allow_sfu).next() else {
            let nop = by_height.iter(true).next().map(Entry::Spacer).or_else(awaited);
            return (nop.expect("the graph has no cycle, so something is ready or waiting"), Reason::Stall);
        };
        let live = pressure.live;
        if live >= policy.budget {
            if let Some(id) = in_hand.iter(allow_sfu).take(RELIEF_WINDOW).find(|&id| !pressure.grows(id)) {
                return (Entry::Instr(id), Reason::Relieves { live });
            } else if let Some(nop) = awaited() {
                return (nop, Reason::Crowded { live });
            }
        } else if output.clock + self.height[highest] >= policy.urgent_from {
            return (Entry::Instr(highest), Reason::Critical { slots_to_end: self.height[highest] });
        }
        (Entry::Instr(in_hand.iter(allow_sfu).next().unwrap_or(highest)), Reason::InHand)
    }
}

/// Places the meta instructions that `id` reads. They nest two deep at most: a fanout within a fanin.
fn place_metas(graph: &Graph, id: Id, output: &mut Output, sink: &mut impl Sink<Event>) {
    for edge in &graph.sources[id] {
        if !output.has(edge.instr) {
            place_metas(graph, edge.instr, output, sink);
            output.push(Entry::Instr(edge.instr), Reason::Meta, sink);
        }
    }
}
