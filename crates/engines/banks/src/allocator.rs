//! The bitmaps, and the operations that change them.

use std::ops::Range;

use regscope_trace::Sink;

use crate::{CHUNKS, Flag, Hardware, MAX_REGISTERS, Place, Pool, Probe, Reg, Request};

/// The state of one register file. It has a fixed size and never touches the heap.
///
/// As in nGEN, nothing records who holds a register: claiming a taken one and releasing a free one both go through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocator {
    hardware: Hardware,
    register_count: u32,
    free_flags: u8,
    free_dwords: [u16; MAX_REGISTERS as usize],
    /// The registers whose dwords are all free.
    whole: [u64; CHUNKS],
    /// The registers with both free and taken dwords. nGEN finds them by looking at all 256.
    partial: [u64; CHUNKS],
}

/// The bits of `range` that fall in the word numbered `chunk`.
#[inline]
pub(crate) fn bits_in(range: &Range<usize>, chunk: usize) -> u64 {
    let below = |end: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * chunk).min(64) as u32);
    below(range.end) & !below(range.start)
}

impl Allocator {
    pub fn new(hardware: Hardware) -> Self {
        Self::with_registers(hardware, hardware.default_registers())
    }

    pub fn with_registers(hardware: Hardware, count: u32) -> Self {
        let mut allocator = Self {
            hardware,
            register_count: 0,
            free_flags: bits_in(&(0..hardware.flags() as usize), 0) as u8,
            free_dwords: [0; MAX_REGISTERS as usize],
            whole: [0; CHUNKS],
            partial: [0; CHUNKS],
        };
        allocator.set_register_count(count);
        allocator
    }

    pub fn hardware(&self) -> Hardware {
        self.hardware
    }

    pub fn register_count(&self) -> u32 {
        self.register_count
    }

    /// Shrinking takes away every register from `count` up, held or not. Growing adds free registers.
    pub(crate) fn set_register_count(&mut self, count: u32) {
        let (old, count) = (self.register_count, count.min(MAX_REGISTERS));
        if count < old {
            self.claim(Place::Range { first: Reg(count), len: MAX_REGISTERS - count });
        } else {
            self.release(Place::Range { first: Reg(old), len: count - old });
        }
        self.register_count = count;
    }

    /// Finds the lowest place for `request` and claims it.
    #[inline]
    pub fn allocate(&mut self, request: Request, sink: &mut impl Sink<Probe>) -> Option<Place> {
        let place = self.find(request, sink)?;
        self.claim(place);
        Some(place)
    }

    #[inline]
    pub fn claim(&mut self, place: Place) {
        self.mark(place, false);
    }

    #[inline]
    pub fn release(&mut self, place: Place) {
        self.mark(place, true);
    }

    fn mark(&mut self, place: Place, free: bool) {
        let with = |word: u64, bits: u64| if free { word | bits } else { word & !bits };
        let registers = place.registers();
        match place {
            Place::Range { .. } => {
                let dwords = if free { self.all_dwords() } else { 0 };
                for chunk in registers.start / 64..registers.end.div_ceil(64) {
                    let bits = bits_in(&registers, chunk);
                    self.whole[chunk] = with(self.whole[chunk], bits);
                    self.partial[chunk] &= !bits;
                }
                self.free_dwords[registers].fill(dwords);
            }
            Place::Sub { reg, .. } => {
                let dwords = with(self.free_dwords(reg).into(), bits_in(&place.dwords(self.hardware), 0));
                self.set_free_dwords(reg, dwords as u16);
            }
            Place::Flag(flag) if flag.0 < self.hardware.flags() => {
                self.free_flags = with(self.free_flags.into(), 1 << flag.0) as u8;
            }
            Place::Flag(_) => {}
        }
    }

    /// Sets which dwords of one register are free.
    #[inline]
    pub fn set_free_dwords(&mut self, reg: Reg, dwords: u16) {
        let all = self.all_dwords();
        let Some(free) = self.free_dwords.get_mut(reg.index()) else { return };
        *free = dwords & all;
        let (chunk, bit) = (reg.index() / 64, reg.0 % 64);
        self.whole[chunk] = self.whole[chunk] & !(1 << bit) | u64::from(*free == all) << bit;
        self.partial[chunk] = self.partial[chunk] & !(1 << bit) | u64::from(*free != all && *free != 0) << bit;
    }

    /// The value of [`Self::free_dwords`] for a wholly free register.
    #[inline]
    pub fn all_dwords(&self) -> u16 {
        u16::MAX >> (16 - self.hardware.register_dwords())
    }

    /// Bit k is set when dword k of the register is free.
    #[inline]
    pub fn free_dwords(&self, reg: Reg) -> u16 {
        self.free_dwords.get(reg.index()).copied().unwrap_or(0)
    }

    /// Bit k is set when flag k is free.
    pub fn free_flags(&self) -> u8 {
        self.free_flags
    }

    /// The bitmap of the wholly free registers, or of the partly used ones.
    #[inline]
    pub fn bitmap(&self, pool: Pool) -> &[u64; CHUNKS] {
        match pool {
            Pool::Whole => &self.whole,
            Pool::Partial => &self.partial,
        }
    }

    /// Whether all of `place` is free.
    pub fn is_free(&self, place: Place) -> bool {
        let dwords = bits_in(&place.dwords(self.hardware), 0) as u16;
        place.exists_on(self.hardware)
            && match place {
                Place::Flag(Flag(flag)) => self.free_flags >> flag & 1 != 0,
                _ => self.free_dwords[place.registers()].iter().all(|free| free & dwords == dwords),
            }
    }

    /// How many registers below the count are in `pool`.
    pub fn count(&self, pool: Pool) -> u32 {
        let usable = 0..self.register_count as usize;
        (0..CHUNKS).map(|chunk| (self.bitmap(pool)[chunk] & bits_in(&usable, chunk)).count_ones()).sum()
    }

    /// How many registers below the count are not wholly free.
    pub fn count_allocated(&self) -> u32 {
        self.register_count - self.count(Pool::Whole)
    }

    /// The length of the longest run of wholly free registers below the count.
    pub fn largest_free_run(&self) -> u32 {
        let usable = 0..self.register_count as usize;
        let (mut largest, mut run) = (0, 0);
        for chunk in 0..CHUNKS {
            let free = self.whole[chunk] & bits_in(&usable, chunk);
            let mut bit = 0;
            while bit < 64 {
                let ones = (free >> bit).trailing_ones();
                run += ones;
                largest = largest.max(run);
                bit += ones;
                if bit < 64 {
                    run = 0;
                    bit += (free >> bit).trailing_zeros();
                }
            }
        }
        largest
    }
}
