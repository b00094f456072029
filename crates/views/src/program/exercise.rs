//! Predicting a decision, and allocating a program by hand.

use std::cmp::Ordering;

use regscope_classic::{CLASSIC, Event, NodeId, Reason, TUNED, compile};
use regscope_diagnose::apply_what_if;
use regscope_import::Cursor;
use regscope_ir::{Place, RegClass, Summary, ValueId};
use regscope_pipeline::{Order, Scheduler, Settings, Strategy};
use regscope_scene::{Position, Question, Sentence, Task, Verdict};
use regscope_trace::Untraced;

use super::Run;
use super::steps::Step;
use super::trials::checked_summary;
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
    pub(super) fn question(&self, step: u32) -> Option<Question> {
        match self.steps.at(step) {
            &Step::Peak(row) => Some(self.how_much_is_live(row, step)),
            Step::Place(_) | Step::Fail(_) if self.explains_searches() => {
                self.with_search(step, &|lcra, step| lcra.question(step))?
            }
            Step::Spill(spills) if spills.len() == 1 => self.who_goes(spills.start as usize),
            _ => None,
        }
    }

    fn how_much_is_live(&self, row: u32, step: u32) -> Question {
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

    fn who_goes(&self, index: usize) -> Option<Question> {
        let spill = Some(&self.compiled.spills[index]).filter(|spill| spill.candidates.len() > 1)?;
        let mut nodes: Vec<NodeId> = spill.candidates.iter().map(|candidate| candidate.node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let choice = |node: NodeId| {
            let other = spill.candidates.iter().find(|candidate| candidate.node == node)?;
            let why = match spill.reason {
                _ if node == spill.node => self.spill_sentence(spill),
                Reason::Rule if other.benefit == spill.candidates[0].benefit => {
                    Sentence::plain("It ties, and a tie goes to the earlier value.")
                }
                Reason::Rule => Sentence::plain(format!(
                    "It has {}, and another value's benefit is higher.",
                    count(other.weight, "constraint")
                )),
                _ => Sentence::plain(format!(
                    "It is read again in {}, and another is cheaper to do without.",
                    count(other.weight, "line")
                )),
            };
            Some((self.name(node).into(), Verdict { right: node == spill.node, why }))
        };
        Some(Question {
            prompt: Sentence::new("Which value leaves the registers?", ""),
            choices: nodes.into_iter().filter_map(choice).collect(),
        })
    }

    /// The values that start in an ordinary register of the allocator's choosing.
    fn values_to_place(&self) -> Vec<ValueId> {
        let is_open = |value: &ValueId| {
            let node = &self.compiled.nodes[NodeId(value.0)];
            !node.class.is_special() && node.fixed.is_none() && !node.is_empty()
        };
        (0..self.program.values.len() as u32).map(ValueId).filter(is_open).collect()
    }

    fn plain_settings(&self, strategy: &'static Strategy) -> Settings {
        // The order of instructions is part of the question, so the scheduler may not change it.
        Settings { registers: Some(self.compiled.budget), scheduler: Some(Scheduler::Off), ..Settings::new(strategy) }
    }

    /// The best answer among those that several ways of compiling give.
    fn best_known(&self) -> Option<(String, Summary)> {
        let (classic, values) = (self.plain_settings(&CLASSIC), self.values_to_place());
        let orders = [Order::Written, Order::WidestFirst, Order::LongestFirst]
            .map(|order| Settings { order: Some(order), ..classic.clone() });
        let victims = values.iter().map(|&value| Settings {
            spill: vec![value],
            order: Some(Order::WidestFirst),
            ..classic.clone()
        });
        let answer = |settings: Settings| {
            let mut events = Vec::new();
            let compiled = compile(&self.program, &settings, &mut events, &mut |_| {});
            let line = |value: &ValueId| {
                let node = NodeId(value.0);
                let placed = events.iter().rev().find_map(|event| match *event {
                    Event::Placed { node: placed, byte, .. } if placed == node => Some(compiled.place_of(node, byte)),
                    _ => None,
                });
                let place = placed.filter(|_| !compiled.nodes[node].is_retired());
                format!(
                    "{} at {}\n",
                    self.value_name(*value),
                    place.map_or(MEMORY.into(), |place| self.program.target.name_place(place))
                )
            };
            let text: String = values.iter().map(line).collect();
            self.judge(&text).ok().map(|summary| (text, summary))
        };
        let all = [self.plain_settings(&TUNED)].into_iter().chain(orders).chain(victims);
        all.filter_map(answer).min_by_key(|&(_, summary)| cost(summary))
    }

    pub(super) fn task(&self) -> Option<Task> {
        let values = Some(self.values_to_place()).filter(|values| (1..=MOST_BY_HAND).contains(&values.len()))?;
        let example = self.program.target.name_place(Place { class: RegClass::GENERAL, byte: 4 });
        Some(Task {
            prompt: Sentence::new(
                format!("Give every value a place, within {}.", count(self.compiled.budget, "register")),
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
        let (mut program, mut settings) = (self.program.clone(), self.plain_settings(&CLASSIC));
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
                self.mentions(&missing.iter().map(|value| NodeId(value.0)).collect::<Vec<_>>())
            ));
        }
        checked_summary(&program, &settings)?
    }

    pub(super) fn grade(&self, answer: &str) -> Verdict {
        let own = match self.judge(answer) {
            Ok(summary) => summary,
            Err(why) => return Verdict { right: false, why: Sentence::new("Not yet:", why + ".") },
        };
        let classic = compile(&self.program, &self.plain_settings(&CLASSIC), &mut Untraced, &mut |_| {}).result;
        let classic = classic.map_or("finds no allocation".into(), |code| format!("takes {}", words(code.summary)));
        let best = match self.best_known() {
            Some((_, best)) if cost(best) < cost(own) => format!("the best known is {}", words(best)),
            Some((_, best)) if cost(best) == cost(own) => "yours equals the best known".into(),
            _ => "yours beats the best known".into(),
        };
        Verdict {
            right: true,
            why: Sentence::new(format!("Valid, with {}.", words(own)), format!("Classic {classic}; {best}.")),
        }
    }
}
