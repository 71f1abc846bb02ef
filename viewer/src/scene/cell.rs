//! World positions in a form that a shader, which has no `f64`, can subtract the camera from.
//!
//! # How it works
//! A position is split into a whole cell of 64 m and an offset within that. Cells are subtracted as integers and
//! offsets as floats, so the difference is exact enough in `f32` however far out both positions are.
//!
//! ```text
//! vertex  1,000,010.25 = cell 15,625 + 10.25
//! eye       999,999.5  = cell 15,624 + 63.5       from the eye: 1 × 64 + (10.25 − 63.5) = 10.75
//! ```

use glam::{DVec3, IVec3, Vec3};

/// The side of a cell. `pass/shader/bindings.wgsl` has the same.
const CELL_METRES: f32 = 64.0;

/// A place in the world, as a whole cell and an offset within it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CellPosition {
    pub(crate) cell: IVec3,
    /// The offset from the cell's least corner, in metres.
    pub(crate) within: Vec3,
}

impl CellPosition {
    pub(crate) fn of(position: DVec3) -> Self {
        let cell = (position / f64::from(CELL_METRES)).floor();
        let within = position - cell * f64::from(CELL_METRES);
        Self { cell: cell.as_ivec3(), within: within.as_vec3() }
    }

    pub(super) fn relative_to(self, eye: Self) -> Vec3 {
        self.cell.wrapping_sub(eye.cell).as_vec3() * CELL_METRES + (self.within - eye.within)
    }
}
