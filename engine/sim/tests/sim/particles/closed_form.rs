use std::f32::consts::FRAC_PI_2;

use emberline_proto::TickRate;
use emberline_proto::v1::{Move, Spawn};
use emberline_sim::{ExactParticle, Options};
use glam::{DQuat, DVec3, Quat};

use crate::{Pair, assert_close, assert_fills, assert_near, library};

const A: DVec3 = DVec3::new(1.0, 2.0, 3.0);
const B: DVec3 = DVec3::new(-2.0, 0.5, 1.5);
const C: DVec3 = DVec3::new(0.4, -0.7, 0.9);

fn emitter(births: u32, form: &str) -> String {
    format!("emit.burst = {births}\nbirth.life = 2\n[emitter.closed_form]\n{form}")
}

fn of_type(kind: &str) -> String {
    emitter(1, &format!("type = '{kind}'\na.vector = {A}\nb.vector = {B}\nc.vector = {C}"))
}

/// A burst is born at the end of its tick, so this is half a second old.
fn half_a_second(pair: &mut Pair) -> Vec<ExactParticle> {
    pair.after(31)
}

#[test]
fn each_type_is_at_its_formula_with_only_its_local_vectors_turned() {
    let (t, turn) = (0.5, DQuat::from_rotation_z(FRAC_PI_2.into()));
    let arc = |a: DVec3, b: DVec3| a * t + b * t * t / 2.0;
    let spun = |c: DVec3, arc: DVec3| DQuat::from_scaled_axis(c * t) * arc;
    let swarm = DVec3::new(C.x * (B.x * t).cos(), C.y * (B.y * t).cos(), -C.z * (B.z * t).sin());
    let table = [
        ("still", DVec3::ZERO),
        ("local_velocity", turn * A * t),
        ("arc", arc(turn * A, B)),
        ("spinning_arc", spun(C, arc(turn * A, B))),
        ("swarm", turn * A * t + swarm),
        ("local_arc", arc(turn * A, turn * B)),
        ("local_spinning_arc", spun(turn * C, arc(turn * A, turn * B))),
        ("world_arc", arc(A, B)),
        ("world_spinning_arc", spun(C, arc(A, B))),
        ("world_velocity", A * t),
    ];
    for (kind, expected) in table {
        let spawn =
            Spawn { rotation: Some(Quat::from_rotation_z(FRAC_PI_2).into()), ..Spawn::new(1, "test", DVec3::X * 10.0) };
        assert_close(
            half_a_second(&mut Pair::spawning(&of_type(kind), spawn))[0].position,
            DVec3::X * 10.0 + expected,
            1e-3,
        );
    }
}

#[test]
fn an_explosion_throws_at_one_speed_in_directions_that_c_stretches() {
    let throws = |c: &str| {
        let form = format!("type = 'explode'\na.vector = [4, 2, 0]\nb.vector = [0, -8, 0]\nc.vector = {c}");
        let particles = half_a_second(&mut Pair::playing(&emitter(300, &form)));
        particles
            .into_iter()
            .map(|particle| (particle.position - DVec3::Y * (2.0 * 0.5 - 8.0 * 0.25)) / (4.0 * 0.5))
            .collect::<Vec<_>>()
    };
    assert!(throws("[1, 0, 3]").iter().all(|n| (n.length() - 1.0).abs() < 1e-3 && n.y.abs() < 1e-4));
    assert_fills(throws("[1, 1, 1]").iter().map(|n| n.y), -1.0, 1.0);
    assert!(throws("[0, 0, 0]").iter().all(|n| n.length() < 1e-4));
}

#[test]
fn an_implosion_swings_its_stretched_offset_through_the_origin() {
    let form = "type = 'implode'\na.vector = [3, 0, 0]\nb.vector = [0, 4, 0]\nc.vector = [2, 1, 0]\noffset.length = 1";
    let mut pair = Pair::playing(&emitter(200, form));
    let offsets: Vec<_> = pair.after(1).iter().map(|particle| particle.position / 2.0).collect();
    assert_fills(offsets.iter().map(|offset| offset.x), -2.0, 2.0);
    for (particle, offset) in pair.after(30).iter().zip(offsets) {
        assert_close(particle.position, offset.with_z(0.0) * (1.0 + 1.5_f64.cos()) + DVec3::Y, 1e-3);
    }
}

#[test]
fn vectors_take_a_random_length_and_the_offset_is_across_its_axis() {
    let form = "type = 'world_velocity'\na = { vector = [2, 0, 0], scale = [1, 3] }\noffset = { axis = [5, 0, 0], length = [1, 2] }";
    let particles = half_a_second(&mut Pair::playing(&emitter(400, form)));
    assert_fills(particles.iter().map(|particle| particle.position.x), 1.0, 3.0);
    assert_fills(particles.iter().map(|particle| particle.position.with_x(0.0).length()), 1.0, 2.0);
    assert_fills(particles.iter().map(|particle| particle.position.with_x(0.0).normalize().y), -1.0, 1.0);
}

#[test]
fn life_spreads_either_way_and_is_never_negative() {
    let counts = Pair::playing(&emitter(1000, "life_spread = 3")).counts(302);
    for (tick, share) in [(0, 5.0 / 6.0), (120, 0.5), (240, 1.0 / 6.0)] {
        assert_near(counts[tick] as f64 / 1000.0, share, 0.05);
    }
    assert_eq!(counts[301], 0);
}

#[test]
fn scale_and_opacity_spread_clamp_and_run_straight() {
    let mut pair = Pair::playing(&emitter(
        400,
        "scale = { start = 0, end = 10, spread = 2 }\nopacity = { start = 1, end = 0, spread = 0.5 }",
    ));
    let [born, early, middle] = [1, 30, 30].map(|ticks| pair.after(ticks));
    assert_fills(born.iter().map(|particle| particle.sample.scale.x / 0.1), 0.1, 2.0);
    assert_fills(born.iter().map(|particle| particle.sample.color.w), 0.5, 1.0);
    let at_death = |pick: fn(&ExactParticle) -> f32| {
        born.iter().zip(&middle).map(move |(born, middle)| 2.0 * pick(middle) - pick(born))
    };
    assert_fills(at_death(|particle| particle.sample.scale.x / 0.1), 8.0, 10.0);
    assert_fills(at_death(|particle| particle.sample.color.w), 0.0, 0.5);
    assert_near(early[7].sample.scale.x, f64::from(born[7].sample.scale.x + middle[7].sample.scale.x) / 2.0, 1e-5);
}

#[test]
fn the_tick_rate_does_not_matter_and_an_anchored_particle_takes_the_live_origin() {
    let [slow, fast] = [20, 240].map(|rate| {
        let mut pair =
            Pair::new(library(&of_type("swarm")), Options { rate: TickRate::new(rate).unwrap(), ..Options::default() });
        pair.send(Spawn::new(1, "test", DVec3::ZERO));
        pair.after(rate as usize + 1)[0].position
    });
    assert_close(slow, fast, 1e-4);
    for (space, followed) in [("world", 0.0), ("anchored", 7.0)] {
        let mut pair = Pair::playing(&format!("space = '{space}'\n{}", of_type("world_velocity")));
        pair.run(1);
        pair.send(Move::to(1, DVec3::Z * 7.0));
        assert_close(pair.after(30)[0].position, A * 0.5 + DVec3::Z * followed, 1e-3);
    }
}
