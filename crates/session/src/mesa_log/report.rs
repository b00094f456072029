use regscope_import::mesa_log::{Stage, Statistics, Traffic};
use regscope_views::mesa_log::{Usage, agreement};
use serde_json::{Value, json};

use crate::Report;

/// Adds Mesa's result and the assumptions to our own result, if the stage has a program to give one.
pub(super) fn beside(ours: Option<Report>, stage: Stage) -> Report {
    let usage = stage.allocated.map(Usage::new);
    let mut report = ours.or_else(|| usage.as_ref().map(mesa_alone)).expect("a stage has a program or an allocation");
    report.fields["stage"] = stage.kind.into();
    if let Some(usage) = &usage {
        report.fields["mesa"] = fields(usage);
        report.text += "\nWhat Mesa did\n";
        for (name, figure) in usage.code.figures().named() {
            report.text += &format!("  {name:<15} {figure}\n");
        }
        report.text += &format!("  {}\n  {}\n", usage.peak_sentence(), agreement(&usage.code));
    }
    if !stage.assumptions.is_empty() {
        report.text += "\nAssumed\n";
        stage.assumptions.iter().for_each(|assumption| report.text += &format!("  - {assumption}\n"));
    }
    report.fields["assumptions"] = stage.assumptions.into();
    report
}

/// With no program, there is nothing to run or to check Mesa's code against, and the figures are Mesa's.
fn mesa_alone(usage: &Usage) -> Report {
    let listing: String = usage.code.lines.iter().map(|line| format!("{}\n", line.text)).collect();
    let mut fields = figures(usage.code.figures());
    fields["checked"] = false.into();
    fields["moves"] = Value::Null;
    fields["listing"] = listing.as_str().into();
    Report { fields, text: listing, spills: usage.code.figures().spills }
}

fn figures(statistics: Statistics) -> Value {
    let mut fields = json!({});
    statistics.named().into_iter().for_each(|(name, figure)| fields[name] = figure.into());
    fields
}

fn fields(usage: &Usage) -> Value {
    let statistics = usage.code.statistics;
    let (mut fields, lines) = (figures(usage.code.counts), &usage.code.lines);
    let by_line = |figure: &dyn Fn(usize) -> u32| Value::from((0..lines.len()).map(figure).collect::<Vec<_>>());
    let marked = |traffic| {
        Value::from(
            lines.iter().filter(|line| line.traffic == Some(traffic)).map(|line| line.number).collect::<Vec<_>>(),
        )
    };
    fields["statistics"] = statistics.map_or(Value::Null, figures);
    fields["agrees"] = statistics.map(|printed| printed == usage.code.counts).into();
    fields["live_on_entry"] = usage.entry().names().into();
    fields["lines"] = by_line(&|row| lines[row].number);
    fields["live_bytes"] = by_line(&|row| usage.after(row).bytes());
    fields["registers_in_use"] = by_line(&|row| usage.after(row).registers());
    fields["spill_lines"] = marked(Traffic::Spill);
    fields["fill_lines"] = marked(Traffic::Fill);
    fields
}
