//! Settling whether some nodes can be placed: a placement, a proof that there is none, or an honest "unknown".
//!
//! Counting comes first, as it settles most real failures at once. Then a search for a placement and a search for a
//! proof take turns, with growing shares of the budget. The first tells the second which nodes are the hard ones.

mod cases;
mod clique;
mod crowd;
mod model;
mod repair;

use std::cmp::Reverse;

use cases::{Exhausted, MOST_MEMBERS, exhaust, minimize};
pub(crate) use crowd::Pieces;
pub(crate) use model::{Item, Model};
pub(crate) use repair::Repair;

use crate::{Budget, Proof};

const FIRST_SHARE: u64 = 20_000;
const RECOUNT_FROM: u64 = 1_000_000;

pub(crate) enum Verdict {
    /// A position for each item, and how many evictions it took.
    Placed(Vec<u32>, u32),
    Impossible(Proof),
    Unknown,
}

/// Searches from nothing, largest node first.
pub(crate) fn settle_afresh(model: &Model, budget: &mut Budget) -> Verdict {
    settle(model, &Pieces::around_busiest(model), Repair::largest_first(model), budget)
}

/// Carries on from `repair`.
pub(crate) fn settle(model: &Model, pieces: &Pieces, mut repair: Repair, budget: &mut Budget) -> Verdict {
    if let Some(crowd) = budget.lend(budget.0 / 4, |budget| pieces.overfull(model, budget)) {
        return Verdict::Impossible(Proof::Crowd(crowd));
    }
    // In a problem too large to count at once, the trouble shows where else to count.
    let recount = |focus: Option<usize>, budget: &mut Budget| {
        let pieces = Pieces::new(model, focus.filter(|&item| !pieces.holds(item))?);
        let crowd = budget.lend(budget.0 / 8, |budget| pieces.overfull(model, budget))?;
        Some(Verdict::Impossible(Proof::Crowd(crowd)))
    };
    let mut share = FIRST_SHARE;
    for _ in 0..u32::BITS {
        if budget.lend(share, |budget| repair.run(model, budget)) {
            return Verdict::Placed(repair.positions, repair.evictions);
        }
        let worst = (0..model.items.len()).max_by_key(|&item| repair.troubles[item]);
        if let Some(verdict) = recount(worst.filter(|&item| share >= RECOUNT_FROM && repair.troubles[item] > 0), budget)
        {
            return verdict;
        }
        let hardest = hardest(model, &repair);
        match budget.lend(share / 8, |budget| exhaust(model, &hardest, budget)) {
            Exhausted::Impossible(cases) => {
                let cases = budget.lend(4 * share, |budget| minimize(model, cases, budget));
                let focus = cases.nodes.first().and_then(|&node| model.item_of(node));
                return recount(focus, budget).unwrap_or(Verdict::Impossible(Proof::Cases(cases)));
            }
            Exhausted::Placed(positions) if hardest.len() == model.items.len() => {
                return Verdict::Placed(positions, repair.evictions);
            }
            _ if budget.is_spent() => break,
            _ => share *= 2,
        }
    }
    Verdict::Unknown
}

/// As many items as can be tried exhaustively, in index order: the most troubled, and the fixed ones beside them.
fn hardest(model: &Model, repair: &Repair) -> Vec<u32> {
    let mut scores = repair.troubles.clone();
    for (index, _) in model.items.iter().enumerate().filter(|(_, item)| item.is_fixed) {
        scores[index] = model.edges(index).iter().map(|edge| repair.troubles[edge.other as usize]).max().unwrap_or(0);
    }
    let mut items: Vec<u32> = (0..scores.len() as u32).collect();
    items.sort_by_key(|&item| Reverse(scores[item as usize]));
    items.truncate(MOST_MEMBERS);
    items.sort_unstable();
    items
}
