//! Spans of rows, set side by side so that those in a window can be found without looking at the rest.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Span {
    pub start: u32,
    /// The last row that it touches.
    pub end: u32,
    /// What it stands for.
    pub item: u32,
}

impl Span {
    pub fn by_start(spans: &[Self]) -> Vec<Self> {
        let mut sorted = spans.to_vec();
        sorted.sort_by_key(|span| span.start);
        sorted
    }
}

pub struct Tracks {
    /// The spans of one track are in order and share no row.
    tracks: Vec<Vec<Span>>,
}

impl Tracks {
    /// Puts each span on the lowest track that is free. They must be in order of their starts.
    pub fn pack(spans: &[Span]) -> Self {
        const NONE: u32 = u32::MAX;
        let mut tracks: Vec<Vec<Span>> = Vec::new();
        // The tracks that each row frees are chained together, and a set bit marks a track that is free.
        let mut first_freed = vec![NONE; spans.last().map_or(0, |last| last.start as usize)];
        let (mut next_freed, mut free, mut row) = (Vec::<u32>::new(), Vec::<u64>::new(), 0);
        for &span in spans {
            while row < span.start as usize {
                let mut track = first_freed[row];
                while track != NONE {
                    free[track as usize / 64] |= 1 << (track % 64);
                    track = next_freed[track as usize];
                }
                row += 1;
            }
            let word = free.iter().position(|&word| word != 0);
            let track = word.map_or(tracks.len(), |word| 64 * word + free[word].trailing_zeros() as usize);
            if track == tracks.len() {
                tracks.push(Vec::new());
                next_freed.push(NONE);
                free.resize(track / 64 + 1, 0);
            }
            free[track / 64] &= !(1 << (track % 64));
            tracks[track].push(span);
            if let Some(first) = first_freed.get_mut(span.end as usize) {
                next_freed[track] = std::mem::replace(first, track as u32);
            }
        }
        Self { tracks }
    }

    pub fn len(&self) -> usize {
        self.tracks.len()
    }

    /// The spans of one track that touch `rows`.
    pub fn within(&self, track: usize, rows: &Range<usize>) -> &[Span] {
        let spans = &self.tracks[track];
        let spans = &spans[spans.partition_point(|span| (span.end as usize) < rows.start)..];
        &spans[..spans.partition_point(|span| (span.start as usize) < rows.end)]
    }

    /// Every span that touches `rows`, with its track.
    pub fn all_within(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Span)> {
        (0..self.len()).flat_map(move |track| self.within(track, &rows).iter().map(move |&span| (track, span)))
    }
}
