//! The options that several labs read.

use regscope_import::Diagnostic;
use regscope_lcra::SpillRule;
use regscope_scene::Options;

use crate::{allocators, program};

/// Which of its two strategies one of the small labs follows.
pub(crate) fn is_tuned(options: &Options) -> Result<bool, Diagnostic> {
    match choice(options, Options::STRATEGY, &Options::STRATEGIES) {
        Err(_) if let Ok(index) = program::chosen(options) => Err(Diagnostic::new(format!(
            "{} allocates whole programs; for this input, strategy must be one of {}",
            allocators::NAMES[index],
            Options::STRATEGIES.join(", ")
        ))),
        chosen => Ok(chosen? == Some(1)),
    }
}

pub(crate) fn spill_rule(options: &Options) -> Result<SpillRule, Diagnostic> {
    let default = if is_tuned(options)? { SpillRule::Neighbour } else { SpillRule::Of2022 };
    let chosen = choice(options, Options::SPILL_RULE, &SpillRule::ALL.map(SpillRule::name))?;
    Ok(chosen.map_or(default, |index| SpillRule::ALL[index]))
}

pub(crate) fn number(options: &Options, key: &str) -> Result<Option<u32>, Diagnostic> {
    let parse =
        |text: &str| text.parse().map_err(|_| Diagnostic::new(format!("{key} must be a whole number, not `{text}`")));
    options.get(key).map(parse).transpose()
}

/// Which of `names` an option is set to.
pub(crate) fn choice(options: &Options, key: &str, names: &[&str]) -> Result<Option<usize>, Diagnostic> {
    let Some(text) = options.get(key) else { return Ok(None) };
    let index = names.iter().position(|name| name.eq_ignore_ascii_case(text));
    index.map(Some).ok_or_else(|| Diagnostic::new(format!("{key} must be one of {}, not `{text}`", names.join(", "))))
}
