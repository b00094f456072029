//! The diagnosis and the tuned strategy against what is known of the Midgard problems.

use std::error::Error;
use std::path::Path;

use regscope_check::lcra::{check, check_diagnosis};
use regscope_import::lcra::read;
use regscope_lcra::{Budget, ClassId, Diagnosis, Problem, SpillRule, diagnose, solve, solve_tuned};
use regscope_trace::Untraced;
use serde::Deserialize;

use crate::data::documents;
use crate::lcra::{PROBLEMS, baseline};
use crate::measure::best_ns;

#[derive(Deserialize)]
struct Known {
    id: String,
    mesa: Mesa,
    reference: Reference,
}

#[derive(Deserialize)]
struct Mesa {
    work_registers: Option<u32>,
    failed_class: Option<u32>,
}

#[derive(Deserialize)]
struct Reference {
    failed_class: Option<String>,
    whole_problem_solved: Option<bool>,
    work_registers_best: Option<u32>,
}

fn problems(data: &Path) -> Result<Vec<(Problem, Known)>, Box<dyn Error>> {
    documents(&data.join(PROBLEMS))?.iter().map(|document| Ok((read(document)?.problem, document.json()?))).collect()
}

pub fn corpus(data: &Path) -> Result<(), Box<dyn Error>> {
    let problems = problems(data)?;
    causes(&problems)?;
    tuned(&problems)
}

fn causes(problems: &[(Problem, Known)]) -> Result<(), Box<dyn Error>> {
    let (mut causes, mut open) = (Vec::new(), Vec::new());
    for (problem, Known { id, reference, .. }) in problems {
        let outcome = solve(problem, SpillRule::Of2022, &mut Untraced);
        let Some(diagnosis) = diagnose(problem, &outcome, Budget::FULL) else { continue };
        check_diagnosis(problem, &outcome, &diagnosis).map_err(|fault| format!("{id}: {fault}"))?;
        match (reference.failed_class.as_deref().unwrap_or_default(), &diagnosis) {
            ("unknown", _) => open.push(diagnosis.name()),
            ("solvable", Diagnosis::Order(_)) => {}
            (known @ "solvable", _) | (known, Diagnosis::Order(_)) => {
                return Err(format!("{id} is {known}, but the cause given is {}", diagnosis.name()).into());
            }
            _ => {}
        }
        causes.push(diagnosis.name());
    }
    let count = |name: &str| causes.iter().filter(|&&cause| cause == name).count();
    let tally =
        ["pressure", "fragmentation", "order", "constraint", "unknown"].map(|name| format!("{} {name}", count(name)));
    println!("{} failures, every witness verified, none against what is known: {}", causes.len(), tally.join(", "));
    println!("the {} that were open: {}", open.len(), open.join(", "));
    if count("unknown") * 100 > causes.len() {
        return Err("fewer than 99% of the failures are settled".into());
    }
    Ok(())
}

fn tuned(problems: &[(Problem, Known)]) -> Result<(), Box<dyn Error>> {
    let (mut classes, mut whole, mut fewer, mut beaten, mut gains) = (0, 0, 0, 0, 0);
    for (problem, Known { id, mesa, reference }) in problems {
        let outcome = solve_tuned(problem, SpillRule::Neighbour, &mut Untraced).outcome;
        check(problem, &outcome).map_err(|fault| format!("{id}: {fault}"))?;
        if let Some((theirs, best)) = mesa.work_registers.zip(reference.work_registers_best) {
            let ours = problem.registers_used(ClassId(0), &outcome.positions);
            if outcome.failure.is_some() || ours > best.min(theirs) {
                return Err(format!("{id}: tuned uses {ours} registers where {best} will do").into());
            }
            fewer += u32::from(ours < theirs);
            beaten += u32::from(ours < best);
            gains += u32::from([4, 8].iter().any(|threshold| (ours..theirs).contains(threshold)));
            continue;
        }
        let mut nodes = problem.nodes().iter().zip(&outcome.positions);
        let placed = nodes.all(|(node, at)| Some(node.class.0) != mesa.failed_class || node.align == 0 || at.is_some());
        if (reference.failed_class.as_deref() == Some("solvable") && !placed)
            || (reference.whole_problem_solved == Some(true) && outcome.failure.is_some())
        {
            return Err(format!("{id}: tuned misses a known solution").into());
        }
        classes += u32::from(placed);
        whole += u32::from(outcome.failure.is_none());
    }
    println!("tuned places the failing class of {classes} failures, and the whole problem in {whole}");
    println!("tuned uses fewer registers than Mesa on {fewer} problems, of which {gains} gain threads, and never more");
    println!("tuned matches every best known count, and beats {beaten}");
    Ok(())
}

pub fn bench(data: &Path) -> Result<(), Box<dyn Error>> {
    let (problems, baseline) = (problems(data)?, baseline(data, &data.join(PROBLEMS))?);
    let (mut times, mut ratios, mut tuned) = (Vec::new(), Vec::new(), Vec::new());
    for ((problem, _), theirs) in problems.iter().zip(&baseline) {
        tuned.push(best_ns(1, || solve_tuned(problem, SpillRule::Neighbour, &mut Untraced)) / 1e6);
        if theirs.solutions.is_none() {
            let ours =
                best_ns(3, || diagnose(problem, &solve(problem, SpillRule::Of2022, &mut Untraced), Budget::FULL));
            times.push(ours / 1e6);
            ratios.push(ours / theirs.time_ns);
        }
    }
    let quick = ratios.iter().filter(|&&ratio| ratio < 20.0).count();
    println!(
        "{quick} of {} failures are solved and diagnosed in under 20x the time lcra.c takes to fail",
        ratios.len()
    );
    println!("diagnosis, times lcra.c: {}", spread(ratios));
    println!("diagnosis, ms: {}", spread(times));
    println!("tuned on all {} problems, ms: {}", problems.len(), spread(tuned));
    Ok(())
}

fn spread(mut figures: Vec<f64>) -> String {
    figures.sort_by(f64::total_cmp);
    let at = |percent: usize| figures.get((figures.len() * percent).div_ceil(100).saturating_sub(1)).unwrap_or(&0.0);
    format!("median {:.2}, 95th percentile {:.2}, worst {:.2}", at(50), at(95), at(100))
}
