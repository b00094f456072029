//! Writes out the program with its places, the loads and stores of the short intervals, and the copies of the phis.

use regscope_analysis::Groups;
use regscope_ir::{Access, BlockId, Cause, Code, InstrId, Line, Mask, Operand, Place, RegClass, ValueId, byte_span};
use regscope_pipeline::{CopySource, EdgeCopy, Emitter};
use regscope_trace::Sink;

use crate::operands::Site;
use crate::scan::Scan;
use crate::{Event, Interval, IntervalId, Tie};

struct Writer<'a> {
    scan: &'a Scan<'a>,
    emitter: Emitter<'a>,
    /// Those of the rows that are still to come.
    servers: std::slice::Iter<'a, Option<IntervalId>>,
}

pub(crate) fn code(scan: &Scan, sink: &mut impl Sink<Event>) -> Code {
    let (program, lifetimes) = (scan.job.program, scan.lifetimes);
    let mut emitter = Emitter::new(scan.job, program.instrs.len() + 2 * scan.spills.len(), lifetimes.servers.len());
    for (interval, start) in scan.intervals.iter().zip(&scan.starts) {
        if let Some(start) = start {
            emitter.note_use(start.class, start.byte as u32 + byte_span(interval.mask).end);
        }
    }
    let mut inputs = Vec::new();
    for to in program.block_ids() {
        for (_, phi) in program.phis(to) {
            let operands = phi.incoming.iter().zip(&phi.operands);
            inputs.extend(operands.map(|(from, operand)| (from.0, (to, &phi.results[0], operand))));
        }
    }
    let inputs = Groups::new(program.blocks.len(), inputs.iter().copied());
    let mut writer = Writer { scan, emitter, servers: lifetimes.servers.iter() };
    let (mut sites, mut copies) = (lifetimes.sites.iter().peekable(), Vec::new());
    for (from, block) in program.block_ids().zip(&program.blocks) {
        std::iter::from_fn(|| sites.next_if(|site| site.rows.start < block.instrs.end))
            .for_each(|site| writer.site(site));
        for edge in inputs.of(from.0).chunk_by(|one, other| one.0 == other.0) {
            let to = edge[0].0;
            copies.clear();
            edge.iter().for_each(|&(_, result, operand)| writer.phi_copies(to, result, operand, &mut copies));
            sink.emit(|| Event::Copies { from, to, copies: copies.clone() });
            writer.emitter.edge(to, &copies, &|take: &mut dyn FnMut(Place, Mask)| {
                for &(value, mask) in lifetimes.facts.liveness.live_in(to) {
                    scan.register(value).into_iter().for_each(|place| take(place, mask));
                }
            });
        }
        writer.emitter.end_block();
    }
    writer.emitter.finish()
}

impl Scan<'_> {
    /// Where a value is, unless it is spilled or never needs a place.
    fn register(&self, value: ValueId) -> Option<Place> {
        self.starts[self.lifetimes.wholes[value.index()]?.index()]
    }
}

impl Writer<'_> {
    /// Where a value is kept, and why a short interval has to fetch it from there.
    fn home(&mut self, value: ValueId) -> Option<(Place, Cause)> {
        match self.scan.spilled[value.index()] {
            Some(spill) => Some((self.emitter.slot(value), Cause::Spill(spill))),
            None => self.scan.register(value).map(|place| (place, Cause::Class)),
        }
    }

    fn site(&mut self, site: &Site) {
        let scan = self.scan;
        let shorts = site.shorts.clone().map(IntervalId).filter_map(|id| Some((&scan[id], scan.starts[id.index()]?)));
        for (&Interval { value, offset, loaded, .. }, start) in shorts.clone().filter(|(short, _)| short.loaded != 0) {
            let to = start.plus(-(offset as i32));
            if let (Some(instr), Some(spill)) = (scan.lifetimes.recipes[value.index()], scan.spilled[value.index()]) {
                self.emitter.push(Line::Recompute { instr, place: to, cause: Cause::Spill(spill) });
            } else if let Some((from, cause)) = self.home(value).filter(|&(from, _)| from != to) {
                self.emitter.push(Line::Move { to, from, mask: loaded, value: Some(value), cause });
            }
        }
        site.rows.clone().for_each(|row| self.instr(scan.order[row as usize]));
        for (short, start) in shorts.filter(|(short, _)| short.stored != 0) {
            let Tie { value, offset } = short.result();
            let from = start.plus(-(offset as i32));
            if let Some((to, cause)) = self.home(value).filter(|&(to, _)| to != from) {
                self.emitter.push(Line::Move { to, from, mask: short.stored, value: Some(value), cause });
            }
        }
    }

    fn instr(&mut self, id: InstrId) {
        let (scan, program) = (self.scan, self.scan.job.program);
        let instr = program.instr(id);
        let accesses = instr.results.iter().map(|result| (result, true)).chain(instr.reads().map(|read| (read, false)));
        let places = accesses.zip(program.needed_classes(instr)).zip(&mut self.servers).map(
            |(((access, is_result), class), server)| {
                let short = server.and_then(|id| Some((&scan[id], scan.starts[id.index()]?)));
                let own = short.map(|(short, start)| {
                    start.plus(-(if is_result { short.result().offset } else { short.offset } as i32))
                });
                // An access that touches no defined byte has no interval, and any register of the right class will do.
                let home = scan.register(access.value).filter(|home| class.is_none_or(|class| class == home.class));
                let ordinary = || -> RegClass { program.target.class_for(program.value(access.value).ty) };
                own.or(home).unwrap_or_else(|| Place { class: class.unwrap_or_else(ordinary), byte: 0 })
            },
        );
        if instr.results.first().is_some_and(|result| scan.lifetimes.recipes[result.value.index()].is_some()) {
            places.for_each(drop);
        } else {
            self.emitter.instr(id, places);
        }
    }

    fn phi_copies(&mut self, block: BlockId, result: &Access, operand: &Operand, copies: &mut Vec<EdgeCopy>) {
        let (program, facts, value) = (self.scan.job.program, &self.scan.lifetimes.facts, result.value);
        let mask = result.mask & facts.live_after(value, program.block(block).instrs.start);
        let Some((to, _)) = (mask != 0).then(|| self.home(value)).flatten() else { return };
        match operand {
            Operand::Value(read) => {
                if let Some((from, _)) = self.home(read.value) {
                    let copy = EdgeCopy { value, mask, to, from: CopySource::Place(from) };
                    copy.add_swizzled(program, read, facts.defined[read.value.index()], copies);
                }
            }
            &Operand::Literal(symbol) => copies.push(EdgeCopy { value, mask, to, from: CopySource::Literal(symbol) }),
            Operand::Undef | Operand::Indexed { .. } => {}
        }
    }
}
