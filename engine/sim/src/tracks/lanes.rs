//! Takes sixteen particles through the scalar collision code, one by one.

use fearless_simd::{f32x16, prelude::*};

use super::jobs::{BODY, LANES, Row, body_numbers, load_body};
use crate::math::V3;
use crate::particles::{Body, Motion, Obstacles, Site, Stepped, Surroundings};
use crate::world::Scenery;

/// The world around each particle of a batch, during one of its ticks ahead.
pub(super) struct LaneSurroundings<'a> {
    pub(super) scenery: &'a Scenery,
    pub(super) sites: &'a [Site; LANES],
    /// A particle whose span is shorter than the tick is passed over.
    pub(super) spans: &'a Row,
    pub(super) tick: usize,
}

/// A body's numbers, then 1 for a death and 1 for a hit.
type Rows = [Row; BODY + 2];

impl<S: Simd> Obstacles<f32x16<S>> for LaneSurroundings<'_> {
    #[inline(always)]
    fn deflect(&self, motion: &Motion, before: Body<f32x16<S>>, stepped: Stepped<f32x16<S>>) -> Stepped<f32x16<S>> {
        if !self.scenery.has_solids() {
            return stepped;
        }
        let (simd, [mut from, mut to]) = (before.position.x.simd, [Rows::default(); 2]);
        let (starts, ends) = (body_numbers(before), body_numbers(stepped.body));
        for at in 0..BODY {
            from[at].store(starts[at]);
            to[at].store(ends[at]);
        }
        self.deflect_each(motion, &from, &mut to);
        let (dead, hit) =
            (stepped.dead | to[BODY].load(simd).simd_gt(0.0), stepped.hit | to[BODY + 1].load(simd).simd_gt(0.0));
        Stepped { body: load_body(simd, &to), dead, hit }
    }
}

impl LaneSurroundings<'_> {
    #[cold]
    fn deflect_each(&self, motion: &Motion, from: &Rows, to: &mut Rows) {
        for lane in (0..LANES).filter(|&lane| self.spans.0[lane] >= self.tick as f32) {
            let body = |rows: &Rows| {
                let [x, y, z, vx, vy, vz] = std::array::from_fn(|at| rows[at].0[lane]);
                Body { position: V3 { x, y, z }, velocity: V3 { x: vx, y: vy, z: vz } }
            };
            let around = Surroundings { scenery: self.scenery, site: self.sites[lane] };
            let Stepped { body, dead, hit } =
                around.deflect(motion, body(from), Stepped { body: body(to), dead: false, hit: false });
            let numbers = body_numbers(body).into_iter().chain([dead, hit].map(f32::from));
            to.iter_mut().zip(numbers).for_each(|(row, number)| row.0[lane] = number);
        }
    }
}
