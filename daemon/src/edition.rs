//! The library in force, and the assets of those before it.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use emberline_effects::Library;
use emberline_proto::AssetHash;

/// Assets that only earlier libraries had are kept up to these limits. Past either, the oldest go.
const RETIRED_BYTES_MAX: usize = 256 << 20;
const RETIRED_MAX: usize = 4096;

#[derive(Debug)]
pub(crate) struct Edition {
    pub(crate) library: Arc<Library>,
    pub(crate) digest: String,
    /// Oldest first. Footprints, a game's batches, delayed stages and rewinding viewers may still show them.
    retired: VecDeque<(AssetHash, Bytes)>,
}

impl Edition {
    pub(crate) fn first(library: Arc<Library>) -> Self {
        Self { digest: library.digest(), library, retired: VecDeque::new() }
    }

    pub(crate) fn replace(&mut self, library: Arc<Library>) {
        self.retired.extend(self.library.assets().map(|(hash, content)| (hash, content.clone())));
        self.retired.retain(|(hash, _)| library.asset(*hash).is_none());
        let mut bytes: usize = self.retired.iter().map(|(_, content)| content.len()).sum();
        while bytes > RETIRED_BYTES_MAX || self.retired.len() > RETIRED_MAX {
            bytes -= self.retired.pop_front().map_or(0, |(_, content)| content.len());
        }
        (self.digest, self.library) = (library.digest(), library);
    }

    pub(crate) fn asset(&self, hash: AssetHash) -> Option<Bytes> {
        let retired = || self.retired.iter().find(|(retired, _)| *retired == hash).map(|(_, content)| content);
        self.library.asset(hash).or_else(retired).cloned()
    }
}
