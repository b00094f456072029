//! From an input to a checked result or a steppable run.
//!
//! This is the one place where import, engines, checkers and views meet. The command line, the JavaScript API and the
//! worker are thin shells around it.

pub mod allocators;
mod following;
mod host;
pub mod labs;
mod options;
mod player;
mod report;
mod server;

mod banks;
mod compiled;
mod copies;
mod lcra;
mod program;
mod schedule;
mod shader;

pub use following::typed_what_if;
pub use host::Host;
pub use player::Player;
use regscope_import::{Diagnostic, Document};
use regscope_scene::{Difficulty, Lab, Options};
pub use report::Report;
pub use server::Server;

/// Runs an input untraced, and checks the result.
pub fn run(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    following::refuse_unusable(document, options)?;
    match document.lab {
        _ if let Some(language) = document.shader => shader::report(run, document, language, options, host),
        _ if document.is_compiled() => compiled::run(document, options, host),
        Lab::Program => program::run(document, options, host),
        Lab::Lcra => lcra::run(document, options, host),
        Lab::Banks => banks::run(document, options, host),
        Lab::Schedule => schedule::run(document, options, host),
        Lab::Copies => copies::run(document, options, host),
    }
}

/// Says why a problem or a program spills, and what would help.
pub fn explain(document: &Document, options: &Options, host: &mut Host) -> Result<Report, Diagnostic> {
    following::refuse_unusable(document, options)?;
    match document.lab {
        _ if let Some(language) = document.shader => shader::report(explain, document, language, options, host),
        _ if document.is_compiled() => compiled::explain(document, options, host),
        Lab::Program => program::explain(document, options, host),
        Lab::Lcra => lcra::explain(document, options, host),
        Lab::Banks => banks::explain(document, options, host),
        lab => Err(Diagnostic::new(format!(
            "only programs, LCRA problems and banks scripts can run out of registers; this is `{}` input",
            lab.keyword()
        ))),
    }
}

/// A fresh input in a lab's text form. One seed gives one input on every machine.
pub fn exercise(lab: Lab, seed: u32, difficulty: Difficulty) -> String {
    labs::Runner::of(lab).exercise(seed, difficulty)
}
