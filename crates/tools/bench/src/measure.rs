//! Clocks and scales.

use std::hint::black_box;
use std::time::Instant;

use regscope_heap::{Demand, Heap};

#[global_allocator]
static HEAP: Heap = Heap::new(std::process::abort);

/// The best time of `runs` calls, in nanoseconds.
pub fn best_ns<Answer>(runs: usize, mut work: impl FnMut() -> Answer) -> f64 {
    let mut once = || {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_nanos() as f64
    };
    (0..runs).map(|_| once()).fold(f64::INFINITY, f64::min)
}

pub fn heap(work: impl FnOnce()) -> Demand {
    HEAP.measure(work)
}
