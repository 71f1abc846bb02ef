//! Cost follows change: what is at rest, or is not reached by an event, costs no bytes and no encoding.

use emberline_codec::HORIZON_MAX;
use emberline_proto::framing;
use emberline_proto::v1::{Frame, Ground, Move, Wind};
use glam::Vec3;

use crate::harness::Pair;

#[test]
fn particles_at_rest_cost_no_encoding_and_only_the_heartbeat() {
    let mut pair = Pair::playing(
        "position = [0, 1, 0]
        emit.burst = 200
        birth = { life = 600, speed = 2 }
        motion = { gravity = 9.81, collision = {} }",
    );
    pair.run(600);
    let settled = pair.encoder_counters();
    let heartbeat_bytes = framing::encode(&Frame { tick: 1000, ..Frame::default() }).len();
    assert_eq!(pair.run(600), 10 * heartbeat_bytes);
    assert_eq!(pair.encoder_counters(), settled);

    pair.send(Ground::at(Some(-2.0)));
    assert!(pair.particles_after(120).iter().all(|particle| particle.position.y < -1.0));
}

#[test]
fn an_event_replaces_only_the_segments_that_it_breaks() {
    let mut pair = Pair::playing(
        "emit.rate = 100
        birth = { life = 2, velocity = [0, 3, 0] }
        motion = { wind = 1, collision = {} }",
    );
    pair.run(150);
    pair.send(Wind::new([0.0005, 0.0, 0.0]));
    pair.send(Ground::at(Some(-5.0)));
    pair.run(70);
    assert_eq!(pair.encoder_counters().segments_cut, 0);

    pair.send(Wind::new([20.0, 0.0, 0.0]));
    pair.run(1);
    assert!(pair.encoder_counters().segments_cut > 100);
}

#[test]
fn wind_costs_nothing_to_a_source_that_ignores_it() {
    let bytes_of_each_tick = |is_gusty: bool| {
        let mut pair = Pair::playing("emit.rate = 100\nbirth.speed = 3");
        let mut bytes = Vec::new();
        for tick in 0..90_u8 {
            let speed = if is_gusty { f32::from(tick) } else { 0.0 };
            pair.send(Wind::new([speed, 0.0, 0.0]));
            bytes.push(pair.run(1));
        }
        bytes
    };
    assert_eq!(bytes_of_each_tick(true), bytes_of_each_tick(false));
}

#[test]
fn a_source_that_is_disturbed_often_shortens_its_horizon_and_recovers() {
    let mut pair = Pair::playing("emit.rate = 100\nmotion.wind = 1");
    for tick in 0..10_u8 {
        pair.send(Wind::new([f32::from(tick), 0.0, 0.0]));
        pair.run(1);
    }
    assert_eq!(pair.first_source().horizon(), 1);
    pair.run(70);
    assert_eq!(pair.first_source().horizon(), HORIZON_MAX);
}

#[test]
fn moving_an_owner_costs_the_same_however_many_particles_follow_it() {
    let bytes_with = |particles: u32| {
        let emitter = format!("space = 'local'\nshape.sphere.radius = 1\nemit.burst = {particles}\nbirth.life = 99");
        let mut pair = Pair::playing(&emitter);
        pair.run(2);
        pair.send(Move { velocity: Some(Vec3::X.into()), ..Move::to(1, [0.0; 3]) });
        pair.run(60)
    };
    assert_eq!(bytes_with(1000), bytes_with(1));
}
