//! Models: those that are built in, and the glTF files that effects name.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use emberline_pose::{FILE_BYTES_MAX, Model};
use emberline_proto::{AssetHash, limits};
use emberline_starter_models::NAMES as BUILT_IN_NAMES;
use image::{DynamicImage, ImageDecoder, ImageReader};

use super::folder::AssetFolder;
use crate::text::{has_extension, suggestion};

/// Each built-in model, once it has been built.
static BUILT: [OnceLock<ModelFile>; BUILT_IN_NAMES.len()] = [const { OnceLock::new() }; BUILT_IN_NAMES.len()];

/// A model as one binary glTF file, which viewers fetch, and as the daemon poses it.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// The hash that names the model on the wire.
    pub hash: AssetHash,
    /// The bytes of the binary glTF file.
    pub glb: Bytes,
    /// The parsed model, without its images, which the daemon does not need.
    pub model: Arc<Model>,
}

impl PartialEq for ModelFile {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

/// Returns whether a path is that of a model, by its extension.
pub(crate) fn is_model(path: &Path) -> bool {
    has_extension(path, &["gltf", "glb"])
}

impl ModelFile {
    /// Parses and checks a binary glTF file, with its images.
    pub(crate) fn from_glb(glb: Vec<u8>) -> Result<Self, String> {
        let limit = limits::ASSET_BYTES_MAX;
        if glb.len() > limit {
            return Err(format!("with its buffers and images it is {} bytes; the limit is {limit}", glb.len()));
        }
        let mut model = Model::from_glb(&glb).map_err(|error| error.to_string())?;
        let images = std::mem::take(&mut model.images);
        check_images(&images)?;
        Ok(Self { hash: AssetHash::of(&glb), glb: glb.into(), model: Arc::new(model) })
    }

    /// Parses a file from a pack, whose images were checked when it was baked.
    pub(crate) fn from_baked_glb(glb: Bytes) -> Result<Self, String> {
        let mut model = Model::from_glb(&glb).map_err(|error| error.to_string())?;
        model.images.clear();
        Ok(Self { hash: AssetHash::of(&glb), glb, model: Arc::new(model) })
    }

    /// Reads a model's file with all the buffers and images that it refers to.
    pub(crate) fn read(folder: &AssetFolder<'_>, name: &str) -> Result<Self, String> {
        let found = folder.read_up_to(name, FILE_BYTES_MAX)?;
        let own_folder = folder.beside(&found);
        let read_part = |name: &str| Ok(own_folder.read_up_to(name, FILE_BYTES_MAX)?.content);
        let glb = emberline_pose::pack(&found.content, read_part).map_err(|error| error.to_string())?;
        Self::from_glb(glb)
    }

    /// Returns a built-in model, which is built on its first use.
    pub(crate) fn built_in(name: &str) -> Result<Self, String> {
        let Some(index) = BUILT_IN_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)) else {
            let hint = suggestion(name, BUILT_IN_NAMES.iter().copied());
            return Err(format!("no model is built in by that name (a file's name ends in .gltf or .glb); {hint}"));
        };
        let model = BUILT[index].get_or_init(|| {
            let glb = emberline_starter_models::glb(BUILT_IN_NAMES[index]).expect("each listed name has a model");
            Self::from_glb(glb).expect("a test loads every built-in model")
        });
        Ok(model.clone())
    }

    /// Returns the file of a built-in model. Nobody can know the hash of one that has not been built.
    pub(crate) fn built_in_file(hash: AssetHash) -> Option<&'static Bytes> {
        let mut built = BUILT.iter().filter_map(OnceLock::get);
        built.find(|file| file.hash == hash).map(|file| &file.glb)
    }

    /// Returns the index of a node. Letter case matters only if two names differ in nothing else.
    pub fn node(&self, name: &str) -> Option<usize> {
        let in_any_case = || self.model.nodes.iter().position(|node| equal_in_any_case(&node.name, name));
        self.model.node(name).or_else(in_any_case)
    }

    /// Returns the index of a clip, which is matched as a node is. The error suggests another clip.
    pub fn clip(&self, name: &str) -> Result<usize, String> {
        let clips = &self.model.clips;
        let in_any_case = || clips.iter().position(|clip| equal_in_any_case(&clip.name, name));
        if let Some(index) = self.model.clip(name).or_else(in_any_case) {
            return Ok(index);
        }
        let known = clips.iter().map(|clip| clip.name.as_str());
        let hint = if clips.is_empty() { "it has none".into() } else { suggestion(name, known) };
        Err(format!("the model has no clip {name:?}; {hint}"))
    }
}

fn equal_in_any_case(left: &str, right: &str) -> bool {
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}

/// Decodes all of a model's images, so that the artist hears of a damaged one, and not each viewer.
fn check_images(images: &[Vec<u8>]) -> Result<(), String> {
    let side_max = limits::MODEL_IMAGE_PIXELS_MAX;
    let total_max = limits::MODEL_PIXELS_MAX;
    let mut total_pixels = 0;
    for (index, file) in images.iter().enumerate() {
        let unreadable = |error: &dyn Display| format!("image {index} is no readable PNG or JPEG file: {error}");
        let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|error| unreadable(&error))?;
        let decoder = reader.into_decoder().map_err(|error| unreadable(&error))?;
        // The size is checked from the header, before any memory is taken for the pixels.
        let (width, height) = decoder.dimensions();
        total_pixels += u64::from(width) * u64::from(height);
        if width.max(height) > side_max || total_pixels > total_max {
            return Err(format!(
                "image {index} is {width} × {height} pixels; \
                 the limits are {side_max} a side, and {total_max} in all images"
            ));
        }
        DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&error))?;
    }
    Ok(())
}
