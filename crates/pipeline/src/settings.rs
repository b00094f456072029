use regscope_ir::{Program, ValueId};
use regscope_lcra::SpillRule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// First fit, and one value a round spilled everywhere, as in Mesa.
    Classic,
    /// Cuts live ranges only where there is no room, and searches for a placement.
    Tuned,
}

/// The order in which first fit takes the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// As the program numbers its values.
    Written,
    WidestFirst,
    LongestFirst,
}

/// How to compile. Pins, costs and no-spill marks belong to the program's values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub strategy: Strategy,
    pub spill_rule: SpillRule,
    /// Whether the user chose that rule. If not, it changes with the strategy.
    pub is_rule_chosen: bool,
    /// Overrides the program's budget.
    pub registers: Option<u32>,
    /// `None` leaves it to the strategy.
    pub order: Option<Order>,
    /// Placed before all others, in this order.
    pub first: Vec<ValueId>,
    /// Spilled before the first round, unless fixed.
    pub spill: Vec<ValueId>,
    /// Recomputed before each use instead of being kept, if [`crate::Timeline::recipe`] allows it.
    pub recompute: Vec<ValueId>,
    /// Keeps the written order of instructions on a target that would schedule them.
    pub keep_order: bool,
}

impl Settings {
    /// The number of registers asked for, here or by the program or its target.
    pub fn budget(&self, program: &Program) -> u32 {
        self.registers.or(program.registers).unwrap_or(program.target.default_registers)
    }

    pub fn new(strategy: Strategy) -> Self {
        let spill_rule = if strategy == Strategy::Tuned { SpillRule::Neighbour } else { SpillRule::Of2022 };
        let (first, spill, recompute) = Default::default();
        Self {
            strategy,
            spill_rule,
            is_rule_chosen: false,
            registers: None,
            order: None,
            first,
            spill,
            recompute,
            keep_order: false,
        }
    }
}
