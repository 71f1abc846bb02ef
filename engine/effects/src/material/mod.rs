//! Turns a file's material into the graph that viewers draw.
//!
//! # How it works
//! The short keys are only a way to write formulas. `short_keys` spells them out under names that start with an underscore,
//! which no file can use, and ends with one called `base`. The file's own formulas join those, and all are built together:
//!
//! ```text
//! material.emissive = 3        _texel = sample(own, uv)
//!                              _tinted = _texel * color
//!                              base = vec(_tinted.rgb * light * 3, _tinted.a)
//! ```

mod short_keys;
mod spelling;

use emberline_material::{Builder, FormulaError, Function, Graph, GraphError};
use emberline_proto::AssetHash;
use emberline_proto::v1::{self, graph_texture};

use self::short_keys::{OWN_TEXTURE, Spelt};
pub(crate) use self::spelling::numbers;
use crate::error::Fault;
use crate::format::{Blend, Draw, Filter, Material, Paint, Sampler, Wrap};

/// What a material needs to know of its drawable.
#[derive(Clone, Copy, Debug)]
pub struct Drawable {
    blend: Blend,
    /// The metres that the distort blend shifts by.
    distortion: f32,
    /// What its own texture shows past its edges.
    wrap: Wrap,
    /// The columns and rows of cells in its own texture.
    grid: [u32; 2],
}

impl Drawable {
    /// Describes an emitter's particles, whose texture has this grid of cells.
    pub fn of_particles(draw: &Draw, grid: [u32; 2]) -> Self {
        Self { blend: draw.blend, distortion: draw.distortion, wrap: draw.wrap(), grid }
    }

    /// Describes a drawable of another family, given what its family decides.
    pub fn of_paint(paint: &Paint, blend: Blend, repeats: bool) -> Self {
        Self { blend, distortion: paint.distortion, wrap: paint.material.own_wrap(repeats), grid: [1, 1] }
    }
}

/// Builds and checks a material's graph, or returns `None` if it is plain. A fault's path starts within the material's table.
pub(crate) fn graph(
    material: &Material,
    drawable: Drawable,
    hash_of: impl Fn(&str) -> AssetHash,
) -> Result<Option<v1::Graph>, Fault> {
    if material.is_plain() {
        return Ok(None);
    }
    let Spelt { mut definitions, textures, keep, offset, glows } = short_keys::spell(material, drawable);
    definitions.extend(material.nodes.clone());
    let texture_names = || textures.keys().map(String::as_str).chain([OWN_TEXTURE]).collect();

    // A node that nothing uses is left out of the graph, but a mistake in it is still a mistake.
    let mut scratch = Builder::new(&definitions, texture_names());
    for name in material.nodes.keys() {
        scratch.add(name).map_err(|error| locate(error, "nodes"))?;
    }

    let mut builder = Builder::new(&definitions, texture_names());
    let mut add = |key: &str, formula: &str| builder.add(formula).map_err(|error| locate(error, key));
    let color = add("color", material.color.as_deref().unwrap_or("base"))?;
    let keep = keep.map(|formula| add("keep", &formula)).transpose()?;
    let offset = offset.map(|formula| add("offset", &formula)).transpose()?;
    let (nodes, sampled) = builder.finish();
    if drawable.blend != Blend::Distort && nodes.iter().any(|node| node.operation == Function::Behind.name()) {
        return Err(Fault { path: "color".into(), cause: "behind() needs blend = \"distort\"".into() });
    }

    let texture = |name: &&str| match textures.get(*name) {
        Some(texture) => {
            v1::GraphTexture { asset: hash_of(&texture.file).to_bytes(), ..reading(texture.sampler, Wrap::Repeat) }
        }
        None => reading(material.sampler, drawable.wrap),
    };
    // Only light that is added, or that covers, can be brighter than white.
    let can_glow = matches!(drawable.blend, Blend::Add | Blend::Alpha | Blend::Opaque | Blend::AlphaKey);
    let graph = v1::Graph {
        nodes,
        textures: sampled.iter().map(texture).collect(),
        color,
        keep,
        offset,
        glows: glows && can_glow,
    };
    Graph::new(&graph).map_err(|error| Fault { path: key_at_fault(&error).into(), cause: error.to_string() })?;
    Ok(Some(graph))
}

/// Returns the key that a whole graph's fault is in, or nothing if it is in no one key.
fn key_at_fault(error: &GraphError) -> &'static str {
    match error {
        GraphError::BadOutput { output, .. } => output,
        GraphError::PerPixelInOffset(_) => "offset",
        _ => "",
    }
}

/// Points at the node that is at fault, or else at `key`.
fn locate(error: FormulaError, key: &str) -> Fault {
    let path = match error.definition {
        Some(name) if name.starts_with('_') || name == "base" => String::new(),
        Some(name) => format!("nodes.{name}"),
        None => key.into(),
    };
    Fault { path, cause: error.cause }
}

/// Returns how a graph reads a texture, with no asset.
fn reading(sampler: Sampler, default_wrap: Wrap) -> v1::GraphTexture {
    let wrap = match sampler.wrap.unwrap_or(default_wrap) {
        Wrap::Repeat => graph_texture::Wrap::Unspecified,
        Wrap::Clamp => graph_texture::Wrap::Clamp,
        Wrap::Mirror => graph_texture::Wrap::Mirror,
    };
    v1::GraphTexture {
        wrap_across: wrap.into(),
        wrap_down: wrap.into(),
        nearest: sampler.filter == Filter::Nearest,
        no_mipmaps: !sampler.mipmaps,
        ..v1::GraphTexture::default()
    }
}
