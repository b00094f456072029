//! Unrolls a loop if it can, and otherwise gives it phis.

use std::ops::Range;

use super::{Body, Data, Halt, Machine, Step, Value};
use crate::module::{FunctionId, Id, Instr, Module, Op, VariableId};
use crate::ssa::Mark;

/// Mesa's limits on unrolling: 32 trips, and 26 instructions for each of those.
const MOST_TRIPS: usize = 32;
const MOST_UNROLLED: usize = 26 * MOST_TRIPS;
/// A loop over a private array is worth more, since unrolling it keeps the array out of memory.
const MOST_UNROLLED_OVER_ARRAY: usize = 8 * MOST_UNROLLED;
/// Nested loops that fold away entirely make no instructions, and must still end.
const MOST_UNROLLING_STEPS: usize = 200_000;

/// Which variables a stretch of code may change.
pub struct Writes {
    /// For each pointer, the declaration or parameter that it was derived from.
    roots: Vec<Id>,
    /// The globals that some function other than the entry point writes.
    by_calls: Vec<Id>,
}

impl Writes {
    pub fn new(module: &Module, entry: FunctionId) -> Self {
        let mut writes = Self { roots: (0..module.id_count()).map(Id::new).collect(), by_calls: Vec::new() };
        for instr in module.prologue.iter().chain(module.functions.iter().flat_map(|function| &function.body)) {
            if let (Op::Index | Op::Copy, Some(base)) = (&instr.op, instr.args.first()) {
                writes.roots[instr.result.index()] = writes.roots[base.index()];
            }
        }
        let mut is_global = vec![false; module.id_count()];
        module.prologue.iter().for_each(|instr| is_global[instr.result.index()] = matches!(instr.op, Op::Declare(_)));
        let called = module.functions.iter().enumerate().filter(|&(index, _)| index != entry.index());
        let written = called.flat_map(|(_, function)| writes.direct(&function.body));
        writes.by_calls = written.filter(|root| std::mem::take(&mut is_global[root.index()])).collect();
        writes
    }

    fn direct(&self, instrs: &[Instr]) -> impl Iterator<Item = Id> {
        let pointers = instrs.iter().flat_map(|instr| match instr.op {
            Op::Store => instr.args.get(..1).unwrap_or_default(),
            Op::Call(_) | Op::Opaque(..) => &instr.args,
            _ => &[],
        });
        pointers.map(|pointer| self.roots[pointer.index()])
    }

    fn within(&self, instrs: &[Instr]) -> impl Iterator<Item = Id> {
        let calls = instrs.iter().any(|instr| matches!(instr.op, Op::Call(_)));
        self.direct(instrs).chain(self.by_calls.iter().copied().filter(move |_| calls))
    }
}

impl<'a> Machine<'a> {
    pub(super) fn run_loop(&mut self, body: Body<'a>, range: Range<usize>) -> Step {
        let (mark, variables, line) = (self.builder.mark(), self.variables.clone(), self.builder.line);
        let (step, depth, calls) = (self.steps, self.depth, self.calls.len());
        let is_nested = std::mem::replace(&mut self.is_unrolling, true);
        if !is_nested {
            self.tentative.clear();
        }
        let unrolled = self.unroll(body, range.clone(), &mark);
        self.is_unrolling = is_nested;
        match unrolled {
            Ok(true) => return Ok(()),
            Err(Halt::Refused(why)) => return Err(Halt::Refused(why)),
            // As in Mesa, a loop that keeps an inner loop is not unrolled.
            _ if is_nested => return Err(Halt::InnerLoop),
            _ => {}
        }
        self.builder.rewind(&mark);
        self.calls.truncate(calls);
        self.tentative.drain(..).for_each(|id| self.values[id.index()] = Value::Data(Data::default()));
        self.pending.retain(|_, edges| {
            edges.truncate(edges.partition_point(|edge| edge.step <= step));
            !edges.is_empty()
        });
        (self.variables, self.builder.line, self.depth, self.is_reached) = (variables, line, depth, true);
        self.keep_loop(body, range)
    }

    /// Runs trip after trip, and says whether the loop came to an end within the limits.
    fn unroll(&mut self, body: Body<'a>, range: Range<usize>, mark: &Mark) -> Step<bool> {
        let (steps, accesses) = (self.steps, self.private_array_accesses);
        for _ in 0..=MOST_TRIPS {
            let decided = self.decided_branches;
            self.run(body, range.clone())?;
            if !self.is_reached {
                return Ok(true);
            }
            let most = if self.private_array_accesses > accesses { MOST_UNROLLED_OVER_ARRAY } else { MOST_UNROLLED };
            let is_counted = self.decided_branches > decided;
            if !is_counted || self.builder.cost - mark.cost > most || self.steps - steps > MOST_UNROLLING_STEPS {
                break;
            }
        }
        Ok(false)
    }

    fn keep_loop(&mut self, body: Body<'a>, range: Range<usize>) -> Step {
        let (line, header) = (self.builder.line, self.builder.open_loop());
        let mut phis = Vec::new();
        for variable in self.changed_by(&body.instrs[range.clone()]) {
            let Some(mut lanes) = self.variables.get(variable).map(|lanes| lanes.to_vec()) else { continue };
            for piece in self.module.variables[variable.index()].ty.pieces() {
                let width = self.builder.width(piece.scalar);
                for start in piece.range().step_by(width) {
                    let span = start..piece.range().end.min(start + width);
                    let phi = self.builder.phi(self.held_as(variable, piece.scalar), &[lanes[span.clone()].into()]);
                    lanes[span.clone()].copy_from_slice(&phi);
                    phis.push((variable, span, phi));
                }
                self.name_piece(variable, piece.offset, &lanes[piece.range()]);
            }
            self.variables.set(variable, Some(lanes.into()));
        }
        self.run(body, range)?;
        if std::mem::take(&mut self.is_reached) {
            self.builder.line = line;
            self.builder.jump_back(header);
            for (variable, span, phi) in phis {
                self.builder.extend_phi(phi[0], self.variables.get(variable).map_or(&phi, |lanes| &lanes[span]));
            }
        }
        Ok(())
    }

    fn changed_by(&self, instrs: &[Instr]) -> Vec<VariableId> {
        let variable = |root: Id| match &self.values[root.index()] {
            Value::Pointer(place) => place.variable(),
            Value::Data(_) => None,
        };
        let mut variables: Vec<_> = self.writes.within(instrs).filter_map(variable).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }
}
