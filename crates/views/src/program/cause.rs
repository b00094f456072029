//! A program's diagnosis in words.

use regscope_classic::Spill;
use regscope_ir::{RegClass, Summary};
use regscope_lcra::{Crowd, Detour, Diagnosis, NodeId, Proof, Reach};
use regscope_pipeline::Failure;
use regscope_scene::Sentence;

use super::crowding::Crowding;
use super::fewer::Fewer;
use crate::lcra::Usage;
use crate::words::count;

/// Says first that the scheduler brought a cause about.
pub(super) fn blame_the_schedule(Sentence { lead, reason }: Sentence) -> Sentence {
    let lead = format!("{}, caused by the schedule.", lead.trim_end_matches('.'));
    Sentence::new(lead, format!("In the written order nothing spills, but the scheduler chose another. {reason}"))
}

impl Crowding<'_> {
    /// `row` is where the witness's values are most crowded.
    pub(super) fn cause_sentence(self, diagnosis: &Diagnosis, row: u32) -> Sentence {
        let (run, lcra) = (self.run, &self.solver.allocation);
        let is_general = lcra.failed_node().is_some_and(|failed| self.class_of(failed) == RegClass::GENERAL);
        let (most, room) = (self.round.most_pressure(), run.common.room(self.round.number));
        let fits = (is_general && most <= room).then(|| {
            format!("At most {} of {} {} live", most.div_ceil(4), run.common.amount(room), verb(most.div_ceil(4)))
        });
        match (diagnosis, fits) {
            _ if let Err(failure @ Failure::Collision { .. }) = run.compiled.result => {
                Sentence::new("Constraint.", failure.message(&run.common.program, run.compiled.budget) + ".")
            }
            (Diagnosis::Pressure(crowd), _) => Sentence::new("Pressure.", self.overflow_text(crowd, row)),
            (Diagnosis::Fragmentation(proof), Some(fits)) => {
                let obstacle = match proof {
                    Proof::Crowd(crowd) if crowd.live_together => {
                        "some values that are not live at once must still be kept apart"
                    }
                    _ => "no arrangement fits their shapes",
                };
                Sentence::new("Fragmentation.", format!("{fits}, but {obstacle}. {}", self.proof_text(proof)))
            }
            (Diagnosis::Order(detour), Some(fits)) => {
                Sentence::new("Placement order.", format!("{fits}, and {}", self.detour_text(detour)))
            }
            _ => lcra.cause_with(diagnosis, &|proof| self.proof_text(proof)),
        }
    }

    pub(super) fn usage_sentence(self, summary: Summary, usage: &Usage, row: u32, fewer: Option<Fewer>) -> Sentence {
        let (run, target) = (self.run, self.run.common.program.target);
        let opening = if summary.traffic() == 0 { "Nothing spills" } else { "Nothing else spills" };
        let (allocated, live) = (summary.registers * target.general().register_bytes, usage.peak.need());
        let mut reason = format!(
            "Of the {} allocated, at most {} {} live at once",
            run.common.amount(allocated),
            live.div_ceil(4),
            verb(live.div_ceil(4))
        );
        reason += &if live == 0 { ".".into() } else { format!(", after {}.", self.round.rows.name(&run.common, row)) };
        if live > allocated {
            reason += " Some of those are undefined there, and so can share.";
        }
        if let Some((Fewer { registers, threads, strategy }, (_, reach))) = fewer.zip(usage.goal.as_ref()) {
            let gain = (threads > summary.threads).then(|| format!(", for {}", count(threads, target.thread_noun)));
            let answer = match (reach, strategy) {
                (Reach::Possible(_), Some(strategy)) if strategy == run.settings.strategy => {
                    "Yes: it fits as soon as it is limited to that.".into()
                }
                (Reach::Possible(_), Some(_)) => "Yes: the tuned strategy finds a placement that fits.".into(),
                (Reach::Possible(_), None) => "Yes: a placement exists, though neither strategy finds it.".into(),
                (Reach::Impossible(proof), _) => format!(
                    "No, not in this instruction order, unless a value is spilled, split or recomputed. {}",
                    self.proof_text(proof)
                ),
                (Reach::Forced(node), _) => {
                    format!("No: {} is fixed above that.", self.solver.allocation.mention(*node))
                }
                (Reach::Unknown, _) => "The search could not tell.".into(),
            };
            reason += &format!(" Would {} do{}? {answer}", count(registers, "register"), gain.unwrap_or_default());
        }
        Sentence::new(format!("{opening}, in {}.", run.common.usage()), reason)
    }

    fn overflow_text(self, crowd: &Crowd, row: u32) -> String {
        let (nodes, amount) = (crowd.nodes(), |bytes| self.amount_among(crowd, bytes));
        let (names, need) = (self.solver.allocation.mentions(&nodes), amount(crowd.need()));
        let demand = if nodes.len() == 1 {
            format!("{names} alone needs {need}")
        } else {
            format!("{names} need {need} together")
        };
        format!(
            "Around {}, {demand}, and {}. In this instruction order, however they are placed, {} must go.",
            self.round.rows.name(&self.run.common, row),
            there_are(amount(crowd.room)),
            amount(crowd.excess()),
        )
    }

    fn detour_text(self, Detour { positions, astray }: &Detour) -> String {
        let (lcra, nodes) = (&self.solver.allocation, &self.run.compiled.nodes);
        let failed = lcra.failed_node().unwrap_or(*astray);
        let place = |position: Option<u32>| position.map_or(String::new(), |position| lcra.position_name(position));
        // A round speaks for the program only if it has all of the program's values, and no other file fails later.
        let limits_the_claim = |spill: &Spill| {
            let class = nodes[spill.node].class;
            if spill.round >= Some(self.round.number) { class != RegClass::GENERAL } else { !class.is_special() }
        };
        let verdict = if self.run.compiled.spills.iter().any(limits_the_claim) {
            "this round's values would all fit there"
        } else {
            "an allocation with no spill exists"
        };
        format!(
            "{verdict}. First fit put {} in {}, in the way of {}, which could have had {}.",
            lcra.mention(*astray),
            place(lcra.position(*astray, u32::MAX)),
            lcra.mention(failed),
            place(positions[failed.index()]),
        )
    }

    /// Values that all interfere need not be live at once, so this does not say that they are.
    fn proof_text(self, proof: &Proof) -> String {
        let lcra = &self.solver.allocation;
        let Proof::Crowd(crowd @ Crowd { live_together: true, .. }) = proof else { return lcra.proof(proof) };
        let names = lcra.mentions(&crowd.nodes());
        let [need, room] = [crowd.need(), crowd.room].map(|bytes| self.amount_among(crowd, bytes));
        match crowd.members.len() {
            1 => format!("{names} alone needs {need}, and {}.", there_are(room)),
            _ => format!("{names} may not overlap, so they need {need}, and {}.", there_are(room)),
        }
    }

    /// Some bytes of a crowd's file, in one unit for all that is said of the crowd.
    fn amount_among(self, crowd: &Crowd, bytes: u32) -> String {
        let class = crowd.members.first().map_or(RegClass::GENERAL, |member| self.class_of(member.node));
        let is_one_lane = self.run.common.program.target.class(class).is_some_and(|facts| facts.register_bytes == 4);
        let (width, unit) = (class.word_bytes(), if is_one_lane { "register" } else { "lane" });
        let (number, unit) = if crowd.need().is_multiple_of(width) { (bytes / width, unit) } else { (bytes, "byte") };
        if class == RegClass::GENERAL {
            count(number, unit)
        } else {
            count(number, &format!("{} {unit}", self.run.common.program.target.class_name(class)))
        }
    }

    fn class_of(self, node: NodeId) -> RegClass {
        self.run.compiled.nodes[self.solver.nodes[node.index()]].class
    }
}

fn verb(number: u32) -> &'static str {
    if number == 1 { "is" } else { "are" }
}

fn there_are(amount: String) -> String {
    format!("there {} {amount}", if amount.starts_with("1 ") { "is" } else { "are" })
}
