use regscope_copies::physical::{File, Instr, Problem, Reg, Source};
use rustc_hash::FxHashMap;

use super::Violation;

/// Checks that `instrs` perform the problem's copies. A value is named by the source that held it at the start.
pub fn check_physical(problem: &Problem, instrs: &[Instr]) -> Result<(), Violation> {
    let mut held = FxHashMap::<u64, Source>::default();
    let read = |held: &FxHashMap<u64, Source>, src: Source| match src {
        Source::Reg(reg) => held.get(&reg.key()).copied().unwrap_or(src),
        constant => constant,
    };
    for (position, &instr) in instrs.iter().enumerate() {
        if !encodable(instr) {
            return Err(Violation::Unencodable(position));
        }
        match instr {
            Instr::Copy(dst, src) => held.insert(dst.key(), read(&held, src)),
            Instr::Swap(x, y) => {
                let (old_x, old_y) = (read(&held, x.into()), read(&held, y.into()));
                held.insert(x.key(), old_y);
                held.insert(y.key(), old_x)
            }
        };
    }
    if let Some(copy) = problem.copies.iter().find(|copy| read(&held, copy.dst.into()) != copy.src) {
        return Err(Violation::WrongValue(copy.dst.to_string()));
    }
    for copy in &problem.copies {
        held.remove(&copy.dst.key());
    }
    let scratch = &problem.scratch;
    let is_scratch =
        |reg: Reg| reg.file == File::Gpr && scratch.gprs.contains(&reg.index) || scratch.spares.contains(&reg);
    let mut written = instrs.iter().flat_map(|&instr| match instr {
        Instr::Copy(dst, _) => [dst, dst],
        Instr::Swap(x, y) => [x, y],
    });
    match written.find(|&reg| !is_scratch(reg) && read(&held, reg.into()) != reg.into()) {
        Some(reg) => Err(Violation::Clobbered(reg.to_string())),
        None => Ok(()),
    }
}

/// What NAK's next pass, `lower_copy_swap`, accepts.
fn encodable(instr: Instr) -> bool {
    use File::*;
    match instr {
        // Three XORs of a register with itself would zero it.
        Instr::Swap(x, y) => x != y && x.file == y.file && x.file != Barrier && x.file != Memory,
        Instr::Copy(dst, src) => {
            let writable: &[File] = match src {
                Source::Reg(reg) => match reg.file {
                    Gpr => &[Gpr, Barrier, Memory],
                    Uniform => &[Gpr, Uniform, Barrier],
                    Predicate => &[Predicate],
                    UniformPredicate => &[Predicate, UniformPredicate],
                    Barrier | Memory => &[Gpr],
                },
                Source::Bool(_) => &[Predicate, UniformPredicate],
                Source::Immediate(_) | Source::Zero | Source::Buffer { .. } => &[Gpr, Uniform],
            };
            writable.contains(&dst.file)
        }
    }
}
