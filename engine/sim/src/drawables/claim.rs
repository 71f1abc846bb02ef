//! How a decal asks that viewers be sent the hidden terrain and water under it.

use emberline_codec::Bounds;

/// A part of the world that the views of one layer need the shape of.
///
/// A decal holds its claim in an `Arc`, and the claim lasts for as long as it does. So a still decal renews nothing.
#[derive(Debug)]
pub(super) struct GroundClaim {
    pub(super) bounds: Bounds,
    pub(super) layer: u32,
}
