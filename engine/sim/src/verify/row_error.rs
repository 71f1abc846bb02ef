//! Compares the decoded rows of retained geometry with the values that their family pushed.

use std::ops::Range;

use emberline_codec::{COLOR_STEPS, Decal, Moment, NO_HEIGHT, Source, columns};
use emberline_proto::TickRate;
use emberline_proto::v1::{self, vertices::Form};
use glam::{DVec3, Vec4};

use crate::drawables::ExactGeometry;

/// The first of the three columns of a ribbon's row that go from an edge's middle to its top.
const RIBBON_REACH_COLUMN: usize = 3;

/// How far one decoded row is from the exact one.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowError {
    /// The error of its position on the worst of the world's axes.
    pub(super) position_metres: f64,
    /// The error of the half-width of a ribbon's edge. It is 0 for any other form.
    pub(super) corner_metres: f64,
    /// The error of its worst colour channel, from 0 to 1.
    pub(super) color: f32,
}

/// Measures each row of a source. Returns `None` if the rows differ in number.
///
/// An item is `None` for a row that differs in what must be exact.
pub(super) fn row_errors(
    source: &Source,
    exact: &ExactGeometry,
    rate: TickRate,
) -> Option<impl Iterator<Item = Option<RowError>>> {
    let vertices = source.look().vertices?;
    let rows = source.rows().filter(|rows| rows.values().len() == exact.values.len())?;
    let moment = Moment::on_tick(rate);
    let tint = source.tint(moment);
    // The look's curves travel without loss.
    let exact_tint = exact.tint * source.look().tint_curves().factor(exact.tint_inputs, source.age_seconds(moment));
    let exact_rows = exact.values.chunks_exact(columns(vertices.form()));
    Some(rows.iter().zip(exact_rows).map(move |(row, exact_row)| {
        let pair = RowPair { vertices, decoded: row, exact: exact_row };
        pair.agrees_where_it_must().then(|| RowError {
            position_metres: pair.position_error(source),
            corner_metres: pair.corner_error(),
            color: pair.color_error(tint, exact_tint),
        })
    }))
}

/// One row as a viewer holds it, in whole steps, and as its family pushed it.
struct RowPair<'a> {
    vertices: v1::Vertices,
    decoded: &'a [i64],
    exact: &'a [f64],
}

impl RowPair<'_> {
    /// Whether the columns that are sent without loss are equal.
    fn agrees_where_it_must(&self) -> bool {
        let is_equal = |column: usize| self.decoded[column] as f64 == self.exact[column];
        match self.vertices.form() {
            Form::Model | Form::Carrier | Form::Text => (0..self.decoded.len()).all(is_equal),
            // The last column is an edge's time of birth, or the flag that starts a strand.
            Form::Ribbon | Form::Beam => is_equal(self.decoded.len() - 1),
            Form::Heights => self.decoded[0] != NO_HEIGHT || self.exact[0] == f64::MIN,
            Form::Decal => (Decal::SIZE_COLUMNS..self.decoded.len()).all(is_equal),
            Form::Unspecified
            | Form::Quads
            | Form::Projected
            | Form::HiddenGround
            | Form::HiddenWater
            | Form::Solid
            | Form::Light => true,
        }
    }

    /// Returns three decoded columns, in metres.
    fn decoded_vector(&self, first_column: usize) -> DVec3 {
        let steps = &self.decoded[first_column..];
        DVec3::new(steps[0] as f64, steps[1] as f64, steps[2] as f64) * self.vertices.step
    }

    fn position_error(&self, source: &Source) -> f64 {
        let column_error =
            |column: usize| (self.decoded[column] as f64 * self.vertices.step - self.exact[column]).abs();
        match self.vertices.form() {
            Form::Model | Form::Carrier | Form::Text => 0.0,
            Form::Heights if self.decoded[0] == NO_HEIGHT => 0.0,
            Form::Heights => column_error(0),
            Form::Decal => (0..Decal::SIZE_COLUMNS).map(column_error).fold(0.0, f64::max),
            Form::Unspecified
            | Form::Quads
            | Form::Projected
            | Form::Ribbon
            | Form::Beam
            | Form::HiddenGround
            | Form::HiddenWater
            | Form::Solid
            | Form::Light => {
                let placement = source.placement(0.0);
                let offset = placement.axes.as_dquat() * self.decoded_vector(0) * f64::from(placement.scale);
                (placement.base + offset - DVec3::from_slice(self.exact)).abs().max_element()
            }
        }
    }

    fn corner_error(&self) -> f64 {
        if self.vertices.form() != Form::Ribbon {
            return 0.0;
        }
        let exact_reach = DVec3::from_slice(&self.exact[RIBBON_REACH_COLUMN..]);
        (self.decoded_vector(RIBBON_REACH_COLUMN) - exact_reach).length()
    }

    fn color_error(&self, decoded_tint: Vec4, exact_tint: Vec4) -> f32 {
        let mut decoded = Vec4::ONE;
        let mut exact = Vec4::ONE;
        // Channels are matched from the end, since a lone column is alpha.
        for (channel, column) in (0..4).rev().zip(color_columns(self.vertices.form()).rev()) {
            decoded[channel] = (self.decoded[column] as f64 / COLOR_STEPS) as f32;
            exact[channel] = self.exact[column] as f32;
        }
        (decoded * decoded_tint - exact * exact_tint).abs().max_element()
    }
}

/// Returns the columns of a row that hold its colour: all four channels, alpha alone, or none.
fn color_columns(form: Form) -> Range<usize> {
    match form {
        Form::Unspecified | Form::Quads => 5..9,
        Form::Projected => 3..4,
        Form::Ribbon
        | Form::Beam
        | Form::Heights
        | Form::Model
        | Form::Carrier
        | Form::Text
        | Form::Decal
        | Form::HiddenGround
        | Form::HiddenWater
        | Form::Solid
        | Form::Light => 0..0,
    }
}
