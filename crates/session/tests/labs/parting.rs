//! Two runs part at the first decision that differs, which their results tell independently.

use regscope_scene::{Difficulty, Lab, Position};
use serde_json::Value;

use crate::support::{example, open, run};

type Options<'a> = &'a [(&'a str, &'a str)];

const TUNED: Options = &[("strategy", "tuned")];

/// What each run says where they part.
fn parting(source: &str, options: Options) -> Option<[String; 2]> {
    let players = [open(source, &[]), open(source, options)];
    let steps = players[0].digest().parting(&players[1].digest())?;
    Some([0, 1].map(|side| players[side].recording().sentence(Position::at(steps[side])).lead))
}

#[test]
fn schedules_part_at_the_first_slot_that_differs() {
    let mut parted = 0;
    for seed in 0..40 {
        let source = regscope_session::exercise(Lab::Schedule, seed, Difficulty::ALL[2]);
        let [classic, tuned] = [&[], TUNED].map(|options| {
            let result = run(&source, options).unwrap();
            let name =
                |entry: &Value| entry.as_u64().map_or("nop", |id| result["names"][id as usize].as_str().unwrap());
            let lines = result["legalized"].as_array().unwrap();
            let emits = |entry: &&Value| *entry == "nop" || lines.iter().any(|line| line[0] == **entry);
            result["order"]
                .as_array()
                .unwrap()
                .iter()
                .filter(emits)
                .map(|entry| name(entry).to_owned())
                .collect::<Vec<_>>()
        });
        let said = parting(&source, TUNED);
        match classic.iter().zip(&tuned).find(|(one, other)| one != other) {
            Some((one, other)) => {
                let [ours, theirs] = said.unwrap();
                assert!(ours.contains(one) && theirs.contains(other), "{ours} {theirs}\n{source}");
                parted += 1;
            }
            None => assert!(said.is_none_or(|said| said[0].contains(" gets ")), "{source}"),
        }
    }
    assert!(parted > 10, "{parted}");
}

#[test]
fn a_search_is_no_decision() {
    assert_eq!(parting("lcra\nregisters 1\nnode a, b: vec2\nlive together a, b\n", TUNED), None);
    let [classic, tuned] = parting(&example("lcra/first-fit.lcra"), TUNED).unwrap();
    assert!(classic.contains(" goes to ") && tuned.contains(" goes to "), "{classic} {tuned}");

    let [roomy, tight] = parting("banks\nallocate a: 4\nallocate b: 8\n", &[("registers", "8")]).unwrap();
    assert!(roomy.contains("gets r4-r11") && tight.starts_with("Out of registers"), "{roomy} {tight}");
}

#[test]
fn folded_placements_are_compared_one_by_one() {
    let source = "lcra\nregisters 2\nnode a, b, c: vec4\n";
    assert_eq!(parting(source, &[("what-if", "cost a 3")]), None);
    assert!(parting(source, &[("what-if", "place c before b")]).is_some());
}
