//! Every lane of the general registers, with the code running from left to right.

use regscope_ir::RegClass;
use regscope_scene::{Font, Ink, Paint, Pen, Rect, Size};

use super::{Moment, RangeId, Row};
use crate::grid::runs;
use crate::style::MARGIN;
use crate::words::count;

const NAME_WIDTH: f32 = 34.0;
const NARROWEST_COLUMN: f32 = 4.0;
/// Between one register and the next.
const GAP: f32 = 2.0;

pub(crate) fn draw(moment: &Moment, pen: &mut Pen) {
    let (run, round) = (moment.run, &moment.round);
    let (general, total) = (run.program.target.general(), round.rows.count());
    let registers = run.code().map_or(run.budget, |code| code.summary.registers);
    let area = pen.bounds().trim(NAME_WIDTH, MARGIN, MARGIN, MARGIN);
    let column = (area.width / total as f32).max(NARROWEST_COLUMN);
    let focus = moment.row().map(|row| Rect::new(row as f32 * column, 0.0, column, 1.0));
    let left = pen.scroll(area, Size::new(total as f32 * column, area.height), focus).x;
    let rows = Pen::visible(area.x - left, area.width, column, total);
    let Some(last) = rows.clone().last() else { return };
    let (from, to) = (moment.row_name(rows.start as u32), moment.row_name(last as u32));
    pen.describe(&format!("The live lanes of {}, from {from} to {to}.", count(registers, "register")));

    let pitch = area.height / registers.max(1) as f32;
    for register in (0..registers).step_by((11.0 / pitch.max(1.0)).ceil() as usize) {
        let rect = Rect::new(0.0, area.y + register as f32 * pitch, NAME_WIDTH - 5.0, pitch);
        pen.label(rect, &format!("{}{}", general.prefix, general.first_number + register), Font::LABEL.ending());
    }
    let (width, shown) = (general.register_bytes, rows.start as u32..rows.end as u32);
    let byte_height = (pitch - GAP).max(1.0) / width as f32;
    let top = |byte: u32| area.y + (byte / width) as f32 * pitch + (byte % width) as f32 * byte_height;
    let cell = |rows: std::ops::Range<u32>, bytes: std::ops::Range<u32>| {
        let height = top(bytes.end - 1) + byte_height - top(bytes.start);
        Rect::new(left + rows.start as f32 * column, top(bytes.start), rows.len() as f32 * column, height)
    };
    pen.clip(Some(area.inset(-1.0)));
    for register in 0..registers {
        pen.rect(cell(shown.clone(), register * width..(register + 1) * width), 0.0, Paint::fill(Ink::EMPTY));
    }
    let mut ranges: Vec<_> = round.sheet.bars.all_within(rows).map(|(_, bar)| bar.item).collect();
    ranges.sort_unstable();
    ranges.dedup();
    for range in ranges.into_iter().map(RangeId) {
        let place = moment.place(range).map(|(place, _)| place.storage());
        let Some(place) = place.filter(|place| place.class == RegClass::GENERAL) else { continue };
        let paint = Paint::fill(if moment.lights(range) { Ink::TEXT } else { Ink::value(run.colour(range)) });
        for segment in round.sheet.segments(range).filter(|each| each.start < shown.end && shown.start < each.end) {
            for bytes in runs(segment.mask, 0) {
                let bytes = bytes.start.wrapping_add_signed(place.byte)..bytes.end.wrapping_add_signed(place.byte);
                pen.rect(cell(segment.start.max(shown.start)..segment.end.min(shown.end), bytes), 0.0, paint);
            }
        }
    }
    let strip = |row: u32| Rect::new(left + row as f32 * column, area.y, column, area.height);
    for row in shown {
        if let Some(Row::Instr(instr)) = round.rows.at(row) {
            let label = format!("{}: {} live", moment.row_name(row), run.amount(round.sheet.pressure[row as usize]));
            pen.region(strip(row), run.instr_subject(instr), label);
        }
    }
    if let Some(row) = moment.row() {
        pen.rect(strip(row), 0.0, Paint::stroke(Ink::TEXT, 1.0));
    }
    pen.clip(None);
}
