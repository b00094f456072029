//! The copies run one by one as they were written, and the damage that does.

use regscope_copies::CopyId;
use regscope_scene::{Font, Ink, Paint, Pen, Rect};

use super::CopiesRecording;
use super::graph::{Graph, Value};
use super::moment::Moment;
use super::timeline::{Act, Content, Timeline};
use crate::style::{MARGIN, RADIUS, ROW};
use crate::words::count;

pub struct Naive {
    pub timeline: Timeline,
    /// The copies whose destination ends with the wrong value.
    pub wrong: Vec<CopyId>,
    /// The first copy that destroys a value.
    pub culprit: Option<CopyId>,
    /// By place.
    last_readers: Vec<Option<CopyId>>,
}

impl Naive {
    pub fn new(graph: &Graph) -> Self {
        let ids = || (0..graph.edges.len()).map(CopyId::new);
        let mut last_readers = vec![None; graph.place_count()];
        ids().for_each(|copy| last_readers[graph.edge(copy).src.index()] = Some(copy));
        let mut naive = Self { timeline: Timeline::naive(graph), wrong: Vec::new(), culprit: None, last_readers };
        naive.wrong = ids().filter(|&copy| naive.got(graph, copy) != graph.edge(copy).goal()).collect();
        naive.culprit = ids().find(|&copy| naive.victim(graph, copy).is_some());
        naive
    }

    pub fn got(&self, graph: &Graph, copy: CopyId) -> Value {
        self.timeline.value(graph, graph.edge(copy).dst, copy.0 + 1)
    }

    /// A later copy that needed the value which this one overwrites.
    pub fn victim(&self, graph: &Graph, copy: CopyId) -> Option<CopyId> {
        let dst = graph.edge(copy).dst;
        self.last_readers[dst.index()].filter(|&reader| reader > copy && self.got(graph, copy) != Value::of(dst))
    }
}

pub fn draw(run: &CopiesRecording, moment: &Moment, pen: &mut Pen) {
    let (graph, naive) = (moment.graph, &run.naive);
    if graph.edges.is_empty() {
        return pen.placeholder("There are no copies to run.");
    }
    let verdict = match naive.wrong.len() {
        0 => "the written order works".into(),
        wrong => count(wrong, "wrong register"),
    };
    pen.describe(&format!("The copies in written order: {verdict}."));
    pen.caption(verdict);
    let area = pen.bounds().inset(MARGIN / 2.0);
    let current = if let Act::Naive(copy) = moment.act { Some(copy) } else { None };
    let rows = pen.rows(area, graph.edges.len(), ROW, current.or(naive.culprit).map(CopyId::index));
    let longest = rows.shown.clone().map(|row| run.copy_text(CopyId::new(row)).chars().count()).max().unwrap_or(0);
    let text_width = (longest as f32 * Font::BODY.advance() + 10.0).min(area.width * 0.42);
    let chip_width = (graph.longest_constant as f32 * 6.1 + 8.0).clamp(36.0, (area.width * 0.2).max(36.0));
    pen.clip(Some(area));
    for (index, row) in rows {
        let copy = CopyId::new(index);
        let (edge, got, text) = (graph.edge(copy), naive.got(graph, copy), run.copy_text(copy));
        let mut damage = Vec::new();
        if got != edge.goal() {
            damage.push(format!("✕ not {}", graph.label(edge.goal())));
        }
        let victim = naive.victim(graph, copy).map(|victim| graph.name(graph.edge(victim).dst));
        damage.extend(victim.map(|victim| format!("destroys {} for {victim}", graph.value_name(edge.dst))));
        let is_lit = current == Some(copy) || moment.lights_place(edge.dst);
        if is_lit || got != edge.goal() {
            pen.rect(row.inset(0.5), RADIUS, Paint::fill(if is_lit { Ink::HIGHLIGHT } else { Ink::BAD_SOFT }));
        }
        pen.label(Rect { width: text_width, ..row }.trim(4.0, 0.0, 2.0, 0.0), &text, Font::BODY);
        moment.chip(pen, Rect::new(row.x + text_width + 4.0, row.y + 2.0, chip_width, ROW - 4.0), Content::Value(got));
        let ink = if damage.is_empty() { Ink::GOOD } else { Ink::BAD };
        let remark = if damage.is_empty() { "✓".into() } else { damage.join(", ") };
        pen.label(row.trim(text_width + chip_width + 12.0, 0.0, 0.0, 0.0), &remark, Font::LABEL.ink(ink));
        let label = format!("{text} gives {}: {remark}", graph.label(got));
        pen.described_region(row, moment.copy_subject(copy), label);
    }
}
