//! Line numbers that were copied along with the lines.

use super::is_fence;

/// The text with spaces in place of its line numbers, if each line starts with the number after that of the line above.
/// Blank lines may go without, as `nl` leaves them, and so may a fence around it all.
pub(crate) fn without_gutter(text: &str) -> Option<String> {
    let (mut cleared, mut numbered) = (String::new(), 0);
    // The numbers that the next line may have, since a blank line may or may not have been counted.
    let (mut least, mut most) = (0, u32::MAX);
    for line in text.split_inclusive('\n') {
        if line.trim().is_empty() || is_fence(line) {
            most = most.saturating_add(1);
            cleared.push_str(line);
            continue;
        }
        let (number, rest) = split_number(line).filter(|(number, _)| (least..=most).contains(number))?;
        least = number.checked_add(1)?;
        most = least;
        numbered += 1;
        let gutter = &line[..line.len() - rest.len()];
        cleared.extend(gutter.chars().map(|_| ' ').chain(rest.chars()));
    }
    (numbered > 1).then_some(cleared)
}

/// `12`, `12:`, `12.`, `12 |` and the like, and what follows.
fn split_number(line: &str) -> Option<(u32, &str)> {
    let line = line.trim_start();
    let (digits, rest) = line.split_at(line.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(line.len()));
    let after_mark = rest.trim_start_matches(' ').strip_prefix([':', '.', '|', '│', '→']);
    let after_space = (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some(rest);
    Some((digits.parse().ok()?, after_mark.or(after_space)?))
}
