//! How a drawn node's particles go on the wire.

use std::sync::Arc;

use emberline_codec::Look;
use emberline_effects::format::{CellRun, Facing, Strip};
use emberline_proto::v1::{self, outline::Kind};

use super::coding_input::{CodingInput, TooFine};
use super::colors::{add_colors, add_data, add_texture};
use super::constant::Constant;
use super::head::add_head;
use super::look_builder::{Built, LookBuilder, Quantiser, bits_for};
use super::newborn::NewbornState;
use super::path::LinearPath;
use super::position::{path_shares, tracked_position, tracked_tail};
use super::signal::TrackSet;
use crate::particles::appearance::QUAD;
use crate::particles::material::plain_parts;
use crate::particles::row::{Column, wire_beyond};
use crate::particles::update::{Limits, NodeModules, ParticleTransform, Pose};

/// The share of the corners' tolerance that a head's numbers take. The rest covers `f32` rounding.
const HEAD_SHARE: f32 = 0.98;
/// The share of the position's tolerance that a path's attributes take. The rest covers `f32` rounding.
const PATH_SHARE: f32 = 0.9;
/// The share of the corners' tolerance that a tail's end takes. Its width has the rest.
const TAIL_SHARE: f32 = 0.75;

/// A node's look, and how a particle's numbers are made for it.
#[derive(Debug)]
pub(crate) struct Coding {
    pub(crate) look: Arc<Look>,
    /// How far a decoded position may be off on each axis, in metres.
    pub(crate) tolerance: f32,
    /// What the stream can carry of a particle. Only a node with tracks has any.
    pub(crate) limits: Limits,
    /// The tracks that each particle has of its own.
    pub(super) own: Option<TrackSet>,
    /// The tracks that all children of one parent share.
    pub(super) group: Option<TrackSet>,
    /// What a birth works out for its attributes, each with its first column past the end of the particle's own row.
    constants: Vec<(Column, Constant)>,
    /// The width of a birth's row, with the columns of those constants.
    pub(crate) birth_width: usize,
    /// How each of the look's attributes is made from that row.
    pub(super) attributes: Vec<Quantiser>,
}

impl Coding {
    pub(crate) fn new(input: &CodingInput<'_>) -> Result<Self, TooFine> {
        let &CodingInput { kernel, appearance, precision, inherited_width, transform_width, width, .. } = input;
        let mut builder = LookBuilder::new(width);
        let mut limits = Limits::default();
        add_motion(input, &mut builder, &mut limits)?;

        let size_scale = if input.scales_size { precision.class.largest() } else { 1.0 };
        let head_share = HEAD_SHARE * if appearance.tail.is_some() { 1.0 - TAIL_SHARE } else { 1.0 };
        let head = add_head(input, &mut builder, head_share * precision.tolerance / size_scale)?;
        limits.axis = head.axis_max;
        add_colors(input, &mut builder)?;
        add_texture(input, &mut builder)?;
        add_data(input, &mut builder)?;

        let mut look = bare_look(input);
        look.radius = head.radius + 2.0 * precision.tolerance / size_scale;
        let twinkle_phase = appearance.twinkle_phase.as_ref().and_then(|phase| phase.drawn.first());
        if let (Some(twinkle), Some(phase)) = (input.emitter.draw.twinkle, twinkle_phase) {
            let [min, max] = twinkle.size;
            let phase = builder.add_whole(phase) as u32;
            look.twinkle =
                Some(v1::Twinkle { speed: twinkle.speed, min, max, show_fraction: twinkle.show_fraction, phase });
        }
        let Built { constants, birth_width, attributes, own_tracks, group_tracks } = builder.finish(&mut look);

        // A group tells a strip's points from another's, and lets a birth be predicted from its own siblings.
        let gains_by_siblings = input.has_siblings && !look.predicted_steps.is_empty();
        let needs_parents = input.has_many_parents && (input.emitter.draw.strip.is_some() || gains_by_siblings);
        if needs_parents || !group_tracks.is_empty() {
            look.groups = Some(v1::Groups { track_steps: group_tracks.iter().map(|track| track.step).collect() });
        }
        let row_width =
            if own_tracks.iter().any(|track| track.signal.reads_channels()) { width } else { transform_width };
        let parents = kernel.of_parent_axes().filter(|_| !group_tracks.is_empty());
        Ok(Self {
            look: Arc::new(Look::new(look).map_err(|_| TooFine("its look"))?),
            tolerance: precision.tolerance,
            limits,
            own: (!own_tracks.is_empty()).then(|| TrackSet::new(kernel.clone(), own_tracks, limits, row_width)),
            group: parents.map(|parents| TrackSet::new(parents, group_tracks, Limits::default(), inherited_width)),
            constants,
            birth_width,
            attributes,
        })
    }

    /// Whether [`Coding::complete`] has anything to do.
    #[inline(always)]
    pub(crate) fn has_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    /// Fills the columns past the end of a newborn's own row.
    pub(crate) fn complete(
        &self,
        row: &mut [f32],
        modules: &NodeModules,
        pose: &Pose<f32>,
        transform: &ParticleTransform<f32>,
    ) {
        for (column, constant) in &self.constants {
            let (row, numbers) = row.split_at_mut(column.0);
            constant.write(&NewbornState { modules, row, pose, transform }, numbers);
        }
    }

    /// Returns the most memory that a stream keeps for one particle.
    pub(crate) fn particle_bytes(&self) -> usize {
        /// A slot's timing, and its places in the tables that find it.
        const SLOT_BYTES: usize = 32;
        let tracked = |set: &TrackSet| {
            // A particle that an event can disturb also keeps a row to go back to.
            let rows = if set.kernel.reads.any() { 2 } else { 1 };
            set.tracks.len() * size_of::<emberline_codec::Segment>() + rows * set.row_width * size_of::<f32>()
        };
        let attributes = self.attributes.len() * size_of::<u32>();
        // At worst each particle has a group of its own, with two numbers of history for each attribute.
        let group = self.look.groups.as_ref().map_or(0, |_| SLOT_BYTES + 2 * attributes);
        SLOT_BYTES + attributes + group + self.own.iter().chain(&self.group).map(tracked).sum::<usize>()
    }
}

/// Adds the position and the tail.
fn add_motion(input: &CodingInput<'_>, builder: &mut LookBuilder, limits: &mut Limits) -> Result<(), TooFine> {
    let precision = &input.precision;
    match LinearPath::of(input) {
        Some(path) => builder.spend(&path_shares(&path, input.reach), PATH_SHARE * precision.vector_error)?,
        None => {
            builder.spend(&[tracked_position(input.reach)], precision.vector_error)?;
            // Forces keep a body within reach themselves.
            limits.reach = input.kernel.bare_body().is_none().then_some(input.reach);
        }
    }
    if let Some(tail) = &input.appearance.tail {
        let length = TAIL_SHARE * precision.reach();
        builder.spend(&[tracked_tail(tail, length)], TAIL_SHARE * precision.vector_error)?;
        let length_by_speed = length - tail.length_max();
        if length_by_speed <= 0.0 {
            return Err(TooFine("draw.tail.length"));
        }
        limits.speed = (tail.seconds != 0.0).then(|| length_by_speed / tail.seconds.abs());
    }
    Ok(())
}

/// Builds a look with all but its numbers.
fn bare_look(input: &CodingInput<'_>) -> v1::Look {
    let &CodingInput { effect, emitter, lives, .. } = input;
    let [shortest, longest] = lives.bounds();
    let is_animated = input.kernel.modules().animation.is_some();
    let family = match emitter.closed_form {
        _ if is_animated => "animated",
        Some(_) => "closed-form",
        None => "particles",
    };
    // A run whose first cell shows for ever still says what lies past the last.
    let of_frames = emitter.draw.frames.as_ref().map(|frames| CellRun { after: frames.after, ..CellRun::default() });
    let cells = emitter.animate.as_ref().and_then(|animate| animate.cells).or(of_frames);
    v1::Look {
        name: format!("{}/{}", effect.name(), input.path),
        family: family.into(),
        life_min: shortest,
        life_bits: bits_for(longest - shortest),
        whole_ticks: lives.is_whole_ticks,
        linger: lives.linger,
        age_max: lives.age_max(),
        unit: if is_animated { emitter.birth.size.bounds(effect.file())[1] } else { 0.0 },
        cell_run: cells.map(|run| v1::CellRun { seconds: run.seconds, after: wire_beyond(run.after).into() }),
        outline: outline(input),
        ..plain_parts(effect, emitter)
    }
}

/// Builds the head's outline; `None` for a head that is a plain quad, or a plain copy of a mesh.
fn outline(input: &CodingInput<'_>) -> Option<v1::Outline> {
    let draw = &input.emitter.draw;
    let (kind, lengths) = match (&draw.ring, draw.strip) {
        (Some(ring), _) => (Kind::Ring, ring.fades.map(f32::from).into()),
        (_, Some(Strip::Edges(edges))) => (Kind::Ribbon, edges.into()),
        (_, Some(Strip::Widths(widths))) => (Kind::Track, widths.into()),
        _ => (Kind::Unspecified, draw.corners.unwrap_or(QUAD).as_flattened().into()),
    };
    // The message takes 0 to mean 1, and sends no bytes for it.
    let strip_pieces = if draw.strip_pieces > 1 { draw.strip_pieces } else { 0 };
    let outline = v1::Outline {
        kind: kind.into(),
        lengths,
        segments: draw.ring.as_ref().map_or(strip_pieces, |ring| ring.segments),
        tiled: draw.strip_tiled,
        oriented: input.appearance.orientation.is_oriented(),
        turns_to_eye: matches!(draw.head, Facing::Axis | Facing::Travel),
        ..v1::Outline::default()
    };
    let is_quad = kind == Kind::Unspecified && draw.corners.is_none_or(|corners| corners == QUAD);
    let is_whole_texture =
        input.appearance.window.iter().map(|part| part.only_value()).eq([0.0, 0.0, 1.0, 1.0].map(Some));
    // A mesh with no outline takes its emitter's axes, and one with an outline that is not oriented takes the camera's.
    let is_billboard_mesh = draw.mesh.is_some() && draw.head == Facing::View;
    let is_plain = is_quad && is_whole_texture && draw.shades.is_empty() && !outline.oriented && !is_billboard_mesh;
    (!is_plain && draw.head != Facing::None).then_some(outline)
}
