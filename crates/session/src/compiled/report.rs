use regscope_dumps::{Allocation, Dump, Statistics, Traffic};
use regscope_views::compiled::{agreement, peak_sentence};
use serde_json::{Value, json};

use crate::Report;

/// Adds the compiler's result and the assumptions to our own result, if the function has a program to give one.
pub(super) fn beside(ours: Option<Report>, dump: &Dump) -> Report {
    let mut report =
        ours.or_else(|| dump.allocation.as_ref().map(theirs_alone)).expect("a dump has a program or an allocation");
    report.fields["stage"] = dump.stage.into();
    if let Some(allocation) = &dump.allocation {
        report.fields[dump.compiler.to_ascii_lowercase()] = fields(allocation);
        report.text += &format!("\nWhat {} did\n", dump.compiler);
        for (name, figure) in &allocation.figures().0 {
            report.text += &format!("  {name:<15} {figure}\n");
        }
        report.text += &format!("  {}\n  {}\n", peak_sentence(allocation), agreement(allocation));
    }
    if !dump.assumptions.is_empty() {
        report.text += "\nAssumed\n";
        dump.assumptions.iter().for_each(|assumption| report.text += &format!("  - {assumption}\n"));
    }
    report.fields["assumptions"] = dump.assumptions.as_slice().into();
    report
}

/// With no program, there is nothing to run or to check the code against, and the figures are the compiler's.
fn theirs_alone(allocation: &Allocation) -> Report {
    let listing: String = allocation.annotations.iter().map(|each| format!("{}\n", each.text)).collect();
    let mut fields = figures(allocation.figures());
    fields["checked"] = false.into();
    fields["moves"] = Value::Null;
    fields["listing"] = listing.as_str().into();
    Report { fields, text: listing, spills: allocation.figures().get("spills") }
}

fn figures(statistics: &Statistics) -> Value {
    let mut fields = json!({});
    statistics.0.iter().for_each(|&(name, figure)| fields[name] = figure.into());
    fields
}

fn fields(allocation: &Allocation) -> Value {
    let Allocation { program, annotations, live, live_on_entry, counts, statistics, .. } = allocation;
    let lines = || program.instrs.iter().map(|instr| instr.line);
    let marked = |traffic| {
        lines().zip(annotations).filter(|(_, each)| each.traffic == Some(traffic)).map(|(line, _)| line).collect()
    };
    let mut fields = figures(counts);
    fields["statistics"] = statistics.as_ref().map_or(Value::Null, figures);
    fields["agrees"] = statistics.as_ref().map(|printed| printed == counts).into();
    fields["live_on_entry"] = live_on_entry.iter().map(ToString::to_string).collect();
    fields["lines"] = lines().collect();
    fields["live_bytes"] = live.iter().map(|live| live.bytes).collect();
    fields["registers_in_use"] = live.iter().map(|live| live.registers).collect();
    fields["spill_lines"] = marked(Traffic::Spill);
    fields["fill_lines"] = marked(Traffic::Fill);
    fields
}
