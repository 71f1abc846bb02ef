//! Reading materials.
//!
//! # How it works
//!
//! A part has one texture, so a material that has two must do without one:
//!
//! | base colour texture | emissive texture | the part's texture multiplies |
//! | --- | --- | --- |
//! | any, or none | none, or the surface gives off no light | the colour |
//! | none | one | the light that is given off |
//! | one | the same image in the same place | both |
//! | one, on an opaque black surface | another | the light that is given off |
//! | one | another | the colour; the other is named among the omissions |

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::checks::{check_finite, checked_enum, look_up};
use super::document::Document;
use super::images::UsedImages;
use super::omissions::Omissions;
use crate::error::Error;
use crate::model::{Alpha, ImageUse, Material, Wrap};

/// The cutoff that glTF gives a masked material that sets none.
const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;
/// The index that the `gltf` crate's schema gives the image of a texture that has none.
const NO_IMAGE: usize = u32::MAX as usize;

/// Which texture coordinates a material reads, and how it moves them. This is applied to the vertices at load.
#[derive(Default, PartialEq)]
pub(super) struct UvMapping {
    /// The number of the set of coordinates, such as 1 for `TEXCOORD_1`.
    pub(super) set: u32,
    /// The transform that `KHR_texture_transform` gives them.
    pub(super) transform: Affine2,
}

/// A material, and what it asks of the vertices that use it.
#[derive(Default)]
pub(super) struct MappedMaterial {
    /// The material that the part keeps.
    pub(super) material: Material,
    /// The mapping of its one texture.
    pub(super) uv_mapping: UvMapping,
}

/// Reads a material, and adds its image to those in use.
pub(super) fn read_material(
    document: &Document,
    index: Index<json::Material>,
    used_images: &mut UsedImages,
    omissions: &mut Omissions,
) -> Result<MappedMaterial, Error> {
    let source = look_up(&document.root.materials, index, "material")?;
    let mut material = read_factors(source)?;
    note_unused_maps(source, omissions);

    material.image_use = choose_image_use(document, index, source, &material, omissions)?;
    if source.emissive_texture.is_some() && material.image_use == ImageUse::Color {
        // The factor alone would light the whole surface, where the texture lights a few spots.
        material.emissive = Vec3::ZERO;
    }
    let texture_info = match material.image_use {
        ImageUse::Color | ImageUse::Both => &source.pbr_metallic_roughness.base_color_texture,
        ImageUse::Emissive => &source.emissive_texture,
    };
    let Some(info) = texture_info else {
        return Ok(MappedMaterial { material, uv_mapping: UvMapping::default() });
    };

    let texture = look_up(&document.root.textures, info.index, "texture")?;
    if let Some(sampler) = texture.sampler {
        let sampler = look_up(&document.root.samplers, sampler, "sampler")?;
        let across = checked_enum(&sampler.wrap_s, "sampler's wrapS")?;
        let down = checked_enum(&sampler.wrap_t, "sampler's wrapT")?;
        material.wrap = [across.into(), down.into()];
        material.nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
    }
    if texture.source.value() == NO_IMAGE {
        omissions.add_once(format!("texture {}, which has no PNG or JPEG image", info.index));
    } else {
        material.image = Some(used_images.add(texture.source)?);
    }
    Ok(MappedMaterial { material, uv_mapping: uv_mapping(info) })
}

/// Reads all of a material but its texture.
fn read_factors(source: &json::Material) -> Result<Material, Error> {
    let extensions = source.extensions.as_ref();
    let strength_extension = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
    let strength = strength_extension.map_or(1.0, |extension| extension.emissive_strength.0);
    let transmission_extension = extensions.and_then(|extensions| extensions.transmission.as_ref());
    let transmission = transmission_extension.map_or(0.0, |extension| extension.transmission_factor.0);
    let color = source.pbr_metallic_roughness.base_color_factor.0;
    let emissive = source.emissive_factor.0.map(|channel| channel * strength);
    let cutoff = source.alpha_cutoff.map_or(DEFAULT_ALPHA_CUTOFF, |cutoff| cutoff.0);
    for numbers in [&color[..], &emissive, &[cutoff, transmission]] {
        check_finite(numbers, "its material")?;
    }

    let alpha = match checked_enum(&source.alpha_mode, "material's alphaMode")? {
        AlphaMode::Opaque => Alpha::Opaque,
        AlphaMode::Mask => Alpha::Mask(cutoff),
        AlphaMode::Blend => Alpha::Blend,
    };
    Ok(Material {
        color: Vec4::from(color).clamp(Vec4::ZERO, Vec4::ONE),
        emissive: Vec3::from(emissive).max(Vec3::ZERO),
        alpha,
        double_sided: source.double_sided,
        unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
        transmission: transmission.clamp(0.0, 1.0),
        ..Material::default()
    })
}

fn note_unused_maps(source: &json::Material, omissions: &mut Omissions) {
    if source.normal_texture.is_some() {
        omissions.add_once("its normal maps");
    }
    if source.occlusion_texture.is_some() {
        omissions.add_once("its occlusion maps");
    }
    if source.pbr_metallic_roughness.metallic_roughness_texture.is_some() {
        omissions.add_once("its metallic and roughness maps");
    }
}

/// Decides what a material's one texture multiplies. `pack::unused_images` must keep whichever image this may choose.
fn choose_image_use(
    document: &Document,
    index: Index<json::Material>,
    source: &json::Material,
    factors: &Material,
    omissions: &mut Omissions,
) -> Result<ImageUse, Error> {
    // By its extension, an unlit material gives off nothing.
    let glows = factors.emissive != Vec3::ZERO && !factors.unlit;
    let Some(emissive_texture) = source.emissive_texture.as_ref().filter(|_| glows) else {
        return Ok(ImageUse::Color);
    };
    let Some(base_texture) = &source.pbr_metallic_roughness.base_color_texture else {
        return Ok(ImageUse::Emissive);
    };
    if is_same_texture(document, base_texture, emissive_texture)? {
        return Ok(ImageUse::Both);
    }
    // No texture can change an opaque black.
    let is_opaque_black = factors.color.truncate() == Vec3::ZERO && factors.alpha == Alpha::Opaque;
    if is_opaque_black {
        return Ok(ImageUse::Emissive);
    }
    omissions.add_once(format!("the emissive texture of material {index}, since a part has one texture"));
    Ok(ImageUse::Color)
}

/// Whether two references show the same image in the same place.
fn is_same_texture(document: &Document, first: &Info, second: &Info) -> Result<bool, Error> {
    let first_image = look_up(&document.root.textures, first.index, "texture")?.source;
    let second_image = look_up(&document.root.textures, second.index, "texture")?.source;
    Ok(first_image == second_image && uv_mapping(first) == uv_mapping(second))
}

fn uv_mapping(info: &Info) -> UvMapping {
    let Some(extension) = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) else {
        return UvMapping { set: info.tex_coord, transform: Affine2::IDENTITY };
    };
    // The extension scales, then rotates, and then offsets.
    let (sin, cos) = libm::sincosf(extension.rotation.0);
    let [u_scale, v_scale] = extension.scale.0;
    let u_axis = Vec2::new(cos, -sin) * u_scale;
    let v_axis = Vec2::new(sin, cos) * v_scale;
    UvMapping {
        set: extension.tex_coord.unwrap_or(info.tex_coord),
        transform: Affine2::from_cols(u_axis, v_axis, extension.offset.0.into()),
    }
}

impl From<WrappingMode> for Wrap {
    fn from(mode: WrappingMode) -> Self {
        match mode {
            WrappingMode::Repeat => Self::Repeat,
            WrappingMode::MirroredRepeat => Self::Mirror,
            WrappingMode::ClampToEdge => Self::Clamp,
        }
    }
}
