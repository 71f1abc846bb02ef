//! A whole variant as a viewer's cache keeps it: a checksum, and then a `StoredVariant`.
//!
//! A variant's name is a hash of its recipe and not of its content, so the name cannot serve as the checksum.

use emberline_proto::{AssetHash, limits, v1};
use prost::Message;

use super::pages::Variant;
use crate::error::{DecodeError, require, require_at_most};

const CHECKSUM_BYTES: usize = 32;

impl Variant {
    /// The most bytes in a variant's file, whose looks may take as much as its pages.
    pub const FILE_BYTES_MAX: usize = 2 * limits::VARIANT_BYTES_MAX;

    /// The variant as a file.
    pub fn to_file(&self) -> Vec<u8> {
        let message = self.to_stored(0..self.page_count()).encode_to_vec();
        [&AssetHash::of(&message).to_bytes()[..], &message].concat()
    }

    /// Checks the file of a whole variant.
    pub fn from_file(file: &[u8]) -> Result<Self, DecodeError> {
        require_at_most(file.len(), Self::FILE_BYTES_MAX, "bytes in a variant's file")?;
        let (checksum, message) = file.split_at(CHECKSUM_BYTES.min(file.len()));
        require(AssetHash::from_bytes(checksum) == Some(AssetHash::of(message)), "a wrong checksum")?;
        let stored =
            v1::StoredVariant::decode(message).map_err(|_| DecodeError::Invalid("a file that is no variant"))?;
        let variant = Self::from_stored(stored)?;
        require(variant.length().is_some(), "a variant that is not whole")?;
        Ok(variant)
    }
}
