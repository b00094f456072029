//! What is live at an instruction, for the notes and for a view of the text that the program came from.

use regscope_ir::{InstrId, Line, RegClass};

use super::{RangeId, Round, Row, Run};
use crate::Demand;
use crate::words::list;

impl Run {
    /// The first round has every value, and no spill code.
    pub fn demands(&self) -> Vec<Demand> {
        let mut stores = vec![0; self.program.values.len()];
        for line in self.code().iter().flat_map(|code| &code.lines) {
            if let Line::Move { to, value: Some(value), .. } = *line {
                stores[value.index()] += u32::from(to.class == RegClass::MEMORY);
            }
        }
        let (first, mut bytes) = (self.round(0), vec![0; self.program.instrs.len()]);
        for row in (0..first.rows.count() as u32).filter(|&row| !matches!(first.rows.at(row), Some(Row::Label(_)))) {
            // An instruction answers for the moves that take its operands to and from special files.
            if let Some(instr) = first.rows.instr_near(row) {
                bytes[instr.index()] = first.sheet.demand(row).max(bytes[instr.index()]);
            }
        }
        let demand = |&id: &InstrId| {
            let instr = self.program.instr(id);
            let spills = instr.results.iter().map(|result| std::mem::take(&mut stores[result.value.index()])).sum();
            Demand { line: instr.line, bytes: bytes[id.index()], spills }
        };
        self.order.iter().map(demand).collect()
    }

    /// All that is live after a row, and how much of it the chart counts.
    pub fn live_sentence(&self, round: &Round, row: u32, instr: InstrId) -> String {
        let is_value = |&(range, _): &(RangeId, _)| self.draft.ranges[range].value.is_some();
        let (live, sizes): (Vec<_>, Vec<_>) =
            round.sheet.live(row).filter(is_value).map(|(range, mask)| (range, mask.count_ones())).unzip();
        // A line of a shader has many instructions.
        let place = if self.has_source_lines { self.program.mention(instr) } else { self.locate(instr) };
        if live.is_empty() {
            return format!("After {place}, nothing is live.");
        }
        let (all, general) = (sizes.iter().sum(), round.sheet.pressure[row as usize]);
        let mut sentence = format!("After {place}, {} live: {}.", self.amount(all), self.mentions(&live));
        if all > general {
            let arriving = round.sheet.arriving[row as usize];
            let parts = [
                (general, "in work registers"),
                (arriving, "in special registers until moved to work registers"),
                (all - general - arriving, "in registers that the budget does not count"),
            ];
            let parts: Vec<_> = parts
                .iter()
                .filter(|(bytes, _)| *bytes > 0)
                .map(|&(bytes, place)| format!("{} {place}", self.amount(bytes)))
                .collect();
            sentence += &format!(" That is {}.", list(parts.into_iter(), 3));
        }
        sentence
    }
}
