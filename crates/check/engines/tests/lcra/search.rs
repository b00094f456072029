use std::collections::BTreeMap;

use fastrand::Rng;
use regscope_check::lcra::{check, check_diagnosis, check_peak, check_reach};
use regscope_lcra::{
    Aim, Budget, ClassId, Diagnosis, Failure, Fixes, Outcome, Problem, Reach, Recipe, SpillRule, diagnose, peak,
    place_tuned, reach, shrink, solve, solve_tuned,
};
use regscope_trace::Untraced;

use crate::plain::{can_place, freed, large, small};

fn runs(count: usize, generate: fn(&mut Rng) -> Problem) -> impl Iterator<Item = (Problem, Outcome)> {
    let mut random = Rng::with_seed(2);
    let problems = (0..count).map(move |_| generate(&mut random));
    problems.map(|problem| (problem.clone(), solve(&problem, SpillRule::Of2022, &mut Untraced)))
}

fn failing_class(problem: &Problem, outcome: &Outcome) -> Option<ClassId> {
    if let Some(Failure::NoRoom(node)) = outcome.failure { Some(problem.node(node).class) } else { None }
}

#[test]
fn every_cause_agrees_with_trying_every_allocation() {
    let mut causes = BTreeMap::new();
    for (problem, outcome) in runs(2500, small) {
        let Some(diagnosis) = diagnose(&problem, &outcome, Budget::FULL) else { continue };
        assert_eq!(check_diagnosis(&problem, &outcome, &diagnosis), Ok(()), "{diagnosis:?} of {problem:?}");
        *causes.entry(diagnosis.name()).or_insert(0) += 1;
        let Some(class) = failing_class(&problem, &outcome) else { continue };
        let class_fits = can_place(&problem, |node| problem.node(node).class == class, u32::MAX);
        let witness_fits = || can_place(&problem, |node| diagnosis.nodes().contains(&node), u32::MAX);
        match diagnosis {
            Diagnosis::Order(_) => assert!(class_fits, "{problem:?}"),
            Diagnosis::Constraint(..) => assert!(!witness_fits(), "{problem:?}"),
            Diagnosis::Fragmentation(_) => {
                let witness_fits = can_place(&freed(&problem), |node| diagnosis.nodes().contains(&node), u32::MAX);
                assert!(!class_fits && !witness_fits, "{diagnosis:?} of {problem:?}");
            }
            _ => assert!(!class_fits && !witness_fits(), "{diagnosis:?} of {problem:?}"),
        }
    }
    assert_eq!(causes.keys().copied().collect::<Vec<_>>(), ["constraint", "fragmentation", "order", "pressure"]);
    assert!(causes.values().all(|&count| count >= 30), "{causes:?}");
}

#[test]
fn tuned_solves_what_can_be_solved_in_the_fewest_registers() {
    for (problem, classic) in runs(1000, small) {
        let outcome = solve_tuned(&problem, SpillRule::Neighbour, &mut Untraced).outcome;
        assert_eq!(check(&problem, &outcome), Ok(()), "{problem:?}");
        if matches!(classic.failure, Some(Failure::Collision { .. })) {
            continue;
        }
        assert_eq!(outcome.failure.is_none(), can_place(&problem, |_| true, u32::MAX), "{problem:?}");
        let used = problem.registers_used(ClassId(0), &outcome.positions);
        let is_forced_that_high = problem.registers_used(ClassId(0), &crate::plain::forced(&problem)) == used;
        if outcome.failure.is_none() && !is_forced_that_high {
            assert!(!can_place(&problem, |_| true, used - 1), "{problem:?}");
        }
    }
}

#[test]
fn what_stands_before_fewer_registers_is_verified() {
    let mut answers = [0; 4];
    for (problem, outcome) in runs(1000, small).chain(runs(60, large)).filter(|(_, run)| run.failure.is_none()) {
        assert_eq!(check_peak(&problem, &peak(&problem, ClassId(0), Budget::QUICK)), Ok(()), "{problem:?}");
        let Some(fewer) = problem.registers_used(ClassId(0), &outcome.positions).checked_sub(1) else { continue };
        let answer = reach(&problem, &outcome.positions, fewer, Budget(100_000));
        assert_eq!(check_reach(&problem, fewer, &answer), Ok(()), "{answer:?} of {problem:?}");
        answers[match answer {
            Reach::Possible(_) => 0,
            Reach::Impossible(_) => 1,
            Reach::Forced(_) => 2,
            Reach::Unknown => 3,
        }] += 1;
    }
    assert!(answers[..3].iter().all(|&count| count >= 5), "{answers:?}");
}

#[test]
fn any_budget_gives_a_true_answer_and_the_same_one_twice() {
    let mut unknown = 0;
    for (problem, classic) in runs(60, large).chain(runs(100, small)) {
        for budget in [0, 300, 50_000].map(Budget) {
            let outcome = place_tuned(&problem, Aim::Fewest, budget, &mut Untraced).outcome;
            assert_eq!(check(&problem, &outcome), Ok(()), "{problem:?}");
            let used = |outcome: &Outcome| problem.registers_used(ClassId(0), &outcome.positions);
            assert!(classic.failure.is_some() || outcome.failure.is_none() && used(&outcome) <= used(&classic));
            let Some(diagnosis) = diagnose(&problem, &classic, budget) else { continue };
            assert_eq!(check_diagnosis(&problem, &classic, &diagnosis), Ok(()), "{diagnosis:?} of {problem:?}");
            unknown += u32::from(diagnosis == Diagnosis::Unknown);
            assert_eq!(diagnose(&problem, &classic, budget), Some(diagnosis));
        }
    }
    assert!(unknown > 0);
}

#[test]
fn a_fix_does_what_it_says_and_a_shrunk_problem_keeps_its_cause() {
    let (mut fixes_found, mut nodes_dropped) = (0, 0);
    for (problem, outcome) in runs(300, small) {
        let Some(diagnosis) = diagnose(&problem, &outcome, Budget::FULL) else { continue };
        let recipe = Recipe::new(&problem, false, SpillRule::Of2022);
        let mut fixes = Fixes::new(&problem, &recipe, &outcome, Some(&diagnosis));
        while !fixes.is_finished() {
            let Some((fix, _)) = fixes.step(&problem, &recipe) else { continue };
            let (mut edited, mut recipe) = (problem.clone(), recipe.clone());
            fix.edit.apply(&mut edited, &mut recipe).unwrap();
            assert_eq!(recipe.run(&edited, &mut Untraced).0, fix.outcome);
            assert_eq!(check(&edited, &fix.outcome), Ok(()));
            fixes_found += 1;
        }
        let (smaller, kept) = shrink(&problem, &recipe.order, outcome.failure.unwrap().node(), &diagnosis).unwrap();
        let again = diagnose(&smaller, &solve(&smaller, SpillRule::Of2022, &mut Untraced), Budget::FULL);
        assert_eq!(again.map(|cause| cause.name()), Some(diagnosis.name()));
        nodes_dropped += problem.nodes().len() - kept.len();
    }
    assert!(fixes_found > 150 && nodes_dropped > 150, "{fixes_found} fixes, {nodes_dropped} nodes dropped");
}
