//! What a source of retained geometry looks like at one moment: its tint and, if it is a decal, its box.

use emberline_proto::TickRate;
use emberline_proto::v1::vertices::Form;
use glam::Vec4;

use super::pose::Placement;
use super::sample::Moment;
use super::state::Source;
use crate::geometry::{Decal, SourceUniforms};
use crate::tracks::SUBTICKS;

impl Source {
    /// The age of retained geometry at `moment`, in seconds.
    pub fn age_seconds(&self, moment: Moment) -> f64 {
        self.age_subticks(moment.ticks) / f64::from(SUBTICKS * moment.rate.per_second())
    }

    /// The colour that multiplies each row's at `moment`, with the look's tint curves. It is white for particles.
    pub fn tint(&self, moment: Moment) -> Vec4 {
        let Some(rows) = self.rows() else { return Vec4::ONE };
        let age_seconds = self.age_seconds(moment);
        let curves = self.look().tint_curves();
        let tint_of = |uniforms: &SourceUniforms| uniforms.tint() * curves.factor(uniforms.tint_inputs(), age_seconds);
        let [before, now] = rows.uniforms();
        let tint = tint_of(now);
        if before == now {
            return tint;
        }
        let weight_before = (-moment.ticks).clamp(0.0, 1.0);
        tint + (tint_of(before) - tint) * weight_before
    }

    /// Whether the tint may change with no block, at any moment that this state can be drawn at.
    pub fn has_changing_tint(&self, rate: TickRate) -> bool {
        let earliest = Moment { ticks: -1.0, rate };
        self.look().tint_curves().changes_after(self.age_seconds(earliest))
    }

    /// The decal that the source is under a placement. It is `None` for any other source, and for an empty box.
    pub fn decal(&self, placement: &Placement) -> Option<Decal> {
        let vertices = self.look().vertices.filter(|vertices| vertices.form() == Form::Decal)?;
        let row = self.rows()?.iter().next()?;
        Decal::of_row(row, vertices.step, placement.anchor, placement.rotation.as_dquat())
    }
}
