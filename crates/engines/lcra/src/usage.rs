//! Why a solved problem uses the registers it does.

use crate::search::{Model, Pieces, Verdict, settle_afresh};
use crate::{Budget, ClassId, Crowd, Mask, NodeId, Problem, Proof};

/// Whether the first class could keep within some count of registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A position for each node. Other classes are where they were.
    Possible(Vec<Option<u32>>),
    Impossible(Proof),
    /// This node is forced into a higher register.
    Forced(NodeId),
    Unknown,
}

/// The most bytes of a class that were found to be live together.
pub fn peak(problem: &Problem, class: ClassId, mut budget: Budget) -> Crowd {
    let model = Model::of_classes(problem, 1 << class.0);
    let pieces = Pieces::around_busiest(&model);
    let nearby = budget.lend(budget.0 / 2, |budget| pieces.peak(&model, budget));
    pieces.heavier_elsewhere(&model, nearby.need(), &mut budget).unwrap_or(nearby)
}

/// Counts what must be kept apart among parts of nodes, for a caller that knows which are live at one moment.
///
/// That is nearly always all of them. But bytes that nothing has written yet are live, and interfere with nothing.
pub struct Census<'a> {
    model: Model<'a>,
    empty: Crowd,
}

impl<'a> Census<'a> {
    /// The room is the first `bytes` of the class. Only nodes of the first class may have positions beyond it.
    pub fn new(problem: &'a Problem, class: ClassId, bytes: u32) -> Self {
        let (mut model, start) = (Model::of_classes(problem, 1 << class.0), problem.classes()[class.index()].start);
        if class == ClassId(0) {
            model.limit(bytes / problem.register_bytes());
        }
        Self { model, empty: Crowd::empty(start..start + bytes, Crowd::ALL_LANES, true) }
    }

    /// The heaviest set of `parts` in which every pair interferes, or an empty one unless it needs more than `floor`.
    pub fn heaviest(&self, parts: &[(NodeId, Mask)], floor: u32, budget: &mut Budget) -> Crowd {
        let piece = |&(node, mask): &(NodeId, Mask)| Some((self.model.item_of(node)? as u32, mask));
        let mut pieces: Vec<_> = parts.iter().filter_map(piece).collect();
        pieces.sort_unstable();
        let edges: usize = pieces.iter().map(|&(item, _)| self.model.edges(item as usize).len()).sum();
        budget.spend(self.model.items.len() + edges);
        Pieces::of(&self.model, pieces).heaviest(&self.model, floor, self.empty.clone(), budget)
    }
}

/// Says what stands between a whole allocation and one in `registers` registers of the first class.
pub fn reach(problem: &Problem, positions: &[Option<u32>], registers: u32, budget: Budget) -> Reach {
    let forced = problem.node_ids().filter(|&node| problem.node(node).forced.is_some());
    let registers_with = |node: NodeId| (problem.registers_up_to(ClassId(0), node, problem.node(node).forced), node);
    match forced.map(registers_with).max() {
        Some((used, node)) if used > registers => Reach::Forced(node),
        _ => place_again(problem, positions, ClassId(0), registers, budget),
    }
}

/// Places one class anew among the others, which stay where they are. The first class keeps within `registers`.
pub fn place_again(
    problem: &Problem,
    positions: &[Option<u32>],
    class: ClassId,
    registers: u32,
    mut budget: Budget,
) -> Reach {
    let stays = |node: NodeId| problem.node(node).class != class;
    let fixed = |node: NodeId| if stays(node) { positions[node.index()] } else { problem.node(node).forced };
    let mut model = Model::new(problem, 1 << class.0, &fixed);
    model.limit(registers);
    match settle_afresh(&model, &mut budget) {
        Verdict::Placed(found, _) => {
            let mut positions = positions.to_vec();
            model.write(&found, &mut positions);
            Reach::Possible(positions)
        }
        Verdict::Impossible(proof)
            if !proof.nodes().iter().any(|&node| stays(node) && problem.node(node).needs_placing()) =>
        {
            Reach::Impossible(proof)
        }
        _ => Reach::Unknown,
    }
}
