//! Emitters whose motion is one of the formulas of `closed_form`.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::TickRate;
use emberline_proto::v1::{Move, Spawn};
use emberline_sim::{ExactParticle, Options};
use glam::{DQuat, DVec3, Quat};

use crate::harness::{Pair, assert_close, assert_fills, assert_near, emitter_library, spawn};

/// The vectors that a file calls `a`, `b` and `c`.
const A: DVec3 = DVec3::new(1.0, 2.0, 3.0);
const B: DVec3 = DVec3::new(-2.0, 0.5, 1.5);
const C: DVec3 = DVec3::new(0.4, -0.7, 0.9);
/// The size of a particle whose file gives none.
const DEFAULT_SIZE: f32 = 0.1;

/// Returns the lines of a burst that lives for two seconds, with these keys in its `closed_form`.
fn emitter(births: u32, form: &str) -> String {
    format!("emit.burst = {births}\nbirth.life = 2\n[emitter.closed_form]\n{form}")
}

/// Returns the lines of one particle of a type, with [`A`], [`B`] and [`C`].
fn emitter_of_type(form_type: &str) -> String {
    emitter(1, &format!("type = '{form_type}'\na.vector = {A}\nb.vector = {B}\nc.vector = {C}"))
}

/// Returns a burst at an age of half a second. It is born at the end of its first tick.
fn after_half_a_second(mut pair: Pair) -> Vec<ExactParticle> {
    pair.particles_after(1 + 30)
}

#[test]
fn each_type_is_at_its_formula_with_only_its_local_vectors_turned() {
    let age = 0.5;
    let local = DQuat::from_rotation_z(FRAC_PI_2.into());
    let arc = |velocity: DVec3, acceleration: DVec3| velocity * age + acceleration * age * age / 2.0;
    let spun = |spin: DVec3, offset: DVec3| DQuat::from_scaled_axis(spin * age) * offset;
    let swarm = DVec3::new(C.x * (B.x * age).cos(), C.y * (B.y * age).cos(), -C.z * (B.z * age).sin());
    for (form_type, expected) in [
        ("still", DVec3::ZERO),
        ("local_velocity", local * A * age),
        ("arc", arc(local * A, B)),
        ("spinning_arc", spun(C, arc(local * A, B))),
        ("swarm", local * A * age + swarm),
        ("local_arc", arc(local * A, local * B)),
        ("local_spinning_arc", spun(local * C, arc(local * A, local * B))),
        ("world_arc", arc(A, B)),
        ("world_spinning_arc", spun(C, arc(A, B))),
        ("world_velocity", A * age),
    ] {
        let origin = DVec3::X * 10.0;
        let spawn = Spawn { rotation: Some(Quat::from_rotation_z(FRAC_PI_2).into()), ..Spawn::new(1, "test", origin) };
        let particles = after_half_a_second(Pair::spawning(&emitter_of_type(form_type), spawn));
        assert_close(particles[0].position, origin + expected, 1e-3);
    }
}

#[test]
fn an_explosion_throws_at_one_speed_in_directions_that_c_stretches() {
    let directions = |stretch: &str| {
        let form = format!("type = 'explode'\na.vector = [4, 2, 0]\nb.vector = [0, -8, 0]\nc.vector = {stretch}");
        let particles = after_half_a_second(Pair::playing(&emitter(300, &form)));
        // All rise at `a.y` and fall by `b`. What is left is half a second at a speed of `a.x`.
        let shared = DVec3::Y * (2.0 * 0.5 - 8.0 * 0.25);
        particles.iter().map(|particle| (particle.position - shared) / (4.0 * 0.5)).collect::<Vec<_>>()
    };
    for direction in directions("[1, 0, 3]") {
        assert!((direction.length() - 1.0).abs() < 1e-3);
        assert!(direction.y.abs() < 1e-4);
    }
    assert_fills(directions("[1, 1, 1]").iter().map(|direction| direction.y), -1.0, 1.0);
    assert!(directions("[0, 0, 0]").iter().all(|direction| direction.length() < 1e-4));
}

#[test]
fn an_implosion_swings_its_stretched_offset_through_the_origin() {
    let form = "type = 'implode'\na.vector = [3, 0, 0]\nb.vector = [0, 4, 0]\nc.vector = [2, 1, 0]\noffset.length = 1";
    let mut pair = Pair::playing(&emitter(200, form));
    // A particle is at its offset times `1 + cos(a.x·t)`, which is 2 at its birth.
    let offsets: Vec<_> = pair.particles_after(1).iter().map(|particle| particle.position / 2.0).collect();
    assert_fills(offsets.iter().map(|offset| offset.x), -2.0, 2.0);
    for (particle, offset) in pair.particles_after(30).iter().zip(offsets) {
        assert_close(particle.position, offset.with_z(0.0) * (1.0 + 1.5_f64.cos()) + DVec3::Y, 1e-3);
    }
}

#[test]
fn vectors_take_a_random_length_and_the_offset_is_across_its_axis() {
    let form = "type = 'world_velocity'
        a = { vector = [2, 0, 0], scale = [1, 3] }
        offset = { axis = [5, 0, 0], length = [1, 2] }";
    let particles = after_half_a_second(Pair::playing(&emitter(400, form)));
    assert_fills(particles.iter().map(|particle| particle.position.x), 1.0, 3.0);
    let offsets: Vec<_> = particles.iter().map(|particle| particle.position.with_x(0.0)).collect();
    assert_fills(offsets.iter().map(|offset| offset.length()), 1.0, 2.0);
    assert_fills(offsets.iter().map(|offset| offset.normalize().y), -1.0, 1.0);
}

#[test]
fn life_spreads_either_way_and_is_never_negative() {
    // The lives are spread evenly from −1 to 5 s.
    let counts = Pair::playing(&emitter(1000, "life_spread = 3")).counts_over(302);
    for (tick, share_alive) in [(0, 5.0 / 6.0), (120, 0.5), (240, 1.0 / 6.0)] {
        assert_near(counts[tick] as f64 / 1000.0, share_alive, 0.05);
    }
    assert_eq!(counts[301], 0);
}

#[test]
fn scale_and_opacity_spread_clamp_and_run_straight() {
    let form = "scale = { start = 0, end = 10, spread = 2 }\nopacity = { start = 1, end = 0, spread = 0.5 }";
    let mut pair = Pair::playing(&emitter(400, form));
    let born = pair.particles_after(1);
    let at_quarter = pair.particles_after(30);
    let at_half = pair.particles_after(30);

    let scale = |particle: &ExactParticle| particle.sample.scale.x / DEFAULT_SIZE;
    let opacity = |particle: &ExactParticle| particle.sample.color.w;
    assert_fills(born.iter().map(scale), 0.1, 2.0);
    assert_fills(born.iter().map(opacity), 0.5, 1.0);

    // A straight line ends as far past its middle as it starts before it.
    let at_death = |read: fn(&ExactParticle) -> f32| {
        born.iter().zip(&at_half).map(move |(born, at_half)| 2.0 * read(at_half) - read(born))
    };
    assert_fills(at_death(scale), 8.0, 10.0);
    assert_fills(at_death(opacity), 0.0, 0.5);
    let halfway_size = f64::from(born[7].sample.scale.x + at_half[7].sample.scale.x) / 2.0;
    assert_near(at_quarter[7].sample.scale.x, halfway_size, 1e-5);
}

#[test]
fn the_tick_rate_does_not_matter_and_an_anchored_particle_takes_the_live_origin() {
    let position_after_a_second = |rate| {
        let options = Options { rate: TickRate::new(rate).unwrap(), ..Options::default() };
        let mut pair = Pair::new(emitter_library(&emitter_of_type("swarm")), options);
        pair.send(spawn(1));
        pair.particles_after(rate as usize + 1)[0].position
    };
    assert_close(position_after_a_second(20), position_after_a_second(240), 1e-4);

    for (space, followed_metres) in [("world", 0.0), ("anchored", 7.0)] {
        let mut pair = Pair::playing(&format!("space = '{space}'\n{}", emitter_of_type("world_velocity")));
        pair.run(1);
        pair.send(Move::to(1, DVec3::Z * 7.0));
        assert_close(pair.particles_after(30)[0].position, A * 0.5 + DVec3::Z * followed_metres, 1e-3);
    }
}
