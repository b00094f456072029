//! Verifies the evidence for a cause. A proof is followed, never searched for again.

use std::fmt;

use regscope_lcra::{Cases, ClassId, Crowd, Detour, Diagnosis, Mask, NodeId, Outcome, Problem, Proof, Reach};

use super::outcome::{Fault, check_positions, check_shape, shared_byte};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WitnessFault {
    Allocation(Fault),
    /// The witness names a node that does not exist, is never placed, or is named twice.
    BadNode(NodeId),
    CanShare(NodeId, NodeId),
    /// This node can do with fewer bytes than it is said to need.
    Overcounted(NodeId),
    EnoughRoom,
    /// The cases leave out an arrangement, or go on past the last.
    Incomplete,
    NotInTheWay(NodeId),
    WrongCause,
}

impl fmt::Display for WitnessFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Allocation(fault) => write!(f, "in the witness, {fault}"),
            Self::BadNode(node) => write!(f, "node {} cannot be part of the witness", node.0),
            Self::CanShare(one, other) => write!(f, "nodes {} and {} of the witness can share a byte", one.0, other.0),
            Self::Overcounted(node) => write!(f, "node {} needs less room than the witness says", node.0),
            Self::EnoughRoom => write!(f, "there is more room than the witness says"),
            Self::Incomplete => write!(f, "the witness does not cover every arrangement"),
            Self::NotInTheWay(node) => write!(f, "node {} was not in the way", node.0),
            Self::WrongCause => write!(f, "the witness does not show that cause"),
        }
    }
}

type Checked = Result<(), WitnessFault>;

fn require(holds: bool, fault: WitnessFault) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

/// The witness must hold, be of the kind that its cause calls for, and be about the class that failed in `outcome`.
pub fn check_diagnosis(problem: &Problem, outcome: &Outcome, diagnosis: &Diagnosis) -> Checked {
    let failed = outcome.failure.ok_or(WitnessFault::WrongCause)?.node();
    let is_forced = |node: &NodeId| problem.node(*node).forced.is_some();
    let is_foreign = |node: &NodeId| !is_forced(node) && problem.node(*node).class != problem.node(failed).class;
    let check_freed = |proof: &Proof| {
        check_proof(problem, Terms::FREED, proof)?;
        let is_own = |&node: &NodeId| problem.node(node).class == problem.node(failed).class;
        require(proof.nodes().iter().all(is_own), WitnessFault::WrongCause)
    };
    let nodes = diagnosis.nodes();
    let fits_cause = match diagnosis {
        Diagnosis::Pressure(crowd) => {
            check_overflow(problem, crowd)?;
            crowd.live_together && crowd.lanes == Crowd::ALL_LANES && !nodes.iter().any(is_foreign)
        }
        Diagnosis::Fragmentation(proof) => return check_freed(proof),
        Diagnosis::Constraint(proof, further) => {
            check_proof(problem, Terms::AS_GIVEN, proof)?;
            further.iter().try_for_each(check_freed)?;
            nodes.iter().any(|node| is_forced(node) || is_foreign(node))
        }
        Diagnosis::Order(detour) => return check_detour(problem, outcome, failed, detour),
        Diagnosis::Unknown => true,
    };
    require(fits_cause, WitnessFault::WrongCause)
}

/// Checks that the members keep apart, and need more than there is.
pub fn check_overflow(problem: &Problem, crowd: &Crowd) -> Checked {
    check_proof(problem, Terms::AS_GIVEN, &Proof::Crowd(crowd.clone()))
}

/// Checks an answer to "could the first class keep within `registers`?".
pub fn check_reach(problem: &Problem, registers: u32, reach: &Reach) -> Checked {
    let limit = u64::from(registers) * u64::from(problem.register_bytes());
    let is_above = |node: NodeId, position: Option<u32>| {
        let (shape, class) = (problem.node(node), problem.class_of(node));
        let offset = position.and_then(|position| position.checked_sub(class.start)).filter(|&at| at < class.size);
        let len = if shape.bound > problem.register_bytes() { shape.len } else { 1 };
        let end = offset.map(|offset| (u64::from(offset) + u64::from(len)).min(class.size.into()));
        shape.class == ClassId(0) && shape.len > 0 && end.is_some_and(|end| end > limit)
    };
    match reach {
        Reach::Possible(positions) => {
            let outcome = Outcome { positions: positions.clone(), failure: None, spill: None };
            super::check(problem, &outcome).map_err(WitnessFault::Allocation)?;
            require(!problem.node_ids().any(|node| is_above(node, positions[node.index()])), WitnessFault::WrongCause)
        }
        Reach::Impossible(proof) => check_proof(problem, Terms { limit: Some(limit), ..Terms::AS_GIVEN }, proof),
        Reach::Forced(node) => require(is_above(*node, problem.node(*node).forced), WitnessFault::BadNode(*node)),
        Reach::Unknown => Ok(()),
    }
}

/// Checks that the members keep apart and need what is said of them, whether or not there is room.
pub fn check_peak(problem: &Problem, crowd: &Crowd) -> Checked {
    Excerpt::new(problem, Terms::AS_GIVEN, &crowd.nodes())?.check_members(crowd)
}

/// How the question that a proof answers differs from the problem.
#[derive(Clone, Copy)]
struct Terms {
    /// Nodes of the first class that have a length must end within this many bytes of its start.
    limit: Option<u64>,
    /// Forced nodes may stand wherever their shapes allow.
    frees_forced: bool,
}

impl Terms {
    const AS_GIVEN: Self = Self { limit: None, frees_forced: false };
    const FREED: Self = Self { frees_forced: true, ..Self::AS_GIVEN };
}

fn check_proof(problem: &Problem, terms: Terms, proof: &Proof) -> Checked {
    let excerpt = Excerpt::new(problem, terms, &proof.nodes())?;
    match proof {
        Proof::Crowd(crowd) => {
            excerpt.check_members(crowd)?;
            let room = crowd.span.clone().filter(|&byte| is_counted(crowd, byte)).count() as u32;
            let need: u32 = crowd.members.iter().map(|member| member.bytes).sum();
            require(room == crowd.room && need > room, WitnessFault::EnoughRoom)
        }
        Proof::Cases(cases) => excerpt.check_cases(cases),
    }
}

fn check_detour(problem: &Problem, outcome: &Outcome, failed: NodeId, detour: &Detour) -> Checked {
    let Detour { positions, astray } = detour;
    check_positions(problem, positions).map_err(WitnessFault::Allocation)?;
    let is_left_out = |&node: &NodeId| {
        let shape = problem.node(node);
        shape.class == problem.node(failed).class && shape.align != 0 && positions[node.index()].is_none()
    };
    if let Some(node) = problem.node_ids().find(is_left_out) {
        return Err(WitnessFault::Allocation(Fault::Unplaced(node)));
    }
    let at = |node: NodeId| if node == failed { positions } else { &outcome.positions }[node.index()];
    let mut between = problem.interference().iter().filter(|entry| {
        (entry.node, entry.other) == (failed, *astray) || (entry.node, entry.other) == (*astray, failed)
    });
    let in_the_way = between.find_map(|entry| shared_byte(problem, entry, at(entry.node)?, at(entry.other)?));
    require(in_the_way.is_some(), WitnessFault::NotInTheWay(*astray))
}

fn is_counted(crowd: &Crowd, byte: u32) -> bool {
    crowd.span.contains(&byte) && crowd.lanes >> (byte % 16) & 1 == 1
}

/// Slides one mask past another. Bit `at` is set if they share a byte when the first stands at 16 and the second at `at`.
#[derive(Default)]
struct Slider {
    /// Nearly every question is the same as the one before.
    last: ((Mask, Mask), u32),
}

impl Slider {
    fn meetings(&mut self, masks: (Mask, Mask)) -> u32 {
        if self.last.0 != masks {
            let meets = |at: &u32| u64::from(masks.0) << 16 & u64::from(masks.1) << at != 0;
            self.last = (masks, (1..32).filter(meets).fold(0, |bits, at| bits | 1 << at));
        }
        self.last.1
    }
}

/// What the entries say of each pair of a witness's nodes.
struct Excerpt<'a> {
    problem: &'a Problem,
    terms: Terms,
    /// Each node's place in the witness, if it has one.
    ranks: Vec<Option<u32>>,
    /// For each rank and each lower one, where the lower breaks an entry, as [`Slider`] gives it.
    collisions: Vec<Vec<u32>>,
}

impl<'a> Excerpt<'a> {
    fn new(problem: &'a Problem, terms: Terms, nodes: &[NodeId]) -> Result<Self, WitnessFault> {
        let mut ranks = vec![None; problem.nodes().len()];
        for (&node, rank) in nodes.iter().zip(0..) {
            let shape = problem.nodes().get(node.index());
            let is_placed =
                shape.is_some_and(|shape| shape.align != 0 || shape.forced.is_some() && !terms.frees_forced);
            require(is_placed && ranks[node.index()].replace(rank).is_none(), WitnessFault::BadNode(node))?;
        }
        let mut collisions: Vec<_> = (0..nodes.len()).map(|rank| vec![0; rank]).collect();
        let mut slider = Slider::default();
        problem.interference().iter().for_each(|entry| {
            let (Some(own), Some(other)) = (ranks[entry.node.index()], ranks[entry.other.index()]) else { return };
            if own != other && !problem.are_disjoint(problem.node(entry.node).class, problem.node(entry.other).class) {
                let masks = if own > other { (entry.mask, entry.other_mask) } else { (entry.other_mask, entry.mask) };
                collisions[own.max(other) as usize][own.min(other) as usize] |= slider.meetings(masks);
            }
        });
        Ok(Self { problem, terms, ranks, collisions })
    }

    fn forced(&self, node: NodeId) -> Option<u32> {
        self.problem.node(node).forced.filter(|_| !self.terms.frees_forced)
    }

    /// The positions that a node may have, lowest first, of those within `margin` bytes of its first or its last.
    fn positions(&self, node: NodeId, margin: u32) -> Vec<u32> {
        let (shape, class) = (self.problem.node(node), self.problem.class_of(node));
        if let Some(position) = self.forced(node) {
            return vec![position];
        }
        let limit = self.terms.limit.filter(|_| shape.class == ClassId(0) && shape.len > 0);
        let limit = limit.map_or(u64::MAX, |limit| (limit + 1).saturating_sub(shape.len.into()));
        let end = limit.min(u64::from(class.size) + 1) as u32;
        let head = margin.min(end);
        let tail = end.saturating_sub(margin).max(head).next_multiple_of(shape.align);
        let offsets = [0..head, tail..end].into_iter().flat_map(|range| range.step_by(shape.align as usize));
        offsets.map(|offset| class.start + offset).filter(|&at| check_shape(self.problem, node, at).is_ok()).collect()
    }

    /// Whether an entry is broken when two different nodes of the witness stand at these positions.
    fn collide(&self, one: (NodeId, u32), other: (NodeId, u32)) -> bool {
        let [one, other] = [one, other].map(|(node, at)| (self.ranks[node.index()].unwrap_or(0) as usize, at));
        let ((higher, position), (lower, lower_position)) = (one.max(other), one.min(other));
        let at = (lower_position + 16).checked_sub(position).filter(|&at| at < 32);
        at.is_some_and(|at| self.collisions[higher][lower] >> at & 1 == 1)
    }

    /// The excerpt must be of the crowd's nodes, in their order.
    fn check_members(&self, crowd: &Crowd) -> Checked {
        // For each member, a bit for each remainder by 16 that its position can have.
        let mut remainders = Vec::new();
        for member in &crowd.members {
            // Positions and lanes repeat, so whatever happens in the middle of a class also happens near its ends.
            let positions =
                self.positions(member.node, 4 * self.problem.node(member.node).bound.clamp(16, Problem::MAX_BOUND));
            let covered = |position: u32| {
                (0..16).filter(|byte| member.mask >> byte & 1 == 1 && is_counted(crowd, position + byte)).count() as u32
            };
            require(positions.iter().all(|&at| covered(at) >= member.bytes), WitnessFault::Overcounted(member.node))?;
            remainders.push(positions.iter().fold(0u16, |bits, position| bits | 1 << (position % 16)));
        }
        let mut slider = Slider::default();
        for (index, one) in crowd.members.iter().enumerate() {
            for (other_index, other) in crowd.members[..index].iter().enumerate() {
                // `one` stands at 16, and these are the places at which `other` could share a byte with it.
                let unguarded = slider.meetings((one.mask, other.mask)) & !self.collisions[index][other_index];
                if unguarded == 0 {
                    continue;
                }
                let forced = self.forced(one.node).zip(self.forced(other.node));
                let can_share = match forced {
                    _ if crowd.live_together => true,
                    Some((own, theirs)) => {
                        (theirs + 16).checked_sub(own).is_some_and(|at| at < 32 && unguarded >> at & 1 == 1)
                    }
                    None => (1..32).any(|at| {
                        unguarded >> at & 1 == 1
                            && remainders[index].rotate_left(at % 16) & remainders[other_index] != 0
                    }),
                };
                require(!can_share, WitnessFault::CanShare(other.node, one.node))?;
            }
        }
        Ok(())
    }

    fn check_cases(&self, cases: &Cases) -> Checked {
        // Each node on the path, with its open positions from the highest down. It stands at the last.
        let mut path: Vec<(NodeId, Vec<u32>)> = Vec::new();
        for (index, &node) in cases.tree.iter().enumerate() {
            let is_new = cases.nodes.contains(&node) && path.iter().all(|(placed, _)| *placed != node);
            require(is_new, WitnessFault::BadNode(node))?;
            let mut open = self.positions(node, u32::MAX);
            for (placed, positions) in &path {
                let theirs = (*placed, positions[positions.len() - 1]);
                open.retain(|&position| !self.collide((node, position), theirs));
            }
            open.reverse();
            path.push((node, open));
            while path.pop_if(|(_, open)| open.is_empty()).is_some() {
                path.last_mut().map(|(_, open)| open.pop());
            }
            if path.is_empty() {
                return require(index + 1 == cases.tree.len(), WitnessFault::Incomplete);
            }
        }
        Err(WitnessFault::Incomplete)
    }
}
