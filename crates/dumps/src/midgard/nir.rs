//! The conditions of branches, which the NIR prints and the MIR does not. NIR's `ssa_7` (or `%7`) is MIR's `7`.

use rustc_hash::FxHashMap;

use super::instruction::swizzle;
use super::landmarks::{after, around, block_header, leading_number};

/// Mesa folds a short chain of copies and negations into the branch.
const MOST_COPIES: usize = 8;

/// A node, and a lane of it.
pub(super) type Condition = (u32, u32);

#[derive(Default)]
pub(super) struct Conditions {
    /// One for each `if` and each conditional discard, in order.
    pub tested: Vec<Option<Condition>>,
    /// For each `mov` and `inot`, its index in `sources`.
    copies: FxHashMap<u32, u32>,
    sources: Vec<Condition>,
}

impl Conditions {
    pub fn read(stage: &str) -> Self {
        let mut conditions = Self::default();
        for line in stage.lines().take_while(|line| block_header(line).is_none()) {
            let mut words = line.split_whitespace().rev();
            let [last, second, third, fourth] = [(); 4].map(|()| words.next().unwrap_or(""));
            if let Some((_, rest)) = around(line, "discard_if").or(around(line, "terminate_if")) {
                conditions.tested.push(value(rest.trim_start().trim_start_matches('(')));
            } else if last == "{" && third.eq_ignore_ascii_case("if") {
                conditions.tested.push(value(second));
            } else if third == "="
                && ["mov", "inot"].iter().any(|op| second.eq_ignore_ascii_case(op))
                && let Some(((node, _), source)) = value(fourth).zip(value(last))
            {
                conditions.copies.insert(node, conditions.sources.len() as u32);
                conditions.sources.push(source);
            }
        }
        conditions
    }

    /// The condition, then what it is a copy of, and so on.
    pub fn origins(&self, condition: Option<Condition>) -> impl Iterator<Item = Condition> {
        let source = |(node, _): &Condition| self.copies.get(node).map(|&index| self.sources[index as usize]);
        std::iter::successors(condition, source).take(MOST_COPIES)
    }
}

fn value(text: &str) -> Option<Condition> {
    let (digits, low_bit) = match after(text, "ssa_").or(after(text, "%")) {
        Some(digits) => (digits, 0),
        None => (after(text, "r")?, 1),
    };
    let lane = digits.split_once('.').and_then(|(_, lanes)| swizzle(lanes.get(..1)?)?.iter().next());
    Some((leading_number(digits)?.checked_mul(2)? + low_bit, lane.unwrap_or(0)))
}
