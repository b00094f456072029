//! One instruction of MIR: `[unit.]OP[.modifiers] dest, source, …`, or a branch.

use regscope_ir::{Mask, Swizzle, Unit, bytes_mask};

use super::landmarks::{after, around, has};

/// Uniform `n` is in register 23 − `n`.
pub(super) const FIRST_UNIFORM: u32 = 23;
/// Where a branch or a select finds its condition.
pub(super) const CONDITION: Name = Name::Register(31);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Name {
    #[default]
    Nothing,
    Constant,
    /// Mesa prints node 14 as `7` and node 15 as `r7`.
    Node(u32),
    Register(u32),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Operand<'a> {
    pub name: Name,
    /// The name or the constant as printed.
    pub text: &'a str,
    /// `f`, `i`, `u` or `b`.
    pub family: u8,
    pub lane_bytes: u32,
    pub lanes: Swizzle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Alu,
    LoadStore,
    Texture,
    Branch,
    Discard,
    /// Its sources are the colour, the render target, the depth and the stencil.
    Writeout,
}

#[derive(Clone)]
pub(super) struct Instruction<'a> {
    pub line: u32,
    pub role: Role,
    /// Printed for arithmetic, once it is scheduled.
    pub alu: Option<Unit>,
    /// With its modifiers; for a branch, all its text.
    pub op: &'a str,
    pub dest: Operand<'a>,
    pub sources: [Operand<'a>; 4],
    pub no_spill: bool,
    pub starts_bundle: bool,
}

/// The piece of the line that is wrong, and what should be there.
pub(super) type Fault<'a> = (&'a str, &'static str);

impl<'a> Operand<'a> {
    pub fn word(name: Name) -> Self {
        Self { name, text: "", family: b'u', lane_bytes: 4, lanes: (0..1).collect() }
    }

    pub fn node(&self) -> Option<u32> {
        if let Name::Node(node) = self.name { Some(node) } else { None }
    }

    pub fn mask(&self) -> Mask {
        self.lanes.iter().fold(0, |mask, lane| mask | bytes_mask(self.lane_bytes) << (lane * self.lane_bytes))
    }

    pub fn first_lane(&self) -> u32 {
        self.lanes.iter().next().unwrap_or(0)
    }

    /// The lanes that hold any of these bytes.
    pub fn lanes_in(&self, mask: Mask) -> Swizzle {
        let bytes = self.lane_bytes;
        (0..16 / bytes).filter(|lane| mask >> (lane * bytes) & bytes_mask(bytes) != 0).collect()
    }

    fn read(text: &'a str) -> Result<Self, Fault<'a>> {
        if let Some(constant) = text.strip_prefix('#') {
            let is_plain = constant.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.,() \t".contains(&byte));
            let operand = Self { name: Name::Constant, text: constant, ..Self::default() };
            return if is_plain && !constant.is_empty() { Ok(operand) } else { Err((text, "a constant")) };
        }
        if text == "_" {
            return Ok(Self::default());
        }
        let mut parts = text.splitn(3, '.');
        let (name, ty, lanes) = (parts.next().unwrap_or(text), parts.next().unwrap_or("u32"), parts.next());
        let digits = name.trim_start_matches(['r', 'R', 'u', 'U']);
        let number = digits.parse::<u32>().ok().filter(|&number| number < 1 << 30);
        let identity = match (&name[..name.len() - digits.len()], number) {
            ("", Some(number)) => Name::Node(2 * number),
            ("r", Some(number)) => Name::Node(2 * number + 1),
            ("R", Some(number)) => Name::Register(number),
            ("u" | "U", Some(number @ ..16)) => Name::Register(FIRST_UNIFORM - number),
            _ => return Err((text, "an operand such as `7.f32.xy`, `R0.f32.x`, `#1` or `_`")),
        };
        let lane_bytes = match ty.strip_prefix(|letter: char| "fiubFIUB".contains(letter)) {
            Some("8") => 1,
            Some("16") => 2,
            Some("1" | "32") => 4,
            Some("64") => 8,
            _ => return Err((ty, "a type such as `f32`")),
        };
        let lanes = lanes.map_or(Ok(Swizzle::default()), |text| swizzle(text).ok_or((text, "lanes such as `xyz`")))?;
        // A swizzle is printed for each lane of the destination, which may have more lanes than this type does.
        let lanes = lanes.iter().filter(|lane| lane * lane_bytes < 16).collect();
        Ok(Self { name: identity, text: name, family: ty.as_bytes()[0].to_ascii_lowercase(), lane_bytes, lanes })
    }
}

pub(super) fn swizzle(text: &str) -> Option<Swizzle> {
    let lane = |letter: u8| Swizzle::LANE_NAMES.iter().position(|&name| name == letter.to_ascii_lowercase());
    text.bytes().map(|letter| lane(letter).filter(|_| text.len() <= 16).map(|lane| lane as u32)).collect()
}

/// Splits at the commas that are outside brackets.
pub(super) fn operands(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0i32;
    let is_separator = move |letter| {
        depth += i32::from(matches!(letter, '(' | '<')) - i32::from(matches!(letter, ')' | '>'));
        letter == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim)
}

impl<'a> Instruction<'a> {
    /// Reads an instruction, and gives what follows it on its line: Mesa prints no line end after a discard.
    pub fn read(text: &'a str, line: u32) -> Result<(Self, &'a str), Fault<'a>> {
        let (head, rest) =
            text.split_at(text.find(|letter: char| letter.is_whitespace() || letter == '}').unwrap_or(text.len()));
        let (dest, sources) = Default::default();
        let mut instruction =
            Self { line, role: Role::Branch, alu: None, op: text, dest, sources, no_spill: false, starts_bundle: true };
        let Some(kind) = after(head, "brx.").or(after(head, "br.")) else {
            return instruction.read_operation(head, rest).map(|()| (instruction, ""));
        };
        if after(kind, "discard").is_some() {
            return Ok((Self { role: Role::Discard, op: head, ..instruction }, rest.trim_start()));
        }
        if after(kind, "write").is_some() {
            instruction.role = Role::Writeout;
            instruction.op = head;
            let list = rest.split_once('(').and_then(|(_, list)| list.split_once(')')).map_or("", |(list, _)| list);
            for (slot, item) in [0, 2, 3].into_iter().zip(operands(list)) {
                if let Some((_, operand)) = item.split_once(':') {
                    instruction.sources[slot] = Operand::read(operand.trim())?;
                }
            }
        }
        Ok((instruction, ""))
    }

    fn read_operation(&mut self, head: &'a str, rest: &'a str) -> Result<(), Fault<'a>> {
        let unit = head.split_once('.').and_then(|(unit, op)| Some((Unit::named(unit)?, op)));
        (self.alu, self.op) = match unit {
            Some((unit, op)) if (unit as u8) < Unit::LoadStore as u8 => (Some(unit), op),
            _ => (None, head),
        };
        let is_name = self.op.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
        if !is_name || !self.op.starts_with(char::is_alphabetic) || !rest.contains(',') {
            return Err((head, "an instruction of MIR, or the `}` that ends its block"));
        }
        let (list, comment) = around(rest, "/*").unwrap_or((rest, ""));
        self.no_spill = has(comment, "spill");
        for (slot, text) in operands(list).enumerate() {
            let place = if slot == 0 { Some(&mut self.dest) } else { self.sources.get_mut(slot - 1) };
            *place.ok_or((text, "at most four sources"))? = Operand::read(text)?;
        }
        let is_memory = ["LD", "ST", "LEA", "ATOM", "PACK", "UNPACK"].iter().any(|start| self.is(start));
        self.role = match () {
            _ if self.alu.is_some() => Role::Alu,
            _ if self.is("TEX") => Role::Texture,
            _ if is_memory || self.op.contains(".32") || self.op.contains(".64") => Role::LoadStore,
            _ => Role::Alu,
        };
        Ok(())
    }

    /// Whether the operation's name starts so.
    pub fn is(&self, start: &str) -> bool {
        after(self.op, start).is_some()
    }

    pub fn is_conditional(&self) -> bool {
        matches!(self.role, Role::Branch | Role::Discard) && !has(self.op, ".always")
    }

    /// For a dot product or a comparison of whole vectors, how many lanes of each source it may read.
    pub fn reduced_lanes(&self) -> Option<u32> {
        reduced_lanes(self.op).filter(|_| self.role == Role::Alu)
    }

    pub fn unit(&self) -> Option<Unit> {
        match self.role {
            Role::Alu => self.alu,
            Role::LoadStore => Some(Unit::LoadStore),
            Role::Texture => Some(Unit::Texture),
            Role::Branch | Role::Discard | Role::Writeout => Some(Unit::Branch),
        }
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand<'a>> {
        [&mut self.dest].into_iter().chain(&mut self.sources)
    }
}

pub(super) fn reduced_lanes(op: &str) -> Option<u32> {
    match () {
        _ if after(op, "FDOT3").is_some() => Some(3),
        _ if after(op, "FDOT4").is_some() || has(op, "CMP.all") || has(op, "CMP.any") => Some(4),
        _ => None,
    }
}
