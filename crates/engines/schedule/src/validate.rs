//! The rules that a block must keep to before it can be scheduled.

use std::fmt;

use crate::operations::WIDEST_FANIN;
use crate::{Block, Id, Instr, Kind};

/// Why a block cannot be scheduled, and the instruction at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invalid {
    pub instr: Id,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Undefined,
    Cycle,
    NoResult,
    NotAnInput,
    InputWithSources,
    BadFanin,
    BadFanout,
    BadDeref,
    AddressAsValue,
    TwoAddresses,
    RelativeAddressWrite,
    PredicateAsValue,
    BadPredicateWrite,
    BadOutput,
    OrderedMeta,
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Undefined => "refers to an instruction that does not exist",
            Self::Cycle => "depends on its own result, so the block has a cycle",
            Self::NoResult => "reads an instruction that has no result",
            Self::NotAnInput => "is in an input slot, but is not an input or is in another slot too",
            Self::InputWithSources => "is an input, which takes no sources",
            Self::BadFanin => "must gather 1 to 16 scalar values; move a constant into a value first",
            Self::BadFanout => "must name a component that a texture instruction writes",
            Self::BadDeref => "must have an address write (mova) as its only source",
            Self::AddressAsValue => "reads a0.x as a value; only a relative constant can use it",
            Self::TwoAddresses => {
                "reads through two addresses, and there is only one a0.x; move one constant into a value first"
            }
            Self::RelativeAddressWrite => "writes a0.x and reads through it; move the constant into a value first",
            Self::PredicateAsValue => "reads p0.x, which only a kill can do, as its one source",
            Self::BadPredicateWrite => "cannot write p0.x; only arithmetic can",
            Self::BadOutput => "cannot be an output, as it is not in a general register",
            Self::OrderedMeta => "is ordered against a meta instruction, which emits no code",
        })
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "instruction {} {}", self.instr.0, self.flaw)
    }
}

impl std::error::Error for Invalid {}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

/// Checks everything but cycles, which the depth walk finds.
pub(crate) fn validate(block: &Block) -> Result<(), Invalid> {
    let at = |instr| move |flaw| Invalid { instr, flaw };
    let exists = |id: Id| id.index() < block.instrs.len();
    for (index, instr) in block.instrs.iter().enumerate() {
        let defined = instr.values().chain(instr.after.iter().copied()).all(exists);
        require(defined, Flaw::Undefined).and_then(|()| check_instr(block, instr)).map_err(at(Id::new(index)))?;
    }
    let mut in_slot = vec![false; block.instrs.len()];
    for &input in block.inputs.iter().flatten() {
        require(exists(input), Flaw::Undefined).map_err(at(input))?;
        let first_slot = !std::mem::replace(&mut in_slot[input.index()], true);
        require(block[input].kind == Kind::Input && first_slot, Flaw::NotAnInput).map_err(at(input))?;
    }
    for &output in &block.outputs {
        require(exists(output), Flaw::Undefined).map_err(at(output))?;
        let special = matches!(block[output].kind, Kind::AddressWrite | Kind::Deref { .. });
        require(!special && !block[output].writes_predicate, Flaw::BadOutput).map_err(at(output))?;
    }
    Ok(())
}

fn check_instr(block: &Block, instr: &Instr) -> Result<(), Flaw> {
    let ordered_meta = instr.after.iter().any(|&earlier| instr.kind.is_meta() || block[earlier].kind.is_meta());
    require(!ordered_meta, Flaw::OrderedMeta)?;
    require(!instr.writes_predicate || instr.kind == Kind::Alu, Flaw::BadPredicateWrite)?;
    let only_source = match instr.sources[..] {
        [Some(source)] => Some(&block[source]),
        _ => None,
    };
    match instr.kind {
        Kind::Input => require(instr.sources.is_empty(), Flaw::InputWithSources),
        Kind::Deref { .. } => {
            require(only_source.is_some_and(|write| write.kind == Kind::AddressWrite), Flaw::BadDeref)
        }
        Kind::Fanout { component } => {
            let writes =
                |source: &Instr| source.kind == Kind::Texture && component < 16 && source.mask >> component & 1 == 1;
            require(only_source.is_some_and(writes), Flaw::BadFanout)
        }
        Kind::Fanin => {
            let is_scalar = |source: &Instr| source.general_mask() == 1 || matches!(source.kind, Kind::Fanout { .. });
            let scalars = instr.sources.iter().all(|source| source.is_some_and(|id| is_scalar(&block[id])));
            require(scalars && (1..=usize::from(WIDEST_FANIN)).contains(&instr.sources.len()), Flaw::BadFanin)
        }
        _ => check_operands(block, instr),
    }
}

fn check_operands(block: &Block, instr: &Instr) -> Result<(), Flaw> {
    let mut address = None;
    for source in instr.values().map(|id| &block[id]) {
        require(source.kind != Kind::AddressWrite, Flaw::AddressAsValue)?;
        require(source.mask != 0, Flaw::NoResult)?;
        let may_read_predicate = instr.kind == Kind::Flow && instr.sources.len() == 1;
        require(!source.writes_predicate || may_read_predicate, Flaw::PredicateAsValue)?;
        if matches!(source.kind, Kind::Deref { .. }) {
            require(instr.kind != Kind::AddressWrite, Flaw::RelativeAddressWrite)?;
            require(*address.get_or_insert(&source.sources) == &source.sources, Flaw::TwoAddresses)?;
        }
    }
    Ok(())
}
