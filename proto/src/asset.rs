//! Names an asset, which is a texture, a model or a sound, by its content.

use std::fmt;

use bytes::Bytes;

// The first bytes of each format, from its specification.
const GLTF_MAGIC: &[u8] = b"glTF";
const OGG_MAGIC: &[u8] = b"OggS";
const WAV_MAGIC: &[u8] = b"RIFF";
const GLYPHS_MAGIC: &[u8] = b"EGLY";
const JPEG_MAGIC: &[u8] = b"\xff\xd8";
const DDS_MAGIC: &[u8] = b"DDS ";
const KTX2_MAGIC: &[u8] = b"\xabKTX";

// One of these is hashed before the content, so that a model and a texture never share a name.
const MODEL_NAMESPACE: &[u8] = b"emberline/model\0";
const TEXTURE_NAMESPACE: &[u8] = b"emberline/texture\0";

/// The media type of an asset's file: a binary glTF model, a sound, a page of glyphs, or a texture in JPEG, DDS, KTX2
/// or else PNG.
pub fn media_type(content: &[u8]) -> &'static str {
    if content.starts_with(GLTF_MAGIC) {
        "model/gltf-binary"
    } else if content.starts_with(OGG_MAGIC) {
        "audio/ogg"
    } else if content.starts_with(WAV_MAGIC) {
        "audio/wav"
    } else if content.starts_with(GLYPHS_MAGIC) {
        "image/x.emberline-glyphs"
    } else if content.starts_with(JPEG_MAGIC) {
        "image/jpeg"
    } else if content.starts_with(DDS_MAGIC) {
        "image/vnd-ms.dds"
    } else if content.starts_with(KTX2_MAGIC) {
        "image/ktx2"
    } else {
        "image/png"
    }
}

/// The name of an asset: the BLAKE3 hash of a namespace tag and the asset's whole content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetHash([u8; blake3::OUT_LEN]);

impl AssetHash {
    /// The name of the asset whose file is `content`.
    pub fn of(content: &[u8]) -> Self {
        if content.starts_with(GLTF_MAGIC) {
            Self::in_namespace(MODEL_NAMESPACE, content)
        } else {
            Self::of_texture(content)
        }
    }

    /// The name of the texture whose file is `content`.
    pub fn of_texture(content: &[u8]) -> Self {
        Self::in_namespace(TEXTURE_NAMESPACE, content)
    }

    fn in_namespace(namespace: &[u8], content: &[u8]) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(namespace);
        hasher.update(content);
        Self(hasher.finalize().into())
    }

    /// Reads a hash from a message. Returns `None` unless it is 32 bytes long.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    /// The hash as a message carries it.
    pub fn to_bytes(self) -> Bytes {
        Bytes::copy_from_slice(&self.0)
    }
}

impl fmt::Display for AssetHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for byte in self.0 {
            write!(formatter, "{byte:02x}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for AssetHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "AssetHash({self})")
    }
}
