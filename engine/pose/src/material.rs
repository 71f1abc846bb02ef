//! Materials, and the images that they use.

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use crate::document::{Document, finite, intern, item, known};
use crate::error::invalid;
use crate::limits::{Quota, within};
use crate::{Error, FILE_BYTES_MAX, IMAGES_MAX};

/// How a part's surface looks. The default is glTF's: white, lit, opaque and one-sided.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Material {
    /// The base colour and alpha: linear, from 0 to 1.
    pub color: Vec4,
    /// The light that it gives off: linear, and possibly above 1.
    pub emissive: Vec3,
    /// Its one texture, among [`Model::images`](crate::Model::images).
    pub image: Option<usize>,
    /// What that texture multiplies.
    pub image_use: ImageUse,
    /// What the texture does past its edges, across and down.
    pub wrap: [Wrap; 2],
    /// Whether the texture is magnified as sharp squares, rather than smoothly.
    pub nearest: bool,
    /// What alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether it ignores lights.
    pub unlit: bool,
    /// The share of light that passes through it, from 0 to 1.
    pub transmission: f32,
}

/// What a material's texture multiplies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageUse {
    /// The base colour and alpha.
    Color,
    /// The light that it gives off.
    Emissive,
    /// Both of those.
    Both,
}

/// What a texture does past an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrap {
    /// It starts again.
    Repeat,
    /// It goes back and forth.
    Mirror,
    /// Its last texel goes on.
    Clamp,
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

/// What a material's alpha means.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// Coverage, blended over what is behind.
    Blend,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            emissive: Vec3::ZERO,
            image: None,
            image_use: ImageUse::Color,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            transmission: 0.0,
        }
    }
}

/// Which texture coordinates a material reads, and how it moves them. Applied to the vertices at load.
#[derive(Default, PartialEq)]
pub(crate) struct Mapping {
    pub(crate) set: u32,
    pub(crate) transform: Affine2,
}

/// Reads a material. `images` lists the file's images that are in use, and gains this one's.
pub(crate) fn read(
    document: &Document,
    index: Index<json::Material>,
    images: &mut Vec<Index<json::Image>>,
    omissions: &mut Vec<String>,
) -> Result<(Material, Mapping), Error> {
    let source = item(&document.root.materials, index, "material")?;
    let extensions = source.extensions.as_ref();
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |e| e.emissive_strength.0);
    let transmission = extensions.and_then(|all| all.transmission.as_ref()).map_or(0.0, |e| e.transmission_factor.0);
    let color = source.pbr_metallic_roughness.base_color_factor.0;
    let emissive = source.emissive_factor.0.map(|channel| channel * strength);
    let cutoff = source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
    finite(&[&color[..], &emissive, &[cutoff, transmission]].concat(), "its material")?;
    let maps = [
        (source.normal_texture.is_some(), "its normal maps"),
        (source.occlusion_texture.is_some(), "its occlusion maps"),
        (source.pbr_metallic_roughness.metallic_roughness_texture.is_some(), "its metallic and roughness maps"),
    ];
    for (_, map) in maps.into_iter().filter(|(is_given, _)| *is_given) {
        intern(omissions, map.into());
    }
    let mut material = Material {
        color: Vec4::from(color).clamp(Vec4::ZERO, Vec4::ONE),
        emissive: Vec3::from(emissive).max(Vec3::ZERO),
        alpha: match known(&source.alpha_mode, "material's alphaMode")? {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask(cutoff),
            AlphaMode::Blend => Alpha::Blend,
        },
        double_sided: source.double_sided,
        unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        transmission: transmission.clamp(0.0, 1.0),
        ..Material::default()
    };
    let mut chosen = source.pbr_metallic_roughness.base_color_texture.as_ref();
    // By its extension, an unlit material gives off nothing.
    let glows = material.emissive != Vec3::ZERO && !material.unlit;
    if let Some(emissive) = source.emissive_texture.as_ref().filter(|_| glows) {
        let is_black = material.color.truncate() == Vec3::ZERO && material.alpha == Alpha::Opaque;
        match chosen {
            Some(base) if is_same_texture(document, base, emissive)? => material.image_use = ImageUse::Both,
            Some(_) if !is_black => {
                intern(omissions, format!("the emissive texture of material {index}, since a part has one texture"));
            }
            _ => {
                material.image_use = ImageUse::Emissive;
                chosen = Some(emissive);
            }
        }
    }
    if source.emissive_texture.is_some() && material.image_use == ImageUse::Color {
        // The factor alone would light the whole surface, where the texture lights a few spots.
        material.emissive = Vec3::ZERO;
    }
    let Some(info) = chosen else { return Ok((material, Mapping::default())) };
    let texture = item(&document.root.textures, info.index, "texture")?;
    if let Some(sampler) = texture.sampler {
        let sampler = item(&document.root.samplers, sampler, "sampler")?;
        let wraps = [known(&sampler.wrap_s, "sampler's wrapS")?, known(&sampler.wrap_t, "sampler's wrapT")?];
        material.wrap = wraps.map(Wrap::from);
        material.nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
    }
    // The schema's mark for a texture without a source.
    if texture.source.value() == u32::MAX as usize {
        intern(omissions, format!("texture {}, which has no PNG or JPEG image", info.index));
    } else {
        material.image = Some(intern(images, texture.source));
        within("images", images.len(), IMAGES_MAX)?;
    }
    Ok((material, mapping(info)))
}

/// Whether two references show the same image in the same place.
fn is_same_texture(document: &Document, a: &Info, b: &Info) -> Result<bool, Error> {
    let image = |info: &Info| item(&document.root.textures, info.index, "texture").map(|texture| texture.source);
    Ok(image(a)? == image(b)? && mapping(a) == mapping(b))
}

fn mapping(info: &Info) -> Mapping {
    let Some(moved) = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref()) else {
        return Mapping { set: info.tex_coord, transform: Affine2::IDENTITY };
    };
    let (sin, cos) = libm::sincosf(moved.rotation.0);
    let [x, y] = moved.scale.0;
    Mapping {
        set: moved.tex_coord.unwrap_or(info.tex_coord),
        transform: Affine2::from_cols(Vec2::new(cos, -sin) * x, Vec2::new(sin, cos) * y, moved.offset.0.into()),
    }
}

/// Copies out the files of the images in use.
pub(crate) fn read_images(document: &Document, used: &[Index<json::Image>]) -> Result<Vec<Vec<u8>>, Error> {
    let mut quota = Quota::new("bytes of images", FILE_BYTES_MAX);
    let read = |&index: &Index<json::Image>| {
        let view = item(&document.root.images, index, "image")?.buffer_view;
        let (bytes, _) = document.view(view.ok_or_else(|| invalid!("image {index} is outside the GLB"))?)?;
        media_type(bytes).ok_or_else(|| invalid!("image {index} is neither PNG nor JPEG"))?;
        quota.charge(bytes.len())?;
        Ok(bytes.to_vec())
    };
    used.iter().map(read).collect()
}

pub(crate) fn media_type(file: &[u8]) -> Option<&'static str> {
    match file {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        _ => None,
    }
}
