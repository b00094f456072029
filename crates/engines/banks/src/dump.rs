//! The occupancy dump, spaced as nGEN prints it.

use std::fmt::{self, Write};

use crate::{Allocator, MAX_REGISTERS, Reg};

fn write_bits(f: &mut fmt::Formatter, free: u16, count: u32) -> fmt::Result {
    (0..count).try_for_each(|bit| f.write_char(if free >> bit & 1 != 0 { '.' } else { 'x' }))
}

/// The text of nGEN's `dump()`: `.` is free, `x` taken, and `/` a partly used register, whose dwords are listed below.
impl fmt::Display for Allocator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let symbol = |reg| match self.free_dwords(Reg(reg)) {
            0 => 'x',
            free if free == self.all_dwords() => '.',
            _ => '/',
        };
        f.write_str("\n// Flag registers: ")?;
        write_bits(f, self.free_flags().into(), self.hardware().flags())?;
        for reg in 0..self.register_count() {
            if reg % 32 == 0 {
                write!(f, "\n//\n// r{reg:<3} - r{:<3}  ", reg + 31)?;
            }
            for period in [16, 4] {
                if reg % period == 0 {
                    f.write_char(' ')?;
                }
            }
            f.write_char(symbol(reg))?;
        }
        f.write_str("\n//\n")?;
        for reg in (0..MAX_REGISTERS).filter(|&reg| symbol(reg) == '/') {
            write!(f, "//  r{reg:<3}   ")?;
            write_bits(f, self.free_dwords(Reg(reg)), self.hardware().register_dwords())?;
            f.write_char('\n')?;
        }
        f.write_char('\n')
    }
}
