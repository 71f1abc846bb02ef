//! Takes sixteen particles through the scalar collision code, one by one.

use fearless_simd::{f32x16, prelude::*};

use super::jobs::{Columns, SIMD_LANES, SimdLanes};
use crate::math::V3;
use crate::particles::row::{Attributes, Column};
use crate::particles::update::{Body, Forces, Obstacles, Site, Stepped, Surroundings};
use crate::world::Scenery;

// The columns in which a step is handed to the scalar code, and back.
const POSITION: Column = Column(0);
const VELOCITY: Column = Column(3);
/// 1 for a death, and otherwise 0.
const DEAD: Column = Column(6);
/// 1 for a hit, and otherwise 0.
const HIT: Column = Column(7);
const WIDTH: usize = 8;

/// The world around each particle of a bundle, during one of its ticks ahead.
pub(super) struct BundleSurroundings<'a> {
    pub(super) scenery: &'a Scenery,
    pub(super) sites: &'a [Site; SIMD_LANES],
    /// Each particle's span. One whose span is shorter than the tick is passed over.
    pub(super) spans: &'a SimdLanes,
    pub(super) tick: usize,
}

/// Stores sixteen bodies where the scalar code can read them.
#[inline(always)]
fn spread<S: Simd>(body: Body<f32x16<S>>) -> [SimdLanes; WIDTH] {
    let mut simd_lanes = [SimdLanes::default(); WIDTH];
    let mut columns = Columns { simd: body.position.x.simd, columns: &mut simd_lanes };
    columns.set_vector(POSITION, body.position);
    columns.set_vector(VELOCITY, body.velocity);
    simd_lanes
}

impl<S: Simd> Obstacles<f32x16<S>> for BundleSurroundings<'_> {
    #[inline(always)]
    fn deflect(&self, forces: &Forces, before: Body<f32x16<S>>, stepped: Stepped<f32x16<S>>) -> Stepped<f32x16<S>> {
        if !self.scenery.has_solids() {
            return stepped;
        }
        let mut to = spread(stepped.body);
        self.deflect_each(forces, &spread(before), &mut to);
        let to = Columns { simd: before.position.x.simd, columns: &mut to };
        Stepped {
            body: Body { position: to.vector(POSITION), velocity: to.vector(VELOCITY) },
            dead: stepped.dead | to.number(DEAD).simd_gt(0.0),
            hit: stepped.hit | to.number(HIT).simd_gt(0.0),
        }
    }
}

impl BundleSurroundings<'_> {
    #[cold]
    fn deflect_each(&self, forces: &Forces, from: &[SimdLanes; WIDTH], to: &mut [SimdLanes; WIDTH]) {
        for simd_lane in (0..SIMD_LANES).filter(|&simd_lane| self.spans.0[simd_lane] >= self.tick as f32) {
            let body = |columns: &[SimdLanes; WIDTH]| {
                let number = |column: Column| columns[column.0].0[simd_lane];
                let vector =
                    |first: Column| V3 { x: number(first), y: number(first.plus(1)), z: number(first.plus(2)) };
                Body { position: vector(POSITION), velocity: vector(VELOCITY) }
            };
            let around = Surroundings::new(self.scenery, self.sites[simd_lane]);
            let stepped = around.deflect(forces, body(from), Stepped { body: body(to), dead: false, hit: false });
            let mut row = [0.0; WIDTH];
            row.set_vector(POSITION, stepped.body.position);
            row.set_vector(VELOCITY, stepped.body.velocity);
            row.set(DEAD, stepped.dead.into());
            row.set(HIT, stepped.hit.into());
            for (column, number) in to.iter_mut().zip(row) {
                column.0[simd_lane] = number;
            }
        }
    }
}
