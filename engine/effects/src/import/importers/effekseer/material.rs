//! A node's texture, blend, lighting and use of depth.

use super::drawing_kind::{DrawingKind, MODEL, TRACK};
use super::project::Project;
use crate::format::{Blend, Draw, Order};
use crate::import::builders::bounded;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The types of material.
const UNLIT: i32 = 0;
const DISTORTING: i32 = 6;
const LIT: i32 = 7;
const GRAPH: i32 = 128;
// The blends.
const OPAQUE: i32 = 0;
const ALPHA: i32 = 1;
const ADD: i32 = 2;
const SUBTRACT: i32 = 3;
const MULTIPLY: i32 = 4;
// The filters of a texture.
const NEAREST: i32 = 0;
const LINEAR: i32 = 1;
// The orders of a node's particles, unless they are sorted by depth.
const OLDEST_FIRST: i32 = 0;
const NEWEST_FIRST: i32 = 1;
const NO_DEPTH_SORT: i32 = 0;

/// Each step of a node's drawing priority sorts it as if it were this much nearer.
const METRES_PER_PRIORITY: f64 = 0.01;
/// A distortion of intensity 1 is taken to shift what is behind it by this many of the file's units.
const UNITS_PER_DISTORTION: f64 = 0.3;

/// What all kinds of drawing share.
pub(super) struct Material {
    /// A `draw` table with the material's keys set. It does not name the texture yet, since a mesh carries its own.
    pub(super) draw: Draw,
    pub(super) picture: Picture,
}

impl Project<'_> {
    pub(super) fn material(&self, node: &Element, context: &mut ImportContext<'_>) -> Material {
        let DrawingKind { kind, values } = DrawingKind::read(node);
        let renderer = node.get("RendererCommonValues");
        let texture_group = if self.has_texture_per_kind && kind != MODEL && kind != TRACK { values } else { renderer };
        let material_type = self.material_type(node);
        let picture = picture(node, texture_group, material_type, context);

        let blend = match texture_group.choice("AlphaBlend", ALPHA) {
            _ if material_type == DISTORTING => Blend::Distort,
            OPAQUE if picture.is_opaque => Blend::Opaque,
            ADD => Blend::Add,
            SUBTRACT => Blend::Minus,
            MULTIPLY => Blend::Multiply,
            _ => Blend::Alpha,
        };
        let mut draw = Draw { blend, unlit: material_type != LIT, ..Draw::default() };
        set_depth_and_order(&mut draw, node, &picture, &mut context.notes);

        let metres = |units: f64| bounded((units * self.length.factor).max(0.0));
        if blend == Blend::Distort {
            draw.distortion = metres(UNITS_PER_DISTORTION * renderer.number("DistortionIntensity", 1.0).abs());
        }
        let softness = node.get("AdvancedRendererCommonValuesValues/SoftParticleParams");
        if softness.flag("Enabled", false) {
            draw.soft = metres(softness.number("Distance", 0.0));
        } else {
            softness.mark_all_read();
        }
        Material { draw, picture }
    }

    fn material_type(&self, node: &Element) -> i32 {
        let DrawingKind { kind, values } = DrawingKind::read(node);
        let renderer = node.get("RendererCommonValues");
        let stated = renderer.choice("Material", UNLIT);
        // Before version 1.5 there were no materials, but flags for distortion and for a model's lighting.
        if stated == UNLIT && self.is_older_than(1.5) {
            if renderer.flag("Distortion", false) {
                return DISTORTING;
            }
            if kind == MODEL && renderer.exists() && values.flag("Lighting", true) {
                return LIT;
            }
        }
        stated
    }
}

/// Gathers a node's texture, which `texture_group` names unless the material is a graph.
fn picture(node: &Element, texture_group: &Element, material_type: i32, context: &mut ImportContext<'_>) -> Picture {
    let renderer = node.get("RendererCommonValues");
    let mut path = &texture_group.get("ColorTexture").text;
    if material_type == GRAPH {
        let graph = renderer.get("MaterialFile");
        context.notes.add(format!("the material {:?} is drawn as a plain texture", graph.get("Path").text));
        path = &graph.get("Texture/KeyValue/Value").text;
        graph.mark_all_read();
    }
    context.notes.add_if(renderer.number("EmissiveScaling", 1.0) != 1.0, "emissive scaling is left out");
    let is_sharp = renderer.choice("Filter", LINEAR) == NEAREST;
    if path.is_empty() {
        let is_graph_on_quad = material_type == GRAPH && DrawingKind::read(node).kind != MODEL;
        return Picture::built_in(if is_graph_on_quad { "glow" } else { "solid" });
    }
    let picture = context.picture(path);
    context.notes.add_if(is_sharp, "the texture is filtered smoothly, and not by its nearest texel");
    picture
}

/// Sets the keys for depth and order, each only if it differs from the default of the table's blend.
fn set_depth_and_order(draw: &mut Draw, node: &Element, picture: &Picture, notes: &mut Notes) {
    let DrawingKind { kind, values } = DrawingKind::read(node);
    let renderer = node.get("RendererCommonValues");
    if !renderer.flag("ZTest", true) {
        draw.depth_test = Some(false);
    }
    // Effekseer leaves clear texels out of the depth buffer, and a quad here would write all of them.
    let wants_depth = renderer.flag("ZWrite", false);
    let writes_depth = wants_depth && (picture.is_opaque || kind == MODEL);
    notes.add_if(wants_depth && !writes_depth, "a texture with clear texels writes no depth");
    let writes_depth_by_default = draw.blend == Blend::Opaque;
    if writes_depth != writes_depth_by_default {
        draw.depth_write = Some(writes_depth);
    }

    let order = match values.choice("RenderingOrder", OLDEST_FIRST) {
        _ if node.choice("DepthValues/ZSort", NO_DEPTH_SORT) != NO_DEPTH_SORT => Order::Depth,
        NEWEST_FIRST => Order::NewestFirst,
        _ => Order::OldestFirst,
    };
    let default_order = if draw.blend == Blend::Alpha { Order::Depth } else { Order::OldestFirst };
    if order != default_order {
        draw.order = Some(order);
    }
    draw.sort_bias = bounded(METRES_PER_PRIORITY * node.number("DepthValues/DrawingPriority", 0.0));
}
