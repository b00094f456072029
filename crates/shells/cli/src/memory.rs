//! Turns running out of memory into a message and an exit status.
//!
//! Rust aborts when an allocation fails, and Linux rarely fails one: it kills the process later. So allocations are
//! counted against a budget that the machine can meet.

use std::io::{self, Write};
use std::{fs, process};

use regscope_heap::Heap;

use crate::Status;

const MESSAGE: &[u8] = b"regscope: out of memory: this input needs more than the machine or --max-memory allows\n";

#[global_allocator]
static HEAP: Heap = Heap::new(run_out);

pub fn set_budget(mebibytes: Option<u32>) {
    let bytes = mebibytes.map(|count| u64::from(count) << 20).or_else(|| Some(machine_bytes()? / 10 * 9));
    HEAP.set_budget(bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX));
}

/// On Linux, the memory of the machine or of its container, whichever is less.
fn machine_bytes() -> Option<u64> {
    let first_number =
        |path: &str| fs::read_to_string(path).ok()?.split_whitespace().find_map(|word| word.parse::<u64>().ok());
    let total = first_number("/proc/meminfo").map(|kibibytes| kibibytes << 10);
    total.into_iter().chain(first_number("/sys/fs/cgroup/memory.max")).min()
}

fn run_out() -> ! {
    io::stderr().write_all(MESSAGE).ok();
    process::exit(Status::Refused as i32)
}
