//! Checks a game's own batch against the lane's rules, before it can replace the one that is showing.

use std::sync::Arc;

use emberline_codec::Look;
use emberline_lane::{Rule, Violations};
use emberline_proto::v1::{self, batch::Topology, material, refusal::Reason, vertices::Form};
use emberline_proto::{Tick, limits};

use super::instance::{find_or_admit, place, playing_if_any};
use crate::checks::{self, Checked, LOCAL_METRES_MAX, refuse};
use crate::drawables::batch_step;
use crate::scene::{BatchGeometry, Director, Extra};
use crate::{Refused, Sender};

/// The texture may repeat this many times either way.
const UV_MAX: f32 = 1024.0;
/// The whole texture on a quad, in perimeter order from its top left.
const QUAD_UVS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

fn vertices(batch: &v1::Batch) -> Result<Vec<[f32; 9]>, (Rule, String)> {
    let v1::Batch { positions, uvs, colors, .. } = batch;
    let count = positions.len() / 3;
    let quads = batch.topology() == Topology::Quads;
    let (corners, primitives) = if quads { (4, "quads") } else { (3, "triangles") };
    let check = |holds: bool, rule: Rule, cause: &dyn Fn() -> String| if holds { Ok(()) } else { Err((rule, cause())) };
    let limit = limits::SOURCE_ROWS_MAX;
    check(count <= limit, Rule::VertexLimit, &|| format!("it has {count} vertices; the limit is {limit}"))?;
    let partial = Rule::PartialPrimitive;
    check(positions.len().is_multiple_of(3 * corners), partial, &|| {
        format!("{} corners are not whole {primitives}", positions.len() as f64 / 3.0)
    })?;
    check([0, 2 * count].contains(&uvs.len()), partial, &|| {
        format!("{} numbers of uvs do not fit {count} vertices", uvs.len())
    })?;
    check([0, 4, 4 * count].contains(&colors.len()), partial, &|| {
        format!("{} numbers of colors do not fit {count} vertices", colors.len())
    })?;
    for (what, numbers, range) in [
        ("positions", positions, -LOCAL_METRES_MAX..=LOCAL_METRES_MAX),
        ("uvs", uvs, -UV_MAX..=UV_MAX),
        ("colors", colors, 0.0..=1.0),
    ] {
        if let Some(number) = numbers.iter().find(|number| !range.contains(number)) {
            return Err((
                Rule::NonFiniteVertex,
                format!("{what} hold {number}; they must be from {} to {}", range.start(), range.end()),
            ));
        }
    }
    let vertex = |(at, &[x, y, z]): (usize, &[f32; 3])| {
        let [u, v] = uvs.as_chunks().0.get(at).copied().unwrap_or(if quads { QUAD_UVS[at % 4] } else { [0.5; 2] });
        let [red, green, blue, alpha] =
            colors.as_chunks().0.get(at).or(colors.first_chunk()).copied().unwrap_or([1.0; 4]);
        [x, y, z, u, v, red, green, blue, alpha]
    };
    Ok(positions.as_chunks().0.iter().enumerate().map(vertex).collect())
}

fn batch_look(director: &Director<'_>, batch: &v1::Batch, family: String, scale: f32) -> Checked<Arc<Look>> {
    let name = if batch.texture.is_empty() { "solid" } else { &batch.texture };
    name.splitn(2, ':').try_for_each(|half| checks::name("texture", half).map(drop))?;
    let texture =
        director.library.texture(name).map_err(|message| Refused { reason: Reason::UnknownTexture, message })?;
    let material = batch.material.clone().unwrap_or(v1::Material {
        unlit: true,
        fog: material::Fog::Off.into(),
        ..Default::default()
    });
    let reserved = !material.texture.is_empty() || material.surface != 0 || material.fixed_rung;
    checks::require(!reserved, "a batch's material may not set texture, surface or fixed_rung")?;
    checks::number("sort_bias", material.sort_bias, -1e6..=1e6)?;
    checks::number("raster_constant", material.raster_constant as f32, -1e6..=1e6)?;
    checks::number("raster_slope", material.raster_slope, -100.0..=100.0)?;
    checks::number("soft", material.soft, 0.0..=1000.0)?;
    checks::number("distortion", material.distortion, 0.0..=1000.0)?;
    let form = if batch.topology() == Topology::Quads { Form::Quads } else { Form::Unspecified };
    let look = v1::Look {
        name: family.clone(),
        family,
        material: Some(v1::Material { texture: texture.hash.to_bytes(), ..material }),
        vertices: Some(v1::Vertices {
            form: form.into(),
            step: batch_step(scale),
            uv_step: 1.0 / 8192.0,
            ..Default::default()
        }),
        ..Default::default()
    };
    Look::new(look).map(Arc::new).or_else(|error| refuse(Reason::InvalidValue, error.to_string()))
}

fn family(batch: &v1::Batch) -> Checked<String> {
    checks::name("family", if batch.family.is_empty() { "batch" } else { &batch.family })
}

/// A batch's position, uv and colour at each vertex. One that trips a rule is recorded as a violation at `tick`.
pub(super) fn checked_vertices(batch: &v1::Batch, violations: &mut Violations, tick: Tick) -> Checked<Vec<[f32; 9]>> {
    let family = family(batch)?;
    vertices(batch).or_else(|(rule, cause)| {
        violations.record(rule, &family, tick);
        refuse(Reason::MalformedBatch, format!("batch {} of {family:?} trips {rule}: {cause}", batch.id))
    })
}

pub(super) fn replace(
    director: &mut Director<'_>,
    sender: &Sender,
    batch: &v1::Batch,
    vertices: Vec<[f32; 9]>,
) -> Checked {
    batch.position.map(checks::position).transpose()?;
    let known = playing_if_any(director.instances, sender, batch.id)?;
    let look = batch_look(director, batch, family(batch)?, known.map_or(1.0, |at| director.instances[at].scale))?;
    let at = find_or_admit(director, sender, batch.id, None, batch.layer)?;
    place(director, at, batch.position.or(known.is_none().then(Default::default)), None)?;
    let instance = &mut director.instances[at];
    instance.hold().new_batch = Some(BatchGeometry { look, vertices });
    if !std::mem::replace(&mut instance.hold().has_batch, true) {
        director.add_drawable(at, Extra::Batch);
    }
    Ok(())
}
