//! Changes made by hand. Each is compiled and checked before it is taken up.

use regscope_diagnose::{Position, apply_what_if};
use regscope_ir::{Program, Summary};
use regscope_pipeline::Settings;
use regscope_scene::{Action, Options, Subject};

use super::{Moment, Rerun, Run};

/// The figures of a compilation, or why there is no allocation. The outer error is a failed check.
pub fn checked_summary(program: &Program, settings: &Settings) -> Result<Result<Summary, String>, String> {
    let outcome = settings.run(program);
    let code = match outcome.result {
        Ok(code) => code,
        Err(failure) => return Ok(Err(failure.message(program, outcome.budget))),
    };
    regscope_check::program::check(program, &code, outcome.budget).map_err(|violation| violation.to_string())?;
    Ok(Ok(code.summary))
}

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
        self.rerun.as_ref().ok_or_else(|| "This is a compiler's finished code, which cannot be changed".into())
    }

    /// A change is refused if it is illegal, or if it leaves a program that fitted with no allocation.
    pub(super) fn if_allowed(&self, words: String) -> Result<Action, String> {
        let (mut program, mut settings) =
            (self.program.clone(), self.rerun().map_err(|why| why + ".")?.settings.clone());
        let outcome = apply_what_if(&words, &mut program, &mut settings).and_then(|()| {
            match checked_summary(&program, &settings)? {
                Err(why) if self.code().is_some() => Err(why),
                _ => Ok(()),
            }
        });
        outcome.map(|()| Action::set(Options::WHAT_IF, words)).map_err(|why| format!("Refused: {why}."))
    }
}
