//! What a look comes to in a run: its round, the row in question and the values that are lit.

use std::ops::Range;
use std::rc::Rc;

use regscope_ir::{BlockId, InstrId, Mask, Origin, Place, RegClass, ValueId};
use regscope_scene::{Look, Subject};

use super::sheet::Sheet;
use super::{Narration, RangeId, Round, Run, Step, map};

pub struct Moment<'a> {
    pub narration: &'a dyn Narration,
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

impl<'a> Moment<'a> {
    pub fn new(narration: &'a dyn Narration, look: &'a Look) -> Self {
        let run = narration.run();
        let (number, detail) = (look.position.step, look.position.detail);
        let (step, round) = (run.steps.at(number), run.round_at(number));
        let sheet = match step {
            Step::Start | Step::Schedule(_) => None,
            Step::Visit(visits) if visits.end as usize == run.visits.list.len() => Some(round.sheet.clone()),
            Step::Visit(visits) => Some(round.sheet_after(run, visits.end)),
            _ => Some(round.sheet.clone()),
        };
        let mut moment = Self {
            narration,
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
        moment.current = moment.row_of_step();
        if let (Step::Visit(_), Some((label, detail))) = (step, moment.current.zip(detail)) {
            let row = label + run.detail_count(number) - detail;
            (moment.hidden, moment.current) = (label..row - 1, Some(row));
        }
        moment.selected = look.selected.as_ref().and_then(|subject| moment.row_of(subject));
        moment
    }

    /// The live range that the step is about.
    pub fn focus(&self) -> Option<RangeId> {
        matches!(self.step, Step::Own(_)).then(|| self.narration.focus(self.look.position.step))?
    }

    /// The spills that the step is about.
    pub fn spills(&self) -> Range<u32> {
        if matches!(self.step, Step::Own(_)) { self.narration.spills(self.look.position.step) } else { 0..0 }
    }

    /// The live range of this name that the round has.
    pub fn range_named(&self, name: &str) -> Option<RangeId> {
        self.run.range_in(&self.round, name)
    }

    /// Whether every value has its place.
    pub fn is_allocated(&self) -> bool {
        self.run.code().is_some() && self.look.position.step >= self.run.steps.own.end
    }

    /// Whether places are read from the final code, and not asked of the narration.
    pub(super) fn follows_code(&self) -> bool {
        self.is_allocated() && !self.run.has_own_draft
    }

    /// The register that a live range has: at the row in question if it is live there, and else where it begins.
    pub fn place(&self, range: RangeId) -> Option<(Place, Mask)> {
        let sheet = &self.round.sheet;
        let is_live = |row: &u32| sheet.mask(range, *row) != 0;
        // What a row reads for the last time is live only up to the row before it.
        let mut near = self.row().or(self.round.peak()).into_iter().flat_map(|row| [row, row.saturating_sub(1)]);
        let row = near.find(is_live).or(sheet.first_row(range));
        let place = match self.follows_code() {
            true => map::place_in_code(self, range, row?),
            false => self.narration.place(range, self.look.position.step, row.and_then(|row| self.instr_near(row))),
        };
        place.filter(|(place, _)| place.class != RegClass::MEMORY)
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
            Step::Own(_) => self.narration.row(self.look.position.step, round),
            Step::Copies(edge) => Some(self.label_row(run.edges[(*edge)? as usize].to)),
            Step::Execute(index) => {
                let (line, block) = run.walk.as_ref()?.lines[*index as usize];
                let (Origin::Block(block) | Origin::Edge { to: block, .. }) = run.code()?.blocks[block as usize].origin;
                let owner = run.owners[line as usize].and_then(|instr| round.rows.of_instr(instr));
                let own = owner.filter(|_| !run.has_own_draft).and_then(|owner| round.rows.added_beside(owner, line));
                own.or(owner).or(Some(self.label_row(block)))
            }
            Step::End => round.rows.of_instr(run.result.as_ref().err()?.instr()?),
            _ => None,
        }
    }

    fn row_of(&self, subject: &Subject) -> Option<u32> {
        self.round.rows.of_instr(self.run.instr_of(subject)?)
    }

    /// The row that the map and the chart are about.
    pub fn row(&self) -> Option<u32> {
        self.selected.or(self.current)
    }

    /// The row to bring into sight.
    pub fn row_to_follow(&self) -> Option<u32> {
        let of_value = || match self.look.selected.as_ref()? {
            Subject::Value(name) => {
                let (range, sheet) = (self.range_named(name)?, &self.round.sheet);
                self.current.filter(|&row| sheet.mask(range, row) != 0).or(sheet.first_row(range))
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

    pub fn lights(&self, range: RangeId) -> bool {
        self.run.draft.ranges[range].value.is_some_and(|value| self.lights_value(value))
    }

    pub fn lights_value(&self, value: ValueId) -> bool {
        self.lit.contains(&value)
    }

    /// The instruction of the program that a row is, or stands beside.
    pub fn instr_near(&self, row: u32) -> Option<InstrId> {
        self.round.rows.instr_near(row)
    }

    /// "line 7", "the store at line 7" or "the top of loop".
    pub fn row_name(&self, row: u32) -> String {
        self.round.rows.name(self.run, row)
    }
}
