//! The allocator of the command and of the benchmark: mimalloc, counted against a budget.
//!
//! With glibc's allocator, a long program spends up to half of its time being handed fresh pages.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mimalloc::MiMalloc;

/// From this size on, blocks come from the system, which grows them without a copy and takes them back at once.
const HUGE: usize = 48 << 20;

/// Its counts are right only while one thread allocates, so that they need no atomic additions, which show in timings.
pub struct Heap {
    budget: AtomicUsize,
    used: AtomicUsize,
    peak: AtomicUsize,
    allocations: AtomicUsize,
    /// Ends the process without unwinding. The budget has been lifted.
    run_out: fn() -> !,
}

/// What a piece of work asks of the heap.
pub struct Demand {
    pub allocations: usize,
    pub peak_bytes: usize,
}

impl Heap {
    pub const fn new(run_out: fn() -> !) -> Self {
        const fn count(start: usize) -> AtomicUsize {
            AtomicUsize::new(start)
        }
        Self { budget: count(usize::MAX), used: count(0), peak: count(0), allocations: count(0), run_out }
    }

    pub fn set_budget(&self, bytes: usize) {
        self.budget.store(bytes, Relaxed);
    }

    pub fn measure(&self, work: impl FnOnce()) -> Demand {
        let (used, allocations) = (self.used.load(Relaxed), self.allocations.load(Relaxed));
        self.peak.store(used, Relaxed);
        work();
        Demand { allocations: self.allocations.load(Relaxed) - allocations, peak_bytes: self.peak.load(Relaxed) - used }
    }

    fn count(&self, freed: usize, taken: usize) -> usize {
        let used = self.used.load(Relaxed).saturating_sub(freed).saturating_add(taken);
        self.used.store(used, Relaxed);
        used
    }

    fn within_budget(&self, freed: usize, taken: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let used = self.count(freed, taken);
        self.peak.store(self.peak.load(Relaxed).max(used), Relaxed);
        self.allocations.store(self.allocations.load(Relaxed).wrapping_add(1), Relaxed);
        let block = (used <= self.budget.load(Relaxed)).then(allocate);
        block.filter(|block| !block.is_null()).unwrap_or_else(|| {
            self.set_budget(usize::MAX);
            (self.run_out)()
        })
    }
}

fn source(size: usize) -> &'static dyn GlobalAlloc {
    if size < HUGE { &MiMalloc } else { &System }
}

// SAFETY: a block's size decides which allocator has it, and is given again with the block. Each method passes on its
// arguments and returns the answer, or ends the process without unwinding.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.within_budget(0, layout.size(), || unsafe { source(layout.size()).alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.within_budget(0, layout.size(), || unsafe { source(layout.size()).alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if (layout.size() < HUGE) == (size < HUGE) {
            return self.within_budget(layout.size(), size, || unsafe { source(size).realloc(block, layout, size) });
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            moved.copy_from_nonoverlapping(block, size.min(layout.size()));
            self.dealloc(block, layout);
            moved
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.count(layout.size(), 0);
        unsafe { source(layout.size()).dealloc(block, layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(unsafe_code, reason = "it calls the allocator")]
    fn a_block_keeps_its_bytes_and_its_count_across_both_allocators() {
        let (heap, layout) = (Heap::new(std::process::abort), |size| Layout::from_size_align(size, 8).unwrap());
        let demand = heap.measure(|| unsafe {
            let mut block = heap.alloc(layout(64));
            block.write_bytes(7, 64);
            for sizes in [64, HUGE, 2 * HUGE, 32, 48].windows(2) {
                block = heap.realloc(block, layout(sizes[0]), sizes[1]);
                assert_eq!(std::slice::from_raw_parts(block, 32), [7; 32]);
            }
            heap.dealloc(block, layout(48));
        });
        assert_eq!((demand.allocations, demand.peak_bytes, heap.used.load(Relaxed)), (5, 2 * HUGE + 32, 0));
    }
}
