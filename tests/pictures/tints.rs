//! Tints and colour parameters, which apply as a thing is drawn.

use emberline_effects::Effect;
use emberline_proto::v1::{Color, Model, Parameter, SetParameter, SetTint, Spawn, Tint};
use glam::Vec4;
use image::RgbaImage;

use crate::fixture::{AHEAD, CAMERA, LibraryFolder, SimulatedStage, assert_color, color_at};
use crate::gltf::File;
use crate::samples_of_imports as samples;

fn tint([red, green, blue, alpha]: [f32; 4]) -> Option<Tint> {
    Some(Tint { red, green, blue, alpha })
}

#[track_caller]
fn assert_both_show(stage: &mut SimulatedStage, [x, y]: [u32; 2], [red, green, blue]: [f32; 3]) {
    stage.run(1);
    for picture in stage.pictures(CAMERA) {
        assert_color(color_at(&picture, x, y).with_w(1.0), Vec4::new(red, green, blue, 1.0), [x, y]);
    }
}

/// The sum of each of red, green and blue over the left or the right half of a picture.
fn light_in_half(picture: &RgbaImage, is_left: bool) -> Vec4 {
    let pixels = picture.enumerate_pixels().filter(|(x, ..)| (*x < picture.width() / 2) == is_left);
    pixels.map(|(x, y, _)| color_at(picture, x, y)).sum()
}

#[test]
fn red_and_blue_plays_of_an_imported_orange_flame_share_one_variant() {
    let folder = tempfile::tempdir().unwrap();
    samples::write(folder.path(), "spark.png", samples::png([255; 4]));
    samples::write(folder.path(), "flame.p", samples::libgdx());
    let mut library = emberline_effects::Library::default();
    library.insert(Effect::read(&folder.path().join("flame.p")).unwrap());
    let mut stage = SimulatedStage::with_variants(library, [100, 100], 1);

    stage.send(Spawn { tint: tint([1.0, 0.0, 0.0, 1.0]), ..Spawn::new(1, "flame", [-2.0, -1.0, -5.0]) });
    stage.send(Spawn { tint: tint([0.0, 0.0, 1.0, 1.0]), ..Spawn::new(2, "flame", [2.0, -1.0, -5.0]) });
    stage.run(40);

    let counters = stage.stage().counters();
    assert_eq!((counters.variant_misses, counters.variant_hits), (1, 1));
    for picture in stage.pictures(CAMERA) {
        let [left, right] = [true, false].map(|is_left| light_in_half(&picture, is_left));
        assert!(left.x > 50.0 && left.y + left.z == 0.0, "{left}");
        // The flame has no blue of its own to multiply, and is as bright all the same.
        assert!((right.z / left.x - 1.0).abs() < 0.1 && right.x + right.y == 0.0, "{right}");
    }
}

#[test]
fn an_event_changes_a_tint_and_a_colour_parameter_colours_only_what_names_it() {
    let square = "emit.burst = 1\nbirth = { life = 60, speed = 0, size = 1 }\ndraw = { texture = 'solid', unlit = true";
    let effect = format!(
        "parameters.team = {{ default = '#0f0' }}
        [[emitter]]\nposition = [-2, 0, 0]\n{square}, color_parameter = 'team' }}
        [[emitter]]\nposition = [2, 0, 0]\n{square} }}"
    );
    for variants in [0, 1] {
        let library = LibraryFolder::new().with_effect("test", &effect).load();
        let stage = &mut SimulatedStage::with_variants(library, [100, 100], variants);
        let [team, plain] = [[30, 50], [70, 50]];
        stage.send(Spawn::new(1, "test", AHEAD));
        assert_both_show(stage, team, [0.0, 1.0, 0.0]);

        let color = Some(Color { red: 1.0, green: 0.0, blue: 1.0 });
        stage.send(SetParameter { id: 1, name: "team".into(), value: 0.0, color });
        assert_both_show(stage, team, [1.0, 0.0, 1.0]);
        assert_both_show(stage, plain, [1.0; 3]);

        let parameters = vec![Parameter { name: "team".into(), value: 0.0, color }];
        stage.send(Spawn { parameters, ..Spawn::new(2, "test", [0.0, 3.0, -5.0]) });
        stage.send(SetTint { id: 1, tint: tint([1.0, 0.6, 0.2, 0.5]) });
        assert_both_show(stage, plain, [0.5, 0.3, 0.1]);
        assert_both_show(stage, [30, 20], [1.0, 0.0, 1.0]);
        stage.send(SetTint { id: 1, tint: None });
        assert_both_show(stage, plain, [1.0; 3]);
    }
}

#[test]
fn a_model_has_its_events_tint() {
    let library = LibraryFolder::new().with_file("arm.glb", File::arm().glb()).load();
    let stage = &mut SimulatedStage::new(library, [100, 100]);
    stage.send(Model { tint: tint([0.2, 0.4, 1.0, 1.0]), ..Model::at(1, "arm.glb", AHEAD) });
    assert_both_show(stage, [52, 47], [0.2, 0.4, 1.0]);
    stage.send(SetTint { id: 1, tint: tint([1.0, 0.0, 0.0, 1.0]) });
    assert_both_show(stage, [52, 47], [1.0, 0.0, 0.0]);
}
