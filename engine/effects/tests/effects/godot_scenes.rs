//! Godot's files: their syntax, their references to each other, and the tree of nodes.

use emberline_effects::format::{Emitter, Filter};

use crate::godot_project::{GodotProject, scene};
use crate::samples::png;

/// A scene of one 2D node named "Fire", which lives for 2 s, below a root.
const FIRE: &str = r#"
[node name="Root" type="Node2D"]
[node name="Fire" type="CPUParticles2D" parent="."]
lifetime = 2.0
"#;

fn project_of(sections: &str) -> GodotProject {
    GodotProject::new().with("x.tscn", scene(sections))
}

fn error_of(project: &GodotProject) -> String {
    project.try_import("x.tscn").unwrap_err().to_string()
}

fn notes_of(project: &GodotProject) -> String {
    project.import("x.tscn").notes.join("\n")
}

fn names(emitters: &[Emitter]) -> Vec<&str> {
    emitters.iter().map(|emitter| emitter.name.as_str()).collect()
}

fn life(emitter: &Emitter) -> f32 {
    emitter.birth.life.range.high
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
fn assert_at(emitter: &Emitter, expected: [f32; 3]) {
    let is_near = emitter.position.iter().zip(expected).all(|(own, expected)| (own - expected).abs() < 1e-4);
    assert!(is_near, "{:?} is not {expected:?}", emitter.position);
}

#[test]
fn every_spelling_of_a_value_is_passed_over_without_a_note() {
    let text = r##"; A comment.
[gd_scene load_steps=2 format=4 uid="uid://b1"]
[node name="caf\u00e9 \ud83d\udd25 \"A\"" type="CPUParticles2D" groups=["a", "b"] unique_id=7]
metadata/a = [null, true, -1, 1.5e-05, inf, inf_neg, -inf, nan, &"name", ^"path", NodePath("a:b"), #f80, ]
metadata/b = Array[ExtResource("1")]([SubResource("2"), Resource("res://a.tres")]) ; Another.
metadata/c = Dictionary[int, String]({ 1: "two
lines ; [node]", Vector2i(1, 2): {} })
"metadata/with space" = Object(InputEventKey,"device":0,"position":Vector2(0, 0),"script":null)
metadata/d = [PackedByteArray(0, 255), PackedByteArray("AP8="), PackedStringArray("a"), Callable(), RID()]
lifetime = 3.0
[connection signal="finished" from="." to="." method="queue_free" binds= [1]]
"##;
    let project = GodotProject::new().with("x.tscn", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let emitters = project.emitters("x.tscn");
    assert_eq!(names(&emitters), ["café 🔥 \"A\""]);
    assert_eq!(life(&emitters[0]), 3.0);
    assert!(!notes_of(&project).contains("ignored"));
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let header = "[gd_scene format=3]\n[node name=\"A\" type=\"CPUParticles2D\"]\n";
    let cases = [
        ("[gd_scene load_steps=2 format=2]\n".into(), "from Godot 3"),
        ("[gd_scene format=5]\n".into(), "from a newer Godot"),
        ("RSRC\0\0\0\0".into(), "binary format; save it as text"),
        ("version https://git-lfs".into(), "no scene or resource"),
        (format!("{header}<<<<<<< HEAD\namount = 1\n=======\n"), "line 3: it has the markers of a merge conflict"),
        (format!("{header}\ngravity = Vector2(1 2)\n"), "line 4: expected ')', but found '2'"),
        (format!("{header}amount = many\n"), "line 3: \"many\" is no value"),
        (format!("{header}a = \"open\n\n"), "line 3: a string has no end"),
        (format!("{header}a = {}", "[".repeat(100_000)), "nest past the limit"),
        (scene("[node name=\"A\" type=\"Node2D\"]"), "has no particle nodes"),
    ];
    for (text, cause) in cases {
        assert_has(&error_of(&GodotProject::new().with("x.tscn", text)), cause);
    }
}

#[test]
fn a_2d_node_is_placed_by_all_its_ancestors_but_the_place_of_the_root() {
    let project = project_of(
        r#"[node name="Root" type="Node2D"]
position = Vector2(500, 300)
scale = Vector2(2, 2)
[node name="Arm" type="Node2D" parent="."]
position = Vector2(10, 0)
rotation = 1.5707964
[node name="Fire" type="CPUParticles2D" parent="Arm"]
position = Vector2(50, 0)"#,
    );
    // A quarter turn takes +X to +Y, which is down: 2 × (10, 50) pixels.
    assert_at(&project.emitters("x.tscn")[0], [0.2, -1.0, 0.0]);
}

#[test]
fn a_3d_basis_is_read_row_by_row_and_a_plain_node_passes_nothing_on() {
    let project = project_of(
        r#"[node name="Root" type="Node3D"]
transform = Transform3D(0, 0, 1, 0, 1, 0, -1, 0, 0, 9, 9, 9)
[node name="A" type="CPUParticles3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 2, 0, 0)
mesh = SubResource("quad")
[node name="Plain" type="Node" parent="."]
[node name="B" type="CPUParticles3D" parent="Plain"]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 2, 0, 0)
mesh = SubResource("quad")
[sub_resource type="QuadMesh" id="quad"]"#,
    );
    let emitters = project.emitters("x.tscn");
    // The first column is (0, 0, −1), so the root takes +X to −Z.
    assert_at(&emitters[0], [0.0, 0.0, -2.0]);
    assert_at(&emitters[1], [2.0, 0.0, 0.0]);
}

#[test]
fn a_root_keeps_its_height_only_if_its_particles_collide() {
    for (collision_mode, height) in [(0, 0.0), (2, 10.0)] {
        let project = project_of(&format!(
            r#"[sub_resource type="ParticleProcessMaterial" id="1"]
collision_mode = {collision_mode}
[sub_resource type="QuadMesh" id="2"]
[node name="Rain" type="GPUParticles3D"]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 3, 10, 3)
process_material = SubResource("1")
draw_pass_1 = SubResource("2")"#
        ));
        assert_at(&project.emitters("x.tscn")[0], [0.0, height, 0.0]);
    }
}

#[test]
fn an_override_changes_one_instance_and_an_inherited_scene_keeps_the_rest() {
    let inherited = r#"[ext_resource type="PackedScene" path="fire.tscn" id="1"]
[node name="Big" instance=ExtResource("1")]
[node name="Fire" parent="." index="0"]
position = Vector2(100, 0)"#;
    let project = project_of(
        r#"[ext_resource type="PackedScene" path="res://fx/big.tscn" id="1"]
[node name="Room" type="Node2D"]
[node name="Left" parent="." instance=ExtResource("1")]
[node name="Right" parent="." instance=ExtResource("1")]
position = Vector2(300, 0)
[node name="Fire" parent="Right"]
lifetime = 5.0"#,
    );
    let emitters = project.with("fx/fire.tscn", scene(FIRE)).with("fx/big.tscn", scene(inherited)).emitters("x.tscn");
    assert_eq!(Vec::from_iter(emitters.iter().map(life)), [2.0, 5.0]);
    assert_at(&emitters[0], [1.0, 0.0, 0.0]);
    assert_at(&emitters[1], [4.0, 0.0, 0.0]);
}

#[test]
fn a_uid_finds_a_file_that_has_moved_even_if_another_has_its_old_path() {
    let project = project_of(
        r#"[ext_resource type="PackedScene" uid="uid://moved" path="res://old.tscn" id="1"]
[node name="Root" instance=ExtResource("1")]"#,
    )
    .with("old.tscn", scene(&FIRE.replace("2.0", "7.0")))
    .with("new/fire.tscn", format!("[gd_scene format=3 uid=\"uid://moved\"]\n{FIRE}"));
    assert_eq!(life(&project.emitters("x.tscn")[0]), 2.0);
}

/// Returns a scene with a particle node, and this many instances of another scene.
fn holding(path: &str, count: usize) -> String {
    let instance = |number| format!("[node name=\"I{number}\" parent=\".\" instance=ExtResource(\"1\")]\n");
    let instances: String = (0..count).map(instance).collect();
    scene(&format!("[ext_resource type=\"PackedScene\" path=\"{path}\" id=\"1\"]{FIRE}{instances}"))
}

#[test]
fn a_cycle_of_scenes_is_named() {
    let project = GodotProject::new().with("x.tscn", holding("a/b.tscn", 1)).with("a/b.tscn", holding("../x.tscn", 1));
    assert_has(&error_of(&project), "its scenes form a cycle: x.tscn holds a/b.tscn holds x.tscn");
}

#[test]
fn a_resource_that_refers_to_itself_is_refused() {
    let project = project_of(
        r#"[sub_resource type="AtlasTexture" id="1"]
atlas = SubResource("1")
[node name="A" type="CPUParticles2D"]
texture = SubResource("1")"#,
    );
    assert_has(&error_of(&project), "refers to itself");
}

#[test]
fn scenes_that_multiply_each_other_stop_at_the_limit() {
    // Three levels of 50 make 125,000 nodes.
    let project = GodotProject::new()
        .with("x.tscn", holding("a.tscn", 50))
        .with("a.tscn", holding("b.tscn", 50))
        .with("b.tscn", holding("c.tscn", 50))
        .with("c.tscn", scene(FIRE));
    assert_has(&error_of(&project), "past the limit of 65536 nodes");
}

#[test]
fn a_scene_that_is_missing_or_outside_the_project_is_noted_and_the_rest_plays() {
    let missing = GodotProject::new().with("x.tscn", holding("res://gone.tscn", 1));
    assert_has(&notes_of(&missing), "scene \"gone.tscn\" is left out: there is no such file");
    assert_eq!(names(&missing.emitters("x.tscn")), ["Fire"]);
    let outside = GodotProject::new().with("x.tscn", holding("res://../other.tscn", 1));
    assert_has(&notes_of(&outside), "scene \"../other.tscn\" is left out: it lies outside");
}

#[test]
fn hidden_particles_are_left_out_unless_there_are_no_others() {
    let hidden = r#"[node name="Spare" type="Node2D" parent="."]
visible = false
[node name="Smoke" type="CPUParticles2D" parent="Spare"]"#;
    let some = project_of(&format!("{FIRE}{hidden}"));
    assert_eq!(names(&some.emitters("x.tscn")), ["Fire"]);
    assert_has(&notes_of(&some), "\"Smoke\" is hidden");
    let all = project_of(&format!("[node name=\"Root\" type=\"Node2D\"]\n{hidden}"));
    assert_eq!(names(&all.emitters("x.tscn")), ["Smoke"]);
}

#[test]
fn flat_nodes_are_ordered_by_z_index_and_then_by_the_tree() {
    let project = project_of(
        r#"[node name="Parent" type="CPUParticles2D"]
[node name="Top" type="CPUParticles2D" parent="."]
z_index = 1
[node name="Child" type="CPUParticles2D" parent="."]
[node name="Behind" type="CPUParticles2D" parent="."]
show_behind_parent = true"#,
    );
    assert_eq!(names(&project.emitters("x.tscn")), ["Behind", "Parent", "Child", "Top"]);
}

#[test]
fn modulate_is_inherited_and_self_modulate_is_not() {
    let project = project_of(
        r#"[node name="Root" type="Node2D"]
modulate = Color(1, 1, 1, 0.5)
self_modulate = Color(1, 1, 1, 0.1)
[node name="Fire" type="CPUParticles2D" parent="."]
self_modulate = Color(1, 1, 1, 0.5)"#,
    );
    assert_eq!(project.emitters("x.tscn")[0].draw.alpha.bounds(), [0.25; 2]);
}

#[test]
fn a_nodes_filter_is_its_nearest_ancestors_or_else_the_projects() {
    let project = project_of(
        r#"[ext_resource type="Texture2D" path="res://a.png" id="1"]
[node name="Default" type="CPUParticles2D"]
texture = ExtResource("1")
[node name="Linear" type="Node2D" parent="."]
texture_filter = 2
[node name="Child" type="CPUParticles2D" parent="Linear"]
texture = ExtResource("1")"#,
    )
    .with("a.png", png([255; 4]))
    .with("project.godot", "config_version=5\n[rendering]\ntextures/canvas_textures/default_texture_filter=0\n");
    let filters = Vec::from_iter(project.emitters("x.tscn").iter().map(|emitter| emitter.draw.material.sampler.filter));
    assert_eq!(filters, [Filter::Nearest, Filter::Linear]);
}

#[test]
fn a_sub_emitter_is_found_by_a_relative_path_or_a_unique_name() {
    for path in ["../Group/Sparks", "%Sparks"] {
        let project = project_of(&format!(
            r#"[sub_resource type="ParticleProcessMaterial" id="1"]
sub_emitter_mode = 2
[sub_resource type="ParticleProcessMaterial" id="2"]
[node name="Root" type="Node2D"]
[node name="Rocket" type="GPUParticles2D" parent="."]
process_material = SubResource("1")
sub_emitter = NodePath("{path}")
[node name="Group" type="Node2D" parent="."]
[node name="Sparks" type="GPUParticles2D" parent="Group"]
unique_name_in_owner = true
process_material = SubResource("2")"#
        ));
        let emitters = project.emitters("x.tscn");
        assert_eq!(names(&emitters), ["Rocket"]);
        assert_eq!(names(&emitters[0].children), ["Sparks"]);
    }
}

#[test]
fn an_animation_starts_and_stops_a_node_at_its_players_speed() {
    // Godot 4.6 changed how the libraries are written.
    for libraries in ["libraries = {\n&\"\": SubResource(\"2\")\n}", "libraries/ = SubResource(\"2\")"] {
        let project = project_of(&format!(
            r#"[sub_resource type="Animation" id="1"]
tracks/0/type = "value"
tracks/0/path = NodePath("Fire:emitting")
tracks/0/keys = {{ "times": PackedFloat32Array(0, 1, 4), "values": [false, true, false] }}
[sub_resource type="AnimationLibrary" id="2"]
_data = {{ &"RESET": null, &"burn": SubResource("1") }}
{FIRE}
[node name="Player" type="AnimationPlayer" parent="."]
speed_scale = 2.0
{libraries}"#
        ));
        let emit = project.emitters("x.tscn").remove(0).emit;
        // At twice the speed it is on from 0.5 s to 2 s.
        assert_eq!([emit.delay, emit.duration], [0.5, 1.5]);
    }
}

#[test]
fn only_a_process_material_plays_without_a_scene() {
    let resource = |class: &str| format!("[gd_resource type=\"{class}\" format=3]\n[resource]\n");
    let project =
        GodotProject::new().with("a.tres", resource("ParticleProcessMaterial")).with("b.tres", resource("Curve"));
    // Godot's default life is a second, and its default quad is a metre wide.
    let emitter = project.emitters("a.tres").remove(0);
    assert_eq!([life(&emitter), emitter.birth.size.range.high], [1.0, 0.5]);
    assert_has(&project.import("a.tres").notes[0], "default particle node");
    assert_has(&project.try_import("b.tres").unwrap_err().to_string(), "only a ParticleProcessMaterial");
}
