//! The text of nGEN's `dump()`.
//!
//! A line is recognised by how it ends, so a logger's prefix, the `//` that later versions dropped and the width of the
//! spaces make no difference, and other lines may come between.

use regscope_banks::{Allocator, Flag, Hardware, MAX_REGISTERS, Place, Reg};

use super::hardware;
use crate::Diagnostic;
use crate::cursor::numbered;

const ROW: usize = 32;

pub(super) enum Line<'a> {
    /// `Flag registers: xx..`, which begins a dump.
    Flags(&'a str),
    /// `r32 - r63  xxxx ../. …`
    Row { first: u32, symbols: &'a str },
    /// `r38  x.......`
    Dwords { reg: u32, symbols: &'a str },
    /// `Inconsistent bitmaps at r8`
    Inconsistent(u32),
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_end();
        let mut words = line.trim_end_matches([' ', '\t', '\u{a0}', '.', '/', 'x', 'X']);
        let symbols = line[words.len()..].trim_start();
        let mut last_word = || {
            let (before, word) = words.rsplit_once([' ', '\t', '\u{a0}', '/']).unwrap_or(("", words));
            words = before.trim_end();
            word
        };
        let last = last_word();
        if last.eq_ignore_ascii_case("registers:") {
            return (last_word().eq_ignore_ascii_case("flag") && !symbols.is_empty()).then_some(Self::Flags(symbols));
        }
        match (numbered(last, 'r')?, last_word(), last_word()) {
            (reg, "at", "bitmaps") => Some(Self::Inconsistent(reg)),
            (end, "-" | "–", first) if numbered(first, 'r').is_some() && !symbols.is_empty() => numbered(first, 'r')
                .filter(|&first| end.checked_sub(first) == Some(31))
                .map(|first| Self::Row { first, symbols }),
            (reg, ..) => {
                let is_map = matches!(symbols.len(), 8 | 16) && symbols.bytes().all(|symbol| b".xX".contains(&symbol));
                is_map.then_some(Self::Dwords { reg, symbols })
            }
        }
    }
}

/// Whether the text holds a dump.
pub(crate) fn recognizes(text: &str) -> bool {
    text.lines().any(|line| matches!(Line::parse(line), Some(Line::Flags(_) | Line::Row { .. })))
}

/// A dump that is being read.
pub(super) struct Dump<'a> {
    pub line: u32,
    flags: &'a str,
    /// The symbol of each register, and its line.
    registers: Vec<(char, u32)>,
    dwords: Vec<(Reg, &'a str, u32)>,
}

fn refuse<Value>(line: u32, message: String) -> Result<Value, Diagnostic> {
    Err(Diagnostic::new(message).at_line(line))
}

impl<'a> Dump<'a> {
    pub fn new(flags: &'a str, line: u32) -> Result<Self, Diagnostic> {
        if !matches!(flags.len(), 4 | 8) || !flags.bytes().all(|symbol| b".xX".contains(&symbol)) {
            return refuse(line, "expected 4 or 8 flags, each `.` or `x`".into());
        }
        Ok(Self { line, flags, registers: Vec::new(), dwords: Vec::new() })
    }

    /// Whether `line` has the heading of the next row. If it is damaged, passing over it would shrink the register file.
    pub fn is_continued_by(&self, line: &str) -> bool {
        let next = self.registers.len() as u32;
        line.rsplit_once(" - ").or(line.rsplit_once(" – ")).is_some_and(|(before, after)| {
            let number = |word: Option<&str>| numbered(word?, 'r');
            let heading = [before.split_whitespace().next_back(), after.split_whitespace().next()].map(number);
            self.dwords.is_empty() && heading == [Some(next), Some(next + 31)]
        })
    }

    pub fn add_row(&mut self, first: u32, symbols: &str, line: u32) -> Result<(), Diagnostic> {
        let next = self.registers.len();
        if first as usize != next {
            return refuse(line, format!("this row starts at r{first}, but the rows above it lead up to r{next}"));
        }
        self.registers.extend(symbols.chars().filter(|symbol| !symbol.is_whitespace()).map(|symbol| (symbol, line)));
        if self.registers.len() > next + ROW {
            return refuse(line, "this row has more than 32 registers".into());
        } else if self.registers.len() > MAX_REGISTERS as usize {
            return refuse(line, "this dump has more than the 256 registers of Gen9 to XeHPC".into());
        }
        Ok(())
    }

    pub fn add_dwords(&mut self, reg: u32, symbols: &'a str, line: u32) {
        self.dwords.push((Reg(reg), symbols, line));
    }

    /// The generation that printed this. Only XeHPC gives itself away, by its eight flags.
    pub fn hardware(&self) -> Result<Hardware, Diagnostic> {
        let fits = |hardware: &Hardware| {
            hardware.flags() as usize == self.flags.len()
                && hardware.default_registers() as usize >= self.registers.len()
        };
        let choices: Vec<_> = Hardware::ALL.into_iter().filter(fits).collect();
        if let [only] = choices[..] {
            return Ok(only);
        }
        let names: Vec<_> = choices.iter().map(|choice| choice.name()).collect();
        let message = format!(
            "which hardware is this dump from? It fits {}. Choose one, add a line such as `hardware {}`, or pass --target",
            names.join(", "),
            names[names.len() - 1]
        );
        Err(hardware::ask(message, &choices).at_line(self.line))
    }

    pub fn state(&self, hardware: Hardware) -> Result<Allocator, Diagnostic> {
        let name = hardware.name();
        if hardware.flags() as usize != self.flags.len() {
            let message = format!("this dump has {} flags, but {name} has {}", self.flags.len(), hardware.flags());
            let choices: Vec<_> = Hardware::ALL.into_iter().filter(|other| other.flags() != hardware.flags()).collect();
            return Err(hardware::ask(message, &choices).at_line(self.line));
        } else if self.registers.is_empty() {
            return refuse(self.line, "this dump is cut short: no row such as `r0 - r31  xx..` follows".into());
        }
        let mut state = Allocator::with_registers(hardware, self.registers.len() as u32);
        for (flag, _) in self.flags.bytes().enumerate().filter(|&(_, symbol)| symbol != b'.') {
            state.claim(Place::Flag(Flag::new(flag)));
        }
        for (reg, _) in self.registers.iter().enumerate().filter(|(_, (symbol, _))| *symbol != '.') {
            state.claim(Place::register(Reg::new(reg)));
        }
        for &(reg, symbols, line) in &self.dwords {
            if symbols.len() != hardware.register_dwords() as usize {
                return refuse(line, format!("a register has {} dwords on {name}", hardware.register_dwords()));
            } else if self.registers.get(reg.index()).is_some_and(|&(symbol, _)| symbol != '/') {
                return refuse(line, format!("{reg} is listed as partly used, but its row does not show it as `/`"));
            }
            state.set_free_dwords(
                reg,
                symbols.bytes().rev().fold(0, |free, symbol| free << 1 | u16::from(symbol == b'.')),
            );
        }
        for (reg, &(symbol, line)) in self.registers.iter().enumerate() {
            if symbol == '/' && state.free_dwords(Reg::new(reg)) == 0 {
                return refuse(
                    line,
                    format!("this dump is cut short: r{reg} is partly used, but its dwords are not listed"),
                );
            }
        }
        Ok(state)
    }
}
