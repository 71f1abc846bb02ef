//! How large a node's particles are, and which way they face.

use glam::{DMat3, DVec3};

use super::parameter::{Parameter, sample_places, sampled, through};
use super::sheet;
use super::system::System;
use crate::format::{
    Angle, Axes, Blend, BySpeed, Channel, Curve, CurveRange, Draw, Emitter, Facing, Order, Range, Terms,
};
use crate::import::builders::channels::steady;
use crate::import::builders::{DEGREES, bounded, euler_angles, rounded};
use crate::import::importers::godot::material::{Billboard, Look};
use crate::import::notes::Notes;

// The values of `transform_align` that align.
const Z_BILLBOARD: i32 = 1;
const Y_TO_VELOCITY: i32 = 2;
const Z_BILLBOARD_Y_TO_VELOCITY: i32 = 3;

// The values of a GPU node's `draw_order` that do not put the newest on top. A CPU node has only the second, as 2.
const REVERSE_LIFETIME: i32 = 2;
const VIEW_DEPTH: i32 = 3;

/// The most that a curve may multiply a size by.
const SIZE_FACTOR_MAX: f64 = 100.0;
/// The two speeds of `by_speed` are at least this far apart, in m/s.
const SPEED_SPAN_MIN: f32 = 0.002;
/// Slopes are measured over this much of a life either way.
const SLOPE_REACH: f64 = 1.0 / 128.0;

/// Gives an emitter the head of one draw pass. It returns `None` if that has no size.
pub(super) fn drawn(mut emitter: Emitter, system: &System<'_>, look: &Look, notes: &mut Notes) -> Option<Emitter> {
    let size = birth_size(system, look);
    if size.high <= 0.0 {
        notes.add("its particles have a scale of 0, so they are left out");
        return None;
    }
    emitter.birth.size = size.into();
    emitter.draw = Draw { scale_size: true, order: order(system, look.draw.blend), ..look.draw.clone() };
    if look.takes_scale {
        scale_over_life(&mut emitter.draw, system);
        emitter.draw.by_speed = scale_by_speed(system, notes);
    }
    orient(&mut emitter.draw, system, look.billboard);
    sheet::choose_cells(&mut emitter, system, look, notes);
    Some(emitter)
}

fn birth_size(system: &System<'_>, look: &Look) -> Range {
    if !look.takes_scale {
        return Range::fixed(bounded(look.size * system.placement.unit));
    }
    let size = |scale: f64| bounded((scale * look.size * system.placement.metres()).abs());
    let [first, second] = system.process.range("scale", 1.0).map(size);
    Range { low: first.min(second), high: first.max(second) }
}

fn order(system: &System<'_>, blend: Blend) -> Option<Order> {
    let order = match system.node.keys.choice("draw_order", 0) {
        REVERSE_LIFETIME if system.node.is_gpu => Order::NewestFirst,
        REVERSE_LIFETIME | VIEW_DEPTH => Order::Depth,
        _ => Order::OldestFirst,
    };
    let default = if blend == Blend::Alpha { Order::Depth } else { Order::OldestFirst };
    // Light adds up alike in any order.
    (order != default && blend != Blend::Add).then_some(order)
}

fn scale_over_life(draw: &mut Draw, system: &System<'_>) {
    let System { process, placement, .. } = system;
    let mut curves = [None, None, None];
    if process.flag("split_scale") {
        curves = ["scale_curve_x", "scale_curve_y", "scale_curve_z"].map(|name| process.curve(name));
    } else if let Some(three) = process.curve_for_each_axis("scale_curve") {
        curves = three.map(Some);
    } else if let Some(curve) = process.curve("scale_curve") {
        // A CPU node stops at nothing, and a GPU node grows again, as a mirror image that is not mirrored here.
        let factor = |value: f64| if system.node.is_gpu { value.abs() } else { value };
        draw.size = sampled(&curve, |value| factor(value).clamp(0.0, SIZE_FACTOR_MAX));
    }

    // The size at birth holds the mean of the node's scale, which leaves how each axis differs from that.
    let is_stretched = placement.is_local && !placement.is_evenly_scaled();
    let stretch = if is_stretched { placement.scale.abs() * placement.unit / placement.metres() } else { DVec3::ONE };
    let [x, y, z] = [0, 1, 2].map(|axis| match &curves[axis] {
        // A quad has no depth.
        _ if axis == 2 && draw.mesh.is_none() => Channel::default(),
        Some(curve) => {
            let times = CurveRange::fixed(sampled(curve, |value| value * stretch[axis]));
            Channel(Box::new(Terms { times: Some(times), ..Terms::default() }))
        }
        None => steady(Range::fixed(rounded(stretch[axis])), 1.0),
    });
    draw.scale = Axes { x, y, z };
}

fn scale_by_speed(system: &System<'_>, notes: &mut Notes) -> Option<BySpeed> {
    let Parameter { range: [least, most], curve } = system.process.parameter("scale_over_velocity", 0.0);
    let size = sampled(&curve?, |value| value.clamp(0.0, SIZE_FACTOR_MAX));
    let has_three = system.process.curve_for_each_axis("scale_over_velocity_curve").is_some();
    notes.add_if(has_three, "its scale over velocity follows the curve of X on all axes");
    // Godot divides the speed by the width of the range, without first taking its start away.
    let span = bounded((most - least) * system.speeds().factor).max(SPEED_SPAN_MIN);
    Some(BySpeed { speeds: [0.0, span], size: Some(size), color: None, alpha: None })
}

/// Sets the head and its rotation. A material's billboard overrides the node's alignment, and that the particle flags.
fn orient(draw: &mut Draw, system: &System<'_>, billboard: Billboard) {
    let System { node, process, placement, .. } = system;
    let is_mesh = draw.mesh.is_some();
    let facing_camera = if is_mesh { Facing::View } else { Facing::Camera };
    let follows_velocity = process.flag("particle_flag_align_y");
    if node.is_2d {
        return orient_in_2d(draw, system, follows_velocity);
    }
    let clockwise = || angle(system, -1.0, 0.0);
    draw.head = Facing::Fixed;
    match (billboard, node.keys.choice("transform_align", 0)) {
        (Billboard::Camera, _) => draw.head = facing_camera,
        (Billboard::Upright, _) => draw.head = if is_mesh { Facing::Axis } else { Facing::Upright },
        (Billboard::Particles, _) => {
            draw.head = facing_camera;
            draw.rotation.z = clockwise();
        }
        (_, Z_BILLBOARD) => {
            draw.head = facing_camera;
            if process.is_flat && !follows_velocity {
                draw.rotation.z = clockwise();
            }
        }
        (_, Y_TO_VELOCITY) => draw.head = Facing::Velocity,
        (_, Z_BILLBOARD_Y_TO_VELOCITY) => draw.head = Facing::Travel,
        _ if !process.is_flat && process.flag("particle_flag_rotate_y") => draw.rotation.y = angle(system, 1.0, 0.0),
        _ if follows_velocity => draw.head = Facing::Velocity,
        _ if process.is_flat => draw.rotation.z = clockwise(),
        _ => draw.rotation = steady_rotation(placement.node_axes()),
    }
}

fn orient_in_2d(draw: &mut Draw, system: &System<'_>, follows_velocity: bool) {
    let System { process, placement, .. } = system;
    if follows_velocity {
        // A sprite's +Y is its bottom, so that leads.
        draw.head = Facing::Velocity;
        draw.rotation.z = Range::fixed(DEGREES.convert(180.0)).into();
        return;
    }
    // A head that faces the camera takes no rotation from its emitter, so the node's is added here.
    let keeps_node_axes = placement.is_local || !process.is_flat;
    let node_axes = if keeps_node_axes { placement.rotation } else { DMat3::IDENTITY };
    let node_degrees = libm::atan2(-node_axes.y_axis.x, node_axes.y_axis.y).to_degrees();
    let is_mirrored = node_axes.z_axis.z < 0.0;
    if is_mirrored {
        draw.flip = [1.0, 0.0, 0.0];
    }
    // Only particles that stay in a plane are turned by their angle.
    let sense = match (process.is_flat, is_mirrored) {
        (false, _) => 0.0,
        (true, false) => 1.0,
        (true, true) => -1.0,
    };
    draw.head = Facing::Camera;
    draw.rotation.z = angle(system, sense, node_degrees);
}

fn steady_rotation(axes: DMat3) -> Axes<Angle> {
    let [x, y, z] = euler_angles(axes).map(|angle| steady(Range::fixed(angle), Angle(0.0)));
    Axes { x, y, z }
}

/// Returns a particle's angle times `sense`, plus some degrees.
///
/// It is `angle × A(f) + age × angular_velocity × W(f)`, where `A` and `W` are the two curves and `f` is the life
/// fraction. The format adds a speed up over time, so that speed is multiplied by the slope of `f × W(f)`.
fn angle(system: &System<'_>, sense: f64, added_degrees: f64) -> Channel<Angle> {
    let mut channel = system.process.parameter("angle", 0.0).channel(DEGREES.times(sense));
    let terms = &mut channel.0;
    let spin = system.process.parameter("angular_velocity", 0.0);
    terms.speed = DEGREES.times(sense * system.pace).nonzero_range(spin.range);
    if terms.speed.is_some() && spin.curve.is_some() {
        let slope = |fraction: f64| {
            let before = (fraction - SLOPE_REACH).max(0.0);
            let after = (fraction + SLOPE_REACH).min(1.0);
            (after * spin.factor(after) - before * spin.factor(before)) / (after - before)
        };
        terms.speed_times = Some(CurveRange::fixed(through(&sample_places([]), slope)));
    }
    let added = DEGREES.convert(added_degrees);
    if added != Angle(0.0) {
        terms.curve = Some(Curve::constant(added));
    }
    channel
}
