//! A game hears when its instances end, and where their particles land.

use emberline_proto::v1::feedback::Kind;
use emberline_proto::v1::{InstanceEnd, Kill, hit};
use glam::DVec3;

use super::feedback_over;
use crate::harness::{Pair, assert_close, assert_near, spawn, terrain_of};

const BRIEF: &str = "emit.burst = 1\nbirth.life = 0.5";

fn end_of(id: u64, stopped: bool) -> Kind {
    Kind::End(InstanceEnd { id, effect: "test".into(), stopped })
}

#[test]
fn an_instance_with_an_id_ends_once_by_itself_or_by_an_event() {
    let pair = &mut Pair::playing(BRIEF);
    pair.send(spawn(0));
    pair.send(spawn(2));
    assert_eq!(feedback_over(pair, 10), []);

    pair.send(Kill { id: 2 });
    assert_eq!(feedback_over(pair, 2), [end_of(2, true)]);
    assert_eq!(feedback_over(pair, 120), [end_of(1, false)]);
}

#[test]
fn an_id_that_was_taken_over_ends_only_with_its_last_instance() {
    let pair = &mut Pair::playing(BRIEF);
    pair.run(20);
    pair.send(spawn(1));
    assert_eq!(feedback_over(pair, 25), []);
    assert_eq!(feedback_over(pair, 25), [end_of(1, false)]);
}

fn falling(count: u32, collision: &str) -> Pair {
    let emitter = format!(
        "position = [1, 3, 0]
        emit.burst = {count}
        birth = {{ life = 1, speed = 0, velocity = [0, -6, 0] }}
        motion.collision = {{ bounce = 1, {collision} }}"
    );
    Pair::playing(&emitter)
}

#[test]
fn a_particle_that_asks_for_it_says_where_it_hit_what() {
    let pair = &mut falling(1, "report = true");
    pair.send(terrain_of(4, |_, _| 1.0));

    let [Kind::Hit(hit)] = &feedback_over(pair, 40)[..] else { panic!("there is one hit") };
    assert_eq!((hit.id, hit.effect.as_str(), hit.emitter.as_str()), (1, "test", "0"));
    assert_eq!((hit.surface(), hit.surface_id), (hit::Surface::Terrain, 4));
    assert_close(hit.position.unwrap(), DVec3::new(1.0, 1.0, 0.0), 0.02);
    assert_close(glam::Vec3::from(hit.normal.unwrap()).as_dvec3(), DVec3::Y, 1e-4);
    assert_near(hit.speed, 6.0, 1e-3);

    assert_eq!(feedback_over(&mut falling(1, "report = false"), 40), []);
}

#[test]
fn hits_past_the_limit_of_a_tick_are_counted() {
    let pair = &mut falling(1500, "report = true");
    assert_eq!(feedback_over(pair, 40).len(), 1024);
    assert_eq!(pair.encoder_counters().hits_dropped, 1500 - 1024);
}
