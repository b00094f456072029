//! Choosing a node to spill. A node's constraints are its distinct pairs (neighbour, forbidden offset).

use std::cmp::{Ordering, Reverse};

use crate::{Graph, Neighbours, NodeId, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillRule {
    /// Constraints against lower-numbered nodes, less twice the cost.
    Of2019,
    /// All constraints, divided by the cost plus one.
    Of2022,
    /// As `Of2022`, among the neighbours of the node that failed.
    Neighbour,
}

impl SpillRule {
    pub const ALL: [Self; 3] = [Self::Of2019, Self::Of2022, Self::Neighbour];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Of2019 => "2019",
            Self::Of2022 => "2022",
            Self::Neighbour => "neighbour",
        }
    }

    /// Whether every neighbour's constraints count towards a node's benefit.
    #[inline]
    pub fn counts_every_neighbour(self) -> bool {
        self != Self::Of2019
    }

    /// Whether the constraints against `neighbour` count towards the benefit of spilling `node`.
    #[inline]
    pub fn counts(self, node: NodeId, neighbour: NodeId) -> bool {
        self.counts_every_neighbour() || neighbour < node
    }

    /// Whether only the neighbours of the node that failed may be spilled.
    #[inline]
    pub fn spills_only_neighbours(self) -> bool {
        self == Self::Neighbour
    }

    pub fn benefit(self, constraints: u32, cost: i32) -> Benefit {
        let (constraints, cost) = (i64::from(constraints), i64::from(cost));
        match self {
            Self::Of2019 => Benefit { numerator: constraints - 2 * cost, denominator: 1 },
            Self::Of2022 | Self::Neighbour => Benefit { numerator: constraints, denominator: cost + 1 },
        }
    }
}

/// An exact fraction, so that ties fall the same way on every machine.
#[derive(Clone, Copy, Debug)]
pub struct Benefit {
    pub numerator: i64,
    pub denominator: i64,
}

impl Benefit {
    /// The highest benefit wins, and the lowest node among equals.
    #[inline]
    pub fn rank(self, node: NodeId) -> (Self, Reverse<NodeId>) {
        (self, Reverse(node))
    }
}

impl Ord for Benefit {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.numerator * other.denominator).cmp(&(other.numerator * self.denominator))
    }
}

impl PartialOrd for Benefit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Benefit {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Benefit {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpillCandidate {
    pub node: NodeId,
    /// Those that the rule counts.
    pub constraints: u32,
    pub cost: i32,
    pub benefit: Benefit,
}

impl SpillCandidate {
    fn rank(&self) -> (Benefit, Reverse<NodeId>) {
        self.benefit.rank(self.node)
    }
}

/// The node that `rule` spills after `failed` found no room.
pub fn choose_spill(problem: &Problem, failed: NodeId, rule: SpillRule) -> Option<NodeId> {
    let class = problem.node(failed).class;
    // Sifting entries is cheaper than indexing them, and a small class appears in few.
    if problem.nodes().iter().filter(|node| node.class == class).count() < problem.nodes().len() / 4 {
        best_candidate(&problem.around_class(class), failed, rule)
    } else {
        best_candidate(problem, failed, rule)
    }
}

fn best_candidate(problem: &Problem, failed: NodeId, rule: SpillRule) -> Option<NodeId> {
    let graph = Graph::new(problem);
    let mut scorer = Scorer::new(problem, &graph, rule);
    // Merging a node's entries is the costly part, so it is done only for nodes whose ceiling could still win.
    let ceiling = |node| rule.benefit(graph.constraint_ceiling(node), problem.node(node).spill_cost).rank(node);
    let eligible = scorer.eligible(failed);
    let favourite = eligible.iter().copied().max_by_key(|&node| ceiling(node))?;
    let mut best = scorer.score(favourite).map(|candidate| candidate.rank());
    for node in eligible {
        if node != favourite && Some(ceiling(node)) > best {
            best = best.max(scorer.score(node).map(|candidate| candidate.rank()));
        }
    }
    best.map(|(_, Reverse(node))| node)
}

/// Every node that `rule` could spill after `failed` found no room, with its choice first.
pub fn spill_candidates(problem: &Problem, graph: &Graph, failed: NodeId, rule: SpillRule) -> Vec<SpillCandidate> {
    let mut scorer = Scorer::new(problem, graph, rule);
    let mut candidates: Vec<_> = scorer.eligible(failed).into_iter().filter_map(|node| scorer.score(node)).collect();
    candidates.sort_unstable_by_key(|candidate| Reverse(candidate.rank()));
    candidates
}

struct Scorer<'a> {
    problem: &'a Problem,
    graph: &'a Graph,
    rule: SpillRule,
    neighbours: Neighbours,
}

impl<'a> Scorer<'a> {
    fn new(problem: &'a Problem, graph: &'a Graph, rule: SpillRule) -> Self {
        Self { problem, graph, rule, neighbours: Neighbours::new(problem.nodes().len()) }
    }

    fn eligible(&mut self, failed: NodeId) -> Vec<NodeId> {
        let problem = self.problem;
        let class = problem.node(failed).class;
        let spillable = |&node: &NodeId| problem.node(node).class == class && problem.node(node).spill_cost >= 0;
        if self.rule.spills_only_neighbours() {
            self.neighbours.load(problem, self.graph, failed).iter().map(|(node, _)| node).filter(spillable).collect()
        } else {
            problem.node_ids().filter(spillable).collect()
        }
    }

    /// `None` for a node with no constraint at all: spilling it would change nothing, for ever.
    fn score(&mut self, node: NodeId) -> Option<SpillCandidate> {
        let neighbours = self.neighbours.load(self.problem, self.graph, node);
        neighbours.iter().next()?;
        let counted = neighbours.iter().filter(|&(other, _)| self.rule.counts(node, other));
        let constraints = counted.map(|(_, offsets)| offsets.count()).sum();
        let cost = self.problem.node(node).spill_cost;
        Some(SpillCandidate { node, constraints, cost, benefit: self.rule.benefit(constraints, cost) })
    }
}
