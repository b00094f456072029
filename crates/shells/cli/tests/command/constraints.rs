//! Wide values, register classes, constraints and clobbers, as a user writes them.

use serde_json::{Value, json};

use crate::regscope;

fn run(options: &str, program: &str) -> Value {
    let ending = regscope(&format!("run - --json {options}"), format!("program\n{program}"));
    assert_eq!(ending.status, 0, "{ending:?}");
    ending.results().remove(0)
}

/// The listing's instructions, without labels or comments.
fn code(result: &Value) -> Vec<&str> {
    let lines = result["listing"].as_str().unwrap().lines().filter(|line| line.starts_with(' '));
    lines.map(|line| line.split('#').next().unwrap().trim()).collect()
}

#[test]
fn a_wide_value_is_named_by_its_registers_and_spills_to_slots_in_a_row() {
    let program = "target nvidia\n%a:f32x8 = input\n%b:f32x8 = input\noutput %b\noutput %a[1..6], %a[7]";
    let listed = ["r0..r7 = input", "r8..r15 = input", "output r8..r15", "output r1..r6, r7"];
    assert_eq!(code(&run("", program)), listed);
    assert_eq!(code(&run("--registers 8", program))[1], "slot0.y..slot1.w = spill r1..r7");
}

#[test]
fn a_tie_costs_a_move_only_if_the_operand_lives_on() {
    let program = "target toy\n%a = input\n%c = input\n%d tied(3) = fma %a, %a, %c\noutput %a, %d";
    for strategy in ["--strategy classic", "--strategy tuned"] {
        assert_eq!(code(&run(strategy, program)), ["r0 = input", "r1 = input", "r1 = fma r0, r0, r1", "output r0, r1"]);
        assert_eq!(run(strategy, &format!("{program}, %c"))["moves"], 1);
    }
}

#[test]
fn an_early_result_avoids_the_operands() {
    let program = "target toy\n%a = input\n%b early = add %a, 1\noutput %b";
    assert_eq!(code(&run("", program)), ["r0 = input", "r1 = add r0, 1", "output r1"]);
}

#[test]
fn what_lives_across_a_call_keeps_out_of_its_clobbers_or_spills() {
    let program = "target toy\n%a = input\n%x = input\n%r in(r0) = call %x in(r0) clobbers(r0..r2)\noutput %a, %r";
    for strategy in ["classic", "tuned"] {
        let listed = ["r3 = input", "r0 = input", "r0 = call r0 clobbers(r0..r2)", "output r3, r0"];
        assert_eq!(code(&run(&format!("--strategy {strategy}"), program)), listed);
        let tight = run(&format!("--strategy {strategy} --registers 3"), program);
        assert_eq!((&tight["spills"], &tight["fills"]), (&json!(1), &json!(1)));
    }
}

#[test]
fn the_scheduler_moves_no_clobber_into_a_fixed_values_life() {
    let program = "target adreno\n%a fixed(r0.x) = input\n%b = add %a, 1\n%t = tex 0 clobbers(r0)\n%u = rcp %t\n\
        %w = rcp %u\noutput %w, %b";
    assert_eq!(run("", program)["checked"], true);
}

#[test]
fn halves_take_room_in_the_full_registers_only_on_adreno_6xx() {
    let program = "%h:f16x8 = input\n%f:vec4 = input\noutput %h, %f";
    assert_eq!(code(&run("--target adreno", program)).last(), Some(&"output hr0.x..hr1.w, r0.xyzw"));
    let merged = run("--target adreno-6xx", program);
    assert_eq!(code(&merged).last(), Some(&"output hr0.x..hr1.w, r1.xyzw"));
    assert_eq!((&merged["registers"], &merged["half_registers"]), (&json!(2), &json!(2)));
}

#[test]
fn each_class_has_its_own_budget_and_agprs_share_the_vgprs_pool() {
    let program = "target gfx942\nregisters s 2\n%v:f32x32 = input\n%w = input\n%a:f32x32 class(a) = input\n\
        %s:f64 class(s) = input\n%t class(s) = input\noutput %t\noutput %v, %w, %a, %s";
    let result = run("", program);
    let classes = json!({
        "v": { "registers": 33, "budget": 256 },
        "a": { "registers": 32, "budget": 256 },
        "s": { "registers": 2, "budget": 2 },
    });
    // 33 VGPRs round up to 36. With 32 AGPRs that takes 72 of 512.
    assert_eq!((&result["classes"], &result["threads"], &result["spills"]), (&classes, &json!(7), &json!(1)));
}

#[test]
fn pressure_is_explained_among_wide_values() {
    let program = "program\ntarget gfx1100\nregisters 40\n%a:f32x32 = input\n%b:f32x16 = input\noutput %b\noutput %a";
    let result = regscope("explain - --json", program).results().remove(0);
    assert_eq!(result["cause"], "pressure", "{result}");
    assert!(result["fixes"].as_array().unwrap().iter().any(|fix| fix["spills"] == 0), "{result}");
}

#[test]
fn halves_and_clobbers_are_blamed_where_they_take_the_room() {
    let call = "program\ntarget toy\nregisters 3\n%a:vec2 = input\n%r = call clobbers(r0..r1)\noutput %a, %r";
    let halves = "program\ntarget adreno-6xx\nregisters 1\n%h = input\n%f:f16x8 = input\noutput %f\noutput %h";
    for strategy in ["classic", "tuned", "linear-scan"] {
        let explained =
            |program| regscope(&format!("explain - --json --strategy {strategy}"), program).results().remove(0);
        let (call, halves) = (explained(call), explained(halves));
        let count = |result: &Value| json!([result["cause"], result["witness"]["need"], result["witness"]["room"]]);
        assert_eq!((count(&call), count(&halves)), (json!(["constraint", 8, 4]), json!(["pressure", 20, 16])));
    }
}

#[test]
fn the_manuals_example_runs() {
    let example = include_str!("../../../../../docs/programs.md").split("program Tile\n").nth(1).unwrap();
    assert_eq!(run("", example.split("```").next().unwrap())["spills"], 0);
}

#[test]
fn what_can_never_be_met_is_refused() {
    for (line, reason) in [
        ("f %a in(r0), %v in(r0)", "%a and %v cannot both be in r0"),
        ("f %v in(r1)", "%v cannot be in r1: it must start at a multiple of 16 bytes"),
        ("f %v in(r252)", "it would run past the last"),
        ("f %a in(r16)", "needs %a in r16, which takes it outside the budget of 16 registers"),
        ("f %a in(q3)", "expected a class or a register of `nvidia`"),
        ("f %a in(predicate)", "%a is not a `bool`"),
        ("f 7 in(r0)", "only a value can have `in`"),
        ("f %a early", "go on a result"),
        ("f %v[2..8]", "its last lane is 7, not 8"),
        ("f clobbers(r3..r1)", "from a lower register to a higher one"),
        ("%b tied(2) = f %a", "there is no operand 2"),
        ("%b tied(1) = f 7", "operand 1 is not a value"),
        ("%b tied(1) = f %v", "they must have as many lanes"),
        ("%b tied(1), %c tied(1) = f %a", "%b is tied to it already"),
        ("%b in(r0) early = f %a in(r0)", "written before the operands are read"),
        ("%b in(r0) = live_in", "give its value `fixed` or `class`"),
        ("%b fixed(r9) = f\ng clobbers(r8..r9)\noutput %b", "%b is fixed to r9 and is live at `g` on line 7"),
        ("%b fixed(r9) = f\ng %a in(r9)\noutput %b", "%b is fixed to r9 and is live at `g` on line 7"),
        ("registers predicate 2", "take no budget"),
    ] {
        let program = format!("program\ntarget nvidia\nregisters 16\n%a = input\n%v:f32x8 = input\n{line}\n");
        regscope("run -", program).refused(reason);
    }
    let calls = format!("program\ntarget toy\nentry:\n{}", "call clobbers(r0..r255)\n".repeat(16_000));
    regscope("run -", calls).refused("4 million clobbered registers");
}
