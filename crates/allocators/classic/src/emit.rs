//! Writes out the allocated program: its instructions with their places, the spill code, and the copies of the phis.

use regscope_ir::{
    BlockId, Cause, ClassKind, Code, CodeBlock, InstrId, Line, OpKind, Origin, Place, RegClass, SpillId, Summary,
    ValueId,
};
use regscope_lcra::NodeId;
use regscope_trace::Sink;

use crate::allocation::Allocation;
use crate::banks::has_conflict;
use crate::phis::Lowering;
use crate::ranges::IN_MEMORY;
use crate::timeline::{Row, Site, indices};
use crate::{Event, NodeKind, Side, Transfer};

pub(crate) struct Emitter<'a> {
    pub allocation: &'a Allocation<'a>,
    pub code: Code,
    /// For each value its spill slot, and one more entry for each slot that the copies use.
    slots: Vec<Option<u32>>,
    slot_count: u32,
    /// For each node, where its value is.
    places: Vec<Place>,
    /// How many lines emit no code.
    hidden: u32,
    /// The move that last wrote the address register, while what it read is unchanged.
    address: Option<Line>,
}

/// The indices of some transfers, in the order they run.
pub(crate) fn in_order(transfers: &[Transfer], keep: impl Fn(&Transfer) -> bool) -> impl Iterator<Item = u32> {
    let mut kept: Vec<u32> = (0..transfers.len() as u32).filter(|&index| keep(&transfers[index as usize])).collect();
    kept.sort_by_key(|&index| (transfers[index as usize].row, transfers[index as usize].side));
    kept.into_iter()
}

pub(crate) fn code(allocation: &Allocation, sink: &mut impl Sink<Event>) -> Code {
    let (program, timeline) = (allocation.job.program, allocation.timeline);
    let code = Code {
        blocks: Vec::with_capacity(program.blocks.len()),
        lines: Vec::with_capacity(program.instrs.len() + allocation.transfers.len() + timeline.phi_inputs.len()),
        places: Vec::with_capacity(timeline.uses.len()),
        summary: Summary::default(),
    };
    let slots = vec![None; program.values.len() + Lowering::SLOTS];
    let mut emitter = Emitter { allocation, code, slots, slot_count: 0, places: Vec::new(), hidden: 0, address: None };
    emitter.note_places();
    let mut lowering = Lowering::default();
    let is_held = |node| allocation.nodes.holder(node, allocation.round).is_ok();
    let transfers =
        in_order(&allocation.transfers, |transfer| transfer.from.into_iter().chain(transfer.to).any(is_held));
    let mut transfers = transfers.map(|index| &allocation.transfers[index as usize]).peekable();
    let mut edge_blocks = Vec::new();
    for (from, block) in program.block_ids().zip(&program.blocks) {
        let (start, span) = (emitter.line_count(), &timeline.blocks[from.index()]);
        emitter.address = None;
        for site in &timeline.sites[indices(&span.sites)] {
            let mut beside = |last: Side| transfers.next_if(|next| next.row == site.rows.start && next.side <= last);
            std::iter::from_fn(|| beside(Side::Fill)).for_each(|transfer| emitter.transfer(transfer));
            emitter.site(site);
            std::iter::from_fn(|| beside(Side::Save)).for_each(|transfer| emitter.transfer(transfer));
        }
        // Copies can end the block only if it has one way out, and its branch reads nothing that they might overwrite.
        let branch = timeline.rows[indices(&block.instrs)].last().filter(|last| last.kind.is_terminator());
        let has_room =
            block.successors.len() == 1 && branch.is_none_or(|branch| branch.first_use == branch.first_result);
        let held = branch.filter(|_| has_room).and_then(|_| emitter.code.lines.pop());
        let (mut end, mut successors) =
            (emitter.line_count(), block.successors.iter().map(|next| next.0).collect::<Vec<_>>());
        for inputs in timeline.phi_inputs[indices(&span.phi_inputs)].chunk_by(|one, other| one.to == other.to) {
            let (to, first): (BlockId, u32) = (inputs[0].to, emitter.line_count());
            lowering.gather(&mut emitter, inputs);
            sink.emit(|| Event::Copies { from, to, copies: lowering.copies.clone() });
            lowering.emit(&mut emitter, to);
            if !has_room && emitter.line_count() > first {
                let index = (program.blocks.len() + edge_blocks.len()) as u32;
                successors.iter_mut().filter(|next| **next == to.0).for_each(|next| *next = index);
                let lines = first..emitter.line_count();
                edge_blocks.push(CodeBlock { origin: Origin::Edge { from, to }, lines, successors: vec![to.0] });
            }
        }
        if has_room {
            emitter.code.lines.extend(held);
            end = emitter.line_count();
        }
        emitter.code.blocks.push(CodeBlock { origin: Origin::Block(from), lines: start..end, successors });
    }
    emitter.code.blocks.append(&mut edge_blocks);
    emitter.finish()
}

impl Emitter<'_> {
    fn line_count(&self) -> u32 {
        self.code.lines.len() as u32
    }

    /// The slot of a value, or past the values one of the copies' own.
    pub fn slot(&mut self, owner: usize) -> Place {
        Place::slot(*self.slots[owner].get_or_insert_with(|| {
            self.slot_count += 1;
            self.slot_count - 1
        }))
    }

    /// Where the value of a node is in the end, and the spill that took it to memory.
    pub fn place(&mut self, node: Option<NodeId>, value: ValueId) -> (Place, Option<SpillId>) {
        let Allocation { nodes, round, .. } = self.allocation;
        match node.filter(|&node| node != IN_MEMORY).map_or(Err(None), |node| nodes.holder(node, *round)) {
            Ok(node) => (self.places[node.index()], None),
            Err(spill) => (self.slot(value.index()), spill),
        }
    }

    fn transfer(&mut self, transfer: &Transfer) {
        let (allocation, Transfer { value, mask, cause, .. }) = (self.allocation, *transfer);
        let in_memory =
            |node: Option<NodeId>| node.is_none_or(|node| allocation.nodes.holder(node, allocation.round).is_err());
        if allocation.recomputes[value.index()] && (in_memory(transfer.from) || in_memory(transfer.to)) {
            if let Some(instr) = allocation.timeline.recipe(value).filter(|_| !in_memory(transfer.to)) {
                let place = self.place(transfer.to, value).0;
                self.code.lines.push(Line::Recompute { instr, place, cause });
                self.address = self.address.filter(|_| place.class.kind != ClassKind::Address);
            }
            return;
        }
        let ((from, from_spill), (to, to_spill)) = (self.place(transfer.from, value), self.place(transfer.to, value));
        let cause = from_spill.or(to_spill).map_or(cause, Cause::Spill);
        let line = Line::Move { to, from, mask, value: Some(value), cause };
        if to.class.kind != ClassKind::Address || self.address.replace(line) != Some(line) {
            self.code.lines.push(line);
        }
    }

    #[inline]
    fn site(&mut self, site: &Site) {
        let allocation = self.allocation;
        let Allocation { timeline, nodes, use_nodes, .. } = allocation;
        for row in site.rows.clone() {
            let id: InstrId = timeline.order[row as usize];
            let Row { first_use, first_result, kind, .. } = timeline.rows[row as usize];
            if kind == OpKind::Phi {
                return;
            }
            let end = if row + 1 == site.rows.end { site.uses.end } else { timeline.rows[row as usize + 1].first_use };
            let (first, first_result, end) = (first_use as usize, first_result as usize, end as usize);
            // An instruction that is left out still gives its value a new meaning.
            if let Some(Line::Move { value, .. }) = self.address {
                let overwrites = |index: usize| {
                    Some(timeline.uses[index].value) == value
                        || nodes[use_nodes[index]].class.kind == ClassKind::Address
                };
                self.address = self.address.filter(|_| !(first_result..end).any(overwrites));
            }
            let is_replaced = |index: usize| {
                let node = use_nodes[index];
                allocation.recomputes[timeline.uses[index].value.index()]
                    && (nodes[node].is_retired() || nodes[node].kind == NodeKind::Piece && nodes.uses(node).len() == 1)
            };
            if first == first_result && first_result < end && is_replaced(first_result) {
                continue;
            }
            self.code.lines.push(Line::Instr { instr: id, places: self.code.places.len() as u32 });
            (first_result..end).chain(first..first_result).for_each(|index| {
                let place = self.places[use_nodes[index].index()];
                // A read of bytes that nothing writes has no node in the file that it needs.
                let need = timeline.uses[index].need.filter(|&need| need != place.class);
                self.code.places.push(need.map_or(place, |class| Place { class, byte: 0 }));
            });
            if kind == OpKind::Move || !kind.emits_code() {
                let line = self.code.lines[self.code.lines.len() - 1];
                self.hidden += u32::from(!self.code.is_emitted(allocation.job.program, &line));
            }
        }
    }

    fn note_places(&mut self) {
        let Allocation { nodes, placer, .. } = self.allocation;
        let mut ends = [0; RegClass::COUNT];
        self.places.extend(nodes.ids().zip(&nodes.list).map(|(id, node)| {
            if let Some(byte) = placer.byte(id).filter(|_| node.shape.len > 0) {
                ends[node.class.index()] = ends[node.class.index()].max(byte + node.shape.len);
            }
            placer.place(nodes, id)
        }));
        for info in self.allocation.job.program.target.classes {
            self.note_use(info.class, ends[info.class.index()]);
        }
    }

    /// Counts the registers of a file up to byte `end` as used.
    pub fn note_use(&mut self, class: RegClass, end: u32) {
        self.code.summary.note_use(self.allocation.job.program.target, class, end);
    }

    fn finish(mut self) -> Code {
        let program = self.allocation.job.program;
        if program.target.has_delays {
            regscope_pipeline::insert_nops(program, &mut self.code);
        }
        let (code, mut summary) = (&self.code, self.code.summary);
        summary.instructions = (code.blocks.len() - program.blocks.len()) as u32;
        for line in &code.lines {
            summary.instructions += 1;
            match *line {
                Line::Instr { instr, places } => {
                    if let Some(hardware) = program.target.banks {
                        let (instr, first) = (program.instr(instr), places as usize);
                        let place = |read| Some(code.places[first + instr.results.len() + read]);
                        summary.bank_conflicts += u32::from(has_conflict(hardware, instr, place));
                    }
                }
                Line::Recompute { .. } => summary.recomputes += 1,
                Line::Move { to: Place { class: RegClass::MEMORY, .. }, .. } => summary.spills += 1,
                Line::Move { from: Place { class: RegClass::MEMORY, .. }, .. } => summary.fills += 1,
                Line::Move { .. } | Line::Literal { .. } => summary.moves += 1,
                Line::Swap { .. } => {
                    (summary.moves, summary.instructions) = (summary.moves + 3, summary.instructions + 2)
                }
                Line::Nop(slots) => {
                    (summary.nops, summary.instructions) = (summary.nops + slots, summary.instructions + slots - 1)
                }
            }
        }
        summary.instructions -= self.hidden;
        summary.threads = program.target.occupancy(&summary.used);
        Code { summary, ..self.code }
    }
}
