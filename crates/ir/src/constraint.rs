//! What an instruction demands of the registers that it is given.

use std::ops::Range;

use crate::{Access, ClassKind, Instr, InstrId, Packing, Place, Program, RegClass, byte_span};

/// Where one operand or result must be while its instruction runs. The value may be elsewhere before and after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Constraint {
    #[default]
    Any,
    Class(RegClass),
    /// The lowest lane that is accessed is here.
    Fixed(Place),
    /// For a result: its lowest lane is written where the lowest lane of this one of [`crate::Instr::reads`] was read.
    Tied(u16),
}

/// Registers that an instruction overwrites, after it has read its operands and before it writes its results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clobber {
    pub class: RegClass,
    pub bytes: Range<u32>,
}

impl Constraint {
    /// The class that it names, by itself or through a register.
    pub fn class(self) -> Option<RegClass> {
        match self {
            Self::Class(class) | Self::Fixed(Place { class, .. }) => Some(class),
            Self::Any | Self::Tied(_) => None,
        }
    }
}

impl Access {
    pub fn is_constrained(&self) -> bool {
        self.constraint != Constraint::Any || self.is_early_clobber
    }

    /// Where [`Constraint::Fixed`] puts the value, as [`crate::Code::places`] would give it.
    pub fn fixed_place(&self) -> Option<Place> {
        let Constraint::Fixed(place) = self.constraint else { return None };
        Some(place.plus(-(byte_span(self.mask).start as i32)))
    }
}

impl Instr {
    /// Whether it has a clobber, or a constraint on any operand or result.
    #[inline]
    pub fn is_constrained(&self) -> bool {
        !self.clobbers.is_empty() || self.results.iter().chain(self.reads()).any(Access::is_constrained)
    }

    /// The result that is tied to this one of [`Self::reads`].
    pub fn result_tied_to(&self, read: usize) -> Option<&Access> {
        self.results.iter().find(|result| matches!(result.constraint, Constraint::Tied(to) if usize::from(to) == read))
    }
}

impl Program {
    /// Says why an instruction's constraints can never be met, whatever the budget. Allocators may rely on this:
    ///
    /// - It emits code and is in no bundle, and a jump or branch has no clobbers.
    /// - Each constrained access has a lane and suits its class. A fixed one suits its register.
    /// - Fixed reads share no byte, nor do fixed results, nor an early clobber and a read.
    /// - A tie joins one result and one read. Both are runs of equally many, equally wide lanes.
    pub fn validate_constraints(&self, id: InstrId) -> Result<(), String> {
        let instr = self.instr(id);
        if !instr.is_constrained() {
            return Ok(());
        }
        let op = self.symbol(instr.op);
        if !instr.kind.emits_code() {
            return Err(format!("`{op}` emits no code, so it has no constraints; give its value `fixed` or `class`"));
        }
        if self.instrs[id.index()..].iter().take(2).any(|instr| instr.joins_bundle) {
            return Err("an instruction in a bundle cannot have constraints or clobbers".into());
        }
        if instr.kind.is_terminator() && !instr.clobbers.is_empty() {
            return Err("a jump or branch cannot clobber registers".into());
        }
        let reads: Vec<&Access> = instr.reads().collect();
        reads.iter().copied().chain(&instr.results).try_for_each(|access| self.validate_access(access))?;
        let (mut fixed_reads, mut fixed_results) = (Vec::new(), Vec::new());
        for &read in &reads {
            self.claim(read, read.fixed_place(), &mut fixed_reads)?;
        }
        for result in &instr.results {
            let place = match result.constraint {
                Constraint::Tied(index) => {
                    let read = reads[usize::from(index)];
                    let first = instr.result_tied_to(index.into()).filter(|first| first.value != result.value);
                    self.validate_tie(result, read, first)?;
                    Access { constraint: read.constraint, ..*result }.fixed_place()
                }
                _ => result.fixed_place(),
            };
            self.claim(result, place, &mut fixed_results)?;
            if result.is_early_clobber {
                self.claim(result, place, &mut fixed_reads.clone())
                    .map_err(|why| format!("{why}, since an `early` result is written before the operands are read"))?;
            }
        }
        Ok(())
    }

    fn validate_access(&self, access: &Access) -> Result<(), String> {
        if !access.is_constrained() {
            return Ok(());
        }
        let (target, value, name) = (self.target, self.value(access.value), self.access_text(access));
        if access.mask == 0 {
            return Err(format!("{name} has no lane, so it takes no constraint"));
        }
        if value.shape.is_some() {
            return Err(format!("%{} has a `shape` of its own, so it takes no constraint", value.name));
        }
        let Some(info) = access.constraint.class().and_then(|class| target.class(class)) else { return Ok(()) };
        let (class, len) = (info.name, byte_span(access.mask).len() as u32);
        match info.class.kind {
            ClassKind::Address => return Err(format!("the {class} register holds only the index of `c[%i]`")),
            ClassKind::Half if value.ty.lane_bytes() > 2 => {
                return Err(format!("{name} has lanes of more than 16 bits, so it cannot be in the {class} registers"));
            }
            ClassKind::Predicate if !target.is_predicate(value.ty) => {
                return Err(format!("{name} is not a `bool`, so it cannot be in the {class} registers"));
            }
            _ => {}
        }
        let size = info.registers * info.register_bytes;
        let Constraint::Fixed(place) = access.constraint else {
            let too_wide = || format!("{name} has {len} bytes, and the {class} registers hold {size}");
            return if len <= size { Ok(()) } else { Err(too_wide()) };
        };
        let (start, shape) = (place.byte as u32, target.shape(info.class, value.ty.lane_bytes(), len, size));
        let why = match () {
            _ if start + len > size => format!("it would run past the last of the {class} registers"),
            _ if !start.is_multiple_of(shape.align) => format!("it must start at a multiple of {} bytes", shape.align),
            _ if target.packing == Packing::Vec4 && start % shape.bound + len > shape.bound => {
                format!("it may not cross a multiple of {} bytes", shape.bound)
            }
            _ => return Ok(()),
        };
        Err(format!("{name} cannot be in {}: {why}", target.name_place(place)))
    }

    /// `rival` is an earlier result that is tied to the same read.
    fn validate_tie(&self, result: &Access, read: &Access, rival: Option<&Access>) -> Result<(), String> {
        let form = |access: &Access| (access.lanes.len(), self.value(access.value).ty.lane_bytes());
        let why = match rival {
            Some(rival) => format!("{} is tied to it already", self.access_text(rival)),
            None if result.is_early_clobber => "an `early` result shares no register with an operand".into(),
            None if form(result) != form(read) => "they must have as many lanes, of the same width".into(),
            None if !result.lanes.is_run() || !read.lanes.is_run() => "the lanes of each must be consecutive".into(),
            None if self.value(read.value).shape.is_some() => "that value has a `shape` of its own".into(),
            None => return self.validate_access(&Access { constraint: read.constraint, ..*result }),
        };
        Err(format!("{} cannot be tied to {}: {why}", self.access_text(result), self.access_text(read)))
    }

    /// Adds an access at a fixed place to `claims`, unless one of them has a byte of it.
    fn claim(&self, access: &Access, place: Option<Place>, claims: &mut Vec<(Access, Place)>) -> Result<(), String> {
        let Some(place) = place else { return Ok(()) };
        for (other, other_place) in claims.iter() {
            let shared = place.shared_bytes(access.mask, *other_place, other.mask);
            if shared != 0 {
                let (one, other) = (self.access_text(other), self.access_text(access));
                return Err(format!("{one} and {other} cannot both be in {}", self.target.name_bytes(place, shared)));
            }
        }
        claims.push((*access, place));
        Ok(())
    }
}
