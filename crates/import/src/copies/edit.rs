//! Writing the text form, and changing it as a drag or a fix asks.

use std::fmt::Write;
use std::ops::Range;

use regscope_copies::CopyId;
use regscope_copies::physical::{self, Reg, Scratch};
use regscope_copies::virtuals::{Element, Register};

use super::text::default_register;
use super::{Input, Problem};
use crate::{Cursor, Document, Syntax};

/// The problem in the text form.
pub fn print(problem: &Problem) -> String {
    heading(problem) + &copy_lines(problem, (0..problem.copy_count()).map(CopyId::new))
}

fn copy_lines(problem: &Problem, ids: impl Iterator<Item = CopyId>) -> String {
    ids.map(|id| problem.copy_text(id) + "\n").collect()
}

fn heading(problem: &Problem) -> String {
    let problem = match problem {
        Problem::Physical(problem) => return format!("copies\n{}", scratch_lines(&problem.scratch)),
        Problem::Virtual(problem) => problem,
    };
    let mut text = format!("copies\nsimd {}\n", problem.simd);
    for (index, &register) in problem.registers.iter().enumerate() {
        // The last register is always named, since temporaries are numbered after it.
        if register != default_register(Element::U32, problem.simd) || index + 1 == problem.registers.len() {
            let Register { element, size, alignment, lanes, spillable } = register;
            let mark = if spillable { "" } else { " unspillable" };
            let _ = writeln!(text, "v{index}: {} lanes {lanes} size {size} align {alignment}{mark}", element.name);
        }
    }
    text
}

/// Only two scratch GPRs are ever used, so no more are written.
fn scratch_lines(scratch: &Scratch) -> String {
    let line = |keyword: &str, regs: &mut dyn Iterator<Item = Reg>| {
        let names: Vec<_> = regs.map(|reg| reg.to_string()).collect();
        if names.is_empty() { String::new() } else { format!("{keyword} {}\n", names.join(", ")) }
    };
    line("scratch", &mut scratch.gprs.clone().take(2).map(Reg::gpr))
        + &line("spare", &mut scratch.spares.iter().copied())
}

/// The input with the lines of `added` in place of the copy `removed`, or at the end.
pub fn with_copy(document: &Document, input: &Input, removed: Option<CopyId>, added: &str) -> String {
    let problem = &input.problem;
    let kept = || (0..problem.copy_count()).map(CopyId::new).filter(|&id| Some(id) != removed);
    if document.syntax != Syntax::Text {
        return heading(problem) + &copy_lines(problem, kept()) + added;
    }
    let Some(edited) = removed.and_then(|id| input.line(id)) else { return rewritten(document, &[], added) };
    let code = copy_lines(problem, kept().filter(|&id| input.line(id) == Some(edited))) + added;
    rewritten(document, &[(edited, &code)], "")
}

/// A physical input with other scratch GPRs, and with more spares.
pub fn with_scratch(document: &Document, problem: &physical::Problem, gprs: Range<u32>, spares: &[Reg]) -> String {
    if document.syntax != Syntax::Text {
        let scratch = Scratch { gprs, spares: [&problem.scratch.spares, spares].concat() };
        return print(&Problem::Physical(physical::Problem { scratch, ..problem.clone() }));
    }
    let gprs = if gprs == problem.scratch.gprs { 0..0 } else { gprs };
    let replaced = document.lines().filter(|line| !gprs.is_empty() && line.peek().is("scratch"));
    let mut edits: Vec<_> = replaced.map(|line| (line.line_number(), "")).collect();
    let code = scratch_lines(&Scratch { gprs: gprs.clone(), spares: spares.into() });
    match edits.first_mut() {
        Some((_, first)) => *first = &code,
        None => return rewritten(document, &[], &code),
    }
    rewritten(document, &edits, "")
}

/// The user's whole text, with other code on the lines that `edits` names in order, and with `appended` after the input's
/// last line. Titles, fences, comments and indentation all stay.
fn rewritten(document: &Document, edits: &[(u32, &str)], appended: &str) -> String {
    let last_line = document.first_line + document.text.trim_end().lines().count() as u32 - 1;
    let mut text = String::new();
    for (line, number) in document.written_lines() {
        match edits.binary_search_by_key(&number, |&(edited, _)| edited) {
            Ok(edit) => text += &with_code(line, edits[edit].1, number == document.first_line),
            Err(_) => text.extend([line, "\n"]),
        }
        if number == last_line {
            text += appended;
        }
    }
    text
}

/// The lines of `code` in place of the code on `line`. Its comment goes with the last of them, or else stands alone.
fn with_code(line: &str, code: &str, has_keyword: bool) -> String {
    let old_code = line.split_once('#').map_or(line, |(code, _)| code).trim_end();
    let (indentation, comment) = (&line[..line.len() - line.trim_start().len()], &line[old_code.len()..]);
    let keyword = has_keyword.then(|| Cursor::new(line, 0).peek().text);
    let lines: Vec<_> = keyword.into_iter().chain(code.lines()).map(|code| format!("{indentation}{code}")).collect();
    match (lines.is_empty(), comment.trim_start()) {
        (true, "") => String::new(),
        (true, comment) => format!("{indentation}{comment}\n"),
        (false, _) => format!("{}{comment}\n", lines.join("\n")),
    }
}
