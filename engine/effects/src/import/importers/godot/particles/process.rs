//! Finds the rules of a node's particles, by the names that `ParticleProcessMaterial` has for them.
//!
//! # How it works
//! The same rule has up to three spellings:
//!
//! | where it is | the least size | the curve of size |
//! | --- | --- | --- |
//! | a process material | `scale_min` | `scale_curve`, a texture that holds a curve |
//! | a CPU node | `scale_amount_min` | `scale_amount_curve`, a bare curve |
//! | a custom shader | `shader_parameter/scale_min` | `shader_parameter/scale_curve` or `scale_texture` |
//!
//! Nearly every custom shader began as the editor's conversion of a process material, and keeps its uniforms. So those
//! are a good guess at what it does.

use glam::{DVec3, DVec4};

use super::parameter::{ColorRamp, Parameter};
use crate::import::importers::godot::curve::Curve;
use crate::import::importers::godot::gradient::Gradient;
use crate::import::importers::godot::scene::ParticleNode;
use crate::import::importers::godot::variant::Variants;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// A number is kept within this, so that products of several stay finite.
const MAGNITUDE_MAX: f64 = 1e9;

/// The default gravity of a process material and of a 3D CPU node, in m/s².
const GRAVITY: DVec3 = DVec3::new(0.0, -9.8, 0.0);
/// The gravity that a 2D node gives a process material which is still as it was made, in pixels a second squared.
const GPU_2D_GRAVITY: DVec3 = DVec3::new(0.0, 98.0, 0.0);
/// The default gravity of a 2D CPU node, likewise.
const CPU_2D_GRAVITY: DVec3 = DVec3::new(0.0, 980.0, 0.0);

/// A CPU node has the second of each of these in place of the first.
const CPU_NAMES: [(&str, &str); 4] = [
    ("scale_min", "scale_amount_min"),
    ("scale_max", "scale_amount_max"),
    ("scale_curve", "scale_amount_curve"),
    ("emission_box_extents", "emission_rect_extents"),
];
/// A converted shader may have a uniform that starts with the second of each of these in place of the first.
const UNIFORM_PREFIXES: [(&str, &str); 9] = [
    ("initial_velocity", "initial_linear_velocity"),
    ("angle", "initial_angle"),
    ("tangential_accel", "tangent_accel"),
    ("color", "color_value"),
    ("inherit_velocity", "inherit_emitter_velocity"),
    ("hue_variation", "hue_rot"),
    ("anim_speed", "animation_speed"),
    ("anim_offset", "animation_offset"),
    ("emission_point_count", "emission_texture_point_count"),
];

/// A property that starts with one of these is only read when it has an effect, or never has one on what is seen.
#[rustfmt::skip]
const INERT_PREFIXES: [&str; 30] = [
    "alpha_curve", "angle_", "angular_velocity_", "anim_", "attractor_interaction_enabled", "collision_", "color_ramp",
    "color_initial_ramp", "directional_velocity_", "draw_order", "draw_passes", "emission_", "emitting", "flatness",
    "fract_delta", "hue_variation_", "orbit_velocity_", "particle_flag_align_y", "particle_flag_rotate_y",
    "render_priority", "scale_amount_", "scale_curve", "scale_over_velocity_", "seed", "split_scale", "sub_emitter",
    "trail_", "turbulence_", "use_fixed_seed", "visibility_",
];
/// These properties are likewise.
const INERT_KEYS: [&str; 5] = ["color", "scale_min", "scale_max", "transform_align", "velocity_pivot"];

/// Returns whether a property that was not read would have made no difference.
pub(super) fn is_inert(path: &str) -> bool {
    let key = path.strip_prefix("process_material/").unwrap_or(path);
    INERT_KEYS.contains(&key) || INERT_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

/// Where a node keeps its rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Material,
    CpuNode,
    Shader,
}

/// The rules of one node's particles.
pub(super) struct Process<'a> {
    keys: &'a Element,
    pub(super) dialect: Dialect,
    /// Whether the particles stay in the XY plane.
    pub(super) is_flat: bool,
    pub(super) gravity: DVec3,
}

impl<'a> Process<'a> {
    /// Finds a node's rules. A GPU node without a process material has none, and draws nothing.
    pub(super) fn of(node: &'a ParticleNode, notes: &mut Notes) -> Option<Self> {
        let material = node.keys.get("process_material");
        let (keys, dialect) = match material.text.as_str() {
            _ if !node.is_gpu => (&node.keys, Dialect::CpuNode),
            "" => {
                notes.add("it has no process material, so it is left out");
                return None;
            }
            "ShaderMaterial" => {
                notes.add("its process shader is not run, so its motion is guessed from the shader's parameters");
                material.mark_all_read();
                (material, Dialect::Shader)
            }
            _ => (material, Dialect::Material),
        };
        let mut process = Self { keys, dialect, is_flat: false, gravity: GRAVITY };
        let default_gravity = match dialect {
            Dialect::Shader => DVec3::ZERO,
            Dialect::CpuNode if node.is_2d => CPU_2D_GRAVITY,
            _ => GRAVITY,
        };
        process.gravity = process.vector("gravity", default_gravity);
        process.is_flat = process.flag("particle_flag_disable_z") || (node.is_2d && dialect != Dialect::Material);
        if node.is_2d && !process.is_flat && process.gravity == GRAVITY {
            process.is_flat = true;
            process.gravity = GPU_2D_GRAVITY;
        }
        Some(process)
    }

    /// Returns a property, which is empty if the file leaves it out.
    pub(super) fn get(&self, name: &str) -> &'a Element {
        let own = self.keys.get(name);
        match self.dialect {
            Dialect::Material => own,
            Dialect::CpuNode => {
                let renamed = CPU_NAMES.iter().find(|(usual, _)| *usual == name);
                renamed.map_or(own, |(_, own_name)| own.or(self.keys.get(own_name)))
            }
            Dialect::Shader => self.uniform(name).unwrap_or(own),
        }
    }

    fn uniform(&self, name: &str) -> Option<&'a Element> {
        let mut spellings = vec![name.to_owned()];
        for (usual, prefix) in UNIFORM_PREFIXES {
            spellings.extend(name.strip_prefix(usual).map(|rest| format!("{prefix}{rest}")));
        }
        self.keys.children.iter().find(|child| {
            let Some(uniform) = child.name.strip_prefix("shader_parameter/") else { return false };
            spellings.iter().any(|spelling| *spelling == uniform || spelling.replace("_curve", "_texture") == uniform)
        })
    }

    pub(super) fn number(&self, name: &str, default: f64) -> f64 {
        self.get(name).own_number().map_or(default, |number| number.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX))
    }

    /// Returns which alternative a property selects. The first is always the default.
    pub(super) fn choice(&self, name: &str) -> i32 {
        self.number(name, 0.0) as i32
    }

    /// Returns whether a switch is on. All are off by default.
    pub(super) fn flag(&self, name: &str) -> bool {
        self.get(name).text == "true"
    }

    pub(super) fn vector(&self, name: &str, default: DVec3) -> DVec3 {
        self.get(name).vector3("", default)
    }

    pub(super) fn color(&self) -> DVec4 {
        self.get("color").color("", DVec4::ONE)
    }

    /// Returns the two ends of `NAME_min` and `NAME_max`. Setting one past the other takes the other along.
    pub(super) fn range(&self, name: &str, default: f64) -> [f64; 2] {
        let least = self.number(&format!("{name}_min"), default);
        let most = self.number(&format!("{name}_max"), default.max(least));
        [least.min(most), most]
    }

    /// Returns a range with its `NAME_curve`.
    pub(super) fn parameter(&self, name: &str, default: f64) -> Parameter {
        Parameter { range: self.range(name, default), curve: self.curve(&format!("{name}_curve")) }
    }

    /// Returns a curve, or the first of three. Godot fills an empty one with ones, so that counts as none.
    pub(super) fn curve(&self, name: &str) -> Option<Curve> {
        let resource = self.get(name);
        resource.mark_all_read();
        let curve = Curve::read(resource.get("curve").or(resource.get("curve_x")).or(resource));
        let has_points = curve.places().next().is_some();
        has_points.then_some(curve)
    }

    /// Returns a curve for each axis, if the property has three. One that is left out is 0.
    pub(super) fn curve_for_each_axis(&self, name: &str) -> Option<[Curve; 3]> {
        let resource = self.get(name);
        resource.mark_all_read();
        let has_three = resource.text == "CurveXYZTexture";
        has_three.then(|| ["curve_x", "curve_y", "curve_z"].map(|axis| Curve::read(resource.get(axis))))
    }

    /// Returns a gradient, or the one that a texture is made from. Any other texture is noted.
    pub(super) fn ramp(&self, name: &str, notes: &mut Notes) -> Option<ColorRamp> {
        let resource = self.get(name);
        resource.mark_all_read();
        match resource.text.as_str() {
            "" => None,
            "Gradient" => Some(ColorRamp { gradient: Gradient::read(resource), passes_white: true }),
            "GradientTexture1D" | "GradientTexture2D" => {
                let gradient = Some(resource.get("gradient")).filter(|gradient| !gradient.text.is_empty())?;
                Some(ColorRamp { gradient: Gradient::read(gradient), passes_white: resource.flag("use_hdr", false) })
            }
            _ => {
                notes.add(format!("{name} is left out, since it is no gradient"));
                None
            }
        }
    }
}
