//! The search as the allocator does it: one 64-bit word, and the masks that narrow it.

use regscope_banks::{Bundles, CHUNKS, Place, Pool, Probe, Reg, Request, SearchStep};
use regscope_scene::{Font, Ink, Look, Paint, Pen, Point, Rect};

use super::run::Moment;
use super::{Run, phrases};
use crate::style::MARGIN;

const LABEL: f32 = 15.0;

struct Word {
    title: String,
    bits: u64,
    /// 64, or a register's dwords.
    width: u32,
    /// The ink of a set bit.
    ink: Ink,
    /// Set bits that are drawn as at fault.
    faults: u64,
    is_current: bool,
}

impl Word {
    fn new(title: String, bits: u64, ink: Ink) -> Self {
        Self { title, bits, width: 64, ink, faults: 0, is_current: false }
    }
}

pub fn draw(run: &Run, moment: &Moment, _look: &Look, pen: &mut Pen) {
    let probes = &moment.probes[..moment.probe.map_or(moment.probes.len(), |probe| probe + 1)];
    let (first, words) = match (probes.last(), moment.op.and_then(|op| run.op(op).request()).zip(moment.op)) {
        (Some(&probe), Some((request, op))) => {
            pen.caption(format!("{} for {}", span(probe.chunk), run.name(op)));
            (64 * probe.chunk, narrowing(run, moment, request, probe))
        }
        _ => {
            pen.caption("no search at this step");
            let bitmap = moment.state().bitmap(Pool::Whole);
            let chunks = (0..CHUNKS).filter(|&chunk| 64 * chunk < moment.state().register_count().max(1) as usize);
            (
                0,
                chunks
                    .map(|chunk| Word::new(format!("free bits of {}", span(chunk)), bitmap[chunk], Ink::NEUTRAL))
                    .collect(),
            )
        }
    };

    let area = pen.bounds().inset(MARGIN);
    let pitch = ((area.height - LABEL) / 5.0).floor().clamp(LABEL + 11.0, LABEL + 28.0);
    for byte in 0..8 {
        let x = bit_rect(area, 64, 8 * byte).x;
        let number =
            if probes.is_empty() { format!("+{}", 8 * byte) } else { format!("r{}", first + 8 * byte as usize) };
        pen.text(Point::new(x, area.y + 5.0), &number, Font::LABEL.sized(10.0));
    }
    for (row, word) in words.iter().enumerate() {
        draw_word(pen, Rect::new(area.x, area.y + LABEL + row as f32 * pitch, area.width, pitch), word);
    }
}

fn span(chunk: usize) -> Place {
    Place::Range { first: Reg::new(64 * chunk), len: 64 }
}

/// The words that lead up to `probe`.
fn narrowing(run: &Run, moment: &Moment, request: Request, probe: Probe) -> Vec<Word> {
    let (hardware, chunk, stage) = (run.hardware(), probe.chunk, probe.stage);
    let (len, base, group) = request.parts();
    let pool = if probe.pool == Pool::Whole { "free bits" } else { "partly used registers" };
    let mut words = vec![Word::new(pool.into(), moment.before.bitmap(probe.pool)[chunk], Ink::NEUTRAL)];
    let masks = [
        ("group", group, stage != SearchStep::Load),
        ("base", base, !matches!(stage, SearchStep::Load | SearchStep::Group)),
    ];
    for (name, bundles, _) in masks.into_iter().filter(|&(_, bundles, reached)| reached && bundles != Bundles::ALL) {
        let title = format!("AND {name}: {}", phrases::bundles(hardware, bundles));
        words.push(Word::new(title, hardware.mask(bundles, chunk), Ink::NEUTRAL));
    }
    let mut current = words.len() - 1;
    words.push(Word::new("= possible starts".into(), probe.candidates, Ink::ACCENT));

    let bits = |first: Reg, len: u32| !u64::MAX.unbounded_shl(len) << (first.0 % 64);
    let last = match stage {
        SearchStep::Load | SearchStep::Group | SearchStep::Base => None,
        SearchStep::First(reg) => Some(Word::new(format!("first set bit: {reg}"), bits(reg, 1), Ink::ACCENT)),
        SearchStep::RangeTest { first, run: usable } => {
            let verdict = if usable >= len { "passes".into() } else { format!("fails at r{}", first.0 + usable) };
            let usable_bits = words[0].bits & hardware.mask(group, chunk);
            let title = format!("range test: {} {verdict}", Place::Range { first, len });
            Some(Word { faults: !usable_bits, ..Word::new(title, bits(first, len), Ink::GOOD) })
        }
        SearchStep::Skip { first, run: len } => {
            Some(Word::new(format!("skipped: {}", Place::Range { first, len }), bits(first, len), Ink::MUTED))
        }
        SearchStep::DwordTest { reg, dword } => {
            let verdict = dword.map_or("no room".into(), |dword| format!("room at {dword}"));
            let free =
                Word::new(format!("free dwords of {reg}: {verdict}"), moment.before.free_dwords(reg).into(), Ink::GOOD);
            Some(Word { width: hardware.register_dwords(), ..free })
        }
    };
    if let Some(last) = last {
        current = words.len();
        words.push(last);
    }
    words[current].is_current = moment.probe.is_some();
    words
}

/// Bit 0 is on the left, as register 0 is in the map, and bytes stand apart.
fn bit_rect(row: Rect, width: u32, bit: u32) -> Rect {
    let pitch = ((row.width - 3.0 * (width / 8 - 1) as f32) / width as f32).min(32.0);
    Rect::new(row.x + bit as f32 * pitch + 3.0 * (bit / 8) as f32, row.y, pitch - 1.0, row.height)
}

fn draw_word(pen: &mut Pen, rect: Rect, word: &Word) {
    if word.is_current {
        pen.rect(rect.trim(-4.0, 0.0, -4.0, 0.0), 3.0, Paint::fill(Ink::HIGHLIGHT));
    }
    let hex = format!("0x{:01$x}", word.bits, word.width as usize / 4);
    let (heading, font) = (Rect { height: LABEL, ..rect }, Font::LABEL.ink(Ink::TEXT));
    pen.label(heading, &word.title, if word.is_current { font.bold() } else { font });
    if font.width(&word.title) + font.width(&hex) + 8.0 < rect.width {
        pen.label(heading, &hex, Font::LABEL.ending());
    }
    pen.describe(&format!("{}: {hex}.", word.title));
    for bit in 0..word.width {
        let (cell, is_set) = (bit_rect(rect.trim(0.0, LABEL, 0.0, 4.0), word.width, bit), word.bits >> bit & 1 != 0);
        let (fill, ink, digit) = match word.ink {
            _ if !is_set => (Ink::EMPTY, Ink::MUTED, "0"),
            _ if word.faults >> bit & 1 != 0 => (Ink::BAD, Ink::PAPER, "×"),
            Ink::NEUTRAL => (Ink::NEUTRAL, Ink::TEXT, "1"),
            ink => (ink, Ink::PAPER, "1"),
        };
        pen.rect(cell, 1.0, Paint::fill(fill));
        if cell.height >= 10.0 {
            pen.label(cell, digit, Font::LABEL.sized(9.0).centred().ink(ink));
        }
    }
}
