//! Footprints: each footfall on soft ground is projected once, and fades.

use emberline_codec::{Audience, Header, ProjectionBox, heading, level_vector};
use emberline_effects::format::{self, Blend, EffectFile};
use emberline_lane::ladder;
use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::drawable::{Drawable, Family, Progress};
use crate::drawables::context::DrawContext;
use crate::drawables::marks::MarkKind;
use crate::drawables::paint::{MarkTint, Style, largest_size};
use crate::drawables::projection::{PROJECTED_ROWS, push_soft_ground};
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::scene::{Footfall, Instance, Life};

pub(super) const FAMILY: Family = Family {
    count: |file| file.footprints.as_slice().len(),
    create: |file, index, seed| Box::new(Footprints::new(file, &file.footprints.as_slice()[index], seed)),
};

const STYLE: Style = Style {
    blend: Blend::Alpha,
    rung: ladder::FOOTPRINTS,
    raster: ladder::SHADOW_RASTER,
    // min(127/255, 1 − the life fraction)
    alpha: &[[128.0 / 255.0, 127.0 / 255.0], [1.0, 0.0]],
    ..Style::additive("footprint")
};
/// No view gets a print from further off than this, which is 50 yards.
const RANGE_METRES: f32 = 45.72;
/// A print lies on the ground within this of the foot's height, which is a yard.
const HALF_HEIGHT_METRES: f64 = 0.9144;

#[derive(Debug)]
struct Footprints {
    tint: MarkTint,
    age_ticks: u64,
    /// The (x, z) of the owner at its latest stride.
    stride_start: Option<DVec2>,
    is_right_foot_next: bool,
}

impl Footprints {
    fn new(file: &EffectFile, prints: &format::Footprints, seed: u64) -> Self {
        Self {
            tint: MarkTint::new(&prints.draw, file, seed),
            age_ticks: 0,
            stride_start: None,
            is_right_foot_next: false,
        }
    }

    /// Returns a footfall if the owner has gone a whole stride since its last.
    fn stride(&mut self, prints: &format::Footprints, instance: &Instance) -> Option<Footfall> {
        let here = instance.position.xz();
        if instance.changes.teleported {
            self.stride_start = None;
        }
        let start = *self.stride_start.get_or_insert(here);
        let has_strode = prints.stride > 0.0 && start.distance(here) >= f64::from(prints.stride * instance.scale);
        if !has_strode {
            return None;
        }
        let is_right_foot = self.is_right_foot_next;
        self.is_right_foot_next = !is_right_foot;
        self.stride_start = Some(here);
        Some(Footfall { position: None, is_right_foot })
    }

    fn leave_mark(
        &self,
        footfall: Footfall,
        prints: &format::Footprints,
        instance: &Instance,
        context: &mut DrawContext<'_>,
    ) {
        let scenery = &context.world.scenery;
        let ahead = heading(instance.rotation);
        let side = if footfall.is_right_foot { 1.0 } else { -1.0 };
        let sideways = ahead.perp() * (side * f64::from(prints.spread * instance.scale));
        let centre = footfall.position.unwrap_or(instance.position + level_vector(sideways));
        let half_size = (Vec2::from(prints.size) * instance.scale).as_dvec2();
        let projection = ProjectionBox {
            centre,
            ahead,
            half_size: half_size * f64::from(largest_size(&prints.draw)),
            bottom: -HALF_HEIGHT_METRES,
            top: HALF_HEIGHT_METRES,
        };
        push_soft_ground(&projection, scenery, context.rows);
        if context.rows.value_count() == 0 {
            return;
        }

        let mut state = DrawState {
            tint: self.tint.color_at(self.age_ticks as f64 * context.rate.tick_seconds(), instance),
            life_subticks: context.subticks(prints.life.into()),
            // The texture is of a left foot, and is mirrored for a right one.
            projector: Some(projection.projector(half_size * DVec2::new(-side, 1.0))),
            palette: instance.effective.palette,
            ..DrawState::at(centre)
        };
        // A print is under water if it is, wherever the top of its owner may be.
        state.standing.submerged = scenery.water_over(centre).is_some();
        let mut mark = new_source(centre, prints, instance, context);
        mark.commit(context.rows, state, KeptRows::None);
        context.add_mark(MarkKind::Footprint, instance, mark);
    }
}

fn new_source(
    centre: DVec3,
    prints: &format::Footprints,
    instance: &Instance,
    context: &mut DrawContext<'_>,
) -> RetainedSource {
    let effect = &instance.effect;
    let build = || STYLE.look(&prints.draw, effect, prints.texture(), PROJECTED_ROWS);
    let look = context.looks.of_effect(effect, "footprints", build);
    let audience = Audience { range: RANGE_METRES.min(effect.file().range), ..instance.audience() };
    let header = context.new_instance_header(look, instance);
    context.new_source(Header { origin: centre, audience, ..header })
}

impl Drawable for Footprints {
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress {
        let Some(prints) = &instance.effect.file().footprints else { return Progress::Ended };
        if instance.life != Life::Playing {
            return Progress::Ended;
        }
        if !instance.effective.is_hidden {
            if let Some(footfall) = self.stride(prints, instance) {
                self.leave_mark(footfall, prints, instance, context);
            }
            for &footfall in instance.footfalls() {
                self.leave_mark(footfall, prints, instance, context);
            }
        }
        self.age_ticks += 1;
        Progress::Running
    }
}
