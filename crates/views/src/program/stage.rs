//! What a look comes to in a run: its round, the row in question and the values that are lit.

use std::ops::Range;
use std::rc::Rc;

use regscope_classic::{NodeId, Reason};
use regscope_ir::{BlockId, InstrId, Origin, ValueId};
use regscope_scene::{Look, Subject};

use super::Run;
use super::round::Round;
use super::sheet::Sheet;
use super::steps::Step;

pub(super) struct Stage<'a> {
    pub run: &'a Run,
    pub look: &'a Look,
    pub step: &'a Step,
    pub round: Rc<Round>,
    /// `None` before liveness has begun.
    pub sheet: Option<Rc<Sheet>>,
    /// Rows that the liveness analysis has yet to come up to, in the block that it is in.
    pub hidden: Range<u32>,
    /// The row that the step is about.
    pub current: Option<u32>,
    /// The row that the user has selected.
    pub selected: Option<u32>,
    lit: Vec<ValueId>,
}

impl<'a> Stage<'a> {
    pub fn new(run: &'a Run, look: &'a Look) -> Self {
        let (number, detail) = (look.position.step, look.position.detail);
        let (step, round) = (run.steps.at(number), run.round_at(number));
        let sheet = match step {
            Step::Start | Step::Schedule(_) => None,
            Step::Visit(visits) if visits.end as usize == run.visits.list.len() => Some(round.sheet.clone()),
            Step::Visit(visits) => Some(round.sheet_after(run, visits.end)),
            _ => Some(round.sheet.clone()),
        };
        let mut stage = Self {
            run,
            look,
            step,
            round,
            sheet,
            hidden: 0..0,
            current: None,
            selected: None,
            lit: run.lit_values(look),
        };
        stage.current = stage.row_of_step();
        if let (Step::Visit(_), Some((label, detail))) = (step, stage.current.zip(detail)) {
            let row = label + run.detail_count(number) - detail;
            (stage.hidden, stage.current) = (label..row - 1, Some(row));
        }
        stage.selected = look.selected.as_ref().and_then(|subject| stage.row_of(subject));
        stage
    }

    pub fn label_row(&self, block: BlockId) -> u32 {
        self.round.rows.of_block(block).start
    }

    fn row_of_step(&self) -> Option<u32> {
        let (run, round) = (self.run, &self.round);
        match self.step {
            Step::Schedule(block) => block.map(|block| self.label_row(block)),
            Step::Visit(visits) if visits.len() == 1 => Some(self.label_row(run.visits.list[visits.start as usize].1)),
            Step::Peak(row) => Some(*row),
            Step::Rewrite(spills) => round.first_new_row(run, spills),
            Step::Spill(spills) => {
                let spill = &run.compiled.spills[spills.start as usize];
                match spill.reason {
                    Reason::Cut { row, .. } | Reason::Split { row } => {
                        round.rows.of_instr(run, *run.compiled.timeline.order.get(row as usize)?)
                    }
                    _ => round.sheet.first_row(ValueId(spill.failed.unwrap_or(spill.node).0)),
                }
            }
            Step::Copies(edge) => Some(self.label_row(run.steps.edges[(*edge)? as usize].to)),
            Step::Execute(index) => {
                let (line, block) = run.walk.as_ref()?.lines[*index as usize];
                let (Origin::Block(block) | Origin::Edge { to: block, .. }) = run.code()?.blocks[block as usize].origin;
                run.owners[line as usize]
                    .and_then(|instr| round.rows.of_instr(run, instr))
                    .or(Some(self.label_row(block)))
            }
            Step::End => round.rows.of_instr(run, run.compiled.result.as_ref().err()?.instr()?),
            _ => round.sheet.first_row(ValueId(run.focus(self.look.position.step)?.0)),
        }
    }

    fn row_of(&self, subject: &Subject) -> Option<u32> {
        self.round.rows.of_instr(self.run, self.run.instr_of(subject)?)
    }

    /// The row that the map and the chart are about.
    pub fn row(&self) -> Option<u32> {
        self.selected.or(self.current)
    }

    /// The row to bring into sight.
    pub fn row_to_follow(&self) -> Option<u32> {
        let of_value = || match self.look.selected.as_ref()? {
            Subject::Value(name) => {
                let (node, sheet) = (ValueId(self.run.node_named(name)?.0), &self.round.sheet);
                self.current.filter(|&row| sheet.mask(node, row) != 0).or(sheet.first_row(node))
            }
            _ => None,
        };
        self.selected.or_else(of_value).or(self.current)
    }

    /// Whether the next step names the pressure after this row, and a learner may have been asked for it.
    pub fn is_next_peak(&self, row: u32) -> bool {
        self.run.steps.list.get(self.look.position.step as usize + 1) == Some(&Step::Peak(row))
    }

    /// Whether a learner is being asked for a pressure, so that none may be shown.
    pub fn hides_pressure(&self) -> bool {
        let next = self.run.steps.list.get(self.look.position.step as usize + 1);
        matches!(next, Some(Step::Peak(_))) && !self.look.shows_hints()
    }

    pub fn lights(&self, node: NodeId) -> bool {
        self.lights_value(self.run.compiled.nodes[node].value)
    }

    pub fn lights_value(&self, value: ValueId) -> bool {
        self.lit.contains(&value)
    }

    /// The instruction of the program that a row is, or stands beside.
    pub fn instr_near(&self, row: u32) -> Option<InstrId> {
        self.round.rows.instr_near(self.run, row)
    }

    /// "line 7", "the store at line 7" or "the top of loop".
    pub fn row_name(&self, row: u32) -> String {
        self.round.rows.name(self.run, row)
    }
}
