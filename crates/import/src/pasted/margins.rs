//! The lines around an input that are no part of it: a title, a Markdown fence, and the sentences after the fence.

use std::collections::BTreeMap;

/// The lines that were set aside, by their numbers. An edit puts them back, so that nothing the user wrote is lost.
#[derive(Clone, Debug, Default)]
pub struct Margins(BTreeMap<u32, String>);

impl Margins {
    /// Empties the lines of `text` for which `is_margin` holds, given each line and its number.
    pub(crate) fn set_aside(&mut self, text: &mut String, mut is_margin: impl FnMut(&str, u32) -> bool) {
        let mut kept = String::with_capacity(text.len());
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let content = line.trim_end_matches(['\r', '\n']);
            if !content.is_empty() && is_margin(content, number) {
                self.0.insert(number, content.into());
                kept.push_str(&line[content.len()..]);
            } else {
                kept.push_str(line);
            }
        }
        *text = kept;
    }

    /// Sets fences aside, and the sentences that follow a closing one. Any other line there may have been typed as more
    /// input, so it stays, to be read or refused.
    pub(crate) fn set_fences_aside(&mut self, text: &mut String) {
        if text.contains("```") || text.contains("~~~") {
            let mut fences = 0;
            self.set_aside(text, |line, _| {
                fences += u32::from(is_fence(line));
                is_fence(line) || fences > 0 && fences % 2 == 0 && is_sentence(line)
            });
        }
    }

    pub(crate) fn line(&self, number: u32) -> Option<&str> {
        self.0.get(&number).map(String::as_str)
    }
}

/// Three backticks or tildes, with at most a language's name after them.
pub(crate) fn is_fence(line: &str) -> bool {
    let line = line.trim();
    let language = line.trim_start_matches(['`', '~']);
    line.len() - language.len() >= 3 && language.trim_start().chars().all(|letter| letter.is_alphanumeric())
}

/// Whether a line reads as words for people, or as their underlining, and not as a statement of a text form.
pub(crate) fn is_prose(line: &str) -> bool {
    let is_capitalized = line.starts_with(char::is_uppercase) && line.contains(char::is_lowercase);
    is_capitalized && !line.contains(['%', '=', '<', ';', '{']) || !line.contains(char::is_alphanumeric)
}

pub(crate) fn is_sentence(line: &str) -> bool {
    let line = line.trim();
    line.starts_with(char::is_uppercase)
        && line.ends_with(['.', '?', '!', ':'])
        && !line.contains('#')
        && !crate::banks::recognizes(line)
}
