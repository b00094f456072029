//! Scripts for the bank allocator: the text form, JSON, and nGEN's own dumps, alone or inside a log.

mod dump;
mod hardware;
mod json;
mod phrases;
mod text;

pub(crate) use dump::recognizes;
pub use hardware::target_name;
pub use phrases::{instruction, place};
use regscope_banks::{MAX_REGISTERS, OpId, Script};

use crate::{Diagnostic, Document, Syntax};

regscope_trace::index_type!(
    /// A name that the script gives. Allocations made at different times may share one.
    pub Name
);

/// A script, with what the input said about it.
#[derive(Clone, Debug)]
pub struct Listing {
    pub script: Script,
    /// The line of each operation.
    pub lines: Vec<u32>,
    /// The name that each operation gives or releases.
    pub op_names: Vec<Option<Name>>,
    pub names: Vec<String>,
    /// What was read, but deserves a remark.
    pub remarks: Vec<Diagnostic>,
    pub is_json: bool,
}

impl Listing {
    /// A remark that points at an operation.
    pub fn at(&self, op: OpId, message: String) -> Diagnostic {
        let diagnostic = Diagnostic::new(message).at_line(self.lines[op.index()]);
        if self.is_json { diagnostic.at_path(format!("ops[{}]", op.0)) } else { diagnostic }
    }
}

/// Reads a script. `target` and `registers` replace the hardware and the starting register count that it gives.
pub fn read(document: &Document, target: Option<&str>, registers: Option<u32>) -> Result<Listing, Diagnostic> {
    let hardware = hardware::of_target(target)?;
    let mut listing = match document.syntax {
        Syntax::Json(_) => json::read(document, hardware)?,
        Syntax::Text | Syntax::Foreign | Syntax::Compiled(_) => text::read(document, hardware)?,
    };
    if let Some(count) = registers {
        listing.script.register_count = register_count(count).map_err(Diagnostic::new)?;
    }
    Ok(listing)
}

fn register_count(count: u32) -> Result<u32, String> {
    if count <= MAX_REGISTERS {
        Ok(count)
    } else {
        Err(format!("the allocator has room for 256 registers, not {count}"))
    }
}
