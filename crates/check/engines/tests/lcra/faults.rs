//! The checkers refuse what is false.

use regscope_check::lcra::{Fault, WitnessFault, check, check_diagnosis, check_reach};
use regscope_lcra::{
    Budget, Class, ClassId, Crowd, Diagnosis, Entry, Failure, Member, Node, NodeId, Outcome, Problem, Proof, Reach,
    SpillRule, diagnose, solve,
};
use regscope_trace::Untraced;

/// Nodes of these lengths in one class. The listed pairs interfere over their whole lengths, and at least one lane.
fn problem(registers: u32, lens: &[u32], pairs: &[(u32, u32)]) -> Problem {
    let node = |&len| Node { class: ClassId(0), align: 4, bound: 16, len, spill_cost: 0, forced: None };
    let mask = |node: u32| ((1u32 << lens[node as usize].max(4)) - 1) as u16;
    let entry =
        |&(one, other)| Entry { node: NodeId(one), mask: mask(one), other: NodeId(other), other_mask: mask(other) };
    let class = Class { name: "work".into(), start: 0, size: 16 * registers };
    Problem::new(vec![class], &[], lens.iter().map(node).collect(), pairs.iter().map(entry).collect(), 16).unwrap()
}

const TRIANGLE: [(u32, u32); 3] = [(0, 1), (0, 2), (1, 2)];

fn diagnosed(problem: &Problem) -> (Outcome, Diagnosis) {
    let outcome = solve(problem, SpillRule::Of2022, &mut Untraced);
    let diagnosis = diagnose(problem, &outcome, Budget::FULL).unwrap();
    assert_eq!(check_diagnosis(problem, &outcome, &diagnosis), Ok(()));
    (outcome, diagnosis)
}

#[test]
fn a_wrong_allocation_or_a_false_failure_is_refused() {
    let problem = problem(2, &[8, 8], &[(0, 1)]);
    let verdict =
        |second, failure| check(&problem, &Outcome { positions: vec![Some(0), second], failure, spill: None });
    let node = NodeId(1);
    assert_eq!(verdict(Some(8), None), Ok(()));
    assert_eq!(verdict(Some(4), None), Err(Fault::Overlap { one: NodeId(0), other: node, byte: 4 }));
    assert_eq!(verdict(Some(12), None), Err(Fault::CrossesBound(node)));
    assert_eq!(verdict(Some(18), None), Err(Fault::Misaligned(node)));
    assert_eq!(verdict(Some(32), None), Err(Fault::OutsideClass(node)));
    assert_eq!(verdict(None, None), Err(Fault::Unplaced(node)));
    assert_eq!(verdict(None, Some(Failure::NoRoom(node))), Err(Fault::HadRoom { node, position: 8 }));
    assert_eq!(verdict(None, Some(Failure::Collision { earlier: NodeId(0), later: node })), Err(Fault::NoCollision));
}

#[test]
fn a_count_is_refused_when_a_pair_can_share_or_there_is_room() {
    let (outcome, pressure) = diagnosed(&problem(2, &[16, 16, 4], &TRIANGLE));
    assert_eq!(pressure.name(), "pressure");
    let verdict = |problem: Problem| check_diagnosis(&problem, &outcome, &pressure);
    assert_eq!(verdict(problem(2, &[16, 16, 4], &TRIANGLE[1..])), Err(WitnessFault::CanShare(NodeId(0), NodeId(1))));
    assert_eq!(verdict(problem(3, &[16, 16, 4], &TRIANGLE)), Err(WitnessFault::Overcounted(NodeId(0))));
    // An empty node can stand past the end of its class, so its mask takes no room.
    assert_eq!(verdict(problem(2, &[16, 16, 0], &TRIANGLE)), Err(WitnessFault::Overcounted(NodeId(2))));
    let Diagnosis::Pressure(mut crowd) = pressure else { unreachable!() };
    crowd.members.pop();
    let short = check_diagnosis(&problem(2, &[16, 16, 4], &TRIANGLE), &outcome, &Diagnosis::Pressure(crowd));
    assert_eq!(short, Err(WitnessFault::EnoughRoom));
}

#[test]
fn a_mask_that_can_hang_over_the_end_of_its_class_does_not_count_in_full() {
    let mut wide = problem(1, &[12, 8], &[(0, 1)]);
    wide.replace_node(NodeId(1), Node { len: 4, ..*wide.node(NodeId(1)) }).unwrap();
    assert_eq!(solve(&wide, SpillRule::Of2022, &mut Untraced).positions, [Some(0), Some(12)]);
    let members =
        vec![Member { node: NodeId(0), mask: 0xfff, bytes: 12 }, Member { node: NodeId(1), mask: 0xff, bytes: 8 }];
    let crowd = Crowd { members, lanes: Crowd::ALL_LANES, span: 0..16, room: 16, live_together: true };
    assert_eq!(
        check_reach(&wide, 1, &Reach::Impossible(Proof::Crowd(crowd))),
        Err(WitnessFault::Overcounted(NodeId(1)))
    );
}

#[test]
fn shapes_are_not_passed_off_as_pressure() {
    let problem = problem(2, &[12, 12, 8], &TRIANGLE);
    let (outcome, Diagnosis::Fragmentation(Proof::Crowd(crowd))) = diagnosed(&problem) else { panic!() };
    assert_eq!(check_diagnosis(&problem, &outcome, &Diagnosis::Pressure(crowd.clone())), Err(WitnessFault::WrongCause));
    assert_eq!(
        check_diagnosis(&problem, &outcome, &Diagnosis::Constraint(Proof::Crowd(crowd), None)),
        Err(WitnessFault::WrongCause)
    );
}

#[test]
fn cases_are_refused_when_one_is_missing() {
    let ring = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)];
    let (outcome, Diagnosis::Fragmentation(Proof::Cases(mut cases))) = diagnosed(&problem(2, &[16; 5], &ring)) else {
        panic!()
    };
    let whole = Diagnosis::Fragmentation(Proof::Cases(cases.clone()));
    assert!(check_diagnosis(&problem(2, &[16; 5], &ring[1..]), &outcome, &whole).is_err());
    assert!(check_diagnosis(&problem(3, &[16; 5], &ring), &outcome, &whole).is_err());
    cases.tree.pop();
    let cut = Diagnosis::Fragmentation(Proof::Cases(cases));
    assert_eq!(check_diagnosis(&problem(2, &[16; 5], &ring), &outcome, &cut), Err(WitnessFault::Incomplete));
}

#[test]
fn an_allocation_is_refused_when_it_is_partial_or_blames_a_bystander() {
    let problem = problem(2, &[16; 4], &[(0, 2), (2, 3), (3, 1)]);
    let (outcome, Diagnosis::Order(detour)) = diagnosed(&problem) else { panic!() };
    let (mut partial, mut blaming) = (detour.clone(), detour);
    partial.positions[0] = None;
    blaming.astray = NodeId(0);
    let verdict = |detour| check_diagnosis(&problem, &outcome, &Diagnosis::Order(detour));
    assert_eq!(verdict(partial), Err(WitnessFault::Allocation(Fault::Unplaced(NodeId(0)))));
    assert_eq!(verdict(blaming), Err(WitnessFault::NotInTheWay(NodeId(0))));
}

#[test]
fn pressure_far_from_the_failure_is_found_and_verified() {
    // First fit fails needlessly at node 3. Past a long chain, three vec4s are live together in two registers.
    let chain = (3..5999).map(|node| (node, node + 1));
    let pairs: Vec<_> = [(0, 2), (2, 3), (3, 1), (5997, 5999)].into_iter().chain(chain).collect();
    let (outcome, diagnosis) = diagnosed(&problem(2, &[16; 6000], &pairs));
    assert_eq!(outcome.failure, Some(Failure::NoRoom(NodeId(3))));
    assert_eq!((diagnosis.name(), diagnosis.nodes()), ("pressure", [5997, 5998, 5999].map(NodeId).into()));
}
