use regscope_copies::CopyId;
use regscope_import::copies::Problem;
use regscope_scene::{Font, Ink, Look, Paint, Pen, Rect, Subject};

use super::graph::{Graph, PlaceId, Value};
use super::timeline::{Act, Content, Timeline};
use crate::style::{self, RADIUS};

/// A run as it stands at one position, with what is lit.
pub struct Moment<'a> {
    pub problem: &'a Problem,
    /// Whether the copies run as written.
    pub is_naive: bool,
    pub graph: &'a Graph,
    pub timeline: &'a Timeline,
    pub step: u32,
    /// Which XOR of a swap has just run.
    pub detail: Option<u32>,
    pub act: Act,
    pub selected: Option<PlaceId>,
    pub shows_hints: bool,
    lit_places: Vec<PlaceId>,
    lit_values: Vec<String>,
}

impl<'a> Moment<'a> {
    pub fn new(problem: &'a Problem, graph: &'a Graph, timeline: &'a Timeline, look: &Look) -> Self {
        let (step, is_naive) = (look.position.step, matches!(timeline.acts.get(1), Some(Act::Naive(_))));
        let (mut lit_places, mut lit_values) = (Vec::new(), Vec::new());
        for subject in look.subjects() {
            let place = graph.place_of(subject);
            match subject {
                Subject::Value(name) => lit_values.push(name.clone()),
                Subject::Pair(_, name) => {
                    lit_places.extend(place);
                    lit_values.push(name.clone());
                }
                _ => {
                    lit_places.extend(place);
                    if let Some(Content::Value(value)) = place.map(|place| timeline.content(graph, place, step)) {
                        lit_values.push(graph.value_name(value.origin));
                    }
                }
            }
        }
        let selected = look.selected.as_ref().and_then(|subject| graph.place_of(subject));
        let (detail, shows_hints) = (look.position.detail, look.shows_hints());
        Self {
            problem,
            is_naive,
            graph,
            timeline,
            step,
            detail,
            act: timeline.acts[step as usize],
            selected,
            shows_hints,
            lit_places,
            lit_values,
        }
    }

    pub fn content(&self, place: PlaceId) -> Content {
        let before = |place| self.timeline.value(self.graph, place, self.step - 1);
        match (self.act.swapped(), self.detail) {
            (Some((x, y)), Some(0 | 1)) if place == x => Content::Xor(before(x), before(y)),
            (Some((_, y)), Some(0)) if place == y => Content::Value(before(y)),
            _ => self.timeline.content(self.graph, place, self.step),
        }
    }

    /// What a register must end with.
    pub fn goal(&self, place: PlaceId) -> Value {
        self.graph.writer(place).map_or(Value::of(place), |copy| self.graph.edge(copy).goal())
    }

    /// The places that this step writes and reads.
    pub fn movement(&self) -> Option<(PlaceId, PlaceId)> {
        match self.act {
            Act::Instr { dst, src, .. } => Some(if self.detail == Some(1) { (src, dst) } else { (dst, src) }),
            Act::Naive(copy) => Some((self.graph.edge(copy).dst, self.graph.edge(copy).src)),
            _ => None,
        }
    }

    /// The register to keep in sight: the selected one, or else the one that this step is about.
    pub fn focus(&self) -> Option<PlaceId> {
        self.selected.or(self.act.copy().map(|copy| self.graph.edge(copy).dst))
    }

    pub fn lights_place(&self, place: PlaceId) -> bool {
        self.lit_places.contains(&place)
    }

    pub fn lights(&self, content: Content) -> bool {
        matches!(content, Content::Value(value)
            if !self.lit_values.is_empty() && self.lit_values.contains(&self.graph.value_name(value.origin)))
    }

    pub fn label(&self, content: Content) -> String {
        match content {
            Content::Nothing => "free".into(),
            Content::Zero => "0".into(),
            Content::Value(value) => self.graph.label(value),
            Content::Xor(x, y) => format!("{}^{}", self.graph.label(x), self.graph.label(y)),
        }
    }

    /// A copy is selected as its destination with the value that it wants.
    pub fn copy_subject(&self, copy: CopyId) -> Subject {
        let edge = self.graph.edge(copy);
        Subject::Pair(self.graph.name(edge.dst), self.graph.value_name(edge.src))
    }

    /// What a register holds, as a labelled box.
    pub fn chip(&self, pen: &mut Pen, rect: Rect, content: Content) {
        let label = self.label(content);
        match content {
            Content::Value(value) => style::value_box(pen, rect, value.origin.index(), &label, self.lights(content)),
            Content::Nothing => pen.label(rect, &label, Font::LABEL.centred()),
            Content::Zero | Content::Xor(..) => {
                pen.rect(rect, RADIUS, Paint::fill(Ink::NEUTRAL));
                pen.label(rect, &label, Font::BODY.centred());
            }
        }
    }
}
