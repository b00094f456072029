//! How long whole programs take, from the parsed program to the final code.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;

use regalloc2::{Algorithm, RegallocOptions};
use regscope_classic::{CLASSIC, TUNED};
use regscope_ir::Summary;
use regscope_pipeline::Settings;
use regscope_trace::Trace;

use super::{PROGRAMS, STRATEGIES, checked, compile, ion, scalar};
use crate::data::documents;
use crate::measure::{best_ns, heap};

/// Name, values live, and registers.
const PRESSURES: [(&str, usize, u32); 2] = [("no spilling", 14, 16), ("spilling", 24, 16)];

/// Each size is timed on as many different programs as add up to this many instructions.
const BATCH: usize = 25_000;
const TURNS: usize = 9;

pub fn bench(data: &Path) -> Result<(), Box<dyn Error>> {
    against_ion()?;
    scaling();
    largest(data)
}

fn against_ion() -> Result<(), Box<dyn Error>> {
    let options = RegallocOptions { algorithm: Algorithm::Ion, ..RegallocOptions::default() };
    println!("mean time of a program, how many times faster than Ion, and totals");
    let row = |name: &str, ns: f64, ion_ns: f64, results: &[Summary]| {
        let total = |figure: fn(&Summary) -> u32| results.iter().map(figure).sum::<u32>();
        let (spills, fills, moves) = (total(|one| one.spills), total(|one| one.fills), total(|one| one.moves));
        println!(
            "  {name:<8} {:>10.1} µs {:>6.2}x {spills:>7} spills {fills:>7} reloads {moves:>6} moves",
            ns / 1e3,
            ion_ns / ns
        );
    };
    for (name, live, registers) in PRESSURES {
        for size in [100, 1_000, 5_000, BATCH] {
            let programs: Vec<_> = (0..BATCH / size).map(|seed| scalar::program(size, live, registers, seed)).collect();
            let inputs: Vec<_> = programs.iter().map(ion::Input::new).collect();
            let theirs = |input: &ion::Input| regalloc2::run(input, &input.machine, &options);
            // Taking turns lets a busy moment of the machine fall on both sides.
            let mut times = vec![[f64::INFINITY; 3]; programs.len()];
            for _ in 0..TURNS {
                for ((program, input), [classic, tuned, ion]) in programs.iter().zip(&inputs).zip(&mut times) {
                    *ion = ion.min(best_ns(1, || theirs(input)));
                    *classic = classic.min(best_ns(1, || compile(program, &CLASSIC)));
                    *tuned = tuned.min(best_ns(1, || compile(program, &TUNED)));
                }
            }
            let mean = |side: usize| times.iter().map(|times| times[side]).sum::<f64>() / times.len() as f64;
            println!("{} x {size} instructions, {live} live in {registers} registers ({name})", programs.len());
            let results = inputs.iter().map(|input| theirs(input).map(|output| ion::summary(&output)));
            row("Ion", mean(2), mean(2), &results.collect::<Result<Vec<_>, _>>()?);
            for (side, (name, strategy)) in STRATEGIES.into_iter().enumerate() {
                let results = programs.iter().map(|program| checked(program, &compile(program, strategy)));
                row(name, mean(side), mean(2), &results.collect::<Result<Vec<_>, _>>()?);
            }
        }
    }
    Ok(())
}

fn scaling() {
    println!("\nten times the instructions at equal pressure: growth in time, and in memory");
    for (pressure, live, registers) in PRESSURES {
        // Each size takes turns among different programs, so that none is small enough for the processor to learn.
        let batches = [2_400, 24_000, 240_000].map(|size| {
            (0..240_000 / size).map(|seed| scalar::program(size, live, registers, seed)).collect::<Vec<_>>()
        });
        for (name, strategy) in STRATEGIES {
            let [small, middle, large] = batches.each_ref().map(|batch| {
                let bytes = heap(|| drop(compile(&batch[0], strategy))).peak_bytes as f64;
                let all = best_ns(3, || batch.iter().for_each(|program| drop(black_box(compile(program, strategy)))));
                (all / batch.len() as f64, bytes)
            });
            let growth = |from: (f64, f64), to: (f64, f64)| format!("{:>5.1}x {:>5.1}x", to.0 / from.0, to.1 / from.1);
            println!(
                "  {name:<8} {pressure:<12} 2,400 to 24,000: {}   to 240,000: {}",
                growth(small, middle),
                growth(middle, large)
            );
        }
    }
}

fn largest(data: &Path) -> Result<(), Box<dyn Error>> {
    let documents = documents(&data.join(PROGRAMS))?;
    let document = documents.iter().max_by_key(|document| document.text.len()).ok_or("there are no programs")?;
    let program = regscope_import::program::read_any(document, None)?;
    println!("\n{}: {} values, {} instructions", program.title, program.values.len(), program.instrs.len());
    for (name, strategy) in STRATEGIES {
        let compiled = compile(&program, strategy);
        let Summary { spills, fills, .. } = checked(&program, &compiled)?;
        let recorded = || regscope_classic::compile(&program, &Settings::new(strategy), &mut Trace::new(), &mut |_| {});
        let (ms, megabytes) =
            (best_ns(3, || compile(&program, strategy)) / 1e6, heap(|| drop(recorded())).peak_bytes >> 20);
        println!(
            "  {name:<8} {ms:>7.0} ms, {megabytes} MB when recorded, {} rounds, {spills} spills, {fills} fills",
            compiled.rounds
        );
    }
    Ok(())
}
