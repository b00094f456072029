//! The checker can fail: good code is corrupted, or bad code is written out, and it must say what is wrong.

mod delays;
mod figures;
mod operands;
mod oracle;
mod values;

use regscope_check_program::{Flaw, check};
use regscope_classic::CLASSIC;
use regscope_ir::{Code, Program};
use regscope_pipeline::{Settings, Strategy};

/// `body` has `; ` between its lines.
fn parse(body: &str) -> Program {
    regscope_import::program::parse(&format!("program\n{}", body.replace("; ", "\n"))).unwrap()
}

fn compile(program: &Program, strategy: &'static Strategy, registers: u32) -> Code {
    let code = Settings { registers: Some(registers), ..Settings::new(strategy) }.run(program).result.unwrap();
    assert_eq!(check(program, &code, registers), Ok(()), "{program}");
    code
}

/// What the checker says of a small program's code after `corrupt`.
fn flaw(body: &str, corrupt: impl FnOnce(&mut Code)) -> Option<Flaw> {
    let program = parse(body);
    let mut code = compile(&program, &CLASSIC, 8);
    corrupt(&mut code);
    flaw_in_lines(&program, &code, 8)
}

/// Figures are checked last, so a flaw in one means that the lines are sound.
fn flaw_in_lines(program: &Program, code: &Code, registers: u32) -> Option<Flaw> {
    let flaw = check(program, code, registers).err().map(|violation| violation.kind);
    flaw.filter(|flaw| !matches!(flaw, Flaw::Figure { .. }))
}
