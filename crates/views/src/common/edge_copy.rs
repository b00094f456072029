//! The parallel copy of an edge.

use regscope_ir::{Mask, Place, Symbol, ValueId};

/// The bytes `mask` of a phi's result, and where they come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeCopy {
    pub value: ValueId,
    pub mask: Mask,
    pub to: Place,
    pub from: CopySource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopySource {
    /// Byte `k` of the result is byte `k` from here.
    Place(Place),
    Literal(Symbol),
}

impl CopySource {
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Place(place) => Some(place),
            Self::Literal(_) => None,
        }
    }

    /// The same literal, or else the place that `change` makes of this one.
    pub fn map(self, change: impl FnOnce(Place) -> Place) -> Self {
        self.place().map_or(self, |place| Self::Place(change(place)))
    }
}

impl EdgeCopy {
    /// Whether its bytes are not yet where they should be.
    pub fn is_needed(&self) -> bool {
        self.from != CopySource::Place(self.to)
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        [Some(self.to), self.from.place()].into_iter().flatten()
    }
}
