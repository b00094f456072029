//! From the pipeline's events to the one timeline that the user walks through.

use std::ops::Range;

use regscope_classic::{Choice, Compiled, Event, NodeId, Reason};
use regscope_ir::{BlockId, Program, SpillId};
use regscope_pipeline::EdgeCopy;
use regscope_scene::{Mark, MarkKind, Phase};
use regscope_trace::History;

use super::liveness::Visits;
use super::machine::Walk;

/// This many placements in a row with nothing in their way share a step, as they do in the LCRA lab.
const FOLD_FROM: usize = 3;
/// Past this many rounds, those in the middle share a phase.
const MOST_ROUND_PHASES: u32 = 3;
/// Past this many cuts in a row, they share a step.
const MOST_CUT_STEPS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Start,
    /// `None` when no block changes its order.
    Schedule(Option<BlockId>),
    /// These visits of the liveness analysis.
    Visit(Range<u32>),
    FixedPoint,
    Peak(u32),
    Interference,
    /// These of [`Steps::placements`].
    Place(Range<u32>),
    Fail(NodeId),
    Grow(u32),
    Lift(Vec<NodeId>),
    /// These of the run's spills.
    Spill(Range<u32>),
    /// The code for these spills goes in. The step belongs to the next round.
    Rewrite(Range<u32>),
    Placed,
    /// One of [`Steps::edges`], or `None` for all those that need no instruction.
    Copies(Option<u32>),
    /// The line at this point of the walk through the final code.
    Execute(u32),
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub node: NodeId,
    pub byte: u32,
    pub choice: Choice,
}

pub(super) struct Edge {
    pub from: BlockId,
    pub to: BlockId,
    pub copies: Vec<EdgeCopy>,
}

#[derive(Default)]
pub(super) struct Steps {
    pub list: Vec<Step>,
    /// The first step of each round.
    pub round_starts: Vec<u32>,
    pub placements: Vec<Placement>,
    /// For each node, where in its file it starts.
    pub bytes: History<Option<u32>>,
    /// For each spill, the step that chooses it.
    pub spills: Vec<u32>,
    pub edges: Vec<Edge>,
    pub phases: Vec<Phase>,
    pub marks: Vec<Mark>,
}

impl Edge {
    pub fn moving(&self) -> impl Iterator<Item = &EdgeCopy> {
        self.copies.iter().filter(|copy| copy.is_needed())
    }
}

impl Steps {
    pub fn len(&self) -> u32 {
        self.list.len() as u32
    }

    pub fn at(&self, step: u32) -> &Step {
        &self.list[step as usize]
    }

    pub fn round_at(&self, step: u32) -> u32 {
        self.round_starts.partition_point(|&start| start <= step) as u32 - 1
    }

    pub fn of_round(&self, round: u32) -> Range<u32> {
        self.round_starts[round as usize]..self.round_starts.get(round as usize + 1).copied().unwrap_or(self.len())
    }

    pub fn placed(&self, placements: &Range<u32>) -> &[Placement] {
        &self.placements[placements.start as usize..placements.end as usize]
    }

    /// The step at which a round fails, and the node that has no place.
    pub fn failure(&self, round: u32) -> Option<(u32, NodeId)> {
        self.of_round(round)
            .find_map(|step| if let Step::Fail(node) = *self.at(step) { Some((step, node)) } else { None })
    }

    fn phase(&mut self, name: impl Into<String>, views: &[&str]) {
        let start = self.len();
        self.phases.pop_if(|last| last.start == start);
        self.phases.push(Phase::new(name, start, views));
    }

    fn mark(&mut self, kind: MarkKind, step: Step) {
        self.marks.push(Mark { step: self.len(), kind });
        self.list.push(step);
    }

    pub fn add_schedule(&mut self, program: &Program, compiled: &Compiled) {
        self.round_starts.push(0);
        self.phase("Schedule", &["code", "schedule"]);
        self.list.push(Step::Start);
        let order = &compiled.timeline.order;
        let is_moved = |block: &BlockId| program.block(*block).instr_ids().any(|id| order[id.index()] != id);
        self.list.extend(program.block_ids().filter(is_moved).map(|block| Step::Schedule(Some(block))));
        if self.len() == 1 {
            self.list.push(Step::Schedule(None));
        }
    }

    pub fn add_liveness(&mut self, visits: &Visits, peaks: &[u32]) {
        self.phase("Liveness", &["code", "flow"]);
        self.list.extend(visits.groups().map(Step::Visit));
        self.list.push(Step::FixedPoint);
        peaks.iter().for_each(|&row| self.mark(MarkKind::Peak, Step::Peak(row)));
    }

    pub fn add_rounds(&mut self, compiled: &Compiled, events: Vec<Event>) {
        let is_folded = compiled.rounds > MOST_ROUND_PHASES;
        let allocate = |round: u32| match compiled.rounds {
            1 => "Allocate".into(),
            rounds if is_folded && round == 1 => format!("Rounds 2 to {}", rounds - 1),
            _ => format!("Allocate {}", round + 1),
        };
        self.phase(allocate(0), &["map", "matrix"]);
        self.list.push(Step::Interference);
        let is_cut = |event: &Event| matches!(*event, Event::Spilled(id) if matches!(compiled.spills[id.index()].reason, Reason::Cut { .. } | Reason::Split { .. }));
        let together = |one: &Event, next: &Event| match (one, next) {
            (Event::Placed { choice: Choice::Fixed, .. }, Event::Placed { choice: Choice::Fixed, .. })
            | (Event::Lifted(_), Event::Lifted(_)) => true,
            _ => is_free(one) && is_free(next) || is_cut(one) && is_cut(next),
        };
        let (mut round, mut rewritten) = (0, 0);
        for run in events.chunk_by(together) {
            match run[0] {
                Event::Round(0) | Event::Divided | Event::Copies { .. } => {}
                Event::Round(next) => {
                    round = next;
                    self.round_starts.resize(next as usize + 1, self.len());
                    let spills = std::mem::replace(&mut rewritten, self.spills.len() as u32)..rewritten;
                    self.list.extend((!spills.is_empty()).then_some(Step::Rewrite(spills)));
                    if !is_folded || next == 1 || next + 1 == compiled.rounds {
                        self.phase(allocate(next), &["map", "matrix"]);
                    }
                }
                Event::Placed { choice, .. } if choice == Choice::Fixed || run.len() >= FOLD_FROM => self.place(run),
                Event::Placed { .. } => run.chunks(1).for_each(|single| self.place(single)),
                Event::Failed(node) => self.mark(MarkKind::Failure, Step::Fail(node)),
                Event::Grew(registers) => self.list.push(Step::Grow(registers)),
                Event::Lifted(_) => self.lift(run),
                Event::Spilled(first) => {
                    if compiled.spills[first.index()].reason == Reason::Asked {
                        rewritten = first.0 + 1;
                    } else if (!is_folded || round == 0) && !matches!(self.list.last(), Some(Step::Spill(_))) {
                        self.phase("Spill", &["map", "rounds"]);
                    }
                    self.spill(first, run.len());
                }
            }
        }
        self.round_starts.resize(compiled.rounds as usize, self.len());
        self.edges.extend(events.into_iter().filter_map(|event| match event {
            Event::Copies { from, to, copies } => Some(Edge { from, to, copies }),
            _ => None,
        }));
    }

    fn place(&mut self, events: &[Event]) {
        let (step, start) = (self.len(), self.placements.len() as u32);
        for event in events {
            if let Event::Placed { node, byte, choice } = *event {
                self.bytes.set(node.index(), step, Some(byte));
                self.placements.push(Placement { node, byte, choice });
            }
        }
        self.list.push(Step::Place(start..self.placements.len() as u32));
    }

    fn lift(&mut self, events: &[Event]) {
        let lifted = |event: &Event| if let Event::Lifted(node) = *event { Some(node) } else { None };
        let (step, nodes): (_, Vec<_>) = (self.len(), events.iter().filter_map(lifted).collect());
        nodes.iter().for_each(|node| self.bytes.set(node.index(), step, None));
        self.list.push(Step::Lift(nodes));
    }

    fn spill(&mut self, first: SpillId, count: usize) {
        let (share, end) = (count.div_ceil(MOST_CUT_STEPS), first.0 + count as u32);
        for start in (first.0..end).step_by(share) {
            let spills = start..end.min(start + share as u32);
            self.spills.resize(spills.end as usize, self.len());
            self.mark(MarkKind::Spill, Step::Spill(spills));
        }
    }

    /// The walk is absent when the program has no allocation.
    pub fn add_ending(&mut self, walk: Option<&Walk>) {
        if let Some(walk) = walk {
            self.list.push(Step::Placed);
            self.phase("Copies", &["copies", "listing"]);
            let moving = (0..).zip(&self.edges).filter(|(_, edge)| edge.moving().next().is_some());
            let steps: Vec<_> = moving.map(|(index, _)| Step::Copies(Some(index))).collect();
            let has_quiet = steps.len() < self.edges.len().max(1);
            self.list.extend(steps.into_iter().chain(has_quiet.then_some(Step::Copies(None))));
            self.phase("Run", &["map", "listing"]);
            self.list.extend((0..walk.lines.len() as u32).map(Step::Execute));
        }
        self.list.push(Step::End);
    }
}

fn is_free(event: &Event) -> bool {
    matches!(event, Event::Placed { byte: 0, choice: Choice::FirstFit, .. })
}
