use fastrand::Rng;
use regscope_check::copies::{Violation, check_virtual};
use regscope_copies::Strategy;
use regscope_copies::virtuals::{
    Condition, Element, Flag, FlagCopy, FlagSource, Instr, Lowered, Operand, Place, Problem, RegCopy, Region, Register,
    VirtualFlag, VirtualReg, lower,
};

fn checked(problem: &Problem, strategy: Strategy) -> Lowered {
    let lowered = lower(problem, strategy, &mut Vec::new()).unwrap();
    assert_eq!(check_virtual(problem, &lowered), Ok(()), "{problem:?} {lowered:?}");
    lowered
}

/// Register `n` copies `sources[n]`.
fn plain(sources: &[u32]) -> Problem {
    let copy = |(dst, &src)| RegCopy { dst: VirtualReg(dst), src: Operand::plain(Place::Virtual(VirtualReg(src)), 8) };
    let registers = vec![Register::of(Element::U32, 8); sources.len()];
    Problem { simd: 8, registers, copies: (0..).zip(sources).map(copy).collect(), flag_copies: Vec::new() }
}

fn random_problem(rng: &mut Rng) -> Problem {
    let (simd, count) = ([1, 4, 8][rng.usize(..3)], rng.u32(1..7));
    let regions = [
        Region::BROADCAST,
        Region { offset: 28, ..Region::BROADCAST },
        Region { offset: 0, vertical: 4, width: 4, horizontal: 1 },
        Region { offset: 16, vertical: 0, width: 4, horizontal: 1 },
    ];
    let mut copies = Vec::new();
    for dst in (0..count).map(VirtualReg) {
        let place = match rng.u8(..12) {
            0 => Place::Immediate(rng.i64(..3)),
            1 => Place::Physical(5),
            _ => Place::Virtual(VirtualReg(rng.u32(..count))),
        };
        let region = regions.get(rng.usize(..10)).copied().unwrap_or(Region::contiguous(simd));
        copies.push(RegCopy { dst, src: Operand { place, region, neg: rng.u8(..5) == 0, abs: rng.u8(..8) == 0 } });
    }
    rng.shuffle(&mut copies);
    let flag_copy = |dst| {
        let flag = if rng.u8(..6) == 0 { Flag::Physical(0) } else { Flag::Virtual(VirtualFlag(rng.u32(..3))) };
        let condition = FlagSource::Condition(Condition { flag, inverted: rng.bool() });
        FlagCopy {
            dst: VirtualFlag(dst),
            src: if rng.u8(..5) == 0 { FlagSource::Constant(rng.bool()) } else { condition },
        }
    };
    let flag_copies = (0..count % 4).map(flag_copy).collect();
    Problem { simd, registers: vec![Register::of(Element::U32, 8); count as usize], copies, flag_copies }
}

#[test]
fn random_copies_are_right_and_tuned_never_costs_more() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..3_000 {
        let problem = random_problem(&mut rng);
        let (classic, tuned) = (checked(&problem, Strategy::Classic), checked(&problem, Strategy::Tuned));
        assert!(tuned.instrs.len() <= classic.instrs.len() && tuned.temps.len() <= classic.temps.len(), "{problem:?}");
    }
}

#[test]
fn tuned_needs_a_temporary_only_for_a_cycle_with_no_fan_out() {
    for shape in 0..5u32.pow(5) {
        let sources: Vec<u32> = (0..5).map(|reg| shape / 5u32.pow(reg) % 5).collect();
        let readers = |reg: u32| sources.iter().filter(|&&src| src == reg).count();
        let leads_bare_cycle = |reg: u32| {
            let walk: Vec<u32> = std::iter::successors(Some(reg), |&at| Some(sources[at as usize])).take(6).collect();
            walk[1] != reg && walk[1..].contains(&reg) && walk.iter().all(|&at| at >= reg && readers(at) == 1)
        };
        let bare_cycles = (0..5).filter(|&reg| leads_bare_cycle(reg)).count();
        let moves = (0..5).filter(|&reg| sources[reg as usize] != reg).count();
        let lowered = checked(&plain(&sources), Strategy::Tuned);
        assert_eq!((lowered.temps.len(), lowered.instrs.len()), (bare_cycles, moves + bare_cycles), "{sources:?}");
    }
}

#[test]
fn the_checker_misses_no_dropped_instruction() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..2_000 {
        let problem = random_problem(&mut rng);
        let mut lowered = checked(&problem, Strategy::Tuned);
        if !lowered.instrs.is_empty() {
            lowered.instrs.remove(rng.usize(..lowered.instrs.len()));
            assert!(check_virtual(&problem, &lowered).is_err(), "{problem:?} {lowered:?}");
        }
    }
}

#[test]
fn the_checker_sees_modifiers_regions_bounds_and_bystanders() {
    let mut problem = plain(&[1, 1, 2]);
    problem.copies.truncate(1);
    let right = problem.copies[0].src;
    let verdict = |moves: &[(u32, Operand)]| {
        let instrs =
            moves.iter().map(|&(dst, src)| Instr::Mov { dst: VirtualReg(dst), src, predicate: None }).collect();
        check_virtual(&problem, &Lowered { temps: Vec::new(), instrs })
    };
    assert_eq!(verdict(&[(0, right)]), Ok(()));
    let wrong = [
        Operand { neg: true, ..right },
        Operand { abs: true, ..right },
        Operand { region: Region::BROADCAST, ..right },
    ];
    for src in wrong {
        assert_eq!(verdict(&[(0, src)]), Err(Violation::WrongValue("v0".into())));
    }
    let past_the_end = Operand { region: Region { offset: 4, ..right.region }, ..right };
    assert_eq!(verdict(&[(0, past_the_end)]), Err(Violation::Unencodable(0)));
    assert_eq!(verdict(&[(0, right), (2, right)]), Err(Violation::Clobbered("v2".into())));
}
