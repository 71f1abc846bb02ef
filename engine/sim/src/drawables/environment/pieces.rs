//! Cuts a terrain or a solid model into pieces, each of which can be one source.

use std::collections::BTreeMap;

use emberline_proto::limits;
use glam::{DVec3, Vec3Swizzles};

use crate::world::TriangleMesh;

/// The most rows of whole triangles that one source can hold.
const TRIANGLE_ROWS_MAX: usize = limits::SOURCE_ROWS_MAX / 3 * 3;

/// The size of the squares that a terrain is cut into.
#[derive(Clone, Copy)]
pub(super) struct PieceSize {
    /// The least side of a square.
    pub(super) metres_min: f64,
    /// A large terrain is cut into larger squares, so that it has at most this many along a side.
    pub(super) per_side_max: f64,
}

/// Sorts the triangles into squares by their middles. Returns each piece's points, three for each triangle.
pub(super) fn cut_into_pieces(mesh: &TriangleMesh, size: PieceSize) -> Vec<Vec<usize>> {
    let longest_side = 2.0 * mesh.bounds.half_size.xz().max_element();
    let piece_metres = size.metres_min.max(longest_side / size.per_side_max);
    let mut squares: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (triangle, index) in mesh.triangles.iter().zip(0..) {
        let middle = mesh.corners(index).iter().sum::<DVec3>() / 3.0 - mesh.bounds.low();
        let square = (middle.xz() / piece_metres).as_uvec2().to_array();
        squares.entry(square).or_default().extend(triangle.map(|point| point as usize));
    }
    squares.values().flat_map(|points| points.chunks(TRIANGLE_ROWS_MAX)).map(<[usize]>::to_vec).collect()
}
