//! Effects and stages for the tests of the cache.

use std::sync::Arc;

use emberline_codec::{Moment, Replica, SourceId};
use emberline_effects::Library;
use emberline_proto::TickRate;
use emberline_proto::v1::{Frame, Spawn};
use emberline_sim::{Options, Stage};
use glam::DVec3;

use crate::harness::{Pair, View, library_of};

/// An effect that emits for a second under gravity, and is over after two.
pub const SPRAY: &str = "[[emitter]]
    emit = { burst = 10, rate = 60, duration = 1 }
    birth = { life = [0.5, 1], speed = [1, 3] }
    motion = { gravity = 4, drag = 0.5 }";
/// An endless effect that a wind blows.
pub const FLAME: &str = "[[emitter]]
    emit.rate = 30
    birth = { life = [0.6, 1], speed = [0.5, 1] }
    motion = { drag = 1, wind = 1 }";
/// An emitter that is never cached.
pub const DEBRIS: &str = "[[emitter]]
    emit.burst = 5
    birth = { life = 1.5, speed = 3 }
    motion = { gravity = 9, collision.bounce = 0.5 }";

pub fn library() -> Arc<Library> {
    library_of(&[("spray", SPRAY), ("flame", FLAME), ("blast", &format!("{SPRAY}\n{DEBRIS}"))])
}

pub fn with_variants(variants: u32) -> Options {
    Options { variants, ..Options::default() }
}

pub fn stage(variants: u32) -> Stage {
    Stage::new(library(), with_variants(variants))
}

/// Has the encoding stage of a pair play variant 0, while its reference simulates the seed 0 afresh.
pub fn spawn_variant_zero(pair: &mut Pair, spawn: Spawn) {
    crate::harness::apply_or_panic(&mut pair.reference, Spawn { seed: Some(0), ..spawn.clone() });
    crate::harness::apply_or_panic(&mut pair.stream.stage, spawn);
}

/// Steps a stage, and has a view follow it and decode its plays up to that tick. Returns the frame, if there was one.
pub fn step(stage: &mut Stage, view: &mut View) -> Option<Frame> {
    stage.step();
    show(stage, view)
}

/// Has a view follow a stage's latest tick, whether or not that has a frame.
pub fn show(stage: &Stage, view: &mut View) -> Option<Frame> {
    let frame = view.follow(stage);
    if frame.is_none() {
        view.replica.apply(Frame { tick: stage.tick().0, ..Frame::default() }).unwrap();
        view.replica.play_to(0.0);
    }
    frame
}

pub fn page_bytes(frame: &Frame) -> usize {
    frame.variants.iter().flat_map(|variant| &variant.pages).map(|page| page.len()).sum()
}

/// Runs some ticks, and returns the bytes of the pages in their frames.
pub fn run(stage: &mut Stage, view: &mut View, ticks: usize) -> usize {
    (0..ticks).filter_map(|_| step(stage, view)).map(|frame| page_bytes(&frame)).sum()
}

/// A particle as a viewer would draw it.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub source: SourceId,
    pub owner: u64,
    pub index: u32,
    pub age: f32,
    pub position: DVec3,
}

/// Returns the particles of a replica at its tick, by source and then oldest first.
pub fn shown(replica: &Replica) -> Vec<Shown> {
    let mut particles = Vec::new();
    for source in replica.sources() {
        let header = source.header();
        for slot in source.live_slots() {
            let Some(sample) = source.sample(slot, Moment::on_tick(TickRate::default())) else { continue };
            let position = source.placement_of(slot, source.placement(0.0)).world(sample.position);
            particles.push(Shown {
                source: header.id,
                owner: header.owner,
                index: sample.index,
                age: sample.age,
                position,
            });
        }
    }
    particles.sort_by_key(|particle| (particle.source, particle.index));
    particles
}

/// Asserts that two lists have the same particles, each within `metres` of its twin.
#[track_caller]
pub fn assert_same_particles(actual: &[Shown], expected: &[Shown], metres: f64) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        let is_same = actual.index == expected.index && actual.position.distance(expected.position) <= metres;
        assert!(is_same, "{actual:?} is not {expected:?}");
    }
}
