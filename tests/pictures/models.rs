//! Models in a viewer: loading, placing, posing, picking, and mesh particles.
//!
//! The models are made of white triangles with corners at (0, 0), (1, 0) and (0, 1), so a pixel 0.3 m right of and
//! above a triangle's first corner is on it. An arm has two: its `body` at the origin, and its `hand` 2 m to the right.

use emberline_effects::Library;
use emberline_lane::Light;
use emberline_proto::v1::{Animate, Model, Move, Owner, Play, SkyObject, Spawn, sky_object::Flag};
use emberline_viewer::{Category, Notice, Offscreen, Usage};
use glam::{DVec3, Vec3};
use image::RgbaImage;
use serde_json::{Value, json};

use crate::fixture::{BLACK, BLUE, GPU, LibraryFolder, PacedViewer, RED, WHITE, in_view, png_file, untimed_budgets};
use crate::gltf::File;

// These are glTF's numbers for a filter, and for the ways of wrapping.
const NEAREST: u32 = 9728;
const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;

/// A folder with `arm.glb`, `lifting.glb`, whose clip `lift` raises the hand, and `skinned.glb`.
fn models_folder() -> LibraryFolder {
    LibraryFolder::new()
        .with_file("arm.glb", File::arm().glb())
        .with_file("lifting.glb", File::lifting().glb())
        .with_file("skinned.glb", reaching_triangle().glb())
}

/// A skinned triangle, whose clip `reach` moves its second corner 4 m further along X.
fn reaching_triangle() -> File {
    let mut file = File::skinned().clip(2, "translation", "LINEAR", &[0., 1.], &[1., 0., 0., 5., 0., 0.]);
    file.json["animations"][0]["name"] = json!("reach");
    file.json["materials"] = File::arm().json["materials"].take();
    file.primitive()["material"] = json!(0);
    file
}

/// The event that holds a model still at a time in a clip.
fn hold_clip(id: u64, clip: &str, seconds: f32) -> Animate {
    Animate { speed: Some(0.0), from: Some(seconds), once: true, ..Animate::new(id, clip) }
}

/// The event that gives an entity a model, and no position.
fn unplaced_model(id: u64, url: &str) -> Model {
    Model { id, url: url.into(), ..Model::default() }
}

/// The colour on the triangle whose first corner would be at `in_view(x, 0.0)`.
fn triangle_color(viewer: &PacedViewer, x: f64) -> [u8; 3] {
    viewer.color(x + 0.3, 0.3)
}

/// Places so many arms, and one more during the load. Returns the memory of each category that a model uses.
fn memory_for_arms(count: u64) -> [Usage; 4] {
    let mut viewer = PacedViewer::of(&models_folder());
    for id in 1..=count {
        viewer.place(id, "arm.glb", (id - 1) as f64 / 100.0);
    }
    assert_eq!(viewer.run_and_take_requests().len(), 1);
    viewer.place(999, "arm.glb", -5.0);
    assert_eq!(viewer.run_and_take_requests(), [], "a request during the load shares it");
    // The request was taken and not answered, so the renderer must make it again.
    viewer.renderer.forget_requests();
    viewer.settle();

    for x in [0.0, 2.0, -5.0] {
        assert_eq!(triangle_color(&viewer, x), WHITE, "at {x}");
    }
    assert_eq!(viewer.counters.draw_calls, 1);
    let categories = [Category::GpuMeshes, Category::CpuMeshes, Category::TextureArrays, Category::Animations];
    categories.map(|category| viewer.usage(category))
}

#[test]
fn two_hundred_placements_ask_once_hold_one_copy_and_draw_in_one_call() {
    assert_eq!(memory_for_arms(200), memory_for_arms(1));
}

#[test]
fn an_entity_shows_nothing_until_it_has_a_url_and_a_place_and_then_appears_where_it_is_by_then() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.send(Owner::at(1, in_view(0.0, 0.0)));
    // An owner with no position has no place, and a model gives it none.
    viewer.send(Owner { id: 2, ..Owner::default() });
    viewer.send(unplaced_model(2, "lifting.glb"));
    assert_eq!(viewer.settle(), 0);

    viewer.send(unplaced_model(1, "arm.glb"));
    let hash = viewer.run_and_take_request();
    for id in [1, 2, 3] {
        assert_eq!(viewer.renderer.model_bounds(id), None);
    }
    assert_eq!(viewer.renderer.pick(in_view(0.3, 0.3) + DVec3::Z, DVec3::NEG_Z), None);

    viewer.send(Move::to(1, in_view(-5.0, 0.0)));
    viewer.run(2);
    viewer.supply(hash);
    viewer.settle();
    assert_eq!(triangle_color(&viewer, 0.0), BLACK);
    assert_eq!(triangle_color(&viewer, -5.0), WHITE);
}

#[test]
fn a_load_attaches_to_nothing_that_has_left_and_one_that_returns_has_one_model() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.place(1, "arm.glb", 0.0);
    viewer.place(2, "arm.glb", 5.0);
    let hash = viewer.run_and_take_request();
    viewer.kill(1);
    viewer.kill(2);
    viewer.run(1);
    viewer.place(1, "arm.glb", -5.0);
    viewer.run(1);

    viewer.supply(hash);
    viewer.run(1);

    assert_eq!(viewer.work().entity_operations, 1);
    viewer.settle();
    assert_eq!(triangle_color(&viewer, -5.0), WHITE);
    assert_eq!(triangle_color(&viewer, 0.0), BLACK);
    assert_eq!(triangle_color(&viewer, 5.0), BLACK);
}

#[test]
fn each_animated_placement_has_its_own_pose_and_another_model_starts_at_rest() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.place(1, "lifting.glb", 0.0);
    viewer.place(2, "lifting.glb", -6.0);
    viewer.send(Animate::new(1, "lift"));
    viewer.settle();

    // The clip raises the hand 3 m in a second, and so 2 m in 40 ticks.
    viewer.run(40);
    assert_eq!(viewer.color(2.3, 0.3), BLACK);
    assert_eq!(viewer.color(2.3, 2.3), WHITE);
    assert_eq!(viewer.color(-3.7, 0.3), WHITE, "the other's hand stays down");
    assert!(viewer.renderer.moves_with_time());

    viewer.place(1, "arm.glb", 0.0);
    viewer.settle();
    assert_eq!(viewer.color(2.3, 0.3), WHITE);
    assert_eq!(viewer.color(2.3, 2.3), BLACK);
    assert!(!viewer.renderer.moves_with_time());
}

#[test]
fn skins_and_morphs_move_vertices() {
    let mut morphing = File::arm().morphing().clip(0, "weights", "LINEAR", &[0., 1.], &[0., 1.]);
    morphing.json["animations"][0]["name"] = json!("grow");
    let mut viewer = PacedViewer::of(&models_folder().with_file("morphing.glb", morphing.glb()));
    // These points are outside the triangles at rest, and inside them at the ends of their clips.
    let within_reach = |viewer: &PacedViewer| viewer.color(2.9, 0.1);
    let within_growth = |viewer: &PacedViewer| viewer.color(-5.9, 1.7);
    viewer.place(1, "skinned.glb", 0.0);
    viewer.place(2, "morphing.glb", -6.0);
    viewer.settle();
    assert_eq!(triangle_color(&viewer, 0.0), WHITE);
    assert_eq!(within_reach(&viewer), BLACK);
    assert_eq!(within_growth(&viewer), BLACK);

    viewer.send(hold_clip(1, "reach", 1.0));
    viewer.send(hold_clip(2, "grow", 1.0));
    viewer.settle();

    assert_eq!(within_reach(&viewer), WHITE);
    assert_eq!(within_growth(&viewer), WHITE);
}

/// The number of pixels whose red differs by more than two levels.
fn pixels_differing(first: &RgbaImage, second: &RgbaImage) -> usize {
    first.pixels().zip(second.pixels()).filter(|(one, other)| one[0].abs_diff(other[0]) > 2).count()
}

#[test]
fn a_model_far_from_the_origin_draws_as_it_does_there() {
    let picture_from = |eye: DVec3| {
        let mut viewer = PacedViewer::new(Library::starter(), untimed_budgets());
        viewer.scene.camera.position = eye;
        viewer.send(Model::at(1, "mage-red", eye + DVec3::new(0.0, -0.9, -1.2)));
        viewer.settle();
        viewer.picture()
    };

    let near = picture_from(DVec3::ZERO);
    let far = picture_from(DVec3::new(100_000.25, 0.0, -300_000.5));

    assert!(pixels_differing(&near, &RgbaImage::new(100, 100)) > 1000, "the model does not show");
    assert!(pixels_differing(&near, &far) < 5);
}

#[test]
fn a_move_rewrites_only_that_entitys_drawable_nodes_and_an_idle_frame_does_nothing() {
    let mut grouped = File::arm();
    let group_node = grouped.push("nodes", json!({ "name": "group", "children": [0] }));
    grouped.json["scenes"][0]["nodes"] = json!([group_node]);
    let mut viewer = PacedViewer::of(&models_folder().with_file("grouped.glb", grouped.glb()));
    for id in 1..=20 {
        viewer.place(id, "grouped.glb", id as f64);
    }
    viewer.settle();

    viewer.run(3);
    assert_eq!(viewer.work().rows_written, 0);
    assert_eq!(viewer.work().entity_operations, 0);
    assert_eq!(viewer.counters.upload_bytes, 0);

    // The body and the hand have a row each. The group draws nothing, and has none.
    viewer.send(Move::to(7, in_view(0.0, 3.0)));
    viewer.run(1);
    assert_eq!(viewer.work().rows_written, 2);
}

#[test]
fn after_a_restart_every_placement_registers_again_without_a_request() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.place(1, "skinned.glb", 0.0);
    viewer.place(2, "lifting.glb", -6.0);
    viewer.send(hold_clip(1, "reach", 1.0));
    viewer.settle();
    let picture_before = viewer.picture();
    let usage_before = viewer.usage(Category::Animations);

    viewer.renderer.restart(&GPU, Offscreen::FORMAT);
    viewer.draw();

    assert_eq!(viewer.work().entity_operations, 2);
    assert_eq!(viewer.settle(), 0);
    assert_eq!(viewer.usage(Category::Animations), usage_before);
    assert!(viewer.picture() == picture_before);
}

#[test]
fn a_placement_that_cannot_register_is_reported_once_and_the_others_go_on() {
    // The budget is measured to hold just one skinned placement.
    let folder = models_folder();
    let mut roomy = PacedViewer::of(&folder);
    roomy.place(1, "skinned.glb", 0.0);
    roomy.settle();
    let bytes_for_one = roomy.usage(Category::Animations).bytes;
    let mut budgets = untimed_budgets();
    budgets.animations.bytes = bytes_for_one;
    let mut viewer = PacedViewer::new(folder.load(), budgets);

    viewer.place(1, "skinned.glb", 0.0);
    viewer.place(2, "skinned.glb", 3.0);
    viewer.place(3, "arm.glb", -6.0);
    viewer.settle();

    assert_eq!(triangle_color(&viewer, 0.0), WHITE);
    assert_eq!(triangle_color(&viewer, 3.0), BLACK);
    assert_eq!(triangle_color(&viewer, -6.0), WHITE);
    viewer.run(5);
    assert_eq!(viewer.work().entity_operations, 0, "it is not tried again");
    assert_eq!(viewer.usage(Category::Animations).bytes, bytes_for_one);
    let notices = viewer.take_notices();
    let [Notice::ModelRegistrationFailed { entity: 2, url, .. }] = &notices[..] else { panic!("{notices:?}") };
    assert_eq!(url, "skinned.glb");
}

#[test]
fn a_failed_load_is_reported_once_by_url_and_affects_only_its_own_placements() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.place(1, "arm.glb", 0.0);
    viewer.place(2, "arm.glb", 5.0);
    let hash = viewer.run_and_take_request();

    viewer.renderer.supply(hash, Err("it is torn".into()));
    viewer.place(3, "lifting.glb", -6.0);
    viewer.settle();

    assert_eq!(triangle_color(&viewer, 0.0), BLACK);
    assert_eq!(triangle_color(&viewer, 5.0), BLACK);
    assert_eq!(triangle_color(&viewer, -6.0), WHITE);
    assert_eq!(viewer.take_notices(), [Notice::ModelLoadFailed { url: "arm.glb".into(), cause: "it is torn".into() }]);
}

#[test]
fn bounds_and_picking_follow_the_drawn_pose() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.send(Model { scale: Some(2.0), ..Model::at(4, "lifting.glb", in_view(-3.0, 0.0)) });
    viewer.send(hold_clip(4, "lift", 0.5));
    viewer.settle();

    // Halfway through its clip the arm is 3 m wide and 2.5 m high, before it is scaled.
    let [low, high] = viewer.renderer.model_bounds(4).unwrap();
    assert!(low.abs_diff_eq(in_view(-3.0, 0.0), 0.01), "{low}");
    assert!(high.abs_diff_eq(in_view(3.0, 5.0), 0.01), "{high}");

    // A ray through the middle of every seventh pixel hits exactly if the pixel is drawn.
    let pixel_middle = |index: i32| 0.2 * f64::from(index) + 0.1;
    let pixels = (-20..20).flat_map(|column| (-5..30).map(move |row| [column, row]));
    for pixel in pixels.step_by(7) {
        let [x, y] = pixel.map(pixel_middle);
        // The two triangles' slanted edges pass through pixels' middles, where either answer is right.
        let is_on_edge = [-1.0, 6.0].iter().any(|sum| (x + y - sum).abs() < 0.05);
        if !is_on_edge {
            let hit = viewer.renderer.pick(DVec3::ZERO, in_view(x, y));
            assert_eq!(hit.is_some(), viewer.color(x, y) == WHITE, "at {x}, {y}: {hit:?}");
        }
    }

    let hit = viewer.renderer.pick(DVec3::ZERO, in_view(1.5, 3.5)).unwrap();
    assert_eq!(hit.owner, 4);
    assert_eq!(&*hit.url, "lifting.glb");
    assert_eq!(&*hit.node, "hand");
}

#[test]
fn removal_returns_what_a_placement_held_and_it_can_no_longer_be_picked() {
    let mut viewer = PacedViewer::of(&models_folder());
    viewer.place(1, "skinned.glb", 0.0);
    viewer.settle();
    let usage_of_one = viewer.usage(Category::Animations);
    viewer.place(2, "skinned.glb", 4.0);
    viewer.settle();
    assert!(viewer.usage(Category::Animations).bytes > usage_of_one.bytes);

    viewer.kill(2);
    viewer.run(1);

    assert_eq!(viewer.usage(Category::Animations), usage_of_one);
    assert_eq!(viewer.renderer.model_bounds(2), None);
    assert_eq!(triangle_color(&viewer, 4.0), BLACK);
    assert_eq!(viewer.renderer.pick(DVec3::ZERO, in_view(4.3, 0.3)), None);
}

#[test]
fn hooks_fade_one_node_and_replace_a_nodes_mesh() {
    let mut red_triangle = File::arm();
    red_triangle.json["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 0, 0, 1] });
    red_triangle.json["nodes"] = json!([{ "mesh": 0 }]);
    let effect = "model.file = 'arm.glb'
        [scripts]
        fade = [{ at = 0, transparency = { part = 'hand', start = 0.5, end = 0.5 } }]
        swap = [{ at = 0, replace = { part = 'body', mesh = 'red.glb' } }]
        back = [{ at = 0, replace.part = 'body' }]";
    let folder = models_folder().with_file("red.glb", red_triangle.glb()).with_effect("test", effect);
    let mut viewer = PacedViewer::of(&folder);
    viewer.spawn(1, "test", 0.0);

    for (script, body_color) in [("fade", WHITE), ("swap", RED), ("back", WHITE)] {
        viewer.send(Play { id: 1, script: script.into() });
        viewer.run(1);
        viewer.settle();

        assert_eq!(triangle_color(&viewer, 0.0), body_color, "after {script}");
        // The hand stays half faded over black, within eight levels.
        let [_, hand_green, _] = triangle_color(&viewer, 2.0);
        assert!((120..136).contains(&hand_green), "after {script}: {hand_green}");
    }
}

#[test]
fn a_models_light_shines_on_other_models_until_a_hook_puts_it_out() {
    let mut lamp = File::arm();
    let red_light = json!({ "type": "point", "color": [1, 0, 0], "intensity": 30 });
    lamp.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [red_light] } });
    // The lamp will stand 5 m to the left of the other model, so this is 1 m in front of that one.
    lamp.json["nodes"][1] =
        json!({ "translation": [5, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let folder = LibraryFolder::new()
        .with_file("lamp.glb", lamp.glb())
        .with_file("plain.glb", File::triangle().glb())
        .with_effect("test", "model.file = 'lamp.glb'\nscripts.off = [{ at = 0, light = false }]");
    let mut viewer = PacedViewer::of(&folder);
    viewer.scene.atmosphere.light = Light { ambient: Vec3::ZERO, diffuse: Vec3::ZERO, to_light: Vec3::Y };

    viewer.spawn(1, "test", -5.0);
    viewer.place(2, "plain.glb", 0.0);
    viewer.settle();
    let [red, green, _] = triangle_color(&viewer, 0.0);
    assert!(red > 200, "{red}");
    assert!(green < 20, "{green}");

    viewer.send(Play { id: 1, script: "off".into() });
    viewer.run(2);
    let [red, ..] = triangle_color(&viewer, 0.0);
    assert!(red < 20, "{red}");
}

#[test]
fn a_source_of_mesh_particles_is_one_draw_of_tumbling_copies() {
    let effect = "[[emitter]]
        emit.burst = 30
        shape.sphere.radius = 5
        birth = { life = 9, speed = 0, size = 0.8, tumble = 2 }
        draw = { mesh = 'shard', blend = 'opaque', unlit = true, color = '#00ff00' }";
    let mut viewer = PacedViewer::of(&LibraryFolder::new().with_effect("chips", effect));
    viewer.spawn(1, "chips", 0.0);
    viewer.settle();

    viewer.draw();
    let before = viewer.picture();
    viewer.run(20);
    let after = viewer.picture();

    assert_eq!(viewer.counters.particles, 30);
    assert_eq!(viewer.counters.draws_recorded, 1);
    assert_eq!(viewer.counters.draw_calls, 1);
    let green_pixels = before.pixels().filter(|pixel| pixel[1] > 100 && pixel[0] == 0).count();
    assert!(green_pixels > 200);
    let coverage_changes = before.pixels().zip(after.pixels()).filter(|(old, new)| (old[1] == 0) != (new[1] == 0));
    assert!(coverage_changes.count() > 50, "their outlines turn");
}

#[test]
fn a_sky_object_keeps_its_place_around_the_eye_and_is_behind_the_scene_unless_it_is_foreground() {
    let folder = models_folder().with_square("red", [4, 4], RED);
    let eye = DVec3::new(5000.0, 20.0, 0.0);
    for (flags, where_they_overlap) in [(0, RED), (Flag::Foreground as u32, WHITE)] {
        let mut viewer = PacedViewer::of(&folder);
        viewer.scene.camera.position = eye;

        viewer.send(SkyObject {
            id: 1,
            url: "arm.glb".into(),
            distance: 1.0,
            scale: Some(0.4),
            glow: 1.0,
            flags,
            ..SkyObject::default()
        });
        viewer.send(Spawn::new(2, "red", eye + in_view(0.0, 0.0)));
        viewer.settle();

        assert_eq!(viewer.color(0.5, 0.5), where_they_overlap, "with flags {flags}");
        assert_eq!(viewer.color(2.0, 0.5), WHITE, "beside the square, with flags {flags}");
    }
}

/// The colours at u = 0.42, 0.58, 1.12 and 1.58 of a triangle whose texture is a red texel and a blue one.
fn textured_colors(material: Value, sampler: Value) -> [[u8; 3]; 4] {
    let texels = RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 0, 255, 255]).unwrap();
    // The triangle is 8 m wide, over which u runs from 0 to 2.
    let mut file = File::triangle().textured();
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[0., 0., 2., 0., 0., 2.]).into();
    file.json["nodes"][0]["scale"] = json!([8, 8, 8]);
    file.json["images"][1] = json!({ "uri": "texels.png" });
    file.json["materials"][0] = material;
    file.json["samplers"][0] = sampler;
    let folder = LibraryFolder::new().with_file("panel.glb", file.glb()).with_file("texels.png", png_file(&texels));

    let mut viewer = PacedViewer::of(&folder);
    viewer.place(1, "panel.glb", 0.0);
    viewer.settle();
    [1.7, 2.3, 4.5, 6.3].map(|x| viewer.color(x, 0.3))
}

#[test]
fn a_sampler_sets_the_filter_and_the_wrap_of_each_axis() {
    let unlit = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "extensions": { "KHR_materials_unlit": {} },
    });
    let sharp = |across, down| json!({ "magFilter": NEAREST, "wrapS": across, "wrapT": down });

    assert_eq!(textured_colors(unlit.clone(), sharp(REPEAT, CLAMP)), [RED, BLUE, RED, BLUE]);
    assert_eq!(textured_colors(unlit.clone(), sharp(MIRROR, REPEAT)), [RED, BLUE, BLUE, RED]);
    assert_eq!(textured_colors(unlit.clone(), sharp(CLAMP, REPEAT)), [RED, BLUE, BLUE, BLUE]);
    let [red, _, blue] = textured_colors(unlit, json!({}))[0];
    assert!(red > blue && blue > 50, "by default the texels blend, and this is {red} and {blue}");
}

#[test]
fn an_emissive_texture_lights_a_black_material() {
    let glowing = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] },
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": { "index": 0 },
    });
    assert_eq!(textured_colors(glowing, json!({ "magFilter": NEAREST })), [RED, BLUE, RED, BLUE]);
}
