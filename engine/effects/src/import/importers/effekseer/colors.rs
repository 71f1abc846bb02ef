//! A node's colours and fades.

use super::drawing_kind::{DrawingKind, MODEL, RIBBON, RING, SPRITE, TRACK};
use super::project::Project;
use super::quantity::{NO_GROUPS, Quantity};
use super::values::{FRAMES, FRAMES_MAX};
use super::{easing, fcurve};
use crate::format::{Channel, Fade, Tint};
use crate::import::builders::channels::{Point, following, tint};
use crate::import::builders::{PLAIN, Unit};
use crate::import::syntax::Element;

/// A colour's components run from 0 to this.
const FULL: f64 = 255.0;
/// The alpha of an opaque colour.
pub(super) const OPAQUE: f64 = FULL;
const COMPONENT: Unit = Unit::scaled(1.0 / FULL);
/// Effekseer's hue has 42 steps to a sixth of the circle.
const HUE: Unit = Unit::scaled(1.0 / 252.0);

// The modes of a colour.
const FIXED: i32 = 0;
const RANDOM: i32 = 1;
const EASING: i32 = 2;
const FCURVE: i32 = 3;
const GRADIENT: i32 = 4;
// The colour spaces.
const RGB: i32 = 0;
const HSV: i32 = 1;
// The types of fade. Those between them lie within the life.
const NO_FADE: i32 = 0;
const FADE_AFTER_LIFE: i32 = 2;

/// Converts a node's `FadeIn` or `FadeOut`, whichever `name` is.
pub(super) fn fade(node: &Element, name: &str) -> Option<Fade> {
    let renderer = node.get("RendererCommonValues");
    let kind = renderer.choice(&format!("{name}Type"), NO_FADE);
    if kind <= NO_FADE {
        return None;
    }
    let fade = renderer.get(name);
    // A fade after the life is added to the particle's linger, which must stay within the format's longest time.
    let frames = fade.number("Frame", 1.0).clamp(0.0, FRAMES_MAX / 2.0);
    Some(Fade { seconds: FRAMES.convert(frames), slopes: easing::slopes(fade), after_life: kind == FADE_AFTER_LIFE })
}

/// Returns a tint, given the conversion of each of its four components.
fn tint_of(color_space: i32, default_alpha: f64, convert: impl Fn(Quantity) -> Channel) -> Tint {
    let is_hsv = color_space == HSV;
    let components = [
        Quantity::new("R", if is_hsv { HUE } else { COMPONENT }, FULL),
        Quantity::new("G", COMPONENT, FULL),
        Quantity::new("B", COMPONENT, FULL),
        Quantity::new("A", COMPONENT, default_alpha),
    ];
    tint(components.map(|component| rounded_down(convert(component.with_neutral(1.0)))), is_hsv)
}

/// Effekseer cuts a colour that it has worked out down to a whole level, which takes off half of one on average. That is a
/// tenth of the light of the faint particles that artists stack by the hundred.
fn rounded_down(mut channel: Channel) -> Channel {
    const HALF_LEVEL: f32 = 0.5 / FULL as f32;
    let terms = &mut *channel.0;
    let Some(start) = terms.start else { return channel };
    let is_steady = terms.curve.is_none() && [terms.middle, terms.end].iter().flatten().all(|&later| later == start);
    if is_steady && start.is_fixed() {
        return channel;
    }
    for range in [&mut terms.start, &mut terms.middle, &mut terms.end].into_iter().flatten() {
        *range = PLAIN.range(range.ends().map(|level| f64::from(level - HALF_LEVEL)));
    }
    channel
}

pub(super) fn fixed_color(color: &Element, default_alpha: f64) -> Tint {
    tint_of(RGB, default_alpha, |component| component.steady(color))
}

fn gradient(gradient: &Element) -> Tint {
    let colors = gradient.get("ColorMarkers");
    let [red, green, blue] = ["ColorR", "ColorG", "ColorB"].map(|key| gradient_channel(colors, key));
    let alpha = gradient_channel(gradient.get("AlphaMarkers"), "Alpha");
    tint([red, green, blue, alpha], false)
}

/// Returns the channel that follows one key of each of a gradient's markers.
fn gradient_channel(markers: &Element, key: &str) -> Channel {
    let point = |marker: &Element| Point {
        time: marker.number("Position", 0.0).clamp(0.0, 1.0),
        value: marker.number(key, 1.0) * marker.number("Intensity", 1.0),
    };
    let mut points: Vec<_> = markers.children.iter().take(fcurve::KEYS_MAX).map(point).collect();
    points.sort_by(|left, right| left.time.total_cmp(&right.time));
    following(&points, PLAIN)
}

impl Project<'_> {
    /// Converts the colour `name` of a group, in any mode.
    ///
    /// The group has `name/Type` and `name/Fixed` or, in the flat spelling, `name` and `name_Fixed`. `default_alpha` is
    /// that of a fixed or random colour that gives none.
    pub(super) fn color(&self, group: &Element, name: &str, default_alpha: f64) -> Tint {
        let nested = group.get(name);
        let alternative = |mode: &str| nested.get(mode).or(group.get(&format!("{name}_{mode}")));
        match nested.choice("Type", group.choice(name, FIXED)) {
            RANDOM => {
                let random = alternative("Random");
                tint_of(random.choice("ColorSpace", RGB), default_alpha, |component| component.steady(random))
            }
            EASING => {
                let easing = alternative("Easing");
                tint_of(easing.choice("Start/ColorSpace", RGB), OPAQUE, |component| component.eased(easing, NO_GROUPS))
            }
            FCURVE => tint_of(RGB, OPAQUE, |component| component.keyed(alternative("FCurve").get("FCurve"), self)),
            GRADIENT => gradient(alternative("Gradient")),
            _ => fixed_color(alternative("Fixed"), default_alpha),
        }
    }

    /// Converts one of the six colours of a track, such as `Left` or `CenterMiddle`.
    pub(super) fn track_color(&self, node: &Element, place: &str) -> Tint {
        if self.is_older_than(1.7) {
            self.color(node.get("DrawingValues/Track"), &format!("Color{place}"), OPAQUE)
        } else {
            self.color(node.get("DrawingValues"), &format!("TrailColor{place}"), OPAQUE)
        }
    }

    /// Returns the colour of the whole particle. That of a ring or a track that is drawn is in its shades instead.
    pub(super) fn particle_color(&self, node: &Element, is_drawn: bool) -> Tint {
        let DrawingKind { kind, values } = DrawingKind::read(node);
        match kind {
            SPRITE | MODEL if !self.is_older_than(1.7) => self.color(node.get("DrawingValues"), "ColorAll", OPAQUE),
            SPRITE | RIBBON => self.color(values, "ColorAll", OPAQUE),
            MODEL => self.color(values, "Color", OPAQUE),
            RING if !is_drawn => self.color(values, "CenterColor", OPAQUE),
            TRACK if !is_drawn => self.track_color(node, "CenterMiddle"),
            _ => Tint::default(),
        }
    }
}
