//! Characters that cannot be seen, or that look like others.

use std::borrow::Cow;

const ESCAPE: char = '\u{1b}';

/// Lines without colour escapes or invisible characters, with plain spaces, and with each lone carriage return made a
/// line feed.
pub(crate) fn plain(text: String) -> String {
    if text.is_ascii() && !text.contains(ESCAPE) && !text.contains('\r') {
        return text;
    }
    let mut lines = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let line = without_escapes(line);
        let line = with_plain_spaces(&line);
        let content = line.strip_suffix('\n').map_or(&*line, |content| content.trim_end_matches('\r'));
        lines.extend([&content.replace('\r', "\n"), &line[content.len()..]]);
    }
    lines
}

fn without_escapes(line: &str) -> Cow<'_, str> {
    let Some((first, rest)) = line.split_once(ESCAPE) else { return line.into() };
    let is_parameter = |letter: char| letter.is_ascii_digit() || letter == ';';
    let pieces = rest.split(ESCAPE).map(|piece| {
        piece.strip_prefix('[').and_then(|rest| rest.trim_start_matches(is_parameter).get(1..)).unwrap_or(piece)
    });
    std::iter::once(first).chain(pieces).collect()
}

/// What stands in double quotes is left alone, since a JSON input's `id` must come back as it was given.
fn with_plain_spaces(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return line.into();
    }
    let (mut plain, mut is_quoted, mut is_escaped) = (String::with_capacity(line.len()), false, false);
    for letter in line.chars() {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        match letter {
            _ if is_quoted => plain.push(letter),
            // Persian words and some emoji are spelt with these joiners.
            '\u{200c}' | '\u{200d}' if plain.ends_with(|last: char| !last.is_ascii()) => plain.push(letter),
            _ if is_invisible(letter) => {}
            _ if is_odd_space(letter) => plain.push(' '),
            _ => plain.push(letter),
        }
    }
    plain.into()
}

/// The soft hyphen, the zero-width characters, the marks of direction and the byte-order mark.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn is_odd_space(letter: char) -> bool {
    matches!(letter, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

/// Says what is odd about the first character of `text` that nobody would have typed on purpose.
pub(crate) fn odd_character(text: &str) -> Option<String> {
    text.chars().find_map(|letter| {
        let code = u32::from(letter);
        let instead =
            |what: &str, plain: char| format!("`{letter}` (U+{code:04X}) is {what}; type `{plain}` in its place");
        Some(match letter {
            '“' | '”' | '„' => instead("a curly quote", '"'),
            '‘' | '’' => instead("a curly quote", '\''),
            '\u{2010}'..='\u{2015}' | '−' => instead("a typographer's dash", '-'),
            '×' => instead("a multiplication sign", '*'),
            '！'..='～' => {
                instead("a full-width character", char::from_u32(code - u32::from('！') + u32::from('!'))?)
            }
            '\u{fffd}' => "`\u{fffd}` stands for bytes that are not UTF-8; save the file as UTF-8".into(),
            '\0' => {
                "it holds zero bytes, as binary data and UTF-16 with no byte-order mark do; save it as UTF-8".into()
            }
            _ if is_invisible(letter) => format!("it holds the invisible character U+{code:04X}"),
            _ if is_odd_space(letter) => format!("it holds U+{code:04X}, which only looks like a space"),
            _ => return None,
        })
    })
}
