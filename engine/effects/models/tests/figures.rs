//! The starter models are what the crate's first page says.

use emberline_pose::{Alpha, Model, Part, Pose};
use emberline_starter_models::{NAMES, glb};
use glam::{DAffine3, DVec3, Vec3};

const MAGES: [&str; 2] = ["mage-red", "mage-blue"];

fn model(name: &str) -> Model {
    Model::from_glb(&glb(name).unwrap()).unwrap()
}

fn parts(model: &Model) -> &[Part] {
    &model.meshes[0].parts
}

fn triangles(model: &Model) -> usize {
    parts(model).iter().map(|part| part.indices.len() / 3).sum()
}

fn posed(model: &Model, clip: &str, seconds: f64) -> Pose {
    let mut pose = Pose::default();
    model.pose(Some((model.clip(clip).unwrap(), seconds)), &mut pose);
    pose
}

fn joint(model: &Model, name: &str, clip: &str, seconds: f64) -> DVec3 {
    posed(model, clip, seconds).frame(model.node(name).unwrap()).0
}

#[test]
fn every_name_loads_whole_and_no_other_name_is_known() {
    for name in NAMES {
        assert_eq!(model(name).omissions, [""; 0], "{name}");
        assert_eq!(model(name).is_animated(), MAGES.contains(name), "{name}");
    }
    assert_eq!(glb("mage"), None);
}

#[test]
fn figures_stand_on_the_origin_at_their_stated_sizes() {
    for (name, axis, metres) in [("mage-red", 1, 1.8), ("mage-blue", 1, 1.8), ("pine", 1, 5.0), ("boulder", 0, 1.0)] {
        let [low, high] = model(name).bounds();
        assert!(low.y.abs() < 1e-6 && ((high - low)[axis] / metres - 1.0).abs() < 0.1, "{name}: {low} to {high}");
    }
}

#[test]
fn the_shard_is_one_small_white_node_whose_faces_look_outwards() {
    let shard = model("shard");
    assert!(shard.nodes.len() == 1 && triangles(&shard) < 30);
    assert_eq!(shard.bounds().map(|corner| corner.y), [-0.5, 0.5]);
    for vertex in &parts(&shard)[0].vertices {
        assert!(vertex.color == [255; 4] && Vec3::from(vertex.normal).dot(vertex.position.into()) > 0.0);
    }
}

#[test]
fn a_mage_is_light_and_its_staff_joint_stays_in_the_glowing_gem() {
    for mage in MAGES.map(model) {
        assert!(triangles(&mage) < 1500, "{}", triangles(&mage));
        assert!(["chest", "head", "hand"].iter().all(|name| mage.node(name).is_some()));
        let gem = parts(&mage).iter().find(|part| part.material.emissive.max_element() > 1.0).unwrap();
        let joints: Vec<DAffine3> = posed(&mage, "cast", 0.5).joints(&mage, 0).collect();
        for vertex in &gem.vertices {
            let at = joints[usize::from(vertex.joints[0])].transform_point3(Vec3::from(vertex.position).as_dvec3());
            assert!(at.distance(joint(&mage, "staff", "cast", 0.5)) < 0.15);
        }
    }
}

#[test]
fn every_clip_moves_and_ends_as_it_began_with_no_jump() {
    let mage = model("mage-red");
    assert_eq!(["walk", "cast"].map(|name| mage.clips[mage.clip(name).unwrap()].seconds), [1.0; 2]);
    for name in ["idle", "walk", "cast"] {
        let at = |phase: f64| posed(&mage, name, phase * mage.clips[mage.clip(name).unwrap()].seconds).world;
        let apart =
            |a, b| at(a).iter().zip(at(b)).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f64::max);
        assert_eq!(at(0.0), at(1.0), "{name}");
        assert!(apart(0.0, 0.3) > 0.01 && apart(0.96, 1.0) < 0.06, "{name}");
    }
}

#[test]
fn a_cast_thrusts_the_staff_furthest_at_half_a_second() {
    let mage = model("mage-blue");
    let reach = |seconds| joint(&mage, "staff", "cast", seconds).z;
    assert!(reach(0.5) > reach(0.0) + 0.5);
    assert!((0..=20).all(|step| reach(f64::from(step) / 20.0) <= reach(0.5) + 1e-3));
}

#[test]
fn a_planted_foot_slides_back_at_a_metre_a_second() {
    let mage = model("mage-red");
    let moved = joint(&mage, "left-foot", "walk", 0.4) - joint(&mage, "left-foot", "walk", 0.1);
    assert!(moved.abs_diff_eq(DVec3::NEG_Z * 0.3, 1e-5), "{moved}");
}

#[test]
fn sky_objects_are_unlit_and_fade_out_at_their_edges() {
    for (name, halo) in [("sun", 3.0), ("moon", 2.0), ("clouds", 1.0)] {
        let model = model(name);
        let Part { material, vertices, .. } = &parts(&model)[0];
        assert!(material.unlit && material.double_sided && material.alpha == Alpha::Blend, "{name}");
        for vertex in vertices {
            let (at, alpha) = (Vec3::from(vertex.position), vertex.color[3]);
            let (on_surface, at_edge, solid) = match name {
                "clouds" => (at.is_normalized(), at.y == 0.0, at.y > 0.5),
                _ => (at.z == 0.0, at.length() > halo - 0.01, at.length() < 1.01),
            };
            assert!(on_surface && (!at_edge || alpha == 0) && (!solid || alpha == 255), "{name}: {alpha} at {at}");
        }
    }
}

#[test]
fn the_cloud_texture_has_cloud_and_clear_sky_and_no_seam() {
    let clouds = model("clouds");
    assert_eq!(parts(&clouds)[0].material.wrap, [emberline_pose::Wrap::Repeat; 2]);
    let picture = image::load_from_memory(&clouds.images[0]).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (256, 256));
    assert!(picture.pixels().any(|pixel| pixel[3] == 0) && picture.pixels().any(|pixel| pixel[3] > 200));
    for flip in [false, true] {
        let alpha = |a, b| if flip { picture[(b, a)][3] } else { picture[(a, b)][3] };
        let step = |line: u32| {
            (0..256).map(|at| u32::from(alpha(line, at).abs_diff(alpha((line + 1) % 256, at)))).sum::<u32>()
        };
        assert!(step(255) <= (0..255).map(step).max().unwrap());
    }
}
