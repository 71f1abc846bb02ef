//! What a view's layers, range, camera and overrides let it have.

use emberline_codec::{Replica, ViewEncoder};
use emberline_proto::v1::{Fog, Interior, Kill, Light, Move, Owner, SetView, Spawn, Weather};
use emberline_proto::{TickRate, framing};
use glam::{DVec3, Vec3};

use crate::harness::{Pair, View, attached, coasting, soft_ground};

const FIRE: &str = "[[emitter]]\nemit.rate = 60\nbirth = { life = 1, speed = 1 }\nmotion.turbulence.frequency = 0.7";
const SECRET_LAYER: u32 = 5;

/// Has a view take a pair's latest tick, and returns the owner of each source that it then holds.
fn owners_seen(view: &mut View, pair: &Pair) -> Vec<u64> {
    view.follow(&pair.stream.stage);
    view.owners()
}

/// All that a viewer has received.
#[derive(Debug, PartialEq)]
struct Received {
    owners: Vec<u64>,
    cue_count: usize,
    bytes: Vec<u8>,
}

/// Watches a fire for half a second with a mask of layers. `has_secret` adds an owner of every kind of source.
fn receive(layers: u64, has_secret: bool) -> Received {
    let secret = format!(
        "default_script = 's'
        scripts.s = [{{ at = 0, sound.name = 'shh' }}]
        {FIRE}
        [[decal]]
        [[ribbon]]
        [footprints]"
    );
    let mut pair = Pair::with_effects(&[("fire", FIRE), ("secret", &secret)]);
    pair.send(soft_ground());
    pair.send(Spawn::new(1, "fire", DVec3::ZERO));
    if has_secret {
        pair.send(Owner { layer: Some(SECRET_LAYER), ..Owner::at(2, DVec3::ZERO) });
        pair.send(attached(2, "", "secret"));
        pair.send(coasting(2, Vec3::X * 9.0));
    }

    let mut view = View::new(SetView { everything: true, layers, ..SetView::default() });
    let mut bytes = Vec::new();
    for _ in 0..30 {
        pair.run(1);
        if let Some(frame) = view.follow(&pair.stream.stage) {
            bytes.extend(framing::encode(&frame));
        }
    }
    Received { owners: view.owners(), cue_count: view.replica.take_cues().count(), bytes }
}

#[test]
fn a_viewer_receives_no_byte_of_a_source_outside_its_layers() {
    let secret_mask = 1 << SECRET_LAYER;
    assert_eq!(receive(!secret_mask, true), receive(!secret_mask, false));

    let Received { owners, cue_count, .. } = receive(secret_mask, true);
    assert_eq!(owners[0], 1);
    assert!(owners.len() > 4, "{owners:?}");
    assert_eq!(cue_count, 1);
}

#[test]
fn a_source_enters_within_its_range_times_the_views_scale_and_leaves_a_tenth_further_out() {
    for (range, scale, metres) in [
        ("", 0.0, 100.0),
        ("", -2.0, 100.0),
        ("", f32::NAN, 100.0),
        ("", f32::INFINITY, 100.0),
        ("range = 20", 3.0, 60.0),
    ] {
        let mut pair = Pair::playing_file(&format!("{range}\n[[decal]]"), DVec3::ZERO);
        let mut view = View::ahead();
        view.settings.range_scale = scale;
        for (share, listed) in [(1.001, 0), (0.999, 1), (1.099, 1), (1.101, 0), (1.001, 0)] {
            pair.send(Move::to(1, DVec3::NEG_Z * metres * share));
            pair.run(1);
            assert_eq!(
                owners_seen(&mut view, &pair).len(),
                listed,
                "{range} at a scale of {scale}, {share} of the way"
            );
        }
    }
}

#[test]
fn a_view_without_a_camera_sees_nothing_and_only_a_stated_bypass_escapes_the_cull() {
    let mut pair = Pair::with_effects(&[("fire", FIRE), ("sky", &format!("always_in_view = true\n{FIRE}"))]);
    pair.send(Spawn::new(1, "fire", DVec3::Z * -5.0));
    pair.send(Spawn::new(2, "fire", DVec3::Z * 5000.0));
    pair.send(Spawn::new(3, "sky", DVec3::Z * 5000.0));
    pair.run(1);
    assert!(owners_seen(&mut View::new(SetView::default()), &pair).is_empty());
    assert_eq!(owners_seen(&mut View::ahead(), &pair), [1, 3]);
    assert_eq!(owners_seen(&mut View::of_everything(), &pair), [1, 2, 3]);
}

/// Spawns 600 decals at tick 0. At later ticks it moves a ninth of them, and kills and spawns again a fifth of those.
fn shuffle_decals(pair: &mut Pair, tick: u64) {
    for id in (1..=600).filter(|id| tick == 0 || (id + tick).is_multiple_of(9)) {
        let x = (id * 37 % 200) as f64 - 100.0;
        let z = ((id * 91 + tick * (id % 4)) % 240) as f64 - 120.0;
        if id % 5 == 0 {
            let _ = pair.try_send(Kill { id });
        }
        if pair.try_send(Move::to(id, [x, 0.0, z])).is_err() {
            pair.send(Spawn::new(id, if id % 2 == 0 { "near" } else { "far" }, [x, 0.0, z]));
        }
    }
}

#[test]
fn the_index_finds_exactly_what_a_look_at_every_source_does() {
    let mut pair = Pair::with_effects(&[("near", "range = 30\n[[decal]]"), ("far", "[[decal]]")]);
    let mut view = View::ahead();
    for tick in 0..40 {
        shuffle_decals(&mut pair, tick);
        pair.run(1);
        // The view keeps its index, but starts a fresh list, which has no hysteresis.
        view.encoder = ViewEncoder::new(TickRate::default());
        view.replica = Replica::default();
        let listed = owners_seen(&mut view, &pair);
        assert_eq!(listed, owners_seen(&mut View::ahead(), &pair));

        for source in pair.replica().sources() {
            let anchor = source.placement(0.0).anchor;
            let is_in_range = anchor.length() < source.header().audience.range.into();
            let is_well_inside_frustum = anchor.x.abs() < -0.5 * anchor.z;
            if is_in_range && is_well_inside_frustum {
                assert!(listed.contains(&source.header().owner));
            }
        }
    }
    assert!(view.replica.sources().count() > 20);
}

#[test]
fn a_views_light_and_fog_replace_the_stages_for_it_alone() {
    let mut pair = Pair::empty();
    pair.send(Fog { color: None, start: 0.0, end: 9.0 });
    pair.run(1);

    let mut plain_view = View::ahead();
    plain_view.follow(&pair.stream.stage);
    let plain = plain_view.replica.environment();
    assert_eq!(plain, pair.replica().environment());
    assert!(plain.fog.is_some());

    let mut overriding_view = View::ahead();
    overriding_view.settings.light = Some(Light::default());
    overriding_view.settings.fog = Some(Fog::default());
    overriding_view.follow(&pair.stream.stage);
    let overridden = overriding_view.replica.environment();
    assert_eq!(overridden.light, Some(Light::default()));
    assert_eq!(overridden.fog, None);
    assert_eq!(overridden.sky, plain.sky);
}

#[test]
fn all_views_share_one_tile_of_rain_and_one_in_a_sealed_interior_gets_none() {
    let mut pair = Pair::empty();
    pair.send(Weather { rain: 1.0, ..Weather::default() });
    pair.send(Interior { id: 1, position: Some((DVec3::X * 50.0).into()), size: Some(Vec3::splat(4.0).into()) });
    let mut views = [0.0, 1e5, 50.0].map(|x| {
        let mut view = View::ahead();
        view.settings.camera.as_mut().unwrap().position = Some((DVec3::X * x).into());
        view
    });
    for _ in 0..30 {
        pair.run(1);
        for view in &mut views {
            view.follow(&pair.stream.stage);
        }
    }

    let tile_of = |view: &View| view.replica.sources().find(|source| source.live() > 0).map(|tile| tile.keyframe());
    let [near, far, indoors] = &views;
    let stages_tile = Some(pair.sources("weather")[0].keyframe());
    assert_eq!(tile_of(near), stages_tile);
    assert_eq!(tile_of(far), stages_tile);
    assert_eq!(tile_of(indoors), None);
}
