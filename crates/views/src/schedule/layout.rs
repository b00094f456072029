//! Places the dependency graph in layers, once for the run.

use regscope_import::schedule::NamedBlock;
use regscope_schedule::{Edge, Edges, Id, PerInstr};

/// Positions across a layer are in these parts of a node's pitch.
pub const PARTS: i32 = 8;
/// The most letters of a node's name that set the width of all nodes.
const LONGEST_LABEL: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub layer: u32,
    pub across: i32,
    pub is_critical: bool,
    /// Its place in the order in which the depth walk finishes.
    pub finished: u32,
}

pub struct Layout {
    pub nodes: PerInstr<Node>,
    /// Each from left to right.
    pub layers: Vec<Vec<Id>>,
    /// The position of the rightmost node.
    pub breadth: i32,
    pub label_letters: usize,
    pub dropped: Vec<Id>,
}

impl Layout {
    pub fn new(input: &NamedBlock) -> Self {
        let graph = &input.graph;
        let mut nodes = PerInstr::filled(Node::default(), graph.count());
        for (&id, finished) in graph.finished.iter().zip(0..) {
            nodes[id].finished = finished;
            nodes[id].layer = graph.sources[id].iter().map(|edge| nodes[edge.instr].layer + 1).max().unwrap_or(0);
        }
        // Sinking each node to just above its first reader keeps edges short.
        for &id in graph.finished.iter().rev() {
            nodes[id].layer =
                graph.consumers[id].iter().map(|edge| nodes[edge.instr].layer - 1).min().unwrap_or(nodes[id].layer);
        }
        let mut layers = vec![Vec::new(); nodes.0.iter().map(|node| node.layer as usize + 1).max().unwrap_or(0)];
        graph.finished.iter().for_each(|&id| layers[nodes[id].layer as usize].push(id));
        let deepest_source = |&id: &Id| {
            let reach = |edge: &&Edge| graph.depth[edge.instr].map(|depth| depth + u32::from(edge.delay));
            graph.sources[id].iter().rev().max_by_key(reach).map(|edge| edge.instr)
        };
        std::iter::successors(graph.pending.list.first().copied(), deepest_source)
            .for_each(|id| nodes[id].is_critical = true);

        for layer in layers.iter_mut().rev() {
            arrange(layer, &mut nodes, &[&graph.consumers]);
        }
        layers.iter_mut().for_each(|layer| arrange(layer, &mut nodes, &[&graph.sources, &graph.consumers]));
        let letters = |&id: &Id| input.name(id).chars().count();
        Self {
            breadth: graph.finished.iter().map(|&id| nodes[id].across).max().unwrap_or(0),
            label_letters: graph.finished.iter().map(letters).max().unwrap_or(0).min(LONGEST_LABEL),
            dropped: (0..graph.count()).map(Id::new).filter(|&id| graph.depth[id].is_none()).collect(),
            nodes,
            layers,
        }
    }
}

/// Puts each node of a layer as near as it can to the mean of its neighbours, with a node's pitch between any two. A
/// layer starts no more than two nodes in, so that a long graph cannot drift sideways.
fn arrange(layer: &mut Vec<Id>, nodes: &mut PerInstr<Node>, neighbours: &[&Edges]) {
    let wish = |id: Id| {
        let across = neighbours.iter().flat_map(|edges| &edges[id]).map(|edge| i64::from(nodes[edge.instr].across));
        let (sum, count) = across.fold((0, 0), |(sum, count), across| (sum + across, count + 1));
        sum.checked_div(count).map_or(i32::MAX, |mean| mean as i32)
    };
    let wishes: Vec<i32> = layer.iter().map(|&id| wish(id)).collect();
    let mut order: Vec<usize> = (0..layer.len()).collect();
    order.sort_by_key(|&member| wishes[member] as u32);
    let (mut next, mut pushed) = (0, 0);
    let mut places = Vec::with_capacity(order.len());
    for &member in &order {
        let wish = Some(wishes[member]).filter(|&wish| wish != i32::MAX).unwrap_or(next);
        let place = wish.clamp(next, next + 2 * PARTS);
        (next, pushed) = (place + PARTS, pushed + i64::from(place - wish));
        places.push(place);
    }
    let shift = ((pushed / order.len().max(1) as i64) as i32).clamp(0, places.first().copied().unwrap_or(0));
    *layer = order.iter().map(|&member| layer[member]).collect();
    layer.iter().zip(places).for_each(|(&id, place)| nodes[id].across = place - shift);
}
