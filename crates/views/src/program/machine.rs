//! The Run phase: a walk through the final code, and which value each register and slot holds along it.
//!
//! Nothing is known of the arithmetic, so the walk takes each block once, after one that leads to it.

use std::ops::Range;

use regscope_classic::Touches;
use regscope_ir::{
    Access, Block, BlockId, Code, Flow, InstrId, Line, Mask, OpKind, Origin, Place, Program, RegClass, TOY, ValueId,
    byte_span,
};
use regscope_trace::History;

use super::lives::Lives;
use super::steps::Edge;

/// Files are cut into chunks of this many bytes, whose liveness is found as if they were values.
const CHUNK: u32 = 16;

pub(super) struct Walk {
    /// The lines in the order walked, each with its block.
    pub lines: Vec<(u32, u32)>,
    /// The blocks that the entry reaches, each after a predecessor, with its part of `lines`.
    blocks: Vec<(u32, Range<u32>)>,
}

/// The code's blocks, in their own numbering, with no instructions yet.
fn skeleton(code: &Code) -> Program {
    let block = |block: &regscope_ir::CodeBlock| Block {
        name: String::new(),
        instrs: 0..0,
        successors: block.successors.iter().map(|&to| BlockId(to)).collect(),
    };
    Program { blocks: code.blocks.iter().map(block).collect(), ..Program::new(&TOY) }
}

impl Walk {
    pub fn new(code: &Code) -> Self {
        let (flow, mut lines, mut blocks) = (Flow::new(&skeleton(code)), Vec::new(), Vec::new());
        for &BlockId(block) in flow.postorder().iter().rev().filter(|&&block| flow.is_reachable(block)) {
            let start = lines.len() as u32;
            lines.extend(code.blocks[block as usize].lines.clone().map(|line| (line, block)));
            blocks.push((block, start..lines.len() as u32));
        }
        Self { lines, blocks }
    }
}

/// Some bytes of a file.
pub(super) type Spot = (Place, Mask);

/// The bytes that a line writes, each with the value that they then hold if it is known, and the bytes that it reads.
pub(super) fn traffic(program: &Program, code: &Code, line: &Line) -> (Vec<(Spot, Option<ValueId>)>, Vec<Spot>) {
    let result = |(result, &place): (&Access, &Place)| ((place, result.mask), Some(result.value));
    match *line {
        Line::Instr { instr, places } => {
            let instr = program.instr(instr);
            let (results, reads) = code.operands(instr, places);
            let writes = instr.results.iter().zip(results).filter(|_| instr.kind != OpKind::Undef).map(result);
            (writes.collect(), instr.reads().zip(reads).map(|(read, &place)| (place, read.mask)).collect())
        }
        Line::Recompute { instr, place, .. } => (vec![result((&program.instr(instr).results[0], &place))], Vec::new()),
        Line::Move { to, from, mask, value, .. } => (vec![((to, mask), value)], vec![(from, mask)]),
        Line::Swap { a, b, mask } => (vec![((a, mask), None), ((b, mask), None)], vec![(b, mask), (a, mask)]),
        Line::Literal { to, mask, value, .. } => (vec![((to, mask), Some(value))], Vec::new()),
        Line::Nop(_) => Default::default(),
    }
}

pub(super) struct Machine {
    /// For each file, its first byte in one numbering of them all; and then the end.
    starts: [u32; 9],
    /// For each file, how many of its bytes are ever written.
    extents: [u32; 8],
    /// The narrowest lane of the program. Bytes change hands this many at a time.
    pub grain: u32,
    /// For each grain, its holder at each point of the walk.
    holders: History<Option<ValueId>>,
    /// Of the chunks, with a row for each line, block by block.
    lives: Lives,
    first_rows: Vec<u32>,
}

impl Machine {
    pub fn new(program: &Program, code: &Code, walk: &Walk, edges: &[Edge]) -> Self {
        let (mut starts, mut extents) = ([0; 9], [0u32; 8]);
        for ((place, mask), _) in code.lines.iter().flat_map(|line| traffic(program, code, line).0) {
            let end = &mut extents[place.class.index()];
            *end = (*end).max((place.byte + byte_span(mask).end as i32).max(0) as u32);
        }
        (0..8).for_each(|class| starts[class + 1] = starts[class] + extents[class].next_multiple_of(CHUNK));
        let (chunks, graph) = (chunk_touches(program, code, &starts), skeleton(code));
        let flow = Flow::new(&graph);
        let live = chunks.liveness(&graph, &flow, &|_| true, &mut |_| {});
        let live_in = |block: BlockId| live.as_ref().map_or(&[][..], |live| live.live_in(block));
        let lives = Lives::settled(&chunks, &graph, live.as_ref());
        let first_rows = graph.block_ids().map(|block| chunks.rows_of(block).start).collect();
        let grain = program.values.iter().map(|value| value.ty.lane_bytes()).fold(4, u32::min);
        let mut machine = Self { starts, extents, grain, holders: History::default(), lives, first_rows };

        // Time 2n is the entry to the block of line n of the walk, and 2n + 1 is just after that line.
        let mut entries = vec![Vec::new(); code.blocks.len()];
        let mut arrives_from = vec![0; code.blocks.len()];
        for (block, lines) in &walk.blocks {
            let (facts, time) = (&code.blocks[*block as usize], 2 * lines.start);
            for (grain, holder) in std::mem::take(&mut entries[*block as usize]) {
                machine.hand_over(grain, time, holder);
            }
            let key = (BlockId(arrives_from[*block as usize]), BlockId(*block));
            let edge = edges.binary_search_by_key(&key, |edge| (edge.from, edge.to)).ok().filter(|_| *block != 0);
            for copy in edge.iter().flat_map(|&edge| &edges[edge].copies) {
                grains(&starts, grain, (copy.to, copy.mask))
                    .for_each(|at| machine.hand_over(at, time, Some(copy.value)));
            }
            for index in lines.clone() {
                machine.execute(traffic(program, code, &code.lines[walk.lines[index as usize].0 as usize]), index);
            }
            for &next in facts.successors.iter().filter(|&&next| !flow.is_back_edge(BlockId(*block), BlockId(next))) {
                let (Origin::Block(from) | Origin::Edge { from, .. }) = facts.origin;
                let live = live_in(BlockId(next)).iter().flat_map(|&(chunk, mask)| {
                    (0..CHUNK)
                        .filter(move |byte| mask >> byte & 1 == 1)
                        .map(move |byte| (chunk.0 * CHUNK + byte) / grain)
                });
                let mut state: Vec<_> = live.map(|at| (at as usize, machine.latest(at as usize))).collect();
                state.dedup();
                (entries[next as usize], arrives_from[next as usize]) = (state, from.0);
            }
        }
        machine
    }

    fn latest(&self, grain: usize) -> Option<ValueId> {
        self.holders.changes(grain).last()?.1
    }

    fn hand_over(&mut self, grain: usize, time: u32, holder: Option<ValueId>) {
        if self.latest(grain) != holder {
            self.holders.set(grain, time, holder);
        }
    }

    /// A write of no known value carries over the holders of the read in the same position.
    fn execute(&mut self, (writes, reads): (Vec<(Spot, Option<ValueId>)>, Vec<Spot>), index: u32) {
        let mut changes = Vec::new();
        for (position, &(spot, value)) in writes.iter().enumerate() {
            let mut sources = reads.get(position).into_iter().flat_map(|&read| grains(&self.starts, self.grain, read));
            for grain in grains(&self.starts, self.grain, spot) {
                changes.push((grain, value.or(sources.next().and_then(|source| self.latest(source)))));
            }
        }
        changes.into_iter().for_each(|(grain, holder)| self.hand_over(grain, 2 * index + 1, holder));
    }

    pub fn extent(&self, class: RegClass) -> u32 {
        self.extents[class.index()]
    }

    /// The holder of a byte just before line `index` of the walk, or just after it.
    pub fn holder(&self, place: Place, index: u32, is_after: bool) -> Option<ValueId> {
        let byte = address(&self.starts, place)?;
        *self.holders.at((byte / self.grain) as usize, 2 * index + u32::from(is_after))?
    }

    /// Whether a line of the code writes this byte, or leaves it to be read later.
    pub fn is_needed(&self, place: Place, code: &Code, (line, block): (u32, u32)) -> bool {
        let row = self.first_rows[block as usize] + line - code.blocks[block as usize].lines.start;
        address(&self.starts, place)
            .is_some_and(|at| self.lives.mask(ValueId(at / CHUNK), row) >> (at % CHUNK) & 1 == 1)
    }
}

fn address(starts: &[u32; 9], place: Place) -> Option<u32> {
    let address = starts[place.class.index()] + u32::try_from(place.byte).ok()?;
    (address < starts[place.class.index() + 1]).then_some(address)
}

fn addresses(starts: &[u32; 9], (place, mask): Spot) -> impl Iterator<Item = u32> {
    byte_span(mask)
        .filter(move |byte| mask >> byte & 1 == 1)
        .filter_map(move |byte| address(starts, place.plus(byte as i32)))
}

fn grains(starts: &[u32; 9], grain: u32, spot: Spot) -> impl Iterator<Item = usize> {
    addresses(starts, spot).filter(move |address| address % grain == 0).map(move |address| (address / grain) as usize)
}

/// What each line does to the chunks of the files.
fn chunk_touches(program: &Program, code: &Code, starts: &[u32; 9]) -> Touches {
    let mut touches = Touches::new((starts[8] / CHUNK) as usize);
    // A spot is no wider than a chunk, so it is in at most two.
    let chunks = |spot: Spot| {
        let first = addresses(starts, spot).next().map_or(0, |address| address / CHUNK);
        let bits = addresses(starts, spot).fold(0u32, |bits, address| bits | 1 << (address - first * CHUNK));
        [(ValueId(first), bits as Mask), (ValueId(first + 1), (bits >> CHUNK) as Mask)]
            .into_iter()
            .filter(|part| part.1 != 0)
    };
    for block in &code.blocks {
        for (writes, reads) in code.lines_of(block).iter().map(|line| traffic(program, code, line)) {
            reads.into_iter().flat_map(chunks).for_each(|(chunk, mask)| touches.read(chunk, mask));
            writes.into_iter().flat_map(|(spot, _)| chunks(spot)).for_each(|(chunk, mask)| touches.write(chunk, mask));
            touches.end_row();
        }
        touches.end_block();
    }
    touches.drop_undefined();
    touches
}

/// For each line, the instruction that it is or serves: a store serves the one before it, and the rest the one after.
pub(super) fn owners(code: &Code) -> Vec<Option<InstrId>> {
    let mut owners = vec![None; code.lines.len()];
    for block in &code.blocks {
        let (mut after, mut before) = (None, None);
        for index in block.lines.clone().rev().map(|index| index as usize) {
            if let Line::Instr { instr, .. } = code.lines[index] {
                after = Some(instr);
            }
            owners[index] = after;
        }
        for index in block.lines.clone().map(|index| index as usize) {
            match code.lines[index] {
                Line::Instr { instr, .. } => before = Some(instr),
                Line::Move { to: Place { class: RegClass::MEMORY, .. }, .. } => {
                    owners[index] = before.or(owners[index])
                }
                _ => owners[index] = owners[index].or(before),
            }
        }
    }
    owners
}
