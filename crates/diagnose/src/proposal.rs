//! Changes that might stop a program from spilling. Each is only a proposal until it has been compiled.

use regscope_classic::{Compiled, Reason, SpillRule, TUNED, spill_rule, with_spill_rule};
use regscope_ir::{Instr, InstrId, Program, ValueId};
use regscope_pipeline::{Scheduler, Settings};

use crate::{Position, apply_what_if};

/// How many values each kind of change is tried on.
const TRIES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proposal {
    Widest,
    Longest,
    First(ValueId),
    Rule(SpillRule),
    Victim(ValueId),
    Unscheduled,
    Move { line: u32, after: u32 },
    Recompute(Vec<ValueId>),
    Tuned,
    Unpin(ValueId),
    Registers(u32),
    Narrow(ValueId),
}

impl Proposal {
    /// Proposals of one kind stand in for each other. A lower kind asks less of the user.
    pub fn kind(&self) -> usize {
        match self {
            Self::Widest | Self::Longest | Self::First(_) => 0,
            Self::Rule(_) | Self::Victim(_) => 1,
            Self::Unscheduled | Self::Move { .. } => 2,
            Self::Recompute(_) => 3,
            Self::Tuned => 4,
            Self::Unpin(_) => 5,
            Self::Registers(_) => 6,
            Self::Narrow(_) => 7,
        }
    }

    /// Its words, unless it is a setting of its own.
    pub fn what_if(&self, program: &Program) -> Option<String> {
        let name = |value: &ValueId| format!("%{}", program.value(*value).name);
        Some(match self {
            Self::Widest => "order widest".into(),
            Self::Longest => "order longest".into(),
            Self::First(value) => format!("place {} first", name(value)),
            Self::Victim(value) => format!("spill {}", name(value)),
            Self::Unscheduled => "unscheduled".into(),
            Self::Move { line, after } => {
                let position = |line: &u32| {
                    let instr = program.instrs.iter().find(|instr| instr.line == *line);
                    instr.map_or(Position::Line(*line), |instr| Position::of(program, instr))
                };
                format!("move {} after {}", position(line), position(after))
            }
            Self::Recompute(values) => format!("recompute {}", values.iter().map(name).collect::<Vec<_>>().join(", ")),
            Self::Unpin(value) => format!("unpin {}", name(value)),
            Self::Narrow(value) => format!("narrow {}", name(value)),
            Self::Rule(_) | Self::Tuned | Self::Registers(_) => return None,
        })
    }

    pub fn apply(&self, program: &mut Program, settings: &mut Settings) -> Result<(), String> {
        match *self {
            Self::Rule(rule) => *settings = with_spill_rule(settings.clone(), rule),
            Self::Registers(registers) => settings.registers = Some(registers),
            Self::Tuned => settings.strategy = &TUNED,
            _ => apply_what_if(&self.what_if(program).unwrap_or_default(), program, settings)?,
        }
        Ok(())
    }
}

/// What is worth trying, the likeliest first.
///
/// `suspects` are the values of the witness, those best got rid of first, and `budgets` the budgets to try.
pub fn proposals(
    program: &Program,
    settings: &Settings,
    compiled: &Compiled,
    suspects: &[ValueId],
    budgets: &[u32],
) -> Vec<Proposal> {
    let spill = compiled.spills.iter().find(|spill| spill.reason != Reason::Asked);
    let value_of = |node| compiled.nodes[node].value;
    let some = |suits: &dyn Fn(ValueId) -> bool| -> Vec<ValueId> {
        suspects.iter().copied().filter(|&value| suits(value)).take(TRIES).collect()
    };
    let failed = spill.and_then(|spill| spill.failed).map(|node| Proposal::First(value_of(node)));
    let rules = SpillRule::ALL.into_iter().filter(|&rule| spill.is_some() && rule != spill_rule(settings));
    let victims = some(&|value| spill.is_some_and(|spill| spill.value != value));
    let constants = some(&|value| compiled.timeline.recipe(value).is_some());
    let is_scheduled_here = settings.scheduler_for(program) != Scheduler::Off;
    let moves = suspects.iter().filter(|_| !is_scheduled_here).take(2 * TRIES).flat_map(|&value| moves(program, value));
    let lists: [Vec<Proposal>; 8] = [
        (settings.strategy != &TUNED).then_some(Proposal::Tuned).into_iter().collect(),
        budgets.iter().map(|&registers| Proposal::Registers(registers)).collect(),
        [Proposal::Widest, Proposal::Longest].into_iter().chain(failed).collect(),
        is_scheduled_here.then_some(Proposal::Unscheduled).into_iter().chain(moves).collect(),
        (1..=constants.len()).map(|count| Proposal::Recompute(constants[..count].to_vec())).collect(),
        victims.into_iter().map(Proposal::Victim).chain(rules.map(Proposal::Rule)).collect(),
        some(&|value| program.value(value).fixed.is_some()).into_iter().map(Proposal::Unpin).collect(),
        some(&|value| program.value(value).ty.lanes > 1).into_iter().map(Proposal::Narrow).collect(),
    ];
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(|rank| lists.iter().filter_map(move |list| list.get(rank).cloned())).collect()
}

/// The moves that shorten a value's life: its first write down to its first read, and its last read up to what it needs.
fn moves(program: &Program, value: ValueId) -> impl Iterator<Item = Proposal> {
    let (instrs, line) = (&program.instrs, |index: usize| program.instrs[index].line);
    let reads = |instr: &Instr| instr.reads().any(|read| read.value == value);
    let write = instrs.iter().position(|instr| instr.results.iter().any(|result| result.value == value));
    let sink = write.zip(instrs.iter().position(reads)).and_then(|(write, read)| {
        let end = program.block(program.block_of(InstrId::new(write))).instrs.end as usize - 1;
        let last = read.min(end).checked_sub(1).filter(|&last| last > write)?;
        Some(Proposal::Move { line: line(write), after: line(last) })
    });
    let hoist = instrs.iter().rposition(reads).and_then(|read| {
        let feeds = |instr: &Instr| {
            instr.results.iter().any(|result| instrs[read].reads().any(|used| used.value == result.value))
                || instr.kind.has_effect() && instrs[read].kind.has_effect()
        };
        let source = instrs[..read].iter().rposition(feeds).filter(|&source| source + 1 < read)?;
        Some(Proposal::Move { line: line(read), after: line(source) })
    });
    sink.into_iter().chain(hoist)
}
