//! The class that each operand of an instruction must be in.

use crate::{Access, ClassKind, Constraint, Instr, OpKind, Operand, Program, RegClass, Unit, byte_span};

impl Program {
    /// For each result of an instruction and then each of its reads, as [`crate::Code::places`] lists them, the class
    /// that it must be in. With `None`, it may be in whichever class its value lives in.
    ///
    /// A constraint says so outright. Without one, the operation may need a special class. The operands that such a
    /// class has no room left for need none.
    #[inline]
    pub fn needed_classes<'a>(&'a self, instr: &'a Instr) -> impl Iterator<Item = Option<RegClass>> + 'a {
        let results = instr.results.iter().map(|result| (result, Role::Result));
        let reads = instr.operands.iter().filter_map(|operand| match operand {
            Operand::Value(read) => Some((read, Role::Read)),
            Operand::Indexed { index, .. } => Some((index, Role::Index)),
            Operand::Undef | Operand::Literal(_) => None,
        });
        let accesses = results.chain(reads);
        let is_constrained = instr.is_constrained();
        // How many registers of each class the results take, and how many the reads.
        let mut taken = [[0; RegClass::COUNT]; 2];
        for (position, (access, role)) in accesses.clone().enumerate().take_while(|_| is_constrained) {
            if let Some(info) = self.constrained_class(instr, position, access).and_then(|c| self.target.class(c)) {
                let registers = (byte_span(access.mask).len() as u32).div_ceil(info.register_bytes);
                taken[usize::from(role != Role::Result)][info.class.index()] += registers;
            }
        }
        accesses.enumerate().map(move |(position, (access, role))| {
            if let Some(class) = is_constrained.then(|| self.constrained_class(instr, position, access)).flatten() {
                return Some(class);
            }
            let class = self.target.class_of(self.kind_for_operation(instr, access, role)?)?;
            // Mesa packs an instruction's operands into the two registers, and says so by the class it gives them.
            let is_declared = self.value(access.value).class == Some(class) && access.mask.count_ones() < 16;
            let taken = &mut taken[usize::from(role != Role::Result)][class.index()];
            (*taken < self.target.class(class)?.registers + u32::from(is_declared)).then(|| {
                *taken += 1;
                class
            })
        })
    }

    /// The class that constraints give to an access. `position` counts the results and then the reads.
    fn constrained_class(&self, instr: &Instr, position: usize, access: &Access) -> Option<RegClass> {
        let (result, read) = match (access.constraint, position.checked_sub(instr.results.len())) {
            (Constraint::Tied(read), _) => (access, instr.reads().nth(read.into())?),
            (Constraint::Any, Some(read)) => (instr.result_tied_to(read)?, access),
            (constraint, _) => return constraint.class(),
        };
        let value = self.value(result.value);
        let own = value.fixed.map(|place| place.class).or(value.class).filter(|class| !class.is_special());
        let are_predicates = [result, read].iter().all(|side| self.target.is_predicate(self.value(side.value).ty));
        let predicates = self.target.class_of(ClassKind::Predicate).filter(|_| are_predicates);
        Some(read.constraint.class().or(predicates).or(own).unwrap_or(self.target.class_for(value.ty)))
    }

    #[inline]
    fn kind_for_operation(&self, instr: &Instr, access: &Access, role: Role) -> Option<ClassKind> {
        let ty = self.value(access.value).ty;
        let is_memory = matches!(instr.kind, OpKind::Load | OpKind::Store) || instr.unit == Some(Unit::LoadStore);
        match (instr.kind, role) {
            (OpKind::Phi | OpKind::Undef, _) => None,
            (_, Role::Index) if ty.lane_bytes() <= 4 => Some(ClassKind::Address),
            _ if self.target.is_predicate(ty) => Some(ClassKind::Predicate),
            _ if ty.is_wide() => None,
            (OpKind::Texture, Role::Result) => Some(ClassKind::TextureResults),
            (OpKind::Texture, _) => Some(ClassKind::TextureOperands),
            (_, Role::Read | Role::Index) if is_memory => Some(ClassKind::MemoryOperands),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Result,
    Read,
    Index,
}
