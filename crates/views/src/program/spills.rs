//! What each spill changed, and the story of one.

use std::ops::Range;

use regscope_classic::{Candidate, Compiled, Reason, Remedy, Spill};
use regscope_ir::{Cause, Line, RegClass, SpillId};
use regscope_scene::{Action, Block, Font, Ink, Note, Paint, Pen, Point, Rect, Sentence};

use super::Run;
use super::stage::Stage;
use super::steps::Step;
use crate::ranking::{self, Bar, benefit_text};
use crate::style::{MARGIN, RADIUS, ROW, light, value_box};
use crate::words::{count, list};

const NOUNS: [&str; 4] = ["store", "reload", "move", "recomputation"];

/// For each spill, how many of each of [`NOUNS`] it is the cause of in the final code.
pub(super) fn added_lines(compiled: &Compiled) -> Vec<[u32; 4]> {
    let mut added = vec![[0; 4]; compiled.spills.len()];
    for line in compiled.result.iter().flat_map(|code| &code.lines) {
        let (cause, noun) = match *line {
            Line::Move { to, cause, .. } if to.class == RegClass::MEMORY => (cause, 0),
            Line::Move { from, cause, .. } => (cause, if from.class == RegClass::MEMORY { 1 } else { 2 }),
            Line::Recompute { cause, .. } => (cause, 3),
            _ => continue,
        };
        if let Cause::Spill(spill) = cause {
            added[spill.index()][noun] += 1;
        }
    }
    added
}

impl Run {
    /// "1 store and 2 reloads", for some spills together. `None` when there is no final code to count in.
    pub(super) fn additions(&self, spills: Range<u32>) -> Option<String> {
        self.code()?;
        let added = &self.added[spills.start as usize..spills.end as usize];
        let totals =
            NOUNS.iter().enumerate().map(|(noun, name)| (added.iter().map(|counts| counts[noun]).sum::<u32>(), name));
        let parts: Vec<_> = totals.filter(|&(total, _)| total > 0).map(|(total, name)| count(total, name)).collect();
        let is_move = self.compiled.spills[spills.start as usize].remedy == Remedy::Move;
        Some(if parts.is_empty() && is_move {
            "moves that a later spill replaces".into()
        } else {
            list(parts.into_iter(), 4)
        })
    }

    /// What was decided about a value, and why it was the one.
    pub(super) fn spill_sentence(&self, spill: &Spill) -> Sentence {
        let name = self.mention(spill.node);
        let place = |row: u32| {
            self.compiled.timeline.order.get(row as usize).map_or("the end".into(), |&instr| self.locate(instr))
        };
        let lead = match (spill.remedy, spill.reason) {
            (_, Reason::Split { row }) => format!("Move {name} to another register at {}.", place(row)),
            (Remedy::Recompute, _) => format!("Recompute {name} where it is read."),
            (Remedy::Move, _) => format!("Move {name} out to a work register."),
            (Remedy::Memory, Reason::Cut { row, .. }) => format!("Leave {name} in memory at {}.", place(row)),
            (Remedy::Memory, _) => format!("Spill {name}."),
        };
        let reason = match (spill.reason, &spill.candidates[..]) {
            (Reason::Asked, _) => "A what-if asks for it.".into(),
            (Reason::Split { .. }, _) => "There is room for it throughout, but in no one place.".into(),
            (Reason::Cut { distance, .. }, _) => format!(
                "Not all that is live there fits, and it is the cheapest to do without: it can stay away for {}.",
                count(distance, "instruction")
            ),
            (Reason::Rule, [best, others @ ..]) => {
                let (rule, weight) = (self.compiled.spill_rule.name(), count(best.weight, "constraint"));
                let next = others.first().map_or(String::new(), |next| {
                    format!(", against {} for {}", benefit_text(next.benefit), self.mention(next.node))
                });
                format!(
                    "The {rule} rule gives it the highest benefit: {}, from {weight}{next}.",
                    benefit_text(best.benefit)
                )
            }
            _ => "Nothing in its way can be spilled, so it goes itself.".into(),
        };
        Sentence::new(lead, reason)
    }

    /// Which failure caused a store or a reload, who else was a candidate, and why this value was chosen.
    pub(super) fn story(&self, index: usize) -> Note {
        let (spill, step) = (&self.compiled.spills[index], self.steps.spills[index]);
        let (mut blocks, mut buttons) = (Vec::new(), Vec::new());
        let round = self.steps.round_at(step);
        if let Some((failed_at, node)) = self.steps.failure(round).filter(|_| spill.reason != Reason::Asked) {
            let line = self.first_instr(node).map_or(String::new(), |instr| format!(", at {}", self.locate(instr)));
            let text = format!("Round {} found no place for {}{line}.", round + 1, self.mention(node));
            blocks.push(Block::Text(Sentence::plain(text)));
            buttons.push(("Go to the failure".into(), Action::Seek(failed_at)));
        }
        blocks.push(Block::Text(self.spill_sentence(spill)));
        if let [_, others @ ..] = &spill.candidates[..]
            && !others.is_empty()
        {
            let score = |other: &Candidate| match spill.reason {
                Reason::Rule => format!("{} ({})", self.mention(other.node), benefit_text(other.benefit)),
                _ => format!("{} (away for {})", self.mention(other.node), count(other.weight, "instruction")),
            };
            blocks.push(Block::Text(Sentence::plain(format!(
                "The runners-up were {}.",
                list(others.iter().map(score), 4)
            ))));
        }
        let cost = self.additions(index as u32..index as u32 + 1);
        blocks.extend(cost.map(|cost| Block::Text(Sentence::plain(format!("In the final code this costs {cost}.")))));
        buttons.push(("Go to the choice".into(), Action::Seek(step)));
        buttons.push(("Never spill it".into(), Action::Command(format!("keep {}", self.value_name(spill.value)))));
        blocks.push(Block::Buttons(buttons));
        Note::new("Why this spill code is here", blocks)
    }
}

/// One row for each spill: the round, who found no place, who went, and the code that it added.
pub(super) fn draw(stage: &Stage, pen: &mut Pen) {
    let (run, step) = (stage.run, stage.look.position.step);
    let total = run.steps.spills.len();
    if total == 0 {
        return pen.placeholder("Nothing is spilled, so no round changes the code.");
    }
    let made = run.steps.spills.partition_point(|&when| when <= step);
    let selected = stage.look.selected.as_ref().and_then(|subject| run.spill_index(subject));
    let area = pen.bounds().trim(MARGIN, 18.0, MARGIN, 2.0);
    let (rows, top) = pen.scroll_rows(area, total, ROW + 4.0, selected.or(Some(made.saturating_sub(1))));
    let name_width = ((area.width - 46.0) * 0.25).min(110.0);
    let columns = [0.0, 46.0, 46.0 + name_width, 46.0 + 2.0 * name_width].map(|x| area.x + x);
    for (title, x) in ["round", "no place", "spilled", "code added"].into_iter().zip(columns) {
        pen.text(Point::new(x, 9.0), title, Font::LABEL);
    }
    pen.caption(format!("{made} of {}", count(total, "spill")));
    pen.clip(Some(area));
    for index in rows {
        let (spill, rect) =
            (&run.compiled.spills[index], Rect { y: top + index as f32 * (ROW + 4.0), height: ROW + 4.0, ..area });
        if matches!(stage.step, Step::Spill(now) | Step::Rewrite(now) if now.contains(&(index as u32))) {
            pen.rect(rect, RADIUS, Paint::fill(Ink::HIGHLIGHT));
        }
        let font = if index < made { Font::BODY } else { Font::BODY.ink(Ink::MUTED) };
        let round = spill.round.map_or("asked".into(), |round| (round + 1).to_string());
        pen.text(Point::new(columns[0] + 2.0, rect.centre().y), &round, font);
        let added = run.additions(index as u32..index as u32 + 1).unwrap_or_default();
        pen.label(rect.trim(columns[3] - area.x, 0.0, 0.0, 0.0), &added, font.sized(11.0));
        let (subject, label) = (Run::spill_subject(SpillId::new(index)), run.spill_sentence(spill).to_string());
        if stage.look.lights(&subject) {
            light(pen, rect.inset(1.0));
        }
        pen.describe(&format!("{} That adds {added}.", Sentence::plain(run.spill_sentence(spill).lead)));
        pen.region(rect, subject, label);
        for (node, x) in [(spill.failed, columns[1]), (Some(spill.node), columns[2])] {
            let Some(node) = node else { continue };
            let chip =
                Rect::new(x, rect.y + 3.0, (Font::BODY.width(run.name(node)) + 10.0).min(name_width - 6.0), ROW - 2.0);
            value_box(pen, chip, run.colour(node), run.name(node), stage.lights(node));
            pen.hint(chip, run.subject(node), run.name(node).into());
        }
    }
    pen.clip(None);
}

/// The best few that a spill rule, or a cut, chose from.
pub(super) fn draw_candidates(stage: &Stage, index: usize, pen: &mut Pen) {
    let (run, spill) = (stage.run, &stage.run.compiled.spills[index]);
    let is_made = run.steps.spills[index] <= stage.look.position.step;
    let (heading, basis) = match spill.reason {
        Reason::Rule => (ranking::formula(run.compiled.spill_rule), "constraint"),
        _ => ("benefit = relief ÷ traffic", "instruction"),
    };
    pen.caption(format!("round {}", spill.round.unwrap_or(0) + 1));
    ranking::draw(pen, heading, spill.candidates.len(), None, &|rank| {
        let Candidate { node, weight, benefit } = spill.candidates[rank];
        let (name, colour, cost) = (run.name(node), run.colour(node), run.compiled.nodes[node].spill_cost);
        let basis = count(weight, basis) + if spill.reason == Reason::Rule { "" } else { " away" };
        Bar { name, colour, benefit, cost, basis, is_chosen: is_made && rank == 0, is_lit: stage.lights(node) }
    });
}
