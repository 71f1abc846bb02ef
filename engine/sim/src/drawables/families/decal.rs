//! Decals that follow their instance: blob shadows, rings and ground effects.
//!
//! A decal travels as its box, and each viewer lays it on the surfaces that it holds. The box's sizes are its source's
//! one row, and its place and rotation are the source's pose. So a move sends a pose, and a still decal sends nothing.

use std::sync::Arc;

use emberline_codec::{self as codec, Header, ProjectionBox, SUBTICKS, Stance, heading, is_upright, level_vector};
use emberline_effects::format::{Blend, DecalKind, EffectFile};
use emberline_lane::ladder;
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::claim::GroundClaim;
use crate::drawables::context::DrawContext;
use crate::drawables::paint::{Style, Tint, largest_size};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::math::{Random, derive_seed, sin_cos};
use crate::particles::{Drivers, Number};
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

/// The step of a box's sizes. They are sent once, so it can be fine enough for the smallest decal.
const SIZE_STEP: f64 = 1.0 / (1 << 20) as f64;
/// A smaller move is not sent.
const MOVE_METRES_MIN: f64 = 0.001;
/// A smaller rotation is not sent.
const TURN_RADIANS_MIN: f64 = 0.001;
/// An owner's bounds count towards its shadow up to this far out, which is 5 yards.
const SHADOW_METRES_MAX: f32 = 4.572;
/// Hidden ground is claimed this far about a box, since a viewer draws it between ticks and a host may move it.
const CLAIM_MARGIN_METRES: f64 = 2.0;

/// Where viewers have been told that a decal is.
#[derive(Debug)]
struct Placed {
    decal: codec::Decal,
    /// What keeps the hidden ground under the decal in the stream.
    claim: Arc<GroundClaim>,
}

#[derive(Debug)]
struct Decal {
    /// The decal's index in its effect's file.
    index: usize,
    /// The decal's own rotation about Y, as a complex number on (x, z).
    rotation: DVec2,
    radius: Number,
    seed: u64,
    tint: Tint,
    retained: Option<RetainedSource>,
    /// The decal's place; `None` while it does not show.
    placed: Option<Placed>,
    /// The length of its life; 0 if it lasts for as long as its instance plays.
    life_subticks: u32,
}

impl Decal {
    fn new(file: &EffectFile, index: usize, seed: u64) -> Self {
        let decal = &file.decals[index];
        // The tint draws from the seed itself.
        let angle = Random::new(!seed).between(decal.angle.ends());
        let (sin, cos) = sin_cos(angle);
        // Torches that are lit together must not flicker in step, but a timed decal plays as it was authored.
        let new_tint = if decal.life > 0.0 { Tint::new } else { Tint::with_random_phase };
        Self {
            index,
            rotation: DVec2::new(cos.into(), (-sin).into()).normalize(),
            radius: Number::new(&decal.radius, file),
            seed,
            tint: new_tint(&decal.draw, file, seed),
            retained: None,
            placed: None,
            life_subticks: 0,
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
        let vertices = v1::Vertices { form: Form::Decal.into(), step: SIZE_STEP, ..Default::default() };
        let build = || style.look(&decal.draw, effect, decal.texture(), vertices);
        let look = context.looks.of_effect(effect, &format!("decal/{}", self.index), build);
        // The row holds the instance's scale, which may change.
        let header = context.new_instance_header(look, instance);
        context.new_source(Header { space: Space::Local, ..header })
    }

    /// Returns the decal as it should be now.
    fn wanted(&self, instance: &Instance, world: &World) -> codec::Decal {
        let authored = &instance.effect.file().decals[self.index];
        let centre = instance.offset_to_world(authored.position);
        // Starting from the same seed in every tick keeps a random radius steady.
        let drivers = Drivers { parameters: &instance.parameters, time: 0.0 };
        let radius = self.radius.draw(drivers, &mut Random::new(derive_seed(self.seed, 1)));
        let half_size = DVec2::new(1.0, authored.aspect.into()) * f64::from(radius * instance.scale);
        let half_height = 2.0 * half_size.max_element();
        let box_towards =
            |ahead: DVec2| ProjectionBox { centre, ahead, half_size, bottom: -half_height, top: half_height };
        let standing = |unit_box: ProjectionBox, stance: Stance| codec::Decal {
            unit_box,
            stance,
            size_max: largest_size(&authored.draw).into(),
            level_ground_gives_way: world.scenery.level_ground.is_some_and(|ground| ground.gives_way),
        };

        match authored.kind {
            DecalKind::Shadow => standing(shadow_box(centre, instance), Stance::Shadow),
            DecalKind::Ground if !authored.upright && !is_upright(instance.rotation) => {
                let own_rotation =
                    standing(box_towards(self.rotation.rotate(DVec2::NEG_Y)), Stance::Upright).rotation();
                standing(box_towards(DVec2::NEG_Y), Stance::Tilted(instance.rotation * own_rotation))
            }
            DecalKind::Ground | DecalKind::Ring => {
                standing(box_towards(self.rotation.rotate(heading(instance.rotation))), Stance::Upright)
            }
        }
    }

    /// Returns the decal to place, unless it can stay as it is for this tick.
    fn to_place(&self, instance: &Instance, world: &World) -> Option<codec::Decal> {
        let wanted = self.wanted(instance, world);
        let Some(placed) = self.placed.as_ref().filter(|placed| !has_moved(&placed.decal, &wanted)) else {
            return Some(wanted);
        };
        let level_ground_gives_way = wanted.level_ground_gives_way;
        self.is_disturbed_by(world).then_some(codec::Decal { level_ground_gives_way, ..placed.decal })
    }

    /// Commits the decal's place and tint, which writes a block only if they have changed.
    fn show(&mut self, retained: &mut RetainedSource, instance: &Instance, context: &mut DrawContext<'_>) {
        let was_hidden = self.placed.is_none();
        let mut kept_rows = KeptRows::All;
        if let Some(decal) = self.to_place(instance, context.world) {
            self.placed = Some(place(decal, retained.source.header().audience.layer, context));
            kept_rows = KeptRows::None;
        }
        let Some(Placed { decal: placed, .. }) = &self.placed else { return };
        let state = DrawState {
            rotation: placed.rotation(),
            // It does not slide from where it was before it was hidden.
            is_teleport: was_hidden || instance.changes.teleported,
            life_subticks: self.life_subticks,
            ..self.tint.draw_state(instance, placed.unit_box.centre)
        };
        retained.commit(context.rows, state, kept_rows);
    }
}

/// Pushes the row of a decal, and claims the surfaces about it for a layer.
fn place(decal: codec::Decal, layer: u32, context: &mut DrawContext<'_>) -> Placed {
    context.rows.push(decal.row());
    let claim = Arc::new(GroundClaim { bounds: decal.bounds().grown(CLAIM_MARGIN_METRES), layer });
    context.ground_claims.push(claim.clone());
    Placed { decal, claim }
}

/// Returns the box of a blob shadow: its owner's bounds, rotated with the owner. Viewers box it again.
fn shadow_box(origin: DVec3, instance: &Instance) -> ProjectionBox {
    let limit = Vec3::splat(SHADOW_METRES_MAX);
    let [low, high] = instance.body().bounds.map(|corner| (corner.clamp(-limit, limit) * instance.scale).as_dvec3());
    let middle = low.midpoint(high);
    let half = ((high - low) / 2.0).max(DVec3::splat(MOVE_METRES_MIN));
    let ahead = heading(instance.rotation);
    ProjectionBox {
        centre: origin + level_vector(ahead.perp() * middle.x - ahead * middle.z),
        ahead,
        half_size: half.xz(),
        bottom: -5.0 / 3.0 * half.y,
        top: half.y,
    }
}

fn has_moved(old_decal: &codec::Decal, new_decal: &codec::Decal) -> bool {
    let old = old_decal.unit_box;
    let new = new_decal.unit_box;
    let resizing = (old.half_size - new.half_size).abs().max_element().max((old.top - new.top).abs());
    let movement = old.centre.distance(new.centre).max(resizing);
    let turn = match (old_decal.stance, new_decal.stance) {
        // The vector part of a small rotation is half its angle long.
        (Stance::Tilted(old_tilt), Stance::Tilted(new_tilt)) => 2.0 * (old_tilt.conjugate() * new_tilt).xyz().length(),
        (old_stance, new_stance) if old_stance != new_stance => f64::INFINITY,
        _ => old.ahead.distance(new.ahead),
    };
    movement >= MOVE_METRES_MIN || turn >= TURN_RADIANS_MIN
}

impl Drawable for Decal {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let decal = &instance.effect.file().decals[self.index];
        if let Some(retained) = &mut self.retained {
            retained.begin_tick();
        }
        let mut retained = self.retained.take().unwrap_or_else(|| self.new_source(instance, context));
        let is_timed = decal.life > 0.0;
        self.life_subticks = if is_timed { context.subticks(decal.life.into()) } else { 0 };
        let is_over = if is_timed {
            retained.age_subticks() >= self.life_subticks.into()
        } else {
            instance.life != Life::Playing
        };
        if is_over {
            return Progress::Ended;
        }

        if instance.effective.is_hidden {
            self.placed = None;
        } else {
            self.show(&mut retained, instance, context);
        }
        self.retained = Some(retained);
        Progress::Running
    }

    fn source(&self) -> Option<&RetainedSource> {
        self.retained.as_ref()
    }

    fn quiet_ticks(&self, _: &Instance) -> u64 {
        if self.life_subticks == 0 {
            return u64::MAX;
        }
        let age_subticks = self.retained.as_ref().map_or(0.0, RetainedSource::age_subticks);
        // It wakes a tick before the one that it ends in. The cast makes 0 of less.
        ((f64::from(self.life_subticks) - age_subticks) / f64::from(SUBTICKS) - 1.0) as u64
    }

    /// New surfaces must be claimed, and new level ground may not give way as the old did.
    fn is_disturbed_by(&self, world: &World) -> bool {
        let is_reshaped = |bounds| world.scenery.reshapes_under(bounds) || world.scenery.changes_solids_in(&bounds);
        world.has_changed && self.placed.as_ref().is_some_and(|placed| is_reshaped(placed.claim.bounds))
    }

    fn skip(&mut self, ticks: u64) {
        if let Some(retained) = &mut self.retained {
            retained.source.skip(ticks);
        }
    }

    fn is_shown(&self) -> bool {
        self.placed.is_some()
    }
}
