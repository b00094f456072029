//! What is settled before the scan: fixed values, fixed operands and clobbers. Unlike intervals, these have gaps.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use regscope_ir::{Mask, OpKind, Place, RegClass};
use regscope_pipeline::Failure;
use regscope_trace::Sink;

use crate::interval::runs;
use crate::lifetimes::NoSpill;
use crate::scan::Scan;
use crate::{Choice, Event, IntervalId, Point, Role};

/// Some bytes that are not free at some points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reservation {
    /// The class that stores them.
    pub class: RegClass,
    pub bytes: Range<u32>,
    pub span: Range<Point>,
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A whole interval, where its value is live.
    Value(IntervalId),
    /// A short interval.
    Operand(IntervalId),
    /// An instruction overwrites them.
    Clobber,
    /// Midgard takes a write to r1 beside a `writeout` as depth and stencil. Only a fixed value may make one.
    Depth,
}

/// Reservations of the same bytes by one kind of owner, by their start and end. Their ends are then in order too.
type Track = BTreeMap<(Point, Point), Owner>;

#[derive(Default)]
pub(crate) struct Reserved {
    /// By class, first byte, end and kind of owner.
    tracks: BTreeMap<(RegClass, u32, u32, u8), Track>,
}

impl Owner {
    pub fn interval(self) -> Option<IntervalId> {
        match self {
            Self::Value(interval) | Self::Operand(interval) => Some(interval),
            Self::Clobber | Self::Depth => None,
        }
    }
}

impl Reserved {
    fn add(&mut self, class: RegClass, bytes: Range<u32>, span: &Range<Point>, owner: Owner) {
        let kind = match owner {
            Owner::Value(_) => 0,
            Owner::Operand(_) => 1,
            Owner::Clobber => 2,
            Owner::Depth => 3,
        };
        self.tracks
            .entry((class.storage(), bytes.start, bytes.end, kind))
            .or_default()
            .insert((span.start, span.end), owner);
    }

    /// For each run of a class's bytes that `is_near`, the last reservation of each kind in `span` that `counts`.
    pub fn during(
        &self,
        class: RegClass,
        span: &Range<Point>,
        is_near: impl Fn(&Range<u32>) -> bool,
        counts: impl Fn(&Reservation) -> bool,
    ) -> impl Iterator<Item = Reservation> {
        let class = class.storage();
        let tracks = self.tracks.range((class, 0, 0, 0)..(class, u32::MAX, 0, 0));
        tracks.filter(move |&(&(_, first, end, _), _)| is_near(&(first..end))).filter_map(
            move |(&(_, first, end, _), track)| {
                let within = track.range(..(span.end, Point(0))).rev().take_while(|&(&(_, to), _)| to > span.start);
                within
                    .map(|(&(from, to), &owner)| Reservation { class, bytes: first..end, span: from..to, owner })
                    .find(&counts)
            },
        )
    }

    pub fn all(&self) -> impl Iterator<Item = Reservation> {
        self.tracks.iter().flat_map(|(&(class, first, end, _), track)| {
            track.iter().map(move |(&(from, to), &owner)| Reservation {
                class,
                bytes: first..end,
                span: from..to,
                owner,
            })
        })
    }
}

impl Scan<'_> {
    pub fn reserve(&mut self, sink: &mut impl Sink<Event>) -> Result<(), Failure> {
        self.reserve_clobbers();
        let ids = || (0..self.intervals.len()).map(IntervalId::new);
        let is_kept = |&id: &IntervalId| !self[id].is_short() && self[id].fixed.is_none() && self.is_pinned(id);
        let mut kept: Vec<_> = ids().filter(|_| self.lifetimes.no_spill != NoSpill::Scanned).filter(is_kept).collect();
        let mut fixed: Vec<_> = ids().filter_map(|id| Some((id, self[id].fixed?))).collect();
        fixed.sort_by_key(|&(id, _)| (self[id].is_short(), self[id].span.start));
        for (id, start) in fixed {
            self.check_fixed(id, start).inspect_err(|_| sink.emit(|| Event::Failed(id)))?;
            self.set_aside(id, start, Choice::Fixed, sink);
        }
        kept.sort_by_key(|&id| (Reverse(self[id].shape.len), self[id].span.start));
        for id in kept {
            let start = self.unreserved_start(id).ok_or_else(|| self.fail(id, sink))?;
            self.set_aside(id, start, Choice::Reserved, sink);
        }
        Ok(())
    }

    fn reserve_clobbers(&mut self) {
        let program = self.job.program;
        let (blend_registers, width) = (program.target.writeout_registers, program.target.general().register_bytes);
        for (instr, row) in self.order.iter().map(|&id| program.instr(id)).zip(0..) {
            let span = Point::clobber(row)..Point::write(row);
            for clobber in &instr.clobbers {
                self.reserved.add(clobber.class, clobber.bytes.clone(), &span, Owner::Clobber);
            }
            if instr.kind == OpKind::Writeout && blend_registers > 0 {
                self.reserved.add(RegClass::GENERAL, 0..blend_registers * width, &span, Owner::Clobber);
                for earlier in self.lifetimes.facts.bundles[row as usize].start..row {
                    let span = Point::write(earlier)..Point::store(earlier);
                    self.reserved.add(RegClass::GENERAL, width..2 * width, &span, Owner::Depth);
                }
            }
        }
    }

    /// The points at which an interval that is placed before the scan needs its place, and the bytes that it needs there.
    fn needs(&self, id: IntervalId) -> Vec<(Range<Point>, Mask)> {
        match self[id].role {
            Role::Whole => self.lifetimes.facts.segments(self.job.program, self.order, self[id].value).collect(),
            _ => vec![(self[id].span.clone(), self[id].mask)],
        }
    }

    fn set_aside(&mut self, id: IntervalId, start: Place, choice: Choice, sink: &mut impl Sink<Event>) {
        let owner = if self[id].is_short() { Owner::Operand(id) } else { Owner::Value(id) };
        for (span, mask) in self.needs(id) {
            runs(start.byte as u32, mask).for_each(|bytes| self.reserved.add(start.class, bytes, &span, owner));
        }
        self.assign(id, start, choice, sink);
    }

    fn check_fixed(&self, id: IntervalId, start: Place) -> Result<(), Failure> {
        let (interval, size) = (&self[id], self.size(self[id].class));
        let (value, instr_at) = (interval.value, |point: Point| self.order[point.row() as usize]);
        let instr = instr_at(interval.span.start);
        match interval.role {
            Role::Whole if !interval.suits(start, size) => return Err(Failure::Misfixed { value, instr: Some(instr) }),
            _ if start.byte as u32 + interval.shape.len > size => {
                return Err(Failure::OperandOutsideBudget { value, place: start, instr });
            }
            _ => {}
        }
        let mut needs = self.needs(id).into_iter().rev();
        let clash = needs.find_map(|(span, mask)| Some((span.start, self.reservation_in_way(id, start, &span, mask)?)));
        let Some((from, Reservation { span, owner, .. })) = clash else { return Ok(()) };
        let (instr, other) = (instr_at(from.max(span.start)), owner.interval().map(|other| self[other].value));
        let is_writeout = self.job.program.instr(instr).kind == OpKind::Writeout;
        Err(match (interval.role, owner) {
            (Role::Whole, Owner::Clobber) if !is_writeout => Failure::Displaced { value, instr },
            (Role::Whole, _) => Failure::Collision { value, other, instr: Some(instr) },
            (_, Owner::Value(fixed)) => Failure::Displaced { value: self[fixed].value, instr },
            _ => Failure::NeverFits { value, class: interval.class, instr: Some(instr), pinned: None },
        })
    }

    fn unreserved_start(&self, id: IntervalId) -> Option<Place> {
        let (interval, size) = (&self[id], self.size(self[id].class));
        let mut is_open = vec![true; size as usize];
        for (span, mask) in self.needs(id) {
            for taken in self.reserved.during(interval.class, &span, |_| true, |_| true) {
                for own in runs(0, mask) {
                    let starts =
                        (taken.bytes.start + 1).saturating_sub(own.end)..taken.bytes.end.saturating_sub(own.start);
                    is_open[starts.start.min(size) as usize..starts.end.min(size) as usize].fill(false);
                }
            }
        }
        let mut open = interval.starts(size).filter(|&start| is_open[start as usize]);
        let start = if self.lifetimes.no_spill == NoSpill::ReservedHigh { open.last() } else { open.next() }?;
        Some(Place { class: interval.class, byte: start as i32 })
    }
}
