//! Random blocks, judged by the checker; and corrupted results, which the checker must refuse.

use fastrand::Rng;
use regscope_check::schedule::{Violation, check, check_order};
use regscope_schedule::random::{self, Shape};
use regscope_schedule::*;
use regscope_trace::{Trace, Untraced};

fn blocks(count: u64, most: u32) -> impl Iterator<Item = (u64, Block, Graph)> {
    (0..count).map(move |seed| {
        let rng = &mut Rng::with_seed(seed);
        let addresses = [0, 5, 15, 40][seed as usize % 4];
        let shape = Shape { size: rng.u32(2..most), window: rng.u32(2..14), addresses, effects: seed % 3 == 0 };
        let block = random::block(rng, shape);
        let graph = Graph::new(&block).unwrap();
        (seed, block, graph)
    })
}

#[test]
fn both_strategies_pass_and_tuned_lies_between_the_bound_and_classic() {
    let mut repeated = 0;
    for (seed, block, graph) in blocks(300, 120) {
        let [classic, tuned] = [Strategy::Classic, Strategy::TUNED].map(|strategy| {
            let solution = solve(&block, &graph, strategy, &mut Untraced);
            assert_eq!(solution.assignment.failure, None, "seed {seed}");
            assert_eq!(check(&block, &graph.repeats, &solution), Ok(()), "seed {seed}");
            solution
        });
        assert!(
            (fewest_nops(&graph)..=count_nops(&classic.entries)).contains(&count_nops(&tuned.entries)),
            "seed {seed}"
        );
        assert!(count_slots(&tuned.code) <= count_slots(&classic.code), "seed {seed}");
        repeated += usize::from(!graph.repeats.is_empty());
    }
    assert!(repeated > 30, "only {repeated} blocks needed a repeated address write");
}

#[test]
fn a_trace_holds_the_schedule_of_the_plain_run() {
    for (seed, block, graph) in blocks(40, 80) {
        for strategy in [Strategy::Classic, Strategy::Tuned { budget: 6 }] {
            let mut trace = Trace::new();
            order(&block, &graph, strategy, &mut trace);
            let placed = |event: &Event| if let Event::Placed { entry, .. } = *event { Some(entry) } else { None };
            let entries: Vec<Entry> = trace.iter().filter_map(placed).collect();
            assert_eq!(entries, order(&block, &graph, strategy, &mut Untraced), "seed {seed}");
            assert_eq!(check_order(&block, &graph.repeats, &entries), Ok(()), "seed {seed}");
        }
    }
}

/// Tries every order of the address writes, letting everything else issue as soon as it can.
fn has_order(block: &Block, mut issued: Vec<bool>, owner: Option<Id>) -> bool {
    let is_ready =
        |issued: &[bool], instr: &Instr| instr.values().chain(instr.after.iter().copied()).all(|id| issued[id.index()]);
    for (index, instr) in block.instrs.iter().enumerate() {
        issued[index] |= instr.kind != Kind::AddressWrite && is_ready(&issued, instr);
    }
    let reads_owner = |instr: &Instr| instr.values().any(|source| owner.is_some() && block[source].sources == [owner]);
    let pending = || block.instrs.iter().enumerate().filter(|&(index, _)| !issued[index]);
    let try_next = |(index, instr): (usize, &Instr)| {
        let mut next = issued.clone();
        next[index] = true;
        is_ready(&issued, instr) && has_order(block, next, Some(Id::new(index)))
    };
    pending().next().is_none() || !pending().any(|(_, instr)| reads_owner(instr)) && pending().any(try_next)
}

#[test]
fn an_address_write_is_repeated_exactly_when_no_order_exists() {
    for (seed, block, graph) in blocks(600, 45).filter(|(seed, ..)| seed % 3 != 0) {
        let dead = (0..block.instrs.len()).map(|index| graph.depth[Id::new(index)].is_none()).collect();
        assert_eq!(graph.repeats.is_empty(), has_order(&block, dead, None), "seed {seed}");
    }
}

/// The fewest nops of any valid order that starts with `entries`, by trying them all.
fn fewest_by_search(block: &Block, entries: &mut Vec<Entry>, left: &[Id], nops: u32, best: &mut u32) {
    if left.is_empty() {
        *best = nops.min(*best);
    }
    for (index, &id) in
        left.iter().enumerate().filter(|&(_, &id)| block[id].values().all(|source| !left.contains(&source)))
    {
        let (length, rest) = (entries.len(), [&left[..index], &left[index + 1..]].concat());
        let mut prefix = Block { outputs: entries.iter().filter_map(|entry| entry.instr()).collect(), ..block.clone() };
        prefix.outputs.push(id);
        for wait in (0..=6).take(best.saturating_sub(nops) as usize) {
            entries.truncate(length);
            entries.extend(std::iter::repeat_n(Entry::Delay(id), wait).chain([Entry::Instr(id)]));
            if check_order(&prefix, &[], entries).is_ok() {
                fewest_by_search(block, entries, &rest, nops + wait as u32, best);
                break;
            }
        }
        entries.truncate(length);
    }
}

#[test]
fn the_bound_is_never_above_the_true_least() {
    let mut with_two_addresses = 0;
    for seed in 0..100 {
        let mut block =
            random::block(&mut Rng::with_seed(seed), Shape { size: 8, window: 3, addresses: 50, effects: false });
        // Indices come straight from the inputs, which keeps the search small.
        let writes = block.instrs.iter_mut().filter(|instr| instr.kind == Kind::AddressWrite);
        writes.for_each(|write| write.sources = vec![Some(Id(0))]);
        let graph = Graph::new(&block).unwrap();
        if graph.repeats.is_empty() && graph.finished.len() <= 9 {
            let mut least = u32::MAX;
            fewest_by_search(&block, &mut Vec::new(), &graph.finished, 0, &mut least);
            assert!(fewest_nops(&graph) <= least && least < u32::MAX, "seed {seed}");
            with_two_addresses +=
                usize::from(graph.finished.iter().filter(|&&id| block[id].kind == Kind::AddressWrite).count() > 1);
        }
    }
    assert!(with_two_addresses > 5, "{with_two_addresses}");
}

#[test]
fn a_long_chain_does_not_overflow_the_stack() {
    let link = |index: u32| Instr::new(Kind::Alu, vec![index.checked_sub(1).map(Id)]);
    let block = Block { instrs: (0..25_000).map(link).collect(), outputs: vec![Id(24_999)], ..Block::default() };
    let graph = Graph::new(&block).unwrap();
    let solution = solve(&block, &graph, Strategy::TUNED, &mut Untraced);
    assert_eq!(check(&block, &[], &solution), Ok(()));
    assert_eq!([count_nops(&solution.entries), fewest_nops(&graph)], [3 * 24_999; 2]);
}

#[test]
fn tuned_finds_registers_for_a_wide_block_that_classic_cannot() {
    let mut block = Block::default();
    let mut add = |sources: &[Option<Id>]| {
        block.instrs.push(Instr::new(Kind::Alu, sources.to_vec()));
        Some(Id::new(block.instrs.len() - 1))
    };
    let mut sum = add(&[]);
    for _ in 0..600 {
        let term = add(&[]);
        let square = add(&[term, term]);
        sum = add(&[sum, square]);
    }
    block.outputs.extend(sum);
    let graph = Graph::new(&block).unwrap();
    let [classic, tuned] =
        [Strategy::Classic, Strategy::TUNED].map(|strategy| solve(&block, &graph, strategy, &mut Untraced));
    assert!(matches!(classic.assignment.failure, Some(Failure::OutOfRegisters(_))));
    assert_eq!((tuned.assignment.failure, check(&block, &[], &tuned)), (None, Ok(())));
}

#[test]
fn the_checker_refuses_corrupted_results() {
    let mut seen = Vec::new();
    for (seed, block, graph) in blocks(40, 50) {
        let good = solve(&block, &graph, Strategy::Classic, &mut Untraced);
        let mut judge = |corrupt: &dyn Fn(&mut Solution)| {
            let mut bad = good.clone();
            corrupt(&mut bad);
            let verdict = check(&block, &graph.repeats, &bad);
            seen.extend(verdict.err());
            verdict.is_err()
        };
        for (place, entry) in good.entries.iter().enumerate() {
            let refused = judge(&|bad| _ = bad.entries.remove(place));
            assert!(refused || matches!(entry, Entry::Delay(_)), "seed {seed}");
            let Some(id) = entry.instr().filter(|&id| block[graph.original(id)].general_mask() != 0) else { continue };
            judge(&|bad| bad.assignment.registers[id] = Some(Register { half: false, number: 0 }));
        }
        for (index, line) in good.code.iter().enumerate() {
            for flag in line.flags() {
                let refused = judge(&|bad| bad.code[index].set(flag, None));
                // The original sets an (ss) that an earlier one, set for another reason, has made needless.
                assert!(refused || flag == Flag::Ss || flag == Flag::Sy, "seed {seed}");
            }
        }
        if let Some(write) = graph.repeats.first() {
            let repeat = Entry::Instr(Id::new(block.instrs.len() + graph.repeats.len() - 1));
            let entries: Vec<Entry> =
                good.entries.iter().map(|&entry| if entry == repeat { Entry::Delay(*write) } else { entry }).collect();
            let verdict = check_order(&block, &graph.repeats[..graph.repeats.len() - 1], &entries);
            assert!(matches!(verdict, Err(Violation::Replaced { .. })), "seed {seed}");
        }
    }
    let kinds: [fn(&Violation) -> bool; 8] = [
        |seen| matches!(seen, Violation::Missing(_)),
        |seen| matches!(seen, Violation::BeforeSource { .. }),
        |seen| matches!(seen, Violation::TooSoon { .. }),
        |seen| matches!(seen, Violation::AdjacentSfu { .. }),
        |seen| matches!(seen, Violation::Misplaced(_)),
        |seen| matches!(seen, Violation::Lost { .. }),
        |seen| matches!(seen, Violation::Flag { line: 1.., flag: Flag::Ss }),
        |seen| matches!(seen, Violation::Flag { line: 1.., flag: Flag::Sy }),
    ];
    assert_eq!(kinds.map(|kind| seen.iter().any(kind)), [true; 8]);
}
