use std::fmt;

use regscope_trace::index_type;

use crate::Interference;

index_type!(
    /// A value to be placed.
    pub NodeId
);
index_type!(
    /// A register class.
    pub ClassId
);

/// A span of the register file, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub name: String,
    pub start: u32,
    pub size: u32,
}

/// The shape of a value, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub class: ClassId,
    /// A power of two, or 0 for a node that is never solved.
    pub align: u32,
    /// A power of two: the node may not cross a multiple of it, counted from its class's start.
    pub bound: u32,
    pub len: u32,
    /// Negative when the node may not be spilled.
    pub spill_cost: i32,
    /// A preset position. It blocks others even if `align` is 0.
    pub forced: Option<u32>,
}

impl Node {
    /// Whether the solver has to find this node a position.
    pub fn needs_placing(&self) -> bool {
        self.align != 0 && self.forced.is_none()
    }

    /// Each start, counted from its class's, is below this if the node is to end within `usable` bytes.
    #[inline]
    pub(crate) fn start_limit(&self, usable: u32) -> u32 {
        if usable == 0 { 0 } else { (usable + 1).saturating_sub(self.len) }
    }

    /// How many starts the node has within each `bound`.
    pub fn modulus(&self) -> u32 {
        self.bound.saturating_sub(self.len).checked_div(self.align).map_or(0, |steps| steps + 1)
    }
}

/// A well-formed allocation problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    classes: Vec<Class>,
    /// For each class, a bit for every class whose nodes it never interferes with.
    disjoint: Vec<u64>,
    nodes: Vec<Node>,
    interference: Interference,
    register_bytes: u32,
    has_partial_bounds: bool,
}

impl Problem {
    pub const MAX_CLASSES: usize = 64;
    /// No class ends, and no node is forced, beyond this byte.
    pub const MAX_POSITION: u32 = 1 << 24;
    pub const MAX_BOUND: u32 = 1 << 12;

    /// `register_bytes` is the width of a register. It affects only how positions are named and registers counted.
    pub fn new(
        classes: Vec<Class>,
        disjoint_pairs: &[(ClassId, ClassId)],
        nodes: Vec<Node>,
        interference: Interference,
        register_bytes: u32,
    ) -> Result<Self, ProblemError> {
        if classes.len() > Self::MAX_CLASSES {
            return Err(ProblemError::TooManyClasses);
        }
        if !register_bytes.is_power_of_two() || register_bytes > Self::MAX_BOUND {
            return Err(ProblemError::RegisterBytes(register_bytes));
        }
        for (index, class) in classes.iter().enumerate() {
            validate_class(ClassId::new(index), class)?;
        }
        let mut disjoint = vec![0; classes.len()];
        for (pair, &(one, other)) in disjoint_pairs.iter().enumerate() {
            if one.max(other).index() >= classes.len() {
                return Err(ProblemError::DisjointClass { pair, class: one.max(other) });
            }
            disjoint[one.index()] |= 1 << other.0;
            disjoint[other.index()] |= 1 << one.0;
        }
        for (index, node) in nodes.iter().enumerate() {
            validate_node(NodeId::new(index), node, classes.len())?;
        }
        let mentioned =
            interference.others.iter().copied().max().max(interference.rows.iter().map(|row| row.node).max());
        if let Some(node) = mentioned.filter(|node| node.index() >= nodes.len()) {
            return Err(ProblemError::UnknownNode(node));
        }
        Ok(Self { classes, disjoint, nodes, interference, register_bytes, has_partial_bounds: false })
    }

    /// Mesa's solver gives a node only the whole multiples of its bound in its class. With partial bounds, a node may
    /// also stand in what is left at the end: a vec4 that may not cross 64 bytes then fits in a class of 20.
    pub fn with_partial_bounds(self, has_partial_bounds: bool) -> Self {
        Self { has_partial_bounds, ..self }
    }

    pub fn has_partial_bounds(&self) -> bool {
        self.has_partial_bounds
    }

    /// How many bytes from the start of its class a node with an alignment may use.
    #[inline]
    pub fn usable_bytes(&self, node: NodeId) -> u32 {
        let size = self.class_of(node).size;
        if self.has_partial_bounds { size } else { size & !(self.node(node).bound - 1) }
    }

    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline]
    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// Where the nodes stand before any is placed.
    pub fn forced_positions(&self) -> Vec<Option<u32>> {
        self.nodes.iter().map(|node| node.forced).collect()
    }

    pub fn class_of(&self, node: NodeId) -> &Class {
        &self.classes[self.node(node).class.index()]
    }

    pub fn interference(&self) -> &Interference {
        &self.interference
    }

    pub fn register_bytes(&self) -> u32 {
        self.register_bytes
    }

    #[inline]
    pub fn are_disjoint(&self, one: ClassId, other: ClassId) -> bool {
        self.disjoint[one.index()] >> other.0 & 1 == 1
    }

    #[inline]
    pub(crate) fn has_disjoint(&self, class: ClassId) -> bool {
        self.disjoint[class.index()] != 0
    }

    /// Each disjoint pair once, lower class first.
    pub fn disjoint_pairs(&self) -> Vec<(ClassId, ClassId)> {
        let count = self.classes.len() as u32;
        let pairs = (0..count).flat_map(|one| (one..count).map(move |other| (ClassId(one), ClassId(other))));
        pairs.filter(|&(one, other)| self.are_disjoint(one, other)).collect()
    }

    /// Whether an entry between these nodes counts: it does not within one node, or across disjoint classes.
    #[inline]
    pub fn can_interfere(&self, one: NodeId, other: NodeId) -> bool {
        one != other && !self.are_disjoint(self.node(one).class, self.node(other).class)
    }

    /// The same problem, without the entries that name no node of `class`.
    pub(crate) fn around_class(&self, class: ClassId) -> Self {
        let wanted: Vec<_> = self.nodes.iter().map(|node| node.class == class).collect();
        let (classes, disjoint, nodes) = (self.classes.clone(), self.disjoint.clone(), self.nodes.clone());
        Self { classes, disjoint, nodes, interference: self.interference.touching(&wanted), ..*self }
    }

    pub fn resize_class(&mut self, class: ClassId, size: u32) -> Result<(), ProblemError> {
        let resized = Class { size, ..self.classes[class.index()].clone() };
        validate_class(class, &resized)?;
        self.classes[class.index()] = resized;
        Ok(())
    }

    pub fn replace_node(&mut self, id: NodeId, node: Node) -> Result<(), ProblemError> {
        validate_node(id, &node, self.classes.len())?;
        self.nodes[id.index()] = node;
        Ok(())
    }

    /// The positions open to a node, in the order that first fit tries them.
    pub fn candidates(&self, node: NodeId) -> impl Iterator<Item = u32> + use<'_> {
        (0..self.candidate_count(node)).map(move |index| self.candidate(node, index))
    }

    pub fn candidate_count(&self, node: NodeId) -> u32 {
        let shape = self.node(node);
        if shape.align == 0 {
            return 0;
        }
        let usable = self.usable_bytes(node);
        let in_the_rest = shape.start_limit(usable % shape.bound).div_ceil(shape.align);
        usable / shape.bound * shape.modulus() + in_the_rest
    }

    /// The position that first fit tries after `index` others.
    pub fn candidate(&self, node: NodeId, index: u32) -> u32 {
        let shape = self.node(node);
        self.class_of(node).start + index / shape.modulus() * shape.bound + index % shape.modulus() * shape.align
    }

    /// How many registers of `class` these positions use: up to the highest that holds a node with a length.
    pub fn registers_used(&self, class: ClassId, positions: &[Option<u32>]) -> u32 {
        let counts =
            self.node_ids().zip(positions).map(|(node, &position)| self.registers_up_to(class, node, position));
        counts.max().unwrap_or(0)
    }

    /// How many registers of `class` there are up to the last that a node at `position` takes.
    pub(crate) fn registers_up_to(&self, class: ClassId, node: NodeId, position: Option<u32>) -> u32 {
        let (shape, &Class { start, size, .. }) = (self.node(node), self.class_of(node));
        let position = position.filter(|_| shape.class == class && shape.len > 0);
        let Some(offset) = position.and_then(|at| at.checked_sub(start)).filter(|&at| at < size) else { return 0 };
        // A node whose bound keeps it within one register counts by its start, as in Mesa, even if it is forced across two.
        let len = if shape.bound > self.register_bytes { shape.len } else { 1 };
        offset.saturating_add(len).min(size).div_ceil(self.register_bytes)
    }
}

fn validate_class(id: ClassId, class: &Class) -> Result<(), ProblemError> {
    let fits = class.start.checked_add(class.size).is_some_and(|end| end <= Problem::MAX_POSITION);
    if fits { Ok(()) } else { Err(ProblemError::ClassTooLarge(id)) }
}

fn validate_node(node: NodeId, shape: &Node, class_count: usize) -> Result<(), ProblemError> {
    let Node { class, align, bound, len, forced, .. } = *shape;
    Err(match () {
        _ if class.index() >= class_count => ProblemError::NodeClass { node, class },
        _ if forced.is_some_and(|position| position > Problem::MAX_POSITION) => ProblemError::ForcedTooFar { node },
        _ if align == 0 => return Ok(()),
        _ if !align.is_power_of_two() => ProblemError::Align { node, align },
        _ if !bound.is_power_of_two() || bound > Problem::MAX_BOUND => ProblemError::Bound { node, bound },
        _ if align > bound => ProblemError::AlignOverBound { node, align, bound },
        _ if len > bound => ProblemError::LenOverBound { node, len, bound },
        _ => return Ok(()),
    })
}

/// Why a problem is not well formed. The message leaves it to the caller to say where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemError {
    TooManyClasses,
    RegisterBytes(u32),
    ClassTooLarge(ClassId),
    DisjointClass { pair: usize, class: ClassId },
    UnknownNode(NodeId),
    NodeClass { node: NodeId, class: ClassId },
    ForcedTooFar { node: NodeId },
    Align { node: NodeId, align: u32 },
    Bound { node: NodeId, bound: u32 },
    AlignOverBound { node: NodeId, align: u32, bound: u32 },
    LenOverBound { node: NodeId, len: u32, bound: u32 },
}

impl ProblemError {
    /// The node whose shape is at fault.
    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::NodeClass { node, .. }
            | Self::ForcedTooFar { node }
            | Self::Align { node, .. }
            | Self::Bound { node, .. }
            | Self::AlignOverBound { node, .. }
            | Self::LenOverBound { node, .. } => Some(node),
            _ => None,
        }
    }
}

impl fmt::Display for ProblemError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (max_bound, max_position) = (Problem::MAX_BOUND, Problem::MAX_POSITION);
        match *self {
            Self::TooManyClasses => write!(f, "more classes than the limit of {}", Problem::MAX_CLASSES),
            Self::RegisterBytes(bytes) => {
                write!(f, "a register's width must be a power of two up to {max_bound} bytes, not {bytes}")
            }
            Self::ClassTooLarge(_) => write!(f, "the class ends past the limit of {max_position} bytes"),
            Self::DisjointClass { class, .. } | Self::NodeClass { class, .. } => {
                write!(f, "there is no class {}", class.0)
            }
            Self::UnknownNode(node) => write!(f, "there is no node {}", node.0),
            Self::ForcedTooFar { .. } => write!(f, "the forced position is past the limit of {max_position} bytes"),
            Self::Align { align, .. } => write!(f, "the alignment must be a power of two, not {align}"),
            Self::Bound { bound, .. } => write!(f, "the bound must be a power of two up to {max_bound}, not {bound}"),
            Self::AlignOverBound { align, bound, .. } => {
                write!(f, "alignment {align} exceeds the bound of {bound} bytes")
            }
            Self::LenOverBound { len, bound, .. } => write!(f, "length {len} exceeds the bound of {bound} bytes"),
        }
    }
}

impl std::error::Error for ProblemError {}
