//! Time per copy from 10 copies to 100,000, which should stay within three times.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;

use fastrand::Rng;
use regscope_check::copies::{check_physical, check_virtual};
use regscope_copies::Strategy;
use regscope_copies::physical::{self, Lowerer, Reg, Scratch};
use regscope_copies::virtuals::{self, Element, Operand, Place, Register, VirtualReg};
use regscope_trace::Untraced;

use crate::measure::best_ns;

const SIZES: [u32; 3] = [10, 1_000, 100_000];
/// Every size lowers this many copies in all, as distinct problems, so that a small one is not simply memorized.
const COPIES: u32 = 100_000;
const RUNS: usize = 15;

/// Gives the source of each of `count` registers.
type Shape = fn(&mut Rng, u32) -> Vec<u32>;

const SHAPES: [(&str, Shape); 4] = [
    ("random", |random, count| (0..count).map(|_| random.u32(..count)).collect()),
    ("permutation", |random, count| {
        let mut sources: Vec<_> = (0..count).collect();
        random.shuffle(&mut sources);
        sources
    }),
    ("chain", |_, count| (0..count).map(|reg| reg.saturating_sub(1)).collect()),
    ("pairs", |_, count| (0..count).map(|reg| reg ^ 1).collect()),
];

/// Checks the results for these problems, and gives the time to lower them all.
type Engine = fn(&[Vec<u32>], Strategy) -> Result<f64, Box<dyn Error>>;

const ENGINES: [(&str, Engine); 2] = [("physical", time_physical), ("virtual", time_virtual)];

pub fn bench(_: &Path) -> Result<(), Box<dyn Error>> {
    println!("Nanoseconds per copy, allocation included.\n");
    println!("| Registers | Strategy | Shape | 10 | 1,000 | 100,000 | 100,000 against 10 |");
    println!("| --- | --- | --- | ---: | ---: | ---: | ---: |");
    for (registers, engine) in ENGINES {
        for (name, strategy) in [("classic", Strategy::Classic), ("tuned", Strategy::Tuned)] {
            for (shape, sources) in SHAPES {
                let (mut random, mut times) = (Rng::with_seed(1), [0.0; 3]);
                for (time, size) in times.iter_mut().zip(SIZES) {
                    let problems: Vec<_> = (0..COPIES / size).map(|_| sources(&mut random, size)).collect();
                    *time = engine(&problems, strategy)? / f64::from(COPIES);
                }
                let [small, medium, large] = times;
                println!(
                    "| {registers} | {name} | {shape} | {small:.1} | {medium:.1} | {large:.1} | {:.2} |",
                    large / small
                );
            }
        }
    }
    Ok(())
}

fn time_physical(shapes: &[Vec<u32>], strategy: Strategy) -> Result<f64, Box<dyn Error>> {
    let problem = |sources: &Vec<u32>| {
        let copy = |(dst, &src)| physical::RegCopy { dst: Reg::gpr(dst), src: Reg::gpr(src).into() };
        let scratch = Scratch { gprs: COPIES..COPIES + 1, spares: Vec::new() };
        physical::Problem { copies: (0..).zip(sources).map(copy).collect(), scratch }
    };
    let lower = |problem: &physical::Problem| {
        let mut lowerer = Lowerer::default();
        lowerer.lower(&problem.copies, &problem.scratch, strategy, &mut Untraced)?;
        Ok::<_, physical::Error>(lowerer.into_instrs())
    };
    let problems: Vec<_> = shapes.iter().map(problem).collect();
    for problem in &problems {
        check_physical(problem, &lower(problem)?)?;
    }
    Ok(best_ns(RUNS, || problems.iter().for_each(|problem| drop(black_box(lower(problem))))))
}

fn time_virtual(shapes: &[Vec<u32>], strategy: Strategy) -> Result<f64, Box<dyn Error>> {
    let problem = |sources: &Vec<u32>| {
        let copy = |(dst, &src)| virtuals::RegCopy {
            dst: VirtualReg(dst),
            src: Operand::plain(Place::Virtual(VirtualReg(src)), 8),
        };
        let registers = vec![Register::of(Element::U32, 8); sources.len()];
        virtuals::Problem {
            simd: 8,
            registers,
            copies: (0..).zip(sources).map(copy).collect(),
            flag_copies: Vec::new(),
        }
    };
    let lower = |problem: &virtuals::Problem| virtuals::lower(problem, strategy, &mut Untraced);
    let problems: Vec<_> = shapes.iter().map(problem).collect();
    for problem in &problems {
        check_virtual(problem, &lower(problem)?)?;
    }
    Ok(best_ns(RUNS, || problems.iter().for_each(|problem| drop(black_box(lower(problem))))))
}
