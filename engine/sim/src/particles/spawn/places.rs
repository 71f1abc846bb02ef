//! The shapes whose places have axes of their own.

use std::f32::consts::TAU;

use emberline_effects::format::{Axis, Pick, Range, Shape, Turns};
use emberline_pose::{Model, Pose};
use glam::{Mat3, Vec2, Vec3};

use crate::math::{Random, about, sin_cos};

/// A place on a shape, in the emitter's axes.
pub(super) struct Place {
    pub(super) position: Vec3,
    /// The direction that a birth there is launched in.
    pub(super) outward: Vec3,
    /// The way that the shape faces there.
    pub(super) axes: Mat3,
}

/// A point of a model's surface.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
}

/// A model at rest, as triangles.
#[derive(Debug, Default)]
pub(super) struct Surface {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    /// For each triangle, twice the area of it and of all before it.
    area_sums: Vec<f32>,
}

impl Surface {
    pub(super) fn of(model: &Model) -> Self {
        let mut surface = Self::default();
        let mut rest = Pose::default();
        model.pose(None, &mut rest);
        for (node, world) in model.nodes.iter().zip(&rest.world) {
            for part in node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].parts) {
                let first = surface.vertices.len() as u32;
                let (triangles, _) = part.indices.as_chunks::<3>();
                for corners in triangles {
                    surface.triangles.push(corners.map(|corner| first + corner));
                }
                for vertex in &part.vertices {
                    surface.vertices.push(Vertex {
                        position: world.transform_point3(Vec3::from(vertex.position).as_dvec3()).as_vec3(),
                        normal: world.transform_vector3(Vec3::from(vertex.normal).as_dvec3()).as_vec3(),
                    });
                }
            }
        }
        let mut area_sum = 0.0;
        for corners in &surface.triangles {
            let [first, second, third] = corners.map(|corner| surface.vertices[corner as usize].position);
            area_sum += f64::from((second - first).cross(third - first).length());
            surface.area_sums.push(area_sum as f32);
        }
        surface
    }

    /// Draws a triangle, with a chance that is in proportion to its area.
    fn triangle_by_area(&self, random: &mut Random) -> u32 {
        let area = random.unit() * self.area_sums.last().unwrap_or(&0.0);
        self.area_sums.partition_point(|&sum| sum < area) as u32
    }

    /// Returns the point of birth number `index`; `None` if the model is empty.
    fn point(&self, pick: Pick, order: Turns, index: u32, random: &mut Random) -> Option<Vertex> {
        if pick == Pick::Vertices {
            let vertex = choose_place(order, self.vertices.len() as u32, index, random);
            return self.vertices.get(vertex as usize).copied();
        }
        let triangle = match pick {
            Pick::Area if order == Turns::Random => self.triangle_by_area(random),
            _ => choose_place(order, self.triangles.len() as u32, index, random),
        };
        let [first, second, third] =
            self.triangles.get(triangle as usize)?.map(|corner| self.vertices[corner as usize]);
        let mut weights = match pick {
            Pick::Faces => Vec2::splat(1.0 / 3.0),
            Pick::Edges => {
                let along = random.unit();
                [Vec2::new(along, 0.0), Vec2::new(0.0, along), Vec2::new(along, 1.0 - along)][random.below(3) as usize]
            }
            _ => Vec2::new(random.unit(), random.unit()),
        };
        // Half of the unit square is outside the triangle, and is folded back onto it.
        if weights.x + weights.y > 1.0 {
            weights = Vec2::ONE - weights;
        }
        let blend = |first: Vec3, second: Vec3, third: Vec3| {
            first * (1.0 - weights.x - weights.y) + second * weights.x + third * weights.y
        };
        Some(Vertex {
            position: blend(first.position, second.position, third.position),
            normal: blend(first.normal, second.normal, third.normal),
        })
    }
}

/// Returns which of `places` birth number `index` takes.
fn choose_place(order: Turns, places: u32, index: u32, random: &mut Random) -> u32 {
    let places = places.max(1);
    match order {
        Turns::Random => random.below(places),
        Turns::Forward => index % places,
        Turns::Backward => places - 1 - index % places,
    }
}

/// Returns axes whose Y is a direction.
pub(super) fn about_y(direction: Vec3) -> Mat3 {
    let y = direction.normalize_or(Vec3::Y);
    let x = y.cross(Vec3::Z).normalize_or(Vec3::X);
    Mat3::from_cols(x, y, x.cross(y))
}

fn within(ranges: [Range; 3], random: &mut Random) -> Vec3 {
    Vec3::from(ranges.map(|range| random.between(range.ends())))
}

/// Draws the place of birth number `index`. For a shape without axes it returns `None`, and draws nothing.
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
            let along = if places == 0 {
                random.unit()
            } else {
                choose_place(order, places, index, random) as f32 / places as f32
            };
            let start = random.between(start.ends());
            let end = random.between(end.ends());
            let noise = random.between(noise.ends());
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
                choose_place(order, places, index, random) as f32 / (places.max(2) - 1) as f32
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
            // The square root spreads births evenly over the area.
            let out = if edge.is_some() { 0.5 } else { 0.5 * random.unit().sqrt() };
            Place {
                position: Vec3::new(cos * width, sin * height, 0.0) * out,
                outward: Vec3::new(cos, sin, 0.0),
                axes: about(2, angle),
            }
        }
        Shape::Surface { pick, order, .. } => {
            let at_origin = Vertex { position: Vec3::ZERO, normal: Vec3::Z };
            let Vertex { position, normal } = surface.point(pick, order, index, random).unwrap_or(at_origin);
            let Mat3 { x_axis, y_axis, z_axis } = about_y(normal);
            Place { position, outward: y_axis, axes: Mat3::from_cols(z_axis, x_axis, y_axis) }
        }
        _ => return None,
    })
}
