//! The flags of a connection to another process's daemon: reconnecting, and the disk cache.

use std::path::PathBuf;
use std::sync::Arc;

use emberline_viewer::{DiskCache, LinkOptions};

/// A tebibyte.
const CACHE_MEBIBYTES_MAX: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Linking {
    /// End when the connection is lost or the daemon stops, instead of trying again
    #[arg(long)]
    no_reconnect: bool,
    /// Keep textures and models here between runs [default: emberline/assets in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "EMBERLINE_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// Keep at most this many mebibytes there; the least recently used go first
    #[arg(long, value_name = "N", default_value = "512", value_parser = clap::value_parser!(u64).range(1..=CACHE_MEBIBYTES_MAX))]
    cache_mib: u64,
    /// Neither read nor write that folder
    #[arg(long)]
    no_cache: bool,
}

impl Linking {
    pub fn options(&self) -> LinkOptions {
        let folder = self.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("emberline").join("assets")));
        if folder.is_none() && !self.no_cache {
            tracing::warn!("assets are not being cached: this user has no cache folder; give --cache-dir");
        }
        let cache =
            folder.filter(|_| !self.no_cache).map(|folder| Arc::new(DiskCache::new(folder, self.cache_mib << 20)));
        LinkOptions::default().reconnect(!self.no_reconnect).cache(cache)
    }
}
