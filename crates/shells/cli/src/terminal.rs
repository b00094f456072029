//! Text for a terminal. Names come from the input, so control characters in them must not reach it.

pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n' && letter != '\t', "\u{fffd}")
}

/// JSON must escape the control characters below a space, but may hold the others as they are.
pub fn printable_json(json: String) -> String {
    if !json.contains(char::is_control) {
        return json;
    }
    let escaped = |letter: char| format!("\\u{:04x}", u32::from(letter));
    json.chars().map(|letter| if letter.is_control() { escaped(letter) } else { letter.into() }).collect()
}

pub fn complain(message: &str) {
    eprintln!("regscope: {}", printable(message));
}
