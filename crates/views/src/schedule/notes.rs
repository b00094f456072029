//! The side panel: what is selected, and how the strategies compare.

use regscope_scene::{Action, Block, Note, Options};
use regscope_schedule::{Cost, Id, Strategy};

use super::selection::{Moment, Target};
use super::state::Status;
use super::{Run, listing};
use crate::words::{count, list};

pub fn of(moment: &Moment) -> Vec<Note> {
    let run = moment.run;
    let selected = moment.look.subjects().find_map(|subject| run.target(subject)).map(|target| match target {
        Target::Instr(id) => instruction(moment, id),
        Target::Nop { slot } => {
            let why = run.nop_words(run.index.slots[slot as usize], &run.marked());
            Note::new("What this nop pays for", vec![Block::text(format!("Slot {}.", slot + 1), why)])
        }
        Target::Flag { line, flag, hazard } => {
            let block = Block::text(
                format!("{} on line {}.", flag.text(), line + 1),
                run.hazard_words(flag, hazard, &run.marked()),
            );
            Note::new("What this flag covers", vec![block])
        }
    });
    selected.into_iter().chain([comparison(run)]).collect()
}

fn instruction(moment: &Moment, id: Id) -> Note {
    let run = moment.run;
    let mut blocks = vec![Block::Code(format!("{} = {}", run.name(id), listing::computation(&run.input, id)))];
    let mut say = |lead: String, reason: String| blocks.push(Block::text(lead, reason));
    if run.input.graph.depth[id].is_none() {
        say("Dropped.".into(), "No output needs it.".into());
        return Note::new("Selected", blocks);
    }
    let critical = if run.layout.nodes[id].is_critical { " It is on the critical path." } else { "" };
    say(format!("Depth {}.", run.depth(id)), run.depth_words(id) + critical);
    match run.status(id, moment.placed) {
        Status::Issued if run.kind(id).is_meta() => {}
        Status::Issued => say(format!("Issued in slot {}.", run.slot_of(id) + 1), String::new()),
        status => say("Pending.".into(), format!("It {}.", run.status_words(status, &run.marked()))),
    }
    if let Some(register) = run.solution.assignment.registers[id].filter(|_| run.steps.assigned_at[id] <= moment.step) {
        let readers = run.input.graph.consumers[id].iter().map(|edge| run.mention(edge.instr));
        say(
            format!("In {register}."),
            if readers.len() == 0 { String::new() } else { format!("Read by {}.", list(readers, 4)) },
        );
    }
    Note::new("Selected", blocks)
}

fn comparison(run: &Run) -> Note {
    let row = |strategy: Strategy, cost: Cost| {
        let peak = format!("Peak of {}; {}.", count(cost.peak_live, "live scalar"), listing::registers(cost));
        Block::text(format!("{}: {}.", strategy.name(), count(cost.nops, "nop")), peak)
    };
    let other = run.other_strategy;
    let mut blocks = vec![row(run.strategy, run.cost)];
    blocks.extend(run.rival.map(|cost| row(other, cost)));
    let verdict = if run.cost.nops == run.fewest_nops {
        "This schedule is as short as any can be."
    } else {
        "No order of these instructions has fewer."
    };
    blocks.push(Block::text(format!("Lower bound: {}.", count(run.fewest_nops, "nop")), verdict));
    blocks.push(Block::Buttons(vec![
        (format!("Use {}", other.name()), Action::set(Options::STRATEGY, other.name())),
        ("Side by side".into(), Action::Compare(other.name().into())),
    ]));
    Note::new("Nops and registers", blocks)
}
