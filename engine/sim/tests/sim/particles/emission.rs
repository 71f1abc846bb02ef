//! When particles are born: rates, bursts, intervals and children.

use emberline_proto::v1::{Move, SetParameter, Spawn};
use glam::{DVec3, Vec3};

use crate::{DT, Pair, assert_fills, assert_near};

const GATE: &str = "\n[parameters]\ngate = { default = 1, min = -1, max = 9 }";

fn set(pair: &mut Pair, name: &str, value: f32) {
    pair.send(SetParameter { id: 1, name: name.into(), value });
}

fn coasting(speed: f32) -> Move {
    Move { id: 1, velocity: Some((Vec3::X * speed).into()), ..Move::default() }
}

#[test]
fn each_whole_unit_of_the_accumulator_is_a_birth_at_its_own_moment() {
    let mut pair = Pair::playing("emit.rate = 100\nbirth = { life = 9, velocity = [1, 0, 0] }");
    assert_eq!(pair.counts(6), [1, 3, 5, 6, 8, 10]);
    for (particle, nth) in pair.after(54).iter().zip(1..=100) {
        assert_near(particle.position.x, 1.0 - f64::from(nth) / 100.0, 1e-5);
    }
    set(&mut pair, "density", 0.5);
    assert_eq!(pair.after(60).len(), 150);
}

#[test]
fn a_negative_rate_bears_nothing_and_disabling_empties_the_accumulator() {
    let mut pair = Pair::playing(&format!("emit = {{ rate = 20, enabled.parameter = 'gate' }}{GATE}"));
    pair.run(2);
    set(&mut pair, "gate", 0.0);
    pair.run(1);
    set(&mut pair, "gate", 1.0);
    assert_eq!(pair.counts(3), [0, 0, 1]);

    let mut pair = Pair::playing(&format!("emit.rate = {{ value = 60, parameter = 'gate' }}{GATE}"));
    set(&mut pair, "gate", -1.0);
    pair.run(5);
    set(&mut pair, "gate", 1.0);
    assert_eq!(pair.counts(2), [1, 2]);
}

#[test]
fn a_burst_releases_its_whole_part_each_time_it_turns_positive() {
    let mut pair = Pair::playing(&format!("emit.burst = {{ value = 2.9, parameter = 'gate' }}{GATE}"));
    assert_eq!(pair.counts(2), [2, 2]);
    set(&mut pair, "gate", 0.0);
    pair.run(1);
    set(&mut pair, "gate", 1.0);
    set(&mut pair, "density", 2.0);
    assert_eq!(pair.counts(2), [7, 7]);
}

#[test]
fn births_sample_parameters_and_curves_over_time() {
    let mut pair = Pair::playing(&format!(
        "emit.rate = 60\nbirth.size = {{ parameter = 'opacity', over_time = [[0, 0], [1, 6]], period = 0.06 }}{GATE}"
    ));
    pair.run(2);
    set(&mut pair, "opacity", 0.5);
    for (particle, expected) in pair.after(2).iter().zip([0.1, 0.2, 0.15, 3.0 * (4.0 * DT - 0.06)]) {
        assert_near(particle.sample.scale.x, expected, 1e-5);
    }
}

#[test]
fn a_pool_holds_all_that_is_born_unless_the_effect_caps_it_and_counts_what_it_drops() {
    let mut pair = Pair::playing("emit = { burst = 1000, initial = 500, max_live = 1024 }");
    assert_eq!((pair.after(1).len(), pair.stream.stage.counters().births_over_cap), (1024, 476));
    assert_eq!(Pair::playing("emit = { burst = 1500 }").after(1).len(), 1500);
}

#[test]
fn an_interval_bears_once_a_tick_when_time_or_distance_exceeds_it() {
    assert_eq!(Pair::playing("emit = { interval = 0.04, initial = 2 }").counts(6), [2, 2, 3, 3, 3, 4]);
    assert_eq!(Pair::playing("emit.interval = 0.001").counts(3), [1, 2, 3]);
    let mut pair = Pair::playing("emit.spacing = 0.25");
    assert_eq!(pair.counts(2), [0, 0]);
    pair.send(coasting(6.0));
    assert_eq!(pair.counts(6), [0, 0, 1, 1, 1, 2]);
}

#[test]
fn a_live_maximum_pauses_interval_births_without_losing_any() {
    let mut pair = Pair::playing("emit = { interval = 0, max_live = 2 }\nbirth.life = 0.1");
    assert_eq!(pair.counts(9), [1, 2, 2, 2, 2, 2, 2, 2, 2]);
    assert_eq!((pair.reference.counters().births, pair.reference.counters().births_over_cap), (4, 0));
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
        assert_eq!((pair.reference.counters().births, pair.reference.counters().instances), (births, 1), "{emit}");
        pair.run(36);
        assert_eq!(pair.stream.stage.counters().instances, 0, "{emit}");
    }
}

#[test]
fn an_emitter_that_moves_three_metres_in_a_tick_spreads_its_births_along_the_way() {
    let mut pair = Pair::playing("emit.rate = 1800");
    pair.run(1);
    pair.send(Move::to(1, [3.0, 0.0, 0.0]));
    for (particle, nth) in pair.after(1)[30..].iter().zip(1..=30) {
        assert_near(particle.position.x, 0.1 * f64::from(nth), 1e-4);
        assert_near(particle.sample.age, DT * f64::from(30 - nth) / 30.0, DT / 15.9);
    }
}

#[test]
fn a_teleport_leaves_no_trail_and_lends_no_speed() {
    let mut pair = Pair::playing("emit = { rate = 1800, spacing = 1 }\nbirth.inherit_velocity = {}");
    pair.run(1);
    pair.send(Move { teleport: true, ..Move::to(1, [3.0, 0.0, 0.0]) });
    let particles = pair.after(1);
    assert!(particles.len() == 60 && particles[30..].iter().all(|p| p.position.x == 3.0 && p.velocity == Vec3::ZERO));
    let source = pair.stream.replica().sources().next().unwrap();
    assert_eq!(source.placement(-0.5).anchor, source.placement(0.0).anchor);
}

#[test]
fn inherited_movement_is_one_steps_worth_over_thirty_times_the_sampling_period() {
    let mut pair =
        Pair::playing("emit = { burst = 500, delay = 0.1 }\nbirth.inherit_movement = { scale = 3, variation = 0.5 }");
    pair.send(coasting(12.0));
    // A step is 0.2 m, and at 60 ticks a second the first period over 1/30 s is 0.05 s.
    let inherited = 0.2 * 3.0 / (30.0 * 0.05);
    assert_fills(pair.after(6).iter().map(|p| p.velocity.x), 0.5 * inherited, 1.5 * inherited);
}

const PARENTS: &str = "emit.burst = 2\nshape.circle = { radius = 1, places = 2 }\nbirth = { life = 0.5, speed = 6, tints = ['#f00'] }\ndraw.head = 'none'\n[[emitter.child]]\n";

#[test]
fn a_child_accumulates_once_for_each_parent_and_bears_along_its_path() {
    let children = Pair::playing(&format!("{PARENTS}emit.rate = 100\nbirth.life = 9")).after(7);
    let mut places: Vec<_> = children.iter().map(|p| p.position.x).collect();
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
    let children = Pair::playing(&format!(
        "{PARENTS}emit.burst = 400\nbirth = {{ inherit_velocity.variation = 0.5, inherit_tint = true }}"
    ))
    .after(1);
    assert_fills(children.iter().map(|p| p.velocity.x * p.position.x as f32), 3.0, 9.0);
    assert!(children.iter().all(|p| p.sample.color.truncate() == Vec3::X));
}

#[test]
fn a_child_may_burst_at_its_parents_death_or_at_each_bounce() {
    let mut pair = Pair::playing(&format!("{PARENTS}emit = {{ when = 'death', burst = 3 }}"));
    assert_eq!(pair.after(30).len(), 0);
    let children = pair.after(1);
    assert_fills(children.iter().map(|p| p.position.x.abs()), 1.0 + 6.0 * 29.0 * DT, 1.0 + 6.0 * 29.0 * DT);
    assert_eq!(children.len(), 6);

    // It lands at 4, 2, 1 and 0.5 m/s, and then settles.
    let ball = "emit.burst = 1\nbirth = { life = 4, velocity = [1, 4, 0] }\nmotion = { gravity = 8, collision = {} }\ndraw.head = 'none'";
    let marks =
        Pair::playing(&format!("{ball}\n[[emitter.child]]\nemit = {{ when = 'bounce', burst = 1 }}\nbirth.life = 9"))
            .after(230);
    assert!(marks.len() == 4 && marks.iter().all(|p| p.position.y == 0.0), "{marks:?}");
}

#[test]
fn a_follower_rides_its_parent_and_stays_where_that_dies() {
    let follower =
        "space = 'anchored'\nposition = [0, 1, 0]\nemit.burst = 1\nbirth = { life = 2, velocity = [0, 0, 1] }";
    let mut pair = Pair::spawning(&format!("{PARENTS}{follower}"), Spawn::new(1, "test", [0.0, 5.0, 0.0]));
    assert!(pair.after(16)[0].position.distance(DVec3::new(2.5, 6.0, 0.25)) < 1e-3);
    assert!(pair.after(45)[0].position.distance(DVec3::new(1.0 + 6.0 * 29.0 * DT, 6.0, 1.0)) < 1e-3);
}

#[test]
fn children_have_their_own_material_and_sort_with_their_parent() {
    let mut pair = Pair::spawning(
        "emit.burst = 1\nbirth.speed = 9\n[[emitter.child]]\nposition = [4, 0, 0]\nemit.rate = 60\ndraw.blend = 'add'",
        Spawn::new(1, "test", [1.0, 2.0, 3.0]),
    );
    pair.run(20);
    let sources: Vec<_> = pair.stream.replica().sources().collect();
    assert_eq!(sources.iter().map(|source| &*source.look().name).collect::<Vec<_>>(), ["test/0", "test/0/0"]);
    assert_ne!(sources[0].look().material().blend, sources[1].look().material().blend);
    assert_eq!(sources[0].placement(0.0).anchor, sources[1].placement(0.0).anchor);
}
