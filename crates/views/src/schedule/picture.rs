//! A block's dependency graph by itself, for the views of a program. It links none of the rest of the lab.

use regscope_import::schedule::NamedBlock;
use regscope_scene::{Look, Pen, Subject};
use regscope_schedule::Id;
use rustc_hash::FxHashMap;

use super::graph::{self, Progress};
use super::layout::Layout;

pub(crate) struct DependencyGraph {
    input: NamedBlock,
    layout: Layout,
    ids: FxHashMap<String, Id>,
}

impl DependencyGraph {
    pub fn new(input: NamedBlock) -> Self {
        let ids = input.graph.finished.iter().map(|&id| (input.name(id).into(), id)).collect();
        Self { layout: Layout::new(&input), ids, input }
    }

    /// With every depth known, and nothing issued.
    pub fn draw(&self, look: &Look, pen: &mut Pen) {
        let id =
            |subject: &Subject| if let Subject::Value(name) = subject { self.ids.get(name).copied() } else { None };
        let (lit, focus): (Vec<_>, _) = (look.subjects().filter_map(id).collect(), look.selected.as_ref().and_then(id));
        let progress =
            Progress { measured: u32::MAX, descent: Vec::new(), current: None, focus, lit: &lit, issue: None };
        graph::draw(&self.input, &self.layout, &progress, pen);
    }
}
