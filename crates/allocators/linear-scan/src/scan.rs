//! The scan itself: the paper's `LinearScanRegisterAllocation`, `ExpireOldIntervals` and `SpillAtInterval`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Index;

use regscope_ir::{InstrId, Place, RegClass, SpillId};
use regscope_pipeline::{Failure, Job, Progress};
use regscope_trace::Sink;

use crate::lifetimes::Lifetimes;
use crate::reserved::Reserved;
use crate::room::Holders;
use crate::{Choice, Event, Interval, IntervalId, Point, Reason, Role, Spill};

/// Progress is reported each time that this many more intervals have been reached.
const PROGRESS_STRIDE: u32 = 1 << 14;

/// The order in which the scan takes the intervals.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    start: Point,
    /// At one point whole intervals go first, and then short ones from the widest down.
    short_width: Option<Reverse<u32>>,
    id: IntervalId,
}

pub(crate) struct Scan<'a> {
    pub job: Job<'a>,
    pub order: &'a [InstrId],
    pub lifetimes: &'a Lifetimes,
    pub intervals: &'a [Interval],
    /// For each interval, where its first byte is.
    pub starts: Vec<Option<Place>>,
    pub spills: Vec<Spill>,
    /// For each value, the decision that spilled it.
    pub spilled: Vec<Option<SpillId>>,
    pub reserved: Reserved,
    /// For each value, whether an interval of it was placed before the scan.
    pub has_reservations: Vec<bool>,
    /// The intervals that hold registers, by their ends. Those that were placed before the scan are not among them.
    pub active: Vec<IntervalId>,
    /// By their ends.
    pub expired: Vec<IntervalId>,
    unhandled: BinaryHeap<Reverse<Turn>>,
    /// The scan line.
    at: Point,
    sizes: [u32; RegClass::COUNT],
}

impl Index<IntervalId> for Scan<'_> {
    type Output = Interval;

    #[inline]
    fn index(&self, id: IntervalId) -> &Interval {
        &self.intervals[id.index()]
    }
}

impl<'a> Scan<'a> {
    pub fn new(job: Job<'a>, order: &'a [InstrId], lifetimes: &'a Lifetimes) -> Self {
        let (program, intervals) = (job.program, &lifetimes.intervals[..]);
        let mut sizes = [0; RegClass::COUNT];
        program
            .target
            .classes
            .iter()
            .for_each(|info| sizes[info.class.index()] = program.class_bytes(info.class, job.budget));
        Self {
            job,
            order,
            lifetimes,
            intervals,
            starts: vec![None; intervals.len()],
            spills: Vec::new(),
            spilled: vec![None; program.values.len()],
            reserved: Reserved::default(),
            has_reservations: vec![false; program.values.len()],
            active: Vec::new(),
            expired: Vec::new(),
            unhandled: BinaryHeap::new(),
            at: Point(0),
            sizes,
        }
    }

    pub fn run(&mut self, sink: &mut impl Sink<Event>, progress: &mut dyn FnMut(Progress)) -> Result<(), Failure> {
        self.reserve(sink)?;
        let settings = self.job.settings;
        for value in settings.spill.iter().chain(&settings.recompute) {
            let whole = self.lifetimes.wholes[value.index()].filter(|&id| self.is_unhandled(id));
            whole.into_iter().for_each(|id| self.spill(id, Reason::Asked, sink));
        }
        for id in (0..self.intervals.len()).map(IntervalId::new) {
            if self[id].role != Role::Spilled && self.is_unhandled(id) {
                self.enqueue(id);
            }
        }
        let (mut holders, mut reached) = (Holders::default(), 0);
        while let Some(Reverse(Turn { start, id, .. })) = self.unhandled.pop() {
            // It may have been packed with the others of its instruction.
            if self.is_unhandled(id) {
                debug_assert!(start >= self.at, "the scan line only moves on");
                self.at = start;
                sink.emit(|| Event::Reached(id));
                self.expire(sink);
                self.allocate(id, &mut holders, sink)?;
            }
            reached += 1;
            if reached % PROGRESS_STRIDE == 0 {
                progress(Progress { round: 0, placed: reached, nodes: reached + self.unhandled.len() as u32 });
            }
        }
        Ok(())
    }

    fn enqueue(&mut self, id: IntervalId) {
        let short_width = self[id].is_short().then_some(Reverse(self[id].shape.len));
        self.unhandled.push(Reverse(Turn { start: self[id].span.start, short_width, id }));
    }

    fn is_unhandled(&self, id: IntervalId) -> bool {
        self.starts[id.index()].is_none() && (self[id].is_short() || self.spilled[self[id].value.index()].is_none())
    }

    fn expire(&mut self, sink: &mut impl Sink<Event>) {
        let ended = self.active.partition_point(|&id| self[id].span.end <= self.at);
        self.active[..ended].iter().for_each(|&id| sink.emit(|| Event::Expired(id)));
        self.expired.extend(self.active.drain(..ended));
    }

    fn allocate(&mut self, id: IntervalId, holders: &mut Holders, sink: &mut impl Sink<Event>) -> Result<(), Failure> {
        let interval = &self.intervals[id.index()];
        let (size, place) = (self.size(interval.class), |byte: u32| Place { class: interval.class, byte: byte as i32 });
        let shared = self.shared_start(id, &self.active).map(|(start, other)| (start, Choice::Beside(other)));
        let free = shared.or_else(|| {
            self.find_holders(holders, id, &self.active, |_| false);
            interval
                .starts(size)
                .find(|&start| holders.is_free(start, interval.mask))
                .map(|start| (place(start), Choice::Free))
        });
        if let Some((start, choice)) = free {
            self.activate(id, start, choice, sink);
            return Ok(());
        }

        // A vector may need several spills, so a place is judged by the first of its holders to end.
        self.find_holders(holders, id, &self.active, |other| self.can_evict(other));
        let places = interval.starts(size).map(|start| (holders.first_end(start, interval.mask), Reverse(start)));
        let best = places.max().filter(|&(end, _)| end != Holders::KEPT);
        let Some((end, start)) = best.map(|(end, Reverse(start))| (end, place(start))) else {
            return match interval.role {
                Role::Whole if self.is_pinned(id) => Err(self.fail(id, sink)),
                Role::Whole => {
                    self.spill(id, Reason::NoPlace, sink);
                    Ok(())
                }
                _ => self.pack(id, sink),
            };
        };
        let victims: Vec<_> = self.active.iter().copied().filter(|&other| self.overlaps(id, start, other)).collect();
        if end > interval.span.end || self.is_pinned(id) {
            victims.into_iter().for_each(|victim| self.spill(victim, Reason::Evicted, sink));
            self.activate(id, start, Choice::Vacated, sink);
        } else {
            self.spill(id, Reason::EndsLast { rival: victims[0] }, sink);
        }
        Ok(())
    }

    /// Whether an interval must be in registers.
    pub fn is_pinned(&self, id: IntervalId) -> bool {
        let value = self.job.program.value(self[id].value);
        self[id].is_short() || value.no_spill || value.fixed.is_some()
    }

    /// Spilling a value that is in use at the scan line would not free its register there.
    fn can_evict(&self, id: IntervalId) -> bool {
        let (uses, bundle) =
            (self.lifetimes.shorts.of(self[id].value.0), &self.lifetimes.facts.bundles[self.at.row() as usize]);
        let later = &uses[uses.partition_point(|&short| self[short].span.start.row() < bundle.start)..];
        let mut here = later.iter().map(|&short| &self[short]).take_while(|short| short.span.start.row() < bundle.end);
        !self.is_pinned(id) && !here.any(|short| short.role == Role::Spilled && short.span.contains(&self.at))
    }

    /// Puts a value in memory for all its life, and gives its uses their short intervals.
    pub fn spill(&mut self, id: IntervalId, reason: Reason, sink: &mut impl Sink<Event>) {
        debug_assert!(self[id].role == Role::Whole && self[id].fixed.is_none());
        let (value, spill, lifetimes) = (self[id].value, SpillId::new(self.spills.len()), self.lifetimes);
        self.spills.push(Spill { interval: id, reason, is_recomputed: lifetimes.recipes[value.index()].is_some() });
        self.spilled[value.index()] = Some(spill);
        self.active.retain(|&other| other != id);
        sink.emit(|| Event::Spilled(spill));
        let held = self.starts[id.index()].take();
        for &short in
            lifetimes.shorts.of(value.0).iter().filter(|short| lifetimes.intervals[short.index()].role == Role::Spilled)
        {
            match held.filter(|_| self[short].span.start < self.at) {
                Some(start) if self[short].span.end > self.at => {
                    self.activate(short, start.plus(self[short].offset as i32), Choice::Inherited, sink)
                }
                Some(start) => self.assign(short, start.plus(self[short].offset as i32), Choice::Inherited, sink),
                None => self.enqueue(short),
            }
        }
    }

    pub fn assign(&mut self, id: IntervalId, start: Place, choice: Choice, sink: &mut impl Sink<Event>) {
        self.starts[id.index()] = Some(start);
        if matches!(choice, Choice::Fixed | Choice::Reserved) {
            for value in [self[id].value, self[id].result().value] {
                self.has_reservations[value.index()] = true;
            }
        }
        sink.emit(|| Event::Assigned { interval: id, start, choice });
    }

    /// Gives an interval its place, and adds it to the active list unless it is there or has ended.
    pub fn activate(&mut self, id: IntervalId, start: Place, choice: Choice, sink: &mut impl Sink<Event>) {
        self.assign(id, start, choice, sink);
        let end = self[id].span.end;
        if end > self.at && !(choice == Choice::Packed && self.active.contains(&id)) {
            self.active.insert(self.active.partition_point(|&other| self[other].span.end <= end), id);
        }
    }

    /// Gives up on an interval, and blames a value that may not be spilled if one holds a register that it could use.
    pub fn fail(&self, id: IntervalId, sink: &mut impl Sink<Event>) -> Failure {
        sink.emit(|| Event::Failed(id));
        let &Interval { value, class, ref span, .. } = &self[id];
        let reserved = self.reserved.during(class, span, |_| true, |_| true).filter_map(|taken| taken.owner.interval());
        let mut near =
            self.active.iter().copied().filter(|&other| self[other].class.storage() == class.storage()).chain(reserved);
        let is_kept = |&other: &IntervalId| !self[other].is_short() && self.is_pinned(other);
        let pinned = Some(id).filter(is_kept).or_else(|| near.find(is_kept)).map(|other| self[other].value);
        Failure::NeverFits { value, class, instr: Some(self.order[span.start.row() as usize]), pinned }
    }

    /// How many bytes of a class may be used.
    pub fn size(&self, class: RegClass) -> u32 {
        self.sizes[class.index()]
    }
}
