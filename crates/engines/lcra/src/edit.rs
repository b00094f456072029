//! What-if edits to a problem and to how it is solved.

use std::cmp::Reverse;

use crate::{ClassId, Node, NodeId, Problem, Recipe};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Pin(NodeId, u32),
    Unpin(NodeId),
    /// Forbids its spill.
    Keep(NodeId),
    /// Takes them out. A problem has no program, so no reloads take their place.
    Spill(Vec<NodeId>),
    Cost(NodeId, i32),
    /// Places the first node just before the second, or before all others.
    Before(NodeId, Option<NodeId>),
    LargestFirst,
    /// Gives a class this many registers.
    Size(ClassId, u32),
    Tune,
}

/// Why an edit is illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It is spilled, or was never the solver's to place.
    NotPlaced(NodeId),
    OutsideClass(NodeId),
    Misaligned(NodeId),
    CrossesBound(NodeId),
    /// The second is forced onto bytes that the first would need.
    Collides(NodeId, NodeId),
    Pinned(NodeId),
    NotPinned(NodeId),
    Unspillable(NodeId),
    TooLarge(ClassId),
}

impl Edit {
    /// Says whether [`Edit::apply`] would succeed.
    pub fn allowed(&self, problem: &Problem) -> Result<(), Refusal> {
        let require = |holds: bool, refusal| if holds { Ok(()) } else { Err(refusal) };
        let is_solved = |node: NodeId| require(problem.node(node).align != 0, Refusal::NotPlaced(node));
        let is_free = |node: NodeId| {
            require(problem.node(node).forced.is_none(), Refusal::Pinned(node)).and_then(|()| is_solved(node))
        };
        match *self {
            Self::Pin(node, position) => {
                is_solved(node)?;
                let (shape, class) = (problem.node(node), problem.class_of(node));
                let usable = problem.usable_bytes(node);
                let offset = position.wrapping_sub(class.start);
                require(offset < usable + u32::from(shape.len == 0), Refusal::OutsideClass(node))?;
                require(offset % shape.align == 0, Refusal::Misaligned(node))?;
                require(offset % shape.bound + shape.len <= shape.bound, Refusal::CrossesBound(node))?;
                require(offset + shape.len <= usable, Refusal::OutsideClass(node))?;
                let in_the_way = problem.first_in_the_way(node, position, &|other| problem.node(other).forced);
                in_the_way.map_or(Ok(()), |other| Err(Refusal::Collides(node, other)))
            }
            Self::Unpin(node) => require(problem.node(node).forced.is_some(), Refusal::NotPinned(node)),
            Self::Keep(node) | Self::Cost(node, _) => is_solved(node),
            Self::Spill(ref nodes) => nodes.iter().try_for_each(|&node| {
                is_free(node)?;
                require(problem.node(node).spill_cost >= 0, Refusal::Unspillable(node))
            }),
            Self::Before(node, _) => is_free(node),
            Self::Size(class, registers) => {
                let room = Problem::MAX_POSITION - problem.classes()[class.index()].start;
                require(registers <= room / problem.register_bytes(), Refusal::TooLarge(class))
            }
            Self::LargestFirst | Self::Tune => Ok(()),
        }
    }

    pub fn apply(&self, problem: &mut Problem, recipe: &mut Recipe) -> Result<(), Refusal> {
        self.allowed(problem)?;
        let mut change = |node: NodeId, change: &dyn Fn(Node) -> Node| {
            problem.replace_node(node, change(*problem.node(node))).map_err(|_| Refusal::OutsideClass(node))
        };
        match *self {
            Self::Pin(node, position) => change(node, &|shape| Node { forced: Some(position), ..shape })?,
            Self::Unpin(node) => change(node, &|shape| Node { forced: None, ..shape })?,
            Self::Keep(node) => change(node, &|shape| Node { spill_cost: -1, ..shape })?,
            Self::Cost(node, spill_cost) => change(node, &|shape| Node { spill_cost, ..shape })?,
            Self::Spill(ref nodes) => {
                let mut gone = vec![false; problem.nodes().len()];
                for &node in nodes {
                    recipe.spilled.extend((!std::mem::replace(&mut gone[node.index()], true)).then_some(node));
                    problem.retire(node);
                }
                let left = problem.interference().iter().filter(|at| !gone[at.node.index()] && !gone[at.other.index()]);
                *problem = problem.with_parts(problem.nodes().to_vec(), left.collect());
            }
            Self::Before(node, next) if next != Some(node) => {
                recipe.order.retain(|&other| other != node);
                let index = recipe.order.iter().position(|&other| Some(other) == next);
                recipe.order.insert(index.unwrap_or(0), node);
            }
            Self::Before(..) => {}
            Self::LargestFirst => recipe.order.sort_by_key(|&node| Reverse(problem.node(node).len)),
            Self::Size(class, registers) => {
                let size = registers * problem.register_bytes();
                problem.resize_class(class, size).map_err(|_| Refusal::TooLarge(class))?;
            }
            Self::Tune => recipe.tuned = true,
        }
        Ok(())
    }
}
