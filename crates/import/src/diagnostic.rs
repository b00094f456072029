use std::fmt;

use regscope_scene::{Action, Refusal, SourcePlace};

const INTERNAL: &str = "internal error";

/// Why an input was refused, and where. Messages start in lower case, say what was expected, and have no full stop.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    pub place: Option<SourcePlace>,
    /// Into a JSON input, such as `nodes.len[3]`.
    pub path: Option<String>,
    /// Buttons that the page offers with the message.
    pub remedies: Vec<(String, Action)>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, path: None, remedies: Vec::new() }
    }

    /// A result failed its check. That is our fault, and the result is never shown.
    pub fn internal(fault: impl fmt::Display) -> Self {
        Self::new(format!("{INTERNAL}: the result failed its check ({fault}). Please report this input"))
    }

    pub fn is_internal(&self) -> bool {
        self.message.starts_with(INTERNAL)
    }

    pub(crate) fn because(self, cause: Option<String>) -> Self {
        match cause {
            Some(cause) => Self { message: format!("{}: {cause}", self.message), ..self },
            None => self,
        }
    }

    pub fn at(self, place: SourcePlace) -> Self {
        Self { place: Some(place), ..self }
    }

    /// Points at a whole line.
    pub fn at_line(self, line: u32) -> Self {
        self.at(SourcePlace { line, column: 1, length: 0 })
    }

    pub fn at_path(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some(SourcePlace { line, length: 0, .. }) => write!(f, "line {line}: ")?,
            Some(SourcePlace { line, column, .. }) => write!(f, "line {line}, column {column}: ")?,
            None => {}
        }
        if let Some(path) = &self.path {
            write!(f, "at {path}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { message: diagnostic.to_string(), place: diagnostic.place, remedies: diagnostic.remedies }
    }
}
