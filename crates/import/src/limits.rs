//! The sizes past which an input is refused.

use crate::Diagnostic;

pub struct Limit {
    pub most: usize,
    text: &'static str,
}

pub const INPUT_BYTES: Limit = Limit { most: 128 << 20, text: "128 MiB of input" };
pub const NESTING: Limit = Limit { most: 256, text: "nesting 256 deep" };
pub const INSTRUCTIONS: Limit = Limit { most: 250_000, text: "250,000 instructions" };
/// A short range names many registers, and each takes memory at every instruction that clobbers it.
pub const CLOBBERED: Limit = Limit { most: 4_000_000, text: "4 million clobbered registers" };
pub const NODES: Limit = Limit { most: 100_000, text: "100,000 nodes" };
pub const ENTRIES: Limit = Limit { most: 20_000_000, text: "20 million interference entries" };

impl Limit {
    #[inline]
    pub fn check(&self, count: usize) -> Result<(), Diagnostic> {
        if count > self.most { Err(self.refusal()) } else { Ok(()) }
    }

    #[cold]
    pub fn refusal(&self) -> Diagnostic {
        Diagnostic::new(format!("this is past the limit of {}", self.text))
    }
}
