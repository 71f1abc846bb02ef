//! Reads and checks the PNG files that effects name.

use std::io::Cursor;

use emberline_proto::limits;
use image::ImageDecoder;
use image::codecs::png::PngDecoder;

use crate::Texture;
use crate::asset_folder::AssetFolder;

pub(crate) fn read(folder: &AssetFolder<'_>, name: &str) -> Result<Texture, String> {
    let png = folder.read(name).and_then(|(_, file)| check_png(file));
    png.map(|png| Texture::new(png, [1, 1])).map_err(|cause| format!("texture {name:?}: {cause}"))
}

/// Decodes it all, so that the artist hears of a damaged file and not each viewer.
fn check_png(png: Vec<u8>) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("it is no readable PNG file: {error}");
    let decoder = PngDecoder::new(Cursor::new(&png)).map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::TEXTURE_PIXELS_MAX {
        return Err(format!("it is {width} × {height} pixels; the limit is {} a side", limits::TEXTURE_PIXELS_MAX));
    }
    image::DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    Ok(png)
}
