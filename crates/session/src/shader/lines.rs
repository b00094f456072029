//! What a lowered program says about each line of its shader.

use std::ops::Range;

use regscope_ir::{BlockId, Flow, Mask, OpKind, Program, RegClass, ValueId};
use regscope_pipeline::{Liveness, Strategy, Timeline};

#[derive(Clone, Default)]
pub struct Line {
    /// In the shader's text.
    pub bytes: Range<usize>,
    /// The most registers' worth that is live at any of its instructions.
    pub pressure: u32,
    pub instructions: u32,
    /// The program line of its first instruction.
    pub first_instruction: Option<u32>,
    pub defines: Vec<ValueId>,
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
    pub fn new(text: String, program: &Program) -> Self {
        let mut end = 0;
        let lines = text.split_inclusive('\n').map(|line| {
            end += line.len();
            Line { bytes: end - line.len()..end - line.len() + line.trim_end().len(), ..Line::default() }
        });
        let origins = vec![0; program.instrs.iter().map(|instr| instr.line as usize + 1).max().unwrap_or(0)];
        let mut index = Self { lines: lines.collect(), text, origins, peak: None };
        let register_bytes = program.target.general().register_bytes;
        for (instr, bytes) in program.instrs.iter().zip(live_bytes(program)) {
            let number = instr.source_line.unwrap_or(0);
            let Some(line) = index.get_mut(number) else { continue };
            line.pressure = line.pressure.max(bytes.div_ceil(register_bytes));
            line.instructions += u32::from(instr.kind.emits_code());
            line.first_instruction.get_or_insert(instr.line);
            line.defines.extend(instr.results.iter().map(|result| result.value));
            index.origins[instr.line as usize] = number;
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

    pub fn get_mut(&mut self, number: u32) -> Option<&mut Line> {
        self.lines.get_mut((number as usize).wrapping_sub(1))
    }

    pub fn origin(&self, program_line: u32) -> Option<u32> {
        self.origins.get(program_line as usize).copied().filter(|&line| line > 0)
    }
}

/// For each instruction, how many bytes are live just before it or just after, whichever is more. Values that start in a
/// special file, such as predicates and texture coordinates, take none of the budget and are left out.
fn live_bytes(program: &Program) -> Vec<u32> {
    let mut bytes = vec![0; program.instrs.len()];
    let Some(liveness) = Liveness::new(program, &Flow::new(program), Strategy::Tuned, &mut |_| {}) else {
        return bytes;
    };
    let homes = Timeline::as_written(program, Strategy::Tuned).homes;
    let mut live = Live { program, homes, masks: vec![0; program.values.len()], touched: Vec::new(), bytes: 0 };
    for block in program.block_ids() {
        live.start_at_end(block, &liveness);
        for id in program.block(block).instr_ids().rev() {
            let (instr, after) = (program.instr(id), live.bytes);
            if instr.kind != OpKind::Phi {
                instr.results.iter().for_each(|result| live.change(result.value, |mask| mask & !result.mask));
                instr.reads().for_each(|read| live.change(read.value, |mask| mask | read.mask));
            }
            bytes[id.index()] = after.max(live.bytes);
        }
    }
    bytes
}

struct Live<'a> {
    program: &'a Program,
    homes: Vec<RegClass>,
    masks: Vec<Mask>,
    touched: Vec<ValueId>,
    bytes: u32,
}

impl Live<'_> {
    fn start_at_end(&mut self, block: BlockId, liveness: &Liveness) {
        self.touched.drain(..).for_each(|value| self.masks[value.index()] = 0);
        self.bytes = 0;
        for &successor in &self.program.block(block).successors {
            let inputs = self.program.phis(successor).filter_map(|(_, phi)| phi.operand_from(block)?.access());
            for (value, more) in
                inputs.map(|read| (read.value, read.mask)).chain(liveness.live_in(successor).iter().copied())
            {
                self.change(value, |mask| mask | more);
            }
        }
    }

    fn change(&mut self, value: ValueId, change: impl Fn(Mask) -> Mask) {
        if !self.homes[value.index()].is_special() {
            let mask = &mut self.masks[value.index()];
            self.bytes = self.bytes - mask.count_ones() + change(*mask).count_ones();
            *mask = change(*mask);
            self.touched.push(value);
        }
    }
}
