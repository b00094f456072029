//! The Program tab: scheduling, liveness, allocation, spilling, copies and a run of the result, on one timeline.
//!
//! A [`Run`] indexes the pipeline's decisions, and the code and live ranges of all rounds together. A round is picked out
//! of those when it is looked at, so the first picture does not wait for hundreds of them.

mod cause;
mod code;
mod crowding;
mod demand;
mod exercise;
mod fewer;
mod flow;
mod graph;
mod labs;
mod listing;
mod liveness;
mod machine;
mod map;
mod notes;
mod paths;
mod pictures;
mod pressure;
mod round;
mod rows;
mod run;
mod sentences;
mod sheet;
mod solver;
mod spills;
mod stage;
mod steps;
mod stops;
mod tracks;
mod trials;
mod why;

use std::cell::{OnceCell, RefCell};

pub use fewer::Fewer;
use regscope_classic::NodeId;
use regscope_ir::{InstrId, Place, RegClass, TARGETS};
use regscope_scene::{
    Action, Control, ControlKind, Figure, Lab, Look, MarkKind, Note, Options, Outline, Pen, Position, Question,
    Sentence, Subject, Task, Verdict,
};
pub use run::Run;
pub use trials::{Fix, Trials};
pub use why::{Explanation, Involved};

use crate::lcra::Allocation;
use crate::words::count;
use crate::{Demand, Recording};

/// Records the text of another lab, whose picture a phase then borrows.
pub type OpenLab = fn(&str, &Options) -> Option<Box<dyn Recording>>;

/// Another lab's recording, and the step that it was made for.
type Nested = (u32, Option<Box<dyn Recording>>);

pub struct ProgramRecording {
    run: Run,
    trials: Trials,
    listing: OnceCell<listing::Rows>,
    open_lab: OpenLab,
    nested: RefCell<Option<Nested>>,
}

impl ProgramRecording {
    pub fn new(run: Run, open_lab: OpenLab) -> Self {
        Self { trials: Trials::new(&run), run, listing: OnceCell::new(), open_lab, nested: RefCell::default() }
    }

    fn listing_rows(&self) -> Option<&listing::Rows> {
        self.run.code().map(|code| self.listing.get_or_init(|| listing::Rows::new(&self.run.program, code)))
    }
}

impl Run {
    /// The result in a few words.
    pub fn summary(&self) -> String {
        let Some(summary) = self.code().map(|code| code.summary) else { return "no allocation".into() };
        let has_threads = !self.program.target.thread_steps.is_empty();
        let parts = [
            (summary.registers, "register", true),
            (summary.threads, self.program.target.thread_noun, has_threads),
            (summary.spills, "spill", true),
            (summary.fills, "reload", summary.fills > 0),
            (summary.moves, "move", summary.moves > 0),
            (summary.nops, "nop", summary.nops > 0),
        ];
        parts.iter().filter(|part| part.2).map(|&(number, noun, _)| count(number, noun)).collect::<Vec<_>>().join(" · ")
    }

    /// As much of the summary as fits in a toolbar.
    fn headline(&self) -> String {
        match self.code().map(|code| code.summary).filter(|summary| summary.traffic() > 0) {
            Some(summary) => format!("{} · {}", count(summary.spills, "spill"), count(summary.fills, "reload")),
            None => self.summary().replace(" · 0 spills", ""),
        }
    }

    fn figures(&self) -> Vec<Figure> {
        let (Some(summary), target) = (self.code().map(|code| code.summary), self.program.target) else {
            return Vec::new();
        };
        let threads = format!("{}s", target.thread_noun);
        let others = target.budgeted_classes().skip(1);
        let others = others.map(|info| Figure::new(&format!("{} registers", info.name), summary.used[info.class]));
        let figures = [
            (threads.as_str(), summary.threads, !target.thread_steps.is_empty()),
            ("spills", summary.spills, true),
            ("reloads", summary.fills, true),
            ("moves", summary.moves, true),
            ("recomputes", summary.recomputes, true),
            ("nops", summary.nops, true),
            ("bank conflicts", summary.bank_conflicts, target.banks.is_some()),
            ("instructions", summary.instructions, true),
            ("rounds", self.compiled.rounds, true),
        ];
        let figures = figures.iter().filter(|figure| figure.2).map(|&(name, value, _)| Figure::new(name, value));
        [Figure::new("registers", summary.registers)].into_iter().chain(others).chain(figures).collect()
    }

    fn controls(&self) -> Vec<Control> {
        let target = self.program.target;
        let kind =
            ControlKind::Choice(TARGETS.iter().map(|target| (target.name.into(), target.title.into())).collect());
        vec![
            Control { key: Options::TARGET.into(), label: "target".into(), value: target.name.into(), kind },
            Control::number(Options::REGISTERS, "registers", self.compiled.budget, 1, target.max_registers()),
            Control::strategy(self.is_tuned()),
            Allocation::rule_control(regscope_classic::spill_rule(&self.settings)),
        ]
    }
}

impl Recording for ProgramRecording {
    fn outline(&self) -> Outline {
        let (run, steps) = (&self.run, &self.run.steps);
        let failure = steps.failure(run.blamed_round()).map(|(step, _)| step);
        let peak = steps.marks.iter().find(|mark| mark.kind == MarkKind::Peak).map(|mark| mark.step);
        let placed = steps.list.iter().position(|step| *step == steps::Step::Placed).map(|step| step as u32);
        Outline {
            lab: Lab::Program,
            step_count: steps.len(),
            start: failure.map(|step| step - 1).or(placed).or(peak).unwrap_or(0),
            phases: steps.phases.clone(),
            marks: steps.marks.clone(),
            views: pictures::views(run),
            controls: run.controls(),
            summary: run.headline(),
            figures: run.figures(),
            checked: run.code().is_some(),
        }
    }

    fn sentence(&self, position: Position) -> Sentence {
        self.run.sentence(position)
    }

    fn anchor(&self, step: u32) -> String {
        self.run.anchor(step)
    }

    fn draw(&self, view: &str, look: &Look, pen: &mut Pen) {
        self.draw_view(view, look, pen);
    }

    fn detail_count(&self, step: u32) -> u32 {
        self.run.detail_count(step)
    }

    fn line(&self, step: u32) -> Option<u32> {
        Some(self.run.program.instr(self.run.instr_at(step)?).line).filter(|&line| line != 0)
    }

    fn line_of(&self, subject: &Subject) -> Option<u32> {
        let run = &self.run;
        let instr = run.instr_of(subject).or_else(|| run.first_instr(NodeId(run.values_of(subject).first()?.0)))?;
        Some(run.program.instr(instr).line).filter(|&line| line != 0)
    }

    fn demands(&self) -> Vec<Demand> {
        self.run.demands()
    }

    fn stops(&self, subject: &Subject) -> Vec<u32> {
        self.run.stops(subject)
    }

    fn subjects(&self, offer: &mut dyn FnMut(Subject)) {
        let (run, target) = (&self.run, self.run.program.target);
        let is_first_of_its_name = |node: &NodeId| run.node_named(run.name(*node)) == Some(*node);
        run.compiled.nodes.ids().filter(is_first_of_its_name).for_each(|node| offer(run.subject(node)));
        for register in 0..run.compiled.budget {
            let name = target.name_place(Place {
                class: RegClass::GENERAL,
                byte: (register * target.general().register_bytes) as i32,
            });
            offer(Subject::Register(name.split('.').next().unwrap_or_default().into()));
        }
        (0..run.program.instrs.len()).for_each(|instr| offer(run.instr_subject(InstrId::new(instr))));
    }

    fn notes(&self, look: &Look) -> Vec<Note> {
        self.run.notes(&self.trials, look)
    }

    fn drag(&self, look: &Look, from: &Subject, to: &Subject) -> Result<Action, String> {
        self.run.drag(look, from, to)
    }

    fn command(&self, look: &Look, command: &str) -> Result<Action, String> {
        self.run.command(look, command)
    }

    fn work(&mut self) -> bool {
        // Each would otherwise hold up the first frame that needs it.
        self.run.machine();
        self.listing_rows();
        self.trials.work(&self.run)
    }

    fn question(&self, step: u32) -> Option<Question> {
        self.run.question(step)
    }

    fn task(&self) -> Option<Task> {
        self.run.task()
    }

    fn grade(&self, answer: &str) -> Verdict {
        self.run.grade(answer)
    }
}
