//! The name of an asset.

use std::fmt;

use bytes::Bytes;

/// The BLAKE3 hash of a namespace tag and an asset's whole content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetHash([u8; 32]);

const MODEL_MAGIC: &[u8] = b"glTF";

/// What kind of file an asset is: a binary glTF model, or a texture in JPEG, DDS, KTX2 or else PNG.
pub fn media_type(content: &[u8]) -> &'static str {
    let kinds = [
        (MODEL_MAGIC, "model/gltf-binary"),
        (b"\xff\xd8", "image/jpeg"),
        (b"DDS ", "image/vnd-ms.dds"),
        (b"\xabKTX", "image/ktx2"),
    ];
    kinds.into_iter().find(|(magic, _)| content.starts_with(magic)).map_or("image/png", |(_, kind)| kind)
}

impl AssetHash {
    /// The name of an asset of either kind.
    pub fn of(content: &[u8]) -> Self {
        match content.starts_with(MODEL_MAGIC) {
            true => Self(blake3::Hasher::new().update(b"emberline/model\0").update(content).finalize().into()),
            false => Self::of_texture(content),
        }
    }

    /// The name of the texture whose file is `content`.
    pub fn of_texture(content: &[u8]) -> Self {
        Self(blake3::Hasher::new().update(b"emberline/texture\0").update(content).finalize().into())
    }

    /// Reads a hash from a message; `None` unless it is 32 bytes.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    /// The hash as a message carries it.
    pub fn to_bytes(self) -> Bytes {
        Bytes::copy_from_slice(&self.0)
    }
}

impl fmt::Display for AssetHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for AssetHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssetHash({self})")
    }
}
