//! The registers and spill slots at one line: what is live in them, and what is only allocated or left over.

use std::ops::Range;

use regscope_analysis::Effects;
use regscope_classic::NodeId;
use regscope_ir::{ClassKind, Place, RegClass, ValueId, byte_span};
use regscope_scene::{Font, Ink, Paint, Pen, Point, Rect, Size, Subject};

use super::stage::Stage;
use crate::grid::{Grid, runs};
use crate::style::{MARGIN, RADIUS, empty_cell, legend, light, value_box};
use crate::words::list;

const FOOTER: f32 = 20.0;

/// Some bytes of a file, and whose they are.
struct Holding {
    class: RegClass,
    bytes: Range<u32>,
    node: NodeId,
    is_live: bool,
    /// Whether the step has just put it there.
    is_new: bool,
}

/// A file, and how many of its registers to show.
type Section = (RegClass, u32);

/// After a row of a round, with the places given so far.
pub(super) fn draw_line(stage: &Stage, pen: &mut Pen, row: u32) {
    let (run, step) = (stage.run, stage.look.position.step);
    let (mut holdings, mut waiting) = (Vec::new(), Vec::new());
    for (ValueId(node), live) in stage.round.sheet.live(row) {
        let node = NodeId(node);
        let Some((Place { class, byte }, allocated)) = run.place(node, step) else {
            waiting.push(node);
            continue;
        };
        for (mask, is_live) in [(allocated & !live, false), (allocated & live, true)] {
            let shifted =
                |bytes: Range<u32>| bytes.start.wrapping_add_signed(byte)..bytes.end.wrapping_add_signed(byte);
            let is_new = run.focus(step) == Some(node);
            holdings.extend(runs(mask, 0).map(|bytes| Holding { class, bytes: shifted(bytes), node, is_live, is_new }));
        }
    }
    let extent =
        |class| holdings.iter().filter(|held| held.class == class).map(|held| held.bytes.end).max().unwrap_or(0);
    let sections = sections(stage, &extent);
    pen.caption(format!("after {}", stage.row_name(row)));
    let unplaced = list(waiting.iter().map(|&node| run.name(node).into()), 3);
    let note = if waiting.is_empty() { String::new() } else { format!("no place yet: {unplaced}") };
    holdings.retain(|held| !held.bytes.is_empty());
    let (live, allocated): (Vec<_>, Vec<_>) = holdings.into_iter().partition(|held| held.is_live);
    let within = |class: RegClass, bytes: Range<u32>| {
        let overlaps =
            |held: &&Holding| held.class == class && held.bytes.start < bytes.end && bytes.start < held.bytes.end;
        allocated
            .iter()
            .chain(&live)
            .filter(overlaps)
            .map(|held| Holding { bytes: held.bytes.clone(), ..*held })
            .collect()
    };
    let focus =
        live.iter().find(|held| held.is_new).map(|held| Place { class: held.class, byte: held.bytes.start as i32 });
    draw(stage, pen, &sections, &within, focus, ["allocated, not live", &note]);
}

/// After a line of the walk through the final code.
pub(super) fn draw_machine(stage: &Stage, pen: &mut Pen, index: u32) {
    let run = stage.run;
    let (Some(machine), Some(code), Some(walk)) = (run.machine(), run.code(), &run.walk) else { return };
    let (line, block) = walk.lines[index as usize];
    let writes = Effects::of(&run.program, code, &code.lines[line as usize]).writes;
    let within = |class: RegClass, bytes: Range<u32>| {
        let mut holdings: Vec<Holding> = Vec::new();
        for byte in bytes.step_by(machine.grain as usize) {
            let place = Place { class, byte: byte as i32 };
            let Some(ValueId(node)) = machine.holder(place, index, true) else { continue };
            let is_new = writes.iter().any(|&((to, mask), _)| place.shared_bytes(1, to, mask) != 0);
            let (node, is_live) = (NodeId(node), machine.is_needed(place, code, (line, block)));
            match holdings.last_mut() {
                Some(last)
                    if (last.node, last.is_live, last.is_new, last.bytes.end) == (node, is_live, is_new, byte) =>
                {
                    last.bytes.end += machine.grain;
                }
                _ => holdings.push(Holding { class, bytes: byte..byte + machine.grain, node, is_live, is_new }),
            }
        }
        holdings
    };
    pen.caption(format!(
        "after {}",
        code.line_text(&run.program, &code.blocks[block as usize], &code.lines[line as usize])
    ));
    let focus = writes.first().map(|&((place, mask), _)| place.plus(byte_span(mask).start as i32));
    draw(
        stage,
        pen,
        &sections(stage, &|class| machine.extent(class)),
        &within,
        focus,
        ["left over, never read again", ""],
    );
}

fn register_bytes(stage: &Stage, class: RegClass) -> u32 {
    stage.run.program.target.class(class).map_or(Place::SLOT_BYTES, |facts| facts.register_bytes)
}

/// The general registers that the run uses, and as much of each other file as `extent` has bytes.
fn sections(stage: &Stage, extent: &dyn Fn(RegClass) -> u32) -> Vec<Section> {
    let run = stage.run;
    let open = run.compiled.registers_in(stage.round.number);
    let general = run.code().map_or(open, |code| code.summary.registers.max(4).min(open));
    let section = |class: RegClass| {
        let needed = extent(class).div_ceil(register_bytes(stage, class));
        (class, if class == RegClass::GENERAL { general.max(needed.min(open)) } else { needed })
    };
    run.program.target.classes.iter().map(|facts| facts.class).chain([RegClass::MEMORY]).map(section).collect()
}

fn draw(
    stage: &Stage,
    pen: &mut Pen,
    sections: &[Section],
    within: &dyn Fn(RegClass, Range<u32>) -> Vec<Holding>,
    focus: Option<Place>,
    [hollow, note]: [&str; 2],
) {
    let (run, target) = (stage.run, stage.run.program.target);
    let (width, total) = (target.general().register_bytes, sections.iter().map(|&(_, count)| count as usize).sum());
    let name = |class: RegClass, register: u32| {
        let name = target.name_place(Place { class, byte: (register * register_bytes(stage, class)) as i32 });
        let suffix = match class.kind {
            ClassKind::TextureOperands => " in",
            ClassKind::TextureResults => " out",
            _ => "",
        };
        format!("{}{suffix}", name.split('.').next().unwrap_or_default())
    };
    let shown = sections.iter().filter(|&&(_, count)| count > 0);
    let gutter = shown.map(|&(class, count)| Font::BODY.width(&name(class, count - 1))).fold(22.0, f32::max) + 6.0;
    let area = pen.bounds().trim(MARGIN, if width > 4 { 16.0 } else { 6.0 }, MARGIN, FOOTER);
    let grid = Grid::new(area, total, width, gutter);
    let focus = focus.map(|Place { class, byte }| {
        let before: u32 = sections.iter().take_while(|section| section.0 != class).map(|&(_, count)| count).sum();
        let row = (before + byte.max(0) as u32 / register_bytes(stage, class)) as usize / grid.columns;
        Rect::new(0.0, row as f32 * grid.pitch.height, 1.0, grid.pitch.height)
    });
    let origin = pen.scroll(area, Size::new(area.width, grid.rows as f32 * grid.pitch.height), focus);
    for (column, lane) in
        (0..grid.columns).filter(|_| width > 4).flat_map(|column| (0..4).map(move |lane| (column, lane)))
    {
        let cell = grid.cell(area.origin(), column);
        pen.text(
            Point::new(cell.x + cell.width * (lane as f32 + 0.5) / 4.0, 8.0),
            &"xyzw"[lane..=lane],
            Font::LABEL.centred(),
        );
    }

    pen.clip(Some(area.inset(-2.0)));
    let rows = Pen::visible(area.y - origin.y, area.height, grid.pitch.height, grid.rows);
    for index in rows.start * grid.columns..(rows.end * grid.columns).min(total) {
        let mut register = index as u32;
        let is_inside = |section: &&Section| register.checked_sub(section.1).map(|rest| register = rest).is_none();
        let Some(&(class, _)) = sections.iter().find(is_inside) else { break };
        let (cell, bytes, name) = (grid.cell(origin, index), register_bytes(stage, class), name(class, register));
        let (base, holdings) = (register * bytes, within(class, register * bytes..(register + 1) * bytes));
        // On a scalar target, a slot is shown only as wide as what it holds.
        let bytes = holdings.iter().map(|held| held.bytes.end - base).fold(width, u32::max).min(bytes);
        let span = |range: Range<u32>| {
            let x = |byte: u32| cell.x + cell.width * (byte.clamp(base, base + bytes) - base) as f32 / bytes as f32;
            Rect::new(x(range.start), cell.y, x(range.end) - x(range.start), cell.height).trim(1.0, 0.0, 1.0, 0.0)
        };
        pen.text(Point::new(cell.x - 5.0, cell.centre().y), &name, Font::BODY.ink(Ink::MUTED).ending());
        let lane = class.word_bytes();
        for byte in (base..base + bytes).step_by(lane as usize) {
            let (rect, place) = (span(byte..byte + lane), target.name_place(Place { class, byte: byte as i32 }));
            let subject = Subject::Register(place.clone());
            empty_cell(pen, rect);
            if stage.look.lights(&subject) {
                light(pen, rect.inset(-2.0));
            }
            pen.region(rect, subject, place);
        }
        for held in &holdings {
            let (rect, node, colour) = (span(held.bytes.clone()), held.node, run.colour(held.node));
            if held.is_live {
                value_box(pen, rect, colour, run.name(node), stage.lights(node));
            } else {
                pen.rect(
                    rect.inset(1.0),
                    RADIUS,
                    Paint::fill(Ink::EMPTY).outlined(Ink::value_line(colour), 1.0).dashed(),
                );
                pen.label(rect.inset(2.0), run.name(node), Font::LABEL.sized(10.0).centred());
            }
            if held.is_new {
                pen.rect(rect, RADIUS, Paint::stroke(Ink::ACCENT, 2.5));
            }
            let label = format!("{name}: {}, {}", run.name(node), if held.is_live { "live" } else { hollow });
            pen.describe(&format!("{label}."));
            pen.handle(rect, run.subject(node), label);
        }
    }
    pen.clip(None);
    let footer = Rect::new(MARGIN, area.bottom() + 2.0, area.width, FOOTER - 2.0);
    let keys = [(Paint::fill(Ink::NEUTRAL), "live"), (Paint::stroke(Ink::MUTED, 1.0).dashed(), hollow)];
    let taken = if footer.width < 480.0 && !note.is_empty() { 0.0 } else { Font::LABEL.width(hollow) + 84.0 };
    legend(pen, Rect { width: taken.min(footer.width), ..footer }, &keys);
    pen.label(footer.trim(taken, 0.0, 0.0, 0.0), note, Font::LABEL);
    pen.describe(note);
}
