//! A list of operations, and running it.

use std::sync::Arc;

use regscope_trace::Sink;

use crate::{Allocator, Conflict, Hardware, Opcode, Place, Probe, Reg, Request};

regscope_trace::index_type!(
    /// An operation of a script, and so also the allocation that it makes.
    pub OpId
);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub hardware: Hardware,
    /// The register count before the first operation.
    pub register_count: u32,
    pub ops: Vec<Op>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Allocate {
        request: Request,
        /// A `try_` form, which answers "none" where the plain form throws.
        attempt: bool,
        /// `alloc` as against `alloc_range`: the answer is one register and not a range of one.
        single: bool,
    },
    Claim(Place),
    Release(Place),
    /// Releases what an earlier operation took, if it took anything.
    ReleaseResult(OpId),
    SetRegisterCount(u32),
    CountAllocated,
    /// Replaces the whole state with that of a dump.
    Load(Arc<Allocator>),
    /// Changes nothing: it is there to have its sources checked for conflicts.
    Instruction(Box<Instruction>),
}

impl Op {
    pub fn request(&self) -> Option<Request> {
        if let Self::Allocate { request, .. } = *self { Some(request) } else { None }
    }
}

/// What an operation did: enough to replay it without searching.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Nothing,
    Took(Place),
    /// `taker` is the operation whose result was released, when it was released by name.
    Freed {
        place: Place,
        taker: Option<OpId>,
    },
    Refused,
    Resized(u32),
    Counted(u32),
    Loaded(Arc<Allocator>),
}

impl Outcome {
    pub fn taken(&self) -> Option<Place> {
        if let Self::Took(place) = *self { Some(place) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub sources: [Operand; 3],
}

/// The `len` registers from `first`, which counts from the start of an allocation or else from r0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub within: Option<OpId>,
    pub first: u32,
    pub len: u32,
}

impl Instruction {
    /// The registers that are read together, and their conflict. Sources of several registers advance in step, while
    /// one of a single register is read every time. A source whose allocation failed is `None`.
    pub fn reads(
        &self,
        hardware: Hardware,
        outcomes: &[Outcome],
    ) -> impl Iterator<Item = ([Option<Reg>; 3], Conflict)> {
        let rows = self.sources.iter().map(|source| source.len).max().unwrap_or(0);
        (0..rows).map(move |row| {
            let registers = self.sources.map(|source| {
                let start = match source.within {
                    Some(op) => outcomes.get(op.index())?.taken()?.registers().next()? as u32,
                    None => 0,
                };
                Some(Reg(start + source.first + row.min(source.len.saturating_sub(1))))
            });
            (registers, hardware.conflict(self.opcode, registers))
        })
    }
}

impl Allocator {
    /// Carries out one operation, given the outcomes of those before it.
    #[inline]
    pub fn perform(&mut self, op: &Op, earlier: &[Outcome], sink: &mut impl Sink<Probe>) -> Outcome {
        let outcome = match *op {
            Op::Allocate { request, .. } => self.find(request, sink).map_or(Outcome::Refused, Outcome::Took),
            Op::Claim(place) => Outcome::Took(place),
            Op::Release(place) => Outcome::Freed { place, taker: None },
            Op::ReleaseResult(taker) => match earlier.get(taker.index()).and_then(Outcome::taken) {
                Some(place) => Outcome::Freed { place, taker: Some(taker) },
                None => Outcome::Nothing,
            },
            Op::SetRegisterCount(count) => Outcome::Resized(count),
            Op::CountAllocated => Outcome::Counted(self.count_allocated()),
            Op::Load(ref dump) => Outcome::Loaded(Arc::clone(dump)),
            Op::Instruction(_) => Outcome::Nothing,
        };
        self.commit(&outcome);
        outcome
    }

    #[inline]
    pub(crate) fn commit(&mut self, outcome: &Outcome) {
        match *outcome {
            Outcome::Took(place) => self.claim(place),
            Outcome::Freed { place, .. } => self.release(place),
            Outcome::Resized(count) => self.set_register_count(count),
            Outcome::Loaded(ref dump) => self.clone_from(dump),
            Outcome::Nothing | Outcome::Refused | Outcome::Counted(_) => {}
        }
    }
}

impl Script {
    pub fn new(hardware: Hardware, ops: Vec<Op>) -> Self {
        Self { hardware, register_count: hardware.default_registers(), ops }
    }

    /// The state before the first operation.
    pub fn start(&self) -> Allocator {
        Allocator::with_registers(self.hardware, self.register_count)
    }

    /// Runs every operation on a fresh allocator, going on past failures, and returns its final state.
    ///
    /// `outcomes` is replaced with one entry for each operation. If it has room for them, the heap is not touched.
    pub fn run(&self, outcomes: &mut Vec<Outcome>, sink: &mut impl Sink<Probe>) -> Allocator {
        let mut allocator = self.start();
        outcomes.clear();
        outcomes.reserve(self.ops.len());
        for op in &self.ops {
            let outcome = allocator.perform(op, outcomes, sink);
            outcomes.push(outcome);
        }
        allocator
    }
}
