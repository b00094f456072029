//! Each piece of advice is followed by typing it, as a user would.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{example, run};

const NAMES: [&str; 4] = ["tmp", "tmp", "acc", "k"];
const TYPES: [&str; 4] = ["ub", "uw", "ud", "uq"];

/// A dump of 32 registers, written as nGEN prints one.
fn random_dump(random: &mut Rng) -> String {
    let symbols = |random: &mut Rng, from: &[u8], count| -> String {
        (0..count).map(|_| char::from(from[random.usize(..from.len())])).collect()
    };
    let row = symbols(random, b"xxxx.../", 32);
    let mut text = format!("// Flag registers: {}\n// r0 - r31 {row}\n", symbols(random, b"x.", 4));
    for (reg, _) in row.match_indices('/') {
        _ = writeln!(text, "// r{reg} x{}.", symbols(random, b"x.", 6));
    }
    text
}

/// Names are given again, allocations go without, and places are claimed and released under their holders.
fn random_script(random: &mut Rng) -> String {
    let hardware = ["Gen9", "Gen12LP", "XeHP"][random.usize(..3)];
    let mut text = format!("banks\nhardware {hardware}\nregisters {}\n", random.u32(4..20));
    if random.u8(..4) == 0 {
        text += &random_dump(random);
    }
    let mut given = Vec::new();
    for _ in 0..random.usize(4..24) {
        let (name, ty, reg) = (NAMES[random.usize(..4)], TYPES[random.usize(..4)], random.u32(..16));
        let bank = ["", "", " starting in bank 1", " all in bundle 0"][random.usize(..4)];
        let line = match random.u8(..16) {
            0..=4 => format!("allocate {name}: {} registers{bank}", random.u32(1..9)),
            5 | 6 => format!("allocate {} registers", random.u32(1..6)),
            7 | 8 => format!("try {name}: {ty}{}", ["", " in bank 1"][random.usize(..2)]),
            9 | 10 => format!("allocate {name}: flag"),
            11 => format!("claim r{reg}-r{} as {name}", reg + random.u32(..4)),
            12 => format!("claim r{reg}.{}:{ty}", random.u32(..4)),
            13 if !given.is_empty() => format!("release {}", given[random.usize(..given.len())]),
            14 => format!("registers {}", random.u32(4..20)),
            _ => {
                [format!("release r{reg}"), format!("release r{reg}.{}:ud", random.u32(..8))][random.usize(..2)].clone()
            }
        };
        given.extend(line.split([' ', ':']).any(|word| word == name).then_some(name));
        _ = writeln!(text, "{line}");
    }
    text
}

fn failures(lines: &[&str]) -> Vec<Value> {
    let text = lines.join("\n");
    run(&text, &[]).unwrap_or_else(|why| panic!("{why}\n{text}"))["failures"].as_array().unwrap().clone()
}

fn fails_last(lines: &[&str]) -> bool {
    failures(lines).last().is_some_and(|failure| failure["line"] == lines.len())
}

/// The report's sentences on the request on this line.
fn told(script: &str, line: usize) -> String {
    let document = regscope_import::Document::first(script).unwrap();
    let report = regscope_session::explain(&document, &Default::default(), &mut Default::default()).unwrap();
    report.text.lines().find(|told| told.starts_with(&format!("Failed: line {line}:"))).unwrap().into()
}

#[test]
fn advice_works_when_it_is_typed() {
    let (mut followed, mut hopeless) = (0, 0);
    for seed in 0..200 {
        let script = random_script(&mut Rng::with_seed(seed));
        let lines: Vec<_> = script.lines().collect();
        for failure in failures(&lines) {
            let line = failure["line"].as_u64().unwrap() as usize;
            let (above, request, told) = (&lines[..line - 1], lines[line - 1], told(&script, line));
            let Some((_, advice)) = told.split_once(" Release ") else {
                let count = above.iter().rev().find_map(|line| match line.strip_prefix("registers ") {
                    _ if line.contains("r0 - r31") => Some(32),
                    count => count?.parse::<u32>().ok(),
                });
                let empty = [lines[0], lines[1], &format!("registers {}", count.unwrap()), request];
                assert!(told.contains("No release would help") && fails_last(&empty), "{told}\n{script}");
                hopeless += 1;
                continue;
            };
            let read = format!("Release {}", advice.split_once(". ").unwrap().0);
            let operands: Vec<_> = failure["release"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
            for typed in [read, format!("release {}", operands.join(", "))] {
                assert!(!fails_last(&[above, &[&typed, request]].concat()), "{typed} at line {line}\n{script}");

                // The place that it promises is free, and nothing is taken from an allocation that it does not name.
                let claim = format!("claim {}", failure["opens"].as_str().unwrap());
                let warnings = run(&[above, &[&typed, &claim]].concat().join("\n"), &[]).unwrap()["warnings"].clone();
                for warning in warnings.as_array().unwrap().iter().flat_map(Value::as_str) {
                    let is_at = |line| warning.starts_with(&format!("line {line}:"));
                    let is_harmless = warning.ends_with("already free");
                    assert!(!is_at(line + 1) && (!is_at(line) || is_harmless), "{typed}: {warning}\n{script}");
                }
            }
            followed += 1;
        }
    }
    assert!(followed > 300 && hopeless > 30, "{followed} followed, {hopeless} hopeless");
}

#[test]
fn what_no_name_reaches_is_released_by_its_place() {
    let twice = "banks\nregisters 8\nallocate tmp: 4\nallocate tmp: 4\nallocate big: 4\n";
    assert!(
        told(twice, 5).ends_with("Release r0-r3. That alone opens r0-r3. No name releases just the tmp of line 3.")
    );
    let nameless = "banks\nregisters 8\nallocate a: 2\nallocate 6\nallocate big: 8\n";
    assert!(told(nameless, 5).contains("Release a and r2-r7. "));

    let log = example("banks/dumps.log").replace("update: 32", "update: 80");
    let failure = &run(&log, &[]).unwrap()["failures"][0];
    assert_eq!(failure["release"], json!(["r48-r68", "r85", "r102"]));
    let followed = run(&log.replace("allocate", "release r48-r68, r85 and r102\nallocate"), &[]).unwrap();
    assert_eq!((&followed["failures"], &followed["warnings"]), (&json!([]), &json!([])));
}
