//! A source of retained geometry, and the commit that changes it.

use std::ops::Range;

use bytes::Bytes;
use emberline_codec::{
    COLOR_STEPS, Header, Pose, Projector, ROW_VALUE_MAX, RowChange, SUBTICKS, Source, SourceId, SourceUniforms,
    TintInputs, columns,
};
use emberline_lane::Rule;
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};
use emberline_proto::{Tick, TickRate, limits};
use glam::{DVec3, Vec3Swizzles, Vec4};

use super::commit::{DrawState, KeptRows};
use super::staging::RowStaging;

/// How far a decoded vertex of a game's batch may be off on each of the world's axes, in metres.
pub(crate) const BATCH_TOLERANCE: f32 = 0.001;

/// One source's retained geometry, unquantised.
#[derive(Clone, Debug, PartialEq)]
pub struct ExactGeometry {
    /// The source that the geometry belongs to.
    pub source: SourceId,
    /// The source's rows, end to end, with positions in the world.
    pub values: Vec<f64>,
    /// The colour that multiplies each row's, before the look's tint curves.
    pub tint: Vec4,
    /// What the source brings to those curves.
    pub tint_inputs: TintInputs,
    /// How far a decoded position may be off on each axis.
    pub tolerance: f32,
}

/// A source whose rows stay until a commit changes them.
#[derive(Debug)]
pub(crate) struct RetainedSource {
    pub(crate) source: Source,
    /// This tick's block; `None` if nothing has changed.
    pub(crate) block: Option<Bytes>,
    /// The state of the latest commit.
    state: Option<DrawState>,
    /// The rows as they were pushed, if the staging keeps those.
    exact_values: Vec<f64>,
}

impl RetainedSource {
    /// Makes an empty source whose age is 0 at `tick`.
    pub(crate) fn new(header: Header, tick: Tick) -> Self {
        Self { source: Source::new(header, tick), block: None, state: None, exact_values: Vec::new() }
    }

    /// Ages the source by a tick. This must be called in every tick after the one that it was made in.
    pub(crate) fn begin_tick(&mut self) {
        // It has no particles, so none can fall due.
        self.source.advance(&mut Vec::new());
        self.block = None;
    }

    pub(crate) fn row_count(&self) -> usize {
        self.source.rows().map_or(0, |rows| rows.len())
    }

    pub(crate) fn age_subticks(&self) -> f64 {
        self.source.age_subticks(0.0)
    }

    pub(crate) fn age_seconds(&self, rate: TickRate) -> f64 {
        self.age_subticks() / f64::from(SUBTICKS) * rate.tick_seconds()
    }

    /// Takes the staged rows, at most once in a tick. A commit that trips a tripwire leaves the source empty.
    pub(crate) fn commit(&mut self, staging: &mut RowStaging, state: DrawState, kept_rows: KeptRows) {
        if matches!(kept_rows, KeptRows::All) && self.state == Some(state) {
            return;
        }
        let vertices = self.source.look().vertices.unwrap_or_default();
        let mut kept = match kept_rows {
            KeptRows::None => 0..0,
            KeptRows::All => 0..self.row_count(),
            KeptRows::Middle { dropped, kept } => dropped..dropped + kept,
        };
        if let Some(rule) = broken_rule(vertices.form(), kept.len(), &staging.values, state.anchor) {
            staging.violations.record(rule, &self.source.look().name, self.source.tick());
            staging.values.clear();
            kept = 0..0;
        }

        self.quantise(&vertices, staging);
        if staging.keeps_exact {
            let width = columns(vertices.form());
            self.exact_values = [&self.exact_values[kept.start * width..kept.end * width], &staging.values].concat();
        }
        staging.values.clear();
        self.write_block(staging, state, kept);
    }

    /// Turns the staged values into whole steps.
    fn quantise(&self, vertices: &v1::Vertices, staging: &mut RowStaging) {
        let header = self.source.header();
        let steps = column_steps(vertices);
        // A position in the world is sent from the source's origin. Every other column is sent from 0.
        let mut origins = [0.0; 9];
        if header.space == Space::Unspecified && vertices.form() != Form::Heights {
            header.origin.write_to_slice(&mut origins);
        }
        staging.quantised.clear();
        for row in staging.values.chunks_exact(columns(vertices.form())) {
            for (column, value) in row.iter().enumerate() {
                let whole_steps = ((value - origins[column]) / steps[column]).round() as i64;
                staging.quantised.push(whole_steps.clamp(-ROW_VALUE_MAX, ROW_VALUE_MAX));
            }
        }
    }

    fn write_block(&mut self, staging: &mut RowStaging, state: DrawState, kept: Range<usize>) {
        let origin = self.source.header().origin.xz();
        let uniforms = match state.projector {
            Some(projector) => {
                let from_origin = Projector { centre: projector.centre - origin, ..projector };
                SourceUniforms::new(state.tint, state.life_subticks, from_origin)
            }
            None => SourceUniforms::with_tint_inputs(state.tint, state.life_subticks, state.tint_inputs),
        };
        let is_first_commit = self.state.is_none();
        self.state = Some(state);
        let change = RowChange {
            pose: Pose::new(state.anchor, state.rotation, 1.0, state.standing).with_palette(state.palette),
            teleport: is_first_commit || state.is_teleport,
            uniforms,
            dropped: kept.start,
            kept: kept.len(),
            values: &staging.quantised,
        };
        staging.bits.clear();
        let has_changed = self.source.write_rows(&mut staging.bits, change);
        if has_changed {
            staging.block_bytes += staging.bits.bytes().len() as u64;
            self.block = Some(Bytes::copy_from_slice(staging.bits.bytes()));
        }
    }

    /// Returns the rows as they were pushed; `None` if there are none, or the staging does not keep them.
    pub(crate) fn exact(&self) -> Option<ExactGeometry> {
        if self.exact_values.is_empty() {
            return None;
        }
        let header = self.source.header();
        let state = self.state?;
        let vertices = header.look.vertices?;
        let mut values = self.exact_values.clone();
        let is_batch =
            header.space == Space::Local && matches!(vertices.form(), Form::Unspecified | Form::Quads | Form::Light);
        if is_batch {
            for row in values.chunks_exact_mut(columns(vertices.form())) {
                let world = state.anchor + state.rotation * DVec3::from_slice(row) * f64::from(header.scale);
                world.write_to_slice(row);
            }
        }
        let tolerance = if is_batch { BATCH_TOLERANCE } else { vertices.step as f32 };
        Some(ExactGeometry { source: header.id, values, tint: state.tint, tint_inputs: state.tint_inputs, tolerance })
    }
}

/// Returns the size of one step of each column. A form with fewer than nine reads only the first.
fn column_steps(vertices: &v1::Vertices) -> [f64; 9] {
    let step = vertices.step;
    let uv = f64::from(vertices.uv_step);
    let color = 1.0 / COLOR_STEPS;
    match vertices.form() {
        Form::Unspecified | Form::Quads => [step, step, step, uv, uv, color, color, color, color],
        Form::Projected => [step, step, step, color, 1.0, 1.0, 1.0, 1.0, 1.0],
        Form::Model | Form::Carrier | Form::Text => [1.0; 9],
        Form::Ribbon => [step, step, step, step, step, step, 1.0, 1.0, 1.0],
        Form::Decal => [step, step, step, step, step, 1.0, 1.0, 1.0, 1.0],
        Form::Beam | Form::Heights | Form::HiddenGround | Form::HiddenWater | Form::Solid | Form::Light => {
            [step, step, step, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
        }
    }
}

/// Returns the first of the lane's rules that a commit breaks.
fn broken_rule(form: Form, kept_count: usize, values: &[f64], anchor: DVec3) -> Option<Rule> {
    let rows_per_primitive = match form {
        Form::Unspecified | Form::Projected | Form::HiddenGround | Form::Solid => 3,
        Form::HiddenWater => 2,
        Form::Quads => 4,
        Form::Ribbon
        | Form::Beam
        | Form::Heights
        | Form::Model
        | Form::Carrier
        | Form::Decal
        | Form::Light
        | Form::Text => 1,
    };
    if kept_count + values.len() / columns(form) > limits::SOURCE_ROWS_MAX {
        Some(Rule::VertexLimit)
    } else if !values.len().is_multiple_of(rows_per_primitive * columns(form)) {
        Some(Rule::PartialPrimitive)
    } else if !anchor.is_finite() {
        Some(Rule::NonFiniteAnchor)
    } else if values.iter().any(|value| !value.is_finite()) {
        Some(Rule::NonFiniteVertex)
    } else {
        None
    }
}
