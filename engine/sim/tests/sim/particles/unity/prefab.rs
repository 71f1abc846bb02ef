//! Writes small prefabs, and plays them.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_sim::{ExactParticle, Options};

use crate::harness::{Pair, spawn};
use crate::samples_of_imports::write;

/// Unity's Default-ParticleSystem material, which leaves colours as they are.
const MATERIAL: &str = "{fileID: 10308, guid: 0000000000000000f000000000000000, type: 0}";
/// Unity's own cube, which is one unit wide.
pub const CUBE: &str = "{fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}";
/// The rotation of a new system, by −90° about X, which points its +Z up.
pub const UPWARDS: &str = "{x: -0.7071068, y: 0, z: 0, w: 0.7071068}";

/// A component's keys, by their paths.
type Keys = BTreeMap<String, String>;

/// A game object with a particle system. The one at index N of a prefab has its system at the id `N·10 + 13`.
#[derive(Clone)]
pub struct System {
    keys: Keys,
    renderer: Keys,
    transform: Keys,
}

impl System {
    /// Returns a system in world space that bursts once with one particle, which is 1 wide and rests for 2 seconds.
    pub fn new() -> Self {
        let empty = Self { keys: Keys::new(), renderer: Keys::new(), transform: Keys::new() };
        empty
            .set("serializedVersion: 8; lengthInSec: 5; looping: 0; moveWithTransform: 1; scalingMode: 1")
            .module("Initial", &format!("startLifetime: {}; startSpeed: {}", constant(2.0), constant(0.0)))
            .burst(1)
            .renderer(&format!("serializedVersion: 6; m_Materials: [{MATERIAL}, {MATERIAL}]"))
    }

    /// Sets keys of the system itself, written as `key: value; key: value`.
    pub fn set(mut self, pairs: &str) -> Self {
        insert(&mut self.keys, "", pairs);
        self
    }

    /// Switches a module on, such as `Shape` for the `ShapeModule`, and sets keys of it.
    pub fn module(mut self, name: &str, pairs: &str) -> Self {
        insert(&mut self.keys, &format!("{name}Module/"), &format!("enabled: 1; {pairs}"));
        self
    }

    /// Takes out a key that early versions lack.
    pub fn without(mut self, path: &str) -> Self {
        self.keys.remove(path);
        self
    }

    /// Makes its only burst one of so many, at the start.
    pub fn burst(self, count: u32) -> Self {
        self.module("Emission", &format!("m_Bursts: [{{time: 0, countCurve: {}}}]", constant(count.into())))
    }

    /// Makes it emit at a rate, with no bursts.
    pub fn rate(self, curve: &str) -> Self {
        self.module("Emission", &format!("m_Bursts: []; rateOverTime: {curve}"))
    }

    pub fn speed(self, speed: f64) -> Self {
        self.module("Initial", &format!("startSpeed: {}", constant(speed)))
    }

    pub fn renderer(mut self, pairs: &str) -> Self {
        insert(&mut self.renderer, "", pairs);
        self
    }

    pub fn transform(mut self, pairs: &str) -> Self {
        insert(&mut self.transform, "", pairs);
        self
    }

    pub fn play(&self) -> Pair {
        play(import(std::slice::from_ref(self)))
    }

    pub fn notes(&self) -> String {
        import(std::slice::from_ref(self)).notes().join("\n")
    }

    /// Returns the particles at a time.
    pub fn particles_at(&self, seconds: f64) -> Vec<ExactParticle> {
        self.play().particles_after(ticks(seconds))
    }

    /// Returns the oldest particle at a time.
    pub fn particle_at(&self, seconds: f64) -> ExactParticle {
        self.particles_at(seconds).swap_remove(0)
    }
}

pub fn ticks(seconds: f64) -> usize {
    (seconds * 60.0).round() as usize
}

fn insert(keys: &mut Keys, prefix: &str, pairs: &str) {
    for (key, value) in pairs.split(';').filter_map(|pair| pair.split_once(':')) {
        keys.insert(format!("{prefix}{}", key.trim()), value.trim().into());
    }
}

/// Spells a component's keys, with those of a module under its name.
fn yaml(keys: &Keys) -> String {
    let mut text = String::new();
    let mut open_module = "";
    for (path, value) in keys {
        match path.split_once('/') {
            None => text += &format!("  {path}: {value}\n"),
            Some((module, key)) => {
                if module != open_module {
                    text += &format!("  {module}:\n");
                    open_module = module;
                }
                text += &format!("    {key}: {value}\n");
            }
        }
    }
    text
}

/// Imports a prefab whose first system is the parent of the others.
pub fn import(systems: &[System]) -> Effect {
    import_with(systems, "", "")
}

/// Imports a prefab with some more objects, in a project with some settings.
pub fn import_with(systems: &[System], more_objects: &str, settings: &str) -> Effect {
    let mut text = String::from("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n");
    for (index, system) in systems.iter().enumerate() {
        let id = index * 10 + 11;
        let owner = format!("  m_GameObject: {{fileID: {id}}}\n");
        let father = if index == 0 { 0 } else { 12 };
        text += &format!("--- !u!1 &{id}\nGameObject:\n  m_Name: System\n  m_IsActive: 1\n");
        text += &format!("--- !u!4 &{}\nTransform:\n{owner}  m_Father: {{fileID: {father}}}\n", id + 1);
        text += &yaml(&system.transform);
        text += &format!("--- !u!198 &{}\nParticleSystem:\n{owner}{}", id + 2, yaml(&system.keys));
        text += &format!("--- !u!199 &{}\nParticleSystemRenderer:\n{owner}{}", id + 3, yaml(&system.renderer));
    }
    let project = tempfile::tempdir().unwrap();
    let settings = format!("%YAML 1.1\n--- !u!129 &1\nPlayerSettings:\n  productName: Test\n  {settings}\n");
    write(project.path(), "ProjectSettings/ProjectSettings.asset", settings);
    write(project.path(), "Assets/test.prefab", text + more_objects);
    Effect::read(&project.path().join("Assets/test.prefab")).unwrap()
}

pub fn play(effect: Effect) -> Pair {
    let mut library = Library::default();
    library.insert(effect);
    let mut pair = Pair::new(Arc::new(library), Options::default());
    pair.send(spawn(1));
    pair
}

pub fn constant(value: f64) -> String {
    format!("{{minMaxState: 0, scalar: {value}, minScalar: 77}}")
}

pub fn between(least: f64, most: f64) -> String {
    format!("{{minMaxState: 3, scalar: {most}, minScalar: {least}}}")
}

/// Spells a curve that goes straight from one value to another.
pub fn line(from: f64, to: f64) -> String {
    format!("{{minMaxState: 1, scalar: 1, maxCurve: {}}}", line_keys(from, to))
}

pub fn line_keys(from: f64, to: f64) -> String {
    let slope = to - from;
    format!("{{m_Curve: [{{time: 0, value: {from}, outSlope: {slope}}}, {{time: 1, value: {to}, inSlope: {slope}}}]}}")
}

pub fn color([red, green, blue, alpha]: [f64; 4]) -> String {
    format!("{{r: {red}, g: {green}, b: {blue}, a: {alpha}}}")
}

/// Spells a `Gradient` from one colour to another, in one of its modes.
pub fn gradient_keys(from: [f64; 4], to: [f64; 4], mode: u32) -> String {
    let times = "ctime0: 0, ctime1: 65535, atime0: 0, atime1: 65535, m_NumColorKeys: 2, m_NumAlphaKeys: 2";
    format!("{{key0: {}, key1: {}, {times}, m_Mode: {mode}}}", color(from), color(to))
}

/// Spells a `MinMaxGradient` that blends from one colour to another.
pub fn gradient(from: [f64; 4], to: [f64; 4]) -> String {
    format!("{{minMaxState: 1, maxGradient: {}}}", gradient_keys(from, to, 0))
}

#[track_caller]
pub fn assert_color(particle: &ExactParticle, expected: [f32; 4]) {
    let actual = particle.sample.color;
    assert!(actual.abs_diff_eq(expected.into(), 0.02), "{actual} is not {expected:?}");
}

pub fn width(particle: &ExactParticle) -> f32 {
    2.0 * particle.sample.scale.x
}
