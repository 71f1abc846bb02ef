//! The map of highest surfaces that weather lands on, as one source for each square. It exists only in weather.
//!
//! A square has one row for each square metre, which holds the height of the highest surface over its middle.

use std::collections::{BTreeMap, BTreeSet};

use emberline_codec::{Audience, Bounds, HEIGHTS_SIDE};
use emberline_proto::v1::{self, vertices::Form};
use glam::{DVec3, Vec3Swizzles};

use crate::drawables::context::DrawContext;
use crate::drawables::paint::plain_look;
use crate::drawables::retained::{DrawState, KeptRows, RetainedSource};
use crate::world::Feature;

const SIDE_METRES: f64 = HEIGHTS_SIDE as f64;
const SQUARES_MAX: usize = 4096;
/// Of one feature, only this much about its middle is mapped, so that an ocean cannot take every square.
const FEATURE_METRES_MAX: f64 = 1024.0;
/// The most squares that one tick measures, so that a change of weather in a large world stalls none.
const SQUARES_PER_TICK: usize = 16;
const STEP_METRES: f64 = 1.0 / 128.0;
/// The range is well past the corners of the square that weather fills.
const AUDIENCE: Audience = Audience { range: 256.0, ..Audience::PUBLIC };
/// The value that is pushed for a cell with no surface. It is sent as the lowest that a row can hold.
const NO_SURFACE: f64 = f64::MIN;

/// A square of the map, by its least corner in units of its side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Square {
    x: i64,
    z: i64,
}

/// The squares that have a surface in them.
#[derive(Debug, Default)]
pub(crate) struct HeightMap {
    squares: BTreeMap<Square, RetainedSource>,
    /// The squares that have yet to be measured, or measured again.
    stale: BTreeSet<Square>,
    /// Whether weather was falling at the tick before.
    is_active: bool,
}

impl HeightMap {
    pub(crate) fn tick(&mut self, is_falling: bool, context: &mut DrawContext<'_>) {
        if !is_falling {
            *self = Self::default();
            return;
        }
        let world = context.world;
        if !self.is_active {
            self.is_active = true;
            for bounds in world.scenery.all_bounds() {
                self.mark_stale(bounds, context);
            }
        } else if world.has_changed {
            for bounds in world.scenery.changes.iter().filter_map(Feature::bounds_for_weather) {
                self.mark_stale(bounds, context);
            }
        }

        for retained in self.squares.values_mut() {
            retained.begin_tick();
        }
        for _ in 0..SQUARES_PER_TICK {
            let Some(square) = self.stale.pop_first() else { break };
            self.measure(square, context);
        }
    }

    /// Has the squares under a feature measured, as far as the limits allow.
    fn mark_stale(&mut self, bounds: Bounds, context: &mut DrawContext<'_>) {
        let mapped = Bounds { half_size: bounds.half_size.min(DVec3::splat(FEATURE_METRES_MAX / 2.0)), ..bounds };
        let first = (mapped.low().xz() / SIDE_METRES).floor().as_i64vec2();
        let last = (mapped.high().xz() / SIDE_METRES).floor().as_i64vec2();
        let mut is_wholly_mapped = mapped.half_size.xz() == bounds.half_size.xz();
        for z in first.y..=last.y {
            for x in first.x..=last.x {
                let square = Square { x, z };
                if self.squares.contains_key(&square) || self.squares.len() + self.stale.len() < SQUARES_MAX {
                    self.stale.insert(square);
                } else {
                    is_wholly_mapped = false;
                }
            }
        }
        if !is_wholly_mapped {
            context.notices.raise("heights-over-limit", "", context.tick, || {
                format!(
                    "weather falls through some surfaces: the limits are {SQUARES_MAX} squares of {SIDE_METRES} m, and \
                     {FEATURE_METRES_MAX} m of one feature"
                )
            });
        }
    }

    fn measure(&mut self, square: Square, context: &mut DrawContext<'_>) {
        let origin = DVec3::new(square.x as f64, 0.0, square.z as f64) * SIDE_METRES;
        let mut tops = Vec::with_capacity(HEIGHTS_SIDE * HEIGHTS_SIDE);
        for z in 0..HEIGHTS_SIDE {
            for x in 0..HEIGHTS_SIDE {
                tops.push(context.world.scenery.top(origin.x + x as f64 + 0.5, origin.z + z as f64 + 0.5));
            }
        }
        let Some(highest) = tops.iter().flatten().copied().reduce(f64::max) else {
            self.squares.remove(&square);
            return;
        };
        let retained = self.squares.entry(square).or_insert_with(|| new_source(origin, context));
        for top in tops {
            context.rows.push([top.unwrap_or(NO_SURFACE)]);
        }
        let anchor = (origin + SIDE_METRES / 2.0).with_y(highest);
        retained.commit(context.rows, DrawState::at(anchor), KeptRows::None);
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &RetainedSource> {
        self.squares.values()
    }
}

fn new_source(origin: DVec3, context: &mut DrawContext<'_>) -> RetainedSource {
    let look = context.looks.built_in("heights", || v1::Look {
        vertices: Some(v1::Vertices { form: Form::Heights.into(), step: STEP_METRES, ..Default::default() }),
        ..plain_look("heights", "solid", v1::Material::default())
    });
    let header = context.new_header(look, origin, AUDIENCE);
    context.new_source(header)
}
