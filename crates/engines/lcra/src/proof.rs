//! Evidence that some nodes cannot all be placed. Each kind can be verified without any search.

use std::ops::Range;

use crate::{Mask, NodeId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    Crowd(Crowd),
    Cases(Cases),
}

impl Proof {
    /// The nodes that the proof rests on, in index order.
    pub fn nodes(&self) -> Vec<NodeId> {
        match self {
            Self::Crowd(crowd) => crowd.nodes(),
            Self::Cases(cases) => cases.nodes.clone(),
        }
    }
}

/// Parts of nodes, no two of which can ever share a byte, and the room that they compete for.
///
/// Only some bytes of every 16 may be counted. Three vec3s fit in the 48 bytes of three registers with 12 to spare, yet
/// leave no place for a vec2: each covers both middle lanes wherever it stands, and a vec2 covers at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crowd {
    /// In index order.
    pub members: Vec<Member>,
    /// Byte `b` of the register file is counted when bit `b % 16` is set.
    pub lanes: Mask,
    /// The bytes of the register file in question, of which `room` are counted.
    pub span: Range<u32>,
    pub room: u32,
    /// The members interfere byte for byte. Otherwise it takes their alignment to keep some of them apart.
    pub live_together: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub node: NodeId,
    pub mask: Mask,
    /// The fewest counted bytes that `mask` covers, wherever the node stands.
    pub bytes: u32,
}

impl Crowd {
    pub const ALL_LANES: Mask = Mask::MAX;

    /// The room in some lanes of `span`, with nobody in it yet.
    pub fn empty(span: Range<u32>, lanes: Mask, live_together: bool) -> Self {
        let below = |end: u32| end / 16 * lanes.count_ones() + (lanes & ((1 << (end % 16)) - 1)).count_ones();
        Self { members: Vec::new(), lanes, room: below(span.end) - below(span.start), span, live_together }
    }

    pub fn nodes(&self) -> Vec<NodeId> {
        self.members.iter().map(|member| member.node).collect()
    }

    pub fn need(&self) -> u32 {
        self.members.iter().map(|member| member.bytes).sum()
    }

    /// How many bytes must go.
    pub fn excess(&self) -> u32 {
        self.need().saturating_sub(self.room)
    }
}

/// Every arrangement of a few nodes, each followed to a dead end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cases {
    /// In index order.
    pub nodes: Vec<NodeId>,
    /// A tree in preorder. An item names the next node to place, and is followed by one subtree for each position that
    /// the nodes above it leave open, lowest first. A node with no open position is a dead end.
    pub tree: Vec<NodeId>,
}
