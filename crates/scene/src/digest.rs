//! Finds where two runs part, though each lives in a worker of its own and has steps that the other lacks.

use serde::{Deserialize, Serialize};

/// A run's decisions in order: the step at which each is made, and a hash of what is decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub decisions: Vec<(u32, u32)>,
    pub last_step: u32,
}

impl Digest {
    /// The step of each run at the first decision that differs. A run that has no decision left is at its end.
    pub fn parting(&self, other: &Self) -> Option<[u32; 2]> {
        let hash = |digest: &Self, index: usize| digest.decisions.get(index).map(|&(_, hash)| hash);
        let longest = self.decisions.len().max(other.decisions.len());
        let index = (0..longest).find(|&index| hash(self, index) != hash(other, index))?;
        Some([self, other].map(|digest| digest.decisions.get(index).map_or(digest.last_step, |&(step, _)| step)))
    }
}
