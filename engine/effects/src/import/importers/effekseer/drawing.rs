//! What a node draws: a sprite, a ribbon, a track, a ring or a model.

use super::colors::{OPAQUE, fixed_color};
use super::drawing_kind::{DrawingKind, MODEL, RIBBON, RING, TRACK};
use super::material::Material;
use super::mesh::{Culling, GatheredMesh, MeshMaterial};
use super::project::Project;
use crate::format::{Blend, CellRun, Draw, Facing, Strip, Tint, Window};
use crate::import::builders::bounded;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The ways that a particle faces.
const BILLBOARD: i32 = 0;
const KEEP_Y_AXIS: i32 = 1;
const FIXED_AXES: i32 = 2;
const ROTATED_BILLBOARD: i32 = 3;
const DIRECTIONAL_BILLBOARD: i32 = 4;
// The modes of the positions and the colours of a sprite's corners or a ribbon's edges.
const STANDARD: i32 = 0;
const CUSTOM: i32 = 1;
// The ways that a texture lies along a strip.
const STRETCHED: i32 = 0;
const TILED: i32 = 1;

/// A sprite, a ribbon and a track are one unit wide by default. The format's sizes are half a width.
const HALF_WIDTH: f64 = 0.5;
/// The built-in model that stands in for one that cannot be used.
const STAND_IN_MODEL: &str = "shard";
const STAND_IN_RADIUS: f64 = 0.5;

/// The names of a sprite's corners, clockwise from the top left.
const CORNER_NAMES: [&str; 4] = ["UL", "UR", "LR", "LL"];
/// Where each of those corners is by default.
const SQUARE_CORNERS: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
/// The places of a track's colours, in the order of the format's shades.
const TRACK_COLORS: [&str; 6] = ["Left", "Center", "Right", "LeftMiddle", "CenterMiddle", "RightMiddle"];

/// What a node that is drawn adds to its emitter.
pub(super) struct Drawing {
    pub(super) draw: Draw,
    /// The particle's size, in Effekseer's units.
    pub(super) size: f64,
    pub(super) window: Window,
    pub(super) cells: Option<CellRun>,
}

impl Project<'_> {
    pub(super) fn drawing(&self, node: &Element, context: &mut ImportContext<'_>) -> Drawing {
        let DrawingKind { kind, values } = DrawingKind::read(node);
        let Material { mut draw, picture } = self.material(node, context);
        let mapping = self.texture_mapping(node.get("RendererCommonValues"), picture.size);
        draw.grid = mapping.grid;
        draw.repeat = mapping.repeats;
        if matches!(kind, RIBBON | TRACK) {
            note_strip_losses(node, values, &mut context.notes);
        }

        // A ribbon's edges and a ring's radii are multiples of the size, so they keep their numbers with a size of 1.
        let mut size = 1.0;
        match kind {
            RIBBON => draw_ribbon(&mut draw, values),
            RING => self.draw_ring(&mut draw, values),
            MODEL => size = self.draw_model(&mut draw, values, &picture, mapping.share_at_birth, context),
            TRACK => {
                self.draw_track(&mut draw, node, values);
                size = HALF_WIDTH;
            }
            _ => {
                draw_sprite(&mut draw, values);
                size = HALF_WIDTH;
            }
        }
        // A mesh carries its own texture.
        if kind != MODEL {
            draw.texture = picture.name;
        }
        Drawing { draw, size, window: mapping.window, cells: mapping.cells }
    }

    fn draw_track(&self, draw: &mut Draw, node: &Element, track: &Element) {
        let widths = ["For", "Middle", "Back"].map(|place| {
            // A width has a mode, but fixed is the only one.
            track.get(&format!("TrackSize{place}")).mark_all_read();
            bounded(track.number(&format!("TrackSize{place}_Fixed"), 1.0))
        });
        draw.strip = Some(Strip::Widths(widths));
        draw.shades = shades(TRACK_COLORS.map(|place| self.track_color(node, place)));
    }

    fn draw_ring(&self, draw: &mut Draw, ring: &Element) {
        draw.head = facing(ring, FIXED_AXES);
        draw.ring = Some(Box::new(self.ring(ring)));
        // By default a ring fades to nothing at both its rims.
        draw.shades = shades([
            self.color(ring, "OuterColor", 0.0),
            self.color(ring, "CenterColor", OPAQUE),
            self.color(ring, "InnerColor", 0.0),
        ]);
    }

    /// Makes `draw` show a node's model, and returns the model's radius.
    fn draw_model(
        &self,
        draw: &mut Draw,
        model: &Element,
        picture: &Picture,
        texture_share: [f64; 2],
        context: &mut ImportContext<'_>,
    ) -> f64 {
        // The format cannot distort with a mesh, so such a model is made invisible.
        let distorts = draw.blend == Blend::Distort;
        if distorts {
            context.notes.add("a model that distorts is not drawn");
            draw.blend = Blend::Add;
        }
        let material = MeshMaterial { picture, texture_share, culling: Culling::read(model), is_invisible: distorts };
        let mesh = self.gather_mesh(model, Some(material), context);
        let mesh = mesh.unwrap_or_else(|| GatheredMesh { name: STAND_IN_MODEL.into(), radius: STAND_IN_RADIUS });
        draw.mesh = Some(mesh.name);
        draw.head = match facing(model, FIXED_AXES) {
            Facing::Camera => Facing::Roll,
            other => other,
        };
        mesh.radius
    }
}

fn note_strip_losses(node: &Element, strip: &Element, notes: &mut Notes) {
    notes.add_if(strip.number("SplineDivision", 1.0) > 1.0, "the strip is not smoothed");
    let is_tiled = node.choice("DrawingValues/TextureUVType/Type", STRETCHED) == TILED;
    notes.add_if(is_tiled, "the strip's texture is stretched, and not tiled");
}

fn draw_sprite(draw: &mut Draw, sprite: &Element) {
    draw.head = facing(sprite, BILLBOARD);
    draw.corners = corners(sprite);
    draw.shades = vertex_colors(sprite, CORNER_NAMES);
}

fn draw_ribbon(draw: &mut Draw, ribbon: &Element) {
    draw.head = if ribbon.flag("ViewpointDependent", false) { Facing::Axis } else { Facing::Camera };
    let mut edges = [-HALF_WIDTH, HALF_WIDTH];
    if ribbon.choice("Position", STANDARD) == CUSTOM {
        edges = [ribbon.number("Position_Fixed_L", -HALF_WIDTH), ribbon.number("Position_Fixed_R", HALF_WIDTH)];
    }
    draw.strip = Some(Strip::Edges(edges.map(bounded)));
    draw.shades = vertex_colors(ribbon, ["L", "R"]);
}

fn facing(values: &Element, default: i32) -> Facing {
    match values.choice("Billboard", default) {
        KEEP_Y_AXIS => Facing::Axis,
        FIXED_AXES => Facing::Fixed,
        ROTATED_BILLBOARD => Facing::Roll,
        DIRECTIONAL_BILLBOARD => Facing::Travel,
        _ => Facing::Camera,
    }
}

/// Returns these tints as shades, or no shades at all if every one is white.
fn shades<const N: usize>(tints: [Tint; N]) -> Vec<Tint> {
    if tints.iter().all(|tint| *tint == Tint::default()) { Vec::new() } else { tints.into() }
}

/// Returns the colours of a sprite's corners, or of a ribbon's edges.
fn vertex_colors<const N: usize>(values: &Element, names: [&str; N]) -> Vec<Tint> {
    if values.choice("Color", STANDARD) != CUSTOM {
        return Vec::new();
    }
    shades(names.map(|name| fixed_color(values.get(&format!("Color_Fixed_{name}")), OPAQUE)))
}

/// Returns a sprite's corners in multiples of its size, or `None` for the plain square.
fn corners(sprite: &Element) -> Option<[[f32; 2]; 4]> {
    if sprite.choice("Position", STANDARD) != CUSTOM {
        return None;
    }
    let mut corners = SQUARE_CORNERS;
    for (name, [x, y]) in CORNER_NAMES.iter().zip(&mut corners) {
        let stated = sprite.get(&format!("Position_Fixed_{name}"));
        *x = stated.number("X", *x);
        *y = stated.number("Y", *y);
    }
    if corners == SQUARE_CORNERS {
        return None;
    }
    Some(corners.map(|corner| corner.map(|coordinate| bounded(coordinate / HALF_WIDTH))))
}
