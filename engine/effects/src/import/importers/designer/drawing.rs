//! A Particle Designer emitter's blend and texture.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::{GzDecoder, ZlibDecoder};

use super::settings::Settings;
use crate::format::{Animation, Axes, Blend, Draw, Facing, Order};
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::notes::Notes;
use crate::import::syntax::{Element, inflate};

// OpenGL's blend factors.
const ZERO: i32 = 0;
const ONE: i32 = 1;
const SOURCE_COLOR: i32 = 768;
const ONE_MINUS_SOURCE_COLOR: i32 = 769;
const SOURCE_ALPHA: i32 = 770;
const ONE_MINUS_SOURCE_ALPHA: i32 = 771;
const DESTINATION_ALPHA: i32 = 772;
const DESTINATION_COLOR: i32 = 774;

/// A particle whose mean alpha never passes this covers next to nothing.
const CLEAR_ALPHA_MAX: f64 = 0.1;

// The first bytes of the two kinds of compressed data.
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const ZLIB_MAGIC: &[u8] = &[0x78];

pub(super) fn draw(settings: &Settings, animation: &Animation, context: &mut ImportContext<'_>) -> Draw {
    let blend = blend(settings, &mut context.notes);
    let rotates = animation.rotation != Axes::default();
    Draw {
        texture: picture(&settings.keys, context).name,
        head: if rotates { Facing::Roll } else { Facing::Camera },
        blend,
        unlit: true,
        // A flat effect has no depth to sort by.
        order: (blend == Blend::Alpha).then_some(Order::OldestFirst),
        ..Draw::default()
    }
}

/// Returns the source and the destination factor.
fn blend_factors(settings: &Settings) -> [i32; 2] {
    ["blendFuncSource", "blendFuncDestination"].map(|key| settings.number(key) as i32)
}

/// Returns whether the particles are light that is added at full strength, whatever their alpha.
///
/// With a source factor of one, alpha does not dim a particle: it only says how much of what is behind is covered.
/// So one that is clear all through its life only adds light.
pub(super) fn is_pure_light(settings: &Settings) -> bool {
    let is_clear = ["startColorAlpha", "finishColorAlpha"].iter().all(|key| settings.number(key) <= CLEAR_ALPHA_MAX);
    is_clear && matches!(blend_factors(settings), [ONE, ONE | ONE_MINUS_SOURCE_ALPHA])
}

fn blend(settings: &Settings, notes: &mut Notes) -> Blend {
    if is_pure_light(settings) {
        notes.add("its alpha is about 0 and its source blend factor is 1, so it is drawn as an additive glow");
        return Blend::Add;
    }
    match blend_factors(settings) {
        [ONE | SOURCE_ALPHA, ONE] => Blend::Add,
        [ONE | SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA] => Blend::Alpha,
        [DESTINATION_COLOR, ZERO | ONE_MINUS_SOURCE_ALPHA] | [ZERO, SOURCE_COLOR] => Blend::Multiply,
        [DESTINATION_COLOR, SOURCE_COLOR] => Blend::Mod2x,
        [ZERO, ONE_MINUS_SOURCE_COLOR] => Blend::Subtract,
        [source, destination @ (ONE | ONE_MINUS_SOURCE_COLOR | DESTINATION_ALPHA)] => {
            notes.add(format!("the blend factors {source} and {destination} are drawn as add"));
            Blend::Add
        }
        [source, destination] => {
            notes.add(format!("the blend factors {source} and {destination} are drawn as alpha"));
            Blend::Alpha
        }
    }
}

/// Gathers the texture's file or, if there is none, the copy of it that is embedded in the effect.
fn picture(keys: &Element, context: &mut ImportContext<'_>) -> Picture {
    let path = &keys.get("textureFileName").text;
    let embedded = keys.get("textureImageData").text.replace(char::is_whitespace, "");
    if embedded.is_empty() || context.files.read_original(path).is_ok() {
        return context.picture(path);
    }
    let picture = decode_embedded(&embedded).and_then(|file| context.files.add_picture(path, file));
    picture.unwrap_or_else(|cause| {
        context.notes.add(format!("the embedded texture is replaced by a glow: {cause}"));
        Picture::built_in("glow")
    })
}

/// Decodes a texture file from base 64, and inflates it if it is compressed.
fn decode_embedded(text: &str) -> Result<Vec<u8>, String> {
    let unpadded = text.trim_end_matches('=');
    let bytes = STANDARD_NO_PAD.decode(unpadded).map_err(|error| format!("it is no base 64: {error}"))?;
    if bytes.starts_with(GZIP_MAGIC) {
        inflate(GzDecoder::new(bytes.as_slice()))
    } else if bytes.starts_with(ZLIB_MAGIC) {
        inflate(ZlibDecoder::new(bytes.as_slice()))
    } else {
        Ok(bytes)
    }
}
