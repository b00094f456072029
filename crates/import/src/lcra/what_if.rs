//! What-if edits in words, as `--what-if`, links and buttons give them.

use regscope_lcra::{ClassId, Edit, NodeId, Recipe, Refusal};

use super::{NamedProblem, position_name, read_position};
use crate::{Cursor, Diagnostic};

const EDITS: &str = "`pin`, `unpin`, `keep`, `spill`, `cost`, `place`, `order` or `size`";

impl NamedProblem {
    /// Reads an edit. Whether it is legal is for [`Edit::allowed`] to say.
    pub fn read_edit(&self, text: &str) -> Result<Edit, String> {
        let line = &mut Cursor::new(text, 1);
        self.edit(line).and_then(|edit| line.finish().map(|()| edit)).map_err(|why| why.message)
    }

    /// Makes an edit, or says why it is refused.
    pub fn apply_what_if(&mut self, words: &str, recipe: &mut Recipe) -> Result<(), String> {
        self.read_edit(words)?.apply(&mut self.problem, recipe).map_err(|refusal| self.refusal(refusal))
    }

    fn edit(&self, line: &mut Cursor) -> Result<Edit, Diagnostic> {
        Ok(match () {
            _ if line.eat("pin") => {
                let node = self.node(line)?;
                line.eat("at");
                Edit::Pin(node, read_position(line, self.problem.register_bytes())?)
            }
            _ if line.eat("unpin") => Edit::Unpin(self.node(line)?),
            _ if line.eat("keep") => Edit::Keep(self.node(line)?),
            _ if line.eat("spill") => {
                let mut nodes = vec![self.node(line)?];
                while line.eat(",") || !line.is_at_end() {
                    nodes.push(self.node(line)?);
                }
                Edit::Spill(nodes)
            }
            _ if line.eat("cost") => Edit::Cost(self.node(line)?, line.number("a cost")?.min(i32::MAX as u32) as i32),
            _ if line.eat("place") => match self.node(line)? {
                node if line.eat("first") => Edit::Before(node, None),
                node if line.eat("before") => Edit::Before(node, Some(self.node(line)?)),
                _ => return Err(line.unexpected("`first` or `before`")),
            },
            _ if line.eat("order") => {
                line.expect("largest")?;
                line.eat("first");
                Edit::LargestFirst
            }
            _ if line.eat("size") => {
                let classes = self.problem.classes();
                match pick(line, "class", classes.len(), &|index| &classes[index].name)? {
                    0 => return Err(Diagnostic::new("the first class is sized by the `registers` option")),
                    class => Edit::Size(ClassId::new(class), line.number("a number of registers")?),
                }
            }
            _ => return Err(line.unexpected(EDITS)),
        })
    }

    /// Reads a node's name, or `@` and its number.
    pub fn node(&self, line: &mut Cursor) -> Result<NodeId, Diagnostic> {
        pick(line, "node", self.names.len(), &|index| &self.names[index]).map(NodeId::new)
    }

    /// What [`NamedProblem::node`] reads.
    pub fn spell(&self, node: NodeId) -> String {
        spelled(self.name(node), node.0)
    }

    /// What [`NamedProblem::read_edit`] reads. `None` for the edits that are options of their own.
    pub fn write_edit(&self, edit: &Edit) -> Option<String> {
        Some(match *edit {
            Edit::Pin(node, at) => {
                format!("pin {} {}", self.spell(node), position_name(at, self.problem.register_bytes()))
            }
            Edit::Unpin(node) => format!("unpin {}", self.spell(node)),
            Edit::Keep(node) => format!("keep {}", self.spell(node)),
            Edit::Spill(ref nodes) => {
                format!("spill {}", nodes.iter().map(|&node| self.spell(node)).collect::<Vec<_>>().join(", "))
            }
            Edit::Cost(node, cost) => format!("cost {} {cost}", self.spell(node)),
            Edit::Before(node, None) => format!("place {} first", self.spell(node)),
            Edit::Before(node, Some(next)) => format!("place {} before {}", self.spell(node), self.spell(next)),
            Edit::LargestFirst => "order largest first".into(),
            Edit::Size(ClassId(0), _) | Edit::Tune => return None,
            Edit::Size(class, registers) => {
                format!("size {} {registers}", spelled(&self.problem.classes()[class.index()].name, class.0))
            }
        })
    }

    pub fn refusal(&self, refusal: Refusal) -> String {
        let (problem, name) = (&self.problem, |node| self.name(node));
        match refusal {
            Refusal::NotPlaced(node) => format!("{} is spilled, or is not the solver's to place", name(node)),
            Refusal::OutsideClass(node) => format!("{} must stay in class {}", name(node), problem.class_of(node).name),
            Refusal::Misaligned(node) => {
                format!("{} must start at a multiple of {} bytes", name(node), problem.node(node).align)
            }
            Refusal::CrossesBound(node) => {
                let shape = problem.node(node);
                format!("{} is {} bytes long, and may not cross a boundary of {}", name(node), shape.len, shape.bound)
            }
            Refusal::Collides(node, other) => {
                format!("{} interferes with {}, which is pinned to those bytes", name(node), name(other))
            }
            Refusal::Pinned(node) => format!("{} is pinned; unpin it first", name(node)),
            Refusal::NotPinned(node) => format!("{} is not pinned", name(node)),
            Refusal::Unspillable(node) => format!("{} may not be spilled; give it a cost first", name(node)),
            Refusal::TooLarge(class) => format!("class {} cannot be that large", problem.classes()[class.index()].name),
        }
    }
}

fn pick<'a>(line: &mut Cursor, kind: &str, count: usize, name: &dyn Fn(usize) -> &'a str) -> Result<usize, Diagnostic> {
    let by_number = line.eat("@");
    let word = line.word(&format!("a {kind}'s name"))?;
    let found = match by_number {
        true => word.number().map(|number| number as usize).filter(|&index| index < count),
        false => (0..count).find(|&index| name(index) == word.text),
    };
    found.ok_or_else(|| word.error(format!("there is no {kind} `{}`", word.text)))
}

fn spelled(name: &str, number: u32) -> String {
    if super::print::is_word(name) { name.into() } else { format!("@{number}") }
}
