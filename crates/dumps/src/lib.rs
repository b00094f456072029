//! Reads what compilers print. Each has one entry in [`READERS`], and nothing outside this crate names any of them.
//!
//! A text is recognized by one of its lines and cut into [`Function`]s. Each of those is read into a [`Dump`]: a
//! program that can be allocated again, the [`Allocation`] that the compiler made, and what had to be assumed.

mod allocation;
mod liveness;
mod midgard;
mod webs;

pub use allocation::{Allocation, Annotation, Lanes, Statistics, Traffic};
pub use liveness::Live;
use regscope_ir::{Program, Target};
use regscope_scene::SourcePlace;

pub static READERS: [Reader; TABLE.len()] = TABLE;

const TABLE: [Reader; 1] = [midgard::READER];

/// The part of the table that tells what an input is. Code that names only this links no reader.
pub static FORMATS: [Format; TABLE.len()] = {
    let (mut formats, mut index) = ([TABLE[0].format; TABLE.len()], 0);
    while index < TABLE.len() {
        formats[index] = TABLE[index].format;
        index += 1;
    }
    formats
};

#[derive(Clone, Copy)]
pub struct Format {
    /// Tells the entries apart.
    pub name: &'static str,
    /// How a list of what Regscope reads puts it.
    pub description: &'static str,
    /// Whether a line gives the format away.
    pub recognizes: fn(&str) -> bool,
    /// The functions of a text that has such a line. There is at least one.
    pub cut: fn(&str) -> Vec<Function>,
}

#[derive(Clone, Copy)]
pub struct Reader {
    pub format: Format,
    /// Why a function that has no [`Dump::program`] cannot be allocated again.
    pub lacks_program: &'static str,
    pub read: fn(Source) -> Result<Dump, Unreadable>,
}

impl Reader {
    pub fn named(name: &str) -> Option<&'static Self> {
        READERS.iter().find(|reader| reader.format.name == name)
    }
}

/// A function or a stage of a shader, as text that can be read alone.
pub struct Function {
    pub id: Option<String>,
    pub text: String,
    /// The line of the file on which `text` starts, from 1.
    pub first_line: u32,
}

/// What a reader is given.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// That of one [`Function`].
    pub text: &'a str,
    pub first_line: u32,
    /// The target to make the program for, in place of the compiler's own.
    pub target: Option<&'static Target>,
    /// A listing of more instructions or blocks than this is [`Unreadable::TooLong`].
    pub most_instructions: usize,
}

/// One function. It has a program, or the compiler's allocation, or both. Instructions have the lines of the file.
pub struct Dump {
    /// As a sentence names it.
    pub compiler: &'static str,
    /// Such as `fragment`, if the text says.
    pub stage: Option<&'static str>,
    pub program: Option<Program>,
    pub allocation: Option<Allocation>,
    /// A sentence for each kind of thing that the text left open.
    pub assumptions: Vec<String>,
}

#[derive(Debug)]
pub enum Unreadable {
    /// The message starts in lower case, says what was expected, and has no full stop.
    Malformed {
        message: String,
        place: SourcePlace,
    },
    TooLong {
        line: u32,
    },
}

impl Unreadable {
    fn at_line(line: u32, message: impl Into<String>) -> Self {
        Self::Malformed { message: message.into(), place: SourcePlace { line, column: 1, length: 0 } }
    }
}
