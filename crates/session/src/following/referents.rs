//! Knowing a value, a node or an instruction again in another text.
//!
//! An anchor is a few hashes, each of some of the subject's features, and each of which singled it out in the old text.
//! The subject is the one referent of the new text that a hash singles out, trying the most exacting first. A
//! hash that several share says nothing, so a what-if is sooner set aside than given to a lookalike.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

/// Something that a what-if can name.
#[derive(Clone, Default)]
pub(super) struct Referent {
    /// The word that names it in this text.
    pub spelling: String,
    /// Whether the user chose that word, which a line's or a temporary's number is not.
    pub is_chosen: bool,
    /// The shader's line, to be shown beside the word.
    pub line: Option<u32>,
    pub features: Features,
}

/// Each is a hash, of nothing that depends on a line number or a generated name.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Features {
    /// Only referents of one kind are taken for each other.
    pub kind: u64,
    /// What the user calls it, or what it assigns.
    pub name: Option<u64>,
    pub text: u64,
    /// All that it is computed from, which tells the copies of an unrolled or inlined line apart.
    pub derivation: u64,
    /// The texts above it and below it.
    pub neighbours: [u64; 2],
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) struct Referents {
    all: Vec<Referent>,
    /// For each referent, the hashes that single it out.
    keys: Vec<Vec<u64>>,
}

impl Referents {
    pub fn new(all: Vec<Referent>) -> Self {
        let groups = |features: Features| {
            let Features { kind, name, text, derivation, .. } = features;
            [hash(features), hash((kind, name, text, derivation)), hash((kind, name, text)), hash((kind, name))]
        };
        let mut sizes = FxHashMap::<u64, u32>::default();
        let mut join = |group| *sizes.entry(group).and_modify(|size| *size += 1).or_insert(1);
        let ranks: Vec<_> = all.iter().map(|referent| groups(referent.features).map(&mut join)[0]).collect();
        let keys = |(&Referent { features, .. }, rank): (&Referent, u32)| {
            let [identical, derived_alike, written_alike, named_alike] = groups(features);
            // Twins are told apart by their order, for as long as there are as many.
            let mut keys = vec![hash((identical, rank, sizes[&identical]))];
            keys.extend([derived_alike, written_alike].into_iter().filter(|group| sizes[group] == 1));
            // A name outlasts an edit of its own line. With a neighbour, it is not taken for another input's `%a`.
            if features.name.is_some() && sizes[&named_alike] == 1 {
                keys.extend([0, 1].map(|side| hash((named_alike, side as u8, features.neighbours[side]))));
            }
            keys
        };
        Self { keys: all.iter().zip(ranks).map(keys).collect(), all }
    }

    pub fn get(&self, index: usize) -> &Referent {
        &self.all[index]
    }

    pub fn spelled(&self, spelling: &str) -> Option<usize> {
        self.all.iter().position(|referent| referent.spelling == spelling)
    }

    pub fn anchor(&self, index: usize) -> String {
        self.keys[index].iter().map(|key| format!("{key:x}")).collect::<Vec<_>>().join(".")
    }

    pub fn anchored(&self, anchor: &str) -> Option<usize> {
        let mut wanted = anchor.split('.').filter_map(|key| u64::from_str_radix(key, 16).ok());
        wanted.find_map(|key| self.keys.iter().position(|keys| keys.contains(&key)))
    }
}
