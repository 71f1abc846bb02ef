//! Each fault in a file is refused, with a message that names it.

use emberline_pose::{MORPH_TARGETS_MAX, Model, NODES_MAX, VERTICES_MAX};
use serde_json::{Value, json};

use crate::file::File;

#[track_caller]
fn assert_refused(file: &File, expected: &str) {
    let message = Model::from_glb(&file.glb()).unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}

#[test]
fn a_required_extension_that_is_lacking_is_named() {
    let mut file = File::triangle();
    file.json["extensionsRequired"] = json!(["KHR_materials_unlit", "KHR_draco_mesh_compression"]);

    assert_refused(&file, "KHR_draco_mesh_compression");
}

#[test]
fn a_reference_to_nothing_is_named() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["POSITION"] = json!(7);
    assert_refused(&file, "accessor 7 does not exist");

    let mut file = File::triangle();
    file.primitive()["indices"] = file.bytes("SCALAR", &[0, 1, 3]).into();
    assert_refused(&file, "vertex 3");

    let mut file = File::triangle();
    file.json["accessors"][0]["byteOffset"] = json!(4);
    assert_refused(&file, "past the end");

    let mut file = File::triangle();
    file.json["buffers"][0]["uri"] = json!("other.bin");
    assert_refused(&file, "outside the GLB");

    // The sparse index is the byte after the triangle's 36.
    let mut file = File::triangle().morphing();
    file.bin[36] = 3;
    assert_refused(&file, "sparse index 3");

    let mut file = File::triangle().textured();
    file.json["textures"][0]["source"] = json!(0);
    assert_refused(&file, "neither PNG nor JPEG");

    let mut file = File::skinned();
    file.json["skins"][0]["joints"] = json!([1]);
    assert_refused(&file, "uses joint 1");

    let mut file = File::skinned();
    file.json["scenes"][0]["nodes"] = json!([0]);
    assert_refused(&file, "not in the scene");
}

#[test]
fn a_cycle_of_nodes_is_refused() {
    let mut file = File::skinned();
    file.json["nodes"][2]["children"] = json!([1]);

    assert_refused(&file, "node 1 is in the scene twice");
}

#[test]
fn numbers_that_are_not_finite_or_that_overflow_are_refused() {
    let mut file = File::triangle();
    file.bin[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(&file, "holds NaN");

    // This is too large for an `f32`.
    let mut file = File::triangle();
    file.json["nodes"][0]["scale"] = json!([1e60, 1, 1]);
    assert_refused(&file, "holds inf");

    let file = File::triangle().clip(0, "scale", "STEP", &[0.0], &[1e30; 3]);
    assert_refused(&file, "clip \"clip0\": the model reaches");
}

#[test]
fn keys_must_be_in_order_and_have_a_value_each() {
    let backwards = File::triangle().clip(0, "scale", "STEP", &[1.0, 0.0], &[1.0; 6]);
    assert_refused(&backwards, "out of order");

    // A spline needs three vectors for each key.
    let without_tangents = File::triangle().clip(0, "scale", "CUBICSPLINE", &[0.0, 1.0], &[1.0; 6]);
    assert_refused(&without_tangents, "where 6 of 3");
}

/// An accessor of so many positions, which are all zero and so take no bytes of the file.
fn zero_positions(count: u64) -> Value {
    json!({ "componentType": 5126, "type": "VEC3", "count": count })
}

/// A file in which so many nodes draw the triangle's mesh.
fn triangle_drawn_by(node_count: usize) -> File {
    let mut file = File::triangle();
    file.json["nodes"] = vec![json!({ "mesh": 0 }); node_count].into();
    file.json["scenes"][0]["nodes"] = (0..node_count).collect();
    file
}

#[test]
fn counts_that_swell_meet_their_limits() {
    let mut file = File::triangle();
    file.json["accessors"][0] = zero_positions(u64::MAX);
    assert_refused(&file, &format!("vertices; the limit is {VERTICES_MAX}"));

    assert_refused(&triangle_drawn_by(NODES_MAX + 1), &format!("nodes; the limit is {NODES_MAX}"));

    let mut file = File::triangle();
    file.primitive()["targets"] = vec![json!({ "POSITION": 0 }); MORPH_TARGETS_MAX + 1].into();
    assert_refused(&file, "morph targets");

    // 1,024 nodes are allowed, but with 6,000 vertices each they draw over six million.
    let mut file = triangle_drawn_by(NODES_MAX);
    assert_eq!(file.model().nodes.len(), NODES_MAX);
    file.json["accessors"][0] = zero_positions(6000);
    assert_refused(&file, "vertices over all its nodes");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let glb = File::triangle().glb();
    assert!(Model::from_glb(&glb).is_ok());

    for length in 0..glb.len() {
        assert!(Model::from_glb(&glb[..length]).is_err(), "cut at {length}");
    }
}
