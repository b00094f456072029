//! The instructions so far.

use regscope_copies::CopyId;
use regscope_scene::{Font, Ink, Pen, Rect, Subject};

use super::CopiesRecording;
use super::moment::Moment;
use super::timeline::{Act, Content};
use crate::style::{self, MARGIN, ROW};

/// The three instructions that a swap becomes.
pub fn xors(x: &str, y: &str) -> [String; 3] {
    [(x, y), (y, x), (x, y)].map(|(dst, other)| format!("xor {dst}, {dst}, {other}"))
}

pub fn draw(run: &CopiesRecording, moment: &Moment, pen: &mut Pen) {
    let (graph, timeline) = (moment.graph, moment.timeline);
    let shown = timeline.emitted[moment.step as usize] as usize;
    let total = timeline.emitted.last().map_or(0, |&total| total as usize);
    pen.caption(format!("{shown} of {total}"));
    if shown == 0 {
        return pen.placeholder("No instruction has been emitted yet.");
    }
    let opened = moment.act.swapped().filter(|_| moment.detail.is_some());
    let opened = opened.map(|(x, y)| xors(&graph.name(x), &graph.name(y)));
    let (area, row_count) = (pen.bounds().inset(MARGIN / 2.0), shown + if opened.is_some() { 3 } else { 0 });
    let rows = pen.rows(area, row_count, ROW, Some(row_count - 1));
    let current = moment.movement().map(|_| moment.detail.map_or(shown - 1, |detail| shown + detail as usize));
    pen.clip(Some(area));
    for (index, row) in rows {
        if current == Some(index) {
            style::highlight(pen, row);
        }
        if let Some(xors) = opened.as_ref().filter(|_| index >= shown) {
            pen.label(row.trim(36.0, 0.0, 0.0, 0.0), &xors[index - shown], Font::BODY.ink(Ink::ACCENT));
            pen.describe_phrase(&xors[index - shown]);
            continue;
        }
        let step = timeline.emitted.partition_point(|&emitted| emitted as usize <= index);
        let (text, dst) = match timeline.acts[step] {
            Act::Instr { dst, .. } => (run.outcome().code.text(index), dst),
            _ => (run.copy_text(CopyId::new(index)), graph.edges[index].dst),
        };
        let written = timeline.content(graph, dst, step as u32);
        let font = if moment.lights_place(dst) { Font::BODY.bold() } else { Font::BODY };
        let rest = style::line_number(pen, row, index + 1, total);
        pen.label(rest.trim(0.0, 0.0, 46.0, 0.0), &text, font);
        moment.chip(pen, Rect::new(row.right() - 44.0, row.y + 2.0, 42.0, ROW - 4.0), written);
        pen.describe_phrase(&text);
        if let Content::Value(value) = written {
            let label = format!("{text} writes {}", graph.label(value));
            pen.region(row, Subject::Value(graph.value_name(value.origin)), label);
        }
    }
}
