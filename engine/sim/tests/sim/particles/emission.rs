//! When particles are born: rates, bursts, intervals and children.

use emberline_proto::v1::{Move, Spawn};
use glam::{DVec3, Vec3};

use crate::harness::{Pair, TICK_SECONDS, assert_fills, assert_near, coasting, set_parameter};

/// Plays an emitter in an effect that has a parameter `gate`, which starts at 1.
fn playing_with_gate(emitter: &str) -> Pair {
    Pair::playing(&format!("{emitter}\n[parameters]\ngate = {{ default = 1, min = -1, max = 9 }}"))
}

/// Returns an emitter of two hidden red parents with a child of these lines.
///
/// The parents start 1 m along +X and −X, fly outward at 6 m/s, and live for half a second.
fn two_parents_of(child: &str) -> String {
    format!(
        "emit.burst = 2
        shape.circle = {{ radius = 1, places = 2 }}
        birth = {{ life = 0.5, speed = 6, tints = ['#f00'] }}
        draw.head = 'none'
        [[emitter.child]]
        {child}"
    )
}

/// How far from the origin such a parent is at the last tick that it lives through.
const PARENT_LAST_METRES: f64 = 1.0 + 6.0 * 29.0 * TICK_SECONDS;

#[test]
fn each_whole_unit_of_the_accumulator_is_a_birth_at_its_own_moment() {
    let mut pair = Pair::playing("emit.rate = 100\nbirth = { life = 9, velocity = [1, 0, 0] }");
    assert_eq!(pair.counts_over(6), [1, 3, 5, 6, 8, 10]);
    for (particle, nth) in pair.particles_after(54).iter().zip(1..=100) {
        assert_near(particle.position.x, 1.0 - f64::from(nth) / 100.0, 1e-5);
    }
    pair.send(set_parameter("density", 0.5));
    assert_eq!(pair.particles_after(60).len(), 150);
}

#[test]
fn a_negative_rate_spawns_nothing_and_disabling_empties_the_accumulator() {
    let mut pair = playing_with_gate("emit = { rate = 20, enabled.parameter = 'gate' }");
    pair.run(2);
    pair.send(set_parameter("gate", 0.0));
    pair.run(1);
    pair.send(set_parameter("gate", 1.0));
    assert_eq!(pair.counts_over(3), [0, 0, 1]);

    let mut pair = playing_with_gate("emit.rate = { value = 60, parameter = 'gate' }");
    pair.send(set_parameter("gate", -1.0));
    pair.run(5);
    pair.send(set_parameter("gate", 1.0));
    assert_eq!(pair.counts_over(2), [1, 2]);
}

#[test]
fn a_burst_releases_its_whole_part_each_time_it_turns_positive() {
    let mut pair = playing_with_gate("emit.burst = { value = 2.9, parameter = 'gate' }");
    assert_eq!(pair.counts_over(2), [2, 2]);
    pair.send(set_parameter("gate", 0.0));
    pair.run(1);
    pair.send(set_parameter("gate", 1.0));
    pair.send(set_parameter("density", 2.0));
    assert_eq!(pair.counts_over(2), [7, 7]);
}

#[test]
fn births_sample_parameters_and_curves_over_time() {
    let mut pair = playing_with_gate(
        "emit.rate = 60
        birth.size = { parameter = 'opacity', over_time = [[0, 0], [1, 6]], period = 0.06 }",
    );
    pair.run(2);
    pair.send(set_parameter("opacity", 0.5));
    // The fourth birth comes after the curve has started again.
    let sizes = [0.1, 0.2, 0.15, 3.0 * (4.0 * TICK_SECONDS - 0.06)];
    for (particle, size) in pair.particles_after(2).iter().zip(sizes) {
        assert_near(particle.sample.scale.x, size, 1e-5);
    }
}

#[test]
fn a_particle_buffer_holds_all_that_is_born_unless_the_effect_caps_it_and_counts_what_it_drops() {
    let mut capped = Pair::playing("emit = { burst = 1000, initial = 500, max_live = 1024 }");
    assert_eq!(capped.particles_after(1).len(), 1024);
    assert_eq!(capped.encoder_counters().births_over_cap, 476);

    assert_eq!(Pair::playing("emit = { burst = 1500 }").particles_after(1).len(), 1500);
}

#[test]
fn an_interval_spawns_once_a_tick_when_time_or_distance_exceeds_it() {
    assert_eq!(Pair::playing("emit = { interval = 0.04, initial = 2 }").counts_over(6), [2, 2, 3, 3, 3, 4]);
    assert_eq!(Pair::playing("emit.interval = 0.001").counts_over(3), [1, 2, 3]);

    let mut pair = Pair::playing("emit.spacing = 0.25");
    assert_eq!(pair.counts_over(2), [0, 0]);
    pair.send(coasting(1, Vec3::X * 6.0));
    assert_eq!(pair.counts_over(6), [0, 0, 1, 1, 1, 2]);
}

#[test]
fn a_live_maximum_pauses_interval_births_without_losing_any() {
    let mut pair = Pair::playing("emit = { interval = 0, max_live = 2 }\nbirth.life = 0.1");
    assert_eq!(pair.counts_over(9), [1, 2, 2, 2, 2, 2, 2, 2, 2]);
    assert_eq!(pair.counters().births, 4);
    assert_eq!(pair.counters().births_over_cap, 0);
}

#[test]
fn a_total_or_a_duration_stops_the_emitter_and_the_instance_goes_with_its_last_particle() {
    for (emit, births) in [
        ("rate = 600, total = 25", 25),
        ("rate = 100, delay = 0.25, duration = 0.305", 30),
        ("burst = 4, delay = 0.5", 4),
    ] {
        let mut pair = Pair::playing(&format!("emit = {{ {emit} }}"));
        pair.run(60);
        assert_eq!(pair.counters().births, births, "{emit}");
        assert_eq!(pair.counters().instances, 1, "{emit}");
        pair.run(36);
        assert_eq!(pair.encoder_counters().instances, 0, "{emit}");
    }
}

#[test]
fn an_emitter_that_moves_three_metres_in_a_tick_spreads_its_births_along_the_way() {
    let mut pair = Pair::playing("emit.rate = 1800");
    pair.run(1);
    pair.send(Move::to(1, [3.0, 0.0, 0.0]));
    let particles = pair.particles_after(1);
    for (particle, nth) in particles[30..].iter().zip(1..=30) {
        assert_near(particle.position.x, 0.1 * f64::from(nth), 1e-4);
        // Ages are whole sixteenths of a tick.
        assert_near(particle.sample.age, TICK_SECONDS * f64::from(30 - nth) / 30.0, TICK_SECONDS / 15.9);
    }
}

#[test]
fn a_teleport_leaves_no_trail_and_lends_no_speed() {
    let mut pair = Pair::playing("emit = { rate = 1800, spacing = 1 }\nbirth.inherit_velocity = {}");
    pair.run(1);
    pair.send(Move { teleport: true, ..Move::to(1, [3.0, 0.0, 0.0]) });
    let particles = pair.particles_after(1);
    assert_eq!(particles.len(), 60);
    for particle in &particles[30..] {
        assert_eq!(particle.position.x, 3.0);
        assert_eq!(particle.velocity, Vec3::ZERO);
    }
    let source = pair.first_source();
    assert_eq!(source.placement(-0.5).anchor, source.placement(0.0).anchor);
}

#[test]
fn inherited_movement_is_one_steps_worth_over_thirty_times_the_sampling_period() {
    let mut pair =
        Pair::playing("emit = { burst = 500, delay = 0.1 }\nbirth.inherit_movement = { scale = 3, variation = 0.5 }");
    pair.send(coasting(1, Vec3::X * 12.0));
    // A step is 0.2 m, and at 60 ticks a second the first period over 1/30 s is 0.05 s.
    let inherited = 0.2 * 3.0 / (30.0 * 0.05);
    let particles = pair.particles_after(6);
    assert_fills(particles.iter().map(|particle| particle.velocity.x), 0.5 * inherited, 1.5 * inherited);
}

#[test]
fn a_child_accumulates_once_for_each_parent_and_spawns_along_its_path() {
    let children = Pair::playing(&two_parents_of("emit.rate = 100\nbirth.life = 9")).particles_after(7);
    let mut places: Vec<_> = children.iter().map(|child| child.position.x).collect();
    places.sort_by(f64::total_cmp);
    assert_eq!(places.len(), 20);
    for nth in 0..10 {
        let expected = 1.0 + 0.06 * (nth + 1) as f64;
        assert_near(places[10 + nth], expected, 1e-4);
        assert_near(places[9 - nth], -expected, 1e-4);
    }
}

#[test]
fn a_child_may_take_its_parents_velocity_and_tint() {
    let child = "emit.burst = 400\nbirth = { inherit_velocity.variation = 0.5, inherit_tint = true }";
    let children = Pair::playing(&two_parents_of(child)).particles_after(1);
    // Each is at an X of 1 or −1, so the product is its speed outward.
    assert_fills(children.iter().map(|child| child.velocity.x * child.position.x as f32), 3.0, 9.0);
    assert!(children.iter().all(|child| child.sample.color.truncate() == Vec3::X));
}

#[test]
fn a_child_may_burst_at_its_parents_death_or_at_each_bounce() {
    let mut pair = Pair::playing(&two_parents_of("emit = { when = 'death', burst = 3 }"));
    assert_eq!(pair.particles_after(30).len(), 0);
    let children = pair.particles_after(1);
    assert_fills(children.iter().map(|child| child.position.x.abs()), PARENT_LAST_METRES, PARENT_LAST_METRES);
    assert_eq!(children.len(), 6);

    // The ball lands at 4, 2, 1 and 0.5 m/s, and then settles.
    let mut ball = Pair::playing(
        "emit.burst = 1
        birth = { life = 4, velocity = [1, 4, 0] }
        motion = { gravity = 8, collision = {} }
        draw.head = 'none'
        [[emitter.child]]
        emit = { when = 'bounce', burst = 1 }
        birth.life = 9",
    );
    let marks = ball.particles_after(230);
    assert_eq!(marks.len(), 4, "{marks:?}");
    assert!(marks.iter().all(|mark| mark.position.y == 0.0), "{marks:?}");
}

#[test]
fn a_follower_rides_its_parent_and_stays_where_that_dies() {
    let follower = "space = 'anchored'
        position = [0, 1, 0]
        emit.burst = 1
        birth = { life = 2, velocity = [0, 0, 1] }";
    let mut pair = Pair::spawning(&two_parents_of(follower), Spawn::new(1, "test", [0.0, 5.0, 0.0]));
    assert!(pair.particles_after(16)[0].position.distance(DVec3::new(2.5, 6.0, 0.25)) < 1e-3);
    assert!(pair.particles_after(45)[0].position.distance(DVec3::new(PARENT_LAST_METRES, 6.0, 1.0)) < 1e-3);
}

#[test]
fn children_have_their_own_material_and_sort_with_their_parent() {
    let emitter = "emit.burst = 1
        birth.speed = 9
        [[emitter.child]]
        position = [4, 0, 0]
        emit.rate = 60
        draw.blend = 'add'";
    let mut pair = Pair::spawning(emitter, Spawn::new(1, "test", [1.0, 2.0, 3.0]));
    pair.run(20);
    let sources: Vec<_> = pair.replica().sources().collect();
    let [parent, child] = sources[..] else { panic!("there are {} sources", sources.len()) };
    assert_eq!(parent.look().name, "test/0");
    assert_eq!(child.look().name, "test/0/0");
    assert_ne!(parent.look().material().blend, child.look().material().blend);
    assert_eq!(parent.placement(0.0).anchor, child.placement(0.0).anchor);
}
