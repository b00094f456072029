//! LCRA's spill rules, kept up to date from round to round instead of being worked out again.

use regscope_ir::{ClassKind, RegClass};
use regscope_lcra::{Neighbours, NodeId, Offsets, SpillRule};

use crate::overlaps::Overlaps;
use crate::ranking::Ranking;
use crate::{Candidate, Node, Nodes};

pub(crate) struct Victims {
    rule: SpillRule,
    /// The current nodes, placed or not. Only the spillable ones have counts, so most queries need only them.
    spillable: Overlaps,
    /// Filled only when it is needed, up to this node.
    unspillable: (Overlaps, usize),
    has_unspillable: bool,
    /// Whether any node is wide, so that one [`Offsets`] cannot hold all that a pair rules out.
    has_wide: bool,
    /// False while the first counts are taken, when every group is stale anyway.
    is_ranked: bool,
    neighbours: Neighbours,
    /// The spillable neighbours of the node that failed.
    blockers: Neighbours,
    ranking: Ranking,
}

/// Midgard's texture inputs and outputs have the same numbers but are different registers, and so never interfere.
pub(crate) fn twin(class: RegClass) -> Option<ClassKind> {
    match class.kind {
        ClassKind::TextureOperands => Some(ClassKind::TextureResults),
        ClassKind::TextureResults => Some(ClassKind::TextureOperands),
        _ => None,
    }
}

/// Adds the nodes of `index` that interfere with `node`.
fn gather(neighbours: &mut Neighbours, index: &Overlaps, nodes: &Nodes, node: NodeId) {
    let twin = twin(nodes[node].class);
    index.around(nodes, node, |other, _, offsets| {
        if other != node && twin.is_none_or(|twin| nodes[other].class.kind != twin) {
            neighbours.add(other, offsets);
        }
    });
}

/// Each node of `index` that interferes with `node`, and how many offsets that rules out, however wide the two are.
fn wide_counts(index: &Overlaps, nodes: &Nodes, node: NodeId) -> Vec<(NodeId, u32)> {
    let (twin, mut met) = (twin(nodes[node].class), Vec::new());
    index.around(nodes, node, |other, shift, offsets: Offsets| {
        if other != node && twin.is_none_or(|twin| nodes[other].class.kind != twin) {
            met.push((other, shift, offsets.0));
        }
    });
    met.sort_unstable();
    let count = |meetings: &[(NodeId, i32, u32)]| {
        // The shifts rise, so offsets that have left the window are never met again.
        let (mut passed, mut window, mut start) = (0, 0u32, meetings[0].1);
        for &(_, shift, offsets) in meetings {
            let kept = window.unbounded_shr(shift.abs_diff(start));
            (passed, window, start) = (passed + window.count_ones() - kept.count_ones(), kept | offsets, shift);
        }
        (meetings[0].0, passed + window.count_ones())
    };
    met.chunk_by(|one, other| one.0 == other.0).map(count).collect()
}

impl Victims {
    pub fn new(rule: SpillRule, empty: impl Fn() -> Overlaps, nodes: &Nodes) -> Self {
        let mut victims = Self {
            rule,
            spillable: empty(),
            unspillable: (empty(), 0),
            has_unspillable: false,
            has_wide: nodes.list.iter().any(Node::is_wide),
            is_ranked: false,
            neighbours: Neighbours::new(0),
            blockers: Neighbours::new(0),
            ranking: Ranking::new(nodes.len()),
        };
        nodes.ids().filter(|&node| !nodes[node].is_retired()).for_each(|node| victims.count_in(nodes, node));
        Self { is_ranked: true, ..victims }
    }

    /// Adds to, or with a `sign` of -1 takes from, the counts of a node's spillable neighbours. Gives their sum.
    fn adjust_neighbours(&mut self, nodes: &Nodes, node: NodeId, sign: i32) -> u32 {
        let marks = sign > 0 && self.is_ranked;
        if !self.has_wide && self.rule.counts_every_neighbour() && twin(nodes[node].class).is_none() {
            return match marks {
                true => self.ranking.change_around::<true>(&self.spillable, nodes, node, sign),
                false => self.ranking.change_around::<false>(&self.spillable, nodes, node, sign),
            };
        }
        let mut sum = 0;
        let adjust = |(other, count): (NodeId, u32)| {
            sum += count;
            if self.rule.counts(other, node) {
                self.ranking.change(other, sign * count as i32);
            }
        };
        if self.has_wide {
            wide_counts(&self.spillable, nodes, node).into_iter().for_each(adjust);
        } else {
            self.neighbours.clear(nodes.len());
            gather(&mut self.neighbours, &self.spillable, nodes, node);
            self.neighbours.iter().map(|(other, offsets)| (other, offsets.count())).for_each(adjust);
        }
        sum
    }

    /// Finds the neighbours of `node` among the unspillable nodes numbered under `below`.
    fn gather_unspillable(&mut self, nodes: &Nodes, node: NodeId, below: usize) {
        let (index, known) = &mut self.unspillable;
        for earlier in (*known..below)
            .map(NodeId::new)
            .filter(|&earlier| nodes[earlier].spill_cost < 0 && !nodes[earlier].is_retired())
        {
            index.insert(nodes, earlier);
        }
        *known = below.max(*known);
        self.neighbours.clear(nodes.len());
        gather(&mut self.neighbours, index, nodes, node);
    }

    /// Adds a node that is numbered above all those already in.
    fn count_in(&mut self, nodes: &Nodes, node: NodeId) {
        let mut constraints = self.adjust_neighbours(nodes, node, 1);
        let (class, cost) = (nodes[node].class, nodes[node].spill_cost);
        if cost < 0 {
            self.has_unspillable = true;
            return;
        }
        if self.has_unspillable {
            self.gather_unspillable(nodes, node, node.index());
            constraints += match self.has_wide {
                true => wide_counts(&self.unspillable.0, nodes, node).iter().map(|(_, count)| count).sum::<u32>(),
                false => self.neighbours.iter().map(|(_, offsets)| offsets.count()).sum(),
            };
        }
        self.ranking.add(node, class.storage(), constraints, cost);
        self.spillable.insert(nodes, node);
    }

    /// Takes out a node that was just retired, and adds the nodes from `first_new` on.
    pub fn replace(&mut self, nodes: &Nodes, retired: NodeId, first_new: usize) {
        self.spillable.remove(nodes, retired);
        self.adjust_neighbours(nodes, retired, -1);
        self.ranking.enter(retired, None);
        (first_new..nodes.len()).for_each(|node| self.count_in(nodes, NodeId::new(node)));
    }

    /// Turns to a node that found no room. Gives whether it, or a neighbour in its file, can be spilled.
    pub fn focus(&mut self, nodes: &Nodes, failed: NodeId) -> bool {
        self.blockers.clear(nodes.len());
        gather(&mut self.blockers, &self.spillable, nodes, failed);
        nodes[failed].spill_cost >= 0
            || self.blockers.iter().any(|(node, _)| nodes[node].class.storage() == nodes[failed].class.storage())
    }

    /// What to spill when the rule has no candidate: `failed` if it can be, or else a node in its way.
    pub fn last_resort(&self, nodes: &Nodes, failed: NodeId) -> NodeId {
        let mut blockers = self.blockers.iter().map(|(node, _)| node).filter(|_| nodes[failed].spill_cost < 0);
        blockers.find(|&node| nodes[node].class.storage() == nodes[failed].class.storage()).unwrap_or(failed)
    }

    /// Whether a node was in the way of the one in focus.
    pub fn was_blocker(&self, node: NodeId) -> bool {
        !self.blockers.offsets_to(node).is_empty()
    }

    /// Fills `best` with up to `count` candidates for the node in focus, the rule's choice first.
    pub fn choose(&mut self, nodes: &Nodes, class: RegClass, count: usize, best: &mut Vec<Candidate>) {
        let class = class.storage();
        best.clear();
        while best.len() < count {
            let next = if self.rule.spills_only_neighbours() {
                let is_open = |node: &NodeId| {
                    nodes[*node].class.storage() == class && best.iter().all(|chosen| chosen.node != *node)
                };
                let around = self.blockers.iter().map(|(node, _)| node).filter(is_open);
                let candidates = around.map(|node| self.ranking.candidate(node, self.rule));
                candidates.max_by_key(|candidate| candidate.benefit.rank(candidate.node))
            } else {
                self.ranking.best(class, self.rule)
            };
            let Some(candidate) = next else { break };
            self.ranking.enter(candidate.node, None);
            // A node with no neighbour at all leaves the running: its spill would change nothing.
            if candidate.weight > 0 || self.has_neighbour(nodes, candidate.node) {
                best.push(candidate);
            }
        }
        best.iter().for_each(|chosen| self.ranking.enter(chosen.node, Some(class)));
    }

    fn has_neighbour(&mut self, nodes: &Nodes, node: NodeId) -> bool {
        self.gather_unspillable(nodes, node, nodes.len());
        gather(&mut self.neighbours, &self.spillable, nodes, node);
        self.neighbours.iter().next().is_some()
    }
}
