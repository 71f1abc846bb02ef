//! One daemon's variants in a disk cache.
//!
//! A variant's name cannot be checked against its content. So each daemon's are kept apart, and none can plant what
//! another's viewers would draw.

use std::fs;
use std::sync::Arc;

use emberline_codec::{Variant, VariantStore};
use emberline_proto::AssetHash;
use emberline_transport::Url;

use super::cache::{CachedFile, DiskCache, VARIANT_SUFFIX};

/// The part of a disk cache that holds one daemon's variants.
#[derive(Clone, Debug)]
pub(super) struct VariantCache {
    disk: Arc<DiskCache>,
    /// What the names of its files begin with.
    prefix: String,
}

impl VariantCache {
    /// A daemon is known by the certificate that its URL pins, or else by its address.
    pub(super) fn new(disk: Arc<DiskCache>, url: &Url) -> Self {
        let identity = match url.pin {
            Some(pin) => format!("certificate {pin}"),
            None => format!("address {} {}", url.host, url.port),
        };
        Self { disk, prefix: format!("{}-", AssetHash::of(identity.as_bytes())) }
    }

    pub(super) fn put(&self, variant: &Variant) {
        self.disk.put_file(&format!("{}{}{VARIANT_SUFFIX}", self.prefix, variant.name()), &variant.to_file());
    }

    /// Reads the newest variants, as many as a viewer keeps in memory. They come oldest first.
    pub(super) fn read_newest(&self) -> Vec<Variant> {
        let mut files = self.disk.sweep_folder().unwrap_or_default();
        files.retain(|file| file.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&self.prefix)));
        files.sort_unstable();

        let mut variants = Vec::new();
        let mut total_bytes = 0;
        for file in files.iter().rev() {
            let Some(variant) = read(file) else { continue };
            total_bytes += variant.bytes();
            if total_bytes > VariantStore::BYTES_MAX_DEFAULT {
                break;
            }
            variants.push(variant);
        }
        variants.reverse();
        variants
    }
}

/// Reads one variant. A file that is damaged is removed.
fn read(file: &CachedFile) -> Option<Variant> {
    let content = if file.bytes > Variant::FILE_BYTES_MAX as u64 { Vec::new() } else { fs::read(&file.path).ok()? };
    let variant = Variant::from_file(&content);
    if variant.is_err() {
        tracing::warn!("{} is damaged, so it is fetched again", file.path.display());
        let _ = fs::remove_file(&file.path);
    }
    variant.ok()
}
