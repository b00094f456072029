//! Tells a title above a shader from the shader's first lines.

use super::code_lines;

/// What a declaration of GLSL or WGSL can start with, before any type has been declared.
const OPENING_WORDS: &str = "alias attribute bool buffer centroid coherent const const_assert diagnostic double enable \
    flat float fn highp import in int invariant layout lowp mediump noperspective out override patch precise precision \
    readonly requires restrict sample shared smooth struct uint uniform var varying void volatile writeonly";
/// These start a type's name when a size follows.
const SIZED_TYPES: [&str; 7] = ["vec", "ivec", "uvec", "bvec", "dvec", "mat", "dmat"];

/// The numbers of the lines above the first one of code, comments left out.
pub(crate) fn title_lines(text: &str) -> Vec<u32> {
    let lines = code_lines(text).zip(text.lines()).zip(1..);
    let mut lines = lines.filter(|((code, _), _)| !code.is_empty()).peekable();
    let mut titles = Vec::new();
    while let Some(((code, whole), number)) = lines.next() {
        let heads_braces = lines.peek().is_some_and(|((next, _), _)| next.starts_with('{'));
        if heads_braces || whole.contains("/*") || whole.contains("*/") || !is_title(code) {
            break;
        }
        titles.push(number);
    }
    titles
}

/// Whether a line is plainly the start of a declaration.
pub(super) fn opens_shader(line: &str) -> bool {
    line.starts_with('@') || is_opening_word(first_word(line)) && !line.contains('%')
}

fn is_title(line: &str) -> bool {
    let word = first_word(line);
    if let Some(after) = line.strip_prefix('#') {
        // A Markdown heading is told from a directive by its capital, or by a second `#`.
        return after.starts_with('#') || after.starts_with(' ') && after.trim_start().starts_with(char::is_uppercase);
    }
    let is_spirv = word.ends_with("07230203");
    let looks_called = line[word.len()..].starts_with('(');
    !(opens_shader(line) || is_spirv || looks_called || line.contains([';', '{', '}']))
}

fn first_word(line: &str) -> &str {
    line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or("")
}

fn is_opening_word(word: &str) -> bool {
    let is_sized = |prefix| word.strip_prefix(prefix).is_some_and(|size| size.starts_with(['2', '3', '4']));
    OPENING_WORDS.split(' ').any(|known| known == word) || SIZED_TYPES.into_iter().any(is_sized)
}
