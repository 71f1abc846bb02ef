//! Decodes a texture and makes its mipmaps, away from the thread that draws.

use std::io::Cursor;

use emberline_images::{BlockFormat, Blocks, Image};
use emberline_proto::limits;
use image::{ImageReader, Rgba, RgbaImage};

use crate::Error;

/// A texture that is ready to upload.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The whole one first, down to one texel.
    pub(crate) levels: Vec<RgbaImage>,
    /// The file's own blocks, for a GPU that takes them.
    pub(crate) blocks: Option<Blocks>,
}

impl Picture {
    /// Decodes a PNG, JPEG, DDS or KTX2 file.
    pub fn from_file(file: &[u8]) -> Result<Self, Error> {
        let Image { texels, blocks } =
            emberline_images::decode(file, limits::TEXTURE_PIXELS_MAX).map_err(Error::Texture)?;
        // BC1's clear texels are black, and would outline a cut-out unless they are edited.
        let is_cut_out =
            |blocks: &Blocks| blocks.format == BlockFormat::Bc1 && texels.pixels().any(|texel| texel[3] == 0);
        Ok(Self { blocks: blocks.filter(|blocks| !is_cut_out(blocks)), ..texels.into() })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let blocks = self.blocks.iter().flat_map(|blocks| &blocks.levels).map(Vec::len);
        self.levels.iter().map(|level| level.len()).chain(blocks).sum()
    }

    /// Decodes one of a model's PNG or JPEG files, and takes its pixels from the `room` that the model has left.
    pub(crate) fn of_model(file: &[u8], room: &mut u64) -> Result<Self, String> {
        let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|error| error.to_string())?;
        let image =
            decode(reader, limits::MODEL_IMAGE_PIXELS_MAX).map_err(|error| format!("one of its images: {error}"))?;
        *room = room
            .checked_sub(u64::from(image.width()) * u64::from(image.height()))
            .ok_or_else(|| format!("its images pass the limit of {} pixels", limits::MODEL_PIXELS_MAX))?;
        let large = image.width().max(image.height()) > limits::TEXTURE_PIXELS_MAX;
        Ok(large.then(|| halve(&image)).flatten().unwrap_or(image).into())
    }
}

fn decode(mut reader: ImageReader<Cursor<&[u8]>>, side_max: u32) -> image::ImageResult<RgbaImage> {
    let mut size_limits = image::Limits::default();
    (size_limits.max_image_width, size_limits.max_image_height) = (Some(side_max), Some(side_max));
    reader.limits(size_limits);
    reader.decode().map(image::DynamicImage::into_rgba8)
}

impl From<RgbaImage> for Picture {
    fn from(image: RgbaImage) -> Self {
        Self { levels: std::iter::successors(Some(image), halve).map(bled).collect(), blocks: None }
    }
}

/// Gives each clear texel beside a visible one that one's colour. Paint programs save clear texels as black, which
/// filtering would otherwise mix into a dark outline.
fn bled(mut image: RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        if image.get_pixel(x, y).0[3] == 0 {
            let around = |at: u32, side: u32| at.saturating_sub(1)..(at + 2).min(side);
            let places = around(y, height).flat_map(|y| around(x, width).map(move |x| (x, y)));
            if let Some([r, g, b, 1..=255]) = places.map(|(x, y)| image.get_pixel(x, y).0).max_by_key(|texel| texel[3])
            {
                image.put_pixel(x, y, Rgba([r, g, b, 0]));
            }
        }
    }
    image
}

/// Colours are weighted by alpha, so that the colour of clear texels does not bleed into a distant sprite's edge.
fn halve(image: &RgbaImage) -> Option<RgbaImage> {
    let (width, height) = image.dimensions();
    let texel = |x: u32, y: u32| {
        let (mut sums, mut weights) = ([0; 4], 0);
        for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let [r, g, b, a] =
                image.get_pixel((2 * x + right).min(width - 1), (2 * y + down).min(height - 1)).0.map(u32::from);
            let weight = a + 1;
            (sums, weights) =
                ([sums[0] + r * weight, sums[1] + g * weight, sums[2] + b * weight, sums[3] + a], weights + weight);
        }
        let mean = |sum: u32, count: u32| ((sum + count / 2) / count) as u8;
        Rgba([mean(sums[0], weights), mean(sums[1], weights), mean(sums[2], weights), mean(sums[3], 4)])
    };
    (width > 1 || height > 1).then(|| RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), texel))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mipmaps_go_down_to_one_texel_and_clear_texels_do_not_darken_them() {
        let picture = Picture::from(RgbaImage::from_fn(4, 2, |x, _| Rgba([if x % 2 == 0 { 255 } else { 0 }; 4])));
        assert_eq!(picture.levels.iter().map(RgbaImage::dimensions).collect::<Vec<_>>(), [(4, 2), (2, 1), (1, 1)]);
        assert_eq!(picture.levels[0].get_pixel(1, 0).0, [255, 255, 255, 0]);
        assert_eq!(picture.levels[2].get_pixel(0, 0).0, [254, 254, 254, 128]);
    }

    #[test]
    fn bytes_that_are_no_texture_are_an_error() {
        assert!(matches!(Picture::from_file(b"GIF89a"), Err(Error::Texture(_))));
    }
}
