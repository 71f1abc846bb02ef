//! Lines of sight, through particles whose alpha is known.

use emberline_proto::v1::feedback::Kind;
use emberline_proto::v1::refusal::Reason;
use emberline_proto::v1::{Move, Owner, RemoveSightline, SetTint, Sight, Sightline, Spawn, Target, Tint};
use emberline_sim::{Options, Stage, Workers};
use glam::DVec3;

use super::feedback_over;
use crate::harness::{Pair, apply_or_panic, assert_near, assert_refusal, library_of, spawn};

/// One square, 2 m across, that lets a quarter of the light through.
const PANE: &str = "[[emitter]]
    emit.burst = 1
    birth = { life = 600, speed = 0, size = 1 }
    draw = { texture = 'solid', alpha = 0.75 }";

const CLOUD: &str = "[[emitter]]
    emit = { rate = 60, duration = 2 }
    birth = { life = [1, 2], speed = [0.5, 2], size = 0.6, angle = [0, 6], cell = [0, 4] }
    draw = { texture = 'smoke', alpha = [0, 0.4, 0] }";

fn line(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Sight {
    Sight { from: Some(Target::at(from)), to: Some(Target::at(to)), ..Sight::default() }
}

fn through_origin() -> Sight {
    line([0.0, 0.0, 5.0], [0.0, 0.0, -5.0])
}

fn ask(pair: &mut Pair, question: Sight) -> f32 {
    pair.send(question);
    pair.run(1);
    pair.stream.stage.take_feedback().answers[0].transmittance
}

#[test]
fn each_particle_between_the_ends_takes_its_alpha_of_the_light() {
    let pair = &mut Pair::playing_file(PANE, [0.0; 3]);
    assert_near(ask(pair, through_origin()), 0.25, 0.01);
    assert_near(ask(pair, line([5.0, 0.9, 0.0], [-5.0, 0.9, 0.0])), 0.25, 0.01);
    assert_eq!(ask(pair, line([1.1, 0.0, 5.0], [1.1, 0.0, -5.0])), 1.0);
    assert_eq!(ask(pair, line([0.0, 0.0, 5.0], [0.0, 0.0, 0.1])), 1.0);
    assert_eq!(ask(pair, line([0.0; 3], [0.0; 3])), 1.0);

    pair.send(Spawn::new(2, "test", [0.0, 0.0, -2.0]));
    assert_near(ask(pair, through_origin()), 0.0625, 0.01);
    pair.send(SetTint { id: 2, tint: Some(Tint { red: 1.0, green: 0.0, blue: 0.0, alpha: 0.5 }) });
    assert_near(ask(pair, through_origin()), 0.25 * 0.625, 0.01);
}

#[test]
fn added_light_hides_nothing_and_only_the_named_layers_count() {
    let glow = PANE.replace("alpha = 0.75", "blend = 'add'");
    let pair = &mut Pair::with_effects(&[("test", PANE), ("glow", &glow)]);
    pair.send(Spawn::new(0, "glow", [0.0; 3]));
    pair.send(Spawn { layer: Some(3), ..spawn(1) });

    assert_eq!(ask(pair, through_origin()), 1.0);
    assert_near(ask(pair, Sight { layers: vec![0, 3], ..through_origin() }), 0.25, 0.01);
    assert_refusal(&pair.refusal_of(Sight { layers: vec![64], ..through_origin() }), Reason::InvalidValue, "layer");
}

#[test]
fn smoke_that_has_fallen_asleep_still_counts() {
    let pair = &mut Pair::playing_file(PANE, [0.0; 3]);
    pair.run(600);
    assert_near(ask(pair, through_origin()), 0.25, 0.01);
}

/// The answers for a fan of lines through a cloud, at a tick of each third of a second.
fn answers_with(options: Options) -> (Vec<f32>, u64) {
    let mut stage = Stage::new(library_of(&[("test", CLOUD)]), options);
    // A seed is cached once it has been asked for twice.
    apply_or_panic(&mut stage, Spawn { seed: Some(7), ..Spawn::new(2, "test", [50.0, 0.0, 0.0]) });
    apply_or_panic(&mut stage, Spawn { seed: Some(7), ..spawn(1) });
    let mut transmittances = Vec::new();
    for tick in 0..180 {
        for number in (0..600).filter(|_| tick % 20 == 0) {
            apply_or_panic(&mut stage, line([0.0, 0.0, 9.0], [f64::from(number) / 100.0 - 3.0, 0.5, -9.0]));
        }
        stage.step();
        transmittances.extend(stage.take_feedback().answers.iter().map(|answer| answer.transmittance));
    }
    (transmittances, stage.counters().variant_misses)
}

#[test]
fn answers_are_the_same_on_any_number_of_threads_and_count_cached_plays() {
    let (live, _) = answers_with(Options::default());
    assert!(live.iter().filter(|transmittance| (0.1..0.9).contains(*transmittance)).count() > 1000);
    assert_eq!(answers_with(Options { workers: Some(Workers::new(3).unwrap()), ..Options::default() }).0, live);

    let (cached, variants_made) = answers_with(Options { variants: 8, ..Options::default() });
    assert_eq!(variants_made, 1);
    for (cached, live) in cached.into_iter().zip(live) {
        assert_near(cached, live.into(), 0.06);
    }
}

#[test]
fn a_sightline_between_owners_is_heard_of_only_when_it_crosses_its_threshold() {
    let pair = &mut Pair::playing_file(PANE, [0.0; 3]);
    let blocked_over = |pair: &mut Pair| -> Vec<bool> {
        let blocked = |kind| if let Kind::Sightline(change) = kind { Some(change.blocked) } else { None };
        feedback_over(pair, 10).into_iter().filter_map(blocked).collect()
    };
    for (id, z) in [(2, 5.0), (3, -5.0)] {
        pair.send(Owner { id, position: Some(DVec3::new(3.0, 0.0, z).into()), ..Owner::default() });
    }
    pair.send(Sightline { id: 9, from: Some(Target::on(2, "")), to: Some(Target::on(3, "")), ..Sightline::default() });
    assert_eq!(blocked_over(pair), [false]);

    pair.send(Move::to(3, [-3.0, 0.0, -5.0]));
    assert_eq!(blocked_over(pair), [true]);
    pair.send(Move::to(1, [0.0, 9.0, 0.0]));
    assert!(blocked_over(pair).is_empty(), "the particle stays behind in the world");
    pair.send(Move::to(2, [-3.0, 0.0, 5.0]));
    assert_eq!(blocked_over(pair), [false]);

    pair.send(RemoveSightline { id: 9 });
    pair.send(Move::to(2, [3.0, 0.0, 5.0]));
    assert!(blocked_over(pair).is_empty());
}
