//! Finds the compressed blocks in DDS and KTX2 files.
//!
//! Texels are taken as gamma-encoded whatever a file says, so the sRGB and the plain variant of a format are read
//! alike.

use ddsfile::{D3DFormat, Dds, DxgiFormat};

use crate::blocks::{BlockFormat, Blocks};
use crate::size::check_size;

/// What to do about a file whose blocks are of a format that is not read.
const FORMAT_ADVICE: &str = "save it as BC1, BC2, BC3 or BC7, or as a PNG file";

/// Reads the blocks of a DDS file, with at most `side_max` pixels a side.
pub(crate) fn read_dds(file: &[u8], side_max: u32) -> Result<Blocks, String> {
    let dds = Dds::read(file).map_err(|error| format!("it is no readable DDS file: {error}"))?;
    let format = dds_format(&dds).ok_or_else(|| format!("this kind of DDS file is not read; {FORMAT_ADVICE}"))?;
    let size = [dds.get_width(), dds.get_height()];
    check_size(size, side_max)?;

    // The levels lie end to end.
    let mut blocks = Blocks { format, size, levels: Vec::new() };
    let mut rest = &dds.data[..];
    for _ in 0..usable_levels(size, dds.get_num_mipmap_levels()) {
        rest = blocks.push_level(rest)?;
    }
    Ok(blocks)
}

/// The format of a DDS file's blocks. An older file names it as Direct3D 9 does, and a newer one as DXGI does.
fn dds_format(dds: &Dds) -> Option<BlockFormat> {
    use DxgiFormat::{BC1_UNorm, BC1_UNorm_sRGB, BC2_UNorm, BC2_UNorm_sRGB};
    use DxgiFormat::{BC3_UNorm, BC3_UNorm_sRGB, BC7_UNorm, BC7_UNorm_sRGB};
    match (dds.get_d3d_format(), dds.get_dxgi_format()) {
        (Some(D3DFormat::DXT1), _) | (_, Some(BC1_UNorm | BC1_UNorm_sRGB)) => Some(BlockFormat::Bc1),
        (Some(D3DFormat::DXT3), _) | (_, Some(BC2_UNorm | BC2_UNorm_sRGB)) => Some(BlockFormat::Bc2),
        (Some(D3DFormat::DXT5), _) | (_, Some(BC3_UNorm | BC3_UNorm_sRGB)) => Some(BlockFormat::Bc3),
        (_, Some(BC7_UNorm | BC7_UNorm_sRGB)) => Some(BlockFormat::Bc7),
        _ => None,
    }
}

/// Reads the blocks of a KTX2 file, with at most `side_max` pixels a side.
pub(crate) fn read_ktx2(file: &[u8], side_max: u32) -> Result<Blocks, String> {
    let reader = ktx2::Reader::new(file).map_err(|error| format!("it is no readable KTX2 file: {error}"))?;
    let header = reader.header();
    if header.supercompression_scheme.is_some() {
        return Err("it is supercompressed; save it without that".into());
    }
    let Some(format) = header.format.and_then(ktx2_format) else {
        return Err(format!("this kind of KTX2 file is not read; {FORMAT_ADVICE}"));
    };
    let size = [header.pixel_width, header.pixel_height];
    check_size(size, side_max)?;

    let mut blocks = Blocks { format, size, levels: Vec::new() };
    for level in reader.levels().take(usable_levels(size, header.level_count)) {
        blocks.push_level(level.data)?;
    }
    if blocks.levels.is_empty() {
        return Err("it has no picture".into());
    }
    Ok(blocks)
}

/// The format of a KTX2 file's blocks, which it names as Vulkan does.
fn ktx2_format(format: ktx2::Format) -> Option<BlockFormat> {
    use ktx2::Format;
    match format {
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => Some(BlockFormat::Bc1),
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => Some(BlockFormat::Bc1),
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => Some(BlockFormat::Bc2),
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => Some(BlockFormat::Bc3),
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => Some(BlockFormat::Bc7),
        _ => None,
    }
}

/// How many of the mip levels that a file states are read: at least one, and none past that of a single texel.
fn usable_levels([width, height]: [u32; 2], stated_levels: u32) -> usize {
    let full_chain = width.max(height).ilog2() + 1;
    stated_levels.clamp(1, full_chain) as usize
}
