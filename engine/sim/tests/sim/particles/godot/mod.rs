//! Godot's particles, imported and played. Godot does not run here, so each number is worked out from its source.

mod color;
mod drawing;
mod emission;
mod motion;
mod shapes;
mod sub_emitters;

use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_sim::{ExactParticle, Options};

use crate::harness::{Pair, spawn};

/// The resources that every scene here has: a quad of 1 m that takes the particles' colours, and a few curves.
const RESOURCES: &str = r#"
[sub_resource type="Curve" id="rise"]
_data = [Vector2(0, 0), 0.0, 1.0, 0, 0, Vector2(1, 1), 1.0, 0.0, 0, 0]
[sub_resource type="Curve" id="smooth"]
_data = [Vector2(0, 0), 0.0, 0.0, 0, 0, Vector2(1, 1), 0.0, 0.0, 0, 0]
[sub_resource type="Curve" id="one"]
_data = [Vector2(0, 1), 0.0, 0.0, 0, 0]
[sub_resource type="Curve" id="zero"]
_data = [Vector2(0, 0), 0.0, 0.0, 0, 0]
[sub_resource type="CurveTexture" id="rise_texture"]
curve = SubResource("rise")
[sub_resource type="CurveTexture" id="smooth_texture"]
curve = SubResource("smooth")
[sub_resource type="CurveTexture" id="one_texture"]
curve = SubResource("one")
[sub_resource type="CurveXYZTexture" id="y_texture"]
curve_x = SubResource("zero")
curve_y = SubResource("one")
curve_z = SubResource("zero")
"#;

/// A scene of one particle node. Properties are written with `;` between them.
#[derive(Clone, Copy)]
struct Scene<'a> {
    class: &'a str,
    /// The node's own properties.
    node: &'a str,
    /// The properties of a GPU node's process material.
    process: &'a str,
    /// The properties of a 3D node's material.
    material: &'a str,
    /// Further resources, which come first.
    resources: &'a str,
    /// Further nodes, which come last.
    nodes: &'a str,
}

/// One particle that lives for 2 seconds.
const ONE: &str = "amount = 1; lifetime = 2.0; one_shot = true";
/// So many particles at once that they fill their ranges.
const MANY: &str = "amount = 400; one_shot = true; explosiveness = 1.0";
const WEIGHTLESS: &str = "gravity = Vector3(0, 0, 0)";

fn gpu_3d<'a>(node: &'a str, process: &'a str) -> Scene<'a> {
    Scene { class: "GPUParticles3D", node, process, material: "", resources: "", nodes: "" }
}

fn gpu_2d<'a>(node: &'a str, process: &'a str) -> Scene<'a> {
    Scene { class: "GPUParticles2D", ..gpu_3d(node, process) }
}

fn cpu_3d(node: &str) -> Scene<'_> {
    Scene { class: "CPUParticles3D", ..gpu_3d(node, "") }
}

fn cpu_2d(node: &str) -> Scene<'_> {
    Scene { class: "CPUParticles2D", ..gpu_3d(node, "") }
}

impl Scene<'_> {
    fn text(self) -> String {
        let Self { class, node, process, material, resources, nodes } = self;
        let links = match class {
            "GPUParticles3D" => r#"process_material = SubResource("process"); draw_pass_1 = SubResource("quad")"#,
            "GPUParticles2D" => r#"process_material = SubResource("process")"#,
            "CPUParticles3D" => r#"mesh = SubResource("quad")"#,
            _ => "",
        };
        let text = format!(
            r#"[gd_scene format=3]
            {RESOURCES}; {resources}
            [sub_resource type="ParticleProcessMaterial" id="process"]; {process}
            [sub_resource type="StandardMaterial3D" id="material"]
            transparency = 1; vertex_color_use_as_albedo = true; {material}
            [sub_resource type="QuadMesh" id="quad"]; material = SubResource("material")
            [node name="Root" type="Node"]
            [node name="Particles" type="{class}" parent="."]; {links}; {node}
            {nodes}"#
        );
        text.split([';', '\n']).map(|line| format!("{}\n", line.trim())).collect()
    }

    #[track_caller]
    fn effect(self) -> Effect {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("project.godot"), "config_version=5\n").unwrap();
        let path = folder.path().join("test.tscn");
        std::fs::write(&path, self.text()).unwrap();
        Effect::read(&path).unwrap()
    }

    /// Returns whether the import has a note with some text.
    fn has_note(self, text: &str) -> bool {
        self.effect().notes().iter().any(|note| note.contains(text))
    }

    #[track_caller]
    fn playing(self) -> Pair {
        let effect = self.effect();
        assert!(!effect.notes().iter().any(|note| note.contains("is ignored")), "{:?}", effect.notes());
        let mut library = Library::default();
        library.insert(effect);
        let mut pair = Pair::new(Arc::new(library), Options::default());
        pair.send(spawn(1));
        pair
    }

    #[track_caller]
    fn particles_after(self, ticks: usize) -> Vec<ExactParticle> {
        self.playing().particles_after(ticks)
    }

    /// Returns the oldest particle.
    #[track_caller]
    fn first_after(self, ticks: usize) -> ExactParticle {
        self.particles_after(ticks)[0]
    }
}
