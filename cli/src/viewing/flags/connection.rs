//! The flags of a connection to another process's daemon: its transport, reconnecting, and the disk cache.

use std::path::PathBuf;
use std::sync::Arc;

use clap::value_parser;
use emberline_transport::Transport;
use emberline_viewer::{DiskCache, LinkOptions};

const MEBIBYTE: u64 = 1 << 20;
/// The largest cache is a tebibyte.
const CACHE_MEBIBYTES_MAX: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct ConnectionFlags {
    /// Use only quic or only websocket [default: quic, or websocket where UDP is blocked]
    #[arg(long, value_name = "NAME")]
    pub transport: Option<Transport>,
    /// End when the connection is lost or the daemon stops, instead of trying again
    #[arg(long)]
    no_reconnect: bool,
    /// Keep textures, models and variants here between runs [default: emberline/assets in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "EMBERLINE_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// Keep at most this many mebibytes in the cache; the least recently used go first
    #[arg(long, value_name = "N", default_value = "512", value_parser = value_parser!(u64).range(1..=CACHE_MEBIBYTES_MAX))]
    cache_mib: u64,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

impl ConnectionFlags {
    pub fn link_options(&self) -> LinkOptions {
        LinkOptions::default().reconnect(!self.no_reconnect).cache(self.cache())
    }

    fn cache(&self) -> Option<Arc<DiskCache>> {
        if self.no_cache {
            return None;
        }
        let users_folder = || Some(dirs::cache_dir()?.join("emberline").join("assets"));
        let Some(folder) = self.cache_dir.clone().or_else(users_folder) else {
            tracing::warn!("assets are not being cached: this user has no cache folder; give --cache-dir");
            return None;
        };
        Some(Arc::new(DiskCache::new(folder, self.cache_mib * MEBIBYTE)))
    }
}
