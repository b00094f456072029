//! The pipeline, judged by the checker.

use regscope_check::program::check;
use regscope_classic::compile;
use regscope_ir::{Access, Packing, Program, Summary, Type};
use regscope_pipeline::{Failure, Settings};
use regscope_trace::Untraced;

/// A budget in which every instruction fits with all else spilled, each operand taking a power of two.
pub fn enough_registers(program: &Program) -> u32 {
    let target = program.target;
    let room = |access: &Access| {
        let ty: Type = program.value(access.value).ty;
        let bytes = if target.packing == Packing::Vec4 { 16 } else { ty.bytes().next_power_of_two() };
        bytes.div_ceil(target.class(target.class_for(ty)).unwrap().register_bytes)
    };
    let need = |bundle: &[regscope_ir::Instr]| {
        let coded = || bundle.iter().filter(|instr| instr.incoming.is_empty());
        let reads: u32 = coded().flat_map(|instr| instr.reads()).map(room).sum();
        let results: u32 = coded().flat_map(|instr| &instr.results).map(room).sum();
        if bundle.len() == 1 { reads.max(results) } else { reads + results }
    };
    program.instrs.chunk_by(|_, next| next.joins_bundle).map(need).max().unwrap_or(1)
}

/// Code that fails its check is a fault.
pub fn compile_checked(program: &Program, settings: &Settings) -> Result<Summary, Failure> {
    let compiled = compile(program, settings, &mut Untraced, &mut |_| {});
    let code = compiled.result?;
    if let Err(why) = check(program, &code, compiled.budget) {
        panic!("{why}\n{:?} in {} registers\n{program}\n{}", settings.strategy, compiled.budget, code.listing(program));
    }
    Ok(code.summary)
}
