//! Packs the sprites of a Texture Sheet Animation module into the cells of one texture.

use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::{built_in, filter_of, imported_texels};
use crate::format::Filter;
use crate::import::context::ImportContext;
use crate::import::importers::unity::meta;
use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::Element;

/// The most sprites of one system.
const SPRITES_MAX: usize = 256;
/// The longest side of the packed texture. Sprites that need more are shrunk.
const SHEET_SIDE_PIXELS_MAX: u32 = 2048;
/// The `spriteMode` of a texture that is cut into several sprites.
const MULTIPLE: i32 = 2;
/// Where a `.meta` file gives no ids, the first sprite has this one, and each next is 2 higher.
const FIRST_SPRITE_ID: i64 = 21_300_000;

/// A gathered texture whose cells are sprites.
pub(crate) struct SpriteSheet {
    pub(crate) name: String,
    pub(crate) grid: [u32; 2],
    pub(crate) filter: Filter,
}

/// A texture that sprites are cut from.
struct Atlas {
    guid: Option<String>,
    texels: RgbaImage,
    settings: Element,
}

/// A sprite's texels, and how much they have been shrunk to fit a cell.
struct Cut {
    texels: RgbaImage,
    /// The longer side before any shrinking.
    side_pixels: u32,
}

/// Packs sprites in their order, each in the middle of a square cell that fits the largest. An empty place stays clear.
pub(crate) fn pack_sprites(
    sprites: &[Option<Reference>],
    context: &mut ImportContext<'_>,
) -> Result<SpriteSheet, String> {
    if sprites.len() > SPRITES_MAX {
        return Err(format!("there are {}, and the limit is {SPRITES_MAX}", sprites.len()));
    }
    let count = sprites.len().max(1) as u32;
    let columns = (count - 1).isqrt() + 1;
    let grid = [columns, count.div_ceil(columns)];
    let cell_pixels_max = SHEET_SIDE_PIXELS_MAX / columns;

    // Only the latest atlas is kept, since a module's sprites nearly always share one.
    let mut latest: Option<Atlas> = None;
    let mut cuts = Vec::new();
    for (index, sprite) in (0..).zip(sprites) {
        let Some(sprite) = sprite else {
            continue;
        };
        let atlas = match latest.take() {
            Some(atlas) if atlas.guid == sprite.guid && !sprite.is_built_in() => atlas,
            _ => Atlas::read(sprite, context)?,
        };
        cuts.push((index, atlas.cut(sprite.file_id, cell_pixels_max)?));
        latest = Some(atlas);
    }

    let largest_pixels = cuts.iter().map(|(_, cut)| cut.side_pixels).max().unwrap_or(1);
    let cell_pixels = largest_pixels.min(cell_pixels_max);
    let mut sheet = RgbaImage::new(grid[0] * cell_pixels, grid[1] * cell_pixels);
    for (index, cut) in cuts {
        let texels = shrunk(cut.texels, cut.side_pixels * cell_pixels / largest_pixels);
        let left = index % columns * cell_pixels + (cell_pixels - texels.width()) / 2;
        let top = index / columns * cell_pixels + (cell_pixels - texels.height()) / 2;
        imageops::replace(&mut sheet, &texels, left.into(), top.into());
    }
    let filter = latest.map_or(Filter::Linear, |atlas| filter_of(&atlas.settings));
    Ok(SpriteSheet { name: context.files.add_texels("sprites", &sheet)?.name, grid, filter })
}

/// Shrinks a picture, if need be, so that its longer side is at most `side_pixels`.
fn shrunk(texels: RgbaImage, side_pixels: u32) -> RgbaImage {
    let longer = texels.width().max(texels.height());
    if longer <= side_pixels {
        return texels;
    }
    let [width, height] = [texels.width(), texels.height()].map(|side| (side * side_pixels / longer).max(1));
    imageops::resize(&texels, width, height, FilterType::Triangle)
}

impl Atlas {
    fn read(sprite: &Reference, context: &ImportContext<'_>) -> Result<Self, String> {
        let guid = sprite.guid.clone();
        if sprite.is_built_in() {
            let (_, texels) = built_in::paint(sprite.file_id)?;
            return Ok(Self { guid, texels, settings: Element::leaf("", "") });
        }
        let path = sprite.path(context)?;
        let settings = meta::import_settings(&path, context);
        Ok(Self { guid, texels: imported_texels(&path, &settings, context)?, settings })
    }

    fn cut(&self, sprite_id: i64, side_pixels_max: u32) -> Result<Cut, String> {
        let texels = if self.settings.choice("spriteMode", 1) == MULTIPLE {
            let sprite = self.find(sprite_id).ok_or_else(|| format!("their texture has no sprite {sprite_id}"))?;
            let [x, y, width, height] =
                ["x", "y", "width", "height"].map(|key| sprite.get("rect").number(key, 0.0).round() as u32);
            // Unity counts rows from the bottom.
            let top = self.texels.height().saturating_sub(y.saturating_add(height));
            imageops::crop_imm(&self.texels, x, top, width, height).to_image()
        } else {
            self.texels.clone()
        };
        if texels.is_empty() {
            return Err(format!("the sprite {sprite_id} lies outside its texture"));
        }
        let side_pixels = texels.width().max(texels.height());
        Ok(Cut { texels: shrunk(texels, side_pixels_max), side_pixels })
    }

    /// Returns a sprite's settings, which hold its id in later versions, and only its name in earlier ones.
    fn find(&self, sprite_id: i64) -> Option<&Element> {
        let sprites = &self.settings.get("spriteSheet/sprites").children;
        let has = |key: &str, text: &str| sprites.iter().find(|sprite| sprite.get(key).text == text);
        let by_name = || has("name", meta::names_by_id(&self.settings).get(&sprite_id)?);
        let by_place = || sprites.get(usize::try_from(sprite_id.checked_sub(FIRST_SPRITE_ID)? / 2).ok()?);
        has("internalID", &sprite_id.to_string()).or_else(by_name).or_else(by_place)
    }
}
