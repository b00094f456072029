//! Proves equations between the program's values and the machine's bytes, by walking backwards.
//!
//! A step is a parallel assignment. An equation holds after it exactly when it holds before it with each assigned side
//! replaced by its source, so the walk is exact on every path, and it visits only where a value is live.

use std::ops::Range;

use regscope_ir::{Mask, RegClass, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bytes::shifted;

/// Something that has bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Store {
    Value(ValueId),
    /// A class that has bytes of its own, and is not another name for those of the first.
    Class(RegClass),
    /// A literal or a recomputable result: the same wherever it is made.
    Constant(u32),
    /// This result of the step at hand. It equals nothing older.
    Result(u32),
    /// Any bytes will do for it.
    Undefined,
    /// Bytes that nothing may rely on.
    Garbage,
}

/// A store from some byte on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Term(pub Store, pub i32);

/// For each `k` in `mask`, byte `k` of `left` is (or, as an assignment, becomes) byte `k` of `right`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Equation {
    pub left: Term,
    pub right: Term,
    pub mask: Mask,
}

impl Term {
    pub fn plus(self, bytes: i32) -> Self {
        Self(self.0, self.1.wrapping_add(bytes))
    }

    /// The keys under which writes to these bytes are filed: one for a value, one for each word of a file.
    fn keys(self, mask: Mask) -> impl Iterator<Item = u64> {
        let (space, keys) = match self.0 {
            Store::Value(value) => (0, value.0 as i32..value.0 as i32 + 1),
            Store::Class(class) if mask != 0 => {
                let word = |byte: u32| self.1.wrapping_add(byte as i32) >> 2;
                (1 + class.index() as u64, word(mask.trailing_zeros())..word(mask.ilog2()) + 1)
            }
            _ => (0, 0..0),
        };
        keys.map(move |key| space << 32 | u64::from(key as u32))
    }

    /// What the bytes `mask` were before `assignments`, in pieces that each come from one store.
    fn before(self, mut mask: Mask, assignments: &[Equation]) -> SmallVec<[(Self, Mask); 4]> {
        let mut pieces = SmallVec::new();
        for assignment in assignments.iter().filter(|assignment| assignment.left.0 == self.0) {
            let distance = self.1.wrapping_sub(assignment.left.1);
            let assigned = mask & shifted(assignment.mask, distance.wrapping_neg());
            if assigned != 0 {
                pieces.push((assignment.right.plus(distance), assigned));
                mask &= !assigned;
            }
        }
        pieces.extend((mask != 0).then_some((self, mask)));
        pieces
    }
}

/// A control-flow graph whose nodes hold steps. Node 0 is the entry.
#[derive(Default)]
pub(crate) struct Graph {
    /// Each with the index of the first assignment of its step.
    assignments: Vec<(Equation, u32)>,
    /// For each key, the assignments to it, in order.
    writes: FxHashMap<u64, Vec<u32>>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub assignments: Range<u32>,
    /// Those that the entry reaches.
    pub predecessors: Vec<u32>,
}

/// Just before an assignment of a node, or at its end.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub node: u32,
    pub before: u32,
}

impl Graph {
    pub fn end(&self) -> u32 {
        self.assignments.len() as u32
    }

    /// Adds an assignment to the step that starts at `step`.
    pub fn assign(&mut self, step: u32, left: Term, right: Term, mask: Mask) {
        let index = self.end();
        left.keys(mask).for_each(|key| self.writes.entry(key).or_default().push(index));
        self.assignments.push((Equation { left, right, mask }, step));
    }

    /// The start of the last step before `before` that may assign to a side of `equation`, and those assignments.
    fn last_step(&self, equation: Equation, before: u32, found: &mut Vec<Equation>) -> Option<u32> {
        let keys = equation.left.keys(equation.mask).chain(equation.right.keys(equation.mask));
        let earlier: SmallVec<[&[u32]; 6]> = keys
            .filter_map(|key| self.writes.get(&key))
            .map(|writes| &writes[..writes.partition_point(|&index| index < before)])
            .collect();
        let step = self.assignments[*earlier.iter().filter_map(|writes| writes.last()).max()? as usize].1;
        let in_step = earlier.iter().flat_map(|writes| writes.iter().rev().take_while(|&&index| index >= step));
        found.clear();
        found.extend(in_step.map(|&index| self.assignments[index as usize].0));
        Some(step)
    }
}

/// Remembers what it has proved, so each equation passes each point once.
pub(crate) struct Prover<'a> {
    graph: &'a Graph,
    /// A bit for each node and then for each assignment, in words of 64.
    visited: FxHashMap<(Equation, u32), u64>,
    pending: Vec<(Equation, Point)>,
}

impl<'a> Prover<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, visited: FxHashMap::default(), pending: Vec::new() }
    }

    /// Whether `goal`, a value on the left and a file on the right, holds at `point` on every path from the entry.
    pub fn holds(&mut self, goal: Equation, point: Point) -> bool {
        let mut assignments = Vec::new();
        // Most blocks that a value lives through leave it alone, so one search serves a run of them.
        let (mut searched, mut searched_before, mut step) = (goal, 0, None);
        self.pending.push((goal, point));
        while let Some((equation, Point { node, before })) = self.pending.pop() {
            if searched != equation || before > searched_before || step.is_some_and(|step| before <= step) {
                (searched, searched_before) = (equation, before);
                step = self.graph.last_step(equation, before, &mut assignments);
            }
            let facts = &self.graph.nodes[node as usize];
            match step.filter(|&step| step >= facts.assignments.start) {
                Some(step) if self.cross(equation, &assignments, Point { node, before: step }) => {}
                Some(_) => return false,
                // At the entry a value is undefined, so anything stands for it. A constant is not.
                None if node == 0 && matches!(equation.left.0, Store::Constant(_)) => return false,
                None if self.first_visit(equation, node) => {
                    let end = |&node: &u32| Point { node, before: self.graph.nodes[node as usize].assignments.end };
                    self.pending.extend(facts.predecessors.iter().map(|node| (equation, end(node))));
                }
                None => {}
            }
        }
        true
    }

    /// Takes an equation back over one step, piece by piece. False if the step refutes it.
    fn cross(&mut self, equation: Equation, assignments: &[Equation], point: Point) -> bool {
        let mut remaining: SmallVec<[Equation; 4]> = SmallVec::new();
        let lefts = equation.left.before(equation.mask, assignments);
        let pieces = lefts.iter().flat_map(|&(wanted, mask)| {
            equation.right.before(mask, assignments).into_iter().map(move |(held, mask)| (wanted, held, mask))
        });
        for (wanted, held, mask) in pieces {
            let right = match (wanted.0, held.0) {
                _ if wanted == held => continue,
                (Store::Undefined, _) => continue,
                (Store::Value(_), Store::Result(_) | Store::Garbage) => Term(Store::Garbage, 0),
                (Store::Value(_), _) | (Store::Constant(_), Store::Class(_)) => held.plus(-wanted.1),
                _ => return false,
            };
            let (left, mask) = (Term(wanted.0, 0), shifted(mask, wanted.1));
            match remaining.iter_mut().find(|other| other.left == left && other.right == right) {
                Some(other) => other.mask |= mask,
                None => remaining.push(Equation { left, right, mask }),
            }
        }
        for equation in remaining {
            if self.first_visit(equation, self.graph.nodes.len() as u32 + point.before) {
                self.pending.push((equation, point));
            }
        }
        true
    }

    fn first_visit(&mut self, equation: Equation, mark: u32) -> bool {
        let (word, bit) = (self.visited.entry((equation, mark / 64)).or_default(), 1 << (mark % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
