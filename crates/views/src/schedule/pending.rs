//! The pending list, deepest first, with why each entry cannot go now.

use regscope_scene::{Font, Ink, Pen, Point, Rect};

use super::listing;
use super::selection::Moment;
use super::state::Status;
use crate::style::{self, MARGIN, ROW};
use crate::words::count;

const DEPTH_WIDTH: f32 = 42.0;
const NAME_WIDTH: f32 = 76.0;
/// Below this width the instruction's text gives way to its status.
const WIDE: f32 = 540.0;

pub fn draw(moment: &Moment, pen: &mut Pen) {
    let (run, placed, bounds) = (moment.run, moment.placed, pen.bounds());
    let total = run.pending_count(placed);
    let address = match run.tenure(placed).filter(|tenure| tenure.last() >= placed) {
        Some(tenure) => format!(" · {} holds a0.x", run.name(tenure.write)),
        None => String::new(),
    };
    pen.caption(format!("{}{address}", count(total, "entry")));
    pen.describe(&format!("The pending list has {}.", count(total, "entry")));
    if total == 0 {
        pen.paragraph(bounds.inset(2.0 * MARGIN), "Nothing is pending: every instruction has issued.", Font::LABEL);
        return;
    }
    let name_x = MARGIN + DEPTH_WIDTH;
    let text_x = name_x + NAME_WIDTH + MARGIN;
    let status_x = if bounds.width < WIDE { text_x } else { text_x + (bounds.width - text_x) * 0.36 };
    let heading = |pen: &mut Pen, x, text| pen.text(Point::new(x, ROW / 2.0), text, Font::LABEL);
    heading(pen, MARGIN, "depth");
    heading(pen, status_x, "can it go now?");

    let area = bounds.trim(0.0, ROW, 0.0, 0.0);
    // What has just issued has left the list; its neighbours there are what can go next.
    let focus = moment.focus().and_then(|id| run.pending_row(placed, id)).map(|row| row.min(total - 1));
    let rows = pen.rows(area, total, ROW, focus);
    pen.clip(Some(area));
    for (id, (_, line)) in run.pending(placed, rows.shown.start).zip(rows) {
        let cell = |from: f32, to: f32| Rect::new(from, line.y, to - from, ROW);
        if moment.current == Some(id) {
            style::highlight(pen, line);
        }
        pen.label(cell(0.0, name_x - MARGIN), &run.depth(id).to_string(), Font::LABEL.ending());
        style::value_box(
            pen,
            cell(name_x, name_x + NAME_WIDTH).inset(1.5),
            run.colour(id),
            run.name(id),
            moment.lit.contains(&id),
        );
        let text = listing::computation(&run.input, id);
        pen.label(cell(text_x, status_x - MARGIN), &text, Font::LABEL);
        let status = run.status(id, placed);
        let font = match status {
            Status::Ready => Font::LABEL.ink(Ink::GOOD).bold(),
            Status::Waits(_) | Status::AfterSfu | Status::Unreleased | Status::OutOfTurn { .. } => {
                Font::LABEL.ink(Ink::WARNING).bold()
            }
            Status::Held { .. } | Status::WouldDeadlock => Font::LABEL.ink(Ink::BAD).bold(),
            Status::Needs { .. } | Status::Issued => Font::LABEL,
        };
        let words = run.status_words(status, &run.plain());
        let shown =
            ["is blocked: ", "could go, but ", "is "].into_iter().find_map(|opening| words.strip_prefix(opening));
        let shown = shown.unwrap_or(&words);
        pen.label(cell(status_x, bounds.width - MARGIN), shown, font);
        pen.describe(&format!("{} {words}.", run.name(id)));
        pen.region(line, run.subject(id), format!("{} = {text}; it {words}", run.name(id)));
    }
    pen.clip(None);
}
