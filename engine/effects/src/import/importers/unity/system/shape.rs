//! The Shape module, and the start speed along its directions.
//!
//! # How it works
//! Unity's round shapes stand about +Z with their arcs from +X towards +Y. The format's stand about +Y with their arcs
//! from +X towards −Z. So each is stood up by a quarter turn about X and a mirror, within its `shape_transform`:
//!
//! | the format's shape | Unity's shape | in the effect, with Z negated |
//! | --- | --- | --- |
//! | +X | +X | +X |
//! | +Y | +Z | −Z |
//! | −Z | +Y | +Y |
//!
//! The shape's own scale, rotation and position come next, and then the system's scale and rotation.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, Vec3Swizzles};

use super::super::assets::Assets;
use super::super::prefab::Prefab;
use super::mesh_shape::{self, MeshSource};
use super::settings::{LENGTH, SIGNED, System, limited, limited_number};
use super::values::{MIRROR, MIRROR_OF_ANGLES, MinMaxCurve, format_angles, number, rotation_of, share, vector};
use crate::format::{Ball, Cylinder, Emitter, Funnel, Shape, ShapeTransform, Shell, Sweep, SweepMode, Torus};
use crate::import::builders::{DEGREES, PLAIN, bounded, rounded};
use crate::import::context::ImportContext;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The values of `ParticleSystemShapeType`. The shells and the circle's edge date from before Radius Thickness.
const SPHERE: i32 = 0;
const SPHERE_SHELL: i32 = 1;
const HEMISPHERE: i32 = 2;
const HEMISPHERE_SHELL: i32 = 3;
const CONE: i32 = 4;
const BOX: i32 = 5;
const MESH: i32 = 6;
const CONE_SHELL: i32 = 7;
const CONE_VOLUME: i32 = 8;
const CONE_VOLUME_SHELL: i32 = 9;
const CIRCLE: i32 = 10;
const CIRCLE_EDGE: i32 = 11;
const EDGE: i32 = 12;
const MESH_RENDERER: i32 = 13;
const SKINNED_MESH_RENDERER: i32 = 14;
const BOX_SHELL: i32 = 15;
const BOX_EDGE: i32 = 16;
const DONUT: i32 = 17;
const RECTANGLE: i32 = 18;
const SPRITE: i32 = 19;
const SPRITE_RENDERER: i32 = 20;

/// Without the module, particles leave one point along the system's forward axis.
const POINT: Shape = Shape::Box { size: [0.0; 3] };

/// Sets an emitter's shape, and the speed and direction that particles leave it with.
pub(super) fn apply(
    system: &System<'_>,
    prefab: &Prefab,
    emitter: &mut Emitter,
    assets: &mut Assets,
    context: &mut ImportContext<'_>,
) {
    let module = system.module("ShapeModule");
    let mut pose = module.map_or(Pose::PLAIN, Pose::read);
    emitter.shape = POINT;
    if let Some(module) = module {
        let kind = module.choice("type", CONE);
        let mut surface =
            |source| mesh_shape::convert(system, module, source, prefab, assets, context).unwrap_or(POINT);
        emitter.shape = match kind {
            MESH => surface(MeshSource::Asset),
            MESH_RENDERER => surface(MeshSource::Renderer),
            SKINNED_MESH_RENDERER => surface(MeshSource::SkinnedRenderer),
            _ => solid(system, module, kind, &mut pose, &mut context.notes),
        };
        apply_directions(module, emitter, &mut context.notes);
    }
    let is_upright = !matches!(emitter.shape, Shape::Line { .. } | Shape::Surface { .. });
    emitter.shape_transform = pose.transform(system, is_upright);

    let notes = &mut context.notes;
    let goes_forward = matches!(emitter.shape, Shape::Box { .. } | Shape::Shell(_) | Shape::Funnel(_));
    let metres = if goes_forward { (system.scale * (pose.rotation * DVec3::Z)).length() } else { system.mean_scale() };
    let speed = system.start_speed().scaled(metres * system.pace);
    let is_uneven = system.is_unevenly_scaled() && !speed.is_always(0.0);
    notes.add_if(is_uneven, "an uneven scale turns the particles' directions, but gives them all the same speed");
    emitter.birth.speed = limited(&speed, SIGNED, "the start speed", notes).value(PLAIN, system.cycle);
}

/// Where a shape lies within its system, in the format's axes and Unity's units.
struct Pose {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
    jitter: f64,
}

impl Pose {
    const PLAIN: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE, jitter: 0.0 };

    fn read(module: &Element) -> Self {
        // Before Unity 2017 only a box and a mesh had a scale, each in keys of its own.
        let scale = match module.choice("type", CONE) {
            _ if module.get("m_Scale").exists() => vector(module, "m_Scale", 1.0),
            BOX | BOX_SHELL | BOX_EDGE => ["boxX", "boxY", "boxZ"].map(|key| number(module, key, 1.0)).into(),
            MESH | MESH_RENDERER | SKINNED_MESH_RENDERER => DVec3::splat(number(module, "m_MeshScale", 1.0)),
            _ => DVec3::ONE,
        };
        Self {
            position: vector(module, "m_Position", 0.0) * MIRROR,
            rotation: rotation_of(vector(module, "m_Rotation", 0.0).map(f64::to_radians) * MIRROR_OF_ANGLES),
            scale,
            jitter: number(module, "randomPositionAmount", 0.0).abs(),
        }
    }

    /// Returns the transform of a shape within its emitter. `is_upright` says that the format's shape stands about +Y.
    fn transform(&self, system: &System<'_>, is_upright: bool) -> ShapeTransform {
        // The system's scale comes after the shape's rotation, and the format's before it. Its signs pass through the
        // rotation by mirroring that. Its lengths are taken along the shape's axes, which loses only a shear.
        let signs = system.shape_scale.signum();
        let axis = self.rotation.xyz() * signs * signs.element_product();
        let mut rotation = system.rotation * DQuat::from_vec4(axis.extend(self.rotation.w));
        let lengths = DVec3::AXES.map(|axis| (system.shape_scale * (self.rotation * axis)).length());
        let mut scale = self.scale * signs * DVec3::from(lengths);
        if is_upright {
            rotation *= rotation_of(DVec3::NEG_X * FRAC_PI_2);
            scale = scale.xzy() * MIRROR;
        }
        ShapeTransform {
            position: (system.rotation * (system.shape_scale * self.position)).to_array().map(bounded),
            rotation: format_angles(rotation),
            scale: scale.to_array().map(bounded),
            jitter: bounded(self.jitter),
        }
    }
}

/// Converts any shape that is not a mesh. A box takes the scale out of `pose` as its size.
fn solid(system: &System<'_>, module: &Element, kind: i32, pose: &mut Pose, notes: &mut Notes) -> Shape {
    let swept_key = if kind == EDGE { "radius" } else { "arc" };
    let is_moving = matches!(module.get(swept_key).choice("mode", 0), 1 | 2);
    let speed = MinMaxCurve::read(module.get(swept_key), "speed", 1.0);
    notes.add_if(is_moving && !speed.is_steady(), "births go along the shape at their mean speed");

    let mut length = |metres: f64| rounded(limited_number(metres.abs(), LENGTH, "the shape's size", notes));
    // Since Unity 5.6 the radius and the arc each have a mode beside their value.
    let swept = |key: &str, default: f64| number(module, &format!("{key}/value"), number(module, key, default));
    let radius = swept("radius", 1.0);
    let degrees = swept("arc", 360.0).clamp(0.0, 360.0);
    let arc = DEGREES.convert(degrees);
    // An arc's speed is in whole turns, and a sweep's in whole arcs.
    let sweep = read_sweep(module.get("arc"), system.pace * 360.0 / degrees.max(1.0));
    let is_shell = matches!(kind, SPHERE_SHELL | HEMISPHERE_SHELL | CONE_SHELL | CONE_VOLUME_SHELL | CIRCLE_EDGE);
    let thickness = if is_shell { 0.0 } else { rounded(share(module, "radiusThickness", 1.0)) };
    match kind {
        SPHERE | SPHERE_SHELL | HEMISPHERE | HEMISPHERE_SHELL => {
            let half = matches!(kind, HEMISPHERE | HEMISPHERE_SHELL);
            // Spheres have had an arc for as long as shapes have had a texture.
            let whole = Ball { radius: length(radius), thickness, half, ..Ball::default() };
            Shape::Ball(if module.get("m_Texture").exists() { Ball { arc, sweep, ..whole } } else { whole })
        }
        CONE | CONE_SHELL | CONE_VOLUME | CONE_VOLUME_SHELL => {
            let is_volume = matches!(kind, CONE_VOLUME | CONE_VOLUME_SHELL);
            Shape::Funnel(Funnel {
                radius: length(radius),
                thickness,
                angle: DEGREES.convert(number(module, "angle", 25.0).clamp(0.0, 90.0)),
                length: if is_volume { length(number(module, "length", 5.0)) } else { 0.0 },
                stray: if is_volume { 0.0 } else { random_direction(module) },
                arc,
                sweep,
            })
        }
        CIRCLE | CIRCLE_EDGE => {
            Shape::Cylinder(Cylinder { radius: length(radius), thickness, arc, sweep, ..Cylinder::default() })
        }
        DONUT => {
            let tube = length(number(module, "donutRadius", 0.2));
            Shape::Torus(Torus { radius: length(radius), tube, thickness, arc, sweep })
        }
        // An edge's speed is in units along it.
        EDGE => Shape::Line {
            length: length(2.0 * radius),
            sweep: read_sweep(module.get("radius"), system.pace / (2.0 * radius.abs()).max(f64::EPSILON)),
        },
        BOX | BOX_SHELL | BOX_EDGE | RECTANGLE => {
            let [width, depth, height] = std::mem::replace(&mut pose.scale, DVec3::ONE).xzy().to_array().map(length);
            let size = [width, if kind == RECTANGLE { 0.0 } else { depth }, height];
            if matches!(kind, BOX | RECTANGLE) {
                return Shape::Box { size };
            }
            let thickness = vector(module, "boxThickness", 0.0).clamp(DVec3::ZERO, DVec3::ONE).xzy();
            Shape::Shell(Shell { size, thickness: thickness.to_array().map(rounded), edges: kind == BOX_EDGE })
        }
        SPRITE | SPRITE_RENDERER => {
            notes.add("a sprite shape becomes a square of one unit");
            Shape::Box { size: [1.0, 0.0, 1.0] }
        }
        _ => {
            notes.add(format!("the shape of type {kind} is unknown, and becomes a point"));
            POINT
        }
    }
}

/// Reads the mode of an arc or an edge. `speed_unit` is the whole ways in a real second at a speed of 1.
fn read_sweep(parameter: &Element, speed_unit: f64) -> Sweep {
    let step = rounded(share(parameter, "spread", 0.0));
    let speed = bounded(MinMaxCurve::read(parameter, "speed", 1.0).mean() * speed_unit);
    match parameter.choice("mode", 0) {
        1 => Sweep { mode: SweepMode::Loop, speed, step },
        2 => Sweep { mode: SweepMode::PingPong, speed, step },
        3 => Sweep { mode: SweepMode::Burst, step, ..Sweep::default() },
        _ => Sweep { step, ..Sweep::default() },
    }
}

/// Reads Randomize Direction, which was a tick box before Unity 5.5.
fn random_direction(module: &Element) -> f32 {
    rounded(share(module, "randomDirectionAmount", share(module, "randomDirection", 0.0)))
}

fn apply_directions(module: &Element, emitter: &mut Emitter, notes: &mut Notes) {
    // A cone's base keeps its random directions within the cone.
    let is_in_shape = matches!(emitter.shape, Shape::Funnel(funnel) if funnel.stray > 0.0);
    if !is_in_shape {
        emitter.birth.randomize = random_direction(module);
    }
    emitter.birth.spherize = rounded(share(module, "sphericalDirectionAmount", 0.0));
    notes.add_if(number(module, "m_Texture/fileID", 0.0) != 0.0, "the shape's texture is left out");
}
