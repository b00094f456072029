//! Either kind of problem as one graph: places that hold values, and a copy for each edge.

use regscope_copies::CopyId;
use regscope_copies::physical::{self, File, Reg};
use regscope_copies::virtuals::{self, Flag, FlagSource, Place};
use regscope_import::copies::Problem;
use regscope_scene::Subject;

use super::Code;

regscope_trace::index_type!(
    /// Registers come first, in order of file and number, then scratch registers, then one place for each constant.
    pub PlaceId
);

const VIRTUAL_PREFIXES: [&str; 4] = ["v", "g", "f", "pf"];
/// Added to a key of file and number, to sort these places after the registers.
const SCRATCH: u64 = 1 << 40;
const CONSTANT: u64 = 2 << 40;

/// What a place held at the start, and what has been done to it since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub origin: PlaceId,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    neg: bool,
    abs: bool,
    inverted: bool,
    /// A region has put other elements in some lanes.
    shuffled: bool,
}

impl Change {
    /// Such as "neg abs", or nothing for a plain copy.
    pub fn words(self) -> String {
        let words = [(self.inverted, "not"), (self.neg, "neg"), (self.abs, "abs"), (self.shuffled, "region")];
        words.iter().filter_map(|&(is_set, word)| is_set.then_some(word)).collect::<Vec<_>>().join(" ")
    }
}

impl Value {
    pub fn of(origin: PlaceId) -> Self {
        Self { origin, change: Change::default() }
    }

    pub fn changed(self, by: Change) -> Self {
        let Change { neg, abs, inverted, shuffled } = self.change;
        let change = Change {
            neg: by.neg != (neg && !by.abs),
            abs: abs || by.abs,
            inverted: inverted != by.inverted,
            shuffled: shuffled || by.shuffled,
        };
        Self { change, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub dst: PlaceId,
    pub src: PlaceId,
    pub change: Change,
}

impl Edge {
    /// What the destination must end with.
    pub fn goal(self) -> Value {
        Value::of(self.src).changed(self.change)
    }
}

pub struct Graph {
    keys: Vec<u64>,
    prefixes: Vec<&'static str>,
    /// The text of each constant, in order of place.
    constants: Vec<String>,
    /// One for each copy.
    pub edges: Vec<Edge>,
    writers: Vec<Option<CopyId>>,
    pub register_count: usize,
    /// Registers and scratch registers.
    pub cell_count: usize,
    /// In characters.
    pub longest_constant: usize,
}

/// A problem's copies by the keys of their places.
#[derive(Default)]
struct Sketch {
    copies: Vec<(u64, u64, Change)>,
    constants: Vec<String>,
    scratch: Vec<u64>,
}

impl Sketch {
    fn constant(&mut self, text: String) -> u64 {
        self.constants.push(text);
        CONSTANT + self.constants.len() as u64
    }

    fn add_physical(&mut self, problem: &physical::Problem) {
        for copy in &problem.copies {
            let src = copy.src.reg().map_or_else(|| self.constant(copy.src.to_string()), Reg::key);
            self.copies.push((copy.dst.key(), src, Change::default()));
        }
        let gprs = problem.scratch.gprs.clone().take(2).map(Reg::gpr);
        self.scratch.extend(gprs.chain(problem.scratch.spares.iter().copied()).map(Reg::key));
    }

    fn add_virtual(&mut self, problem: &virtuals::Problem, temps: usize) {
        let key = |file: u64, index: u32| file << 32 | u64::from(index);
        for &virtuals::RegCopy { dst, src } in &problem.copies {
            let lanes = src.region.elements(problem.registers[dst.index()].element, problem.simd);
            let shuffled = !matches!(src.place, Place::Immediate(_)) && !lanes.eq(0..problem.simd.into());
            let source = match src.place {
                Place::Virtual(reg) => key(0, reg.0),
                Place::Physical(index) => key(1, index),
                Place::Immediate(value) => self.constant(value.to_string()),
            };
            self.copies.push((key(0, dst.0), source, Change { neg: src.neg, abs: src.abs, inverted: false, shuffled }));
        }
        for copy in &problem.flag_copies {
            let (source, inverted) = match copy.src {
                FlagSource::Constant(value) => (self.constant(value.to_string()), false),
                FlagSource::Condition(condition) => match condition.flag {
                    Flag::Virtual(flag) => (key(2, flag.0), condition.inverted),
                    Flag::Physical(index) => (key(3, index), condition.inverted),
                },
            };
            self.copies.push((key(2, copy.dst.0), source, Change { inverted, ..Change::default() }));
        }
        self.scratch.extend((problem.registers.len() as u64..).take(temps));
    }
}

impl Graph {
    pub fn new(problem: &Problem, code: &Code) -> Self {
        match problem {
            Problem::Physical(problem) => Self::of_physical(problem),
            Problem::Virtual(problem) => {
                let mut sketch = Sketch::default();
                sketch.add_virtual(
                    problem,
                    if let Code::Virtual { lowered, .. } = code { lowered.temps.len() } else { 0 },
                );
                Self::of_sketch(sketch, VIRTUAL_PREFIXES.to_vec())
            }
        }
    }

    pub fn of_physical(problem: &physical::Problem) -> Self {
        let mut sketch = Sketch::default();
        sketch.add_physical(problem);
        Self::of_sketch(sketch, File::ALL.map(File::prefix).to_vec())
    }

    fn of_sketch(sketch: Sketch, prefixes: Vec<&'static str>) -> Self {
        let mut keys: Vec<u64> = sketch.copies.iter().flat_map(|&(dst, src, _)| [dst, src]).collect();
        keys.extend(sketch.scratch.iter().map(|key| SCRATCH + key));
        keys.sort_unstable();
        keys.dedup();
        let place = |key: u64| PlaceId::new(keys.partition_point(|&other| other < key));
        let edges: Vec<_> =
            sketch.copies.iter().map(|&(dst, src, change)| Edge { dst: place(dst), src: place(src), change }).collect();
        let mut writers = vec![None; keys.len()];
        for (id, edge) in edges.iter().enumerate() {
            writers[edge.dst.index()] = Some(CopyId::new(id));
        }
        let (register_count, cell_count) = (place(SCRATCH).index(), place(CONSTANT).index());
        let longest_constant = sketch.constants.iter().map(String::len).max().unwrap_or(0);
        Self {
            keys,
            prefixes,
            constants: sketch.constants,
            edges,
            writers,
            register_count,
            cell_count,
            longest_constant,
        }
    }

    pub fn place_count(&self) -> usize {
        self.keys.len()
    }

    pub fn edge(&self, copy: CopyId) -> Edge {
        self.edges[copy.index()]
    }

    pub fn writer(&self, place: PlaceId) -> Option<CopyId> {
        self.writers[place.index()]
    }

    pub fn is_scratch(&self, place: PlaceId) -> bool {
        (self.register_count..self.cell_count).contains(&place.index())
    }

    pub fn is_flag(&self, place: PlaceId) -> bool {
        self.prefix(place).ends_with('f')
    }

    pub fn is_constant(&self, place: PlaceId) -> bool {
        place.index() >= self.cell_count
    }

    /// The register or scratch register with this key of file and number.
    pub fn find(&self, key: u64) -> Option<PlaceId> {
        [key, SCRATCH + key].iter().find_map(|key| self.keys.binary_search(key).ok()).map(PlaceId::new)
    }

    /// The register that a subject is, or starts in.
    pub fn place_of(&self, subject: &Subject) -> Option<PlaceId> {
        match subject {
            Subject::Register(name) | Subject::Pair(name, _) => self.find_register(name),
            Subject::Value(name) => self.find_value(name),
            Subject::Line(_) | Subject::Item(..) => None,
        }
    }

    pub fn find_register(&self, name: &str) -> Option<PlaceId> {
        let (prefix, number) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
        let file = self.prefixes.iter().position(|&known| known == prefix)?;
        self.find((file as u64) << 32 | u64::from(number.parse::<u32>().ok()?))
    }

    /// The register in which the value of this name starts.
    pub fn find_value(&self, name: &str) -> Option<PlaceId> {
        let (letter, round) = name.split_at_checked(1)?;
        let letter = letter.bytes().find(u8::is_ascii_uppercase)? - b'A';
        let round: u32 = if round.is_empty() { 0 } else { round.parse().ok()? };
        Some(PlaceId(round.checked_mul(26)?.checked_add(letter.into())?))
            .filter(|place| place.index() < self.register_count)
    }

    pub fn prefix(&self, place: PlaceId) -> &'static str {
        self.prefixes[usize::from((self.keys[place.index()] >> 32) as u8)]
    }

    pub fn name(&self, place: PlaceId) -> String {
        match place.index().checked_sub(self.cell_count) {
            Some(constant) => self.constants[constant].clone(),
            None => format!("{}{}", self.prefix(place), self.keys[place.index()] as u32),
        }
    }

    /// Registers start with the values A to Z, A1 to Z1 and so on. A constant is its own name.
    pub fn value_name(&self, origin: PlaceId) -> String {
        if self.is_constant(origin) {
            return self.name(origin);
        }
        let (letter, round) = (char::from(b'A' + (origin.0 % 26) as u8), origin.0 / 26);
        if round == 0 { letter.into() } else { format!("{letter}{round}") }
    }

    /// `name` with the marks of a change: `-|A′|`, `!B`.
    pub fn marked(name: &str, change: Change) -> String {
        let mark = |is_set: bool, mark: &'static str| if is_set { mark } else { "" };
        let bar = mark(change.abs, "|");
        [mark(change.inverted, "!"), mark(change.neg, "-"), bar, name, mark(change.shuffled, "′"), bar].concat()
    }

    pub fn label(&self, value: Value) -> String {
        Self::marked(&self.value_name(value.origin), value.change)
    }

    /// The lowest number of the first file from which `length` registers are unused. The search is linear.
    pub fn unused_run(&self, length: u32) -> u32 {
        let mut first = 0;
        for &key in &self.keys[..self.register_count] {
            if key < u64::from(first) + u64::from(length) {
                first = key as u32 + 1;
            }
        }
        first
    }
}
