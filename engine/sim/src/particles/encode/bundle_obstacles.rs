//! Takes sixteen particles through the scalar collision code, one by one.

use fearless_simd::{f32x16, prelude::*};

use super::jobs::{Columns, LANES, Lanes};
use crate::math::V3;
use crate::particles::buffer::{Attributes, Column};
use crate::particles::update::{Body, Forces, Obstacles, Site, Stepped, Surroundings};
use crate::world::Scenery;

const POSITION: Column = Column(0);
const VELOCITY: Column = Column(3);
/// 1 for a death, and 1 for a hit.
const DEAD: Column = Column(6);
const HIT: Column = Column(7);
const WIDTH: usize = 8;

/// The world around each particle of a bundle, during one of its ticks ahead.
pub(super) struct LaneSurroundings<'a> {
    pub(super) scenery: &'a Scenery,
    pub(super) sites: &'a [Site; LANES],
    /// A particle whose span is shorter than the tick is passed over.
    pub(super) spans: &'a Lanes,
    pub(super) tick: usize,
}

#[inline(always)]
fn spread<S: Simd>(body: Body<f32x16<S>>) -> [Lanes; WIDTH] {
    let mut lanes = [Lanes::default(); WIDTH];
    let mut columns = Columns { simd: body.position.x.simd, columns: &mut lanes };
    columns.set_vector(POSITION, body.position);
    columns.set_vector(VELOCITY, body.velocity);
    lanes
}

impl<S: Simd> Obstacles<f32x16<S>> for LaneSurroundings<'_> {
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

impl LaneSurroundings<'_> {
    #[cold]
    fn deflect_each(&self, forces: &Forces, from: &[Lanes; WIDTH], to: &mut [Lanes; WIDTH]) {
        for lane in (0..LANES).filter(|&lane| self.spans.0[lane] >= self.tick as f32) {
            let body = |columns: &[Lanes; WIDTH]| {
                let [x, y, z, vx, vy, vz] = std::array::from_fn(|at| columns[at].0[lane]);
                Body { position: V3 { x, y, z }, velocity: V3 { x: vx, y: vy, z: vz } }
            };
            let around = Surroundings { scenery: self.scenery, site: self.sites[lane] };
            let stepped = around.deflect(forces, body(from), Stepped { body: body(to), dead: false, hit: false });
            let mut row = [0.0; WIDTH];
            row.set_vector(POSITION, stepped.body.position);
            row.set_vector(VELOCITY, stepped.body.velocity);
            row.set(DEAD, stepped.dead.into());
            row.set(HIT, stepped.hit.into());
            for (column, number) in to.iter_mut().zip(row) {
                column.0[lane] = number;
            }
        }
    }
}
