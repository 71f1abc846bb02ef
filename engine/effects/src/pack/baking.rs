//! Bakes a folder. Files are converted in parallel and written in order of path, so the workers leave no trace.

use std::collections::BTreeSet;
use std::path::Path;

use bytes::Bytes;
use rayon::prelude::*;

use super::layout::{Key, Stored};
use super::promotion::Staged;
use super::writer::Writer;
use super::{Pack, payload};
use crate::folders::{self, Listed};
use crate::{Effect, EffectError, Units};

/// The files that are held in memory at once.
const BATCH: usize = 128;

/// How to bake.
#[derive(Clone, Copy)]
pub struct Baking<'a> {
    /// Makes an overlay, which holds only what differs from this.
    pub base: Option<&'a Pack>,
    /// Threads; 0 for one on each core.
    pub workers: usize,
    /// The scale of other tools' files.
    pub units: Units,
    /// Called with each effect and its file. An error refuses it.
    pub check: &'a (dyn Fn(&Path, &Effect) -> Result<(), String> + Sync),
    /// Called with the files done, and all the files.
    pub progress: &'a dyn Fn(usize, usize),
}

impl Default for Baking<'_> {
    fn default() -> Self {
        Self { base: None, workers: 0, units: Units::default(), check: &|_, _| Ok(()), progress: &|_, _| {} }
    }
}

/// What a bake made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baked {
    /// With an overlay's, those of its base that it leaves alone.
    pub effects: usize,
    /// See [`Pack::revision`].
    pub revision: String,
    /// Each effect that some script names and the folder lacks.
    pub needs: BTreeSet<String>,
}

struct Converted {
    name: String,
    /// Of the definition, which names its files by their hashes.
    digest: blake3::Hash,
    needs: Vec<String>,
    payloads: Vec<(Key, String, Stored)>,
}

fn convert(
    (file, name): &Listed,
    root: &Path,
    units: Units,
    base: Option<&Pack>,
    check: impl Fn(&Path, &Effect) -> Result<(), String>,
) -> Result<Converted, EffectError> {
    let fail = |cause| EffectError::of_file(file, cause);
    let effect = Effect::read_as(name, file, root, units)?;
    check(file, &effect).map_err(fail)?;
    let definition = payload::of_effect(&effect);
    let (digest, mut payloads) = (blake3::hash(&definition), Vec::new());
    let files = effect
        .own_files()
        .map(|(own, hash, content)| (Key::of_asset(hash), format!("{own:?} of {name:?}"), content.clone()));
    for (key, label, content) in files.chain([(Key::of_effect(name), format!("effect {name:?}"), definition)]) {
        if base.map(|base| base.read(key)).transpose().map_err(fail)?.flatten().as_ref() != Some(&content) {
            payloads.push((key, label, Stored::of(content)));
        }
    }
    Ok(Converted {
        name: name.clone(),
        digest,
        needs: effect.file().needed_effects().map(str::to_lowercase).collect(),
        payloads,
    })
}

/// Bakes each effect under `folder` into the pack `out`. With any error, of which all are returned, `out` stays as it was.
pub fn bake(folder: &Path, out: &Path, baking: Baking<'_>) -> Result<Baked, Vec<EffectError>> {
    let Baking { base, workers, units, check, progress } = baking;
    let fail = |cause: &dyn std::fmt::Display| vec![EffectError::of_file(out, cause)];
    let listed = folders::list(folder).map_err(|error| vec![error])?;
    if base.is_some_and(|base| base.is_overlaid() || out.canonicalize().ok() == base.base.path.canonicalize().ok()) {
        return Err(fail(&"an overlay needs a complete pack as its base, and a file of its own"));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).build().map_err(|error| fail(&error))?;
    let staged = Staged::beside(out).map_err(|error| vec![error])?;
    let (mut writer, mut revision) = (Writer::new(staged.file()), blake3::Hasher::new());
    let (mut names, mut needs, mut faults) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (nth, batch) in listed.chunks(BATCH).enumerate() {
        let converted: Vec<_> = pool
            .install(|| batch.par_iter().map(|listed| convert(&listed.clone()?, folder, units, base, check)).collect());
        for converted in
            converted.into_iter().filter_map(|converted| converted.map_err(|error| faults.push(error)).ok())
        {
            converted
                .payloads
                .iter()
                .try_for_each(|(key, label, stored)| writer.add(*key, label, stored))
                .map_err(|error| fail(&error))?;
            revision.update(converted.digest.as_bytes());
            names.insert(converted.name);
            needs.extend(converted.needs);
        }
        progress(nth * BATCH + batch.len(), listed.len());
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    // An empty payload hides the base's.
    for gone in base
        .map(Pack::names)
        .transpose()
        .map_err(|error| vec![error])?
        .iter()
        .flatten()
        .filter(|name| !names.contains(*name))
    {
        writer
            .add(Key::of_effect(gone), &format!("effect {gone:?}"), &Stored::of(Bytes::new()))
            .map_err(|error| fail(&error))?;
    }
    writer.add(Key::NAMES, "the names", &Stored::of(payload::json(&names))).map_err(|error| fail(&error))?;
    let revision = std::array::from_fn(|at| revision.finalize().as_bytes()[at]);
    writer.finish(revision, base.map(|base| base.base.header.revision)).map_err(|error| fail(&error))?;
    staged.verify().and_then(|()| staged.replace(out)).map_err(|error| vec![error])?;
    Ok(Baked { effects: names.len(), revision: hex::encode(revision), needs: &needs - &names })
}
