//! The draft of a run that brings none: the program, and then the program with the spill code that its `Code` has.
//!
//! In that second round a value is live only while it is in a register. A reload writes it and a store reads it, so this
//! follows from the same liveness analysis.

use std::ops::Range;

use regscope_analysis::Touches;
use regscope_ir::{
    Access, BlockId, Cause, ClassKind, Code, InstrId, Line, OpKind, Origin, Place, Program, RegClass, Value, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::slot_name;
use super::{Added, Draft, DraftRow, Edge, LiveRange, NameAccess, RangeId, Rewrites, RowContent, SpillOp};

const WRITTEN: Range<u32> = 0..1;
const SPILLED: Range<u32> = 1..2;
const ALWAYS: Range<u32> = 0..2;

struct SpillCode {
    values: u32,
    added: Vec<Added>,
    /// The accesses that are to a slot in the second round, each with whether it is a result.
    in_memory: FxHashSet<(InstrId, ValueId, bool)>,
}

impl SpillCode {
    fn range(&self, value: ValueId, round: u32) -> RangeId {
        RangeId(round * self.values + RangeId::of(value).0)
    }

    /// The copies of phis are not spill code, and a register that is only borrowed holds no known value.
    fn line(&self, program: &Program, line: &Line) -> Option<Added> {
        match *line {
            Line::Move { to, from, mask, value: Some(value), cause } if cause != Cause::Phi => {
                let range = self.range(value, 1);
                let op = match (is_slot(to), is_slot(from)) {
                    (true, false) => SpillOp::Store(range),
                    (false, true) => SpillOp::Reload(range),
                    (false, false) if cause != Cause::Class => SpillOp::Move { to: range, from: range },
                    _ => return None,
                };
                Some(Added { value, mask, op, cause })
            }
            Line::Recompute { instr, cause, .. } => {
                let Access { value, mask, .. } = program.instr(instr).results[0];
                Some(Added { value, mask, op: SpillOp::Recompute(self.range(value, 1), instr), cause })
            }
            _ => None,
        }
    }
}

impl Rewrites for SpillCode {
    fn added(&self, index: u32, _round: u32) -> Option<Added> {
        Some(self.added[index as usize])
    }

    fn instr_text(&self, program: &Program, id: InstrId, round: u32, name: &NameAccess) -> String {
        let (instr, mut position) = (program.instr(id), 0..);
        let labels =
            if instr.kind.is_terminator() { program.successor_names(program.block_of(id)) } else { Vec::new() };
        program.instr_text(instr, &labels, &mut |access| {
            let is_result = position.next() < Some(instr.results.len());
            if round > 0 && self.in_memory.contains(&(id, access.value, is_result)) {
                return slot_name(program, access.value);
            }
            name(self.range(access.value, round), access, is_result)
        })
    }
}

fn is_slot(place: Place) -> bool {
    place.class == RegClass::MEMORY
}

fn home(program: &Program, value: &Value) -> RegClass {
    let target = program.target;
    let predicates = target.class_of(ClassKind::Predicate).filter(|_| target.is_predicate(value.ty));
    value.fixed.map(|place| place.class).or(value.class).or(predicates).unwrap_or(target.class_for(value.ty))
}

struct Builder<'a> {
    program: &'a Program,
    /// Present if it has spill code.
    code: Option<&'a Code>,
    spill_code: SpillCode,
    rows: Vec<DraftRow>,
    touches: Touches<RangeId>,
}

impl Draft {
    pub(super) fn of_code(program: &Program, order: &[InstrId], code: Option<&Code>, edges: &[Edge]) -> Self {
        let values = program.values.len();
        let spill_code = SpillCode { values: values as u32, added: Vec::new(), in_memory: FxHashSet::default() };
        let code = code.filter(|code| {
            code.summary.traffic() > 0 || code.lines.iter().any(|line| spill_code.line(program, line).is_some())
        });
        let rounds = 1 + u32::from(code.is_some());
        let touches = Touches::new(rounds as usize * values);
        let mut builder = Builder { program, code, spill_code, rows: Vec::new(), touches };
        builder.find_slots(edges);
        builder.add_blocks(order);
        builder.touches.drop_undefined();
        let range = |round: u32, (value, id): (&Value, u32)| LiveRange {
            name: format!("%{}", value.name),
            value: Some(ValueId(id)),
            class: home(program, value),
            rounds: round..round + 1,
            is_arriving: false,
        };
        let of_round = |round| program.values.iter().zip(0..).map(move |value| range(round, value));
        let Builder { spill_code, rows, touches, .. } = builder;
        let ranges = (0..rounds).flat_map(of_round).collect();
        Self { rounds, ranges, rows, touches, open_registers: Vec::new(), rewrites: Box::new(spill_code) }
    }
}

impl Builder<'_> {
    fn find_slots(&mut self, edges: &[Edge]) {
        let (program, Some(code)) = (self.program, self.code) else { return };
        let in_memory = &mut self.spill_code.in_memory;
        for line in &code.lines {
            let Line::Instr { instr: id, places } = *line else { continue };
            let (instr, (results, reads)) = (program.instr(id), code.operands(program.instr(id), places));
            let results = instr.results.iter().zip(results).map(|access| (access, true));
            let accesses = results.chain(instr.reads().zip(reads).map(|access| (access, false)));
            let slots = accesses.filter(|&((_, &place), _)| is_slot(place));
            in_memory.extend(slots.map(|((access, _), is_result)| (id, access.value, is_result)));
        }
        for edge in edges {
            let phis: FxHashMap<_, _> = program.phis(edge.to).map(|(id, phi)| (phi.results[0].value, id)).collect();
            for (copy, &id) in edge.copies.iter().filter_map(|copy| Some((copy, phis.get(&copy.value)?))) {
                in_memory.extend(is_slot(copy.to).then_some((id, copy.value, true)));
                let operand = program.instr(id).operand_from(edge.from).and_then(|operand| operand.access());
                let is_from_slot = copy.from.place().is_some_and(is_slot);
                in_memory.extend(operand.filter(|_| is_from_slot).map(|operand| (id, operand.value, false)));
            }
        }
    }

    fn add_blocks(&mut self, order: &[InstrId]) {
        let program = self.program;
        let mut lines_of = vec![None; program.instrs.len()];
        for (line, number) in self.code.iter().flat_map(|code| code.lines.iter().zip(0..)) {
            if let Line::Instr { instr, .. } = line {
                lines_of[instr.index()] = Some(number);
            }
        }
        let mut phi_reads = vec![Vec::new(); program.blocks.len()];
        for (id, phi) in program.block_ids().flat_map(|block| program.phis(block)) {
            for (from, operand) in phi.incoming.iter().zip(&phi.operands) {
                phi_reads[from.index()].extend(operand.access().map(|&read| (id, read)));
            }
        }
        let (leaving, arriving) = self.spill_code_on_edges();
        for (block, phi_reads) in program.block_ids().zip(phi_reads) {
            arriving[block.index()].iter().for_each(|added| self.touch_added(added));
            self.end_row(ALWAYS, RowContent::Label(block));
            let mut lines = self.code.map_or(0..0, |code| code.blocks[block.index()].lines.clone());
            for id in program.block(block).instr_ids().map(|id| order[id.index()]) {
                let line = lines_of[id.index()];
                if let Some(line) = line {
                    debug_assert!(lines.contains(&line), "the code keeps the scheduled order");
                    self.add_lines(std::mem::replace(&mut lines.start, line + 1)..line);
                }
                self.add_instr(
                    id,
                    if line.is_some() || program.instr(id).kind == OpKind::Phi { ALWAYS } else { WRITTEN },
                );
            }
            self.add_lines(lines);
            leaving[block.index()].iter().for_each(|added| self.touch_added(added));
            for (phi, read) in phi_reads {
                self.ranges_of(phi, &read, false, ALWAYS).for_each(|range| self.touches.read(range, read.mask));
            }
            self.touches.end_block();
        }
    }

    /// An edge has no rows. So by block: the stores that count at its end, and what counts as written at its top.
    fn spill_code_on_edges(&self) -> (Vec<Vec<Added>>, Vec<Vec<Added>>) {
        let none = || vec![Vec::new(); self.program.blocks.len()];
        let (mut leaving, mut arriving) = (none(), none());
        for (code, block) in self.code.iter().flat_map(|code| code.blocks.iter().map(move |block| (code, block))) {
            let Origin::Edge { from, to }: Origin = block.origin else { continue };
            for added in code.lines_of(block).iter().filter_map(|line| self.spill_code.line(self.program, line)) {
                let (side, block): (_, BlockId) = match added.op {
                    SpillOp::Store(_) => (&mut leaving, from),
                    SpillOp::Reload(_) | SpillOp::Recompute(..) => (&mut arriving, to),
                    SpillOp::Move { .. } => continue,
                };
                side[block.index()].push(added);
            }
        }
        (leaving, arriving)
    }

    /// The live ranges that an access is to, in those of these rounds that exist.
    fn ranges_of(
        &self,
        instr: InstrId,
        access: &Access,
        is_result: bool,
        rounds: Range<u32>,
    ) -> impl Iterator<Item = RangeId> + use<> {
        let is_in_register = !self.spill_code.in_memory.contains(&(instr, access.value, is_result));
        let second = self.code.is_some() && rounds.contains(&1) && is_in_register;
        let range = |round| self.spill_code.range(access.value, round);
        [range(0)].into_iter().chain(second.then(|| range(1)))
    }

    fn add_instr(&mut self, id: InstrId, rounds: Range<u32>) {
        let instr = self.program.instr(id);
        for read in instr.reads().filter(|_| instr.kind != OpKind::Phi) {
            self.ranges_of(id, read, false, rounds.clone()).for_each(|range| self.touches.read(range, read.mask));
        }
        let write = if instr.kind == OpKind::Undef { Touches::undefine } else { Touches::write };
        for result in &instr.results {
            let ranges = self.ranges_of(id, result, true, rounds.clone());
            ranges.for_each(|range| write(&mut self.touches, range, result.mask));
        }
        self.end_row(rounds, RowContent::Instr(id));
    }

    fn add_lines(&mut self, lines: Range<u32>) {
        let Some(code) = self.code else { return };
        for line in lines.map(|line| &code.lines[line as usize]) {
            let Some(added) = self.spill_code.line(self.program, line) else { continue };
            let (index, serves_previous) = (self.spill_code.added.len() as u32, matches!(added.op, SpillOp::Store(_)));
            self.touch_added(&added);
            self.spill_code.added.push(added);
            self.end_row(SPILLED, RowContent::Added { index, serves_previous });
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
