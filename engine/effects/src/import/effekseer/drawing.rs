//! How a node's particles look.

use super::super::Work;
use super::super::files::Picture;
use super::super::table::{Item, Table, Unit};
use super::super::xml::Element;
use super::Project;
use super::meshes::Skin;
use super::values::{FRAME, Paint, Quantity, countable, fixed_color, range, slopes};

const SPRITE: i32 = 2;
const RIBBON: i32 = 3;
const RING: i32 = 4;
const MODEL: i32 = 5;
const TRACK: i32 = 6;
const DISTORTING: i32 = 6;
const LIT: i32 = 7;
const GRAPH: i32 = 128;
/// A sprite's, clockwise from the top left, and where each is by default.
const CORNERS: [(&str, [f64; 2]); 4] =
    [("UL", [-0.5, 0.5]), ("UR", [0.5, 0.5]), ("LR", [0.5, -0.5]), ("LL", [-0.5, -0.5])];
const TRACK_COLORS: [&str; 6] = ["Left", "Center", "Right", "LeftMiddle", "CenterMiddle", "RightMiddle"];

fn length(value: f64) -> f64 {
    value.clamp(-1000.0, 1000.0)
}

fn head(own: &Element, default: i32) -> &'static str {
    ["camera", "axis", "fixed", "roll", "travel"].get(own.choice("Billboard", default) as usize).unwrap_or(&"camera")
}

/// A list of tints, or none if all are white.
fn shades(tints: impl IntoIterator<Item = Table>) -> Vec<Table> {
    Some(tints.into_iter().collect::<Vec<_>>()).filter(|tints| !tints.iter().all(Table::is_empty)).unwrap_or_default()
}

fn fade(common: &Element, name: &str) -> Option<Table> {
    let (kind, fade) = (common.choice(&format!("{name}Type"), 0), common.at(name));
    let table = Table::new()
        .with("seconds", FRAME.one(fade.number("Frame", 1.0).clamp(0.0, 108_000.0)))
        .maybe("slopes", slopes(fade));
    (kind > 0).then(|| table.unless("after_life", kind == 2, false))
}

impl Project<'_> {
    /// Sets the colour and the texture's motion. Returns the table `draw`, and the particle's size.
    pub(super) fn drawing(
        &self,
        node: &Element,
        is_drawn: bool,
        animate: &mut Table,
        work: &mut Work<'_>,
    ) -> (Table, f64) {
        let (values, common) = (node.at("DrawingValues"), node.at("RendererCommonValues"));
        let kind = values.choice("Type", SPRITE);
        let own = match kind {
            RIBBON => values.at("Ribbon").or(values.at("Stripe")),
            RING => values.at("Ring"),
            MODEL => values.at("Model"),
            TRACK => values.at("Track"),
            _ => values.at("Sprite"),
        };
        let paint = |holder, name, alpha| Paint { holder, name, alpha }.tint(self);
        let tracks = TRACK_COLORS.map(|side| {
            if self.tool < 1.7 { (own, format!("Color{side}")) } else { (values, format!("TrailColor{side}")) }
        });
        let color = match kind {
            SPRITE | MODEL if self.tool >= 1.7 => paint(values, "ColorAll", 255.0),
            SPRITE | RIBBON => paint(own, "ColorAll", 255.0),
            MODEL => paint(own, "Color", 255.0),
            RING if !is_drawn => paint(own, "CenterColor", 255.0),
            TRACK if !is_drawn => paint(tracks[4].0, &tracks[4].1, 255.0),
            _ => Table::new(),
        };
        *animate = std::mem::take(animate)
            .with("color", color)
            .maybe("fade_in", fade(common, "FadeIn"))
            .maybe("fade_out", fade(common, "FadeOut"));
        if !is_drawn {
            return (Table::new().with("head", "none"), 1.0);
        }
        let (mut draw, picture) = self.material(
            node,
            if self.is_ancient && kind != MODEL && kind != TRACK { own } else { common },
            own,
            kind,
            work,
        );
        let cell = self.texture_motion(common, &picture, animate, &mut draw);
        let tinted = |names: &[&str]| {
            shades(
                names
                    .iter()
                    .filter(|_| own.choice("Color", 0) == 1)
                    .map(|name| fixed_color(own.at(&format!("Color_Fixed_{name}")), 255.0)),
            )
        };
        if matches!(kind, RIBBON | TRACK) {
            let losses = [
                (own.number("SplineDivision", 1.0) > 1.0, "the strip is not smoothed"),
                (values.choice("TextureUVType/Type", 0) == 1, "the strip's texture is stretched, and not tiled"),
            ];
            losses.into_iter().filter(|loss| loss.0).for_each(|(_, loss)| work.note(loss));
        }
        let shown = |draw: Table| draw.with("texture", &*picture.name);
        match kind {
            RIBBON => {
                let edges = [("L", -0.5), ("R", 0.5)].map(|(side, usual)| {
                    if own.choice("Position", 0) == 1 {
                        own.number(&format!("Position_Fixed_{side}"), usual)
                    } else {
                        usual
                    }
                });
                let draw = draw
                    .maybe("head", own.flag("ViewpointDependent", false).then_some("axis"))
                    .with("strip", Table::new().with("edges", edges.map(length)));
                (shown(draw).with("shades", tinted(&["L", "R"])), 1.0)
            }
            TRACK => {
                let widths =
                    ["For", "Middle", "Back"].map(|end| length(own.number(&format!("TrackSize{end}_Fixed"), 1.0)));
                (
                    shown(draw)
                        .with("strip", Table::new().with("widths", widths))
                        .with("shades", shades(tracks.iter().map(|(holder, name)| paint(holder, name, 255.0)))),
                    0.5,
                )
            }
            RING => {
                draw.insist("ring", self.ring(own));
                let tints = [("OuterColor", 0.0), ("CenterColor", 255.0), ("InnerColor", 0.0)]
                    .map(|(name, alpha)| paint(own, name, alpha));
                (shown(draw).unless("head", head(own, 2), "camera").with("shades", shades(tints)), 1.0)
            }
            MODEL => {
                let distorts = draw.get("blend") == Some(&"distort".into());
                if distorts {
                    work.note("a model that distorts is not drawn");
                    draw.insist("blend", "add");
                }
                let skin = Skin { picture: &picture, cell, culling: own.choice("Culling", 0), is_clear: distorts };
                let (mesh, radius) = self.mesh(own, Some(skin), work).unwrap_or(("shard".into(), 0.5));
                (
                    draw.with("mesh", mesh).with("head", if head(own, 2) == "camera" { "roll" } else { head(own, 2) }),
                    radius,
                )
            }
            _ => {
                let corner = |(name, [x, y]): (&str, [f64; 2])| {
                    [("X", x), ("Y", y)]
                        .map(|(axis, usual)| length(2.0 * own.number(&format!("Position_Fixed_{name}/{axis}"), usual)))
                };
                let usual = CORNERS.map(|(_, corner)| corner.map(|axis| 2.0 * axis));
                let draw = shown(draw).unless("head", head(own, 0), "camera").unless(
                    "corners",
                    if own.choice("Position", 0) == 1 { CORNERS.map(corner) } else { usual },
                    usual,
                );
                (draw.with("shades", tinted(&CORNERS.map(|(name, _)| name))), 0.5)
            }
        }
    }

    /// `holder` has the texture and the blend.
    fn material(
        &self,
        node: &Element,
        holder: &Element,
        own: &Element,
        kind: i32,
        work: &mut Work<'_>,
    ) -> (Table, Picture) {
        let common = node.at("RendererCommonValues");
        let material = match common.choice("Material", 0) {
            0 if self.tool < 1.5 && common.flag("Distortion", false) => DISTORTING,
            0 if self.tool < 1.5 && kind == MODEL && common.exists() && own.flag("Lighting", true) => LIT,
            given => given,
        };
        let path = if material == GRAPH {
            &common.at("MaterialFile/Texture/KeyValue/Value").text
        } else {
            &holder.at("ColorTexture").text
        };
        if material == GRAPH {
            work.note(format!("the material {:?} is drawn as a plain texture", common.at("MaterialFile/Path").text));
        }
        if common.number("EmissiveScaling", 1.0) != 1.0 {
            work.note("emissive scaling is left out");
        }
        let picture = match () {
            _ if !path.is_empty() => work.picture(path),
            _ => Picture::stand_in(if material == GRAPH && kind != MODEL { "glow" } else { "solid" }),
        };
        let blend = match holder.choice("AlphaBlend", 1) {
            _ if material == DISTORTING => "distort",
            0 if picture.is_opaque => "opaque",
            2 => "add",
            3 => "minus",
            4 => "multiply",
            _ => "alpha",
        };
        // Effekseer leaves clear texels out of the depth buffer, and a quad here would write all of them.
        let writes = common.flag("ZWrite", false) && (picture.is_opaque || kind == MODEL);
        if common.flag("ZWrite", false) && !writes {
            work.note("a texture with clear texels writes no depth");
        }
        let order = match () {
            _ if node.choice("DepthValues/ZSort", 0) != 0 => "depth",
            _ if own.choice("RenderingOrder", 0) == 1 => "newest_first",
            _ => "oldest_first",
        };
        let soft = node.at("AdvancedRendererCommonValuesValues/SoftParticleParams");
        let metres = |units: f64| (units * self.metres.0).clamp(0.0, 1000.0);
        let draw = Table::new()
            .unless("blend", blend, "alpha")
            .maybe(
                "distortion",
                (blend == "distort").then(|| metres(0.3 * common.number("DistortionIntensity", 1.0).abs())),
            )
            .unless("unlit", material != LIT, false)
            .unless("order", order, if blend == "alpha" { "depth" } else { "oldest_first" })
            .unless("depth_test", common.flag("ZTest", true), true)
            .unless("depth_write", writes, blend == "opaque")
            .unless("sort_bias", length(0.01 * node.number("DepthValues/DrawingPriority", 0.0)), 0.0)
            .maybe("soft", soft.flag("Enabled", false).then(|| metres(soft.number("Distance", 0.0))));
        (draw, picture)
    }

    /// Returns the share of the texture's width and height that shows at first.
    fn texture_motion(&self, common: &Element, picture: &Picture, animate: &mut Table, draw: &mut Table) -> [f64; 2] {
        let (mode, mut grid) = (common.choice("UV", 0), [1.0; 2]);
        let source = match mode {
            1 => common.at("UVFixed"),
            2 => common.at("UVAnimation/AnimationParams").or(common.at("UVAnimation")),
            3 => common.at("UVScroll"),
            4 => common.at("UVFCurve"),
            _ => return [1.0; 2],
        };
        if mode == 2 {
            grid = ["FrameCountX", "FrameCountY"].map(|key| source.number(key, 1.0).clamp(1.0, 256.0).floor());
            let frames = Some(countable(source.at("FrameLength"), 1.0))
                .filter(|&frames| frames < 216_000.0)
                .map_or(0.0, |frames| frames.max(1.0));
            let after = ["repeat", "reverse"].get((source.choice("LoopType", 0) as usize).wrapping_sub(1)).copied();
            let start = Unit::PLAIN.range(range(source.at("StartSheet"), 0.0).map(|sheet| sheet.clamp(0.0, 65_535.0)));
            animate.set(
                "cells",
                Table::new().unless("start", start, 0.0).with("seconds", FRAME.one(frames)).maybe("after", after),
            );
            draw.set("grid", grid);
        }
        let (mut window, mut cell, mut leaves) = (Table::new(), [1.0; 2], mode > 2);
        for (at, (axis, [offset, extent])) in [("X", ["x", "width"]), ("Y", ["y", "height"])].into_iter().enumerate() {
            let start = Quantity::new(axis, Unit(1.0 / picture.size[at], false), 0.0);
            let size = Quantity { unit: start.unit.times(grid[at]), neutral: 1.0, ..start };
            let [first, pixels] =
                ["Start", "Size"].map(|key| range(source.at(key).at(axis), 0.0)[0] / picture.size[at]);
            let scrolled = || {
                Table::new().with("start", start.unit.range(range(source.at("Start").at(axis), 0.0))).unless(
                    "speed",
                    start.unit.times(60.0).range(range(source.at("Speed").at(axis), 0.0)),
                    0.0,
                )
            };
            let [from, across]: [Item; 2] = match mode {
                4 => [start.keyed(source.at("Start"), self), size.keyed(source.at("Size"), self)],
                _ => [scrolled().channel(0.0), size.steady(source.at("Size"))],
            };
            window = window.with(offset, from).with(extent, across);
            cell[at] = if mode == 4 { 1.0 } else { pixels };
            leaves |= [first, first + pixels * grid[at]].iter().any(|edge| !(-0.001..=1.001).contains(edge));
        }
        animate.set("window", window);
        if leaves && common.choice("Wrap", 0) == 0 {
            draw.set("repeat", true);
        }
        cell
    }

    fn ring(&self, own: &Element) -> Table {
        let mut ring = Table::new().unless("segments", own.number("VertexCount", 16.0).clamp(3.0, 256.0).floor(), 16.0);
        for (name, keys, radius) in
            [("Outer", ["outer", "outer_height"], 2.0), ("Inner", ["inner", "inner_height"], 1.0)]
        {
            for (key, quantity) in
                keys.into_iter().zip([Quantity::new("X", Unit::PLAIN, radius), Quantity::new("Y", Unit::PLAIN, 0.0)])
            {
                let of = |kind: &str| own.at(&format!("{name}_{kind}"));
                ring.set(
                    key,
                    match own.choice(name, 0) {
                        1 => quantity.accelerated(of("PVA"), "Location"),
                        2 => Quantity { default: 0.0, ..quantity }.eased(of("Easing"), 0.0),
                        _ => quantity.steady(of("Fixed").at("Location")),
                    },
                );
            }
        }
        let flat = |holder: &Element, name: &str, quantity: Quantity| match holder.choice(name, 0) {
            1 => quantity.steady(holder.at(&format!("{name}_Random"))),
            2 => quantity.eased(holder.at(&format!("{name}_Easing")), 0.0),
            _ => quantity.steady(holder.at(&format!("{name}_Fixed"))),
        };
        ring.set("middle", flat(own, "CenterRatio", Quantity::new("", Unit::PLAIN, 0.5)));
        let angle = |default: f64| Quantity { neutral: -default, ..Quantity::new("", Unit::DEGREES, default) };
        if self.tool < 1.5 && (own.choice("ViewingAngle", 0) != 0 || own.number("ViewingAngle_Fixed", 360.0) != 360.0) {
            let viewed = |key: &str| range(own.at(key), 360.0);
            let keys = match own.choice("ViewingAngle", 0) {
                1 => vec![("start", viewed("ViewingAngle_Random"))],
                2 => vec![("start", viewed("ViewingAngle_Easing/Start")), ("end", viewed("ViewingAngle_Easing/End"))],
                _ => vec![("start", viewed("ViewingAngle_Fixed"))],
            };
            let side = |sign: f64| {
                keys.iter()
                    .fold(Table::new(), |table, (key, ends)| {
                        table.with(key, Unit::DEGREES.range(ends.map(|angle| 270.0 + sign * angle / 2.0)))
                    })
                    .channel(-1.0)
            };
            return ring.with("start", side(-1.0)).with("end", side(1.0));
        }
        let crescent = own.at("RingShape/Crescent");
        if own.choice("RingShape/Type", 0) != 1 {
            return ring;
        }
        let fades =
            ["StartingFade", "EndingFade"].map(|key| Unit::DEGREES.one(crescent.number(key, 0.0).clamp(0.0, 3600.0)));
        ring.with("start", flat(crescent, "StartingAngle", angle(0.0)))
            .with("end", flat(crescent, "EndingAngle", angle(360.0)))
            .unless("fades", fades, [0.0; 2])
    }
}
