//! The GPU path and the lane path draw the same picture of simulated effects.

use emberline_effects::Library;
use emberline_proto::v1::{Kill, Move, Spawn, Wind};
use emberline_viewer::{Backdrop, Orbit, Scene, Survey};
use glam::{Quat, Vec3};

use crate::fixture::{OPAQUE_BLACK, SimulatedStage};

/// Aims a camera at what is playing, and checks that both paths show the same, between ticks too.
#[track_caller]
pub fn assert_paths_agree(stage: &mut SimulatedStage, what: &str) {
    let focus = Survey::default().look(stage.replica(), Default::default()).focus(0.03).unwrap();
    let camera = Orbit { yaw: 0.4, ..Orbit::default() }.fitted(&focus, 1.0).camera();
    let scene = Scene { backdrop: Backdrop::Plain(OPAQUE_BLACK.into()), ..Scene::of(stage.replica(), camera) };

    for ticks_after in [-0.6, 0.0, 2.5] {
        let drawn = stage.draw(&scene, ticks_after);
        drawn.assert_agree((what, ticks_after));
        assert_eq!(drawn.gpu.counters.particles, drawn.lane.counters.particles);
    }
}

#[test]
fn each_starter_effect_gives_the_same_picture_on_both_paths() {
    let mut stage = SimulatedStage::new(Library::starter(), [320, 320]);
    for name in Library::starter_names().filter(|&name| name != "combatant") {
        stage.send(Spawn::new(1, name, [0.0; 3]));
        if name == "slash" {
            // A ribbon shows only behind something that moves.
            stage.send(Move { velocity: Some(Vec3::X.into()), ..Move::to(1, [0.0; 3]) });
        }
        // Each effect is looked at twice while it shows: fireworks burst late, and lightning is soon over.
        let waits = match name {
            "fireworks" => [100, 110],
            "chain-lightning" | "shock" | "thunderbolt" => [5, 10],
            _ => [20, 50],
        };
        for ticks in waits {
            stage.run(ticks);
            assert_paths_agree(&mut stage, name);
        }
        stage.send(Kill { id: 1 });
    }
}

#[test]
fn the_paths_agree_on_every_kind_of_channel_through_cuts_early_deaths_and_growth() {
    let everything = "
        emit = { rate = 500, max_live = 2000 }
        birth.life = [0.3, 2]
        birth.speed = [1, 3]
        birth.size = [0.03, 0.1]
        birth.angle = [0, 6]
        birth.spin = -3
        birth.tumble = [-4, 4]
        birth.cell = [0, 4]
        birth.tints = ['#f80', '#8ff']
        motion = { gravity = 4, wind = 1, collision.die = true }
        draw.texture = 'cells.png'
        draw.grid = [2, 2]
        draw.flipbook = [{ cells = [3, 0], until = 0.4 }, { cells = [0, 3], repeat = 2.5 }]
        draw.size = [[0.1, 0.5, 'in'], [0.4, 1.5, 'out'], [0.7, 1, 'in_out'], [0.9, 2]]
        draw.by_speed = { speeds = [0, 4], size = [0.5, 1.5], color = ['#88f', '#fff'], alpha = [0.4, 0.9] }
        draw.twinkle = { size = [0.7, 1.2], show_fraction = 0.8 }
        [[emitter]]
        space = 'local'
        emit.rate = 80
        birth = { speed = 2, size = 0.06 }
        draw = { texture = 'cells.png', head = 'plane', tail.time = 0.1, blend = 'add', alpha = 0.5 }";
    let mut stage = SimulatedStage::playing(everything, [0.0, 1.0, 0.0]);
    stage.paths.resize([320, 320]);

    for step in 0..8_u8 {
        // Each change of wind cuts the particles' segments short.
        stage.send(Wind::new([f32::from(step % 3) * 2.0, 0.0, 0.0]));
        stage.run(11);
        let rotation = Some(Quat::from_rotation_x(step.into()).into());
        stage.send(Move { rotation, ..Move::to(1, [f64::from(step) * 0.1, 1.0, 0.0]) });
        stage.run(1);

        assert_paths_agree(&mut stage, "everything");
    }
}
