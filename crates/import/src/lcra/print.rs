use std::fmt::{self, Write};

use regscope_lcra::{Mask, Node, NodeId, Problem};
use rustc_hash::FxHashSet;

use super::notation::{mask_name, position_name, whole_mask};
use super::text::{DEFAULT_WIDTH, SHAPES, natural_align};
use crate::Cursor;

/// A problem in the text form, which reads back as the same problem. Names that the form cannot hold are respelled.
pub fn print(problem: &Problem, names: &[String]) -> String {
    let nodes = spellable(names.iter().map(String::as_str));
    let classes = spellable(problem.classes().iter().map(|class| class.name.as_str()));
    fmt::from_fn(|f| Printer { problem, nodes: &nodes, classes: &classes }.problem(f)).to_string()
}

pub(super) fn is_word(name: &str) -> bool {
    Cursor::new(name, 0).take_word().is_some_and(|word| word.text == name)
}

fn spellable<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = FxHashSet::from_iter(["and".to_owned(), "interferes".to_owned()]);
    let respell = |(index, name): (usize, &str)| {
        let mut word =
            if is_word(name) { name.into() } else { name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_") };
        while word.is_empty() || !taken.insert(word.to_ascii_lowercase()) {
            word = format!("{word}_{index}");
        }
        word
    };
    names.enumerate().map(respell).collect()
}

struct Printer<'a> {
    problem: &'a Problem,
    nodes: &'a [String],
    classes: &'a [String],
}

impl Printer<'_> {
    fn problem(&self, out: &mut dyn Write) -> fmt::Result {
        let width = self.problem.register_bytes();
        writeln!(out, "lcra")?;
        if width != DEFAULT_WIDTH {
            writeln!(out, "width {width} bytes")?;
        }
        for (class, name) in self.problem.classes().iter().zip(self.classes) {
            let (amount, unit) =
                if class.size % width == 0 { (class.size / width, "registers") } else { (class.size, "bytes") };
            writeln!(
                out,
                "class {name}: {amount} {unit} from {}",
                position_name(class.start, width).trim_end_matches(".x")
            )?;
        }
        if self.problem.has_partial_bounds() {
            writeln!(out, "partial bounds")?;
        }
        for (one, other) in self.problem.disjoint_pairs() {
            writeln!(out, "disjoint {} and {}", self.classes[one.index()], self.classes[other.index()])?;
        }
        writeln!(out)?;
        self.problem.nodes().iter().zip(self.nodes).try_for_each(|(node, name)| self.node(out, node, name))?;
        let mut row = None;
        for entry in self.problem.interference().iter() {
            if row.replace((entry.node, entry.mask)) == Some((entry.node, entry.mask)) {
                out.write_str(", ")?;
            } else {
                writeln!(out)?;
                self.operand(out, entry.node, entry.mask)?;
                out.write_str(" interferes with ")?;
            }
            self.operand(out, entry.other, entry.other_mask)?;
        }
        writeln!(out)
    }

    fn node(&self, out: &mut dyn Write, node: &Node, name: &str) -> fmt::Result {
        let width = self.problem.register_bytes();
        match SHAPES.iter().find(|&&(_, len, align)| (len, align) == (node.len, node.align)) {
            Some((shape, ..)) => write!(out, "node {name}: {shape}")?,
            None if node.align == natural_align(node.len) => write!(out, "node {name}: {} bytes", node.len)?,
            None => write!(out, "node {name}: {} bytes, align {}", node.len, node.align)?,
        }
        if node.bound != width {
            write!(out, ", bound {}", node.bound)?;
        }
        if node.class.0 != 0 {
            write!(out, ", in {}", self.classes[node.class.index()])?;
        }
        if let Some(position) = node.forced {
            write!(out, ", at {}", position_name(position, width))?;
        }
        match node.spill_cost {
            0 => writeln!(out),
            ..0 => writeln!(out, ", unspillable"),
            cost => writeln!(out, ", cost {cost}"),
        }
    }

    fn operand(&self, out: &mut dyn Write, node: NodeId, mask: Mask) -> fmt::Result {
        out.write_str(&self.nodes[node.index()])?;
        if whole_mask(self.problem.node(node).len) == Some(mask) { Ok(()) } else { write!(out, ".{}", mask_name(mask)) }
    }
}
