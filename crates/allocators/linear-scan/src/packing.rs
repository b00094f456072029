//! The last resort for a short interval: placing all those of its bundle together.
//!
//! Taken one by one, they can leave only gaps that are too narrow for a vector. And a value that the instruction reads
//! only in part holds more registers whole than it would spilled.

use std::cmp::Reverse;
use std::ops::Range;

use regscope_ir::Place;
use regscope_pipeline::Failure;
use regscope_trace::Sink;

use crate::interval::common;
use crate::room::Holders;
use crate::scan::Scan;
use crate::{Choice, Event, IntervalId, Point, Reason, Role};

/// A search gives up after taking back this many places.
const MOST_RETREATS: u32 = 2000;

impl Scan<'_> {
    /// Spills the values in the way, from the one that ends last, until the short intervals around `id` fit.
    pub fn pack(&mut self, id: IntervalId, sink: &mut impl Sink<Event>) -> Result<(), Failure> {
        let rows = &self.lifetimes.facts.bundles[self[id].span.start.row() as usize];
        let bundle = Point::read(rows.start)..Point::read(rows.end);
        loop {
            let (group, span) = self.group(id, &bundle);
            let ended = self.expired.iter().rev().take_while(|&&other| self[other].span.end > span.start);
            let is_near = |other: &IntervalId| {
                // A short interval is outside the group only if it inherited its place from a value of another class.
                let is_in_group = self[*other].is_short() && self[*other].class.storage() == self[id].class.storage();
                let start =
                    self.starts[other.index()].filter(|start| start.class.storage() == self[id].class.storage());
                start.is_some() && common(&span, &self[*other].span).is_some() && !is_in_group
            };
            let wholes = self.active.iter().chain(ended).copied().filter(|&other| !self[other].is_short());
            let mut others: Vec<_> = wholes.chain(self.movable(&bundle)).filter(is_near).collect();
            let victim = others
                .iter()
                .copied()
                .filter(|&other| !self.is_pinned(other))
                .max_by_key(|&other| self[other].span.end);
            let old: Vec<_> = group.iter().map(|member| self.starts[member.index()].take()).collect();
            let mut retreats = MOST_RETREATS;
            let is_packed = self.search(&group, &mut others, &mut retreats);
            for (&member, old) in group.iter().zip(old) {
                let new = std::mem::replace(&mut self.starts[member.index()], old);
                if let Some(start) = new.filter(|_| is_packed && new != old) {
                    self.activate(member, start, Choice::Packed, sink);
                }
            }
            match victim {
                _ if is_packed => return Ok(()),
                Some(victim) => self.spill(victim, Reason::Crowded, sink),
                None => return Err(self.fail(id, sink)),
            }
        }
    }

    /// The short intervals of a bundle that need a place and are free to take any.
    fn movable(&self, bundle: &Range<Point>) -> impl Iterator<Item = IntervalId> {
        let shorts = &self.intervals[..self.lifetimes.short_count];
        let before = |limit: Point| shorts.partition_point(|short| short.span.start < limit);
        (before(bundle.start)..before(bundle.end)).map(IntervalId::new).filter(|&id| {
            self[id].fixed.is_none()
                && (self[id].role == Role::Constrained || self.spilled[self[id].value.index()].is_some())
        })
    }

    /// Those that compete with `id` for registers, or with one that does, widest first; and the points that they cover.
    fn group(&self, id: IntervalId, bundle: &Range<Point>) -> (Vec<IntervalId>, Range<Point>) {
        let storage = self[id].class.storage();
        let is_rival = |&other: &IntervalId| self[other].class.storage() == storage;
        let (mut group, mut span) = (Vec::new(), self[id].span.clone());
        loop {
            let count = group.len();
            group.clear();
            group.extend(
                self.movable(bundle).filter(is_rival).filter(|&other| common(&span, &self[other].span).is_some()),
            );
            span = group.iter().fold(span, |span, &member| {
                span.start.min(self[member].span.start)..span.end.max(self[member].span.end)
            });
            if group.len() == count {
                group.sort_by_key(|&member| Reverse((self[member].shape.len, self[member].shape.align)));
                return (group, span);
            }
        }
    }

    /// First fit with backtracking. The places that it finds are left in `starts`.
    fn search(&mut self, group: &[IntervalId], placed: &mut Vec<IntervalId>, retreats: &mut u32) -> bool {
        let Some((&id, rest)) = group.split_first() else { return true };
        let (interval, mut holders) = (&self.intervals[id.index()], Holders::default());
        self.find_holders(&mut holders, id, placed, |_| false);
        let free = interval.starts(self.size(interval.class)).filter(|&start| holders.is_free(start, interval.mask));
        let shared = self.shared_start(id, placed).map(|(start, _)| start);
        placed.push(id);
        for start in shared.into_iter().chain(free.map(|byte| Place { class: interval.class, byte: byte as i32 })) {
            self.starts[id.index()] = Some(start);
            if self.search(rest, placed, retreats) {
                return true;
            }
            let Some(left) = retreats.checked_sub(1) else { break };
            *retreats = left;
        }
        self.starts[id.index()] = None;
        placed.pop();
        false
    }
}
