//! Gathers the variants that a cursor's ticks play.
//!
//! # How it works
//! A file holds each page once, just before the first tick that needs it, and neither ticks nor keyframes repeat it. So
//! a cursor takes the pages that it passes. After a seek it has missed some, and the index says which chunks have those.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use emberline_codec::{DecodeError, Variant, VariantName, VariantStore};
use emberline_proto::v1;

use super::chunk::ChunkMessages;
use super::record::Record;
use super::recording::Recording;
use crate::format::channel::Channel;
use crate::stream::Entry;

/// The variants that have been read of one file, whole or not.
#[derive(Clone, Debug, Default)]
pub(super) struct ReadVariants {
    pub(super) store: VariantStore,
}

impl ReadVariants {
    /// Takes pages that have been read. Those whose earlier ones were missed are passed over, to be loaded with them.
    pub(super) fn add(&self, stored: v1::StoredVariant) -> Result<(), DecodeError> {
        let Some(pages) = &stored.pages else { return Ok(()) };
        let variant = match self.store.get(VariantName(pages.name)) {
            Some(variant) if pages.first as usize <= variant.page_count() => {
                variant.extend(pages)?;
                variant
            }
            None if pages.first == 0 => Arc::new(Variant::from_stored(stored)?),
            _ => return Ok(()),
        };
        // This also brings its size in the store up to date.
        self.store.insert(variant);
        Ok(())
    }

    /// Loads what has been missed of the variants whose plays enter with an entry, which is in the chunk at `chunk_offset`.
    pub(super) fn load_for(&self, entry: &Entry, recording: &Recording, chunk_offset: u64) -> io::Result<()> {
        if entry.fresh {
            self.forget_partial();
        }
        let keyframes = entry.change.frame.iter().flat_map(|frame| &frame.entered);
        let played = keyframes.filter_map(|keyframe| keyframe.play.as_ref()).map(|play| VariantName(play.variant));
        let missing: BTreeSet<_> = played.filter(|&name| self.store.get(name).is_none()).collect();
        let offsets: BTreeSet<_> =
            missing.iter().flat_map(|&name| recording.chunks_of_variant(name, chunk_offset)).collect();

        // A cursor names damage when it reads the chunk for its ticks. Here it only leaves a variant short.
        for offset in offsets {
            let Record::Chunk(chunk) = recording.file.record_at(offset)?.record else { continue };
            let Ok(messages) = ChunkMessages::read(&recording.file, &chunk)? else { continue };
            for message in messages.filter(|message| message.channel == Channel::Variants) {
                if let Ok(stored) = message.decode_note::<v1::StoredVariant>()
                    && stored.pages.as_ref().is_some_and(|pages| missing.contains(&VariantName(pages.name)))
                {
                    _ = self.add(stored);
                }
            }
        }
        Ok(())
    }

    /// Forgets the variants that are not whole, since a jump may have passed over more of their pages.
    fn forget_partial(&self) {
        for name in self.store.names() {
            if self.store.get(name).is_some_and(|variant| variant.length().is_none()) {
                self.store.remove(name);
            }
        }
    }
}
