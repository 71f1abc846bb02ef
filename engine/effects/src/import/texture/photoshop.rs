//! Reads the flattened picture at the end of a Photoshop file, which is what Unity shows.
//!
//! # How it works
//! ```text
//! header │ palette │ resources │ layers │ compression │ red plane │ green plane │ blue plane │ alpha plane │ others
//!          └── each skipped by its length ─┘
//! ```
//!
//! Numbers are big-endian. The crates for this format either parse every layer, and fail on those that they do not know,
//! or change the colours of a picture that has an alpha channel.

use image::{Rgba, RgbaImage};

use crate::import::syntax::Reader;

pub(super) const SIGNATURE: &[u8] = b"8BPS\0\x01";

// The colour modes.
const GREY: u16 = 1;
const RGB: u16 = 3;
// The kinds of compression.
const RAW: u16 = 0;
const RUN_LENGTHS: u16 = 1;

/// Returns the texels of a picture of at most `side_max` pixels a side.
pub(super) fn decode(file: &[u8], side_max: u32) -> Result<RgbaImage, String> {
    let mut reader = Reader::new(file);
    let reserved_bytes = 6;
    reader.bytes(SIGNATURE.len() + reserved_bytes)?;
    let channels = usize::from(u16::from_be_bytes(reader.array()?));
    let height = u32::from_be_bytes(reader.array()?);
    let width = u32::from_be_bytes(reader.array()?);
    let bits = u16::from_be_bytes(reader.array()?);
    let color_channels = match u16::from_be_bytes(reader.array()?) {
        GREY if channels >= 1 && matches!(bits, 8 | 16) => 1,
        RGB if channels >= 3 && matches!(bits, 8 | 16) => 3,
        _ => return Err("it is no RGB or grey Photoshop file of 8 or 16 bits".into()),
    };
    if width.min(height) == 0 || width.max(height) > side_max {
        return Err(format!("it is {width} × {height} pixels; the limit is {side_max} a side"));
    }
    for _section in ["palette", "resources", "layers"] {
        let section_bytes = u32::from_be_bytes(reader.array()?);
        reader.bytes(section_bytes as usize)?;
    }

    let has_alpha = channels > color_channels;
    let sample_bytes = usize::from(bits / 8);
    let plane_bytes = width as usize * height as usize * sample_bytes;
    let wanted_bytes = plane_bytes * (color_channels + usize::from(has_alpha));
    let planes = match u16::from_be_bytes(reader.array()?) {
        RAW => reader.bytes(wanted_bytes)?.to_vec(),
        RUN_LENGTHS => {
            let row_length_bytes = 2 * channels * height as usize;
            reader.bytes(row_length_bytes)?;
            unpack_runs(&mut reader, wanted_bytes)?
        }
        _ => return Err("its compression is unknown".into()),
    };

    Ok(RgbaImage::from_fn(width, height, |column, row| {
        let texel_index = row as usize * width as usize + column as usize;
        // The first byte of a sample is its most significant.
        let sample = |plane: usize| planes[plane * plane_bytes + texel_index * sample_bytes];
        let [red, green, blue] = [0, 1, 2].map(|channel| sample(channel % color_channels));
        Rgba([red, green, blue, if has_alpha { sample(color_channels) } else { u8::MAX }])
    }))
}

/// Unpacks PackBits: a count of 0 or more is followed by count + 1 bytes, and a negative one by a byte that stands for
/// 1 − count of itself.
fn unpack_runs(reader: &mut Reader<'_>, wanted_bytes: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    while bytes.len() < wanted_bytes {
        let count = i8::from_be_bytes(reader.array()?);
        let run_bytes = usize::from(count.unsigned_abs()) + 1;
        match count {
            i8::MIN => {}
            0.. => bytes.extend(reader.bytes(run_bytes)?),
            _ => bytes.extend(reader.bytes(1)?.repeat(run_bytes)),
        }
    }
    Ok(bytes)
}
