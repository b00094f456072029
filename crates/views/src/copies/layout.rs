//! Where the graph's nodes go: each cycle on a circle, trees growing outwards from it or rightwards from their root.

use std::f32::consts::{PI, TAU};

use regscope_scene::{Point, Rect, Size};

use super::graph::{Graph, PlaceId};

pub const NODE_RADIUS: f32 = 19.0;
/// From a node to its readers.
pub const DEPTH: f32 = 70.0;
/// Between neighbouring leaves.
const BREADTH: f32 = 50.0;
/// Leaves room for a scratch register in the middle.
const LEAST_RING: f32 = 62.0;
/// Up to this many nodes, a ring is evenly spaced however uneven its trees.
const EVEN_RING: usize = 8;
const PADDING: f32 = NODE_RADIUS + 12.0;
const TILE: f32 = 512.0;

/// A node's place on a ring. The arc of its copy comes from `source_angle`.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub radius: f32,
    pub angle: f32,
    pub source_angle: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub at: Point,
    pub seat: Option<Seat>,
    pub component: u32,
    /// The direction in which its tree grows.
    pub outwards: Point,
}

pub struct Layout {
    /// By place. Scratch registers have no position.
    pub nodes: Vec<Node>,
    pub size: Size,
    /// Each node's tile and then its place, sorted, so that a window's nodes are found without looking at the rest.
    tiles: Vec<((u32, u32), PlaceId)>,
}

/// The trees of a graph: all that is left when the edges of its cycles are taken away.
struct Forest {
    sources: Vec<Option<PlaceId>>,
    /// Every node that has a source and is not on a cycle, readers before their sources.
    branches: Vec<PlaceId>,
    on_cycle: Vec<bool>,
    /// How many leaves hang from each node.
    leaves: Vec<f32>,
}

impl Forest {
    fn new(graph: &Graph) -> Self {
        let count = graph.place_count();
        let (mut sources, mut readers) = (vec![None; count], vec![0u32; count]);
        for edge in graph.edges.iter().filter(|edge| edge.src != edge.dst) {
            sources[edge.dst.index()] = Some(edge.src);
            readers[edge.src.index()] += 1;
        }
        let mut ready: Vec<_> = (0..count).filter(|&place| readers[place] == 0).collect();
        let (mut branches, mut leaves) = (Vec::new(), vec![0.0f32; count]);
        while let Some(place) = ready.pop() {
            let Some(source) = sources[place].map(PlaceId::index) else { continue };
            branches.push(PlaceId::new(place));
            leaves[source] += leaves[place].max(1.0);
            readers[source] -= 1;
            if readers[source] == 0 {
                ready.push(source);
            }
        }
        Self { sources, branches, on_cycle: readers.iter().map(|&readers| readers > 0).collect(), leaves }
    }

    /// Seats the cycle through `first` around the origin, values going clockwise and the widest tree to the right.
    fn seat_ring(&self, first: PlaceId, component: u32, nodes: &mut [Node]) {
        let next = |place: &PlaceId| self.sources[place.index()].filter(|&source| source != first);
        let mut ring: Vec<_> = std::iter::successors(Some(first), next).map(PlaceId::index).collect();
        let widest = (0..ring.len()).max_by_key(|&seat| self.leaves[ring[seat]] as u32).unwrap_or(0);
        ring.rotate_left(widest);
        let is_even = ring.len() <= EVEN_RING;
        let share = |place: usize| if is_even { 1.0 } else { self.leaves[place].max(1.3) };
        let total: f64 = ring.iter().map(|&place| f64::from(share(place))).sum();
        // Each tree must stay inside its node's wedge.
        let half_wedge = Point::direction(PI / ring.len() as f32);
        let wedge_radius = self.leaves[ring[0]] * BREADTH / 2.0 * half_wedge.x / half_wedge.y - DEPTH;
        let radius = if is_even { wedge_radius.max(ring.len() as f32 * 10.5) } else { total as f32 * BREADTH / TAU };
        let (radius, mut passed) = (radius.max(LEAST_RING), 0.0);
        let angle = |passed: f64| -TAU * (passed / total) as f32;
        for (seat, &place) in ring.iter().enumerate() {
            let onward = passed + f64::from(share(place) + share(ring[(seat + 1) % ring.len()])) / 2.0;
            let seat = Seat { radius, angle: angle(passed), source_angle: angle(onward) };
            let outwards = Point::direction(seat.angle);
            nodes[place] = Node { at: outwards * radius, seat: Some(seat), component, outwards };
            passed = onward;
        }
    }

    /// Gives each leaf a lane of its own, and centres every other node on its leaves.
    fn grow(&self, nodes: &mut [Node]) {
        let mut used = vec![0.0f32; nodes.len()];
        for place in self.branches.iter().rev().map(|place| place.index()) {
            let source = self.sources[place].map_or(place, PlaceId::index);
            let (out, leaves) = (nodes[source].outwards, self.leaves[place].max(1.0));
            let lane = used[source] + (leaves - self.leaves[source]) / 2.0;
            let at = nodes[source].at + out * DEPTH + Point::new(-out.y, out.x) * (lane * BREADTH);
            nodes[place] = Node { at, seat: None, ..nodes[source] };
            used[source] += leaves;
        }
    }
}

impl Layout {
    /// Arranges the components in rows, so that the whole comes out as large as it can in `window`.
    pub fn new(graph: &Graph, window: Size) -> Self {
        let forest = Forest::new(graph);
        let places = || (0..graph.place_count()).map(PlaceId::new).filter(|&place| !graph.is_scratch(place));
        let (mut nodes, mut boxes) = (vec![Node::default(); graph.place_count()], Vec::new());
        for place in places() {
            let (index, component) = (place.index(), boxes.len() as u32);
            if forest.sources[index].is_none() {
                nodes[index] = Node { component, outwards: Point::direction(0.0), ..Node::default() };
            } else if forest.on_cycle[index] && nodes[index].seat.is_none() {
                forest.seat_ring(place, component, &mut nodes);
            } else {
                continue;
            }
            let arcs = nodes[index].seat.map_or(0.0, |seat| seat.radius + 10.0);
            boxes.push(Rect::around_circle(Point::default(), arcs));
        }
        forest.grow(&mut nodes);
        for place in places() {
            let Node { at, component, .. } = nodes[place.index()];
            let overhang = match graph.writer(place) {
                Some(copy) if graph.edge(copy).src == place => 18.0,
                _ if graph.is_constant(place) => (graph.longest_constant as f32 * 6.7 - 24.0).max(0.0),
                _ => 0.0,
            };
            let room = Rect::new(at.x - overhang, at.y, overhang, 0.0).inset(-PADDING);
            boxes[component as usize] = boxes[component as usize].union(room);
        }
        let (shifts, size) = best_packing(&boxes, window);
        nodes
            .iter_mut()
            .for_each(|node| node.at = node.at + shifts.get(node.component as usize).copied().unwrap_or_default());
        let mut tiles: Vec<_> = places().map(|place| (tile(nodes[place.index()].at), place)).collect();
        tiles.sort_unstable();
        Self { nodes, size, tiles }
    }

    /// The nodes whose centres are in `area`.
    pub fn within(&self, area: Rect) -> Vec<PlaceId> {
        let mut found = Vec::new();
        for row in (area.y / TILE) as u32..=(area.bottom() / TILE) as u32 {
            let y = (row as f32 + 0.5) * TILE;
            let (first, last) = (tile(Point::new(area.x, y)), tile(Point::new(area.right(), y)));
            let run = self.tiles[self.tiles.partition_point(|&(tile, _)| tile < first)..]
                .iter()
                .take_while(|&&(tile, _)| tile <= last);
            let places = run.map(|&(_, place)| place);
            found.extend(places.filter(|place| area.contains(self.nodes[place.index()].at)));
        }
        found
    }
}

/// The row and the column of the tile that holds a point.
fn tile(at: Point) -> (u32, u32) {
    ((at.y / TILE) as u32, (at.x / TILE) as u32)
}

fn best_packing(boxes: &[Rect], window: Size) -> (Vec<Point>, Size) {
    let shrinkage = |size: Size| (size.width / window.width).max(size.height / window.height);
    let area: f32 = boxes.iter().map(|room| room.width * room.height).sum();
    let snug = (area * window.width / window.height).sqrt();
    let mut best = pack(boxes, window.width);
    for stretch in [0.8, 1.0, 1.15, 1.3, 1.6, 2.0] {
        let other = pack(boxes, snug * stretch);
        if shrinkage(best.1) > 1.0 && shrinkage(other.1) < shrinkage(best.1) {
            best = other;
        }
    }
    best
}

/// Fills shelves of this width in order, stacking small boxes where they fit. Gives how far each box moves.
fn pack(boxes: &[Rect], width: f32) -> (Vec<Point>, Size) {
    let (mut shelf, mut stack, mut size) = (Rect::default(), Rect::default(), Size::default());
    let place = |room: &Rect| {
        if stack.bottom() + room.height > shelf.bottom() || stack.x + room.width > width {
            if stack.right() + room.width > width {
                (shelf, stack) = (Rect::new(0.0, shelf.bottom(), 0.0, 0.0), Rect::default());
            }
            stack = Rect::new(stack.right(), shelf.y, 0.0, 0.0);
        }
        let corner = Point::new(stack.x, stack.bottom());
        stack = Rect { width: stack.width.max(room.width), height: stack.height + room.height, ..stack };
        shelf = shelf.union(stack);
        size = Size::new(size.width.max(shelf.right()), shelf.bottom());
        corner - room.origin()
    };
    (boxes.iter().map(place).collect(), size)
}
