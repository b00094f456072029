//! Changes made by hand. Each is compiled and checked before it is taken up.

use regscope_diagnose::{Case, Position};
use regscope_pipeline::{Scheduler, Unwritten};
use regscope_scene::{Action, Options, Subject};

use super::{Moment, Rerun, Run};

const FINISHED: &str = "This is a compiler's finished code, which cannot be changed";

/// Dropping a value on a register pins it there. Dropping a line on another moves it past that one.
pub(super) fn drag(moment: &Moment, from: &Subject, to: &Subject) -> Result<Action, String> {
    let run = moment.run;
    let pin = |place: String| Some(format!("pin {} {place}", run.value_name(*run.values_of(from).first()?)));
    let words = match (from, to) {
        (Subject::Value(_), Subject::Register(place)) => pin(place.clone()),
        (Subject::Value(_), Subject::Value(other)) => {
            let place = moment.range_named(other).and_then(|other| moment.place(other));
            place.and_then(|(place, _)| pin(run.program.target.name_place(place)))
        }
        _ => run.instr_of(from).zip(run.instr_of(to)).map(|(from, to)| {
            let [line, other] = [from, to].map(|instr| Position::of(&run.program, run.program.instr(instr)));
            format!("move {line} {} {other}", if from < to { "after" } else { "before" })
        }),
    };
    run.if_allowed(words.ok_or("Drop a value on a register to pin it, or a line on another line to move it.")?)
}

impl Run {
    pub(super) fn rerun(&self) -> Result<&Rerun, String> {
        self.rerun.as_ref().ok_or_else(|| FINISHED.into())
    }

    /// The run as `diagnose` takes it, unless it is a compiler's.
    pub fn case(&self) -> Option<Case<'_>> {
        let (Rerun { settings, roster }, Self { program, order, result, .. }) = (self.rerun.as_ref()?, self);
        Some(Case { program, settings, roster, budget: self.budget, order, effort: self.effort, result })
    }

    /// Opens the text of a shrunk program, under the settings that it was shrunk with.
    pub(super) fn open_shrunk(&self, source: String) -> Result<Action, String> {
        let settings = &self.rerun()?.settings;
        let shared = [
            (Options::STRATEGY, settings.strategy.name),
            (Options::SCHEDULER, settings.scheduler.map_or("", Scheduler::name)),
            (Options::UNWRITTEN, settings.unwritten.map_or("", Unwritten::name)),
        ];
        let own =
            settings.strategy.controls.iter().map(|control| (control.key, control.values[settings.choice(control)]));
        let options =
            shared.into_iter().chain(own).fold(Options::default(), |options, (key, value)| options.with(key, value));
        Ok(Action::Open { source, options })
    }

    /// A change is refused if it is illegal, or if it leaves a program that fitted with no allocation.
    pub(super) fn if_allowed(&self, words: String) -> Result<Action, String> {
        let outcome = self.case().ok_or_else(|| format!("{FINISHED}."))?.allows(&words);
        outcome.map(|()| Action::set(Options::WHAT_IF, words)).map_err(|why| format!("Refused: {why}."))
    }
}
