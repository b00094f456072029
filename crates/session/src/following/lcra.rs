//! What the what-ifs of an LCRA problem can name.

use regscope_import::lcra::NamedProblem;
use regscope_import::{Cursor, Diagnostic, Document};
use regscope_lcra::{NodeId, Recipe};
use regscope_scene::Options;

use super::referents::{Features, Referent, Referents, hash};
use super::what_ifs::{Model, Subjects};
use crate::Host;

pub(crate) fn subjects(document: &Document, settings: &Options, _: &mut Host) -> Result<Subjects, Diagnostic> {
    let (input, recipe) = crate::lcra::read(document, settings)?;
    Ok(Subjects { referents: Referents::new(nodes(&input)), model: Box::new(Edited { input, recipe }) })
}

struct Edited {
    input: NamedProblem,
    recipe: Recipe,
}

impl Model for Edited {
    fn spelling(&self, word: &str, _: bool) -> Option<String> {
        Some(self.input.spell(self.input.node(&mut Cursor::new(word, 1)).ok()?))
    }

    fn apply(&mut self, words: &str) -> Result<(), String> {
        self.input.apply_what_if(words, &mut self.recipe)
    }
}

fn nodes(input: &NamedProblem) -> Vec<Referent> {
    let (problem, count) = (&input.problem, input.names.len());
    let text = |index: usize| {
        let node = problem.nodes().get(index)?;
        Some(hash((&input.names[index], node.align, node.bound, node.len)))
    };
    // Where a name is only the node's index, it passes to another node as soon as one is added or taken out.
    let is_numbered = |index: usize| {
        let digits = input.names[index].trim_start_matches(char::is_alphabetic);
        input.lines.is_empty() && digits.parse() == Ok(index)
    };
    let is_numbered = (0..count).all(is_numbered);
    let referent = |index: usize| Referent {
        spelling: input.spell(NodeId::new(index)),
        is_chosen: !is_numbered,
        line: None,
        features: Features {
            kind: hash(("node", is_numbered.then_some(count as u64))),
            name: Some(hash(&input.names[index])),
            text: text(index).unwrap_or(0),
            derivation: 0,
            neighbours: [index.wrapping_sub(1), index + 1].map(|index| text(index).unwrap_or(0)),
        },
    };
    (0..count).map(referent).collect()
}
