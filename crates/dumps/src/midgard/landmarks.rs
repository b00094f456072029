//! The lines by which a log is recognized, whatever their letter case and whatever a logger put before them.

const STAGE_KINDS: [&str; 4] = ["vertex", "fragment", "compute", "kernel"];

/// What stands before and after the first `word`.
pub(super) fn around<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let start = text.as_bytes().windows(word.len()).position(|window| window.eq_ignore_ascii_case(word.as_bytes()))?;
    Some((&text[..start], &text[start + word.len()..]))
}

pub(super) fn has(text: &str, word: &str) -> bool {
    around(text, word).is_some()
}

/// What follows `word`, if the text starts with it.
pub(super) fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.split_at_checked(word.len()).filter(|(head, _)| head.eq_ignore_ascii_case(word)).map(|(_, rest)| rest)
}

/// The number that a text starts with.
pub(super) fn leading_number(text: &str) -> Option<u32> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn is_comment(line: &str) -> bool {
    ["#", "//", "/*"].iter().any(|opening| line.trim_start().starts_with(opening))
}

/// The kind of stage that a line names, as in `MESA_SHADER_FRAGMENT`, and what stands before the name.
pub(super) fn stage_kind(line: &str) -> Option<(&str, &'static str)> {
    let (before, name) = around(line, "MESA_SHADER_")?;
    Some((before, STAGE_KINDS.into_iter().find(|kind| after(name, kind).is_some()).unwrap_or("other")))
}

/// `shader: MESA_SHADER_FRAGMENT`, the first line of a stage's NIR.
pub(super) fn stage_header(line: &str) -> Option<&'static str> {
    let (before, kind) = stage_kind(line)?;
    (around(before, "shader:")?.1.trim().is_empty() && !is_comment(line)).then_some(kind)
}

/// `block3: {`, as the logger's prefix and the block's number.
pub(super) fn block_header(line: &str) -> Option<(Prefix<'_>, u32)> {
    let name = line.trim_end().strip_suffix('{')?.trim_end().strip_suffix(':')?;
    let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (prefix, keyword) = word.split_at_checked(word.len().checked_sub("block".len())?)?;
    let is_header = keyword.eq_ignore_ascii_case("block") && !is_comment(line);
    is_header.then_some((Prefix(prefix), name[word.len()..].parse().ok()?))
}

/// What a logger put before one line. On other lines its numbers and spacing may differ.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefix<'a>(&'a str);

impl Prefix<'_> {
    /// The line without its prefix, if it has one, and without the space around it.
    pub fn strip(self, line: &str) -> &str {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let (mut pattern, mut rest) = (self.0.trim_start(), line.trim());
        while let Some(letter) = pattern.chars().next() {
            (pattern, rest) = match rest.strip_prefix(letter) {
                _ if is_digit(letter) && rest.starts_with(is_digit) => {
                    (pattern.trim_start_matches(is_digit), rest.trim_start_matches(is_digit))
                }
                Some(rest) => (&pattern[letter.len_utf8()..], rest),
                None => return line.trim(),
            };
            (pattern, rest) = (pattern.trim_start(), rest.trim_start());
        }
        rest
    }
}
