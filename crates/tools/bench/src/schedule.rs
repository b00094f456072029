//! The scheduler: how close each strategy comes to the lower bound, and how time grows with the block.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;

use fastrand::Rng;
use regscope_check::schedule::check;
use regscope_scene::{Look, Options, Position, Size, Viewport};
use regscope_schedule::random::{self, Shape};
use regscope_schedule::{Block, Graph, Id, Instr, Kind, Lifetimes, Strategy, fewest_nops, solve};
use regscope_session::{Host, Player};
use regscope_trace::Untraced;

use crate::data::documents;
use crate::measure::best_ns;

const STRATEGIES: [Strategy; 2] = [Strategy::Classic, Strategy::TUNED];
const SIZES: [u32; 4] = [250, 2_500, 25_000, 250_000];

pub fn bench(data: &Path) -> Result<(), Box<dyn Error>> {
    let vectors = documents(&data.join("vectors/ir3_sched.jsonl"))?;
    let vectors: Result<Vec<Block>, _> =
        vectors.iter().map(|case| regscope_import::schedule::read(case).map(|named| named.block)).collect();
    println!(
        "| blocks | bound | classic nops | tuned nops | avoidable removed | tuned at the bound | mean peak scalars | mean registers |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    quality("120 reference vectors", &vectors?)?;
    for (name, count, size, addresses) in [
        ("1,000 random, no addresses", 1_000, 60, 0),
        ("1,000 random, some addresses", 1_000, 60, 6),
        ("1,000 random, many addresses", 1_000, 60, 25),
        ("20 random of 2,000", 20, 2_000, 3),
    ] {
        let shape = Shape { size, window: 12, addresses, effects: false };
        quality(name, &(0..count).map(|seed| random::block(&mut Rng::with_seed(seed), shape)).collect::<Vec<_>>())?;
    }

    println!("\n| shape | strategy | ms at 250 | 2,500 | 25,000 | 250,000 | growth for each tenfold |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let shader = |size, seed, window, addresses| {
        random::block(&mut Rng::with_seed(seed), Shape { size, window, addresses, effects: false })
    };
    growth("one chain", &|size, _| chains(&[size]));
    growth("uneven chains", &|size, _| chains(&[size / 10 * 7, size / 10 * 2, size / 10]));
    growth("sum of indexed reads", &|size, _| indexed_sum(size / 4));
    growth("shader", &|size, seed| shader(size, seed, 12, 0));
    growth("wide shader", &|size, seed| shader(size, seed, 60, 2));
    growth("many addresses", &|size, seed| shader(size, seed, 12, 25));

    println!(
        "\n| instructions | ms to read, run, check and index | ms for a frame of all five views, worst of 20 steps |"
    );
    println!("| --- | --- | --- |");
    [500, 5_000, 50_000].into_iter().try_for_each(frames)
}

fn frames(size: u32) -> Result<(), Box<dyn Error>> {
    let lines = (3..size).map(|id| format!("%{id} = mad.f32 %{}, %{}, %{}\n", id - 2, id - 3, id - 1));
    let source = format!("schedule\ninput %0, %1, %2\n{}output %{}", lines.collect::<String>(), size - 1);
    let open = || Player::open(&source, &Options::default(), &mut Host::default());
    let player = open()?;
    let views: Vec<_> =
        player.outline().views.iter().map(|view| (view.name.clone(), Viewport::of(Size::new(600.0, 480.0)))).collect();
    let frame = |part| {
        best_ns(3, || player.frame(Look::at(Position::at(player.outline().step_count / 20 * part)), &views, true))
    };
    println!("| {size} | {:.1} | {:.2} |", best_ns(3, open) / 1e6, (0..20).map(frame).fold(0.0, f64::max) / 1e6);
    Ok(())
}

fn chains(lengths: &[u32]) -> Block {
    let mut block = Block::default();
    for &length in lengths {
        let first = block.instrs.len() as u32;
        block
            .instrs
            .extend((first..first + length).map(|id| Instr::new(Kind::Alu, vec![(id > first).then(|| Id(id - 1))])));
        block.outputs.push(Id(first + length - 1));
    }
    block
}

/// Every term has an address of its own, and all of them are ready to be written from the start.
fn indexed_sum(terms: u32) -> Block {
    let mut block = chains(&[1]);
    for _ in 0..terms {
        let (sum, write) = (block.outputs[0], block.instrs.len() as u32);
        let read = [(Kind::AddressWrite, 0), (Kind::Deref { offset: 0 }, write), (Kind::Alu, write + 1)];
        block.instrs.extend(read.map(|(kind, source)| Instr::new(kind, vec![Some(Id(source))])));
        block.instrs.push(Instr::new(Kind::Alu, vec![Some(sum), Some(Id(write + 2))]));
        block.outputs[0] = Id(write + 3);
    }
    block
}

fn quality(name: &str, blocks: &[Block]) -> Result<(), Box<dyn Error>> {
    let (mut bound, mut at_bound) = (0, 0);
    let (mut nops, mut live, mut registers) = ([0; 2], [0; 2], [0; 2]);
    for block in blocks {
        let graph = Graph::new(block)?;
        let fewest = fewest_nops(&graph);
        bound += fewest;
        for (index, strategy) in STRATEGIES.into_iter().enumerate() {
            let solution = solve(block, &graph, strategy, &mut Untraced);
            check(block, &graph.repeats, &solution)?;
            let cost = solution.cost(&Lifetimes::new(block, &graph, &solution.entries));
            nops[index] += cost.nops;
            live[index] += cost.peak_live;
            registers[index] += cost.full_registers;
            at_bound += usize::from(index == 1 && cost.nops == fewest);
        }
    }
    let removed = 100.0 * f64::from(nops[0] - nops[1]) / f64::from(nops[0] - bound);
    let means = |sums: [u32; 2]| sums.map(|sum| format!("{:.1}", f64::from(sum) / blocks.len() as f64)).join(" → ");
    println!(
        "| {name} | {bound} | {} | {} | {removed:.0}% | {at_bound} | {} | {} |",
        nops[0],
        nops[1],
        means(live),
        means(registers)
    );
    Ok(())
}

/// Each size is timed over as many different blocks as make up the largest, so that a small block is not helped by a
/// branch predictor that has learnt it.
fn growth(name: &str, make: &dyn Fn(u32, u64) -> Block) {
    let batches = SIZES.map(|size| (0..SIZES[3] / size).map(|seed| make(size, seed.into())).collect::<Vec<_>>());
    for strategy in STRATEGIES {
        let run = |block| Graph::new(block).map(|graph| solve(block, &graph, strategy, &mut Untraced));
        let times = batches.each_ref().map(|batch| {
            best_ns(2, || batch.iter().for_each(|block| _ = black_box(run(block)))) / 1e6 / batch.len() as f64
        });
        let ratios: Vec<String> = times.windows(2).map(|pair| format!("{:.1}×", pair[1] / pair[0])).collect();
        println!(
            "| {name} | {} | {} | {} |",
            strategy.name(),
            times.map(|ms| format!("{ms:.2}")).join(" | "),
            ratios.join(", ")
        );
    }
}
