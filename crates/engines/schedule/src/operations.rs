//! The names of ir3's operations.

use crate::Kind;

/// An operation's scheduling kind, its instruction category and how many sources it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    /// -1 for a meta instruction.
    pub category: i8,
    pub fewest_sources: u8,
    pub most_sources: u8,
}

/// The most scalars that a fanin gathers.
pub(crate) const WIDEST_FANIN: u8 = 16;

const FAMILIES: [(Kind, i8, u8, u8, &str); 14] = [
    (Kind::Input, -1, 0, 0, "input"),
    (Kind::Fanin, -1, 1, WIDEST_FANIN, "fanin"),
    (Kind::Fanout { component: 0 }, -1, 1, 1, "fanout"),
    (Kind::Deref { offset: 0 }, -1, 1, 1, "deref"),
    (Kind::Flow, 0, 0, 1, "kill"),
    (Kind::AddressWrite, 1, 1, 1, "mova"),
    (Kind::Alu, 1, 1, 1, "mov cov"),
    (Kind::Varying, 2, 1, 2, "bary"),
    (Kind::Alu, 2, 1, 1, "sign absneg floor ceil rndne rndaz trunc not bfrev clz cbits setrm"),
    (Kind::Alu, 2, 2, 2, "add sub min max mul mull cmps cmpv and or xor shl shr ashr mgen getbit shb msad"),
    (Kind::Mad, 3, 3, 3, "mad madsh"),
    (Kind::Alu, 3, 3, 3, "sel sad"),
    (Kind::Sfu, 4, 1, 1, "rcp rsq log2 exp2 sin cos sqrt"),
    (
        Kind::Texture,
        5,
        1,
        4,
        "sam samb saml samgq isam isaml isamm getlod getsize getinfo gather4r gather4g gather4b gather4a dsx dsy",
    ),
];

const TYPES: &str = "f s u b f16 f32 s8 s16 s24 s32 u8 u16 u24 u32 b16 b32 m16";
const MODIFIERS: &str = "lt le gt ge eq ne 3d a o p s";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// A type, a pair of types as in `cov.f32s16`, a comparison or a texture modifier.
fn is_suffix(suffix: &str) -> bool {
    let is_pair = |first: &str| suffix.strip_prefix(first).is_some_and(|rest| rest.is_empty() || lists(TYPES, rest));
    lists(MODIFIERS, suffix) || TYPES.split(' ').any(is_pair)
}

impl Operation {
    /// Looks up a lower-case name such as `rsq`, `mad.f32` or `cmps.f.lt`.
    pub fn named(name: &str) -> Option<Self> {
        let mut parts = name.split('.');
        let stem = parts.next()?;
        let &(kind, category, fewest_sources, most_sources, _) =
            FAMILIES.iter().find(|family| lists(family.4, stem))?;
        parts.all(is_suffix).then_some(Self { kind, category, fewest_sources, most_sources })
    }
}
