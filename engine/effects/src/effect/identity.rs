//! The digests by which caches and reloading tell whether an effect has changed.

use emberline_proto::AssetHash;

/// The digests of one effect. They depend only on its TOML and its assets, so they are the same in every build.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Identity {
    /// The digest of the effect's text.
    pub(super) definition: blake3::Hash,
    /// The first eight bytes of the digest of the text followed by the assets' hashes.
    pub(super) revision: u64,
}

impl Identity {
    pub(super) fn new(toml: &str, asset_hashes: impl Iterator<Item = AssetHash>) -> Self {
        // Neither the kind of line ends, nor one after the last line, makes it another effect.
        let lines: Vec<_> = toml.lines().collect();
        let mut hasher = blake3::Hasher::new();
        hasher.update(lines.join("\n").as_bytes());
        let definition = hasher.finalize();

        for hash in asset_hashes {
            hasher.update(&hash.to_bytes());
        }
        Self { definition, revision: revision_of(&hasher) }
    }

    /// Returns the identity of the same text and assets, read with other values for its fixed parameters.
    pub(super) fn with_settings(&self, settings: impl Iterator<Item = f32>) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.revision.to_le_bytes());
        for setting in settings {
            hasher.update(&setting.to_le_bytes());
        }
        Self { definition: self.definition, revision: revision_of(&hasher) }
    }
}

fn revision_of(hasher: &blake3::Hasher) -> u64 {
    let mut revision = [0; 8];
    hasher.finalize_xof().fill(&mut revision);
    u64::from_le_bytes(revision)
}
