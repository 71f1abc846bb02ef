//! A node's textures, blend, lighting and use of depth.
//!
//! # How it works
//! Most nodes are a texture times a colour, and become a plain `draw` table. Any other becomes formulas that do what
//! Effekseer's shaders do: `standard` for its own materials with their advanced layers, and `graph` for an `.efkmat` file.
//! Each is written into a [`Draft`], which is checked, so that a material that cannot be drawn loses only itself.

mod custom_data;
mod draft;
mod graph;
mod layer_uv;
mod standard;

use self::draft::Draft;
use super::drawing_kind::{DrawingKind, MODEL, TRACK};
use super::project::Project;
use super::schedule::Schedule;
use crate::format::{Blend, Draw, Material, Order};
use crate::import::builders::bounded;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::notes::Notes;
use crate::import::syntax::Element;
use crate::material::{self, Drawable};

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

// The orders of a node's particles, unless they are sorted by depth.
const OLDEST_FIRST: i32 = 0;
const NEWEST_FIRST: i32 = 1;
const NO_DEPTH_SORT: i32 = 0;

/// Each step of a node's drawing priority sorts it as if it were this much nearer.
const METRES_PER_PRIORITY: f64 = 0.01;

/// What all kinds of drawing share.
pub(super) struct Surface {
    /// A `draw` table with the material's keys set. It does not name the texture yet, since a mesh carries its own.
    pub(super) draw: Draw,
    /// The node's own texture, which a renderer that leaves formulas out draws by itself.
    pub(super) picture: Picture,
    /// The size of the texture whose pixels the node's UV is given in.
    pub(super) uv_pixels: [f64; 2],
}

impl Project<'_> {
    pub(super) fn surface_of(&self, node: &Element, schedule: Schedule, context: &mut ImportContext<'_>) -> Surface {
        let DrawingKind { kind, values } = DrawingKind::read(node);
        let renderer = node.get("RendererCommonValues");
        let texture_group = if self.has_texture_per_kind && kind != MODEL && kind != TRACK { values } else { renderer };
        let blend = match texture_group.choice("AlphaBlend", ALPHA) {
            OPAQUE => Blend::Opaque,
            ADD => Blend::Add,
            SUBTRACT => Blend::Minus,
            MULTIPLY => Blend::Multiply,
            _ => Blend::Alpha,
        };
        // Formulas light what is lit, as Effekseer does.
        let mut draw = Draw { blend, unlit: true, ..Draw::default() };
        set_depth_and_order(&mut draw, node);

        let mut draft = match self.material_type(node) {
            GRAPH => self.graph_material(node, schedule, context),
            material_type => self.standard_material(node, texture_group, material_type, &draw, context),
        };
        self.offset_by_depth(&mut draft.material, node.get("DepthValues"), &mut context.notes);
        self.soften(&mut draw, node, &mut context.notes);
        let Draft { material, picture, uv_pixels, distortion } = draft;
        if let Some(units) = distortion {
            // The blend replaces the node's own, and the defaults of depth and order go with it.
            draw.blend = Blend::Distort;
            draw.distortion = bounded((units * self.length.factor).abs());
            draw.distort_in_order = true;
            set_depth_and_order(&mut draw, node);
        }
        draw.material = Box::new(checked(material, &draw, &mut context.notes));
        Surface { draw, picture, uv_pixels }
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

    fn offset_by_depth(&self, material: &mut Material, depth: &Element, notes: &mut Notes) {
        let metres = bounded(depth.number("DepthOffset", 0.0) * self.length.factor);
        let keeps_size = depth.flag("IsScaleChangedDependingOnDepthOffset", false);
        let follows_scale = depth.flag("IsDepthOffsetChangedDependingOnParticleScale", false);
        notes.add_if(metres != 0.0 && follows_scale, "the depth offset does not follow the particle's scale");
        notes.add_if(depth.number("SuppressionOfScalingByDepth", 1.0) != 1.0, "scaling by depth is left out");
        if keeps_size {
            material.depth_offset = metres;
        } else if metres != 0.0 {
            let own_offset = material.offset.take().map_or(String::new(), |formula| format!(" + {formula}"));
            material.offset = Some(format!("eye_forward * {}{own_offset}", -metres));
        }
    }

    fn soften(&self, draw: &mut Draw, node: &Element, notes: &mut Notes) {
        let softness = node.get("AdvancedRendererCommonValuesValues/SoftParticleParams");
        if softness.flag("Enabled", false) {
            draw.soft = bounded((softness.number("Distance", 0.0) * self.length.factor).max(0.0));
            notes.add_if(softness.number("DistanceNear", 0.0) != 0.0, "the fade near the camera is left out");
        }
        softness.mark_all_read();
    }
}

/// Returns a material if viewers would accept its graph, and otherwise the plain one, with a note.
fn checked(material: Material, draw: &Draw, notes: &mut Notes) -> Material {
    let any_hash = |_: &str| emberline_proto::AssetHash::of_texture(&[]);
    match material::graph(&material, Drawable::of_particles(draw, [1, 1]), any_hash) {
        Ok(_) => material,
        Err(fault) => {
            notes.add(format!("the material is drawn as a plain texture: {}", fault.cause));
            Material::default()
        }
    }
}

/// Sets the keys for depth and order, each only if it differs from the default of the table's blend.
fn set_depth_and_order(draw: &mut Draw, node: &Element) {
    let values = DrawingKind::read(node).values;
    let renderer = node.get("RendererCommonValues");
    draw.depth_test = (!renderer.flag("ZTest", true)).then_some(false);
    let writes_depth = renderer.flag("ZWrite", false);
    draw.depth_write = (writes_depth != (draw.blend == Blend::Opaque)).then_some(writes_depth);

    let order = match values.choice("RenderingOrder", OLDEST_FIRST) {
        _ if node.choice("DepthValues/ZSort", NO_DEPTH_SORT) != NO_DEPTH_SORT => Order::Depth,
        NEWEST_FIRST => Order::NewestFirst,
        _ => Order::OldestFirst,
    };
    let default_order = if draw.blend == Blend::Alpha { Order::Depth } else { Order::OldestFirst };
    draw.order = (order != default_order).then_some(order);
    draw.sort_bias = bounded(METRES_PER_PRIORITY * node.number("DepthValues/DrawingPriority", 0.0));
}
