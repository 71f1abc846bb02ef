//! The lane's write protocol in the daemon: push rows, then commit them to a source. Only what differs is encoded.

use bytes::Bytes;
use emberline_codec::{
    BitWriter, COLOR_STEPS, Header, Pose, Projector, ROW_VALUE_MAX, RowChange, Source, SourceId, SourceUniforms,
    Standing, columns,
};
use emberline_lane::{Rule, Violations};
use emberline_proto::v1::{self, keyframe::Space, vertices::Form};
use emberline_proto::{Tick, limits};
use glam::{DQuat, DVec3, Vec4};

use crate::scene::Instance;

/// The rows that await a commit, and the working memory of encoding them.
#[derive(Debug, Default)]
pub(crate) struct Canvas {
    /// In metres and plain units. Positions are in the world, unless the source is local.
    values: Vec<f64>,
    quantised: Vec<i64>,
    bits: BitWriter,
    pub(crate) violations: Violations,
    pub(crate) block_bytes: u64,
    /// Sources also keep what they were given, unquantised.
    pub(crate) keeps_exact: bool,
}

impl Canvas {
    pub(crate) fn push<const COLUMNS: usize>(&mut self, row: [f64; COLUMNS]) {
        self.values.extend(row);
    }

    /// How many values have been pushed since the last commit.
    pub(crate) fn pushed(&self) -> usize {
        self.values.len()
    }
}

/// All of a commit but its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stance {
    pub(crate) anchor: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) standing: Standing,
    pub(crate) teleport: bool,
    /// With the instance's opacity in its alpha.
    pub(crate) tint: Vec4,
    /// In subticks; 0 if nothing ages.
    pub(crate) life: u32,
    /// Its centre is in the world.
    pub(crate) projector: Option<Projector>,
}

impl Stance {
    /// Of one of an instance's drawables that takes no owner's rung.
    pub(crate) fn of(instance: &Instance, anchor: DVec3) -> Self {
        Self {
            standing: Standing { rung: 0, ..instance.shown.standing },
            teleport: instance.changes.teleported,
            ..Self::at(anchor)
        }
    }

    pub(crate) fn at(anchor: DVec3) -> Self {
        let rotation = DQuat::IDENTITY;
        let standing = Standing::default();
        Self { anchor, rotation, standing, teleport: false, tint: Vec4::ONE, life: 0, projector: None }
    }
}

/// Which rows a commit leaves alone. Those pushed follow them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Keep {
    Nothing,
    All,
    Middle { dropped: usize, kept: usize },
}

/// One source's retained geometry, unquantised.
#[derive(Clone, Debug, PartialEq)]
pub struct ExactGeometry {
    /// Which source.
    pub source: SourceId,
    /// Its rows, end to end, with positions in the world.
    pub values: Vec<f64>,
    /// Multiplies each row's colour.
    pub tint: Vec4,
    /// How far a decoded position may be off on each axis.
    pub tolerance: f32,
}

/// A source of retained geometry.
#[derive(Debug)]
pub(crate) struct Retained {
    pub(crate) source: Source,
    /// This tick's block.
    pub(crate) block: Option<Bytes>,
    /// The latest commit's.
    stance: Option<Stance>,
    exact: Vec<f64>,
}

/// One step of each column.
fn steps(vertices: &v1::Vertices) -> [f64; 9] {
    let step = vertices.step;
    let uv = f64::from(vertices.uv_step);
    let color = 1.0 / COLOR_STEPS;
    match vertices.form() {
        Form::Unspecified | Form::Quads => [step, step, step, uv, uv, color, color, color, color],
        Form::Projected => [step, step, step, color, 1.0, 1.0, 1.0, 1.0, 1.0],
        Form::Model | Form::Carrier => [1.0; 9],
        Form::Ribbon => [step, step, step, step, step, step, 1.0, 1.0, 1.0],
        Form::Beam | Form::Heights => [step, step, step, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
    }
}

impl Retained {
    pub(crate) fn new(header: Header, tick: Tick) -> Self {
        Self { source: Source::new(header, tick), block: None, stance: None, exact: Vec::new() }
    }

    /// It must be called in every tick after the first.
    pub(crate) fn begin_tick(&mut self) {
        self.source.advance(&mut Vec::new());
        self.block = None;
    }

    pub(crate) fn len(&self) -> usize {
        self.source.rows().map_or(0, |rows| rows.len())
    }

    /// Takes the canvas's rows, at most once in a tick. A commit that trips a tripwire leaves the source empty.
    pub(crate) fn commit(&mut self, canvas: &mut Canvas, stance: Stance, keep: Keep) {
        if matches!(keep, Keep::All) && self.stance == Some(stance) {
            return;
        }
        let vertices = self.source.look().vertices.unwrap_or_default();
        let origin = self.source.header().origin;
        let width = columns(vertices.form());
        let steps = steps(&vertices);
        let (mut dropped, mut kept) = match keep {
            Keep::Nothing => (0, 0),
            Keep::All => (0, self.len()),
            Keep::Middle { dropped, kept } => (dropped, kept),
        };
        if let Some(rule) = broken_rule(vertices.form(), kept, &canvas.values, &stance) {
            canvas.violations.record(rule, &self.source.look().name, self.source.tick());
            canvas.values.clear();
            dropped = 0;
            kept = 0;
        }
        let placed = self.source.header().space == Space::Unspecified && vertices.form() != Form::Heights;
        let base = |column: usize| if placed && column < 3 { origin[column] } else { 0.0 };
        let quantise = |(column, value): (usize, &f64)| ((value - base(column)) / steps[column]).round() as i64;
        canvas.quantised.clear();
        let numbers = canvas.values.chunks_exact(width).flat_map(|row| row.iter().enumerate().map(quantise));
        canvas.quantised.extend(numbers.map(|number| number.clamp(-ROW_VALUE_MAX, ROW_VALUE_MAX)));
        if canvas.keeps_exact {
            self.exact = [&self.exact[dropped * width..][..kept * width], &canvas.values].concat();
        }
        canvas.values.clear();

        let about_origin = |p: Projector| Projector { centre: p.centre - glam::DVec2::new(origin.x, origin.z), ..p };
        let change = RowChange {
            pose: Pose::new(stance.anchor, stance.rotation, 1.0, stance.standing),
            teleport: self.stance.replace(stance).is_none() || stance.teleport,
            uniforms: SourceUniforms::new(
                stance.tint,
                stance.life,
                stance.projector.map(about_origin).unwrap_or_default(),
            ),
            dropped,
            kept,
            values: &canvas.quantised,
        };
        canvas.bits.clear();
        if self.source.write_rows(&mut canvas.bits, change) {
            canvas.block_bytes += canvas.bits.bytes().len() as u64;
            self.block = Some(Bytes::copy_from_slice(canvas.bits.bytes()));
        }
    }

    /// Only a canvas that keeps them gives it values.
    pub(crate) fn exact(&self) -> Option<ExactGeometry> {
        let header = self.source.header();
        let stance = self.stance?;
        let mut values = self.exact.clone();
        let vertices = header.look.vertices?;
        let mut tolerance = vertices.step as f32;
        if header.space == Space::Local && matches!(vertices.form(), Form::Unspecified | Form::Quads) {
            tolerance = super::batch::TOLERANCE;
            for row in values.chunks_exact_mut(columns(vertices.form())) {
                (stance.anchor + stance.rotation * DVec3::from_slice(row) * f64::from(header.scale))
                    .write_to_slice(row);
            }
        }
        (!values.is_empty()).then_some(ExactGeometry { source: header.id, values, tint: stance.tint, tolerance })
    }
}

fn broken_rule(form: Form, kept: usize, values: &[f64], stance: &Stance) -> Option<Rule> {
    let corners = match form {
        Form::Unspecified | Form::Projected => 3,
        Form::Quads => 4,
        Form::Ribbon | Form::Beam | Form::Heights | Form::Model | Form::Carrier => 1,
    };
    if kept + values.len() / columns(form) > limits::SOURCE_ROWS_MAX {
        Some(Rule::VertexLimit)
    } else if !values.len().is_multiple_of(corners * columns(form)) {
        Some(Rule::PartialPrimitive)
    } else if !stance.anchor.is_finite() {
        Some(Rule::NonFiniteAnchor)
    } else {
        values.iter().any(|value| !value.is_finite()).then_some(Rule::NonFiniteVertex)
    }
}
