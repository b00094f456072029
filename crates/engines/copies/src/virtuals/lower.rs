use regscope_trace::Sink;
use rustc_hash::FxHashMap;

use super::error::validate;
use super::{
    Condition, Element, Error, Fault, Flag, FlagSource, Instr, Operand, Place, Problem, RegCopy, Region, Register,
    VirtualReg,
};
use crate::graph::CopyGraph;
use crate::{CopyId, Event, Opening, Role, Strategy};

/// The instructions, and the registers added for them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lowered {
    pub temps: Vec<Register>,
    pub instrs: Vec<Instr>,
}

/// Saves the flags that are read, orders the register copies, then rebuilds the flags. Linear in the copies.
pub fn lower(problem: &Problem, strategy: Strategy, sink: &mut impl Sink<Event>) -> Result<Lowered, Error> {
    let out = Lowered { temps: Vec::new(), instrs: Vec::with_capacity(problem.copies.len() + 1) };
    let mut pass = Pass { problem, tuned: strategy == Strategy::Tuned, graph: CopyGraph::default(), out, sink };
    pass.build_graph()?;
    let rebuilds = pass.save_flags()?;
    pass.peel();
    pass.open_cycles();
    for (copy, instr) in rebuilds {
        pass.emit(instr, copy, Role::FlagRebuild);
    }
    Ok(pass.out)
}

struct Pass<'a, S> {
    problem: &'a Problem,
    tuned: bool,
    graph: CopyGraph,
    out: Lowered,
    sink: &'a mut S,
}

impl<S: Sink<Event>> Pass<'_, S> {
    fn build_graph(&mut self) -> Result<(), Error> {
        let problem = self.problem;
        self.graph.reset(problem.copies.len());
        let mut writers = vec![None; problem.registers.len()];
        for id in self.ids() {
            let copy = self.copy(id);
            validate(problem, copy).map_err(|fault| Error::new(problem, id, fault))?;
            if writers[copy.dst.index()].replace(id).is_some() {
                return Err(Error::new(problem, id, Fault::DuplicateDestination));
            }
        }
        for id in self.ids() {
            let RegCopy { dst, src } = self.copy(id);
            let Place::Virtual(reg) = src.place else { continue };
            // One move reads all its lanes before it writes any, so a copy never waits for itself.
            if reg != dst {
                if let Some(writer) = writers[reg.index()] {
                    self.graph.link(id, writer);
                }
            } else if src == self.whole(dst) || self.tuned && self.same_lanes(dst, src, self.whole(dst)) {
                self.graph.finish(id);
                self.sink.emit(|| Event::Dropped(id));
            }
        }
        Ok(())
    }

    /// There is no move between flags, so each source becomes a register of zeros and ones, to be compared later.
    fn save_flags(&mut self) -> Result<Vec<(CopyId, Instr)>, Error> {
        let problem = self.problem;
        let mut rebuilds = Vec::with_capacity(problem.flag_copies.len());
        let mut writers = FxHashMap::<u64, CopyId>::default();
        let mut saved = FxHashMap::<u64, CopyId>::default();
        let mut sources = Vec::with_capacity(problem.flag_copies.len());
        for (id, copy) in (problem.copies.len()..).map(CopyId::new).zip(&problem.flag_copies) {
            if writers.insert(copy.dst.0.into(), id).is_some() {
                return Err(Error::new(problem, id, Fault::DuplicateDestination));
            }
            let src = match copy.src {
                FlagSource::Constant(value) => Some(self.immediate(value.into())),
                FlagSource::Condition(Condition { flag, inverted: false }) if flag == Flag::Virtual(copy.dst) => None,
                FlagSource::Condition(condition) => match self.tuned.then(|| saved.insert(key(condition), id)) {
                    Some(Some(earlier)) => sources[earlier.index() - problem.copies.len()],
                    _ => Some(self.save_flag(condition, id)),
                },
            };
            sources.push(src);
            match src {
                Some(src) => rebuilds.push((id, Instr::CmpNe { dst: copy.dst, src })),
                None => self.sink.emit(|| Event::Dropped(id)),
            }
        }
        Ok(rebuilds)
    }

    fn save_flag(&mut self, condition: Condition, copy: CopyId) -> Operand {
        let dst = self.temporary(Register::of(Element::U32, self.problem.simd));
        self.mov(dst, self.immediate(0), copy, Role::FlagClear);
        self.emit(Instr::Mov { dst, src: self.immediate(1), predicate: Some(condition) }, copy, Role::FlagSet);
        self.whole(dst)
    }

    /// Always emits the first ready copy, without searching for it: a move frees at most one copy, which is the first
    /// if the scan has passed it, and is otherwise met by the scan in its turn.
    fn peel(&mut self) {
        for scanned in self.ids() {
            let mut next = self.graph.is_ready(scanned).then_some(scanned);
            while let Some(id) = next {
                let RegCopy { dst, src } = self.copy(id);
                self.mov(dst, src, id, Role::Ready);
                next = self.graph.finish(id).filter(|&freed| freed < scanned);
            }
        }
    }

    fn open_cycles(&mut self) {
        let fan_outs = if self.tuned { self.fan_outs() } else { Vec::new() };
        let fan_out = |id: CopyId| fan_outs.get(id.index()).copied().flatten();
        let mut cycle = Vec::new();
        for first in self.ids() {
            if !self.graph.is_pending(first) {
                continue;
            }
            self.graph.take_cycle(first, &mut cycle);
            let closing = cycle.iter().position(|&id| fan_out(id).is_some()).unwrap_or(0);
            cycle.rotate_left(closing);
            let (last, length) = (cycle[0], cycle.len() as u32);
            let RegCopy { dst, src } = self.copy(last);
            let opening = fan_out(last).map_or(Opening::Save, Opening::FanOut);
            self.sink.emit(|| Event::Cycle { last, length, opening });
            let survivor = fan_out(last).and_then(|taken| self.read_back(last, taken)).unwrap_or_else(|| {
                let temporary = self.temporary(self.problem.registers[dst.index()]);
                self.mov(temporary, src, last, Role::Save);
                self.whole(temporary)
            });
            for &id in &cycle[1..] {
                self.mov(self.copy(id).dst, self.copy(id).src, id, Role::Ready);
            }
            self.mov(dst, survivor, last, Role::Close);
        }
    }

    /// For each copy on a cycle, a finished copy whose destination can stand in for its source.
    fn fan_outs(&self) -> Vec<Option<CopyId>> {
        let mut cycle_readers = vec![None; self.problem.copies.len()];
        for id in self.ids().filter(|&id| self.graph.is_pending(id)) {
            if let Some(writer) = self.graph.blocks(id) {
                cycle_readers[writer.index()] = Some(id);
            }
        }
        let mut fan_outs = vec![None; self.problem.copies.len()];
        for taken in self.ids().filter(|&id| !self.graph.is_pending(id)) {
            if let Some(reader) = self.graph.blocks(taken).and_then(|writer| cycle_readers[writer.index()])
                && self.read_back(reader, taken).is_some()
            {
                fan_outs[reader.index()].get_or_insert(taken);
            }
        }
        fan_outs
    }

    /// How `reader` can get its value from the destination of `taken`, a copy of the same register: either that copy
    /// made the very value wanted, or it is an unchanged copy of every element wanted.
    fn read_back(&self, reader: CopyId, taken: CopyId) -> Option<Operand> {
        let (wanted, RegCopy { dst: holder, src: held }) = (self.copy(reader).src, self.copy(taken));
        if self.same_lanes(holder, wanted, held) {
            return Some(self.whole(holder));
        }
        let unchanged = self.same_lanes(holder, held, Operand::plain(held.place, self.problem.simd));
        let covered = self.elements(holder, wanted.region).all(|index| index < self.problem.simd.into());
        (unchanged && covered).then_some(Operand { place: Place::Virtual(holder), ..wanted })
    }

    /// Whether two ways of reading one register, of the same type as `like`, give each lane the same value.
    fn same_lanes(&self, like: VirtualReg, a: Operand, b: Operand) -> bool {
        (a.neg, a.abs) == (b.neg, b.abs)
            && (a.region == b.region || self.elements(like, a.region).eq(self.elements(like, b.region)))
    }

    fn elements(&self, like: VirtualReg, region: Region) -> impl Iterator<Item = u64> + use<S> {
        region.elements(self.problem.registers[like.index()].element, self.problem.simd)
    }

    fn ids(&self) -> impl Iterator<Item = CopyId> + use<S> {
        (0..self.problem.copies.len()).map(CopyId::new)
    }

    fn copy(&self, id: CopyId) -> RegCopy {
        self.problem.copies[id.index()]
    }

    fn whole(&self, reg: VirtualReg) -> Operand {
        Operand::plain(Place::Virtual(reg), self.problem.simd)
    }

    fn immediate(&self, value: i64) -> Operand {
        Operand::plain(Place::Immediate(value), self.problem.simd)
    }

    fn temporary(&mut self, register: Register) -> VirtualReg {
        self.out.temps.push(register);
        VirtualReg::new(self.problem.registers.len() + self.out.temps.len() - 1)
    }

    fn mov(&mut self, dst: VirtualReg, src: Operand, copy: CopyId, role: Role) {
        self.emit(Instr::Mov { dst, src, predicate: None }, copy, role);
    }

    fn emit(&mut self, instr: Instr, copy: CopyId, role: Role) {
        self.out.instrs.push(instr);
        self.sink.emit(|| Event::Emitted { copy, role });
    }
}

fn key(Condition { flag, inverted }: Condition) -> u64 {
    let (index, physical) = match flag {
        Flag::Virtual(flag) => (flag.0, false),
        Flag::Physical(index) => (index, true),
    };
    u64::from(index) << 2 | u64::from(physical) << 1 | u64::from(inverted)
}
