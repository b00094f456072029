use fastrand::Rng;
use regscope_check::copies::{Violation, check_physical};
use regscope_copies::physical::{Error, Fault, File, Instr, Lowerer, Problem, Reg, RegCopy, Scratch, Source, cost};
use regscope_copies::{Event, Strategy};

const fn slot(index: u32) -> Reg {
    Reg { file: File::Memory, index }
}

fn problem(copies: &[(Reg, Reg)], gprs: u32, spares: &[Reg]) -> Problem {
    let copies = copies.iter().map(|&(dst, src)| RegCopy { dst, src: src.into() }).collect();
    Problem { copies, scratch: Scratch { gprs: 40..40 + gprs, spares: spares.to_vec() } }
}

/// Lowers and checks.
fn lower(problem: &Problem, strategy: Strategy) -> Result<Vec<Instr>, Error> {
    let instrs = Lowerer::default().lower(&problem.copies, &problem.scratch, strategy, &mut Vec::new())?.to_vec();
    assert_eq!(check_physical(problem, &instrs), Ok(()), "{problem:?} {instrs:?}");
    Ok(instrs)
}

fn random_problem(rng: &mut Rng) -> Problem {
    use File::*;
    let families: [&[File]; 5] =
        [&[Gpr], &[Gpr, Memory], &[Gpr, Memory, Barrier, Uniform], &[Predicate, UniformPredicate], &[Memory]];
    let files = families[rng.usize(..families.len())];
    let count = rng.u32(1..5);
    let mut regs: Vec<Reg> = files.iter().flat_map(|&file| (0..count).map(move |index| Reg { file, index })).collect();
    rng.shuffle(&mut regs);
    let mut sources = regs.clone();
    rng.shuffle(&mut sources);
    let mut copies = Vec::new();
    for (&dst, &permuted) in regs.iter().zip(&sources) {
        let src = if rng.u8(..4) == 0 { regs[rng.usize(..regs.len())] } else { permuted };
        let readable = src.file == dst.file || !matches!(dst.file, Uniform | UniformPredicate);
        let constant = if files[0] == Predicate { Source::Bool(rng.bool()) } else { Source::Immediate(rng.u32(..3)) };
        copies.push(RegCopy { dst, src: if readable && rng.u8(..12) > 0 { src.into() } else { constant } });
    }
    let spares = File::ALL.into_iter().filter(|_| rng.u8(..4) == 0).map(|file| Reg { file, index: 50 }).collect();
    Problem { copies, scratch: Scratch { gprs: 40..40 + rng.u32(..3), spares } }
}

#[test]
fn random_copies_are_right_and_tuned_never_costs_more() {
    let mut rng = Rng::with_seed(5);
    let mut savings = 0;
    for _ in 0..10_000 {
        let problem = random_problem(&mut rng);
        match (lower(&problem, Strategy::Classic), lower(&problem, Strategy::Tuned)) {
            (Ok(classic), Ok(tuned)) => {
                assert!(cost(&tuned) <= cost(&classic), "{problem:?}");
                savings += cost(&classic) - cost(&tuned);
            }
            (Ok(_), Err(error)) => panic!("only tuned fails on {problem:?}: {error}"),
            (Err(error), _) => assert!(problem.scratch.gprs.len() < 2, "{problem:?}: {error}"),
        }
    }
    assert!(savings > 0);
}

#[test]
fn a_reused_lowerer_gives_the_same_result_with_one_event_per_instruction() {
    let (mut rng, mut lowerer) = (Rng::with_seed(6), Lowerer::default());
    for _ in 0..2_000 {
        let (problem, strategy) = (random_problem(&mut rng), [Strategy::Classic, Strategy::Tuned][rng.usize(..2)]);
        let mut events = Vec::new();
        let traced = lowerer.lower(&problem.copies, &problem.scratch, strategy, &mut events).map(<[_]>::to_vec);
        assert_eq!(traced, lower(&problem, strategy));
        if let Ok(instrs) = traced {
            assert_eq!(events.iter().filter(|event| matches!(event, Event::Emitted { .. })).count(), instrs.len());
        }
    }
}

/// The fewest moves that reach each state of five registers and a spare, by breadth-first search. A state has three
/// bits per register: which register's first value it holds.
fn fewest_moves() -> Vec<u8> {
    let start = (0..6).map(|reg| reg << (3 * reg)).sum::<usize>();
    let mut distance = vec![u8::MAX; 1 << 18];
    distance[start] = 0;
    let mut queue = std::collections::VecDeque::from([start]);
    while let Some(state) = queue.pop_front() {
        for dst in 0..6 {
            for src in 0..6 {
                let next = state & !(7 << (3 * dst)) | (state >> (3 * src) & 7) << (3 * dst);
                if distance[next] == u8::MAX {
                    distance[next] = distance[state] + 1;
                    queue.push_back(next);
                }
            }
        }
    }
    distance
}

#[test]
fn tuned_equals_exhaustive_search_on_every_shape_of_five_registers() {
    let distance = fewest_moves();
    for shape in 0..5usize.pow(5) {
        // A register that copies itself is one that is left alone, so the smaller shapes are all here too.
        let sources: Vec<usize> = (0..5).map(|reg| shape / 5usize.pow(reg) % 5).collect();
        let goal: usize = sources.iter().enumerate().map(|(reg, src)| src << (3 * reg)).sum();
        let fewest = (0..6).map(|spare| distance[goal | spare << 15]).min().unwrap();
        for file in [File::Gpr, File::Uniform] {
            let reg = |index: usize| Reg { file, index: index as u32 };
            let copies: Vec<_> = sources.iter().enumerate().map(|(dst, &src)| (reg(dst), reg(src))).collect();
            let problem = if file == File::Gpr { problem(&copies, 1, &[]) } else { problem(&copies, 0, &[reg(9)]) };
            let instrs = lower(&problem, Strategy::Tuned).unwrap();
            assert_eq!((instrs.len(), cost(&instrs)), (fewest.into(), fewest.into()), "{sources:?}");
        }
    }
}

#[test]
fn a_fan_out_opens_a_cycle_unless_it_cannot_be_read_back() {
    let [r0, r1, r2] = [0, 1, 2].map(Reg::gpr);
    let tuned = lower(&problem(&[(r0, r1), (r1, r0), (r2, r0)], 0, &[]), Strategy::Tuned).unwrap();
    assert_eq!(tuned, [Instr::Copy(r2, r0.into()), Instr::Copy(r0, r1.into()), Instr::Copy(r1, r2.into())]);

    let [u0, u1] = [0, 1].map(|index| Reg { file: File::Uniform, index });
    for strategy in [Strategy::Classic, Strategy::Tuned] {
        assert_eq!(cost(&lower(&problem(&[(u0, u1), (u1, u0), (r2, u0)], 1, &[]), strategy).unwrap()), 4);
    }
}

#[test]
fn tuned_does_not_reload_a_register_value_from_memory_to_save_a_move() {
    let [r0, r1] = [0, 1].map(Reg::gpr);
    let instrs = lower(&problem(&[(r0, r1), (r1, r0), (slot(0), r0)], 1, &[]), Strategy::Tuned).unwrap();
    assert!(!instrs.iter().any(|instr| matches!(instr, Instr::Copy(_, src) if *src == slot(0).into())));
}

#[test]
fn exchanging_spill_slots_takes_two_registers_or_one_and_a_spare_slot() {
    let exchange = [(slot(0), slot(1)), (slot(1), slot(0))];
    let length = |gprs, spares: &[Reg], strategy| {
        lower(&problem(&exchange, gprs, spares), strategy).map(|instrs| instrs.len()).map_err(|error| error.fault)
    };
    assert_eq!(length(2, &[], Strategy::Classic), Ok(4));
    assert_eq!(length(2, &[slot(9)], Strategy::Tuned), Ok(4));
    assert_eq!(length(1, &[slot(9)], Strategy::Tuned), Ok(6));
    assert_eq!(length(1, &[slot(9)], Strategy::Classic), Err(Fault::CycleNeedsScratch(2)));
    assert_eq!(length(1, &[], Strategy::Tuned), Err(Fault::CycleNeedsScratch(2)));
}

#[test]
fn the_checker_objects_to_each_kind_of_mistake() {
    let [r0, r1, r2] = [0, 1, 2].map(Reg::gpr);
    let copy = |dst, src: Reg| Instr::Copy(dst, src.into());
    let exchange = problem(&[(r0, r1), (r1, r0)], 0, &[]);
    assert_eq!(check_physical(&exchange, &[copy(r0, r1), copy(r1, r0)]), Err(Violation::WrongValue("r1".into())));
    assert_eq!(
        check_physical(&exchange, &[copy(r2, r0), copy(r0, r1), copy(r1, r2)]),
        Err(Violation::Clobbered("r2".into()))
    );
    let store = problem(&[(slot(0), slot(1))], 0, &[]);
    assert_eq!(check_physical(&store, &[copy(slot(0), slot(1))]), Err(Violation::Unencodable(0)));
}

#[test]
fn the_checker_misses_no_dropped_instruction() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..2_000 {
        let mut problem = random_problem(&mut rng);
        // Equal sources could make a second load of scratch redundant.
        problem.copies.retain(|copy| copy.dst.file == File::Gpr);
        if let Ok(mut instrs) = lower(&problem, Strategy::Tuned)
            && !instrs.is_empty()
        {
            instrs.remove(rng.usize(..instrs.len()));
            assert!(check_physical(&problem, &instrs).is_err(), "{problem:?} {instrs:?}");
        }
    }
}
