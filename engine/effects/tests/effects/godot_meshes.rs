//! The meshes that Godot's 3D particles draw.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use emberline_effects::Imported;
use emberline_effects::format::EffectFile;
use emberline_pose::Model;
use glam::DVec3;

use crate::game_samples::godot_binary_box;
use crate::godot_project::{GodotProject, scene};

fn import(project: GodotProject, resources: &str, reference: &str) -> Imported {
    let text = scene(&format!("{resources}\n[node name=\"A\" type=\"CPUParticles3D\"]\nmesh = {reference}"));
    project.with("x.tscn", text).import("x.tscn")
}

fn sub_resource(class: &str, properties: &str) -> Imported {
    import(
        GodotProject::new(),
        &format!("[sub_resource type=\"{class}\" id=\"1\"]\n{properties}"),
        "SubResource(\"1\")",
    )
}

fn file(project: GodotProject, path: &str) -> Imported {
    import(project, &format!("[ext_resource type=\"ArrayMesh\" path=\"res://{path}\" id=\"1\"]"), "ExtResource(\"1\")")
}

/// Checks the box around a particle's mesh as it is drawn, in metres.
#[track_caller]
fn assert_drawn_within(imported: &Imported, expected: [[f64; 3]; 2]) {
    let emitter = toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters.remove(0);
    let model = Model::from_glb(&imported.files[&emitter.draw.mesh.unwrap()]).unwrap();
    let bounds = model.bounds().map(|corner| corner * f64::from(emitter.birth.size.range.high) / model.radius());
    let is_near = bounds.iter().zip(expected).all(|(own, expected)| own.abs_diff_eq(DVec3::from(expected), 1e-3));
    assert!(is_near, "{bounds:?} is not {expected:?}; {:?}", imported.notes);
}

#[test]
fn each_primitive_has_godots_default_size() {
    let half_sizes = [
        ("BoxMesh", [0.5, 0.5, 0.5]),
        ("PrismMesh", [0.5, 0.5, 0.5]),
        ("SphereMesh", [0.5, 0.5, 0.5]),
        ("CapsuleMesh", [0.5, 1.0, 0.5]),
        ("CylinderMesh", [0.5, 1.0, 0.5]),
        ("TorusMesh", [1.0, 0.25, 1.0]),
        ("PlaneMesh", [1.0, 0.0, 1.0]),
        // These have 5 sections of 0.2 m.
        ("RibbonTrailMesh", [0.5, 0.5, 0.5]),
        ("TubeTrailMesh", [0.5, 0.5, 0.5]),
    ];
    for (class, half_size) in half_sizes {
        let imported = sub_resource(class, "");
        assert_drawn_within(&imported, [half_size.map(|half| -half), half_size]);
        assert_eq!(imported.notes, [""; 0]);
    }
}

#[test]
fn a_hemisphere_stands_on_the_origin_and_a_plane_can_face_x() {
    let dome = sub_resource("SphereMesh", "is_hemisphere = true\nradius = 2.0\nheight = 3.0");
    assert_drawn_within(&dome, [[-2.0, 0.0, -2.0], [2.0, 3.0, 2.0]]);
    let plane = sub_resource("PlaneMesh", "orientation = 0\nsize = Vector2(2, 4)\ncenter_offset = Vector3(1, 0, 0)");
    assert_drawn_within(&plane, [[1.0, -2.0, -1.0], [1.0, 2.0, 1.0]]);
}

#[test]
fn a_quad_needs_no_model_even_if_it_is_off_centre() {
    let imported = sub_resource("QuadMesh", "size = Vector2(1, 2)\ncenter_offset = Vector3(0, 1, 0)");
    let emitter = toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters.remove(0);
    let corners = emitter.draw.corners.unwrap().map(|corner| corner.map(|part| part * emitter.birth.size.range.high));
    assert_eq!(corners, [[-0.5, 2.0], [0.5, 2.0], [0.5, 0.0], [-0.5, 0.0]]);
    assert!(imported.files.is_empty());
}

#[test]
fn an_obj_file_takes_its_import_options() {
    let project = GodotProject::new()
        .with("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        .with("a.obj.import", "[params]\nscale_mesh=Vector3(2, 3, 1)\noffset_mesh=Vector3(0, 0, 1)\n");
    assert_drawn_within(&file(project, "a.obj"), [[0.0, 0.0, 1.0], [2.0, 3.0, 1.0]]);
}

fn array_mesh(format: u64, vertex_data: &[u8], other_keys: &str) -> Imported {
    let data = STANDARD.encode(vertex_data);
    let keys =
        format!(r#""format": {format}, "vertex_count": 3, "vertex_data": PackedByteArray("{data}"), {other_keys}"#);
    sub_resource("ArrayMesh", &format!("_surfaces = [{{ {keys} }}]"))
}

#[test]
fn an_array_mesh_is_read_in_each_of_its_three_layouts() {
    let expected = [[0.0; 3], [1.0, 2.0, 0.0]];
    let positions = [[0.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0, 0.0, 0.0]].map(|xyz| xyz.map(f32::to_le_bytes).concat());
    let normal = vec![0xff; 4];
    // Bits 0 and 1 say that it has positions and normals. Until Godot 4.2 they alternate.
    let alternating = positions.clone().map(|position| [position, normal.clone()].concat()).concat();
    assert_drawn_within(&array_mesh(3, &alternating, ""), expected);
    let positions_first = [positions.concat(), normal.repeat(3)].concat();
    assert_drawn_within(&array_mesh(3 | 1 << 35, &positions_first, ""), expected);
    let shorts = [0, 0, 0, 0, 0, u16::MAX, 0, 0, u16::MAX, 0, 0, 0].map(u16::to_le_bytes).concat();
    assert_drawn_within(&array_mesh(1 | 1 << 29 | 1 << 35, &shorts, r#""aabb": AABB(0, 0, 0, 1, 2, 0)"#), expected);
}

#[test]
fn a_mesh_that_cannot_be_read_is_a_ball_with_a_note() {
    let wrong_index = array_mesh(1, &[0; 36], r#""index_data": PackedByteArray(0, 0, 1, 0, 3, 0)"#);
    for imported in [wrong_index, file(GodotProject::new(), "gone.res"), file(GodotProject::new(), "gone.obj")] {
        assert_drawn_within(&imported, [[-0.1; 3], [0.1; 3]]);
        assert!(imported.notes.iter().any(|note| note.starts_with("its mesh is replaced by a ball")));
    }
}

#[test]
fn a_binary_resource_is_read_whether_or_not_it_is_compressed() {
    let plain = [b"RSRC".into(), godot_binary_box(4)].concat();
    let content = godot_binary_box(0);
    let blocks = Vec::from_iter(content.chunks(128).map(|block| zstd::encode_all(block, 0).unwrap()));
    let sizes = [2, 128, content.len()].into_iter().chain(blocks.iter().map(Vec::len));
    let header = Vec::from_iter(sizes.flat_map(|size| (size as u32).to_le_bytes()));
    let compressed = [b"RSCC".into(), header, blocks.concat(), b"RSCC".into()].concat();
    for content in [plain, compressed] {
        let imported = file(GodotProject::new().with("box.res", content), "box.res");
        assert_drawn_within(&imported, [[-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]]);
    }
}

#[test]
fn a_binary_resource_that_is_cut_short_is_noted() {
    let whole = [b"RSRC".into(), godot_binary_box(4)].concat();
    for length in (4..whole.len()).step_by(17) {
        let notes = file(GodotProject::new().with("box.res", &whole[..length]), "box.res").notes;
        assert_eq!(notes[0], "resource \"box.res\" is left out: the file is cut short");
    }
}
