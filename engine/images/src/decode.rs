//! Tells a file's format, and decodes it to texels.

use std::io::Cursor;

use image::{ImageError, ImageFormat, ImageReader, RgbaImage};

use crate::blocks::Blocks;
use crate::containers::{read_dds, read_ktx2};
use crate::glyph_page;
use crate::size::check_size;

/// A decoded texture.
#[derive(Clone, Debug)]
pub struct Image {
    /// The texels at full size. They are gamma-encoded, and not multiplied by alpha.
    pub texels: RgbaImage,
    /// The file's own compressed blocks, if it has any that a GPU can take as they are.
    pub blocks: Option<Blocks>,
}

/// Decodes a file of any of the formats, with at most `side_max` pixels a side. The error is for people.
pub fn decode(file: &[u8], side_max: u32) -> Result<Image, String> {
    match file {
        [b'D', b'D', b'S', b' ', ..] => read_dds(file, side_max).map(image_of_blocks),
        [0xab, b'K', b'T', b'X', ..] => read_ktx2(file, side_max).map(image_of_blocks),
        [0x89, b'P', b'N', b'G', ..] => plain(file, ImageFormat::Png, side_max),
        [0xff, 0xd8, ..] => plain(file, ImageFormat::Jpeg, side_max),
        _ if file.starts_with(glyph_page::MAGIC) => Ok(Image { texels: glyph_page::draw(file)?, blocks: None }),
        _ => Err("it is no PNG, JPEG, DDS or KTX2 file".into()),
    }
}

/// Decodes a file of a `format` that has no compressed blocks, with at most `side_max` pixels a side.
pub fn plain(file: &[u8], format: ImageFormat, side_max: u32) -> Result<Image, String> {
    let describe = |error: ImageError| {
        let format_name = format!("{format:?}").to_uppercase();
        format!("it is no readable {format_name} file: {error}")
    };
    // Reading the size consumes a reader, so the file is opened twice.
    let open = || ImageReader::with_format(Cursor::new(file), format);
    let (width, height) = open().into_dimensions().map_err(describe)?;
    check_size([width, height], side_max)?;
    let texels = open().decode().map_err(describe)?.into_rgba8();
    Ok(Image { texels, blocks: None })
}

fn image_of_blocks(blocks: Blocks) -> Image {
    let texels = blocks.decode_first_level();
    // A GPU takes a compressed texture only if it is a whole number of blocks.
    let blocks = blocks.is_whole_blocks().then_some(blocks);
    Image { texels, blocks }
}
