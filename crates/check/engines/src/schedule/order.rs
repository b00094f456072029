//! Dependencies, delays and the two special registers.

use regscope_schedule::{Block, Entry, Id, Kind};

use super::{Violation, require};

pub(super) fn emits_code(kind: Kind) -> bool {
    !matches!(kind, Kind::Input | Kind::Fanin | Kind::Fanout { .. } | Kind::Deref { .. })
}

/// The instruction of the block that `id` is or repeats.
pub(super) fn resolve(block: &Block, repeats: &[Id], id: Id) -> Option<Id> {
    let Some(repeat) = id.index().checked_sub(block.instrs.len()) else { return Some(id) };
    repeats
        .get(repeat)
        .copied()
        .filter(|write| block.instrs.get(write.index()).is_some_and(|write| write.kind == Kind::AddressWrite))
}

fn slots_between(producer: Kind, consumer: Kind, position: usize) -> u32 {
    match producer {
        Kind::AddressWrite => 6,
        Kind::Alu | Kind::Mad | Kind::Varying if matches!(consumer, Kind::Flow | Kind::Sfu | Kind::Texture) => 6,
        Kind::Alu | Kind::Mad | Kind::Varying if consumer == Kind::Mad && position == 2 => 1,
        Kind::Alu | Kind::Mad | Kind::Varying => 3,
        _ => 0,
    }
}

/// Checks that the schedule holds each needed instruction once, after its sources, and that it can run.
pub fn check_order(block: &Block, repeats: &[Id], entries: &[Entry]) -> Result<(), Violation> {
    let mut due = vec![false; block.instrs.len()];
    let mut wanted = block.outputs.clone();
    wanted.extend((0..due.len()).map(Id::new).filter(|&id| block[id].keep));
    while let Some(id) = wanted.pop() {
        if !std::mem::replace(&mut due[id.index()], true) {
            wanted.extend(block[id].sources.iter().flatten().chain(&block[id].after));
        }
    }
    due.resize(due.len() + repeats.len(), true);
    let mut issued = vec![false; due.len()];
    for entry in entries {
        let Entry::Instr(id) = *entry else { continue };
        let own = resolve(block, repeats, id)
            .filter(|_| std::mem::take(&mut due[id.index()]))
            .ok_or(Violation::Unexpected(id))?;
        if let Some(&source) =
            block[own].sources.iter().flatten().chain(&block[own].after).find(|source| !issued[source.index()])
        {
            return Err(Violation::BeforeSource { instr: id, source });
        }
        issued[own.index()] = true;
    }
    if let Some(missing) = due.iter().position(|&due| due) {
        return Err(Violation::Missing(Id::new(missing)));
    }
    let mut stream =
        entries.iter().map(|entry| if let Entry::Instr(id) = *entry { resolve(block, repeats, id) } else { None });
    check_timing(block, &mut stream)
}

/// `None` in the stream is a nop of one slot. Sources are known to come before their readers.
pub(super) fn check_timing(block: &Block, stream: &mut dyn Iterator<Item = Option<Id>>) -> Result<(), Violation> {
    let mut written_at = vec![0; block.instrs.len()];
    let (mut clock, mut address, mut predicate, mut last_sfu) = (0, None, None, None);
    let mut behind = Vec::new();
    for slot in stream.filter(|slot| slot.is_none_or(|id| emits_code(block[id].kind))) {
        let Some(instr) = slot else {
            (clock, last_sfu) = (clock + 1, None);
            continue;
        };
        let kind = block[instr].kind;
        for (position, source) in block[instr].sources.iter().enumerate() {
            behind.extend(source);
            while let Some(producer) = behind.pop() {
                if !emits_code(block[producer].kind) {
                    behind.extend(block[producer].sources.iter().flatten());
                    continue;
                }
                let holder = if block[producer].kind == Kind::AddressWrite {
                    address
                } else {
                    predicate.filter(|_| block[producer].writes_predicate)
                };
                if let Some(found) = holder.filter(|&holder| holder != producer) {
                    return Err(Violation::Replaced { instr, wanted: producer, found });
                }
                let ready = written_at[producer.index()] + slots_between(block[producer].kind, kind, position);
                require(ready <= clock, Violation::TooSoon { instr, producer, short_by: ready.saturating_sub(clock) })?;
            }
        }
        if let (Some(first), Kind::Sfu) = (last_sfu, kind) {
            return Err(Violation::AdjacentSfu { first, second: instr });
        }
        last_sfu = (kind == Kind::Sfu).then_some(instr);
        clock += u32::from(!matches!(kind, Kind::Sfu | Kind::Texture));
        written_at[instr.index()] = clock;
        if kind == Kind::AddressWrite {
            address = Some(instr);
        } else if block[instr].writes_predicate {
            predicate = Some(instr);
        }
    }
    Ok(())
}
