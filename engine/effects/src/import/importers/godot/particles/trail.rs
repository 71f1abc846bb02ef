//! The trail that a node draws in place of each particle.
//!
//! # How it works
//! Each section of one of Godot's trails replays its particle a little later, so it has the place, size and colour that
//! the particle had then. Here the particle is not drawn, and drops points that stay still for `trail_lifetime`. Each
//! takes its size and colour from the particle's age, and a strip joins them.

use super::parameter::{sample_places, through};
use super::sheet;
use super::system::System;
use crate::format::{
    Animation, Axes, Birth, Color, Curve, Draw, Emit, Emitter, Facing, Gradient, Key, Order, Range, Strip, Value,
    Window,
};
use crate::import::builders::{SECONDS_MAX, bounded, midpoint, rounded};
use crate::import::importers::godot::material::Look;
use crate::import::notes::Notes;

/// A trail is as long as its particle goes in this many seconds, unless the node says otherwise.
const DEFAULT_SECONDS: f64 = 0.3;
/// The shortest trail that Godot allows, in seconds.
const SECONDS_MIN: f64 = 0.01;
/// A trail gets this many points in a second, or one for each section, as far as [`POINTS`] allows.
const POINTS_PER_SECOND: f64 = 30.0;
/// The least and the most points of one trail.
const POINTS: [f64; 2] = [4.0, 64.0];
/// This built-in texture is white all over, so it has no way round.
const PLAIN_TEXTURE: &str = "solid";
/// The most that a curve may multiply a size by.
const SIZE_FACTOR_MAX: f64 = 100.0;

/// Replaces a drawn emitter's head by a trail, if its node has one.
pub(super) fn replace_head(emitter: &mut Emitter, system: &System<'_>, look: &Look, notes: &mut Notes) {
    let Some(mesh) = &look.trail else { return };
    notes.add_if(system.placement.is_local, "its trails stay behind when the effect moves");
    let seconds = system.node.keys.number("trail_lifetime", DEFAULT_SECONDS).clamp(SECONDS_MIN, SECONDS_MAX);
    let [points_min, points_max] = POINTS;
    let points = (seconds * POINTS_PER_SECOND).max(mesh.sections.into()).clamp(points_min, points_max);

    let head = std::mem::replace(&mut emitter.draw, Draw { head: Facing::None, ..Draw::default() });
    let life_seconds = midpoint(emitter.birth.life.range.ends().map(f64::from));
    let scale = midpoint(system.process.range("scale", 1.0)).abs();
    let size = mesh.width / 2.0 * scale * system.placement.metres();
    // The curve of size multiplies this, and the product must stay a length that the format allows.
    let [_, growth] = head.size.bounds();
    let size = bounded(size * f64::from(growth.max(1.0))) / growth.max(1.0);
    if size <= 0.0 || growth <= 0.0 {
        emitter.draw = head;
        return;
    }
    let gradient = Gradient {
        at: with_age(1.0, &Curve::spread_evenly(vec![0.0, 1.0]), life_seconds),
        color: head.color.clone(),
        alpha: head.alpha.clone(),
        ..Gradient::default()
    };
    let birth = Birth {
        life: rounded(seconds).into(),
        size: with_age(size, &head.size, life_seconds),
        gradient: Some(gradient),
        inherit_tint: emitter.birth.gradient.is_some(),
        ..Birth::default()
    };
    emitter.animate = None;
    emitter.children.push(Emitter {
        name: "trail".into(),
        emit: Emit { initial: 1, rate: rounded(points / seconds).into(), ..Emit::default() },
        birth,
        animate: reversed_window(look).map(|window| Box::new(Animation { window, ..Animation::default() })),
        draw: strip(head, &mesh.curve),
        ..Emitter::default()
    });
}

/// Returns the window that turns a trail's texture round, if it has one. Its top is at the newest end in Godot, and at
/// the oldest end of a strip.
fn reversed_window(look: &Look) -> Option<Window> {
    let [x, y, width, height] = look.window.unwrap_or([0.0, 0.0, 1.0, 1.0]);
    (look.draw.texture != PLAIN_TEXTURE).then(|| sheet::window([x, y + height, width, -height]))
}

/// Returns a number times a curve over the parent particle's life, which lasts about `life_seconds`.
fn with_age(number: f32, Curve(keys): &Curve, life_seconds: f64) -> Value {
    let in_seconds = |key: &Key<f32>| Key { at: rounded(f64::from(key.at) * life_seconds), ..*key };
    Value { over_time: Some(Curve(keys.iter().map(in_seconds).collect())), ..Range::fixed(number).into() }
}

/// Returns a head's texture and material on a strip. `widths` are spread evenly from its newest end to its oldest.
fn strip(mut head: Draw, widths: &[f64]) -> Draw {
    let width = |fraction: f64| {
        let place = fraction * widths.len().saturating_sub(1) as f64;
        let Some(&before) = widths.get(place as usize) else { return 1.0 };
        let after = widths.get(place as usize + 1).copied().unwrap_or(before);
        (before + (after - before) * place.fract()).clamp(0.0, SIZE_FACTOR_MAX)
    };
    // A point's life is not its particle's, so what changed over that is held.
    let [_, brightest] = head.material.emissive.bounds();
    head.material.emissive = Curve::constant(brightest);
    Draw {
        strip: Some(Strip::Widths([1.0; 3])),
        head: Facing::Camera,
        size: through(&sample_places([]), width),
        order: head.order.filter(|&order| order != Order::Depth),
        color: Curve::constant(Color::WHITE),
        alpha: Curve::constant(1.0),
        mesh: None,
        corners: None,
        aspect: 1.0,
        scale: Axes::default(),
        rotation: Axes::default(),
        frames: None,
        by_speed: None,
        ..head
    }
}
