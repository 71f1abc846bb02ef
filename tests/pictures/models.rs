//! Models in a viewer: loading, placing, posing, picking, and mesh particles.

use emberline_proto::v1::{Animate, Model, Move, Owner, Play};
use emberline_viewer::{Category, Notice};
use serde_json::json;

use super::gltf::File;
use super::loading::*;
use super::*;

fn shelf() -> Shelf {
    let files = [("arm.glb", File::arm()), ("lifting.glb", File::lifting()), ("skinned.glb", skinned())];
    files.into_iter().fold(Shelf::new(), |shelf, (name, file)| shelf.file(name, file.glb()))
}

/// The clip `reach` moves the triangle's second corner 4 m further along X.
fn skinned() -> File {
    let mut file = File::skinned().clip(2, "translation", "LINEAR", &[0., 1.], &[1., 0., 0., 5., 0., 0.]);
    (file.json["animations"][0]["name"], file.json["materials"]) =
        (json!("reach"), File::arm().json["materials"].take());
    file.primitive()["material"] = json!(0);
    file
}

fn held(id: u64, clip: &str, seconds: f32) -> Animate {
    Animate { speed: Some(0.0), from: Some(seconds), once: true, ..Animate::new(id, clip) }
}

#[test]
fn two_hundred_placements_ask_once_hold_one_copy_and_draw_in_one_call() {
    let memory = |count: u64| {
        let mut loader = Loader::of(&shelf());
        (1..=count).for_each(|id| _ = loader.place(id, "arm.glb", (id - 1) as f64 / 100.0));
        assert_eq!(loader.run(1).requests().len(), 1);
        assert_eq!(loader.place(999, "arm.glb", -5.0).run(1).requests(), [], "a request during the load shares it");
        loader.renderer.forget_requests();
        loader.settle();
        assert_eq!(([0.3, 2.3, -4.7].map(|x| loader.color(x, 0.3)), loader.counters.draw_calls), ([WHITE; 3], 1));
        [Category::GpuMeshes, Category::CpuMeshes, Category::TextureArrays, Category::Animations]
            .map(|kind| loader.usage(kind))
    };
    assert_eq!(memory(200), memory(1));
}

#[test]
fn an_entity_shows_nothing_until_it_has_a_url_and_a_place_and_then_appears_where_it_is_by_then() {
    let mut loader = Loader::of(&shelf());
    assert_eq!(
        loader
            .send(Owner::at(1, spot(0.0, 0.0)))
            .send(Model { id: 2, url: "lifting.glb".into(), ..Model::default() })
            .settle(),
        0
    );
    let [hash] = loader.send(Model { id: 1, url: "arm.glb".into(), ..Model::default() }).run(1).requests()[..] else {
        panic!()
    };
    assert_eq!([1, 2, 3].map(|id| loader.renderer.model_bounds(id)), [None; 3]);
    assert_eq!(loader.renderer.pick(spot(0.3, 0.3) + DVec3::Z, DVec3::NEG_Z), None);
    loader.send(Move::to(1, spot(-5.0, 0.0))).run(2).supply(hash);
    loader.settle();
    assert_eq!([0.3, -4.7].map(|x| loader.color(x, 0.3)), [BLACK, WHITE]);
}

#[test]
fn a_load_attaches_to_nothing_that_has_left_and_one_that_returns_has_one_model() {
    let mut loader = Loader::of(&shelf());
    let [hash] = loader.place(1, "arm.glb", 0.0).place(2, "arm.glb", 5.0).run(1).requests()[..] else { panic!() };
    loader.kill(1).kill(2).run(1).place(1, "arm.glb", -5.0).run(1).supply(hash);
    assert_eq!(loader.run(1).renderer.work().entity_operations, 1);
    loader.settle();
    assert_eq!([-4.7, 0.3, 5.3].map(|x| loader.color(x, 0.3)), [WHITE, BLACK, BLACK]);
}

#[test]
fn each_animated_placement_has_its_own_pose_and_another_model_starts_at_rest() {
    let mut loader = Loader::of(&shelf());
    loader.place(1, "lifting.glb", 0.0).place(2, "lifting.glb", -6.0).send(Animate::new(1, "lift")).settle();
    loader.run(40);
    assert_eq!([(2.3, 0.3), (2.3, 2.3), (-3.7, 0.3)].map(|(x, y)| loader.color(x, y)), [BLACK, WHITE, WHITE]);
    assert!(loader.renderer.moves_with_time());
    loader.place(1, "arm.glb", 0.0).settle();
    assert_eq!([0.3, 2.3].map(|y| loader.color(2.3, y)), [WHITE, BLACK]);
    assert!(!loader.renderer.moves_with_time());
}

#[test]
fn skins_and_morphs_move_vertices() {
    let mut morphing = File::arm().morphing().clip(0, "weights", "LINEAR", &[0., 1.], &[0., 1.]);
    morphing.json["animations"][0]["name"] = json!("grow");
    let mut loader = Loader::of(&shelf().file("morphing.glb", morphing.glb()));
    let seen = |loader: &Loader| [(0.3, 0.3), (2.9, 0.1), (-5.9, 1.7)].map(|(x, y)| loader.color(x, y));
    loader.place(1, "skinned.glb", 0.0).place(2, "morphing.glb", -6.0).settle();
    assert_eq!(seen(&loader), [WHITE, BLACK, BLACK]);
    loader.send(held(1, "reach", 1.0)).send(held(2, "grow", 1.0)).settle();
    assert_eq!(seen(&loader)[1..], [WHITE; 2]);
}

#[test]
fn a_model_far_from_the_origin_draws_as_it_does_there() {
    let picture = |origin: DVec3| {
        let mut loader = Loader::new(Library::starter(), budgets(|_| {}));
        loader.scene.camera.position = origin;
        loader.send(Model::at(1, "mage-red", origin + DVec3::new(0.0, -0.9, -1.2))).settle();
        loader.offscreen.read().unwrap()
    };
    let [near, far] = [DVec3::ZERO, DVec3::new(100_000.25, 0.0, -300_000.5)].map(picture);
    let differing =
        |a: &RgbaImage, b: &RgbaImage| a.pixels().zip(b.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 2).count();
    assert!(differing(&near, &far) < 5 && differing(&near, &RgbaImage::new(100, 100)) > 1000);
}

#[test]
fn a_move_rewrites_only_that_entitys_drawable_nodes_and_an_idle_frame_does_nothing() {
    let mut grouped = File::arm();
    grouped.json["scenes"][0]["nodes"] = json!([grouped.push("nodes", json!({ "name": "group", "children": [0] }))]);
    let mut loader = Loader::of(&shelf().file("grouped.glb", grouped.glb()));
    (1..=20).for_each(|id| _ = loader.place(id, "grouped.glb", id as f64));
    loader.settle();
    let idle = loader.run(3).renderer.work();
    assert_eq!((idle.rows_written, idle.entity_operations, loader.counters.upload_bytes), (0, 0, 0));
    assert_eq!(loader.send(Move::to(7, spot(0.0, 3.0))).run(1).renderer.work().rows_written, 2);
}

#[test]
fn after_a_restart_every_placement_registers_again_without_a_request() {
    let mut loader = Loader::of(&shelf());
    loader.place(1, "skinned.glb", 0.0).place(2, "lifting.glb", -6.0).send(held(1, "reach", 1.0)).settle();
    let (before, charged) = (loader.offscreen.read().unwrap(), loader.usage(Category::Animations));
    loader.renderer.restart(&GPU, Offscreen::FORMAT);
    assert_eq!(loader.run(0).renderer.work().entity_operations, 2);
    assert_eq!((loader.settle(), loader.usage(Category::Animations)), (0, charged));
    assert!(loader.offscreen.read().unwrap() == before);
}

#[test]
fn a_placement_that_cannot_register_is_reported_once_and_the_others_go_on() {
    let shelf = shelf();
    let mut roomy = Loader::of(&shelf);
    roomy.place(1, "skinned.glb", 0.0).settle();
    let one = roomy.usage(Category::Animations).bytes;
    let mut loader = Loader::new(shelf.library(), budgets(|budgets| budgets.animations.bytes = one));
    loader.place(1, "skinned.glb", 0.0).place(2, "skinned.glb", 3.0).place(3, "arm.glb", -6.0).settle();
    assert_eq!([0.3, 3.3, -5.7].map(|x| loader.color(x, 0.3)), [WHITE, BLACK, WHITE]);
    assert_eq!((loader.run(5).renderer.work().entity_operations, loader.usage(Category::Animations).bytes), (0, one));
    let notices = loader.notices();
    assert!(
        matches!(&notices[..], [Notice::ModelRegistrationFailed { entity: 2, url, .. }] if url == "skinned.glb"),
        "{notices:?}"
    );
}

#[test]
fn a_failed_load_is_reported_once_by_url_and_affects_only_its_own_placements() {
    let mut loader = Loader::of(&shelf());
    let [hash] = loader.place(1, "arm.glb", 0.0).place(2, "arm.glb", 5.0).run(1).requests()[..] else { panic!() };
    loader.renderer.supply(hash, Err("it is torn".into()));
    loader.place(3, "lifting.glb", -6.0).settle();
    assert_eq!([0.3, 5.3, -5.7].map(|x| loader.color(x, 0.3)), [BLACK, BLACK, WHITE]);
    assert_eq!(loader.notices(), [Notice::ModelLoadFailed { url: "arm.glb".into(), cause: "it is torn".into() }]);
}

#[test]
fn bounds_and_picking_follow_the_drawn_pose() {
    let mut loader = Loader::of(&shelf());
    loader
        .send(Model { scale: Some(2.0), ..Model::at(4, "lifting.glb", spot(-3.0, 0.0)) })
        .send(held(4, "lift", 0.5))
        .settle();
    let [low, high] = loader.renderer.model_bounds(4).unwrap();
    assert!(low.abs_diff_eq(spot(-3.0, 0.0), 0.01) && high.abs_diff_eq(spot(3.0, 5.0), 0.01), "{low} {high}");
    for (x, y) in
        (-20..20).flat_map(|x| (-5..30).map(move |y| (0.2 * f64::from(x) + 0.1, 0.2 * f64::from(y) + 0.1))).step_by(7)
    {
        let on_edge = [-1.0, 6.0].iter().any(|sum| (x + y - sum).abs() < 0.05);
        let hit = loader.renderer.pick(DVec3::ZERO, spot(x, y));
        assert!(on_edge || hit.is_some() == (loader.color(x, y) == WHITE), "at {x}, {y}: {hit:?}");
    }
    let hit = loader.renderer.pick(DVec3::ZERO, spot(1.5, 3.5)).unwrap();
    assert_eq!((hit.owner, &*hit.url, &*hit.node), (4, "lifting.glb", "hand"));
}

#[test]
fn removal_returns_what_a_placement_held_and_it_can_no_longer_be_picked() {
    let mut loader = Loader::of(&shelf());
    loader.place(1, "skinned.glb", 0.0).settle();
    let one = loader.usage(Category::Animations);
    loader.place(2, "skinned.glb", 4.0).settle();
    assert!(loader.usage(Category::Animations).bytes > one.bytes);
    loader.kill(2).run(1);
    assert_eq!((loader.usage(Category::Animations), loader.renderer.model_bounds(2)), (one, None));
    assert_eq!((loader.color(4.3, 0.3), loader.renderer.pick(DVec3::ZERO, spot(4.3, 0.3))), (BLACK, None));
}

#[test]
fn hooks_fade_one_node_and_replace_a_nodes_mesh() {
    let mut red = File::arm();
    (red.json["materials"][0]["pbrMetallicRoughness"], red.json["nodes"]) =
        (json!({ "baseColorFactor": [1, 0, 0, 1] }), json!([{ "mesh": 0 }]));
    let text = "model.file = 'arm.glb'\n[scripts]\nfade = [{ at = 0, transparency = { part = 'hand', start = 0.5, end = 0.5 } }]
        swap = [{ at = 0, replace = { part = 'body', mesh = 'red.glb' } }]\nback = [{ at = 0, replace.part = 'body' }]";
    let mut loader = Loader::of(&shelf().file("red.glb", red.glb()).effect("test", text));
    loader.spawn(1, "test", 0.0);
    let seen = ["fade", "swap", "back"].map(|script| {
        loader.send(Play { id: 1, script: script.into() }).run(1).settle();
        (loader.color(0.3, 0.3), loader.color(2.3, 0.3)[1] / 8)
    });
    assert_eq!(seen.map(|(body, _)| body), [WHITE, [255, 0, 0], WHITE]);
    assert!(seen.iter().all(|(_, hand)| (15..=16).contains(hand)), "{seen:?}");
}

#[test]
fn a_models_light_shines_on_other_models_until_a_hook_puts_it_out() {
    let mut lamp = File::arm();
    lamp.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "color": [1, 0, 0], "intensity": 30 }] } });
    lamp.json["nodes"][1] =
        json!({ "translation": [5, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let shelf = Shelf::new().file("lamp.glb", lamp.glb()).file("plain.glb", File::triangle().glb());
    let mut loader =
        Loader::of(&shelf.effect("test", "model.file = 'lamp.glb'\nscripts.off = [{ at = 0, light = false }]"));
    loader.scene.atmosphere.light =
        emberline_lane::Light { ambient: glam::Vec3::ZERO, diffuse: glam::Vec3::ZERO, to_light: glam::Vec3::Y };
    loader.spawn(1, "test", -5.0).place(2, "plain.glb", 0.0).settle();
    let lit = loader.color(0.3, 0.3);
    loader.send(Play { id: 1, script: "off".into() }).run(2);
    assert!(lit[0] > 200 && lit[1] < 20 && loader.color(0.3, 0.3)[0] < 20, "{lit:?}");
}

#[test]
fn a_pool_of_mesh_particles_is_one_draw_of_tumbling_copies() {
    let emitter =
        "[[emitter]]\nemit.burst = 30\nshape.sphere.radius = 5\nbirth = { life = 9, speed = 0, size = 0.8, tumble = 2 }
        draw = { mesh = 'shard', blend = 'opaque', unlit = true, color = '#00ff00' }";
    let mut loader = Loader::of(&Shelf::new().effect("chips", emitter));
    loader.spawn(1, "chips", 0.0).settle();
    let [before, after] = [0, 20].map(|ticks| loader.run(ticks).offscreen.read().unwrap());
    assert_eq!((loader.counters.particles, loader.counters.draws_recorded, loader.counters.draw_calls), (30, 1, 1));
    assert!(before.pixels().filter(|pixel| pixel[1] > 100 && pixel[0] == 0).count() > 200);
    assert!(
        before.pixels().zip(after.pixels()).filter(|(a, b)| (a[1] == 0) != (b[1] == 0)).count() > 50,
        "their outlines turn"
    );
}

#[test]
fn a_sky_object_keeps_its_place_around_the_eye_and_is_behind_the_scene_unless_it_is_foreground() {
    use emberline_proto::v1::{SkyObject, sky_object::Flag};
    let shelf = shelf().square("red", [4, 4], [255, 0, 0]);
    for (flags, expected) in [(0, [255, 0, 0]), (Flag::Foreground as u32, WHITE)] {
        let (mut loader, eye) = (Loader::of(&shelf), DVec3::new(5000.0, 20.0, 0.0));
        loader.scene.camera.position = eye;
        let sky = SkyObject {
            id: 1,
            url: "arm.glb".into(),
            distance: 1.0,
            scale: Some(0.4),
            glow: 1.0,
            flags,
            ..SkyObject::default()
        };
        loader.send(sky).send(Spawn::new(2, "red", eye + spot(0.0, 0.0))).settle();
        assert_eq!([0.5, 2.0].map(|x| loader.color(x, 0.5)), [expected, WHITE], "with flags {flags}");
    }
}

/// The colours at u = 0.42, 0.58, 1.12 and 1.58 of a triangle whose texture is a red texel and a blue one.
fn textured_colors(material: serde_json::Value, sampler: serde_json::Value) -> [[u8; 3]; 4] {
    let mut image = std::io::Cursor::new(Vec::new());
    let texels = RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 0, 255, 255]).unwrap();
    texels.write_to(&mut image, image::ImageFormat::Png).unwrap();
    let mut file = File::triangle().textured();
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats("VEC2", &[0., 0., 2., 0., 0., 2.]).into();
    file.json["nodes"][0]["scale"] = json!([8, 8, 8]);
    file.json["images"][1] = json!({ "uri": "texels.png" });
    file.json["materials"][0] = material;
    file.json["samplers"][0] = sampler;
    let mut loader = Loader::of(&Shelf::new().file("panel.glb", file.glb()).file("texels.png", image.into_inner()));
    loader.place(1, "panel.glb", 0.0).settle();
    [1.7, 2.3, 4.5, 6.3].map(|x| loader.color(x, 0.3))
}

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// glTF's numbers for a filter and for ways of wrapping.
const NEAREST: u32 = 9728;
const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;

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
