//! Any round as a problem for the LCRA engine, its views and its diagnosis.

use regscope_ir::{ClassKind, Packing, Place, Program, RegClass};
use regscope_lcra::{Class, ClassId, Interference, Mask as ChunkMask, NodeId, Problem};

use crate::overlaps::Overlaps;
use crate::victims::twin;
use crate::{Compiled, Nodes};

/// The most entries that a problem may have.
const MOST_ENTRIES: usize = 20_000_000;

impl Compiled {
    /// How many registers were open in a round.
    pub fn registers_in(&self, round: u32) -> u32 {
        self.growth.iter().rfind(|&&(from, _)| from <= round).map_or(self.budget, |&(_, registers)| registers)
    }

    /// Where a file starts among a problem's positions: on Midgard where Mesa has it, and elsewhere out of reach.
    pub fn class_start(program: &Program, class: RegClass) -> u32 {
        match program.target.class(class) {
            Some(facts) if program.target.packing == Packing::Vec4 => facts.first_number * facts.register_bytes,
            Some(_) => class.storage().index() as u32 * 2048,
            None => 0,
        }
    }

    /// Where a node's value is when the node starts at `byte` of its file.
    pub fn place_of(&self, node: NodeId, byte: u32) -> Place {
        Place { class: self.nodes[node].class, byte: byte as i32 - i32::from(self.nodes[node].offset) }
    }

    /// The problem that a round faced, or `None` if it has more than 20 million entries, or a node too wide for
    /// LCRA's masks.
    ///
    /// Nodes keep their numbers and a class is numbered as its [`RegClass`]. Nodes that the round no longer has, or that
    /// need no place, have no alignment.
    pub fn problem(&self, program: &Program, round: u32) -> Option<Problem> {
        let known = self.nodes.list.partition_point(|node| node.rounds.start <= round);
        self.problem_among(program, round, &self.nodes.ids().take(known).collect::<Vec<_>>())
    }

    /// The part of that problem that is among some nodes. They are numbered as they are listed.
    pub fn problem_among(&self, program: &Program, round: u32, listed: &[NodeId]) -> Option<Problem> {
        self.nodes.problem(program, round, self.registers_in(round), listed)
    }
}

impl Nodes {
    /// Whether any other node, of any round, interferes with `node` on a timeline of `rows`.
    pub fn meets_any(&self, node: NodeId, rows: usize) -> bool {
        let (mut own, mut meets) = (Overlaps::new(rows, 0), false);
        own.insert(self, node);
        self.ids().filter(|&other| other != node).for_each(|other| own.around(self, other, |_, _, _| meets = true));
        meets
    }

    pub(crate) fn problem(&self, program: &Program, round: u32, registers: u32, listed: &[NodeId]) -> Option<Problem> {
        let (target, nodes) = (program.target, self);
        let is_in = |node: &NodeId| {
            nodes[*node].rounds.contains(&round) && (!nodes[*node].is_empty() || nodes[*node].fixed.is_some())
        };
        let members: Vec<NodeId> = listed.iter().copied().filter(is_in).collect();
        if members.iter().any(|&node| nodes[node].is_wide()) {
            return None;
        }
        let first = listed.iter().min().map_or(0, |node| node.index());
        let mut numbers = vec![NodeId(0); listed.iter().max().map_or(0, |node| node.index() + 1 - first)];
        listed.iter().zip(0..).for_each(|(node, number)| numbers[node.index() - first] = NodeId(number));
        let number = |node: NodeId| numbers[node.index() - first];
        let area = nodes.area(members.iter().copied());
        let rows = program.instrs.len();
        let mut overlaps = Overlaps::new(rows, (area / (3 * rows as u64).max(1)) as usize);
        members.iter().for_each(|&node| overlaps.insert(nodes, node));

        let absent =
            regscope_lcra::Node { class: ClassId(0), align: 0, bound: 0, len: 0, spill_cost: -1, forced: None };
        let mut shapes = vec![absent; listed.len()];
        let mut interference = Interference::default();
        // A value that is written again and again meets the same neighbours each time.
        let mut last_met = vec![None; listed.len()];
        for &node in &members {
            let class = nodes[node].class;
            let forced = nodes[node].fixed.map(|byte| byte + Compiled::class_start(program, class));
            shapes[number(node).index()] = regscope_lcra::Node { forced, ..nodes[node].for_lcra() };
            for def in nodes.defs(node) {
                overlaps.over(def.at, |other, mask| {
                    let meeting = Some((node, def.mask, mask));
                    let is_new = std::mem::replace(&mut last_met[number(other).index()], meeting) != meeting;
                    if is_new && other != node && twin(class) != Some(nodes[other].class.kind) {
                        interference.add(number(node), def.mask as ChunkMask, number(other), mask as ChunkMask);
                    }
                });
                if interference.len() > MOST_ENTRIES {
                    return None;
                }
            }
        }

        let last_class = target.classes.iter().map(|facts| facts.class.index()).max().unwrap_or(0);
        let class = |number: usize| match target.class_numbered(number) {
            Some(class) => Class {
                name: target.class_name(class).into(),
                start: Compiled::class_start(program, class),
                size: program.class_bytes(class, registers),
            },
            None => Class { name: "unused".into(), start: 0, size: 0 },
        };
        let classes = (0..=last_class).map(class).collect();
        let id = |kind| target.class_of(kind).map(|class| ClassId::new(class.index()));
        let disjoint = id(ClassKind::TextureOperands).zip(id(ClassKind::TextureResults));
        let problem = Problem::new(classes, disjoint.as_slice(), shapes, interference, target.general().register_bytes);
        Some(problem.ok()?.with_partial_bounds(target.packing != Packing::Vec4))
    }
}
