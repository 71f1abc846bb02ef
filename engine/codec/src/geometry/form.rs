//! The columns of each form of row, and the limits of their values.

use emberline_proto::v1::vertices::Form;

/// No value of a row is larger in magnitude than this.
pub const ROW_VALUE_MAX: i64 = 1 << 50;
/// The value in a row that stands for a colour channel of 1.
pub const COLOR_STEPS: f64 = 255.0;
/// The number of cells, and of metres, along each side of a source of heights.
pub const HEIGHTS_SIDE: usize = 32;
/// The height of a cell that has no surface.
pub const NO_HEIGHT: i64 = -ROW_VALUE_MAX;

/// The most columns that any form has.
pub(super) const COLUMNS_MAX: usize = 9;
/// The columns of a model's row: a kind, and eight values.
pub(super) const MODEL_COLUMNS: usize = 9;
/// The columns of a text's row.
pub(super) const TEXT_COLUMNS: usize = 9;

/// The columns of a decal's row: five sizes, its stance, and a flag.
pub(super) const DECAL_COLUMNS: usize = 7;

/// The first value of each kind of a model's row.
pub(super) mod model_row {
    /// The row gives the model's radius and scale, and whether its lights are off.
    pub const SIZE: i64 = 0;
    /// The row gives the clip that is playing.
    pub const CLIP: i64 = 1;
    /// The row gives the transparency, glow and diffuse of a node.
    pub const FINISH: i64 = 2;
    /// The row gives the movement of a node's texture.
    pub const SCROLL: i64 = 3;
}

/// The number of values in a row of this form.
pub fn columns(form: Form) -> usize {
    match form {
        // A position, u and v, and a colour with alpha.
        Form::Unspecified | Form::Quads => 9,
        Form::Model => MODEL_COLUMNS,
        // The high and the low half of an owner's id.
        Form::Carrier => 2,
        // A position, and then an alpha or whether the point starts a strand.
        Form::Projected | Form::Beam => 4,
        // The middle of an edge, the vector from there to its top, and its birth.
        Form::Ribbon => 7,
        Form::Heights => 1,
        Form::Text => TEXT_COLUMNS,
        Form::Decal => DECAL_COLUMNS,
        Form::HiddenGround | Form::HiddenWater | Form::Solid | Form::Light => 3,
    }
}
