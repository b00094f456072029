use fastrand::Rng;
use regscope_check::lcra::check;
use regscope_lcra::{Failure, Graph, NodeId, Problem, SpillRule, choose_spill, solve, spill_candidates};
use regscope_trace::{Trace, Untraced};

use crate::plain::{Rules, forced, large, small, starts};

fn problems() -> impl Iterator<Item = Problem> {
    let mut random = Rng::with_seed(1);
    (0..800).map(move |round| if round % 2 == 0 { small(&mut random) } else { large(&mut random) })
}

fn first_fit(problem: &Problem) -> (Vec<Option<u32>>, Option<NodeId>) {
    let (rules, mut positions) = (Rules::new(problem), forced(problem));
    for node in problem.node_ids().filter(|&node| problem.node(node).needs_placing()) {
        positions[node.index()] = starts(problem, node).into_iter().find(|&start| {
            positions[node.index()] = Some(start);
            rules.allow(&positions, node)
        });
        if positions[node.index()].is_none() {
            return (positions, Some(node));
        }
    }
    (positions, None)
}

#[test]
fn solve_is_first_fit_over_sets_of_bytes() {
    let mut endings = [0; 3];
    for problem in problems() {
        let outcome = solve(&problem, SpillRule::Of2022, &mut Untraced);
        assert_eq!(check(&problem, &outcome), Ok(()), "{problem:?}");
        assert_eq!(solve(&problem, SpillRule::Of2022, &mut Trace::new()), outcome);
        let rules = Rules::new(&problem);
        if problem.node_ids().all(|node| rules.allow(&forced(&problem), node)) {
            let (positions, failed) = first_fit(&problem);
            assert_eq!((outcome.positions, outcome.failure), (positions, failed.map(Failure::NoRoom)), "{problem:?}");
            endings[usize::from(failed.is_some())] += 1;
        } else {
            assert!(matches!(outcome.failure, Some(Failure::Collision { .. })), "{problem:?}");
            endings[2] += 1;
        }
    }
    assert!(endings.iter().all(|&count| count >= 5), "{endings:?}");
}

#[test]
fn the_quick_spill_choice_is_the_first_of_the_full_ranking() {
    for problem in problems() {
        let Some(failed) = problem.node_ids().next_back() else { continue };
        for rule in SpillRule::ALL {
            let ranking = spill_candidates(&problem, &Graph::new(&problem), failed, rule);
            assert_eq!(choose_spill(&problem, failed, rule), ranking.first().map(|best| best.node), "{problem:?}");
        }
    }
}
