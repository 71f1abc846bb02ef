use emberline_pose::{MORPH_TARGETS_MAX, Model, NODES_MAX, VERTICES_MAX};
use serde_json::json;

use crate::file::File;

#[track_caller]
fn assert_refused(mut file: File, change: impl FnOnce(&mut File), expected: &str) {
    change(&mut file);
    let message = Model::from_glb(&file.glb()).unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}

#[test]
fn a_required_extension_that_is_lacking_is_named() {
    let draco = "KHR_draco_mesh_compression";
    assert_refused(
        File::triangle(),
        |file| file.json["extensionsRequired"] = json!(["KHR_materials_unlit", draco]),
        draco,
    );
}

#[test]
fn a_reference_to_nothing_is_named() {
    let triangle = File::triangle;
    assert_refused(
        triangle(),
        |file| file.primitive()["attributes"]["POSITION"] = json!(7),
        "accessor 7 does not exist",
    );
    assert_refused(
        triangle(),
        |file| file.primitive()["indices"] = file.bytes("SCALAR", &[0, 1, 3]).into(),
        "vertex 3",
    );
    assert_refused(triangle(), |file| file.json["accessors"][0]["byteOffset"] = json!(4), "past the end");
    assert_refused(triangle(), |file| file.json["buffers"][0]["uri"] = json!("other.bin"), "outside the GLB");
    assert_refused(triangle().morphing(), |file| file.bin[36] = 3, "sparse index 3");
    assert_refused(triangle().textured(), |file| file.json["textures"][0]["source"] = json!(0), "neither PNG nor JPEG");
    assert_refused(File::skinned(), |file| file.json["skins"][0]["joints"] = json!([1]), "uses joint 1");
    assert_refused(File::skinned(), |file| file.json["scenes"][0]["nodes"] = json!([0]), "not in the scene");
}

#[test]
fn a_cycle_of_nodes_is_refused() {
    assert_refused(
        File::skinned(),
        |file| file.json["nodes"][2]["children"] = json!([1]),
        "node 1 is in the scene twice",
    );
}

#[test]
fn numbers_that_are_not_finite_or_that_overflow_are_refused() {
    assert_refused(File::triangle(), |file| file.bin[..4].copy_from_slice(&f32::NAN.to_le_bytes()), "holds NaN");
    assert_refused(File::triangle(), |file| file.json["nodes"][0]["scale"] = json!([1e60, 1, 1]), "holds inf");
    assert_refused(
        File::triangle().clip(0, "scale", "STEP", &[0.0], &[1e30; 3]),
        |_| {},
        "clip \"clip0\": the model reaches",
    );
}

#[test]
fn keys_must_be_in_order_and_have_a_value_each() {
    assert_refused(File::triangle().clip(0, "scale", "STEP", &[1.0, 0.0], &[1.0; 6]), |_| {}, "out of order");
    assert_refused(File::triangle().clip(0, "scale", "CUBICSPLINE", &[0.0, 1.0], &[1.0; 6]), |_| {}, "where 6 of 3");
}

#[test]
fn counts_that_swell_meet_their_limits() {
    let zeros = |count: u64| json!({ "componentType": 5126, "type": "VEC3", "count": count });
    let instances = |file: &mut File, count: usize| {
        file.json["nodes"] = vec![json!({ "mesh": 0 }); count].into();
        file.json["scenes"][0]["nodes"] = (0..count).collect();
    };
    let vertices = format!("vertices; the limit is {VERTICES_MAX}");
    assert_refused(File::triangle(), |file| file.json["accessors"][0] = zeros(u64::MAX), &vertices);
    assert_refused(
        File::triangle(),
        |file| instances(file, NODES_MAX + 1),
        &format!("nodes; the limit is {NODES_MAX}"),
    );
    let targets = vec![json!({ "POSITION": 0 }); MORPH_TARGETS_MAX + 1];
    assert_refused(File::triangle(), |file| file.primitive()["targets"] = targets.into(), "morph targets");
    let mut full = File::triangle();
    instances(&mut full, NODES_MAX);
    assert_eq!(full.model().nodes.len(), NODES_MAX);
    assert_refused(full, |file| file.json["accessors"][0] = zeros(6000), "vertices over all its nodes");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let file = File::triangle().glb();
    assert!(Model::from_glb(&file).is_ok());
    assert!((0..file.len()).all(|length| Model::from_glb(&file[..length]).is_err()));
}
