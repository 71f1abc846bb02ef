//! A pack in a library. What has been read from it stays, so that each thing is read once.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use elsa::sync::{FrozenMap, FrozenVec};
use emberline_fonts::Font;
use emberline_proto::AssetHash;

use crate::effect::Effect;
use crate::pack::Pack;

/// An effect that was read from a pack, or the message that says what is corrupt.
type ReadResult = Result<Arc<Effect>, String>;

/// A pack, with all that has been read from it.
///
/// A `FrozenMap` only grows, so it can lend out its values while other threads add more.
pub(super) struct MountedPack {
    pub(super) pack: Pack,
    effects: FrozenMap<String, Box<ReadResult>>,
    assets: FrozenMap<AssetHash, Box<Bytes>>,
    names: OnceLock<Vec<String>>,
    /// The fonts of the effects that have been read.
    fonts: FrozenVec<Arc<Font>>,
    /// The answer for any name that a damaged index may hide. Those are not kept one by one, as callers choose them.
    unlisted_error: OnceLock<ReadResult>,
}

/// A pack's answer for a name that it holds, or may hold.
pub(super) struct PackedEffect<'a> {
    pub(super) result: &'a ReadResult,
    /// Whether this lookup read the effect from the file.
    is_new: bool,
}

impl<'a> PackedEffect<'a> {
    /// Returns the effect if it is sound, and this lookup is the one that read it.
    pub(super) fn newly_read(&self) -> Option<&'a Effect> {
        if self.is_new { self.result.as_deref().ok() } else { None }
    }
}

impl fmt::Debug for MountedPack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pack.fmt(formatter)
    }
}

impl MountedPack {
    pub(super) fn new(pack: Pack) -> Self {
        Self {
            pack,
            effects: FrozenMap::new(),
            assets: FrozenMap::new(),
            names: OnceLock::new(),
            fonts: FrozenVec::new(),
            unlisted_error: OnceLock::new(),
        }
    }

    /// Returns the names of the pack's effects, or none if their list is corrupt.
    pub(super) fn names(&self) -> &[String] {
        self.names.get_or_init(|| self.pack.names().unwrap_or_default())
    }

    /// Returns the effect of this name, which is in lower case, or `None` if the pack lacks it.
    pub(super) fn effect(&self, name: &str) -> Option<PackedEffect<'_>> {
        if let Some(result) = self.effects.get(name) {
            return Some(PackedEffect { result, is_new: false });
        }
        // Assets go through the cache, so that effects which share one share its memory.
        let read_asset = |hash| Ok(self.asset(hash)?.cloned());
        let result = match self.pack.effect_with_assets(name, read_asset) {
            Ok(None) => return None,
            Ok(Some(effect)) => {
                for font in effect.own_fonts() {
                    self.fonts.push(font.clone());
                }
                Ok(Arc::new(effect))
            }
            Err(cause) if self.names().iter().any(|listed| listed == name) => Err(cause),
            Err(cause) => {
                return Some(PackedEffect { result: self.unlisted_error.get_or_init(|| Err(cause)), is_new: false });
            }
        };
        Some(PackedEffect { result: self.effects.insert(name.into(), Box::new(result)), is_new: true })
    }

    /// Returns an asset's bytes, if the pack holds it. The error says what is corrupt.
    pub(super) fn asset(&self, hash: AssetHash) -> Result<Option<&Bytes>, String> {
        if let Some(content) = self.assets.get(&hash) {
            return Ok(Some(content));
        }
        let Some(content) = self.pack.asset(hash)? else { return Ok(None) };
        Ok(Some(self.assets.insert(hash, Box::new(content))))
    }

    /// Returns the assets that have been read so far.
    pub(super) fn assets_read(&self) -> impl Iterator<Item = (AssetHash, &Bytes)> {
        let hashes = self.assets.keys_cloned();
        hashes.into_iter().filter_map(|hash| Some((hash, self.assets.get(&hash)?)))
    }

    /// Returns the fonts of the effects that have been read.
    pub(super) fn fonts_read(&self) -> impl Iterator<Item = &Font> {
        self.fonts.iter()
    }
}
