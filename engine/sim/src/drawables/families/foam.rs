//! Foam: the rings and wakes of an owner in water. Each is cut once, and only its texture grows.

use std::f32::consts::TAU;

use emberline_codec::{Audience, Projector};
use emberline_effects::format::{self, EffectFile};
use emberline_lane::ladder;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::marks::Kind;
use super::paint::{Style, Tint};
use super::projection::{PROJECTED, Patch, heading};
use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::math::{Random, sin_cos};
use crate::scene::{Instance, Life};
use crate::world::Water;

const STYLE: Style = Style {
    rung: ladder::FOAM,
    raster: ladder::FOAM_RASTER,
    alpha: &[[0.0, 0.0], [0.4, 1.0], [1.0, 0.0]],
    ..Style::of("foam")
};

/// Faster than this makes a wake, in metres a second, and speed counts up to the second.
const WAKE_SPEEDS: [f64; 2] = [0.4572, 18.288];
/// Faster than this is turning, in radians a second.
const TURN_RATE_MIN: f64 = 0.35;
/// Crossing this share of the owner's height makes a ring at once.
const SPLASH_SHARE: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
struct Ripple {
    size: f64,
    life: f64,
    /// Metres a second.
    growth: f64,
    peak: f64,
    /// A wake's heading; a ring takes a random one.
    ahead: Option<DVec2>,
}

/// An owner at one tick.
#[derive(Clone, Copy, Debug)]
struct Wader {
    position: DVec3,
    heading: DVec2,
    depth: f64,
}

#[derive(Debug)]
pub(super) struct Foam {
    random: Random,
    tint: Tint,
    ticks: u64,
    /// Seconds until the next ring or wake.
    cooldown: f64,
    before: Option<Wader>,
}

impl Foam {
    pub(super) fn new(file: &EffectFile, foam: &format::Foam, seed: u64) -> Self {
        Self {
            random: Random::new(seed),
            tint: Tint::new(&foam.draw, file, seed),
            ticks: 0,
            cooldown: 0.0,
            before: None,
        }
    }

    /// The foam, if any, of an owner of this height that has gone from `before` to `now` in `seconds`.
    fn emit(&mut self, [before, now]: [Wader; 2], height: f64, scale: f32, seconds: f64) -> Option<Ripple> {
        self.cooldown -= seconds;
        let gate = (2.0 * height).max(0.9144);
        let splash = SPLASH_SHARE * height;
        let crossed = (before.depth < splash) != (now.depth < splash);
        if now.depth <= 0.0 || now.depth >= gate || (self.cooldown > 0.0 && !crossed) {
            return None;
        }
        let [size, life, growth, cooldown] = [(); 4].map(|()| f64::from(self.random.unit()));
        let fading = (1.5 - now.depth / gate).min(1.0);
        let mut ripple = Ripple {
            size: (0.3048 * f64::from(scale) * (0.9 + 0.2 * size)).clamp(0.3048, 1.524) * fading,
            life: (0.6 + 0.1 * life) * fading,
            growth: 0.9144 * (1.0 + 0.5 * growth),
            peak: fading,
            ahead: None,
        };
        let velocity = (now.position - before.position).xz() / seconds;
        self.cooldown = if crossed { 0.0 } else { 0.4 + 0.05 * cooldown };
        if crossed {
            return Some(ripple);
        }
        if velocity.length() > WAKE_SPEEDS[0] {
            let speed = velocity.length().min(WAKE_SPEEDS[1]);
            self.cooldown = (0.9 + 0.2 * cooldown) * 0.5715 / speed;
            ripple = Ripple { growth: ripple.growth * speed / 2.286, ahead: Some(velocity.normalize()), ..ripple };
        } else if before.heading.distance(now.heading) / seconds <= TURN_RATE_MIN {
            ripple =
                Ripple { size: ripple.size * 0.6, growth: ripple.growth * 0.25, peak: ripple.peak * 0.8, ..ripple };
        }
        Some(ripple)
    }

    fn draw(
        &mut self,
        ripple: Ripple,
        water: &Water,
        foam: &format::Foam,
        instance: &Instance,
        context: &mut DrawContext<'_>,
    ) {
        let (sin, cos) = sin_cos(TAU * self.random.unit());
        let centre = instance.position.with_y(water.surface());
        let ahead = ripple.ahead.unwrap_or(DVec2::new(cos.into(), sin.into()));
        let extent = (ripple.size + ripple.growth * ripple.life) * f64::from(foam.draw.size.bounds()[1]);
        let patch = Patch { centre, ahead, half_size: DVec2::splat(extent), heights: [-1.0, 1.0] };
        push_wet_cells(&patch, water, context);

        let effect = &instance.effect;
        let anchor = water.bounds.centre;
        let (shape, texture) =
            if ripple.ahead.is_some() { ("wake", &*foam.wake_texture) } else { ("ring", foam.texture()) };
        let look = context.look_of(effect, &format!("{}/foam/{shape}", effect.name()), || {
            let mut look = STYLE.look(&foam.draw, effect, texture, PROJECTED);
            look.material.iter_mut().for_each(|material| material.fixed_rung = true);
            look
        });
        // Range is measured from the anchor, which is the water's so that foam draws directly after it.
        let audience = Audience { range: effect.file().range + centre.distance(anchor) as f32, ..instance.audience() };
        let mut mark = context.begin_source(look, centre, audience, Some(instance));
        let mut tint = self.tint.at(self.ticks as f64 * context.rate.tick_seconds(), instance);
        tint.w *= ripple.peak as f32;
        let projector =
            Some(Projector { growth: ripple.growth / ripple.size, ..patch.projector(DVec2::splat(ripple.size)) });
        mark.commit(
            context.canvas,
            Stance { tint, life: context.subticks(ripple.life), projector, ..Stance::at(anchor) },
            Keep::Nothing,
        );
        context.counters.projections += 1;
        context.counters.marks_evicted += u64::from(context.marks.add(Kind::Foam, instance, mark));
    }
}

/// Each run of wet cells in a row goes as one rectangle.
fn push_wet_cells(patch: &Patch, water: &Water, context: &mut DrawContext<'_>) {
    let [first, last] = [patch.bounds().low(), patch.bounds().high()].map(|corner| water.cell_at(corner));
    for row in first.y..=last.y {
        let cells: Vec<_> = (first.x..=last.x)
            .map(|x| UVec2::new(x, row))
            .filter(|&cell| water.is_wet(&context.world.scenery, cell))
            .collect();
        for run in cells.chunk_by(|a, b| a.x + 1 == b.x) {
            let low = water.corner(run[0]);
            let high = water.corner(run[run.len() - 1] + 1);
            patch.push_clipped(&[low, low.with_x(high.x), high, low.with_z(high.z)], &|_| 1.0, context.canvas);
        }
    }
}

impl Drawable for Foam {
    fn is_authored(&self) -> bool {
        true
    }

    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        let (Some(foam), Life::Playing) = (&instance.effect.file().foam, instance.life) else { return false };
        let world = context.world;
        let position = instance.position;
        let water = world.scenery.water_over(position).filter(|_| !instance.shown.hidden);
        let now = Wader {
            position,
            heading: heading(instance.rotation),
            depth: water.map_or(0.0, |water| water.surface() - position.y),
        };
        let before = self.before.replace(now).filter(|_| !instance.changes.teleported).unwrap_or(now);
        let [low, high] = instance.body().bounds;
        let height = f64::from((high.y - low.y) * instance.scale);
        if let Some((ripple, water)) =
            self.emit([before, now], height, instance.scale, context.rate.tick_seconds()).zip(water)
        {
            self.draw(ripple, water, foam, instance, context);
        }
        self.ticks += 1;
        true
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        None
    }
}
