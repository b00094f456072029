//! Explanations are results too. Each claim of `explain` is held against something that shares no logic with it: a second
//! reading of the program's text, trying every placement, or another run.

mod agreement;
mod case;
mod evidence;
mod forgeries;
mod generate;
mod liveness;
mod packing;
mod reruns;
mod text;

use std::collections::BTreeMap;

use case::Case;
use regscope_session::allocators::NAMES;

/// Whether a check had anything to judge, or what is false.
type Verdict = Result<bool, String>;
type Check = fn(&Case) -> Verdict;

const CHECKS: [(&str, Check); 13] = [
    ("capacity", evidence::capacity),
    ("live values", evidence::live_values),
    ("worst peak", evidence::worst_peak),
    ("next read", evidence::next_read),
    ("every placement", evidence::every_placement),
    ("fewer registers", reruns::fewer_registers),
    ("room to spare", reruns::room_to_spare),
    ("schedule", reruns::schedule),
    ("fixes", reruns::fixes),
    ("shrinking", reruns::shrinking),
    ("figures", agreement::figures),
    ("wording", agreement::wording),
    ("names", agreement::names),
];

/// Ends a check with what is false.
#[macro_export]
macro_rules! require {
    ($holds:expr, $($why:tt)*) => {
        if !$holds {
            return Err(format!($($why)*));
        }
    };
}

/// `REGSCOPE_SEEDS` asks for more than the usual count.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("REGSCOPE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Each seed goes to one allocator. The default has two turns, since its diagnosis has the most to tell apart.
fn cases(usual: u64, make: fn(u64, &str) -> Option<Case>) -> impl Iterator<Item = Case> {
    let strategy = |seed: u64| NAMES[fastrand::Rng::with_seed(seed ^ 1 << 40).usize(..=NAMES.len()) % NAMES.len()];
    seeds(usual * (NAMES.len() as u64 + 1) / 3).filter_map(move |seed| make(seed, strategy(seed)))
}

/// Makes every check of every case, and gives how often each cause was met and each check had something to judge.
fn judge(cases: impl Iterator<Item = Case>) -> BTreeMap<String, u32> {
    let (mut tally, mut faults) = (BTreeMap::new(), Vec::new());
    for case in cases {
        *tally.entry(case.cause().to_owned()).or_default() += 1;
        *tally.entry(case.options.get("strategy").unwrap().to_owned()).or_default() += 1;
        for (name, check) in CHECKS {
            match check(&case) {
                Ok(has_judged) => *tally.entry(name.to_owned()).or_default() += u32::from(has_judged),
                Err(why) => faults.push((format!("seed {}, {name}: {why}", case.seed), case.to_string())),
            }
        }
    }
    if let Some((_, smallest)) = faults.iter().min_by_key(|(_, case)| case.len()) {
        let list: Vec<&str> = faults.iter().map(|(fault, _)| fault.as_str()).collect();
        panic!("{}\n\nThe smallest of these:\n{smallest}", list.join("\n"));
    }
    println!("{tally:?}");
    tally
}

#[track_caller]
fn assert_met(tally: &BTreeMap<String, u32>, names: &[&str]) {
    for &name in names {
        assert!(tally.get(name).is_some_and(|&count| count > 0), "no case tried `{name}`: {tally:?}");
    }
}

#[test]
fn what_is_said_of_small_programs_is_true() {
    let tally = judge(cases(330, Case::small));
    assert_met(&tally, &["none", "pressure", "fragmentation", "order", "constraint", "allocator"]);
    assert_met(&tally, &NAMES);
    assert_met(&tally, &CHECKS.map(|(name, _)| name));
}

#[test]
fn what_is_said_of_programs_with_any_flow_and_types_is_true() {
    assert_met(&judge(cases(66, Case::wild)), &["none", "pressure", "next read", "worst peak"]);
}

#[test]
fn what_is_said_of_shaders_is_true() {
    assert_met(&judge(cases(33, Case::shader)), &["none", "pressure", "next read", "worst peak"]);
}
