//! Packs: a library baked into one file. `docs/packs.md` has the layout.
//!
//! [`bake`] writes one and [`promote`] puts one in place of another, each atomically. [`Pack::open`] reads only the
//! header, so it takes as long for any size. [`crate::Library::mount`] makes its effects playable.

mod baking;
mod file;
mod layout;
mod mounted;
mod payload;
mod promotion;
mod writer;

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

pub use self::baking::{Baked, Baking, bake};
use self::file::PackFile;
use self::layout::{Key, MAGIC};
pub(crate) use self::mounted::Mounted;
pub use self::promotion::{Promoted, confirm_pending, promote};
use crate::{Effect, EffectError};

/// Whether a file is a pack, by its extension or its first bytes.
pub fn is_pack(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("emberpack"))
        || std::fs::File::open(path)
            .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start))
            .is_ok_and(|()| start == MAGIC)
}

/// A complete pack, with at most one overlay. Clones share its open files.
#[derive(Clone, Debug)]
pub struct Pack {
    base: Arc<PackFile>,
    overlay: Option<Arc<PackFile>>,
}

impl Pack {
    /// Opens a complete pack.
    pub fn open(path: &Path) -> Result<Self, EffectError> {
        Self::open_over(path, None)
    }

    /// Opens a complete pack, or an overlay together with the `base` that it was baked on.
    pub fn open_over(path: &Path, base: Option<&Self>) -> Result<Self, EffectError> {
        let opened = Arc::new(PackFile::open(path)?);
        let fail = |cause: String| Err(EffectError::of_file(path, cause));
        match (opened.header.base, base) {
            (None, _) => Ok(Self { base: opened, overlay: None }),
            (Some(_), None) => fail("it is an overlay; name its base just before it".into()),
            (Some(_), Some(Self { overlay: Some(_), .. })) => {
                fail("a base takes one overlay; bake all the changes into one".into())
            }
            (Some(wanted), Some(Self { base, .. })) if wanted != base.header.revision => fail(format!(
                "it is an overlay of revision {}, and {} is revision {}; bake it again on that",
                hex::encode(wanted),
                base.path.display(),
                hex::encode(base.header.revision)
            )),
            (Some(_), Some(Self { base, .. })) => Ok(Self { base: base.clone(), overlay: Some(opened) }),
        }
    }

    /// Whether it is a base with an overlay.
    pub fn is_overlaid(&self) -> bool {
        self.overlay.is_some()
    }

    /// Whether any read of it has failed. Its file may have been sound again since, as after a copy over it.
    pub fn has_failed(&self) -> bool {
        self.overlay.iter().chain([&self.base]).any(|file| file.has_failed())
    }

    fn top(&self) -> &PackFile {
        self.overlay.as_deref().unwrap_or(&self.base)
    }

    /// Names all its content, in hexadecimal.
    pub fn revision(&self) -> String {
        hex::encode(self.top().header.revision)
    }

    /// `None` if it is missing, and an error if it is corrupt. Damage in an overlay never falls through to the base.
    fn read(&self, key: Key) -> Result<Option<Bytes>, String> {
        match self.overlay.as_ref().map(|overlay| overlay.read(key)).transpose()?.flatten() {
            Some(payload) => Ok(Some(payload).filter(|payload| !payload.is_empty())),
            None => self.base.read(key),
        }
    }

    /// By the index alone. What may be hidden by damage counts as held.
    pub(crate) fn holds(&self, name: &str) -> bool {
        let held = |file: &PackFile| {
            file.find(Key::of_effect(name)).map_or(Some(true), |entry| Some(entry?.stored_bytes() > 0))
        };
        self.overlay.as_deref().and_then(held).or_else(|| held(&self.base)).unwrap_or(false)
    }

    /// Its effects' names, in order.
    pub fn names(&self) -> Result<Vec<String>, EffectError> {
        let names = self.read(Key::NAMES).and_then(|names| payload::names(&names.unwrap_or_default()));
        names.map_err(|cause| EffectError::of_file(&self.top().path, cause))
    }

    /// Reads an effect with its files. `None` if the pack has none of this name, and an error if any of it is corrupt.
    pub fn effect(&self, name: &str) -> Result<Option<Effect>, String> {
        self.effect_with(name, |hash| self.asset(hash))
    }

    /// Checks every byte of its files.
    pub fn verify(&self) -> Result<(), EffectError> {
        self.overlay.iter().chain([&self.base]).try_for_each(|file| file.verify())
    }
}
