use regscope_copies::Strategy;
use regscope_copies::physical::Fault;
use regscope_import::copies::Problem;
use regscope_scene::{Action, Block, Note, Options, Sentence};

use super::editing::{ADD_SCRATCH, ADD_SPARE, REMOVE};
use super::graph::Value;
use super::listing::xors;
use super::moment::Moment;
use super::{CopiesRecording, Mode, sentences};
use crate::words::count;

pub fn all(run: &CopiesRecording, moment: &Moment) -> Vec<Note> {
    [swap(moment), selection(moment), shortage(run), saving(run), naive(run)].into_iter().flatten().collect()
}

fn swap(moment: &Moment) -> Option<Note> {
    let ((x, y), graph) = (moment.act.swapped()?, moment.graph);
    let mut text = String::from("Step into the swap to watch each one.");
    if graph.prefix(x).ends_with('p') {
        text += " From SM70 on, one two-output logic instruction swaps two predicates.";
    }
    let code = Block::Code(xors(&graph.name(x), &graph.name(y)).join("\n"));
    Some(Note::new("A swap is three XORs", vec![code, Block::Text(Sentence::plain(text))]))
}

fn selection(moment: &Moment) -> Option<Note> {
    let (place, graph) = (moment.selected?, moment.graph);
    let (copy, name) = (graph.writer(place)?, graph.name(place));
    let (first, last) = (sentences::value(graph, Value::of(place)), sentences::value(graph, moment.goal(place)));
    let reason = format!("{name} starts with {first} and must end with {last}.");
    let remove = Action::Command(format!("{REMOVE}{name}"));
    Some(Note::new(
        "Selected",
        vec![Block::offer(Sentence::new(moment.problem.copy_text(copy), reason), "Remove", remove)],
    ))
}

fn shortage(run: &CopiesRecording) -> Option<Note> {
    let error = run.outcome().shortage.filter(|_| !run.mode.is_naive)?;
    let has_scratch = matches!(&run.input.problem, Problem::Physical(problem) if !problem.scratch.gprs.is_empty());
    let command = |command: &str| Action::Command(command.into());
    let text = Sentence::new("Give it two scratch GPRs.", "Two are enough for any parallel copy.");
    let mut blocks = vec![Block::offer(text, "Apply", command(ADD_SCRATCH))];
    if run.outcomes[Strategy::Tuned as usize].shortage.is_none() {
        let text = Sentence::new("Use tuned.", "It finishes with the registers that are here.");
        blocks.push(Block::offer(text, "Apply", Action::set(Options::STRATEGY, "tuned")));
    } else if error.fault == Fault::CycleNeedsScratch(2) && has_scratch {
        let text = Sentence::new(
            "Add a spare spill slot, and use tuned.",
            "One value waits there while the GPR carries the rest.",
        );
        blocks.push(Block::offer(text, "Apply", command(ADD_SPARE)));
    }
    Some(Note::new("What would help", blocks))
}

fn saving(run: &CopiesRecording) -> Option<Note> {
    let [classic, tuned] = run.costs;
    let is_shown = run.mode.strategy == Strategy::Classic && !run.mode.is_naive && run.outcome().shortage.is_none();
    (is_shown && tuned < classic).then(|| {
        let text = Sentence::new(format!("Tuned costs {tuned}."), format!("Classic costs {classic}."));
        Note::new("A shorter way", vec![Block::offer(text, "Use tuned", Action::set(Options::STRATEGY, "tuned"))])
    })
}

fn naive(run: &CopiesRecording) -> Option<Note> {
    let [safe, naive] = Mode::ORDERS.map(|order| Action::set(Mode::ORDER, order));
    let block = if run.mode.is_naive {
        Block::offer(
            Sentence::new("The copies are running as written.", "This is not a lowering."),
            "Do it safely",
            safe,
        )
    } else {
        let culprit = run.naive.culprit?;
        let lost = sentences::value(&run.graph, Value::of(run.graph.edge(culprit).dst));
        let reason = format!("That leaves {}.", count(run.naive.wrong.len(), "wrong register"));
        Block::offer(
            Sentence::new(format!("{} would destroy {lost}.", run.copy_text(culprit)), reason),
            "Do it naively",
            naive,
        )
    };
    Some(Note::new("In written order", vec![block]))
}
