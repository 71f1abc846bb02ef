//! Decals that follow their instance: blob shadows, rings and ground effects.
//!
//! A decal is projected again only when its box moves or the ground in it changes, so a still one costs nothing.

use emberline_effects::format::{self, Blend, DecalKind, EffectFile};
use emberline_lane::ladder;
use glam::{DVec2, DVec3, Vec3};

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::paint::{Style, Tint, largest_size};
use crate::drawables::projection::{
    PROJECTED_ROWS, ProjectionBox, Receivers, heading, is_over_row_limit, level_vector,
};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::math::{Random, sin_cos};
use crate::scene::{Instance, Life};
use crate::world::World;

pub(super) const FAMILY: Family =
    Family { count: |file| file.decals.len(), create: |file, index, seed| Box::new(Decal::new(file, index, seed)) };

const RING: Style =
    Style { rung: ladder::GROUND_EFFECTS, raster: ladder::GROUND_EFFECT_RASTER, ..Style::additive("ring") };
const GROUND: Style = Style { family: "ground-effect", fog: None, ..RING };
const SHADOW: Style = Style {
    blend: Blend::Multiply,
    rung: ladder::BLOB_SHADOWS,
    raster: ladder::SHADOW_RASTER,
    ..Style::additive("shadow")
};

/// A smaller move keeps the projection.
const MOVE_METRES_MIN: f64 = 0.001;
/// A smaller rotation keeps the projection.
const TURN_RADIANS_MIN: f64 = 0.001;
/// An owner's bounds count towards its shadow up to this far out, which is 5 yards.
const SHADOW_METRES_MAX: f32 = 4.572;

#[derive(Debug)]
struct Decal {
    /// The decal's index in its effect's file.
    index: usize,
    /// The decal's own rotation about Y, as a complex number on (x, z).
    rotation: DVec2,
    tint: Tint,
    retained: Option<RetainedSource>,
    /// The box of the latest projection, at a size of 1.
    projected_box: Option<ProjectionBox>,
    /// The ticks until a projection that was too large to draw is tried again.
    retry_ticks: u32,
    is_shown: bool,
}

impl Decal {
    fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let decal = &file.decals[index];
        // The tint draws from the seed itself.
        let angle = Random::new(!seed).between(decal.angle.ends());
        let (sin, cos) = sin_cos(angle);
        Self {
            index,
            rotation: DVec2::new(cos.into(), (-sin).into()).normalize(),
            tint: Tint::new(&decal.draw, file, seed),
            retained: None,
            projected_box: None,
            retry_ticks: 0,
            is_shown: false,
        }
    }

    fn new_source(&self, instance: &Instance, context: &mut DrawContext<'_>) -> RetainedSource {
        let effect = &instance.effect;
        let decal = &effect.file().decals[self.index];
        let style = match decal.kind {
            DecalKind::Ground => GROUND,
            DecalKind::Ring => RING,
            DecalKind::Shadow => SHADOW,
        };
        let build = || style.look(&decal.draw, effect, decal.texture(), PROJECTED_ROWS);
        let look = context.looks.of_effect(effect, &format!("decal/{}", self.index), build);
        context.new_world_source(look, instance)
    }

    /// Returns the box that the decal should have now, at a size of 1.
    fn wanted_box(&self, decal: &format::Decal, instance: &Instance) -> ProjectionBox {
        let centre = instance.offset_to_world(decal.position);
        if decal.kind == DecalKind::Shadow {
            return shadow_box(centre, instance);
        }
        let half_size = DVec2::new(1.0, decal.aspect.into()) * f64::from(decal.radius * instance.scale);
        let half_height = 2.0 * half_size.max_element();
        let ahead = self.rotation.rotate(heading(instance.rotation));
        ProjectionBox { centre, ahead, half_size, bottom: -half_height, top: half_height }
    }

    /// Returns the box of the latest projection, if that can stay for this tick.
    fn reusable_box(&self, decal: &format::Decal, instance: &Instance, world: &World) -> Option<ProjectionBox> {
        let projected = self.projected_box?;
        if self.retry_ticks > 0 {
            return Some(projected);
        }
        let is_displaced = instance.changes.pose && has_moved(&projected, &self.wanted_box(decal, instance));
        let is_reshaped = || world.has_changed && world.scenery.reshapes(&at_largest_size(projected, decal).bounds());
        (!is_displaced && !is_reshaped()).then_some(projected)
    }

    /// Pushes the ground in the box that the decal should have now, and returns that box.
    fn project(&mut self, decal: &format::Decal, instance: &Instance, context: &mut DrawContext<'_>) -> ProjectionBox {
        let wanted = match self.projected_box {
            // Only the ground has changed, so moves that were too small to count still do not.
            Some(projected) if !instance.changes.pose => projected,
            _ => self.wanted_box(decal, instance),
        };
        let alpha = |height| fade(decal.kind, &wanted, height);
        at_largest_size(wanted, decal).push_ground(&context.world.scenery, Receivers::AllGround, alpha, context.rows);
        context.counters.projections += 1;
        if is_over_row_limit(context.rows) {
            self.retry_ticks = context.rate.per_second();
        }
        self.projected_box = Some(wanted);
        wanted
    }
}

/// Returns the box of a blob shadow: its owner's bounds, rotated with the owner and boxed again in the world's axes.
fn shadow_box(origin: DVec3, instance: &Instance) -> ProjectionBox {
    let limit = Vec3::splat(SHADOW_METRES_MAX);
    let [low, high] = instance.body().bounds.map(|corner| (corner.clamp(-limit, limit) * instance.scale).as_dvec3());
    let middle = low.midpoint(high);
    let half = ((high - low) / 2.0).max(DVec3::splat(MOVE_METRES_MIN));
    let ahead = heading(instance.rotation);
    let right = ahead.perp();
    ProjectionBox {
        centre: origin + level_vector(right * middle.x - ahead * middle.z),
        ahead: DVec2::NEG_Y,
        half_size: right.abs() * half.x + ahead.abs() * half.z,
        bottom: -5.0 / 3.0 * half.y,
        top: half.y,
    }
}

/// Widens a box to all that the decal's size curve can cover, so that growing needs no new projection.
fn at_largest_size(unit_box: ProjectionBox, decal: &format::Decal) -> ProjectionBox {
    ProjectionBox { half_size: unit_box.half_size * f64::from(largest_size(&decal.draw)), ..unit_box }
}

fn has_moved(old: &ProjectionBox, new: &ProjectionBox) -> bool {
    let resizing = (old.half_size - new.half_size).abs().max_element().max((old.top - new.top).abs());
    let movement = old.centre.distance(new.centre).max(resizing);
    movement >= MOVE_METRES_MIN || old.ahead.distance(new.ahead) >= TURN_RADIANS_MIN
}

/// Returns the alpha at a height over a box's centre, before it is kept within 0 to 1.
fn fade(kind: DecalKind, &ProjectionBox { bottom, top, .. }: &ProjectionBox, height: f64) -> f64 {
    match kind {
        // A shadow fades over the outer sixth at each end.
        DecalKind::Shadow => {
            let fraction = (height - bottom) / (top - bottom);
            (6.0 * fraction).min(6.0 - 6.0 * fraction)
        }
        // The others fade over the outer three quarters of each half.
        DecalKind::Ring | DecalKind::Ground => (top - height.abs()) / (0.75 * top),
    }
}

impl Drawable for Decal {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let decal = &instance.effect.file().decals[self.index];
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let mut retained = self.retained.take().unwrap_or_else(|| self.new_source(instance, context));
        let is_timed = decal.life > 0.0;
        let life_subticks = if is_timed { context.subticks(decal.life.into()) } else { 0 };
        let is_over =
            if is_timed { retained.age_subticks() >= life_subticks.into() } else { instance.life != Life::Playing };
        if is_over {
            return Progress::Ended;
        }

        self.is_shown = !instance.effective.is_hidden;
        if self.is_shown {
            let reusable = self.reusable_box(decal, instance, context.world);
            self.retry_ticks = self.retry_ticks.saturating_sub(1);
            let kept_rows = if reusable.is_some() { KeptRows::All } else { KeptRows::None };
            let projected = reusable.unwrap_or_else(|| self.project(decal, instance, context));
            let state = DrawState {
                tint: self.tint.color_at(retained.age_seconds(context.rate), instance),
                life_subticks,
                projector: Some(projected.projector(projected.half_size)),
                ..DrawState::of(instance, projected.centre)
            };
            retained.commit(context.rows, state, kept_rows);
        } else {
            // It does not follow the ground while it is hidden, so it is projected afresh when it shows again.
            self.projected_box = None;
        }
        self.retained = Some(retained);
        Progress::Running
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    fn is_shown(&self) -> bool {
        self.is_shown
    }
}
