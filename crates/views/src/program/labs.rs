//! Each phase as input for its lab.

use std::fmt::Write;

use regscope_classic::NodeId;
use regscope_ir::{BlockId, InstrId, OpKind, Place, RegClass, Type, ValueId, byte_span, bytes_mask, literal_part};
use regscope_pipeline::{CopySource, scheduler_input};
use regscope_scene::{Lab, Options};
use regscope_schedule::{Id, Kind};

use super::Run;
use super::rows::Row;
use super::steps::{Edge, Step};

impl Run {
    /// The labs that a step can be opened in.
    pub(super) fn labs_at(&self, step: u32) -> Vec<Lab> {
        match self.steps.at(step) {
            Step::Start | Step::Schedule(_) => vec![Lab::Schedule],
            Step::Copies(Some(_)) => vec![Lab::Copies],
            Step::Copies(None) | Step::Execute(_) | Step::End | Step::Placed if self.program.target.banks.is_some() => {
                vec![Lab::Lcra, Lab::Banks]
            }
            _ => vec![Lab::Lcra],
        }
    }

    /// The text and the options with which a lab shows what `step` is part of.
    pub(super) fn lab_input(&self, lab: Lab, step: u32) -> Result<(String, Options), String> {
        let options = Options::default().with_strategy(self.is_tuned());
        Ok(match (lab, self.steps.at(step)) {
            (Lab::Schedule, step) => {
                let largest =
                    || self.program.block_ids().rev().max_by_key(|&block| self.program.block(block).instrs.len());
                let block = if let Step::Schedule(block) = *step { block } else { None };
                (
                    block
                        .or_else(largest)
                        .and_then(|block| self.schedule_text(block))
                        .ok_or("This block has nothing to schedule.")?,
                    options,
                )
            }
            (Lab::Copies, Step::Copies(Some(edge))) => {
                (self.copies_text(&self.steps.edges[*edge as usize]), options.with_strategy(true))
            }
            (Lab::Banks, _) => {
                (self.banks_text().ok_or("Only an allocation for Intel has banks.")?, Options::default())
            }
            (Lab::Lcra, _) => {
                let solver = self.whole_solver(self.steps.round_at(step));
                let input = &solver.as_ref().ok_or("This round is past the limits of the LCRA lab.")?.allocation.input;
                let text = regscope_import::lcra::print(&input.problem, &input.names);
                (text, options.with(Options::SPILL_RULE, self.compiled.spill_rule.name()))
            }
            _ => return Err("This step has no input for that lab.".into()),
        })
    }

    /// The scheduler knows only an operation's category, so each is written as `alu.`, `sfu.`, `tex.` or `flow.` and its name.
    fn schedule_text(&self, id: BlockId) -> Option<String> {
        let (program, (block, origins)) = (&self.program, scheduler_input(&self.program, id));
        let mut is_named = vec![false; program.values.len()];
        let name = |(index, origin): (usize, &Option<InstrId>)| {
            let Some(origin) = *origin else { return format!("%a0_{index}") };
            let value = program.instr(origin).results.first().map(|result| result.value);
            match value.filter(|value| !std::mem::replace(&mut is_named[value.index()], true)) {
                Some(value) => self.value_name(value).replace('$', "_"),
                None => format!("%line_{}_", self.number(origin)),
            }
        };
        let names: Vec<String> = origins.iter().enumerate().map(name).collect();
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

    /// The lab's registers are scalars, so each stands for a lane here. Other files are numbered after the general one.
    fn copies_text(&self, edge: &Edge) -> String {
        let (program, target) = (&self.program, self.program.target);
        let grain = edge.moving().map(|copy| program.value(copy.value).ty.lane_bytes()).fold(4, u32::min);
        let (mut lines, mut has_memory) = (String::new(), false);
        let places =
            edge.copies.iter().flat_map(|copy| copy.places().map(|place| place.plus(byte_span(copy.mask).end as i32)));
        let span =
            places.filter(|place| place.class != RegClass::MEMORY).map(|end| end.byte as u32 / grain).fold(0, u32::max);
        let mut highest = span;
        let mut name = |place: Place| match place.class {
            RegClass::MEMORY => {
                has_memory = true;
                format!("m{}", place.byte as u32 / grain)
            }
            class => {
                let number = class.index() as u32 * span + place.byte as u32 / grain;
                highest = highest.max(number + 1);
                format!("r{number}")
            }
        };
        for copy in edge.moving() {
            for byte in (0..Type::MAX_BYTES as i32).step_by(grain as usize).filter(|byte| copy.mask >> byte & 1 == 1) {
                let (to, from) = (copy.to.plus(byte), copy.from.map(|from| from.plus(byte)));
                let (ty, mask) = (program.value(copy.value).ty, bytes_mask(grain) << byte);
                let real = match from {
                    CopySource::Place(from) => target.name_place(from),
                    CopySource::Literal(symbol) => literal_part(program.symbol(symbol), ty, mask),
                };
                let (code, value) = (
                    format!("{} <- {}", name(to), from.place().map_or("zero".into(), &mut name)),
                    self.value_name(copy.value),
                );
                _ = writeln!(lines, "{code:<14}# {value}: {} <- {real}", target.name_place(to));
            }
        }
        let scratch = if has_memory || !target.prefers_swaps {
            format!("scratch r{highest}, r{}\n", highest + 1)
        } else {
            String::new()
        };
        let (from, to) = (&program.block(edge.from).name, &program.block(edge.to).name);
        format!(
            "copies\n# The phis from {from} to {to}. A register here is {} bits, and a literal is zero.\n{scratch}{lines}",
            8 * grain
        )
    }

    /// The final allocation as claims and releases, with each three-source instruction checked for conflicts.
    fn banks_text(&self) -> Option<String> {
        let (last, hardware) = (self.steps.len() - 1, self.program.target.banks?.name().to_ascii_lowercase());
        let (round, mut held) = (self.round_at(last), Vec::new());
        let mut text = format!("banks\nhardware {hardware}\nregisters {}\n", self.compiled.budget);
        let first_register = |value: ValueId, mask| {
            let (place, _) = self.place(NodeId(value.0), last).filter(|(place, _)| place.class == RegClass::GENERAL)?;
            Some((place.byte + byte_span(mask).start as i32) / 4)
        };
        for row in 0..round.rows.len() as u32 {
            if matches!(round.rows.at(self, row), Some(Row::Instr(id)) if self.program.instr(id).kind == OpKind::Arithmetic)
            {
                let reads = round.rows.touches(self, row).filter(|touch| touch.is_read);
                let sources: Vec<_> = reads.filter_map(|read| first_register(read.value, read.mask)).collect();
                if let [a, b, c] = sources[..] {
                    _ = writeln!(text, "mad r{a}, r{b}, r{c}");
                }
            }
            let mut now: Vec<(i32, ValueId)> = Vec::new();
            for (value, mask) in round.sheet.live(row) {
                for register in (0..byte_span(mask).end.div_ceil(4))
                    .filter_map(|lane| first_register(value, Some(mask & 0xf << (4 * lane)).filter(|&part| part != 0)?))
                {
                    now.extend(now.iter().all(|&(taken, _)| taken != register).then_some((register, value)));
                }
            }
            for (register, _) in held.iter().filter(|entry| !now.contains(entry)) {
                _ = writeln!(text, "release r{register}");
            }
            for (register, value) in now.iter().filter(|entry| !held.contains(*entry)) {
                _ = writeln!(text, "claim r{register} as {}", self.value_name(*value).replace('$', "_"));
            }
            held = now;
        }
        Some(text)
    }
}
