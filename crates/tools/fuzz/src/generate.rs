//! Random programs with any flow and any shapes.

use std::fmt::Write;

use fastrand::Rng;
use regscope_import::program::parse;
use regscope_ir::Swizzle;

use crate::constrain::constrain;

/// Each with its lanes and the name of one lane's type.
const TYPES: [(&str, usize, &str); 11] = [
    ("f32", 1, "f32"),
    ("f32", 1, "f32"),
    ("bool", 1, "bool"),
    ("vec2", 2, "f32"),
    ("vec3", 3, "f32"),
    ("vec4", 4, "f32"),
    ("f16", 1, "f16"),
    ("f16vec3", 3, "f16"),
    ("i8vec2", 2, "i8"),
    ("f64", 1, "f64"),
    ("f64vec2", 2, "f64"),
];
const WIDE_TYPES: [(&str, usize, &str); 6] = [
    ("f32x5", 5, "f32"),
    ("f32x8", 8, "f32"),
    ("f16x12", 12, "f16"),
    ("f64x3", 3, "f64"),
    ("i8x40", 40, "i8"),
    ("f32x32", 32, "f32"),
];
const OPERATIONS: [&str; 10] = ["add", "add", "mad", "mov", "rcp", "tex", "load", "store", "output", "const"];

struct Generator {
    random: Rng,
    types: Vec<(&'static str, usize, &'static str)>,
}

impl Generator {
    fn some_values(&mut self, count: usize) -> Vec<usize> {
        let mut values: Vec<usize> = (0..self.types.len()).collect();
        self.random.shuffle(&mut values);
        values[..count].into()
    }

    fn swizzle(&mut self, value: usize, lanes: usize) -> String {
        let count = self.types[value].1;
        if lanes > Swizzle::MOST_SHUFFLED || count > 4 && lanes <= count && self.random.bool() {
            return self.run(value, lanes);
        }
        part(value, (0..lanes).map(|_| self.random.usize(..count)))
    }

    fn run(&mut self, value: usize, lanes: usize) -> String {
        let first = self.random.usize(..=self.types[value].1 - lanes);
        part(value, first..first + lanes)
    }

    fn access(&mut self, value: usize) -> String {
        let lanes = self.random.usize(1..=self.types[value].1);
        if self.random.bool() { format!("%v{value}") } else { self.swizzle(value, lanes) }
    }

    fn result(&mut self, value: usize) -> String {
        let mut lanes: Vec<usize> = (0..self.types[value].1).collect();
        self.random.shuffle(&mut lanes);
        lanes.truncate(self.random.usize(1..=lanes.len()));
        if lanes.len() > Swizzle::MOST_SHUFFLED {
            lanes.sort_unstable();
        }
        match () {
            _ if self.random.bool() => format!("%v{value}"),
            _ if self.types[value].1 > 4 && self.random.bool() => self.run(value, lanes.len()),
            _ => part(value, lanes.into_iter()),
        }
    }

    fn operand(&mut self) -> String {
        let value = self.random.usize(..self.types.len());
        match self.random.u32(..16) {
            0 => "undef".into(),
            1 => "7".into(),
            2 => format!("c[{} + 1]", self.swizzle(value, 1)),
            _ => self.access(value),
        }
    }

    fn instruction(&mut self) -> String {
        let op = OPERATIONS[self.random.usize(..OPERATIONS.len())];
        let (results, operands) = match op {
            "store" | "output" => (0, self.random.usize(1..3)),
            "const" => (1, 0),
            "mov" => (1, 1),
            "mad" => (1, 3),
            _ => (1 + usize::from(self.random.u32(..6) == 0), self.random.usize(1..3)),
        };
        let results = self.some_values(results);
        let results: Vec<String> = results.into_iter().map(|value| self.result(value)).collect();
        let operands: Vec<String> = (0..operands).map(|_| self.operand()).collect();
        format!("{}{}{op} {}", results.join(", "), if results.is_empty() { "" } else { " = " }, operands.join(", "))
    }

    fn phi_operand(&mut self, result: usize) -> String {
        let (_, lanes, lane) = self.types[result];
        let is_alike = |&value: &usize| {
            self.types[value].2 == lane && (lanes <= Swizzle::MOST_SHUFFLED || lanes <= self.types[value].1)
        };
        let alike: Vec<usize> = (0..self.types.len()).filter(is_alike).collect();
        let value = alike[self.random.usize(..alike.len())];
        match self.random.u32(..10) {
            0 => "undef".into(),
            1 => "3".into(),
            2.. if self.types[value].1 == lanes && self.random.bool() => format!("%v{value}"),
            _ => self.swizzle(value, lanes),
        }
    }
}

fn part(value: usize, lanes: impl Iterator<Item = usize>) -> String {
    let lanes: Swizzle = lanes.map(|lane| lane as u32).collect();
    if lanes.iter().all(|lane| lane < 4) {
        format!("%v{value}.{lanes}")
    } else {
        format!("%v{value}{}", lanes.numbered())
    }
}

/// A program with no constraint, whose values have at most 16 bytes.
pub fn random_program(seed: u64, target: &str) -> String {
    program_text(Rng::with_seed(seed), target, 0)
}

/// A program with classes, constraints and clobbers. Every other one has wide values too.
pub fn constrained_program(seed: u64, target: &str) -> String {
    let mut random = Rng::with_seed(seed);
    let wide_values = if random.bool() { random.usize(1..4) } else { 0 };
    let text = program_text(random.fork(), target, wide_values);
    let mut program = parse(&text).unwrap_or_else(|why| panic!("{why}\n{text}"));
    constrain(&mut random, &mut program);
    program.to_string()
}

fn program_text(mut random: Rng, target: &str, wide_values: usize) -> String {
    let kinds = random.usize(1..=TYPES.len());
    let mut types: Vec<_> = (0..random.usize(3..14)).map(|_| TYPES[random.usize(..kinds)]).collect();
    types.extend((0..wide_values).map(|_| WIDE_TYPES[random.usize(..WIDE_TYPES.len())]));
    let (blocks, has_bundles) = (random.usize(1..7), random.u32(..4) == 0);
    let successors = |block: usize| match random.u32(..3) {
        _ if block + 1 == blocks => vec![],
        0 => vec![block + 1],
        _ => vec![random.usize(1..blocks), random.usize(block + 1..blocks)],
    };
    let mut successors: Vec<Vec<usize>> = (0..blocks).map(successors).collect();
    // A block that nothing leads to is refused, so one that every branch above it skips follows the block before it.
    for block in 1..blocks {
        if !successors[..block].iter().flatten().any(|&next| next == block) {
            successors[block - 1][1] = block;
        }
    }
    let mut generator = Generator { random, types };
    let count = generator.types.len();
    let mut text = format!("program\ntarget {target}\n");
    (0..count).for_each(|value| _ = writeln!(text, "value %v{value}:{}", generator.types[value].0));
    for (block, next) in successors.iter().enumerate() {
        _ = writeln!(text, "b{block}:");
        let predecessors: Vec<usize> = (0..blocks).filter(|&from| successors[from].contains(&block)).collect();
        let phis = if predecessors.is_empty() { 0 } else { generator.random.usize(..count) };
        for value in generator.some_values(phis) {
            let operand = |from| format!("[b{from}: {}]", generator.phi_operand(value));
            _ = writeln!(text, "%v{value} = phi {}", predecessors.iter().map(operand).collect::<Vec<_>>().join(", "));
        }
        for value in (0..count).filter(|_| block == 0) {
            _ = writeln!(
                text,
                "%v{value} = {}",
                ["input", "input", "input", "const 1", "undef"][generator.random.usize(..5)]
            );
        }
        for index in 0..generator.random.usize(..8) {
            let joins = has_bundles && index > 0 && generator.random.bool();
            _ = writeln!(text, "{}{}", if joins { "+ " } else { "" }, generator.instruction());
        }
        match next[..] {
            [only] => _ = writeln!(text, "jump b{only}"),
            [one, other] => _ = writeln!(text, "branch {}, b{one}, b{other}", generator.access(0)),
            _ => (0..count).for_each(|value| _ = writeln!(text, "output %v{value}")),
        }
    }
    text
}
