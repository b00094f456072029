//! The syntax of the text form. Names are resolved afterwards, so a value may be used above its definition.

use regscope_schedule::{Kind, Operation, ShaderStage};

use super::KNOWN_OPERATIONS;
use crate::{Cursor, Diagnostic, Document, Token, limits};

const MOST_SLOTS: usize = 244;
const OPERAND: &str = "a value such as %a, a constant such as c4 or c[%i + 4], or a number (`#` starts a comment)";

/// `%t`, or one of its components, `%t.y`.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub name: Token<'a>,
    pub component: Option<u8>,
}

pub(super) enum Operand<'a> {
    Value(Reference<'a>),
    Literal(Token<'a>),
    Relative(Reference<'a>, i32),
    /// Scalars in brackets, which need consecutive registers.
    Vector(Vec<Operand<'a>>),
}

pub(super) struct Statement<'a> {
    pub result: Option<Token<'a>>,
    pub operation: Token<'a>,
    pub kind: Kind,
    /// The components named after the result; 0 if there are none.
    pub mask: u16,
    pub half: bool,
    pub operands: Vec<Operand<'a>>,
    pub after: Vec<Token<'a>>,
}

#[derive(Default)]
pub(super) struct Source<'a> {
    pub stage: ShaderStage,
    pub half_outputs: bool,
    pub statements: Vec<Statement<'a>>,
    /// The statement that defines the input in each slot.
    pub slots: Vec<Option<usize>>,
    /// Each with its `output` keyword.
    pub outputs: Vec<(Token<'a>, Operand<'a>)>,
}

pub(super) fn parse(document: &Document) -> Result<Source<'_>, Diagnostic> {
    let mut source = Source::default();
    for mut line in document.lines() {
        source.line(&mut line)?;
        line.finish()?;
        limits::INSTRUCTIONS.check(source.statements.len()).map_err(|why| why.at_line(line.line_number()))?;
    }
    if source.outputs.is_empty() && source.statements.iter().all(|statement| statement.kind != Kind::Flow) {
        let message = "nothing would be scheduled, as the block has no output; add a line such as `output %a`";
        return Err(Diagnostic::new(message)
            .at_line(document.lines().last().map_or(document.first_line, |line| line.line_number())));
    }
    Ok(source)
}

impl<'a> Source<'a> {
    fn line(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        let keyword = line.peek();
        if line.eat_any(&["input", "inputs"]) {
            for name in list(line, &mut |line| if line.eat("_") { Ok(None) } else { name(line).map(Some) })? {
                self.input(keyword, name, self.slots.len(), false)?;
            }
        } else if line.eat_any(&["output", "outputs"]) {
            self.outputs.extend(list(line, &mut scalar)?.into_iter().map(|output| (keyword, output)));
        } else if !self.settings(line) {
            self.instruction(line)?;
        }
        Ok(())
    }

    /// Reads as much as there is of `fragment shader, half outputs`.
    fn settings(&mut self, line: &mut Cursor) -> bool {
        let length = line.rest().len();
        loop {
            if line.eat("vertex") {
                self.stage = ShaderStage::Vertex;
            } else if line.eat("fragment") {
                self.stage = ShaderStage::Fragment;
            } else if line.eat("half") {
                self.half_outputs = true;
                line.eat("outputs");
            } else if !line.eat("shader") {
                return line.rest().len() < length;
            }
            line.eat(",");
        }
    }

    fn input(
        &mut self,
        keyword: Token<'a>,
        name: Option<Token<'a>>,
        slot: usize,
        half: bool,
    ) -> Result<(), Diagnostic> {
        let place = name.unwrap_or(keyword);
        if slot >= MOST_SLOTS {
            return Err(place.error("there are only 244 input slots, numbered from 0"));
        }
        self.slots.resize(self.slots.len().max(slot + 1), None);
        if name.is_some() {
            if self.slots[slot].replace(self.statements.len()).is_some() {
                return Err(place.error(format!("input slot {slot} is taken")));
            }
            self.statements.push(Statement {
                result: name,
                operation: keyword,
                kind: Kind::Input,
                mask: 0,
                half,
                operands: Vec::new(),
                after: Vec::new(),
            });
        }
        Ok(())
    }

    fn instruction(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        let result = if line.rest().starts_with('%') { Some(name(line)?) } else { None };
        let (mut mask, mut half) = (0, false);
        if result.is_some() {
            mask = if line.eat(".") { components(line, 4)? } else { 0 };
            half = line.eat(":") && line.expect("half").map(|()| true)?;
            line.expect("=")?;
        }
        let operation = line.take_while(|letter| letter.is_alphanumeric() || letter == '.' || letter == '_');
        let known = look_up(&operation.text.to_ascii_lowercase()).ok_or_else(|| match result {
            _ if operation.text.is_empty() => line.unexpected("an operation"),
            None => operation.unexpected("`%name = operation …`, `input`, `output` or `kill`"),
            Some(_) => operation.unexpected(KNOWN_OPERATIONS),
        })?;
        let kind = known.kind;
        match (kind, result) {
            (Kind::Fanout { .. }, _) => {
                return Err(operation.error("write a texture's component as %t.x where it is read"));
            }
            (Kind::Deref { .. }, _) => {
                return Err(operation.error("write a relative constant as c[%i + 4] where it is read"));
            }
            (Kind::Fanin, _) => return Err(operation.error("write a vector as (%u, %v) where it is read")),
            (_, Some(name)) if mask != 0 && kind != Kind::Texture => {
                return Err(name.error("only a texture result has components"));
            }
            (Kind::Input, Some(_)) => {
                let slot = if line.is_at_end() { self.slots.len() } else { line.number("a slot number")? as usize };
                return self.input(operation, result, slot, half);
            }
            (Kind::Flow, _) | (_, Some(_)) => {}
            (_, None) => {
                return Err(operation.error(format!("give the result a name, as in `%a = {} …`", operation.text)));
            }
        }
        let mut operands =
            if line.is_at_end() || line.peek().is("after") { Vec::new() } else { list(line, &mut operand)? };
        let (fewest, most) = (usize::from(known.fewest_sources), usize::from(known.most_sources));
        if most != usize::from(u8::MAX) {
            if !(fewest..=most).contains(&operands.len()) {
                let wanted = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
                let plural = if most == 1 { "" } else { "s" };
                return Err(operation.error(format!(
                    "{} takes {wanted} source{plural}, not {}",
                    operation.text,
                    operands.len()
                )));
            }
            if kind == Kind::Texture
                && operands.len() > 1
                && !operands.iter().any(|operand| matches!(operand, Operand::Vector(_)))
            {
                operands = vec![Operand::Vector(operands)];
            }
        }
        let after = if line.eat("after") { list(line, &mut name)? } else { Vec::new() };
        self.statements.push(Statement { result, operation, kind, mask, half, operands, after });
        Ok(())
    }
}

/// An ir3 operation, or any name after `alu.`, `sfu.`, `tex.` or `flow.`, which takes any number of sources.
fn look_up(name: &str) -> Option<Operation> {
    let like = match name.split('.').next()? {
        "alu" => "mov",
        "sfu" => "rcp",
        "tex" => "sam",
        "flow" => "kill",
        _ => return Operation::named(name),
    };
    Some(Operation { fewest_sources: 0, most_sources: u8::MAX, ..Operation::named(like)? })
}

fn list<'a, Item>(
    line: &mut Cursor<'a>,
    item: &mut dyn FnMut(&mut Cursor<'a>) -> Result<Item, Diagnostic>,
) -> Result<Vec<Item>, Diagnostic> {
    let mut items = Vec::new();
    line.each_listed(&mut |line| {
        limits::INSTRUCTIONS.check(items.len()).map_err(|why| why.at_line(line.line_number()))?;
        item(line).map(|item| items.push(item))
    })?;
    Ok(items)
}

fn name<'a>(line: &mut Cursor<'a>) -> Result<Token<'a>, Diagnostic> {
    const WHAT: &str = "a name that starts with %";
    if line.rest().starts_with('%') { line.word(WHAT) } else { Err(line.unexpected(WHAT)) }
}

fn components(line: &mut Cursor, most: usize) -> Result<u16, Diagnostic> {
    let what = if most == 1 { "a component: x, y, z or w" } else { "components, such as xy or xyzw" };
    let word = line.word(what)?;
    let mask =
        word.text.chars().try_fold(0, |mask, letter| Some(mask | 1 << "xyzw".find(letter.to_ascii_lowercase())?));
    mask.filter(|_| word.text.len() <= most).ok_or_else(|| word.unexpected(what))
}

fn reference<'a>(line: &mut Cursor<'a>) -> Result<Reference<'a>, Diagnostic> {
    let name = name(line)?;
    let component = if line.eat(".") { Some(components(line, 1)?.trailing_zeros() as u8) } else { None };
    Ok(Reference { name, component })
}

fn operand<'a>(line: &mut Cursor<'a>) -> Result<Operand<'a>, Diagnostic> {
    if !line.eat("(") {
        return scalar(line);
    }
    let members = list(line, &mut scalar)?;
    line.expect(")").map(|()| Operand::Vector(members))
}

fn scalar<'a>(line: &mut Cursor<'a>) -> Result<Operand<'a>, Diagnostic> {
    if line.rest().starts_with('%') {
        return reference(line).map(Operand::Value);
    }
    if line.eat("c") {
        line.expect("[")?;
        let index = reference(line)?;
        let sign = if line.eat("-") { -1 } else { i32::from(line.eat("+")) };
        let place = line.peek();
        let offset = if sign == 0 { 0 } else { line.number("an offset")? };
        let offset = i32::try_from(offset).map_err(|_| place.error("this number is too large"))?;
        return line.expect("]").map(|()| Operand::Relative(index, sign * offset));
    }
    let start = *line;
    let token = line.take_while(|letter| letter.is_ascii_alphanumeric() || ".-+".contains(letter));
    if is_literal(&token.text.to_ascii_lowercase()) {
        Ok(Operand::Literal(token))
    } else {
        Err(start.unexpected(OPERAND))
    }
}

/// `c12`, `c3.y`, `2`, `-0.5`, `1e-3` or `0xff`.
fn is_literal(text: &str) -> bool {
    let digits = |text: &str, radix| !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix));
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if let Some(constant) = unsigned.strip_prefix('c') {
        let (index, component) = constant.split_once('.').unwrap_or((constant, "x"));
        return digits(index, 10) && ["x", "y", "z", "w"].contains(&component);
    }
    let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
    let is_decimal =
        digits(&mantissa.replacen('.', "", 1), 10) && digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent), 10);
    is_decimal || unsigned.strip_prefix("0x").is_some_and(|hex| digits(hex, 16))
}
