//! Classes, constraints, budgets and wide values, in code whose registers the test chooses.

use regscope_check_program::Flaw;
use regscope_ir::{BlockId, Cause, Code, CodeBlock, InstrId, Line, Origin, Place, Program, Summary, bytes_mask};

use crate::{flaw_in_lines, parse};

/// The code of a program of one block. `registers` names the place of each result and read, in the order of the code.
fn placed(program: &Program, registers: &str) -> Code {
    let places: Vec<Place> = registers.split_whitespace().map(|name| place(program, name)).collect();
    let (mut lines, mut taken) = (Vec::new(), 0);
    for (index, instr) in program.instrs.iter().enumerate() {
        lines.extend([Line::Instr { instr: InstrId::new(index), places: taken as u32 }, Line::Nop(6)]);
        taken += instr.results.len() + instr.reads().count();
    }
    assert_eq!(taken, places.len(), "{registers}");
    let block = CodeBlock { origin: Origin::Block(BlockId(0)), lines: 0..lines.len() as u32, successors: Vec::new() };
    Code { blocks: vec![block], lines, places, summary: Summary::default() }
}

fn place(program: &Program, name: &str) -> Place {
    program.target.parse_place(name).unwrap_or_else(|| panic!("there is no `{name}`"))
}

/// The program passes in the registers `good`, and has each flaw in the registers beside it.
#[track_caller]
fn assert_flaws(body: &str, good: &str, bad: &[(&str, Flaw)]) {
    let program = parse(body);
    let budget = program.registers.unwrap_or(program.target.default_registers);
    assert_eq!(flaw_in_lines(&program, &placed(&program, good), budget), None, "{good}");
    for (registers, flaw) in bad {
        assert_eq!(flaw_in_lines(&program, &placed(&program, registers), budget).as_ref(), Some(flaw), "{registers}");
    }
}

fn lost(name: &str) -> Flaw {
    Flaw::WrongValue(name.into())
}

#[test]
fn an_operation_takes_its_operands_from_its_own_class() {
    assert_flaws("target nvidia; %p:bool = lt 0, 1; discard %p", "p0 p0", &[("r0 r0", Flaw::Class)]);
    assert_flaws("target nvidia; %a = input 0; output %a", "r0 r0", &[("p0 p0", Flaw::Class)]);
    let store = "target midgard; %a = input 0; store 0, %a";
    assert_flaws(store, "r26 r26", &[("r0 r0", Flaw::Class), ("r28 r28", Flaw::Class)]);
    assert_flaws("target midgard; %a = input 0; output %a", "r0 r0", &[("r26 r26", Flaw::Class)]);
    let sample = parse("target midgard; %a:vec4 = texture 0");
    assert_eq!(flaw_in_lines(&sample, &placed(&sample, "r0"), 8), Some(Flaw::Class));
}

#[test]
fn a_value_stays_in_its_own_class() {
    assert_flaws("target adreno; %h:f16 = input 0; output %h", "hr0 hr0", &[("r0 r0", Flaw::Class)]);
    assert_flaws("target adreno; %a = input 0; output %a", "r0 r0", &[("hr0 hr0", Flaw::Class)]);
    assert_flaws("target gfx90a; %u class(s) = input 0; output %u", "s0 s0", &[("v0 v0", Flaw::Class)]);
    assert_flaws("target gfx90a; %v = input 0; output %v", "v0 v0", &[("s0 s0", Flaw::Class), ("a0 a0", Flaw::Class)]);
}

#[test]
fn an_index_is_in_the_address_register() {
    let body = "target adreno; %i class(address) = input 0; output c[%i]";
    assert_flaws(body, "a0 a0", &[("r0 r0", Flaw::Class)]);
}

#[test]
fn an_operand_leaves_a_special_class_only_once_that_is_full() {
    let body = "target midgard; %a:vec4 = input 0; %b:vec4 = input 1; %c:vec4 = input 2; store %a, %b, %c";
    assert_flaws(body, "r26 r27 r0 r26 r27 r0", &[("r26 r1 r0 r26 r1 r0", Flaw::Class)]);
}

#[test]
fn a_constraint_names_a_class_or_a_register() {
    let class = "target gfx90a; %a in(a) = input 0; output %a in(a)";
    assert_flaws(class, "a3 a3", &[("v3 v3", Flaw::Class)]);
    assert_flaws("target toy; %a in(r2) = input 0", "r2", &[("r1", Flaw::Fixed)]);
    // It is the lowest lane that is read which must be there.
    let read = "target toy; %a:vec2 = input 0; output %a.y in(r3)";
    assert_flaws(read, "r2 r2", &[("r3 r3", Flaw::Fixed)]);
}

#[test]
fn a_tied_result_overwrites_its_operand() {
    let body = "target toy; %a = input 0; %b = input 1; %c tied(2) = mac %a, %b";
    assert_flaws(body, "r0 r1 r1 r0 r1", &[("r0 r1 r0 r0 r1", Flaw::Tied), ("r0 r1 r2 r0 r1", Flaw::Tied)]);
    let still_needed = parse("target toy; %a = input 0; %c tied(1) = neg %a; output %a");
    assert_eq!(flaw_in_lines(&still_needed, &placed(&still_needed, "r0 r0 r0 r0"), 8), Some(lost("a")));
}

#[test]
fn an_early_result_shares_no_byte_with_an_operand() {
    let body = "target toy; %a:vec2 = input 0; %b:vec2 early = mul %a";
    assert_flaws(body, "r0 r2 r0", &[("r0 r0 r0", Flaw::EarlyClobber), ("r0 r1 r0", Flaw::EarlyClobber)]);
    assert_flaws("target toy; %a = input 0; %b early = mov %a", "r0 r1 r0", &[("r0 r0 r0", Flaw::EarlyClobber)]);
}

#[test]
fn nothing_lives_through_a_clobber() {
    let body = "target nvidia; %a = input 0; %b = input 1; %c = call %b clobbers(r1..r40); output %a, %c";
    let bad = [("r1 r2 r2 r2 r1 r2", lost("a")), ("r40 r2 r2 r2 r40 r2", lost("a"))];
    assert_flaws(body, "r41 r2 r2 r2 r41 r2", &bad);
    let copy = "target toy; %a = input 0; %b = mov 1 clobbers(r0); output %a";
    assert_flaws(copy, "r1 r2 r1", &[("r0 r2 r0", lost("a"))]);
}

#[test]
fn a_recomputation_clobbers_and_is_constrained_as_its_instruction_is() {
    let program = parse("target toy; %k in(r1) = const 7 clobbers(r2); %a = input 0; output %a");
    let with_recomputation = |registers, name| {
        let mut code = placed(&program, registers);
        code.lines[3] = Line::Recompute { instr: InstrId(0), place: place(&program, name), cause: Cause::Class };
        flaw_in_lines(&program, &code, 8)
    };
    assert_eq!(with_recomputation("r1 r0 r0", "r1"), None);
    assert_eq!(with_recomputation("r1 r0 r0", "r3"), Some(Flaw::Fixed));
    assert_eq!(with_recomputation("r1 r2 r2", "r1"), Some(lost("a")));
}

#[test]
fn each_class_has_its_own_budget() {
    let body = "target gfx90a; registers 4; registers s 10; %v = input 0; %s class(s) = input 1; %a class(a) = input 2";
    assert_flaws(body, "v3 s9 a200", &[("v4 s9 a0", Flaw::Place), ("v3 s10 a0", Flaw::Place)]);
    let halves = |target| format!("target {target}; registers 2; %h:f16 = input 0");
    assert_flaws(&halves("adreno"), "hr1.w", &[("hr2", Flaw::Place)]);
    assert_flaws(&halves("adreno-6xx"), "hr3.w", &[("hr4", Flaw::Place)]);
}

#[test]
fn classes_that_overlap_share_their_bytes() {
    let both = |target| format!("target {target}; %a = input 0; %h:f16 = input 1; output %a, %h");
    assert_flaws(&both("adreno"), "r0.y hr0.w r0.y hr0.w", &[]);
    assert_flaws(&both("adreno-6xx"), "r0.y hr1.x r0.y hr1.x", &[("r0.y hr0.w r0.y hr0.w", lost("a"))]);
    assert_flaws("target adreno-6xx; %a, %h:f16 = pair 0", "r0 hr0.z", &[("r0 hr0.y", Flaw::Overlap)]);
}

#[test]
fn a_wide_value_is_followed_to_its_last_byte() {
    let body = "target nvidia; registers 40; %m:f32x32 = input 0; %a = input 1; output %m[28..31], %a";
    let bad = [("r4 r35 r4 r35", lost("m")), ("r2 r0 r2 r0", Flaw::Place), ("r12 r0 r12 r0", Flaw::Place)];
    assert_flaws(body, "r4 r31 r4 r31", &bad);

    let program = parse("target nvidia; %m:f32x32 = input 0; output %m");
    let moved = |to: &str, bytes| {
        let mut code = placed(&program, &format!("r0 {to}"));
        let (to, from) = (place(&program, to), place(&program, "r0"));
        code.lines[1] = Line::Move { to, from, mask: bytes_mask(bytes), value: None, cause: Cause::Class };
        flaw_in_lines(&program, &code, 80)
    };
    assert_eq!(moved("r32", 128), None);
    assert_eq!(moved("r32", 127), Some(lost("m")));
    // A tuple must be aligned where it is read, however it came there.
    assert_eq!(moved("r33", 128), Some(Flaw::Place));
}
