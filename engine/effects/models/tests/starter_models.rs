//! The starter models are what the crate's first page says.

use emberline_pose::{Alpha, Model, Part, Pose, Wrap};
use emberline_starter_models::{NAMES, glb};
use glam::{DAffine3, DVec3, Vec3};

const MAGES: [&str; 2] = ["mage-red", "mage-blue"];
const X_AXIS: usize = 0;
const Y_AXIS: usize = 1;

fn load(name: &str) -> Model {
    Model::from_glb(&glb(name).unwrap()).unwrap()
}

fn parts(model: &Model) -> &[Part] {
    &model.meshes[0].parts
}

fn triangle_count(model: &Model) -> usize {
    parts(model).iter().map(|part| part.indices.len() / 3).sum()
}

fn clip_seconds(model: &Model, clip: &str) -> f64 {
    model.clips[model.clip(clip).unwrap()].seconds
}

fn posed(model: &Model, clip: &str, seconds: f64) -> Pose {
    let mut pose = Pose::default();
    model.pose(Some((model.clip(clip).unwrap(), seconds)), &mut pose);
    pose
}

fn joint_position(model: &Model, joint: &str, clip: &str, seconds: f64) -> DVec3 {
    posed(model, clip, seconds).node_transform(model.node(joint).unwrap()).0
}

/// Returns the furthest that any node moves between two poses.
fn greatest_move(from: &Pose, to: &Pose) -> f64 {
    let moves = from.world.iter().zip(&to.world).map(|(from, to)| from.translation.distance(to.translation));
    moves.fold(0.0, f64::max)
}

#[test]
fn every_name_loads_whole_and_no_other_name_is_known() {
    for name in NAMES {
        let model = load(name);
        assert_eq!(model.omissions, [""; 0], "{name}");
        assert_eq!(model.is_animated(), MAGES.contains(name), "{name}");
    }
    assert_eq!(glb("mage"), None);
}

#[test]
fn models_stand_on_the_origin_at_their_stated_sizes() {
    let cases =
        [("mage-red", Y_AXIS, 1.8), ("mage-blue", Y_AXIS, 1.8), ("pine", Y_AXIS, 5.0), ("boulder", X_AXIS, 1.0)];
    for (name, axis, stated_metres) in cases {
        let [low, high] = load(name).bounds();
        assert!(low.y.abs() < 1e-6, "{name}: {low} to {high}");
        let share_of_stated = (high - low)[axis] / stated_metres;
        assert!((share_of_stated - 1.0).abs() < 0.1, "{name}: {low} to {high}");
    }
}

#[test]
fn the_shard_is_one_small_white_node_whose_faces_look_outwards() {
    let shard = load("shard");
    assert_eq!(shard.nodes.len(), 1);
    assert!(triangle_count(&shard) < 30);
    assert_eq!(shard.bounds().map(|corner| corner.y), [-0.5, 0.5]);
    for vertex in &parts(&shard)[0].vertices {
        assert_eq!(vertex.color, [255; 4]);
        assert!(Vec3::from(vertex.normal).dot(vertex.position.into()) > 0.0);
    }
}

#[test]
fn a_mage_is_light_and_its_staff_joint_stays_in_the_glowing_gem() {
    for mage in MAGES.map(load) {
        assert!(triangle_count(&mage) < 1500, "{}", triangle_count(&mage));
        for name in ["chest", "head", "hand"] {
            assert!(mage.node(name).is_some(), "{name}");
        }
        let gem = parts(&mage).iter().find(|part| part.material.emissive.max_element() > 1.0).unwrap();
        let transforms: Vec<DAffine3> = posed(&mage, "cast", 0.5).joints(&mage, 0).collect();
        let staff_joint = joint_position(&mage, "staff", "cast", 0.5);
        for vertex in &gem.vertices {
            let transform = transforms[usize::from(vertex.joints[0])];
            let position = transform.transform_point3(Vec3::from(vertex.position).as_dvec3());
            assert!(position.distance(staff_joint) < 0.15);
        }
    }
}

#[test]
fn every_clip_moves_and_ends_as_it_began_with_no_jump() {
    let mage = load("mage-red");
    assert_eq!(clip_seconds(&mage, "walk"), 1.0);
    assert_eq!(clip_seconds(&mage, "cast"), 1.0);
    for clip in ["idle", "walk", "cast"] {
        let pose_at = |phase: f64| posed(&mage, clip, phase * clip_seconds(&mage, clip));
        assert_eq!(pose_at(0.0).world, pose_at(1.0).world, "{clip}");
        assert!(greatest_move(&pose_at(0.0), &pose_at(0.3)) > 0.01, "{clip}");
        assert!(greatest_move(&pose_at(0.96), &pose_at(1.0)) < 0.06, "{clip}");
    }
}

#[test]
fn a_cast_thrusts_the_staff_furthest_at_half_a_second() {
    let mage = load("mage-blue");
    let reach = |seconds| joint_position(&mage, "staff", "cast", seconds).z;
    assert!(reach(0.5) > reach(0.0) + 0.5);
    for step in 0..=20 {
        assert!(reach(f64::from(step) / 20.0) <= reach(0.5) + 1e-3, "step {step}");
    }
}

#[test]
fn a_planted_foot_slides_back_at_a_metre_a_second() {
    let mage = load("mage-red");
    let moved = joint_position(&mage, "left-foot", "walk", 0.4) - joint_position(&mage, "left-foot", "walk", 0.1);
    assert!(moved.abs_diff_eq(DVec3::NEG_Z * 0.3, 1e-5), "{moved}");
}

#[test]
fn sky_objects_are_unlit_and_fade_out_at_their_edges() {
    for (name, halo_radius) in [("sun", 3.0), ("moon", 2.0), ("clouds", 1.0)] {
        let model = load(name);
        let Part { material, vertices, .. } = &parts(&model)[0];
        assert!(material.unlit && material.double_sided && material.alpha == Alpha::Blend, "{name}");
        let is_dome = name == "clouds";
        for vertex in vertices {
            let position = Vec3::from(vertex.position);
            let alpha = vertex.color[3];
            let is_on_surface = if is_dome { position.is_normalized() } else { position.z == 0.0 };
            let is_at_edge = if is_dome { position.y == 0.0 } else { position.length() > halo_radius - 0.01 };
            let is_in_middle = if is_dome { position.y > 0.5 } else { position.length() < 1.01 };
            assert!(is_on_surface, "{name}: {position}");
            assert!(!is_at_edge || alpha == 0, "{name}: {alpha} at {position}");
            assert!(!is_in_middle || alpha == 255, "{name}: {alpha} at {position}");
        }
    }
}

#[test]
fn the_cloud_texture_has_cloud_and_clear_sky_and_no_seam() {
    const SIDE: u32 = 256;
    let clouds = load("clouds");
    assert_eq!(parts(&clouds)[0].material.wrap, [Wrap::Repeat; 2]);
    let picture = image::load_from_memory(&clouds.images[0]).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (SIDE, SIDE));
    assert!(picture.pixels().any(|pixel| pixel[3] == 0));
    assert!(picture.pixels().any(|pixel| pixel[3] > 200));

    // A seam would make the change from the last line to the first greater than any other.
    for is_by_rows in [false, true] {
        let alpha = |line, along| if is_by_rows { picture[(along, line)][3] } else { picture[(line, along)][3] };
        let change_after = |line: u32| -> u32 {
            (0..SIDE).map(|along| u32::from(alpha(line, along).abs_diff(alpha((line + 1) % SIDE, along)))).sum()
        };
        let greatest_inner_change = (0..SIDE - 1).map(change_after).max().unwrap();
        assert!(change_after(SIDE - 1) <= greatest_inner_change);
    }
}
