//! A bit set of the slots or groups that blocks have written, which a renderer has yet to copy.

use crate::tracks::set_bits;

/// The number of indices that one word of the set stands for.
const WORD_BITS: usize = u64::BITS as usize;

/// A set of small indices.
#[derive(Clone, Debug, Default)]
pub(super) struct DirtySet {
    /// A bit for each index, from the low bit of the first word.
    words: Vec<u64>,
}

impl DirtySet {
    /// Adds each of `indices` to the set.
    pub(super) fn insert_all(&mut self, indices: &[u32]) {
        for &index in indices {
            let word_index = index as usize / WORD_BITS;
            if word_index >= self.words.len() {
                self.words.resize(word_index + 1, 0);
            }
            self.words[word_index] |= 1 << (index as usize % WORD_BITS);
        }
    }

    /// Empties the set, and calls `visit` with each index that was in it, in ascending order.
    pub(super) fn drain(&mut self, mut visit: impl FnMut(usize)) {
        for (word_index, word) in self.words.iter_mut().enumerate() {
            for bit in set_bits(std::mem::take(word)) {
                visit(word_index * WORD_BITS + bit);
            }
        }
    }

    /// Empties the set, and calls `visit` with every index below `extent`, whether or not it was in the set.
    pub(super) fn drain_as_full(&mut self, extent: usize, mut visit: impl FnMut(usize)) {
        self.words.fill(0);
        for index in 0..extent {
            visit(index);
        }
    }
}
