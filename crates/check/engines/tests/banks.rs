//! Random scripts, judged by the set-of-dwords model.

use fastrand::Rng;
use regscope_banks::*;
use regscope_check::banks::{Violation, check};
use regscope_trace::{Replay, Untraced};

fn bundles(rng: &mut Rng, hardware: Hardware) -> Bundles {
    Bundles::new((rng.u8(..3) == 0).then(|| rng.u32(..2)), (rng.u8(..4) == 0).then(|| rng.u32(..hardware.bundles())))
}

fn data_type(rng: &mut Rng) -> DataType {
    rng.choice(DataType::all().collect::<Vec<_>>()).unwrap()
}

fn request(rng: &mut Rng, hardware: Hardware, longest: u32) -> Request {
    match rng.u8(..8) {
        0 => Request::Flag,
        1..4 => Request::Sub { ty: data_type(rng), bundles: bundles(rng, hardware) },
        _ => Request::Range {
            len: if rng.bool() { rng.u32(..4) } else { rng.u32(..=longest) },
            base: bundles(rng, hardware),
            group: (0..rng.u8(1..4)).fold(Bundles::NONE, |group, _| group | bundles(rng, hardware)),
        },
    }
}

fn place(rng: &mut Rng, hardware: Hardware) -> Place {
    let (reg, ty) = (Reg(rng.u32(..256)), data_type(rng));
    match rng.u8(..5) {
        0 => Place::Flag(Flag(rng.u32(..hardware.flags()))),
        1 | 2 => Place::Sub { reg, offset: rng.u32(..hardware.register_bytes() / ty.bytes()), ty },
        _ => Place::Range { first: reg, len: rng.u32(..=(256 - reg.0).min(20)) },
    }
}

fn allocate(request: Request) -> Op {
    Op::Allocate { request, attempt: true, single: false }
}

/// Every kind of operation, misuse included.
fn wild_script(seed: u64) -> Script {
    let rng = &mut Rng::with_seed(seed);
    let hardware = Hardware::ALL[seed as usize % 7];
    let op = |index| match rng.u8(..40) {
        0 => Op::SetRegisterCount(rng.u32(..=256)),
        1 | 2 => Op::CountAllocated,
        3..7 => Op::Claim(place(rng, hardware)),
        7..11 => Op::Release(place(rng, hardware)),
        11..20 => Op::ReleaseResult(OpId(rng.u32(..=index))),
        20 => allocate(request(rng, hardware, 300)),
        _ => allocate(request(rng, hardware, 40)),
    };
    Script::new(hardware, (0..120).map(op).collect())
}

fn run(script: &Script) -> (Vec<Outcome>, Allocator) {
    let mut outcomes = Vec::new();
    let end = script.run(&mut outcomes, &mut Untraced);
    (outcomes, end)
}

fn ledger_after(script: &Script, outcomes: &[Outcome]) -> Ledger {
    let mut ledger = Ledger::new(script);
    outcomes.iter().for_each(|outcome| ledger.apply(outcome));
    ledger
}

#[test]
fn random_scripts_match_the_model_traced_or_not() {
    for seed in 0..350 {
        let script = wild_script(seed);
        let (outcomes, end) = run(&script);
        assert_eq!(check(&script, &outcomes, &end), Ok(()), "seed {seed}");
        assert_eq!(script.run(&mut Vec::new(), &mut Vec::new()), end, "seed {seed}");
        assert_eq!(ledger_after(&script, &outcomes).allocator(), &end, "seed {seed}");

        let free: Vec<_> = (0..end.register_count()).map(|reg| end.is_free(Place::register(Reg(reg)))).collect();
        let longest = free.split(|free| !free).map(<[bool]>::len).max();
        assert_eq!(longest, Some(end.largest_free_run() as usize), "seed {seed}");
    }
}

#[test]
fn wrong_runs_are_rejected() {
    let script = Script::new(Hardware::Gen9, vec![allocate(Request::range(2)), allocate(Request::range(2))]);
    let (outcomes, mut end) = run(&script);
    let at = |first| Outcome::Took(Place::Range { first: Reg(first), len: 2 });
    for wrong in [at(1), at(3), Outcome::Refused] {
        assert_eq!(check(&script, &[at(0), wrong], &end), Err(Violation::Outcome(OpId(1))));
    }
    assert_eq!(check(&script, &outcomes[..1], &end), Err(Violation::Outcome(OpId(1))));
    end.claim(Place::Flag(Flag(0)));
    assert_eq!(check(&script, &outcomes, &end), Err(Violation::FinalState));
}

#[test]
fn a_remedy_works_and_no_smaller_set_does() {
    let mut remedies = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let hardware = Hardware::ALL[seed as usize % 7];
        let mut ops = vec![Op::SetRegisterCount(rng.u32(4..14))];
        ops.extend((0..8).map(|_| allocate(request(rng, hardware, 4))));
        ops.push(Op::ReleaseResult(OpId(rng.u32(1..9))));
        let script = Script::new(hardware, ops);
        let (outcomes, end) = run(&script);
        let wanted = request(rng, hardware, 9);
        if end.find(wanted, &mut Untraced).is_some() {
            continue;
        }
        let succeeds_without = |set: u32| {
            let mut allocator = end.clone();
            (0..8)
                .filter(|op| set >> op & 1 != 0)
                .flat_map(|op| outcomes[op + 1].taken())
                .for_each(|place| allocator.release(place));
            allocator.find(wanted, &mut Untraced).is_some()
        };
        let fewest = (0..256).filter(|&set| succeeds_without(set)).map(u32::count_ones).min();
        let remedy = ledger_after(&script, &outcomes).remedy(wanted);
        assert_eq!(remedy.as_ref().map(|remedy| remedy.release.len() as u32), fewest, "seed {seed}");
        if let Some(remedy) = remedy {
            let bit =
                |holder: &Holder| if let Holder::Op(op) = holder { 1 << (op.0 - 1) } else { panic!("no dump here") };
            assert!(succeeds_without(remedy.release.iter().map(bit).sum()), "seed {seed}");
            remedies += 1;
        }
    }
    assert!(remedies > 50, "only {remedies} cases had a remedy");
}
