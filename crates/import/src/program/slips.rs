//! Any word is an operation, so a misspelt keyword would pass as arithmetic and quietly change the program. These
//! checks catch such a word where it stands.

use regscope_ir::OpKind;

use super::text::name;
use crate::{Cursor, Diagnostic, Token, spelling};

const SETTINGS: [&str; 5] = ["target", "registers", "uniform_registers", "scheduled", "value"];
/// The operations that have a meaning with no result.
const EFFECTS: [&str; 8] = ["jump", "branch", "switch", "output", "store", "barrier", "discard", "writeout"];

/// The operation that comes next, if it is not one that we know. A line with `@` is a compiler's, and has no slips.
fn unlisted_operation<'a>(line: &mut Cursor<'a>) -> Option<Token<'a>> {
    let word = name(line, "").ok()?;
    (OpKind::of(word.text) == OpKind::Arithmetic && !line.rest().contains('@')).then_some(word)
}

/// Refuses a line that is no setting but was meant as one. `is_at_top` holds until the first label or instruction.
pub(super) fn refuse_false_setting(mut line: Cursor, is_at_top: bool) -> Result<(), Diagnostic> {
    let Some(word) = unlisted_operation(&mut line) else { return Ok(()) };
    let is_label = line.eat(":");
    if is_label && (line.rest().contains('%') || unlisted_operation(&mut { line }).is_none()) {
        return Ok(());
    }
    // After a label an operation may stand, but not a number.
    let has_argument = if is_label { line.peek().number().is_some() } else { !line.is_at_end() };
    let does_nothing = has_argument && !line.rest().contains('%') && !line.rest().starts_with('=');
    let why = match spelling::meant(word.text, &SETTINGS) {
        Some(setting) => format!("did you mean `{setting}`?"),
        None if is_at_top && does_nothing => format!(
            "the settings are {}. As an instruction it would touch no value; put it under a label if that is meant",
            SETTINGS.join(", ")
        ),
        None => return Ok(()),
    };
    Err(word.error(format!("there is no setting `{}`; {why}", word.text)))
}

/// Refuses an operation that was meant as one that we know. `is_target` says whether it could jump to a name.
pub(super) fn refuse_false_operation(
    mut line: Cursor,
    has_results: bool,
    is_target: &dyn Fn(&str) -> bool,
) -> Result<(), Diagnostic> {
    let Some(word) = unlisted_operation(&mut line) else { return Ok(()) };
    if word.number().is_some() {
        return Err(word.unexpected("an operation"));
    }
    let operands = line.rest();
    let meant = if has_results {
        (line.eat("[") && name(&mut line, "").is_ok() && line.eat(":")).then_some("phi")
    } else {
        let targets = || operands.split(',').filter(|operand| is_target(operand.trim())).count();
        spelling::meant(word.text, &EFFECTS).or_else(|| match targets() {
            0 => None,
            1 if !operands.contains(',') => Some("jump"),
            _ => Some("branch"),
        })
    };
    meant.map_or(Ok(()), |meant| Err(word.error(format!("`{}` is not known; did you mean `{meant}`?", word.text))))
}
