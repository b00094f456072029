//! What `regscope explain` prints for a program.

use regscope_import::Diagnostic;
use regscope_lcra::Diagnosis;
use regscope_views::lcra::{Allocation, Finding};
use regscope_views::program::{Explanation, Fix, Involved, Run, Trials};
use regscope_views::words::count;
use serde_json::{Value, json};

use crate::Report;
use crate::lcra::explain::{goal, witness};

const MOST_VALUES_PRINTED: usize = 12;

pub(super) fn report(run: &Run) -> Result<Report, Diagnostic> {
    let (explanation, mut trials) = (run.explanation(), Trials::default());
    while trials.try_fix(run) {}
    if let Some(fault) = explanation.fault.as_ref().or(trials.fault.as_ref()) {
        return Err(Diagnostic::internal(fault));
    }
    let summary = run.common.code().map(|code| code.summary);
    let failure = run.compiled.result.as_ref().err().map(|why| why.message(&run.common.program, run.compiled.budget));
    let mut fields = json!({
        "cause": run.cause(),
        "explanation": explanation.sentence.to_string(),
        "caused_by_schedule": explanation.is_caused_by_schedule,
        "round": explanation.round + 1,
        "registers": summary.map(|summary| summary.registers),
        "threads": summary.map(|summary| summary.threads),
        "spills": summary.map(|summary| summary.spills),
        "fills": summary.map(|summary| summary.fills),
        "failure": failure,
        "fixes": trials.fixes.iter().map(|tried| fix(run, tried)).collect::<Vec<_>>(),
    });
    fields["witness"] = run.with_blamed(|round| evidence(run, round, &explanation)).unwrap_or_default();
    if let Some(Diagnosis::Order(detour)) = explanation.diagnosis() {
        fields["solutions"] = json!(detour.positions);
    }

    let mut text = format!("{}\n{}\n", failure.unwrap_or_else(|| run.common.summary()), explanation.sentence);
    let has_set = !matches!(explanation.diagnosis(), Some(Diagnosis::Order(_) | Diagnosis::Unknown));
    for value in explanation.values.iter().filter(|_| has_set).take(MOST_VALUES_PRINTED) {
        text += &format!("  {}\n", run.involved_sentence(value));
    }
    if has_set && explanation.values.len() > MOST_VALUES_PRINTED {
        text +=
            &format!("  And {}, none read later.\n", count(explanation.values.len() - MOST_VALUES_PRINTED, "other"));
    }
    if !trials.fixes.is_empty() {
        text += "Fixes, each already tried:\n";
    }
    for (tried, number) in trials.fixes.iter().zip(1..) {
        text += &crate::report::fix_lines(number, &run.fix_sentence(tried), run.fix_option(tried));
    }
    Ok(Report { fields, text, spills: summary.map_or(u32::MAX, |summary| summary.spills) })
}

/// Nodes are numbered as in the round's problem, and `node_names` names them.
fn evidence(run: &Run, round: &Allocation, explanation: &Explanation) -> Value {
    let mut evidence = match &explanation.finding {
        None | Some(Finding::Failure(Diagnosis::Unknown)) => return Value::Null,
        Some(Finding::Failure(diagnosis)) => witness(round, diagnosis),
        Some(Finding::Usage(usage)) => {
            let target = run.common.program.target;
            let next = usage.goal.as_ref().zip(explanation.fewer).map(|((registers, reach), fewer)| {
                let mut next = goal(round, *registers, reach);
                next["threads"] = fewer.threads.into();
                next["strategy"] = fewer.strategy.map(|strategy| strategy.name).into();
                next
            });
            let allocated = usage.registers * target.general().register_bytes;
            json!({ "allocated_bytes": allocated, "live_bytes": usage.peak.need(), "next": next })
        }
    };
    let value = |value: &Involved| json!({ "name": value.name, "bytes": value.bytes, "defined": value.defined, "next_use": value.next_use });
    evidence["line"] = explanation.line.into();
    evidence["values"] = explanation.values.iter().map(value).collect();
    evidence["node_names"] = json!(round.input.names);
    evidence
}

fn fix(run: &Run, fix: &Fix) -> Value {
    let ((option, value), summary) = (run.fix_option(fix), fix.summary);
    json!({
        "description": run.fix_sentence(fix).to_string(),
        "option": option,
        "value": value,
        "registers": summary.registers,
        "threads": summary.threads,
        "spills": summary.spills,
        "fills": summary.fills,
        "moves": summary.moves,
        "instructions": summary.instructions,
    })
}
