//! Gathers Godot's textures: files, parts of files, and those that it paints itself.

use std::path::Path;

use glam::{DVec2, UVec2};
use image::imageops;

use super::painted;
use super::texels::Texels;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::importers::godot::scene::FILE_KEY;
use crate::import::importers::godot::settings::import_option;
use crate::import::importers::godot::variant::Variants;
use crate::import::project::find_cache_id;
use crate::import::syntax::Element;
use crate::text::has_extension;

/// Gathers a texture resource, if there is one. If it cannot be used, that is noted and a soft glow stands in.
pub(super) fn gather(texture: &Element, context: &mut ImportContext<'_>) -> Option<Picture> {
    let texture = unwrapped(texture)?;
    let picture = match file_path(texture, context) {
        Some(path) => {
            let picture = context.picture(&path);
            Ok(Picture { size: (DVec2::from(picture.size) * import_scale(&path, context)).into(), ..picture })
        }
        None => texels(texture, context).and_then(|texels| texels.gather(context)),
    };
    texture.mark_all_read();
    Some(picture.unwrap_or_else(|cause| {
        context.notes.add(format!("its {:.60} is replaced by a glow: {cause}", texture.text));
        Picture::built_in("glow")
    }))
}

/// Gathers the texture of a 3D material, which shows the whole of an atlas whatever its region is.
pub(super) fn gather_3d(texture: &Element, context: &mut ImportContext<'_>) -> Option<Picture> {
    let picture = gather(if texture.text == "AtlasTexture" { texture.get("atlas") } else { texture }, context);
    texture.mark_all_read();
    picture
}

/// Returns the texture that gives the colours, or `None` if there is none.
fn unwrapped(texture: &Element) -> Option<&Element> {
    if texture.text == "CanvasTexture" {
        // Its other textures only answer to 2D lights.
        texture.mark_all_read();
        return unwrapped(texture.get("diffuse_texture"));
    }
    (!texture.text.is_empty()).then_some(texture)
}

/// Returns the path of a texture that is a whole file.
fn file_path(texture: &Element, context: &ImportContext<'_>) -> Option<String> {
    let file = texture.get(FILE_KEY);
    if file.exists() {
        return Some(file.text.clone());
    }
    context.path_of_id(find_cache_id(&texture.get("load_path").text)?)
}

/// Returns how many of Godot's pixels one of a file's makes.
fn import_scale(path: &str, context: &ImportContext<'_>) -> f64 {
    let is_drawing = has_extension(Path::new(path), &["svg"]);
    let scale = is_drawing.then(|| import_option(path, "svg/scale", context).own_number()).flatten();
    scale.filter(|&scale| scale > 0.0).unwrap_or(1.0)
}

/// Reads or paints a texture resource.
pub(super) fn texels(texture: &Element, context: &mut ImportContext<'_>) -> Result<Texels, String> {
    let texture = unwrapped(texture).ok_or("it has no texture")?;
    if let Some(path) = file_path(texture, context) {
        let image = context.files.texels_at(&path).map_err(|cause| format!("{path:?}: {cause}"))?;
        let size = UVec2::from(image.dimensions()).as_dvec2() * import_scale(&path, context);
        return Ok(Texels { name: path, image, size });
    }
    match texture.text.as_str() {
        "AtlasTexture" => region_of_atlas(texture, context),
        "GradientTexture1D" => Ok(painted::gradient_1d(texture)),
        "GradientTexture2D" => Ok(painted::gradient_2d(texture)),
        "CurveTexture" => Ok(painted::curve(texture)),
        "ImageTexture" => painted::embedded(texture.get("image/data")),
        "NoiseTexture2D" => {
            context.notes.add("its noise texture is replaced by another noise of about the same grain");
            Ok(painted::noise(texture))
        }
        "CompressedTexture2D" => Err("the file that it was imported from is not in the project".into()),
        _ => Err("it cannot be read".into()),
    }
}

fn region_of_atlas(texture: &Element, context: &mut ImportContext<'_>) -> Result<Texels, String> {
    let atlas = texels(texture.get("atlas"), context)?;
    let [x, y, width, height] = texture.numbers("region")[..] else { return Ok(atlas) };
    // A side of 0 stands for the atlas's own.
    let region_size = DVec2::new(width, height);
    let size = DVec2::select(region_size.cmpgt(DVec2::ZERO), region_size, atlas.size);
    let texels_a_pixel = UVec2::from(atlas.image.dimensions()).as_dvec2() / atlas.size;
    let [corner, extent] = [DVec2::new(x, y), size].map(|pixels| (pixels * texels_a_pixel).round().as_uvec2());
    let image = imageops::crop_imm(&atlas.image, corner.x, corner.y, extent.x, extent.y).to_image();
    if image.is_empty() {
        return Err("its region lies outside its atlas".into());
    }
    // A particle stretches the region over its margin too.
    let margin = match texture.numbers("margin")[..] {
        [_, _, width, height] => DVec2::new(width, height),
        _ => DVec2::ZERO,
    };
    Ok(Texels { name: atlas.name, image, size: size + margin })
}
