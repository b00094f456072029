//! Operands in the text form.

use regscope_ir::{Operand, Target};

use super::constraints::starts_call;
use super::declaration::{Mention, Values};
use super::symbols::Symbols;
use crate::{Cursor, Diagnostic, limits};

pub(super) fn read<'a>(
    line: &mut Cursor<'a>,
    values: &Values,
    symbols: &mut Symbols<'a>,
    target: &Target,
) -> Result<Operand, Diagnostic> {
    if line.rest().starts_with('%') {
        let mut mention = Mention::read(line)?;
        while mention.constraints.eat(line)? {}
        return Ok(Operand::Value(mention.constraints.on_operand(values.access(mention)?, target)?));
    }
    let length = literal_length(line)?;
    let text = &line.rest()[..length];
    if !line.rest()[length..].starts_with('%') {
        return match line.take(text.trim_end().len()) {
            token if token.text.is_empty() => Err(line.unexpected("an operand")),
            token if token.is("undef") => Ok(Operand::Undef),
            token => Ok(Operand::Literal(symbols.intern(token.text))),
        };
    }
    let Some(array) = text.trim_end().strip_suffix('[').filter(|array| !array.trim().is_empty()) else {
        line.take(length);
        return Err(line.peek().error("a value must be a whole operand, or an index as in `c[%i + 4]`"));
    };
    line.take(length);
    let mention = Mention::read(line)?;
    let index = values.access(mention)?;
    if index.lanes.len() != 1 {
        return Err(mention.name.error(format!("an index is one lane, such as {}.x", mention.name.text)));
    }
    let sign = if line.eat("+") { 1 } else { -i32::from(line.eat("-")) };
    let offset = if sign == 0 { 0 } else { sign * line.number("an offset")?.min(i32::MAX as u32) as i32 };
    line.expect("]")?;
    Ok(Operand::Indexed { array: symbols.intern(array.trim_end()), index, offset })
}

/// How far a literal runs: to a `%`, or to a comma, `@`, `clobbers(` or closing bracket outside its own brackets.
fn literal_length(line: &Cursor) -> Result<usize, Diagnostic> {
    let mut depth = 0;
    for (offset, letter) in line.rest().char_indices() {
        let next = &line.rest()[offset + letter.len_utf8()..];
        match letter {
            ' ' | '\t' if depth == 0 && starts_call(next, "clobbers") => return Ok(offset),
            ' ' | '\t' if depth == 0 && starts_call(next, "in") => {
                return Err(line.peek().error("only a value takes a register, so only a value can have `in`"));
            }
            '%' => return Ok(offset),
            ',' | '@' | ']' | ')' | '=' if depth == 0 => return Ok(offset),
            '[' | '(' => depth += 1,
            ']' | ')' => depth -= 1,
            _ => {}
        }
        limits::NESTING.check(depth).map_err(|why| why.at(line.peek().place()))?;
    }
    if depth == 0 { Ok(line.rest().len()) } else { Err(line.peek().error("this operand's bracket is never closed")) }
}
