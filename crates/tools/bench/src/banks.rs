//! Time for each operation on short and long scripts, and what an untraced run asks of the heap.

use std::error::Error;
use std::path::Path;

use regscope_banks::{Allocator, Bundles, DataType, Hardware, Op, OpId, Outcome, Request, Script};
use regscope_trace::Untraced;

use crate::measure;

const LONG: usize = 1_000_000;
const SHORT: usize = 100;
const RUNS: usize = 7;

/// Requests of every kind, with releases that keep about half of the file in use, so that searches meet holes.
fn script(seed: u64, length: usize) -> Script {
    let (random, hardware) = (&mut fastrand::Rng::with_seed(seed), Hardware::Gen12LP);
    let types: Vec<_> = DataType::all().collect();
    let (mut allocator, mut live) = (Allocator::new(hardware), Vec::new());
    let (mut ops, mut outcomes) = (Vec::with_capacity(length), Vec::with_capacity(length));
    for index in 0..length {
        let op = if !live.is_empty() && allocator.count_allocated() > random.u32(32..112) {
            Op::ReleaseResult(live.swap_remove(random.usize(..live.len())))
        } else {
            let base = Bundles::new(random.bool().then(|| random.u32(..2)), None);
            let request = match random.u8(..10) {
                0 => Request::Flag,
                1..4 => Request::Sub { ty: types[random.usize(..types.len())], bundles: base },
                4 => Request::Range { len: 2, base, group: Bundles::bundle(random.u32(..8)) },
                _ => Request::Range { len: random.u32(1..=16), base, group: Bundles::ALL },
            };
            Op::Allocate { request, attempt: true, single: false }
        };
        let outcome = allocator.perform(&op, &outcomes, &mut Untraced);
        live.extend(matches!(outcome, Outcome::Took(_)).then_some(OpId::new(index)));
        outcomes.push(outcome);
        ops.push(op);
    }
    Script::new(hardware, ops)
}

pub fn bench(_data: &Path) -> Result<(), Box<dyn Error>> {
    println!(
        "| Operations in a script | Scripts | ns per operation | Million operations a second | Heap allocations |"
    );
    println!("| ---: | ---: | ---: | ---: | ---: |");
    let mut times = Vec::new();
    for length in [SHORT, LONG] {
        // Many different short scripts: one, repeated, would be learnt by the branch predictor.
        let scripts: Vec<_> = (0..(LONG / length) as u64).map(|seed| script(seed, length)).collect();
        let mut outcomes = Vec::with_capacity(length);
        let end = scripts[0].run(&mut outcomes, &mut Untraced);
        regscope_check::banks::check(&scripts[0], &outcomes, &end).map_err(|violation| violation.to_string())?;

        let mut run_all = || {
            for script in &scripts {
                std::hint::black_box(script.run(&mut outcomes, &mut Untraced));
            }
        };
        let each = measure::best_ns(RUNS, &mut run_all) / LONG as f64;
        let allocations = measure::heap(run_all).allocations;
        println!("| {length} | {} | {each:.1} | {:.1} | {allocations} |", scripts.len(), 1000.0 / each);
        if allocations > 0 {
            return Err("an untraced run touched the heap".into());
        }
        times.push(each);
    }
    println!(
        "\nAn operation of the long script takes {:.2} times as long as one of a short script.",
        times[1] / times[0]
    );
    Ok(())
}
