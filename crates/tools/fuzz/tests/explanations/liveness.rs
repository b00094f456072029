//! Liveness as it is defined: a byte is live if some path reads it before it is written.

use std::collections::{HashSet, VecDeque};

use crate::text::{Bytes, Instr, Program};

/// A place in a block, after this many of its instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    pub block: usize,
    pub passed: usize,
}

fn bytes_of(accesses: &[(usize, Bytes)], value: usize) -> Bytes {
    accesses.iter().filter(|access| access.0 == value).fold(0, |all, access| all | access.1)
}

impl Program {
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let of_block = |block: usize| (0..=self.blocks[block].instrs.len()).map(move |passed| Point { block, passed });
        (0..self.blocks.len()).flat_map(of_block)
    }

    pub fn just_passed(&self, point: Point) -> Option<&Instr> {
        self.blocks[point.block].instrs.get(point.passed.checked_sub(1)?)
    }

    /// Whether a point is known by this line: that of the instruction before it, or at the top of a block the one after.
    pub fn is_at_line(&self, point: Point, line: Option<u64>) -> bool {
        let instr = self.just_passed(point).or(self.blocks[point.block].instrs.first());
        instr.is_none_or(|instr| instr.line.is_none() || instr.line == line)
    }

    /// Every read that what a value holds at a point can reach, with how many instructions lie between, and the bytes.
    pub fn reads_from(&self, point: Point, value: usize) -> Vec<(usize, &Instr, Bytes)> {
        // Bytes that nothing ever writes take no room.
        let writers = self.instrs().filter(|instr| instr.op != "undef");
        let written = writers.fold(0, |all, instr| all | bytes_of(&instr.writes, value));
        let (mut reads, mut seen, mut waiting) = (Vec::new(), HashSet::new(), VecDeque::from([(0, point, written)]));
        while let Some((distance, point, bytes)) = waiting.pop_front() {
            if bytes == 0 || !seen.insert((point, bytes)) {
                continue;
            }
            let block = &self.blocks[point.block];
            if let Some(instr) = block.instrs.get(point.passed) {
                if instr.op != "phi" {
                    reads.push((distance, instr, bytes & bytes_of(&instr.reads, value)));
                }
                let next = Point { passed: point.passed + 1, ..point };
                waiting.push_back((distance + 1, next, bytes & !bytes_of(&instr.writes, value)));
                continue;
            }
            for &next in &block.successors {
                for (above, phi) in self.blocks[next].instrs.iter().enumerate() {
                    let taken =
                        phi.from.iter().zip(&phi.reads).filter(|(from, read)| **from == block.name && read.0 == value);
                    reads.extend(taken.map(|(_, read)| (distance + above, phi, bytes & read.1)));
                }
                waiting.push_front((distance, Point { block: next, passed: 0 }, bytes));
            }
        }
        reads.retain(|&(.., bytes)| bytes != 0);
        reads
    }

    pub fn live(&self, point: Point, value: usize) -> Bytes {
        self.reads_from(point, value).iter().fold(0, |all, &(.., bytes)| all | bytes)
    }

    /// What the instruction before a point puts in registers. An `undef` puts nothing, nor does a phi that is never read.
    pub fn just_written(&self, point: Point, value: usize) -> Bytes {
        let takes_room = |instr: &&Instr| instr.op != "undef" && (instr.op != "phi" || self.live(point, value) != 0);
        self.just_passed(point).filter(takes_room).map_or(0, |instr| bytes_of(&instr.writes, value))
    }

    /// The bytes that no path from the entry leaves undefined at a point.
    pub fn defined(&self, point: Point, value: usize) -> Bytes {
        let (mut defined, mut seen, mut waiting) = (Bytes::MAX, HashSet::new(), vec![(point, Bytes::MAX)]);
        while let Some((point, bytes)) = waiting.pop() {
            if bytes == 0 || !seen.insert((point, bytes)) {
                continue;
            }
            if let Some(instr) = self.just_passed(point) {
                let written = bytes & bytes_of(&instr.writes, value);
                defined &= if instr.op == "undef" { !written } else { Bytes::MAX };
                waiting.push((Point { passed: point.passed - 1, ..point }, bytes & !written));
                continue;
            }
            let earlier = self.blocks.iter().enumerate().filter(|(_, block)| block.successors.contains(&point.block));
            if point.block == 0 || earlier.clone().count() == 0 {
                defined &= !bytes;
            }
            waiting.extend(earlier.map(|(block, own)| (Point { block, passed: own.instrs.len() }, bytes)));
        }
        defined
    }
}
