//! The rules of Effekseer's files that a game works or hears: triggers, dynamic parameters, sound, collision and kill rules.

use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_sim::Options;
use emberline_sounds::encode_wav;

use crate::harness::{Pair, assert_close, assert_near, set_parameter, spawn};
use crate::samples_of_imports::{efkproj, node, write, xml};

/// Plays a project of one node, with some more leaves for the project itself.
fn playing(node_leaves: &str, project_leaves: &str) -> Pair {
    let project = efkproj(&[node(node_leaves, &[])]).replace("<Root>", &format!("{}<Root>", xml(project_leaves)));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.efkproj");
    std::fs::write(&path, project).unwrap();
    write(folder.path(), "Sound/hit.wav", encode_wav(8000, 1, &[0.5; 80]));
    let effect = Effect::read(&path).unwrap();
    assert_eq!(effect.notes(), [""; 0]);

    let mut library = Library::default();
    library.insert(effect);
    let mut pair = Pair::new(Arc::new(library), Options::default());
    pair.send(spawn(1));
    pair
}

/// The leaves of a particle that starts at a height and moves along Y, in units a frame.
fn moving(height: f32, speed: f32) -> String {
    let ends = |key: &str, value: f32| {
        format!("LocationValues/PVA/{key}/Y/Min={value} LocationValues/PVA/{key}/Y/Max={value}")
    };
    format!("LocationValues/Type=1 {} {}", ends("Location", height), ends("Velocity", speed))
}

#[test]
fn a_node_that_waits_for_a_trigger_is_born_once_the_game_sets_its_parameter() {
    // The low byte says that the trigger is a game's, and the next which.
    let mut pair = playing("CommonValues/TriggerParam/ToStartGeneration=257", "");
    assert_eq!(pair.particles_after(30).len(), 0);
    pair.send(set_parameter("trigger1", 1.0));
    assert_eq!(pair.particles_after(2).len(), 1);
}

#[test]
fn a_dynamic_parameter_has_its_saved_value_and_follows_the_games() {
    let node =
        "CommonValues/MaxGeneration/Value=2 CommonValues/GenerationTime/Min=10 CommonValues/GenerationTime/Max=10
        LocationValues/Fixed/Location/X=5 LocationValues/Fixed/Location/DynamicEquation=0";
    let dynamic = "Dynamic/Inputs/DynamicInput/Input=3 Dynamic/Equations/DynamicEquation/Code=@O.x=@P.x+@1*2";
    let mut pair = playing(node, dynamic);
    assert_close(pair.particles_after(1)[0].position, [11.0, 0.0, 0.0], 0.01);
    pair.send(set_parameter("input1", 4.0));
    assert_close(pair.particles_after(15)[1].position, [13.0, 0.0, 0.0], 0.01);
}

#[test]
fn a_nodes_sound_is_a_cue_at_each_birth() {
    let node =
        "CommonValues/MaxGeneration/Value=2 CommonValues/GenerationTime/Min=20 CommonValues/GenerationTime/Max=20
        SoundValues/Type=1 SoundValues/Sound/Wave=Sound\\hit.wav";
    let mut pair = playing(node, "");
    let first = pair.sounds_over(10);
    let name = first.strip_suffix("@0").unwrap();
    assert!(name.starts_with("assets/hit-") && name.ends_with(".wav"), "{name}");
    assert_eq!(pair.sounds_over(5), "");
    assert_eq!(pair.sounds_over(60), format!("{name}@5"));
}

#[test]
fn a_particle_bounces_off_the_ground_with_its_share_of_the_speed() {
    let collision = "CollisionsValues/IsGroundCollisionEnabled=True CollisionsValues/Bounce/Min=0.5 CollisionsValues/Bounce/Max=0.5";
    let mut pair = playing(&format!("{} {collision}", moving(3.0, -0.1)), "");
    let after_bounce = pair.particles_after(50)[0].position.y;
    assert_near(pair.particles_after(10)[0].position.y - after_bounce, 0.5, 0.02);
}

#[test]
fn a_kill_rule_ends_a_particle_where_it_leaves_a_box_or_a_sphere_or_passes_a_plane() {
    let rules = [
        "KillRulesValues/Type=1 KillRulesValues/BoxSize/Y=2.05",
        "KillRulesValues/Type=2 KillRulesValues/PlaneOffset=2.05",
        "KillRulesValues/Type=3 KillRulesValues/SphereRadius=2.05",
    ];
    for rule in rules {
        let mut pair = playing(&format!("{} {rule}", moving(0.0, 0.1)), "");
        let ticks_alive: usize = pair.counts_over(60).iter().sum();
        assert_eq!(ticks_alive, 21, "{rule}");
    }
}
