//! Gives a random program classes, budgets, operand constraints and clobbers. All can be met in enough registers.

use fastrand::Rng;
use regscope_ir::{
    Access, ClassKind, Clobber, Constraint, Instr, Operand, Place, Program, RegClass, Target, Type, Value, ValueId,
    byte_span,
};
use regscope_pipeline::Settings;

pub(crate) fn constrain(random: &mut Rng, program: &mut Program) {
    let target = program.target;
    for value in &mut program.values {
        value.class = (random.u32(..4) == 0).then(|| class_for(random, target, value.ty));
    }
    for info in target.budgeted_classes().skip(1) {
        program.class_budgets.extend(random.bool().then(|| (info.class, random.u32(4..=info.registers.min(80)))));
    }
    let bundles = program.instrs.chunk_by_mut(|_, next| next.joins_bundle);
    for instr in bundles.filter_map(|bundle| if let [alone] = bundle { Some(alone) } else { None }) {
        if instr.kind.emits_code() && random.u32(..3) == 0 {
            Constrainer { random, target, values: &program.values, ends: [0; RegClass::COUNT] }.instruction(instr);
        }
    }
}

/// Fixes or keeps a few values, and has others spilled or recomputed.
pub fn pin(random: &mut Rng, program: &mut Program, settings: &mut Settings) {
    for (value, id) in program.values.iter_mut().zip((0..).map(ValueId)) {
        match random.u32(..14) {
            0 => value.no_spill = true,
            1 if value.ty.lane_bytes() >= 4 && value.class.is_none() => {
                value.fixed = Some(Place { class: RegClass::GENERAL, byte: 16 * random.i32(0..3) });
            }
            2 => settings.spill.push(id),
            3..6 => settings.recompute.push(id),
            _ => {}
        }
    }
}

/// A budgeted class that can hold a type.
fn class_for(random: &mut Rng, target: &Target, ty: Type) -> RegClass {
    let classes = target.budgeted_classes().map(|info| info.class);
    let suitable: Vec<_> = classes.filter(|class| class.kind != ClassKind::Half || ty.lane_bytes() <= 2).collect();
    suitable[random.usize(..suitable.len())]
}

struct Constrainer<'a> {
    random: &'a mut Rng,
    target: &'a Target,
    values: &'a [Value],
    /// For each class's storage, the byte after those that are given out.
    ends: [u32; RegClass::COUNT],
}

impl Constrainer<'_> {
    fn instruction(&mut self, instr: &mut Instr) {
        for operand in &mut instr.operands {
            if let Operand::Value(read) = operand {
                read.constraint = self.constraint(read);
            }
        }
        for index in 0..instr.results.len() {
            let result = instr.results[index];
            let tie = (self.random.u32(..3) == 0).then(|| self.tie(instr, &result)).flatten();
            let is_early_clobber = tie.is_none() && self.random.u32(..4) == 0;
            // A lone result may take the registers of the operands.
            if instr.results.len() == 1 && !is_early_clobber {
                self.ends = [0; RegClass::COUNT];
            }
            let constraint = tie.unwrap_or_else(|| self.constraint(&result));
            instr.results[index] = Access { constraint, is_early_clobber, ..result };
        }
        while !instr.kind.is_terminator() && self.random.u32(..3) == 0 {
            let info = &self.target.classes[self.random.usize(..self.target.classes.len())];
            // Two of Midgard's classes have the same names, and a name stands for the first.
            if info.class.kind != ClassKind::TextureResults {
                let word = info.class.word_bytes();
                let words = info.registers * info.register_bytes / word;
                let first = self.random.u32(..words.min(6));
                let last = if self.random.u32(..4) == 0 { words - 1 } else { self.random.u32(first..words.min(12)) };
                instr.clobbers.push(Clobber { class: info.class, bytes: first * word..(last + 1) * word });
            }
        }
    }

    fn constraint(&mut self, access: &Access) -> Constraint {
        let ty = self.values[access.value.index()].ty;
        let class = class_for(self.random, self.target, ty);
        match self.random.u32(..4) {
            0 => Constraint::Class(class),
            1 => {
                let (len, end) = (byte_span(access.mask).len() as u32, &mut self.ends[class.storage().index()]);
                let align = len.next_power_of_two().min(Type::VEC4_BYTES);
                let start = end.next_multiple_of(align) + align * self.random.u32(..2);
                if self.target.class(class).is_none_or(|info| start + len > info.registers * info.register_bytes) {
                    return Constraint::Any;
                }
                *end = start + len;
                Constraint::Fixed(Place { class, byte: start as i32 })
            }
            _ => Constraint::Any,
        }
    }

    /// Adds an operand like the result, which may be of the result's own value.
    fn tie(&mut self, instr: &mut Instr, result: &Access) -> Option<Constraint> {
        let (lane_bytes, lanes) = (self.values[result.value.index()].ty.lane_bytes(), result.lanes.len());
        let is_alike =
            |(value, _): &(&Value, u32)| value.ty.lane_bytes() == lane_bytes && lanes <= value.ty.lanes.into();
        let alike: Vec<_> = self.values.iter().zip(0..).filter(is_alike).collect();
        let (value, number) = self.random.choice(alike).filter(|_| result.lanes.is_run())?;
        let first = self.random.u32(..=u32::from(value.ty.lanes) - lanes);
        let read = Access::new(ValueId(number), value.ty, (first..first + lanes).collect());
        instr.operands.push(Operand::Value(Access { constraint: self.constraint(&read), ..read }));
        Some(Constraint::Tied(instr.reads().count() as u16 - 1))
    }
}
