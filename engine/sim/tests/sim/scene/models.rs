//! Models on owners: their events, their clips' hooks, and the hooks that act on them.

use std::sync::Arc;

use emberline_codec::ModelState;
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Animate, Event, Model, Move, Play, Socket, Spawn, refusal::Reason};
use emberline_sim::Options;
use glam::DVec3;

use crate::gltf::File;
use crate::harness::{Pair, assert_close, assert_near, assert_refusal, spawn};

/// The index of the node `hand` in the arm's model.
const HAND_NODE: usize = 1;

/// Plays an arm as instance 1 of `test`, whose file has these further lines.
///
/// Its `hand` rises from (2, 0, 0) to (2, 3, 0) in the one second of its clip `lift`. The library also has `dot`, one
/// still particle; `follower`, one that moves with its emitter; and `chip`, a model with no hand and no clip.
fn playing_arm(lines: &str) -> Pair {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("arm.glb"), File::lifting().glb()).unwrap();
    let arm = format!("model.file = 'arm.glb'\n{lines}");
    let dot = "[[emitter]]\nemit.burst = 1\nbirth = { life = 60, speed = 0 }";
    let follower = "[[emitter]]\nspace = 'local'\nemit.burst = 1\nbirth = { life = 60, speed = 0 }";

    let mut library = Library::default();
    for (name, text) in [("test", &*arm), ("dot", dot), ("follower", follower), ("chip", "model.file = 'shard'")] {
        let path = folder.path().join(format!("{name}.toml"));
        std::fs::write(&path, format!("version = 1\n{text}")).unwrap();
        library.insert(Effect::read(&path).unwrap_or_else(|error| panic!("{error}")));
    }
    let mut pair = Pair::new(Arc::new(library), Options::default());
    pair.send(spawn(1));
    pair
}

fn decoded_model(pair: &Pair) -> ModelState {
    ModelState::of(pair.sources("model")[0].rows().unwrap())
}

fn lift(speed: f32) -> Animate {
    Animate { speed: Some(speed), ..Animate::new(1, "lift") }
}

fn follower_on_hand() -> Spawn {
    Spawn { attach: Some(Socket::new(1, "hand")), ..Spawn::new(2, "follower", DVec3::ZERO) }
}

#[test]
fn each_hook_that_a_clip_passes_in_a_matching_direction_fires_once_in_playback_order() {
    // A hook's `frame` counts thirtieths of a second.
    let hooks = "model.hooks.lift = [
        { frame = 20, direction = 'backward', sound.name = 'back' },
        { frame = 0, sound.name = 'start' },
        { frame = 10, direction = 'forward', sound.name = 'fore' },
        { frame = 15, sound.name = 'both' },
    ]";
    for (animate, ticks, expected) in [
        (lift(1.0), 85, "start@0 fore@20 both@30 start@60 fore@80"),
        (Animate { once: true, ..lift(1.0) }, 130, "start@0 fore@20 both@30"),
        (Animate { once: true, ..lift(-1.0) }, 130, "back@20 both@30 start@60"),
        (Animate { from: Some(0.4), ..lift(1.0) }, 40, "both@6 start@36"),
        (lift(45.0), 3, "start@0 fore@1 both@1 start@2 fore@2 both@2"),
        (Animate { from: Some(0.5), ..lift(0.0) }, 30, "both@0"),
    ] {
        let mut pair = playing_arm(hooks);
        pair.run(7);
        pair.send(animate.clone());
        assert_eq!(pair.sounds_over(ticks), expected, "{animate:?}");
    }
}

#[test]
fn a_clips_hook_and_an_attached_effect_use_the_pose_of_that_tick() {
    let mut pair = playing_arm("model.hooks.lift = [{ frame = 15, create = { effect = 'dot', part = 'hand' } }]");
    pair.send(follower_on_hand());
    pair.send(lift(1.0));
    let [follower, dot] = pair.particles_after(41)[..] else { panic!("there are not two particles") };
    assert_close(follower.position, [2.0, 2.0, 0.0], 1e-4);
    assert_close(dot.position, [2.0, 1.5, 0.0], 1e-4);
}

#[test]
fn a_playing_clip_costs_no_bytes_and_a_fade_blends_from_the_pose_before() {
    let mut pair = playing_arm("model.clip = 'lift'");
    pair.run(5);
    assert!(pair.run(55) < 20, "at most a heartbeat");

    pair.send(follower_on_hand());
    pair.run(40);
    pair.send(Animate { from: Some(0.0), fade: 0.5, ..lift(0.0) });
    assert_near(pair.particles_after(1)[0].position.y, 2.0, 1e-3);
    assert_near(pair.particles_after(15)[0].position.y, 1.0, 1e-3);
    assert_near(pair.particles_after(15)[0].position.y, 0.0, 1e-3);
}

#[test]
fn an_unknown_model_or_clip_is_refused_with_a_suggestion_and_an_address_is_only_a_name() {
    let mut pair = playing_arm("");
    for (event, reason, hint) in [
        (Event::from(Model::at(2, "tset", DVec3::ZERO)), Reason::UnknownModel, "test"),
        (Model::at(2, "https://example.invalid/a.glb", DVec3::ZERO).into(), Reason::UnknownModel, "example"),
        (Model::at(2, "dot", DVec3::ZERO).into(), Reason::UnknownModel, "dot"),
        (Animate::new(1, "lfit").into(), Reason::UnknownClip, "lift"),
    ] {
        assert_refusal(&pair.refusal_of(event), reason, hint);
    }
    assert!(pair.try_send(lift(f32::NAN)).is_err());
    pair.run(1);
    assert_eq!(pair.sources("model").len(), 1);
    assert_eq!(decoded_model(&pair).playing, None);

    pair.send(Model { id: 1, ..Model::default() });
    pair.run(1);
    assert!(pair.sources("model").is_empty());
}

#[test]
fn ramps_run_straight_on_a_node_or_the_whole_and_scale_starts_from_what_it_is() {
    let mut pair = playing_arm(
        "scripts.a = [
            { at = 0, transparency = { part = 'hand', start = 0, end = 1, duration = 1 } },
            { at = 0, glow = { start = 1, end = 0.5, duration = 1 } },
            { at = 0, diffuse = { part = 'hand', start = 0.2, end = 0.6, duration = 2 } },
            { at = 0, scale = { end = 3, duration = 1 } },
            { at = 0.5, scale = { end = 0.5, duration = 0.5 } },
        ]",
    );
    pair.send(Play { id: 1, script: "a".into() });
    for (ticks, transparency, glow, diffuse, scale) in
        [(16, 0.25, 0.875, 0.25, 1.5), (30, 0.75, 0.625, 0.35, 1.25), (200, 1.0, 0.5, 0.6, 0.5)]
    {
        pair.run(ticks);
        let model = decoded_model(&pair);
        let hand = model.finishes[&Some(HAND_NODE)];
        let whole = model.finishes[&None];
        assert_near(hand.transparency, transparency, 1e-3);
        assert_near(whole.glow, glow, 1e-3);
        assert_near(hand.diffuse, diffuse, 1e-3);
        assert_near(model.scale, scale, 1e-3);
    }
    assert!(pair.run(50) < 20, "finished ramps cost nothing");
}

#[test]
fn hooks_scroll_a_texture_spin_the_owner_put_its_lights_out_and_play_a_clip() {
    let mut pair = playing_arm(
        "scripts.a = [
            { at = 0, scroll = { part = 'hand', u = 0.5, v = -0.25 } },
            { at = 0, spin = [0, '90deg', 0] },
            { at = 0, light = false },
            { at = 0.5, animate = { clip = 'lift', speed = 2, once = true } },
        ]",
    );
    pair.send(follower_on_hand());
    pair.send(Play { id: 1, script: "a".into() });
    assert_close(pair.particles_after(61)[0].position, [0.0, 3.0, -2.0], 0.06);

    let model = decoded_model(&pair);
    assert!(model.dark, "{model:?}");
    let scroll = model.finishes[&Some(HAND_NODE)].scroll.unwrap();
    assert!(scroll.at(1.0).abs_diff_eq([0.5, 0.75].into(), 0.01), "{model:?}");
}

#[test]
fn a_hook_that_finds_no_node_or_clip_is_reported_and_the_script_goes_on() {
    let mut pair = playing_arm(
        "scripts.a = [
            { at = 0, glow.part = 'hand' },
            { at = 0, animate.clip = 'lift' },
            { at = 0, sound.name = 'on' },
        ]",
    );
    pair.send(Model { id: 1, url: "chip".into(), ..Model::default() });
    pair.send(Play { id: 1, script: "a".into() });
    assert_eq!(pair.sounds_over(2), "on@0");
    assert_eq!(pair.take_notices(), ["unknown-part hand", "unknown-clip lift"]);
}

#[test]
fn a_model_with_no_position_stands_at_the_origin_and_a_later_one_keeps_its_place() {
    let mut pair = Pair::new(Arc::new(Library::starter()), Options::default());
    let boulder = Model { id: 7, url: "boulder".into(), ..Model::default() };
    pair.send(boulder.clone());
    pair.run(1);
    assert_eq!(pair.sources("model")[0].pose().anchor(), DVec3::ZERO);

    pair.send(Move { teleport: true, ..Move::to(7, DVec3::X) });
    pair.send(boulder);
    pair.run(1);
    assert_eq!(pair.sources("model")[0].pose().anchor(), DVec3::X);
}
