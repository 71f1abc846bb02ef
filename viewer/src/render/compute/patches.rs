//! The words that one frame writes into the arena, as `shader/patch.wgsl` reads them.
//!
//! A frame may change thousands of scattered particles. Each change is a *patch*, and all of them go in one upload,
//! which a compute pass then scatters:
//!
//! ```text
//! headers: (destination, start)         words
//! (900, 0) (40, 3) (0, 5)               a b c d e       a b c go to word 900 of the arena, and d e to word 40
//! ```

use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Header {
    /// The word of the arena that the patch goes to.
    destination: u32,
    /// Where the patch starts among the words. It ends where the next starts.
    start: u32,
}

/// One thread's share of a frame's patches.
#[derive(Debug, Default)]
pub(super) struct Patches {
    headers: Vec<Header>,
    words: Vec<u32>,
}

impl Patches {
    /// Starts a patch, and returns the list that its words are to be added to.
    pub(super) fn begin(&mut self, destination: u32) -> &mut Vec<u32> {
        self.headers.push(Header { destination, start: self.words.len() as u32 });
        &mut self.words
    }

    pub(super) fn count(&self) -> usize {
        self.headers.len()
    }
}

/// Moves all shares to the end of `upload` as one list: each patch's header, one more for the last one's end, and then
/// the words.
pub(super) fn take_all(shares: &mut [&mut Patches], upload: &mut Vec<u32>) {
    let mut words_before = 0;
    for share in &mut *shares {
        for header in &mut share.headers {
            header.start += words_before;
        }
        upload.extend_from_slice(bytemuck::cast_slice(&share.headers));
        share.headers.clear();
        words_before += share.words.len() as u32;
    }
    upload.extend([0, words_before]);
    for share in shares {
        upload.append(&mut share.words);
    }
}
