//! Each check can fail: it catches a true explanation with one thing changed.

use regscope_scene::Action;
use serde_json::{Value, json};

use crate::CHECKS;
use crate::case::Case;

/// Falsifies a case, or gives `None` if the case has no such claim.
type Forgery = fn(&mut Case) -> Option<()>;

fn add(figure: &mut Value, more: i64) -> Option<()> {
    *figure = json!(figure.as_i64()? + more);
    Some(())
}

fn field<'a>(case: &'a mut Case, path: &str) -> Option<&'a mut Value> {
    case.json.pointer_mut(path)
}

fn flip(case: &mut Case, path: &str) -> Option<()> {
    let answer = field(case, path)?;
    *answer = json!(!answer.as_bool()?);
    Some(())
}

fn rename(case: &mut Case, cause: &str, other: &str) -> Option<()> {
    (case.cause() == cause).then(|| case.json["cause"] = json!(other))
}

const FORGERIES: [(&str, &str, Forgery); 21] = [
    ("capacity", "more room", |case| add(field(case, "/witness/room")?, 4)),
    ("capacity", "more must go", |case| add(field(case, "/witness/excess")?, 4)),
    ("live values", "a wider value", |case| add(field(case, "/witness/values/0/bytes")?, 16)),
    ("worst peak", "a lower peak", |case| add(field(case, "/witness/live_bytes")?, -4)),
    ("worst peak", "pressure called order", |case| rename(case, "pressure", "order")),
    ("next read", "a later read", |case| add(field(case, "/witness/values/0/next_use")?, 1)),
    ("next read", "another ranking", |case| {
        field(case, "/witness/values")?.as_array_mut().map(|values| values.reverse())
    }),
    ("every placement", "the other answer", |case| flip(case, "/witness/next/possible")),
    ("every placement", "fragmentation called order", |case| rename(case, "fragmentation", "order")),
    ("every placement", "constraint called fragmentation", |case| rename(case, "constraint", "fragmentation")),
    ("fewer registers", "the other answer", |case| flip(case, "/witness/next/possible")),
    ("schedule", "blame for the scheduler", |case| {
        case.json["explanation"] = json!("Pressure, caused by the schedule.");
        flip(case, "/caused_by_schedule").filter(|()| case.is_scheduled() && case.cause() == "pressure")
    }),
    ("fixes", "other figures", |case| add(field(case, "/fixes/0/spills")?, 1)),
    ("shrinking", "a case that fits", |case| {
        let Some(Ok(Action::Open { options, .. })) = &mut case.shrunk else { return None };
        options.set("registers", "16");
        Some(())
    }),
    ("figures", "another count", |case| add(field(case, "/registers")?, 1)),
    ("figures", "another headline", |case| case.headline.contains("reload").then(|| case.headline.insert(0, '1'))),
    ("wording", "another amount", |case| add(field(case, "/witness/need")?, 4)),
    ("wording", "the other answer", |case| flip(case, "/witness/next/possible")),
    ("wording", "no note", |case| case.notes.first_mut().map(|(_, sentences)| sentences.clear())),
    ("room to spare", "itself", |case| field(case, "/witness/strategy").map(|name| *name = json!("linear-scan"))),
    ("names", "padding", |case| field(case, "/witness/node_names/0").map(|name| *name = json!("padding_1"))),
];

#[test]
fn each_check_catches_a_false_claim() {
    let mut uncaught = FORGERIES.to_vec();
    for mut case in crate::cases(330, Case::small) {
        let truth = (case.json.clone(), case.headline.clone(), case.notes.clone(), case.shrunk.clone());
        uncaught.retain(|&(name, _, forge)| {
            let check = CHECKS.iter().find(|check| check.0 == name).unwrap().1;
            let is_caught = check(&case).is_ok() && forge(&mut case).is_some() && check(&case).is_err();
            (case.json, case.headline, case.notes, case.shrunk) = truth.clone();
            !is_caught
        });
        if uncaught.is_empty() {
            break;
        }
    }
    assert_eq!(uncaught.iter().map(|&(name, what, _)| (name, what)).collect::<Vec<_>>(), []);
    assert!(CHECKS.iter().all(|check| FORGERIES.iter().any(|forgery| forgery.0 == check.0)));
}
