//! The bitmap in which first fit crosses off the starts that a node's neighbours rule out.

use crate::{Class, Node, Offsets};

/// Words kept in front of the class, for neighbours that start just before it.
const LEAD: usize = 2;

/// Ruled-out starts within the first `width` bytes of a class.
///
/// Each word stands for 32 positions and spills into its upper half, so a neighbour costs one aligned write.
#[derive(Debug, Default)]
pub struct Starts {
    words: Vec<u64>,
    bias: u32,
    width: u32,
}

impl Starts {
    pub fn reset(&mut self, class: &Class, width: u32) {
        self.words.clear();
        self.words.resize(LEAD + width.div_ceil(32) as usize, 0);
        self.bias = (32 * LEAD as u32 - Offsets::REACH as u32).wrapping_sub(class.start);
        self.width = width;
    }

    /// A way to rule out each start whose offset from a neighbour's position is in a set.
    #[inline]
    pub fn forbidder(&mut self) -> impl FnMut(u32, Offsets) + '_ {
        let (words, bias) = (self.words.as_mut_slice(), self.bias);
        move |position, offsets| {
            let bit = position.wrapping_add(bias);
            if let Some(word) = words.get_mut(bit as usize / 32) {
                *word |= u64::from(offsets.0) << (bit % 32);
            }
        }
    }

    /// The lowest start, counted from the class's own, that suits the node's shape and is not ruled out.
    #[inline]
    pub fn first_open(&self, node: &Node) -> Option<u32> {
        let within_bound = node.bound - node.len + 1;
        let aligned = every(node.align);
        let repeating = (lowest(within_bound.min(node.bound)) & aligned).wrapping_mul(every(node.bound));
        self.words[LEAD - 1..].windows(2).zip((0..self.width).step_by(32)).find_map(|(words, offset)| {
            let suitable = match node.bound {
                ..=32 => repeating,
                _ if offset % node.align != 0 => 0,
                _ => lowest(within_bound.saturating_sub(offset % node.bound)) & aligned,
            };
            let open = suitable & lowest(self.width - offset) & !((words[0] >> 32 | words[1]) as u32);
            (open != 0).then(|| offset + open.trailing_zeros())
        })
    }
}

/// The lowest `count` bits.
fn lowest(count: u32) -> u32 {
    ((1u64 << count.min(32)) - 1) as u32
}

/// Every `period`th bit, for a power of two.
fn every(period: u32) -> u32 {
    [!0, 0x5555_5555, 0x1111_1111, 0x0101_0101, 0x0001_0001, 1][period.trailing_zeros().min(5) as usize]
}
