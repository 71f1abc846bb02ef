//! Decals that follow their instance: blob shadows, rings and ground effects. A still one costs nothing.

use emberline_codec::SUBTICKS;
use emberline_effects::format::{self, Blend, DecalKind, EffectFile};
use emberline_lane::ladder;
use emberline_proto::limits;
use glam::{DVec2, DVec3, Vec3};

use super::paint::{Style, Tint};
use super::projection::{PROJECTED, Patch, heading};
use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::math::{Random, sin_cos};
use crate::scene::{Instance, Life};

const RING: Style = Style { rung: ladder::GROUND_EFFECTS, raster: ladder::GROUND_EFFECT_RASTER, ..Style::of("ring") };
const GROUND: Style = Style { family: "ground-effect", fog: None, ..RING };
const SHADOW: Style =
    Style { blend: Blend::Multiply, rung: ladder::BLOB_SHADOWS, raster: ladder::SHADOW_RASTER, ..Style::of("shadow") };

/// A smaller move, or turn, keeps the projection.
const MOVE_METRES_MIN: f64 = 0.001;
const TURN_RADIANS_MIN: f64 = 0.001;
/// An owner's bounds count up to this far out.
const SHADOW_METRES_MAX: f32 = 4.572;

#[derive(Debug)]
pub(super) struct Decal {
    index: usize,
    /// Its own turn, as a complex number on (x, z).
    turn: DVec2,
    tint: Tint,
    drawing: Option<Retained>,
    /// The box of the latest projection.
    projected: Option<Patch>,
    /// Ticks until a projection that was too large to draw is tried again.
    resting: u32,
    shown: bool,
}

impl Decal {
    pub(super) fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let decal = &file.decals[index];
        let (sin, cos) = sin_cos(Random::new(!seed).between(decal.angle.ends()));
        let turn = DVec2::new(cos.into(), (-sin).into()).normalize();
        let tint = Tint::new(&decal.draw, file, seed);
        Self { index, turn, tint, drawing: None, projected: None, resting: 0, shown: false }
    }

    fn begin(&self, instance: &Instance, context: &mut DrawContext<'_>) -> Retained {
        let effect = &instance.effect;
        let decal = &instance.effect.file().decals[self.index];
        let style = match decal.kind {
            DecalKind::Ground => GROUND,
            DecalKind::Ring => RING,
            DecalKind::Shadow => SHADOW,
        };
        let name = format!("{}/decal/{}", effect.name(), self.index);
        let look = context.look_of(effect, &name, || style.look(&decal.draw, effect, decal.texture(), PROJECTED));
        context.begin_source(look, instance.position, instance.audience(), Some(instance))
    }

    /// Its box at a size of 1.
    fn patch(&self, decal: &format::Decal, instance: &Instance) -> Patch {
        let centre = instance.to_world(Vec3::from(decal.position).as_dvec3());
        let ahead = heading(instance.rotation);
        if decal.kind != DecalKind::Shadow {
            let half_size = DVec2::new(1.0, decal.aspect.into()) * f64::from(decal.radius * instance.scale);
            let reach = 2.0 * half_size.max_element();
            return Patch { centre, ahead: self.turn.rotate(ahead), half_size, heights: [-reach, reach] };
        }
        let limit = Vec3::splat(SHADOW_METRES_MAX);
        let [low, high] =
            instance.body().bounds.map(|corner| (corner.clamp(-limit, limit) * instance.scale).as_dvec3());
        let middle = low.midpoint(high);
        let half = ((high - low) / 2.0).max(DVec3::splat(MOVE_METRES_MIN));
        let shift = ahead.perp() * middle.x - ahead * middle.z;
        let half_size = ahead.perp().abs() * half.x + ahead.abs() * half.z;
        Patch {
            centre: centre + DVec3::new(shift.x, 0.0, shift.y),
            ahead: DVec2::NEG_Y,
            half_size,
            heights: [-5.0 / 3.0 * half.y, half.y],
        }
    }
}

fn has_moved(old: &Patch, new: &Patch) -> bool {
    let resized = (old.half_size - new.half_size).abs().max_element().max((old.heights[1] - new.heights[1]).abs());
    old.centre.distance(new.centre).max(resized) >= MOVE_METRES_MIN || old.ahead.distance(new.ahead) >= TURN_RADIANS_MIN
}

/// The alpha at a height from the centre of a box that spans `heights`.
fn fade(kind: DecalKind, [bottom, top]: [f64; 2], height: f64) -> f64 {
    let fraction = (height - bottom) / (top - bottom);
    match kind {
        DecalKind::Shadow => (6.0 * fraction).min(6.0 - 6.0 * fraction),
        DecalKind::Ring | DecalKind::Ground => (top - height.abs()) / (0.75 * top),
    }
}

impl Drawable for Decal {
    fn is_authored(&self) -> bool {
        true
    }

    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        let decal = &instance.effect.file().decals[self.index];
        if self.drawing.is_none() {
            self.drawing = Some(self.begin(instance, context));
        } else {
            self.drawing.iter_mut().for_each(Retained::begin_tick);
        }
        let placed = self
            .projected
            .filter(|_| !instance.changes.pose && self.resting == 0)
            .unwrap_or_else(|| self.patch(decal, instance));
        let Some(drawing) = &mut self.drawing else { return false };
        let age = drawing.source.age_subticks(0.0);
        let life = if decal.life > 0.0 { context.subticks(decal.life.into()) } else { 0 };
        if if life > 0 { age >= life.into() } else { instance.life != Life::Playing } {
            return false;
        }
        self.shown = !instance.shown.hidden;
        if !self.shown {
            self.projected = None;
            return true;
        }
        let largest =
            |patch: Patch| Patch { half_size: patch.half_size * f64::from(decal.draw.size.bounds()[1]), ..patch };
        let reshaped = |patch: Patch| context.world.changed && context.world.scenery.reshapes(&largest(patch).bounds());
        let kept = self.projected.filter(|old| self.resting > 0 || (!has_moved(old, &placed) && !reshaped(*old)));
        self.resting = self.resting.saturating_sub(1);
        let patch = *self.projected.insert(kept.unwrap_or(placed));
        if kept.is_none() {
            context.counters.projections += 1;
            largest(patch).push_ground(
                &context.world.scenery,
                false,
                |height| fade(decal.kind, patch.heights, height),
                context.canvas,
            );
            if context.canvas.pushed() > 4 * limits::SOURCE_ROWS_MAX {
                self.resting = context.rate.per_second();
            }
        }
        let tint = self.tint.at(age / f64::from(SUBTICKS) * context.rate.tick_seconds(), instance);
        let projector = Some(patch.projector(patch.half_size));
        let stance = Stance { tint, life, projector, ..Stance::of(instance, patch.centre) };
        drawing.commit(context.canvas, stance, if kept.is_some() { Keep::All } else { Keep::Nothing });
        true
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        self.drawing.as_ref().zip(Some(self.shown))
    }
}
