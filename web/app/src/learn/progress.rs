//! What the reader has done, kept in the browser.

use serde::{Deserialize, Serialize};

use super::drafts;
use crate::storage::{course, fresh_id};

const WELCOMED: &str = "welcomed/";
/// By lesson, the part that was last open.
const BEGUN: &str = "begun/";
const FINISHED: &str = "finished/";
/// By the exercise's path.
const SOLVED: &str = "solved/";
/// Each page keeps its own score for predictions, so that no tab overwrites another's.
const SCORE: &str = "score/";
const KINDS: [&str; 5] = [BEGUN, FINISHED, SOLVED, SCORE, drafts::ANSWER];

thread_local! {
    static OWN_SCORE: String = format!("{SCORE}{}", fresh_id());
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub right: u32,
    pub asked: u32,
}

impl Score {
    pub fn add(&mut self, is_right: bool) {
        *self = self.plus(Self { right: is_right.into(), asked: 1 });
    }

    fn plus(self, other: Self) -> Self {
        Self { right: self.right.saturating_add(other.right), asked: self.asked.saturating_add(other.asked) }
    }

    fn read(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    pub fn words(self) -> String {
        format!("{} of {} right at the first try", self.right, self.asked)
    }
}

pub fn is_welcomed() -> bool {
    course::get(WELCOMED).is_some()
}

pub fn welcome() {
    course::set(WELCOMED, "");
}

pub fn has_begun() -> bool {
    !course::under(BEGUN).is_empty()
}

pub fn part_of(lesson: &str) -> Option<usize> {
    course::get(&format!("{BEGUN}{lesson}"))?.parse().ok()
}

pub fn reach(lesson: &str, part: usize) {
    course::set(&format!("{BEGUN}{lesson}"), &part.to_string());
}

pub fn is_finished(lesson: &str) -> bool {
    course::get(&format!("{FINISHED}{lesson}")).is_some()
}

pub fn finish(lesson: &str) {
    course::set(&format!("{FINISHED}{lesson}"), "");
}

pub fn unfinish(lesson: &str) {
    course::remove(&format!("{FINISHED}{lesson}"));
}

pub fn is_solved(exercise: &str) -> bool {
    course::get(&format!("{SOLVED}{exercise}")).is_some()
}

/// How many exercises whose path begins with `kind` are solved.
pub fn solved_count(kind: &str) -> usize {
    course::under(&format!("{SOLVED}{kind}")).len()
}

pub fn solve(exercise: &str) {
    course::set(&format!("{SOLVED}{exercise}"), "");
}

pub fn predictions() -> Score {
    course::under(SCORE).iter().map(|(_, json)| Score::read(json)).fold(Score::default(), Score::plus)
}

pub fn add_prediction(is_right: bool) {
    OWN_SCORE.with(|key| {
        let mut score = course::get(key).map(|json| Score::read(&json)).unwrap_or_default();
        score.add(is_right);
        course::set(key, &serde_json::to_string(&score).expect("a score is plain data"));
    });
}

pub fn is_stored() -> bool {
    KINDS.iter().all(|kind| course::failure(kind).is_none())
}

pub fn forget() {
    for kind in KINDS {
        course::under(kind).iter().for_each(|(name, _)| course::remove(&format!("{kind}{name}")));
    }
    welcome();
}
