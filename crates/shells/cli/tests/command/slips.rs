//! A slip in a program is blamed where it stands, and never passes as a program that means something else.

use crate::regscope;

const LOOP: &str = "program
target toy
registers 4
entry:
  %a = input 0
  jump loop
loop:
  %i = phi [entry: 0], [loop: %next]
  %next = add %i, %a
  branch %next, loop, done
done:
  output %next
";

#[test]
fn the_misspelt_word_is_blamed() {
    let cases = [
        ("program", "progam", "line 1, column 1: no input starts with `progam`; did you mean `program`?"),
        ("target toy", "taget toy", "line 2, column 1: there is no setting `taget`; did you mean `target`?"),
        ("target toy", "taget: toy", "line 2, column 1: there is no setting `taget`; did you mean `target`?"),
        ("registers 4", "register 4", "line 3, column 1: there is no setting `register`; did you mean `registers`?"),
        ("registers 4", "Reigster = 4", "line 3, column 1: there is no setting `Reigster`; did you mean `registers`?"),
        ("registers 4", "regs 4", "line 3, column 1: there is no setting `regs`; the settings are target, registers"),
        ("registers 4", "budget: 4", "line 3, column 1: there is no setting `budget`"),
        ("jump", "jmp", "line 6, column 3: `jmp` is not known; did you mean `jump`?"),
        ("jump", "goto", "line 6, column 3: `goto` is not known; did you mean `jump`?"),
        ("phi", "phy", "line 8, column 8: `phy` is not known; did you mean `phi`?"),
        ("branch", "brnch", "line 10, column 3: `brnch` is not known; did you mean `branch`?"),
        ("branch", "br", "line 10, column 3: `br` is not known; did you mean `branch`?"),
        ("output", "ouput", "line 12, column 3: `ouput` is not known; did you mean `output`?"),
    ];
    for (right, wrong, message) in cases {
        regscope("run - --max-spills 0", LOOP.replace(right, wrong)).refused(message);
    }
}

#[test]
fn any_other_word_is_still_an_operation() {
    let free = "nop\n  dump %a\n  emit_vertex\n  wait 0\n  %t = tagret %a\n  jump target1\ntarget1: jump loop";
    regscope("run -", LOOP.replace("jump loop", free).replace("[entry", "[target1")).processed();
}

#[test]
fn a_missing_jump_is_an_error() {
    let message = "line 6, column 1: nothing leads to `loop` from the entry. A block does not run on into the next: \
                   end `entry` with `jump loop`";
    regscope("run -", LOOP.replace("  jump loop\n", "")).refused(message);
    regscope("run -", LOOP.replace("loop, done", "loop, loop")).refused("line 11, column 1: nothing leads to `done`");
}

#[test]
fn a_compilers_dead_blocks_are_left_out_with_a_note() {
    let clean = regscope("run - --json", LOOP).results().remove(0);
    let dead = LOOP.replace("loop:\n", "dead:\n  %b = add %a, 1 @7\n  jump loop\nloop:\n");
    let dead = dead.replace("[entry: 0]", "[dead: %b], [entry: 0]");
    for text in [dead.replace(" @7", "").replace("entry:\n", "scheduled\nentry:\n"), dead] {
        let result = regscope("run - --json", &text).results().remove(0);
        assert_eq!(result["listing"], clean["listing"]);
        assert_eq!(result["notes"][0], "Blocks that nothing leads to from the entry are left out: `dead`.");
        assert!(regscope("run -", &text).processed().contains("left out: `dead`."));
    }
}
