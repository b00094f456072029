//! Why a round fails, or why a program that fits uses the registers it does. Every witness is checked.

use std::cmp::Reverse;
use std::rc::Rc;

use regscope_ir::{File, ValueId};
use regscope_lcra::{Diagnosis, Reach};
use regscope_pipeline::{Failure, NodeId, Reason, Remedy, Spill};
use regscope_scene::{Look, Pen, Sentence};

use super::Run;
use super::round::Round;
use super::solver::Solver;
use crate::lcra::{Allocation, Finding, Usage};
use crate::words::count;

const EXPLANATIONS_KEPT: usize = 8;

pub struct Explanation {
    pub round: u32,
    /// In the numbering of the round's problem. `None` if the round is too large to search.
    pub finding: Option<Finding>,
    /// Set if the witness failed its check. The finding is then left out.
    pub fault: Option<String>,
    pub sentence: Sentence,
    /// The line at which the values are most crowded.
    pub line: Option<u32>,
    /// The values that the witness is about, the one that is next read last coming first.
    pub values: Vec<Involved>,
}

pub struct Involved {
    pub node: NodeId,
    pub name: String,
    pub value: ValueId,
    /// How many of its bytes are live at the crowded line.
    pub bytes: u32,
    pub defined: Option<u32>,
    pub next_use: Option<u32>,
}

impl Explanation {
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.finding.as_ref()?.diagnosis()
    }
}

impl Run {
    /// The round that best says why the program spills: the first to give up on the registers. Else the last.
    pub(super) fn blamed_round(&self) -> u32 {
        let spills = || self.compiled.spills.iter().filter(|spill| spill.reason != Reason::Asked);
        let leaves =
            spills().find(|spill| spill.remedy != Remedy::Move || matches!(spill.reason, Reason::Split { .. }));
        leaves.filter(|_| self.code().is_some()).and_then(|spill| spill.round).unwrap_or(self.compiled.rounds - 1)
    }

    /// The contract's word for the cause.
    pub fn cause(&self) -> &'static str {
        let explanation = self.explanation();
        match (&explanation.finding, self.compiled.result.as_ref()) {
            (Some(Finding::Failure(diagnosis)), _) => diagnosis.name(),
            (_, Ok(_)) if self.steps.failure(explanation.round).is_none() => "none",
            _ => "unknown",
        }
    }

    pub fn explanation(&self) -> Rc<Explanation> {
        self.explanation_of(self.blamed_round())
    }

    /// Lends the blamed round as the LCRA lab sees it.
    pub fn with_blamed<Answer>(&self, read: impl FnOnce(&Allocation) -> Answer) -> Option<Answer> {
        self.whole_solver(self.blamed_round()).map(|solver| read(&solver.allocation))
    }

    /// The round to explain at a step: its own if that fails and is quick to search.
    pub(super) fn round_to_explain(&self, step: u32) -> u32 {
        let round = self.steps.round_at(step);
        let is_past_liveness = self.steps.failure(round).is_some_and(|(failed_at, _)| round > 0 || failed_at <= step);
        if is_past_liveness && self.is_affordable() && !self.is_paged() { round } else { self.blamed_round() }
    }

    pub(super) fn known_explanation(&self, round: u32) -> Option<Rc<Explanation>> {
        self.explanations.borrow().iter().find(|known| known.round == round).cloned()
    }

    pub(super) fn explanation_of(&self, round: u32) -> Rc<Explanation> {
        self.known_explanation(round).unwrap_or_else(|| {
            let (explanation, blamed) = (Rc::new(self.explain(&self.round(round))), self.blamed_round());
            let mut kept = self.explanations.borrow_mut();
            if kept.len() == EXPLANATIONS_KEPT {
                kept.retain(|known| known.round == blamed);
            }
            kept.push(explanation.clone());
            explanation
        })
    }

    fn explain(&self, round: &Round) -> Explanation {
        let sentence = Sentence::new("Unknown.", "This round has too much interference to search.");
        let unknown =
            Explanation { round: round.number, finding: None, fault: None, sentence, line: None, values: Vec::new() };
        let Some(solver) = self.whole_solver(round.number) else { return unknown };
        let problem = solver.allocation.problem();
        let finding = Finding::for_target(problem, &solver.outcome, Some(self.program.target));
        if let Err(fault) = finding.check(problem, &solver.outcome) {
            let sentence = Sentence::new("Internal error.", fault.to_string());
            return Explanation { fault: Some(fault.to_string()), sentence, ..unknown };
        }
        let mut nodes = match &finding {
            Finding::Failure(diagnosis) => diagnosis.nodes(),
            Finding::Usage(usage) => usage.peak.members.iter().map(|member| member.node).collect(),
        };
        let is_order = matches!(finding, Finding::Failure(Diagnosis::Order(_) | Diagnosis::Unknown));
        nodes.extend(solver.outcome.failure.map(|failure| failure.node()).filter(|_| is_order));
        let nodes: Vec<NodeId> = nodes
            .iter()
            .filter_map(|node| solver.nodes.get(node.index()).copied())
            .filter(|&node| self.node_named(self.name(node)).is_some())
            .collect();
        let row = crowded_row(round, &nodes);
        let sentence = match &finding {
            Finding::Failure(diagnosis) => self.cause_sentence(round, &solver, diagnosis, row),
            Finding::Usage(usage) => self.usage_sentence(round, &solver.allocation, usage),
        };
        let (line, values) =
            (round.rows.instr_near(self, row).map(|instr| self.number(instr)), self.involved(round, &nodes, row));
        Explanation { finding: Some(finding), sentence, line, values, ..unknown }
    }

    fn involved(&self, round: &Round, nodes: &[NodeId], row: u32) -> Vec<Involved> {
        // The last write up to the row and the first read after it. In a loop, either may be on the other side.
        let mut nearest = vec![(None, None); self.compiled.nodes.len()];
        let rows = round.rows.len() as u32;
        for at in 0..rows {
            let keep = |best: &mut Option<(u32, u32)>, distance: u32| {
                *best = Some(best.map_or((distance, at), |best| best.min((distance, at))))
            };
            for touch in round.rows.touches(self, at) {
                let (write, read) = &mut nearest[touch.value.index()];
                if touch.is_read {
                    keep(read, (at + rows - row - 1) % rows)
                } else {
                    keep(write, (row + rows - at) % rows)
                }
            }
            for node in round.rows.phi_reads(self, at) {
                keep(&mut nearest[node.index()].1, (at + rows - row - 1) % rows);
            }
        }
        let line = |found: Option<(u32, u32)>| Some(self.number(round.rows.instr_near(self, found?.1)?));
        let mut latest_read_first = nodes.to_vec();
        latest_read_first
            .sort_by_key(|&node| (Reverse(nearest[node.index()].1.map_or(0, |(distance, _)| distance)), node));
        let involved = |node: NodeId| Involved {
            node,
            name: self.name(node).into(),
            value: self.compiled.nodes[node].value,
            bytes: round.sheet.mask(ValueId(node.0), row).count_ones(),
            defined: line(nearest[node.index()].0),
            next_use: line(nearest[node.index()].1),
        };
        latest_read_first.into_iter().map(involved).collect()
    }

    pub fn involved_sentence(&self, value: &Involved) -> Sentence {
        let written = value.defined.map_or(String::new(), |line| format!(", from line {line}"));
        let read = value.next_use.map_or(String::new(), |line| format!(", next read on line {line}"));
        Sentence::plain(format!("{}: {}{written}{read}.", self.mention(value.node), self.type_name(value.value)))
    }

    fn cause_sentence(&self, round: &Round, solver: &Solver, diagnosis: &Diagnosis, row: u32) -> Sentence {
        let (lcra, failed) = (&solver.allocation, solver.allocation.failed_node());
        let is_general = failed.is_some_and(|failed| lcra.problem().node(failed).class.0 == File::General as u32);
        let (most, room) = (round.most_pressure(), self.room(round.number));
        let fits = format!("At most {} of {} are live", most.div_ceil(4), self.amount(room));
        match diagnosis {
            _ if let Err(failure @ Failure::Collision { .. }) = self.compiled.result => {
                Sentence::new("Constraint.", failure.message(&self.program, self.compiled.budget) + ".")
            }
            Diagnosis::Pressure(crowd) if is_general => {
                // Nodes that only pad the class take room that was never there.
                let is_value = |node: &NodeId| node.index() < solver.nodes.len();
                let members = || crowd.members.iter().filter(|member| is_value(&member.node));
                let (nodes, need): (Vec<_>, u32) =
                    (members().map(|member| member.node).collect(), members().map(|member| member.bytes).sum());
                let reason = format!(
                    "Around {}, {} need {} together, and there are {}. No order can help: {} must go.",
                    round.rows.name(self, row),
                    lcra.mentions(&nodes),
                    self.amount(need),
                    self.amount(need - crowd.excess()),
                    self.amount(crowd.excess()),
                );
                Sentence::new("Pressure.", reason)
            }
            Diagnosis::Fragmentation(proof) if is_general && most <= room => Sentence::new(
                "Fragmentation.",
                format!("{fits}, but no arrangement fits their shapes. {}", lcra.proof(proof)),
            ),
            Diagnosis::Order(detour) if is_general => {
                let (astray, failed) = (detour.astray, failed.unwrap_or(detour.astray));
                let place =
                    |position: Option<u32>| position.map_or(String::new(), |position| lcra.position_name(position));
                // Only a round that has all of the program's values, and no others to come, speaks for the program.
                let changes_load = |spill: &Spill| {
                    let is_later = spill.round >= Some(round.number);
                    is_later == self.compiled.nodes[spill.node].file.is_special()
                };
                let verdict = if self.compiled.spills.iter().any(changes_load) {
                    "this round's values would all fit"
                } else {
                    "an allocation with no spill exists"
                };
                let reason = format!(
                    "{fits}, and {verdict}. First fit put {} in {}, in the way of {}, which could have had {}.",
                    lcra.mention(astray),
                    place(lcra.position(astray, u32::MAX)),
                    lcra.mention(failed),
                    place(detour.positions[failed.index()]),
                );
                Sentence::new("Placement order.", reason)
            }
            _ => lcra.cause(diagnosis),
        }
    }

    fn usage_sentence(&self, round: &Round, lcra: &Allocation, usage: &Usage) -> Sentence {
        let Some(summary) = self.code().map(|code| code.summary) else { return Sentence::default() };
        let (target, most) = (self.program.target, round.most_pressure());
        let opening = if summary.traffic() == 0 { "Nothing spills" } else { "Nothing else spills" };
        let allocated = self.amount(summary.registers * target.general().register_bytes);
        let peak = round.peaks.iter().find(|&&row| round.sheet.pressure[row as usize] == most);
        let peak = peak.map_or(String::new(), |&row| format!(", after {}", round.rows.name(self, row)));
        let mut reason = format!("Of the {allocated} allocated, at most {} are live at once{peak}.", most.div_ceil(4));
        if let Some((goal, reach)) = &usage.goal {
            let threads = target.threads(*goal);
            let gain = (threads > summary.threads).then(|| count(threads, target.thread_noun));
            let gain = gain.map_or(String::new(), |threads| format!(", for {threads}"));
            let answer = match reach {
                Reach::Possible(_) => "Yes: only the order of placement stands in the way.".into(),
                Reach::Impossible(proof) => format!("Not without spilling or splitting. {}", lcra.proof(proof)),
                Reach::Forced(node) => format!("No: {} is fixed above that.", lcra.mention(*node)),
                Reach::Unknown => "The search could not tell.".into(),
            };
            reason += &format!(" Would {} do{gain}? {answer}", count(*goal, "register"));
        }
        Sentence::new(format!("{opening}, in {}.", self.usage()), reason)
    }

    pub(super) fn draw_why(&self, look: &Look, step: u32, pen: &mut Pen) {
        let explanation = self.explanation_of(self.round_to_explain(step));
        match self.whole_solver(explanation.round).zip(explanation.finding.as_ref()) {
            Some((solver, Finding::Failure(diagnosis))) => solver.allocation.draw_witness(diagnosis, look, pen),
            Some((solver, Finding::Usage(Usage { peak, registers, .. }))) => {
                let allocated = registers * self.program.target.general().register_bytes;
                solver.allocation.draw_crowd(peak, Some(allocated), look, pen);
                pen.describe(&explanation.sentence.to_string());
            }
            None => pen.placeholder(&explanation.sentence.to_string()),
        }
    }
}

/// The first row at which most bytes of these nodes are live.
fn crowded_row(round: &Round, nodes: &[NodeId]) -> u32 {
    let mut changes = vec![0i32; round.rows.len() + 1];
    for piece in nodes.iter().flat_map(|node| round.sheet.pieces(ValueId(node.0))) {
        changes[piece.start as usize] += piece.mask.count_ones() as i32;
        changes[piece.end as usize] -= piece.mask.count_ones() as i32;
    }
    (1..changes.len()).for_each(|row| changes[row] += changes[row - 1]);
    (0..changes.len() - 1).rev().max_by_key(|&row| changes[row]).unwrap_or(0) as u32
}
