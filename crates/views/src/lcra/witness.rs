//! Pictures of the evidence for a cause.

use std::f32::consts::TAU;

use regscope_lcra::{Cases, Crowd, Detour, Diagnosis, NodeId, Proof};
use regscope_scene::{Font, Ink, Look, Paint, Pen, Point, Rect, Sentence, Size};

use super::Allocation;
use super::occupancy::footprint;
use crate::grid::runs;
use crate::style::{MARGIN, RADIUS, empty_cell, value_box};
use crate::words::count;

const HEADER: f32 = 22.0;
const GUTTER: f32 = 32.0;

impl Allocation {
    /// Draws the witness of this run's failure, which `cause` puts in words.
    pub fn draw_witness(&self, diagnosis: &Diagnosis, cause: &Sentence, look: &Look, pen: &mut Pen) {
        let cause = cause.to_string();
        pen.caption(diagnosis.name());
        match diagnosis {
            Diagnosis::Pressure(crowd) => self.draw_crowd(crowd, None, look, pen),
            Diagnosis::Fragmentation(proof) | Diagnosis::Constraint(proof, _) => self.draw_proof(proof, look, pen),
            Diagnosis::Order(detour) => self.draw_detour(detour, look, pen),
            Diagnosis::Unknown => return pen.placeholder(&cause),
        }
        pen.describe(&cause);
    }

    pub fn draw_proof(&self, proof: &Proof, look: &Look, pen: &mut Pen) {
        match proof {
            Proof::Crowd(crowd) => self.draw_crowd(crowd, None, look, pen),
            Proof::Cases(cases) => self.draw_cases(cases, look, pen),
        }
    }

    /// The members end to end with no gaps, against the room there is, or against `allocated` bytes.
    pub fn draw_crowd(&self, crowd: &Crowd, allocated: Option<u32>, look: &Look, pen: &mut Pen) {
        let (need, room) = (crowd.need(), allocated.unwrap_or(crowd.room));
        let counted = if crowd.lanes == Crowd::ALL_LANES {
            String::new()
        } else {
            format!(" in {}", self.lanes_name(crowd.lanes))
        };
        let heading = match allocated {
            Some(_) => format!("{need} bytes live, packed, in {room} allocated"),
            None => format!("{need} bytes, room for {room}{counted} · ▨ excess"),
        };
        let area = heading_over(pen, &heading);
        // A wide register is counted in part. Of narrow ones, some are counted whole.
        let width = self.problem().register_bytes();
        let cell = if width < 16 { width } else { width * crowd.lanes.count_ones() / 16 };
        let cells = need.max(room).div_ceil(cell).max(1);
        let most = ((area.width / if cell > 4 { 130.0 } else { 48.0 }) as u32).max(1);
        let across = (1..=most).find(|across| cells.div_ceil(*across) as f32 * 38.0 <= area.height).unwrap_or(most);
        let (rows, row_bytes) = (cells.div_ceil(across) as usize, across * cell);
        let pitch = (area.height / rows as f32).clamp(24.0, 48.0).floor();
        let (shown, top) = pen.scroll_rows(area, rows, pitch, Some(rows - 1));
        let (first, end) = (shown.start as u32 * row_bytes, shown.end as u32 * row_bytes);
        let scale = area.width / row_bytes as f32;
        // The boxes of some bytes, cut at the edge of each register.
        let boxes = |from: u32, to: u32| {
            let (from, to) = (from.max(first), to.min(end));
            (from / cell..to.div_ceil(cell)).filter(move |_| from < to).map(move |index| {
                let (start, stop) = (from.max(index * cell), to.min((index + 1) * cell));
                let (x, y) = (area.x + (start % row_bytes) as f32 * scale, top + (start / row_bytes) as f32 * pitch);
                let gap = if stop % cell == 0 { 6.0 } else { 1.0 };
                Rect::new(x, y + 2.0, (stop - start) as f32 * scale - gap, pitch - 6.0)
            })
        };
        pen.clip(Some(area.inset(-2.0)));
        boxes(0, room).for_each(|rect| empty_cell(pen, rect));
        let (lit, mut at) = (self.lit_nodes(look), 0);
        // Largest first, so that few are cut in two.
        for bytes in (1..=16).rev() {
            let about = format!("needs {}", count(bytes, "byte"));
            for member in crowd.members.iter().filter(|member| member.bytes == bytes) {
                boxes(at, at + bytes).for_each(|rect| self.draw_node(pen, rect, member.node, &lit, &about));
                at += bytes;
            }
        }
        boxes(room, need).for_each(|rect| draw_excess(pen, rect));
        pen.clip(None);
    }

    /// The nodes in a ring, joined where they interfere.
    fn draw_cases(&self, cases: &Cases, look: &Look, pen: &mut Pen) {
        let area =
            heading_over(pen, &format!("{} tried, all dead ends · lines interfere", count(cases.tree.len(), "case")));
        let (total, lit) = (cases.nodes.len(), self.lit_nodes(look));
        let size = Size::new((area.width * 2.0 / total as f32).clamp(36.0, 84.0), if total > 12 { 16.0 } else { 22.0 });
        let radius =
            Point::new((area.width - size.width).min(2.0 * area.height), area.height - size.height - 30.0) * 0.5;
        let centre = |index: usize| {
            let turn = index as f32 / total as f32 - if total == 2 { 0.0 } else { 0.25 };
            let outwards = Point::direction(TAU * turn);
            area.centre() + Point::new(radius.x * outwards.x, radius.y * outwards.y) * f32::from(total > 1)
        };

        for (index, &node) in cases.nodes.iter().enumerate() {
            let neighbours = self.neighbours(node, 0..u32::MAX);
            for (before, &other) in cases.nodes[..index].iter().enumerate() {
                let is_lit = lit.contains(&node) || lit.contains(&other);
                let paint = if is_lit { Paint::stroke(Ink::TEXT, 2.0) } else { Paint::stroke(Ink::NEUTRAL, 1.5) };
                if neighbours.binary_search(&other).is_ok() {
                    pen.line(centre(before), centre(index), paint);
                }
            }
        }
        for (index, &node) in cases.nodes.iter().enumerate() {
            let at = centre(index);
            let rect = Rect::around(at, size);
            let forced =
                self.problem().node(node).forced.map(|position| format!("at {}", self.position_name(position)));
            self.draw_node(pen, rect, node, &lit, forced.as_deref().unwrap_or("free to move"));
            if total <= 12 {
                let y = if at.y < area.centre().y - 1.0 { rect.y - 8.0 } else { rect.bottom() + 8.0 };
                pen.text(Point::new(at.x, y), &forced.unwrap_or_else(|| self.shape_name(node)), Font::LABEL.centred());
            }
        }
    }

    /// The neighbours of the failed node where first fit put them, beside where they could be.
    fn draw_detour(&self, detour: &Detour, look: &Look, pen: &mut Pen) {
        let Some(failed) = self.failed_node() else { return };
        let (problem, lit) = (self.problem(), self.lit_nodes(look));
        let (width, class) = (problem.register_bytes(), problem.class_of(failed));
        let mut live: Vec<(NodeId, u16)> = Vec::new();
        self.graph.for_each_entry(problem, failed, |entry| live.push((entry.other, entry.other_mask)));
        // Those that the story is about are drawn last, over any that share their bytes.
        let is_told = |node: NodeId| node == detour.astray || lit.contains(&node);
        let live: Vec<_> =
            [false, true].iter().flat_map(|&told| live.iter().filter(move |at| is_told(at.0) == told)).collect();
        let area = pen.bounds().trim(MARGIN, HEADER, MARGIN, 4.0);
        let (first, rows) = (class.start / width, (class.start + class.size).div_ceil(width) - class.start / width);
        let pitch = (area.height / rows.max(1) as f32).clamp(15.0, 44.0).floor();
        let wanted = detour.positions[failed.index()].unwrap_or(class.start);
        let (shown, top) = pen.scroll_rows(area, rows as usize, pitch, Some((wanted / width - first) as usize));
        let shown = first + shown.start as u32..first + shown.end as u32;
        let half = (area.width - GUTTER - MARGIN) / 2.0;
        let stuck = format!("▨ {} blocked", self.name(failed));
        for (side, title) in [&stuck, "This works"].into_iter().enumerate() {
            let x = area.x + GUTTER + side as f32 * (half + MARGIN);
            pen.label(Rect::new(x, 0.0, half, HEADER), title, Font::LABEL);
            let boxes = |bytes: std::ops::Range<u32>| {
                ((bytes.start / width).max(shown.start)..bytes.end.div_ceil(width).min(shown.end)).map(
                    move |register| {
                        let edge = |byte: u32| {
                            x + half * (byte.clamp(register * width, (register + 1) * width) - register * width) as f32
                                / width as f32
                        };
                        let y = top + (register - first) as f32 * pitch;
                        Rect::new(edge(bytes.start), y, edge(bytes.end) - edge(bytes.start) - 1.0, pitch - 2.0)
                    },
                )
            };
            pen.clip(Some(area.inset(-2.0)));
            for (rect, register) in boxes(shown.start * width..shown.end * width).zip(shown.clone()) {
                empty_cell(pen, rect);
                if side == 0 {
                    pen.text(Point::new(x - 5.0, rect.centre().y), &self.register_name(register), Font::LABEL.ending());
                }
            }
            for &&(node, mask) in &live {
                let at = if side == 0 { self.position(node, u32::MAX) } else { detour.positions[node.index()] };
                let Some(at) = at.filter(|_| self.position(node, u32::MAX).is_some()) else { continue };
                for rect in runs(mask, at).flat_map(boxes) {
                    self.draw_node(pen, rect, node, &lit, &format!("at {}", self.position_name(at)));
                    if node == detour.astray {
                        pen.rect(rect, RADIUS, Paint::stroke(Ink::WARNING, 2.5));
                    }
                }
            }
            for rect in boxes(footprint(problem, failed, wanted)) {
                if side == 0 {
                    draw_excess(pen, rect);
                } else {
                    self.draw_node(pen, rect, failed, &lit, &format!("fits at {}", self.position_name(wanted)));
                    pen.rect(rect, RADIUS, Paint::stroke(Ink::GOOD, 2.5));
                }
            }
            pen.clip(None);
        }
    }

    fn draw_node(&self, pen: &mut Pen, rect: Rect, node: NodeId, lit: &[NodeId], about: &str) {
        value_box(pen, rect, self.colour(node), self.name(node), lit.contains(&node));
        pen.region(rect, self.subject(node), format!("{}: {}, {about}", self.name(node), self.shape_name(node)));
    }
}

/// Writes a line at the top of the view, and gives the area under it.
fn heading_over(pen: &mut Pen, heading: &str) -> Rect {
    let bounds = pen.bounds().trim(MARGIN, 0.0, MARGIN, 4.0);
    pen.label(Rect { height: HEADER, ..bounds }, heading, Font::LABEL);
    bounds.trim(0.0, HEADER, 0.0, 0.0)
}

/// Marks bytes that there is no room for. The stripes keep to the foot, so that a name can be read above them.
fn draw_excess(pen: &mut Pen, rect: Rect) {
    pen.hatch(rect.trim(0.0, rect.height * 0.72, 0.0, 0.0), Ink::BAD);
    pen.rect(rect, RADIUS, Paint::stroke(Ink::BAD, 2.0).dashed());
}
