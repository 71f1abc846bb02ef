//! The shapes that births fill evenly, and the sweeps that take births round them.

use std::f32::consts::TAU;

use emberline_effects::format::{Angle, Ball, Cylinder, Funnel, Shell, Sweep, SweepMode, Torus};
use glam::Vec3;

use super::birthplace::{Birthplace, level};
use super::releases::BirthOrder;
use crate::math::{Random, sin_cos};

/// What rounding may take from a share of a way, or from a whole turn.
const SLACK: f32 = 1e-4;

/// Returns the share of a line or an arc that a birth is along it. A closed way ends where it starts.
pub(super) fn swept(sweep: Sweep, is_closed: bool, order: BirthOrder, random: &mut Random) -> f32 {
    let seconds = (order.time - f64::from(order.seconds_ago)).max(0.0);
    let passes = seconds * f64::from(sweep.speed);
    let share = match sweep.mode {
        SweepMode::Random => random.unit(),
        SweepMode::Loop => (passes - (passes + f64::from(SLACK)).floor()).max(0.0) as f32,
        SweepMode::PingPong => 1.0 - (passes.rem_euclid(2.0) as f32 - 1.0).abs(),
        SweepMode::Burst => {
            let gaps = if is_closed { order.batch_size } else { order.batch_size.saturating_sub(1) };
            order.in_batch as f32 / gaps.max(1) as f32
        }
    };
    if sweep.step > 0.0 { ((share / sweep.step + SLACK).floor() * sweep.step).min(1.0) } else { share }
}

/// Returns the level unit vector towards a birth on an arc.
fn outward(Angle(arc): Angle, sweep: Sweep, order: BirthOrder, random: &mut Random) -> Vec3 {
    level(arc * swept(sweep, arc.abs() >= TAU - SLACK, order, random))
}

/// Draws a share of a disc's radius within its outer `thickness`, so that equal areas get equally many births.
fn across_disc(thickness: f32, random: &mut Random) -> f32 {
    let inner = 1.0 - thickness;
    random.between([inner * inner, 1.0]).sqrt()
}

#[inline(never)]
pub(super) fn in_ball(ball: &Ball, order: BirthOrder, random: &mut Random) -> Birthplace {
    let heading = outward(ball.arc, ball.sweep, order, random);
    // Slices of a sphere that are equally high have equal areas.
    let y = random.between([if ball.half { 0.0 } else { -1.0 }, 1.0]);
    let direction = heading * (1.0 - y * y).max(0.0).sqrt() + Vec3::Y * y;
    let inner = 1.0 - ball.thickness;
    let share = if ball.crowded {
        random.between([inner, 1.0])
    } else {
        libm::cbrtf(random.between([inner * inner * inner, 1.0]))
    };
    Birthplace::new(direction * (share * ball.radius), direction)
}

#[inline(never)]
pub(super) fn in_cylinder(cylinder: &Cylinder, order: BirthOrder, random: &mut Random) -> Birthplace {
    let direction = outward(cylinder.arc, cylinder.sweep, order, random);
    // This power is Godot's. It is 1 for straight sides, and a half for a cone, whose surface it covers evenly.
    let skew = (1.0 - cylinder.taper).max(0.5);
    let up = 1.0 - libm::powf(random.unit(), skew);
    let radius = cylinder.radius * across_disc(cylinder.thickness, random) * (1.0 - cylinder.taper * up);
    Birthplace::new(direction * radius + Vec3::Y * ((up - 0.5) * cylinder.height), direction)
}

#[inline(never)]
pub(super) fn in_funnel(funnel: &Funnel, order: BirthOrder, random: &mut Random) -> Birthplace {
    let on_unit_disc = outward(funnel.arc, funnel.sweep, order, random) * across_disc(funnel.thickness, random);
    let mut lean = on_unit_disc;
    if funnel.stray > 0.0 {
        let anywhere = level(TAU * random.unit()) * across_disc(1.0, random);
        lean += (anywhere - lean) * funnel.stray;
    }
    let (sin, cos) = sin_cos(funnel.angle.0);
    let direction = (lean * sin + Vec3::Y * cos).normalize_or(Vec3::Y);
    Birthplace::new(on_unit_disc * funnel.radius + direction * random.between([0.0, funnel.length]), direction)
}

#[inline(never)]
pub(super) fn in_torus(torus: &Torus, order: BirthOrder, random: &mut Random) -> Birthplace {
    let heading = outward(torus.arc, torus.sweep, order, random);
    let (sin, cos) = sin_cos(TAU * random.unit());
    let direction = heading * cos + Vec3::Y * sin;
    Birthplace::new(heading * torus.radius + direction * (torus.tube * across_disc(torus.thickness, random)), direction)
}

#[inline(never)]
pub(super) fn on_shell(shell: &Shell, random: &mut Random) -> Birthplace {
    // A face lies across the chosen axis, and an edge along it.
    let chosen = random.below(3) as usize;
    let position = std::array::from_fn(|axis| {
        let mut share = random.signed();
        let is_at_side = (axis == chosen) != shell.edges;
        if is_at_side {
            share = share.signum() * (1.0 - shell.thickness[axis] * share.abs());
        }
        share * shell.size[axis] / 2.0
    });
    Birthplace::new(Vec3::from_array(position), Vec3::Y)
}

/// Picks one of `positions`, which has at least one, with its entry of `directions` if there are any.
#[inline(never)]
pub(super) fn among_points(positions: &[[f32; 3]], directions: &[[f32; 3]], random: &mut Random) -> Birthplace {
    let chosen = random.below(positions.len() as u32) as usize;
    let direction = directions.get(chosen).map_or(Vec3::Y, |&given| Vec3::from(given).normalize_or(Vec3::Y));
    Birthplace::new(positions[chosen].into(), direction)
}
