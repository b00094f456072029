//! Looks for a placement of the current nodes, spilling nothing.

use regscope_ir::{OpKind, Operand, RegClass};
use regscope_lcra::{Aim, Budget, NodeId, place_tuned};
use regscope_trace::Untraced;

use crate::allocation::Allocation;
use crate::partners::Partners;
use crate::ranges::IN_MEMORY;
use crate::{Choice, Compiled, Order};

/// The search is given problems of up to this many points of live range.
const MOST_AREA_SEARCHED: u64 = 600_000;

/// Places in the order they are taken, and the nodes that found none.
#[derive(Clone, Default)]
pub(super) struct Arrangement {
    pub steps: Vec<(NodeId, u32, Choice)>,
    pub unplaced: Vec<NodeId>,
    pub registers: u32,
}

impl Allocation<'_> {
    /// The partners that constraints make, and the nodes that a phi or a `mov` joins.
    fn all_partners(&self) -> Partners {
        let Allocation { timeline, use_nodes, nodes, job, .. } = self;
        let phis = timeline
            .phi_inputs
            .iter()
            .filter_map(|input| Some((timeline.rows[input.phi.index()].first_use, input.read?)));
        let is_copy = |&row: &u32| {
            let instr = timeline.instr(job.program, row);
            instr.kind == OpKind::Move && instr.results.len() == 1 && matches!(instr.operands[..], [Operand::Value(_)])
        };
        let moves = (0..timeline.order.len() as u32)
            .filter(is_copy)
            .map(|row| timeline.rows[row as usize].first_use)
            .map(|read| (read + 1, read));
        let mut partners = self.partners.clone();
        for (result, read) in phis.chain(moves) {
            let (one, other) = (use_nodes[result as usize], use_nodes[read as usize]);
            if one != IN_MEMORY && other != IN_MEMORY {
                partners.add(nodes, one, other, 0);
            }
        }
        partners.sort();
        partners
    }

    /// The best of a few orders, and then of the LCRA search. No placement can use fewer than `least` registers.
    pub(super) fn arrange(&mut self, least: u32) -> Arrangement {
        let partners = self.all_partners();
        let mut best = self.first_fit_all(Order::Written, &partners);
        let rank = |arrangement: &Arrangement| (arrangement.unplaced.len(), arrangement.registers);
        let target = self.job.program.target;
        // Where threads do not depend on them, a register or two is not worth a search or a lost coalescing.
        let is_final = |best: &Arrangement| {
            best.unplaced.is_empty()
                && (best.registers <= least
                    || target.threads(best.registers) == target.threads(least) && target.general().register_bytes < 16)
        };
        if is_final(&best) || self.job.settings.order.is_some() {
            return best;
        }
        let lens = || self.current_nodes().map(|node| self.nodes[node].shape.len).filter(|&len| len > 0);
        if lens().min() != lens().max() {
            let widest_first = self.first_fit_all(Order::WidestFirst, &partners);
            // Among equals, narrow nodes without a place are easier to help than wide ones.
            if rank(&widest_first) < rank(&best)
                || !best.unplaced.is_empty() && widest_first.unplaced.len() == best.unplaced.len()
            {
                best = widest_first;
            }
        }
        match (!is_final(&best)).then(|| self.search(least, &partners)).flatten() {
            Some(searched) => std::cmp::min_by_key(best, searched, rank),
            None => best,
        }
    }

    fn start_arrangement(&mut self) -> Arrangement {
        self.lift_all();
        // A fault in the fixed nodes was reported before any arrangement was tried.
        _ = self.place_fixed(&mut Untraced);
        self.placer.open_registers(self.job.program, self.job.budget);
        Arrangement::default()
    }

    fn take(&mut self, arrangement: &mut Arrangement, node: NodeId, (byte, choice): (u32, Choice)) {
        self.placer.put(&self.nodes, node, byte);
        arrangement.steps.push((node, byte, choice));
        let end = byte + self.nodes[node].shape.len;
        if self.nodes[node].class.storage() == RegClass::GENERAL {
            arrangement.registers =
                arrangement.registers.max(end.div_ceil(self.job.program.target.general().register_bytes));
        }
    }

    fn first_fit_all(&mut self, order: Order, partners: &Partners) -> Arrangement {
        let mut arrangement = self.start_arrangement();
        for node in self.placing_order(order) {
            match partners.place(&self.nodes, &self.placer, node).or_else(|| self.find_place(node)) {
                Some(place) => self.take(&mut arrangement, node, place),
                None => arrangement.unplaced.push(node),
            }
        }
        arrangement
    }

    fn search(&mut self, least: u32, partners: &Partners) -> Option<Arrangement> {
        let program = self.job.program;
        let area = self.nodes.area(self.current_nodes());
        if area > MOST_AREA_SEARCHED || !self.job.settings.first.is_empty() {
            return None;
        }
        let listed: Vec<NodeId> = self.nodes.ids().collect();
        let problem = self.nodes.problem(program, self.round, self.job.budget, &listed)?;
        let aim = if least < self.job.budget { Aim::Fewest } else { Aim::Fit };
        let outcome = place_tuned(&problem, aim, Budget::QUICK, &mut Untraced).outcome;
        if outcome.failure.is_some() {
            return None;
        }
        let order = self.placing_order(Order::Written);
        self.start_arrangement();
        for &node in &order {
            let byte = outcome.positions[node.index()]? - Compiled::class_start(program, self.nodes[node].class);
            self.placer.suits(&self.nodes, node, byte).then(|| self.placer.put(&self.nodes, node, byte))?;
        }
        // The search knows nothing of copies, so each node now joins a partner if it can.
        let mut arrangement = Arrangement::default();
        for node in order {
            let byte = self.placer.byte(node)?;
            self.placer.lift(&self.nodes, node);
            let place = partners.place(&self.nodes, &self.placer, node).unwrap_or((byte, Choice::Searched));
            self.take(&mut arrangement, node, place);
        }
        Some(arrangement)
    }
}
