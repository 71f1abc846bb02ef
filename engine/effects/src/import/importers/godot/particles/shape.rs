//! Where a node's particles are born.

use std::f32::consts::TAU;

use glam::{DMat3, DVec3};

use super::placement::{bounded_vector, rotation_and_scale};
use super::process::{Dialect, Process};
use super::system::System;
use crate::format::{Angle, Axis, Ball, Cylinder, Emitter, Range, Shape, ShapeTransform, Turns};
use crate::import::builders::{bounded, euler_angles, rounded};
use crate::import::importers::godot::variant::Variants;
use crate::import::notes::Notes;

// The values of `emission_shape`.
const POINT: i32 = 0;
const SPHERE: i32 = 1;
const SPHERE_SURFACE: i32 = 2;
const BOX: i32 = 3;
const POINTS: i32 = 4;
const DIRECTED_POINTS: i32 = 5;
const RING: i32 = 6;

/// A converted shader has the uniforms of its own shape only.
const SHAPES_BY_UNIFORM: [(&str, i32); 3] =
    [("emission_sphere_radius", SPHERE), ("emission_box_extents", BOX), ("emission_ring_radius", RING)];

/// The default inner radius of a 2D CPU node's ring, in pixels. That of any other is 0.
const CPU_2D_INNER_RADIUS: f64 = 0.8;
/// Godot gives a ring at least this radius.
const RING_RADIUS_MIN: f64 = 0.001;
/// Particles that move away from a point start on a ball of this radius, in metres, which gives them a direction.
const SEED_BALL_METRES: f32 = 0.001;

/// Sets an emitter's shape. Its motion must be set already.
pub(super) fn place(emitter: &mut Emitter, system: &System<'_>, notes: &mut Notes) {
    let System { process, placement, .. } = system;
    let to_emitter = placement.birth_matrix();
    let scaled = to_emitter * DMat3::from_diagonal(process.vector("emission_shape_scale", DVec3::ONE));
    let length = |units: f64| bounded(units.abs() * placement.unit);
    let radius = length(process.number("emission_sphere_radius", 1.0));
    let is_cpu_2d = system.node.is_2d && !system.node.is_gpu;

    // A symmetrical shape is the same in Godot's 2D axes as in the format's, so the flip is undone for it.
    let mut matrix = scaled * placement.flip;
    emitter.shape = match kind(process) {
        POINT => Shape::Point,
        SPHERE if is_cpu_2d => disc(radius),
        SPHERE => Shape::Ball(Ball { radius, crowded: true, ..Ball::default() }),
        SPHERE_SURFACE => Shape::Ball(Ball { radius, thickness: 0.0, ..Ball::default() }),
        BOX => Shape::Box { size: (2.0 * process.vector("emission_box_extents", DVec3::ONE)).to_array().map(length) },
        POINTS | DIRECTED_POINTS => {
            matrix = DMat3::IDENTITY;
            points(system, scaled, notes)
        }
        RING => {
            matrix = scaled * standing_on(process.vector("emission_ring_axis", DVec3::Z));
            Shape::Cylinder(ring(process, is_cpu_2d, length))
        }
        unknown => {
            notes.add(format!("emission shape {unknown} is not known, so particles start at one point"));
            Shape::Point
        }
    };
    let moves_radially = emitter.motion.over_life.as_ref().is_some_and(|over_life| over_life.radial.is_given());
    if emitter.shape == Shape::Point && moves_radially {
        emitter.shape = Shape::Ball(Ball { radius: SEED_BALL_METRES, thickness: 0.0, ..Ball::default() });
    }
    let (rotation, scale) = rotation_and_scale(if emitter.shape == Shape::Point { DMat3::IDENTITY } else { matrix });
    emitter.shape_transform = ShapeTransform {
        position: bounded_vector(to_emitter * process.vector("emission_shape_offset", DVec3::ZERO) * placement.unit),
        rotation: euler_angles(rotation),
        scale: bounded_vector(scale),
        ..ShapeTransform::default()
    };
}

fn kind(process: &Process<'_>) -> i32 {
    if process.dialect != Dialect::Shader {
        return process.choice("emission_shape");
    }
    SHAPES_BY_UNIFORM.iter().find(|(uniform, _)| process.get(uniform).exists()).map_or(POINT, |&(_, kind)| kind)
}

/// Returns a disc in the XY plane, on which each distance from the centre is as likely as any other.
fn disc(radius: f32) -> Shape {
    Shape::Arc {
        axis: Axis::Z,
        radius: Range { low: 0.0, high: radius },
        start: Range::default(),
        end: Range::fixed(Angle(TAU)),
        places: 0,
        order: Turns::Random,
        noise: Range::default(),
    }
}

/// Returns a rotation that takes +Y to an axis.
fn standing_on(axis: DVec3) -> DMat3 {
    let y = axis.normalize_or(DVec3::Z);
    let x = DVec3::X.reject_from_normalized(y).normalize_or(DVec3::Z);
    DMat3::from_cols(x, y, x.cross(y))
}

fn ring(process: &Process<'_>, is_cpu_2d: bool, length: impl Fn(f64) -> f32) -> Cylinder {
    let radius = process.number("emission_ring_radius", 1.0).max(RING_RADIUS_MIN);
    let other_radius = process.number("emission_ring_inner_radius", if is_cpu_2d { CPU_2D_INNER_RADIUS } else { 0.0 });
    // Births lie between the two radii, whichever is the greater.
    let outer = radius.max(other_radius.abs());
    let inner = radius.min(other_radius.abs());
    let height = process.number("emission_ring_height", if is_cpu_2d { 0.0 } else { 1.0 });
    let lean = 90.0 - process.number("emission_ring_cone_angle", 90.0);
    let narrowing = libm::tan(lean.to_radians()) * height;
    Cylinder {
        radius: length(outer),
        thickness: rounded(1.0 - inner / outer),
        height: length(height),
        taper: rounded((narrowing / radius).clamp(0.0, 1.0)),
        ..Cylinder::default()
    }
}

fn points(system: &System<'_>, to_emitter: DMat3, notes: &mut Notes) -> Shape {
    let System { process, placement, .. } = system;
    let positions = vectors(system, "emission_points", "emission_point_texture");
    if positions.is_empty() {
        notes.add("its emission points are not in the file, so particles start at one point");
        return Shape::Point;
    }
    let has_colors = ["emission_colors", "emission_color_texture"].iter().any(|key| !process.get(key).text.is_empty());
    notes.add_if(has_colors, "the colours of its emission points are left out");
    let stride = positions.len().div_ceil(Shape::POINTS_MAX);
    if stride > 1 {
        notes.add(format!("only one in {stride} of its emission points is used"));
    }

    let mut normals = vectors(system, "emission_normals", "emission_normal_texture");
    if kind(process) != DIRECTED_POINTS || normals.len() != positions.len() {
        normals.clear();
    }
    let aim = process.vector("direction", DVec3::X).with_z(0.0).normalize_or(DVec3::X);
    let direction = |&normal: &DVec3| {
        // In a plane, the aim's X lies along the normal and its Y across it, so each point can hold its own aim.
        let own = if process.is_flat { normal * aim.x + normal.cross(DVec3::Z) * aim.y } else { normal };
        bounded_vector((placement.birth_matrix() * own).normalize_or(DVec3::Y))
    };
    let position = |&point: &DVec3| bounded_vector(to_emitter * point * placement.unit);
    Shape::Points {
        positions: positions.iter().step_by(stride).map(position).collect(),
        directions: normals.iter().step_by(stride).map(direction).collect(),
    }
}

/// Returns a CPU node's array of vectors, or those that a GPU node has in a texture of floats.
fn vectors(system: &System<'_>, array_key: &str, texture_key: &str) -> Vec<DVec3> {
    let process = &system.process;
    let vector = |parts: &[f64]| DVec3::new(parts[0], parts[1], parts.get(2).copied().unwrap_or(0.0));
    if !system.node.is_gpu {
        let width = if system.node.is_2d { 2 } else { 3 };
        return process.get(array_key).numbers("").chunks_exact(width).map(vector).collect();
    }
    let texture = process.get(texture_key);
    texture.mark_all_read();
    let image = texture.get("image/data");
    let width = match image.get("format").text.as_str() {
        "RGFloat" => 2,
        "RGBFloat" => 3,
        "RGBAFloat" => 4,
        _ => return Vec::new(),
    };
    let bytes = image.bytes("data");
    let (floats, _) = bytes.as_chunks();
    let numbers: Vec<f64> = floats.iter().map(|&float| f32::from_le_bytes(float).into()).collect();
    // The texture's last row is padded.
    let count = process.number("emission_point_count", 0.0) as usize;
    numbers.chunks_exact(width).take(count).map(vector).collect()
}
