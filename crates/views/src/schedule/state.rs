//! The run, indexed once so that the state after any number of entries can be read off.

use regscope_import::schedule::NamedBlock;
use regscope_schedule::{Entry, Event, Id, Kind, Lifetime, Lifetimes, PerInstr, Reason, Register, Solution, safe_from};
use rustc_hash::FxHashMap;

use super::Run;
use super::steps::What;

/// How many entries of the pending list are counted together when looking for the nth.
const CHUNK: usize = 512;

/// A longer descent is shown by its first nodes and its last, so that a frame does not cost the length of the block.
pub const LONGEST_DESCENT: usize = 128;

/// One address write's time with `a0.x`, in places of the schedule.
pub struct Tenure {
    pub write: Id,
    pub first: u32,
    pub readers: Vec<u32>,
    /// The length of the schedule when classic noticed that no reader was left.
    pub released: Option<u32>,
}

impl Tenure {
    pub fn last(&self) -> u32 {
        self.readers.last().copied().unwrap_or(self.first)
    }
}

pub struct Index {
    pub ids: FxHashMap<String, Id>,
    /// Where each instruction is in the schedule; `u32::MAX` if it was dropped.
    pub place: PerInstr<u32>,
    /// For each length of the schedule, the slots that count towards delays.
    clock: Vec<u32>,
    /// For each length of the schedule, how many of its entries emit code. Each of those has a slot on the timeline.
    pub slots_before: Vec<u32>,
    /// The place of the entry in each slot.
    pub slots: Vec<u32>,
    /// The places of the pending list's entries, sorted within each chunk.
    chunks: Vec<u32>,
    pub tenures: Vec<Tenure>,
    safe_from: PerInstr<u32>,
    pub lifetimes: Lifetimes,
    /// Live scalars for each length of the schedule: all of them, and the half ones.
    pub live: [Vec<u32>; 2],
    /// What each scalar register holds, in order of time.
    pub tenants: Vec<Vec<Lifetime>>,
    /// Whether the order is classic's, which holds `a0.x` until another write is blocked.
    pub is_classic: bool,
}

impl Index {
    pub fn new(input: &NamedBlock, solution: &Solution, trace: &[Event]) -> Self {
        let NamedBlock { block, graph, labels } = input;
        let (entries, registers) = (&solution.entries, &solution.assignment.registers);
        let mut place = PerInstr::filled(u32::MAX, graph.count());
        let (mut clock, mut slots_before, mut slots) = (vec![0], vec![0], Vec::new());
        let mut tenures: Vec<Tenure> = Vec::new();
        let mut is_classic = true;
        for event in trace {
            let at = clock.len() as u32 - 1;
            match *event {
                Event::Placed { entry, .. } => {
                    let kind = entry.instr().map_or(Kind::Flow, |id| graph.kind[id]);
                    slots.extend((!kind.is_meta()).then_some(at));
                    slots_before.push(slots.len() as u32);
                    clock.push(clock[at as usize] + u32::from(kind.counts_as_slot()));
                    let Some(id) = entry.instr() else { continue };
                    place[id] = at;
                    match tenures.last_mut() {
                        _ if kind == Kind::AddressWrite => {
                            tenures.push(Tenure { write: id, first: at, readers: Vec::new(), released: None })
                        }
                        Some(tenure) if graph.claim(id).is_some() => tenure.readers.push(at),
                        _ => {}
                    }
                }
                Event::Released { .. } => {
                    tenures.iter_mut().rev().take(1).for_each(|tenure| tenure.released = Some(at))
                }
                Event::Searched { kept_classic, .. } => is_classic = kept_classic,
                _ => {}
            }
        }
        let mut chunks: Vec<u32> = graph.pending.list.iter().map(|&id| place[id]).collect();
        chunks.chunks_mut(CHUNK).for_each(<[u32]>::sort_unstable);
        let lifetimes = Lifetimes::new(block, graph, entries);
        let mut tenants = vec![Vec::new(); Register::COUNT];
        for scalar in &lifetimes.all {
            registers[scalar.value]
                .iter()
                .for_each(|first| tenants[first.plus(scalar.component).index()].push(*scalar));
        }
        let is_half = |id: Id| registers[id].map_or(block[id].half, |register| register.half);
        let live = [lifetimes.live(entries.len(), &|_| true), lifetimes.live(entries.len(), &is_half)];
        let ids = labels.iter().zip(0..).map(|(label, id)| (label.name.clone(), Id(id))).collect();
        let safe_from = safe_from(graph, entries);
        Self {
            ids,
            place,
            clock,
            slots_before,
            slots,
            chunks,
            tenures,
            safe_from,
            lifetimes,
            live,
            tenants,
            is_classic,
        }
    }
}

/// A delay that is still running.
#[derive(Clone, Copy)]
pub struct Wait {
    pub producer: Id,
    pub delay: u8,
    pub left: u32,
}

/// Why an instruction can or cannot issue.
#[derive(Clone, Copy)]
pub enum Status {
    Issued,
    Needs {
        producer: Id,
        delay: u8,
    },
    Waits(Wait),
    Held {
        owner: Id,
        readers_left: usize,
    },
    WouldDeadlock,
    /// The last holder's reads have all issued, but classic has not looked since.
    Unreleased,
    /// Tuned has fixed the order of the address writes, and this one comes next.
    OutOfTurn {
        next: Id,
    },
    AfterSfu,
    Ready,
}

impl Run {
    pub(super) fn slot_of(&self, id: Id) -> u32 {
        self.index.slots_before.get(self.index.place[id] as usize).copied().unwrap_or(0)
    }

    pub(super) fn entry_in(&self, slot: u32) -> Option<Entry> {
        Some(self.solution.entries[*self.index.slots.get(slot as usize)? as usize])
    }

    fn pending_by_chunk(&self, placed: u32) -> impl Iterator<Item = usize> {
        self.index.chunks.chunks(CHUNK).map(move |chunk| chunk.len() - chunk.partition_point(|&place| place < placed))
    }

    pub(super) fn pending_count(&self, placed: u32) -> usize {
        self.pending_by_chunk(placed).sum()
    }

    /// The pending list from its entry number `skip` on.
    pub(super) fn pending(&self, placed: u32, mut skip: usize) -> impl Iterator<Item = Id> {
        let chunks = self.input.graph.pending.list.chunks(CHUNK).zip(self.pending_by_chunk(placed));
        chunks.flat_map(move |(chunk, count)| {
            let skipped = skip.min(count);
            skip -= skipped;
            chunk.iter().copied().filter(move |&id| self.index.place[id] >= placed).skip(skipped).take(count - skipped)
        })
    }

    /// How many pending entries are ahead of `id`.
    pub(super) fn pending_row(&self, placed: u32, id: Id) -> Option<usize> {
        let pending = &self.input.graph.pending;
        let rank = Some(pending.rank[id]).filter(|&rank| rank != u32::MAX)? as usize;
        let near = pending.list[rank / CHUNK * CHUNK..rank].iter().filter(|&&id| self.index.place[id] >= placed);
        Some(self.pending_by_chunk(placed).take(rank / CHUNK).sum::<usize>() + near.count())
    }

    /// The longest delay that `id` has still to wait out, among its producers that have issued.
    pub(super) fn awaited(&self, id: Id, placed: u32) -> Option<Wait> {
        let Index { place, clock, .. } = &self.index;
        let issued = self.input.graph.producers[id].iter().filter(|edge| place[edge.instr] < placed);
        let waits = issued.map(|edge| {
            let end = clock[place[edge.instr] as usize + 1] + u32::from(edge.delay);
            Wait { producer: edge.instr, delay: edge.delay, left: end.saturating_sub(clock[placed as usize]) }
        });
        waits.filter(|wait| wait.left > 0).max_by_key(|wait| wait.left)
    }

    /// The reader and the delay that the nop at `place` pays for. A meta instruction waits on behalf of its first reader.
    pub(super) fn paid_by(&self, place: u32) -> Option<(Id, Wait)> {
        let Entry::Delay(waiter) = self.solution.entries[place as usize] else { return None };
        let readers = self.input.graph.consumers[waiter].iter().map(|edge| edge.instr);
        let reader = self.kind(waiter).is_meta().then(|| readers.min_by_key(|&id| self.index.place[id])).flatten();
        reader.into_iter().chain([waiter]).find_map(|id| Some((id, self.awaited(id, place)?)))
    }

    /// The last address write among the first `placed` entries.
    pub(super) fn tenure(&self, placed: u32) -> Option<&Tenure> {
        self.index.tenures[..self.index.tenures.partition_point(|tenure| tenure.first < placed)].last()
    }

    pub(super) fn status(&self, id: Id, placed: u32) -> Status {
        let index = &self.index;
        if index.place[id] < placed {
            return Status::Issued;
        }
        let missing = self.input.graph.producers[id].iter().rev().filter(|edge| index.place[edge.instr] >= placed);
        if let Some(edge) = missing.max_by_key(|edge| self.depth(edge.instr)) {
            return Status::Needs { producer: edge.instr, delay: edge.delay };
        }
        let previous = index.slots_before[placed as usize].checked_sub(1).and_then(|slot| self.entry_in(slot)?.instr());
        match (self.awaited(id, placed), self.kind(id)) {
            (Some(wait), _) => Status::Waits(wait),
            (_, Kind::AddressWrite) => self.write_status(id, placed),
            (_, Kind::Sfu) if previous.is_some_and(|previous| self.kind(previous) == Kind::Sfu) => Status::AfterSfu,
            _ => Status::Ready,
        }
    }

    /// Of an address write that waits for nothing but `a0.x`.
    fn write_status(&self, id: Id, placed: u32) -> Status {
        let index = &self.index;
        match (self.tenure(placed), self.next_write(placed)) {
            (Some(tenure @ Tenure { write, readers, .. }), _) if tenure.last() >= placed => {
                Status::Held { owner: *write, readers_left: readers.len() - readers.partition_point(|&at| at < placed) }
            }
            _ if placed < index.safe_from[id] => Status::WouldDeadlock,
            (Some(tenure), _) if index.is_classic && tenure.released.is_none_or(|at| at > placed) => Status::Unreleased,
            (_, Some(next)) if !index.is_classic && next != id => Status::OutOfTurn { next },
            _ => Status::Ready,
        }
    }

    /// The first address write that is not among the first `placed` entries.
    pub(super) fn next_write(&self, placed: u32) -> Option<Id> {
        let tenures = &self.index.tenures;
        tenures.get(tenures.partition_point(|tenure| tenure.first < placed)).map(|tenure| tenure.write)
    }

    /// The path of the attempt behind a step of classic, from the entry attempted down to where it ended.
    pub(super) fn descent(&self, step: u32) -> Vec<Id> {
        let step = self.steps.at(step);
        let (from, to, placed) = match step.what {
            What::Issue {
                id,
                reason:
                    Reason::Head { from } | Reason::Filler { from, .. } | Reason::Reader { from } | Reason::Detour { from },
            } => (Some(from), id, step.placed - 1),
            What::Blocked { from, write, .. } | What::HeldBack { from, write, .. } => (Some(from), write, step.placed),
            What::Nops { entry: Entry::Delay(waiter), .. } if self.index.is_classic => {
                (self.pending(step.placed, 0).next(), waiter, step.placed)
            }
            _ => return Vec::new(),
        };
        let deepest_pending = |&id: &Id| {
            let sources = self.input.graph.sources[id].iter().rev().map(|edge| edge.instr);
            sources.filter(|&source| self.index.place[source] >= placed).max_by_key(|&source| self.depth(source))
        };
        let mut path: Vec<Id> = std::iter::successors(from, deepest_pending).take(LONGEST_DESCENT).collect();
        match path.last() {
            Some(&last) if last == to => {}
            // The head's descent need not end at the instruction that nops wait for, but the others are on record.
            Some(last) if deepest_pending(last).is_some() && !matches!(step.what, What::Nops { .. }) => path.push(to),
            _ => path = vec![to],
        }
        path
    }

    /// Whether assignment passes over a full scalar because a half output has its number, as the original does.
    pub(super) fn is_shadowed(&self, register: Register) -> bool {
        let outputs = self.tenants_from(Register { half: true, ..register }, self.solution.entries.len() as u32);
        let is_output = |tenant: &Lifetime| tenant.last_read as usize > self.solution.entries.len();
        self.input.block.half_outputs && !register.half && outputs.iter().any(is_output)
    }

    /// The first lifetime in `register` that has not ended by `time`, and those after it.
    pub(super) fn tenants_from(&self, register: Register, time: u32) -> &[Lifetime] {
        let tenants = &self.index.tenants[register.index()];
        &tenants[tenants.partition_point(|tenant| tenant.end() <= time)..]
    }
}
