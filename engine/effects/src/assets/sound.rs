//! The sound files that effects and events name.

use std::path::Path;

use bytes::Bytes;
use emberline_proto::AssetHash;
use emberline_sounds::Sound;

use crate::text::has_extension;

/// Returns whether a path or a name is that of a sound's file.
pub fn is_sound(path: impl AsRef<Path>) -> bool {
    has_extension(path.as_ref(), &["ogg", "wav"])
}

/// A sound's file, as viewers fetch it.
#[derive(Clone, Debug, PartialEq)]
pub struct SoundFile {
    /// The hash that names the sound on the wire.
    pub hash: AssetHash,
    /// The bytes of the file.
    pub file: Bytes,
    /// How long it sounds.
    pub seconds: f32,
}

impl SoundFile {
    /// All of the file is decoded, so that the artist hears of a damaged one, and not each viewer.
    pub(crate) fn new(file: Bytes) -> Result<Self, String> {
        let seconds = Sound::decode(&file)?.seconds();
        Ok(Self { hash: AssetHash::of(&file), file, seconds })
    }
}
