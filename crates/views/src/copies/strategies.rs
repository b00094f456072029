//! Both strategies' instructions side by side, under what each costs.

use regscope_scene::{Font, Ink, Options, Paint, Pen, Rect};

use super::CopiesRecording;
use super::moment::Moment;
use super::timeline::Act;
use crate::style::{self, MARGIN, RADIUS, ROW};
use crate::words::count;

const HEADING: f32 = 58.0;

pub fn draw(run: &CopiesRecording, moment: &Moment, pen: &mut Pen) {
    let bounds = pen.bounds().inset(MARGIN);
    let [classic, tuned] = run.costs;
    pen.caption(match run.outcomes.each_ref().map(|outcome| outcome.shortage.is_some()) {
        [true, true] => "neither finishes".into(),
        [true, false] => "only tuned finishes".into(),
        _ if tuned < classic => format!("tuned saves {}", count(classic - tuned, "instruction")),
        _ => "equal cost".into(),
    });
    let area = bounds.trim(0.0, HEADING, 0.0, 0.0);
    let lengths = run.outcomes.each_ref().map(|outcome| outcome.code.count() + usize::from(outcome.shortage.is_some()));
    let emitted = moment.timeline.emitted[moment.step as usize] as usize;
    let current = emitted.checked_sub(1).filter(|_| matches!(moment.act, Act::Instr { .. }));
    let rows = pen.rows(area, lengths[0].max(lengths[1]), ROW, current);
    let width = (bounds.width - 2.0 * MARGIN) / 2.0;
    for (side, outcome) in run.outcomes.iter().enumerate() {
        let (x, cost) = (bounds.x + side as f32 * (width + 2.0 * MARGIN), run.costs[side]);
        let is_chosen = side == run.mode.strategy as usize && !run.mode.is_naive;
        let line = |y: f32| Rect::new(x, bounds.y + y, width, 16.0);
        let (price, detail) = match (outcome.shortage, outcome.code.count()) {
            (Some(_), _) => ("✕ stops".into(), "short of scratch".into()),
            (None, length) if length == cost => (format!("cost {cost}"), count(length, "instruction")),
            (None, _) => (format!("cost {cost}"), "a swap counts as 3".into()),
        };
        pen.clip(None);
        pen.label(
            line(0.0),
            Options::STRATEGIES[side],
            Font::BODY.bold().ink(if is_chosen { Ink::ACCENT } else { Ink::TEXT }),
        );
        pen.label(line(0.0), &price, Font::BODY.bold().ending().ink(outcome.shortage.map_or(Ink::TEXT, |_| Ink::BAD)));
        let bar = Rect::new(x, bounds.y + 20.0, width, 8.0);
        pen.rect(bar, RADIUS, Paint::fill(Ink::EMPTY));
        if outcome.shortage.is_none() && cost > 0 {
            let filled = Rect { width: width * cost as f32 / classic.max(tuned) as f32, ..bar };
            pen.rect(filled, RADIUS, Paint::fill(if is_chosen { Ink::ACCENT } else { Ink::NEUTRAL }));
        }
        pen.label(line(33.0), &detail, Font::LABEL);
        pen.describe(&format!("{}: {price}, {detail}.", Options::STRATEGIES[side]));
        pen.clip(Some(area));
        let font = Font::BODY.sized(if width < 200.0 { 10.0 } else { 12.0 });
        for (index, row) in rows.clone().filter(|&(index, _)| index < lengths[side]) {
            let row = Rect { x, width, ..row };
            if is_chosen && current == Some(index) {
                style::highlight(pen, row);
            }
            match outcome.shortage.filter(|_| index == outcome.code.count()) {
                Some(error) => pen.label(row, &format!("✕ {}", error.copy), font.ink(Ink::BAD)),
                None => {
                    let rest = style::line_number(pen, row, index + 1, lengths[side]);
                    pen.label(rest, &outcome.code.text(index), font);
                }
            }
        }
    }
}
