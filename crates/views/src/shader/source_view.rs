//! The shader, with each line's register pressure in its gutter.

use crate::style::{MARGIN, RADIUS, ROW, light};
use crate::words::count;
use regscope_ir::{Program, ValueId};
use regscope_scene::{Font, Ink, Look, Paint, Pen, Point, Rect, Size, Subject};

use super::lines::{Line, Lines};

const TAB: &str = "    ";
/// Lines can be scrolled sideways this far, and are cut after it.
const MOST_COLUMNS: usize = 240;
/// An unrolled loop can put thousands of values on one line.
const MOST_MARKED_VALUES: usize = 64;
const BAR_WIDTH: f32 = 44.0;

pub struct SourceView<'a> {
    pub lines: &'a Lines,
    pub program: &'a Program,
    pub budget: u32,
    pub widest_line: usize,
    /// The line that the step is about.
    pub current: Option<u32>,
    /// The line of what is selected or pointed at.
    pub lit: Option<u32>,
    /// What to bring into sight.
    pub focus: Option<u32>,
}

impl SourceView<'_> {
    pub fn draw(&self, look: &Look, pen: &mut Pen, subject_of_line: &dyn Fn(u32) -> Subject) {
        let peak = self.lines.peak.and_then(|peak| self.lines.get(peak)).map_or(0, |line| line.pressure);
        pen.caption("registers live, before spilling");
        if let Some(line) = self.lines.peak {
            pen.describe(&format!(
                "The shader. Pressure is highest on line {line}, with {} live.",
                count(peak, "register")
            ));
        }
        let (bounds, advance) = (pen.bounds(), Font::BODY.advance());
        let numbers = Rect::new(MARGIN / 2.0, 0.0, Font::LABEL.width(&self.lines.len().max(10).to_string()), ROW);
        let bar = Rect::new(numbers.right() + MARGIN, 3.0, BAR_WIDTH, ROW - 6.0);
        let area = bounds.trim(bar.right() + 2.0 * MARGIN, 0.0, 0.0, 0.0);
        let content = Size::new(
            self.widest_line.min(MOST_COLUMNS) as f32 * advance + MARGIN,
            (self.lines.len() + 1) as f32 * ROW,
        );
        let focus = self.focus.or(self.lines.peak).map(|line| Rect::new(0.0, (line - 1) as f32 * ROW, 1.0, ROW));
        let origin = pen.scroll(area, content, focus);
        for row in Pen::visible(-origin.y, bounds.height, ROW, self.lines.len()) {
            let (number, down) = (row as u32 + 1, Point::new(0.0, origin.y + row as f32 * ROW));
            let Some(line) = self.lines.get(number) else { continue };
            let band = Rect::new(0.0, down.y, bounds.width, ROW);
            if self.current == Some(number) || self.lit == Some(number) {
                pen.rect(
                    band,
                    0.0,
                    Paint::fill(if self.current == Some(number) { Ink::HIGHLIGHT } else { Ink::ACCENT_SOFT }),
                );
            }
            pen.label(numbers.moved(down), &number.to_string(), Font::LABEL.ending());
            if line.fullest_instruction.is_some() {
                self.gutter(pen, bar.moved(down), line, peak);
                let spills = if line.spills > 0 { format!(", {}", count(line.spills, "spill")) } else { String::new() };
                let (live, work) = (count(line.pressure, "register"), count(line.instructions, "instruction"));
                pen.region(band, subject_of_line(number), format!("Line {number}: {live} live, {work}{spills}"));
            }
            pen.clip(Some(area.trim(-2.0, 0.0, 0.0, 0.0)));
            self.code(look, pen, Point::new(origin.x, down.y), line);
            pen.clip(None);
        }
    }

    fn gutter(&self, pen: &mut Pen, bar: Rect, line: &Line, peak: u32) {
        let is_over = line.pressure > self.budget;
        let filled = Rect { width: bar.width * line.pressure as f32 / peak.max(1) as f32, ..bar };
        let heat = Ink::heat((3 * line.pressure / peak.max(1)) as usize);
        pen.rect(bar, RADIUS, Paint::fill(Ink::EMPTY));
        pen.rect(
            filled,
            RADIUS,
            if is_over { Paint::fill(Ink::BAD_SOFT).outlined(Ink::BAD, 1.0) } else { Paint::fill(heat) },
        );
        let font = Font::LABEL.ink(Ink::TEXT).ending();
        let figure = format!("{}{}", if is_over { "!" } else { "" }, line.pressure);
        pen.label(bar.trim(0.0, 0.0, 3.0, 0.0), &figure, if is_over { font.ink(Ink::BAD).bold() } else { font });
        if line.spills > 0 {
            let (x, y) = (bar.right() + MARGIN, bar.centre().y);
            let corners = vec![Point::new(x - 4.0, y - 4.0), Point::new(x + 4.0, y - 4.0), Point::new(x, y + 4.0)];
            pen.path(corners, Paint::fill(Ink::BAD));
        }
    }

    /// The line's text. Each variable that it assigns has its value's colour, and can be pointed at.
    fn code(&self, look: &Look, pen: &mut Pen, corner: Point, line: &Line) {
        let text: String = self.lines.text[line.bytes.clone()].chars().take(MOST_COLUMNS).collect();
        let text = text.replace('\t', TAB);
        let (code, comment) = text.split_at(text.find("//").unwrap_or(text.len()));
        let (mut column, mut marked) = (0, Vec::new());
        for word in code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
            if let Some(value) = self.assigned(line, word).filter(|_| !marked.contains(&word)) {
                let x = corner.x + column as f32 * Font::BODY.advance();
                let rect = Rect::new(x - 1.0, corner.y + 2.0, Font::BODY.width(word) + 2.0, ROW - 4.0);
                let name = format!("%{}", self.program.value(value).name);
                pen.rect(rect, RADIUS, Paint::fill(Ink::value(value.index())));
                if look.lights_value(&name) {
                    light(pen, rect);
                }
                pen.region(rect, Subject::Value(name.clone()), name);
                marked.push(word);
            }
            column += word.len() + 1;
        }
        let middle = corner + Point::new(0.0, ROW / 2.0);
        pen.text(middle, code, Font::BODY);
        if !comment.is_empty() {
            pen.text(middle + Point::new(Font::BODY.width(code), 0.0), comment, Font::BODY.ink(Ink::MUTED));
        }
    }

    /// The first value of this line that is named after a variable: `sum`, `sum_2` or `sum_x`.
    fn assigned(&self, line: &Line, word: &str) -> Option<ValueId> {
        let is_named = |value: &ValueId| {
            let rest = self.program.value(*value).name.strip_prefix(word);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        let is_name = word.starts_with(|first: char| !first.is_ascii_digit());
        line.defines.iter().take(MOST_MARKED_VALUES).copied().find(is_named).filter(|_| is_name)
    }
}
