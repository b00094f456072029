//! The graph of a parallel copy by itself, for the views of a program. It links none of the rest of the lab.

use std::cell::OnceCell;

use regscope_copies::physical;
use regscope_import::copies::Problem;
use regscope_scene::{Look, Pen, Position};

use super::graph::Graph;
use super::layout::Layout;
use super::moment::Moment;
use super::rings;
use super::timeline::Timeline;

pub(crate) struct CopyGraph {
    problem: Problem,
    graph: Graph,
    timeline: Timeline,
    large_layout: OnceCell<Layout>,
}

impl CopyGraph {
    pub fn new(problem: physical::Problem) -> Self {
        let graph = Graph::of_physical(&problem);
        let timeline = Timeline::start(&graph);
        Self { problem: Problem::Physical(problem), graph, timeline, large_layout: OnceCell::new() }
    }

    /// As it stands before any copy has run.
    pub fn draw(&self, look: &Look, pen: &mut Pen) {
        let look = Look { position: Position::at(0), ..look.clone() };
        rings::draw(&Moment::new(&self.problem, &self.graph, &self.timeline, &look), &self.large_layout, pen);
    }
}
