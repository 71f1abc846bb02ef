//! The quads that simply face the camera, which nearly all smoke is made of. Sixteen are met at once, as a vector.
//!
//! # How it works
//! Such a quad is the same in every camera's picture. So all that a line adds is where it passes the particle, along its
//! camera's right and up, and one fixed mapping takes that point to the quad's cell of the texture:
//!
//! ```text
//!        up                          0        1
//!        │   ╱╲                    0 ┌────────┐
//!      ──┼──╱●─╲── right    ──▶      │   ×    │        ● the particle, × the line
//!        │  ╲ ×╱                   1 └────────┘
//! ```

use emberline_codec::CameraAxes;
use fearless_simd::{f32x16, prelude::*, u32x16};
use glam::{Affine2, Vec4};

use super::alpha_map::{AlphaMap, SIDE_TEXELS};
use super::sphere_tree::{Segment, Sphere, WIDTH};

/// A quad that faces the camera.
#[derive(Clone, Copy)]
pub(super) struct Billboard {
    /// Takes a point about the particle, along the camera's right and up, to texture coordinates within its cell.
    pub(super) to_cell: Affine2,
    pub(super) alpha: f32,
    /// The left, top, width and height of its part of the texture, which is within the whole.
    pub(super) cell: Vec4,
}

/// Up to sixteen billboards of one source, with each of their numbers side by side. A place that has none has an alpha of 0.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct BillboardBlock {
    positions: [[f32; WIDTH]; 3],
    /// The columns of each `to_cell`.
    to_cells: [[f32; WIDTH]; 6],
    /// Each `cell`, in texels.
    cells: [[f32; WIDTH]; 4],
    alphas: [f32; WIDTH],
}

impl BillboardBlock {
    /// Takes each billboard with its sphere, whose centre is its particle.
    pub(super) fn of<'a>(members: impl Iterator<Item = (&'a Billboard, &'a Sphere)>) -> Self {
        let mut block = Self::default();
        for (lane, (billboard, sphere)) in members.take(WIDTH).enumerate() {
            let fill = |rows: &mut [[f32; WIDTH]], numbers: &[f32]| {
                for (row, &number) in rows.iter_mut().zip(numbers) {
                    row[lane] = number;
                }
            };
            fill(&mut block.positions, &sphere.centre.to_array());
            fill(&mut block.to_cells, &billboard.to_cell.to_cols_array());
            fill(&mut block.cells, &(billboard.cell * SIDE_TEXELS as f32).to_array());
            block.alphas[lane] = billboard.alpha;
        }
        block
    }

    /// Returns the share of a segment's light that gets through them all.
    #[inline(always)]
    pub(super) fn transmittance<S: Simd>(
        &self,
        simd: S,
        segment: Segment,
        camera: &CameraAxes,
        alpha_map: &AlphaMap,
    ) -> f32 {
        let x = f32x16::load_array_ref(simd, &self.positions[0]) - segment.start.x;
        let y = f32x16::load_array_ref(simd, &self.positions[1]) - segment.start.y;
        let z = f32x16::load_array_ref(simd, &self.positions[2]) - segment.start.z;
        let ahead = x * camera.forward.x + y * camera.forward.y + z * camera.forward.z;
        // These are the line's place from the particle. A camera with no roll has a level right.
        let right = x * -camera.right.x + z * -camera.right.z;
        let up = x * -camera.up.x + y * -camera.up.y + z * -camera.up.z;

        let to_cell = &self.to_cells;
        let u = right * f32x16::load_array_ref(simd, &to_cell[0])
            + up * f32x16::load_array_ref(simd, &to_cell[2])
            + f32x16::load_array_ref(simd, &to_cell[4]);
        let v = right * f32x16::load_array_ref(simd, &to_cell[1])
            + up * f32x16::load_array_ref(simd, &to_cell[3])
            + f32x16::load_array_ref(simd, &to_cell[5]);
        let is_within = u.simd_gt(0.0) & u.simd_lt(1.0) & v.simd_gt(0.0) & v.simd_lt(1.0);
        let mut crossed = (is_within & ahead.simd_ge(0.0) & ahead.simd_le(segment.length)).to_bitmask();
        if crossed == 0 {
            return 1.0;
        }

        let last_texel = (SIDE_TEXELS - 1) as f32;
        let column = f32x16::load_array_ref(simd, &self.cells[0]) + u * f32x16::load_array_ref(simd, &self.cells[2]);
        let row = f32x16::load_array_ref(simd, &self.cells[1]) + v * f32x16::load_array_ref(simd, &self.cells[3]);
        let texels = row.min(last_texel).floor() * SIDE_TEXELS as f32 + column.min(last_texel).floor();
        let texels: [u32; WIDTH] = texels.to_int::<u32x16<S>>().into();

        let mut light = 1.0;
        while crossed != 0 {
            let lane = crossed.trailing_zeros() as usize % WIDTH;
            crossed &= crossed - 1;
            light *= 1.0 - self.alphas[lane] * alpha_map.texel(texels[lane] as u16);
        }
        light
    }
}
