//! The interference graph of a small program, on a ring in the order that the values are written.

use std::f32::consts::TAU;

use regscope_lcra::NodeId;
use regscope_scene::{Font, Ink, Paint, Pen, Point, Rect, Subject};

use super::Run;
use super::draft::range_of;
use super::solver::Solver;
use crate::common::Moment;
use crate::style::{RADIUS, value_box};
use crate::words::{count, list};

const MOST_NODES: usize = 36;

pub(super) fn draw(run: &Run, moment: &Moment, solver: &Solver, pen: &mut Pen) {
    let (step, total) = (moment.look.position.step, solver.total);
    if total > MOST_NODES.min(solver.nodes.len()) {
        return pen.placeholder(&format!("{} are too many for a graph. The matrix shows them.", count(total, "value")));
    }
    let mut neighbours = vec![0u64; total];
    for entry in solver.allocation.problem().interference().iter() {
        let (one, other) = (entry.node.index(), entry.other.index());
        if one.max(other) < total {
            neighbours[one] |= 1 << other;
            neighbours[other] |= 1 << one;
        }
    }
    let is_roomy = total <= 20;
    let (bounds, height) = (pen.bounds(), if is_roomy { 20.0 } else { 15.0 });
    let radius = Point::new((bounds.width / 2.0 - 56.0).min(bounds.height * 1.1), bounds.height / 2.0 - 26.0);
    let centre = |index: usize| {
        let (sine, cosine) = (TAU * index as f32 / total as f32).sin_cos();
        bounds.centre() + Point::new(radius.x * sine, -radius.y * cosine - 5.0)
    };
    let focus = run.focus(step).and_then(|node| solver.local(node)).map(NodeId::index);
    let weight =
        |index: usize| 2 * u8::from(moment.lights(range_of(solver.nodes[index]))) + u8::from(focus == Some(index));
    let name = |index: usize| run.name(solver.nodes[index]);
    let edges: Vec<(usize, usize)> = (0..total)
        .flat_map(|one| (0..one).map(move |other| (one, other)))
        .filter(|&(one, other)| neighbours[one] >> other & 1 == 1)
        .collect();
    pen.caption(format!("{}, {}", count(total, "value"), count(edges.len(), "edge")));
    let paints = [Paint::stroke(Ink::NEUTRAL, 1.0), Paint::stroke(Ink::ACCENT, 1.8), Paint::stroke(Ink::TEXT, 1.8)];
    for (paint, level) in paints.into_iter().zip(0..) {
        for &(one, other) in &edges {
            let is_chosen = moment.look.lights(&Subject::Pair(name(one).into(), name(other).into()));
            if weight(one).max(weight(other)).max(2 * u8::from(is_chosen)).min(2) == level {
                pen.line(centre(one), centre(other), paint);
            }
        }
    }
    for (index, &node) in solver.nodes.iter().enumerate() {
        let (at, width) =
            (centre(index), (Font::BODY.width(name(index)) + 8.0).min(if is_roomy { 84.0 } else { 52.0 }));
        let rect = Rect::new(at.x - width / 2.0, at.y - height / 2.0, width, height);
        value_box(pen, rect, run.colour(node), name(index), moment.lights(range_of(node)));
        if focus == Some(index) {
            pen.rect(rect, RADIUS, Paint::stroke(Ink::ACCENT, 2.5));
        }
        let place = run.place(node, step).map(|(place, mask)| run.common.program.target.name_bytes(place, mask));
        if let Some(place) = place.as_ref().filter(|_| is_roomy) {
            let (font, below) = (Font::LABEL.sized(10.0).centred(), at + Point::new(0.0, 17.0));
            let width = font.width(place) + 4.0;
            pen.rect(Rect::new(below.x - width / 2.0, below.y - 6.0, width, 12.0), RADIUS, Paint::fill(Ink::PAPER));
            pen.text(below, place, font);
        }
        let others: Vec<String> =
            (0..total).filter(|other| neighbours[index] >> other & 1 == 1).map(|other| name(other).into()).collect();
        let label = format!("{} interferes with {}", name(index), list(others.into_iter(), 8));
        pen.describe(&format!("{label}."));
        pen.handle(rect, run.common.subject(range_of(node)), label);
    }
}
