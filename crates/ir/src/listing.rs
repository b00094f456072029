//! The final code as text.

use std::fmt::Write;

use crate::{
    Access, ClassKind, Code, CodeBlock, Instr, Line, Origin, Place, Program, RegClass, Swizzle, Target, ValueId,
    literal_part,
};

impl Code {
    /// A split edge is called `from.to`.
    pub fn block_name(&self, program: &Program, block: &CodeBlock) -> String {
        match block.origin {
            Origin::Block(block) => program.block(block).name.clone(),
            Origin::Edge { from, to } => format!("{}.{}", program.block(from).name, program.block(to).name),
        }
    }

    /// The blocks in the order they are listed: a split edge comes after the block it leaves.
    pub fn listed_blocks(&self) -> impl Iterator<Item = &CodeBlock> {
        let (own, edges) =
            self.blocks.split_at(self.blocks.partition_point(|block| matches!(block.origin, Origin::Block(_))));
        own.iter().enumerate().flat_map(move |(index, block)| {
            let before = |limit: usize| {
                edges.partition_point(|edge| matches!(edge.origin, Origin::Edge { from, .. } if from.index() < limit))
            };
            std::iter::once(block).chain(&edges[before(index)..before(index + 1)])
        })
    }

    /// One line of `block` in the target's register names.
    pub fn line_text(&self, program: &Program, block: &CodeBlock, line: &Line) -> String {
        let target = program.target;
        let located = |instr: &Instr, places: &[Place], labels: &[&str]| {
            let mut places = places.iter();
            let mut name = |access: &Access| {
                let width = program.value(access.value).ty.lane_bytes();
                places.next().map_or(String::new(), |&place| self.operand_name(target, place, width, access.lanes))
            };
            program.instr_text_with(instr, labels, false, &mut name)
        };
        match *line {
            Line::Instr { instr, places } => {
                let instr = program.instr(instr);
                let successors = block.successors.iter().filter(|_| instr.kind.is_terminator());
                let labels: Vec<String> =
                    successors.map(|&next| self.block_name(program, &self.blocks[next as usize])).collect();
                located(instr, &self.places[places as usize..], &labels.iter().map(String::as_str).collect::<Vec<_>>())
            }
            Line::Recompute { instr, place, .. } => {
                located(program.instr(instr), &[place], &[]).trim_start_matches("+ ").into()
            }
            Line::Move { to, from, mask, .. } => {
                let op = match (to.class, from.class) {
                    (RegClass::MEMORY, _) => "spill",
                    (_, RegClass::MEMORY) => "fill",
                    (class, _) if class.kind == ClassKind::Address => "mova",
                    _ => "mov",
                };
                format!("{} = {op} {}", target.name_bytes(to, mask), target.name_bytes(from, mask))
            }
            Line::Swap { a, b, mask } => format!("swap {}, {}", target.name_bytes(a, mask), target.name_bytes(b, mask)),
            Line::Literal { to, mask, symbol, value } => {
                let literal = literal_part(program.symbol(symbol), program.value(value).ty, mask);
                format!("{} = mov {literal}", target.name_bytes(to, mask))
            }
            Line::Nop(1) => "nop".into(),
            Line::Nop(slots) => format!("nop x{slots}"),
        }
    }

    /// Lanes that nothing wrote have no place of their own, and may lie past the registers in use. Any content will do
    /// for them, so they repeat a lane that exists.
    fn operand_name(&self, target: &Target, place: Place, lane_bytes: u32, lanes: Swizzle) -> String {
        let end = match target.class(place.class) {
            Some(info) if place.class.is_special() => info.registers * info.register_bytes,
            Some(info) => self.summary.used[place.class] * info.register_bytes,
            None => 0,
        } as i32;
        let exists =
            |&lane: &u32| place.class == RegClass::MEMORY || place.byte + ((lane + 1) * lane_bytes) as i32 <= end;
        match lanes.iter().find(exists) {
            None if !lanes.is_empty() => "undef".into(),
            first => {
                let named = lanes.iter().filter_map(|lane| Some(lane).filter(exists).or(first));
                target.name_lanes(place, lane_bytes, named)
            }
        }
    }

    /// The value that a line writes or carries; the first, if there are several.
    pub fn line_value(&self, program: &Program, line: &Line) -> Option<ValueId> {
        match *line {
            Line::Instr { instr, .. } | Line::Recompute { instr, .. } => {
                Some(program.instr(instr).results.first()?.value)
            }
            Line::Move { value, .. } => value,
            Line::Literal { value, .. } => Some(value),
            Line::Swap { .. } | Line::Nop(_) => None,
        }
    }

    /// The whole program, with each line's value in a comment.
    pub fn listing(&self, program: &Program) -> String {
        let mut text = String::new();
        for block in self.listed_blocks() {
            _ = writeln!(text, "{}:", self.block_name(program, block));
            let mut has_left = block.successors.is_empty();
            for line in self.lines_of(block).iter().filter(|line| self.is_emitted(program, line)) {
                let code = self.line_text(program, block, line);
                _ = match self.line_value(program, line) {
                    Some(value) => writeln!(text, "  {code:<39} # %{}", program.value(value).name),
                    None => writeln!(text, "  {code}"),
                };
                has_left |= matches!(*line, Line::Instr { instr, .. } if program.instr(instr).kind.is_terminator());
            }
            if !has_left {
                let names: Vec<String> = block
                    .successors
                    .iter()
                    .map(|&next| self.block_name(program, &self.blocks[next as usize]))
                    .collect();
                let word = if matches!(block.origin, Origin::Edge { .. }) { "jump" } else { "->" };
                _ = writeln!(text, "  {word} {}", names.join(", "));
            }
        }
        text
    }
}
