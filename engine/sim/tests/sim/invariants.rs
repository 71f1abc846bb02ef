//! The stream's promises, over random effects and histories.

use bytes::Bytes;
use emberline_codec::{Replica, Source, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::Library;
use emberline_proto::v1::{Camera, Frame, Ground, Move, SetView, Spawn, Wind};
use emberline_proto::{TickRate, framing};
use emberline_sim::{Engine, Loopback, Options, Sender, Stage, VectorUnit, Workers};
use glam::{DVec3, Quat};
use proptest::prelude::*;

use crate::Pair;
use crate::random::{Case, config, every_feature};

fn stream_bytes(case: &Case, options: Options) -> Vec<Bytes> {
    let mut stream = Loopback::new(Stage::new(case.library.clone(), options));
    let tick = |events: &Vec<_>| {
        events.iter().for_each(|event| drop(stream.stage.apply(&Sender::default(), event)));
        stream.step().unwrap()
    };
    case.history.iter().map(tick).collect()
}

/// A view with its own encoder and replica.
struct View {
    encoder: ViewEncoder,
    replica: Replica,
    index: SpatialIndex,
}

impl View {
    fn new() -> Self {
        Self {
            encoder: ViewEncoder::new(TickRate::default()),
            replica: Replica::default(),
            index: SpatialIndex::default(),
        }
    }

    /// Returns whether there was a frame.
    fn follow(&mut self, stage: &Stage, camera: Option<Camera>) -> bool {
        let (snapshot, view) =
            (stage.snapshot(), SetView { camera, everything: camera.is_none(), ..SetView::default() });
        self.index.update(&snapshot);
        self.encoder
            .frame(&snapshot, &ViewFilter::new(&view).unwrap(), &self.index)
            .map(|frame| self.replica.apply(frame).unwrap())
            .is_some()
    }

    /// Each source that it holds must be, bit for bit, as the stage's encoder holds it.
    #[track_caller]
    fn assert_matches(&self, stage: &Stage, whole: bool) {
        let snapshot = stage.snapshot();
        let own: Vec<_> = snapshot.sources.iter().map(|published| published.source).collect();
        for source in self.replica.sources() {
            let original = own.iter().find(|own| own.header().id == source.header().id).unwrap();
            assert!(
                source.keyframe() == original.keyframe(),
                "{:?} differs at tick {}",
                source.header().id,
                stage.tick()
            );
        }
        let substance = |source: &Source| source.live() + source.rows().map_or(0, |rows| rows.len());
        assert!(
            !whole
                || self.replica.sources().map(substance).sum::<usize>()
                    == own.into_iter().map(substance).sum::<usize>()
        );
        assert_eq!(*self.replica.environment(), snapshot.environment);
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn the_bytes_are_the_same_at_any_thread_count_and_vector_width(seed: u64) {
        let case = Case::new(seed, 120);
        let expected = stream_bytes(&case, Options::default());
        let threaded = Options { workers: Some(Workers::new(4).unwrap()), parallel_particles_min: 0, ..Options::default() };
        prop_assert!(stream_bytes(&case, threaded) == expected, "on 4 threads");
        prop_assert!(VectorUnit::available().len() > 1, "this processor has no vector unit to compare");
        for unit in VectorUnit::available() {
            prop_assert!(stream_bytes(&case, Options { engine: Engine::Tracks(unit), ..Options::default() }) == expected, "with {}", unit.name());
        }
    }

    #[test]
    fn a_viewer_that_joins_late_or_looks_around_holds_what_an_early_one_does(seed: u64, joins in 1..150_u64) {
        let case = Case::new(seed, 180);
        let mut stage = Stage::new(case.library.clone(), Options::default());
        let (mut early, mut late, mut turning) = (View::new(), View::new(), View::new());
        for events in &case.history {
            events.iter().for_each(|event| drop(stage.apply(&Sender::default(), event)));
            stage.step();
            let rotation = Some(Quat::from_rotation_y(stage.tick().0 as f32 * 0.15).into());
            let camera = Camera { position: Some(DVec3::new(0.0, 2.0, 40.0).into()), rotation, fov_y: 0.6, aspect: 1.0, far: 0.0 };
            if early.follow(&stage, None) {
                early.assert_matches(&stage, true);
            }
            if stage.tick().0 >= joins && late.follow(&stage, None) {
                late.assert_matches(&stage, true);
            }
            if turning.follow(&stage, Some(camera)) {
                turning.assert_matches(&stage, false);
            }
        }
    }
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn every_tick_is_within_the_error_bound_of_plain_stepping(seed: u64, rate in prop::sample::select(&[60, 60, 60, 20, 144][..])) {
        let case = Case::new(seed, 200);
        let mut pair = Pair::new(case.library, Options { rate: TickRate::new(rate).unwrap(), ..Options::default() });
        for events in case.history {
            events.into_iter().for_each(|event| drop(pair.try_send(event)));
            pair.run(1);
        }
        let (encoded, reference) = (pair.stream.stage.counters(), pair.reference.counters());
        prop_assert_eq!(emberline_sim::Counters { segments: 0, segments_cut: 0, block_bytes: reference.block_bytes, ..encoded }, reference);
    }

    #[test]
    fn a_sources_bounds_hold_all_its_particles_and_rows(seed: u64) {
        let case = Case::new(seed, 40);
        let mut stream = Loopback::new(Stage::new(case.library, Options::default()));
        for events in case.history {
            events.iter().for_each(|event| drop(stream.stage.apply(&Sender::default(), event)));
            stream.step().unwrap();
            for source in stream.stage.snapshot().sources.iter().map(|published| published.source).filter(|source| source.look().precipitation.is_none()) {
                let (placement, step) = (source.placement(0.0), source.look().vertices.map_or(0.0, |vertices| vertices.step));
                for row in source.rows().iter().flat_map(|rows| rows.iter()).filter(|row| row.len() > 1) {
                    let point = placement.world((DVec3::new(row[0] as f64, row[1] as f64, row[2] as f64) * step).as_vec3());
                    prop_assert!(source.bounds().unwrap().grown(0.01).touches(&emberline_codec::Bounds::point(point)));
                }
                for sample in source.live_slots().filter_map(|slot| source.sample(slot, emberline_codec::Moment::on_tick(TickRate::default()))) {
                    let bounds = source.bounds().unwrap();
                    for point in [sample.position, sample.position + sample.tail] {
                        let reach = (source.placement(0.0).world(point) - bounds.centre).abs() + f64::from(sample.scale.x);
                        prop_assert!(reach.cmple(bounds.half_size + 1e-3).all(), "{reach} is outside {bounds:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_random_cases_reach_every_family_and_births_cuts_and_caps() {
    let mut families = std::collections::BTreeSet::new();
    let mut total = emberline_sim::Counters::default();
    for case in (0..12).map(|seed| Case::new(seed, 120)) {
        let mut stage = Stage::new(case.library, Options::default());
        for events in case.history {
            events.iter().for_each(|event| drop(stage.apply(&Sender::default(), event)));
            stage.step();
            let sources = stage.snapshot().sources.into_iter().map(|published| published.source);
            families
                .extend(sources.filter(|source| source.bounds().is_some()).map(|source| source.look().family.clone()));
        }
        total = total + stage.counters();
    }
    let all = "animated batch beam closed-form foam footprint ground ground-effect heights particles ribbon ring shadow water weather";
    assert_eq!(Vec::from_iter(families).join(" "), all);
    assert!(total.births > 5000 && total.segments_cut > 500 && total.births_over_cap > 0, "{total:?}");
}

#[test]
fn each_feature_alone_holds_the_error_bound_in_a_root_and_in_a_child_of_a_turning_instance() {
    let turning = |tick: u8| Move {
        rotation: Some(Quat::from_rotation_z(f32::from(tick) * 0.05).into()),
        ..crate::coasting(1, [3.0, 0.0, 1.0])
    };
    let parent = "emit.initial = 2\nanimate = { position.x.speed = [1, 3], rotation.y.speed = 2, size.end = 2 }\n[[emitter.child]]";
    for feature in every_feature() {
        for above in ["", "space = 'local'", parent] {
            println!("{above}\n{feature}");
            let mut pair = Pair::spawning(
                &format!("{above}\nemit.rate = 30\ndraw.grid = [2, 2]\n{feature}"),
                Spawn::new(1, "test", [0.0, 1.0, 0.0]),
            );
            for tick in 0..75 {
                // Some features end the instance early.
                drop(pair.try_send(turning(tick)));
                pair.run(1);
            }
            assert!(pair.accuracy.particle_ticks > 30);
            assert_eq!(pair.reference.counters().out_of_reach, 0);
        }
    }
}

#[test]
fn the_stream_can_carry_nearly_every_random_effect() {
    let cases: Vec<_> = (0..100).map(|seed| Case::new(seed, 0)).collect();
    let effects = cases.iter().flat_map(|case| ["0", "1", "2"].map(|name| case.library.get(name).unwrap()));
    let refusals: Vec<_> = effects.filter_map(|effect| emberline_sim::check(effect).err()).collect();
    assert!(refusals.len() <= 6, "{refusals:#?}");
}

#[test]
fn every_starter_effect_is_within_the_error_bound_and_drops_nothing() {
    let library = std::sync::Arc::new(Library::starter());
    for name in Library::starter_names() {
        let mut pair = Pair::new(library.clone(), Options::default());
        pair.send(Spawn::new(1, name, [0.0; 3]));
        pair.run(if name == "plaza" { 30 } else { 240 });
        let counters = pair.reference.counters();
        assert!(
            pair.accuracy.particle_ticks + pair.accuracy.row_ticks > 1000
                && counters.births_over_cap + counters.out_of_reach + counters.notices == 0,
            "{name}: {counters:?}"
        );
    }
}

#[test]
fn a_spawn_a_move_and_a_kill_each_show_in_the_frame_of_the_next_tick() {
    let mut pair = Pair::playing("space = 'anchored'\nemit.burst = 3\nbirth.life = 9");
    pair.run(1);
    assert_eq!(pair.stream.replica().particles(), 3);
    pair.send(Move::to(1, [5.0, 0.0, 0.0]));
    pair.run(1);
    crate::assert_near(pair.stream.replica().sources().next().unwrap().placement(0.0).base.x, 5.0, 0.001);
    pair.send(emberline_proto::v1::Kill { id: 1 });
    pair.run(1);
    assert_eq!(pair.stream.replica().sources().count(), 0);
}

#[test]
fn particles_at_rest_cost_no_encoding_and_only_the_heartbeat() {
    let falling = "position = [0, 1, 0]\nemit.burst = 200\nbirth = { life = 600, speed = 2 }\nmotion = { gravity = 9.81, collision = {} }";
    let mut pair = Pair::playing(falling);
    pair.run(600);
    let settled = pair.stream.stage.counters();
    let heartbeat = framing::encode(&Frame { tick: 1000, ..Frame::default() }).len();
    assert_eq!(pair.run(600), 10 * heartbeat);
    assert_eq!(pair.stream.stage.counters(), settled);

    pair.send(Ground::at(Some(-2.0)));
    assert!(pair.after(120).iter().all(|particle| particle.position.y < -1.0));
}

#[test]
fn an_event_replaces_only_the_segments_that_it_breaks() {
    let mut pair = Pair::playing(
        "emit.rate = 100\nbirth = { life = 2, velocity = [0, 3, 0] }\nmotion = { wind = 1, collision = {} }",
    );
    pair.run(150);
    pair.send(Wind::new([0.0005, 0.0, 0.0]));
    pair.send(Ground::at(Some(-5.0)));
    pair.run(70);
    assert_eq!(pair.stream.stage.counters().segments_cut, 0);
    pair.send(Wind::new([20.0, 0.0, 0.0]));
    pair.run(1);
    assert!(pair.stream.stage.counters().segments_cut > 100);
}

#[test]
fn wind_costs_nothing_to_a_source_that_ignores_it() {
    let bytes = |gusty: bool| {
        let mut pair = Pair::playing("emit.rate = 100\nbirth.speed = 3");
        let tick = |tick: u8| {
            pair.send(Wind::new([f32::from(tick * u8::from(gusty)), 0.0, 0.0]));
            pair.run(1)
        };
        (0..90).map(tick).collect::<Vec<_>>()
    };
    assert_eq!(bytes(true), bytes(false));
}

#[test]
fn a_source_that_is_disturbed_often_shortens_its_horizon_and_recovers() {
    let mut pair = Pair::playing("emit.rate = 100\nmotion.wind = 1");
    let horizon = |pair: &Pair| pair.stream.replica().sources().next().unwrap().horizon();
    for tick in 0..10_u8 {
        pair.send(Wind::new([f32::from(tick), 0.0, 0.0]));
        pair.run(1);
    }
    assert_eq!(horizon(&pair), 1);
    pair.run(70);
    assert_eq!(horizon(&pair), emberline_codec::HORIZON_MAX);
}

#[test]
fn moving_an_owner_costs_the_same_however_many_particles_follow_it() {
    let bytes = |particles: u32| {
        let mut pair = Pair::playing(&format!(
            "space = 'local'\nshape.sphere.radius = 1\nemit.burst = {particles}\nbirth.life = 99"
        ));
        pair.run(2);
        pair.send(Move { velocity: Some(glam::Vec3::X.into()), ..Move::to(1, [0.0; 3]) });
        pair.run(60)
    };
    assert_eq!(bytes(1000), bytes(1));
}
