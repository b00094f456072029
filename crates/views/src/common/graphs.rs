//! The two pictures that a program shares with the labs: a block's dependencies, and an edge's parallel copy.

use std::cell::RefCell;

use regscope_copies::physical::{self, File, Reg, RegCopy, Scratch, Source};
use regscope_import::schedule::{Label, NamedBlock};
use regscope_ir::{BlockId, InstrId, Operand, Place, RegClass, byte_span, bytes_of};
use regscope_pipeline::EdgeCopy;
use regscope_pipeline::scheduler_input;
use regscope_scene::Pen;
use regscope_schedule::{Graph, Kind};

use super::{Edge, Moment, Run, Step};
use crate::copies::CopyGraph;
use crate::schedule::DependencyGraph;

/// The last of each kind that was drawn.
#[derive(Default)]
pub(super) struct Graphs {
    dependencies: RefCell<Option<(BlockId, Option<DependencyGraph>)>>,
    copies: RefCell<Option<(u32, CopyGraph)>>,
}

impl Graphs {
    pub fn draw_dependencies(&self, moment: &Moment, pen: &mut Pen) {
        let step = nearest(moment, &|step| matches!(step, Step::Schedule(_)));
        let (run, mut kept) = (moment.run, self.dependencies.borrow_mut());
        let block = run.scheduled_block(step.unwrap_or(0));
        kept.take_if(|(known, _)| *known != block);
        match &kept.get_or_insert_with(|| (block, run.named_block(block).map(DependencyGraph::new))).1 {
            Some(graph) => graph.draw(moment.look, pen),
            None => return pen.placeholder("There is nothing to draw for this block."),
        }
        pen.recolour(&|subject| run.values_of(subject).first().map(|value| value.index()));
    }

    pub fn draw_copies(&self, moment: &Moment, pen: &mut Pen) {
        let (run, step) = (moment.run, nearest(moment, &|step| matches!(step, Step::Copies(Some(_)))));
        let Some(&Step::Copies(Some(index))) = step.map(|step| run.steps.at(step)) else {
            return pen.placeholder("No edge needs a copy.");
        };
        let (edge, mut kept) = (&run.edges[index as usize], self.copies.borrow_mut());
        kept.take_if(|(known, _)| *known != index);
        kept.get_or_insert_with(|| (index, CopyGraph::new(run.lane_copies(edge).problem))).1.draw(moment.look, pen);
        let name = |block| &run.program.block(block).name;
        let lanes = if run.unit() == "lane" { " · lanes numbered from r0.x" } else { "" };
        pen.caption(format!("{} to {}{lanes}", name(edge.from), name(edge.to)));
    }
}

/// The latest step so far that suits a picture, or else the first to come.
fn nearest(moment: &Moment, suits: &dyn Fn(&Step) -> bool) -> Option<u32> {
    let (steps, now) = (&moment.run.steps, moment.look.position.step);
    let suits = |step: &u32| suits(steps.at(*step));
    (0..=now).rfind(suits).or_else(|| (now..steps.count()).find(suits))
}

/// An edge's copies as the lab has them. Its registers are scalars, so each stands for a lane.
pub(super) struct LaneCopies<'a> {
    pub problem: physical::Problem,
    /// For each of its copies, the phi's copy that it is part of, and its first byte in that.
    pub origins: Vec<(&'a EdgeCopy, u32)>,
    /// The bytes of a lane.
    pub grain: u32,
}

impl Run {
    /// Other classes are numbered after the general one, and a literal is zero.
    pub(super) fn lane_copies<'a>(&self, edge: &'a Edge) -> LaneCopies<'a> {
        let grain = edge.moving().map(|copy| self.program.value(copy.value).ty.lane_bytes()).fold(4, u32::min);
        let ends = |copy: &'a EdgeCopy| copy.places().map(|place| place.plus(byte_span(copy.mask).end as i32));
        let ends = edge.copies.iter().flat_map(ends).filter(|place| place.class != RegClass::MEMORY);
        let span = ends.map(|end| end.byte as u32 / grain).fold(0, u32::max);
        let register = |place: Place| match place.class.storage() {
            RegClass::MEMORY => Reg { file: File::Memory, index: place.byte as u32 / grain },
            class => Reg::gpr(class.index() as u32 * span + place.byte as u32 / grain),
        };
        let lanes =
            |copy: &'a EdgeCopy| bytes_of(copy.mask).filter(|byte| byte % grain == 0).map(move |byte| (copy, byte));
        let origins: Vec<_> = edge.moving().flat_map(lanes).collect();
        let lane_copy = |&(copy, byte): &(&EdgeCopy, u32)| RegCopy {
            dst: register(copy.to.plus(byte as i32)),
            src: copy.from.place().map_or(Source::Zero, |from| Source::Reg(register(from.plus(byte as i32)))),
        };
        let copies: Vec<_> = origins.iter().map(lane_copy).collect();
        let registers = || copies.iter().flat_map(|copy| [Some(copy.dst), copy.src.reg()]).flatten();
        let free = registers().filter(|reg| reg.file == File::Gpr).map(|reg| reg.index + 1).fold(span, u32::max);
        let needs_scratch = !self.program.target.prefers_swaps || registers().any(|reg| reg.file == File::Memory);
        let scratch = Scratch { gprs: if needs_scratch { free..free + 2 } else { 0..0 }, spares: Vec::new() };
        LaneCopies { problem: physical::Problem { copies, scratch }, origins, grain }
    }

    /// A name for each entry of a block as the scheduler has it: the value that it first writes, or else its line.
    pub(super) fn entry_names(&self, origins: &[Option<InstrId>]) -> Vec<String> {
        let mut is_named = vec![false; self.program.values.len()];
        let name = |(index, origin): (usize, &Option<InstrId>)| {
            let Some(origin) = *origin else { return format!("%a0_{index}") };
            let value = self.program.instr(origin).results.first().map(|result| result.value);
            match value.filter(|value| !std::mem::replace(&mut is_named[value.index()], true)) {
                Some(value) => self.value_name(value).into(),
                // Several instructions may come from one line of a shader.
                None if self.has_source_lines => format!("%line_{}_{index}", self.number(origin)),
                None => format!("%line_{}_", self.number(origin)),
            }
        };
        origins.iter().enumerate().map(name).collect()
    }

    fn named_block(&self, id: BlockId) -> Option<NamedBlock> {
        let (program, (block, origins)) = (&self.program, scheduler_input(&self.program, id));
        let graph = Graph::new(&block).ok().filter(|_| !origins.is_empty())?;
        let label = |((name, origin), entry): ((String, &Option<InstrId>), &regscope_schedule::Instr)| {
            let Some(instr) = origin.map(|origin| program.instr(origin)) else {
                let operation = if entry.kind == Kind::AddressWrite { "mova" } else { "deref" };
                return Label { name, operation: operation.into(), literals: vec!["…".into()], line: None };
            };
            let text = |(operand, _): (&Operand, _)| match operand {
                Operand::Literal(symbol) => program.symbol(*symbol).into(),
                _ => operand.access().map_or("undef".into(), |access| program.access_text(access)),
            };
            let outside = instr.operands.iter().zip(&entry.sources).filter(|(_, source)| source.is_none());
            Label {
                name,
                operation: program.symbol(instr.op).into(),
                literals: outside.map(text).collect(),
                line: None,
            }
        };
        let labels = self.entry_names(&origins).into_iter().zip(&origins).zip(&block.instrs).map(label).collect();
        Some(NamedBlock::new(block, graph, labels))
    }
}
