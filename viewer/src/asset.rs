//! Checks and decodes an asset, away from the thread that draws.

use emberline_proto::{AssetHash, limits};

use crate::Picture;

/// An asset that is ready to upload.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Asset {
    /// From a PNG file.
    Texture(Picture),
}

impl Asset {
    /// Decodes the content that was sent for `hash`. The error says, for people, why it is unusable.
    pub fn decode(hash: AssetHash, content: &[u8]) -> Result<Self, String> {
        if content.len() > limits::ASSET_BYTES_MAX {
            return Err(format!("it is {} bytes; the limit is {}", content.len(), limits::ASSET_BYTES_MAX));
        }
        if AssetHash::of(content) != hash {
            return Err("its content does not have its hash".into());
        }
        Picture::from_png(content).map(Self::Texture).map_err(|error| error.to_string())
    }

    /// The memory that it holds.
    pub fn heap_bytes(&self) -> usize {
        let Self::Texture(picture) = self;
        picture.levels.iter().map(|level| level.len()).sum()
    }
}
