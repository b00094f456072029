//! What had to be assumed, said once for each kind.

#[derive(Clone, Copy)]
pub(super) enum Assumption {
    Order,
    UniformLoads,
    Reduction,
    Coordinate,
    ConditionFromNir,
    ConditionGuessed,
    ConditionMoved,
    Writeout,
    NoSpill,
    WorkRegisters,
    AllocatedReduction,
    Bundles,
}

const SENTENCES: [&str; 12] = [
    "This MIR is not scheduled yet. It is allocated in the order printed, with no bundles and no pipeline registers, so \
     the figures differ from Mesa's",
    "Uniform loads stay loads, though Mesa goes on to keep up to 16 uniforms in registers",
    "A dot product or vector comparison prints one lane of each source. It is taken to read the consecutive lanes \
     around that one",
    "A texture coordinate is printed only for the lanes of the result. It is taken to be a pair of lanes, or a \
     whole value of three",
    "A branch does not print its condition. It is taken from the NIR",
    "A branch does not print its condition. It is taken to be the last truth value computed, an unread one if there is any",
    "A branch does not print its condition. It is taken to be what was moved to r31, or else a node that nothing writes, \
     as in Mesa",
    "A writeout prints no lanes and no destination. It is taken to read its colour whole from r0 and, once scheduled, \
     its return address from r1.w",
    "`no spill` does not say from which class. It is taken to keep a value out of memory if all its writes have it",
    "The number of work registers is not printed. It is taken to be 16, less one for each uniform register past eight",
    "The log has no disassembly to give the lanes of Mesa's dot products and vector comparisons, so their live lanes are \
     estimates",
    "The blank lines between bundles are missing, so bundles are made as long as their units allow",
];

/// For each kind, on how many lines it was needed, and the first and last of them.
#[derive(Default)]
pub(super) struct Assumptions([(u32, u32, u32); SENTENCES.len()]);

impl Assumptions {
    pub fn note(&mut self, assumption: Assumption, line: u32) {
        let (count, first, last) = &mut self.0[assumption as usize];
        *first = if *count == 0 { line } else { *first };
        *count += u32::from(std::mem::replace(last, line) != line);
    }

    pub fn sentences(&self) -> Vec<String> {
        let sentence = |(sentence, &(count, first, _)): (&&str, &(u32, u32, u32))| match count {
            0 => None,
            1 => Some(format!("{sentence} (line {first}).")),
            _ => Some(format!("{sentence} (line {first} and {} more).", count - 1)),
        };
        SENTENCES.iter().zip(&self.0).filter_map(sentence).collect()
    }
}
