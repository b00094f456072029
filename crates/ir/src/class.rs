//! Register classes. A target lists its own, and code tells them apart by what they are for.

/// One of a target's register classes, or the spill slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegClass {
    number: u8,
    pub kind: ClassKind,
}

/// Which values and operands a class is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClassKind {
    /// Values of any type. They live in a target's first such class unless they ask for another.
    General,
    /// Values whose lanes have 16 bits or fewer.
    Half,
    /// Booleans, which every instruction reads and writes there.
    Predicate,
    /// The index of an indexed operand.
    Address,
    /// What loads and stores read.
    MemoryOperands,
    /// What texturing reads.
    TextureOperands,
    /// What texturing writes.
    TextureResults,
    SpillSlots,
}

/// What a target says about one of its classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassInfo {
    pub class: RegClass,
    /// As in `class(NAME)` in a program.
    pub name: &'static str,
    /// A register's name is this and its number.
    pub prefix: &'static str,
    pub first_number: u32,
    /// How many exist.
    pub registers: u32,
    /// The width of a register as one thread or SIMD lane sees it.
    pub register_bytes: u32,
}

impl RegClass {
    /// Every register class has a lower number than this, so an array of this length can hold something for each.
    pub const COUNT: usize = 7;
    /// Every target's first class: the one that `registers` counts.
    pub const GENERAL: Self = Self::new(0, ClassKind::General);
    pub const MEMORY: Self = Self { number: Self::COUNT as u8, kind: ClassKind::SpillSlots };

    /// A target numbers its classes as it likes, with gaps if its own compiler has them.
    pub const fn new(number: u8, kind: ClassKind) -> Self {
        assert!((number as usize) < Self::COUNT);
        Self { number, kind }
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.number as usize
    }

    /// Whether the class is small and serves certain operands only. Its values spill by moves, not to memory.
    #[inline]
    pub fn is_special(self) -> bool {
        !matches!(self.kind, ClassKind::General | ClassKind::Half | ClassKind::SpillSlots)
    }

    /// The width of what a lane letter names, as in `r1.y` or `hr1.y`.
    pub fn word_bytes(self) -> u32 {
        if self.kind == ClassKind::Half { 2 } else { 4 }
    }
}
