//! Tells which keyword a misspelt word was meant to be.

/// The keyword that `word` is one slip of the fingers away from, or two if it is long. The first letter must be right,
/// which keeps `dump` apart from `jump`. A keyword that is spelt right is no slip.
pub(crate) fn meant<'a>(word: &str, keywords: &[&'a str]) -> Option<&'a str> {
    if keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)) {
        return None;
    }
    keywords.iter().copied().find(|keyword| {
        let slips = if keyword.len() > 6 { 2 } else { 1 };
        word.len().abs_diff(keyword.len()) <= slips
            && word.get(..1).is_some_and(|initial| initial.eq_ignore_ascii_case(&keyword[..1]))
            && strsim::osa_distance(&word.to_ascii_lowercase(), keyword) <= slips
    })
}
