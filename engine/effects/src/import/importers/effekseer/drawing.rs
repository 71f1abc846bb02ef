//! What a node draws: a sprite, a ribbon, a track, a ring or a model.

use emberline_proto::limits;

use super::colors::{OPAQUE, fixed_color};
use super::drawing_kind::{DrawingKind, MODEL, RIBBON, RING, TRACK};
use super::material::Surface;
use super::mesh::{GatheredModel, read_culling};
use super::project::Project;
use super::schedule::Schedule;
use super::values::FRAMES_A_SECOND;
use crate::format::{CellRun, Channel, Draw, Facing, Strip, Tint, Window, Wrap};
use crate::import::builders::bounded;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::mesh::MeshMaterial;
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
const TILED_BY_LENGTH: i32 = 2;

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
    pub(super) fn drawing(&self, node: &Element, schedule: Schedule, context: &mut ImportContext<'_>) -> Drawing {
        let DrawingKind { kind, values } = DrawingKind::read(node);
        let Surface { mut draw, picture, uv_pixels } = self.surface_of(node, schedule, context);
        let mapping = self.texture_mapping(node.get("RendererCommonValues"), uv_pixels);
        draw.grid = mapping.grid;
        draw.repeat = mapping.repeats && kind != MODEL;
        if matches!(kind, RIBBON | TRACK) {
            shape_strip(&mut draw, node, values, &mut context.notes);
        }
        let is_clamped = !mapping.repeats && draw.material.sampler.wrap.is_none();
        if is_clamped && draw.strip_tiled {
            draw.material.sampler.wrap = Some(Wrap::Clamp);
        }
        // A plain mesh can only repeat and scroll its texture.
        let is_scaled = mapping.window.width != Channel::default() || mapping.window.height != Channel::default();
        if kind == MODEL && draw.material.sampler.wrap.is_none() && (is_clamped || is_scaled || mapping.grid.is_some())
        {
            draw.material.sampler.wrap = Some(if is_clamped { Wrap::Clamp } else { Wrap::Repeat });
        }

        // A ribbon's edges and a ring's radii are multiples of the size, so they keep their numbers with a size of 1.
        let mut size = 1.0;
        match kind {
            RIBBON => draw_ribbon(&mut draw, values),
            RING => self.draw_ring(&mut draw, values),
            MODEL => size = self.draw_model(&mut draw, values, &picture, context),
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
    fn draw_model(&self, draw: &mut Draw, model: &Element, picture: &Picture, context: &mut ImportContext<'_>) -> f64 {
        let material = MeshMaterial { texture: Some(&picture.name), culling: read_culling(model) };
        let mesh = self.gather_mesh(model, Some(material), context);
        let mesh = mesh.unwrap_or_else(|| GatheredModel {
            name: STAND_IN_MODEL.into(),
            radius: STAND_IN_RADIUS,
            is_animated: false,
        });
        draw.mesh = Some(mesh.name);
        draw.mesh_rate = if mesh.is_animated { FRAMES_A_SECOND as f32 } else { 0.0 };
        draw.head = match facing(model, FIXED_AXES) {
            Facing::Camera => Facing::Roll,
            other => other,
        };
        mesh.radius
    }
}

/// Smooths a ribbon or a track, and lays its texture along it.
fn shape_strip(draw: &mut Draw, node: &Element, strip: &Element, notes: &mut Notes) {
    draw.strip_pieces = strip.number("SplineDivision", 1.0).clamp(1.0, limits::STRIP_PIECES_MAX.into()) as u32;
    let tiling = node.get("DrawingValues/TextureUVType");
    let kind = tiling.choice("Type", STRETCHED);
    draw.strip_tiled = matches!(kind, TILED | TILED_BY_LENGTH);
    notes.add_if(kind == TILED_BY_LENGTH, "the strip's texture is tiled by its particles, and not by its length");

    let has_ends = ["TileEdgeHead", "TileEdgeTail"].iter().any(|key| tiling.number(key, 0.0) != 0.0);
    let loops_part = tiling.number("TileLoopingArea/X", 0.0) != 0.0 || tiling.number("TileLoopingArea/Y", 1.0) != 1.0;
    notes.add_if(
        draw.strip_tiled && (has_ends || loops_part),
        "the strip's whole texture is tiled, with no ends of its own",
    );
    tiling.mark_all_read();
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
