//! Short ways to write the draws that the tests need.

use emberline_lane::{DrawBuilder, Lane, Vertex, ViewId};
use emberline_proto::AssetHash;

/// The hash of a texture, which differs for each `number`.
pub fn texture(number: u8) -> AssetHash {
    AssetHash::of_texture(&[number])
}

/// Begins a draw in view 0, with texture 0.
pub fn begin(lane: &mut Lane) -> DrawBuilder<'_> {
    lane.begin("test", ViewId(0), texture(0))
}

/// A quad whose four corners are all at `position`.
pub fn quad_at(position: [f32; 3]) -> [Vertex; 4] {
    [Vertex { position, ..Vertex::default() }; 4]
}

/// Commits a draw as one quad at the origin.
pub fn commit_quad(mut draw: DrawBuilder<'_>) {
    draw.push(&quad_at([0.0; 3]));
    draw.quads();
}
