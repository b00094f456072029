//! The text form, in which dumps may stand among the operations; and logs, in which little else counts.

use std::sync::Arc;

use regscope_banks::{Hardware, Op, OpId, Script};
use rustc_hash::FxHashMap;

use super::dump::{Dump, Line};
use super::{Listing, Name, hardware, phrases, register_count};
use crate::cursor::numbered;
use crate::{Cursor, Diagnostic, Document, Syntax, spelling};

const DEFAULT_HARDWARE: Hardware = Hardware::Gen12LP;
const VERBS: [&str; 9] = ["allocate", "alloc", "try", "claim", "release", "registers", "count", "mad", "dpas"];

#[derive(Default)]
struct Builder<'a> {
    hardware: Option<Hardware>,
    register_count: Option<u32>,
    ops: Vec<Op>,
    lines: Vec<u32>,
    op_names: Vec<Option<Name>>,
    names: Vec<String>,
    /// The latest operation to give each name.
    givers: FxHashMap<&'a str, u32>,
    remarks: Vec<Diagnostic>,
}

pub(super) fn read(document: &Document, chosen: Option<Hardware>) -> Result<Listing, Diagnostic> {
    let is_log = document.syntax == Syntax::Foreign;
    let stated = document.lines().find_map(|line| stated_hardware(line, document)?.ok());
    let mut builder = Builder { hardware: chosen.or(stated), ..Builder::default() };
    let mut dump: Option<Dump> = None;
    // In a log, the lines since the last line of a dump.
    let mut tail = Vec::new();
    // A logger's prefix may hold a `#`, so dumps are looked for in whole lines.
    for (text, number) in document.text.lines().zip(document.first_line..) {
        let mut line = Cursor::new(text, number);
        if let Some(part) = Line::parse(text).filter(|_| is_log || !line.is_at_end() && !is_statement(&line)) {
            builder.dump_line(part, number, &mut dump)?;
            tail.clear();
            continue;
        } else if dump.as_ref().is_some_and(|dump| dump.is_continued_by(text)) {
            return Err(
                Diagnostic::new("this row of a dump holds something other than `.`, `x` and `/`").at_line(number)
            );
        } else if !is_log && number == document.first_line {
            let Some(heading) = document.lines().next().filter(|line| line.line_number() == number) else { continue };
            line = heading;
        }
        match stated_hardware(line, document) {
            _ if line.is_at_end() || line.rest().starts_with("//") => {}
            Some(Ok(hardware)) if Some(hardware) == stated => {}
            Some(Ok(_)) => return Err(line.peek().error("a line above names other hardware")),
            _ if is_log => tail.push(line),
            Some(Err(why)) => return Err(why),
            None => {
                builder.load(dump.take())?;
                builder.statement(line)?;
            }
        }
    }
    builder.load(dump)?;
    builder.go_on(&tail)?;

    let Builder { hardware, register_count, ops, lines, op_names, names, remarks, .. } = builder;
    let mut script = Script::new(hardware.unwrap_or(DEFAULT_HARDWARE), ops);
    script.register_count = register_count.unwrap_or(script.register_count);
    Ok(Listing { script, lines, op_names, names, remarks, is_json: false })
}

fn is_statement(line: &Cursor) -> bool {
    let word = line.peek();
    VERBS.iter().any(|verb| word.is(verb))
}

/// What a line such as `hardware XeHP` names. After the keyword `banks`, the name alone will do.
fn stated_hardware(mut line: Cursor, document: &Document) -> Option<Result<Hardware, Diagnostic>> {
    let is_heading = document.syntax == Syntax::Text && line.line_number() == document.first_line;
    if !(line.eat_any(&["hardware", "target", "hw"]) || is_heading && !is_statement(&line)) {
        return None;
    }
    line.eat(":");
    let name = line.take(line.rest().len());
    Some(hardware::named(name.text).ok_or_else(|| name.unexpected(hardware::GENERATIONS)))
}

impl<'a> Builder<'a> {
    fn push(&mut self, op: Op, line: u32, name: Option<Name>) {
        self.ops.push(op);
        self.lines.push(line);
        self.op_names.push(name);
    }

    fn dump_line(&mut self, part: Line<'a>, number: u32, open: &mut Option<Dump<'a>>) -> Result<(), Diagnostic> {
        match (part, open.as_mut()) {
            (Line::Flags(flags), _) => self.load(open.replace(Dump::new(flags, number)?))?,
            (Line::Row { first, symbols }, Some(dump)) => dump.add_row(first, symbols, number)?,
            (Line::Dwords { reg, symbols }, Some(dump)) => dump.add_dwords(reg, symbols, number),
            (Line::Inconsistent(reg), _) => {
                let message = format!(
                    "nGEN's two bitmaps disagreed about r{reg}, as they do after a register count that is not a multiple of 8; the dwords are taken as the truth"
                );
                self.remarks.push(Diagnostic::new(message).at_line(number));
            }
            (_, None) => {
                let message = "this line of a dump has no `Flag registers:` line above it";
                return Err(Diagnostic::new(message).at_line(number));
            }
        }
        Ok(())
    }

    fn load(&mut self, dump: Option<Dump>) -> Result<(), Diagnostic> {
        let Some(dump) = dump else { return Ok(()) };
        let hardware = *self.hardware.insert(self.hardware.map_or_else(|| dump.hardware(), Ok)?);
        let state = dump.state(hardware)?;
        if self.ops.is_empty() {
            self.register_count = Some(state.register_count());
        }
        self.push(Op::Load(Arc::new(state)), dump.line, None);
        Ok(())
    }

    /// Runs the operations typed under a log: the lines from the first that reads as one, provided that the text ends in
    /// something like one. A log's own lines may look like operations too, so each that is passed over gets a remark.
    fn go_on(&mut self, tail: &[Cursor<'a>]) -> Result<(), Diagnostic> {
        let hardware = self.hardware;
        let trial = |line| Builder { hardware, ..Builder::default() }.statement(line);
        let is_like_statement =
            |line: &Cursor| is_statement(line) || spelling::meant(line.peek().text, &VERBS).is_some();
        let first = tail.iter().position(|&line| is_statement(&line) && trial(line).is_ok());
        let first = first.filter(|_| tail.last().is_some_and(is_like_statement));
        let (log, typed) = tail.split_at(first.unwrap_or(tail.len()));
        for &line in log.iter().filter(|line| is_like_statement(line)) {
            let why = trial(line).err().unwrap_or_else(|| line.peek().error("the last line is no operation"));
            let message = format!("this line is passed over as log text: {}", why.message);
            self.remarks.push(Diagnostic { message, ..why });
        }
        typed.iter().try_for_each(|&line| self.statement(line)).map_err(|why| {
            let (message, first) = (&why.message, typed[0].line_number());
            Diagnostic {
                message: format!("{message}. Operations start on line {first}; put `#` before a line of the log"),
                ..why
            }
        })
    }

    fn statement(&mut self, mut line: Cursor<'a>) -> Result<(), Diagnostic> {
        let (hardware, number) = (*self.hardware.get_or_insert(DEFAULT_HARDWARE), line.line_number());
        let attempt = line.eat("try");
        if line.eat_any(&["allocate", "alloc"]) || attempt {
            let name = if line.peek().number().is_some() { None } else { Some(self.give_name(&mut line)?) };
            line.eat_any(&[":", "=", "as"]);
            self.push(phrases::allocation(&mut line, hardware, attempt)?, number, name);
        } else if line.eat("claim") {
            let place = phrases::place(&mut line, hardware)?;
            let name = if line.eat("as") { Some(self.give_name(&mut line)?) } else { None };
            self.push(Op::Claim(place), number, name);
        } else if line.eat("release") {
            self.release(&mut line, hardware)?;
            while line.eat(",") | line.eat("and") {
                self.release(&mut line, hardware)?;
            }
        } else if line.eat("registers") {
            let at = line.peek();
            let count = register_count(line.number("a register count")?).map_err(|why| at.error(why))?;
            if self.ops.is_empty() {
                self.register_count = Some(count);
            } else {
                self.push(Op::SetRegisterCount(count), number, None);
            }
        } else if line.eat("count") {
            self.push(Op::CountAllocated, number, None);
        } else if is_statement(&line) {
            let instruction = phrases::instruction(&mut line, &self.ops, &|name| self.giver(name))?;
            self.push(Op::Instruction(Box::new(instruction)), number, None);
        } else {
            return Err(line.unexpected("allocate, try, claim, release, registers, count, mad, dpas or hardware"));
        }
        line.finish()
    }

    fn release(&mut self, line: &mut Cursor, hardware: Hardware) -> Result<(), Diagnostic> {
        if phrases::at_place(line) {
            self.push(Op::Release(phrases::place(line, hardware)?), line.line_number(), None);
        } else {
            let word = line.word("a name, or a place such as r4-r7")?;
            let giver = self.giver(word.text).ok_or_else(|| phrases::unknown_name(word))?;
            self.push(Op::ReleaseResult(giver), word.line, self.op_names[giver.index()]);
        }
        Ok(())
    }

    fn giver(&self, name: &str) -> Option<OpId> {
        self.givers.get(name).copied().map(OpId)
    }

    /// Reads a name, which from here on stands for the operation that is pushed next.
    fn give_name(&mut self, line: &mut Cursor<'a>) -> Result<Name, Diagnostic> {
        let word = line.word("a name")?;
        if numbered(word.text, 'r').is_some() {
            return Err(
                word.error(format!("`{0}` is a register and cannot be a name; `claim {0}` takes it", word.text))
            );
        }
        let earlier = self.givers.insert(word.text, self.ops.len() as u32);
        Ok(earlier.and_then(|op| self.op_names[op as usize]).unwrap_or_else(|| {
            self.names.push(word.text.into());
            Name::new(self.names.len() - 1)
        }))
    }
}
