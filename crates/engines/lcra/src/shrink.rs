//! Shrinking a failing problem for a bug report, by delta debugging: first its nodes, then its entries.

use regscope_trace::Untraced;

use crate::{Budget, Diagnosis, Entry, NodeId, Problem, diagnose, place_in_order};

/// Each trial is charged for its size, and for what its diagnosis may cost.
const BUDGET: Budget = Budget(400_000_000);
const TRIAL: usize = 40_000;

/// A small problem on which first fit in index order fails in the class of `failed`, for the cause of `diagnosis`.
///
/// It comes with the node of `problem` that each of its nodes was. `order` is that of the run that failed. `None` when
/// the cause is unknown, or does not show without the rest of that run.
pub fn shrink(
    problem: &Problem,
    order: &[NodeId],
    failed: NodeId,
    diagnosis: &Diagnosis,
) -> Option<(Problem, Vec<NodeId>)> {
    let class = problem.node(failed).class;
    let fails_alike = |smaller: &Problem, budget: Budget| {
        let outcome = place_in_order(smaller, smaller.node_ids(), &mut Untraced);
        outcome.failure.is_some_and(|failure| smaller.node(failure.node()).class == class)
            && diagnose(smaller, &outcome, budget).is_some_and(|cause| cause.name() == diagnosis.name())
    };
    let mut in_witness = vec![false; order.len()];
    diagnosis.nodes().iter().for_each(|node| in_witness[node.index()] = true);
    let starts: [&dyn Fn(NodeId) -> bool; 3] =
        [&|node| in_witness[node.index()], &|node| problem.concerns(class, node), &|_| true];
    let mut starts = starts.iter().map(|keep| order.iter().copied().filter(|&node| keep(node)).collect::<Vec<_>>());
    let nodes =
        starts.find(|nodes| *diagnosis != Diagnosis::Unknown && fails_alike(&problem.excerpt(nodes), Budget::FULL))?;

    let mut budget = BUDGET;
    let start = problem.excerpt(&nodes);
    let ids = |kept: &[u32]| kept.iter().copied().map(NodeId).collect::<Vec<_>>();
    let mut trial = |smaller: &dyn Fn() -> Problem, size: usize| {
        budget.spend(TRIAL + size).then(|| fails_alike(&smaller(), Budget::QUICK))
    };
    let size = start.interference().len() + nodes.len();
    let kept = ids(&reduce(nodes.len(), &mut |kept| trial(&|| start.excerpt(&ids(kept)), size)));
    let small = start.excerpt(&kept);
    let entries: Vec<Entry> = small.interference().iter().collect();
    let with =
        |kept: &[u32]| small.with_parts(small.nodes().to_vec(), kept.iter().map(|&at| entries[at as usize]).collect());
    let needed = reduce(entries.len(), &mut |kept| trial(&|| with(kept), 8 * kept.len()));
    Some((with(&needed), kept.iter().map(|node| nodes[node.index()]).collect()))
}

/// Drops ever smaller runs of `0..count` while `holds`, until no single item can go or it gives `None`.
fn reduce(count: usize, holds: &mut dyn FnMut(&[u32]) -> Option<bool>) -> Vec<u32> {
    let mut kept: Vec<u32> = (0..count as u32).collect();
    let mut run = count.div_ceil(2).max(1);
    loop {
        let (before, mut end) = (kept.len(), kept.len());
        while end > 0 {
            let start = end.saturating_sub(run);
            let rest = [&kept[..start], &kept[end..]].concat();
            match holds(&rest) {
                None => return kept,
                Some(true) => kept = rest,
                Some(false) => {}
            }
            end = start;
        }
        if run == 1 && kept.len() == before {
            return kept;
        }
        run = run.div_ceil(2);
    }
}
