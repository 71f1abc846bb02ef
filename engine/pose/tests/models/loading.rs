//! What a valid file becomes when it is loaded.

use emberline_pose::{Alpha, ImageUse, Light, Material, Wrap};
use glam::{Vec3, Vec4};
use serde_json::json;

use crate::file::{File, PNG};

// These are glTF's numbers for the modes of a primitive.
const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_STRIP: u32 = 3;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

#[test]
fn nodes_are_those_of_the_default_scene_with_parents_first() {
    let mut file = File::triangle();
    file.json["nodes"] =
        json!([{ "mesh": 0 }, { "name": "elsewhere" }, { "name": "body", "children": [0, 3] }, { "mesh": 0 }]);
    file.json["scenes"] = json!([{ "nodes": [1] }, { "nodes": [2] }, {}]);
    file.json["scene"] = json!(1);

    let model = file.model();

    // A node with no name is called after its index in the file.
    let nodes: Vec<_> = model.nodes.iter().map(|node| (node.name.as_str(), node.parent, node.mesh)).collect();
    assert_eq!(nodes, [("body", None, None), ("node0", Some(0), Some(0)), ("node3", Some(0), Some(0))]);
    assert_eq!(model.meshes.len(), 1);
    assert_eq!(model.node("node3"), Some(2));
    assert_eq!(model.node("elsewhere"), None);
    assert!(!model.is_animated());
}

#[test]
fn strips_and_fans_become_lists_that_keep_their_winding() {
    // These are the two triangles that glTF's specification makes of four vertices.
    for (mode, expected) in [(TRIANGLE_STRIP, [0, 1, 2, 1, 3, 2]), (TRIANGLE_FAN, [1, 2, 0, 2, 3, 0])] {
        let mut file = File::triangle();
        let four_vectors = file.floats("VEC3", &[1.0; 12]);
        *file.primitive() = json!({ "mode": mode, "attributes": { "POSITION": four_vectors, "NORMAL": four_vectors } });

        assert_eq!(file.model().meshes[0].parts[0].indices, expected);
    }
}

#[test]
fn without_normals_each_triangle_is_flat_and_without_colours_white() {
    let mut file = File::triangle();
    let front_and_back = file.bytes("SCALAR", &[0, 1, 2, 0, 2, 1]);
    file.primitive()["indices"] = front_and_back.into();

    let model = file.model();

    let part = &model.meshes[0].parts[0];
    let normals_z: Vec<f32> = part.indices.iter().map(|&index| part.vertices[index as usize].normal[2]).collect();
    assert_eq!(normals_z, [1., 1., 1., -1., -1., -1.]);
    for vertex in &part.vertices {
        assert_eq!(vertex.color, [255; 4]);
        assert_eq!(vertex.weights, [0; 4]);
    }
}

#[test]
fn strided_colours_are_gamma_encoded_and_alpha_is_not() {
    let mut file = File::triangle();
    let padding = [9; 4];
    let colors = file.bytes("VEC4", [[0; 4], padding, [0, 128, 255, 128], padding, [0; 4]].as_flattened());
    file.json["accessors"][colors]["count"] = json!(3);
    file.json["accessors"][colors]["normalized"] = json!(true);
    file.json["bufferViews"][1]["byteStride"] = json!(8);
    file.primitive()["attributes"]["COLOR_0"] = colors.into();

    // Half of full light is 188 in sRGB.
    assert_eq!(file.model().meshes[0].parts[0].vertices[1].color, [0, 188, 255, 128]);
}

#[test]
fn weights_are_normalised_and_a_joint_without_weight_is_ignored() {
    let model = File::skinned().model();

    let vertices = &model.meshes[0].parts[0].vertices;
    assert_eq!(vertices[0].joints, [0; 4]);
    assert_eq!(vertices[0].weights, [65_535, 0, 0, 0]);
    // The file shares this corner 3 to 1, and the larger weight takes what rounding leaves.
    assert_eq!(vertices[2].weights, [65_535 - 65_535 / 4, 65_535 / 4, 0, 0]);
    assert!(model.is_animated());
}

#[test]
fn points_and_lines_are_left_out_and_named() {
    let mut file = File::triangle();
    let primitives = [POINTS, LINES, LINE_STRIP].map(|mode| json!({ "mode": mode, "attributes": { "POSITION": 0 } }));
    file.json["meshes"][0]["primitives"] = json!(primitives);

    let model = file.model();

    assert_eq!(model.omissions, ["the points of mesh 0", "the lines of mesh 0"]);
    assert_eq!(model.nodes[0].mesh, None);
    assert_eq!(model.radius(), 0.0);
}

#[test]
fn a_material_keeps_its_settings_and_only_its_own_image() {
    let mut file = File::triangle().textured();
    let uv_transform = json!({ "KHR_texture_transform": { "offset": [0.5, 0], "scale": [2, 2] } });
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [1, 0.5, 0, 0.25],
            "baseColorTexture": { "index": 0, "extensions": uv_transform },
        },
        "emissiveFactor": [1, 0, 0.5],
        "alphaMode": "MASK",
        "alphaCutoff": 0.75,
        "doubleSided": true,
        "extras": "a note",
        "extensions": {
            "KHR_materials_unlit": {},
            "KHR_materials_emissive_strength": { "emissiveStrength": 4 },
            "KHR_materials_transmission": { "transmissionFactor": 0.5 },
        },
    });

    let model = file.model();

    let expected = Material {
        color: Vec4::new(1.0, 0.5, 0.0, 0.25),
        emissive: Vec3::new(4.0, 0.0, 2.0),
        image: Some(0),
        image_use: ImageUse::Color,
        wrap: [Wrap::Clamp; 2],
        nearest: false,
        alpha: Alpha::Mask(0.75),
        double_sided: true,
        unlit: true,
        transmission: 0.5,
    };
    let part = &model.meshes[0].parts[0];
    assert_eq!(part.material, expected);
    // The file's (1, 0) is scaled by 2, and then offset by 0.5.
    assert_eq!(part.vertices[1].uv, [2.5, 0.0]);
    assert_eq!(model.images, [PNG]);
}

#[test]
fn a_light_is_its_colour_times_its_intensity() {
    let mut file = File::triangle();
    let light = json!({ "type": "point", "color": [1, 0.5, 0], "intensity": 8, "range": 3 });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    file.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });

    assert_eq!(file.model().nodes[0].light, Some(Light { color: Vec3::new(8.0, 4.0, 0.0), range: Some(3.0) }));
}

#[test]
fn a_key_costs_its_time_and_its_value() {
    let model_with_keys = |count: usize| {
        File::triangle().clip(0, "translation", "STEP", &vec![0.0; count], &vec![0.0; 3 * count]).model()
    };

    let short = model_with_keys(1);
    let long = model_with_keys(101);

    // A key is a time and three coordinates, of four bytes each.
    assert_eq!(long.clip_bytes() - short.clip_bytes(), 100 * 16);
    assert_eq!(long.heap_bytes() - short.heap_bytes(), 100 * 16);
}
