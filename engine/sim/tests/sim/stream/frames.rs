//! A view's frames: the cull, the shared blocks, fractional time, and what a decoder does with bad bytes.

use std::f32::consts::PI;
use std::hint::black_box;

use bytes::BytesMut;
use emberline_codec::{BandwidthBudget, DecodeError, Frustum, Moment, Replica};
use emberline_proto::v1::{Camera, Frame, Move, SetView, Spawn};
use emberline_proto::{TickRate, framing};
use emberline_sim::{Loopback, Options, Stage};
use glam::{DVec3, Vec3};
use proptest::prelude::*;

use crate::harness::{
    Pair, TICK_SECONDS, View, apply_all, apply_or_panic, assert_near, camera_or_everything, coasting, emitter_library,
    rotation_about_y,
};
use crate::random::{Case, config};

const STILL: &str = "space = 'anchored'\nemit.burst = 1\nbirth.life = 99";

/// Returns a stage after its first tick, with instances 1, 2, … of an emitter at these places.
fn stage_with(emitter: &str, places: &[[f64; 3]]) -> Stage {
    let mut stage = Stage::new(emitter_library(emitter), Options::default());
    for (id, &place) in (1..).zip(places) {
        apply_or_panic(&mut stage, Spawn::new(id, "test", place));
    }
    stage.step();
    stage
}

/// Returns the settings of a camera at the origin. A `far` of 0 is no limit.
fn looking(yaw: f32, far: f32) -> SetView {
    camera_or_everything(Some(Camera { position: None, rotation: rotation_about_y(yaw), fov_y: 1.0, aspect: 1.0, far }))
}

fn entered_owners(frame: &Frame) -> Vec<u64> {
    frame.entered.iter().map(|keyframe| keyframe.owner).collect()
}

#[test]
fn a_view_gets_what_is_in_its_frustum_and_then_only_the_changes() {
    let places = [[0.0, 0.0, -50.0], [0.0, 0.0, 50.0], [90.0, 0.0, -50.0], [0.0, 90.0, -50.0], [0.0, 0.0, -500.0]];
    let mut stage = stage_with(STILL, &places);
    let mut view = View::new(looking(0.0, 100.0));
    let first = view.encode(&stage.snapshot()).unwrap();
    assert_eq!(entered_owners(&first), [1]);
    assert_eq!(first.looks.len(), 1);

    stage.step();
    view.settings = looking(PI, 0.0);
    let turned = view.encode(&stage.snapshot()).unwrap();
    assert_eq!(entered_owners(&turned), [2]);
    assert_eq!(turned.left, [first.entered[0].id]);
    assert_eq!(turned.looks.len(), 0);
}

#[test]
fn a_source_on_the_edge_of_a_view_is_not_sent_again_and_again() {
    let mut stage = stage_with(STILL, &[[0.0, 0.0, -51.0]]);
    let mut view = View::new(looking(0.0, 50.0));
    let mut keyframes = 0;
    for tick in 0..20 {
        if let Some(frame) = view.encode(&stage.snapshot()) {
            keyframes += frame.entered.len();
        }
        let z = if tick % 2 == 0 { -54.0 } else { -51.0 };
        apply_or_panic(&mut stage, Move::to(1, [0.0, 0.0, z]));
        stage.step();
    }
    assert_eq!(keyframes, 1);
}

#[test]
fn a_camera_with_a_bad_number_makes_no_frustum() {
    let good = Camera { fov_y: 1.0, aspect: 1.0, ..Camera::default() };
    assert!(Frustum::new(&good).is_some());
    for bad in [
        Camera { fov_y: 0.0, ..good },
        Camera { aspect: f32::NAN, ..good },
        Camera { far: -1.0, ..good },
        Camera { position: Some(DVec3::NAN.into()), ..good },
    ] {
        assert!(Frustum::new(&bad).is_none(), "{bad:?}");
    }
}

#[test]
fn views_share_each_block_and_keyframe_by_reference() {
    let mut stage = stage_with("emit.rate = 120\nbirth.speed = 1", &[[0.0; 3]]);
    let mut view = View::of_everything();
    let mut other_view = View::of_everything();
    let snapshot = stage.snapshot();
    let frame = view.encode(&snapshot).unwrap();
    let other_frame = other_view.encode(&snapshot).unwrap();
    assert_eq!(frame.entered[0].state.as_ptr(), other_frame.entered[0].state.as_ptr());

    stage.step();
    let frame = view.encode(&stage.snapshot()).unwrap();
    let other_frame = other_view.encode(&stage.snapshot()).unwrap();
    assert_eq!(frame.blocks[0].as_ptr(), other_frame.blocks[0].as_ptr());
}

#[test]
fn a_congested_view_gets_no_keyframe_until_it_clears() {
    let mut stage = stage_with(STILL, &[[0.0; 3]]);
    let mut view = View::of_everything();
    view.encoder.allow(BandwidthBudget { keyframe_bytes: 0, block_bytes: None, spare_bytes: 0 });
    assert!(view.encode(&stage.snapshot()).unwrap().entered.is_empty());

    stage.step();
    view.encoder.allow(BandwidthBudget { keyframe_bytes: usize::MAX, block_bytes: None, spare_bytes: 0 });
    assert_eq!(entered_owners(&view.encode(&stage.snapshot()).unwrap()), [1]);
}

#[test]
fn frames_carry_the_games_clock_on_from_where_it_was_given() {
    let mut pair = Pair::playing("emit.rate = 60");
    pair.stream.stage.set_game_time(100.0);
    pair.run(31);
    assert_near(pair.replica().game_time().unwrap(), 100.5, 1e-9);
}

#[test]
fn between_ticks_a_particle_is_on_its_true_path_at_any_refresh_rate() {
    for display_hz in [24, 144] {
        let mut pair = Pair::playing(
            "space = 'anchored'
            emit.burst = 1
            birth = { life = 3, velocity = [2, 9, 0] }
            motion.gravity = 9",
        );
        pair.run(1);
        pair.send(coasting(1, Vec3::Z));
        for refresh in 1..2 * display_hz {
            let seconds = f64::from(refresh) / f64::from(display_hz);
            // A viewer draws a moment from the tick at or after it.
            let ticks = 1.0 + seconds / TICK_SECONDS;
            pair.run((ticks.ceil() as u64 - pair.reference.tick().0) as usize);
            let moment = Moment { ticks: (ticks - ticks.ceil()) as f32, rate: TickRate::default() };

            let source = pair.first_source();
            let sample = source.sample(0, moment).unwrap();
            let drawn = source.placement(moment.ticks).world(sample.position);
            let expected = DVec3::new(2.0 * seconds, 9.0 * seconds - 4.5 * seconds * seconds, seconds);
            assert_near((drawn - expected).abs().max_element(), 0.0, 0.008);
            assert_near(sample.age, seconds, 1e-4);
        }
    }
}

#[test]
fn a_frame_that_breaks_the_protocol_is_an_error() {
    let emitter = "emit.rate = 120\nbirth = { life = 9, speed = 1 }\nmotion.drag = 1";
    let mut stream = Loopback::new(stage_with(emitter, &[[0.0; 3]]));
    stream.step().unwrap();
    let error_of = |frame| Replica::clone(stream.replica()).apply(frame).unwrap_err();
    assert_eq!(error_of(Frame { tick: 2, ..Frame::default() }), DecodeError::Invalid("a tick out of order"));
    assert!(error_of(Frame { tick: 200, ..Frame::default() }).to_string().contains("no block"));
    assert!(error_of(Frame { tick: 3, left: vec![77], ..Frame::default() }).to_string().contains("not listed"));

    // This block has no changes, and then 2^20 − 1 births.
    let block = vec![0, 0, 0b0000_0100, 0, 0, 0].into();
    let too_many_births = Frame { tick: 3, block_gaps: vec![0], blocks: vec![block], ..Frame::default() };
    assert!(matches!(error_of(too_many_births), DecodeError::OverLimit { .. }));
}

/// Decodes a damaged frame, and reads all that a viewer would of the result. Returns whether the frame was accepted.
fn decode_and_read(mut damaged: BytesMut, mut replica: Replica) -> bool {
    let Ok(Some(frame)) = framing::decode(&mut damaged, 1 << 20) else { return false };
    if replica.apply(frame).is_err() {
        return false;
    }
    for source in replica.sources() {
        black_box(source.bounds());
        black_box(source.keyframe());
        for slot in source.live_slots() {
            black_box(source.sample(slot, Moment::on_tick(TickRate::default())));
        }
    }
    true
}

proptest! {
    #![proptest_config(config(24))]

    /// Overflow checks are on in tests, so this finds wrapping arithmetic as well as bad indices.
    #[test]
    fn damaged_frames_are_refused_or_decoded_and_never_panic(
        seed: u64,
        damage in prop::collection::vec(any::<(u32, u8)>(), 40),
    ) {
        let case = Case::new(seed, 30);
        let mut stream = Loopback::new(Stage::new(case.library, Options::default()));
        let mut refused = 0;
        for events in case.history {
            apply_all(&mut stream.stage, &events);
            let before = stream.replica().clone();
            let bytes = stream.step().unwrap();
            if bytes.is_empty() {
                continue;
            }
            for &(position, flipped_bits) in &damage {
                let mut damaged = BytesMut::from(&bytes[..]);
                damaged[position as usize % bytes.len()] ^= flipped_bits.max(1);
                if !decode_and_read(damaged, before.clone()) {
                    refused += 1;
                }
            }
        }
        prop_assert!(refused > 0);
    }
}
