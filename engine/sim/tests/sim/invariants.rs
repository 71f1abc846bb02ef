//! The stream's promises, over random effects and histories. What each change may cost is in `stream/costs.rs`.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Bounds, Moment, ProjectionBox, Source, Stance, level_vector};
use emberline_effects::Library;
use emberline_proto::TickRate;
use emberline_proto::v1::{Camera, Kill, Move, Spawn};
use emberline_sim::{Counters, Engine, Loopback, Options, Stage, VectorUnit, Workers};
use glam::{DQuat, DVec3, Quat};
use proptest::prelude::*;

use crate::harness::{Pair, View, apply_all, assert_near, camera_or_everything, coasting, rotation_about_y};
use crate::random::{Case, config, every_feature};

/// Returns the frame of each tick of a case.
fn stream_bytes(case: &Case, options: Options) -> Vec<Bytes> {
    let mut stream = Loopback::new(Stage::new(case.library.clone(), options));
    let mut frames = Vec::new();
    for events in &case.history {
        apply_all(&mut stream.stage, events);
        frames.push(stream.step().unwrap());
    }
    frames
}

/// Asserts that each source of a view is, bit for bit, as the stage's encoder holds it.
#[track_caller]
fn assert_view_matches(view: &View, stage: &Stage) {
    let snapshot = stage.snapshot();
    for source in view.replica.sources() {
        let id = source.header().id;
        let original = snapshot.source(id).unwrap();
        assert!(source.keyframe() == original.keyframe(), "{id:?} differs at tick {}", stage.tick());
    }
    assert_eq!(*view.replica.environment(), snapshot.environment);
}

/// Asserts that a view matches a stage, and lacks none of its particles and rows.
#[track_caller]
fn assert_view_matches_whole(view: &View, stage: &Stage) {
    assert_view_matches(view, stage);
    let item_count = |source: &Source| source.live() + source.rows().map_or(0, |rows| rows.len());
    let in_view: usize = view.replica.sources().map(item_count).sum();
    let in_stage: usize = stage.snapshot().all_sources().iter().map(|source| item_count(source)).sum();
    assert_eq!(in_view, in_stage);
}

/// Returns a camera 40 m from the origin that keeps rotating, so that sources enter and leave its view.
fn rotating_camera(stage: &Stage) -> Camera {
    Camera {
        position: Some(DVec3::new(0.0, 2.0, 40.0).into()),
        rotation: rotation_about_y(stage.tick().0 as f32 * 0.15),
        fov_y: 0.6,
        aspect: 1.0,
        far: 0.0,
    }
}

fn assert_bounds_hold_rows(source: &Source) {
    let Some(rows) = source.rows() else { return };
    let placement = source.placement(0.0);
    // A decal's row is the sizes of a box, and no position.
    if let Some(decal) = source.decal(&placement) {
        let ProjectionBox { centre, ahead, half_size, bottom, top } = decal.texture_box();
        let right = level_vector(ahead.perp() * half_size.x) * decal.size_max;
        let forward = level_vector(ahead * half_size.y) * decal.size_max;
        let tilt = if let Stance::Tilted(tilt) = decal.stance { tilt } else { DQuat::IDENTITY };
        for corner in [right + forward + DVec3::Y * top, right - forward + DVec3::Y * bottom] {
            assert!(source.bounds().unwrap().grown(0.01).touches(&Bounds::point(centre + tilt * corner)));
        }
        return;
    }
    // A text's rows are along the camera's axes.
    if source.look().lettering.is_some() {
        return;
    }
    let step = source.look().vertices.map_or(0.0, |vertices| vertices.step);
    // A row of one number is a height, and has no position.
    for row in rows.iter().filter(|row| row.len() > 1) {
        let local = DVec3::new(row[0] as f64, row[1] as f64, row[2] as f64) * step;
        let point = placement.world(local.as_vec3());
        assert!(source.bounds().unwrap().grown(0.01).touches(&Bounds::point(point)));
    }
}

fn assert_bounds_hold_particles(source: &Source) {
    let moment = Moment::on_tick(TickRate::default());
    for sample in source.live_slots().filter_map(|slot| source.sample(slot, moment)) {
        let bounds = source.bounds().unwrap();
        for point in [sample.position, sample.position + sample.tail] {
            let reach = (source.placement(0.0).world(point) - bounds.centre).abs() + f64::from(sample.scale.x);
            assert!(reach.cmple(bounds.half_size + 1e-3).all(), "{reach} is outside {bounds:?}");
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn the_bytes_are_the_same_at_any_thread_count_and_vector_width(seed: u64) {
        let case = Case::new(seed, 120);
        let expected = stream_bytes(&case, Options::default());

        let workers = Some(Workers::new(4).unwrap());
        let threaded = Options { workers, parallel_particles_min: 0, ..Options::default() };
        prop_assert!(stream_bytes(&case, threaded) == expected, "on 4 threads");

        prop_assert!(VectorUnit::available().len() > 1, "this processor has no vector unit to compare");
        for unit in VectorUnit::available() {
            let options = Options { engine: Engine::Tracks(unit), ..Options::default() };
            prop_assert!(stream_bytes(&case, options) == expected, "with {}", unit.name());
        }
    }

    #[test]
    fn a_viewer_that_joins_late_or_looks_around_holds_what_an_early_one_does(seed: u64, join_tick in 1..150_u64) {
        let case = Case::new(seed, 180);
        let mut stage = Stage::new(case.library.clone(), Options::default());
        let mut early = View::of_everything();
        let mut late = View::of_everything();
        let mut rotating = View::ahead();
        for events in &case.history {
            apply_all(&mut stage, events);
            stage.step();
            if early.follow(&stage).is_some() {
                assert_view_matches_whole(&early, &stage);
            }
            if stage.tick().0 >= join_tick && late.follow(&stage).is_some() {
                assert_view_matches_whole(&late, &stage);
            }
            rotating.settings = camera_or_everything(Some(rotating_camera(&stage)));
            if rotating.follow(&stage).is_some() {
                assert_view_matches(&rotating, &stage);
            }
        }
    }
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn every_tick_is_within_the_error_bound_of_plain_stepping(
        seed: u64,
        rate in prop::sample::select(&[60, 60, 60, 20, 144][..]),
    ) {
        let case = Case::new(seed, 200);
        let mut pair = Pair::new(case.library, Options { rate: TickRate::new(rate).unwrap(), ..Options::default() });
        for events in case.history {
            for event in events {
                let _ = pair.try_send(event);
            }
            pair.run(1);
        }
        // The reference encodes no particles, so only the counters of that work may differ.
        let reference = pair.counters();
        let mut encoded = pair.encoder_counters();
        encoded.segments = 0;
        encoded.segments_cut = 0;
        encoded.block_bytes = reference.block_bytes;
        prop_assert_eq!(encoded, reference);
    }

    #[test]
    fn a_sources_bounds_hold_all_its_particles_and_rows(seed: u64) {
        let case = Case::new(seed, 40);
        let mut stream = Loopback::new(Stage::new(case.library, Options::default()));
        for events in case.history {
            apply_all(&mut stream.stage, &events);
            stream.step().unwrap();
            for published in stream.stage.snapshot().sources {
                // Weather is drawn around each camera, and not where its tile is.
                if published.source.look().precipitation.is_none() {
                    assert_bounds_hold_rows(published.source);
                    assert_bounds_hold_particles(published.source);
                }
            }
        }
    }
}

#[test]
fn the_random_cases_reach_every_family_and_births_cuts_and_caps() {
    let mut families = BTreeSet::new();
    let mut total = Counters::default();
    for seed in 0..12 {
        let case = Case::new(seed, 120);
        let mut stage = Stage::new(case.library, Options::default());
        for events in case.history {
            apply_all(&mut stage, &events);
            stage.step();
            for published in stage.snapshot().sources {
                if published.source.bounds().is_some() {
                    families.insert(published.source.look().family.clone());
                }
            }
        }
        total = total + stage.counters();
    }
    let all = "animated batch beam closed-form foam footprint ground ground-effect heights light particles ribbon ring \
               shadow text water weather";
    assert_eq!(Vec::from_iter(families).join(" "), all);
    assert!(total.births > 5000, "{total:?}");
    assert!(total.segments_cut > 500, "{total:?}");
    assert!(total.births_over_cap > 0, "{total:?}");
}

#[test]
fn each_feature_alone_holds_the_error_bound_in_a_root_and_in_a_child_of_a_turning_instance() {
    let parent = "emit.initial = 2
        animate = { position.x.speed = [1, 3], rotation.y.speed = 2, size.end = 2 }
        [[emitter.child]]";
    for feature in every_feature() {
        for setting in ["", "space = 'local'", parent] {
            println!("{setting}\n{feature}");
            let emitter = format!("{setting}\nemit.rate = 30\ndraw.grid = [2, 2]\n{feature}");
            let mut pair = Pair::spawning(&emitter, Spawn::new(1, "test", [0.0, 1.0, 0.0]));
            for tick in 0..75_u8 {
                let rotation = Some(Quat::from_rotation_z(f32::from(tick) * 0.05).into());
                // Some features end the instance early.
                let _ = pair.try_send(Move { rotation, ..coasting(1, [3.0, 0.0, 1.0]) });
                pair.run(1);
            }
            assert!(pair.accuracy.particle_ticks > 30);
            assert_eq!(pair.counters().out_of_reach, 0);
        }
    }
}

#[test]
fn the_stream_can_carry_nearly_every_random_effect() {
    let mut refusals = Vec::new();
    for seed in 0..100 {
        let case = Case::new(seed, 0);
        for name in ["0", "1", "2"] {
            if let Err(refusal) = emberline_sim::check(case.library.get(name).unwrap()) {
                refusals.push(refusal);
            }
        }
    }
    assert!(refusals.len() <= 6, "{refusals:#?}");
}

#[test]
fn every_starter_effect_is_within_the_error_bound_and_drops_nothing() {
    let library = Arc::new(Library::starter());
    for name in Library::starter_names() {
        let mut pair = Pair::new(library.clone(), Options::default());
        pair.send(Spawn::new(1, name, [0.0; 3]));
        pair.run(if name == "plaza" { 30 } else { 240 });
        let counters = pair.counters();
        // The least that an effect has is one decal, which is one row in each tick.
        assert!(pair.accuracy.particle_ticks + pair.accuracy.row_ticks >= 240, "{name}: {counters:?}");
        assert_eq!(counters.births_over_cap + counters.out_of_reach + counters.notices, 0, "{name}: {counters:?}");
    }
}

#[test]
fn a_spawn_a_move_and_a_kill_each_show_in_the_frame_of_the_next_tick() {
    let mut pair = Pair::playing("space = 'anchored'\nemit.burst = 3\nbirth.life = 9");
    pair.run(1);
    assert_eq!(pair.replica().particles(), 3);

    pair.send(Move::to(1, [5.0, 0.0, 0.0]));
    pair.run(1);
    assert_near(pair.first_source().placement(0.0).base.x, 5.0, 0.001);

    pair.send(Kill { id: 1 });
    pair.run(1);
    assert_eq!(pair.replica().sources().count(), 0);
}
