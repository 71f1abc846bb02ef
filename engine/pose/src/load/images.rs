//! The images that a model's materials use.

use gltf::json::{Image, Index};

use super::checks::look_up;
use super::document::Document;
use crate::error::{Error, invalid};
use crate::format::image::media_type;
use crate::limits::{FILE_BYTES_MAX, IMAGES_MAX, Quota, check_limit};

/// The file's images that are in use so far, in the model's order.
#[derive(Default)]
pub(super) struct UsedImages(Vec<Index<Image>>);

impl UsedImages {
    /// Notes that one of the file's images is in use, and returns its index in the model.
    pub(super) fn add(&mut self, image: Index<Image>) -> Result<usize, Error> {
        if let Some(model_index) = self.0.iter().position(|&used| used == image) {
            return Ok(model_index);
        }
        self.0.push(image);
        check_limit("images", self.0.len(), IMAGES_MAX)?;
        Ok(self.0.len() - 1)
    }

    /// Copies the images' files out of the GLB.
    pub(super) fn read_files(&self, document: &Document) -> Result<Vec<Vec<u8>>, Error> {
        // Several images may name the same bytes, so the GLB's own size does not bound the copies.
        let mut quota = Quota::new("bytes of images", FILE_BYTES_MAX);
        let mut files = Vec::new();
        for &index in &self.0 {
            let Some(view) = look_up(&document.root.images, index, "image")?.buffer_view else {
                return Err(invalid!("image {index} is outside the GLB"));
            };
            let file = document.buffer_view(view)?.bytes;
            if media_type(file).is_none() {
                return Err(invalid!("image {index} is neither PNG nor JPEG"));
            }
            quota.charge(file.len())?;
            files.push(file.to_vec());
        }
        Ok(files)
    }
}
