//! Checks a game's own batch against the lane's rules, before it can replace the one that is showing.

use std::ops::RangeInclusive;
use std::sync::Arc;

use emberline_codec::Look;
use emberline_effects::Library;
use emberline_lane::Rule;
use emberline_proto::limits;
use emberline_proto::v1::{self, batch::Topology, material, refusal::Reason, vertices::Form};

use super::lookup::{find_or_admit_owner, find_playing_if_any};
use super::placement::{place, position_of_owner};
use crate::drawables::{Batch, batch_step};
use crate::input::checks::{self, LOCAL_METRES_MAX};
use crate::input::{Checked, Refused, Sender, refuse};
use crate::scene::BatchGeometry;
use crate::stage::Stage;

/// The texture may repeat this many times either way.
const UV_MAX: f32 = 1024.0;
/// The step of a texture coordinate.
const UV_STEP: f32 = 1.0 / 8192.0;
/// The texture coordinates of a quad that gives none: the whole texture, in perimeter order from its top left.
const QUAD_UVS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
/// The texture coordinates of a triangle's vertex that gives none.
const TEXTURE_MIDDLE: [f32; 2] = [0.5, 0.5];
const WHITE: [f32; 4] = [1.0; 4];

/// Replaces an instance's batch. A free id gets a new bare owner.
pub(super) fn replace(stage: &mut Stage, sender: &Sender, event: &v1::Batch) -> Checked {
    let family = checks::name("family", if event.family.is_empty() { "batch" } else { &event.family })?;
    if let Err(BrokenRule { rule, cause }) = check_rules(event) {
        stage.visuals.drawables.violations().record(rule, &family, stage.clock.current_tick());
        return refuse(Reason::MalformedBatch, format!("batch {} of {family:?} trips {rule}: {cause}", event.id));
    }
    // `place` checks this again, but only once a new owner has been admitted.
    checks::optional_position(event.position)?;
    let known = find_playing_if_any(stage, sender, event.id)?;
    let scale = known.map_or(1.0, |index| stage.scene.instances[index].scale);
    let look = checked_look(&stage.library, event, family, scale)?;

    let index = find_or_admit_owner(stage, sender, event.id, None, event.layer)?;
    let instance = &mut stage.scene.instances[index];
    place(instance, position_of_owner(event.position, known.is_none()), None)?;
    let extras = instance.extras_mut();
    extras.new_batch = Some(BatchGeometry { look, vertices: vertices_of(event) });
    if !extras.has_batch {
        extras.has_batch = true;
        stage.visuals.drawables.add(index, instance, Batch::default());
    }
    Ok(())
}

/// One of the lane's rules that a batch breaks, and how.
struct BrokenRule {
    rule: Rule,
    cause: String,
}

fn check_rules(event: &v1::Batch) -> Result<(), BrokenRule> {
    let v1::Batch { positions, uvs, colors, .. } = event;
    let count = positions.len() / 3;
    let limit = limits::SOURCE_ROWS_MAX;
    if count > limit {
        let cause = format!("it has {count} vertices; the limit is {limit}");
        return Err(BrokenRule { rule: Rule::VertexLimit, cause });
    }

    let partial = |cause| Err(BrokenRule { rule: Rule::PartialPrimitive, cause });
    let is_quads = event.topology() == Topology::Quads;
    let corners_per_primitive = if is_quads { 4 } else { 3 };
    if !positions.len().is_multiple_of(3 * corners_per_primitive) {
        let primitives = if is_quads { "quads" } else { "triangles" };
        return partial(format!("{} corners are not whole {primitives}", positions.len() as f64 / 3.0));
    }
    if ![0, 2 * count].contains(&uvs.len()) {
        return partial(format!("{} numbers of uvs do not fit {count} vertices", uvs.len()));
    }
    // There may be no colour, one for the whole batch, or one for each vertex.
    if ![0, 4, 4 * count].contains(&colors.len()) {
        return partial(format!("{} numbers of colors do not fit {count} vertices", colors.len()));
    }

    check_range("positions", positions, -LOCAL_METRES_MAX..=LOCAL_METRES_MAX)?;
    check_range("uvs", uvs, -UV_MAX..=UV_MAX)?;
    check_range("colors", colors, 0.0..=1.0)
}

fn check_range(what: &str, numbers: &[f32], range: RangeInclusive<f32>) -> Result<(), BrokenRule> {
    let Some(number) = numbers.iter().find(|number| !range.contains(number)) else { return Ok(()) };
    let cause = format!("{what} hold {number}; they must be from {} to {}", range.start(), range.end());
    Err(BrokenRule { rule: Rule::NonFiniteVertex, cause })
}

/// Returns the position, texture coordinates and colour at each vertex of a batch that keeps the rules.
fn vertices_of(event: &v1::Batch) -> Vec<[f32; 9]> {
    let (positions, _) = event.positions.as_chunks::<3>();
    let (uvs, _) = event.uvs.as_chunks::<2>();
    let (colors, _) = event.colors.as_chunks::<4>();
    let is_quads = event.topology() == Topology::Quads;
    let mut vertices = Vec::with_capacity(positions.len());
    for (index, &[x, y, z]) in positions.iter().enumerate() {
        let default_uv = if is_quads { QUAD_UVS[index % 4] } else { TEXTURE_MIDDLE };
        let [u, v] = *uvs.get(index).unwrap_or(&default_uv);
        let [red, green, blue, alpha] = *colors.get(index).or(colors.first()).unwrap_or(&WHITE);
        vertices.push([x, y, z, u, v, red, green, blue, alpha]);
    }
    vertices
}

fn checked_look(library: &Library, event: &v1::Batch, family: String, scale: f32) -> Checked<Arc<Look>> {
    let texture_name = if event.texture.is_empty() { "solid" } else { &event.texture };
    checks::qualified_name("texture", texture_name)?;
    let texture =
        library.texture(texture_name).map_err(|message| Refused { reason: Reason::UnknownTexture, message })?;
    let material = v1::Material { texture: texture.hash.to_bytes(), ..checked_material(event)? };
    let form = if event.topology() == Topology::Quads { Form::Quads } else { Form::Unspecified };
    let vertices = v1::Vertices { form: form.into(), step: batch_step(scale), uv_step: UV_STEP, ..Default::default() };
    let look = v1::Look {
        name: family.clone(),
        family,
        material: Some(material),
        vertices: Some(vertices),
        ..Default::default()
    };
    match Look::new(look) {
        Ok(look) => Ok(Arc::new(look)),
        Err(error) => refuse(Reason::InvalidValue, error.to_string()),
    }
}

/// Returns the event's material, or else one that is unlit and has no fog.
fn checked_material(event: &v1::Batch) -> Checked<v1::Material> {
    let Some(material) = &event.material else {
        return Ok(v1::Material { unlit: true, fog: material::Fog::Off.into(), ..Default::default() });
    };
    let sets_reserved = !material.texture.is_empty() || material.surface != 0 || material.fixed_rung;
    checks::require(!sets_reserved, "a batch's material may not set texture, surface or fixed_rung")?;
    checks::number("sort_bias", material.sort_bias, -1e6..=1e6)?;
    checks::number("raster_constant", material.raster_constant as f32, -1e6..=1e6)?;
    checks::number("raster_slope", material.raster_slope, -100.0..=100.0)?;
    checks::number("soft", material.soft, 0.0..=1000.0)?;
    checks::number("distortion", material.distortion, 0.0..=1000.0)?;
    Ok(material.clone())
}
