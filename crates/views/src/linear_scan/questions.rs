//! What Predict asks before a step of the scan.

use regscope_ir::Place;
use regscope_linear_scan::{Choice, IntervalId, Reason};
use regscope_scene::{Question, Sentence, Verdict};

use super::ScanNarration;
use super::steps::Step;

const MOST_CHOICES: usize = 6;

impl ScanNarration {
    pub(super) fn ask(&self, own: &Step, step: u32) -> Option<Question> {
        let right = Verdict { right: true, why: self.tell(own, step) };
        let (prompt, choices) = match *own {
            Step::Assign { reached, start, choice: Choice::Free } if !self[reached].is_short() => {
                (format!("Where does {} go?", self.mention(reached)), self.places(reached, start, right, step - 1))
            }
            Step::Expire { reached, ref ended } => {
                let &[ended] = &ended[..] else { return None };
                let prompt = format!(
                    "The scan reaches {} on {}. Which interval expires?",
                    self.mention(reached),
                    self.first_line(reached)
                );
                let wrong = |id| format!("{} is active until {}.", self.mention(id), self.last_line(id));
                (prompt, self.intervals_among(ended, right, self.record.active(step), &wrong)?)
            }
            Step::Spill { reached: Some(reached), spill, .. } => {
                let decision = self.spills[spill.index()];
                // With several spills for one vector, there is no one answer.
                let is_for_same = |step| matches!(self.own(step), Some(Step::Spill { reached: other, .. }) if *other == Some(reached));
                if !matches!(decision.reason, Reason::Evicted | Reason::EndsLast { .. })
                    || is_for_same(step - 1)
                    || is_for_same(step + 1)
                {
                    return None;
                }
                let (spilled, mut others) = (decision.interval, self.rivals(reached, step - 1));
                others.insert(0, reached);
                others.retain(|&id| self[id].last_row() < self[spilled].last_row());
                let wrong = |id| {
                    format!("{} ends on {}, and another interval ends later.", self.mention(id), self.last_line(id))
                };
                let prompt = format!("{} Which interval is spilled?", self.shortage(reached, step - 1));
                (prompt, self.intervals_among(spilled, right, others, &wrong)?)
            }
            _ => return None,
        };
        (choices.len() > 1).then(|| Question { prompt: Sentence::new(prompt, ""), choices })
    }

    /// The answer among some other whole intervals, in the order of their values so that its position tells nothing.
    fn intervals_among(
        &self,
        answer: IntervalId,
        right: Verdict,
        mut others: Vec<IntervalId>,
        wrong: &dyn Fn(IntervalId) -> String,
    ) -> Option<Vec<(String, Verdict)>> {
        others.retain(|&id| !self[id].is_short());
        others.truncate(MOST_CHOICES - 1);
        others.push(answer);
        others.sort_unstable();
        let choice = |id: IntervalId| {
            let verdict = if id == answer { right.clone() } else { Verdict::wrong("", wrong(id)) };
            (self.run.value_name(self[id].value).into(), verdict)
        };
        (!self[answer].is_short()).then(|| others.into_iter().map(choice).collect())
    }

    /// The places around `answer`, as they are once `step` has happened.
    fn places(&self, id: IntervalId, answer: Place, right: Verdict, step: u32) -> Vec<(String, Verdict)> {
        let (interval, rivals) = (&self[id], self.rivals(id, step));
        let size = self.run.program.class_bytes(interval.class, self.run.budget);
        let starts: Vec<_> = interval.starts(size).map(|byte| Place { byte: byte as i32, ..answer }).collect();
        let before = 1 + id.index() % (MOST_CHOICES - 1);
        let first = starts.partition_point(|start| start.byte < answer.byte).saturating_sub(before);
        let choice = |&start: &Place| {
            let overlaps = |&&other: &&IntervalId| {
                self.start(other, step)
                    .is_some_and(|held| start.shared_bytes(interval.mask, held, self[other].mask) != 0)
            };
            let verdict = match rivals.iter().find(overlaps) {
                _ if start == answer => right.clone(),
                Some(&other) => Verdict::wrong(
                    "",
                    format!("That is taken by {} until {}.", self.mention(other), self.last_line(other)),
                ),
                None if start.byte < answer.byte => {
                    Verdict::wrong("", "That is set aside for something else while this interval lasts.")
                }
                None => Verdict::wrong("", "A lower place is free, and the scan takes the lowest."),
            };
            (self.registers(id, start), verdict)
        };
        starts[first..].iter().take(MOST_CHOICES).map(choice).collect()
    }
}
