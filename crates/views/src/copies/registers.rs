//! Every register with what it holds now, above what it must end with. The step's value travels between two of them.

use regscope_copies::Role;
use regscope_scene::{Font, Ink, Paint, Pen, Point, Rect, Size, Subject};

use super::CopiesRecording;
use super::graph::PlaceId;
use super::moment::Moment;
use super::timeline::{Act, Content};
use crate::style::{self, MARGIN, RADIUS};

/// For the words "now" and "goal".
const GUTTER: f32 = 36.0;
/// Above each row, for the arrow.
const HEADROOM: f32 = 24.0;
const CELL_HEIGHT: f32 = 48.0;
const GOAL_HEIGHT: f32 = 18.0;
const PITCH: f32 = HEADROOM + CELL_HEIGHT + GOAL_HEIGHT + 6.0;
const GAP: f32 = 6.0;

struct Grid {
    origin: Point,
    columns: usize,
    pitch: f32,
}

impl Grid {
    fn cell(&self, index: usize) -> Rect {
        let (x, y) = ((index % self.columns) as f32 * self.pitch, (index / self.columns) as f32 * PITCH);
        Rect::new(GUTTER + x, HEADROOM + y, self.pitch - GAP, CELL_HEIGHT).moved(self.origin)
    }

    fn chip(&self, index: usize) -> Rect {
        self.cell(index).trim(4.0, 19.0, 4.0, 4.0)
    }
}

pub fn draw(run: &CopiesRecording, moment: &Moment, remaining: f32, pen: &mut Pen) {
    let (graph, area) = (moment.graph, pen.bounds().trim(MARGIN, 0.0, MARGIN - GAP, 0.0));
    let least = (graph.longest_constant as f32 * Font::BODY.advance() + 18.0).clamp(58.0, 110.0);
    let least = if graph.cell_count > 1000 { least.max(68.0) } else { least };
    let columns = (((area.width - GUTTER) / least) as usize).clamp(1, graph.cell_count + 1);
    let mut grid =
        Grid { origin: Point::default(), columns, pitch: ((area.width - GUTTER) / columns as f32).min(least + 24.0) };
    let row_count = graph.cell_count / columns + 1;
    let (rows, top) = pen.scroll_rows(area, row_count, PITCH, moment.focus().map(|place| place.index() / columns));
    grid.origin = Point::new(area.x, top + ((area.height - row_count as f32 * PITCH - HEADROOM / 2.0) / 2.0).max(0.0));
    pen.caption("drag one onto another to add a copy");
    if graph.cell_count == 0 {
        pen.describe("No register is in use yet.");
    }
    pen.clip(Some(area));
    let journeys = journeys(moment);
    for row in rows {
        let first = grid.chip(row * columns);
        if row * columns < graph.cell_count {
            pen.text(Point::new(area.x, first.centre().y), "now", Font::LABEL);
        }
        if row * columns < graph.register_count {
            pen.text(Point::new(area.x, first.bottom() + 8.0 + GOAL_HEIGHT / 2.0), "goal", Font::LABEL);
        }
        for place in (row * columns..graph.cell_count.min((row + 1) * columns)).map(PlaceId::new) {
            let is_written = journeys.iter().any(|&(dst, _)| dst == place);
            draw_cell(moment, pen, &grid, place, is_written, is_written && remaining > 0.0);
        }
    }
    let (cell, name) = (grid.cell(graph.cell_count), &run.fresh_register);
    pen.rect(cell, RADIUS, Paint::stroke(Ink::LINE, 1.0).dashed());
    pen.label(cell, &format!("+ {name}"), Font::LABEL.centred());
    pen.handle(cell, Subject::Register(name.clone()), format!("{name} is unused: drag to or from it to add a copy"));
    for (dst, src) in journeys {
        draw_journey(moment, pen, &grid, dst, src, remaining);
    }
}

/// The values that move in this step, each as its destination and source.
fn journeys(moment: &Moment) -> Vec<(PlaceId, PlaceId)> {
    let back = moment.act.swapped().filter(|_| moment.detail.is_none()).map(|(x, y)| (y, x));
    moment.movement().into_iter().chain(back).collect()
}

fn draw_cell(moment: &Moment, pen: &mut Pen, grid: &Grid, place: PlaceId, is_written: bool, is_waiting: bool) {
    let (graph, cell, name) = (moment.graph, grid.cell(place.index()), moment.graph.name(place));
    let content =
        if is_waiting { moment.timeline.content(graph, place, moment.step - 1) } else { moment.content(place) };
    if graph.is_scratch(place) {
        pen.rect(cell, RADIUS, Paint::stroke(Ink::MUTED, 1.0).dashed());
    } else {
        style::empty_cell(pen, cell);
    }
    if moment.lights_place(place) {
        style::light(pen, cell);
    } else if is_written {
        pen.rect(cell, RADIUS, Paint::stroke(Ink::ACCENT, 2.0));
    }
    let heading = Rect::new(cell.x + 5.0, cell.y + 2.0, cell.width - 9.0, 16.0);
    pen.label(heading, &name, Font::LABEL.ink(Ink::TEXT).bold());
    moment.chip(pen, grid.chip(place.index()), content);
    let below = Rect::new(cell.x + 4.0, cell.bottom() + 4.0, cell.width - 8.0, GOAL_HEIGHT);
    let mut label = format!("{name} holds {}", moment.label(content));
    if graph.is_scratch(place) {
        pen.label(below.inset(-4.0), "scratch", Font::LABEL.centred().sized(10.0));
        label = format!("scratch register {name}: {}", moment.label(content));
    } else {
        let (goal, writer) = (Content::Value(moment.goal(place)), graph.writer(place));
        moment.chip(pen, below, goal);
        if content != goal {
            label += &format!(" and must end with {}", moment.label(goal));
        }
        let is_spoiled = moment.is_naive && !is_waiting && content != goal;
        if content == goal && writer.is_some() {
            pen.label(heading, "✓", Font::LABEL.ending().ink(Ink::GOOD).bold());
        } else if is_spoiled && writer.is_some_and(|copy| moment.timeline.is_done(copy, moment.step)) {
            pen.label(heading, "✕", Font::LABEL.ending().ink(Ink::BAD).bold());
            pen.rect(cell, RADIUS, Paint::stroke(Ink::BAD, 2.0));
        }
        let subject = Subject::Pair(name.clone(), graph.value_name(moment.goal(place).origin));
        pen.region(below, subject, format!("{name} must end with {}", moment.label(goal)));
    }
    pen.describe_phrase(&label);
    pen.handle(cell, Subject::Register(name), label);
}

fn draw_journey(moment: &Moment, pen: &mut Pen, grid: &Grid, dst: PlaceId, src: PlaceId, remaining: f32) {
    let top = |place: PlaceId, lean: f32| {
        let (cell, window) = (grid.cell(place.index()), pen.bounds());
        // A far end is brought just out of sight, so that the arrow keeps its shape and the value can be seen to travel.
        Point::new(cell.centre().x + lean, (cell.y - 1.0).clamp(-PITCH, window.height + PITCH))
    };
    let is_constant = moment.graph.is_constant(src) || matches!(moment.act, Act::Instr { role: Role::FlagClear, .. });
    let to = top(dst, 8.0);
    let from = if is_constant { to - Point::new(18.0, HEADROOM - 8.0) } else { top(src, -8.0) };
    let lift = Point::new(0.0, HEADROOM + 2.0);
    let path = Pen::curve(from, if is_constant { from } else { from - lift }, to - lift, to);
    let along = (1.0 - remaining.clamp(0.0, 1.0)) * (path.len() - 1) as f32;
    let before = (along as usize).min(path.len() - 2);
    let at = path[before].towards(path[before + 1], along - before as f32);
    pen.arrow(path, Paint::stroke(Ink::ACCENT, 1.6));
    if remaining > 0.0 {
        // The value rises out of its cell and sinks into the other.
        let (Size { width, height }, sunk) = (grid.chip(dst.index()).size(), (2.0 * remaining - 1.0).abs());
        let chip = Rect::new(at.x - width / 2.0 + 8.0 * (2.0 * remaining - 1.0), at.y + 20.0 * sunk, width, height);
        moment.chip(pen, chip, moment.content(dst));
    }
}
