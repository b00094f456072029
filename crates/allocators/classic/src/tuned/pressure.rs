//! How much room the nodes need at each point, against how much there is.

use std::ops::Range;

use regscope_ir::{Mask, Packing, RegClass, Type};
use regscope_lcra::NodeId;

use crate::allocation::Allocation;
use crate::{Def, Node, NodeKind, Nodes, Point};

/// One way of counting that no placement can beat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gauge {
    /// Live bytes.
    Bytes(RegClass),
    /// Where vectors are aligned, two three-lane values cannot share 16 bytes. This counts only the wide nodes, each
    /// rounded up to a power of two.
    Wide,
}

pub(super) struct Pressure {
    pub gauge: Gauge,
    /// At each point, what is needed less what is allowed.
    pub excess: Vec<i32>,
    pub room: i32,
}

impl Gauge {
    pub fn all(allocation: &Allocation) -> impl Iterator<Item = Self> + use<> {
        let target = allocation.job.program.target;
        let is_aligned = target.packing != Packing::Consecutive && target.general().max_align >= Type::VEC4_BYTES;
        let classes = target.budgeted_classes().map(|info| Self::Bytes(info.class));
        is_aligned.then_some(Self::Wide).into_iter().chain(classes)
    }

    /// Whether the nodes of a class take the room that it measures.
    #[inline]
    pub fn counts(self, class: RegClass) -> bool {
        class == self.class() || class.storage() == self.class()
    }

    pub fn class(self) -> RegClass {
        if let Self::Bytes(class) = self { class } else { RegClass::GENERAL }
    }

    #[inline]
    pub fn weigh(self, node: &Node, mask: Mask) -> i32 {
        let bytes = mask.count_ones();
        match self {
            _ if !self.counts(node.class) => 0,
            Self::Bytes(_) => bytes as i32,
            Self::Wide if node.is_wide() => (bytes & !7) as i32,
            Self::Wide if bytes > 8 && mask & mask.wrapping_add(mask & mask.wrapping_neg()) == 0 => 16,
            Self::Wide => {
                if bytes >= 8 {
                    8
                } else {
                    0
                }
            }
        }
    }
}

impl Pressure {
    pub fn new(allocation: &Allocation, gauge: Gauge) -> Self {
        let nodes = &allocation.nodes;
        let bytes = allocation.job.program.class_bytes(gauge.class(), allocation.job.budget) as i32;
        let mut excess = vec![0; 3 * allocation.timeline.order.len() + 1];
        let mut add = |from: Point, to: Point, weight: i32| {
            excess[from.0 as usize] += weight;
            excess[to.0 as usize] -= weight;
        };
        for node in allocation.current_nodes().filter(|&node| gauge.counts(nodes[node].class)) {
            if nodes[node].kind == NodeKind::Clobber {
                let (program, timeline) = (allocation.job.program, allocation.timeline);
                // What a `writeout` changes is left to the placement.
                let is_named = |def: &&Def| !timeline.instr(program, def.at.row()).clobbers.is_empty();
                let named = nodes.defs(node).iter().filter(is_named).filter(|_| nodes[node].fixed < Some(bytes as u32));
                named.for_each(|def| add(def.at, def.at.next(), gauge.weigh(&nodes[node], def.mask)));
                continue;
            }
            let live = nodes.live_segments(node);
            live.iter().for_each(|segment| add(segment.from, segment.to, gauge.weigh(&nodes[node], segment.mask)));
            for def in nodes.defs(node) {
                let held = nodes.live_mask(node, def.at);
                add(
                    def.at,
                    def.at.next(),
                    gauge.weigh(&nodes[node], held | def.mask) - gauge.weigh(&nodes[node], held),
                );
            }
        }
        // The last register of an odd budget may be too short for a wide node's rounding, and still hold it.
        let room = if gauge == Gauge::Wide && bytes % 16 == 12 { bytes + 4 } else { bytes };
        let mut level = -room;
        for excess in &mut excess {
            level += *excess;
            *excess = level;
        }
        Self { gauge, excess, room }
    }

    pub fn peak(&self) -> i32 {
        self.excess.iter().copied().max().unwrap_or(0)
    }

    /// The stretches of `within` over which a node weighs something, each with its weight.
    pub fn stretches<'a>(
        gauge: Gauge,
        nodes: &'a Nodes,
        node: NodeId,
        within: &'a Range<Point>,
    ) -> impl Iterator<Item = (Range<usize>, i32)> + 'a {
        let live = nodes.live_segments(node);
        let reaching = live[live.partition_point(|segment| segment.to <= within.start)..].iter();
        reaching.take_while(|segment| segment.from < within.end).map(move |segment| {
            let (from, to) = (segment.from.max(within.start), segment.to.min(within.end));
            (from.0 as usize..to.0 as usize, gauge.weigh(&nodes[node], segment.mask))
        })
    }

    /// Takes a node's weight off some points, or with a `sign` of 1 puts it back.
    pub fn shift(&mut self, nodes: &Nodes, node: NodeId, within: &Range<Point>, sign: i32) {
        for (points, weight) in Self::stretches(self.gauge, nodes, node, within) {
            self.excess[points].iter_mut().for_each(|excess| *excess += sign * weight);
        }
    }

    pub fn has_room_for(&self, nodes: &Nodes, node: NodeId, within: &Range<Point>) -> bool {
        let mut stretches = Self::stretches(self.gauge, nodes, node, within);
        stretches.all(|(points, weight)| weight == 0 || self.excess[points].iter().all(|excess| excess + weight <= 0))
    }
}
