use regscope_banks::{Allocator, Bundles, Flag, Hardware, Location, Place, Reg, Request};

const REGISTERS: usize = 256;

/// A register file as one truth value for each dword and flag: whether it is free.
#[derive(PartialEq)]
pub struct Model {
    hardware: Hardware,
    count: usize,
    dwords: usize,
    /// Dwords that the hardware does not have stay free, so a wholly free register is all true.
    free: Vec<[bool; 16]>,
    flags: Vec<bool>,
}

impl Model {
    pub fn new(hardware: Hardware, count: u32) -> Self {
        let (dwords, flags) = if hardware == Hardware::XeHPC { (16, 8) } else { (8, 4) };
        let free = vec![[true; 16]; REGISTERS];
        let mut model = Self { hardware, count: REGISTERS, dwords, free, flags: vec![true; flags] };
        model.resize(count as usize);
        model
    }

    pub fn of(allocator: &Allocator) -> Self {
        let mut model = Self::new(allocator.hardware(), allocator.register_count());
        for (reg, register) in model.free.iter_mut().enumerate() {
            for (dword, free) in register[..model.dwords].iter_mut().enumerate() {
                *free = allocator.free_dwords(Reg::new(reg)) & 1 << dword != 0;
            }
        }
        for (flag, free) in model.flags.iter_mut().enumerate() {
            *free = allocator.free_flags() & 1 << flag != 0;
        }
        model
    }

    fn is_in(&self, bundles: Bundles, reg: usize) -> bool {
        use Hardware::*;
        let (bank_width, bundle_width, bundle_count) = match self.hardware {
            Gen9 | Gen10 => (1, 64, 4),
            Gen11 => (2, 64, 4),
            Gen12LP => (1, 2, 8),
            XeHP | XeHPG => (2, 4, 16),
            XeHPC => (1, 2, 16),
        };
        let reg = reg as u32;
        bundles.contains(Location { bank: reg / bank_width % 2, bundle: reg / bundle_width % bundle_count })
    }

    fn is_whole(&self, reg: usize) -> bool {
        self.free[reg] == [true; 16]
    }

    pub fn in_use(&self) -> u32 {
        (0..self.count).filter(|&reg| !self.is_whole(reg)).count() as u32
    }

    pub fn first_fit(&self, request: Request) -> Option<Place> {
        match request {
            Request::Range { len: 0, .. } => Some(Place::Range { first: Reg(0), len: 0 }),
            Request::Range { len, base, group } => {
                let mut usable_in_a_row = 0;
                (0..REGISTERS).find_map(|last| {
                    let usable = self.is_whole(last) && self.is_in(group, last);
                    usable_in_a_row = if usable { usable_in_a_row + 1 } else { 0 };
                    let first = (usable_in_a_row >= len).then(|| last + 1 - len as usize)?;
                    self.is_in(base, first).then_some(Place::Range { first: Reg::new(first), len })
                })
            }
            Request::Sub { ty, bundles } => [false, true].into_iter().find_map(|whole| {
                let size = ty.bytes().max(4) as usize;
                (0..REGISTERS).filter(|&reg| self.is_whole(reg) == whole).find_map(|reg| {
                    let slot =
                        self.free[reg][..self.dwords].chunks(size / 4).position(|slot| !slot.contains(&false))?;
                    let offset = (slot * size) as u32 / ty.bytes();
                    self.is_in(bundles, reg).then_some(Place::Sub { reg: Reg::new(reg), offset, ty })
                })
            }),
            Request::Flag => self.flags.iter().position(|&free| free).map(|flag| Place::Flag(Flag::new(flag))),
        }
    }

    pub fn set(&mut self, place: Place, free: bool) {
        match place {
            Place::Range { first, len } => {
                for register in self.free.iter_mut().skip(first.index()).take(len as usize) {
                    register[..self.dwords].fill(free);
                }
            }
            Place::Sub { reg, offset, ty } => {
                let Some(register) = self.free.get_mut(reg.index()) else { return };
                for byte in (0..ty.bytes()).map(|byte| u64::from(offset) * u64::from(ty.bytes()) + u64::from(byte)) {
                    if byte < 4 * self.dwords as u64 {
                        register[byte as usize / 4] = free;
                    }
                }
            }
            Place::Flag(flag) => self.flags.iter_mut().skip(flag.index()).take(1).for_each(|cell| *cell = free),
        }
    }

    pub fn resize(&mut self, count: usize) {
        let count = count.min(REGISTERS);
        let (changed, free) = if count < self.count { (count..REGISTERS, false) } else { (self.count..count, true) };
        self.free[changed].iter_mut().for_each(|register| register[..self.dwords].fill(free));
        self.count = count;
    }
}
