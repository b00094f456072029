//! What the Banks lab says about a run.

use regscope_scene::{Action, Difficulty, Lab, Look, Position};
use serde_json::{Value, json};

use crate::support::{
    SIZES, assert_steps_are_sound, at, cases, example, examples, look_at, open, options, run, scene, sentence,
};

#[test]
fn each_cause_is_told_apart_with_the_fewest_releases() {
    let cases = [
        (example("banks/fragmentation.banks"), "fragmentation", json!(["addrA"])),
        (example("banks/strays.banks"), "stray_subregisters", json!(["i", "j"])),
        (example("banks/constraint.banks"), "bundle_constraint", json!(["a"])),
        (example("banks/dumps.log"), "stray_subregisters", json!(["r102"])),
        ("banks\nallocate a: 100\nallocate b: 20\nallocate c: 9".into(), "too_few_registers", json!(["b"])),
        ("banks\nallocate a: 129".into(), "too_few_registers", Value::Null),
        ("banks\nallocate a: 2 registers all in bank 1".into(), "bundle_constraint", Value::Null),
        (
            "banks\nregisters 1\nclaim r0 as a\nrelease r0.1:ud, r0.2:ud\nallocate b: uq".into(),
            "fragmentation",
            json!(["a"]),
        ),
        (format!("banks\n{}", "allocate f: flag\n".repeat(5)), "too_few_registers", json!(["f0.0"])),
    ];
    for (source, cause, release) in cases {
        let failure = &run(&source, &[]).unwrap()["failures"][0];
        assert_eq!((&failure["cause"], &failure["release"]), (&json!(cause), &release), "{source}");
    }
}

#[test]
fn misuse_is_pointed_out_at_its_line_and_goes_through() {
    let result = run(&example("banks/double-release.banks"), &[]).unwrap();
    let warnings = [
        "line 10: tmp is released twice: it was already given up at line 8, and this frees what acc holds there now",
        "line 12: this claims r6, where acc is still live; both now use it",
    ];
    assert_eq!(result["warnings"], json!(warnings));
    assert_eq!(result["results"][4], json!([0, 2]));

    let pretty = "{\"format\": \"banks\", \"hw\": \"Gen9\", \"ops\": [\n{\"op\": \"claim\", \"reg\": 1},\n\
        {\"op\": \"release\", \"reg\": 1},\n{\"op\": \"release\", \"reg\": 1}]}";
    assert_eq!(
        run(pretty, &[]).unwrap()["warnings"],
        json!(["line 4: at ops[2]: this releases r1, some or all of which is already free"])
    );
}

#[test]
fn a_search_is_told_move_by_move() {
    let player = open(&example("banks/search.banks"), &[]);
    let moves: Vec<_> = (4..10).map(|step| player.recording().anchor(step)).collect();
    assert_eq!(
        moves,
        ["load r0", "group r0", "base r0", "first r10", "test r10", "skip r10"].map(|it| format!("{it} for tile"))
    );
    assert!(sentence(&player, "test r10").ends_with("after 3, r13 is held by header."));
    assert!(sentence(&player, "test r14").ends_with("r16 is in bank 0 bundle 4, outside the group."));
}

#[test]
fn conflicts_are_named_and_can_be_cured() {
    let player = open(&example("banks/conflicts.banks"), &[]);
    assert!(sentence(&player, "conflict #4").starts_with("Bank and bundle conflict"));
    assert!(
        sentence(&player, "conflict #7")
            .starts_with("Bundle conflict in this mad. r0 and r16 are both in bank 0 bundle 0.")
    );
    assert!(sentence(&player, "read").starts_with("No conflict"));
}

#[test]
fn dumps_show_their_changes_and_can_be_allocated_from() {
    let player = open(&example("banks/dumps.log"), &[]);
    assert!(sentence(&player, "dump 2").ends_with("Taken: r4 and r69-r109; f0.1."));
    let look = at(&player, "dump 2");
    let Ok(Action::Open { source: script, .. }) = player.recording().command(&look, "go on") else {
        panic!("no script")
    };
    assert_eq!(run(&script, &[]).unwrap()["results"], json!([null, [110, 4]]));
}

#[test]
fn the_map_in_words_tells_what_a_dump_has_taken() {
    let player = open(&(example("banks/dumps.log") + "allocate k: ud\nallocate more: flag\n"), &[]);
    let told = |anchor| scene(&player, "map", at(&player, anchor)).description;
    assert_eq!(
        told("dump 2"),
        "XeHPG with 128 registers. Free: r110-r127. \
         Taken in the dump: r0-r84, part of r85, r86-r101, part of r102, r103-r109, f0.0 and f0.1."
    );
    assert!(
        told("end").ends_with("part of r102 and f0.0. Allocated: k in r85.2:ud and more in f0.1."),
        "{}",
        told("end")
    );
}

#[test]
fn every_step_has_its_own_anchor_and_looks_the_same_however_it_is_reached() {
    let vectors = cases("ngen.jsonl").into_iter().step_by(20).map(|case| case.to_string());
    let odd = [
        "banks",
        "banks\nregisters 0\ntry a\ntry b: ud\nmad a, b, r0\nrelease a",
        "banks\nallocate z: 0\nrelease z\nrelease r200-r203\nclaim r0-r127\nallocate a: 4\nregisters 8\nregisters 256\ntry big: 4000000000",
    ];
    let long = format!("banks\n{}", "allocate a: 3\nallocate b: ud\nrelease a\n".repeat(50));
    let sources = examples("banks").into_iter().chain(vectors).chain(odd.map(String::from)).chain([long]);
    for source in sources {
        let player = open(&source, &[]);
        let (run, steps) = (player.recording(), 0..player.outline().step_count);
        let said = |step| (run.anchor(step), run.sentence(Position::at(step)));
        let forwards: Vec<_> = steps.clone().map(said).collect();
        assert_steps_are_sound(&player);
        assert!(steps.clone().rev().all(|step| said(step) == forwards[step as usize]), "{source}");

        for step in steps.clone().rev().step_by(steps.len() / 12 + 1) {
            let (size, order) = [(SIZES[0], "by bank"), (SIZES[1], "linear")][step as usize % 2];
            look_at(&player, &Look { settings: options(&[("order", order)]), ..Look::at(Position::at(step)) }, size);
        }
    }
}

#[test]
fn exercises_have_one_right_choice_and_a_solution_that_passes() {
    for (seed, difficulty) in (0..20).flat_map(|seed| Difficulty::ALL.map(|difficulty| (seed, difficulty))) {
        let source = regscope_session::exercise(Lab::Banks, seed, difficulty);
        let player = open(&source, &[]);
        let questions = (0..player.outline().step_count).filter_map(|step| player.recording().question(step));
        assert_eq!(questions.count(), source.matches("allocate").count());
        assert_steps_are_sound(&player);
        assert!(player.recording().grade(&player.recording().task().unwrap().solution).right, "{source}");
    }
}

#[test]
fn a_layout_by_hand_is_held_to_the_real_rules() {
    let player = open(
        "banks\nregisters 8\nallocate a: 3\nallocate b: 2 registers starting in bank 0\nrelease a\nallocate c: 4",
        &[],
    );
    let grade = |answer| player.recording().grade(answer).why.to_string();
    assert_eq!(
        grade("a = r2\nb = r0\nc = r2"),
        "Valid, in 6 registers. nGEN needs 6, and the best layout known before yours needs 6."
    );
    assert_eq!(grade("a = r0\nb = r2\nc = r4"), "b cannot be at r2-r3: a holds r0-r2 at the same time.");
    assert_eq!(grade("a = r0\nb = r3\nc = r4"), "b cannot be at r3-r4: r3 is in bank 1 bundle 1, not in bank 0.");
    assert_eq!(grade("a = r2\nb = r0\nc = r5"), "c cannot be at r5-r8: the register file ends before r8.");
    assert!(grade("a = r2\nb = r0\nc = r2\nc = r3").starts_with("Line 4 is one too many."));
}

#[test]
fn a_lifetime_does_not_tell_its_place_before_it_is_found() {
    let player = open("banks\nallocate a: 3\nallocate b: 2", &[]);
    let told = |anchor| scene(&player, "lifetimes", at(&player, anchor)).description;
    assert_eq!(told("allocate a"), "a holds r0-r2 from line 2 to the end. b will be allocated from line 3 to the end.");
    assert!(told("allocate b").contains("b holds r3-r4"));
}
