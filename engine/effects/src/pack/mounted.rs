//! A pack in a library: what has been read from it stays, so that each thing is read once.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use elsa::sync::FrozenMap;
use emberline_proto::AssetHash;

use super::Pack;
use crate::Effect;

/// The error says what is corrupt.
type Loaded = Result<Arc<Effect>, String>;

pub(crate) struct Mounted {
    pub(crate) pack: Pack,
    effects: FrozenMap<String, Box<Loaded>>,
    assets: FrozenMap<AssetHash, Box<Bytes>>,
    names: OnceLock<Vec<String>>,
    /// The answer for any name that a damaged index may hide. Those are not kept one by one, as callers choose them.
    unlisted: OnceLock<Loaded>,
}

impl fmt::Debug for Mounted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pack.fmt(f)
    }
}

impl Mounted {
    pub(crate) fn new(pack: Pack) -> Self {
        let (effects, assets, names, unlisted) = Default::default();
        Self { pack, effects, assets, names, unlisted }
    }

    pub(crate) fn names(&self) -> &[String] {
        self.names.get_or_init(|| self.pack.names().unwrap_or_default())
    }

    /// With whether it was read just now.
    pub(crate) fn effect(&self, name: &str) -> Option<(&Loaded, bool)> {
        if let Some(known) = self.effects.get(name) {
            return Some((known, false));
        }
        let asset = |hash| self.asset(hash).map(|found| found.cloned()).transpose();
        Some(match self.pack.effect_with(name, asset).transpose()? {
            Err(cause) if !self.names().iter().any(|known| known == name) => {
                (self.unlisted.get_or_init(|| Err(cause)), false)
            }
            read => (self.effects.insert(name.into(), Box::new(read.map(Arc::new))), true),
        })
    }

    pub(crate) fn asset(&self, hash: AssetHash) -> Option<Result<&Bytes, String>> {
        let read =
            || Some(self.pack.asset(hash).transpose()?.map(|content| self.assets.insert(hash, Box::new(content))));
        self.assets.get(&hash).map(Ok).or_else(read)
    }

    /// Those that have been read.
    pub(crate) fn assets(&self) -> impl Iterator<Item = (AssetHash, &Bytes)> {
        self.assets.keys_cloned().into_iter().filter_map(|hash| Some((hash, self.assets.get(&hash)?)))
    }
}
