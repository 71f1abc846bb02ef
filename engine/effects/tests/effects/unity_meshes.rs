//! The meshes that Unity's particles are drawn as.

use emberline_effects::format::EffectFile;
use emberline_pose::Model;

use crate::game_samples::UNITY_MESH;
use crate::unity_project::{UnityProject, one_system};

const MESH: &str = "11111111111111111111111111111111";
const BUILT_IN: &str = "0000000000000000e000000000000000";

/// Three triangles, whose far corners are 1, 2 and 4 along X, and 1 along Z.
const OBJ: &str = "\
v 0 0 0\nv 0 1 0\nv 1 0 1\nv 2 0 1\nv 4 0 1
o Short\nf 1 2 3
o Long\nf 1 2 4
o A_name_that_fills_more_than_one_stripe_of_32\nf 1 2 5
";

/// What a mesh imports as.
struct Drawn {
    /// The least and the most of its vertices on each axis.
    bounds: [[f32; 3]; 2],
    model: Model,
    notes: Vec<String>,
}

fn prefab(id: i64, guid: &str) -> String {
    let material = "{fileID: 10308, guid: 0000000000000000f000000000000000}";
    let renderer = format!("m_RenderMode: 4\nm_Mesh: {{fileID: {id}, guid: {guid}}}\nm_Materials:\n- {material}");
    one_system("serializedVersion: 8\nEmissionModule: {enabled: 1, rateOverTime: {scalar: 10}}", &renderer)
}

fn drawn(project: &UnityProject, id: i64, guid: &str) -> Drawn {
    project.write("Assets/Main.prefab", prefab(id, guid));
    let imported = project.import("Assets/Main.prefab").unwrap();
    let emitter = toml::from_str::<EffectFile>(&imported.toml).unwrap().emitters.remove(0);
    let model = Model::from_glb(&imported.files[&emitter.draw.mesh.unwrap()]).unwrap();
    let vertices = &model.meshes[0].parts[0].vertices;
    let extreme = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| vertices.iter().map(|vertex| vertex.position[axis]).reduce(pick).unwrap())
    };
    Drawn { bounds: [extreme(f32::min), extreme(f32::max)], model, notes: imported.notes }
}

/// `settings` are keys of the model's importer, in YAML's flow style.
fn drawn_from_obj(id: i64, settings: &str) -> Drawn {
    let project = UnityProject::new();
    project.write("Assets/Shards.obj", OBJ);
    project.write("Assets/Shards.obj.meta", format!("guid: {MESH}\nModelImporter: {{{settings}}}\n"));
    drawn(&project, id, MESH)
}

#[test]
fn built_in_meshes_have_the_sizes_of_unitys_manual_and_carry_the_materials_texture() {
    let cases = [
        (10202, [0.5, 0.5, 0.5]),
        (10206, [0.5, 1.0, 0.5]),
        (10207, [0.5, 0.5, 0.5]),
        (10208, [0.5, 1.0, 0.5]),
        (10209, [5.0, 0.0, 5.0]),
        (10210, [0.5, 0.5, 0.0]),
    ];
    for (id, expected) in cases {
        let Drawn { bounds: [_, most], model, .. } = drawn(&UnityProject::new(), id, BUILT_IN);
        assert!(most.iter().zip(expected).all(|(found, half)| (found - half).abs() < 1e-5), "{id}: {most:?}");
        assert_eq!(model.images.len(), 1);
    }
}

#[test]
fn a_model_is_scaled_by_its_settings_and_turned_half_about_y() {
    // Unity negates X, and Emberline negates Z, so the corner (1, 0, 1) × 3 goes to (−3, 0, −3).
    assert_eq!(drawn_from_obj(4_300_000, "meshes: {globalScale: 3}").bounds, [[-3.0, 0.0, -3.0], [0.0, 3.0, 0.0]]);
}

#[test]
fn a_mesh_of_a_model_is_found_by_its_listed_name_or_by_the_hash_of_that() {
    // The hashes are of "Type:Mesh->" + name + "0", from xxHash's reference implementation.
    let cases = [
        (4_300_000, "fileIDToRecycleName: {4300000: Long}", 2.0),
        (77, "internalIDToNameTable: [{first: {43: 77}, second: Long}]", 2.0),
        (-1_898_307_540_132_859_095, "", 2.0),
        (-4_434_068_367_041_296_982, "", 4.0),
    ];
    for (id, settings, length) in cases {
        let drawn = drawn_from_obj(id, settings);
        assert_eq!(drawn.bounds[0][0], -length, "{id}");
        assert_eq!(drawn.notes, [""; 0]);
    }
    assert!(drawn_from_obj(5, "").notes[0].contains("so its first is taken"));
}

#[test]
fn an_fbx_file_in_centimetres_gives_triangles_in_metres_with_their_texture_upright() {
    let project = UnityProject::new();
    // It is one face of 200 × 100 cm, whose corner at the origin has the bottom left of the texture.
    project.asset("Assets/Card.fbx", MESH, include_str!("game_samples/card.fbx"));
    let drawn = drawn(&project, 4_300_000, MESH);
    assert_eq!(drawn.bounds, [[-2.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let part = &drawn.model.meshes[0].parts[0];
    assert_eq!(part.vertices.len(), 4);
    assert_eq!(part.indices.len(), 6);
    let at_origin = part.vertices.iter().find(|vertex| vertex.position == [0.0; 3]).unwrap();
    assert_eq!(at_origin.uv, [0.0, 1.0]);
}

#[test]
fn a_mesh_asset_is_in_unitys_own_axes() {
    let project = UnityProject::new();
    project.asset("Assets/Shard.asset", MESH, UNITY_MESH);
    let drawn = drawn(&project, 4_300_000, MESH);
    assert_eq!(drawn.bounds, [[0.0, 0.0, -3.0], [2.0, 1.0, 0.0]]);
    assert_eq!(drawn.model.meshes[0].parts[0].vertices[0].uv, [0.5, 0.75]);
}

#[test]
fn a_damaged_mesh_is_left_out_with_a_note() {
    for (indices, cause) in [("000001000900", "a vertex that it lacks"), ("0000", "cut short"), ("xy", "damaged")] {
        let project = UnityProject::new();
        project.asset("Assets/Shard.asset", MESH, UNITY_MESH.replace("000001000200", indices));
        project.write("Assets/Main.prefab", prefab(4_300_000, MESH));
        let notes = project.import("Assets/Main.prefab").unwrap().notes;
        assert!(notes.iter().any(|note| note.contains("Assets/Shard.asset") && note.contains(cause)), "{notes:?}");
    }
}
