//! The side panel, and the changes made by hand.

use regscope_classic::NodeId;
use regscope_diagnose::{Position, apply_what_if};
use regscope_ir::{RegClass, Scalar, SpillId, ValueId};
use regscope_lcra::Diagnosis;
use regscope_pipeline::Scheduler;
use regscope_scene::{Action, Block, Lab, Look, Note, Options, Sentence, Subject, mention};

use super::Run;
use super::stage::Stage;
use super::steps::Step;
use super::trials::{Trials, checked_summary};
use crate::words::count;

const SHRINK: &str = "shrink";
const OPEN: &str = "open ";
const LISTING: &str = "listing";
const MOST_VALUES_LISTED: usize = 5;

fn text(text: String) -> Block {
    Block::Text(Sentence::plain(text))
}

impl Run {
    pub(super) fn notes(&self, trials: &Trials, look: &Look) -> Vec<Note> {
        let stage = Stage::new(self, look);
        let selection = look.selected.as_ref().and_then(|subject| self.selection_note(&stage, subject));
        let mut notes = [
            selection,
            Some(self.cause_note(look)),
            self.fixes_note(trials),
            Some(self.phase_note(&stage)),
            self.result_note(),
        ];
        if *stage.step == Step::End {
            notes[1..].rotate_right(1);
        }
        let left_out: Vec<_> = self.program.notes.iter().cloned().map(text).collect();
        let left_out = (!left_out.is_empty()).then(|| Note::new("Left out", left_out));
        notes.into_iter().chain([left_out]).flatten().collect()
    }

    fn result_note(&self) -> Option<Note> {
        self.code()?;
        let lines: String =
            self.figures().iter().map(|figure| format!("{:<15} {}\n", figure.name, figure.value)).collect();
        let copy = Block::Buttons(vec![("Copy the listing".into(), Action::Command(LISTING.into()))]);
        Some(Note::new("Result", vec![Block::Code(lines), copy]))
    }

    fn phase_note(&self, stage: &Stage) -> Note {
        let open =
            |lab: Lab| (format!("Open in {} lab", lab.title()), Action::Command(format!("{OPEN}{}", lab.keyword())));
        let mut buttons: Vec<_> = self.labs_at(stage.look.position.step).into_iter().map(open).collect();
        let peaks = &stage.round.peaks;
        let after = |row: &&u32| {
            stage
                .selected
                .is_none_or(|selected| stage.instr_near(**row) != stage.instr_near(selected) && **row > selected)
        };
        let next = peaks.iter().find(after).or(peaks.first()).and_then(|&row| stage.instr_near(row));
        buttons.extend(next.map(|instr| ("Select next peak".into(), Action::Select(self.instr_subject(instr)))));
        Note::new("This phase", vec![Block::Buttons(buttons)])
    }

    fn cause_note(&self, look: &Look) -> Note {
        let round = self.round_to_explain(look.position.step);
        let failure = self.steps.failure(round);
        let title = match failure {
            _ if round != self.blamed_round() => format!("Why round {} fails", round + 1),
            _ if self.code().is_none() => "Why it cannot fit".into(),
            Some(_) => "Why it spills".into(),
            None => "Why this many registers".into(),
        };
        let known = if self.is_affordable() { Some(self.explanation_of(round)) } else { self.known_explanation(round) };
        let Some(explanation) = known else { return Note::new(title, vec![text("Working it out…".into())]) };
        let mut blocks = vec![Block::Text(explanation.sentence.clone())];
        let mut buttons = Vec::new();
        match explanation.diagnosis() {
            Some(Diagnosis::Order(_)) => {
                let astray =
                    explanation.values.iter().find(|value| failure.is_some_and(|(_, failed)| failed != value.node));
                let placed = astray.zip(failure).and_then(|(astray, (failed_at, _))| {
                    self.steps.bytes.changes(astray.node.index()).iter().rfind(|&&(when, _)| when < failed_at)
                });
                buttons.extend(placed.map(|&(step, _)| ("Go to that placement".into(), Action::Seek(step))));
            }
            Some(Diagnosis::Unknown) | None => {}
            Some(_) => {
                let listed = explanation.values.iter().take(MOST_VALUES_LISTED);
                blocks.extend(listed.map(|value| Block::Text(self.involved_sentence(value))));
                let others = explanation.values.len().saturating_sub(MOST_VALUES_LISTED);
                blocks.extend((others > 0).then(|| text(format!("And {}, none read later.", count(others, "other")))));
            }
        }
        let other = Options::STRATEGIES[usize::from(!self.is_tuned())];
        buttons.push((format!("Compare with {other}"), Action::Compare { tuned: !self.is_tuned() }));
        if round == self.blamed_round() && explanation.diagnosis().is_some_and(|cause| *cause != Diagnosis::Unknown) {
            buttons.push(("Shrink".into(), Action::Command(SHRINK.into())));
        }
        blocks.push(Block::Buttons(buttons));
        Note::new(title, blocks)
    }

    fn fixes_note(&self, trials: &Trials) -> Option<Note> {
        let offer = |fix| {
            let (key, value) = self.fix_option(fix);
            Block::offer(self.fix_sentence(fix), "Apply", Action::set(key, value))
        };
        let mut blocks: Vec<_> = trials.fixes.iter().map(offer).collect();
        let status = match &trials.fault {
            Some(fault) => Some(format!("Internal error: {fault}.")),
            None if self.code().is_some_and(|code| code.summary.traffic() == 0) => None,
            None if !trials.has_tried_all() => Some("Trying more…".into()),
            None => blocks.is_empty().then(|| "No change that was tried helps.".into()),
        };
        blocks.extend(status.map(text));
        (!blocks.is_empty()).then(|| Note::new("Fixes, each already tried", blocks))
    }

    fn selection_note(&self, stage: &Stage, subject: &Subject) -> Option<Note> {
        if let Some(spill) = self.spill_index(subject) {
            return Some(self.story(spill));
        }
        let blocks = match subject {
            Subject::Value(name) => self.value_blocks(stage, self.node_named(name)?),
            Subject::Pair(one, other) => {
                vec![text(self.overlap(stage, [self.node_in(stage, one)?, self.node_in(stage, other)?]))]
            }
            _ => {
                let (row, instr) = stage.selected.zip(self.instr_of(subject))?;
                let mut blocks = vec![text(self.live_sentence(&stage.round, row, instr))];
                if let Subject::Line(line) = subject {
                    blocks.push(Block::Field {
                        label: "Move below line".into(),
                        value: String::new(),
                        command: format!("move {line} after "),
                    });
                }
                if self.settings.scheduler_for(&self.program) != Scheduler::Off {
                    blocks.push(Block::Buttons(vec![(
                        "Turn the scheduler off".into(),
                        Action::Command("unscheduled".into()),
                    )]));
                }
                blocks
            }
        };
        Some(Note::new("Selected", blocks))
    }

    /// The node of this name that the round has. A value's first piece has the value's own name.
    fn node_in(&self, stage: &Stage, name: &str) -> Option<NodeId> {
        let is_live = |node: &NodeId| stage.round.sheet.first_row(ValueId(node.0)).is_some();
        let named = || self.compiled.nodes.ids().filter(|&node| self.name(node) == name).find(is_live);
        self.node_named(name).filter(is_live).or_else(named)
    }

    fn overlap(&self, stage: &Stage, [one, other]: [NodeId; 2]) -> String {
        let sheet = &stage.round.sheet;
        let is_shared = |row: &u32| sheet.mask(ValueId(other.0), *row) != 0;
        let mut rows = sheet.pieces(ValueId(one.0)).rev().flat_map(|piece| piece.start..piece.end).filter(is_shared);
        let names = self.mentions(&[one, other]);
        match (rows.next(), rows.next_back()) {
            (Some(first), Some(last)) => {
                format!("{names} are both live from {} to {}.", stage.row_name(first), stage.row_name(last + 1))
            }
            (Some(only), None) => format!("{names} are both live after {}.", stage.row_name(only)),
            _ => format!("{names} are never live together."),
        }
    }

    fn value_blocks(&self, stage: &Stage, named: NodeId) -> Vec<Block> {
        let node = self.node_in(stage, self.name(named));
        let id = self.compiled.nodes[named].value;
        let (value, name, target) = (self.program.value(id), self.value_name(id), self.program.target);
        let pieces = || node.into_iter().flat_map(|node| stage.round.sheet.pieces(ValueId(node.0)));
        let life = pieces().next_back().zip(pieces().next()).map(|(first, last)| {
            format!(", live from {} to {}", stage.row_name(first.start), stage.row_name(last.end))
        });
        let place = match node.map(|node| self.place(node, stage.look.position.step)) {
            Some(Some((place, mask))) => format!("It is allocated {}.", target.name_bytes(place, mask)),
            Some(None) => "It has no place yet.".into(),
            None => "It takes no register under this name in this round.".into(),
        };
        let kind = if self.name(named) == name {
            self.type_name(id)
        } else {
            format!("part of the life of {}", mention(name))
        };
        let mut blocks = vec![text(format!("{}: {kind}{}. {place}", self.mention(named), life.unwrap_or_default()))];
        let spill = self.compiled.spills.iter().position(|spill| spill.value == id);
        let is_free = value.fixed.is_none();
        let edits = [
            (!is_free).then(|| ("Unpin", format!("unpin {name}"))),
            is_free.then(|| ("Place first", format!("place {name} first"))),
            is_free.then(|| ("Spill", format!("spill {name}"))),
            (is_free && !value.no_spill).then(|| ("Never spill", format!("keep {name}"))),
            self.compiled.timeline.recipe(id).map(|_| ("Recompute", format!("recompute {name}"))),
            (value.ty.scalar == Scalar::B32).then(|| ("Narrow to 16 bits", format!("narrow {name}"))),
        ];
        let mut buttons: Vec<_> =
            edits.into_iter().flatten().map(|(label, words)| (label.into(), Action::Command(words))).collect();
        let story = |spill| ("Why was it spilled?".into(), Action::Select(Run::spill_subject(SpillId::new(spill))));
        buttons.extend(spill.map(story));
        let field = |label: &str, value: String, verb: &str| Block::Field {
            label: label.into(),
            value,
            command: format!("{verb} {name} "),
        };
        blocks.extend([
            Block::Buttons(buttons),
            field("Pin to", value.fixed.map(|place| target.name_place(place)).unwrap_or_default(), "pin"),
            field("Spill cost", value.spill_cost.to_string(), "cost"),
        ]);
        blocks
    }

    pub(super) fn command(&self, look: &Look, command: &str) -> Result<Action, String> {
        if let Some(lab) = command.strip_prefix(OPEN).and_then(Lab::from_keyword) {
            return self.lab_input(lab, look.position.step).map(|(source, options)| Action::Open { source, options });
        }
        match command {
            SHRINK => {
                let options = Options::default().with_strategy(self.is_tuned());
                Ok(Action::Open {
                    source: self.shrunk()?,
                    options: options.with(Options::SPILL_RULE, regscope_classic::spill_rule(&self.settings).name()),
                })
            }
            LISTING => Ok(Action::Copy(self.code().ok_or("There is no final code.")?.listing(&self.program))),
            _ => self.if_allowed(command.trim().into()),
        }
    }

    /// Dropping a value on a register pins it there. Dropping a line on another moves it past that one.
    pub(super) fn drag(&self, look: &Look, from: &Subject, to: &Subject) -> Result<Action, String> {
        let pin = |place: String| Some(format!("pin {} {place}", self.value_name(*self.values_of(from).first()?)));
        let words = match (from, to) {
            (Subject::Value(_), Subject::Register(place)) => pin(place.clone()),
            (Subject::Value(_), Subject::Value(other)) => {
                let place = self.node_named(other).and_then(|other| self.place(other, look.position.step));
                place
                    .filter(|(place, _)| place.class != RegClass::MEMORY)
                    .and_then(|(place, _)| pin(self.program.target.name_place(place)))
            }
            _ => self.instr_of(from).zip(self.instr_of(to)).map(|(from, to)| {
                let [line, other] = [from, to].map(|instr| Position::of(&self.program, self.program.instr(instr)));
                format!("move {line} {} {other}", if from < to { "after" } else { "before" })
            }),
        };
        self.if_allowed(words.ok_or("Drop a value on a register to pin it, or a line on another line to move it.")?)
    }

    /// A change is refused if it is illegal, or if it leaves a program that fitted with no allocation.
    fn if_allowed(&self, words: String) -> Result<Action, String> {
        let (mut program, mut settings) = (self.program.clone(), self.settings.clone());
        let outcome = apply_what_if(&words, &mut program, &mut settings).and_then(|()| {
            match checked_summary(&program, &settings)? {
                Err(why) if self.code().is_some() => Err(why),
                _ => Ok(()),
            }
        });
        outcome.map(|()| Action::set(Options::WHAT_IF, words)).map_err(|why| format!("Refused: {why}."))
    }
}
