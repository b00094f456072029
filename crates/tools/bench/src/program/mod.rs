//! Whole programs: against Mesa on real shaders, and against regalloc2 on generated ones.

mod ion;
mod mesa;
mod scalar;
mod speed;

use std::error::Error;

pub use mesa::corpus;
use regscope_classic::{CLASSIC, Compiled, TUNED};
use regscope_ir::{Program, Summary};
use regscope_pipeline::{Settings, Strategy};
use regscope_trace::Untraced;
pub use speed::bench;

pub const PROGRAMS: &str = "midgard/programs.jsonl.gz";
const STRATEGIES: [(&str, &Strategy); 2] = [("classic", &CLASSIC), ("tuned", &TUNED)];

fn compile(program: &Program, strategy: &'static Strategy) -> Compiled {
    regscope_classic::compile(program, &Settings::new(strategy), &mut Untraced, &mut |_| {})
}

/// The figures of a result that passes the checker.
fn checked(program: &Program, compiled: &Compiled) -> Result<Summary, Box<dyn Error>> {
    let about = |why: String| format!("{}: {why}", program.title);
    let code = compiled.result.as_ref().map_err(|failure| about(failure.message(program, compiled.budget)))?;
    regscope_check_program::check(program, code, compiled.budget).map_err(|violation| about(violation.to_string()))?;
    Ok(code.summary)
}
