//! Reads texture files: PNG, JPEG, and DDS and KTX2 of BC1, BC2, BC3 or BC7 blocks. Sizes are checked before anything is allocated.

mod blocks;
mod containers;

use std::io::Cursor;

use image::{ImageFormat, ImageReader, RgbaImage};

pub use self::blocks::{BlockFormat, Blocks};

/// A decoded texture.
#[derive(Clone, Debug)]
pub struct Image {
    /// The whole of it, gamma-encoded, and not multiplied by alpha.
    pub texels: RgbaImage,
    /// The file's own blocks, if it has any that a GPU can take as they are.
    pub blocks: Option<Blocks>,
}

/// Decodes a file of any of the formats, of at most `side_max` pixels a side. The error is for people.
pub fn decode(file: &[u8], side_max: u32) -> Result<Image, String> {
    let blocks = match file {
        [b'D', b'D', b'S', b' ', ..] => containers::dds(file, side_max)?,
        [0xab, b'K', b'T', b'X', ..] => containers::ktx2(file, side_max)?,
        [0x89, b'P', b'N', b'G', ..] => return plain(file, ImageFormat::Png, side_max),
        [0xff, 0xd8, ..] => return plain(file, ImageFormat::Jpeg, side_max),
        _ => return Err("it is no PNG, JPEG, DDS or KTX2 file".into()),
    };
    Ok(Image { texels: blocks.texels(), blocks: blocks.size.iter().all(|side| side % 4 == 0).then_some(blocks) })
}

/// Decodes a file of a format that has no blocks.
pub fn plain(file: &[u8], format: ImageFormat, side_max: u32) -> Result<Image, String> {
    let (reader, unreadable) = (
        || ImageReader::with_format(Cursor::new(file), format),
        |error| format!("it is no readable {} file: {error}", format!("{format:?}").to_uppercase()),
    );
    check_size(reader().into_dimensions().map_err(unreadable)?.into(), side_max)?;
    Ok(Image { texels: reader().decode().map_err(unreadable)?.into_rgba8(), blocks: None })
}

fn check_size([width, height]: [u32; 2], side_max: u32) -> Result<(), String> {
    match [width, height].iter().all(|side| (1..=side_max).contains(side)) {
        true => Ok(()),
        false => Err(format!("it is {width} × {height} pixels; the limit is {side_max} a side")),
    }
}
