//! One basic block for the scheduler, as text close to ir3 assembly or as JSON.

mod expand;
mod json;
mod text;

use regscope_schedule::{Block, Graph, Id};

use crate::{Diagnostic, Document, Syntax};

/// How an instruction was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// Unique within the block.
    pub name: String,
    pub operation: String,
    /// The constants and immediates among its sources, in order.
    pub literals: Vec<String>,
    pub line: Option<u32>,
}

/// A block that is fit to schedule.
#[derive(Clone, Debug)]
pub struct NamedBlock {
    pub block: Block,
    pub graph: Graph,
    /// One for each id of the graph.
    pub labels: Vec<Label>,
}

impl NamedBlock {
    /// A repeated address write is named after the one that it repeats: `%i.mova'`, then `%i.mova'2`.
    pub fn new(block: Block, graph: Graph, mut labels: Vec<Label>) -> Self {
        let mut repeated = vec![0; labels.len()];
        for write in &graph.repeats {
            repeated[write.index()] += 1;
            let mut label = labels[write.index()].clone();
            label.name +=
                &if repeated[write.index()] == 1 { "'".into() } else { format!("'{}", repeated[write.index()]) };
            labels.push(label);
        }
        Self { block, graph, labels }
    }

    pub fn name(&self, id: Id) -> &str {
        &self.labels[id.index()].name
    }
}

pub fn read(document: &Document) -> Result<NamedBlock, Diagnostic> {
    match document.syntax {
        Syntax::Json(_) => json::read(document),
        Syntax::Text | Syntax::Foreign | Syntax::Compiled(_) => expand::expand(&text::parse(document)?),
    }
}

const KNOWN_OPERATIONS: &str = "an ir3 operation, such as mov, add.f, mul.f, mad.f32, rsq, sam or kill";
