//! Classic keeps its descents up to date instead of walking them. This walks them, and must give the same order.

use regscope_schedule::random::{self, Shape};
use regscope_schedule::{Block, Graph, Id, Kind, Strategy, order};
use regscope_trace::Untraced;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Issued,
    Wait(usize),
    Blocked,
}

struct Walk<'a> {
    graph: &'a Graph,
    output: Vec<Option<Id>>,
    issued: Vec<bool>,
    owner: Option<Id>,
}

impl Walk<'_> {
    fn pending(&self) -> Vec<Id> {
        self.graph.pending.list.iter().copied().filter(|id| !self.issued[id.index()]).collect()
    }

    fn attempt(&mut self, id: Id) -> Option<Outcome> {
        let graph = self.graph;
        if self.issued[id.index()] {
            return None;
        }
        let mut sources = graph.sources[id].to_vec();
        sources.sort_by_key(|edge| std::cmp::Reverse(graph.depth[edge.instr]));
        if let Some(outcome) = sources.iter().find_map(|edge| self.attempt(edge.instr)) {
            return Some(outcome);
        }
        let since = |producer| {
            let later = self.output.iter().rev().take_while(|&&entry| entry != Some(producer));
            later.filter(|entry| entry.is_none_or(|id| graph.kind[id].counts_as_slot())).take(6).count()
        };
        let waits = graph.producers[id].iter().map(|edge| usize::from(edge.delay).saturating_sub(since(edge.instr)));
        if let Some(wait @ 1..) = waits.max() {
            return Some(Outcome::Wait(wait));
        }
        let last_real = self.output.iter().rfind(|entry| entry.is_none_or(|id| !graph.kind[id].is_meta()));
        match graph.kind[id] {
            Kind::AddressWrite if self.owner.is_some() => return Some(Outcome::Blocked),
            Kind::AddressWrite => self.owner = Some(id),
            Kind::Sfu if matches!(last_real, Some(&Some(last)) if graph.kind[last] == Kind::Sfu) => {
                self.output.push(None)
            }
            _ => {}
        }
        self.output.push(Some(id));
        self.issued[id.index()] = true;
        Some(Outcome::Issued)
    }

    /// `None` where the original would loop for ever.
    fn unblock(&mut self) -> Option<usize> {
        let mut readers = self.pending();
        readers.retain(|&id| !self.graph.kind[id].is_meta() && self.graph.address(id) == self.owner);
        let outcomes: Vec<Outcome> = readers.iter().filter_map(|&id| self.attempt(id)).collect();
        self.owner = self.owner.filter(|_| !readers.is_empty());
        if readers.is_empty() || outcomes.contains(&Outcome::Issued) {
            return Some(0);
        }
        outcomes.iter().filter_map(|outcome| if let Outcome::Wait(wait) = *outcome { Some(wait) } else { None }).min()
    }
}

fn walk(block: &Block, graph: &Graph) -> Option<Vec<Option<Id>>> {
    let mut walk = Walk { graph, output: Vec::new(), issued: vec![false; graph.count()], owner: None };
    block.inputs.iter().flatten().filter(|&&id| graph.depth[id].is_some()).for_each(|&id| _ = walk.attempt(id));
    while let Some(&head) = walk.pending().first() {
        let gap = match walk.attempt(head)? {
            Outcome::Issued => 0,
            Outcome::Wait(wait) => wait,
            Outcome::Blocked => walk.unblock()?,
        };
        let aim = walk.output.len() + gap;
        for id in walk.pending().into_iter().skip(1) {
            if walk.output.len() < aim {
                walk.attempt(id);
            }
        }
        walk.output.resize(aim.max(walk.output.len()), None);
    }
    Some(walk.output)
}

#[test]
fn classic_equals_the_plain_walk_wherever_that_ends() {
    let mut compared = 0;
    for seed in 0..400 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let shape = Shape { size: rng.u32(2..100), window: rng.u32(2..30), addresses: rng.u32(..10), effects: false };
        let block = random::block(rng, shape);
        let graph = Graph::new(&block).unwrap();
        let Some(expected) = graph.repeats.is_empty().then(|| walk(&block, &graph)).flatten() else { continue };
        let ours: Vec<_> =
            order(&block, &graph, Strategy::Classic, &mut Untraced).iter().map(|entry| entry.instr()).collect();
        assert_eq!(ours, expected, "seed {seed}");
        compared += 1;
    }
    assert!(compared > 250, "only {compared} blocks were compared");
}
