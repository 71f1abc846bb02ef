//! The words that one frame writes into the arena, as `shader/patch.wgsl` reads them.

/// One thread's share of a frame's patches.
#[derive(Debug, Default)]
pub(super) struct Patches {
    /// For each, where it goes and where it starts in `words`. It ends where the next starts.
    places: Vec<[u32; 2]>,
    words: Vec<u32>,
}

impl Patches {
    /// Starts a patch, and returns where its words are to be added.
    pub(super) fn begin(&mut self, destination: u32) -> &mut Vec<u32> {
        self.places.push([destination, self.words.len() as u32]);
        &mut self.words
    }

    pub(super) fn count(&self) -> usize {
        self.places.len()
    }
}

/// Moves all shares to the end of `upload` as one list: each patch's place, one more place for the last one's end, and
/// then the words.
pub(super) fn take_all(shares: &mut [&mut Patches], upload: &mut Vec<u32>) {
    let mut words_before = 0;
    for share in &mut *shares {
        for [_, start] in &mut share.places {
            *start += words_before;
        }
        upload.extend_from_slice(share.places.as_flattened());
        share.places.clear();
        words_before += share.words.len() as u32;
    }
    upload.extend([0, words_before]);
    for share in shares {
        upload.append(&mut share.words);
    }
}
