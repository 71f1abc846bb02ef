//! The targets for binary files: textures, models, packs and recordings; and for the texts that glyphs come of.

use std::ops::Range;

use emberline_effects::pack::Pack;
use emberline_fonts::{Font, lay_out};
use emberline_images::{GlyphOutline, GlyphPage};
use emberline_pose::{Model, Pose};
use emberline_recording::{Cursor, Recording};

use crate::samples;
use crate::scratch::save;

/// Decodes a texture file of any format.
pub(crate) fn texture(input: &[u8]) -> bool {
    emberline_images::decode(input, GlyphPage::SIDE_TEXELS).is_ok()
}

pub(crate) fn texture_seeds() -> Vec<Vec<u8>> {
    let triangle = vec![[8.0, 8.0].into(), [20.0, 8.0].into(), [8.0, 30.0].into()];
    let glyph = GlyphOutline { spread: 4.0, contours: vec![triangle] };
    let glyph_page = GlyphPage::encode(&vec![glyph; GlyphPage::GLYPHS as usize]);
    vec![samples::png([1; 4]), dds_seed(), ktx2_seed(), glyph_page]
}

/// Shapes a text, as a player's name is.
pub(crate) fn text(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let fonts: Vec<_> = Font::built_in().map(|(_, font)| &**font).collect();
    for glyph in lay_out(text, &fonts, 0.5) {
        assert!(glyph.corners.iter().all(|corner| corner.is_finite()));
    }
    true
}

pub(crate) fn text_seeds() -> Vec<Vec<u8>> {
    ["Zoë fi\n<b>Красный</b>", "a \u{202e}שלום\u{2069} سلام 12\r\n", "👩\u{200d}🚀e\u{301}\u{301}漢\t"]
        .map(Vec::from)
        .into()
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A DDS file of 4 by 8 texels in BC3, with two levels.
fn dds_seed() -> Vec<u8> {
    let size_and_levels = little_endian(&[124, 0x2_1007, 8, 4, 0, 0, 2]);
    let pixel_format = [&little_endian(&[32, 4])[..], b"DXT5", &[0; 20]].concat();
    let capabilities = little_endian(&[0x1000, 0, 0, 0, 0]);
    let three_blocks = [7; 48];
    [&b"DDS "[..], &size_and_levels, &[0; 44], &pixel_format, &capabilities, &three_blocks].concat()
}

/// A KTX2 file of 8 by 4 texels in BC7, with one level.
fn ktx2_seed() -> Vec<u8> {
    let format_and_size = little_endian(&[145, 1, 8, 4, 0, 0, 1, 1, 0]);
    let section_index = little_endian(&[104, 4, 0, 0, 0, 0, 0, 0]);
    let level_index = little_endian(&[108, 0, 32, 0, 32, 0]);
    let empty_descriptor = little_endian(&[4]);
    let two_blocks = [7; 32];
    let magic = b"\xabKTX 20\xbb\r\n\x1a\n";
    [&magic[..], &format_and_size, &section_index, &level_index, &empty_descriptor, &two_blocks].concat()
}

/// Packs a glTF file, and then loads it as a GLB and poses its first clips.
pub(crate) fn model(input: &[u8]) -> bool {
    _ = emberline_pose::pack(input, |_| Ok(vec![0; 64]));
    let Ok(model) = Model::from_glb(input) else { return false };
    for clip in 0..model.clips.len().min(4) {
        model.pose(Some((clip, 0.3)), &mut Pose::default());
    }
    true
}

pub(crate) fn model_seeds() -> Vec<Vec<u8>> {
    emberline_starter_models::NAMES.iter().filter_map(|name| emberline_starter_models::glb(name)).collect()
}

// These are the places of the fields that checksums involve: first in a pack's header, and then in an index entry.
const HEADER_BYTES: usize = 64;
const INDEX_OFFSET: Range<usize> = 16..24;
const INDEX_CRC: Range<usize> = 56..60;
const HEADER_CRC: Range<usize> = 60..64;
const ENTRY_BYTES: usize = 24;
const ENTRY_OFFSET: Range<usize> = 8..16;
const ENTRY_LENGTH: Range<usize> = 16..20;
const ENTRY_CRC: Range<usize> = 20..24;
/// The bits of an entry's length field that hold the length. The top one is a flag.
const ENTRY_LENGTH_MASK: usize = 0x7fff_ffff;

fn read_little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// Makes a mutated pack's checksums right again, since otherwise nothing behind them would be reached.
fn repair_checksums(file: &mut [u8]) {
    let Some(index_offset) = file.get(INDEX_OFFSET).map(read_little_endian) else { return };
    if index_offset < HEADER_BYTES {
        return;
    }
    let Some((body, index)) = file.split_at_mut_checked(index_offset) else { return };

    let (entries, _) = index.as_chunks_mut::<ENTRY_BYTES>();
    for entry in entries {
        let offset = read_little_endian(&entry[ENTRY_OFFSET]);
        let length = read_little_endian(&entry[ENTRY_LENGTH]) & ENTRY_LENGTH_MASK;
        let content = body.get(offset..).and_then(|rest| rest.get(..length)).unwrap_or_default();
        let entry_crc = crc32fast::hash(&[&entry[..ENTRY_CRC.start], content].concat());
        entry[ENTRY_CRC].copy_from_slice(&entry_crc.to_le_bytes());
    }
    body[INDEX_CRC].copy_from_slice(&crc32fast::hash(index).to_le_bytes());
    let header_crc = crc32fast::hash(&body[..HEADER_CRC.start]);
    body[HEADER_CRC].copy_from_slice(&header_crc.to_le_bytes());
}

/// Opens a pack, reads its first effects, and verifies it.
pub(crate) fn pack(input: &[u8]) -> bool {
    let mut file = input.to_vec();
    repair_checksums(&mut file);
    let Ok(pack) = Pack::open(&save("x.emberpack", &file)) else { return false };
    for name in pack.names().unwrap_or_default().iter().take(8) {
        _ = pack.effect(name);
    }
    pack.verify().is_ok()
}

pub(crate) fn pack_seeds() -> Vec<Vec<u8>> {
    vec![include_bytes!("../../../engine/effects/tests/format-1.emberpack").into()]
}

/// Opens a recording, reads its first assets and ticks, and seeks to its end. It counts as accepted if a tick plays.
pub(crate) fn recording(input: &[u8]) -> bool {
    let Ok(recording) = Recording::open(&save("x.mcap", input)) else { return false };
    for (hash, _) in recording.assets().take(8) {
        _ = recording.asset(hash);
    }

    let mut cursor = Cursor::default();
    let mut ticks_played = 0;
    while ticks_played < 20 && matches!(cursor.advance(&recording), Ok(Some(_))) {
        ticks_played += 1;
    }
    if let Ok((_, last_tick)) = recording.span() {
        _ = cursor.seek(&recording, last_tick);
    }
    ticks_played > 0
}

pub(crate) fn recording_seeds() -> Vec<Vec<u8>> {
    vec![include_bytes!("../../../engine/recording/tests/kept/version-1.mcap").into()]
}
