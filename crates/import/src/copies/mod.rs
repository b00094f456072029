//! Parallel copies, physical and virtual, as text and as JSON.

mod edit;
mod json;
mod operand;
mod sequence;
mod text;

pub use edit::{print, with_copy, with_scratch};
pub use sequence::{physical_sequence, virtual_sequence};

use regscope_copies::{CopyId, physical, virtuals};
use regscope_scene::SourcePlace;

use crate::{Diagnostic, Document, Syntax};

/// Every cycle is priced against every spare, and one for each register file is all that can help.
const MOST_SPARES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Physical(physical::Problem),
    Virtual(virtuals::Problem),
}

impl Problem {
    pub fn copy_count(&self) -> usize {
        match self {
            Self::Physical(problem) => problem.copies.len(),
            Self::Virtual(problem) => problem.copies.len() + problem.flag_copies.len(),
        }
    }

    /// One copy as the text form spells it.
    pub fn copy_text(&self, id: CopyId) -> String {
        match self {
            Self::Physical(problem) => problem.copies[id.index()].to_string(),
            Self::Virtual(problem) => problem.display_copy(id),
        }
    }
}

/// A problem, and where its copies were written.
#[derive(Clone, Debug)]
pub struct Input {
    pub problem: Problem,
    /// Of each copy's destination. JSON has paths instead.
    places: Vec<SourcePlace>,
}

impl Input {
    pub fn line(&self, id: CopyId) -> Option<u32> {
        self.places.get(id.index()).map(|place| place.line)
    }

    /// A refusal that points at one copy.
    pub fn blame(&self, id: CopyId, message: String) -> Diagnostic {
        let diagnostic = Diagnostic::new(message);
        match (self.places.get(id.index()), &self.problem) {
            (Some(&place), _) => diagnostic.at(place),
            (None, Problem::Virtual(problem)) if id.index() >= problem.copies.len() => {
                diagnostic.at_path(format!("flag_copies[{}]", id.index() - problem.copies.len()))
            }
            (None, _) => diagnostic.at_path(format!("copies[{}]", id.0)),
        }
    }
}

pub fn read(document: &Document) -> Result<Input, Diagnostic> {
    let problem = match document.syntax {
        Syntax::Json("copies") => Problem::Physical(json::physical(document)?),
        Syntax::Json(_) => Problem::Virtual(json::virtuals(document)?),
        Syntax::Text | Syntax::Foreign | Syntax::Compiled(_) => return text::read(document),
    };
    Ok(Input { problem, places: Vec::new() })
}
