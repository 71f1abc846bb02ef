//! Turns the plain arrays that builders take into messages. Arrays tie a game to no particular maths crate.

use emberline_proto::v1;

pub(super) fn to_position([x, y, z]: [f64; 3]) -> v1::Position {
    v1::Position { x, y, z }
}

pub(super) fn to_rotation([x, y, z, w]: [f32; 4]) -> v1::Rotation {
    v1::Rotation { x, y, z, w }
}

pub(super) fn to_vector([x, y, z]: [f32; 3]) -> v1::Vector {
    v1::Vector { x, y, z }
}

pub(super) fn to_color([red, green, blue]: [f32; 3]) -> v1::Color {
    v1::Color { red, green, blue }
}

pub(super) fn to_tint([red, green, blue, alpha]: [f32; 4]) -> v1::Tint {
    v1::Tint { red, green, blue, alpha }
}
