//! Plays of variants, as both paths draw them.

use std::sync::Arc;

use emberline_codec::{Moment, Replica};
use emberline_effects::Library;
use emberline_proto::v1::{Frame, Kill, Move, Preload, Spawn};
use emberline_proto::{TickRate, framing};
use emberline_sim::{Loopback, Options, Sender, Stage};
use emberline_viewer::{Notice, Offscreen, Path, Renderer};
use glam::{Quat, Vec3};

use crate::fixture::{AHEAD, CAMERA, GPU, LibraryFolder, RED, SimulatedStage, on_black};
use crate::paths::assert_paths_agree;

/// Tracks that are renewed, tails, children in groups, strips and oriented rings.
const BURST: &str = "
    [[emitter]]
    emit = { burst = 40, rate = 120, duration = 1.5 }
    birth = { life = [0.4, 1.4], speed = [1, 3], size = 0.06 }
    motion = { gravity = 3, drag = 2 }
    draw = { blend = 'add', unlit = true, tail.time = 0.1 }
    [[emitter]]
    emit.initial = 4
    birth.life = 2
    shape.sphere.radius = 0.5
    animate = { position.x.speed = [0.3, 1], rotation.y.speed = 2 }
    draw = { unlit = true, ring = {} }
    [[emitter.child]]
    emit.rate = 30
    birth = { life = 0.5, size = 0.05 }
    draw.unlit = true";

fn stage() -> SimulatedStage {
    SimulatedStage::with_variants(LibraryFolder::new().with_effect("burst", BURST).load(), [320, 320], 1)
}

#[test]
fn the_paths_agree_on_a_first_play_on_plays_that_share_it_and_on_one_that_moves() {
    let mut stage = stage();
    stage.send(Spawn::new(1, "burst", [0.0; 3]));
    for _ in 0..3 {
        stage.run(25);
        assert_paths_agree(&mut stage, "a first play");
    }
    stage.run(120);

    for id in 2..6_u8 {
        let rotation = Some(Quat::from_rotation_y(id.into()).into());
        stage.send(Spawn { rotation, ..Spawn::new(id.into(), "burst", [id.into(), 0.0, 0.0]) });
        stage.run(17);
        assert_paths_agree(&mut stage, "later plays");
    }
    stage.send(Move { velocity: Some((Vec3::X * 2.0).into()), ..Move::to(5, [5.0, 0.0, 0.0]) });
    for _ in 0..3 {
        stage.run(13);
        assert_paths_agree(&mut stage, "a moving play");
    }
}

#[test]
fn the_paths_agree_on_endless_plays_at_their_phases_and_across_their_seams() {
    let mut stage = SimulatedStage::with_variants(Library::starter(), [320, 320], 1);
    for id in 1..4_u8 {
        stage.send(Spawn::new(id.into(), "campfire", [f64::from(id) * 2.0, 0.0, 0.0]));
    }
    for _ in 0..9 {
        stage.run(110);
        assert_paths_agree(&mut stage, "campfires");
    }
}

#[test]
fn a_play_of_a_variant_that_the_gpu_has_uploads_only_its_jobs() {
    /// Each draw's job takes this much of the upload, and the empty list of patches has a header.
    const JOB_BYTES: u64 = 144;
    const HEADER_BYTES: u64 = 8;
    let mut stage = stage();
    stage.send(Preload { effects: vec!["burst".into()], ..Preload::default() });
    stage.run(30);
    let scene = on_black(CAMERA);
    for is_first_play in [true, false] {
        stage.send(Spawn::new(1, "burst", AHEAD));
        let mut uploads_particles = false;
        for _ in 0..20 {
            stage.run(4);
            let counters = stage.draw(&scene, 0.0).gpu.counters;
            assert!(counters.particles > 40);
            uploads_particles |= counters.upload_bytes > counters.draws_recorded * JOB_BYTES + HEADER_BYTES;
        }
        assert_eq!(uploads_particles, is_first_play);
        stage.send(Kill { id: 1 });
    }
}

#[test]
fn a_damaged_variant_gets_one_notice_and_the_rest_draws() {
    let library = LibraryFolder::new().with_effect("burst", BURST).with_square("square", [4, 4], RED).load();
    let library = Arc::new(library);
    let mut stream = Loopback::new(Stage::new(library.clone(), Options { variants: 1, ..Options::default() }));
    let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, Path::Gpu);
    let offscreen = Offscreen::new(&GPU, [100, 100]).unwrap();
    let mut replica = Replica::default();
    stream.stage.apply(&Sender::default(), &Spawn::new(0, "square", AHEAD).into()).unwrap();

    for tick in 0..3 {
        stream.stage.apply(&Sender::default(), &Spawn::new(0, "burst", [0.0, 0.0, -2.0]).into()).unwrap();
        let bytes = stream.step().unwrap();
        let mut frame: Frame = framing::decode(&mut bytes.into(), usize::MAX).unwrap().unwrap();
        if tick == 0 {
            frame.variants[0].pages[0].truncate(20);
        }
        replica.apply(frame).unwrap();
        renderer.load_assets(&replica, |hash| library.asset(hash)).unwrap();
        let moment = Moment::on_tick(TickRate::default());
        renderer.draw_replica(&mut replica, moment, offscreen.target(), &on_black(CAMERA)).unwrap();
    }
    let notices = renderer.take_notices();
    assert!(matches!(&notices[..], [Notice::VariantUnusable { producer, .. }] if producer == "burst/0"), "{notices:?}");
    assert_eq!(offscreen.read().unwrap().get_pixel(50, 50).0[..3], RED);
}
