//! A stage of a Midgard log: our run of its program, and then a phase that walks through the code Mesa made of it.
//!
//! The program carries the log's line numbers and its steps come first, so its recording is passed on unchanged.

mod code;
mod lifetimes;
mod phase;
mod pictures;
mod pressure;
mod registers;
mod sentences;
mod usage;

use regscope_import::mesa_log::Stage;
use regscope_scene::{
    Action, Block, Lab, Look, Note, Options, Outline, Pen, Position, Question, Sentence, Subject, Task, Verdict,
};
pub use sentences::agreement;
pub use usage::{Live, Usage};

use self::phase::MesaPhase;
use self::pictures::{Moment, VIEWS};
use crate::Recording;

const OPEN_PROGRAM: &str = "open-recovered";

pub struct MesaRecording {
    /// Missing if the stage has only the MIR after allocation.
    ours: Option<Box<dyn Recording>>,
    /// Missing if it has none.
    mesa: Option<MesaPhase>,
    /// How many steps ours has.
    our_steps: u32,
    our_start: u32,
    assumptions: Vec<String>,
    program: Option<String>,
    options: Options,
}

fn row_of(usage: &Usage, subject: &Subject) -> Option<usize> {
    if let Subject::Line(line) = subject { usage.row_of(*line) } else { None }
}

impl MesaRecording {
    pub fn new(stage: Stage, ours: Option<Box<dyn Recording>>, options: Options) -> Self {
        let Stage { allocated, assumptions, program, .. } = stage;
        let (our_steps, our_start) =
            ours.as_ref().map(|ours| ours.outline()).map_or((0, 0), |own| (own.step_count, own.start));
        let mesa = allocated.map(|code| MesaPhase::new(Usage::new(code), our_steps));
        Self { ours, mesa, our_steps, our_start, assumptions, program, options }
    }

    fn ours_at(&self, step: u32) -> Option<&dyn Recording> {
        self.ours.as_deref().filter(|_| step < self.our_steps)
    }

    fn mesa_at(&self, step: u32) -> Option<&MesaPhase> {
        self.mesa.as_ref().filter(|_| step >= self.our_steps)
    }

    /// Our run, and a look that it has: during Mesa's phase it stands at its end.
    fn ours_for(&self, look: &Look) -> Result<(&dyn Recording, Look), String> {
        let ours = self.ours.as_deref().ok_or("This stage has only Mesa's finished code, which cannot be changed.")?;
        let position =
            if look.position.step < self.our_steps { look.position } else { Position::at(self.our_steps - 1) };
        Ok((ours, Look { position, ..look.clone() }))
    }

    fn mesa_note(&self, mesa: &MesaPhase, is_shown: bool) -> Note {
        let (usage, counts) = (&mesa.usage, mesa.usage.code.figures());
        let figures = counts.named().map(|(name, figure)| crate::words::count(figure, &name[..name.len() - 1]));
        let mut blocks = vec![Block::text(figures.join(", ") + ".", agreement(&usage.code))];
        let mut buttons = vec![("Go to Mesa's peak".into(), Action::Seek(mesa.step_of(usage.peak)))];
        if is_shown {
            buttons.extend(self.ours.is_some().then(|| ("Go to our run".into(), Action::Seek(self.our_start))));
        }
        blocks.push(Block::Buttons(buttons));
        Note::new("What Mesa did", blocks)
    }
}

impl Recording for MesaRecording {
    fn outline(&self) -> Outline {
        let mut outline = self.ours.as_ref().map(|ours| ours.outline()).unwrap_or_else(|| Outline {
            lab: Lab::Program,
            step_count: 0,
            start: 0,
            phases: Vec::new(),
            marks: Vec::new(),
            views: Vec::new(),
            controls: Vec::new(),
            summary: String::new(),
            figures: Vec::new(),
            checked: false,
        });
        self.mesa.iter().for_each(|mesa| mesa.extend(&mut outline));
        outline
    }

    fn sentence(&self, position: Position) -> Sentence {
        let ours = || self.ours_at(position.step).map(|ours| ours.sentence(position));
        self.mesa_at(position.step).map(|mesa| mesa.sentence(position.step)).or_else(ours).unwrap_or_default()
    }

    fn anchor(&self, step: u32) -> String {
        match self.ours_at(step) {
            Some(_) if step + 1 == self.our_steps && self.mesa.is_some() => "our end".into(),
            Some(ours) => ours.anchor(step),
            None => self.line(step).map_or("mesa".into(), |line| format!("mesa line {line}")),
        }
    }

    fn draw(&self, view: &str, look: &Look, pen: &mut Pen) {
        match (VIEWS.iter().find(|(name, ..)| *name == view), &self.mesa) {
            (Some(_), Some(mesa)) if mesa.usage.code.lines.is_empty() => pen.placeholder("Mesa's code is empty."),
            (Some((.., draw)), Some(mesa)) => draw(&Moment { usage: &mesa.usage, look, row: mesa.shown(look) }, pen),
            // This view has no tab to go behind, and would be taken for Mesa's.
            _ if view == "spill" && self.mesa_at(look.position.step).is_some() => {
                pen.placeholder("A log does not tell which values Mesa weighed. Go to our run to see ours.");
            }
            _ => self.ours_for(look).into_iter().for_each(|(ours, look)| ours.draw(view, &look, pen)),
        }
    }

    fn detail_count(&self, step: u32) -> u32 {
        self.ours_at(step).map_or(0, |ours| ours.detail_count(step))
    }

    fn line(&self, step: u32) -> Option<u32> {
        match self.mesa_at(step) {
            Some(mesa) => Some(mesa.usage.code.lines[mesa.row(step)?].number),
            None => self.ours_at(step)?.line(step),
        }
    }

    fn line_of(&self, subject: &Subject) -> Option<u32> {
        let of_mesa = |MesaPhase { usage, .. }: &MesaPhase| Some(usage.code.lines[row_of(usage, subject)?].number);
        self.mesa.as_ref().and_then(of_mesa).or_else(|| self.ours.as_ref()?.line_of(subject))
    }

    fn stops(&self, subject: &Subject) -> Vec<u32> {
        let mut stops = self.ours.as_ref().map_or(Vec::new(), |ours| ours.stops(subject));
        self.mesa.iter().for_each(|mesa| stops.extend(mesa.stops(subject)));
        stops
    }

    fn subjects(&self, offer: &mut dyn FnMut(Subject)) {
        self.ours.iter().for_each(|ours| ours.subjects(offer));
        self.mesa.iter().flat_map(|mesa| &mesa.usage.code.lines).for_each(|line| offer(Subject::Line(line.number)));
    }

    fn notes(&self, look: &Look) -> Vec<Note> {
        let ours = self.ours_at(look.position.step);
        let mut notes = ours.map_or(Vec::new(), |ours| ours.notes(look));
        notes.extend(self.mesa.iter().map(|mesa| self.mesa_note(mesa, ours.is_none())));
        let mut assumed: Vec<_> = self.assumptions.iter().map(|text| Block::Text(Sentence::plain(text))).collect();
        if self.program.is_some() {
            assumed.push(Block::Buttons(vec![(
                "Edit the recovered program".into(),
                Action::Command(OPEN_PROGRAM.into()),
            )]));
        }
        notes.extend((!assumed.is_empty()).then(|| Note::new("Assumed in reading the log", assumed)));
        notes
    }

    fn drag(&self, look: &Look, from: &Subject, to: &Subject) -> Result<Action, String> {
        self.ours_for(look).and_then(|(ours, look)| ours.drag(&look, from, to))
    }

    fn command(&self, look: &Look, command: &str) -> Result<Action, String> {
        match self.program.as_ref().filter(|_| command == OPEN_PROGRAM) {
            Some(source) => Ok(Action::Open { source: source.clone(), options: self.options.clone() }),
            None => self.ours_for(look).and_then(|(ours, look)| ours.command(&look, command)),
        }
    }

    fn work(&mut self) -> bool {
        self.ours.as_mut().is_some_and(|ours| ours.work())
    }

    fn question(&self, step: u32) -> Option<Question> {
        self.ours_at(step)?.question(step)
    }

    fn task(&self) -> Option<Task> {
        self.ours.as_ref()?.task()
    }

    fn grade(&self, answer: &str) -> Verdict {
        match self.ours_for(&Look::default()) {
            Ok((ours, _)) => ours.grade(answer),
            Err(why) => Verdict::wrong("", why),
        }
    }
}
