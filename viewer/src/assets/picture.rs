//! Decodes a texture file, or one of a model's images.

use std::io::Cursor;

use emberline_images::{BlockFormat, Blocks, Image};
use emberline_proto::limits;
use image::{ImageReader, RgbaImage};

use super::mipmaps::{self, Weighting};
use crate::error::Error;

/// A texture that is ready to upload.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The mipmap levels, from the whole image down to one texel.
    pub(crate) levels: Vec<RgbaImage>,
    /// The file's own compressed blocks, for a GPU that takes them.
    pub(crate) blocks: Option<Blocks>,
}

impl Picture {
    /// Decodes a PNG, JPEG, DDS or KTX2 file.
    pub fn from_file(file: &[u8]) -> Result<Self, Error> {
        let Image { texels, blocks } =
            emberline_images::decode(file, limits::TEXTURE_PIXELS_MAX).map_err(Error::Texture)?;
        // BC1's clear texels are black, and would outline a cut-out. Only decoded texels can be given another colour.
        let is_cut_out =
            |blocks: &Blocks| blocks.format == BlockFormat::Bc1 && texels.pixels().any(|texel| texel[3] == 0);
        let blocks = blocks.filter(|blocks| !is_cut_out(blocks));
        Ok(Self { levels: mipmaps::levels_of(texels, Weighting::of_file(file)), blocks })
    }

    /// Decodes one of a model's PNG or JPEG files, and takes its pixels from those that the model has left.
    pub(super) fn from_model_image(file: &[u8], pixels_left: &mut u64) -> Result<Self, String> {
        let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|error| error.to_string())?;
        let mut image =
            decode(reader, limits::MODEL_IMAGE_PIXELS_MAX).map_err(|error| format!("one of its images: {error}"))?;
        let pixels = u64::from(image.width()) * u64::from(image.height());
        *pixels_left = pixels_left
            .checked_sub(pixels)
            .ok_or_else(|| format!("its images pass the limit of {} pixels", limits::MODEL_PIXELS_MAX))?;

        // A model's image may be larger than a texture may, and is then drawn at half its size.
        let weighting = Weighting::of_file(file);
        if image.width().max(image.height()) > limits::TEXTURE_PIXELS_MAX
            && let Some(halved) = mipmaps::halve(&image, weighting)
        {
            image = halved;
        }
        Ok(Self { levels: mipmaps::levels_of(image, weighting), blocks: None })
    }

    /// The mipmap levels, from the whole image down to one texel. Colours are gamma-encoded, and not multiplied by alpha.
    pub fn levels(&self) -> &[RgbaImage] {
        &self.levels
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let texel_bytes: usize = self.levels.iter().map(|level| level.len()).sum();
        let block_bytes: usize = self.blocks.iter().flat_map(|blocks| &blocks.levels).map(Vec::len).sum();
        texel_bytes + block_bytes
    }
}

impl From<RgbaImage> for Picture {
    fn from(image: RgbaImage) -> Self {
        Self { levels: mipmaps::levels_of(image, Weighting::ByAlpha), blocks: None }
    }
}

fn decode(mut reader: ImageReader<Cursor<&[u8]>>, side_max: u32) -> image::ImageResult<RgbaImage> {
    // The header is checked against these before any pixels are allocated.
    let mut size_limits = image::Limits::default();
    size_limits.max_image_width = Some(side_max);
    size_limits.max_image_height = Some(side_max);
    reader.limits(size_limits);
    reader.decode().map(image::DynamicImage::into_rgba8)
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn mipmaps_go_down_to_one_texel_and_clear_texels_do_not_darken_them() {
        let stripes = RgbaImage::from_fn(4, 2, |x, _| Rgba([if x % 2 == 0 { 255 } else { 0 }; 4]));
        let picture = Picture::from(stripes);
        let sizes: Vec<_> = picture.levels.iter().map(RgbaImage::dimensions).collect();
        assert_eq!(sizes, [(4, 2), (2, 1), (1, 1)]);
        assert_eq!(picture.levels[0].get_pixel(1, 0).0, [255, 255, 255, 0]);
        assert_eq!(picture.levels[2].get_pixel(0, 0).0, [254, 254, 254, 128]);
    }

    #[test]
    fn bytes_that_are_no_texture_are_an_error() {
        assert!(matches!(Picture::from_file(b"GIF89a"), Err(Error::Texture(_))));
    }
}
