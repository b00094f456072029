use regscope_copies::virtuals::{
    Condition, Element, Flag, FlagSource, Instr, Lowered, Operand, Place, Problem, Register, VirtualFlag, VirtualReg,
};
use rustc_hash::FxHashMap;

use super::Violation;

/// What one lane of a register or flag holds.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// An element as it was at the start, or an immediate, after modifiers.
    Data {
        place: Place,
        element: u64,
        abs: bool,
        neg: bool,
    },
    /// One where the condition held in this lane at the start, and zero elsewhere.
    Bit(Condition),
    Unknown,
}

const fn number(value: i64) -> Value {
    Value::Data { place: Place::Immediate(value), element: 0, abs: false, neg: false }
}

/// Checks lane by lane that `lowered` equals reading every source and then writing every destination.
pub fn check_virtual(problem: &Problem, lowered: &Lowered) -> Result<(), Violation> {
    let start = Machine { problem, temps: &lowered.temps, registers: Vec::new(), flags: FxHashMap::default() };
    let mut end = start.clone();
    end.registers.resize(problem.registers.len() + lowered.temps.len(), Vec::new());
    for (position, &instr) in lowered.instrs.iter().enumerate() {
        end.execute(instr).ok_or(Violation::Unencodable(position))?;
    }
    for copy in &problem.copies {
        let wanted = start.declared(copy.dst).and_then(|register| start.read(copy.src, register.element));
        if wanted != Some(end.lanes(copy.dst)) {
            return Err(Violation::WrongValue(copy.dst.to_string()));
        }
        end.registers[copy.dst.index()].clear();
    }
    for copy in &problem.flag_copies {
        let wanted = match copy.src {
            FlagSource::Constant(value) => vec![number(value.into()); problem.simd as usize],
            FlagSource::Condition(condition) => start.test(condition),
        };
        if wanted != end.test(holds(copy.dst)) {
            return Err(Violation::WrongValue(copy.dst.to_string()));
        }
        end.flags.remove(&copy.dst.0);
    }
    // With the destinations put back, the machine must be as it started.
    for &instr in &lowered.instrs {
        match instr {
            Instr::Mov { dst, .. } if dst.index() < problem.registers.len() && end.lanes(dst) != start.lanes(dst) => {
                return Err(Violation::Clobbered(dst.to_string()));
            }
            Instr::CmpNe { dst, .. } if end.test(holds(dst)) != start.test(holds(dst)) => {
                return Err(Violation::Clobbered(dst.to_string()));
            }
            _ => {}
        }
    }
    Ok(())
}

fn holds(flag: VirtualFlag) -> Condition {
    Condition { flag: Flag::Virtual(flag), inverted: false }
}

#[derive(Clone)]
struct Machine<'a> {
    problem: &'a Problem,
    temps: &'a [Register],
    /// The executed lanes of each register, empty until it is written.
    registers: Vec<Vec<Value>>,
    flags: FxHashMap<u32, Vec<Value>>,
}

impl Machine<'_> {
    /// `None` if the instruction mixes types, or reaches outside a register.
    fn execute(&mut self, instr: Instr) -> Option<()> {
        match instr {
            Instr::Mov { dst, src, predicate } => {
                let register = self.declared(dst).filter(|reg| reg.size / reg.element.bytes >= self.problem.simd)?;
                let mut lanes = self.read(src, register.element)?;
                if let Some(condition) = predicate {
                    for ((new, old), test) in lanes.iter_mut().zip(self.lanes(dst)).zip(self.test(condition)) {
                        *new = if (*new, old) == (number(1), number(0)) { test } else { Value::Unknown };
                    }
                }
                self.registers[dst.index()] = lanes;
            }
            Instr::CmpNe { dst, src } => {
                let is_truth = |value| matches!(value, Value::Bit(_)) || value == number(0) || value == number(1);
                let mut lanes = self.read(src, Element::U32)?;
                lanes.iter_mut().filter(|lane| !is_truth(**lane)).for_each(|lane| *lane = Value::Unknown);
                self.flags.insert(dst.0, lanes);
            }
        }
        Some(())
    }

    fn declared(&self, reg: VirtualReg) -> Option<&Register> {
        let inputs = &self.problem.registers;
        inputs.get(reg.index()).or_else(|| self.temps.get(reg.index() - inputs.len()))
    }

    fn element(&self, place: Place, element: u64) -> Value {
        let written = match place {
            Place::Virtual(reg) => {
                self.registers.get(reg.index()).and_then(|lanes| lanes.get(usize::try_from(element).ok()?))
            }
            _ => None,
        };
        written.copied().unwrap_or(Value::Data { place, element, abs: false, neg: false })
    }

    fn lanes(&self, reg: VirtualReg) -> Vec<Value> {
        (0..self.problem.simd).map(|lane| self.element(Place::Virtual(reg), lane.into())).collect()
    }

    fn read(&self, Operand { place, region, neg, abs }: Operand, kind: Element) -> Option<Vec<Value>> {
        let size = match place {
            Place::Virtual(reg) => self.declared(reg).filter(|register| register.element == kind)?.size.into(),
            _ => u64::MAX,
        };
        let lane_value = |lane: u32| {
            let (row, column) = (u64::from(lane.checked_div(region.width)?), u64::from(lane % region.width));
            let steps = row * u64::from(region.vertical) + column * u64::from(region.horizontal);
            let byte = u64::from(region.offset) + steps * u64::from(kind.bytes);
            let value = match place {
                Place::Immediate(value) => number(value),
                _ if byte + u64::from(kind.bytes) > size => return None,
                _ => self.element(place, byte / u64::from(kind.bytes)),
            };
            Some(match value {
                Value::Data { place, element, abs: was_abs, neg: was_neg } => {
                    Value::Data { place, element, abs: abs || was_abs, neg: neg != (was_neg && !abs) }
                }
                // A bit stands for its flag only in the lane that it came from.
                Value::Bit(_) if !neg && byte == u64::from(lane * kind.bytes) => value,
                _ => Value::Unknown,
            })
        };
        (0..self.problem.simd).map(lane_value).collect()
    }

    fn test(&self, condition: Condition) -> Vec<Value> {
        let written = match condition.flag {
            Flag::Virtual(flag) => self.flags.get(&flag.0),
            Flag::Physical(_) => None,
        };
        let Some(lanes) = written else { return vec![Value::Bit(condition); self.problem.simd as usize] };
        let invert = |value| match value {
            Value::Bit(Condition { flag, inverted }) => Value::Bit(Condition { flag, inverted: !inverted }),
            Value::Data { .. } => number((value == number(0)).into()),
            Value::Unknown => value,
        };
        lanes.iter().map(|&value| if condition.inverted { invert(value) } else { value }).collect()
    }
}
