//! The scan's events, grouped into steps and indexed by step.

use regscope_ir::{Place, SpillId};
use regscope_linear_scan::{Choice, Event, Interval, IntervalId, Point, Spill};
use regscope_scene::MarkKind;
use regscope_trace::{Checkpoints, History, Replay};

use super::VIEW;
use crate::common::{self, RangeId, Steps};

/// The active list is copied once for this many changes to it.
const CHECKPOINT_INTERVAL: usize = 512;

/// `reached` is the interval whose start the scan line is at.
pub(super) enum Step {
    Intervals,
    /// These get their places before the scan.
    Reserve(Vec<IntervalId>),
    Expire {
        reached: IntervalId,
        ended: Vec<IntervalId>,
    },
    Assign {
        reached: IntervalId,
        start: Place,
        choice: Choice,
    },
    /// `inherited` counts the uses behind the scan line.
    Spill {
        reached: Option<IntervalId>,
        spill: SpillId,
        inherited: u32,
    },
    Pack {
        reached: IntervalId,
        members: Vec<IntervalId>,
    },
    Fail(IntervalId),
}

impl Step {
    pub fn reached(&self) -> Option<IntervalId> {
        match *self {
            Self::Intervals | Self::Reserve(_) => None,
            Self::Spill { reached, .. } => reached,
            Self::Expire { reached, .. }
            | Self::Assign { reached, .. }
            | Self::Pack { reached, .. }
            | Self::Fail(reached) => Some(reached),
        }
    }
}

/// An interval joins the active list, if this has its end, or leaves it.
struct Change {
    step: u32,
    interval: IntervalId,
    end: Option<Point>,
}

/// By their ends.
#[derive(Clone, Default)]
struct Active(Vec<(Point, IntervalId)>);

impl Replay<Change> for Active {
    fn apply(&mut self, &Change { interval, end, .. }: &Change) {
        self.0.retain(|&(_, other)| other != interval);
        if let Some(end) = end {
            self.0.insert(self.0.partition_point(|&(other, _)| other <= end), (end, interval));
        }
    }
}

pub(super) struct Record {
    pub steps: Vec<Step>,
    /// For each interval, where its first byte is. A spill takes that away.
    pub starts: History<Option<Place>>,
    changes: Vec<Change>,
    active: Checkpoints<Active>,
}

impl Record {
    pub fn new(
        timeline: &mut Steps,
        intervals: &[Interval],
        spills: &[Spill],
        events: &[Event],
        has_reservations: bool,
    ) -> Self {
        let (mut steps, mut starts, mut changes) = (Vec::new(), History::default(), Vec::new());
        timeline.phase("Scan", &["code", VIEW]);
        for step in [Some(Step::Intervals), has_reservations.then(|| Step::Reserve(Vec::new()))].into_iter().flatten() {
            timeline.add();
            steps.push(step);
        }
        let mut line = None;
        for event in events {
            let value = |id: IntervalId| intervals[id.index()].value;
            // An event either adds to the last step or makes a new one.
            let new = match (event, steps.last_mut(), line) {
                (&Event::Reached(interval), ..) => {
                    line = Some(interval);
                    None
                }
                (&Event::Expired(interval), Some(Step::Expire { ended: many, .. }), _)
                | (
                    &Event::Assigned { interval, choice: Choice::Fixed | Choice::Reserved, .. },
                    Some(Step::Reserve(many)),
                    _,
                ) => {
                    many.push(interval);
                    None
                }
                (&Event::Expired(interval), _, Some(reached)) => Some(Step::Expire { reached, ended: vec![interval] }),
                (Event::Assigned { choice: Choice::Inherited, .. }, Some(Step::Spill { inherited, .. }), _) => {
                    *inherited += 1;
                    None
                }
                (
                    &Event::Assigned { interval, choice: Choice::Packed, .. },
                    Some(Step::Pack { reached, members }),
                    _,
                ) if Some(*reached) == line => {
                    members.push(interval);
                    None
                }
                (&Event::Assigned { interval, choice: Choice::Packed, .. }, _, Some(reached)) => {
                    Some(Step::Pack { reached, members: vec![interval] })
                }
                (&Event::Assigned { interval, start, choice }, ..) => {
                    line.map(|_| Step::Assign { reached: interval, start, choice })
                }
                (&Event::Spilled(spill), _, reached) => {
                    let spilled = spills[spill.index()].interval;
                    let failed =
                        reached.filter(|&reached| reached != spilled).map(|reached| RangeId::of(value(reached)));
                    timeline.mark(MarkKind::Spill);
                    timeline.spill(common::Spill { failed, ..common::Spill::of(value(spilled)) });
                    Some(Step::Spill { reached, spill, inherited: 0 })
                }
                (&Event::Failed(interval), ..) => {
                    timeline.mark(MarkKind::Failure);
                    Some(Step::Fail(interval))
                }
                (Event::Expired(_) | Event::Copies { .. }, ..) => None,
            };
            if let Some(new) = new {
                timeline.add();
                steps.push(new);
            }
            let step = timeline.count() - 1;
            match *event {
                Event::Expired(interval) => changes.push(Change { step, interval, end: None }),
                Event::Spilled(spill) => {
                    let interval = spills[spill.index()].interval;
                    starts.set(interval.index(), step, None);
                    changes.push(Change { step, interval, end: None });
                }
                Event::Assigned { interval, start, .. } => {
                    starts.set(interval.index(), step, Some(start));
                    let end = intervals[interval.index()].span.end;
                    if line.is_some_and(|line| end > intervals[line.index()].span.start) {
                        changes.push(Change { step, interval, end: Some(end) });
                    }
                }
                Event::Reached(_) | Event::Failed(_) | Event::Copies { .. } => {}
            }
        }
        Self { active: Checkpoints::new(Active::default(), &changes, CHECKPOINT_INTERVAL), steps, starts, changes }
    }

    /// The active list once `step` has happened, from the interval that ends first.
    pub fn active(&self, step: u32) -> Vec<IntervalId> {
        let count = self.changes.partition_point(|change| change.step <= step);
        self.active.after(&self.changes, count).0.into_iter().map(|(_, interval)| interval).collect()
    }
}
