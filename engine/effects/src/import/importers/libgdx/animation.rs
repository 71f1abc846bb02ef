//! How a libGDX emitter's particles move, grow and change colour.

use super::scaled_value::{ScaledValue, read_timeline};
use crate::format::{Angle, Animation, Axes, Channel, Range, Scalar, Tint, Travel};
use crate::import::builders::channels::{following, steady, tint};
use crate::import::builders::{DEGREES, PLAIN, Unit, rounded};
use crate::import::gathered_files::Picture;
use crate::import::syntax::Element;

pub(super) fn animation(emitter: &Element, pixels: Unit, picture: &Picture) -> Animation {
    let mut animation = Animation { color: color(emitter), ..Animation::default() };
    animation.position.x = offset(emitter, "X Offset", pixels);
    animation.position.y = offset(emitter, "Y Offset", pixels);
    animation.rotation.z = channel(emitter, "Rotation", DEGREES, Angle(0.0));

    let travel = Travel {
        speed: channel(emitter, "Velocity", pixels, 0.0),
        heading: channel(emitter, "Angle", DEGREES, Angle(0.0)),
        turns: emitter.flag("Options/aligned", false),
    };
    if travel != Travel::default() {
        animation.travel = Some(travel);
    }
    // Without a velocity, libGDX does not move a particle at all.
    if ScaledValue::read(emitter, "Velocity").is_some() {
        animation.velocity.x = channel(emitter, "Wind", pixels, 0.0);
        animation.velocity.y = channel(emitter, "Gravity", pixels, 0.0);
    }
    set_size(&mut animation, emitter, pixels, picture);
    animation
}

fn set_size(animation: &mut Animation, emitter: &Element, pixels: Unit, picture: &Picture) {
    // libGDX gives a particle's whole width, and the format half of it.
    let half_pixels = pixels.times(0.5);
    let width_title = if emitter.get("X Scale").exists() { "X Scale" } else { "Scale" };
    let width = channel(emitter, width_title, half_pixels, 1.0);
    if let Some(height) = ScaledValue::read(emitter, "Y Scale") {
        animation.scale = Axes { x: width, y: height.to_channel(half_pixels, 1.0), z: Range::fixed(0.0).into() };
    } else {
        // With only a width, a particle keeps its texture's proportions.
        let [texture_width, texture_height] = picture.size;
        animation.size = width;
        animation.scale.y = steady(Range::fixed(rounded(texture_height / texture_width)), 1.0);
    }
}

/// Converts a section over a particle's life. One that is switched off leaves the channel at `neutral`.
fn channel<T: Scalar>(emitter: &Element, title: &str, unit: Unit<T>, neutral: T) -> Channel<T> {
    match ScaledValue::read(emitter, title) {
        Some(section) => section.to_channel(unit, neutral),
        None => Channel::default(),
    }
}

/// Converts an offset, of which only the low range counts.
fn offset(emitter: &Element, title: &str, pixels: Unit) -> Channel {
    match ScaledValue::read(emitter, title) {
        Some(section) => steady(pixels.range(section.low), 0.0),
        None => Channel::default(),
    }
}

fn color(emitter: &Element) -> Tint {
    // One list holds the red, green and blue of each point, one after another.
    let [red, green, blue] = [0, 1, 2].map(|component| {
        let points = read_timeline(emitter.get("Tint"), |index| format!("colors{}", 3 * index + component));
        match points[..] {
            [only] => steady(Range::fixed(rounded(only.value)), 1.0),
            _ => following(&points, PLAIN),
        }
    });
    let mut alpha = Channel::default();
    if let Some(mut transparency) = ScaledValue::read(emitter, "Transparency") {
        // libGDX never counts transparency from its low value.
        transparency.is_relative = false;
        alpha = transparency.to_channel(PLAIN, 1.0);
    }
    tint([red, green, blue, alpha], false)
}
