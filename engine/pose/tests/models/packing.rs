//! Packing a model and the files that it names into one GLB.

use base64::Engine;
use emberline_pose::{Error, Model, pack};
use serde_json::json;

use crate::file::{File, PNG, TRIANGLE};

/// A reader for a model that must need no other file.
fn read_nothing(path: &str) -> Result<Vec<u8>, String> {
    panic!("{path} was read")
}

/// The text of the triangle's `.gltf` file, with its buffer at a URI.
fn gltf_with_buffer_at(uri: &str) -> Vec<u8> {
    let mut file = File::triangle();
    file.json["buffers"][0]["uri"] = uri.into();
    file.json.to_string().into_bytes()
}

#[test]
fn every_spelling_of_a_model_packs_to_the_same_bytes() {
    let file = File::triangle();
    let packed = file.pack().unwrap();

    let saved_on_windows = format!("\u{FEFF}{:#}", file.json).replace('\n', "\r\n");
    assert_eq!(pack(saved_on_windows.as_bytes(), |_| Ok(file.bin.clone())).unwrap(), packed);

    let base64 = base64::engine::general_purpose::STANDARD.encode(&file.bin);
    let with_data_uri = gltf_with_buffer_at(&format!("data:application/octet-stream;base64,{base64}"));
    assert_eq!(pack(&with_data_uri, read_nothing).unwrap(), packed);

    assert_eq!(pack(&file.glb(), read_nothing).unwrap(), packed);
    assert_eq!(pack(&packed, read_nothing).unwrap(), packed);
}

#[test]
fn a_path_is_decoded_and_gets_forward_slashes() {
    let gltf = gltf_with_buffer_at("my%20art\\caf%C3%A9.bin");

    let error = pack(&gltf, |_| Err("no such file".into())).unwrap_err();

    assert_eq!(error, Error::Read { path: "my art/café.bin".into(), cause: "no such file".into() });
}

#[test]
fn a_scheme_or_an_absolute_path_is_refused_unread() {
    for uri in ["https://example.invalid/a.bin", "file:a.bin", "/a.bin", "%2Fa.bin", "C:\\a.bin", "\\\\share\\a.bin"] {
        assert_eq!(pack(&gltf_with_buffer_at(uri), read_nothing), Err(Error::Uri(uri.into())));
    }
}

#[test]
fn several_buffers_and_images_become_one_chunk_and_each_file_is_read_once() {
    // The positions move to a second buffer, in which they are five times as large and follow two other bytes.
    let mut file = File::triangle().textured();
    let positions_file = [&[7, 7], bytemuck::cast_slice(&TRIANGLE.map(|coordinate| coordinate * 5.0))].concat();
    file.push("buffers", json!({ "uri": "positions.bin", "byteLength": 38 }));
    file.json["bufferViews"][0] = json!({ "buffer": 1, "byteOffset": 2, "byteLength": 36 });
    file.json["images"] = json!([{ "uri": "skin.png" }, { "uri": "skin.png" }]);
    let mut paths_read = Vec::new();
    let read = |path: &str| {
        paths_read.push(path.to_owned());
        Ok(match path {
            "skin.png" => PNG.to_vec(),
            "positions.bin" => positions_file.clone(),
            _ => file.bin.clone(),
        })
    };

    let packed = pack(file.json.to_string().as_bytes(), read).unwrap();

    assert_eq!(paths_read, ["data.bin", "positions.bin", "skin.png"]);
    let model = Model::from_glb(&packed).unwrap();
    assert_eq!(model.images, [PNG]);
    assert_eq!(model.meshes[0].parts[0].vertices[1].position, [5.0, 0.0, 0.0]);
}

#[test]
fn a_buffer_that_is_cut_short_is_named() {
    let error = pack(&gltf_with_buffer_at("data.bin"), |_| Ok(vec![0; 20])).unwrap_err();

    // The triangle is nine floats.
    assert_eq!(error.to_string(), "buffer 0: it declares 36 bytes, and its data has only 20");
}

#[test]
fn a_map_that_is_never_drawn_is_neither_read_nor_kept() {
    // The normal map is large and in the GLB. The occlusion map is a file that does not exist.
    let mut file = File::triangle().textured();
    let large_view = file.view(&[7; 100_000]);
    let normal_image = file.push("images", json!({ "bufferView": large_view }));
    let occlusion_image = file.push("images", json!({ "uri": "missing.png" }));
    let normal_texture = file.push("textures", json!({ "source": normal_image }));
    let occlusion_texture = file.push("textures", json!({ "source": occlusion_image }));
    file.json["materials"][0]["normalTexture"] = json!({ "index": normal_texture });
    file.json["materials"][0]["occlusionTexture"] = json!({ "index": occlusion_texture });

    let packed = pack(&file.glb(), read_nothing).unwrap();

    assert!(packed.len() < 2000, "{} bytes", packed.len());
    assert_eq!(pack(&packed, read_nothing).unwrap(), packed);
    let model = Model::from_glb(&packed).unwrap();
    assert_eq!(model.images, [PNG]);
    let third_corner = model.meshes[0].parts[0].vertices[2];
    assert_eq!(third_corner.position, [0.0, 1.0, 0.0]);
    assert_eq!(third_corner.uv, [0.0, 1.0]);
}

#[test]
fn the_refusal_of_a_compressed_model_says_how_to_export_it() {
    for (extension, cure) in [("KHR_draco_mesh_compression", "compression turned off"), ("KHR_texture_basisu", "PNG")] {
        let mut file = File::triangle();
        file.json["extensionsRequired"] = json!([extension]);

        assert!(file.pack().unwrap_err().to_string().contains(cure), "{extension}");
    }
}
