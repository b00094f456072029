//! Random blocks shaped like shaders, for property tests and benchmarks.

use fastrand::Rng;

use crate::{Block, Id, Instr, Kind, ShaderStage};

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// About how many instructions to make.
    pub size: u32,
    /// Sources are drawn from this many of the latest values, which sets the pressure.
    pub window: u32,
    /// Of a hundred operations, how many load a new address.
    pub addresses: u32,
    /// Whether to add kills and edges that only order.
    pub effects: bool,
}

struct Maker<'a> {
    rng: &'a mut Rng,
    block: Block,
    /// The values that can be read, each with whether it has been.
    recent: Vec<(Id, bool)>,
    writes: Vec<Id>,
}

pub fn block(rng: &mut Rng, shape: Shape) -> Block {
    let stage = if rng.bool() { ShaderStage::Vertex } else { ShaderStage::Fragment };
    let half_outputs = stage == ShaderStage::Fragment && rng.u8(..4) == 0;
    let block = Block { stage, half_outputs, ..Block::default() };
    let mut maker = Maker { rng, block, recent: Vec::new(), writes: Vec::new() };
    for _ in 0..maker.rng.u32(1..=4) {
        let input = maker.add(Kind::Input, Vec::new());
        maker.block.inputs.push(Some(input));
        maker.recent.push((input, false));
    }
    while maker.block.instrs.len() < shape.size as usize {
        maker.operation(shape);
        while maker.recent.len() > shape.window as usize {
            maker.retire();
        }
    }
    for (value, _) in std::mem::take(&mut maker.recent).into_iter().filter(|&(_, read)| !read) {
        let output = maker.add(Kind::Alu, vec![Some(value)]);
        maker.block.outputs.push(output);
    }
    maker.block
}

impl Maker<'_> {
    fn add(&mut self, kind: Kind, sources: Vec<Option<Id>>) -> Id {
        self.push(Instr::new(kind, sources))
    }

    fn push(&mut self, instr: Instr) -> Id {
        self.block.instrs.push(instr);
        Id::new(self.block.instrs.len() - 1)
    }

    fn value(&mut self) -> Option<Id> {
        let pick = self.rng.u32(..self.recent.len() as u32) as usize;
        self.recent[pick].1 = true;
        Some(self.recent[pick].0)
    }

    /// Drops the oldest value, and folds it into a new one if nothing has read it.
    fn retire(&mut self) {
        if let (oldest, false) = self.recent.remove(0) {
            let (newest, _) = self.recent.pop().unwrap_or((oldest, true));
            let sum = self.add(Kind::Alu, vec![Some(oldest), Some(newest)]);
            self.recent.push((sum, false));
        }
    }

    fn operation(&mut self, shape: Shape) {
        let source = self.value();
        if self.rng.u32(..100) < shape.addresses {
            let step = |source: Id, kind| self.push(Instr { half: true, ..Instr::new(kind, vec![Some(source)]) });
            let write = [Kind::Alu, Kind::Alu, Kind::AddressWrite].into_iter().fold(source.unwrap_or(Id(0)), step);
            self.writes.push(write);
            return self.arithmetic(source, Some(write));
        }
        match self.rng.u32(..20) {
            0 => self.sample(source),
            1 | 2 => {
                let result = self.add(Kind::Sfu, vec![source]);
                self.recent.push((result, false));
            }
            3 if shape.effects => {
                let predicate =
                    self.push(Instr { writes_predicate: true, ..Instr::new(Kind::Alu, vec![source, None]) });
                let earlier = self.value().filter(|&id| !self.block[id].kind.is_meta());
                self.push(Instr {
                    after: earlier.into_iter().collect(),
                    ..Instr::new(Kind::Flow, vec![Some(predicate)])
                });
            }
            4..8 => {
                let age = self.rng.u32(..3) as usize;
                self.arithmetic(source, self.writes.iter().rev().nth(age).copied());
            }
            _ => self.arithmetic(source, None),
        }
    }

    fn arithmetic(&mut self, source: Option<Id>, address: Option<Id>) {
        let count = self.rng.u32(1..=3);
        let mut sources = vec![source];
        for _ in 1..count {
            sources.push(if self.rng.u8(..4) == 0 { None } else { self.value() });
        }
        if address.is_some() || self.rng.u8(..8) == 0 {
            let position = self.rng.u32(..count) as usize;
            sources[position] = address.map(|write| self.add(Kind::Deref { offset: 0 }, vec![Some(write)]));
        }
        let kind = if count == 3 && self.rng.u8(..3) > 0 { Kind::Mad } else { Kind::Alu };
        let result = self.add(kind, sources);
        self.recent.push((result, false));
    }

    fn sample(&mut self, source: Option<Id>) {
        let coordinates = [source, self.value()].map(|source| Some(self.add(Kind::Alu, vec![source])));
        let fanin = self.add(Kind::Fanin, coordinates.to_vec());
        let mask = self.rng.u16(1..16);
        let texture = self.push(Instr { mask, ..Instr::new(Kind::Texture, vec![Some(fanin)]) });
        for component in crate::lifetimes::components(mask) {
            let fanout = self.add(Kind::Fanout { component }, vec![Some(texture)]);
            self.recent.push((fanout, false));
        }
    }
}
