//! Checks an asset against its hash, and decodes it as a texture or a model. A sound stays a file.

use std::sync::Arc;

use bytes::Bytes;
use emberline_pose::Model;
use emberline_proto::{AssetHash, limits, media_type};
use image::{Rgba, RgbaImage};

use super::picture::Picture;
use super::shared_model::SharedModel;

/// A texture or a model that is ready to upload, or a sound.
#[derive(Clone, Debug)]
pub struct Asset {
    /// A texture's one picture, or all of a model's.
    pub(crate) pictures: Vec<NamedPicture>,
    /// The model, or `None` for a texture.
    pub(crate) model: Option<Arc<SharedModel>>,
    /// The file of a sound, which has no pictures.
    pub(crate) sound: Option<Bytes>,
}

/// One of an asset's pictures, under the name that draws know it by.
#[derive(Clone, Debug)]
pub(crate) struct NamedPicture {
    /// A texture's own hash or, for a model's image, one that is derived from the model's.
    pub(crate) name: AssetHash,
    pub(crate) picture: Picture,
}

impl Asset {
    /// Decodes the content that was sent for `hash`. The error says, for people, why it is unusable.
    pub fn decode(hash: AssetHash, content: &[u8]) -> Result<Self, String> {
        if content.len() > limits::ASSET_BYTES_MAX {
            return Err(format!("it is {} bytes; the limit is {}", content.len(), limits::ASSET_BYTES_MAX));
        }
        if AssetHash::of(content) != hash {
            return Err("its content does not have its hash".into());
        }
        // An asset has no name or type on the wire, so its first bytes decide.
        if media_type(content).starts_with("audio/") {
            Ok(Self { pictures: Vec::new(), model: None, sound: Some(Bytes::copy_from_slice(content)) })
        } else if media_type(content) == "model/gltf-binary" {
            let model = Model::from_glb(content).map_err(|error| error.to_string())?;
            Self::from_model(hash, model)
        } else {
            let picture = Picture::from_file(content).map_err(|error| error.to_string())?;
            Ok(Self::from_texture(hash, picture))
        }
    }

    pub(crate) fn from_texture(hash: AssetHash, picture: Picture) -> Self {
        Self { pictures: vec![NamedPicture { name: hash, picture }], model: None, sound: None }
    }

    fn from_model(hash: AssetHash, mut model: Model) -> Result<Self, String> {
        let mut pixels_left = limits::MODEL_PIXELS_MAX;
        let mut pictures = Vec::new();
        // The files are taken out, so that the model does not hold them beside their pixels.
        for file in std::mem::take(&mut model.images) {
            let picture = Picture::from_model_image(&file, &mut pixels_left)?;
            pictures.push(NamedPicture { name: image_name(hash, pictures.len()), picture });
        }

        // Every draw needs a texture, so the parts that have no image get a white one.
        let white_index = pictures.len();
        let white = RgbaImage::from_pixel(1, 1, Rgba([255; 4]));
        pictures.push(NamedPicture { name: image_name(hash, white_index), picture: white.into() });

        let model = SharedModel::new(hash, model, |image| pictures[image.unwrap_or(white_index)].name);
        Ok(Self { pictures, model: Some(Arc::new(model)), sound: None })
    }

    /// A texture's one image, or a model's, in the order that its materials count them. Colours are gamma-encoded, and
    /// not multiplied by alpha.
    pub fn images(&self) -> impl Iterator<Item = &RgbaImage> {
        self.pictures.iter().map(|named| &named.picture.levels[0])
    }

    /// The same images as [`Self::images`], each with its mipmaps.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.pictures.iter().map(|named| &named.picture)
    }

    /// The model, or `None` for a texture.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref().map(|shared| &shared.gltf)
    }

    /// The bytes of memory that its pictures hold.
    pub(crate) fn picture_bytes(&self) -> usize {
        self.pictures.iter().map(|named| named.picture.heap_bytes()).sum()
    }

    /// The bytes of memory that the asset holds.
    pub fn heap_bytes(&self) -> usize {
        let model_bytes = self.model.as_ref().map_or(0, |model| model.heap_bytes());
        self.picture_bytes() + model_bytes + self.sound.as_ref().map_or(0, Bytes::len)
    }
}

/// The name that draws know one of a model's images by.
fn image_name(model: AssetHash, image_index: usize) -> AssetHash {
    AssetHash::of_texture(&[&model.to_bytes()[..], &image_index.to_le_bytes()].concat())
}
