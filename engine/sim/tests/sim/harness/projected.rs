//! Reads the sources of decals, footprints and foam.

use emberline_codec::{DecalClipper, Receivers, Replica, Source};
use emberline_proto::v1::material::{Blend, Fog};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Lays a family's newest decal on a replica's ground, as a viewer does. Returns each corner's x, y, z and alpha.
#[track_caller]
pub fn laid_rows(replica: &Replica, family: &str) -> Vec<[f64; 4]> {
    let source = replica.sources().filter(|source| source.look().family == family).last().unwrap();
    let decal = source.decal(&source.placement(0.0)).unwrap();
    let corners = DecalClipper::default().lay(&decal, source.header().audience.layer, &Receivers::of(replica)).unwrap();
    corners.iter().map(|corner| corner.position.extend(corner.alpha.into()).to_array()).collect()
}

/// Returns the area of projected triangles, seen from above.
pub fn area(rows: &[[f64; 4]]) -> f64 {
    let (triangles, _) = rows.as_chunks::<3>();
    let mut total = 0.0;
    for triangle in triangles {
        let [first, second, third] = triangle.map(|[x, _, z, _]| DVec2::new(x, z));
        total += (second - first).perp_dot(third - first).abs() / 2.0;
    }
    total
}

/// Returns the texture coordinates that a source's projector gives a point of the world.
pub fn uv(source: &Source, point: DVec3) -> DVec2 {
    if let Some(decal) = source.decal(&source.placement(0.0)) {
        let texture_box = decal.texture_box();
        return texture_box.projector(texture_box.half_size).uv(point.xz());
    }
    let projector = source.rows().unwrap().uniforms()[1].projector();
    projector.uv((point - source.header().origin).xz())
}

/// The parts of a material that decide how and when a source is drawn over the ground.
#[derive(Debug, PartialEq)]
pub struct DrawOrder {
    pub blend: Blend,
    pub fog: Fog,
    pub sort_bias: f32,
    pub raster_constant: i32,
    pub raster_slope: f32,
}

impl DrawOrder {
    pub fn of(source: &Source) -> Self {
        let material = source.look().material();
        Self {
            blend: material.blend(),
            fog: material.fog(),
            sort_bias: material.sort_bias,
            raster_constant: material.raster_constant,
            raster_slope: material.raster_slope,
        }
    }
}
