//! The text form. Each line is one statement, and a name is declared before it is used.

use regscope_lcra::{Class, ClassId, Interference, Mask, Node, NodeId, Problem, ProblemError};
use rustc_hash::FxHashMap;

use super::NamedProblem;
use super::notation::{read_mask, read_position, whole_mask};
use crate::{Cursor, Diagnostic, Document, Token, limits};

pub(super) const DEFAULT_WIDTH: u32 = 16;

/// Each with its length and its alignment.
pub(super) const SHAPES: [(&str, u32, u32); 9] = [
    ("scalar", 4, 4),
    ("vec2", 8, 4),
    ("vec3", 12, 4),
    ("vec4", 16, 4),
    ("half", 2, 2),
    ("half2", 4, 2),
    ("half3", 6, 2),
    ("half4", 8, 2),
    ("double", 8, 8),
];

#[derive(Default)]
struct Parser<'a> {
    width: Option<(u32, Token<'a>)>,
    classes: Vec<(Class, Token<'a>)>,
    disjoint: Vec<(ClassId, ClassId)>,
    nodes: Vec<Node>,
    names: Vec<Token<'a>>,
    ids: FxHashMap<&'a str, u32>,
    interference: Interference,
    has_partial_bounds: bool,
}

pub(super) fn read(document: &Document) -> Result<NamedProblem, Diagnostic> {
    let mut parser = Parser::default();
    for mut line in document.lines() {
        parser.statement(&mut line)?;
        line.finish()?;
    }
    if parser.classes.is_empty() {
        return Err(
            Diagnostic::new("say how many registers there are, as in `registers 4`").at_line(document.first_line)
        );
    }
    parser.finish()
}

impl<'a> Parser<'a> {
    fn width(&self) -> u32 {
        self.width.map_or(DEFAULT_WIDTH, |(bytes, _)| bytes)
    }

    fn statement(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        let mut rest = *line;
        let first = rest.word("a statement")?;
        // A node may be called `width` or `live`.
        if rest.rest().starts_with('.') || rest.peek().is("interferes") {
            return self.interferes(line);
        }
        *line = rest;
        match first.text.to_ascii_lowercase().as_str() {
            "width" => self.read_width(first, line),
            "registers" => {
                let size = line.number("a number of registers")?.saturating_mul(self.width());
                self.add_class(first, Class { name: "work".into(), start: 0, size })
            }
            "partial" => {
                self.has_partial_bounds = true;
                line.expect("bounds").map(drop)
            }
            "class" => self.read_class(line),
            "disjoint" => {
                let one = self.class(line)?;
                separator(line);
                self.disjoint.push((one, self.class(line)?));
                Ok(())
            }
            "node" | "nodes" => self.read_nodes(line),
            "live" => self.live_together(line),
            _ if self.ids.contains_key(first.text) => Err(line.unexpected("`interferes with`")),
            _ => {
                Err(first
                    .unexpected("`registers`, `class`, `node`, `live together`, `disjoint`, `width` or a node's name"))
            }
        }
    }

    fn read_width(&mut self, keyword: Token<'a>, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        if !self.classes.is_empty() || self.width.is_some() {
            return Err(keyword.error("give the width once, before any registers"));
        }
        let token = line.peek();
        self.width = Some((line.number("a number of bytes")?, token));
        line.eat_any(&["bytes", "byte"]);
        Ok(())
    }

    fn read_class(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        let name = line.word("the class's name")?;
        line.expect(":")?;
        let amount = line.number("a number of registers or bytes")?;
        let size = match () {
            _ if line.eat_any(&["registers", "register"]) => amount.saturating_mul(self.width()),
            _ if line.eat_any(&["bytes", "byte"]) => amount,
            _ => return Err(line.unexpected("`registers` or `bytes`")),
        };
        let after_the_last = self.classes.last().map_or(0, |(class, _)| class.start.saturating_add(class.size));
        let start = if line.eat("from") { read_position(line, self.width())? } else { after_the_last };
        self.add_class(name, Class { name: name.text.into(), start, size })
    }

    fn add_class(&mut self, token: Token<'a>, class: Class) -> Result<(), Diagnostic> {
        if let Some((_, earlier)) = self.classes.iter().find(|(earlier, _)| earlier.name == class.name) {
            return Err(token.error(format!("class `{}` is already declared on line {}", class.name, earlier.line)));
        }
        if self.classes.len() == Problem::MAX_CLASSES {
            return Err(token.error(ProblemError::TooManyClasses.to_string()));
        }
        self.classes.push((class, token));
        Ok(())
    }

    fn class(&self, line: &mut Cursor<'a>) -> Result<ClassId, Diagnostic> {
        let name = line.word("a class's name")?;
        let index = self.classes.iter().position(|(class, _)| class.name == name.text);
        index.map(ClassId::new).ok_or_else(|| name.error(format!("no class `{}` is declared above", name.text)))
    }

    fn read_nodes(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        loop {
            let name = line.word("a node's name")?;
            if let Some(earlier) = self.ids.insert(name.text, self.names.len() as u32) {
                let earlier = self.names[earlier as usize].line;
                return Err(name.error(format!("`{}` is already declared on line {earlier}", name.text)));
            }
            self.names.push(name);
            limits::NODES.check(self.names.len()).map_err(|why| why.at(name.place()))?;
            if !separator(line) {
                break;
            }
        }
        line.expect(":")?;
        let node = self.read_shape(line)?;
        self.nodes.resize(self.names.len(), node);
        Ok(())
    }

    fn read_shape(&self, line: &mut Cursor<'a>) -> Result<Node, Diagnostic> {
        let (len, align) = match SHAPES.iter().find(|(name, ..)| line.eat(name)) {
            Some(&(_, len, align)) => (len, align),
            None => {
                let len = line.number("a shape such as `scalar`, `vec3`, `half2` or `6 bytes`")?;
                if !line.eat("byte") {
                    line.expect("bytes")?;
                }
                (len, natural_align(len))
            }
        };
        let mut node = Node { class: ClassId(0), align, bound: self.width(), len, spill_cost: 0, forced: None };
        while !line.is_at_end() {
            line.eat(",");
            match () {
                _ if line.eat("in") => node.class = self.class(line)?,
                _ if line.eat("align") => node.align = line.number("an alignment in bytes")?,
                _ if line.eat("bound") => node.bound = line.number("a bound in bytes")?,
                _ if line.eat("at") => node.forced = Some(read_position(line, self.width())?),
                _ if line.eat("cost") => node.spill_cost = line.number("a cost")?.min(i32::MAX as u32) as i32,
                _ if line.eat("unspillable") => node.spill_cost = -1,
                _ => return Err(line.unexpected("`in`, `align`, `bound`, `at`, `cost` or `unspillable`")),
            }
        }
        Ok(node)
    }

    fn operand(&self, line: &mut Cursor<'a>) -> Result<(NodeId, Mask), Diagnostic> {
        let name = line.word("a node's name")?;
        let node =
            self.ids.get(name.text).ok_or_else(|| name.error(format!("no node `{}` is declared above", name.text)))?;
        let too_long =
            || name.error("a mask covers 16 bytes and this node is longer; say which bytes, as in `.0xffff`");
        let mask = if line.eat(".") {
            read_mask(line)?
        } else {
            whole_mask(self.nodes[*node as usize].len).ok_or_else(too_long)?
        };
        Ok((NodeId(*node), mask))
    }

    fn operands(&self, line: &mut Cursor<'a>) -> Result<Vec<(NodeId, Mask)>, Diagnostic> {
        let mut operands = vec![self.operand(line)?];
        while separator(line) || !line.is_at_end() {
            operands.push(self.operand(line)?);
        }
        Ok(operands)
    }

    fn interferes(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        let (node, mask) = self.operand(line)?;
        line.expect("interferes")?;
        line.expect("with")?;
        let others = self.operands(line)?;
        self.make_room(others.len() as u64, line)?;
        self.interference.add_row(node, mask, others);
        Ok(())
    }

    fn live_together(&mut self, line: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        line.expect("together")?;
        line.eat(":");
        let live = self.operands(line)?;
        self.make_room(live.len() as u64 * (live.len() as u64 - 1) / 2, line)?;
        for (index, &(node, mask)) in live.iter().enumerate() {
            self.interference.add_row(node, mask, live[..index].iter().copied());
        }
        Ok(())
    }

    fn make_room(&self, entries: u64, line: &Cursor) -> Result<(), Diagnostic> {
        let total = (self.interference.len() as u64 + entries).try_into().unwrap_or(usize::MAX);
        limits::ENTRIES.check(total).map_err(|why| why.at_line(line.line_number()))
    }

    fn finish(self) -> Result<NamedProblem, Diagnostic> {
        let (classes, width) = (self.classes.iter().map(|(class, _)| class.clone()).collect(), self.width());
        let problem = Problem::new(classes, &self.disjoint, self.nodes, self.interference, width).map_err(|error| {
            let token = match error {
                ProblemError::ClassTooLarge(class) => Some(self.classes[class.index()].1),
                ProblemError::RegisterBytes(_) => self.width.map(|(_, token)| token),
                _ => error.node().map(|node| self.names[node.index()]),
            };
            Diagnostic { place: token.map(|token| token.place()), ..Diagnostic::new(error.to_string()) }
        })?;
        let (names, lines) = self.names.iter().map(|name| (name.text.to_owned(), name.line)).unzip();
        Ok(NamedProblem { problem: problem.with_partial_bounds(self.has_partial_bounds), names, lines })
    }
}

/// The alignment of a node given in bytes: the largest of 1, 2 and 4 that divides its length.
pub(super) fn natural_align(len: u32) -> u32 {
    1 << len.trailing_zeros().min(2)
}

/// Takes `,`, `and` or both.
fn separator(line: &mut Cursor) -> bool {
    line.eat(",") | line.eat("and")
}
