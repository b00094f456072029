//! Whether the sources of a three-source instruction can be read without a stall.
//!
//! The rule is the one that oneDNN's code generator checks its own kernels with (`check_bank_conflicts`, over nGEN's
//! `Bundle::same_bank` and `Bundle::conflicts`), on every generation. One case is added: a register named twice is
//! read once, so it does not conflict with itself (Mesa's `is_conflict_optimized_out`).

use crate::{Hardware, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// `mad`, and any other ordinary three-source instruction.
    Mad,
    /// The systolic multiply-add, for which only src0 and src2 matter.
    Dpas,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// All three sources are in one bank; for `dpas`, src0 and src2 are.
    pub bank: bool,
    /// The first two sources, by position, that are in the same bundle of the same bank.
    pub bundle: Option<(usize, usize)>,
}

impl Conflict {
    pub fn any(self) -> bool {
        self.bank || self.bundle.is_some()
    }

    /// Whether the source at this position is one of those that conflict.
    pub fn involves(self, opcode: Opcode, source: usize) -> bool {
        self.bank && (opcode, source) != (Opcode::Dpas, 1)
            || self.bundle.is_some_and(|(one, other)| source == one || source == other)
    }
}

impl Hardware {
    /// The conflict among the registers that src0, src1 and src2 read at one time; `None` is not a register.
    pub fn conflict(self, opcode: Opcode, sources: [Option<Reg>; 3]) -> Conflict {
        let located = |(a, b): (usize, usize)| match (sources[a], sources[b]) {
            (Some(a), Some(b)) if a != b => Some((self.locate(a), self.locate(b))),
            _ => None,
        };
        let same_bank = |pair| located(pair).is_some_and(|(a, b)| a.bank == b.bank);
        let same_bundle = |&pair: &(usize, usize)| located(pair).is_some_and(|(a, b)| a == b);
        let pairs = [(0, 1), (0, 2), (1, 2)];
        match opcode {
            Opcode::Mad => {
                Conflict { bank: pairs.into_iter().all(same_bank), bundle: pairs.into_iter().find(same_bundle) }
            }
            Opcode::Dpas => Conflict { bank: same_bank((0, 2)), bundle: None },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(hardware: Hardware, opcode: Opcode, sources: [u32; 3]) -> (bool, Option<(usize, usize)>) {
        let conflict = hardware.conflict(opcode, sources.map(|reg| Some(Reg(reg))));
        (conflict.bank, conflict.bundle)
    }

    #[test]
    fn a_bank_conflict_takes_all_three_sources_and_a_bundle_conflict_any_two() {
        assert_eq!(conflict(Hardware::Gen12LP, Opcode::Mad, [0, 8, 16]), (true, Some((0, 2))));
        assert_eq!(conflict(Hardware::Gen12LP, Opcode::Mad, [0, 2, 4]), (true, None));
        assert_eq!(conflict(Hardware::Gen12LP, Opcode::Mad, [0, 1, 17]), (false, Some((1, 2))));
        assert_eq!(conflict(Hardware::Gen12LP, Opcode::Mad, [0, 9, 18]), (false, None));
        assert_eq!(conflict(Hardware::XeHP, Opcode::Mad, [0, 1, 2]), (false, Some((0, 1))));
    }

    #[test]
    fn dpas_looks_only_at_its_outer_sources() {
        assert_eq!(conflict(Hardware::XeHPC, Opcode::Dpas, [0, 1, 2]), (true, None));
        assert_eq!(conflict(Hardware::XeHPC, Opcode::Dpas, [0, 32, 1]), (false, None));
        let outer = Conflict { bank: true, bundle: None };
        assert_eq!([0, 1, 2].map(|source| outer.involves(Opcode::Dpas, source)), [true, false, true]);
    }

    #[test]
    fn repeated_registers_and_immediates_are_not_reads() {
        assert_eq!(conflict(Hardware::Gen12LP, Opcode::Mad, [0, 2, 2]), (false, None));
        assert!(!Hardware::Gen12LP.conflict(Opcode::Mad, [None, Some(Reg(0)), Some(Reg(2))]).any());
    }
}
