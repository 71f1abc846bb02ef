//! Effekseer's own materials: unlit, lit and distorting, each with the advanced renderer's layers.
//!
//! Each step takes the name of the colour so far, and returns the name of what it makes of that. They apply in the order
//! of Effekseer's shader. A node that uses none of them keeps the plain material.

use super::draft::{Draft, sampler};
use super::layer_uv::layer_uv;
use super::{DISTORTING, LIT};
use crate::format::{Blend, Channel, Draw, Sampler, Wrap};
use crate::import::builders::channels::{Point, following};
use crate::import::builders::{PLAIN, Unit, bounded, midpoint, rounded};
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::importers::effekseer::project::Project;
use crate::import::importers::effekseer::quantity::{NO_GROUPS, Quantity, SCALAR};
use crate::import::importers::effekseer::timing::DEFAULT_LIFE_FRAMES;
use crate::import::importers::effekseer::values::range;
use crate::import::syntax::Element;
use crate::material::numbers;

/// What the short keys give for a material that sets none: the texture times the colour.
const PLAIN_COLOR: &str = "base";
const SAMPLER_KEYS: [&str; 2] = ["Filter", "Wrap"];

/// The `UV` of a flipbook, and the type of interpolation that blends its cells.
const FLIPBOOK: i32 = 2;
const BLENDED_CELLS: i32 = 1;

// How the blend texture combines with the colour. Any other number multiplies.
const COVER: i32 = 0;
const ADD: i32 = 1;
const SUBTRACT: i32 = 2;

// How the falloff's colour combines. Any other number multiplies.
const FALLOFF_ADD: i32 = 0;
const FALLOFF_SUBTRACT: i32 = 1;

// The ways that the alpha cutoff changes.
const FIXED: i32 = 0;
const FOUR_POINTS: i32 = 1;
const EASING: i32 = 2;
const FCURVE: i32 = 3;

/// One node's material, as it is being written.
struct Standard<'a, 'files> {
    project: &'a Project<'a>,
    node: &'a Element,
    /// The node's `AdvancedRendererCommonValuesValues`.
    advanced: &'a Element,
    draft: Draft,
    context: &'a mut ImportContext<'files>,
}

impl Project<'_> {
    /// Converts a node's material. `texture_group` names its texture, and `draw` has its blend and its use of depth.
    pub(super) fn standard_material(
        &self,
        node: &Element,
        texture_group: &Element,
        material_type: i32,
        draw: &Draw,
        context: &mut ImportContext<'_>,
    ) -> Draft {
        let renderer = node.get("RendererCommonValues");
        let path = &texture_group.get("ColorTexture").text;
        let mut draft = Draft::new(if path.is_empty() { Picture::built_in("solid") } else { context.picture(path) });
        let mut textures = vec![draft.picture.clone()];
        if material_type == LIT && !renderer.get("NormalTexture").text.is_empty() {
            textures.push(context.picture(&renderer.get("NormalTexture").text));
        }
        draft.measure_uv_in(renderer, &textures);
        let own_sampler = sampler(renderer, SAMPLER_KEYS, path);
        if !path.is_empty() {
            // A plain material can repeat or clamp, which `texture_window` sees to.
            let wrap = own_sampler.wrap.filter(|&wrap| wrap != Wrap::Clamp);
            draft.material.sampler = Sampler { wrap, ..own_sampler };
        }
        let advanced = node.get("AdvancedRendererCommonValuesValues");
        let mut standard = Standard { project: self, node, advanced, draft, context };
        standard.write(material_type, draw);
        standard.draft
    }
}

/// Returns a group if it is switched on. Otherwise its keys need no notes.
fn enabled(group: &Element, is_on: bool) -> Option<&Element> {
    if !is_on {
        group.mark_all_read();
    }
    is_on.then_some(group)
}

fn color_of(color: &Element, defaults: [f64; 4]) -> [f32; 4] {
    std::array::from_fn(|index| rounded(color.number(["R", "G", "B", "A"][index], defaults[index]) / 255.0))
}

impl<'a> Standard<'a, '_> {
    fn feature(&self, name: &str) -> Option<&'a Element> {
        let group = self.advanced.get(name);
        enabled(group, group.flag("Enabled", false))
    }

    fn write(&mut self, material_type: i32, draw: &Draw) {
        let shift = self.uv_shift("bend", self.feature("UVDistortionTextureParam"));
        let mut color = self.textured(&shift, material_type == DISTORTING);
        color = self.masked("mask", &color, self.feature("AlphaTextureParam"), &shift);
        color = self.blended(&color);
        let normal = if material_type == LIT { self.mapped_normal(&shift) } else { "normal".into() };
        if material_type == LIT {
            let light = format!("diffuse * max(dot({normal}, to_light), 0) + ambient");
            color = self.draft.define("lit", format!("{color} * vec({light}, 1)"));
        }
        if material_type == DISTORTING {
            color = self.distorting(&color);
        } else {
            color = self.with_falloff(&color, &normal);
            color = self.emitting(&color);
        }
        color = self.cut_off(&color);

        // Effekseer draws no clear pixel, which shows if the draw would hide something with it or tint something by it.
        let shows_clear_pixels =
            draw.depth_write == Some(true) || matches!(draw.blend, Blend::Opaque | Blend::Multiply);
        let material = &mut self.draft.material;
        if shows_clear_pixels && material.keep.is_none() {
            material.keep = Some(format!("{color}.a"));
        }
        if draw.blend == Blend::Multiply && material_type != DISTORTING {
            color = format!("vec({color}.rgb, 1)");
        }
        material.color = (color != PLAIN_COLOR).then_some(color);
    }

    /// Samples a layer that is switched on and has a texture, and returns the name of its texel.
    fn layer(&mut self, name: &str, group: Option<&Element>, shift: &str) -> Option<String> {
        let group = group?;
        let path = &group.get("Texture").text;
        enabled(group, !path.is_empty())?;
        let picture = self.context.picture(path);
        self.draft.add_texture(name, &picture, sampler(group, SAMPLER_KEYS, path));
        let mapping = self.project.texture_mapping(group, picture.size);
        let uv = layer_uv(&mut self.draft, name, mapping, &mut self.context.notes);
        Some(self.draft.define(name, format!("sample({name}, {uv}{shift})")))
    }

    /// Returns what a layer that distorts adds to the coordinates of others, which is nothing if there is none.
    fn uv_shift(&mut self, name: &str, group: Option<&Element>) -> String {
        let intensity = bounded(group.map_or(0.0, |group| group.number("UVDistortionIntensity", 0.01)));
        let Some(texel) = self.layer(name, group, "") else { return String::new() };
        // Green points up, and V down.
        let shift = format!("({texel}.rg * 2 - 1) * {}", numbers(&[intensity, -intensity]));
        format!(" + {}", self.draft.define(&format!("{name}_shift"), shift))
    }

    /// The node's own texture times its colour.
    fn textured(&mut self, shift: &str, distorts: bool) -> String {
        let renderer = self.node.get("RendererCommonValues");
        let blends_cells = renderer.choice("UV", 0) == FLIPBOOK
            && renderer.choice("UVAnimation/FlipbookInterpolationType", 0) == BLENDED_CELLS;
        if shift.is_empty() && !distorts {
            self.draft.material.blend_cells = blends_cells;
            return PLAIN_COLOR.into();
        }
        let at = |uv: &str| format!("sample(own, {uv}{shift})");
        let texel = if blends_cells { format!("mix({}, {}, cell_blend)", at("uv"), at("next_uv")) } else { at("uv") };
        // A distortion's red and green are a direction, which the colour scales later on.
        self.draft.define("textured", format!("{texel} * {}", if distorts { "vec(1, 1, 1, color.a)" } else { "color" }))
    }

    fn masked(&mut self, name: &str, color: &str, group: Option<&Element>, shift: &str) -> String {
        let Some(mask) = self.layer(name, group, shift) else { return color.into() };
        self.draft.define(&format!("{name}ed"), format!("{color} * vec(1, 1, 1, {mask}.r * {mask}.a)"))
    }

    fn blended(&mut self, color: &str) -> String {
        let Some(layers) = self.feature("BlendTextureParams") else { return color.into() };
        let part =
            |name: &str| enabled(layers.get(&format!("{name}Param")), layers.flag(&format!("Enable{name}"), false));
        let group = layers.get("BlendTextureParam");
        let shift = self.uv_shift("layer_bend", part("BlendUVDistortionTexture"));
        let Some(layer) = self.layer("layer", Some(group), &shift) else { return color.into() };
        let layer = self.masked("layer_mask", &layer, part("BlendAlphaTexture"), &shift);
        let rgb = match group.choice("BlendType", COVER) {
            COVER => format!("mix({color}.rgb, {layer}.rgb, {layer}.a)"),
            ADD => format!("{color}.rgb + {layer}.rgb * {layer}.a"),
            SUBTRACT => format!("{color}.rgb - {layer}.rgb * {layer}.a"),
            _ => format!("{color}.rgb * {layer}.rgb * {layer}.a"),
        };
        self.draft.define("layered", format!("vec({rgb}, {color}.a)"))
    }

    fn mapped_normal(&mut self, shift: &str) -> String {
        let renderer = self.node.get("RendererCommonValues");
        let path = &renderer.get("NormalTexture").text;
        let normal_sampler = sampler(renderer, ["Filter2", "Wrap2"], path);
        if path.is_empty() {
            return "normal".into();
        }
        self.draft.add_texture("normals", &self.context.picture(path), normal_sampler);
        let bump = self.draft.define("bump", format!("sample(normals, uv{shift}).rgb * 2 - 1"));
        self.draft.define("bumped", format!("normalize(tangent * {bump}.x + bitangent * {bump}.y + normal * {bump}.z)"))
    }

    fn distorting(&mut self, texel: &str) -> String {
        let intensity = self.node.number("RendererCommonValues/DistortionIntensity", 1.0);
        self.draft.distortion = Some(intensity);
        let metres = bounded(intensity * self.project.length.factor);
        let shift = self.draft.define("shift", format!("({texel}.rg * 2 - 1) * color.rg * {metres}"));
        self.draft.define("distorted", format!("vec(behind(tangent * {shift}.x + bitangent * {shift}.y), {texel}.a)"))
    }

    fn with_falloff(&mut self, color: &str, normal: &str) -> String {
        let Some(group) = self.feature("FalloffParam") else { return color.into() };
        let facing = numbers(&color_of(group.get("BeginColor"), [0.0, 0.0, 0.0, 255.0]));
        let at_rim = numbers(&color_of(group.get("EndColor"), [255.0; 4]));
        let share = format!("pow(saturate(-dot(eye_forward, {normal})), {})", bounded(group.number("Pow", 1.0)));
        let falloff = self.draft.define("falloff", format!("mix({at_rim}, {facing}, {share})"));
        let sign = match group.choice("ColorBlendType", FALLOFF_ADD) {
            FALLOFF_ADD => '+',
            FALLOFF_SUBTRACT => '-',
            _ => '*',
        };
        self.draft.define("fallen_off", format!("vec({color}.rgb {sign} {falloff}.rgb, {color}.a * {falloff}.a)"))
    }

    fn emitting(&mut self, color: &str) -> String {
        let scaling = bounded(self.node.number("RendererCommonValues/EmissiveScaling", 1.0));
        if scaling == 1.0 {
            return color.into();
        }
        self.draft.material.glows |= scaling > 1.0;
        self.draft.define("emitted", format!("{color} * {}", numbers(&[scaling, scaling, scaling, 1.0])))
    }

    fn cut_off(&mut self, color: &str) -> String {
        let Some(group) = self.feature("AlphaCutoffParam") else { return color.into() };
        let threshold = self.threshold(group);
        let threshold = self.draft.follow(threshold, 0.0, &mut self.context.notes);
        let margin = self.draft.define("margin", format!("{color}.a - max({threshold}, 0)"));
        self.draft.material.keep = Some(margin.clone());

        let edge = group.get("EdgeParam");
        let width = bounded(edge.number("EdgeThreshold", 0.0));
        let scaling = bounded(edge.number("EdgeColorScaling", 1.0));
        let [edge_color @ .., _] = color_of(edge.get("EdgeColor"), [255.0; 4]).map(|channel| channel * scaling);
        if width <= 0.0 || self.draft.distortion.is_some() {
            return color.into();
        }
        self.draft.material.glows |= scaling > 1.0;
        let rgb = format!("mix({color}.rgb, {}, step({margin}, {width}))", numbers(&edge_color));
        self.draft.define("edged", format!("vec({rgb}, {color}.a)"))
    }

    /// Converts the alpha below which nothing is drawn.
    fn threshold(&self, group: &Element) -> Channel {
        let quantity = Quantity::new(SCALAR, PLAIN, 0.0);
        let four_points = group.get("FourPointInterpolation");
        four_points.mark_all_read();
        match group.choice("Type", FIXED) {
            FOUR_POINTS => {
                let mean = |key: &str| midpoint(range(four_points.get(key), 0.0));
                let life_frames = midpoint(range(self.node.get("CommonValues/Life"), DEFAULT_LIFE_FRAMES)).max(1.0);
                let second_time = (mean("TransitionFrameNum") / life_frames).clamp(0.0, 1.0);
                let third_time = (1.0 - mean("TransitionFrameNum2") / life_frames).clamp(second_time, 1.0);
                let keys = [
                    (0.0, "BeginThreshold"),
                    (second_time, "No2Threshold"),
                    (third_time, "No3Threshold"),
                    (1.0, "EndThreshold"),
                ];
                following(&keys.map(|(time, key)| Point { time, value: mean(key) }), PLAIN)
            }
            EASING => quantity.eased(group.get("Easing"), NO_GROUPS),
            // The editor's curve is in percent.
            FCURVE => Quantity::new(SCALAR, Unit::scaled(0.01), 0.0).keyed(group.get("FCurve"), self.project),
            _ => quantity.steady(group.get("Fixed/Threshold")),
        }
    }
}
