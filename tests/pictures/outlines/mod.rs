//! Every shape of particle on both paths, alone and with each thing that it combines with.

mod looks;

use std::fmt::Debug;

use emberline_codec::quantity::{CELL, COLOR, POSITION, SCALE, TAIL};
use emberline_proto::AssetHash;
use emberline_proto::v1::material::{Blend, Order};
use emberline_proto::v1::{self, Beyond, Look, curve::Clock, head::Facing, key::Ease, outline::Kind};
use emberline_viewer::{Probes, Scene, agreement};
use glam::{DQuat, DVec3};
use serde_json::json;

use self::looks::{
    SHAPES, add_curve, add_flipbook, add_groups, add_orientation, add_tail, add_tumble, add_twinkle, attribute, cloud,
    constant, material, multiply,
};
use crate::fixture::scripted_stage::{
    BIRTH_INDEX_ATTRIBUTE, Emitter, PHASE_ATTRIBUTE, RANDOM_ATTRIBUTES, ScriptedStage, bare_look,
};
use crate::fixture::{CAMERA, bounding_box, is_lit, look_at, on_black};
use crate::gltf::File;

/// A view of the sources that lies along none of their axes.
fn oblique_scene() -> Scene {
    on_black(look_at([2.0, 2.5, 1.0], [0.0, 0.0, -5.0]))
}

/// Makes a look draw copies of a model, and gives the stage that model's file.
fn with_mesh(stage: &mut ScriptedStage, model: &File, mut look: Look) -> Look {
    let glb = model.glb();
    material(&mut look).texture = AssetHash::of(&glb).to_bytes().to_vec().into();
    look.head.get_or_insert_default().facing = Facing::Mesh.into();
    multiply(&mut look, SCALE, &[constant(5.0)]);
    stage.assets.push(glb);
    look
}

/// Checks that both paths show the same: while the source grows, and once slots and groups are being reused.
#[track_caller]
fn assert_paths_agree(stage: &mut ScriptedStage, emitter: Emitter, what: impl Debug) {
    stage.play([emitter]);
    for (ticks_to_run, ticks_after) in [(14, -0.6), (3, 0.3), (60, -0.2), (5, 2.4)] {
        stage.run(ticks_to_run);
        stage.draw(&oblique_scene(), ticks_after).assert_agree((&what, ticks_after));
    }
}

/// Checks that the paths agree on a cloud of each shape, after `change` has been made to its look.
#[track_caller]
fn assert_paths_agree_on_each_shape(stage: &mut ScriptedStage, what: impl Debug, change: impl Fn(&mut Look)) {
    for shape in SHAPES {
        let mut look = cloud(shape);
        change(&mut look);
        assert_paths_agree(stage, Emitter::steady(look), (shape, &what));
    }
}

#[test]
fn the_paths_agree_on_each_shape_in_each_facing() {
    let mut stage = ScriptedStage::new(200);
    for facing in [Facing::Unspecified, Facing::Plane, Facing::Upright] {
        assert_paths_agree_on_each_shape(&mut stage, facing, |look| {
            look.head.get_or_insert_default().set_facing(facing);
        });
    }
    assert_paths_agree_on_each_shape(&mut stage, "oriented", add_orientation);
    assert_paths_agree_on_each_shape(&mut stage, "turned to the eye", |look| {
        add_orientation(look);
        if let Some(outline) = &mut look.outline {
            outline.turns_to_eye = true;
        }
    });
}

#[test]
fn the_paths_agree_on_each_shape_with_a_tail_twinkle_tumble_flipbook_or_groups_and_with_them_all() {
    type AddFeature = fn(&mut Look);
    let features: [(&str, AddFeature); 5] = [
        ("tail", add_tail),
        ("twinkle", add_twinkle),
        ("tumble", add_tumble),
        ("flipbook", add_flipbook),
        ("groups", add_groups),
    ];
    let mut stage = ScriptedStage::new(200);

    for (name, add_feature) in features {
        assert_paths_agree_on_each_shape(&mut stage, name, add_feature);
    }
    assert_paths_agree_on_each_shape(&mut stage, "all", |look| {
        add_orientation(look);
        for (_, add_feature) in features {
            add_feature(look);
        }
    });
}

#[test]
fn the_paths_agree_on_each_shape_in_each_order_across_several_tiles() {
    let mut stage = ScriptedStage::new(200);
    for order in [Order::Depth, Order::OldestFirst, Order::NewestFirst] {
        for shape in SHAPES {
            let mut look = cloud(shape);
            add_groups(&mut look);
            multiply(&mut look, SCALE, &[constant(0.3)]);
            material(&mut look).set_order(order);
            // Fifteen a tick, for over forty ticks each, are over 600 particles.
            let crowd = Emitter { births_per_tick: 15, ..Emitter::steady(look) };
            assert_paths_agree(&mut stage, crowd, (shape, order));
        }
    }
}

/// A look with no tracks, whose particles move and fade by every kind of curve. Each curve goes on as `beyond` says.
fn look_of_every_curve(beyond: Beyond) -> Look {
    let cell_run = Some(v1::CellRun { seconds: 0.07, after: beyond.into() });
    let mut look = Look { linger: 200, columns: 2, rows: 2, cell_run, ..bare_look() };
    let keyed = |clock: Clock, times: &[f32], values: &[f32]| v1::Curve {
        clock: clock.into(),
        times: times.into(),
        values: values.into(),
        before: beyond.into(),
        after: beyond.into(),
        ..Default::default()
    };

    let eases = [Ease::In, Ease::Out, Ease::InOut, Ease::Unspecified, Ease::In].map(i32::from).into();
    let eased = v1::Curve { eases, ..keyed(Clock::Age, &[0.11, 0.19, 0.27, 0.33, 0.41], &[0.0, 1.0, -1.0, 0.5, -0.4]) };
    let x_terms = [add_curve(&mut look, 1.0, eased), attribute(2.0, RANDOM_ATTRIBUTES[0]), constant(-1.0)];
    multiply(&mut look, [POSITION.start], &x_terms);

    let sloped = v1::Curve { slopes: vec![3.0, -1.0], ..keyed(Clock::Unspecified, &[], &[-1.0, 1.0, 0.2]) };
    let falling = v1::Curve { clock: Clock::Age.into(), squared: true, ..Default::default() };
    let y_terms = [add_curve(&mut look, 1.5, sloped), add_curve(&mut look, -2.0, falling)];
    multiply(&mut look, [POSITION.start + 1], &y_terms);
    multiply(&mut look, [POSITION.start + 2], &[attribute(-0.02, BIRTH_INDEX_ATTRIBUTE)]);

    // A quantity that is named twice is multiplied twice, and an unoriented scale loses its sign.
    let negative_scale = [constant(-0.4), attribute(-0.3, RANDOM_ATTRIBUTES[1])];
    multiply(&mut look, [SCALE.start, SCALE.start + 1, SCALE.start], &negative_scale);
    multiply(&mut look, [CELL], &[attribute(2.9, RANDOM_ATTRIBUTES[2])]);

    let alpha = COLOR.end - 1;
    let fade = add_curve(&mut look, 1.5, keyed(Clock::AfterLife, &[-0.21, 0.13], &[1.0, 0.1]));
    multiply(&mut look, [alpha], &[constant(0.5), constant(0.2)]);
    multiply(&mut look, [alpha], &[fade]);
    look.formulas.last_mut().unwrap().clamped = true;
    look
}

#[test]
fn the_paths_agree_on_every_kind_of_curve_and_run_of_cells_in_a_look_without_tracks() {
    let mut stage = ScriptedStage::new(200);
    for beyond in [Beyond::Unspecified, Beyond::Repeat, Beyond::Reverse] {
        assert_paths_agree(&mut stage, Emitter::steady(look_of_every_curve(beyond)), beyond);
    }
}

#[test]
fn the_paths_agree_on_mesh_particles_of_several_parts_with_joints_and_with_outlines() {
    let mut skinned = File::skinned();
    skinned.json["materials"] = json!([{ "doubleSided": true }]);
    skinned.primitive()["material"] = 0.into();
    let models = [("two parts", File::arm()), ("skinned", skinned), ("one-sided", File::triangle())];

    let mut tumbling = cloud(None);
    add_tumble(&mut tumbling);
    add_twinkle(&mut tumbling);
    let mut oriented = cloud(Some(Kind::Unspecified));
    add_orientation(&mut oriented);
    add_groups(&mut oriented);
    let billboard = cloud(Some(Kind::Unspecified));
    let looks = [("tumbling", tumbling), ("oriented", oriented), ("billboard", billboard)];

    let mut stage = ScriptedStage::new(200);
    for (model_name, model) in models {
        for blend in [Blend::Alpha, Blend::Opaque] {
            for (look_name, mut look) in looks.clone() {
                material(&mut look).set_blend(blend);
                material(&mut look).unlit = false;
                let look = with_mesh(&mut stage, &model, look);
                assert_paths_agree(&mut stage, Emitter::steady(look), (model_name, blend, look_name));
            }
        }
    }
}

/// A quad from 1 m left of the particle to 2 m right of it, and 1 m up and down, scaled along X.
fn oblong(oriented: bool, x_scale: f32) -> Look {
    let lengths = vec![-1.0, 1.0, 2.0, 1.0, 2.0, -1.0, -1.0, -1.0];
    let mut look = Look { outline: Some(v1::Outline { lengths, oriented, ..Default::default() }), ..bare_look() };
    multiply(&mut look, [SCALE.start], &[constant(x_scale)]);
    look
}

#[test]
fn an_outline_takes_its_facing_its_twinkle_and_the_size_scale_and_its_tail_follows_it() {
    let mut stage = ScriptedStage::new(100);
    let mut assert_box = |what: &str, emitter: Emitter, expected: Option<[u32; 4]>| {
        stage.play([emitter]);
        stage.run(1);
        for picture in stage.draw(&on_black(CAMERA), 0.0).pictures() {
            assert_eq!(bounding_box(&picture, is_lit), expected, "{what}");
        }
    };
    // These are the left, top, right and bottom edges. The particle is at pixel (50, 50), and a metre is ten pixels.
    let plain = Some([40, 40, 70, 60]);
    let mirrored = Some([30, 40, 60, 60]);
    let doubled = Some([30, 30, 90, 70]);

    assert_box("an unoriented scale has no sign", Emitter::single(oblong(false, -1.0)), plain);
    assert_box("an oriented scale has one", Emitter::single(oblong(true, -1.0)), mirrored);
    assert_box("size scale", Emitter { scale: 9.0, size_scale: 2.0, ..Emitter::single(oblong(true, 1.0)) }, doubled);

    let plane_head = v1::Head { facing: Facing::Plane.into(), ..v1::Head::default() };
    let in_plane = Look { head: Some(plane_head), ..oblong(false, 1.0) };
    let tipped_up = DQuat::from_rotation_x(90_f64.to_radians());
    assert_box("plane, edge on", Emitter::single(in_plane.clone()), None);
    assert_box("plane, tipped up", Emitter { rotation: tipped_up, ..Emitter::single(in_plane) }, plain);

    let doubling = v1::Twinkle { speed: 0.0, min: 2.0, max: 2.001, show_fraction: 1.0, phase: PHASE_ATTRIBUTE };
    assert_box("twinkle", Emitter::single(Look { twinkle: Some(doubling), ..oblong(true, 1.0) }), doubled);

    // The head is half as wide as a plain one, and the tail reaches 3 m up.
    let mut tailed = Look { tail: Some(v1::Tail::default()), ..oblong(true, 0.5) };
    multiply(&mut tailed, [TAIL.start + 1], &[constant(3.0)]);
    assert_box("tail", Emitter::single(tailed), Some([45, 20, 60, 60]));
}

#[test]
fn on_the_gpu_path_no_shape_goes_through_the_lane_and_all_but_meshes_merge_into_one_call() {
    let mut stage = ScriptedStage::new(200);
    let mut looks = Vec::from(SHAPES.map(cloud));
    looks.push(with_mesh(&mut stage, &File::triangle(), cloud(None)));
    // The meshes are furthest, so they part no neighbours.
    let emitters = looks.into_iter().enumerate().map(|(index, look)| {
        let position = DVec3::new(0.0, 0.0, -5.0 - index as f64 * 0.2);
        Emitter { position, ..Emitter::steady(look) }
    });
    stage.play(emitters);
    stage.run(20);
    stage.paths.set_probes(Probes { depth_dump: true, ..Probes::default() });
    let scene = oblique_scene();

    let drawn = stage.draw(&scene, -0.5);

    assert!(drawn.fraction_differing() <= agreement::FRACTION_MAX);
    assert_eq!(drawn.gpu.counters.draws_recorded, 6);
    assert_eq!(drawn.gpu.counters.draw_calls, 2);
    assert_eq!(drawn.gpu.counters.uploads, 1);
    // The dump lists the draws that went through the lane. On the lane path, each of twenty meshes takes a row too.
    assert_eq!(stage.paths.gpu.findings(&scene.camera).depth_dump.unwrap().len(), 0);
    assert_eq!(stage.paths.gpu.renderer.work().rows_written, 0);
    assert_eq!(stage.paths.lane.findings(&scene.camera).depth_dump.unwrap().len(), 5);
    assert_eq!(stage.paths.lane.renderer.work().rows_written, 20);

    let later = stage.draw(&scene, 0.5).gpu;
    assert!(later.picture != drawn.gpu.picture, "between blocks they move");
    assert_eq!(later.counters.upload_bytes, 0);
}
