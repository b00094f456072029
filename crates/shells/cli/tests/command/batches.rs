use std::fs;

use serde_json::{Value, json};

use crate::{FIRST_FIT, FITS, ROOT, gzip, regscope};

const SPILLS: &str = "static/examples/program/first.txt --registers 2";

fn vector(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/vectors/{name}.jsonl")).unwrap().lines().next().unwrap().to_owned()
}

#[test]
fn a_file_standard_input_and_gzip_give_the_same() {
    let expected = regscope("run static/examples/lcra/first-fit.lcra --json", "").processed();
    assert!(expected.contains(r#""success":false"#));
    assert_eq!(regscope("run - --json", FIRST_FIT).processed(), expected);
    assert_eq!(regscope("run - --json", gzip(FIRST_FIT.as_bytes())).processed(), expected);
    regscope("run -", &gzip(FIRST_FIT.as_bytes())[..60]).refused("cannot be read");
    regscope("run missing.lcra", "").refused("cannot open missing.lcra");
}

#[test]
fn each_kind_of_input_has_its_fields() {
    let program = "checked registers threads instructions spills fills moves listing";
    let kinds = [
        ("run", vector("lcra"), "success solutions failing_node best_spill_node registers"),
        ("run", "p edge 2 1\ne 1 2\n".into(), "success solutions failing_node best_spill_node registers"),
        ("run", vector("ngen"), "results dump"),
        ("run", vector("ir3_sched"), "depth order regs legalized"),
        ("run", vector("nak_parcopy"), "instrs"),
        ("run", vector("virtual_parcopy"), "instrs temps"),
        ("run", "program\n%a = input 0\noutput %a\n".into(), program),
        ("run", "void main() { gl_FragColor = vec4(1.0); }".into(), program),
        ("explain", FIRST_FIT.into(), "cause witness fixes solutions"),
        ("explain", "program\n%a = input 0\noutput %a\n".into(), "cause witness fixes"),
    ];
    for (command, input, fields) in kinds {
        let result = &regscope(&format!("{command} - --json"), &input).results()[0];
        assert!(fields.split(' ').chain(["id"]).all(|field| result.get(field).is_some()), "{fields}: {result}");
    }
}

#[test]
fn a_bad_line_spoils_only_itself() {
    let good = vector("lcra");
    let lines =
        [&good, r#"{"format":"lcra","id":7}"#, r#"{"format":"lcra","#, r#"{"format":"x","id":"y"}"#, "?", &good];
    let ending = regscope("run - --json", lines.join("\r\n"));
    let summary = |result: &Value| json!([result["id"], result["error"].is_string()]);
    assert_eq!(
        ending.results().iter().map(summary).collect::<Value>(),
        json!([["lcra-000", false], [7, true], [null, true], ["y", true], [null, true], ["lcra-000", false]])
    );
    assert_eq!((ending.status, ending.error.lines().count()), (2, 4));
}

#[test]
fn empty_input_is_refused() {
    for command in ["run", "explain", "svg", "steps", "link", "shrink"] {
        for input in [Vec::new(), b" \n\n".into(), gzip(b"")] {
            regscope(&format!("{command} -"), input).refused("empty");
        }
    }
    assert_eq!(regscope("run - --json", "").results(), [json!({ "id": null, "error": "the input is empty" })]);
}

#[test]
fn max_spills_sets_the_status_and_a_refusal_outranks_it() {
    let spills = regscope(&format!("run {SPILLS} --json"), "").results()[0]["spills"].as_u64().unwrap();
    regscope(&format!("run {SPILLS} --max-spills {spills}"), "").processed();
    let over = regscope(&format!("run {SPILLS} --json --max-spills {}", spills - 1), "");
    assert_eq!((over.status, over.results().len(), over.error.contains("--max-spills")), (1, 1, true));
    assert_eq!(regscope("run - --max-spills 0", FIRST_FIT).status, 1);
    assert_eq!(regscope("run - --max-spills 0", FITS).status, 0);
    let problem = vector("lcra").replace(r#""size":64"#, r#""size":0"#);
    assert_eq!(regscope("run - --max-spills 0", &problem).status, 1);
    assert_eq!(regscope("run - --max-spills 0", format!("{{\"id\":1}}\n{problem}")).status, 2);
}

#[test]
fn time_adds_one_field() {
    let mut timed = regscope("run - --json --time", FIRST_FIT).results();
    assert!(timed[0].as_object_mut().unwrap().remove("time_ns").unwrap().as_u64() > Some(0));
    assert_eq!(timed, regscope("run - --json", FIRST_FIT).results());
}

#[test]
fn options_reach_the_run_and_bad_ones_are_refused() {
    let field =
        |options: &str, name: &str| regscope(&format!("run - --json {options}"), FIRST_FIT).results()[0][name].clone();
    assert_eq!([field("--registers 5", "success"), field("--strategy tuned", "success")], [true, true]);
    regscope("run - --strategy best", FITS).refused("classic");
    regscope("run - --spill-rule 2020", FITS).refused("neighbour");
    regscope("run - --registers -1", FITS).refused("-1");
    regscope("run static/examples/program/first.txt --target z80", "").refused("z80");
    regscope("svg - --view plan", FITS).refused("no view `plan`");
    regscope("svg - --step 99", FITS).refused("no step `99`");
}

#[test]
fn entry_and_stage_pick_a_shader() {
    let shader = "@vertex fn plain() -> @builtin(position) vec4f { return vec4f(1.0); }
        @fragment fn wavy(@location(0) a: vec4f) -> @location(0) vec4f { return sin(a); }";
    let has_sine = |options: &str| regscope(&format!("run - {options}"), shader).processed().contains("sin");
    assert_eq!(["", "--entry plain", "--stage vertex"].map(has_sine), [true, false, false]);
    regscope("run - --entry absent", shader).refused("no entry point has that name");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let hostile = r"\u001b]0;title\u0007\u009b2J\r";
    let problem = vector("lcra")
        .replace("lcra-000", hostile)
        .replace(r#""nodes":{"#, &format!(r#""nodes":{{"name":["{hostile}","b"],"#));
    let refused = format!(r#"{{"format":"{hostile}"}}"#);
    for command in ["run", "explain", "steps", "svg", "run --json"] {
        for input in [&problem, &refused] {
            let ending = regscope(&format!("{command} -"), input);
            let text = ending.out + &ending.error;
            assert!(text.contains("title"), "{command}: {text}");
            assert!(
                !text.contains(|letter: char| letter.is_control() && !"\n\t".contains(letter)),
                "{command}: {text:?}"
            );
        }
    }
}

#[test]
fn a_shrunk_input_is_smaller_and_still_spills() {
    let problem = format!("{FIRST_FIT}\nnode bystander: scalar\n");
    let shrunk = regscope("shrink -", &problem).processed();
    assert!(!shrunk.contains("bystander"));
    assert_eq!(regscope("run - --max-spills 0", shrunk).status, 1);
    assert_eq!(regscope("run - --max-spills 0", regscope(&format!("shrink {SPILLS}"), "").out).status, 1);
    regscope("shrink -", FITS).refused("cannot be shrunk");
}

#[test]
fn help_and_completions_name_the_commands() {
    for arguments in ["--help", "completions bash", "completions zsh", "completions fish"] {
        let text = regscope(arguments, "").processed();
        assert!(["explain", "link", "shrink", "mdbook"].iter().all(|command| text.contains(command)), "{arguments}");
    }
}
