//! The map of highest surfaces that weather lands on, as one source for each square. It exists only in weather.

use std::collections::{BTreeMap, BTreeSet};

use emberline_codec::{Audience, Bounds, HEIGHTS_SIDE};
use emberline_proto::v1::{self, vertices::Form};
use glam::{DVec3, Vec3Swizzles};

use super::{DrawContext, Keep, Retained, Stance, plain_look};
use crate::world::Feature;

const SIDE_METRES: f64 = HEIGHTS_SIDE as f64;
const SQUARES_MAX: usize = 4096;
/// Of one feature, only this much about its middle is mapped, so that an ocean cannot take every square.
const FEATURE_METRES_MAX: f64 = 1024.0;
/// Squares measured in one tick, so that a change of weather in a large world stalls none.
const SQUARES_PER_TICK: usize = 16;
/// Well past the corners of the square that weather fills.
const AUDIENCE: Audience = Audience { range: 256.0, ..Audience::PUBLIC };

#[derive(Debug, Default)]
pub(crate) struct Heights {
    squares: BTreeMap<[i64; 2], Retained>,
    stale: BTreeSet<[i64; 2]>,
    active: bool,
}

impl Heights {
    pub(crate) fn tick(&mut self, falling: bool, context: &mut DrawContext<'_>) {
        let world = context.world;
        if !falling {
            *self = Self::default();
        } else if !std::mem::replace(&mut self.active, true) {
            world.scenery.all_bounds().for_each(|bounds| self.mark(bounds, context));
        } else if world.changed {
            world.scenery.changes.iter().filter_map(Feature::bounds).for_each(|bounds| self.mark(bounds, context));
        }
        self.squares.values_mut().for_each(Retained::begin_tick);
        for _ in 0..SQUARES_PER_TICK {
            if let Some(square) = self.stale.pop_first() {
                self.measure(square, context);
            }
        }
    }

    fn mark(&mut self, bounds: Bounds, context: &mut DrawContext<'_>) {
        let mapped = Bounds { half_size: bounds.half_size.min(DVec3::splat(FEATURE_METRES_MAX / 2.0)), ..bounds };
        let [low, high] = [mapped.low(), mapped.high()].map(|corner| (corner.xz() / SIDE_METRES).floor().as_i64vec2());
        let mut whole = mapped.half_size.xz() == bounds.half_size.xz();
        for square in (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| [column, row])) {
            let fits = self.squares.contains_key(&square) || self.squares.len() + self.stale.len() < SQUARES_MAX;
            whole &= fits;
            self.stale.extend(fits.then_some(square));
        }
        if !whole {
            context.notices.raise("heights-over-limit", "", context.tick, || {
                format!("weather falls through some surfaces: the limits are {SQUARES_MAX} squares of {SIDE_METRES} m, and {FEATURE_METRES_MAX} m of one feature")
            });
        }
    }

    fn measure(&mut self, square: [i64; 2], context: &mut DrawContext<'_>) {
        let origin = DVec3::new(square[0] as f64, 0.0, square[1] as f64) * SIDE_METRES;
        let middle =
            |cell: usize| origin + DVec3::new((cell % HEIGHTS_SIDE) as f64, 0.0, (cell / HEIGHTS_SIDE) as f64) + 0.5;
        let tops: Vec<_> =
            (0..HEIGHTS_SIDE.pow(2)).map(middle).map(|at| context.world.scenery.top(at.x, at.z)).collect();
        let Some(highest) = tops.iter().flatten().copied().reduce(f64::max) else {
            self.squares.remove(&square);
            return;
        };
        let drawing = self.squares.entry(square).or_insert_with(|| {
            let vertices = Some(v1::Vertices { form: Form::Heights.into(), step: 1.0 / 128.0, ..Default::default() });
            let look =
                context.look("heights", || v1::Look { vertices, ..plain_look("heights", "solid", Default::default()) });
            context.begin_source(look, origin, AUDIENCE, None)
        });
        // The lowest value of a row means no surface.
        tops.into_iter().for_each(|top| context.canvas.push([top.unwrap_or(f64::MIN)]));
        let anchor = (origin + SIDE_METRES / 2.0).with_y(highest);
        drawing.commit(context.canvas, Stance::at(anchor), Keep::Nothing);
    }

    pub(crate) fn drawings(&self) -> impl Iterator<Item = &Retained> {
        self.squares.values()
    }
}
