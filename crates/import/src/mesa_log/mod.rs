//! What Mesa's Midgard compiler prints under `MIDGARD_MESA_DEBUG=shaders`.
//!
//! A log is split into stages. The MIR before allocation becomes a program, once the operands that its text leaves out
//! have been put back. The MIR after allocation is kept as it stands, to show what Mesa did.

mod allocated;
mod assumptions;
mod disassembly;
mod hidden;
mod instruction;
mod landmarks;
mod lanes;
mod listing;
mod nir;
mod nodes;
mod recover;
mod split;
mod statistics;
mod traffic;

pub use allocated::{Allocated, Block, Line, WORK_REGISTERS};
use regscope_ir::{MIDGARD, Program, Target};
use regscope_scene::Lab;
pub(crate) use split::stages;
pub use statistics::Statistics;
pub use traffic::Traffic;

use self::assumptions::{Assumption, Assumptions};
use self::listing::{Form, Listing};
use crate::{Diagnostic, Document, Syntax};

/// One shader of a log. It has a program, or Mesa's allocation, or both.
pub struct Stage {
    /// Such as `fragment`, if the log says.
    pub kind: Option<&'static str>,
    /// In the text form. Each instruction ends in `@` and its line of the log.
    pub program: Option<String>,
    pub allocated: Option<Allocated>,
    /// A sentence for each kind of thing that the text left open.
    pub assumptions: Vec<String>,
}

pub fn is_stage(document: &Document) -> bool {
    document.lab == Lab::Program && document.syntax == Syntax::Foreign && document.shader.is_none()
}

/// Reads a stage, with its program made for `target`, or else for Midgard.
pub fn read(document: &Document, target: Option<&'static Target>) -> Result<Stage, Diagnostic> {
    let mut assumptions = Assumptions::default();
    let (mut program, mut allocated) = (None, None);
    let listings = listing::read(document)?;
    let last = |wanted: bool| listings.iter().rfind(|listing| (listing.form == Form::Allocated) == wanted);
    if let Some(listing) = last(false) {
        let mut listing: Listing = listing.clone();
        let nodes = hidden::restore(&mut listing, &document.text, &mut assumptions);
        program = Some(recover::text(&listing, &nodes, target.unwrap_or(&MIDGARD), &mut assumptions));
    }
    if let Some(listing) = last(true) {
        allocated = Some(Allocated::new(listing, document.text.lines().find_map(Statistics::read), &mut assumptions));
    }
    if let Some(listing) = listings.iter().find(|listing| listing.has_lost_bundles) {
        assumptions.note(Assumption::Bundles, listing.instructions[0].line);
    }
    Ok(Stage {
        kind: document.text.lines().find_map(landmarks::stage_header),
        program,
        allocated,
        assumptions: assumptions.sentences(),
    })
}

/// A stage's program. Its instructions have the line numbers of the log.
pub(crate) fn program(document: &Document, target: Option<&'static Target>) -> Result<Program, Diagnostic> {
    let missing = || {
        let why = "this stage has only the MIR after allocation; a program needs the MIR that Mesa prints above it";
        Diagnostic::new(why).at_line(document.first_line)
    };
    let text = read(document, target)?.program.ok_or_else(missing)?;
    let recovered = Document::new(Lab::Program, Syntax::Text, text);
    let mut program = crate::program::read(&recovered, target).map_err(|why| {
        let line = why.place.and_then(|place| recovered.text.lines().nth(place.line as usize - 1));
        let origin = line.and_then(|line| line.rsplit_once(" @")?.1.parse().ok());
        why.at_line(origin.unwrap_or(document.first_line))
    })?;
    for instr in &mut program.instrs {
        instr.line = instr.source_line.take().unwrap_or(0);
    }
    Ok(program)
}
