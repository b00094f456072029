//! Who stands in each register, and since which step.

use std::ops::Range;

use regscope_lcra::{NodeId, Problem};

use super::Step;

#[derive(Clone, Copy)]
pub(super) struct Tenant {
    register: u32,
    step: u32,
    pub node: NodeId,
    /// Whether no earlier tenant took exactly these bytes.
    pub is_new_shape: bool,
}

pub(super) struct Occupancy {
    /// By register, then by step.
    tenants: Vec<Tenant>,
    /// The few tenants that first took each span of bytes. Between them they cover all that is allocated.
    pioneers: Vec<Tenant>,
    /// Each register that ever has a tenant, in order.
    pub registers: Vec<u32>,
}

impl Occupancy {
    pub fn new(problem: &Problem, steps: &[Step], placements: &[Option<(u32, u32)>]) -> Self {
        let width = problem.register_bytes();
        let mut shapes = rustc_hash::FxHashSet::default();
        let mut tenants = Vec::new();
        for &node in steps.iter().flat_map(Step::placed) {
            let Some((step, position)) = placements[node.index()] else { continue };
            let bytes = footprint(problem, node, position);
            let is_new_shape = shapes.insert(bytes.clone());
            let registers = if bytes.is_empty() { 0..0 } else { bytes.start / width..bytes.end.div_ceil(width) };
            tenants.extend(registers.map(|register| Tenant { register, step, node, is_new_shape }));
        }
        tenants.sort_unstable_by_key(|tenant| (tenant.register, tenant.step, tenant.node));
        let mut registers: Vec<_> = tenants.iter().map(|tenant| tenant.register).collect();
        registers.dedup();
        Self { pioneers: tenants.iter().copied().filter(|tenant| tenant.is_new_shape).collect(), tenants, registers }
    }

    /// The tenants of a register once `step` has happened, oldest first.
    pub fn tenants(&self, register: u32, step: u32) -> &[Tenant] {
        up_to(&self.tenants, register, step)
    }

    pub fn pioneers(&self, register: u32, step: u32) -> &[Tenant] {
        up_to(&self.pioneers, register, step)
    }
}

fn up_to(tenants: &[Tenant], register: u32, step: u32) -> &[Tenant] {
    let from = tenants.partition_point(|tenant| tenant.register < register);
    &tenants[from..tenants.partition_point(|tenant| (tenant.register, tenant.step) <= (register, step))]
}

/// The bytes allocated to a node. A node that is never solved has no bound to keep its length in check.
pub(super) fn footprint(problem: &Problem, node: NodeId, position: u32) -> Range<u32> {
    let shape = problem.node(node);
    position..position + shape.len.min(if shape.align == 0 { 16 } else { shape.bound })
}
