//! The shapes whose places have axes of their own.

use std::f32::consts::TAU;

use emberline_effects::format::{Axis, Pick, Range, Shape, Turns};
use emberline_pose::{Model, Pose};
use glam::{Mat3, Vec3};

use crate::math::{Random, about, sin_cos};

/// In the emitter's axes.
pub(super) struct Place {
    pub(super) position: Vec3,
    pub(super) outward: Vec3,
    pub(super) axes: Mat3,
}

/// A model at rest: each vertex's position and normal, and its triangles.
#[derive(Debug, Default)]
pub(super) struct Surface {
    vertices: Vec<[Vec3; 2]>,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    pub(super) fn of(model: &Model) -> Self {
        let mut surface = Self::default();
        let mut rest = Pose::default();
        model.pose(None, &mut rest);
        for (node, world) in model.nodes.iter().zip(&rest.world) {
            for part in node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].parts) {
                let first = surface.vertices.len() as u32;
                surface
                    .triangles
                    .extend(part.indices.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|at| first + at)));
                surface.vertices.extend(part.vertices.iter().map(|vertex| {
                    let [position, normal] =
                        [vertex.position, vertex.normal].map(|vector| Vec3::from(vector).as_dvec3());
                    [world.transform_point3(position).as_vec3(), world.transform_vector3(normal).as_vec3()]
                }));
            }
        }
        surface
    }

    fn point(&self, pick: Pick, order: Turns, index: u32, random: &mut Random) -> Option<[Vec3; 2]> {
        if pick == Pick::Vertices {
            return self.vertices.get(turn(order, self.vertices.len() as u32, index, random) as usize).copied();
        }
        let corners = self.triangles.get(turn(order, self.triangles.len() as u32, index, random) as usize)?;
        let [u, v] = if pick == Pick::Faces { [1.0 / 3.0; 2] } else { [random.unit(), random.unit()] };
        let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
        let [a, b, c] = corners.map(|at| self.vertices[at as usize]);
        Some([0, 1].map(|which| a[which] * (1.0 - u - v) + b[which] * u + c[which] * v))
    }
}

/// Which of `places` birth number `index` takes.
fn turn(order: Turns, places: u32, index: u32, random: &mut Random) -> u32 {
    let places = places.max(1);
    match order {
        Turns::Random => ((random.unit() * places as f32) as u32).min(places - 1),
        Turns::Forward => index % places,
        Turns::Backward => places - 1 - index % places,
    }
}

/// Axes whose Y is a direction.
pub(super) fn about_y(direction: Vec3) -> Mat3 {
    let y = direction.normalize_or(Vec3::Y);
    let x = y.cross(Vec3::Z).normalize_or(Vec3::X);
    Mat3::from_cols(x, y, x.cross(y))
}

fn within(ranges: [Range; 3], random: &mut Random) -> Vec3 {
    Vec3::from(ranges.map(|range| random.between(range.ends())))
}

/// `None` for any other shape, which draws nothing.
#[inline(never)]
pub(super) fn sample(shape: &Shape, surface: &Surface, index: u32, random: &mut Random) -> Option<Place> {
    let spoke = |axes: Mat3, arm: Vec3, radius: f32| Place { position: axes * arm * radius, outward: axes * arm, axes };
    Some(match *shape {
        Shape::Scatter(ranges) => Place { position: within(ranges, random), outward: Vec3::Y, axes: Mat3::IDENTITY },
        Shape::Spoke { radius, pitch, heading } => {
            let axes = about(1, random.between(heading.ends())) * about(0, random.between(pitch.ends()));
            spoke(axes, Vec3::Y, random.between(radius.ends()))
        }
        Shape::Arc { axis, radius, start, end, places, order, noise } => {
            let along =
                if places == 0 { random.unit() } else { turn(order, places, index, random) as f32 / places as f32 };
            let [start, end, noise] = [start, end, noise].map(|range| random.between(range.ends()));
            let (axis, arm) = match axis {
                Axis::X => (0, Vec3::Z),
                Axis::Y => (1, Vec3::X),
                Axis::Z => (2, Vec3::Y),
            };
            spoke(about(axis, start + (end - start) * along + noise), arm, random.between(radius.ends()))
        }
        Shape::Segment { start, end, places, order, noise } => {
            let along = if places == 0 {
                random.unit()
            } else {
                turn(order, places, index, random) as f32 / (places.max(2) - 1) as f32
            };
            let start = within(start, random);
            let end = within(end, random);
            let Mat3 { x_axis, y_axis, z_axis } = about_y((end - start).normalize_or(Vec3::X));
            let position = start + (end - start) * along + y_axis * random.between(noise.ends());
            Place { position, outward: Vec3::Y, axes: Mat3::from_cols(y_axis, -x_axis, z_axis) }
        }
        Shape::Ellipse { size: [width, height], edge } => {
            let angle = random.between(edge.map_or([0.0, TAU], Range::ends));
            let (sin, cos) = sin_cos(angle);
            let out = if edge.is_some() { 0.5 } else { 0.5 * random.unit().sqrt() };
            Place {
                position: Vec3::new(cos * width, sin * height, 0.0) * out,
                outward: Vec3::new(cos, sin, 0.0),
                axes: about(2, angle),
            }
        }
        Shape::Surface { pick, order, .. } => {
            let [position, normal] = surface.point(pick, order, index, random).unwrap_or([Vec3::ZERO, Vec3::Z]);
            let Mat3 { x_axis, y_axis, z_axis } = about_y(normal);
            Place { position, outward: y_axis, axes: Mat3::from_cols(z_axis, x_axis, y_axis) }
        }
        _ => return None,
    })
}
