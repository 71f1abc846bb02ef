//! Sampling clips, and the joints, bounds and picks that follow.

use std::f32::consts::FRAC_1_SQRT_2;

use emberline_pose::{Model, Pose};
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

use crate::file::{File, assert_near, posed};

/// Two keys of a translation: 2 m along X, and then 6 m.
const SLIDE: [f32; 6] = [2., 0., 0., 6., 0., 0.];

/// The X of a model's first node, at some seconds into its first clip.
fn x_at(model: &Model, seconds: f64) -> f64 {
    let (position, _) = posed(model, seconds).node_transform(0);
    position.x
}

#[test]
fn linear_keys_blend_and_time_is_clamped_to_the_clip() {
    let model = File::triangle().clip(0, "translation", "LINEAR", &[1.0, 3.0], &SLIDE).model();

    assert_eq!(model.clip("clip0"), Some(0));
    assert_eq!(model.clips[0].seconds, 3.0);
    // At 1.5 s the node has gone a quarter of its 4 m.
    for (seconds, expected_x) in [(-1.0, 2.0), (0.5, 2.0), (1.5, 3.0), (3.0, 6.0), (9.0, 6.0), (f64::NAN, 2.0)] {
        assert_eq!(x_at(&model, seconds), expected_x, "at {seconds}");
    }
}

#[test]
fn a_step_holds_until_the_next_key() {
    let model = File::triangle().clip(0, "translation", "STEP", &[0.0, 1.0], &SLIDE).model();

    assert_eq!(x_at(&model, 0.999), 2.0);
    assert_eq!(x_at(&model, 1.0), 6.0);
}

#[test]
fn a_spline_reproduces_a_cubic() {
    // This is x = t³ from t = 1 to 3, with slopes 3 and 27. The outer tangents are unused.
    let rows = [99., 1., 3., 27., 27., 99.].map(|x| [x, 0., 0.]);
    let model = File::triangle().clip(0, "translation", "CUBICSPLINE", &[1.0, 3.0], rows.as_flattened()).model();

    for (seconds, cubed) in [(1.0, 1.0), (1.5, 3.375), (2.0, 8.0), (3.0, 27.0)] {
        assert_eq!(x_at(&model, seconds), cubed);
    }
}

#[test]
fn a_rotation_takes_the_short_arc_at_a_steady_speed_and_carries_children() {
    // The second key is a quarter turn about Z, written as the negative quaternion, to which the direct arc is long.
    let keys = [[0., 0., 0., 1.], [0., 0., -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]];
    let model = File::skinned().clip(1, "rotation", "LINEAR", &[0.0, 3.0], keys.as_flattened()).model();

    let (position, rotation) = posed(&model, 1.0).node_transform(model.node("tip").unwrap());

    // A third of a quarter turn is 30 degrees.
    let at_30_degrees = [0.75_f64.sqrt(), 0.5, 0.0];
    assert_near(position, at_30_degrees);
    assert_near(rotation * DVec3::X, at_30_degrees);
}

#[test]
fn a_reused_pose_forgets_the_last_clip_and_keeps_its_memory() {
    let model = File::triangle().clip(0, "translation", "STEP", &[0.0, 1.0], &SLIDE).model();
    let mut pose = posed(&model, 1.0);
    let allocation = pose.world.as_ptr();

    let unknown_clip = Some((7, 0.0));
    for playing in [None, unknown_clip] {
        model.pose(playing, &mut pose);

        assert_eq!(pose.world, [DAffine3::IDENTITY]);
        assert_eq!(pose.world.as_ptr(), allocation);
    }
}

#[test]
fn a_nodes_rotation_drops_scale_even_a_mirror_or_a_flat_axis() {
    let quarter_turn_about_y = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
    for scale in [[2, 3, 4], [-1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]] {
        let mut file = File::triangle();
        file.json["nodes"][0] = json!({ "scale": scale, "rotation": quarter_turn_about_y });

        let (_, rotation) = posed(&file.model(), 0.0).node_transform(0);

        assert_near(rotation * DVec3::X, [0.0, 0.0, -1.0]);
        assert_near(rotation * DVec3::Y, [0.0, 1.0, 0.0]);
    }

    let unmoved = (DVec3::ZERO, DQuat::IDENTITY);
    let scaled_to_nothing = File::triangle().clip(0, "scale", "STEP", &[0.0], &[0.0; 3]).model();
    assert_eq!(posed(&scaled_to_nothing, 0.0).node_transform(0), unmoved);
    assert_eq!(Pose::default().node_transform(3), unmoved, "an unknown node");
}

#[test]
fn a_matrix_keeps_its_shear_and_when_animated_its_scale() {
    // The matrix doubles X, leans Y by 5 along X, and moves 7 along Z.
    let mut file = File::triangle();
    file.json["nodes"][0]["matrix"] = json!([[2, 0, 0, 0], [5, 1, 0, 0], [0, 0, 1, 0], [0, 0, 7, 1]].as_flattened());
    assert_near(posed(&file.model(), 0.0).world[0].transform_point3(DVec3::Y), [5.0, 1.0, 7.0]);

    // Without the shear, a clip replaces the translation with 2 along X, and leaves the doubling.
    file.json["nodes"][0]["matrix"][4] = json!(0);
    let model = file.clip(0, "translation", "STEP", &[0.0, 1.0], &SLIDE).model();
    assert_near(posed(&model, 0.0).world[0].transform_point3(DVec3::X), [4.0, 0.0, 0.0]);
}

#[test]
fn joints_alone_place_a_skinned_mesh_for_bounds_and_picking() {
    // The clip moves the joint `tip` 4 m along Z.
    let model = File::skinned().clip(2, "translation", "LINEAR", &[0.0, 1.0], &[1., 0., 0., 1., 0., 4.]).model();
    assert_eq!(model.bounds(), [DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]);

    let pose = posed(&model, 1.0);

    let joints: Vec<_> = pose.joints(&model, 0).collect();
    assert_eq!(joints, [DAffine3::IDENTITY, DAffine3::from_translation(DVec3::Z * 4.0)]);
    // The box from the origin to (1, 1, 4) is scaled by −2, and moved 10 m along X.
    let placement = DAffine3::from_scale_rotation_translation(DVec3::splat(-2.0), DQuat::IDENTITY, DVec3::X * 10.0);
    assert_eq!(pose.bounds(&model, placement), Some([DVec3::new(8.0, -2.0, -8.0), DVec3::new(10.0, 0.0, 0.0)]));
    // The corners rise by 0, 4 and 1, so the triangle is z = 4x + y. The ray falls 8 m to z = 1.5, in steps of 2 m.
    let (node, distance) = pose.pick(&model, DVec3::new(0.25, 0.5, 9.5), DVec3::NEG_Z * 2.0).unwrap();
    assert_eq!(node, 0);
    assert!((distance - 4.0).abs() < 1e-4, "{distance}");
}

#[test]
fn morph_weights_move_bounds_and_picking() {
    // The triangle's top is at 1 m, and 2 m higher for each unit of weight.
    let mut file = File::triangle().morphing().clip(0, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    file.json["meshes"][0]["weights"] = json!([0.25]);
    let model = file.model();
    let [_, high_at_rest] = model.bounds();
    assert_eq!(high_at_rest.y, 1.5);

    let half_morphed = posed(&model, 0.5);

    assert_eq!(half_morphed.weights(0), [0.5]);
    let [_, high] = half_morphed.bounds(&model, DAffine3::IDENTITY).unwrap();
    assert_eq!(high.y, 2.0);
    let pick_high_up = |pose: &Pose| pose.pick(&model, DVec3::new(0.1, 1.5, 1.0), DVec3::NEG_Z);
    assert_eq!(pick_high_up(&posed(&model, 0.0)), None);
    assert_eq!(pick_high_up(&half_morphed), Some((0, 1.0)));
}

#[test]
fn a_pick_is_the_nearest_triangle_ahead() {
    let mut file = File::triangle();
    file.json["nodes"] = [5, 2, -1].map(|z| json!({ "mesh": 0, "translation": [0, 0, z] })).into();
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let model = file.model();
    let pose = posed(&model, 0.0);
    let inside = DVec3::new(0.25, 0.25, 0.0);
    let beside = DVec3::new(0.9, 0.25, 0.0);

    assert_eq!(pose.pick(&model, inside, DVec3::Z), Some((1, 2.0)));
    assert_eq!(pose.pick(&model, beside, DVec3::Z), None);
    assert_eq!(pose.pick(&model, inside, DVec3::ZERO), None);
}

#[test]
fn the_radius_holds_a_leap_that_lasts_a_millisecond() {
    let times = [0.0, 3.3, 3.301, 3.302, 10.0];
    let positions = [0., 0., 100., 0., 0.].map(|z| [0., 0., z]);

    let radius = File::triangle().clip(0, "translation", "LINEAR", &times, positions.as_flattened()).model().radius();

    // The radius has a margin, of well under a fifth.
    assert!((100.0..120.0).contains(&radius), "{radius}");
}

#[test]
fn a_blend_mixes_a_clip_with_an_earlier_pose_by_its_weight() {
    let model = File::lifting().model();
    let hand = model.node("hand").unwrap();
    let mut pose = Pose::default();
    // The hand's height is 0 at rest, 1.5 m halfway through the clip, and 3 m at its end.
    let at_rest = None;
    let halfway = Some((0, 0.5));
    let at_end = Some((0, 1.0));

    for (earlier, weight, height) in
        [(at_rest, 0.0, 3.0), (at_rest, 0.25, 2.25), (halfway, 0.5, 2.25), (at_rest, 1.0, 0.0)]
    {
        model.blend(at_end, earlier, weight, &mut pose);

        let (position, _) = pose.node_transform(hand);
        assert_near(position, [2.0, height, 0.0]);
    }
}
