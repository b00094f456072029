//! Whether an instruction's operands are where it can use them: their classes, and their constraints.

use regscope_ir::{
    Access, ClassKind, Constraint, Instr, OpKind, Operand, Place, Program, RegClass, Scalar, Type, Unit,
};

use crate::Flaw;
use crate::bytes::Bytes;
use crate::places::Places;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Result,
    Read,
    /// The index of `c[%i]`.
    Index,
}

/// An access, and where the code has it.
#[derive(Clone, Copy)]
struct Placed<'a> {
    access: &'a Access,
    role: Role,
    place: Place,
    /// Whether a constraint sets its class, in place of its operation.
    is_bound: bool,
}

impl Placed<'_> {
    fn bytes(self) -> Bytes {
        Bytes::new(self.place, self.access.mask)
    }
}

pub(crate) struct Operands<'a> {
    program: &'a Program,
    places: &'a Places<'a>,
    /// Those of the instruction at hand, results first.
    list: Vec<Placed<'a>>,
}

impl<'a> Operands<'a> {
    pub fn new(program: &'a Program, places: &'a Places<'a>) -> Self {
        Self { program, places, list: Vec::new() }
    }

    /// `places` has one for each result and then each read.
    pub fn check(&mut self, instr: &'a Instr, places: &[Place]) -> Result<(), Flaw> {
        self.gather(instr, places);
        let (results, reads) = self.list.split_at(instr.results.len());
        let is_home = |result: &Placed| {
            let fixed = self.program.value(result.access.value).fixed.filter(|_| result.access.mask != 0);
            let may_leave = result.is_bound || result.access.is_early_clobber;
            fixed.is_none_or(|fixed| fixed == result.place || fixed.class != result.place.class || may_leave)
        };
        if !results.iter().all(|result| self.places.suits_result(result.access, result.place) && is_home(result))
            || !reads.iter().all(|read| self.places.suits_read(read.access, read.place))
        {
            return Err(Flaw::Place);
        }
        for (index, result) in results.iter().enumerate() {
            if results[..index].iter().any(|other| other.bytes().overlaps(result.bytes())) {
                return Err(Flaw::Overlap);
            }
        }
        self.list.iter().try_for_each(|&operand| meets_constraint(operand, reads))?;
        if self.are_in_their_classes(instr, results) && self.are_in_their_classes(instr, reads) {
            Ok(())
        } else {
            Err(Flaw::Class)
        }
    }

    /// A recomputation writes straight to whichever class needs the value, unless a constraint says where it writes.
    pub fn check_recomputed(&self, access: &Access, place: Place) -> Result<(), Flaw> {
        if !self.places.are_registers(Bytes::new(place, access.mask)) {
            return Err(Flaw::Place);
        }
        meets_constraint(Placed { access, role: Role::Result, place, is_bound: false }, &[])
    }

    fn gather(&mut self, instr: &'a Instr, places: &[Place]) {
        let reads = instr.operands.iter().filter_map(|operand| match operand {
            Operand::Value(read) => Some((read, Role::Read)),
            Operand::Indexed { index, .. } => Some((index, Role::Index)),
            Operand::Undef | Operand::Literal(_) => None,
        });
        let accesses = instr.results.iter().map(|result| (result, Role::Result)).chain(reads).zip(places);
        self.list.clear();
        self.list.extend(accesses.map(|((access, role), &place)| Placed {
            access,
            role,
            place,
            is_bound: access.constraint != Constraint::Any,
        }));
        for result in &instr.results {
            if let Constraint::Tied(read) = result.constraint {
                let read = self.list.get_mut(instr.results.len() + usize::from(read));
                read.into_iter().for_each(|read| read.is_bound = true);
            }
        }
    }

    /// `side` is the results or the reads. A special class serves each side apart.
    fn are_in_their_classes(&self, instr: &Instr, side: &[Placed]) -> bool {
        if self.program.target.classes.len() == 1 {
            return true;
        }
        let is_full = |class: RegClass| {
            let Some(info) = self.program.target.class(class) else { return false };
            let registers = |operand: &Placed| match operand.bytes().ends() {
                Some(_) if operand.place.class != class => 0,
                Some((first, last)) if operand.is_bound => ((last - first) as u32 + 1).div_ceil(info.register_bytes),
                _ => u32::from(self.demanded_class(instr, operand) == Some(class)),
            };
            side.iter().map(registers).sum::<u32>() >= info.registers
        };
        side.iter().filter(|operand| operand.access.mask != 0 && !operand.is_bound).all(|operand| {
            match self.demanded_class(instr, operand) {
                Some(class) if class == operand.place.class => true,
                demanded => demanded.is_none_or(is_full) && self.is_reachable(instr, operand),
            }
        })
    }

    /// The special class that the operation takes this operand from, so long as that has room.
    fn demanded_class(&self, instr: &Instr, operand: &Placed) -> Option<RegClass> {
        let (target, ty) = (self.program.target, self.program.value(operand.access.value).ty);
        let predicates = target.class_of(ClassKind::Predicate).filter(|_| ty.scalar == Scalar::Bool && ty.lanes == 1);
        let reads_memory = matches!(instr.kind, OpKind::Load | OpKind::Store) || instr.unit == Some(Unit::LoadStore);
        match (instr.kind, operand.role) {
            (_, Role::Index) if ty.lane_bytes() <= 4 => target.class_of(ClassKind::Address),
            _ if predicates.is_some() => predicates,
            _ if ty.bytes() > Type::VEC4_BYTES => None,
            (OpKind::Texture, Role::Result) => target.class_of(ClassKind::TextureResults),
            (OpKind::Texture, _) => target.class_of(ClassKind::TextureOperands),
            (_, Role::Read | Role::Index) if reads_memory => target.class_of(ClassKind::MemoryOperands),
            _ => None,
        }
    }

    /// Whether an operand of which the operation demands nothing may be in the class that it is in.
    fn is_reachable(&self, instr: &Instr, operand: &Placed) -> bool {
        let (target, value) = (self.program.target, self.program.value(operand.access.value));
        let declared = value.fixed.map(|place| place.class).or(value.class.filter(|&own| target.class(own).is_some()));
        let halves = target.class_of(ClassKind::Half).filter(|_| value.ty.lane_bytes() <= 2);
        // A value leaves a special class for the ordinary one when it spills.
        let ordinary = declared.filter(|class| !class.is_special()).or(halves).unwrap_or(RegClass::GENERAL);
        let is_arithmetic = matches!(instr.kind, OpKind::Arithmetic | OpKind::Move | OpKind::Transcendental);
        match operand.place.class {
            class if class == ordinary || Some(class) == declared => true,
            class if operand.role == Role::Result => {
                matches!(class.kind, ClassKind::MemoryOperands | ClassKind::TextureOperands)
            }
            class => class.kind == ClassKind::TextureResults && is_arithmetic,
        }
    }
}

/// Early clobbers and clobbers are about what survives the instruction, so `meaning` has them.
fn meets_constraint(operand: Placed, reads: &[Placed]) -> Result<(), Flaw> {
    let start = |operand: Placed| (operand.place.class, operand.bytes().lowest());
    match operand.access.constraint {
        Constraint::Class(class) if class != operand.place.class => Err(Flaw::Class),
        Constraint::Fixed(place) if start(operand) != (place.class, Some(place.byte.into())) => Err(Flaw::Fixed),
        Constraint::Tied(read) if reads.get(usize::from(read)).is_none_or(|&read| start(read) != start(operand)) => {
            Err(Flaw::Tied)
        }
        Constraint::Any | Constraint::Class(_) | Constraint::Fixed(_) | Constraint::Tied(_) => Ok(()),
    }
}
