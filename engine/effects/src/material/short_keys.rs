//! Spells a material's short keys as formulas.

use std::collections::BTreeMap;

use super::Drawable;
use super::spelling::{numbers, ramp};
use crate::format::{Blend, Color, ColorRamp, Curve, Dissolve, Layer, LayerBlend, Material, MaterialTexture, Rim};

/// The name by which formulas sample a drawable's own texture.
pub(super) const OWN_TEXTURE: &str = "own";

/// The shares of red, green and blue in how bright a colour looks, from Rec. 601.
const LUMA: &str = "vec(0.299, 0.587, 0.114)";
/// A particle's one random number gives its place across a texture and, times this, down it.
const SHUFFLE: &str = "vec(random, random * 7.3)";
/// The least softness of a dissolve, which it is divided by.
const SOFTNESS_MIN: f32 = 1e-4;

/// A material as formulas alone.
#[derive(Default)]
pub(super) struct Spelt {
    /// The formula of `base`, and of the names that it needs.
    pub(super) definitions: BTreeMap<String, String>,
    /// The textures that the short keys and the file's own formulas sample.
    pub(super) textures: BTreeMap<String, MaterialTexture>,
    pub(super) keep: Option<String>,
    pub(super) offset: Option<String>,
    /// Whether the colour may pass white.
    pub(super) glows: bool,
}

/// How a further texture lies on a drawable.
struct Placing<'a> {
    texture: &'a str,
    tiles: [f32; 2],
    scroll: [f32; 2],
    shuffle: bool,
}

pub(super) fn spell(material: &Material, drawable: Drawable) -> Spelt {
    let mut spelt = Spelt {
        textures: material.textures.clone(),
        keep: material.keep.clone(),
        offset: material.offset.clone(),
        glows: material.glows,
        ..Spelt::default()
    };
    let mut texel = spelt.own_texel(material, drawable);
    if let Some(layer) = &material.layer {
        texel = spelt.layered(&texel, layer);
    }
    if let Some(color_ramp) = &material.ramp {
        texel = spelt.ramped(&texel, color_ramp);
    }

    // The distort blend reads red and green as a direction, which no colour or light may change.
    let mut surface = if drawable.blend == Blend::Distort {
        spelt.define("_tinted", format!("{texel} * vec(1, 1, 1, color.a)"))
    } else {
        spelt.lit(&texel, &material.emissive)
    };
    if let Some(rim) = &material.rim {
        surface = spelt.rimmed(&surface, rim);
    }
    if let Some(dissolve) = &material.dissolve {
        surface = spelt.dissolved(&surface, dissolve);
    }
    let base = match drawable.blend {
        Blend::Distort => distorted(&surface, drawable.distortion),
        // A picture cuts a colour off at white before it blends it, which would turn strong but faint light grey.
        Blend::Add if spelt.glows && material.color.is_none() => {
            format!("vec({surface}.rgb * saturate({surface}.a), 1)")
        }
        _ => surface,
    };
    spelt.define("base", base);

    if material.depth_offset != 0.0 {
        let own_offset = spelt.offset.map_or(String::new(), |formula| format!(" + ({formula})"));
        spelt.offset = Some(format!("to_eye * {}{own_offset}", material.depth_offset));
    }
    spelt
}

/// Spells what the plain distort blend does, as `docs/protocol.md` gives it.
fn distorted(surface: &str, metres: f32) -> String {
    let along = |axis: &str, channel: &str| format!("{axis} * ({surface}.{channel} * 2 - 256 / 255)");
    let shift = format!("({} + {}) * {metres} * {surface}.a", along("eye_right", "r"), along("eye_up", "g"));
    format!("vec(behind({shift}), {surface}.a * 4)")
}

impl Spelt {
    /// Gives a formula a name, and returns the name.
    fn define(&mut self, name: &str, formula: String) -> String {
        self.definitions.insert(name.into(), formula);
        name.into()
    }

    /// Samples a further texture, and returns the name of the texel.
    fn sample(&mut self, name: &str, placing: &Placing<'_>) -> String {
        self.textures
            .insert(name.into(), MaterialTexture { file: placing.texture.into(), ..MaterialTexture::default() });
        let mut place = format!("local_uv * {}", numbers(&placing.tiles));
        if placing.scroll != [0.0; 2] {
            place += &format!(" + {} * age", numbers(&placing.scroll));
        }
        if placing.shuffle {
            place += &format!(" + {SHUFFLE}");
        }
        self.define(name, format!("sample({name}, {place})"))
    }

    /// Spells a colour times a strength, and notes whether that passes white.
    fn emitted(&mut self, color: Color, strength: f32) -> String {
        self.glows |= strength > 1.0;
        numbers(&color.0.map(|channel| channel * strength))
    }

    fn own_texel(&mut self, material: &Material, drawable: Drawable) -> String {
        let mut shift = String::new();
        if material.scroll != [0.0; 2] {
            shift += &format!(" + {} * age", numbers(&material.scroll));
        }
        if let Some(warp) = &material.warp {
            let placing =
                Placing { texture: &warp.texture, tiles: warp.tiles, scroll: warp.scroll, shuffle: warp.shuffle };
            let in_own_texture = drawable.grid.map(|cells| warp.strength / cells as f32);
            shift += &format!(" + ({}.rg * 2 - 1) * {}", self.sample("_warp", &placing), numbers(&in_own_texture));
        }
        let at = |uv: &str| format!("sample({OWN_TEXTURE}, {uv}{shift})");
        let texel =
            if material.blend_cells { format!("mix({}, {}, cell_blend)", at("uv"), at("next_uv")) } else { at("uv") };
        self.define("_texel", texel)
    }

    fn layered(&mut self, below: &str, layer: &Layer) -> String {
        let placing =
            Placing { texture: &layer.texture, tiles: layer.tiles, scroll: layer.scroll, shuffle: layer.shuffle };
        let above = self.sample("_layer", &placing);
        let formula = match layer.blend {
            LayerBlend::Multiply => format!("{below} * {above}"),
            LayerBlend::Add => format!("vec({below}.rgb + {above}.rgb * {above}.a, {below}.a)"),
            LayerBlend::Alpha => format!("vec(mix({below}.rgb, {above}.rgb, {above}.a), {below}.a)"),
            LayerBlend::Mask => format!("vec({below}.rgb, {below}.a * {above}.r * {above}.a)"),
        };
        self.define("_layered", formula)
    }

    fn ramped(&mut self, texel: &str, color_ramp: &ColorRamp) -> String {
        let luma = format!("dot({texel}.rgb, {LUMA})");
        let brightness = if color_ramp.ignore_alpha { luma } else { format!("{luma} * {texel}.a") };
        let color = ramp(&color_ramp.colors, &brightness, |color| color.0);
        self.define("_ramped", format!("vec({color}, {texel}.a)"))
    }

    fn lit(&mut self, texel: &str, emissive: &Curve) -> String {
        let [_, strongest] = emissive.bounds();
        self.glows |= strongest > 1.0;
        let mut light = "light".to_owned();
        if *emissive != Curve::constant(1.0) {
            light += &format!(" * {}", ramp(emissive, "life", |&strength| [strength]));
        }
        self.define("_lit", format!("{texel} * color * vec({light}, 1)"))
    }

    fn rimmed(&mut self, surface: &str, rim: &Rim) -> String {
        let share = self.define("_rim", format!("pow(1 - abs(dot(normal, to_eye)), {})", rim.power));
        let mut color = format!("{surface}.rgb");
        if let Some(rim_color) = rim.color {
            color += &format!(" + {} * {share}", self.emitted(rim_color, rim.emissive));
        }
        let [facing, at_rim] = rim.alpha;
        self.define("_rimmed", format!("vec({color}, {surface}.a * mix({facing}, {at_rim}, {share}))"))
    }

    fn dissolved(&mut self, surface: &str, dissolve: &Dissolve) -> String {
        let Dissolve { texture, tiles, scroll, shuffle, .. } = dissolve;
        let pattern = self.sample("_dissolve", &Placing { texture, tiles: *tiles, scroll: *scroll, shuffle: *shuffle });
        let softness = dissolve.softness.max(SOFTNESS_MIN);
        let band = softness + if dissolve.edge_color.is_some() { dissolve.edge_width } else { 0.0 };
        let amount = ramp(&dissolve.amount, "life", |&amount| [amount]);
        // The cut starts a whole band below black, so that at an amount of 0 nothing is gone and no edge shows.
        let margin = self.define("_margin", format!("{pattern}.r - mix({}, 1, {amount})", -band));

        let mut color = format!("{surface}.rgb");
        if let Some(edge_color) = dissolve.edge_color {
            let edge = self.emitted(edge_color, dissolve.edge_emissive);
            color = format!("mix({edge}, {color}, smoothstep({softness}, {band}, {margin}))");
        }
        // A blend that ignores alpha, or that writes depth, needs the pixel to be left out altogether.
        self.keep = Some(self.keep.take().map_or(margin.clone(), |own| format!("min({margin}, {own})")));
        self.define("_dissolved", format!("vec({color}, {surface}.a * saturate({margin} / {softness}))"))
    }
}
