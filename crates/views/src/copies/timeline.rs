//! The steps of a run, indexed so that any register or copy can be read at any of them.

use regscope_copies::physical::{self, Reg};
use regscope_copies::virtuals::{self, Place};
use regscope_copies::{CopyId, Event, Opening, Role};
use regscope_trace::History;

use super::graph::{Graph, PlaceId, Value};
use super::{Code, Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Start,
    /// Every copy that changes nothing, in one step.
    Drop,
    Cycle {
        last: CopyId,
        length: u32,
        opening: Opening,
    },
    Instr {
        copy: CopyId,
        role: Role,
        dst: PlaceId,
        src: PlaceId,
    },
    /// The copy as written, whatever it destroys.
    Naive(CopyId),
    Shortage(CopyId),
    Done,
}

impl Act {
    pub fn copy(self) -> Option<CopyId> {
        match self {
            Self::Cycle { last: copy, .. } | Self::Instr { copy, .. } | Self::Naive(copy) | Self::Shortage(copy) => {
                Some(copy)
            }
            Self::Start | Self::Drop | Self::Done => None,
        }
    }

    /// The two registers, if this is a swap.
    pub fn swapped(self) -> Option<(PlaceId, PlaceId)> {
        match self {
            Self::Instr { role: Role::Swap | Role::LastSwap, dst, src, .. } => Some((dst, src)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Scratch that has not been written.
    Nothing,
    Zero,
    Value(Value),
    /// Part way through a swap.
    Xor(Value, Value),
}

pub struct Timeline {
    pub acts: Vec<Act>,
    /// How many instructions have run once each step has.
    pub emitted: Vec<u32>,
    pub dropped: Vec<CopyId>,
    /// The step that finishes each copy.
    done: Vec<u32>,
    contents: History<Content>,
    /// By copy: where its value has moved to.
    sources: History<PlaceId>,
    /// By place: how many other pending copies read it.
    reads: History<u32>,
}

impl Timeline {
    pub fn of(graph: &Graph, outcome: &Outcome) -> Self {
        let mut line = Self::start(graph);
        line.dropped.extend(outcome.events.iter().filter_map(|&event| match event {
            Event::Dropped(copy) => Some(copy),
            _ => None,
        }));
        if !line.dropped.is_empty() {
            line.push(Act::Drop);
            line.dropped.iter().for_each(|copy| line.done[copy.index()] = 1);
        }
        let (mut closing, rebuilds) = (CopyId(0), flag_rebuilds(graph, outcome));
        for &event in &outcome.events {
            match event {
                Event::Dropped(_) => {}
                Event::Cycle { last, length, opening } => {
                    line.push(Act::Cycle { last, length, opening });
                    closing = last;
                    if let Opening::FanOut(taken) = opening {
                        line.redirect(graph, last, graph.edge(taken).dst);
                    }
                }
                Event::Emitted { copy, role } => {
                    let (dst, src) = operands(graph, &outcome.code, line.emitted[line.now() as usize] as usize, copy);
                    line.push(Act::Instr { copy, role, dst, src });
                    line.execute(graph, copy, role, (dst, src), closing);
                    // One saved flag may serve several copies.
                    for &reader in rebuilds.get(dst.index()).filter(|_| role == Role::FlagSet).into_iter().flatten() {
                        line.redirect(graph, reader, dst);
                    }
                }
            }
        }
        line.push(outcome.shortage.map_or(Act::Done, |error| Act::Shortage(error.id)));
        line
    }

    /// The copies in written order: copy `n` is step `n + 1`.
    pub fn naive(graph: &Graph) -> Self {
        let mut line = Self::start(graph);
        for (copy, edge) in (0..).map(CopyId).zip(&graph.edges) {
            let got = line.value(graph, edge.src, line.now()).changed(edge.change);
            line.push(Act::Naive(copy));
            line.write(edge.dst, Content::Value(got));
            line.finish(graph, copy);
        }
        line.push(Act::Done);
        line
    }

    pub fn content(&self, graph: &Graph, place: PlaceId, step: u32) -> Content {
        let initial = if graph.is_scratch(place) { Content::Nothing } else { Content::Value(Value::of(place)) };
        self.contents.at(place.index(), step).copied().unwrap_or(initial)
    }

    /// What a place holds, for one that is known to hold a value.
    pub fn value(&self, graph: &Graph, place: PlaceId, step: u32) -> Value {
        if let Content::Value(value) = self.content(graph, place, step) { value } else { Value::of(place) }
    }

    /// Where a copy will find its value.
    pub fn source(&self, graph: &Graph, copy: CopyId, step: u32) -> PlaceId {
        self.sources.at(copy.index(), step).copied().unwrap_or(graph.edge(copy).src)
    }

    pub fn reads(&self, place: PlaceId, step: u32) -> u32 {
        self.reads.at(place.index(), step).copied().unwrap_or(0)
    }

    /// The step at which a place lost its last reader before step `written`, if it had one.
    pub fn freed_at(&self, place: PlaceId, written: u32) -> Option<u32> {
        self.reads.changes(place.index()).iter().rev().map(|&(step, _)| step).find(|&step| step < written)
    }

    pub fn is_done(&self, copy: CopyId, step: u32) -> bool {
        self.done[copy.index()] <= step
    }

    /// Before anything has run.
    pub fn start(graph: &Graph) -> Self {
        let mut line = Self {
            acts: vec![Act::Start],
            emitted: vec![0],
            dropped: Vec::new(),
            done: vec![u32::MAX; graph.edges.len()],
            contents: History::default(),
            sources: History::default(),
            reads: History::default(),
        };
        (0..).map(CopyId).zip(&graph.edges).for_each(|(copy, _)| line.count_read(graph, copy, 1));
        line
    }

    fn now(&self) -> u32 {
        self.acts.len() as u32 - 1
    }

    fn push(&mut self, act: Act) {
        self.emitted
            .push(self.emitted[self.now() as usize] + u32::from(matches!(act, Act::Instr { .. } | Act::Naive(_))));
        self.acts.push(act);
    }

    fn execute(&mut self, graph: &Graph, copy: CopyId, role: Role, (dst, src): (PlaceId, PlaceId), closing: CopyId) {
        let displaced = self.content(graph, dst, self.now());
        self.write(dst, if role == Role::FlagClear { Content::Zero } else { Content::Value(graph.edge(copy).goal()) });
        match role {
            Role::Relay | Role::FlagClear | Role::FlagSet => {}
            Role::Save => self.redirect(graph, copy, dst),
            Role::Ready | Role::Close | Role::FlagRebuild => self.finish(graph, copy),
            Role::Swap | Role::LastSwap => {
                self.write(src, displaced);
                self.finish(graph, copy);
                if role == Role::Swap { self.redirect(graph, closing, src) } else { self.finish(graph, closing) }
            }
        }
    }

    fn write(&mut self, place: PlaceId, content: Content) {
        self.contents.set(place.index(), self.now(), content);
    }

    fn finish(&mut self, graph: &Graph, copy: CopyId) {
        self.done[copy.index()] = self.now();
        self.count_read(graph, copy, -1);
    }

    fn redirect(&mut self, graph: &Graph, copy: CopyId, source: PlaceId) {
        self.count_read(graph, copy, -1);
        self.sources.set(copy.index(), self.now(), source);
        self.count_read(graph, copy, 1);
    }

    fn count_read(&mut self, graph: &Graph, copy: CopyId, change: i32) {
        let (now, source) = (self.now(), self.source(graph, copy, self.now()));
        if source != graph.edge(copy).dst {
            self.reads.set(source.index(), now, self.reads(source, now).saturating_add_signed(change));
        }
    }
}

/// By place: the flag copies that are rebuilt from it.
fn flag_rebuilds(graph: &Graph, outcome: &Outcome) -> Vec<Vec<CopyId>> {
    let mut rebuilds = Vec::new();
    // The rebuilds end both the events and the code.
    for (index, &event) in (0..outcome.code.count()).rev().zip(outcome.events.iter().rev()) {
        let Event::Emitted { copy, role: Role::FlagRebuild } = event else { break };
        rebuilds.resize(graph.place_count(), Vec::new());
        rebuilds[operands(graph, &outcome.code, index, copy).1.index()].push(copy);
    }
    rebuilds
}

/// The places that an instruction writes and reads. A constant or a predicate counts as the copy's own source.
fn operands(graph: &Graph, code: &Code, index: usize, copy: CopyId) -> (PlaceId, PlaceId) {
    let register =
        |operand: virtuals::Operand| if let Place::Virtual(reg) = operand.place { Some(reg.0.into()) } else { None };
    let (dst, src) = match code {
        Code::Physical(instrs) => match instrs[index] {
            physical::Instr::Copy(dst, src) => (Some(dst.key()), src.reg().map(Reg::key)),
            physical::Instr::Swap(x, y) => (Some(x.key()), Some(y.key())),
        },
        Code::Virtual { lowered, .. } => match lowered.instrs[index] {
            virtuals::Instr::Mov { dst, src, .. } => (Some(dst.0.into()), register(src)),
            virtuals::Instr::CmpNe { src, .. } => (None, register(src)),
        },
    };
    let (edge, find) = (graph.edge(copy), |key: Option<u64>| graph.find(key?));
    (find(dst).unwrap_or(edge.dst), find(src).unwrap_or(edge.src))
}
