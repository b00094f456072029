//! The listings of MIR in a stage: their blocks, their bundles, and how far the compiler had come when it printed each.

use std::ops::Range;

use regscope_ir::BlockId;
use regscope_scene::SourcePlace;
use rustc_hash::FxHashMap;

use super::instruction::{Fault, Instruction, Name, Role};
use super::landmarks::{Prefix, after, around, block_header, leading_number};
use super::statistics;
use crate::{Source, Unreadable};

#[derive(Clone)]
pub(super) struct Block {
    pub name: u32,
    /// Indices of instructions.
    pub lines: Range<usize>,
    /// Indices of blocks.
    pub successors: Vec<usize>,
}

impl Block {
    pub fn label(&self) -> String {
        format!("block{}", self.name)
    }

    pub fn successor_ids(&self) -> Vec<BlockId> {
        self.successors.iter().copied().map(BlockId::new).collect()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Unscheduled,
    Scheduled,
    Allocated,
}

#[derive(Clone, Default)]
pub(super) struct Listing<'a> {
    pub form: Form,
    pub instructions: Vec<Instruction<'a>>,
    pub blocks: Vec<Block>,
    /// Whether the blank lines between bundles are gone.
    pub has_lost_bundles: bool,
    /// The lines below it, without their prefixes. After allocation they are the disassembly.
    pub following: Vec<&'a str>,
}

/// A listing that is still being read. Its blocks' successors are names, not yet indices.
#[derive(Default)]
struct Draft<'a> {
    listing: Listing<'a>,
    /// How many blank lines stand above each instruction.
    gaps: Vec<u32>,
    /// The most that stand above the end of a block.
    closing_gap: u32,
    closing_lines: Vec<u32>,
    has_both_cases: bool,
}

pub(super) fn read(source: Source<'_>) -> Result<Vec<Listing<'_>>, Unreadable> {
    let within_limit =
        |count, line| if count > source.most_instructions { Err(Unreadable::TooLong { line }) } else { Ok(()) };
    let mut drafts: Vec<Draft> = Vec::new();
    let (mut prefix, mut opened_on, mut gap) = (Prefix::default(), None, 0);
    for (line, number) in source.text.lines().zip(source.first_line..) {
        if let Some((own, name)) = block_header(line).filter(|_| opened_on.is_none()) {
            if name == 0 || drafts.is_empty() {
                drafts.push(Draft::default());
            }
            let last = drafts.len() - 1;
            drafts[last].open(name);
            within_limit(drafts[last].listing.blocks.len(), number)?;
            (prefix, opened_on, gap) = (own, Some(number), 0);
            continue;
        }
        let (Some(draft), mut text) = (drafts.last_mut(), prefix.strip(line)) else { continue };
        if opened_on.is_none() {
            draft.listing.following.push(text);
            continue;
        }
        gap += u32::from(text.is_empty());
        draft.has_both_cases |= text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
        while !text.is_empty() {
            if let Some(edges) = text.strip_prefix('}') {
                draft.close(edges, gap, number).map_err(|fault| refusal(fault, line, number))?;
                opened_on = None;
                break;
            }
            let (instruction, rest) = match Instruction::read(text, number) {
                Err(_) if statistics::read(text).is_some() => break,
                read => read.map_err(|fault| refusal(fault, line, number))?,
            };
            draft.listing.instructions.push(instruction);
            draft.gaps.push(std::mem::take(&mut gap));
            within_limit(draft.gaps.len(), number)?;
            text = rest;
        }
    }
    if let Some(line) = opened_on {
        return Err(Unreadable::at_line(line, "the log is cut short: this block has no `}`"));
    }
    if drafts.is_empty() {
        return Err(Unreadable::at_line(source.first_line, "the log ends before this stage's MIR"));
    }
    drafts.into_iter().enumerate().map(|(index, draft)| draft.finish(index > 0)).collect()
}

fn refusal((piece, expected): Fault, line: &str, number: u32) -> Unreadable {
    let before = line.get(..piece.as_ptr().addr().wrapping_sub(line.as_ptr().addr())).unwrap_or("");
    let (column, length) = (before.chars().count() as u32 + 1, piece.chars().count().max(1) as u32);
    let found = if piece.is_empty() { "nothing".into() } else { format!("`{piece:.40}`") };
    Unreadable::Malformed {
        message: format!("expected {expected}, found {found}"),
        place: SourcePlace { line: number, column, length },
    }
}

impl<'a> Draft<'a> {
    fn open(&mut self, name: u32) {
        let start = self.gaps.len();
        self.listing.following.clear();
        self.listing.blocks.push(Block { name, lines: start..start, successors: Vec::new() });
    }

    /// `edges` is `-> block1 block3 from { block0 }`. The predecessors add nothing.
    fn close(&mut self, edges: &'a str, gap: u32, line: u32) -> Result<(), Fault<'a>> {
        let Some(block) = self.listing.blocks.last_mut() else { return Ok(()) };
        block.lines.end = self.gaps.len();
        let successors = around(edges, "from").map_or(edges, |(before, _)| before).trim().trim_start_matches("->");
        for word in successors.split_whitespace() {
            let name = after(word, "block").and_then(leading_number).ok_or((word, "a block such as `block1`"))?;
            block.successors.push(name as usize);
        }
        self.closing_gap = self.closing_gap.max(gap);
        self.closing_lines.push(line);
        Ok(())
    }

    fn finish(mut self, follows_another: bool) -> Result<Listing<'a>, Unreadable> {
        self.link_blocks()?;
        self.listing.form = self.form(follows_another);
        self.settle_names()?;
        if self.listing.form != Form::Unscheduled {
            self.find_bundles();
        }
        Ok(self.listing)
    }

    fn link_blocks(&mut self) -> Result<(), Unreadable> {
        let blocks = &mut self.listing.blocks;
        let indices: FxHashMap<u32, u32> = blocks.iter().map(|block| block.name).zip(0..).collect();
        for (index, (block, &line)) in blocks.iter_mut().zip(&self.closing_lines).enumerate() {
            if indices[&block.name] as usize != index {
                return Err(Unreadable::at_line(line, format!("block{} is printed twice", block.name)));
            }
            for successor in &mut block.successors {
                let missing =
                    || Unreadable::at_line(line, format!("the log is cut short: block{successor} is missing"));
                *successor = *indices.get(&(*successor as u32)).ok_or_else(missing)? as usize;
            }
        }
        Ok(())
    }

    /// After allocation every destination is a register, in whatever letter case. Before it, node 0 is printed `0`.
    fn form(&self, follows_another: bool) -> Form {
        let instructions = &self.listing.instructions;
        let writes = |first: fn(char) -> bool| instructions.iter().any(|each| each.dest.text.starts_with(first));
        let has_nodes = writes(char::is_numeric) || writes(char::is_lowercase) && writes(char::is_uppercase);
        match (instructions.iter().any(|instruction| instruction.alu.is_some()), has_nodes) {
            (has_units, false) if has_units || follows_another => Form::Allocated,
            (true, _) => Form::Scheduled,
            (false, _) => Form::Unscheduled,
        }
    }

    /// Only letter case tells node `r7` from register `R7`, but only the scheduled form has both.
    fn settle_names(&mut self) -> Result<(), Unreadable> {
        let form = self.listing.form;
        for instruction in &mut self.listing.instructions {
            let line = instruction.line;
            for operand in instruction.operands_mut().filter(|operand| operand.text.starts_with(['r', 'R'])) {
                operand.name = match (form, operand.name) {
                    (Form::Scheduled, _) if !self.has_both_cases => {
                        let why = "this MIR is all in one letter case, so node `r7` cannot be told from register `R7`; \
                            use the text as Mesa printed it";
                        return Err(Unreadable::at_line(line, why));
                    }
                    (Form::Allocated, Name::Node(node)) => Name::Register(node / 2),
                    (Form::Unscheduled, Name::Register(number)) if !self.has_both_cases => Name::Node(2 * number + 1),
                    (_, name) => name,
                };
            }
        }
        Ok(())
    }

    /// A blank line ends a bundle, beyond any that stand between all lines. So does a unit that cannot come next in one.
    fn find_bundles(&mut self) {
        let Listing { instructions, blocks, has_lost_bundles, .. } = &mut self.listing;
        let Some(&spacing) = self.gaps.iter().min() else { return };
        *has_lost_bundles = self.closing_gap <= spacing && self.gaps.iter().all(|&gap| gap == spacing);
        for index in blocks.iter().flat_map(|block| block.lines.clone().skip(1)) {
            let (above, here) = (&instructions[index - 1], &instructions[index]);
            let may_join = match (above.role, here.role) {
                (Role::LoadStore, Role::LoadStore) => above.starts_bundle,
                (Role::Alu, Role::Alu) => above.alu.map(|unit| unit as u8) < here.alu.map(|unit| unit as u8),
                (Role::Alu, role) => !matches!(role, Role::LoadStore | Role::Texture),
                _ => false,
            };
            instructions[index].starts_bundle = !may_join || self.gaps[index] > spacing;
        }
    }
}
