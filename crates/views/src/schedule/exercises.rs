//! Predicting the next entry, and ordering a block by hand.

use regscope_check::schedule::check_order;
use regscope_import::Cursor;
use regscope_import::schedule::NamedBlock;
use regscope_scene::{Question, Sentence, Task, Verdict};
use regscope_schedule::{Entry, Id, Kind, PerInstr, Strategy, order};
use regscope_trace::Untraced;

use super::state::Status;
use super::steps::What;
use super::{Run, listing};
use crate::words::count;

const CANDIDATES: usize = 5;
/// Nobody orders more than this by hand.
const LARGEST_TASK: usize = 200;

pub fn question(run: &Run, step: u32) -> Option<Question> {
    let at = run.steps.at(step);
    let (answer, placed) = match at.what {
        What::Issue { id, .. } => (Some(id), at.placed - 1),
        What::Nops { count, .. } => (None, at.placed - count),
        _ => return None,
    };
    let coming = run.solution.entries[placed as usize..].iter().filter_map(|entry| entry.instr());
    let mut coming: Vec<Id> = coming.filter(|&id| !run.kind(id).is_meta()).take(CANDIDATES).collect();
    // In the order of the pending list, since the schedule's would give the answer away.
    coming.sort_by_key(|&id| run.input.graph.pending.rank[id]);
    let sentence = run.step_sentence(step);
    let verdict = |choice: Option<Id>| {
        let why = match (choice.map(|id| (id, run.status(id, placed))), answer) {
            _ if choice == answer => sentence.clone(),
            (None, _) => Sentence::new("No nop is needed yet.", "Something is ready to issue."),
            (Some((id, Status::Ready | Status::Unreleased | Status::OutOfTurn { .. })), _) => Sentence::new(
                format!("{} could issue, but {} chooses otherwise.", run.mention(id), run.strategy.name()),
                format!("{} {}", sentence.lead, sentence.reason),
            ),
            (Some((id, status)), _) => Sentence::new(
                format!("{} cannot go yet.", run.mention(id)),
                format!("It {}.", run.status_words(status, &run.marked())),
            ),
        };
        (choice.map_or("nop", |id| run.name(id)).into(), Verdict { right: choice == answer, why })
    };
    let choices = coming.into_iter().map(Some).chain([None]).map(verdict).collect();
    Some(Question {
        prompt: Sentence::new(format!("What goes in slot {}?", run.index.slots_before[placed as usize] + 1), ""),
        choices,
    })
}

fn emitted(run: &Run, strategy: Strategy) -> Vec<Option<Id>> {
    let entries = order(&run.input.block, &run.input.graph, strategy, &mut Untraced);
    entries.iter().map(|entry| entry.instr()).filter(|id| id.is_none_or(|id| !run.kind(id).is_meta())).collect()
}

pub fn task(run: &Run) -> Option<Task> {
    let graph = &run.input.graph;
    let own = |id: &Id| !run.kind(*id).is_meta() && graph.original(*id) == *id;
    let line = |id: Id| format!("{:<10}# {}\n", run.name(graph.original(id)), listing::computation(&run.input, id));
    (graph.finished.len() <= LARGEST_TASK).then(|| Task {
        prompt: Sentence::new(
            "Order the block in as few slots as you can.",
            "Put one instruction or `nop` on each line. A result needs 3 slots before it is read; 1 for a mad's third source; 6 for a0.x \
             or for an SFU, texture or kill instruction. SFU and texture results need none, and those instructions do not count as slots. \
             Name an address write again to repeat it.",
        ),
        template: graph.finished.iter().copied().filter(own).map(line).collect(),
        solution: emitted(run, Strategy::TUNED).into_iter().map(|id| id.map_or("nop\n".into(), line)).collect(),
    })
}

/// A schedule as it is typed, with the meta instructions put in for the user.
struct Answer<'a> {
    input: &'a NamedBlock,
    entries: Vec<Entry>,
    repeats: Vec<Id>,
    is_placed: PerInstr<bool>,
}

impl Answer<'_> {
    fn place(&mut self, id: Id) {
        let block = &self.input.block;
        if std::mem::replace(&mut self.is_placed[id], true) && block[id].kind == Kind::AddressWrite {
            self.entries.push(Entry::Instr(Id::new(block.instrs.len() + self.repeats.len())));
            return self.repeats.push(id);
        }
        block[id].values().for_each(|source| self.place_meta(source));
        self.entries.push(Entry::Instr(id));
    }

    fn place_meta(&mut self, id: Id) {
        if self.input.block[id].kind.is_meta() && !self.is_placed[id] {
            self.place(id);
        }
    }
}

pub fn grade(run: &Run, text: &str) -> Verdict {
    let NamedBlock { block, graph, .. } = &run.input;

    let mut answer = Answer {
        input: &run.input,
        entries: Vec::new(),
        repeats: Vec::new(),
        is_placed: PerInstr::filled(false, graph.count()),
    };
    let mut slots = 0;
    for line in Cursor::lines(text, 1) {
        for word in line.rest().split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
            match run.index.ids.get(word).or_else(|| run.index.ids.get(&format!("%{word}"))) {
                _ if word.eq_ignore_ascii_case("nop") => answer.entries.push(Entry::Delay(Id(0))),
                Some(&id) if run.kind(id).is_meta() => continue,
                Some(&id) => answer.place(graph.original(id)),
                None => {
                    return Verdict::wrong(
                        "That cannot be read.",
                        format!("Line {}: the block has no instruction `{word}`.", line.line_number()),
                    );
                }
            }
            slots += 1;
        }
    }
    block.outputs.iter().for_each(|&output| answer.place_meta(output));
    let name =
        |id: Id| run.mention(id.index().checked_sub(block.instrs.len()).map_or(id, |repeat| answer.repeats[repeat]));
    if let Err(violation) = check_order(block, &answer.repeats, &answer.entries) {
        return Verdict::wrong("That would not run.", violation.describe(&name) + ".");
    }
    let [classic, best] = [Strategy::Classic, Strategy::TUNED].map(|strategy| emitted(run, strategy).len());
    let praise = if slots < best {
        "That beats the best known."
    } else if slots == best {
        "That equals the best known."
    } else {
        "A shorter order exists."
    };
    Verdict::right(
        format!("Valid, in {}.", count(slots, "slot")),
        format!("{praise} Classic takes {classic} and tuned {best}."),
    )
}
