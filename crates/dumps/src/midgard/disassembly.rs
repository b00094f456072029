//! The two things that the disassembly tells and the MIR does not: every lane of a reduction, and where a spill goes.

use regscope_ir::Swizzle;

use super::instruction::{operands, reduced_lanes, swizzle};
use super::landmarks::{after, has};

/// Each list is in the order of the code.
#[derive(Default)]
pub(super) struct Disassembly {
    /// The lanes of both sources of each dot product and vector comparison.
    pub reductions: Vec<[Swizzle; 2]>,
    /// The address of each load from and store to thread-local storage that has no index.
    pub addresses: Vec<u32>,
}

impl Disassembly {
    pub fn read(lines: &[&str]) -> Self {
        let mut disassembly = Self::default();
        for (op, list) in lines.iter().filter_map(|line| line.split_once(char::is_whitespace)) {
            let mut sources = operands(list).skip(1);
            if let Some(count) = reduced_lanes(op) {
                let lanes = |source: Option<&str>| swizzle(source?.split('.').nth(1)?);
                disassembly.reductions.push([(); 2].map(|()| lanes(sources.next()).unwrap_or((0..count).collect())));
            } else if let Some(address) = sources.next().filter(|source| has(source, "LOCAL_STORAGE_PTR")) {
                let offset = address.split_once('+').map_or(Some("0"), |(_, offset)| after(offset.trim(), "0x"));
                disassembly.addresses.extend(offset.and_then(|digits| u32::from_str_radix(digits, 16).ok()));
            }
        }
        disassembly
    }
}
