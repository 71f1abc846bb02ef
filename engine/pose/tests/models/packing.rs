use base64::Engine;
use emberline_pose::{Error, Model, pack};
use serde_json::json;

use crate::file::{File, PNG, TRIANGLE};

fn unread(path: &str) -> Result<Vec<u8>, String> {
    panic!("{path} was read")
}

fn naming(uri: &str) -> Vec<u8> {
    let mut file = File::triangle();
    file.json["buffers"][0]["uri"] = uri.into();
    file.json.to_string().into_bytes()
}

#[test]
fn every_spelling_of_a_model_packs_to_the_same_bytes() {
    let file = File::triangle();
    let plain = file.pack().unwrap();
    let windows = format!("\u{FEFF}{:#}", file.json).replace('\n', "\r\n");
    assert_eq!(pack(windows.as_bytes(), |_| Ok(file.bin.clone())).unwrap(), plain);
    let data = base64::engine::general_purpose::STANDARD.encode(&file.bin);
    assert_eq!(pack(&naming(&format!("data:application/octet-stream;base64,{data}")), unread).unwrap(), plain);
    assert_eq!(pack(&file.glb(), unread).unwrap(), plain);
    assert_eq!(pack(&plain, unread).unwrap(), plain);
}

#[test]
fn a_path_is_decoded_and_gets_forward_slashes() {
    let error = pack(&naming("my%20art\\caf%C3%A9.bin"), |_| Err("no such file".into())).unwrap_err();
    assert_eq!(error, Error::Read { path: "my art/café.bin".into(), cause: "no such file".into() });
}

#[test]
fn a_scheme_or_an_absolute_path_is_refused_unread() {
    for uri in ["https://example.invalid/a.bin", "file:a.bin", "/a.bin", "%2Fa.bin", "C:\\a.bin", "\\\\share\\a.bin"] {
        assert_eq!(pack(&naming(uri), unread), Err(Error::Uri(uri.into())));
    }
}

#[test]
fn several_buffers_and_images_become_one_chunk_and_each_file_is_read_once() {
    let mut file = File::triangle().textured();
    file.push("buffers", json!({ "uri": "positions.bin", "byteLength": 38 }));
    file.json["bufferViews"][0] = json!({ "buffer": 1, "byteOffset": 2, "byteLength": 36 });
    file.json["images"] = json!([{ "uri": "skin.png" }, { "uri": "skin.png" }]);
    let mut asked = Vec::new();
    let read = |path: &str| {
        asked.push(path.to_owned());
        Ok(match path {
            "skin.png" => PNG.to_vec(),
            "positions.bin" => [&[7, 7], bytemuck::cast_slice(&TRIANGLE.map(|x| x * 5.0))].concat(),
            _ => file.bin.clone(),
        })
    };
    let model = Model::from_glb(&pack(file.json.to_string().as_bytes(), read).unwrap()).unwrap();
    assert_eq!(asked, ["data.bin", "positions.bin", "skin.png"]);
    assert_eq!(model.images, [PNG]);
    assert_eq!(model.meshes[0].parts[0].vertices[1].position, [5.0, 0.0, 0.0]);
}

#[test]
fn a_buffer_that_is_cut_short_is_named() {
    let error = pack(&naming("data.bin"), |_| Ok(vec![0; 20])).unwrap_err();
    assert_eq!(error.to_string(), "buffer 0: it declares 36 bytes, and its data has only 20");
}

#[test]
fn a_map_that_is_never_drawn_is_neither_read_nor_kept() {
    let mut file = File::triangle().textured();
    let embedded = file.view(&[7; 100_000]);
    file.push("images", json!({ "bufferView": embedded }));
    file.push("images", json!({ "uri": "missing.png" }));
    file.push("textures", json!({ "source": 2 }));
    file.push("textures", json!({ "source": 3 }));
    file.json["materials"][0]["normalTexture"] = json!({ "index": 1 });
    file.json["materials"][0]["occlusionTexture"] = json!({ "index": 2 });
    let packed = pack(&file.glb(), unread).unwrap();
    assert!(packed.len() < 2000, "{} bytes", packed.len());
    assert_eq!(pack(&packed, unread).unwrap(), packed);

    let model = Model::from_glb(&packed).unwrap();
    assert_eq!(model.images, [PNG]);
    let corner = model.meshes[0].parts[0].vertices[2];
    assert_eq!((corner.position, corner.uv), ([0.0, 1.0, 0.0], [0.0, 1.0]));
}

#[test]
fn the_refusal_of_a_compressed_model_says_how_to_export_it() {
    for (extension, cure) in [("KHR_draco_mesh_compression", "compression turned off"), ("KHR_texture_basisu", "PNG")] {
        let mut file = File::triangle();
        file.json["extensionsRequired"] = json!([extension]);
        assert!(file.pack().unwrap_err().to_string().contains(cure), "{extension}");
    }
}
