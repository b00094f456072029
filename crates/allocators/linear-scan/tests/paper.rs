//! Holds the allocator against the paper's pseudocode, written out plainly, on programs of scalars.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;
use regscope_linear_scan::{Event, LINEAR_SCAN, LinearScan, Scanned};
use regscope_pipeline::{Settings, compile};

/// One instruction: the values that it reads, and the one that it writes.
type Instr = (Vec<usize>, Option<usize>);

/// Every block falls into the next, and may also branch back.
struct Sample {
    instrs: Vec<Instr>,
    /// The last instruction of a loop, and its first.
    back_edges: BTreeMap<usize, usize>,
    values: usize,
}

#[derive(Debug, PartialEq)]
enum Decision {
    Register(usize, u32),
    Spill(usize),
}

impl Sample {
    fn new(random: &mut Rng) -> Self {
        let mut sample = Self { instrs: vec![(vec![], Some(0))], back_edges: BTreeMap::new(), values: 1 };
        for index in 1..random.usize(3..40) {
            let reads = (0..random.usize(..3)).map(|_| random.usize(..sample.values)).collect();
            let result = match random.u32(..12) {
                0 => sample.back_edges.insert(index, random.usize(1..=index)).and(None),
                1 => None,
                2 => Some(random.usize(..sample.values)),
                _ => Some(sample.values),
            };
            sample.values += usize::from(result == Some(sample.values));
            sample.instrs.push((reads, result));
        }
        sample.instrs.push((vec![0], None));
        sample
    }

    /// Each instruction is a block of its own.
    fn text(&self, registers: u32) -> String {
        let mut text = format!("program\ntarget toy\nregisters {registers}\n");
        for (index, (reads, result)) in self.instrs.iter().enumerate() {
            let operands: String = reads.iter().map(|value| format!(", %v{value}")).collect();
            let op = result.map_or("output".into(), |value| format!("%v{value} = add"));
            _ = writeln!(text, "b{index}:\n{op} 1{operands}");
            match self.back_edges.get(&index) {
                Some(head) => _ = writeln!(text, "-> b{head}, b{}", index + 1),
                None if index + 1 < self.instrs.len() => _ = writeln!(text, "-> b{}", index + 1),
                None => {}
            }
        }
        text
    }

    fn is_live_before(&self, value: usize, start: usize) -> bool {
        let (mut waiting, mut seen) = (vec![start], BTreeSet::new());
        while let Some(index) = waiting.pop() {
            let Some((reads, result)) = self.instrs.get(index).filter(|_| seen.insert(index)) else { continue };
            if reads.contains(&value) {
                return true;
            }
            if *result != Some(value) {
                waiting.extend([index + 1].iter().chain(self.back_edges.get(&index)));
            }
        }
        false
    }

    /// The first and last position of each value. Instruction `n` reads at `3n`, writes at `3n + 1`, and is left at `3n + 2`.
    fn intervals(&self) -> Vec<(usize, usize, usize)> {
        let interval = |value: usize| {
            let mut positions = Vec::new();
            for (index, (_, result)) in self.instrs.iter().enumerate() {
                let is_live_after =
                    [index + 1].iter().chain(self.back_edges.get(&index)).any(|&next| self.is_live_before(value, next));
                positions.extend(self.is_live_before(value, index).then_some(3 * index));
                positions.extend((*result == Some(value)).then_some(3 * index + 1));
                positions.extend(is_live_after.then_some(3 * index + 2));
            }
            (positions[0], value, positions[positions.len() - 1])
        };
        (0..self.values).map(interval).collect()
    }
}

/// Figure 1 of the paper. It leaves two choices open: the lowest free register is taken, and among those that end last
/// the one in the lowest register is spilled.
fn paper(mut intervals: Vec<(usize, usize, usize)>, registers: u32) -> Vec<Decision> {
    intervals.sort_unstable();
    let mut free: BTreeSet<u32> = (0..registers).collect();
    let (mut active, mut decisions) = (Vec::<(usize, u32, usize)>::new(), Vec::new());
    for (start, value, end) in intervals {
        active.sort_by_key(|&(end, register, _)| (end, !register));
        while active.first().is_some_and(|first| first.0 < start) {
            free.insert(active.remove(0).1);
        }
        if active.len() == registers as usize {
            let (last_end, register, last) = active[active.len() - 1];
            if last_end > end {
                decisions.extend([Decision::Spill(last), Decision::Register(value, register)]);
                active.pop();
                active.push((end, register, value));
            } else {
                decisions.push(Decision::Spill(value));
            }
        } else {
            let register = free.pop_first().unwrap();
            decisions.push(Decision::Register(value, register));
            active.push((end, register, value));
        }
    }
    decisions
}

/// The decisions on whole intervals, and whether that is all of them. The paper has no short intervals, so it applies
/// until one of those gets a register that it would have given out.
fn decisions(scanned: &Scanned, events: &[Event]) -> (Vec<Decision>, bool) {
    let mut decisions = Vec::new();
    let mut is_for_short = false;
    for event in events {
        match *event {
            Event::Reached(interval) => is_for_short = scanned.intervals[interval.index()].is_short(),
            Event::Spilled(_) if is_for_short => return (decisions, false),
            Event::Spilled(spill) => {
                let interval = scanned.spills[spill.index()].interval;
                decisions.push(Decision::Spill(scanned.intervals[interval.index()].value.index()));
            }
            Event::Assigned { interval, start, .. } if !scanned.intervals[interval.index()].is_short() => {
                decisions
                    .push(Decision::Register(scanned.intervals[interval.index()].value.index(), start.byte as u32 / 4));
            }
            _ => {}
        }
    }
    (decisions, true)
}

#[test]
fn it_decides_as_the_paper_does_until_a_short_interval_forces_a_spill() {
    let (mut whole_runs_with_spills, mut own_spills) = (0, 0);
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let (sample, registers) = (Sample::new(&mut random), random.u32(2..10));
        let text = sample.text(registers);
        let program = regscope_import::program::parse(&text).unwrap_or_else(|why| panic!("{why}\n{text}"));
        let mut events = Vec::new();
        let scanned = compile::<LinearScan>(&program, &Settings::new(&LINEAR_SCAN), &mut events, &mut |_| {});
        regscope_check_program::check(&program, scanned.result.as_ref().unwrap(), registers).unwrap();
        let ((found, is_whole), expected) = (decisions(&scanned, &events), paper(sample.intervals(), registers));
        assert_eq!(found, expected[..if is_whole { expected.len() } else { found.len() }], "seed {seed}\n{text}");
        whole_runs_with_spills += u32::from(is_whole && !scanned.spills.is_empty());
        own_spills += u32::from(matches!(found.last(), Some(Decision::Spill(_))));
    }
    assert!(whole_runs_with_spills > 10 && own_spills > 10, "{whole_runs_with_spills} and {own_spills}");
}
