use std::f32::consts::FRAC_1_SQRT_2 as R;

use emberline_pose::Pose;
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

use crate::file::{File, assert_near, posed};

const SLIDE: [f32; 6] = [2., 0., 0., 6., 0., 0.];

fn x_at(file: &File, seconds: f64) -> f64 {
    posed(&file.model(), seconds).frame(0).0.x
}

#[test]
fn linear_keys_blend_and_time_is_clamped_to_the_clip() {
    let file = File::triangle().clip(0, "translation", "LINEAR", &[1.0, 3.0], &SLIDE);
    assert_eq!([-1.0, 0.5, 1.5, 3.0, 9.0, f64::NAN].map(|seconds| x_at(&file, seconds)), [2., 2., 3., 6., 6., 2.]);
    assert_eq!((file.model().clip("clip0"), file.model().clips[0].seconds), (Some(0), 3.0));
}

#[test]
fn a_step_holds_until_the_next_key() {
    let file = File::triangle().clip(0, "translation", "STEP", &[0.0, 1.0], &SLIDE);
    assert_eq!([0.999, 1.0].map(|seconds| x_at(&file, seconds)), [2.0, 6.0]);
}

#[test]
fn a_spline_reproduces_a_cubic() {
    // x = t³ from t = 1 to 3, with slopes 3 and 27. The outer tangents are unused.
    let keys = [99., 1., 3., 27., 27., 99.].map(|x| [x, 0., 0.]);
    let file = File::triangle().clip(0, "translation", "CUBICSPLINE", &[1.0, 3.0], keys.as_flattened());
    assert_eq!([1.0, 1.5, 2.0, 3.0].map(|seconds| x_at(&file, seconds)), [1.0, 3.375, 8.0, 27.0]);
}

#[test]
fn a_rotation_takes_the_short_arc_at_a_steady_speed_and_carries_children() {
    let model = File::skinned().clip(1, "rotation", "LINEAR", &[0.0, 3.0], &[0., 0., 0., 1., 0., 0., -R, -R]).model();
    // A third of a quarter turn is 30 degrees.
    let (position, rotation) = posed(&model, 1.0).frame(model.node("tip").unwrap());
    assert_near(position, [0.75f64.sqrt(), 0.5, 0.0]);
    assert_near(rotation * DVec3::X, [0.75f64.sqrt(), 0.5, 0.0]);
}

#[test]
fn a_reused_pose_forgets_the_last_clip_and_keeps_its_memory() {
    let model = File::triangle().clip(0, "translation", "STEP", &[0.0, 1.0], &SLIDE).model();
    let mut pose = posed(&model, 1.0);
    let memory = pose.world.as_ptr();
    for playing in [None, Some((7, 0.0))] {
        model.pose(playing, &mut pose);
        assert_eq!((pose.world.as_ptr(), &pose.world[..]), (memory, &[DAffine3::IDENTITY][..]));
    }
}

#[test]
fn a_frame_drops_scale_even_a_mirror_or_a_flat_axis() {
    for scale in [[2, 3, 4], [-1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]] {
        let mut file = File::triangle();
        file.json["nodes"][0] = json!({ "scale": scale, "rotation": [0, R, 0, R] });
        let (_, rotation) = posed(&file.model(), 0.0).frame(0);
        assert_near(rotation * DVec3::X, [0.0, 0.0, -1.0]);
        assert_near(rotation * DVec3::Y, [0.0, 1.0, 0.0]);
    }
    let nothing = File::triangle().clip(0, "scale", "STEP", &[0.0], &[0.0; 3]).model();
    assert_eq!([posed(&nothing, 0.0).frame(0), Pose::default().frame(3)], [(DVec3::ZERO, DQuat::IDENTITY); 2]);
}

#[test]
fn a_matrix_keeps_its_shear_and_when_animated_its_scale() {
    let mut file = File::triangle();
    file.json["nodes"][0]["matrix"] = json!([2, 0, 0, 0, 5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]);
    assert_near(posed(&file.model(), 0.0).world[0].transform_point3(DVec3::Y), [5.0, 1.0, 7.0]);
    file.json["nodes"][0]["matrix"][4] = json!(0);
    let model = file.clip(0, "translation", "STEP", &[0.0, 1.0], &SLIDE).model();
    assert_near(posed(&model, 0.0).world[0].transform_point3(DVec3::X), [4.0, 0.0, 0.0]);
}

#[test]
fn joints_alone_place_a_skinned_mesh_for_bounds_and_picking() {
    let model = File::skinned().clip(2, "translation", "LINEAR", &[0.0, 1.0], &[1., 0., 0., 1., 0., 4.]).model();
    assert_eq!(model.bounds(), [DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]);
    let pose = posed(&model, 1.0);
    assert_eq!(
        pose.joints(&model, 0).collect::<Vec<_>>(),
        [DAffine3::IDENTITY, DAffine3::from_translation(DVec3::Z * 4.0)]
    );
    let placement = DAffine3::from_scale_rotation_translation(DVec3::splat(-2.0), DQuat::IDENTITY, DVec3::X * 10.0);
    assert_eq!(pose.bounds(&model, placement), Some([DVec3::new(8.0, -2.0, -8.0), DVec3::new(10.0, 0.0, 0.0)]));
    // The corners rise by 0, 4 and 1, so the triangle is z = 4x + y.
    let (node, distance) = pose.pick(&model, DVec3::new(0.25, 0.5, 9.5), DVec3::NEG_Z * 2.0).unwrap();
    assert!(node == 0 && (distance - 4.0).abs() < 1e-4, "{node} at {distance}");
}

#[test]
fn morph_weights_move_bounds_and_picking() {
    let mut file = File::triangle().morphing().clip(0, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    file.json["meshes"][0]["weights"] = json!([0.25]);
    let model = file.model();
    assert_eq!(model.bounds()[1].y, 1.5);
    let pose = posed(&model, 0.5);
    assert_eq!((pose.weights(0), pose.bounds(&model, DAffine3::IDENTITY).unwrap()[1].y), (&[0.5][..], 2.0));
    let pick = |pose: &Pose| pose.pick(&model, DVec3::new(0.1, 1.5, 1.0), DVec3::NEG_Z);
    assert_eq!([pick(&posed(&model, 0.0)), pick(&pose)], [None, Some((0, 1.0))]);
}

#[test]
fn a_pick_is_the_nearest_triangle_ahead() {
    let mut file = File::triangle();
    file.json["nodes"] = [5, 2, -1].map(|z| json!({ "mesh": 0, "translation": [0, 0, z] })).into();
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let model = file.model();
    let pick = |x, direction| posed(&model, 0.0).pick(&model, DVec3::new(x, 0.25, 0.0), direction);
    assert_eq!([pick(0.25, DVec3::Z), pick(0.9, DVec3::Z), pick(0.25, DVec3::ZERO)], [Some((1, 2.0)), None, None]);
}

#[test]
fn the_radius_holds_a_leap_that_lasts_a_millisecond() {
    let keys = [0., 0., 100., 0., 0.].map(|z| [0., 0., z]);
    let times = [0.0, 3.3, 3.301, 3.302, 10.0];
    let radius = File::triangle().clip(0, "translation", "LINEAR", &times, keys.as_flattened()).model().radius();
    assert!((100.0..120.0).contains(&radius), "{radius}");
}

#[test]
fn a_blend_mixes_a_clip_with_an_earlier_pose_by_its_weight() {
    let (model, mut pose) = (File::lifting().model(), emberline_pose::Pose::default());
    for (earlier, weight, height) in
        [(None, 0.0, 3.0), (None, 0.25, 2.25), (Some((0, 0.5)), 0.5, 2.25), (None, 1.0, 0.0)]
    {
        model.blend(Some((0, 1.0)), earlier, weight, &mut pose);
        assert_near(pose.frame(model.node("hand").unwrap()).0, [2.0, height, 0.0]);
    }
}
