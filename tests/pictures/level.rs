//! Decals and lights on the walls of a level.

use std::f32::consts::FRAC_PI_2;

use emberline_effects::Library;
use emberline_proto::v1::{Ground, Kill, Model, Spawn};
use emberline_viewer::Expansion;
use glam::Quat;

use crate::fixture::{AHEAD, CAMERA, LibraryFolder, SimulatedStage, bounding_box, color_at, on_black, scene_on};
use crate::gltf::File;

const WALL_ID: u64 = 1;

/// A stage with a white wall, 4 m square, that faces the camera from 5 m: the pixels from 30 to 70.
fn stage_with_wall(effect: &str) -> SimulatedStage {
    let mut wall = File::triangle();
    let corners = [[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]];
    let positions = wall.floats("VEC3", corners.map(|[x, y]| [x, y, 0.0]).as_flattened());
    *wall.primitive() = serde_json::json!({ "attributes": { "POSITION": positions } });
    let effect = if effect.is_empty() {
        Library::starter_text("explosion").unwrap().into()
    } else {
        format!("version = 1\n{effect}")
    };

    let library = LibraryFolder::new().with_file("wall.glb", wall.glb()).with_file("test.toml", effect).load();
    let mut stage = SimulatedStage::new(library, [100, 100]);
    stage.send(Ground::at(None));
    stage.send(Model { solid: true, ..Model::at(WALL_ID, "wall.glb", AHEAD) });
    stage.run(1);
    stage
}

/// The box of the red pixels on each path.
fn red_boxes(stage: &mut SimulatedStage) -> [Option<[u32; 4]>; 2] {
    stage.run(2);
    stage.pictures(CAMERA).map(|picture| bounding_box(&picture, |pixel| pixel[0] > 128 && pixel[2] < 30))
}

#[test]
fn a_scorch_lies_on_a_wall_stops_at_its_edge_and_goes_with_it() {
    let stage =
        &mut stage_with_wall("[[decal]]\nradius = 1\ndraw = { texture = 'solid', blend = 'alpha', color = '#f00' }");
    // The instance's +Y is the wall's normal. It is a little off the wall, as a game's hit may be.
    let rotation = Some(Quat::from_rotation_x(FRAC_PI_2).into());
    stage.send(Spawn { rotation, ..Spawn::new(2, "test", [1.5, 0.0, -4.9]) });

    // It would reach to 75 in the open.
    assert_eq!(red_boxes(stage), [Some([55, 40, 70, 60]); 2]);
    stage.send(Kill { id: WALL_ID });
    assert_eq!(red_boxes(stage), [None; 2]);
}

#[test]
fn a_light_falls_on_a_wall_in_its_colour_fades_with_distance_and_is_listed_for_a_host() {
    let stage = &mut stage_with_wall("[[light]]\ncolor = '#f00'\nrange = 2.5\nstrength = 0.1");
    let unlit = stage.pictures(CAMERA);
    stage.send(Spawn::new(2, "test", [-1.5, 0.0, -4.0]));
    stage.run(2);

    for (lit, unlit) in stage.pictures(CAMERA).iter().zip(&unlit) {
        let [near, further, out_of_range] = [35, 45, 65].map(|x| color_at(lit, x, 50) - color_at(unlit, x, 50));
        assert!(near.x > further.x + 0.05 && further.x > 0.01, "{near} {further}");
        assert_eq!([near.y, near.z, out_of_range.x], [0.0; 3]);
    }
    let moment = emberline_codec::Moment::on_tick(Default::default());
    let mut host = Expansion::default();
    let expanded = host.expand(&mut stage.paths.lane.replica, moment, &on_black(CAMERA), 1.0).unwrap();
    assert_eq!(expanded.lights.iter().map(|light| light.range).collect::<Vec<_>>(), [2.5]);
}

#[test]
fn an_explosion_lights_the_wall_beside_it_and_leaves_no_instance() {
    let stage = &mut stage_with_wall("");
    let wall_red = |stage: &mut SimulatedStage| {
        stage.draw(&scene_on(glam::Vec4::W), 0.0).pictures().map(|picture| picture.get_pixel(50, 50)[0])
    };
    let [dark, _] = wall_red(stage);

    // It is level with the camera and to one side, so that none of its particles is in front of the wall.
    stage.send(Spawn::new(2, "test", [5.0, -1.2, 1.0]));
    stage.run(3);
    assert!(wall_red(stage).iter().all(|&red| red > dark + 20), "{:?} after {dark}", wall_red(stage));

    stage.run(8 * 60);
    assert_eq!(wall_red(stage), [dark; 2]);
    assert_eq!(stage.stage().counters().instances, 1, "only the wall is left");
}

#[test]
fn a_light_with_no_life_ends_with_the_rest_of_its_effect_and_particles_carry_lights() {
    let ember = "[[emitter]]\nname = 'ember'\nemit.burst = 1\nbirth = { life = 1, speed = 0, size = 0.01 }";
    for light in ["", "emitter = 'ember'"] {
        let stage = &mut stage_with_wall(&format!("[[light]]\n{light}\n{ember}"));
        let unlit = stage.pictures(CAMERA);
        stage.send(Spawn::new(2, "test", [0.0, 1.0, -4.0]));
        stage.run(30);
        for (lit, unlit) in stage.pictures(CAMERA).iter().zip(&unlit) {
            assert!(lit.get_pixel(50, 50)[1] > unlit.get_pixel(50, 50)[1] + 20, "{light}");
        }

        stage.run(40);
        assert!(stage.pictures(CAMERA) == unlit);
        assert_eq!(stage.stage().counters().instances, 1);
    }
}
