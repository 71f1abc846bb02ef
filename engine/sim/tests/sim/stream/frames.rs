//! A view's frames: the cull, the shared blocks, fractional time, and what a decoder does with bad bytes.

use bytes::BytesMut;
use emberline_codec::{DecodeError, Frustum, Moment, Replica, ViewEncoder};
use emberline_proto::v1::{Camera, Frame, Move, Spawn};
use emberline_proto::{TickRate, framing};
use emberline_sim::{Loopback, Options, Sender, Stage};
use glam::{DVec3, Quat};
use proptest::prelude::*;

use crate::FrameOf;
use crate::random::{Case, config};
use crate::{DT, Pair, assert_near, library};

const STILL: &str = "space = 'anchored'\nemit.burst = 1\nbirth.life = 99";

fn stage_with(emitter: &str, places: &[[f64; 3]]) -> Stage {
    let mut stage = Stage::new(library(emitter), Options::default());
    (1..)
        .zip(places)
        .for_each(|(id, &at)| stage.apply(&Sender::default(), &Spawn::new(id, "test", at).into()).unwrap());
    stage.step();
    stage
}

fn looking(yaw: f32, far: f32) -> Option<Camera> {
    Some(Camera { position: None, rotation: Some(Quat::from_rotation_y(yaw).into()), fov_y: 1.0, aspect: 1.0, far })
}

fn owners(frame: &Frame) -> Vec<u64> {
    frame.entered.iter().map(|keyframe| keyframe.owner).collect()
}

#[test]
fn a_view_gets_what_is_in_its_frustum_and_then_only_the_changes() {
    let places = [[0.0, 0.0, -50.0], [0.0, 0.0, 50.0], [90.0, 0.0, -50.0], [0.0, 90.0, -50.0], [0.0, 0.0, -500.0]];
    let (mut stage, mut encoder) = (stage_with(STILL, &places), ViewEncoder::new(TickRate::default()));
    let first = encoder.frame_of(&stage.snapshot(), looking(0.0, 100.0)).unwrap();
    assert_eq!((owners(&first), first.looks.len()), (vec![1], 1));
    stage.step();
    let turned = encoder.frame_of(&stage.snapshot(), looking(std::f32::consts::PI, 0.0)).unwrap();
    assert_eq!((owners(&turned), turned.left, turned.looks.len()), (vec![2], vec![first.entered[0].id], 0));
}

#[test]
fn a_source_on_the_edge_of_a_view_is_not_sent_again_and_again() {
    let (mut stage, mut encoder) = (stage_with(STILL, &[[0.0, 0.0, -51.0]]), ViewEncoder::new(TickRate::default()));
    let mut keyframes = 0;
    for tick in 0..20 {
        keyframes += encoder.frame_of(&stage.snapshot(), looking(0.0, 50.0)).map_or(0, |frame| frame.entered.len());
        stage.apply(&Sender::default(), &Move::to(1, [0.0, 0.0, [-54.0, -51.0][tick % 2]]).into()).unwrap();
        stage.step();
    }
    assert_eq!(keyframes, 1);
}

#[test]
fn a_camera_with_a_bad_number_makes_no_frustum() {
    let good = Camera { fov_y: 1.0, aspect: 1.0, ..Camera::default() };
    let nowhere = Some(DVec3::NAN.into());
    let bad = [
        Camera { fov_y: 0.0, ..good },
        Camera { aspect: f32::NAN, ..good },
        Camera { far: -1.0, ..good },
        Camera { position: nowhere, ..good },
    ];
    assert!(Frustum::new(&good).is_some() && bad.iter().all(|camera| Frustum::new(camera).is_none()));
}

#[test]
fn views_share_each_block_and_keyframe_by_reference() {
    let mut stage = stage_with("emit.rate = 120\nbirth.speed = 1", &[[0.0; 3]]);
    let mut encoders = [(); 2].map(|()| ViewEncoder::new(TickRate::default()));
    let snapshot = stage.snapshot();
    let [a, b] = encoders.each_mut().map(|encoder| encoder.frame_of(&snapshot, None).unwrap().entered.remove(0).state);
    assert_eq!(a.as_ptr(), b.as_ptr());
    stage.step();
    let [a, b] = encoders.each_mut().map(|encoder| encoder.frame_of(&stage.snapshot(), None).unwrap().blocks.remove(0));
    assert_eq!(a.as_ptr(), b.as_ptr());
}

#[test]
fn a_congested_view_gets_no_keyframe_until_it_clears() {
    let (mut stage, mut encoder) = (stage_with(STILL, &[[0.0; 3]]), ViewEncoder::new(TickRate::default()));
    encoder.allow(emberline_codec::Allowance { keyframe_bytes: 0, block_bytes: None });
    assert!(encoder.frame_of(&stage.snapshot(), None).unwrap().entered.is_empty());
    stage.step();
    encoder.allow(emberline_codec::Allowance { keyframe_bytes: usize::MAX, block_bytes: None });
    assert_eq!(owners(&encoder.frame_of(&stage.snapshot(), None).unwrap()), [1]);
}

#[test]
fn frames_carry_the_games_clock_on_from_where_it_was_given() {
    let mut pair = Pair::playing("emit.rate = 60");
    pair.stream.stage.set_game_time(100.0);
    pair.run(31);
    assert_near(pair.stream.replica().game_time().unwrap(), 100.5, 1e-9);
}

#[test]
fn between_ticks_a_particle_is_on_its_true_path_at_any_refresh_rate() {
    for display_hz in [24.0, 144.0] {
        let mut pair = Pair::playing(
            "space = 'anchored'\nemit.burst = 1\nbirth = { life = 3, velocity = [2, 9, 0] }\nmotion.gravity = 9",
        );
        pair.run(1);
        pair.send(Move { velocity: Some(glam::Vec3::Z.into()), position: None, ..Move::to(1, [0.0; 3]) });
        for seconds in (1..2 * display_hz as u32).map(|refresh| f64::from(refresh) / display_hz) {
            let ticks = 1.0 + seconds / DT;
            pair.run((ticks.ceil() as u64 - pair.reference.tick().0) as usize);
            let moment = Moment { ticks: (ticks - ticks.ceil()) as f32, rate: TickRate::default() };
            let source = pair.stream.replica().sources().next().unwrap();
            let sample = source.sample(0, moment).unwrap();
            let expected = DVec3::new(2.0 * seconds, 9.0 * seconds - 4.5 * seconds * seconds, seconds);
            assert_near(
                (source.placement(moment.ticks).world(sample.position) - expected).abs().max_element(),
                0.0,
                0.008,
            );
            assert_near(sample.age, seconds, 1e-4);
        }
    }
}

#[test]
fn a_frame_that_breaks_the_protocol_is_an_error() {
    let mut stream =
        Loopback::new(stage_with("emit.rate = 120\nbirth = { life = 9, speed = 1 }\nmotion.drag = 1", &[[0.0; 3]]));
    stream.step().unwrap();
    let apply = |frame| Replica::clone(stream.replica()).apply(frame).unwrap_err();
    assert_eq!(apply(Frame { tick: 2, ..Frame::default() }), DecodeError::Invalid("a tick out of order"));
    assert!(apply(Frame { tick: 200, ..Frame::default() }).to_string().contains("no block"));
    assert!(apply(Frame { tick: 3, left: vec![77], ..Frame::default() }).to_string().contains("not listed"));
    // No changes, and then 2^20 − 1 births.
    let births = vec![vec![0, 0, 0b0000_0100, 0, 0, 0].into()];
    assert!(matches!(
        apply(Frame { tick: 3, block_gaps: vec![0], blocks: births, ..Frame::default() }),
        DecodeError::OverLimit { .. }
    ));
}

proptest! {
    #![proptest_config(config(24))]

    /// Overflow checks are on in tests, so this finds wrapping arithmetic as well as bad indices.
    #[test]
    fn damaged_frames_are_refused_or_decoded_and_never_panic(seed: u64, damage in prop::collection::vec(any::<(u32, u8)>(), 40)) {
        let case = Case::new(seed, 30);
        let mut stream = Loopback::new(Stage::new(case.library, Options::default()));
        let mut refused = 0;
        for events in case.history {
            events.iter().for_each(|event| drop(stream.stage.apply(&Sender::default(), event)));
            let before = stream.replica().clone();
            let bytes = stream.step().unwrap();
            for &(at, byte) in damage.iter().filter(|_| !bytes.is_empty()) {
                let (mut damaged, mut replica) = (BytesMut::from(&bytes[..]), before.clone());
                damaged[at as usize % bytes.len()] ^= byte.max(1);
                let decoded = framing::decode(&mut damaged, 1 << 20).ok().flatten().is_some_and(|frame| replica.apply(frame).is_ok());
                refused += usize::from(!decoded);
                for source in replica.sources().filter(|_| decoded) {
                    std::hint::black_box((source.bounds(), source.keyframe()));
                    source.live_slots().for_each(|slot| _ = std::hint::black_box(source.sample(slot, Moment::on_tick(TickRate::default()))));
                }
            }
        }
        prop_assert!(refused > 0);
    }
}
