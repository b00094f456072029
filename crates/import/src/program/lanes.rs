//! The lanes of a value in the text form: by letter, as in `%v.zy`, or by number, as in `%v[0, 4..7]`.

use regscope_ir::{Swizzle, Type};

use crate::{Cursor, Diagnostic, Token};

/// Lanes as written, before their value's type is sure to be known.
#[derive(Clone, Copy)]
pub(super) enum Lanes<'a> {
    Letters(Token<'a>),
    /// Just inside the bracket.
    Numbers(Cursor<'a>),
}

impl<'a> Lanes<'a> {
    /// Reads them if they come next.
    pub fn read(line: &mut Cursor<'a>) -> Result<Option<Self>, Diagnostic> {
        if line.eat(".") {
            return Ok(Some(Self::Letters(line.word("lanes such as `xy`")?)));
        }
        if !line.eat("[") {
            return Ok(None);
        }
        let numbers = *line;
        line.each_listed(&mut |line| run(line).map(drop))?;
        line.expect("]")?;
        Ok(Some(Self::Numbers(numbers)))
    }

    /// `name` is the value's, for a message.
    pub fn of(self, name: &str, ty: Type) -> Result<Swizzle, Diagnostic> {
        match self {
            Self::Letters(letters) => lettered(letters, name, ty),
            Self::Numbers(line) => numbered(line, name, ty),
        }
    }
}

/// The first and the last lane of `4..7`, or of `4`.
fn run(line: &mut Cursor) -> Result<(u32, u32), Diagnostic> {
    let (start, first) = (line.peek(), line.number("a lane's number")?);
    let last = if line.eat("..") { line.number("the last lane's number")? } else { first };
    if last < first { Err(start.error("a run of lanes goes from the lower to the higher")) } else { Ok((first, last)) }
}

fn numbered(mut line: Cursor, name: &str, ty: Type) -> Result<Swizzle, Diagnostic> {
    let mut lanes = Vec::new();
    line.each_listed(&mut |line| {
        let (start, (first, last)) = (line.peek(), run(line)?);
        if last >= ty.lanes.into() {
            return Err(start.error(format!("{name} has type {ty}, so its last lane is {}, not {last}", ty.lanes - 1)));
        }
        lanes.extend(first..=last);
        if lanes.len() > Swizzle::MOST_SHUFFLED && !lanes.is_sorted_by(|lane, next| lane < next) {
            return Err(start.error("more than 16 lanes must be in rising order, each once"));
        }
        Ok(())
    })?;
    Ok(lanes.into_iter().collect())
}

fn lettered(letters: Token, name: &str, ty: Type) -> Result<Swizzle, Diagnostic> {
    if letters.text == "_" {
        return Ok(Swizzle::default());
    }
    if letters.text.len() > Swizzle::MOST_SHUFFLED {
        return Err(letters.error("a swizzle has at most 16 lanes"));
    }
    let is_colour = ty.lanes <= 4 && letters.text.contains(['r', 'g', 'b', 'a', 'R', 'G', 'B', 'A']);
    let names: &[u8] = if is_colour { b"rgba" } else { Swizzle::LANE_NAMES };
    let lane = |letter: char| {
        let lane = names.iter().take(ty.lanes.into()).position(|&name| letter.to_ascii_lowercase() == name.into());
        let missing = || letters.error(format!("{name} has type {ty}, so it has no lane `{letter}`"));
        lane.map(|lane| lane as u32).ok_or_else(missing)
    };
    letters.text.chars().map(lane).collect()
}
