//! One basic block of scalar SSA instructions, and the delays between them.

regscope_trace::index_type!(
    /// An instruction, and the value it defines. Repeated address writes are numbered after the block's own.
    pub Id
);

/// The longest delay between two instructions.
pub const LONGEST_DELAY: u8 = 6;

/// What the scheduler needs to know of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Category 0, such as `kill`.
    Flow,
    /// Categories 1 to 3, but for the three that follow.
    Alu,
    /// `mad` and `madsh`, which read their third source two slots late.
    Mad,
    /// `bary.f`, which reads a varying.
    Varying,
    /// `mova`, which writes `a0.x`.
    AddressWrite,
    /// Category 4, the special function unit.
    Sfu,
    /// Category 5.
    Texture,
    Input,
    /// Presents its sources as consecutive registers.
    Fanin,
    /// Names one component of a texture result.
    Fanout {
        component: u8,
    },
    /// The constant at `a0.x + offset`. Its source is the address write.
    Deref {
        offset: i32,
    },
}

impl Kind {
    /// A meta instruction emits no code.
    pub fn is_meta(self) -> bool {
        matches!(self, Self::Input | Self::Fanin | Self::Fanout { .. } | Self::Deref { .. })
    }

    /// Whether issuing it counts as one slot of another instruction's delay.
    pub fn counts_as_slot(self) -> bool {
        !self.is_meta() && !self.is_asynchronous()
    }

    /// Whether its result is guarded by a sync flag instead of a delay.
    pub fn is_asynchronous(self) -> bool {
        matches!(self, Self::Sfu | Self::Texture)
    }

    /// The slots that must pass before `consumer` reads this instruction's result as its source number `position`.
    pub fn delay_to(self, consumer: Self, position: usize) -> u8 {
        match (self, consumer) {
            _ if !self.counts_as_slot() => 0,
            (Self::AddressWrite, _) | (_, Self::Flow | Self::Sfu | Self::Texture) => LONGEST_DELAY,
            (_, Self::Mad) if position == 2 => 1,
            _ => 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instr {
    pub kind: Kind,
    /// `None` stands for a constant or an immediate, which still takes up a position.
    pub sources: Vec<Option<Id>>,
    /// Instructions that must come first although no value passes: memory order, partial writes.
    pub after: Vec<Id>,
    /// The components written, one bit each. Only a texture instruction can be given registers for more than one.
    pub mask: u16,
    pub half: bool,
    /// The result goes to `p0.x`.
    pub writes_predicate: bool,
    /// Scheduled even if no output needs it.
    pub keep: bool,
}

impl Instr {
    /// An instruction with one full-precision result, or with none and kept if it is flow control.
    pub fn new(kind: Kind, sources: Vec<Option<Id>>) -> Self {
        let flow = kind == Kind::Flow;
        Self {
            kind,
            sources,
            after: Vec::new(),
            mask: u16::from(!flow),
            half: false,
            writes_predicate: false,
            keep: flow,
        }
    }

    /// The sources that are values.
    pub fn values(&self) -> impl Iterator<Item = Id> {
        self.sources.iter().flatten().copied()
    }

    /// The components written to general registers.
    pub fn general_mask(&self) -> u16 {
        let elsewhere =
            matches!(self.kind, Kind::AddressWrite | Kind::Fanin | Kind::Fanout { .. } | Kind::Deref { .. });
        if elsewhere || self.writes_predicate { 0 } else { self.mask }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShaderStage {
    #[default]
    Vertex,
    Fragment,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub instrs: Vec<Instr>,
    /// The input in each slot. Slots form groups of four that share a run of registers.
    pub inputs: Vec<Option<Id>>,
    pub outputs: Vec<Id>,
    pub stage: ShaderStage,
    pub half_outputs: bool,
}

impl std::ops::Index<Id> for Block {
    type Output = Instr;

    fn index(&self, id: Id) -> &Instr {
        &self.instrs[id.index()]
    }
}
