//! What `regscope explain` prints.

use regscope_lcra::{Crowd, Diagnosis, Fix, Proof, Reach};
use regscope_views::lcra::{Allocation, Debugger, Finding, threads};
use serde_json::{Value, json};

use crate::Report;

pub(super) fn report(debugger: &Debugger) -> Report {
    let (run, outcome) = (&debugger.run, &debugger.outcome);
    let (cause, witness) = match &debugger.finding {
        Finding::Failure(diagnosis) => (diagnosis.name(), witness(run, diagnosis)),
        Finding::Usage(usage) => {
            let goal = usage.goal.as_ref().map(|(registers, reach)| goal(run, *registers, reach));
            let witness = json!({
                "registers": usage.registers,
                "threads": threads(run.problem(), usage.registers),
                "allocated_bytes": usage.registers * run.problem().register_bytes(),
                "live_bytes": usage.peak.need(),
                "values": values(run, &usage.peak),
                "next": goal,
            });
            ("none", witness)
        }
    };
    let explanation = debugger.sentence().to_string();
    let mut fields = json!({
        "cause": cause,
        "explanation": explanation,
        "failing_node": outcome.failure.map(|failure| failure.node().0),
        "failing_class": outcome.failure.map(|failure| run.problem().node(failure.node()).class.0),
        "fixes": debugger.fixes.iter().map(|tried| fix(debugger, tried)).collect::<Vec<_>>(),
    });
    fields["witness"] = witness;
    if let Some(Diagnosis::Order(detour)) = debugger.finding.diagnosis() {
        fields["solutions"] = json!(detour.positions);
    }
    let mut text = explanation + "\n";
    if !debugger.fixes.is_empty() {
        text += "Fixes, each already tried:\n";
    }
    for (fix, number) in debugger.fixes.iter().zip(1..) {
        text += &crate::report::fix_lines(number, &debugger.fix_sentence(fix), debugger.option(&fix.edit));
    }
    Report { fields, text, spills: outcome.failure.is_some().into() }
}

/// The evidence for a cause. `nodes` lists the nodes that it is about.
pub(crate) fn witness(run: &Allocation, diagnosis: &Diagnosis) -> Value {
    match diagnosis {
        Diagnosis::Pressure(members) => crowd(run, members),
        Diagnosis::Fragmentation(evidence) | Diagnosis::Constraint(evidence, None) => proof(run, evidence),
        Diagnosis::Constraint(evidence, Some(further)) => {
            let mut witness = proof(run, evidence);
            witness["even_if_freed"] = proof(run, further);
            witness
        }
        Diagnosis::Order(detour) => json!({
            "kind": "allocation",
            "nodes": [detour.astray.0],
            "astray": {
                "node": detour.astray.0,
                "name": run.name(detour.astray),
                "placed_at": run.position(detour.astray, u32::MAX),
                "better_at": detour.positions[detour.astray.index()],
            },
            "solutions": detour.positions,
        }),
        Diagnosis::Unknown => Value::Null,
    }
}

fn proof(run: &Allocation, proof: &Proof) -> Value {
    match proof {
        Proof::Crowd(members) => crowd(run, members),
        Proof::Cases(cases) => json!({
            "kind": "cases",
            "nodes": cases.nodes.iter().map(|node| node.0).collect::<Vec<_>>(),
            "names": cases.nodes.iter().map(|&node| run.name(node)).collect::<Vec<_>>(),
            "cases": cases.tree.len(),
        }),
    }
}

fn crowd(run: &Allocation, crowd: &Crowd) -> Value {
    json!({
        "kind": "count",
        "nodes": crowd.members.iter().map(|member| member.node.0).collect::<Vec<_>>(),
        "values": values(run, crowd),
        "lanes": crowd.lanes,
        "need": crowd.need(),
        "room": crowd.room,
        "excess": crowd.excess(),
    })
}

fn values(run: &Allocation, crowd: &Crowd) -> Value {
    let members = crowd.members.iter().map(|member| {
        json!({
            "node": member.node.0,
            "name": run.name(member.node),
            "line": run.input.lines.get(member.node.index()),
            "mask": member.mask,
            "bytes": member.bytes,
        })
    });
    members.collect()
}

pub(crate) fn goal(run: &Allocation, registers: u32, reach: &Reach) -> Value {
    let (possible, witness) = match reach {
        Reach::Possible(positions) => (Some(true), json!({ "kind": "allocation", "solutions": positions })),
        Reach::Impossible(evidence) => (Some(false), proof(run, evidence)),
        Reach::Forced(node) => (Some(false), json!({ "kind": "forced", "nodes": [node.0] })),
        Reach::Unknown => (None, Value::Null),
    };
    let mut goal =
        json!({ "registers": registers, "threads": threads(run.problem(), registers), "possible": possible });
    goal["witness"] = witness;
    goal
}

fn fix(debugger: &Debugger, fix: &Fix) -> Value {
    let (option, value) = debugger.option(&fix.edit);
    let registers = fix.outcome.failure.is_none().then_some(fix.registers);
    json!({
        "description": debugger.fix_sentence(fix).to_string(),
        "option": option,
        "value": value,
        "success": registers.is_some(),
        "failing_node": fix.outcome.failure.map(|failure| failure.node().0),
        "registers": registers,
        "threads": registers.and_then(|registers| threads(debugger.run.problem(), registers)),
    })
}
