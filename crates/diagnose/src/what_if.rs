//! Changes to a program or its settings, in the words that `--what-if` takes.

use regscope_ir::{Access, Instr, OpKind, Operand, Program, Scalar, ValueId};
use regscope_pipeline::{Order, Scheduler, Settings, is_repeatable};

use crate::motion::move_line;

const FORMS: &str = "`pin %a r0.x`, `unpin %a`, `keep %a`, `spill %a`, `cost %a 3`, `place %a first`, `recompute %a`, \
    `narrow %a`, `move 7 after 12`, `move 7 before 3`, `order widest`, `order longest` or `unscheduled`";

/// Makes a change, or says why it is refused. A refused change may have been made in part.
pub fn apply_what_if(words: &str, program: &mut Program, settings: &mut Settings) -> Result<(), String> {
    let mut words = words.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let (verb, rest): (_, Vec<&str>) = (words.next().unwrap_or("").to_ascii_lowercase(), words.collect());
    match (verb.as_str(), &rest[..]) {
        ("pin", &[name, place]) => {
            let value = find(program, name)?;
            let place = program.target.parse_place(place).ok_or_else(|| format!("there is no register `{place}`"))?;
            let declared = program.value(value).class.filter(|class| !class.is_special());
            let class = declared.unwrap_or(program.target.class_for(program.value(value).ty));
            if place.class != class {
                let class = program.target.class_name(class);
                return Err(format!("{name} can be pinned only to a {class} register"));
            }
            if settings.spill.contains(&value) || settings.recompute.contains(&value) {
                return Err(format!("{name} has been taken out of the registers"));
            }
            program.values[value.index()].fixed = Some(place);
        }
        ("cost", &[name, cost]) => {
            let (value, cost) = (find(program, name)?, cost.parse::<u16>());
            program.values[value.index()].spill_cost = cost.or(Err("a cost is a whole number up to 65535"))?.into();
        }
        ("place", [_, "first"]) | ("order", ["widest" | "longest"]) if !settings.strategy.takes_order => {
            return Err(format!("{} places values in an order of its own", settings.strategy.name));
        }
        ("place", &[name, "first"]) => settings.first.insert(0, find(program, name)?),
        ("order", ["widest"]) => settings.order = Some(Order::WidestFirst),
        ("order", ["longest"]) => settings.order = Some(Order::LongestFirst),
        ("unscheduled", []) => settings.scheduler = Some(Scheduler::Off),
        ("move", &[line, side @ ("after" | "before"), other]) => {
            if settings.scheduler_for(program) != Scheduler::Off {
                return Err("the scheduler orders this target's instructions; turn it off first".into());
            }
            move_line(program, line, other, side == "after")?;
        }
        ("unpin" | "keep" | "spill" | "recompute" | "narrow", [_, ..]) => {
            for name in rest {
                change_value(&verb, find(program, name)?, program, settings).map_err(|why| format!("{name} {why}"))?;
            }
        }
        _ => return Err(format!("a what-if is one of {FORMS}")),
    }
    Ok(())
}

fn find(program: &Program, name: &str) -> Result<ValueId, String> {
    let index = program.values.iter().position(|value| value.name == name.trim_start_matches('%'));
    index.map(ValueId::new).ok_or_else(|| format!("there is no value {name}"))
}

/// Whether a value is written once, from constants alone.
pub fn has_recipe(program: &Program, id: ValueId) -> bool {
    let mut writers = program.instrs.iter().filter(|instr| instr.results.iter().any(|result| result.value == id));
    writers.next().is_some_and(|instr| is_repeatable(program, instr)) && writers.next().is_none()
}

fn change_value(verb: &str, id: ValueId, program: &mut Program, settings: &mut Settings) -> Result<(), &'static str> {
    let touches = |instr: &&Instr| instr.results.iter().chain(instr.reads()).any(|access| access.value == id);
    let has_recipe = has_recipe(program, id);
    let meets_phi = program.instrs.iter().filter(touches).any(|instr| instr.kind == OpKind::Phi);
    let is_constrained = program.instrs.iter().filter(touches).any(|instr| instr.is_constrained());
    let whole = program.value(id).ty.mask();
    let is_in_part = |access: &Access| access.value == id && access.mask != whole;
    let has_constrained_part =
        program.instrs.iter().any(|instr| instr.is_constrained() && instr.reads().any(is_in_part));
    let value = &mut program.values[id.index()];
    match verb {
        "unpin" => _ = value.fixed.take().ok_or("is not pinned")?,
        "keep" if settings.spill.contains(&id) => return Err("is spilled by an earlier what-if"),
        "keep" => value.no_spill = true,
        _ if value.fixed.is_some() => return Err("is fixed to its register"),
        "spill" if value.no_spill => return Err("may not be spilled"),
        "spill" => settings.spill.push(id),
        "recompute" if has_constrained_part => {
            return Err("cannot be recomputed: an instruction with constraints reads only a part of it");
        }
        "recompute" if has_recipe => settings.recompute.push(id),
        "recompute" => return Err("cannot be recomputed: it is not written once, from constants alone"),
        _ if value.ty.scalar != Scalar::B32 => return Err("is not a 32-bit number"),
        _ if is_constrained => return Err("is used by an instruction with constraints, which are for its width"),
        _ if meets_phi => return Err("takes part in a phi, whose other values would keep their width"),
        _ => {
            (value.ty.scalar, value.shape) = (Scalar::B16, None);
            for instr in &mut program.instrs {
                let accesses =
                    instr.results.iter_mut().chain(instr.operands.iter_mut().filter_map(Operand::access_mut));
                accesses.filter(|old| old.value == id).for_each(|old| *old = Access::new(id, value.ty, old.lanes));
            }
        }
    }
    Ok(())
}
