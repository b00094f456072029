use regscope_banks::Hardware;

use crate::{ClassInfo, ClassKind, RegClass, Scalar, TARGETS, Type};

/// The facts about a GPU that allocation depends on. `docs/targets.md` gives their sources and what is left out.
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    pub name: &'static str,
    pub title: &'static str,
    /// The general file comes first.
    pub classes: &'static [ClassInfo],
    /// The budget when the user sets none.
    pub default_registers: u32,
    pub packing: Packing,
    /// Pairs of (at most this many registers, threads), fewest registers first. Empty if registers cost no threads.
    pub thread_steps: &'static [(u32, u32)],
    /// What the vendor calls one of those threads.
    pub thread_noun: &'static str,
    /// Whether the compiler must space dependent instructions apart, and so schedules them.
    pub has_delays: bool,
    /// Whether a cycle of copies is undone by swaps even when a register is free.
    pub prefers_swaps: bool,
    /// The bank geometry of the general file.
    pub banks: Option<Hardware>,
}

/// Where a vector may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// At any lane, so long as it stays inside one register. 16-bit vectors stay inside one half of it.
    Vec4,
    /// At any lane, taking consecutive registers.
    Consecutive,
    /// At a multiple of its size, rounded up to a power of two.
    AlignedTuples,
}

/// The positions open to a value, in LCRA's terms and in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub align: u32,
    /// The value may not cross a multiple of this.
    pub bound: u32,
    pub len: u32,
}

impl Shape {
    /// Whether it describes some position for a value.
    pub fn is_valid(self) -> bool {
        let Self { align, bound, len } = self;
        align.is_power_of_two() && bound.is_power_of_two() && align.max(len) <= bound && bound <= Type::MAX_BYTES
    }
}

impl Target {
    /// Under [`Packing::Consecutive`], no vector crosses a multiple of this many bytes: LCRA needs some bound.
    const WIDEST_BOUND: u32 = 64;

    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.into_iter().find(|target| target.name.eq_ignore_ascii_case(name))
    }

    /// Every target's name, for a message.
    pub fn names() -> String {
        TARGETS.map(|target| target.name).join(", ")
    }

    pub fn class(&self, class: RegClass) -> Option<&ClassInfo> {
        self.classes.iter().find(|candidate| candidate.class == class)
    }

    /// The first class of a kind.
    pub fn class_of(&self, kind: ClassKind) -> Option<RegClass> {
        self.classes.iter().map(|info| info.class).find(|class| class.kind == kind)
    }

    pub fn class_numbered(&self, number: usize) -> Option<RegClass> {
        self.classes.iter().map(|info| info.class).find(|class| class.index() == number)
    }

    pub fn class_named(&self, name: &str) -> Option<RegClass> {
        self.classes.iter().find(|info| info.name.eq_ignore_ascii_case(name)).map(|info| info.class)
    }

    pub fn class_name(&self, class: RegClass) -> &'static str {
        self.class(class).map_or("memory", |info| info.name)
    }

    pub fn general(&self) -> &ClassInfo {
        &self.classes[0]
    }

    /// The largest budget.
    pub fn max_registers(&self) -> u32 {
        self.general().registers
    }

    /// The size of a file in bytes under a budget of `registers`, and 0 for a file that the target lacks.
    pub fn class_bytes(&self, class: RegClass, registers: u32) -> u32 {
        self.class(class).map_or(0, |facts| {
            facts.register_bytes * if class.is_special() { facts.registers } else { registers.min(facts.registers) }
        })
    }

    /// How many threads run at once when a program uses this many registers.
    pub fn threads(&self, registers: u32) -> u32 {
        let step = self.thread_steps.iter().find(|&&(most, _)| registers <= most).or(self.thread_steps.last());
        step.map_or(1, |&(_, threads)| threads)
    }

    /// The ordinary file for a type: where its values live unless an operation needs them elsewhere.
    pub fn class_for(&self, ty: Type) -> RegClass {
        self.class_of(ClassKind::Half).filter(|_| ty.lane_bytes() <= 2).unwrap_or(RegClass::GENERAL)
    }

    /// Whether values of this type are read and written in the predicate file.
    pub fn is_predicate(&self, ty: Type) -> bool {
        ty == Type { scalar: Scalar::Bool, lanes: 1 } && self.class_of(ClassKind::Predicate).is_some()
    }

    /// The shape of `len` bytes of lanes `lane_bytes` wide, in a file of `file_bytes`.
    #[inline]
    pub fn shape(&self, lane_bytes: u32, len: u32, class_bytes: u32) -> Shape {
        let whole = len.max(lane_bytes).next_power_of_two();
        let (align, bound) = match self.packing {
            Packing::Vec4 if lane_bytes == 2 && len <= 8 => (2, 8),
            Packing::Vec4 => (lane_bytes, 16),
            Packing::Consecutive if len > lane_bytes => {
                (lane_bytes, class_bytes.next_power_of_two().clamp(whole, Self::WIDEST_BOUND))
            }
            Packing::Consecutive | Packing::AlignedTuples => (whole, whole),
        };
        Shape { align, bound, len }
    }
}
