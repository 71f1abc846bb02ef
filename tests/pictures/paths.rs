use emberline_effects::Library;
use emberline_proto::v1::{Kill, Move, Spawn, Wind};
use emberline_viewer::agreement::{self, fraction_differing};
use emberline_viewer::{Orbit, Scene, Survey};
use glam::Quat;

use crate::{Studio, scene_on};

/// Both paths must show something, and the same, at fractional times too.
#[track_caller]
fn assert_paths_agree(studio: &mut Studio, what: &str) {
    let focus = Survey::default().look(studio.stream.replica(), Default::default()).focus(0.03).unwrap();
    let camera = Orbit { yaw: 0.4, ..Orbit::default() }.fitted(&focus, 1.0).camera();
    let scene = Scene { backdrop: scene_on(glam::Vec4::W).backdrop, ..Scene::of(studio.stream.replica(), camera) };
    for ticks in [-0.6, 0.0, 2.5] {
        let [(gpu, gpu_cost), (lane, lane_cost)] = studio.draw(&scene, ticks);
        let shown =
            gpu.pixels().filter(|pixel| pixel.0[..3].iter().any(|&level| level > 4 * agreement::LEVELS)).count();
        let differing = fraction_differing(&gpu, &lane);
        assert!(
            shown > 300 && differing <= agreement::FRACTION_MAX,
            "{what} at {ticks}: {differing} of the pixels differ, and {shown} show"
        );
        assert_eq!(gpu_cost.particles, lane_cost.particles);
    }
}

#[test]
fn each_starter_effect_gives_the_same_picture_on_both_paths() {
    let mut studio = Studio::new(Library::starter(), [320, 320]);
    for name in Library::starter_names().filter(|&name| name != "combatant") {
        studio.send(Spawn::new(1, name, [0.0; 3]));
        let moments = match name {
            "fireworks" => [100, 110],
            "chain-lightning" | "shock" | "thunderbolt" => [5, 10],
            _ => [20, 50],
        };
        if name == "slash" {
            studio.send(Move { velocity: Some(glam::Vec3::X.into()), ..Move::to(1, [0.0; 3]) });
        }
        for ticks in moments {
            studio.run(ticks);
            assert_paths_agree(&mut studio, name);
        }
        studio.send(Kill { id: 1 });
    }
}

#[test]
fn the_paths_agree_on_every_kind_of_channel_through_cuts_early_deaths_and_growth() {
    let everything = "
        emit = { rate = 500, max_live = 2000 }
        birth = { life = [0.3, 2], speed = [1, 3], size = [0.03, 0.1], angle = [0, 6], spin = -3, tumble = [-4, 4], cell = [0, 4], tints = ['#f80', '#8ff'] }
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
    let mut studio = Studio::playing(everything, [0.0, 1.0, 0.0]);
    studio.offscreen = emberline_viewer::Offscreen::new(&crate::GPU, [320, 320]).unwrap();
    for step in 0..8_u8 {
        studio.send(Wind::new([f32::from(step % 3) * 2.0, 0.0, 0.0]));
        studio.run(11);
        studio.send(Move {
            rotation: Some(Quat::from_rotation_x(step.into()).into()),
            ..Move::to(1, [f64::from(step) * 0.1, 1.0, 0.0])
        });
        studio.run(1);
        assert_paths_agree(&mut studio, "everything");
    }
}
