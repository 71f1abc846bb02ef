//! Gathers textures as Unity would import them.

mod alpha;
mod built_in;
mod sprites;

use image::{RgbaImage, imageops};

use self::alpha::AlphaSource;
pub(super) use self::built_in::{DEFAULT_PARTICLE, DEFAULT_PARTICLE_SYSTEM};
pub(super) use self::sprites::pack_sprites;
use super::meta;
use super::reference::Reference;
use crate::format::{Filter, Wrap};
use crate::import::context::ImportContext;
use crate::import::syntax::Element;
use crate::import::texture::make_black_clear;

// The values of `textureShape` that cut a sheet into slices.
const ARRAY_SHAPE: i32 = 4;
const VOLUME_SHAPE: i32 = 8;
/// The most columns, and the most rows, of such a sheet.
const SLICES_ACROSS_MAX: i32 = 16;

/// A texture that has been gathered.
#[derive(Clone)]
pub(super) struct Texture {
    pub(super) name: String,
    pub(super) filter: Filter,
    pub(super) wrap: Wrap,
    /// The columns and rows of a sheet that Unity cuts into an array or a volume.
    pub(super) slices: Option<[u32; 2]>,
    /// Whether an outline was asked for, and the texture has none to give.
    pub(super) lacks_outline: bool,
}

/// What is done to a texture besides what its own settings ask for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Treatment {
    /// Whether a picture on black that has no alpha takes its brightness as alpha.
    pub(super) needs_outline: bool,
    /// Whether it is turned a quarter anticlockwise, for a trail. Unity lays a texture's left at the particle, and a strip
    /// of the format its bottom.
    pub(super) is_turned: bool,
}

/// Gathers the texture that a reference names.
pub(super) fn gather(
    reference: &Reference,
    treatment: Treatment,
    context: &mut ImportContext<'_>,
) -> Result<Texture, String> {
    if reference.is_built_in() {
        // Each of these has an outline, and looks the same when turned.
        let (name, texels) = built_in::paint(reference.file_id)?;
        let name = context.files.add_texels(name, &texels)?.name;
        return Ok(Texture { name, filter: Filter::Linear, wrap: Wrap::Clamp, slices: None, lacks_outline: false });
    }
    let path = reference.path(context)?;
    let settings = meta::import_settings(&path, context);
    let mut lacks_outline = false;
    let picture = if treatment == Treatment::default() && AlphaSource::of(&settings) == AlphaSource::File {
        context.files.picture_at(&path)
    } else {
        let mut texels = imported_texels(&path, &settings, context)?;
        if treatment.needs_outline && alpha::is_opaque(&texels) {
            lacks_outline = !alpha::is_on_black(&texels);
            if !lacks_outline {
                make_black_clear(&mut texels);
            }
        }
        if treatment.is_turned {
            texels = imageops::rotate270(&texels);
        }
        context.files.add_texels(&path, &texels)
    };
    Ok(Texture {
        name: picture.map_err(|cause| format!("{path}: {cause}"))?.name,
        filter: filter_of(&settings),
        wrap: wrap_of(&settings),
        slices: slices_of(&settings),
        lacks_outline,
    })
}

/// Returns a file's texels, with the alpha that its settings ask for.
fn imported_texels(path: &str, settings: &Element, context: &ImportContext<'_>) -> Result<RgbaImage, String> {
    let mut texels = context.files.texels_at(path).map_err(|cause| format!("{path}: {cause}"))?;
    AlphaSource::of(settings).apply(&mut texels);
    Ok(texels)
}

fn filter_of(settings: &Element) -> Filter {
    if settings.choice("textureSettings/filterMode", 1) == 0 { Filter::Nearest } else { Filter::Linear }
}

fn wrap_of(settings: &Element) -> Wrap {
    let sampling = settings.get("textureSettings");
    match sampling.choice("wrapU", sampling.choice("wrapMode", 0)) {
        1 => Wrap::Clamp,
        2 | 3 => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

fn slices_of(settings: &Element) -> Option<[u32; 2]> {
    let is_sliced = matches!(settings.choice("textureShape", 1), ARRAY_SHAPE | VOLUME_SHAPE);
    let count = |key| settings.choice(key, 1).clamp(1, SLICES_ACROSS_MAX) as u32;
    is_sliced.then(|| ["flipbookColumns", "flipbookRows"].map(count))
}
