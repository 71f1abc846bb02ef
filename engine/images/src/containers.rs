//! Finds the blocks in DDS and KTX2 files.

use ddsfile::{D3DFormat, DxgiFormat};

use crate::{BlockFormat, Blocks, check_size};

const FORMATS: &str = "save it as BC1, BC2, BC3 or BC7, or as a PNG file";

/// With how many of a file's `levels` count: at least one, and none past a single texel.
fn empty(format: BlockFormat, size: [u32; 2], levels: u32, side_max: u32) -> Result<(Blocks, usize), String> {
    check_size(size, side_max)?;
    Ok((Blocks { format, size, levels: Vec::new() }, levels.clamp(1, size[0].max(size[1]).ilog2() + 1) as usize))
}

pub(crate) fn dds(file: &[u8], side_max: u32) -> Result<Blocks, String> {
    let dds = ddsfile::Dds::read(file).map_err(|error| format!("it is no readable DDS file: {error}"))?;
    let format = match (dds.get_d3d_format(), dds.get_dxgi_format()) {
        (Some(D3DFormat::DXT1), _) | (_, Some(DxgiFormat::BC1_UNorm | DxgiFormat::BC1_UNorm_sRGB)) => BlockFormat::Bc1,
        (Some(D3DFormat::DXT3), _) | (_, Some(DxgiFormat::BC2_UNorm | DxgiFormat::BC2_UNorm_sRGB)) => BlockFormat::Bc2,
        (Some(D3DFormat::DXT5), _) | (_, Some(DxgiFormat::BC3_UNorm | DxgiFormat::BC3_UNorm_sRGB)) => BlockFormat::Bc3,
        (_, Some(DxgiFormat::BC7_UNorm | DxgiFormat::BC7_UNorm_sRGB)) => BlockFormat::Bc7,
        _ => return Err(format!("this kind of DDS file is not read; {FORMATS}")),
    };
    let (mut blocks, levels) =
        empty(format, [dds.get_width(), dds.get_height()], dds.get_num_mipmap_levels(), side_max)?;
    (0..levels).try_fold(&dds.data[..], |rest, _| blocks.take_level(rest))?;
    Ok(blocks)
}

pub(crate) fn ktx2(file: &[u8], side_max: u32) -> Result<Blocks, String> {
    use ktx2::Format;
    let reader = ktx2::Reader::new(file).map_err(|error| format!("it is no readable KTX2 file: {error}"))?;
    let header = reader.header();
    let format = match header.format {
        _ if header.supercompression_scheme.is_some() => {
            return Err("it is supercompressed; save it without that".into());
        }
        Some(
            Format::BC1_RGBA_UNORM_BLOCK
            | Format::BC1_RGBA_SRGB_BLOCK
            | Format::BC1_RGB_UNORM_BLOCK
            | Format::BC1_RGB_SRGB_BLOCK,
        ) => BlockFormat::Bc1,
        Some(Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK) => BlockFormat::Bc2,
        Some(Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK) => BlockFormat::Bc3,
        Some(Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK) => BlockFormat::Bc7,
        _ => return Err(format!("this kind of KTX2 file is not read; {FORMATS}")),
    };
    let (mut blocks, levels) = empty(format, [header.pixel_width, header.pixel_height], header.level_count, side_max)?;
    reader.levels().take(levels).try_for_each(|level| blocks.take_level(level.data).map(drop))?;
    if blocks.levels.is_empty() { Err("it has no picture".into()) } else { Ok(blocks) }
}
