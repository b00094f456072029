//! The tuned strategy: a fixed number of list-scheduling passes, of which the best is kept.
//!
//! Classic's order is one of the candidates, so the result never has more nops than classic's.

use regscope_trace::{Sink, Untraced};

use crate::address::order_writes;
use crate::collections::{PerInstr, Ranking};
use crate::list::{Plan, Policy, Pressure};
use crate::paths::Paths;
use crate::{Block, Entry, Event, Graph, Id, classic, count_nops};

/// How many orders of the address writes, or ways to break ties, are tried at most.
const PLANS: u32 = 12;
/// In a block of more instructions than this, a lucky tie-break in one place is lost in another, so fewer are tried.
const LARGE: usize = 1000;
const PLANS_IF_LARGE: u32 = 3;
/// How many slots before it becomes critical an instruction counts as urgent, in the passes that save registers.
const MARGINS: [u32; 3] = [16, 6, 1];

/// Lower is better: scalars over the budget, then nops, then peak pressure.
type Score = (u32, u32, u32);

fn scatter(id: Id, seed: u32) -> u32 {
    let mixed = (id.0 + 1).wrapping_mul(0x9e37_79b9) ^ seed.wrapping_mul(0x85eb_ca6b);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 16
}

fn plan<'a>(graph: &'a Graph, paths: &'a Paths, classic_place: &PerInstr<u32>, number: u32) -> Plan<'a> {
    let last_read = |write| paths.followers[write].iter().map(|edge| paths.head[edge.instr]).max().unwrap_or(0);
    let middle = u32::MAX / 2;
    let writes = order_writes(graph, &|write| match number {
        0 => middle + last_read(write) - paths.height[write],
        1 => classic_place[write],
        2 => last_read(write),
        3 => middle - paths.height[write],
        4 => paths.head[write],
        _ => middle + last_read(write) - paths.height[write] + scatter(write, number) % (8 * number),
    });
    Plan::new(graph, paths, &writes, &|id| if number < 2 { 0 } else { scatter(id, number) % (2 * number) })
}

/// `is_usable` has the last word on a schedule that beats classic's, which it is given second.
pub(crate) fn schedule<S: Sink<Event>>(
    block: &Block,
    graph: &Graph,
    budget: u32,
    is_usable: &dyn Fn(&[Entry], &[Entry]) -> bool,
    sink: &mut S,
) -> Vec<Entry> {
    let paths = Paths::new(graph);
    let (work, least_clock) = (paths.work(graph), paths.least_clock(graph));
    let in_hand = Ranking::new(graph.count(), &paths.real, |_| 0);
    let start = Pressure::new(block, graph, &paths);

    let baseline = classic::schedule(block, graph, &mut Untraced);
    let mut classic_place = PerInstr::filled(0, graph.count());
    let mut classic_pressure = start.clone();
    for (id, place) in
        baseline.iter().filter_map(|entry| entry.instr()).filter(|&id| !graph.kind[id].is_meta()).zip(0..)
    {
        classic_place[id] = place;
        classic_pressure.issue(id);
    }
    let classic_nops = count_nops(&baseline);
    let score = |nops, peak: u32| -> Score { (peak.saturating_sub(budget), nops, peak) };

    let mut candidates: Vec<(Score, u32, Policy)> = Vec::new();
    let mut try_policy = |plan: &Plan, number, policy| {
        let (entries, peak) = plan.run(block, &in_hand, start.clone(), policy, &mut Untraced);
        let nops = count_nops(&entries);
        candidates.push((score(nops, peak), number, policy));
        (nops, peak)
    };
    // First find the shortest order, then see how few registers an order of about that length can do with.
    let mut shortest = (u32::MAX, 0, 0);
    for number in 0..if paths.real.len() > LARGE { PLANS_IF_LARGE } else { PLANS } {
        let (nops, peak) = try_policy(
            &plan(graph, &paths, &classic_place, number),
            number,
            Policy { urgent_from: 0, budget: u32::MAX },
        );
        shortest = shortest.min((nops, peak, number));
        if work + nops == least_clock {
            break;
        }
    }
    let (nops, peak, number) = shortest;
    let best_plan = plan(graph, &paths, &classic_place, number);
    for margin in MARGINS {
        let urgent_from = (work + nops).saturating_sub(margin);
        try_policy(&best_plan, number, Policy { urgent_from, budget: u32::MAX });
        if peak > budget {
            try_policy(&best_plan, number, Policy { urgent_from, budget: budget.saturating_sub(margin) });
        }
    }

    let tries = candidates.len() as u32;
    candidates.retain(|&(own, ..)| own.1 <= classic_nops && own <= score(classic_nops, classic_pressure.peak));
    while let Some(best) = (0..candidates.len()).min_by_key(|&index| candidates[index].0) {
        let (_, number, policy) = candidates.remove(best);
        let plan = plan(graph, &paths, &classic_place, number);
        let (entries, _) = plan.run(block, &in_hand, start.clone(), policy, &mut Untraced);
        if is_usable(&entries, &baseline) {
            sink.emit(|| Event::Searched { tries, kept_classic: false });
            return if S::RECORDS { plan.run(block, &in_hand, start, policy, sink).0 } else { entries };
        }
    }
    sink.emit(|| Event::Searched { tries, kept_classic: true });
    if S::RECORDS { classic::schedule(block, graph, sink) } else { baseline }
}
