//! What the failing round suggests trying, and what a shrunk program must keep of it.

use regscope_classic::{Reason, compile};
use regscope_diagnose::{Attempt, Leads, shrink};
use regscope_ir::{RegClass, ValueId};

use super::Run;
use super::draft::{node_of, range_of};
use crate::common::Rerun;

/// What a shrunk program must keep.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Symptom {
    cause: &'static str,
    is_caused_by_schedule: bool,
    /// The file that fails.
    class: Option<RegClass>,
    /// `None` if there is no allocation.
    has_stores: Option<bool>,
}

impl Run {
    pub(super) fn leads(&self) -> Leads {
        let explanation = self.explanation();
        let mut suspects: Vec<ValueId> = explanation.values.iter().map(|involved| involved.value).collect();
        let round = self.common.round(explanation.round);
        let failed = self.failure(explanation.round).and_then(|(_, node)| round.sheet.first_row(range_of(node)));
        for (node, _) in failed.into_iter().flat_map(|row| round.sheet.live(row)).take(32) {
            let value = self.compiled.nodes[node_of(node)].value;
            suspects.extend((!suspects.contains(&value)).then_some(value));
        }
        let spill = self.compiled.spills.iter().find(|spill| spill.reason != Reason::Asked);
        Leads {
            suspects,
            spills: spill.is_some(),
            failed: spill.and_then(|spill| spill.failed).map(|node| self.compiled.nodes[node].value),
            victim: spill.map(|spill| spill.value),
            fewer: explanation.fewer.map(|fewer| fewer.registers),
        }
    }

    fn symptom(&self) -> Option<Symptom> {
        let class = self.failure(self.blamed_round()).map(|(_, node)| self.compiled.nodes[node].class);
        (class.is_some() || self.common.code().is_none()).then(|| Symptom {
            cause: self.cause(),
            is_caused_by_schedule: self.explanation().is_caused_by_schedule,
            class,
            has_stores: self.common.code().map(|code| code.summary.spills > 0),
        })
    }

    /// A small program that fails for the same cause, in the text form.
    pub(super) fn shrunk(&self) -> Result<String, String> {
        let symptom = self.symptom().ok_or("Nothing spills, so there is nothing to shrink.")?;
        if symptom.cause == "unknown" {
            return Err("Only a failure whose cause is known can be shrunk.".into());
        }
        shrink(self.case(), self.compiled.registers_in(self.blamed_round()), symptom.cause, &|program, settings| {
            let mut events = Vec::new();
            let compiled = compile(program, settings, &mut events, &mut |_| {});
            let (effort, may_fail) = (compiled.effort(), compiled.rounds > 1 || compiled.result.is_err());
            let rerun = Rerun { settings: settings.clone(), roster: self.case().roster.clone() };
            let still_fails = may_fail && Run::new(program.clone(), rerun, compiled, events).symptom() == Some(symptom);
            Attempt { effort, still_fails }
        })
    }
}
