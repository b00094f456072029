//! Trying every arrangement of a few items, most constrained first.
//!
//! A dead end names the items that caused it. When the item last placed is not among them, its other positions cannot
//! help, so it is skipped and left out of the proof. What remains at the top is a small set that cannot be placed.

use super::model::{Model, NONE};
use crate::{Budget, Cases, NodeId, Offsets};

/// A set of members is one word.
pub(super) const MOST_MEMBERS: usize = 64;
const MOST_CANDIDATES: usize = 1024;

pub(super) enum Exhausted {
    /// A position for each item given, in order.
    Placed(Vec<u32>),
    Impossible(Cases),
    Unknown,
}

struct Member {
    id: NodeId,
    /// Each candidate, and the bit of the member that first ruled it out.
    candidates: Vec<(u32, u64)>,
    open: u32,
    dead_ends: u32,
    position: u32,
    neighbours: Vec<(usize, Offsets)>,
}

enum Halt {
    Placed,
    OutOfBudget,
}

struct Search<'a> {
    members: Vec<Member>,
    tree: Vec<NodeId>,
    /// The candidates ruled out so far, as member and index.
    trail: Vec<(usize, usize)>,
    budget: &'a mut Budget,
}

pub(super) fn exhaust(model: &Model, items: &[u32], budget: &mut Budget) -> Exhausted {
    let mut members = Vec::new();
    for &index in items {
        let item = &model.items[index as usize];
        let candidates: Vec<_> = item.candidates().take(MOST_CANDIDATES + 1).map(|position| (position, 0)).collect();
        let edges = model.edges(index as usize);
        if candidates.len() > MOST_CANDIDATES || !budget.spend(edges.len() * (1 + items.len() / 8) + candidates.len()) {
            return Exhausted::Unknown;
        }
        let neighbours =
            edges.iter().filter_map(|edge| Some((items.iter().position(|&other| other == edge.other)?, edge.offsets)));
        let open = candidates.len() as u32;
        members.push(Member {
            id: item.id,
            candidates,
            open,
            dead_ends: 1,
            position: NONE,
            neighbours: neighbours.collect(),
        });
    }
    let mut search = Search { members, tree: Vec::new(), trail: Vec::new(), budget };
    match search.refute() {
        Ok(_) => {
            let named = model.items.iter().map(|item| item.id);
            let mut used = vec![false; model.problem.nodes().len()];
            search.tree.iter().for_each(|node| used[node.index()] = true);
            Exhausted::Impossible(Cases { nodes: named.filter(|node| used[node.index()]).collect(), tree: search.tree })
        }
        Err(Halt::Placed) => Exhausted::Placed(search.members.iter().map(|member| member.position).collect()),
        Err(Halt::OutOfBudget) => Exhausted::Unknown,
    }
}

/// Drops each node that the proof can do without, while the budget lasts.
pub(super) fn minimize(model: &Model, mut cases: Cases, budget: &mut Budget) -> Cases {
    for node in cases.nodes.clone().into_iter().rev() {
        let rest = cases.nodes.iter().filter(|&&other| other != node);
        let rest: Vec<u32> = rest.filter_map(|&other| Some(model.item_of(other)? as u32)).collect();
        if rest.len() < cases.nodes.len()
            && let Exhausted::Impossible(smaller) = budget.lend(budget.0 / 2, |budget| exhaust(model, &rest, budget))
        {
            cases = smaller;
        }
    }
    cases
}

impl Search<'_> {
    /// Shows that the members left cannot be placed, and gives the placed members that are to blame.
    /// It recurses once for each member, so at most `MOST_MEMBERS` deep.
    fn refute(&mut self) -> Result<u64, Halt> {
        if !self.budget.spend(2 * self.members.len()) {
            return Err(Halt::OutOfBudget);
        }
        let waiting = self.members.iter().enumerate().filter(|(_, member)| member.position == NONE);
        let urgency = |member: &Member| match member.open {
            open @ ..=1 => u64::from(open),
            open => 2 + (u64::from(open) << 24) / u64::from(member.dead_ends),
        };
        let (next, _) = waiting.min_by_key(|(_, member)| urgency(member)).ok_or(Halt::Placed)?;
        let (root, own, mut blamed) = (self.tree.len(), 1 << next, 0);
        self.tree.push(self.members[next].id);
        for index in 0..self.members[next].candidates.len() {
            let (position, blocker) = self.members[next].candidates[index];
            blamed |= blocker;
            if blocker != 0 {
                continue;
            }
            let (subtree, mark) = (self.tree.len(), self.trail.len());
            self.place(next, position);
            let below = self.refute()?;
            self.lift(next, mark);
            if below & own == 0 {
                self.tree.drain(root..subtree);
                return Ok(below);
            }
            blamed |= below & !own;
        }
        self.members[next].dead_ends += 1;
        Ok(blamed)
    }

    fn place(&mut self, member: usize, position: u32) {
        self.members[member].position = position;
        self.budget.spend(8 * self.members[member].neighbours.len());
        let reach = Offsets::REACH as u32;
        for index in 0..self.members[member].neighbours.len() {
            let (other, offsets) = self.members[member].neighbours[index];
            let Member { candidates, open, position: NONE, .. } = &mut self.members[other] else { continue };
            let first = candidates.partition_point(|&(at, _)| at + reach < position);
            let near = candidates.iter_mut().enumerate().skip(first);
            for (index, (at, blocker)) in near.take_while(|(_, (at, _))| *at <= position + reach) {
                if *blocker == 0 && offsets.contains(i64::from(*at) - i64::from(position)) {
                    *blocker = 1 << member;
                    *open -= 1;
                    self.trail.push((other, index));
                }
            }
        }
    }

    fn lift(&mut self, member: usize, mark: usize) {
        self.members[member].position = NONE;
        for (other, index) in self.trail.drain(mark..) {
            self.members[other].candidates[index].1 = 0;
            self.members[other].open += 1;
        }
    }
}
