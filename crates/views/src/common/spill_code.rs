//! The draft of a run that brings none: the program, and then the program with the lines that its `Code` adds.
//!
//! In that second round a value has a live range for each class that holds it, and none while it is only in memory. A
//! reload writes a range and a store reads one, so this follows from the same liveness analysis.

use std::ops::Range;

use regscope_analysis::Touches;
use regscope_ir::{
    Access, BlockId, Cause, ClassKind, Code, InstrId, Line, OpKind, Origin, Program, RegClass, Value, ValueId,
};
use rustc_hash::FxHashMap;

use super::draft::slot_name;
use super::{Added, Draft, DraftRow, Edge, LiveRange, NameAccess, RangeId, Rewrites, RowContent, SpillOp};

const WRITTEN: Range<u32> = 0..1;
const ALLOCATED: Range<u32> = 1..2;
const ALWAYS: Range<u32> = 0..2;

/// What the code does with each value.
struct SpillCode {
    /// For each instruction, where its accesses start in `classes`: its results, and then its reads.
    first_accesses: Vec<u32>,
    /// The class that each access is to. One that the code lacks has none.
    classes: Vec<Option<RegClass>>,
    /// The live ranges of the second round.
    ranges: FxHashMap<(ValueId, RegClass), RangeId>,
    /// By their lines in the code.
    added: FxHashMap<u32, Added>,
}

impl SpillCode {
    fn new(program: &Program) -> Self {
        let (mut first_accesses, mut total) = (Vec::with_capacity(program.instrs.len()), 0);
        for instr in &program.instrs {
            first_accesses.push(total as u32);
            total += instr.results.len() + instr.reads().count();
        }
        Self { first_accesses, classes: vec![None; total], ranges: FxHashMap::default(), added: FxHashMap::default() }
    }

    fn has_second_round(&self) -> bool {
        !self.added.is_empty() || self.classes.contains(&Some(RegClass::MEMORY))
    }

    /// `None` for memory.
    fn add_range(&mut self, program: &Program, value: ValueId, class: RegClass) -> Option<RangeId> {
        let next = RangeId::new(program.values.len() + self.ranges.len());
        (class != RegClass::MEMORY).then(|| *self.ranges.entry((value, class)).or_insert(next))
    }

    fn set_class(&mut self, program: &Program, (instr, position): (InstrId, usize), value: ValueId, class: RegClass) {
        self.classes[self.first_accesses[instr.index()] as usize + position] = Some(class);
        self.add_range(program, value, class);
    }

    fn class(&self, instr: InstrId, position: usize) -> Option<RegClass> {
        self.classes[self.first_accesses[instr.index()] as usize + position]
    }

    /// The live range that an access is to in the second round.
    fn range(&self, instr: InstrId, position: usize, access: &Access) -> Option<RangeId> {
        self.ranges.get(&(access.value, self.class(instr, position)?)).copied()
    }

    /// The copies of phis get no rows, and neither does a register that is only borrowed.
    fn read_line(&mut self, program: &Program, code: &Code, number: u32) -> Option<Added> {
        match code.lines[number as usize] {
            Line::Instr { instr: id, places } => {
                let accesses = program.instr(id).results.iter().chain(program.instr(id).reads());
                for (position, (access, place)) in accesses.zip(&code.places[places as usize..]).enumerate() {
                    self.set_class(program, (id, position), access.value, place.class);
                }
                None
            }
            Line::Move { to, from, mask, value: Some(value), cause } if cause != Cause::Phi => {
                let op = match [from, to].map(|place| self.add_range(program, value, place.class)) {
                    [Some(from), Some(to)] => SpillOp::Move { to, from },
                    [Some(from), None] => SpillOp::Store(from),
                    [None, to] => SpillOp::Reload(to?),
                };
                Some(Added { value, mask, op, cause })
            }
            Line::Recompute { instr, place, cause } => {
                let Access { value, mask, .. } = program.instr(instr).results[0];
                let op = SpillOp::Recompute(self.add_range(program, value, place.class)?, instr);
                Some(Added { value, mask, op, cause })
            }
            _ => None,
        }
    }

    fn read_edge(&mut self, program: &Program, edge: &Edge) {
        let phis: FxHashMap<_, _> = program.phis(edge.to).map(|(id, phi)| (phi.results[0].value, id)).collect();
        for (copy, &id) in edge.copies.iter().filter_map(|copy| Some((copy, phis.get(&copy.value)?))) {
            self.set_class(program, (id, 0), copy.value, copy.to.class);
            let read = phi_reads(program, id).find(|&(from, ..)| from == edge.from);
            if let Some(((_, position, read), place)) = read.zip(copy.from.place()) {
                self.set_class(program, (id, position), read.value, place.class);
            }
        }
    }
}

/// Each read of a phi: the block that it comes from, and its position among the phi's accesses.
pub(super) fn phi_reads(program: &Program, phi: InstrId) -> impl Iterator<Item = (BlockId, usize, &Access)> {
    let operands = program.instr(phi).incoming.iter().zip(&program.instr(phi).operands);
    let reads = operands.filter_map(|(&from, operand)| Some((from, operand.access()?)));
    reads.zip(1..).map(|((from, read), position)| (from, position, read))
}

impl Rewrites for SpillCode {
    fn added(&self, index: u32, _round: u32) -> Option<Added> {
        self.added.get(&index).copied()
    }

    /// All of a value's live ranges have its name, so the first will do for any.
    fn instr_text(&self, program: &Program, id: InstrId, round: u32, name: &NameAccess) -> String {
        let (instr, mut next) = (program.instr(id), 0);
        let labels =
            if instr.kind.is_terminator() { program.successor_names(program.block_of(id)) } else { Vec::new() };
        program.instr_text(instr, &labels, &mut |access| {
            let position = next;
            next += 1;
            if round > 0 && self.class(id, position) == Some(RegClass::MEMORY) {
                return slot_name(program, access.value);
            }
            name(RangeId::of(access.value), access, position < instr.results.len())
        })
    }
}

/// The class that a value lives in unless an operation needs it elsewhere.
fn home(program: &Program, value: &Value) -> RegClass {
    let target = program.target;
    let predicates = target.class_of(ClassKind::Predicate).filter(|_| target.is_predicate(value.ty));
    value.fixed.map(|place| place.class).or(value.class).or(predicates).unwrap_or(target.class_for(value.ty))
}

/// The values, and after them the second round's live ranges if there is one.
fn live_ranges(program: &Program, spill_code: &SpillCode) -> Vec<LiveRange> {
    let mut held: Vec<_> = spill_code.ranges.iter().map(|(&key, &range)| (range, key)).collect();
    held.sort_unstable();
    let mut homes: Vec<_> = program.values.iter().map(|value| home(program, value)).collect();
    let mut is_moved = vec![false; homes.len()];
    spill_code.added.values().for_each(|added| is_moved[added.value.index()] = true);
    // A value that never has to move is at home wherever the code has it, such as in a texture register.
    for &(_, (value, class)) in held.iter().filter(|(_, (value, _))| !is_moved[value.index()]) {
        homes[value.index()] = class;
    }
    let range = |value: ValueId, class, rounds| {
        let name = format!("%{}", program.value(value).name);
        LiveRange { name, value: Some(value), class, rounds, is_arriving: false }
    };
    let values = homes.into_iter().zip(0..).map(|(class, id)| range(ValueId(id), class, WRITTEN));
    let has_second = spill_code.has_second_round();
    values
        .chain(held.into_iter().filter(|_| has_second).map(|(_, (value, class))| range(value, class, ALLOCATED)))
        .collect()
}

struct Builder<'a> {
    program: &'a Program,
    /// Present if there is a second round.
    code: Option<&'a Code>,
    spill_code: &'a SpillCode,
    rows: Vec<DraftRow>,
    touches: Touches<RangeId>,
}

impl Draft {
    pub(super) fn of_code(program: &Program, order: &[InstrId], code: Option<&Code>, edges: &[Edge]) -> Self {
        let mut spill_code = SpillCode::new(program);
        if let Some(code) = code {
            for number in 0..code.lines.len() as u32 {
                let added = spill_code.read_line(program, code, number);
                spill_code.added.extend(added.map(|added| (number, added)));
            }
            edges.iter().for_each(|edge| spill_code.read_edge(program, edge));
        }
        let (ranges, code) = (live_ranges(program, &spill_code), code.filter(|_| spill_code.has_second_round()));
        let touches = Touches::new(ranges.len());
        let mut builder = Builder { program, code, spill_code: &spill_code, rows: Vec::new(), touches };
        builder.add_blocks(order);
        builder.touches.drop_undefined();
        let (Builder { rows, touches, .. }, rounds) = (builder, 1 + u32::from(code.is_some()));
        Self { rounds, ranges, rows, touches, open_registers: Vec::new(), rewrites: Box::new(spill_code) }
    }
}

impl Builder<'_> {
    fn add_blocks(&mut self, order: &[InstrId]) {
        let program = self.program;
        let mut lines_of = vec![None; program.instrs.len()];
        for (line, number) in self.code.iter().flat_map(|code| code.lines.iter().zip(0..)) {
            if let Line::Instr { instr, .. } = line {
                lines_of[instr.index()] = Some(number);
            }
        }
        let mut reads_at_ends = vec![Vec::new(); program.blocks.len()];
        for (phi, _) in program.block_ids().flat_map(|block| program.phis(block)) {
            phi_reads(program, phi)
                .for_each(|(from, position, read)| reads_at_ends[from.index()].push((phi, position, read)));
        }
        let [leaving, arriving] = self.spill_code_on_edges();
        for (block, reads) in program.block_ids().zip(reads_at_ends) {
            arriving[block.index()].iter().for_each(|added| self.touch_added(added));
            self.end_row(ALWAYS, RowContent::Label(block));
            let mut lines = self.code.map_or(0..0, |code| code.blocks[block.index()].lines.clone());
            for id in program.block(block).instr_ids().map(|id| order[id.index()]) {
                let line = lines_of[id.index()];
                if let Some(line) = line {
                    debug_assert!(lines.contains(&line), "the code keeps the scheduled order");
                    self.add_lines(std::mem::replace(&mut lines.start, line + 1)..line);
                }
                let is_kept = line.is_some() || program.instr(id).kind == OpKind::Phi;
                self.add_instr(id, if is_kept { ALWAYS } else { WRITTEN });
            }
            self.add_lines(lines);
            leaving[block.index()].iter().for_each(|added| self.touch_added(added));
            for (phi, position, read) in reads {
                self.ranges_of(phi, position, read).for_each(|range| self.touches.read(range, read.mask));
            }
            self.touches.end_block();
        }
    }

    /// An edge has no rows. So by block: the stores that count at its end, and what counts as written at its top.
    fn spill_code_on_edges(&self) -> [Vec<Vec<Added>>; 2] {
        let [mut leaving, mut arriving] = [(); 2].map(|()| vec![Vec::new(); self.program.blocks.len()]);
        for block in self.code.iter().flat_map(|code| &code.blocks) {
            let Origin::Edge { from, to } = block.origin else { continue };
            for &added in block.lines.clone().filter_map(|line| self.spill_code.added.get(&line)) {
                match added.op {
                    SpillOp::Store(_) => leaving[from.index()].push(added),
                    _ => arriving[to.index()].push(added),
                }
            }
        }
        [leaving, arriving]
    }

    /// The live ranges that an access is to, in either round.
    fn ranges_of(&self, instr: InstrId, position: usize, access: &Access) -> impl Iterator<Item = RangeId> + use<> {
        let second = self.code.and_then(|_| self.spill_code.range(instr, position, access));
        [RangeId::of(access.value)].into_iter().chain(second)
    }

    fn add_instr(&mut self, id: InstrId, rounds: Range<u32>) {
        let instr = self.program.instr(id);
        for (read, position) in instr.reads().zip(instr.results.len()..).filter(|_| instr.kind != OpKind::Phi) {
            self.ranges_of(id, position, read).for_each(|range| self.touches.read(range, read.mask));
        }
        let write = if instr.kind == OpKind::Undef { Touches::undefine } else { Touches::write };
        for (position, result) in instr.results.iter().enumerate() {
            self.ranges_of(id, position, result).for_each(|range| write(&mut self.touches, range, result.mask));
        }
        self.end_row(rounds, RowContent::Instr(id));
    }

    fn add_lines(&mut self, lines: Range<u32>) {
        let spill_code = self.spill_code;
        for (index, added) in lines.filter_map(|line| Some((line, spill_code.added.get(&line)?))) {
            let serves_previous = matches!(added.op, SpillOp::Store(_));
            self.touch_added(added);
            self.end_row(ALLOCATED, RowContent::Added { index, serves_previous });
        }
    }

    fn touch_added(&mut self, &Added { op, mask, .. }: &Added) {
        if let SpillOp::Store(from) | SpillOp::Move { from, .. } = op {
            self.touches.read(from, mask);
        }
        if let SpillOp::Reload(to) | SpillOp::Recompute(to, _) | SpillOp::Move { to, .. } = op {
            self.touches.write(to, mask);
        }
    }

    fn end_row(&mut self, rounds: Range<u32>, content: RowContent) {
        self.rows.push(DraftRow { rounds, content });
        self.touches.end_row();
    }
}
