//! Foam: the rings and wakes of an owner in water.
//!
//! # How it works
//! A ripple is cut from the water's surface once, at the size that it will reach, and only its texture grows. What an
//! owner makes depends on what it did in the tick:
//!
//! | the owner | makes | and the next after |
//! | --- | --- | --- |
//! | crosses 40% of its height, going in or out | a ring, at once | no wait |
//! | moves | a wake along its way | about 0.57 m |
//! | rotates on the spot | a ring | about 0.4 s |
//! | stands still | a small, slow, faint ring | about 0.4 s |
//!
//! The lengths are round numbers of feet and yards.

use std::f32::consts::TAU;

use emberline_codec::{Audience, Header, ProjectionBox, heading};
use emberline_effects::format::{self, EffectFile};
use emberline_lane::ladder;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::marks::MarkKind;
use crate::drawables::paint::{MarkTint, Style, largest_size};
use crate::drawables::projection::{PROJECTED_ROWS, push_clipped};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::math::{Random, sin_cos};
use crate::scene::{Instance, Life};
use crate::world::Water;

pub(super) const FAMILY: Family = Family {
    count: |file| file.foam.as_slice().len(),
    create: |file, index, seed| Box::new(Foam::new(file, &file.foam.as_slice()[index], seed)),
};

const STYLE: Style = Style {
    rung: ladder::FOAM,
    raster: ladder::FOAM_RASTER,
    alpha: &[[0.0, 0.0], [0.4, 1.0], [1.0, 0.0]],
    ..Style::additive("foam")
};

/// An owner makes foam down to twice its height, and at least to this depth in metres.
const DEPTH_LIMIT_MIN: f64 = 0.9144;
/// Crossing this share of the owner's height makes a ring at once.
const SPLASH_SHARE: f64 = 0.4;
/// A ripple's first half-size in metres at a scale of 1, which is also the least.
const SIZE_METRES: f64 = 0.3048;
const SIZE_METRES_MAX: f64 = 1.524;
/// The least that a ring's half-size grows by, in metres a second.
const GROWTH_SPEED: f64 = 0.9144;
/// An owner that is faster than this makes a wake, in metres a second.
const WAKE_SPEED_MIN: f64 = 0.4572;
/// An owner's speed counts up to this.
const WAKE_SPEED_MAX: f64 = 18.288;
/// At this speed of its owner, a wake grows as fast as a ring.
const WAKE_SPEED_USUAL: f64 = 2.286;
/// How far an owner goes between two wakes, on average.
const WAKE_SPACING_METRES: f64 = 0.5715;
/// An owner that rotates faster than this, in radians a second, is not standing still.
const TURN_RATE_MIN: f64 = 0.35;

/// One ring or wake.
#[derive(Clone, Copy, Debug)]
struct Ripple {
    /// Its half-size at its birth, in metres.
    half_size: f64,
    life_seconds: f64,
    /// How fast its half-size grows, in metres a second.
    growth_speed: f64,
    /// Its opacity at its brightest.
    peak_alpha: f64,
    /// A wake's heading. A ring has none, and is drawn at a random one.
    wake_heading: Option<DVec2>,
}

/// An owner at one tick.
#[derive(Clone, Copy, Debug)]
struct OwnerSample {
    position: DVec3,
    heading: DVec2,
    /// How far its origin is under water; 0 if it is dry or hidden.
    depth: f64,
}

#[derive(Debug)]
struct Foam {
    random: Random,
    tint: MarkTint,
    age_ticks: u64,
    /// The seconds until the next ring or wake.
    cooldown: f64,
    /// The owner at the tick before.
    previous: Option<OwnerSample>,
}

impl Foam {
    fn new(file: &EffectFile, foam: &format::Foam, seed: u64) -> Self {
        let tint = MarkTint::new(&foam.draw, file, seed);
        Self { random: Random::new(seed), tint, age_ticks: 0, cooldown: 0.0, previous: None }
    }

    /// Returns the ripple, if any, of an owner that has gone from `before` to `now` in a tick of `seconds`.
    fn emit(&mut self, before: OwnerSample, now: OwnerSample, instance: &Instance, seconds: f64) -> Option<Ripple> {
        self.cooldown -= seconds;
        let [low, high] = instance.body().bounds;
        let height = f64::from((high.y - low.y) * instance.scale);
        let depth_limit = (2.0 * height).max(DEPTH_LIMIT_MIN);
        let splash_depth = SPLASH_SHARE * height;
        let is_splash = (before.depth < splash_depth) != (now.depth < splash_depth);
        if now.depth <= 0.0 || now.depth >= depth_limit || (self.cooldown > 0.0 && !is_splash) {
            return None;
        }

        // Past half the limit, ripples weaken to half their size, life and opacity.
        let strength = (1.5 - now.depth / depth_limit).min(1.0);
        let mut ripple = self.random_ring(instance.scale, strength);
        let cooldown_random = self.next_random();
        let velocity = (now.position - before.position).xz() / seconds;
        if is_splash {
            self.cooldown = 0.0;
        } else if velocity.length() > WAKE_SPEED_MIN {
            let speed = velocity.length().min(WAKE_SPEED_MAX);
            self.cooldown = (0.9 + 0.2 * cooldown_random) * WAKE_SPACING_METRES / speed;
            ripple.growth_speed = ripple.growth_speed * speed / WAKE_SPEED_USUAL;
            ripple.wake_heading = Some(velocity.normalize());
        } else {
            self.cooldown = 0.4 + 0.05 * cooldown_random;
            let is_standing = before.heading.distance(now.heading) / seconds <= TURN_RATE_MIN;
            if is_standing {
                ripple.half_size *= 0.6;
                ripple.growth_speed *= 0.25;
                ripple.peak_alpha *= 0.8;
            }
        }
        Some(ripple)
    }

    fn next_random(&mut self) -> f64 {
        self.random.unit().into()
    }

    fn random_ring(&mut self, scale: f32, strength: f64) -> Ripple {
        let half_size = SIZE_METRES * f64::from(scale) * (0.9 + 0.2 * self.next_random());
        let life_seconds = 0.6 + 0.1 * self.next_random();
        let growth_speed = GROWTH_SPEED * (1.0 + 0.5 * self.next_random());
        Ripple {
            half_size: half_size.clamp(SIZE_METRES, SIZE_METRES_MAX) * strength,
            life_seconds: life_seconds * strength,
            growth_speed,
            peak_alpha: strength,
            wake_heading: None,
        }
    }

    fn leave_mark(
        &mut self,
        ripple: Ripple,
        water: &Water,
        foam: &format::Foam,
        instance: &Instance,
        context: &mut DrawContext<'_>,
    ) {
        let (sin, cos) = sin_cos(TAU * self.random.unit());
        let last_half_size = ripple.half_size + ripple.growth_speed * ripple.life_seconds;
        let projection = ProjectionBox {
            centre: instance.position.with_y(water.surface()),
            ahead: ripple.wake_heading.unwrap_or(DVec2::new(cos.into(), sin.into())),
            half_size: DVec2::splat(last_half_size * f64::from(largest_size(&foam.draw))),
            bottom: -1.0,
            top: 1.0,
        };
        push_wet_cells(&projection, water, context);

        let mut tint = self.tint.color_at(self.age_ticks as f64 * context.rate.tick_seconds(), instance);
        tint.w *= ripple.peak_alpha as f32;
        let mut projector = projection.projector(DVec2::splat(ripple.half_size));
        projector.growth = ripple.growth_speed / ripple.half_size;
        let state = DrawState {
            tint,
            life_subticks: context.subticks(ripple.life_seconds),
            projector: Some(projector),
            // With the water's own anchor, foam draws directly after the water.
            palette: instance.effective.palette,
            ..DrawState::at(water.bounds.centre)
        };
        let mut mark = new_source(&ripple, projection.centre, state.anchor, foam, instance, context);
        mark.commit(context.rows, state, KeptRows::None);
        context.add_mark(MarkKind::Foam, instance, mark);
    }
}

fn new_source(
    ripple: &Ripple,
    centre: DVec3,
    anchor: DVec3,
    foam: &format::Foam,
    instance: &Instance,
    context: &mut DrawContext<'_>,
) -> RetainedSource {
    let effect = &instance.effect;
    let is_wake = ripple.wake_heading.is_some();
    let look = context.looks.of_effect(effect, if is_wake { "foam/wake" } else { "foam/ring" }, || {
        let texture = if is_wake { &foam.wake_texture } else { foam.texture() };
        let mut look = STYLE.look(&foam.draw, effect, texture, PROJECTED_ROWS);
        if let Some(material) = &mut look.material {
            material.fixed_rung = true;
        }
        look
    });
    // Range is measured from the anchor, so it has to reach past the ripple.
    let audience = Audience { range: effect.file().range + centre.distance(anchor) as f32, ..instance.audience() };
    let header = context.new_instance_header(look, instance);
    context.new_source(Header { origin: centre, audience, ..header })
}

/// Pushes the water's surface within a box. Each run of wet cells along X goes as one rectangle.
fn push_wet_cells(projection: &ProjectionBox, water: &Water, context: &mut DrawContext<'_>) {
    let bounds = projection.bounds();
    let first = water.cell_at(bounds.low());
    let last = water.cell_at(bounds.high());
    for row in first.y..=last.y {
        let cells = (first.x..=last.x).map(|column| UVec2::new(column, row));
        let wet_cells: Vec<_> = cells.filter(|&cell| context.world.scenery.is_wet(water, cell)).collect();
        for run in wet_cells.chunk_by(|cell, next| cell.x + 1 == next.x) {
            let low = water.corner(run[0]);
            let high = water.corner(run[run.len() - 1] + 1);
            let rectangle = [low, low.with_x(high.x), high, low.with_z(high.z)];
            push_clipped(projection, &rectangle, context.rows);
        }
    }
}

impl Drawable for Foam {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let Some(foam) = &instance.effect.file().foam else { return Progress::Ended };
        if instance.life != Life::Playing {
            return Progress::Ended;
        }
        let position = instance.position;
        let water = context.world.scenery.water_over(position).filter(|_| !instance.effective.is_hidden);
        let depth = water.map_or(0.0, |water| water.surface() - position.y);
        let now = OwnerSample { position, heading: heading(instance.rotation), depth };
        // A jump makes neither a splash nor a wake.
        let before = if instance.changes.teleported { now } else { self.previous.unwrap_or(now) };
        self.previous = Some(now);

        if let Some(ripple) = self.emit(before, now, instance, context.rate.tick_seconds())
            && let Some(water) = water
        {
            self.leave_mark(ripple, water, foam, instance, context);
        }
        self.age_ticks += 1;
        Progress::Running
    }
}
