//! An oracle for the checker: runs a program and its code forwards along one path, on made-up bytes.

use std::collections::HashMap;
use std::hash::BuildHasher;

use fastrand::Rng;
use regscope_ir::{Access, BlockId, Code, InstrId, Line, Mask, OpKind, Operand, Origin, Place, Program, ValueId};

const LONGEST_PATH: usize = 24;

fn byte_of(seed: impl std::hash::Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one((seed, "never zero"))
}

fn bytes(mask: Mask) -> impl Iterator<Item = i32> {
    (0..Mask::BITS as i32).filter(move |byte| mask >> byte & 1 == 1)
}

struct Machine<'a> {
    program: &'a Program,
    /// A byte that is absent is undefined.
    values: HashMap<(ValueId, i32), u64>,
    files: HashMap<Place, u64>,
    clock: u32,
}

/// Whether some read on a random path finds other bytes than the program gives it.
pub fn misreads(program: &Program, code: &Code, random: &mut Rng) -> bool {
    let mut machine = Machine { program, values: HashMap::new(), files: HashMap::new(), clock: 0 };
    let mut block = &code.blocks[0];
    for _ in 0..LONGEST_PATH {
        if let Origin::Block(own) = block.origin {
            // A constant may have been left out in favour of recomputing it.
            for id in program.block(own).instr_ids().filter(|&id| program.instr(id).kind == OpKind::Constant) {
                if !code.lines_of(block).iter().any(|line| matches!(*line, Line::Instr { instr, .. } if instr == id)) {
                    let result = program.instr(id).results[0];
                    machine.values.extend(bytes(result.mask).map(|byte| ((result.value, byte), byte_of((id, byte)))));
                }
            }
        }
        if !code.lines_of(block).iter().all(|line| machine.run(code, line)) {
            return true;
        }
        let Some(&next) = random.choice(&block.successors) else { break };
        let (Origin::Block(from) | Origin::Edge { from, .. }) = block.origin;
        block = &code.blocks[next as usize];
        if let Origin::Block(to) = block.origin {
            machine.take_phis(from, to);
        }
    }
    false
}

impl Machine<'_> {
    fn lane_bytes(&self, access: &Access) -> Vec<i32> {
        let width = self.program.value(access.value).ty.lane_bytes();
        access.lanes.iter().flat_map(|lane| lane * width..(lane + 1) * width).map(|byte| byte as i32).collect()
    }

    fn load(&self, place: Place) -> u64 {
        self.files.get(&place).copied().unwrap_or(0)
    }

    fn take_phis(&mut self, from: BlockId, to: BlockId) {
        let before = self.values.clone();
        for (_, phi) in self.program.phis(to) {
            let result = phi.results[0];
            for (position, byte) in self.lane_bytes(&result).into_iter().enumerate() {
                let taken = match phi.operand_from(from) {
                    Some(Operand::Value(read)) => before.get(&(read.value, self.lane_bytes(read)[position])).copied(),
                    Some(Operand::Literal(symbol)) => Some(byte_of((symbol, byte, "literal"))),
                    _ => None,
                };
                self.values.remove(&(result.value, byte));
                self.values.extend(taken.map(|taken| ((result.value, byte), taken)));
            }
        }
    }

    /// False if the line misreads.
    fn run(&mut self, code: &Code, line: &Line) -> bool {
        let carry = |to: Place, from: Place, mask| bytes(mask).map(move |byte| (to.plus(byte), from.plus(byte)));
        let writes: Vec<(Place, u64)> = match *line {
            Line::Instr { instr, places } => return self.instruction(code, instr, places),
            Line::Recompute { instr, place, .. } => {
                let mask = self.program.instr(instr).results[0].mask;
                bytes(mask).map(|byte| (place.plus(byte), byte_of((instr, byte)))).collect()
            }
            Line::Move { to, from, mask, .. } => carry(to, from, mask).map(|(to, at)| (to, self.load(at))).collect(),
            Line::Swap { a, b, mask } => {
                carry(a, b, mask).chain(carry(b, a, mask)).map(|(to, at)| (to, self.load(at))).collect()
            }
            Line::Literal { to, mask, symbol, .. } => {
                bytes(mask).map(|byte| (to.plus(byte), byte_of((symbol, byte, "literal")))).collect()
            }
            Line::Nop(_) => Vec::new(),
        };
        self.files.extend(writes);
        true
    }

    fn instruction(&mut self, code: &Code, id: InstrId, places: u32) -> bool {
        let instr = self.program.instr(id);
        let (results, reads) = code.operands(instr, places);
        let finds = |(read, place): (&Access, &Place)| {
            let is_there =
                |byte| self.values.get(&(read.value, byte)).is_none_or(|&b| b == self.load(place.plus(byte)));
            bytes(read.mask).all(is_there)
        };
        if !instr.reads().zip(reads).all(finds) {
            return false;
        }
        self.clock += 1;
        for (result, &place) in instr.results.iter().zip(results) {
            for byte in bytes(result.mask) {
                let is_constant = instr.kind == OpKind::Constant;
                let made = if is_constant { byte_of((id, byte)) } else { byte_of((self.clock, result.value, byte)) };
                self.values.insert((result.value, byte), made);
                self.files.insert(place.plus(byte), made);
            }
        }
        true
    }
}

/// A program with loops, phis, vectors and partial writes, in which every value is defined on every path.
pub fn random_program(random: &mut Rng, target: &str) -> String {
    const VALUES: usize = 7;
    let lanes: Vec<usize> = (0..VALUES).map(|_| random.usize(1..=2)).collect();
    let lane = |random: &mut Rng, value: usize| format!("%v{value}.{}", ["x", "y"][random.usize(..lanes[value])]);
    let any = |random: &mut Rng| {
        let value = random.usize(..VALUES);
        lane(random, value)
    };
    let mut text = format!("program\ntarget {target}\nb0:\n");
    for (value, &count) in lanes.iter().enumerate() {
        let op = if value == 0 { "const" } else { "input" };
        text += &format!("%v{value}:{} = {op} {value}\n", ["f32", "vec2"][count - 1]);
    }
    text += "jump b1\n";
    let blocks = random.usize(2..=4);
    let side: Vec<usize> = (0..blocks).map(|_| random.usize(1..=blocks)).collect();
    for block in 1..=blocks {
        text += &format!("b{block}:\n");
        let comes_here = |&from: &usize| from + 1 == block || from > 0 && side[from] == block;
        let from: Vec<usize> = (0..blocks).filter(comes_here).collect();
        for phi in 0..3 {
            let operand = |from: &usize| match random.u32(..5) {
                0 => format!("[b{from}: {phi}]"),
                1 | 2 if *from > 0 => format!("[b{from}: %p{from}_{}]", random.u32(..3)),
                _ => format!("[b{from}: {}]", any(random)),
            };
            text += &format!("%p{block}_{phi} = phi {}\n", from.iter().map(operand).collect::<Vec<_>>().join(", "));
        }
        for phi in 0..3 {
            let value = random.usize(1..VALUES);
            text += &format!("{} = op {}, %p{block}_{phi}\n", lane(random, value), any(random));
        }
        if block < blocks {
            text += &format!("branch {}, b{}, b{}\n", any(random), block + 1, side[block]);
        }
    }
    (0..VALUES).fold(text, |text, value| text + &format!("output %v{value}\n"))
}
