//! Bakes a folder into a pack.
//!
//! Files are converted in parallel and written in order of path, so the number of workers leaves no trace in the bytes.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use bytes::Bytes;
use rayon::prelude::*;

use super::header::Revision;
use super::index::{Key, StoredPayload};
use super::payload::{encode_effect, encode_names};
use super::reader::Pack;
use super::staging::StagedPack;
use super::writer::Writer;
use crate::effect::Effect;
use crate::error::EffectError;
use crate::import::{LibraryFolder, Units};
use crate::load::{ListedFile, list_folder};

/// The number of files that are converted, and so held in memory, at once.
const CHUNK_FILES: usize = 128;

/// The options of a bake.
#[derive(Clone, Copy)]
pub struct BakeOptions<'a> {
    /// The pack to make an overlay of. The overlay holds only what differs from it.
    pub base: Option<&'a Pack>,
    /// The number of threads, or 0 for one on each core.
    pub workers: usize,
    /// The scale to import other tools' files at.
    pub units: Units,
    /// This is called with each effect and its file. An error refuses the effect.
    pub check: &'a (dyn Fn(&Path, &Effect) -> Result<(), String> + Sync),
    /// This is called with the number of files that are done, and the number of all files.
    pub progress: &'a dyn Fn(usize, usize),
}

impl Default for BakeOptions<'_> {
    fn default() -> Self {
        Self { base: None, workers: 0, units: Units::default(), check: &|_, _| Ok(()), progress: &|_, _| {} }
    }
}

/// What a bake made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baked {
    /// The number of effects. For an overlay, it includes those of the base that it leaves alone.
    pub effects: usize,
    /// The new pack's [`Pack::revision`].
    pub revision: String,
    /// The name of each effect that some script names and the folder lacks.
    pub needs: BTreeSet<String>,
}

/// Bakes each effect under `folder` into the pack `out`.
///
/// If any file is wrong, `out` stays as it was, and the errors of all the files are returned.
pub fn bake(folder: &Path, out: &Path, baking: BakeOptions<'_>) -> Result<Baked, Vec<EffectError>> {
    let BakeOptions { base, workers, units, check, progress } = baking;
    let write_error = |error: io::Error| vec![EffectError::of_file(out, error)];
    let library = LibraryFolder::new(folder);
    let listing = list_folder(&library).map_err(only)?;
    if let Some(base) = base {
        check_base(base, out).map_err(only)?;
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).build();
    let pool = pool.map_err(|error| vec![EffectError::of_file(out, error)])?;
    let staged = StagedPack::beside(out).map_err(only)?;

    let converter = Converter { library: &library, units, base, check };
    let mut builder = PackBuilder::new(Writer::new(staged.file()));
    let mut errors = Vec::new();
    let mut files_done = 0;
    for chunk in listing.chunks(CHUNK_FILES) {
        let convert = |listed: &Result<ListedFile, EffectError>| converter.convert(listed.clone()?);
        let results: Vec<_> = pool.install(|| chunk.par_iter().map(convert).collect());
        for result in results {
            match result {
                Ok(converted) => builder.add(converted).map_err(write_error)?,
                Err(error) => errors.push(error),
            }
        }
        files_done += chunk.len();
        progress(files_done, listing.len());
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    if let Some(base) = base {
        let base_names = base.names().map_err(only)?;
        builder.remove_missing(&base_names).map_err(write_error)?;
    }
    let baked = builder.finish(base).map_err(write_error)?;
    staged.verify().map_err(only)?;
    staged.replace(out).map_err(only)?;
    Ok(baked)
}

/// Returns the list of errors of a bake that one error has ended.
fn only(error: EffectError) -> Vec<EffectError> {
    vec![error]
}

fn check_base(base: &Pack, out: &Path) -> Result<(), EffectError> {
    if base.is_overlaid() || out.canonicalize().ok() == base.base.path.canonicalize().ok() {
        return Err(EffectError::of_file(out, "an overlay needs a complete pack as its base, and a file of its own"));
    }
    Ok(())
}

/// The part of a bake that the worker threads share.
struct Converter<'a> {
    library: &'a LibraryFolder,
    units: Units,
    base: Option<&'a Pack>,
    check: &'a (dyn Fn(&Path, &Effect) -> Result<(), String> + Sync),
}

/// One effect, ready to be written.
struct ConvertedEffect {
    name: String,
    /// The digest of the effect's payload, which names its files by their hashes.
    digest: blake3::Hash,
    /// The effects that its scripts name, in lower case.
    needs: Vec<String>,
    /// The effect's assets and then its definition, without those that the base holds already.
    payloads: Vec<NewPayload>,
}

struct NewPayload {
    key: Key,
    /// The words that name the payload in an error.
    label: String,
    stored: StoredPayload,
}

impl Converter<'_> {
    fn convert(&self, ListedFile { path, name }: ListedFile) -> Result<ConvertedEffect, EffectError> {
        let with_path = |cause| EffectError::of_file(&path, cause);
        let effect = Effect::read_as(&name, &path, self.library, self.units)?;
        (self.check)(&path, &effect).map_err(with_path)?;

        let mut payloads = Vec::new();
        let mut add_if_new = |key: Key, label: String, content: Bytes| -> Result<(), EffectError> {
            if !self.base_holds(key, &content).map_err(with_path)? {
                payloads.push(NewPayload { key, label, stored: StoredPayload::new(content) });
            }
            Ok(())
        };
        for asset in effect.own_assets() {
            add_if_new(Key::of_asset(asset.hash), format!("{:?} of {name:?}", asset.name), asset.content.clone())?;
        }
        let definition = encode_effect(&effect);
        let digest = blake3::hash(&definition);
        add_if_new(Key::of_effect(&name), format!("effect {name:?}"), definition)?;

        let needs = effect.file().needed_effects().map(str::to_lowercase).collect();
        Ok(ConvertedEffect { name, digest, needs, payloads })
    }

    /// Returns whether there is a base, and it holds exactly this content under this key.
    fn base_holds(&self, key: Key, content: &Bytes) -> Result<bool, String> {
        let Some(base) = self.base else { return Ok(false) };
        Ok(base.read(key)?.as_ref() == Some(content))
    }
}

/// Writes converted effects one after another, and keeps what the end of the bake needs to know of them.
struct PackBuilder<'a> {
    writer: Writer<'a>,
    /// This takes the digest of every effect, so a base with its overlay has the revision of the whole folder.
    revision_hasher: blake3::Hasher,
    names: BTreeSet<String>,
    needs: BTreeSet<String>,
}

impl<'a> PackBuilder<'a> {
    fn new(writer: Writer<'a>) -> Self {
        Self { writer, revision_hasher: blake3::Hasher::new(), names: BTreeSet::new(), needs: BTreeSet::new() }
    }

    fn add(&mut self, effect: ConvertedEffect) -> io::Result<()> {
        for NewPayload { key, label, stored } in &effect.payloads {
            self.writer.add(*key, label, stored)?;
        }
        self.revision_hasher.update(effect.digest.as_bytes());
        self.names.insert(effect.name);
        self.needs.extend(effect.needs);
        Ok(())
    }

    /// Hides each of the base's effects that the folder no longer has, with an empty payload.
    fn remove_missing(&mut self, base_names: &[String]) -> io::Result<()> {
        for name in base_names {
            if !self.names.contains(name) {
                self.writer.add(
                    Key::of_effect(name),
                    &format!("effect {name:?}"),
                    &StoredPayload::new(Bytes::new()),
                )?;
            }
        }
        Ok(())
    }

    fn finish(mut self, base: Option<&Pack>) -> io::Result<Baked> {
        self.writer.add(Key::NAMES, "the names", &StoredPayload::new(encode_names(&self.names)))?;
        let mut revision = Revision::default();
        self.revision_hasher.finalize_xof().fill(&mut revision);
        self.writer.finish(revision, base.map(|pack| pack.base.header.revision))?;

        let needs = self.needs.difference(&self.names).cloned().collect();
        Ok(Baked { effects: self.names.len(), revision: hex::encode(revision), needs })
    }
}
