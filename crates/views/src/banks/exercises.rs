//! Predicting what a request returns, and laying out a whole script by hand.

use std::cmp::Reverse;

use regscope_banks::{Allocator, Bundles, Hardware, Op, OpId, Place, Reg, Request};
use regscope_import::{Cursor, Diagnostic};
use regscope_scene::{Question, Sentence, Task, Verdict};
use regscope_trace::Untraced;

use super::{Run, failure, phrases};
use crate::words::count;

const MOST_BY_HAND: usize = 24;

/// The rule of `request` that `place` breaks, whatever else is allocated.
fn broken_rule(hardware: Hardware, count: u32, request: Request, place: Place) -> Option<String> {
    let right_shape = match (request, place) {
        (Request::Range { len, .. }, Place::Range { len: given, .. }) => len == given,
        (Request::Sub { ty, .. }, Place::Sub { ty: given, .. }) => ty == given,
        (request, place) => request == Request::Flag && matches!(place, Place::Flag(_)),
    };
    let (_, base, group) = request.parts();
    let outside = |reg: usize, set: Bundles| {
        let (reg, wanted) = (Reg::new(reg), phrases::bundles(hardware, set));
        (!set.contains(hardware.locate(reg)))
            .then(|| format!("{reg} is in {}, not in {wanted}", phrases::location(hardware, reg)))
    };
    if !right_shape {
        Some(format!("it must be {}", phrases::request(hardware, request)))
    } else if place.registers().end > count as usize || !place.exists_on(hardware) {
        Some(format!("the register file ends before r{count}"))
    } else {
        place
            .registers()
            .take(1)
            .find_map(|reg| outside(reg, base))
            .or_else(|| place.registers().find_map(|reg| outside(reg, group)))
    }
}

/// Asked before a search begins.
pub fn question(run: &Run, step: u32) -> Option<Question> {
    let op = run.op_at(step).filter(|&op| run.first_step(op) == step)?;
    let request = run.op(op).request().filter(|request| request.parts().0 > 0)?;
    let moment = run.moment(step - 1);
    let (state, hardware, answer) = (moment.state(), run.hardware(), run.place_of(op));

    // Each start that looks likely: where a stretch of free space begins, and just after.
    let shape = if let Request::Range { .. } = request { Request::range(1) } else { request.unconstrained() };
    let starts = state.eligible_places(shape);
    let begins_stretch =
        |index: usize| state.is_free(starts[index]) && (index == 0 || !state.is_free(starts[index - 1]));
    let likely = (0..starts.len()).filter(|&index| begins_stretch(index) || index > 0 && begins_stretch(index - 1));
    let sized = |index: usize| match starts[index] {
        Place::Range { first, .. } => Place::Range { first, len: request.parts().0 },
        place => place,
    };
    let mut places: Vec<_> = likely.map(sized).filter(|&place| Some(place) != answer).take(5).collect();
    if let Some(answer) = answer {
        let start = |place: &Place| (place.registers().start, place.dwords(hardware).start);
        places.insert(places.partition_point(|place| start(place) < start(&answer)), answer);
    }

    let judge = |place: Place| {
        let holder = moment.ledger.holders(place).flatten().next();
        match (broken_rule(hardware, state.register_count(), request, place), holder, answer) {
            _ if Some(place) == answer => Verdict::right("Right.", "It is the first place that the search finds free."),
            (Some(rule), ..) => Verdict::wrong(format!("Not {place}:"), rule + "."),
            (_, Some(holder), _) => {
                Verdict::wrong(format!("Not {place}:"), format!("{} is in the way.", run.mention_holder(holder)))
            }
            (.., Some(Place::Sub { reg, .. }))
                if !place.registers().contains(&reg.index()) && state.free_dwords(reg) != state.all_dwords() =>
            {
                Verdict::wrong(
                    format!("{place} would do,"),
                    format!("but partly used registers are tried first, lowest first, and {reg} has room."),
                )
            }
            _ => Verdict::wrong(format!("{place} would do,"), "but the search stops at the lowest place that fits."),
        }
    };
    let mut choices: Vec<_> = places.into_iter().map(|place| (place.to_string(), judge(place))).collect();
    let fails = match answer {
        Some(_) => Verdict::wrong("It succeeds.", "One of these places is free and meets the request."),
        None => Verdict { right: true, why: failure::why(state, request, state.cause(request)) },
    };
    choices.push(("It fails".into(), fails));
    let prompt = format!("It needs {}.", phrases::request(hardware, request));
    Some(Question { prompt: Sentence::new(format!("What does {} get?", run.mention(op)), prompt), choices })
}

/// An allocation or a claim, with the operation before which it is released.
struct Item {
    op: OpId,
    end: OpId,
    request: Option<Request>,
}

/// A place for each item, if it has one yet.
type Layout = Vec<Option<Place>>;

/// The items of a short script whose lifetimes do not depend on where things are put.
fn items(run: &Run) -> Option<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    for op in run.op_ids() {
        match *run.op(op) {
            _ if items.len() > MOST_BY_HAND || run.misuse(op).is_some() => return None,
            Op::Allocate { .. } | Op::Claim(_) => {
                items.push(Item { op, end: OpId(u32::MAX), request: run.op(op).request() })
            }
            Op::ReleaseResult(taker) => {
                items.iter_mut().filter(|item| item.op == taker).for_each(|item| item.end = op.min(item.end))
            }
            Op::CountAllocated | Op::Instruction(_) => {}
            Op::Release(_) | Op::SetRegisterCount(_) | Op::Load(_) => return None,
        }
    }
    let requests = || items.iter().filter_map(|item| item.request);
    (requests().count() > 0 && requests().all(|request| request.parts().0 > 0)).then_some(items)
}

fn claims(run: &Run, items: &[Item]) -> Layout {
    items.iter().map(|item| run.place_of(item.op).filter(|_| item.request.is_none())).collect()
}

/// The items that are placed and live at the same time as `item`.
fn rivals<'a>(items: &'a [Item], layout: &'a Layout, item: &'a Item) -> impl Iterator<Item = (OpId, Place)> {
    let overlapping = items.iter().zip(layout).filter(|(other, _)| other.op < item.end && item.op < other.end);
    overlapping.filter_map(|(other, place)| Some((other.op, (*place)?)))
}

/// How many registers a whole layout reaches over.
fn reach(layout: &Layout) -> Option<usize> {
    layout.iter().try_fold(0, |reach, place| Some(place.as_ref()?.registers().end.max(reach)))
}

/// The best of first fit in several orders, each of which knows the lifetimes ahead.
fn best_layout(run: &Run, items: &[Item]) -> Option<(usize, Layout)> {
    let size = |item: &Item| item.request.and_then(Request::range_len).unwrap_or(0);
    let priorities: [&dyn Fn(&Item) -> u32; 4] =
        [&|_| 0, &size, &|item| item.end.0, &|item| size(item).saturating_mul(item.end.0 - item.op.0)];
    let fit = |priority: &dyn Fn(&Item) -> u32| {
        let mut layout = claims(run, items);
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by_key(|&index| Reverse(priority(&items[index])));
        for index in order {
            let Some(request) = items[index].request else { continue };
            let mut state = run.listing.script.start();
            rivals(items, &layout, &items[index]).for_each(|(_, place)| state.claim(place));
            layout[index] = state.find(request, &mut Untraced);
        }
        Some((reach(&layout)?, layout))
    };
    priorities.into_iter().filter_map(fit).min_by_key(|&(reach, _)| reach)
}

/// A `#` would start a comment.
fn typed_name(run: &Run, op: OpId) -> String {
    run.name(op).replace('#', "op")
}

pub fn task(run: &Run) -> Option<Task> {
    let items = items(run)?;
    let (_, best) = best_layout(run, &items)?;
    let (mut template, mut solution) = (String::new(), String::new());
    for (item, place) in items.iter().zip(best) {
        let (Some(request), Some(place)) = (item.request, place) else { continue };
        let name = typed_name(run, item.op);
        template += &format!("{name} =   # {}\n", phrases::request(run.hardware(), request));
        solution += &format!("{name} = {place}\n");
    }
    let prompt = Sentence::new(
        "Place every allocation yourself, in as few registers as you can.",
        "Write r4 for a range that starts there, r4.2:ud for a sub-register and f0.1 for a flag. Two may share a place if one is released before the other is made.",
    );
    Some(Task { prompt, template, solution })
}

pub fn grade(run: &Run, answer: &str) -> Verdict {
    let Some(items) = items(run) else { return Verdict::wrong("", "This script has nothing to do by hand.") };
    let (hardware, registers) = (run.hardware(), run.listing.script.register_count);
    let (mut layout, mut lines) = (claims(run, &items), Cursor::lines(answer, 1));
    for (index, item) in items.iter().enumerate() {
        let (Some(request), name) = (item.request, run.mention(item.op)) else { continue };
        let Some(line) = lines.next() else {
            return Verdict::wrong(format!("{name} has no place."), "Give one line for each allocation, in order.");
        };
        let place = match read_place(run, line, item.op, request) {
            Ok(place) => place,
            Err(why) => return Verdict::wrong(format!("The line for {name} cannot be read:"), why.to_string()),
        };
        if let Some(rule) = broken_rule(hardware, registers, request, place) {
            return Verdict::wrong(format!("{name} cannot be at {place}:"), rule + ".");
        }
        let collides = |&(_, taken): &(OpId, Place)| {
            let mut state = Allocator::with_registers(hardware, registers);
            state.claim(taken);
            !state.is_free(place)
        };
        if let Some((rival, taken)) = rivals(&items, &layout, item).find(collides) {
            return Verdict::wrong(
                format!("{name} cannot be at {place}:"),
                format!("{} holds {taken} at the same time.", run.mention(rival)),
            );
        }
        layout[index] = Some(place);
    }
    if let Some(extra) = lines.next() {
        return Verdict::wrong(
            format!("Line {} is one too many.", extra.line_number()),
            "Give one line for each allocation.",
        );
    }
    let classic = reach(&items.iter().map(|item| run.place_of(item.op)).collect());
    let classic = classic.map_or("runs out of registers".into(), |reach| format!("needs {reach}"));
    let yours = reach(&layout).unwrap_or(0);
    let best = best_layout(run, &items).map_or(yours, |(reach, _)| reach);
    let score = format!("nGEN {classic}, and the best layout known before yours needs {best}.");
    Verdict::right(format!("Valid, in {}.", count(yours, "register")), score)
}

fn read_place(run: &Run, mut line: Cursor, op: OpId, request: Request) -> Result<Place, Diagnostic> {
    line.expect(&typed_name(run, op))?;
    line.expect("=")?;
    let place = regscope_import::banks::place(&mut line, run.hardware())?;
    line.finish()?;
    Ok(match (place, request) {
        (Place::Range { first, len: 1 }, Request::Range { len, .. }) => Place::Range { first, len },
        _ => place,
    })
}
