//! The schedule so far, and the count of slots that delays are measured in.

use regscope_trace::Sink;

use crate::collections::PerInstr;
use crate::{Entry, Event, Graph, Id, Kind, LONGEST_DELAY, Reason};

const WHEEL: usize = LONGEST_DELAY as usize + 1;

pub(crate) struct Output<'a> {
    graph: &'a Graph,
    pub entries: Vec<Entry>,
    pub clock: u32,
    /// The clock just after each instruction issued.
    issued_at: PerInstr<Option<u32>>,
    /// Whether the last entry that emits code is an SFU instruction.
    pub after_sfu: bool,
    /// Instructions that only wait out a delay, by the clock at which it ends.
    waiting: [Vec<Id>; WHEEL],
    /// Instructions whose delays have ended, for the scheduler to take.
    pub ripe: Vec<Id>,
}

impl<'a> Output<'a> {
    /// Starts a schedule with the live inputs among `slots`.
    pub fn new(graph: &'a Graph, slots: &[Option<Id>], sink: &mut impl Sink<Event>) -> Self {
        let mut output = Self {
            graph,
            entries: Vec::with_capacity(2 * graph.finished.len()),
            clock: 0,
            issued_at: PerInstr::filled(None, graph.count()),
            after_sfu: false,
            waiting: Default::default(),
            ripe: Vec::new(),
        };
        for &input in slots.iter().flatten().chain(&graph.finished) {
            if graph.kind[input] == Kind::Input && graph.depth[input].is_some() && !output.has(input) {
                output.push(Entry::Instr(input), Reason::Input, sink);
            }
        }
        output
    }

    pub fn has(&self, id: Id) -> bool {
        self.issued_at[id].is_some()
    }

    /// The slots that `id` must still wait for those of its producers that have issued.
    pub fn wait(&self, id: Id) -> u32 {
        let ends = self.graph.producers[id]
            .iter()
            .filter_map(|edge| Some(self.issued_at[edge.instr]? + u32::from(edge.delay)));
        ends.max().unwrap_or(0).saturating_sub(self.clock)
    }

    /// Takes an instruction whose sources have all issued, and puts it in `ripe` once its wait is over.
    pub fn watch(&mut self, id: Id) {
        match self.wait(id) {
            0 => self.ripe.push(id),
            wait => self.waiting[(self.clock + wait) as usize % WHEEL].push(id),
        }
    }

    /// The watched instructions that will ripen first.
    pub fn soonest(&self) -> &[Id] {
        let mut coming = (1..WHEEL).map(|ahead| &self.waiting[(self.clock as usize + ahead) % WHEEL]);
        coming.find(|instrs| !instrs.is_empty()).map_or(&[], Vec::as_slice)
    }

    pub fn push(&mut self, entry: Entry, reason: Reason, sink: &mut impl Sink<Event>) {
        sink.emit(|| Event::Placed { entry, reason });
        self.entries.push(entry);
        let kind = entry.instr().map_or(Kind::Flow, |id| self.graph.kind[id]);
        if !kind.is_meta() {
            self.after_sfu = kind == Kind::Sfu;
        }
        if kind.counts_as_slot() {
            self.clock += 1;
            self.ripe.append(&mut self.waiting[self.clock as usize % WHEEL]);
        }
        if let Some(id) = entry.instr() {
            self.issued_at[id] = Some(self.clock);
        }
    }
}
