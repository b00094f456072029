//! How much is live after each line, against the budget and the thread thresholds.

use std::ops::Range;

use regscope_scene::{Font, Ink, Paint, Pen, Point, Rect};

use super::stage::Stage;
use crate::chart::{Chart, Series, stairs};
use crate::style::MARGIN;
use crate::words::count;

/// The narrowest stretch of the chart that can be pointed at. Rows that share one are shown by their highest.
const COLUMN: f32 = 3.0;
/// What the grey area is: values in special registers that a later round moves to work registers.
const WITH_ARRIVALS: &str = "with those yet to move in";

pub(super) fn draw(stage: &Stage, pen: &mut Pen) {
    let (run, round, target) = (stage.run, &stage.round, stage.run.program.target);
    let Some(sheet) = &stage.sheet else {
        return pen.placeholder("Pressure is known once liveness has been worked out.");
    };
    if stage.hides_pressure() {
        return pen.placeholder("The chart is hidden until the question is answered.");
    }
    let lanes = |bytes: u32| bytes.div_ceil(4) as i32;
    let (bounds, total) = (pen.bounds().trim(MARGIN, 0.0, 0.0, 2.0), sheet.pressure.len() as u32);
    let share = total.div_ceil(((bounds.width / COLUMN) as u32).max(1));
    let stretches =
        (0..total).step_by(share as usize).map(|start| (start, sheet.highest(start..total.min(start + share))));
    let height = |row: u32| if stage.hidden.contains(&row) { 0 } else { lanes(sheet.pressure[row as usize]) };
    let points = stairs(stretches.clone().map(|(start, row)| (start as i32, height(row))), total as i32);
    let demand = |row: u32| if stage.hidden.contains(&row) { 0 } else { lanes(sheet.demand(row)) };
    let highest_demand = |rows: Range<u32>| rows.map(demand).max().unwrap_or(0);
    let demands = stretches.clone().map(|(start, _)| (start as i32, highest_demand(start..total.min(start + share))));
    let most_demand = (0..total).map(|row| lanes(round.sheet.demand(row))).max().unwrap_or(0);
    let has_arrivals = sheet.arriving.iter().any(|&bytes| bytes > 0);

    let (most, limit) = (lanes(round.most_pressure()), lanes(run.room(round.number)));
    let of_registers = |registers: u32| lanes(registers * target.general().register_bytes);
    // A budget far above the peak would flatten the curve, so the chart stops at the next threshold.
    let next =
        target.thread_steps.iter().map(|&(registers, _)| of_registers(registers)).find(|&level| level >= most_demand);
    let ceiling = [Some(limit), next]
        .into_iter()
        .flatten()
        .find(|&level| level <= 4 * most_demand.max(2))
        .unwrap_or(0)
        .max(most_demand);
    let title = format!("{}s live", run.unit());
    let behind = has_arrivals.then(|| Series::Area(stairs(demands, total as i32), Ink::EMPTY, Ink::MUTED));
    let series = behind.into_iter().chain([Series::Area(points, Ink::ACCENT_SOFT, Ink::ACCENT)]).collect();
    let chart = Chart { x: 0..total as i32, y: 0..ceiling, x_title: None, y_title: Some(&title), series };
    let plot = chart.draw(pen, bounds);

    let mut labelled = f32::MIN;
    if limit <= ceiling {
        plot.level(pen, limit, &format!("budget: {}", count(limit, run.unit())), Ink::BAD);
        labelled = plot.point(0, limit).y;
    }
    for &(registers, threads) in target.thread_steps.iter().rev() {
        let (level, y) = (of_registers(registers), plot.point(0, of_registers(registers)).y);
        if level <= ceiling && level < limit && y - labelled >= 14.0 {
            plot.level(pen, level, &format!("{} up to {level}", count(threads, target.thread_noun)), Ink::WARNING);
            labelled = y;
        }
    }
    for (start, row) in stretches {
        let (left, right) = (plot.point(start as i32, 0).x, plot.point(total.min(start + share) as i32, 0).x);
        if let Some(instr) = stage.instr_near(row) {
            let mut label = format!("{}: {} live", stage.row_name(row), count(height(row), run.unit()));
            let wanted = highest_demand(start..total.min(start + share));
            if wanted > height(row) {
                label += &format!(", {wanted} {WITH_ARRIVALS}");
            }
            pen.region(Rect { x: left, width: right - left, ..plot.area }, run.instr_subject(instr), label);
        }
    }
    let middle = |row: u32| plot.point(row as i32, height(row)).towards(plot.point(row as i32 + 1, height(row)), 0.5);
    for &row in round.peaks.iter().filter(|&&row| height(row) == lanes(round.sheet.pressure[row as usize])) {
        pen.circle(middle(row), 3.0, Paint::fill(if height(row) > limit { Ink::BAD } else { Ink::ACCENT }));
    }
    if let Some(row) = stage.row() {
        let x = middle(row).x;
        pen.line(Point::new(x, plot.area.y), Point::new(x, plot.area.bottom()), Paint::stroke(Ink::TEXT, 1.5));
        let more = Some(demand(row) - height(row)).filter(|&more| more > 0);
        let more = more.map_or(String::new(), |more| format!(" + {more} in grey"));
        pen.caption(format!("{}{more} at {}", height(row), stage.row_name(row)));
    }
    if round.peaks.iter().any(|&row| stage.is_next_peak(row)) {
        return pen.describe(&format!("{title}. The next step gives a peak."));
    }
    let mut peak = format!("peak {most} of {limit}");
    if has_arrivals {
        peak += &format!(", {most_demand} {WITH_ARRIVALS}");
    }
    let start = bounds.x + Font::LABEL.width(&title) + 6.0;
    pen.text_within(Point::new(start, bounds.y + 7.0), bounds.right() - start, &format!("· {peak}"), Font::LABEL);
    pen.describe(&format!("{title}: {peak}."));
}
