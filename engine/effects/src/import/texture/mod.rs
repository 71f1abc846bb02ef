//! Reads textures in the formats that artists save, and writes them in those that viewers read.

mod brightness;
mod photoshop;
mod svg;

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;

use emberline_proto::limits::{ASSET_BYTES_MAX, TEXTURE_PIXELS_MAX};
use image::{ImageFormat, RgbaImage, imageops};

pub(crate) use self::brightness::{brightness, make_black_clear};
use crate::text::has_extension;

/// The most pixels along either side of a texture that is imported. One that viewers cannot take is shrunk.
const SIDE_PIXELS_MAX: u32 = 8192;
/// The text that Git LFS leaves in place of a file that it has not fetched.
const LFS_POINTER_START: &[u8] = b"version https://git-lfs";

/// The texels of a texture's file.
pub(super) struct Decoded {
    pub(super) texels: RgbaImage,
    /// Whether the file's format and size are such that it can be sent as it is.
    pub(super) is_ready_for_viewers: bool,
}

/// Decodes a texture. Its path tells the formats that have no mark at their start.
pub(super) fn decode(path: &str, file: &[u8]) -> Result<Decoded, String> {
    let has = |extension| has_extension(Path::new(path), &[extension]);
    let decode_as = |format| emberline_images::plain(file, format, SIDE_PIXELS_MAX).map(|image| image.texels);
    let texels = match image::guess_format(file) {
        _ if file.starts_with(LFS_POINTER_START) => return Err("it is a Git LFS pointer; run git lfs pull".into()),
        _ if file.starts_with(photoshop::SIGNATURE) => photoshop::decode(file, SIDE_PIXELS_MAX)?,
        Ok(format @ (ImageFormat::Tiff | ImageFormat::Bmp | ImageFormat::WebP)) => decode_as(format)?,
        _ if has("tga") => decode_as(ImageFormat::Tga)?,
        _ if has("svg") => svg::draw(file, SIDE_PIXELS_MAX)?,
        _ => {
            let texels = emberline_images::decode(file, SIDE_PIXELS_MAX)?.texels;
            let is_ready_for_viewers = longer_side(&texels) <= TEXTURE_PIXELS_MAX && file.len() <= ASSET_BYTES_MAX;
            return Ok(Decoded { texels, is_ready_for_viewers });
        }
    };
    Ok(Decoded { texels, is_ready_for_viewers: false })
}

/// Halves a texture until viewers can take it. Halving keeps the cells of a sheet on whole texels.
pub(super) fn shrunk_to_limit(texels: &RgbaImage) -> Cow<'_, RgbaImage> {
    let divisor = longer_side(texels).div_ceil(TEXTURE_PIXELS_MAX).next_power_of_two();
    if divisor == 1 {
        return Cow::Borrowed(texels);
    }
    Cow::Owned(imageops::thumbnail(texels, texels.width().div_ceil(divisor), texels.height().div_ceil(divisor)))
}

fn longer_side(texels: &RgbaImage) -> u32 {
    texels.width().max(texels.height())
}

/// Returns the extension of a texture that has been decoded. The four formats that viewers read differ in their first
/// byte.
pub(super) fn texture_extension(file: &[u8]) -> &'static str {
    match file[0] {
        0xff => "jpg",
        b'D' => "dds",
        0xab => "ktx2",
        _ => "png",
    }
}

pub(super) fn encode_png(texels: &RgbaImage) -> Result<Vec<u8>, String> {
    let mut png = Cursor::new(Vec::new());
    texels.write_to(&mut png, ImageFormat::Png).map_err(|error| error.to_string())?;
    Ok(png.into_inner())
}

/// Returns a gathered texture in one of the two formats that a glTF file can hold.
pub(super) fn as_png_or_jpeg(file: &[u8]) -> Result<Vec<u8>, String> {
    if matches!(texture_extension(file), "png" | "jpg") {
        return Ok(file.to_vec());
    }
    encode_png(&emberline_images::decode(file, TEXTURE_PIXELS_MAX)?.texels)
}
