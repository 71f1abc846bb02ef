//! What a material's graph reads of a particle.

use emberline_codec::{Contour, GraphSample, Look, NextCell, Sample};
use emberline_lane::GraphInputs;

use super::quads::WHOLE_TEXTURE;

/// 2³² divided by the plastic number. Its multiples are spread evenly, and not in step with those that thinning uses.
const RANDOM_STEP: u32 = 0xc13f_a9a9;

/// The inputs of a particle's two parts, which differ in their cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ParticleInputs {
    pub(super) head: GraphInputs,
    pub(super) tail: GraphInputs,
}

impl ParticleInputs {
    /// `key` is what the particle's random number is made of: its birth index, or the number of its strip.
    pub(super) fn new(
        look: &Look,
        sample: &Sample,
        contour: Option<&Contour>,
        of_graph: GraphSample,
        key: u32,
    ) -> Self {
        let part = |window, cell, next: NextCell| GraphInputs {
            age: sample.age,
            life: of_graph.life,
            random: random_of(key),
            cell_blend: next.blend,
            data: of_graph.data,
            cell: look.cell_rectangle(window, cell).into(),
            next_cell: look.cell_rectangle(window, next.cell).into(),
        };
        Self {
            head: part(contour.map_or(WHOLE_TEXTURE, |contour| contour.window), sample.head_cell, of_graph.head),
            tail: part(WHOLE_TEXTURE, sample.tail_cell, of_graph.tail),
        }
    }
}

/// A number from 0 to 1 for each key.
pub(crate) fn random_of(key: u32) -> f32 {
    // An `f32` holds 24 bits exactly.
    (key.wrapping_mul(RANDOM_STEP) >> 8) as f32 / (1 << 24) as f32
}
