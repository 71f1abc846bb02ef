//! How a node's particles look.

use super::super::Work;
use super::super::channels::{channel, steady};
use super::super::element::Element;
use super::super::files::Picture;
use super::super::unit::{PLAIN, Unit, rounded};
use super::Project;
use super::colors::{self, OPAQUE};
use super::meshes::Skin;
use super::values::{FRAME, FRAMES_A_SECOND, FRAMES_MAX, Quantity, beyond, countable, range};
use crate::format::{Blend, CellRun, Channel, Draw, Facing, Order, Strip, Terms, Tint, Window};

// The kinds of drawing.
pub(super) const SPRITE: i32 = 2;
pub(super) const RIBBON: i32 = 3;
pub(super) const RING: i32 = 4;
pub(super) const MODEL: i32 = 5;
pub(super) const TRACK: i32 = 6;

// The kinds of material.
const DISTORTING: i32 = 6;
const LIT: i32 = 7;
const GRAPH: i32 = 128;

/// A sprite's corners, clockwise from the top left, and where each is by default.
const CORNERS: [(&str, [f64; 2]); 4] =
    [("UL", [-0.5, 0.5]), ("UR", [0.5, 0.5]), ("LR", [0.5, -0.5]), ("LL", [-0.5, -0.5])];
const TRACK_COLORS: [&str; 6] = ["Left", "Center", "Right", "LeftMiddle", "CenterMiddle", "RightMiddle"];

/// What a node that is drawn adds to its emitter.
pub(super) struct Drawing {
    pub(super) draw: Draw,
    /// The particle's size, in Effekseer's units.
    pub(super) size: f64,
    pub(super) window: Window,
    pub(super) cells: Option<CellRun>,
}

/// The node's kind of drawing, and the values that only that kind has.
pub(super) fn own_values(node: &Element) -> (i32, &Element) {
    let values = node.at("DrawingValues");
    let kind = values.choice("Type", SPRITE);
    let own = match kind {
        RIBBON => values.at("Ribbon").or(values.at("Stripe")),
        RING => values.at("Ring"),
        MODEL => values.at("Model"),
        TRACK => values.at("Track"),
        _ => values.at("Sprite"),
    };
    (kind, own)
}

fn length(value: f64) -> f32 {
    rounded(value.clamp(-1000.0, 1000.0))
}

fn facing(own: &Element, default: i32) -> Facing {
    match own.choice("Billboard", default) {
        1 => Facing::Axis,
        2 => Facing::Fixed,
        3 => Facing::Roll,
        4 => Facing::Travel,
        _ => Facing::Camera,
    }
}

/// No shades at all if every one is white.
fn shades(tints: &[Tint]) -> Vec<Tint> {
    if tints.iter().all(|tint| *tint == Tint::default()) { Vec::new() } else { tints.to_vec() }
}

/// The colours of a sprite's corners, or of a ribbon's edges.
fn vertex_colors<const N: usize>(own: &Element, names: [&str; N]) -> Vec<Tint> {
    if own.choice("Color", 0) != 1 {
        return Vec::new();
    }
    shades(&names.map(|name| colors::fixed(own.at(&format!("Color_Fixed_{name}")), OPAQUE)))
}

/// In multiples of the sprite's size, which is half its width. `None` for the plain square.
fn corners(sprite: &Element) -> Option<[[f32; 2]; 4]> {
    if sprite.choice("Position", 0) != 1 {
        return None;
    }
    let given = CORNERS.map(|(name, [x, y])| {
        let corner = sprite.at(&format!("Position_Fixed_{name}"));
        [corner.number("X", x), corner.number("Y", y)]
    });
    let is_square = given == CORNERS.map(|(_, corner)| corner);
    (!is_square).then(|| given.map(|corner| corner.map(|axis| length(2.0 * axis))))
}

fn ribbon_edges(ribbon: &Element) -> [f32; 2] {
    if ribbon.choice("Position", 0) != 1 {
        return [-0.5, 0.5];
    }
    [ribbon.number("Position_Fixed_L", -0.5), ribbon.number("Position_Fixed_R", 0.5)].map(length)
}

fn cell_run(animation: &Element) -> CellRun {
    let frames = countable(animation.at("FrameLength"), 1.0);
    CellRun {
        start: PLAIN.range(range(animation.at("StartSheet"), 0.0).map(|cell| cell.clamp(0.0, 65_535.0))),
        seconds: if frames < FRAMES_MAX { FRAME.one(frames.max(1.0)) } else { 0.0 },
        after: beyond(animation.choice("LoopType", 0)),
    }
}

/// The part of the texture that shows along one axis, in multiples of its width or height.
struct Span {
    offset: Channel,
    extent: Channel,
    /// The extent of one cell at birth.
    cell: f64,
    leaves_texture: bool,
}

impl Project<'_> {
    pub(super) fn drawing(&self, node: &Element, work: &mut Work<'_>) -> Drawing {
        let (kind, own) = own_values(node);
        let (draw, picture) = self.material(node, work);
        let mut drawing = Drawing { draw, size: 1.0, window: Window::default(), cells: None };
        let cell = self.map_texture(node.at("RendererCommonValues"), &picture, &mut drawing);
        if matches!(kind, RIBBON | TRACK) {
            work.note_if(own.number("SplineDivision", 1.0) > 1.0, "the strip is not smoothed");
            let is_tiled = node.choice("DrawingValues/TextureUVType/Type", 0) == 1;
            work.note_if(is_tiled, "the strip's texture is stretched, and not tiled");
        }
        let draw = &mut drawing.draw;
        match kind {
            RIBBON => {
                draw.head = if own.flag("ViewpointDependent", false) { Facing::Axis } else { Facing::Camera };
                draw.strip = Some(Strip::Edges(ribbon_edges(own)));
                draw.shades = vertex_colors(own, ["L", "R"]);
            }
            TRACK => {
                let width = |place| {
                    // A width has a mode, but fixed is the only one.
                    own.at(&format!("TrackSize{place}")).pass_over();
                    length(own.number(&format!("TrackSize{place}_Fixed"), 1.0))
                };
                draw.strip = Some(Strip::Widths(["For", "Middle", "Back"].map(width)));
                draw.shades = shades(&TRACK_COLORS.map(|place| self.track_color(node, place)));
                drawing.size = 0.5;
            }
            RING => {
                draw.head = facing(own, 2);
                draw.ring = Some(Box::new(self.ring(own)));
                let circles = [("OuterColor", 0.0), ("CenterColor", OPAQUE), ("InnerColor", 0.0)];
                draw.shades = shades(&circles.map(|(name, default_alpha)| self.paint(own, name, default_alpha)));
            }
            MODEL => drawing.size = self.model(own, &picture, cell, draw, work),
            _ => {
                draw.head = facing(own, 0);
                draw.corners = corners(own);
                draw.shades = vertex_colors(own, CORNERS.map(|(name, _)| name));
                drawing.size = 0.5;
            }
        }
        // A mesh carries its own texture.
        if kind != MODEL {
            drawing.draw.texture = picture.name;
        }
        drawing
    }

    /// Makes `draw` show the model, and returns its radius.
    fn model(&self, own: &Element, picture: &Picture, cell: [f64; 2], draw: &mut Draw, work: &mut Work<'_>) -> f64 {
        let distorts = draw.blend == Blend::Distort;
        if distorts {
            work.note("a model that distorts is not drawn");
            draw.blend = Blend::Add;
        }
        let skin = Skin { picture, cell, culling: own.choice("Culling", 0), is_clear: distorts };
        let (mesh, radius) = self.mesh(own, Some(skin), work).unwrap_or(("shard".into(), 0.5));
        draw.mesh = Some(mesh);
        draw.head = match facing(own, 2) {
            Facing::Camera => Facing::Roll,
            other => other,
        };
        radius
    }

    fn material_kind(&self, node: &Element) -> i32 {
        let (kind, own) = own_values(node);
        let common = node.at("RendererCommonValues");
        match common.choice("Material", 0) {
            0 if self.tool < 1.5 && common.flag("Distortion", false) => DISTORTING,
            0 if self.tool < 1.5 && kind == MODEL && common.exists() && own.flag("Lighting", true) => LIT,
            given => given,
        }
    }

    fn material(&self, node: &Element, work: &mut Work<'_>) -> (Draw, Picture) {
        let (kind, own) = own_values(node);
        let common = node.at("RendererCommonValues");
        let holder = if self.is_ancient && kind != MODEL && kind != TRACK { own } else { common };
        let material = self.material_kind(node);
        let mut path = &holder.at("ColorTexture").text;
        if material == GRAPH {
            work.note(format!("the material {:?} is drawn as a plain texture", common.at("MaterialFile/Path").text));
            path = &common.at("MaterialFile/Texture/KeyValue/Value").text;
            common.at("MaterialFile").pass_over();
        }
        work.note_if(common.number("EmissiveScaling", 1.0) != 1.0, "emissive scaling is left out");
        let stand_in = if material == GRAPH && kind != MODEL { "glow" } else { "solid" };
        let picture = if path.is_empty() { Picture::stand_in(stand_in) } else { work.picture(path) };
        let is_sharp = common.choice("Filter", 1) == 0;
        work.note_if(is_sharp && !path.is_empty(), "the texture is filtered smoothly, and not by its nearest texel");

        let blend = match holder.choice("AlphaBlend", 1) {
            _ if material == DISTORTING => Blend::Distort,
            0 if picture.is_opaque => Blend::Opaque,
            2 => Blend::Add,
            3 => Blend::Minus,
            4 => Blend::Multiply,
            _ => Blend::Alpha,
        };
        // Effekseer leaves clear texels out of the depth buffer, and a quad here would write all of them.
        let wants_depth = common.flag("ZWrite", false);
        let writes_depth = wants_depth && (picture.is_opaque || kind == MODEL);
        work.note_if(wants_depth && !writes_depth, "a texture with clear texels writes no depth");
        let order = match own.choice("RenderingOrder", 0) {
            _ if node.choice("DepthValues/ZSort", 0) != 0 => Order::Depth,
            1 => Order::NewestFirst,
            _ => Order::OldestFirst,
        };
        let usual_order = if blend == Blend::Alpha { Order::Depth } else { Order::OldestFirst };
        let mut draw = Draw {
            blend,
            unlit: material != LIT,
            order: (order != usual_order).then_some(order),
            depth_test: (!common.flag("ZTest", true)).then_some(false),
            depth_write: (writes_depth != (blend == Blend::Opaque)).then_some(writes_depth),
            sort_bias: length(0.01 * node.number("DepthValues/DrawingPriority", 0.0)),
            ..Draw::default()
        };

        let metres = |units: f64| length((units * self.metres.factor).max(0.0));
        if blend == Blend::Distort {
            draw.distortion = metres(0.3 * common.number("DistortionIntensity", 1.0).abs());
        }
        let soft = node.at("AdvancedRendererCommonValuesValues/SoftParticleParams");
        if soft.flag("Enabled", false) {
            draw.soft = metres(soft.number("Distance", 0.0));
        } else {
            soft.pass_over();
        }
        (draw, picture)
    }

    /// Sets the part of the texture that shows. Returns the share of its width and height that shows at birth.
    fn map_texture(&self, common: &Element, picture: &Picture, drawing: &mut Drawing) -> [f64; 2] {
        let [width, height] = picture.size;
        let spans =
            |source, [columns, rows]: [f64; 2]| [span(source, "X", width, columns), span(source, "Y", height, rows)];
        let mode = common.choice("UV", 0);
        let [across, down] = match mode {
            1 => spans(common.at("UVFixed"), [1.0; 2]),
            2 => {
                let animation = common.at("UVAnimation/AnimationParams").or(common.at("UVAnimation"));
                let grid = ["FrameCountX", "FrameCountY"].map(|key| animation.choice(key, 1).clamp(1, 256) as u32);
                drawing.draw.grid = Some(grid);
                drawing.cells = Some(cell_run(animation));
                spans(animation, grid.map(f64::from))
            }
            3 => spans(common.at("UVScroll"), [1.0; 2]),
            4 => {
                [("X", width), ("Y", height)].map(|(axis, pixels)| self.keyed_span(common.at("UVFCurve"), axis, pixels))
            }
            _ => return [1.0; 2],
        };
        let is_scrolled = mode == 3;
        let wraps = common.choice("Wrap", 0) == 0;
        drawing.draw.repeat = wraps && (is_scrolled || across.leaves_texture || down.leaves_texture);
        drawing.window = Window { x: across.offset, y: down.offset, width: across.extent, height: down.extent };
        [across.cell, down.cell]
    }

    fn keyed_span(&self, curves: &Element, axis: &'static str, pixels: f64) -> Span {
        let texels = Quantity::new(axis, Unit::scaled(1.0 / pixels), 0.0);
        Span {
            offset: texels.keyed(curves.at("Start"), self),
            extent: texels.with_neutral(1.0).keyed(curves.at("Size"), self),
            cell: 1.0,
            leaves_texture: true,
        }
    }
}

/// `source` gives a start, a speed and the size of one of `cells`, along an axis of a texture that has `pixels`.
fn span(source: &Element, axis: &'static str, pixels: f64, cells: f64) -> Span {
    let texel = Unit::scaled(1.0 / pixels);
    let [start, size, speed] = ["Start", "Size", "Speed"].map(|key| range(source.at(key).at(axis), 0.0));
    let offset = Terms {
        start: Some(texel.range(start)),
        speed: texel.times(FRAMES_A_SECOND).nonzero(speed),
        ..Terms::default()
    };
    let first_edge = start[0] / pixels;
    let cell = size[0] / pixels;
    let edges = [first_edge, first_edge + cell * cells];
    Span {
        offset: channel(offset, 0.0),
        extent: steady(texel.times(cells).range(size), 1.0),
        cell,
        leaves_texture: edges.iter().any(|edge| !(-0.001..=1.001).contains(edge)),
    }
}
