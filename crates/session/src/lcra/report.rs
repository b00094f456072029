use std::fmt::{self, Write};

use regscope_import::lcra::{NamedProblem, position_name};
use regscope_lcra::{ClassId, Failure, Outcome, Recipe};
use regscope_views::words::count;
use serde_json::json;

use crate::Report;

pub(super) fn of(input: &NamedProblem, outcome: &Outcome, recipe: &Recipe) -> Report {
    let registers = input.problem.registers_used(ClassId(0), &outcome.positions);
    let mut fields = json!({
        "success": outcome.failure.is_none(),
        "solutions": outcome.positions,
        "failing_node": outcome.failure.map(|failure| failure.node().0),
        "best_spill_node": outcome.spill.map(|node| node.0),
        "registers": registers,
    });
    if let Some(Failure::Collision { earlier, later }) = outcome.failure {
        fields["conflict"] = json!([earlier.0, later.0]);
    }
    if !recipe.spilled.is_empty() {
        fields["spilled"] = recipe.spilled.iter().map(|node| node.0).collect();
    }
    let text = fmt::from_fn(|f| write_text(f, input, outcome, recipe, registers)).to_string();
    Report { fields, text, spills: outcome.failure.is_some().into() }
}

fn write_text(
    out: &mut dyn Write,
    input: &NamedProblem,
    outcome: &Outcome,
    recipe: &Recipe,
    registers: u32,
) -> fmt::Result {
    let problem = &input.problem;
    match outcome.failure {
        None => writeln!(out, "Solved in {}.", count(registers, "register"))?,
        Some(Failure::Collision { earlier, later }) => {
            writeln!(
                out,
                "Failed: {} and {} interfere, and are forced onto the same bytes.",
                input.name(earlier),
                input.name(later)
            )?;
        }
        Some(Failure::NoRoom(node)) => {
            writeln!(out, "Failed: no place for {} in class {}.", input.name(node), problem.class_of(node).name)?;
            let choice =
                outcome.spill.map_or("finds nothing to spill".into(), |spill| format!("spills {}", input.name(spill)));
            writeln!(out, "The {} rule {choice}.", recipe.rule.name())?;
        }
    }
    let width = input.names.iter().map(|name| name.chars().count().min(32)).max().unwrap_or(0);
    for (name, position) in input.names.iter().zip(&outcome.positions) {
        if let Some(position) = *position {
            writeln!(out, "  {name:width$}  {}", position_name(position, problem.register_bytes()))?;
        }
    }
    recipe.spilled.iter().try_for_each(|&node| writeln!(out, "  {:width$}  spilled", input.name(node)))
}
