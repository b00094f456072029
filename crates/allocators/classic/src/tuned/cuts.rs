//! From the choice of which reads reload to the live ranges that are left, and the stores that are needed.
//!
//! Any choice is correct. A reload ends the value's life in registers on the way to it, and starts its life in memory;
//! a write is stored if some of its bytes are live in memory after it.

use regscope_analysis::{LiveSet, Liveness};
use regscope_ir::{BlockId, Mask, SpillId, ValueId};

use crate::Job;
use crate::ranges::Ranges;
use crate::timeline::{Role, Timeline, Use, indices};

#[derive(Clone, Debug)]
pub(crate) struct Cuts {
    /// For each read, the cut that has its value reloaded before its site.
    pub reloads: Vec<Option<SpillId>>,
    /// For each use, whether the value is cut on the way to it.
    pub follows_cut: Vec<bool>,
    /// For each write, the bytes that are stored after its site.
    pub saves: Vec<Mask>,
    /// For each value, the cut that its stores are put down to.
    pub first_cuts: Vec<Option<SpillId>>,
    /// The rows before which a value moves to another place, in order.
    splits: Vec<(u32, ValueId, SpillId)>,
}

impl Cuts {
    pub fn new(uses: usize, values: usize) -> Self {
        Self {
            reloads: vec![None; uses],
            follows_cut: vec![false; uses],
            saves: vec![0; uses],
            first_cuts: vec![None; values],
            splits: Vec::new(),
        }
    }

    /// Notes that a cut reaches a use.
    pub fn reach(&mut self, timeline: &Timeline, index: usize, spill: SpillId) {
        let used = timeline.uses[index];
        self.follows_cut[index] = true;
        if used.is_read() && used.mask != 0 {
            self.reloads[index].get_or_insert(spill);
            self.first_cuts[used.value.index()].get_or_insert(spill);
        }
    }

    pub fn split(&mut self, row: u32, value: ValueId, spill: SpillId) {
        self.splits.insert(self.splits.partition_point(|split| split.0 <= row), (row, value, spill));
    }

    pub fn splits_at(&self, row: u32) -> impl Iterator<Item = (ValueId, SpillId)> {
        let later = &self.splits[self.splits.partition_point(|split| split.0 < row)..];
        later.iter().take_while(move |split| split.0 == row).map(|&(_, value, spill)| (value, spill))
    }

    /// Whether the value of a read is reloaded or split just before it. It is the value's only read in its site.
    pub fn brings_in(&self, index: usize, read: &Use) -> bool {
        self.reloads[index].is_some() || self.splits_at(read.row).any(|(value, _)| value == read.value)
    }

    /// Works out the stores, and gives the ranges. `None` if liveness outgrows memory.
    pub fn ranges(&mut self, Job { program, flow, .. }: Job, timeline: &Timeline) -> Option<Ranges> {
        let mut reloaded = vec![0; timeline.uses.len()];
        let mut in_registers = |block, live: &mut _| self.carry_back_registers(timeline, block, live, &mut reloaded);
        let liveness = Liveness::solve(flow, program.values.len(), &mut in_registers, &mut |_| {})?;
        let mut in_memory = |block, live: &mut _| self.carry_back_memory(timeline, block, live, &reloaded);
        Liveness::solve(flow, program.values.len(), &mut in_memory, &mut |_| {})?;
        self.merge_saves(timeline);
        Some(Ranges::new(program, timeline, &liveness, Some(self)))
    }

    fn carry_back_registers(&self, timeline: &Timeline, block: BlockId, live: &mut LiveSet, reloaded: &mut [Mask]) {
        let span = &timeline.blocks[block.index()];
        for index in indices(&span.phi_reads) {
            let used = timeline.uses[index];
            if self.reloads[index].is_some() { reloaded[index] = used.mask } else { live.add(used.value, used.mask) }
        }
        for site in timeline.sites[indices(&span.sites)].iter().rev() {
            timeline.uses[indices(&site.uses)]
                .iter()
                .rev()
                .for_each(|used| live.step_back(used.value, used.mask, used.is_read()));
            for index in indices(&site.uses).filter(|&index| self.reloads[index].is_some()) {
                let value = timeline.uses[index].value;
                reloaded[index] = live.get(value);
                live.remove(value, Mask::MAX);
            }
        }
    }

    fn carry_back_memory(&mut self, timeline: &Timeline, block: BlockId, live: &mut LiveSet, reloaded: &[Mask]) {
        let span = &timeline.blocks[block.index()];
        let sites = timeline.sites[indices(&span.sites)].iter().rev().map(|site| &site.uses);
        for uses in [&span.phi_reads].into_iter().chain(sites).map(indices) {
            for (index, used) in
                uses.clone().zip(&timeline.uses[uses.clone()]).rev().filter(|(_, used)| !used.is_read())
            {
                self.saves[index] = if used.role == Role::Undef { 0 } else { live.get(used.value) & used.mask };
                live.remove(used.value, used.mask);
            }
            for index in uses.filter(|&index| reloaded[index] != 0) {
                let value = timeline.uses[index].value;
                if timeline.recipe(value).is_none() {
                    live.add(value, reloaded[index]);
                }
            }
        }
    }

    /// A value that is written in parts is stored once, after the last, unless it is cut in between.
    fn merge_saves(&mut self, timeline: &Timeline) {
        let mut latest = vec![usize::MAX; self.first_cuts.len()];
        for block in (0..timeline.blocks.len()).map(BlockId::new) {
            let uses = timeline.uses_of(block);
            for index in uses.clone() {
                let used = timeline.uses[index];
                let latest = &mut latest[used.value.index()];
                if self.follows_cut[index] || used.role == Role::Undef {
                    *latest = usize::MAX;
                }
                if used.role == Role::Write && self.saves[index] != 0 {
                    let earlier = std::mem::replace(latest, index);
                    if uses.contains(&earlier) {
                        self.saves[index] |= std::mem::take(&mut self.saves[earlier]);
                    }
                }
            }
        }
    }
}
