//! The effect library in force, and the assets of those before it.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use emberline_effects::Library;
use emberline_proto::AssetHash;

/// The most bytes that are kept of assets that only earlier libraries had. Past it, the oldest go.
const RETIRED_BYTES_MAX: usize = 256 << 20;
/// The most assets that are kept of those that only earlier libraries had. Past it, the oldest go.
const RETIRED_ASSETS_MAX: usize = 4096;

/// The latest revision of a daemon's library.
#[derive(Debug)]
pub(crate) struct LibraryRevision {
    pub(crate) library: Arc<Library>,
    /// The library's digest, by which a recording names it.
    pub(crate) digest: String,
    /// The assets that only earlier revisions had, oldest first. Footprints, a game's own geometry, delayed stages and
    /// rewinding viewers may still show them.
    retired: VecDeque<RetiredAsset>,
}

#[derive(Debug)]
struct RetiredAsset {
    hash: AssetHash,
    content: Bytes,
}

impl LibraryRevision {
    pub(crate) fn first(library: Arc<Library>) -> Self {
        Self { digest: library.digest(), library, retired: VecDeque::new() }
    }

    /// Puts another library in force, and retires the assets that it lacks.
    pub(crate) fn replace(&mut self, library: Arc<Library>) {
        for (hash, content) in self.library.assets() {
            self.retired.push_back(RetiredAsset { hash, content: content.clone() });
        }
        self.retired.retain(|asset| library.asset(asset.hash).is_none());

        let mut retired_bytes: usize = self.retired.iter().map(|asset| asset.content.len()).sum();
        while (retired_bytes > RETIRED_BYTES_MAX || self.retired.len() > RETIRED_ASSETS_MAX)
            && let Some(oldest) = self.retired.pop_front()
        {
            retired_bytes -= oldest.content.len();
        }

        self.digest = library.digest();
        self.library = library;
    }

    /// The content of an asset of this revision, or of a retired one.
    pub(crate) fn asset(&self, hash: AssetHash) -> Option<Bytes> {
        if let Some(content) = self.library.asset(hash) {
            return Some(content.clone());
        }
        let retired = self.retired.iter().find(|asset| asset.hash == hash)?;
        Some(retired.content.clone())
    }
}
