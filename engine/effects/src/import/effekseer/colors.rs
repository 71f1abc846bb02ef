//! A node's colours and fades.

use super::super::channels::{following, tint};
use super::super::element::Element;
use super::super::unit::{PLAIN, Unit};
use super::drawing::{MODEL, RIBBON, RING, SPRITE, TRACK, own_values};
use super::values::{FRAME, FRAMES_MAX, Quantity, slopes};
use super::{Project, fcurve};
use crate::format::{Channel, Fade, Tint};

const BYTE: Unit = Unit::scaled(1.0 / 255.0);
/// Its hue has 42 steps to a sixth of a turn.
const HUE: Unit = Unit::scaled(1.0 / 252.0);
pub(super) const OPAQUE: f64 = 255.0;

/// `name` is `FadeIn` or `FadeOut`.
pub(super) fn fade(node: &Element, name: &str) -> Option<Fade> {
    let common = node.at("RendererCommonValues");
    let kind = common.choice(&format!("{name}Type"), 0);
    if kind <= 0 {
        return None;
    }
    let fade = common.at(name);
    let seconds = FRAME.one(fade.number("Frame", 1.0).clamp(0.0, FRAMES_MAX / 2.0));
    Some(Fade { seconds, slopes: slopes(fade), after_life: kind == 2 })
}

/// A tint from a channel for each of red, green, blue and alpha.
fn tint_of(hsv: bool, default_alpha: f64, channel: impl Fn(Quantity) -> Channel) -> Tint {
    let quantities = [
        Quantity::new("R", if hsv { HUE } else { BYTE }, 255.0),
        Quantity::new("G", BYTE, 255.0),
        Quantity::new("B", BYTE, 255.0),
        Quantity::new("A", BYTE, default_alpha),
    ];
    tint(quantities.map(|quantity| channel(quantity.with_neutral(1.0))), hsv)
}

pub(super) fn fixed(color: &Element, default_alpha: f64) -> Tint {
    tint_of(false, default_alpha, |quantity| quantity.steady(color))
}

fn gradient(gradient: &Element) -> Tint {
    let channel = |list: &str, key: &str| {
        let point = |marker: &Element| {
            let value = marker.number(key, 1.0) * marker.number("Intensity", 1.0);
            [marker.number("Position", 0.0).clamp(0.0, 1.0), value]
        };
        let mut points: Vec<_> = gradient.at(list).children.iter().take(fcurve::KEYS_MAX).map(point).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        following(&points, PLAIN)
    };
    let [red, green, blue] = ["ColorR", "ColorG", "ColorB"].map(|key| channel("ColorMarkers", key));
    tint([red, green, blue, channel("AlphaMarkers", "Alpha")], false)
}

impl Project<'_> {
    /// A colour of any mode. `holder` has `name/Type` and `name/Fixed` or, in the flat spelling, `name` and `name_Fixed`.
    /// `default_alpha` is that of a fixed or random colour that gives none.
    pub(super) fn paint(&self, holder: &Element, name: &str, default_alpha: f64) -> Tint {
        let nested = holder.at(name);
        let alternative = |mode: &str| nested.at(mode).or(holder.at(&format!("{name}_{mode}")));
        match nested.choice("Type", holder.choice(name, 0)) {
            1 => {
                let random = alternative("Random");
                tint_of(random.choice("ColorSpace", 0) == 1, default_alpha, |quantity| quantity.steady(random))
            }
            2 => {
                let easing = alternative("Easing");
                tint_of(easing.choice("Start/ColorSpace", 0) == 1, OPAQUE, |quantity| quantity.eased(easing, 0))
            }
            3 => tint_of(false, OPAQUE, |quantity| quantity.keyed(alternative("FCurve").at("FCurve"), self)),
            4 => gradient(alternative("Gradient")),
            _ => fixed(alternative("Fixed"), default_alpha),
        }
    }

    /// One of the six colours of a track, such as `Left` or `CenterMiddle`.
    pub(super) fn track_color(&self, node: &Element, place: &str) -> Tint {
        if self.tool < 1.7 {
            self.paint(node.at("DrawingValues/Track"), &format!("Color{place}"), OPAQUE)
        } else {
            self.paint(node.at("DrawingValues"), &format!("TrailColor{place}"), OPAQUE)
        }
    }

    /// The colour of the whole particle. That of a ring or a track that is drawn is in its shades instead.
    pub(super) fn color(&self, node: &Element, is_drawn: bool) -> Tint {
        let (kind, own) = own_values(node);
        match kind {
            SPRITE | MODEL if self.tool >= 1.7 => self.paint(node.at("DrawingValues"), "ColorAll", OPAQUE),
            SPRITE | RIBBON => self.paint(own, "ColorAll", OPAQUE),
            MODEL => self.paint(own, "Color", OPAQUE),
            RING if !is_drawn => self.paint(own, "CenterColor", OPAQUE),
            TRACK if !is_drawn => self.track_color(node, "CenterMiddle"),
            _ => Tint::default(),
        }
    }
}
