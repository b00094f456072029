//! Finding nodes whose spilling lets a class fit, by spilling and running again.
//!
//! Victims come from the witness of each failure, so every one of them helps. Among those, the 2022 rule ranks them.

use regscope_trace::Untraced;

use crate::{
    Aim, Budget, ClassId, Diagnosis, Failure, Graph, NodeId, Outcome, Problem, Recipe, SpillRule, diagnose,
    spill_candidates,
};

const MOST_ROUNDS: usize = 96;
/// Rounds times entries. A huge problem gets few rounds.
const MOST_WORK: usize = 40_000_000;

#[derive(Clone, Debug)]
pub struct Relief {
    /// The class alone, with the victims retired.
    problem: Problem,
    /// Every node that may be spilled, best first. It is ranked at the first failure.
    ranking: Vec<NodeId>,
    rounds_left: usize,
    pub victims: Vec<NodeId>,
}

impl Relief {
    pub fn new(problem: &Problem, class: ClassId) -> Self {
        let rounds_left =
            (MOST_WORK / (problem.interference().len() + problem.nodes().len() + 1)).clamp(2, MOST_ROUNDS);
        Self { problem: isolated(problem, class), ranking: Vec::new(), rounds_left, victims: Vec::new() }
    }

    /// Runs once, and spills if that fails. At the end it says whether the class fits.
    pub fn round(&mut self, recipe: &Recipe) -> Option<bool> {
        let outcome = probe(&self.problem, recipe);
        let failed = match outcome.failure {
            None => return Some(true),
            Some(Failure::NoRoom(failed)) if self.rounds_left > 0 => failed,
            Some(_) => return Some(false),
        };
        self.rounds_left -= 1;
        if self.victims.is_empty() {
            let candidates = spill_candidates(&self.problem, &Graph::new(&self.problem), failed, SpillRule::Of2022);
            self.ranking = candidates.iter().map(|candidate| candidate.node).collect();
        }
        let (helps, mut excess) = self.helpful(&outcome, failed);
        let before = self.victims.len();
        for &node in &self.ranking {
            if excess > 0 && helps[node.index()] > 0 && self.problem.node(node).needs_placing() {
                excess = excess.saturating_sub(helps[node.index()]);
                self.victims.push(node);
                self.problem.retire(node);
            }
        }
        (self.victims.len() == before).then_some(false)
    }

    /// How much spilling each node would help, and how much help is needed at least.
    fn helpful(&self, outcome: &Outcome, failed: NodeId) -> (Vec<u32>, u32) {
        let mut helps = vec![0; self.problem.nodes().len()];
        match diagnose(&self.problem, outcome, Budget::QUICK) {
            Some(Diagnosis::Pressure(crowd)) => {
                crowd.members.iter().for_each(|member| helps[member.node.index()] = member.bytes);
                return (helps, crowd.excess());
            }
            Some(Diagnosis::Fragmentation(proof) | Diagnosis::Constraint(proof, _)) => {
                proof.nodes().iter().for_each(|node| helps[node.index()] = 1);
            }
            _ => {
                for entry in self.problem.interference().iter().filter(|at| at.node == failed || at.other == failed) {
                    for node in [entry.node, entry.other] {
                        helps[node.index()] = u32::from(node == failed || outcome.positions[node.index()].is_some());
                    }
                }
            }
        }
        (helps, 1)
    }
}

/// The problem with every node retired that `class` does not depend on.
pub(crate) fn isolated(problem: &Problem, class: ClassId) -> Problem {
    let mut alone = problem.clone();
    problem.node_ids().filter(|&node| !problem.concerns(class, node)).for_each(|node| alone.retire(node));
    alone
}

/// A quick run that asks only whether everything fits.
pub(crate) fn probe(problem: &Problem, recipe: &Recipe) -> Outcome {
    recipe.place(problem, Aim::Fit, Budget::QUICK, &mut Untraced).0
}

/// A count of registers in which `class` fits and with one fewer does not, searched upwards from `least`.
pub(crate) fn registers_to_fit(problem: &Problem, recipe: &Recipe, class: ClassId, least: u32) -> Option<u32> {
    let mut alone = isolated(problem, class);
    let mut fits = |registers: u32| {
        alone.resize_class(class, registers.checked_mul(problem.register_bytes())?).ok()?;
        match probe(&alone, recipe).failure {
            Some(Failure::Collision { .. }) => None,
            failure => Some(failure.is_none()),
        }
    };
    let (mut low, mut high) = (least, least);
    while !fits(high)? {
        (low, high) = (high + 1, 2 * high - least + 1);
    }
    while low < high {
        let middle = low.midpoint(high);
        if fits(middle)? { high = middle } else { low = middle + 1 }
    }
    Some(high)
}
