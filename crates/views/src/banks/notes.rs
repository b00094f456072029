//! The side panel, and what its buttons and its field do.

use regscope_banks::OpId;
use regscope_scene::{Action, Block, Look, Note, Options, Sentence};

use super::Run;
use super::run::Moment;
use super::sources::{self, SOURCES};
use crate::recording::NO_SUCH_COMMAND;
use crate::words::count;

const GO_ON: &str = "go on";
const MOST_WARNINGS: usize = 4;

pub fn notes(run: &Run, moment: &Moment, look: &Look) -> Vec<Note> {
    let show = |text, op| Block::offer(text, "Show", Action::Seek(run.last_step(op)));
    let at_line = |op: OpId| format!("Line {}:", run.line_of_op(op));
    let mut notes = Vec::new();

    let next_failure =
        run.failures.get(run.failures.partition_point(|op| op.index() < moment.done)).or(run.failures.last());
    if let Some(failure) = run.failure(moment) {
        notes.push(Note::new("What would let it succeed", vec![Block::Text(failure.remedy)]));
    } else if let Some(&op) = next_failure {
        let text = Sentence::new(at_line(op), format!("no place for {}.", run.mention(op)));
        notes.push(Note::new(count(run.failures.len(), "failure"), vec![show(text, op)]));
    }

    // The warnings nearest to this step.
    let next = run.misuses.partition_point(|(op, _)| op.index() + 1 < moment.done);
    let misuses =
        run.misuses.iter().skip(next.min(run.misuses.len().saturating_sub(MOST_WARNINGS))).take(MOST_WARNINGS);
    let remarks =
        run.listing.remarks.iter().take(MOST_WARNINGS).map(|remark| Block::Text(Sentence::plain(remark.to_string())));
    let misuses = misuses.map(|&(op, misuse)| show(Sentence::new(at_line(op), run.complaint(op, misuse) + "."), op));
    let warnings: Vec<_> = remarks.chain(misuses).collect();
    if !warnings.is_empty() {
        notes.push(Note::new(count(run.misuses.len() + run.listing.remarks.len(), "warning"), warnings));
    }

    let typed = look.settings.get(SOURCES).unwrap_or("");
    let field = Block::Field { label: "Sources".into(), value: typed.into(), command: format!("{SOURCES} ") };
    let verdict = match sources::parse(run, moment, typed) {
        Ok(instruction) => sources::verdict(run, &instruction),
        Err(_) if typed.is_empty() => Sentence::plain("Name three, such as r0, r9, acc[2]."),
        Err(why) => Sentence::plain(format!("At this step, {}.", why.message)),
    };
    notes.push(Note::new("Check for conflicts", vec![field, Block::Text(verdict)]));

    let mut buttons = vec![("Copy the dump".into(), Action::Copy(moment.state().to_string()))];
    if !run.dumps.is_empty() {
        buttons.push(("Go on allocating from here".into(), Action::Command(GO_ON.into())));
    }
    notes.push(Note::new("This state", vec![Block::Buttons(buttons)]));
    notes
}

pub fn command(run: &Run, moment: &Moment, command: &str) -> Result<Action, String> {
    if command == GO_ON {
        let (hardware, state) = (run.hardware().name(), moment.state());
        let source = format!("banks\nhardware {hardware}\n{state}allocate next: 4 registers\n");
        return Ok(Action::Open { source, options: Options::default() });
    }
    let typed = command.strip_prefix(SOURCES).ok_or(NO_SUCH_COMMAND)?.trim();
    if !typed.is_empty() {
        sources::parse(run, moment, typed).map_err(|why| why.message)?;
    }
    Ok(Action::Show { key: SOURCES.into(), value: typed.into() })
}
