//! The register file: flags, whole registers, and the dwords of those that are shared out.

use regscope_banks::{Flag, Holder, MAX_REGISTERS, Op, Place, Pool, Reg, Request, SearchStep};
use regscope_scene::{Font, Ink, Look, Paint, Pen, Point, Rect, Size, Subject};

use super::grid::{GUTTER, Grid};
use super::run::Moment;
use super::{Run, contents, phrases, sentences, sources};
use crate::style::{self, MARGIN, RADIUS};
use crate::words::count;

pub const ORDER: &str = "order";
pub const ORDERS: [&str; 2] = ["linear", "by bank"];

const STRIP: f32 = 22.0;
const NUMBER: Font = Font::LABEL.sized(9.0).centred();

struct Map<'a> {
    run: &'a Run,
    moment: &'a Moment,
    look: &'a Look,
    grid: Grid,
    flags: Vec<Rect>,
    /// Each register that is neither wholly free nor wholly one holder's, drawn again at a larger size.
    enlarged: Vec<(Reg, Rect)>,
    /// The holder of each dword, a register at a time.
    holders: Vec<Vec<Option<Holder>>>,
}

pub fn draw(run: &Run, moment: &Moment, look: &Look, pen: &mut Pen) {
    let (state, hardware, area) = (moment.state(), run.hardware(), pen.bounds().inset(MARGIN));
    let mut holders: Vec<Vec<_>> =
        (0..MAX_REGISTERS).map(|reg| moment.ledger.holders(Place::register(Reg(reg))).collect()).collect();
    // A misuse can put registers beyond the count to work.
    let in_play = |reg: &u32| state.free_dwords(Reg(*reg)) != 0 || holders[*reg as usize].iter().any(Option::is_some);
    let shown = (0..MAX_REGISTERS).rfind(in_play).map_or(0, |last| last + 1).max(state.register_count());
    holders.truncate(shown as usize);

    let room = Size::new(area.width, area.height - STRIP - if run.has_partial { 2.0 * STRIP + 6.0 } else { 0.0 });
    let layout =
        if look.settings.get(ORDER).is_some_and(|order| order != ORDERS[0]) { Grid::grouped } else { Grid::linear };
    let mut grid = layout(hardware, shown, room);
    grid.cells.iter_mut().for_each(|cell| cell.y += STRIP);
    let flag_width = ((area.width - GUTTER) / hardware.flags() as f32).min(64.0);
    let flag = |flag| Rect::new(GUTTER + flag as f32 * flag_width, 0.0, flag_width, STRIP - 2.0).inset(1.0);

    let shared = (0..shown).map(Reg).filter(|reg| holders[reg.index()].windows(2).any(|pair| pair[0] != pair[1]));
    let across = (area.width / (GUTTER + hardware.register_dwords() as f32 * 30.0))
        .floor()
        .min(shared.clone().count() as f32)
        .max(1.0);
    let enlarge = |(index, reg): (usize, Reg)| {
        let (row, width) = ((index as f32 / across).floor(), area.width / across);
        let top = STRIP + grid.height + 6.0 + row * STRIP;
        (reg, Rect::new((index as f32 - row * across) * width + GUTTER, top, width - GUTTER, STRIP).inset(1.0))
    };
    let enlarged = shared.enumerate().map(enlarge).collect();
    let map = Map { run, moment, look, flags: (0..hardware.flags()).map(flag).collect(), enlarged, grid, holders };

    let height = map.enlarged.last().map_or(STRIP + map.grid.height, |(_, rect)| rect.bottom() + 1.0);
    let focus = map.focus().and_then(|place| map.boxes(place).into_iter().next());
    let origin = pen.scroll(area, Size::new(area.width, height), focus);
    pen.clip(Some(area.inset(-3.0)));
    let map = map.moved(origin);
    pen.text(origin + Point::new(GUTTER - 5.0, STRIP / 2.0 - 1.0), "flags", Font::LABEL.sized(10.0).ending());
    for (at, text, font) in &map.grid.labels {
        pen.text(*at + origin + Point::new(0.0, STRIP), text, *font);
    }
    map.draw_contents(pen);
    map.draw_step(pen);
    pen.clip(None);
    pen.caption(map.caption());
    pen.describe(&contents::describe(run, &moment.ledger));
}

impl Map<'_> {
    fn moved(mut self, by: Point) -> Self {
        let enlarged = self.enlarged.iter_mut().map(|(_, rect)| rect);
        self.grid.cells.iter_mut().chain(&mut self.flags).chain(enlarged).for_each(|rect| *rect = rect.moved(by));
        self
    }

    fn focus(&self) -> Option<Place> {
        match self.moment.probe.map(|probe| self.moment.probes[probe].stage) {
            Some(
                SearchStep::First(reg) | SearchStep::RangeTest { first: reg, .. } | SearchStep::DwordTest { reg, .. },
            ) => Some(Place::register(reg)),
            Some(_) => None,
            None => match self.run.refused(self.moment) {
                Some(request) => self.moment.remedy(request).map(|remedy| remedy.place),
                None => self.run.place_of(self.moment.op?),
            },
        }
    }

    /// The part of a register's box that some of its dwords take.
    fn slice(&self, rect: Rect, dwords: std::ops::Range<usize>) -> Rect {
        let width = rect.width / self.run.hardware().register_dwords() as f32;
        Rect { x: rect.x + dwords.start as f32 * width, width: dwords.len() as f32 * width, ..rect }
    }

    /// Wherever `place` is drawn.
    fn boxes(&self, place: Place) -> Vec<Rect> {
        let mut boxes: Vec<_> = self.grid.boxes(place.registers()).collect();
        match place {
            Place::Flag(flag) => boxes.push(self.flags[flag.index()]),
            Place::Sub { reg, .. } => {
                let large = self.enlarged.iter().filter(|&&(shared, _)| shared == reg);
                boxes.extend(large.map(|&(_, rect)| self.slice(rect, place.dwords(self.run.hardware()))));
            }
            Place::Range { .. } => {}
        }
        boxes
    }

    fn outline(&self, pen: &mut Pen, place: Place, paint: Paint) {
        self.boxes(place).into_iter().for_each(|rect| pen.rect(rect, RADIUS, paint));
    }

    fn draw_contents(&self, pen: &mut Pen) {
        let (state, hardware) = (self.moment.state(), self.run.hardware());
        let probe = self.moment.probe.map(|probe| self.moment.probes[probe]);
        for (reg, &cell) in self.grid.cells.iter().enumerate() {
            let is_candidate =
                probe.is_some_and(|probe| probe.chunk == reg / 64 && probe.candidates >> (reg % 64) & 1 != 0);
            let (reg, is_free) = (Reg::new(reg), state.is_free(Place::register(Reg::new(reg))));
            if is_candidate {
                pen.rect(cell, RADIUS, Paint::fill(Ink::ACCENT_SOFT).outlined(Ink::ACCENT, 1.0));
            } else if is_free {
                style::empty_cell(pen, cell);
            } else if state.free_dwords(reg) != 0 {
                pen.rect(cell, RADIUS, Paint::fill(Ink::HIGHLIGHT).outlined(Ink::WARNING, 1.0));
            }
            if is_free && NUMBER.width("000") <= cell.width {
                pen.label(cell, &reg.0.to_string(), NUMBER);
            }
            let free = count(state.free_dwords(reg).count_ones(), "dword");
            let label = format!("{reg}, {}, {free} free", phrases::location(hardware, reg));
            pen.region(cell, Subject::Register(reg.to_string()), label);
        }
        let mut first = 0;
        for same in self.holders.chunk_by(|a, b| a == b && a.iter().all(|holder| *holder == a[0])) {
            for rect in self.grid.boxes(first..first + same.len()) {
                self.draw_dwords(pen, rect, &same[0]);
            }
            first += same.len();
        }
        for &(reg, rect) in &self.enlarged {
            pen.text(Point::new(rect.x - 6.0, rect.centre().y), &reg.to_string(), Font::LABEL.sized(10.0).ending());
            for dword in 0..self.holders[reg.index()].len() {
                style::empty_cell(pen, self.slice(rect, dword..dword + 1));
            }
            self.draw_dwords(pen, rect, &self.holders[reg.index()]);
        }
        for (flag, &rect) in self.flags.iter().enumerate() {
            let (flag, holder) =
                (Flag::new(flag), self.moment.ledger.holders(Place::Flag(Flag::new(flag))).flatten().next());
            if let Some(holder) = holder {
                self.draw_holder(pen, rect, holder);
            } else {
                style::empty_cell(pen, rect);
                pen.label(rect, &flag.to_string(), NUMBER);
                pen.region(rect, Subject::Register(flag.to_string()), format!("flag {flag}, free"));
            }
        }
        let registers = self.grid.cells.iter().enumerate().map(|(reg, rect)| (Place::register(Reg::new(reg)), rect));
        let flags = self.flags.iter().enumerate().map(|(flag, rect)| (Place::Flag(Flag::new(flag)), rect));
        if self.look.subjects().any(|subject| matches!(subject, Subject::Register(_))) {
            let lit =
                registers.chain(flags).filter(|(place, _)| self.look.lights(&Subject::Register(place.to_string())));
            lit.for_each(|(_, &rect)| style::light(pen, rect));
        }
    }

    fn draw_dwords(&self, pen: &mut Pen, rect: Rect, holders: &[Option<Holder>]) {
        let mut first = 0;
        for same in holders.chunk_by(|a, b| a == b) {
            if let Some(holder) = same[0] {
                self.draw_holder(pen, self.slice(rect, first..first + same.len()), holder);
            }
            first += same.len();
        }
    }

    fn draw_holder(&self, pen: &mut Pen, rect: Rect, holder: Holder) {
        let name = self.run.holder_name(holder);
        let Holder::Op(op) = holder else {
            pen.rect(rect, RADIUS, Paint::fill(Ink::NEUTRAL));
            pen.label(rect, name.trim_start_matches('r'), NUMBER.ink(Ink::TEXT));
            return pen.region(rect, Subject::Register(name.to_string()), format!("{name}, taken in the dump"));
        };
        let (colour, lit) = (self.run.colour(op), self.look.lights_value(&name));
        if rect.width < 8.0 {
            pen.rect(rect, 0.0, Paint::fill(if lit { Ink::TEXT } else { Ink::value(colour) }));
        } else {
            style::value_box(pen, rect, colour, &name, lit);
        }
        let place = self.run.place_name(op);
        pen.region(
            rect,
            Subject::Value(name.to_string()),
            format!("{name} in {place}, from line {}", self.run.line_of_op(op)),
        );
    }

    /// Marks what the step is about.
    fn draw_step(&self, pen: &mut Pen) {
        let (run, moment) = (self.run, self.moment);
        let [accent, good, bad] = [Ink::ACCENT, Ink::GOOD, Ink::BAD].map(|ink| Paint::stroke(ink, 2.0));
        if let Some(instruction) = sources::shown(run, moment, self.look) {
            let (registers, conflict) = sources::worst(run, &instruction);
            for (index, reg) in registers.into_iter().enumerate() {
                let ink = if conflict.involves(instruction.opcode, index) { Ink::BAD } else { Ink::GOOD };
                reg.into_iter().for_each(|reg| self.tag(pen, Place::register(reg), &index.to_string(), ink));
            }
        }
        let Some(op) = moment.op else { return };
        let len = run.op(op).request().and_then(Request::range_len).unwrap_or(1);
        match moment.probe.map(|probe| moment.probes[probe].stage) {
            Some(SearchStep::First(reg)) => self.outline(pen, Place::register(reg), accent),
            Some(SearchStep::DwordTest { reg, dword }) => {
                self.outline(pen, Place::register(reg), if dword.is_some() { good } else { bad })
            }
            Some(SearchStep::RangeTest { first, run: usable }) if usable >= len => {
                self.outline(pen, Place::Range { first, len }, good)
            }
            Some(SearchStep::RangeTest { first, run: usable }) => {
                self.boxes(Place::register(Reg(first.0 + usable)))
                    .into_iter()
                    .for_each(|rect| pen.hatch(rect, Ink::BAD));
                self.outline(pen, Place::Range { first, len }, bad.dashed());
            }
            Some(SearchStep::Skip { first, run: len }) => {
                self.boxes(Place::Range { first, len }).into_iter().for_each(|rect| pen.hatch(rect, Ink::MUTED));
            }
            Some(SearchStep::Load | SearchStep::Group | SearchStep::Base) => {}
            None if run.is_failure(op) => {
                self.focus().into_iter().for_each(|place| self.outline(pen, place, bad.dashed()))
            }
            None if matches!(run.op(op), Op::Load(_)) && op.0 > 0 => self.draw_changes(pen),
            None => {
                let paint = if run.misuse(op).is_some() { Paint::stroke(Ink::WARNING, 2.0) } else { accent };
                let paint = if run.outcomes[op.index()].taken().is_some() { paint } else { paint.dashed() };
                self.focus().into_iter().for_each(|place| self.outline(pen, place, paint));
            }
        }
    }

    fn draw_changes(&self, pen: &mut Pen) {
        let (before, after) = (&self.moment.before, self.moment.state());
        let mut mark = |place, change| {
            let (sign, ink) = match change {
                (true, true) => ("±", Ink::WARNING),
                (true, false) => ("+", Ink::ACCENT),
                (false, true) => ("−", Ink::GOOD),
                (false, false) => return,
            };
            self.tag(pen, place, sign, ink);
        };
        let shared = 0..before.register_count().min(after.register_count());
        let changes: Vec<_> =
            shared.map(|reg| (Reg(reg), sentences::change(before, after, Place::register(Reg(reg))))).collect();
        for alike in changes.chunk_by(|a, b| a.1 == b.1) {
            mark(Place::Range { first: alike[0].0, len: alike.len() as u32 }, alike[0].1);
        }
        for flag in (0..self.flags.len()).map(|flag| Place::Flag(Flag::new(flag))) {
            mark(flag, sentences::change(before, after, flag));
        }
    }

    /// Outlines a place and puts one character in its corner.
    fn tag(&self, pen: &mut Pen, place: Place, sign: &str, ink: Ink) {
        for rect in self.boxes(place) {
            let corner = rect.origin() + Point::new(2.0, 2.0);
            pen.rect(rect, RADIUS, Paint::stroke(ink, 2.0));
            pen.circle(corner, 5.5, Paint::fill(ink));
            pen.text(corner, sign, NUMBER.ink(Ink::PAPER).bold());
        }
    }

    fn caption(&self) -> String {
        let state = self.moment.state();
        match self.focus().filter(|_| self.run.refused(self.moment).is_some()) {
            Some(place) => format!("{place} is the easiest place to open"),
            None => {
                let (free, longest) = (state.count(Pool::Whole), state.largest_free_run());
                format!("{free} of {} free, longest run {longest}", state.register_count())
            }
        }
    }
}
