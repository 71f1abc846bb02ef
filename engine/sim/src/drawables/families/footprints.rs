//! Footprints: each footfall on soft ground is projected once, and fades.

use emberline_codec::Audience;
use emberline_effects::format::{self, Blend, EffectFile};
use emberline_lane::ladder;
use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::marks::Kind;
use super::paint::{Style, Tint};
use super::projection::{PROJECTED, Patch, heading};
use super::{DrawContext, Drawable, Keep, Retained, Stance};
use crate::scene::{Footfall, Instance, Life};

const STYLE: Style = Style {
    blend: Blend::Alpha,
    rung: ladder::FOOTPRINTS,
    raster: ladder::SHADOW_RASTER,
    // min(127/255, 1 − the life fraction)
    alpha: &[[128.0 / 255.0, 127.0 / 255.0], [1.0, 0.0]],
    ..Style::of("footprint")
};
const RANGE_METRES: f32 = 45.72;
const HALF_HEIGHT_METRES: f64 = 0.9144;

#[derive(Debug)]
pub(super) struct Footprints {
    tint: Tint,
    ticks: u64,
    /// Where the owner was at its latest stride.
    stepped_at: Option<DVec2>,
    right: bool,
}

impl Footprints {
    pub(super) fn new(file: &EffectFile, prints: &format::Footprints, seed: u64) -> Self {
        Self { tint: Tint::new(&prints.draw, file, seed), ticks: 0, stepped_at: None, right: false }
    }

    /// The footfall that the owner's own travel has earned.
    fn stride(&mut self, prints: &format::Footprints, instance: &Instance) -> Option<Footfall> {
        let here = instance.position.xz();
        let from = *self.stepped_at.insert(self.stepped_at.filter(|_| !instance.changes.teleported).unwrap_or(here));
        (prints.stride > 0.0 && from.distance(here) >= f64::from(prints.stride * instance.scale)).then(|| {
            self.stepped_at = Some(here);
            self.right = !self.right;
            Footfall { position: None, right: !self.right }
        })
    }

    fn print(
        &self,
        Footfall { position, right }: Footfall,
        prints: &format::Footprints,
        instance: &Instance,
        context: &mut DrawContext<'_>,
    ) {
        let ahead = heading(instance.rotation);
        let side = if right { 1.0 } else { -1.0 };
        let beside = ahead.perp() * (side * f64::from(prints.spread * instance.scale));
        let centre = position.unwrap_or(instance.position + DVec3::new(beside.x, 0.0, beside.y));
        let half_size = (Vec2::from(prints.size) * instance.scale).as_dvec2();
        let largest = half_size * f64::from(prints.draw.size.bounds()[1]);
        let patch = Patch { centre, ahead, half_size: largest, heights: [-HALF_HEIGHT_METRES, HALF_HEIGHT_METRES] };
        patch.push_ground(&context.world.scenery, true, |_| 1.0, context.canvas);
        if context.canvas.pushed() == 0 {
            return;
        }
        let effect = &instance.effect;
        let look = context.look_of(effect, &format!("{}/footprints", effect.name()), || {
            STYLE.look(&prints.draw, effect, prints.texture(), PROJECTED)
        });
        let audience = Audience { range: RANGE_METRES.min(effect.file().range), ..instance.audience() };
        let mut mark = context.begin_source(look, centre, audience, Some(instance));
        let tint = self.tint.at(self.ticks as f64 * context.rate.tick_seconds(), instance);
        let life = context.subticks(prints.life.into());
        let projector = Some(patch.projector(half_size * DVec2::new(-side, 1.0)));
        // A print is under water if it is, wherever the top of its owner may be.
        let mut stance = Stance { tint, life, projector, ..Stance::at(centre) };
        stance.standing.submerged = context.world.scenery.water_over(centre).is_some();
        mark.commit(context.canvas, stance, Keep::Nothing);
        context.counters.projections += 1;
        context.counters.marks_evicted += u64::from(context.marks.add(Kind::Footprint, instance, mark));
    }
}

impl Drawable for Footprints {
    fn is_authored(&self) -> bool {
        true
    }

    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool {
        let (Some(prints), Life::Playing) = (&instance.effect.file().footprints, instance.life) else { return false };
        if !instance.shown.hidden {
            for footfall in self.stride(prints, instance).iter().chain(instance.footfalls()) {
                self.print(*footfall, prints, instance, context);
            }
        }
        self.ticks += 1;
        true
    }

    fn source(&self) -> Option<(&Retained, bool)> {
        None
    }
}
