//! Operand constraints and clobbers in the text form.

use std::collections::BTreeSet;

use regscope_ir::{Access, Clobber, Constraint, Operand, Place, TARGETS, Target};

use super::declaration::{bracketed, is_name_letter};
use crate::{Cursor, Diagnostic, Token};

/// The constraints after a result or an operand as written, before the target is sure to be known.
#[derive(Clone, Copy, Default)]
pub(super) struct Written<'a> {
    /// The class or register of `in(…)`.
    place: Option<Token<'a>>,
    /// The operand's number in `tied(…)`.
    tie: Option<Token<'a>>,
    early: Option<Token<'a>>,
}

impl<'a> Written<'a> {
    /// Reads a constraint if one comes next.
    pub fn eat(&mut self, line: &mut Cursor<'a>) -> Result<bool, Diagnostic> {
        let (keyword, is_placed) = (line.peek(), self.place.or(self.tie).is_some());
        if line.eat("early") {
            self.early = Some(keyword);
            return Ok(true);
        } else if line.eat("in") {
            self.place = Some(bracketed(line, |line| register_name(line, "a class or a register"))?);
        } else if line.eat("tied") {
            self.tie = Some(bracketed(line, |line| line.word("an operand's number"))?);
        } else {
            return Ok(false);
        }
        if is_placed {
            return Err(keyword.error("only one `in` or `tied` may stand here; put `in` on the operand of a tie"));
        }
        Ok(true)
    }

    /// Any word of it, to point at.
    pub fn token(self) -> Option<Token<'a>> {
        self.place.or(self.tie).or(self.early)
    }

    pub fn on_operand(self, access: Access, target: &Target) -> Result<Access, Diagnostic> {
        match self.tie.or(self.early) {
            Some(token) => Err(token.error("`tied` and `early` go on a result, before the `=`")),
            None => self.on_result(access, &[], target),
        }
    }

    pub fn on_result(self, access: Access, operands: &[Operand], target: &Target) -> Result<Access, Diagnostic> {
        let constraint = match (self.place, self.tie) {
            // A program keeps running when it is tried on a target without the class.
            (Some(name), _) if is_class(name) => {
                target.class_named(name.text).map_or(Constraint::Any, Constraint::Class)
            }
            (Some(name), _) => {
                let expected = || name.unexpected(&format!("a class or a register of `{}`", target.name));
                Constraint::Fixed(target.parse_place(name.text).ok_or_else(expected)?)
            }
            (None, Some(number)) => Constraint::Tied(tied_read(number, operands)?),
            (None, None) => Constraint::Any,
        };
        Ok(Access { constraint, is_early_clobber: self.early.is_some(), ..access })
    }
}

/// From an operand's number in the text to its place among the reads.
fn tied_read(number: Token, operands: &[Operand]) -> Result<u16, Diagnostic> {
    let position = number.number().ok_or_else(|| number.unexpected("an operand's number, counted from 1"))?;
    match operands.get(..position as usize).and_then(<[Operand]>::split_last) {
        Some((Operand::Value(_), earlier)) => u16::try_from(earlier.iter().filter_map(Operand::access).count())
            .map_err(|_| number.error("this number is too large")),
        Some(_) => Err(number.error(format!("operand {position} is not a value, so it has no register to share"))),
        None => Err(number.error(format!("there is no operand {position}; they are counted from 1"))),
    }
}

fn class_names() -> impl Iterator<Item = &'static str> {
    TARGETS.iter().flat_map(|target| target.classes).map(|info| info.name)
}

fn is_class(word: Token) -> bool {
    class_names().any(|name| word.is(name))
}

/// The name of a class that some target has.
pub(super) fn class_name<'a>(line: &mut Cursor<'a>) -> Result<Token<'a>, Diagnostic> {
    let word = line.word("a class")?;
    let names = || Vec::from_iter(BTreeSet::from_iter(class_names())).join(", ");
    if is_class(word) { Ok(word) } else { Err(word.unexpected(&format!("one of {}", names()))) }
}

/// A name such as `r1.w`, which ends before a `..`.
fn register_name<'a>(line: &mut Cursor<'a>, what: &str) -> Result<Token<'a>, Diagnostic> {
    let name = line.rest().split(|letter| !is_name_letter(letter) && letter != '.').next().unwrap_or("");
    match name.find("..").unwrap_or(name.len()) {
        0 => Err(line.unexpected(what)),
        length => Ok(line.take(length)),
    }
}

/// Whether some text starts with a keyword and its opening bracket.
pub(super) fn starts_call(text: &str, keyword: &str) -> bool {
    let split = text.split_at_checked(keyword.len());
    split.is_some_and(|(word, rest)| word.eq_ignore_ascii_case(keyword) && rest.trim_start().starts_with('('))
}

/// Reads `clobbers(r0..r3, p0)` if it comes next.
pub(super) fn clobbers(line: &mut Cursor, target: &Target) -> Result<Vec<Clobber>, Diagnostic> {
    let mut clobbers = Vec::new();
    let mut range = |line: &mut Cursor| {
        let start = line.peek();
        let (first, mut end) = register(line, target)?;
        if line.eat("..") {
            let last;
            (last, end) = register(line, target)?;
            if last.class != first.class || last.byte < first.byte {
                return Err(start.error("a range runs from a lower register to a higher one of the same class"));
            }
        }
        clobbers.push(Clobber { class: first.class, bytes: first.byte as u32..end });
        Ok(())
    };
    if line.eat("clobbers") {
        bracketed(line, |line| line.each_listed(&mut range))?;
    }
    Ok(clobbers)
}

/// A whole register or one lane of it: where it starts, and the byte after it.
fn register(line: &mut Cursor, target: &Target) -> Result<(Place, u32), Diagnostic> {
    let name = register_name(line, "a register")?;
    let expected = || name.unexpected(&format!("a register of `{}`, or one whole lane of it", target.name));
    let place = target.parse_place(name.text).ok_or_else(expected)?;
    let (start, word) = (place.byte as u32, place.class.word_bytes());
    let info = target.class(place.class).filter(|_| start.is_multiple_of(word)).ok_or_else(expected)?;
    Ok((place, start + if name.text.contains('.') { word } else { info.register_bytes }))
}
