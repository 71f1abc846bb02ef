//! The lane's rules, each against a value that comes from the rule.

mod ordering;
mod resolving;
mod tripwires;
mod writing;

use emberline_lane::{DrawBuilder, Lane, Vertex, ViewId};
use emberline_proto::AssetHash;

fn texture(number: u8) -> AssetHash {
    AssetHash::of_texture(&[number])
}

fn begin(lane: &mut Lane) -> DrawBuilder<'_> {
    lane.begin("test", ViewId(0), texture(0))
}

fn quad_at(position: [f32; 3]) -> [Vertex; 4] {
    [Vertex { position, ..Vertex::default() }; 4]
}

fn commit_quad(mut draw: DrawBuilder<'_>) {
    draw.push(&quad_at([0.0; 3]));
    draw.quads();
}
