//! The velocity that a node's particles are born with.

use glam::DVec3;

use super::placement::bounded_vector;
use super::system::System;
use crate::format::{Aim, Emitter, Inherit, Range, Shape};
use crate::import::builders::{DEGREES, bounded};
use crate::import::notes::Notes;

/// Directions stray by this many degrees either way unless the node says otherwise.
const DEFAULT_SPREAD: f64 = 45.0;
/// A direction that is nearer than this to Y, in radians, swings about X instead.
const UPRIGHT_RADIANS_MAX: f64 = 1e-4;

/// Sets the speed and the aim of an emitter's births. Its shape must be set already.
pub(super) fn launch(emitter: &mut Emitter, system: &System<'_>, notes: &mut Notes) {
    let System { process, placement, pace, .. } = system;
    let inherited = process.number("inherit_velocity_ratio", 0.0) * pace;
    if inherited != 0.0 {
        emitter.birth.inherit_velocity = Some(Inherit { scale: bounded(inherited), ..Inherit::default() });
    }

    let stated = process.vector("direction", DVec3::X);
    let direction =
        if process.is_flat { stated.with_z(0.0).normalize_or(DVec3::X) } else { stated.normalize_or(DVec3::Z) };
    let spread = process.number("spread", DEFAULT_SPREAD).abs().min(180.0);
    let tilt = if process.is_flat { 0.0 } else { spread * (1.0 - process.number("flatness", 0.0).clamp(0.0, 1.0)) };
    let towards = placement.birth_matrix() * direction;
    let metres_a_second = towards.length() * placement.unit * pace;
    let [low, high] = process.range("initial_velocity", 0.0).map(|speed| bounded(speed * metres_a_second));
    if [low, high] == [0.0; 2] {
        return;
    }
    let is_distorted = spread > 0.0 && !placement.is_evenly_scaled();
    notes.add_if(is_distorted, "its uneven scale does not stretch the spread of its velocities");

    let spread = [spread, tilt].map(|degrees| DEGREES.convert(degrees));
    let has_normals = matches!(&emitter.shape, Shape::Points { directions, .. } if !directions.is_empty());
    let aim = if has_normals {
        // In a plane each point holds its own aim. In space, Godot's Y about a normal is opposite to the format's.
        let towards = if process.is_flat { DVec3::Z } else { direction.with_y(-direction.y) };
        Aim { towards: bounded_vector(towards), spread, relative: true, ..Aim::default() }
    } else {
        let axis = if process.is_flat { DVec3::Z } else { placement.node_axes() * swing_axis(direction) };
        Aim {
            towards: bounded_vector(towards.normalize_or(DVec3::Y)),
            spread,
            axis: bounded_vector(axis),
            relative: false,
        }
    };
    emitter.birth.speed = Range { low, high }.into();
    emitter.birth.aim = Some(aim);
}

/// Returns the axis that directions swing about. `flatness` presses them into the plane across it.
fn swing_axis(direction: DVec3) -> DVec3 {
    if direction.cross(DVec3::Y).length() < UPRIGHT_RADIANS_MAX { DVec3::X } else { DVec3::Y }
}
