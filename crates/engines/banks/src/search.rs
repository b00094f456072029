//! First fit over the bitmaps, 64 registers at a time.

use regscope_trace::Sink;

use crate::allocator::bits_in;
use crate::{Allocator, Bundles, CHUNKS, DataType, Flag, Place, Reg, Request};

/// The registers that a search draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    Whole,
    Partial,
}

/// One step of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe {
    pub pool: Pool,
    pub chunk: usize,
    pub stage: SearchStep,
    /// The registers of the chunk at which the allocation may still start, once this step is done.
    pub candidates: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchStep {
    /// Read one word of the pool's bitmap.
    Load,
    /// AND the mask of the bundle group.
    Group,
    /// AND the mask of the base bundle.
    Base,
    /// Take the first set bit.
    First(Reg),
    /// Test the range that starts at `first`: `run` usable registers follow from there.
    RangeTest { first: Reg, run: u32 },
    /// Drop every start in the run that was too short.
    Skip { first: Reg, run: u32 },
    /// Look in one register for aligned free dwords, which were found at `dword` or not at all.
    DwordTest { reg: Reg, dword: Option<u32> },
}

impl Allocator {
    /// The place that [`Self::allocate`] would give.
    #[inline]
    pub fn find(&self, request: Request, sink: &mut impl Sink<Probe>) -> Option<Place> {
        match request {
            Request::Range { len: 0, .. } => Some(Place::Range { first: Reg(0), len: 0 }),
            Request::Range { len, base, group } => {
                self.find_range(len, base, group, sink).map(|first| Place::Range { first, len })
            }
            // Partly used registers come first, so that small values do not each hold a whole register.
            Request::Sub { ty, bundles } => {
                [Pool::Partial, Pool::Whole].into_iter().find_map(|pool| self.find_sub(pool, ty, bundles, sink))
            }
            Request::Flag => (self.free_flags() != 0).then(|| Place::Flag(Flag(self.free_flags().trailing_zeros()))),
        }
    }

    fn find_range(&self, len: u32, base: Bundles, group: Bundles, sink: &mut impl Sink<Probe>) -> Option<Reg> {
        let pool = Pool::Whole;
        for chunk in 0..CHUNKS {
            let mut candidates = self.candidates(pool, chunk, base, group, sink);
            while candidates != 0 {
                let first = Reg::new(64 * chunk + candidates.trailing_zeros() as usize);
                sink.emit(|| Probe { pool, chunk, stage: SearchStep::First(first), candidates });
                let run = self.run_from(first, group);
                sink.emit(|| Probe { pool, chunk, stage: SearchStep::RangeTest { first, run }, candidates });
                if run >= len {
                    return Some(first);
                }
                // A later start in the same run meets the same end sooner, so none of them can fit either.
                candidates &= !bits_in(&(0..first.index() + run as usize), chunk);
                sink.emit(|| Probe { pool, chunk, stage: SearchStep::Skip { first, run }, candidates });
            }
        }
        None
    }

    /// How many registers in a row, from `first`, are wholly free and in `group`.
    #[inline]
    fn run_from(&self, first: Reg, group: Bundles) -> u32 {
        let (mut run, mut bit) = (0, first.0 % 64);
        for chunk in first.index() / 64..CHUNKS {
            let ones = ((self.bitmap(Pool::Whole)[chunk] & self.hardware().mask(group, chunk)) >> bit).trailing_ones();
            run += ones;
            if bit + ones < 64 {
                break;
            }
            bit = 0;
        }
        run
    }

    fn find_sub(&self, pool: Pool, ty: DataType, bundles: Bundles, sink: &mut impl Sink<Probe>) -> Option<Place> {
        for chunk in 0..CHUNKS {
            let mut candidates = self.candidates(pool, chunk, bundles, Bundles::ALL, sink);
            while candidates != 0 {
                let reg = Reg::new(64 * chunk + candidates.trailing_zeros() as usize);
                let dword = first_aligned_run(self.free_dwords(reg), ty.dwords());
                sink.emit(|| Probe { pool, chunk, stage: SearchStep::DwordTest { reg, dword }, candidates });
                if let Some(dword) = dword {
                    return Some(Place::Sub { reg, offset: dword * 4 / ty.bytes(), ty });
                }
                candidates &= candidates - 1;
            }
        }
        None
    }

    /// The registers of one chunk that are in the pool and meet both constraints.
    #[inline]
    fn candidates(&self, pool: Pool, chunk: usize, base: Bundles, group: Bundles, sink: &mut impl Sink<Probe>) -> u64 {
        let mut candidates = self.bitmap(pool)[chunk];
        // An empty word is worth a step only where free registers might have been.
        if candidates != 0 || (pool == Pool::Whole && 64 * chunk < self.register_count() as usize) {
            sink.emit(|| Probe { pool, chunk, stage: SearchStep::Load, candidates });
        }
        for (stage, bundles) in [(SearchStep::Group, group), (SearchStep::Base, base)] {
            if bundles != Bundles::ALL && candidates != 0 {
                candidates &= self.hardware().mask(bundles, chunk);
                sink.emit(|| Probe { pool, chunk, stage, candidates });
            }
        }
        candidates
    }
}

/// The lowest multiple of `len` (1, 2 or 4) at which `len` bits of `free` are set.
#[inline]
fn first_aligned_run(free: u16, len: u32) -> Option<u32> {
    let pairs = free & free >> 1 & 0x5555;
    let starts = match len {
        1 => free,
        2 => pairs,
        _ => pairs & pairs >> 2 & 0x1111,
    };
    (starts != 0).then(|| starts.trailing_zeros())
}
