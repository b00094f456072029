//! LCRA against Mesa: the same answers, and how much sooner.

use std::error::Error;
use std::path::Path;
use std::process::Command;

use regscope_import::lcra::read;
use regscope_lcra::{Graph, Problem, SpillRule, solve};
use regscope_scene::Options;
use regscope_session::Host;
use regscope_trace::{Trace, Untraced};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::data::documents;
use crate::measure::{best_ns, heap};

pub const PROBLEMS: &str = "midgard/lcra_problems.jsonl.gz";

/// Chromatic numbers, from `i.1` on.
const GRAPHS: [(&str, &[u32]); 4] = [
    ("fpsol2", &[65, 30, 30]),
    ("inithx", &[54, 31, 31]),
    ("mulsol", &[49, 31, 31, 31, 31]),
    ("zeroin", &[49, 30, 30]),
];

pub fn corpus(data: &Path) -> Result<(), Box<dyn Error>> {
    #[derive(Deserialize)]
    struct Recorded {
        mesa: Value,
    }
    let problems = documents(&data.join(PROBLEMS))?;
    for document in &problems {
        let ours = regscope_session::run(document, &Options::default(), &mut Host::default())?.fields;
        let Recorded { mesa } = document.json()?;
        let fields = [
            ("success", "solved"),
            ("solutions", "solutions"),
            ("failing_node", "failed_node"),
            ("best_spill_node", "spill_node"),
        ];
        let registers = (ours["success"] == true).then_some(("registers", "work_registers"));
        if let Some((field, _)) = fields.into_iter().chain(registers).find(|(own, theirs)| ours[own] != mesa[theirs]) {
            return Err(format!("{}: `{field}` differs from Mesa's", document.name().unwrap_or_default()).into());
        }
    }
    println!("{} problems: solutions, failing node, spill choice and register count equal Mesa's", problems.len());

    let graphs = GRAPHS.iter().flat_map(|(family, numbers)| {
        numbers.iter().zip(1..).map(move |(&colours, index)| (format!("{family}.i.{index}"), colours))
    });
    let graphs: Vec<_> = graphs.chain([("zeroin.i.3.extra-field".into(), 30)]).collect();
    for (name, colours) in &graphs {
        let graph = documents(&data.join(format!("dimacs/{name}.col")))?.remove(0);
        let with = |budget: &str| {
            regscope_session::run(&graph, &Options::default().with(Options::REGISTERS, budget), &mut Host::default())
        };
        let (free, exact, fewer) =
            (with("")?.fields, with(&colours.to_string())?.fields, with(&(colours - 1).to_string())?.fields);
        if free["registers"] != *colours || exact["success"] != true || fewer["success"] != false {
            return Err(format!("{name} does not need exactly {colours} registers").into());
        }
    }
    println!("{} DIMACS files: each colours with its chromatic number and fails with one fewer", graphs.len());
    Ok(())
}

pub fn bench(data: &Path) -> Result<(), Box<dyn Error>> {
    let problems = against_baseline(data, &data.join(PROBLEMS), "Midgard problems")?;
    let total = |work: &dyn Fn(&Problem)| problems.iter().map(|problem| best_ns(5, || work(problem))).sum::<f64>();
    let untraced = total(&|problem| drop(solve(problem, SpillRule::Of2022, &mut Untraced)));
    let traced = total(&|problem| drop(solve(problem, SpillRule::Of2022, &mut Trace::new())));
    let indexed = total(&|problem| drop(Graph::new(problem)));
    println!(
        "recording a trace: {:.2}x an untraced run ({:.2}x with the views' index)",
        traced / untraced,
        (traced + indexed) / untraced
    );

    let file = std::env::temp_dir().join(format!("regscope-bench-{}.jsonl", std::process::id()));
    std::fs::write(&file, short_ranges(5000))?;
    let compared = against_baseline(data, &file, "5,000 short live ranges");
    std::fs::remove_file(&file)?;
    compared?;

    for count in [1000, 10_000, 100_000] {
        let problem = read(&regscope_import::Document::first(&short_ranges(count))?)?.problem;
        let peak = heap(|| drop(solve(&problem, SpillRule::Of2022, &mut Untraced))).peak_bytes;
        let size = count + problem.interference().len();
        println!("{count} nodes: peak heap {peak} bytes, {:.1} for each node or entry", peak as f64 / size as f64);
    }
    Ok(())
}

/// Times both solvers on a file, requires the same answers, and gives the parsed problems.
fn against_baseline(data: &Path, file: &Path, title: &str) -> Result<Vec<Problem>, Box<dyn Error>> {
    let baseline = baseline(data, file)?;
    let problems = documents(file)?
        .iter()
        .map(|document| Ok(read(document)?.problem))
        .collect::<Result<Vec<_>, Box<dyn Error>>>()?;
    if baseline.len() != problems.len() {
        return Err("lcra.c did not answer every problem".into());
    }
    let mut ours = 0.0;
    for (problem, theirs) in problems.iter().zip(&baseline) {
        let outcome = solve(problem, SpillRule::Of2022, &mut Untraced);
        if outcome.failure.is_none().then_some(outcome.positions) != theirs.solutions {
            return Err(format!("{title}: an answer differs from lcra.c's").into());
        }
        ours += best_ns(5, || solve(problem, SpillRule::Of2022, &mut Untraced));
    }
    let theirs: f64 = baseline.iter().map(|answer| answer.time_ns).sum();
    println!("{title}: lcra.c {:.2} ms, Regscope {:.3} ms, {:.1}x faster", theirs / 1e6, ours / 1e6, theirs / ours);
    Ok(problems)
}

#[derive(Deserialize)]
pub struct BaselineAnswer {
    pub solutions: Option<Vec<Option<u32>>>,
    pub time_ns: f64,
}

/// What Mesa's `lcra.c` gives for each problem in a file.
pub fn baseline(data: &Path, file: &Path) -> Result<Vec<BaselineAnswer>, Box<dyn Error>> {
    let output = Command::new("python3").arg(data.join("tools/lcra-baseline")).arg(file).output()?;
    if !output.status.success() {
        return Err(format!("lcra-baseline failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?)
}

/// Values of one to four lanes, each live across the next 2 to 12 definitions, in Midgard's work class.
fn short_ranges(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let (lens, ends): (Vec<u32>, Vec<usize>) =
        (0..count).map(|node| (4 * random.u32(1..=4), node + random.usize(2..=12))).unzip();
    let mask = |node: usize| (1usize << lens[node]) - 1;
    let live = |node: usize| {
        (node.saturating_sub(12)..node)
            .filter(|&other| ends[other] >= node)
            .flat_map(|other| [other, mask(other)])
            .collect::<Vec<_>>()
    };
    let all = |value: Value| vec![value; count];
    json!({
        "format": "lcra",
        "node_count": count,
        "classes": [{ "name": "work", "start": 0, "size": 256 }],
        "disjoint": [],
        "nodes": {
            "class": all(0.into()), "align": all(4.into()), "bound": all(16.into()),
            "len": lens, "spill_cost": all(0.into()), "forced": all(Value::Null),
        },
        "interference": (0..count).map(|node| (node, mask(node), live(node))).collect::<Vec<_>>(),
    })
    .to_string()
}
