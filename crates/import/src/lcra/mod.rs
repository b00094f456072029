//! LCRA problems: the text form, JSON and DIMACS graphs.

mod dimacs;
mod json;
mod notation;
mod print;
mod text;
mod what_if;

pub(crate) use dimacs::recognizes;
pub use notation::{mask_name, position_name, read_position};
pub use print::print;
use regscope_lcra::{NodeId, Problem};

use crate::{Diagnostic, Document, Syntax};

/// A problem with what its author called the nodes.
#[derive(Clone, Debug)]
pub struct NamedProblem {
    pub problem: Problem,
    /// One for each node, all different.
    pub names: Vec<String>,
    /// The line that declares each node. Empty when the input has no such lines.
    pub lines: Vec<u32>,
}

impl NamedProblem {
    pub fn name(&self, node: NodeId) -> &str {
        &self.names[node.index()]
    }
}

pub fn read(document: &Document) -> Result<NamedProblem, Diagnostic> {
    match document.syntax {
        Syntax::Text => text::read(document),
        Syntax::Json(_) => json::read(document),
        Syntax::Foreign | Syntax::Compiled(_) => dimacs::read(document),
    }
}
