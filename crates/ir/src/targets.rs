//! The targets, as data.

use regscope_banks::Hardware;

use crate::{ClassInfo, ClassKind, Packing, RegClass, Target};

pub static TARGETS: [&Target; 11] =
    [&TOY, &MIDGARD, &ADRENO, &NVIDIA, &GEN9, &GEN10, &GEN11, &GEN12LP, &XEHP, &XEHPG, &XEHPC];

/// A class of 32-bit registers numbered from 0.
const fn class(number: u8, kind: ClassKind, name: &'static str, prefix: &'static str, registers: u32) -> ClassInfo {
    ClassInfo { class: RegClass::new(number, kind), name, prefix, first_number: 0, registers, register_bytes: 4 }
}

const fn general(registers: u32) -> ClassInfo {
    class(0, ClassKind::General, "work", "r", registers)
}

const fn predicates(prefix: &'static str, registers: u32) -> ClassInfo {
    class(5, ClassKind::Predicate, "predicate", prefix, registers)
}

/// One of Midgard's pairs of special registers, under Mesa's number for the class.
const fn midgard_pair(number: u8, kind: ClassKind, name: &'static str, first_number: u32) -> ClassInfo {
    ClassInfo { first_number, register_bytes: 16, ..class(number, kind, name, "r", 2) }
}

const PLAIN: Target = Target {
    name: "toy",
    title: "Toy",
    classes: &[general(256)],
    default_registers: 8,
    packing: Packing::Consecutive,
    thread_steps: &[],
    thread_noun: "thread",
    has_delays: false,
    prefers_swaps: false,
    banks: None,
};

pub static TOY: Target = PLAIN;

pub static MIDGARD: Target = Target {
    name: "midgard",
    title: "Mali Midgard",
    classes: &[
        ClassInfo { register_bytes: 16, ..general(16) },
        midgard_pair(1, ClassKind::MemoryOperands, "ldst", 26),
        midgard_pair(3, ClassKind::TextureOperands, "tex_read", 28),
        midgard_pair(4, ClassKind::TextureResults, "tex_write", 28),
    ],
    default_registers: 16,
    packing: Packing::Vec4,
    thread_steps: &[(4, 4), (8, 2), (16, 1)],
    ..PLAIN
};

pub static ADRENO: Target = Target {
    name: "adreno",
    title: "Adreno",
    classes: &[
        ClassInfo { register_bytes: 16, ..general(48) },
        ClassInfo { register_bytes: 8, ..class(2, ClassKind::Half, "half", "hr", 48) },
        class(6, ClassKind::Address, "address", "a", 1),
    ],
    default_registers: 48,
    thread_steps: &[(12, 16), (13, 14), (16, 12), (19, 10), (24, 8), (32, 6), (48, 4)],
    thread_noun: "wave",
    has_delays: true,
    ..PLAIN
};

pub static NVIDIA: Target = Target {
    name: "nvidia",
    title: "NVIDIA",
    classes: &[general(255), predicates("p", 7)],
    default_registers: 253,
    packing: Packing::AlignedTuples,
    // Each step is two short of a multiple of eight, since the program counter takes two registers as well.
    thread_steps: &[
        (30, 64),
        (38, 48),
        (46, 40),
        (54, 36),
        (62, 32),
        (70, 28),
        (78, 24),
        (94, 20),
        (126, 16),
        (166, 12),
        (255, 8),
    ],
    thread_noun: "warp",
    prefers_swaps: true,
    ..PLAIN
};

const INTEL: Target =
    Target { classes: &[general(128), predicates("f", 4)], default_registers: 128, thread_steps: &[(128, 7)], ..PLAIN };

/// From XeHP on, a thread may take twice the registers at the price of half the threads.
const INTEL_LARGE: Target = Target {
    classes: &[general(256), predicates("f", 4)],
    default_registers: 256,
    thread_steps: &[(128, 8), (256, 4)],
    ..PLAIN
};

static GEN9: Target = Target { name: "intel-gen9", title: "Intel Gen9", banks: Some(Hardware::Gen9), ..INTEL };
static GEN10: Target = Target { name: "intel-gen10", title: "Intel Gen10", banks: Some(Hardware::Gen10), ..INTEL };
static GEN11: Target = Target { name: "intel-gen11", title: "Intel Gen11", banks: Some(Hardware::Gen11), ..INTEL };
static GEN12LP: Target =
    Target { name: "intel-gen12lp", title: "Intel Gen12LP", banks: Some(Hardware::Gen12LP), ..INTEL };
static XEHP: Target = Target { name: "intel-xehp", title: "Intel XeHP", banks: Some(Hardware::XeHP), ..INTEL_LARGE };
static XEHPG: Target =
    Target { name: "intel-xehpg", title: "Intel XeHPG", banks: Some(Hardware::XeHPG), ..INTEL_LARGE };
static XEHPC: Target = Target {
    name: "intel-xehpc",
    title: "Intel XeHPC",
    classes: &[general(256), predicates("f", 8)],
    banks: Some(Hardware::XeHPC),
    ..INTEL_LARGE
};

#[cfg(test)]
mod tests {
    use super::{ADRENO, NVIDIA};

    #[test]
    fn the_steps_follow_from_the_size_of_the_register_class() {
        for registers in 1..=ADRENO.default_registers {
            assert_eq!(ADRENO.threads(registers), (96 / registers * 2).min(16), "{registers}");
        }
        for registers in 1..=NVIDIA.default_registers {
            let warps = 65_536 / (32 * (registers + 2).next_multiple_of(8));
            assert_eq!(NVIDIA.threads(registers), (warps - warps % 4).min(64), "{registers}");
        }
    }
}
