//! Reads and checks the glTF models that a library holds.

use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use emberline_pose::{FILE_BYTES_MAX, Model};
use emberline_proto::{AssetHash, limits};
use image::ImageDecoder;

use crate::asset_folder::AssetFolder;
use crate::suggestion;

static BUILT: [OnceLock<ModelFile>; emberline_starter_models::NAMES.len()] =
    [const { OnceLock::new() }; emberline_starter_models::NAMES.len()];

/// A model as one binary glTF file, which viewers fetch, and as the daemon poses it.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// Its name on the wire.
    pub hash: AssetHash,
    /// Its bytes.
    pub glb: Bytes,
    /// Without its images.
    pub model: Arc<Model>,
}

impl PartialEq for ModelFile {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

/// Whether a path is that of a model, by its extension.
pub(crate) fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["gltf", "glb"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl ModelFile {
    pub(crate) fn new(glb: Vec<u8>) -> Result<Self, String> {
        if glb.len() > limits::ASSET_BYTES_MAX {
            let limit = limits::ASSET_BYTES_MAX;
            return Err(format!("with its buffers and images it is {} bytes; the limit is {limit}", glb.len()));
        }
        let mut model = Model::from_glb(&glb).map_err(|error| error.to_string())?;
        check_images(&std::mem::take(&mut model.images))?;
        Ok(Self { hash: AssetHash::of(&glb), glb: glb.into(), model: Arc::new(model) })
    }

    /// One whose images have been checked before.
    pub(crate) fn baked(glb: Bytes) -> Result<Self, String> {
        let mut model = Model::from_glb(&glb).map_err(|error| error.to_string())?;
        model.images.clear();
        Ok(Self { hash: AssetHash::of(&glb), glb, model: Arc::new(model) })
    }

    /// Reads a file with all that it refers to.
    pub(crate) fn read(folder: &AssetFolder<'_>, name: &str) -> Result<Self, String> {
        let (path, file) = folder.read_up_to(name, FILE_BYTES_MAX)?;
        let beside = AssetFolder { within: path.parent().unwrap_or(folder.within), ..*folder };
        let packed =
            emberline_pose::pack(&file, |name| beside.read_up_to(name, FILE_BYTES_MAX).map(|(_, bytes)| bytes));
        Self::new(packed.map_err(|error| error.to_string())?)
    }

    /// Builds a built-in model on its first use.
    pub(crate) fn built_in(name: &str) -> Result<Self, String> {
        let names = emberline_starter_models::NAMES;
        let Some(at) = names.iter().position(|known| known.eq_ignore_ascii_case(name)) else {
            let hint = suggestion(name, names.iter().copied());
            return Err(format!("no model is built in by that name (a file's name ends in .gltf or .glb); {hint}"));
        };
        let build = || emberline_starter_models::glb(names[at]).and_then(|glb| Self::new(glb).ok());
        Ok(BUILT[at].get_or_init(|| build().expect("a test loads every built-in model")).clone())
    }

    /// The file of a built-in model. Nobody can know the hash of one that has not been built.
    pub(crate) fn built(hash: AssetHash) -> Option<&'static Bytes> {
        BUILT.iter().filter_map(OnceLock::get).find(|file| file.hash == hash).map(|file| &file.glb)
    }

    /// The place of a node. Letter case matters only if two names differ in nothing else.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.model.node(name).or_else(|| self.model.nodes.iter().position(|node| alike(&node.name, name)))
    }

    /// The place of a clip, likewise. The error suggests another.
    pub fn clip(&self, name: &str) -> Result<usize, String> {
        let clips = &self.model.clips;
        self.model.clip(name).or_else(|| clips.iter().position(|clip| alike(&clip.name, name))).ok_or_else(|| {
            let hint = || suggestion(name, clips.iter().map(|clip| clip.name.as_str()));
            format!("the model has no clip {name:?}; {}", if clips.is_empty() { "it has none".into() } else { hint() })
        })
    }
}

fn alike(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Decodes them all, so that the artist hears of a damaged one and not each viewer.
fn check_images(images: &[Vec<u8>]) -> Result<(), String> {
    let mut pixels = 0;
    for (nth, file) in images.iter().enumerate() {
        let unreadable =
            |error: &dyn std::fmt::Display| format!("image {nth} is no readable PNG or JPEG file: {error}");
        let reader = image::ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|e| unreadable(&e))?;
        let decoder = reader.into_decoder().map_err(|error| unreadable(&error))?;
        let ((width, height), side, all) =
            (decoder.dimensions(), limits::MODEL_IMAGE_PIXELS_MAX, limits::MODEL_PIXELS_MAX);
        pixels += u64::from(width) * u64::from(height);
        if width.max(height) > side || pixels > all {
            return Err(format!(
                "image {nth} is {width} × {height} pixels; the limits are {side} a side, and {all} in all images"
            ));
        }
        image::DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&error))?;
    }
    Ok(())
}
