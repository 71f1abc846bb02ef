//! All that one source of a variant ever holds, as words that every play of it reads.
//!
//! # How it works
//! A live source's slot has one record, which blocks overwrite. Here a slot has a *history*: each record that it ever
//! gets, after the tick at which it does. A play finds its own by bisection, so it uploads nothing however far it is.
//!
//! ```text
//! starts       histories
//! 3, 15, 21    0 record, 40 record | 7 record        a play at tick 25 reads the first record of each slot
//! ```
//!
//! There is one more start than there are slots, and each counts from the first start's word. Groups have a second table.

use emberline_codec::{Change, SharedStrand};

use super::particle_words::{RecordLayout, write_group};

/// A strand of more words than this is not shared, since uploading it at once would hold up a frame.
const WORDS_MAX: usize = 2 << 20;

/// The histories of some slots, or of some groups.
#[derive(Default)]
struct Histories(Vec<Vec<u32>>);

impl Histories {
    /// Adds a record of `record_words`, which `write` may leave short if it is of a free slot.
    fn add(&mut self, index: usize, tick: u32, record_words: usize, write: impl FnOnce(&mut Vec<u32>)) {
        if index >= self.0.len() {
            self.0.resize_with(index + 1, Vec::new);
        }
        let history = &mut self.0[index];
        history.push(tick);
        let end = history.len() + record_words;
        write(history);
        history.resize(end, 0);
    }

    fn append_table(self, words: &mut Vec<u32>) {
        let mut start = self.0.len() + 1;
        words.push(start as u32);
        for history in &self.0 {
            start += history.len();
            words.push(start as u32);
        }
        words.extend(self.0.into_iter().flatten());
    }
}

/// A strand's table of slots, and then its table of groups.
pub(super) struct StrandWords {
    pub(super) words: Vec<u32>,
    /// Where the table of groups starts.
    pub(super) groups: usize,
}

impl StrandWords {
    /// Decodes a whole strand. `None` if it is too large or does not decode.
    pub(super) fn new(strand: &SharedStrand<'_>, layout: RecordLayout) -> Option<Self> {
        let mut slots = Histories::default();
        let mut groups = Histories::default();
        let mut word_count = 0;
        let outcome = strand.replay(|source, change| {
            let tick = source.tick().0 as u32;
            match change {
                _ if word_count > WORDS_MAX => {}
                Change::Slot(slot) => {
                    word_count += 1 + layout.particle_words;
                    slots.add(slot, tick, layout.particle_words, |words| layout.write_particle(source, slot, words));
                }
                Change::Group(number) => {
                    word_count += 1 + layout.group_words;
                    groups.add(number as usize, tick, layout.group_words, |words| write_group(source, number, words));
                }
            }
        });
        if outcome.is_err() || word_count > WORDS_MAX {
            return None;
        }

        let mut words = Vec::new();
        slots.append_table(&mut words);
        let groups_start = words.len();
        groups.append_table(&mut words);
        Some(Self { words, groups: groups_start })
    }
}
