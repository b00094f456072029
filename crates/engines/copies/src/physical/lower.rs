use regscope_trace::Sink;
use rustc_hash::FxHashMap;

use super::cycle::{Cycle, Plan};
use super::{Error, Fault, File, Instr, Reg, RegCopy, Scratch, Source};
use crate::graph::CopyGraph;
use crate::{CopyId, Event, Opening, Role, Strategy};

/// Lowers parallel copies in time linear in their number. Keep one and reuse it: once warm it does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Lowerer {
    writers: FxHashMap<u64, CopyId>,
    graph: CopyGraph,
    leaves: Vec<CopyId>,
    /// For each copy, a finished copy that took its destination's old value elsewhere.
    fan_outs: Vec<Option<CopyId>>,
    cycle: Vec<CopyId>,
    instrs: Vec<Instr>,
}

impl Lowerer {
    /// A sequence of encodable instructions with the effect of doing all of `copies` at once.
    pub fn lower(
        &mut self,
        copies: &[RegCopy],
        scratch: &Scratch,
        strategy: Strategy,
        sink: &mut impl Sink<Event>,
    ) -> Result<&[Instr], Error> {
        self.instrs.clear();
        self.instrs.reserve(copies.len() + 1);
        self.build_graph(copies, scratch, sink)?;
        self.peel(copies, scratch, strategy, sink)?;
        for first in (0..copies.len()).map(CopyId::new) {
            if self.graph.is_pending(first) {
                self.graph.take_cycle(first, &mut self.cycle);
                let cycle = Cycle { copies, members: &self.cycle, scratch };
                let plan = match strategy {
                    Strategy::Classic => cycle.classic_plan(),
                    Strategy::Tuned => cycle.cheapest_plan(&self.fan_outs),
                };
                let plan = plan.ok_or_else(|| error(copies, first, cycle.shortage()))?;
                self.emit_cycle(copies, scratch, plan, sink)?;
            }
        }
        Ok(&self.instrs)
    }

    /// What the last call emitted, up to the failure if it had one.
    pub fn into_instrs(self) -> Vec<Instr> {
        self.instrs
    }

    fn build_graph(&mut self, copies: &[RegCopy], scratch: &Scratch, sink: &mut impl Sink<Event>) -> Result<(), Error> {
        self.graph.reset(copies.len());
        self.writers.clear();
        self.writers.reserve(copies.len());
        for (id, copy) in numbered(copies) {
            if self.writers.insert(copy.dst.key(), id).is_some() {
                return Err(error(copies, id, Fault::DuplicateDestination));
            }
        }
        let is_free =
            |reg: &Reg| reg.file == File::Gpr && scratch.gprs.contains(&reg.index) || scratch.spares.contains(reg);
        for (id, &RegCopy { dst, src }) in numbered(copies) {
            if let Some(reg) = Some(dst).filter(is_free).or(src.reg().filter(is_free)) {
                return Err(error(copies, id, Fault::ScratchInUse(reg)));
            }
            if dst.file.moves_from(src).is_none() {
                return Err(error(copies, id, Fault::Unencodable));
            }
            match src.reg().and_then(|reg| self.writers.get(&reg.key())) {
                Some(&writer) if writer == id => {
                    self.graph.finish(id);
                    sink.emit(|| Event::Dropped(id));
                }
                Some(&writer) => self.graph.link(id, writer),
                None => {}
            }
        }
        Ok(())
    }

    /// Emits every copy that is not on a cycle: last leaf first, each followed by the copies that it frees.
    fn peel(
        &mut self,
        copies: &[RegCopy],
        scratch: &Scratch,
        strategy: Strategy,
        sink: &mut impl Sink<Event>,
    ) -> Result<(), Error> {
        self.leaves.clear();
        self.leaves.extend((0..copies.len()).map(CopyId::new).filter(|&id| self.graph.is_ready(id)));
        if strategy == Strategy::Tuned {
            self.fan_outs.clear();
            self.fan_outs.resize(copies.len(), None);
        }
        let mut emitter = Emitter { copies, instrs: &mut self.instrs, relay: scratch.first_gpr(), sink };
        while let Some(id) = self.leaves.pop() {
            let RegCopy { dst, src } = copies[id.index()];
            emitter.transfer(dst, src, id, Role::Ready)?;
            if let (Strategy::Tuned, Some(writer)) = (strategy, self.graph.blocks(id)) {
                // The best second home of a value is one that its own file can read back directly, a GPR above all.
                let home = copies[writer.index()].dst.file;
                let rank = |reg: Reg| (!home.accepts(reg.into()), reg.file);
                let best = &mut self.fan_outs[writer.index()];
                if best.is_none_or(|best| rank(dst) < rank(copies[best.index()].dst)) {
                    *best = Some(id);
                }
            }
            self.leaves.extend(self.graph.finish(id));
        }
        Ok(())
    }

    fn emit_cycle(
        &mut self,
        copies: &[RegCopy],
        scratch: &Scratch,
        plan: Plan,
        sink: &mut impl Sink<Event>,
    ) -> Result<(), Error> {
        let length = self.cycle.len();
        let dst = |id: CopyId| copies[id.index()].dst;
        let Plan::Moves { start, holder, opening } = plan else {
            sink.emit(|| Event::Cycle { last: self.cycle[0], length: length as u32, opening: Opening::Swaps });
            for (position, &copy) in self.cycle.iter().enumerate().skip(1) {
                let role = if position + 1 == length { Role::LastSwap } else { Role::Swap };
                self.instrs.push(Instr::Swap(dst(copy), dst(self.cycle[(position + 1) % length])));
                sink.emit(|| Event::Emitted { copy, role });
            }
            return Ok(());
        };
        self.cycle.rotate_left(start);
        let last = self.cycle[length - 1];
        sink.emit(|| Event::Cycle { last, length: length as u32, opening });
        let mut emitter = Emitter { copies, instrs: &mut self.instrs, relay: scratch.relay_beside(holder), sink };
        if opening == Opening::Save {
            emitter.transfer(holder, copies[last.index()].src, last, Role::Save)?;
        }
        for &id in &self.cycle[..length - 1] {
            emitter.transfer(dst(id), copies[id.index()].src, id, Role::Ready)?;
        }
        emitter.transfer(dst(last), holder.into(), last, Role::Close)
    }
}

struct Emitter<'a, S> {
    copies: &'a [RegCopy],
    instrs: &'a mut Vec<Instr>,
    /// The GPR that carries a value between files that have no direct move.
    relay: Option<Reg>,
    sink: &'a mut S,
}

impl<S: Sink<Event>> Emitter<'_, S> {
    #[inline]
    fn transfer(&mut self, dst: Reg, mut src: Source, copy: CopyId, role: Role) -> Result<(), Error> {
        if !dst.file.accepts(src) {
            let relay = self.relay.ok_or_else(|| error(self.copies, copy, Fault::NeedsScratch))?;
            self.instrs.push(Instr::Copy(relay, src));
            self.sink.emit(|| Event::Emitted { copy, role: Role::Relay });
            src = relay.into();
        }
        self.instrs.push(Instr::Copy(dst, src));
        self.sink.emit(|| Event::Emitted { copy, role });
        Ok(())
    }
}

fn numbered(copies: &[RegCopy]) -> impl Iterator<Item = (CopyId, &RegCopy)> {
    (0..).map(CopyId).zip(copies)
}

fn error(copies: &[RegCopy], id: CopyId, fault: Fault) -> Error {
    Error { id, copy: copies[id.index()], fault }
}
