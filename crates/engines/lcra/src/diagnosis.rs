//! Why a class failed, with evidence.

use crate::search::{Model, Pieces, Repair, Verdict, settle, settle_afresh};
use crate::{Budget, Cases, ClassId, Crowd, Failure, NodeId, Offsets, Outcome, Problem, Proof};

/// The cause of a failure, holding its witness.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// These values are live together and need more room than exists.
    Pressure(Crowd),
    /// No values were found that outgrow the class, but no arrangement fits the shapes of these, even if none is forced.
    Fragmentation(Proof),
    /// The class can be placed, and first fit missed it.
    Order(Detour),
    /// These nodes cannot be placed, because some of them are forced or belong to another class. The second proof, if
    /// there is one, is of another obstacle: the class would not fit even with every node free to move.
    Constraint(Proof, Option<Proof>),
    /// The budget ended first.
    Unknown,
}

/// An allocation that first fit missed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detour {
    /// A position for each forced node and each node of the failing class. Other classes may have none.
    pub positions: Vec<Option<u32>>,
    /// The lowest node that first fit put in the way of the place which the failed node has here.
    pub astray: NodeId,
}

impl Diagnosis {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pressure(_) => "pressure",
            Self::Fragmentation(_) => "fragmentation",
            Self::Order(_) => "order",
            Self::Constraint(..) => "constraint",
            Self::Unknown => "unknown",
        }
    }

    /// The nodes that the witness is about, in index order.
    pub fn nodes(&self) -> Vec<NodeId> {
        match self {
            Self::Pressure(crowd) => crowd.nodes(),
            Self::Fragmentation(proof) | Self::Constraint(proof, _) => proof.nodes(),
            Self::Order(detour) => vec![detour.astray],
            Self::Unknown => Vec::new(),
        }
    }
}

/// Says why the class that failed in `outcome` did so. `None` when nothing failed.
pub fn diagnose(problem: &Problem, outcome: &Outcome, mut budget: Budget) -> Option<Diagnosis> {
    let failed = match outcome.failure? {
        Failure::NoRoom(failed) => failed,
        Failure::Collision { earlier, later } => {
            let nodes = vec![earlier, later];
            return Some(Diagnosis::Constraint(Proof::Cases(Cases { tree: nodes.clone(), nodes }), None));
        }
    };
    let class = problem.node(failed).class;
    let mut positions = problem.forced_positions();
    let mut for_elsewhere = Budget(budget.0 / 2);
    // Starting from where first fit stopped gives an allocation close to its own, which makes the mistake easy to see.
    let mut search = |classes: u64, budget: &mut Budget| {
        let model = Model::of_classes(problem, classes);
        let pieces = Pieces::new(&model, model.item_of(failed).unwrap_or(0));
        let verdict = settle(&model, &pieces, Repair::new(&model, &outcome.positions, 0..model.items.len()), budget);
        let found = match &verdict {
            Verdict::Placed(found, _) => {
                model.write(found, &mut positions);
                return verdict;
            }
            Verdict::Impossible(Proof::Crowd(crowd)) if crowd.live_together => crowd.need(),
            _ => model.span().len() as u32,
        };
        // First fit stops at the first trouble, and a large class may have worse further on.
        let heavier = pieces.heavier_elsewhere(&model, found, &mut for_elsewhere);
        heavier.map_or(verdict, |crowd| Verdict::Impossible(Proof::Crowd(crowd)))
    };
    match search(1 << class.0, &mut budget) {
        Verdict::Placed(..) => {}
        Verdict::Impossible(proof) => return Some(name_proof(problem, class, proof, &mut budget)),
        Verdict::Unknown => return Some(Diagnosis::Unknown),
    }
    let sharing = classes_sharing_room(problem, class);
    if sharing != 1 << class.0
        && let Verdict::Impossible(proof) = search(sharing, &mut budget)
        && proof.nodes().iter().any(|&node| problem.node(node).class == class && problem.node(node).needs_placing())
    {
        return Some(Diagnosis::Constraint(proof, None));
    }
    let astray = problem.first_in_the_way(failed, positions[failed.index()]?, &|node| outcome.positions[node.index()]);
    Some(astray.map_or(Diagnosis::Unknown, |astray| Diagnosis::Order(Detour { positions, astray })))
}

fn name_proof(problem: &Problem, class: ClassId, proof: Proof, budget: &mut Budget) -> Diagnosis {
    match proof {
        Proof::Crowd(crowd) if crowd.live_together => Diagnosis::Pressure(crowd),
        _ if proof.nodes().iter().all(|&node| problem.node(node).forced.is_none()) => Diagnosis::Fragmentation(proof),
        _ => {
            // Forced nodes take part. They are not to blame if these same nodes fail when they are free to move.
            let mut even_if_free = |nodes: Vec<NodeId>| {
                let model = Model::freed(problem, class, nodes.into_iter());
                match budget.lend(budget.0 / 2, |budget| settle_afresh(&model, budget)) {
                    Verdict::Impossible(proof) => Some(proof),
                    _ => None,
                }
            };
            match even_if_free(proof.nodes()) {
                Some(free) => Diagnosis::Fragmentation(free),
                None => Diagnosis::Constraint(proof, even_if_free(problem.node_ids().collect())),
            }
        }
    }
}

/// A bit for `class`, and for each class that competes with those found so far for some of the same bytes.
fn classes_sharing_room(problem: &Problem, class: ClassId) -> u64 {
    let (mut found, mut waiting) = (1 << class.0, vec![class]);
    while let Some(one) = waiting.pop() {
        let own = &problem.classes()[one.index()];
        for (index, other) in problem.classes().iter().enumerate() {
            let overlaps = own.start.max(other.start) < (own.start + own.size).min(other.start + other.size);
            if overlaps && found >> index & 1 == 0 && !problem.are_disjoint(one, ClassId::new(index)) {
                found |= 1 << index;
                waiting.push(ClassId::new(index));
            }
        }
    }
    found
}

impl Problem {
    /// The lowest node that rules out `position` for `node`, of those that `positions` puts somewhere.
    pub(crate) fn first_in_the_way(
        &self,
        node: NodeId,
        position: u32,
        positions: &dyn Fn(NodeId) -> Option<u32>,
    ) -> Option<NodeId> {
        let blockers = self.interference().iter().filter_map(|entry| {
            let (mask, other, other_mask) = match () {
                _ if entry.node == node => (entry.mask, entry.other, entry.other_mask),
                _ if entry.other == node => (entry.other_mask, entry.node, entry.mask),
                _ => return None,
            };
            let offset = i64::from(positions(other)?) - i64::from(position);
            (self.can_interfere(node, other) && Offsets::between(mask, other_mask).contains(offset)).then_some(other)
        });
        blockers.min()
    }
}
