//! Random problems, and the slowest and plainest ways to solve them.

use fastrand::Rng;
use regscope_lcra::{Class, ClassId, Entry, Interference, Node, NodeId, Problem};

/// Few enough positions to try every allocation. It has empty nodes, masks wider than their node, forced nodes, and
/// classes that touch or overlap.
pub fn small(random: &mut Rng) -> Problem {
    let first = Class { name: "a".into(), start: 4 * random.u32(..2), size: pick(random, &[8, 16, 24, 32, 32, 48]) };
    let start = pick(random, &[first.start, first.start + first.size, 128]);
    let classes = vec![first, Class { name: "b".into(), start, size: pick(random, &[16, 32]) }];
    let node = |random: &mut Rng| {
        let (align, bound, len) = match random.u32(..12) {
            0 => (4, 16, 0),
            1 => (2, 8, 2 * random.u32(2..=4)),
            2 => (8, 16, 8),
            _ => (4, 16, 4 * random.u32(1..=4)),
        };
        let forced = (random.u32(..10) == 0).then(|| 4 * random.u32(..10));
        let align = if random.u32(..if forced.is_some() { 3 } else { 30 }) == 0 { 0 } else { align };
        Node { class: ClassId((random.u32(..5) == 0).into()), align, bound, len, spill_cost: random.i32(-1..3), forced }
    };
    let nodes = (0..random.u32(1..=7)).map(|_| node(random)).collect();
    finish(random, classes, nodes, 4)
}

/// Wide classes, odd starts and large bounds.
pub fn large(random: &mut Rng) -> Problem {
    let class = |random: &mut Rng, name: &str| Class {
        name: name.into(),
        start: pick(random, &[0, 3, 64, 500]),
        size: pick(random, &[0, 40, 64, 256, 700, 5000]),
    };
    let classes = vec![class(random, "a"), class(random, "b")];
    let node = |random: &mut Rng| {
        let bound = 1 << pick(random, &[2, 3, 4, 4, 4, 5, 6, 8]);
        let align = if random.u32(..20) == 0 { 0 } else { (1 << random.u32(..7)).min(bound) };
        let forced = (random.u32(..25) == 0).then(|| random.u32(..600));
        let len = random.u32(..=bound);
        Node { class: ClassId(random.u32(..2)), align, bound, len, spill_cost: random.i32(-1..9), forced }
    };
    let nodes = (0..random.u32(..30)).map(|_| node(random)).collect();
    finish(random, classes, nodes, 2)
}

fn pick(random: &mut Rng, choices: &[u32]) -> u32 {
    choices[random.u32(..choices.len() as u32) as usize]
}

fn finish(random: &mut Rng, classes: Vec<Class>, nodes: Vec<Node>, in_five: u32) -> Problem {
    let mut interference = Interference::default();
    let mask = |random: &mut Rng, node: &Node| match random.u32(..8) {
        0 => random.u16(..),
        1 => 0xf << (4 * random.u32(..4)),
        _ => ((1u32 << node.len.clamp(4, 16)) - 1) as u16,
    };
    for one in 0..nodes.len() {
        for other in 0..=one {
            while random.u32(..5) < in_five {
                let (one, other) = if random.bool() { (one, other) } else { (other, one) };
                let masks = (mask(random, &nodes[one]), mask(random, &nodes[other]));
                interference.add(NodeId::new(one), masks.0, NodeId::new(other), masks.1);
                if random.u32(..4) > 0 {
                    break;
                }
            }
        }
    }
    let disjoint: &[_] = if random.u32(..4) == 0 { &[(ClassId(0), ClassId(1))] } else { &[] };
    let problem = Problem::new(classes, disjoint, nodes, interference, pick(random, &[16, 16, 4])).unwrap();
    problem.with_partial_bounds(random.u32(..4) == 0)
}

/// Mesa's candidates, in Mesa's order.
pub fn starts(problem: &Problem, node: NodeId) -> Vec<u32> {
    let (Node { align, bound, len, .. }, class) = (*problem.node(node), problem.class_of(node));
    let within =
        move |window| (0..(bound - len + 1).div_ceil(align)).map(move |k| class.start + window * bound + k * align);
    let windows = if problem.has_partial_bounds() { class.size.div_ceil(bound) } else { class.size / bound };
    (0..windows).flat_map(within).filter(|start| start + len <= class.start + class.size).collect()
}

/// The entries that count, for each node.
pub struct Rules(Vec<Vec<Entry>>);

impl Rules {
    pub fn new(problem: &Problem) -> Self {
        let mut entries = vec![Vec::new(); problem.nodes().len()];
        for entry in problem.interference().iter() {
            let classes = (problem.node(entry.node).class, problem.node(entry.other).class);
            if entry.node != entry.other && !problem.are_disjoint(classes.0, classes.1) {
                entries[entry.node.index()].push(entry);
                entries[entry.other.index()].push(entry);
            }
        }
        Self(entries)
    }

    /// Whether a node shares no byte that it should not with those that have a position.
    pub fn allow(&self, positions: &[Option<u32>], node: NodeId) -> bool {
        self.0[node.index()].iter().all(|entry| match (positions[entry.node.index()], positions[entry.other.index()]) {
            (Some(own), Some(other)) if own.abs_diff(other) < 16 => {
                u32::from(entry.mask) << own.saturating_sub(other)
                    & u32::from(entry.other_mask) << other.saturating_sub(own)
                    == 0
            }
            _ => true,
        })
    }
}

pub fn forced(problem: &Problem) -> Vec<Option<u32>> {
    problem.nodes().iter().map(|node| node.forced).collect()
}

/// The same problem with no node forced.
pub fn freed(problem: &Problem) -> Problem {
    let mut freed = problem.clone();
    problem.node_ids().for_each(|node| freed.replace_node(node, Node { forced: None, ..*problem.node(node) }).unwrap());
    freed
}

/// Whether the `wanted` nodes can be placed around the forced ones, with the first class within `registers`.
pub fn can_place(problem: &Problem, wanted: impl Fn(NodeId) -> bool, registers: u32) -> bool {
    fn search(rules: &Rules, waiting: &[(NodeId, Vec<u32>)], positions: &mut [Option<u32>]) -> bool {
        let Some(((node, starts), rest)) = waiting.split_first() else { return true };
        let found = starts.iter().any(|&start| {
            positions[node.index()] = Some(start);
            rules.allow(positions, *node) && search(rules, rest, positions)
        });
        positions[node.index()] = None;
        found
    }
    let domain = |node: NodeId| {
        let (shape, mut starts) = (problem.node(node), starts(problem, node));
        let counts = shape.class == ClassId(0) && shape.len > 0;
        starts.retain(|start| {
            !counts
                || (start + shape.len - problem.class_of(node).start).div_ceil(problem.register_bytes()) <= registers
        });
        (node, starts)
    };
    let mut waiting: Vec<_> =
        problem.node_ids().filter(|&node| problem.node(node).needs_placing() && wanted(node)).map(domain).collect();
    waiting.sort_by_key(|(_, starts)| starts.len());
    search(&Rules::new(problem), &waiting, &mut forced(problem))
}
