//! Reads the sources of decals, footprints and foam.

use emberline_codec::Source;
use emberline_proto::v1::material::{Blend, Fog};
use glam::{DVec2, DVec3, Vec3Swizzles};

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
    let projector = source.rows().unwrap().uniforms()[1].projector();
    let offset = (point - source.header().origin).xz() - projector.centre;
    0.5 + DVec2::new(offset.dot(projector.u), offset.dot(projector.v))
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
