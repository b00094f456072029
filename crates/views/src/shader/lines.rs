//! What a lowered program says about each line of its shader.

use std::ops::Range;

use regscope_ir::{Program, ValueId};

use crate::Demand;

#[derive(Clone, Default)]
pub struct Line {
    /// In the shader's text.
    pub bytes: Range<usize>,
    /// The most registers' worth that is live after any of its instructions.
    pub pressure: u32,
    pub instructions: u32,
    /// The program line of the instruction after which the most is live.
    pub fullest_instruction: Option<u32>,
    pub defines: Vec<ValueId>,
    /// The stores to memory of what it defines.
    pub spills: u32,
}

pub struct Lines {
    pub text: String,
    lines: Vec<Line>,
    /// For each line of the program, the line of the shader that it came from, or 0.
    origins: Vec<u32>,
    /// The line with the most pressure.
    pub peak: Option<u32>,
}

impl Lines {
    pub fn new(text: String, program: &Program, demands: &[Demand]) -> Self {
        let mut end = 0;
        let lines = text.split_inclusive('\n').map(|line| {
            end += line.len();
            Line { bytes: end - line.len()..end - line.len() + line.trim_end().len(), ..Line::default() }
        });
        let origins = vec![0; program.instrs.iter().map(|instr| instr.line as usize + 1).max().unwrap_or(0)];
        let mut index = Self { lines: lines.collect(), text, origins, peak: None };
        for instr in &program.instrs {
            let number = instr.source_line.unwrap_or(0);
            let Some(line) = index.get_mut(number) else { continue };
            line.instructions += u32::from(instr.kind.emits_code());
            line.defines.extend(instr.results.iter().map(|result| result.value));
            index.origins[instr.line as usize] = number;
        }
        let mut most_bytes = vec![None; index.len()];
        for demand in demands {
            let Some(row) = index.origin(demand.line).map(|number| number as usize - 1) else { continue };
            let line = &mut index.lines[row];
            line.spills += demand.spills;
            if most_bytes[row] <= Some(demand.bytes) {
                most_bytes[row] = Some(demand.bytes);
                line.pressure = demand.bytes.div_ceil(program.target.general().register_bytes);
                line.fullest_instruction = Some(demand.line);
            }
        }
        let pressures = index.lines.iter().zip(1..).filter(|(line, _)| line.pressure > 0);
        index.peak = pressures.min_by_key(|(line, _)| !line.pressure).map(|(_, number)| number);
        index
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Lines count from 1.
    pub fn get(&self, number: u32) -> Option<&Line> {
        self.lines.get((number as usize).wrapping_sub(1))
    }

    fn get_mut(&mut self, number: u32) -> Option<&mut Line> {
        self.lines.get_mut((number as usize).wrapping_sub(1))
    }

    pub fn origin(&self, program_line: u32) -> Option<u32> {
        self.origins.get(program_line as usize).copied().filter(|&line| line > 0)
    }
}
