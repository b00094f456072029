use regscope_scene::{Action, Block, Difficulty, Lab, Look, Position, Shape, Size, Subject, Viewport};
use regscope_session::{Host, Player, exercise};

use crate::support::{at, open, options, scene, sentence};

const EXCHANGE: &str = "copies\n# two registers\nscratch r9\nr0, r1 = r1, r0\n";

fn drag(source: &str, from: &str, to: &str) -> Result<Action, String> {
    open(source, &[]).recording().drag(&Look::default(), &Subject::Register(from.into()), &Subject::Register(to.into()))
}

#[test]
fn a_drag_adds_replaces_or_removes_a_copy_and_keeps_comments() {
    let edited = |copies: &str| Ok(Action::Replace(format!("copies\n# two registers\nscratch r9\n{copies}")));
    assert_eq!(drag(EXCHANGE, "r0", "r2"), edited("r0, r1 = r1, r0\nr2 <- r0\n"));
    assert_eq!(drag(EXCHANGE, "r2", "r0"), edited("r1 <- r0\nr0 <- r2\n"));
    assert_eq!(drag(EXCHANGE, "r1", "r0"), edited("r1 <- r0\n"));
    let typed = "copies\nv0, v1: f32\nv0 <- v1\n";
    assert_eq!(drag(typed, "v0", "v2"), Ok(Action::Replace(format!("{typed}v2 <- v0\nv2: f32\n"))));
    let json = r#"{"format":"copies","tmp":null,"copies":[["r0","r1"]]}"#;
    let Ok(Action::Open { source, .. }) = drag(json, "r0", "r1") else { panic!("JSON must not be overwritten") };
    assert_eq!(source, "copies\nr0 <- r1\nr1 <- r0\n");
}

#[test]
fn an_edit_changes_only_the_code_that_it_is_about() {
    let around = |body: &str| format!("Loop 3\n# by Ana\n```\n{body}```\nThat is all.\n");
    let cases = [
        ("copies\n  r0 <- r1   # the counter\n", ("r2", "r0"), "copies\n  r0 <- r2   # the counter\n"),
        ("copies\n  r0 <- r1   # gone\nr2 <- r3\n", ("r1", "r0"), "copies\n  # gone\nr2 <- r3\n"),
        ("copies\nr0 <- r1\n# the end\n", ("r0", "r1"), "copies\nr0 <- r1\n# the end\nr1 <- r0\n"),
        ("copies r0 <- r1 # one\n# two\n", ("r2", "r0"), "copies\nr0 <- r2 # one\n# two\n"),
    ];
    for (before, (from, to), after) in cases {
        assert_eq!(drag(&around(before), from, to), Ok(Action::Replace(around(after))));
    }
    let short = around("copies\nscratch r9 # only one\nspare ur4 # kept\nm0, m1 = m1, m0\n");
    let command = |command| open(&short, &[]).recording().command(&Look::default(), command);
    assert_eq!(command("add scratch"), Ok(Action::Replace(short.replace("r9", "r0, r1"))));
    let Ok(Action::Open { source, .. }) = command("add spare") else { panic!("no spare") };
    assert_eq!(source, short.replace("m1, m0\n", "m1, m0\nspare m2\n"));
}

#[test]
fn a_drag_that_is_no_copy_says_why() {
    assert!(drag(EXCHANGE, "r0", "r9").unwrap_err().contains("r9 is scratch"));
    assert!(drag("copies\nr0 <- ur0", "r0", "ur0").unwrap_err().contains("no encoding"));
    assert!(drag("copies\nv0 <- v1\nf0 <- f1", "v0", "f1").unwrap_err().contains("a flag"));
}

#[test]
fn every_fix_offered_for_a_shortage_works() {
    for source in [
        "copies\nscratch r0\nr2 <- r1\nm0, m1 = m1, m0",
        "copies\nm0 <- m1",
        "copies\nscratch r0\nspare m2\nm0, m1 = m1, m0",
    ] {
        let player = open(source, &[]);
        let look = at(&player, "fail");
        for block in player.recording().notes(&look).remove(0).blocks {
            let Block::Offer { mut action, .. } = block else { panic!("{block:?}") };
            if let Action::Command(command) = &action {
                action = player.recording().command(&look, command).unwrap();
            }
            let fixed = match action {
                Action::Replace(text) => open(&text, &[]),
                Action::Set { key, value } => open(source, &[(&key, &value)]),
                Action::Open { source, options } => Player::open(&source, &options, &mut Host::default()).unwrap(),
                other => panic!("{other:?}"),
            };
            assert!(fixed.find("done").is_some(), "{source}");
        }
    }
}

#[test]
fn a_swap_opens_into_three_xors() {
    let player = open("copies\nr0, r1 = r1, r0", &[]);
    let step = player.find("swap").unwrap();
    let held = |detail| scene(&player, "registers", Look::at(Position { step, detail: Some(detail) })).description;
    assert_eq!(held(0), "r0 holds A and must end with B. r1 holds B^A and must end with A.");
    assert_eq!(held(1), "r0 holds B. r1 holds B^A and must end with A.");
    assert_eq!(held(2), "r0 holds B. r1 holds A.");
}

#[test]
fn a_value_travels_from_its_source_to_its_destination() {
    let player = open("copies\nr1 <- r0", &[]);
    let picture = |remaining| scene(&player, "registers", Look { remaining, ..Look::at(Position::at(1)) });
    let traveller = |remaining| match picture(remaining).shapes.pop() {
        Some(Shape::Text { at, text, .. }) if text == "A" => {
            picture(remaining).region_at(at).map(|cell| cell.label.clone())
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(traveller(1.0).as_deref(), Some("r0 holds A"));
    assert_eq!(traveller(0.01).as_deref(), Some("r1 holds B and must end with A"));
    assert_eq!(picture(0.0).description, "r0 holds A. r1 holds A.");
}

#[test]
fn a_fan_out_is_explained_by_what_came_before_it() {
    let source = "copies\nr0, r1, r2, r3 = r1, r0, r0, r2";
    let player = open(source, &[("strategy", "tuned")]);
    let sentence = |anchor| sentence(&player, anchor);
    assert_eq!(sentence("copy r3"), "Copy C from r2 to r3. No other copy reads r3, so D can be overwritten.");
    assert_eq!(sentence("copy r2"), "Copy A from r0 to r2. r2 is free now that C has reached r3.");
    assert_eq!(sentence("copy r0"), "Copy B from r1 to r0. r0 is free now that A has reached r2.");
}

#[test]
fn the_written_order_shows_which_value_is_destroyed() {
    let player = open(EXCHANGE, &[("order", "naive")]);
    let sentence = |step| player.recording().sentence(Position::at(step)).reason.replace('\u{1}', "");
    assert_eq!(sentence(1), "r0 gets B, and this destroys A, which r1 <- r0 still needs.");
    assert_eq!(sentence(2), "r1 gets B instead of A, which is gone.");
}

#[test]
fn no_two_registers_overlap_in_the_graph() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let count = random.u32(2..40);
        let copies: String = (0..count).map(|dst| format!("r{dst} <- r{}\n", random.u32(..count + 2))).collect();
        let window = [("graph".into(), Viewport::of(Size::new(4000.0, 4000.0)))];
        let mut regions =
            open(&format!("copies\n{copies}"), &[]).frame(Look::default(), &window, false).scenes.remove(0).1.regions;
        regions.retain(|region| region.draggable);
        assert!(regions.len() >= count as usize);
        for (index, one) in regions.iter().enumerate() {
            let apart =
                |other: &regscope_scene::Region| (one.rect.centre() - other.rect.centre()).length() > one.rect.width;
            assert!(regions[..index].iter().all(apart), "{copies}");
        }
    }
}

#[test]
fn a_frame_holds_only_what_is_in_sight() {
    let shapes: [fn(u32) -> u32; 3] = [|dst| (dst + 1) % 5000, |dst| dst + 1, |_| 5000];
    for source in shapes {
        let copies: String = (0..5000).map(|dst| format!("r{dst} <- r{}\n", source(dst))).collect();
        let player = open(&format!("copies\n{copies}"), &[]);
        for view in &player.outline().views {
            let shapes = scene(&player, &view.name, Look::at(Position::at(2500))).shapes.len();
            assert!((10..600).contains(&shapes), "{}: {shapes}", view.name);
        }
    }
}

#[test]
fn a_wrong_prediction_is_told_which_copy_it_would_spoil() {
    let question = open("copies\nr1 <- r0\nr2 <- r1", &[]).recording().question(1).unwrap();
    let verdicts: Vec<_> = question.choices.iter().map(|(choice, verdict)| (choice.as_str(), verdict.right)).collect();
    assert_eq!(verdicts, [("r1 <- r0", false), ("r2 <- r1", true), ("none of them", false)]);
    assert_eq!(question.choices[0].1.why.to_string(), "Not yet. It would destroy B in r1, which r2 <- r1 still needs.");
}

#[test]
fn any_valid_answer_by_hand_is_accepted_and_scored() {
    let grade = |source, answer| open(source, &[]).recording().grade(answer).why.to_string();
    assert_eq!(grade(EXCHANGE, "swap r0, r1"), "Right, at a cost of 3. Classic costs 3, and the best known is 3.");
    assert!(grade(EXCHANGE, "r9 <- r1\nr1 <- r0\nr0 <- r9").starts_with("Right"));
    assert!(grade(EXCHANGE, "r2 <- r1\nr1 <- r0\nr0 <- r2").contains("r2 changes"));
    assert!(grade(EXCHANGE, "\nm0 <- m1").contains("no copy m0, m1 (line 2)"));
    let flags = "copies\nv0, v1: f32\nv0, v1 = -v1, v0\nf0 <- !f0";
    assert!(grade(flags, &open(flags, &[]).recording().task().unwrap().solution).starts_with("Right"));
}

#[test]
fn generated_exercises_have_a_question_and_a_solution() {
    for (seed, difficulty) in (0..60).zip(Difficulty::ALL.into_iter().cycle()) {
        let player = open(&exercise(Lab::Copies, seed, difficulty), &[]);
        let task = player.recording().task().unwrap();
        assert!(player.recording().grade(&task.solution).right);
        assert!(difficulty == Difficulty::Easy || !player.recording().grade(&task.template).right);
        assert!(player.question_after(0).is_some(), "{seed}");
    }
}

#[test]
fn without_hints_the_graph_does_not_tell_which_copy_is_safe() {
    let player = open("copies\nr1 <- r0\nr2 <- r1", &[]);
    let tells = |hints| {
        let graph = scene(&player, "graph", Look { settings: options(&[(Look::HINTS, hints)]), ..Look::default() });
        let has_badge = graph.shapes.iter().any(|shape| matches!(shape, Shape::Text { text, .. } if text == "0"));
        (has_badge, graph.description.contains("0 reads left"))
    };
    assert_eq!(Look::SHOWN_OR_HIDDEN.map(tells), [(true, true), (false, false)]);
}
