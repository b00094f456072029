//! Which views there are, and who draws each. Those of a round's problem are the LCRA lab's own.

use regscope_classic::{Choice, Reason};
use regscope_ir::{Line, RegClass, Summary};
use regscope_scene::{Control, Lab, Look, Pen, Place, Position, Subject, ViewInfo};

use super::solver::Solver;
use super::stage::Stage;
use super::steps::Step;
use super::{ProgramRecording, Run, code, flow, graph, listing, map, pressure, spills};
use crate::lcra::Allocation;
use crate::sweep::{self, Sweep};
use crate::words::count;

/// The setting that has a long program's matrix show every value, however long that takes.
const VALUES: &str = "values";
const NEARBY: &str = "nearby";
const ALL: &str = "all";

pub(super) fn views(run: &Run) -> Vec<ViewInfo> {
    let has_copies = run.steps.edges.iter().any(|edge| edge.moving().next().is_some());
    let views = [
        ("code", "Code", Place::Side, true),
        ("pressure", "Pressure", Place::UnderSide, true),
        ("map", "Register map", Place::Main, true),
        ("flow", "Control flow", Place::Main, true),
        ("why", "Why", Place::Main, true),
        ("schedule", "Dependencies", Place::Main, run.program.target.has_delays),
        ("copies", "Copy graph", Place::Main, has_copies),
        ("matrix", "Matrix", Place::Lower, true),
        ("graph", "Graph", Place::Lower, true),
        ("rounds", "Spills", Place::Lower, true),
        ("listing", "Final code", Place::Lower, true),
        (ViewInfo::SWEEP, "Budget", Place::Lower, true),
        ("spill", "Spill candidates", Place::Aside, !run.compiled.spills.is_empty()),
    ];
    let info = |(name, title, place, _)| {
        let scope =
            (name == "matrix" && run.is_paged()).then(|| Control::choice(VALUES, VALUES, NEARBY, &[NEARBY, ALL]));
        ViewInfo { controls: scope.into_iter().collect(), ..ViewInfo::new(name, title, place) }
    };
    views.into_iter().filter(|view| view.3).map(info).collect()
}

impl Run {
    /// Whether a step is one search by first fit, whose starts can be stepped through.
    fn is_search(&self, step: u32) -> bool {
        match self.steps.at(step) {
            Step::Place(placements) => {
                matches!(self.steps.placed(placements), [only] if only.choice == Choice::FirstFit)
            }
            step => matches!(step, Step::Fail(_)),
        }
    }

    fn is_spill_by_rule(&self, step: u32) -> bool {
        let by_rule = |first: u32| self.compiled.spills[first as usize].reason == Reason::Rule;
        matches!(self.steps.at(step), Step::Spill(spills) if by_rule(spills.start))
    }

    /// Lends the LCRA lab's account of a search, with its own number for the step.
    pub(super) fn with_search<Answer>(&self, step: u32, read: &dyn Fn(&Allocation, u32) -> Answer) -> Option<Answer> {
        let solver =
            self.is_search(step).then(|| self.solver_at(step, None))?.filter(|solver| step >= solver.first_step)?;
        let own = solver.step(self, step);
        (solver.allocation.step(own).searched() == solver.local(self.focus(step)?))
            .then(|| read(&solver.allocation, own))
    }

    pub(super) fn detail_count(&self, step: u32) -> u32 {
        match self.steps.at(step) {
            Step::Visit(visits) if visits.len() == 1 => {
                self.round(0).rows.of_block(self.visits.list[visits.start as usize].1).len() as u32 - 1
            }
            _ => self.with_search(step, &|lcra, step| lcra.detail_count(step)).unwrap_or(0),
        }
    }
}

/// A look in the terms of a round's problem, where a line means nothing.
fn translated(look: &Look, step: u32) -> Look {
    let named = |subject: &Option<Subject>| subject.clone().filter(|subject| !matches!(subject, Subject::Line(_)));
    let position = Position { step, ..look.position };
    Look { position, selected: named(&look.selected), hovered: named(&look.hovered), ..look.clone() }
}

fn with_solver(stage: &Stage, pen: &mut Pen, draw: &dyn Fn(&Solver, &mut Pen)) {
    if matches!(stage.step, Step::Start | Step::Schedule(_) | Step::Visit(_)) {
        return pen.placeholder("Interference follows from liveness, which has yet to settle.");
    }
    let (run, round, step) = (stage.run, &stage.round, stage.look.position.step);
    let row = stage
        .row_to_follow()
        .filter(|_| stage.look.selected.is_some() || !run.is_search(step) && !run.is_spill_by_rule(step));
    let solver = match stage.look.settings.get(VALUES) {
        Some(ALL) => run.whole_solver(round.number),
        _ => run.solver_at(step, row.and_then(|row| round.rows.timeline_row(run, row))),
    };
    match solver {
        Some(solver) => draw(&solver, pen),
        None => pen.placeholder("This round has more than 20 million interference entries, which is too many to show."),
    }
}

impl ProgramRecording {
    pub(super) fn draw_view(&self, view: &str, look: &Look, pen: &mut Pen) {
        let (run, step) = (&self.run, look.position.step);
        let stage = &Stage::new(run, look);
        match view {
            "code" => code::draw(stage, pen),
            "pressure" => pressure::draw(stage, pen),
            "map" => draw_map(stage, pen),
            "flow" => flow::draw(stage, pen),
            "why" => run.draw_why(&translated(look, 0), step, pen),
            "schedule" => self.draw_lab(Lab::Schedule, step, look, pen),
            "copies" => self.draw_lab(Lab::Copies, step, look, pen),
            "matrix" => with_solver(stage, pen, &|solver, pen| {
                let mut look = translated(look, solver.step(run, step));
                look.position.detail = look.position.detail.filter(|_| run.is_search(step));
                solver.allocation.draw("matrix", &look, pen);
                if solver.nodes.len() < solver.total {
                    pen.caption(format!("{} of {}", solver.nodes.len(), count(solver.total, "value")));
                }
            }),
            "graph" => with_solver(stage, pen, &|solver, pen| graph::draw(stage, solver, pen)),
            "rounds" => spills::draw(stage, pen),
            "listing" => match self.listing_rows().zip(run.code()) {
                Some((rows, code)) => listing::draw(stage, rows, code, pen),
                None => pen.placeholder("There is no final code, since the program has no allocation."),
            },
            ViewInfo::SWEEP => self.draw_sweep(pen),
            _ => draw_candidates(stage, pen),
        }
    }

    /// The graph that another lab draws of this step's input, or of the nearest step that has some.
    fn draw_lab(&self, lab: Lab, step: u32, look: &Look, pen: &mut Pen) {
        let steps = &self.run.steps;
        let suits = |step: &u32| match steps.at(*step) {
            Step::Schedule(_) => lab == Lab::Schedule,
            step => lab == Lab::Copies && matches!(step, Step::Copies(Some(_))),
        };
        let step = (0..=step).rfind(suits).or((step..steps.len()).find(suits)).unwrap_or(0);
        let mut nested = self.nested.borrow_mut();
        nested.take_if(|(known, _)| *known != step);
        let open = || self.run.lab_input(lab, step).ok().and_then(|(text, options)| (self.open_lab)(&text, &options));
        let Some(recording) = &nested.get_or_insert_with(|| (step, open())).1 else {
            return pen.placeholder("There is nothing to draw for this block.");
        };
        // The scheduler's second step adds each instruction's depth to the graph.
        let position = Position::at(u32::from(lab == Lab::Schedule));
        recording.draw("graph", &Look { position, ..translated(look, 0) }, pen);
        pen.recolour(&|subject| self.run.values_of(subject).first().map(|value| value.index()));
        let name = |block| &self.run.program.block(block).name;
        if let Step::Copies(Some(edge)) = *steps.at(step) {
            let edge = &steps.edges[edge as usize];
            let lanes = if self.run.unit() == "lane" { " · lanes numbered from r0.x" } else { "" };
            pen.caption(format!("{} to {}{lanes}", name(edge.from), name(edge.to)));
        }
    }

    fn draw_sweep(&self, pen: &mut Pen) {
        let (target, trials) = (self.run.program.target, &self.trials);
        let point = |&(registers, summary): &(u32, Option<Summary>)| {
            let outcome = summary.map_or("no allocation".into(), |summary| {
                format!("{}, {}", count(summary.spills, "spill"), count(summary.fills, "reload"))
            });
            let threads = summary.filter(|_| !target.thread_steps.is_empty()).map(|summary| summary.threads);
            sweep::Point { registers, spills: summary.map(|summary| summary.traffic()), threads, outcome }
        };
        if trials.sweep.len() < 2 {
            let is_running = !trials.budgets.is_empty();
            return pen.placeholder(if is_running {
                "Trying each budget…"
            } else {
                "The program is too large to try other budgets."
            });
        }
        pen.caption(if trials.budgets.is_empty() { "each compiled" } else { "still running" });
        let points: Vec<_> = trials.sweep.iter().map(point).collect();
        let thread_noun = target.thread_noun;
        let titles = ["spills and reloads", &format!("{thread_noun}s")];
        Sweep { points: &points, budget: self.run.compiled.budget, titles, thread_noun }.draw(pen);
    }
}

/// The selected line's registers; or the search that the step is; or the registers at the step's own line.
fn draw_map(stage: &Stage, pen: &mut Pen) {
    let (run, step, detail) = (stage.run, stage.look.position.step, stage.look.position.detail);
    let walked = run.walk.as_ref().map_or(&[][..], |walk| &walk.lines);
    let selected = || {
        let instr = run.instr_of(stage.look.selected.as_ref()?)?;
        let is_it = |&(line, _): &(u32, u32)| matches!(run.code().map(|code| code.lines[line as usize]), Some(Line::Instr { instr: own, .. }) if own == instr);
        walked.iter().position(is_it).map(|index| index as u32)
    };
    match *stage.step {
        Step::Execute(index) => return map::draw_machine(stage, pen, selected().unwrap_or(index)),
        Step::End if let Some(index) = selected() => return map::draw_machine(stage, pen, index),
        _ => {}
    }
    // The lab's registers are all one width, which Adreno's half and address registers are not.
    let fits_lab = |node| run.compiled.nodes[node].class == RegClass::GENERAL || !run.program.target.has_delays;
    let is_search = run.is_spill_by_rule(step) || run.with_search(step, &|_, _| ()).is_some();
    if is_search
        && (stage.selected.is_none() || detail.is_some())
        && run.focus(step).is_some_and(fits_lab)
        && let Some(solver) = run.solver_at(step, None)
    {
        return solver.allocation.draw("map", &translated(stage.look, solver.step(run, step)), pen);
    }
    let peak = || {
        stage
            .round
            .peaks
            .iter()
            .copied()
            .find(|&row| stage.round.sheet.pressure[row as usize] == stage.round.most_pressure())
    };
    map::draw_line(stage, pen, stage.row().or_else(peak).unwrap_or(0));
}

/// The candidates of the selected spill, or of the step's, or of the next to come.
fn draw_candidates(stage: &Stage, pen: &mut Pen) {
    let (run, step) = (stage.run, stage.look.position.step);
    let selected = stage.look.selected.as_ref().and_then(|subject| run.spill_index(subject));
    let own = if let Step::Rewrite(spills) = stage.step { Some(spills.start as usize) } else { None };
    let next = run.steps.spills.partition_point(|&when| when < step).min(run.steps.spills.len().saturating_sub(1));
    let index = selected.or(own).unwrap_or(next);
    if run.compiled.spills.get(index).is_none_or(|spill| spill.candidates.is_empty()) {
        return pen.placeholder("This spill had no other candidate.");
    }
    if run.steps.spills[index] > step && !stage.look.shows_hints() {
        return pen.placeholder("The ranking is hidden until the choice is made.");
    }
    spills::draw_candidates(stage, index, pen);
}
