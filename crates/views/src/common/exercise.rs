//! Predicting a peak, and allocating a program by hand.

use std::cmp::Ordering;

use regscope_diagnose::{apply_what_if, checked_summary};
use regscope_import::Cursor;
use regscope_ir::{Cause, Code, Line, Place, RegClass, Summary, ValueId};
use regscope_pipeline::{Order, Scheduler, Settings, Strategy};
use regscope_scene::{Position, Question, Sentence, Task, Verdict};

use super::{RangeId, Run};
use crate::words::count;

const MOST_BY_HAND: usize = 32;
const MEMORY: &str = "memory";

fn cost(summary: Summary) -> (u32, u32) {
    (summary.traffic(), summary.registers)
}

fn words(summary: Summary) -> String {
    match summary.traffic() {
        0 => format!("{} and no spill", count(summary.registers, "register")),
        _ => format!(
            "{}, {} and {}",
            count(summary.registers, "register"),
            count(summary.spills, "store"),
            count(summary.fills, "reload")
        ),
    }
}

impl Run {
    pub(super) fn how_much_is_live(&self, row: u32, step: u32) -> Question {
        let round = self.round(0);
        let lanes = round.sheet.pressure[row as usize].div_ceil(4);
        let choice = |guess: u32| {
            let why = match guess.cmp(&lanes) {
                Ordering::Equal => self.sentence(Position::at(step)),
                Ordering::Less => {
                    Sentence::plain("More than that. Count the result, and all that a later line still reads.")
                }
                Ordering::Greater => {
                    Sentence::plain("Fewer. What this line reads for the last time is no longer live after it.")
                }
            };
            (guess.to_string(), Verdict { right: guess == lanes, why })
        };
        let first = lanes.saturating_sub(1 + row % 3).max(1);
        let prompt = format!("How many {}s are live just after {}?", self.unit(), round.rows.name(self, row));
        Question { prompt: Sentence::new(prompt, ""), choices: (first..first + 5).map(choice).collect() }
    }

    /// The values that start in an ordinary register of the allocator's choosing.
    fn values_to_place(&self) -> Vec<ValueId> {
        let is_open = |value: &ValueId| {
            let range = RangeId::of(*value);
            let is_live = self.ledger.first_row(range).is_some();
            is_live && !self.draft.ranges[range].class.is_special() && self.program.value(*value).fixed.is_none()
        };
        (0..self.program.values.len() as u32).map(ValueId).filter(is_open).collect()
    }

    fn plain_settings(&self, strategy: &'static Strategy) -> Settings {
        // The order of instructions is part of the question, so the scheduler may not change it.
        Settings { registers: Some(self.budget), scheduler: Some(Scheduler::Off), ..Settings::new(strategy) }
    }

    /// The settings that an answer is compiled with.
    fn baseline(&self) -> Result<Settings, String> {
        let rerun = self.rerun()?;
        Ok(self.plain_settings(rerun.roster.linked.first().unwrap_or(&rerun.settings.strategy)))
    }

    /// For each value, the register that some code first has it in, unless it is spilled.
    fn places_in(&self, code: &Code) -> Vec<Option<Place>> {
        let mut places = vec![None; self.program.values.len()];
        let mut note = |value: ValueId, place: Place| {
            let own = &mut places[value.index()];
            *own = own.or(Some(place).filter(|place| place.class == self.draft.ranges[RangeId::of(value)].class));
        };
        let mut spilled = Vec::new();
        for line in &code.lines {
            match *line {
                Line::Instr { instr, places } => {
                    let accesses = self.program.instr(instr).results.iter().chain(self.program.instr(instr).reads());
                    accesses
                        .zip(&code.places[places as usize..])
                        .for_each(|(access, &place)| note(access.value, place));
                }
                Line::Move { cause: Cause::Spill(_), .. } | Line::Recompute { .. } => {
                    spilled.extend(code.line_value(&self.program, line));
                }
                Line::Move { to, value: Some(value), .. } | Line::Literal { to, value, .. } => note(value, to),
                _ => {}
            }
        }
        spilled.into_iter().for_each(|value| places[value.index()] = None);
        places
    }

    /// The best answer among those that several ways of compiling give.
    fn best_known(&self) -> Option<(String, Summary)> {
        let (baseline, values) = (self.baseline().ok()?, self.values_to_place());
        let orders = [Order::Written, Order::WidestFirst, Order::LongestFirst]
            .map(|order| Settings { order: Some(order), ..baseline.clone() });
        let victims = values.iter().map(|&value| Settings {
            spill: vec![value],
            order: Some(Order::WidestFirst),
            ..baseline.clone()
        });
        let answer = |settings: Settings| {
            let places = self.places_in(&settings.run(&self.program).result.ok()?);
            let line = |value: &ValueId| {
                let place = places[value.index()].map_or(MEMORY.into(), |place| self.program.target.name_place(place));
                format!("{} at {place}\n", self.value_name(*value))
            };
            let text: String = values.iter().map(line).collect();
            self.judge(&text).ok().map(|summary| (text, summary))
        };
        let others = self.rerun.as_ref()?.roster.linked.iter().skip(1).map(|strategy| self.plain_settings(strategy));
        others.chain(orders).chain(victims).filter_map(answer).min_by_key(|&(_, summary)| cost(summary))
    }

    pub fn task(&self) -> Option<Task> {
        let values = Some(self.values_to_place()).filter(|values| (1..=MOST_BY_HAND).contains(&values.len()))?;
        let example = self.program.target.name_place(Place { class: RegClass::GENERAL, byte: 4 });
        Some(Task {
            prompt: Sentence::new(
                format!("Give every value a place, within {}.", count(self.budget, "register")),
                format!(
                    "Write where each starts, such as {example}. Put what cannot fit at `{MEMORY}`, and leave room for its reloads."
                ),
            ),
            template: values
                .iter()
                .map(|&value| format!("{} at  # {}\n", self.value_name(value), self.type_name(value)))
                .collect(),
            solution: self.best_known()?.0,
        })
    }

    /// Compiles the program with every value where the answer puts it.
    fn judge(&self, answer: &str) -> Result<Summary, String> {
        let (mut program, mut settings) = (self.program.clone(), self.baseline()?);
        let mut missing = self.values_to_place();
        for line in Cursor::lines(answer, 1) {
            let mut words = line
                .rest()
                .split([' ', '\t', '=', ':'])
                .filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("at"));
            let (name, place) = (words.next().unwrap_or_default(), words.next());
            let index = missing.iter().position(|&value| self.value_name(value)[1..] == *name.trim_start_matches('%'));
            let index = index.ok_or_else(|| format!("{name} is not a value that still needs a place"))?;
            let Some(place) = place else { continue };
            let change = if place.eq_ignore_ascii_case(MEMORY) {
                format!("spill {name}")
            } else {
                format!("pin {name} {place}")
            };
            apply_what_if(&change, &mut program, &mut settings)?;
            missing.remove(index);
        }
        if !missing.is_empty() {
            return Err(format!(
                "still to place: {}",
                self.mentions(&missing.iter().map(|&value| RangeId::of(value)).collect::<Vec<_>>())
            ));
        }
        checked_summary(&program, &settings)?
    }

    pub fn grade(&self, answer: &str) -> Verdict {
        let (own, baseline) = match self.judge(answer).and_then(|own| Ok((own, self.baseline()?))) {
            Ok(judged) => judged,
            Err(why) => return Verdict { right: false, why: Sentence::new("Not yet:", why + ".") },
        };
        let (name, result) = (baseline.strategy.name, baseline.run(&self.program).result);
        let theirs = result.map_or("finds no allocation".into(), |code| format!("takes {}", words(code.summary)));
        let best = match self.best_known() {
            Some((_, best)) if cost(best) < cost(own) => format!("the best known is {}", words(best)),
            Some((_, best)) if cost(best) == cost(own) => "yours equals the best known".into(),
            _ => "yours beats the best known".into(),
        };
        Verdict {
            right: true,
            why: Sentence::new(
                format!("Valid, with {}.", words(own)),
                format!("{}{} {theirs}; {best}.", name[..1].to_uppercase(), &name[1..]),
            ),
        }
    }
}
