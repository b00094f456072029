//! Where an interval can go, given the intervals that have places and what is reserved.

use std::ops::Range;

use regscope_ir::{Mask, Place};

use crate::interval::{common, runs};
use crate::scan::Scan;
use crate::{IntervalId, Owner, Point, Reservation};

/// For each byte of a class, the end of what holds it while some interval lives.
#[derive(Default)]
pub(crate) struct Holders {
    ends: Vec<Point>,
}

impl Holders {
    /// The end of a byte that nothing holds. Nothing ends later, so a free place beats any other.
    pub const FREE: Point = Point(u32::MAX);
    /// The end of a byte whose holder cannot be spilled.
    pub const KEPT: Point = Point(0);

    #[inline]
    fn hold(&mut self, bytes: Range<u32>, end: Point) {
        let bytes = self.ends.iter_mut().take(bytes.end as usize).skip(bytes.start as usize);
        bytes.for_each(|held| *held = end.min(*held));
    }

    /// The end of whichever ends first among the holders of some bytes.
    #[inline]
    pub fn first_end(&self, start: u32, mask: Mask) -> Point {
        runs(start, mask).flatten().map(|byte| self.ends[byte as usize]).min().unwrap_or(Self::FREE)
    }

    #[inline]
    pub fn is_free(&self, start: u32, mask: Mask) -> bool {
        runs(start, mask).flatten().all(|byte| self.ends[byte as usize] == Self::FREE)
    }
}

impl Scan<'_> {
    /// Finds who holds each byte that `id` might take, among `others` and the reservations.
    pub fn find_holders(
        &self,
        holders: &mut Holders,
        id: IntervalId,
        others: &[IntervalId],
        can_spill: impl Fn(IntervalId) -> bool,
    ) {
        let (interval, storage) = (&self[id], self[id].class.storage());
        holders.ends.clear();
        holders.ends.resize(self.size(interval.class) as usize, Holders::FREE);
        for &other in others {
            let Some(start) = self.starts[other.index()].filter(|start| start.class.storage() == storage) else {
                continue;
            };
            if common(&interval.span, &self[other].span).is_some() {
                let end = if can_spill(other) { self[other].span.end } else { Holders::KEPT };
                runs(start.byte as u32, self[other].mask).for_each(|bytes| holders.hold(bytes, end));
            }
        }
        for taken in self.reserved.during(interval.class, &interval.span, |_| true, |taken| self.binds(id, taken)) {
            holders.hold(taken.bytes, Holders::KEPT);
        }
    }

    /// Whether a reservation applies to an interval at all.
    fn binds(&self, id: IntervalId, reservation: &Reservation) -> bool {
        let interval = &self[id];
        match reservation.owner {
            // Between its read and its write, a short interval of one row holds nothing.
            Owner::Clobber => !interval.is_short() || interval.span.start.row() != interval.last_row(),
            Owner::Depth => interval.fixed.is_none(),
            Owner::Value(_) | Owner::Operand(_) => true,
        }
    }

    /// Whether `other` has some of the bytes that `id` would take at `start`, at some of the same points.
    pub fn overlaps(&self, id: IntervalId, start: Place, other: IntervalId) -> bool {
        let shares_bytes = |place| start.shared_bytes(self[id].mask, place, self[other].mask) != 0;
        common(&self[id].span, &self[other].span).is_some() && self.starts[other.index()].is_some_and(shares_bytes)
    }

    /// The start at which `id` would hold the same value in the same place as `other`, while they are both in `span`.
    fn start_beside(&self, id: IntervalId, other: IntervalId, span: &Range<Point>) -> Option<Place> {
        let span = common(&self[id].span, span)?;
        let (own, theirs) = (self[id].holds(&span)?, self[other].holds(&span)?);
        let start = self.starts[other.index()].filter(|_| own.value == theirs.value)?;
        Some(start.plus(own.offset as i32 - theirs.offset as i32))
    }

    /// A reservation that keeps the bytes `mask` of `id` from being at `start` during `span`.
    pub fn reservation_in_way(
        &self,
        id: IntervalId,
        start: Place,
        span: &Range<Point>,
        mask: Mask,
    ) -> Option<Reservation> {
        let is_near = |bytes: &Range<u32>| {
            runs(start.byte as u32, mask).any(|own| own.start < bytes.end && bytes.start < own.end)
        };
        let counts = |taken: &Reservation| {
            let beside = taken.owner.interval().and_then(|other| self.start_beside(id, other, &taken.span));
            self.binds(id, taken) && beside != Some(start)
        };
        self.reserved.during(start.class, span, is_near, counts).next()
    }

    /// A place that `id` can share with another interval of its value, among `others` or placed before the scan.
    pub fn shared_start(&self, id: IntervalId, others: &[IntervalId]) -> Option<(Place, IntervalId)> {
        let interval = &self[id];
        let is_related = |&&other: &&IntervalId| {
            [self[other].value, self[other].result().value]
                .iter()
                .any(|&value| value == interval.value || value == interval.result().value)
        };
        let scanned = others.iter().filter(is_related).map(|&other| (other, self[other].span.clone()));
        let is_own = |taken: &Reservation| taken.owner.interval().is_some_and(|other| is_related(&&other));
        let has_reservations =
            self.has_reservations[interval.value.index()] || self.has_reservations[interval.result().value.index()];
        let reserved = self.reserved.during(interval.class, &interval.span, |_| has_reservations, is_own);
        let reserved = reserved.filter_map(|taken| Some((taken.owner.interval()?, taken.span)));
        let is_clear = |start: Place| {
            let is_beside = |other: IntervalId| self.start_beside(id, other, &self[other].span) == Some(start);
            interval.suits(start, self.size(interval.class))
                && others.iter().all(|&other| !self.overlaps(id, start, other) || is_beside(other))
                && self.reservation_in_way(id, start, &interval.span, interval.mask).is_none()
        };
        let mut places =
            scanned.chain(reserved).filter_map(|(other, span)| Some((self.start_beside(id, other, &span)?, other)));
        places.find(|&(start, _)| is_clear(start))
    }
}
