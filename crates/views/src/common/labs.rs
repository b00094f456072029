//! A common phase as text for its lab, where the user can edit it.

use std::fmt::Write;

use regscope_ir::{BlockId, bytes_mask, literal_part};
use regscope_pipeline::CopySource;
use regscope_pipeline::{Scheduler, scheduler_input};
use regscope_scene::{Lab, Options};
use regscope_schedule::{Id, Kind};

use super::graphs::LaneCopies;
use super::{Edge, Narration, Run, Step};

/// The labs that a step can be opened in.
pub(super) fn at(narration: &dyn Narration, step: u32) -> Vec<Lab> {
    match narration.run().steps.at(step) {
        Step::Start | Step::Schedule(_) => vec![Lab::Schedule],
        Step::Copies(Some(_)) => vec![Lab::Copies],
        _ => narration.labs(step),
    }
}

/// The text and the options with which a lab shows what `step` is part of.
pub(super) fn input(narration: &dyn Narration, lab: Lab, step: u32) -> Result<(String, Options), String> {
    let run = narration.run();
    match (lab, run.steps.at(step)) {
        (Lab::Schedule, _) => {
            let text = run.schedule_text(run.scheduled_block(step)).ok_or("This block has nothing to schedule.")?;
            Ok((text, Options::default().with_strategy(run.scheduler() == Some(Scheduler::Pressure))))
        }
        (Lab::Copies, Step::Copies(Some(edge))) => {
            Ok((run.copies_text(&run.edges[*edge as usize]), Options::default().with_strategy(true)))
        }
        (Lab::Copies, _) => Err("This step has no input for that lab.".into()),
        _ => narration.lab_input(lab, step),
    }
}

impl Run {
    /// The block that a step schedules, or else the largest.
    pub(super) fn scheduled_block(&self, step: u32) -> BlockId {
        let largest = || self.program.block_ids().rev().max_by_key(|&block| self.program.block(block).instrs.len());
        let own = if let Step::Schedule(block) = *self.steps.at(step) { block } else { None };
        own.or_else(largest).unwrap_or(BlockId(0))
    }

    /// The scheduler knows only an operation's category, so each is written as `alu.`, `sfu.`, `tex.` or `flow.` and its name.
    fn schedule_text(&self, id: BlockId) -> Option<String> {
        let (program, (block, origins)) = (&self.program, scheduler_input(&self.program, id));
        let names: Vec<String> = self.entry_names(&origins).iter().map(|name| name.replace('$', "_")).collect();
        let mut text =
            format!("schedule\n# Block {}. What comes from outside it is written as c0.\n", program.block(id).name);
        let mut is_needed = vec![false; names.len()];
        for (index, instr) in block.instrs.iter().enumerate() {
            if matches!(instr.kind, Kind::Deref { .. }) {
                continue;
            }
            let mut read = |source: Id| {
                is_needed[source.index()] = true;
                names[source.index()].clone()
            };
            let mut operand = |source: Option<Id>| match source.map(|source| (source, &block.instrs[source.index()])) {
                Some((_, deref @ regscope_schedule::Instr { kind: Kind::Deref { offset }, .. })) => {
                    let index = deref.values().next()?;
                    Some(format!(
                        "c[{} {} {}]",
                        read(index),
                        if *offset < 0 { '-' } else { '+' },
                        offset.unsigned_abs()
                    ))
                }
                source => Some(read(source?.0)),
            };
            let operands: Vec<String> =
                instr.sources.iter().map(|&source| operand(source).unwrap_or("c0".into())).collect();
            let op: String = origins[index]
                .map_or("", |origin| program.symbol(program.instr(origin).op))
                .chars()
                .filter(char::is_ascii_alphanumeric)
                .collect();
            let op = match instr.kind {
                Kind::AddressWrite => "mova".into(),
                Kind::Mad => "mad.f32".into(),
                Kind::Sfu => format!("sfu.{op}"),
                Kind::Texture => format!("tex.{op}"),
                Kind::Flow => format!("flow.{op}"),
                _ => format!("alu.{op}"),
            };
            let after: Vec<String> = instr.after.iter().map(|&earlier| read(earlier)).collect();
            let after = if after.is_empty() { String::new() } else { format!(" after {}", after.join(", ")) };
            _ = writeln!(text, "{} = {op} {}{after}", names[index], operands.join(", "));
            is_needed[index] = instr.kind == Kind::Flow;
        }
        let is_root = |&index: &usize| origins[index].is_some() && !is_needed[index];
        let roots: Vec<&str> = (0..names.len()).filter(is_root).map(|index| names[index].as_str()).collect();
        if !roots.is_empty() {
            _ = writeln!(text, "output {}", roots.join(", "));
        }
        (!names.is_empty()).then_some(text)
    }

    fn copies_text(&self, edge: &Edge) -> String {
        let (program, target, LaneCopies { problem, origins, grain }) =
            (&self.program, self.program.target, self.lane_copies(edge));
        let (from, to) = (&program.block(edge.from).name, &program.block(edge.to).name);
        let mut text = format!(
            "copies\n# The phis from {from} to {to}. A register here is {} bits, and a literal is zero.\n",
            8 * grain
        );
        if let Some(first) = problem.scratch.gprs.clone().next() {
            _ = writeln!(text, "scratch r{first}, r{}", first + 1);
        }
        for (lane, (copy, byte)) in problem.copies.iter().zip(origins) {
            let real = match copy.from {
                CopySource::Place(from) => target.name_place(from.plus(byte as i32)),
                CopySource::Literal(symbol) => {
                    literal_part(program.symbol(symbol), program.value(copy.value).ty, bytes_mask(grain) << byte)
                }
            };
            let (code, place) = (lane.to_string(), target.name_place(copy.to.plus(byte as i32)));
            _ = writeln!(text, "{code:<14}# {}: {place} <- {real}", self.value_name(copy.value));
        }
        text
    }
}
