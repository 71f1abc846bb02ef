//! The vertex stream of a frame, and the protocol that producers write to it by.
//!
//! # How it works
//! ```text
//! clear ─▶ begin ─▶ push… ─▶ commit ─▶ take ─▶ clear…
//!            ▲                 │
//!            └─────────────────┘
//! ```
//!
//! Vertices go straight into the stream, and are checked only at the commit. If the draw breaks a [`Rule`], the stream
//! is cut back to where the draw began. Say that a quad is followed by a draw of three vertices which is closed as
//! quads. The stream goes from 4 vertices to 7 and back to 4, and the next draw starts there.

use std::ops::Range;

use emberline_proto::Tick;

use super::tripwire::{Rule, Violation, Violations};
use crate::draw::{Draw, Geometry, GraphInputs, Vertex};

/// A vertex's inputs take the memory of this many more, so they count as those towards the limit.
const VERTICES_PER_INPUT: usize = size_of::<GraphInputs>() / size_of::<Vertex>();

/// The vertex stream of a frame, and its draws.
#[derive(Debug)]
pub struct Lane {
    /// The vertices of the committed draws, and then those of the open one.
    pub(super) vertices: Vec<Vertex>,
    /// The inputs of each of those that belongs to a draw with a graph.
    pub(super) inputs: Vec<GraphInputs>,
    /// The frame's draws, in the order of their commits.
    draws: Vec<Draw>,
    /// The names of the frame's producers, end to end, so that a draw allocates no string.
    producer_names: String,
    /// For each draw, where its producer's name is in `producer_names`.
    producer_ranges: Vec<Range<usize>>,
    /// The draw that has been begun and not committed, if any.
    open_draw: Option<OpenDraw>,
    /// Whether the frame has been taken since it was last cleared.
    is_taken: bool,
    /// The tick of the frame, which violations carry.
    tick: Tick,
    /// The vertices of expanded and retained draws, and the copies of meshes. They count towards the limit too.
    external_vertex_count: usize,
    /// The most vertices that a frame may have.
    vertices_max: usize,
    /// What the tripwires have recorded.
    violations: Violations,
    /// Whether a violation makes the next [`Lane::take`] fail.
    is_strict: bool,
    /// In strict mode, the first violation that no call has returned yet.
    strict_failure: Option<Violation>,
}

/// A draw that has been begun, and awaits its commit.
#[derive(Debug)]
struct OpenDraw {
    /// Where its producer's name is in [`Lane::producer_names`].
    producer: Range<usize>,
    /// The length of the stream when the draw was begun.
    first_vertex: usize,
    /// The number of inputs when the draw was begun.
    first_input: usize,
    /// Whether some of the draw's vertices did not fit under the limit.
    has_overflowed: bool,
}

/// A finished frame of the lane.
#[derive(Clone, Copy, Debug)]
pub struct LaneFrame<'a> {
    /// The frame's vertex stream.
    pub vertices: &'a [Vertex],
    /// The frame's draws, in the order of their commits.
    pub draws: &'a [Draw],
    /// The inputs of the vertices of draws with graphs.
    inputs: &'a [GraphInputs],
    /// The names of the frame's producers, end to end.
    producer_names: &'a str,
    /// For each draw, where its producer's name is in `producer_names`.
    producer_ranges: &'a [Range<usize>],
}

impl<'a> LaneFrame<'a> {
    /// The name that the draw with this index was begun with.
    pub fn producer(&self, draw: usize) -> &str {
        &self.producer_names[self.producer_ranges[draw].clone()]
    }

    /// The inputs of a draw that has a graph, and so many vertices.
    pub(crate) fn inputs_from(&self, first_input: u32, count: usize) -> &'a [GraphInputs] {
        &self.inputs[first_input as usize..][..count]
    }

    /// The vertices in the range of a [`Geometry::Vertices`].
    pub(crate) fn vertices_in(&self, range: &Range<u32>) -> &'a [Vertex] {
        &self.vertices[range.start as usize..range.end as usize]
    }
}

impl Default for Lane {
    fn default() -> Self {
        Self::new(Self::VERTICES_MAX)
    }
}

impl Lane {
    /// The highest limit that a frame's vertices can have: four million quads.
    pub const VERTICES_MAX: usize = 1 << 24;

    /// A lane that holds up to `vertices_max` vertices a frame. It accepts commits without a first clear.
    pub fn new(vertices_max: usize) -> Self {
        Self {
            vertices: Vec::new(),
            inputs: Vec::new(),
            draws: Vec::new(),
            producer_names: String::new(),
            producer_ranges: Vec::new(),
            open_draw: None,
            is_taken: false,
            tick: Tick::default(),
            external_vertex_count: 0,
            vertices_max: vertices_max.min(Self::VERTICES_MAX),
            violations: Violations::default(),
            is_strict: false,
            strict_failure: None,
        }
    }

    /// Makes a violation an error of the next [`Lane::take`], for tests.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// Empties the lane, keeping its memory, and starts the frame of `tick`.
    pub fn clear(&mut self, tick: Tick) {
        self.abandon_open_draw();
        self.tick = tick;
        if !self.is_taken {
            // Nobody has seen these draws, so they would vanish silently.
            for draw in 0..self.draws.len() {
                self.trip(Rule::CommitBeforeClear, self.producer_ranges[draw].clone());
            }
        }
        self.vertices.clear();
        self.inputs.clear();
        self.draws.clear();
        self.producer_names.clear();
        self.producer_ranges.clear();
        self.external_vertex_count = 0;
        self.is_taken = false;
    }

    /// Ends the frame. Until the next clear, a commit is a violation.
    ///
    /// # Errors
    /// Only in strict mode, the first violation since the previous take.
    pub fn take(&mut self) -> Result<LaneFrame<'_>, Violation> {
        self.abandon_open_draw();
        self.is_taken = true;
        if let Some(violation) = self.strict_failure.take() {
            return Err(violation);
        }
        Ok(LaneFrame {
            vertices: &self.vertices,
            draws: &self.draws,
            inputs: &self.inputs,
            producer_names: &self.producer_names,
            producer_ranges: &self.producer_ranges,
        })
    }

    /// What the tripwires have recorded.
    pub fn violations(&mut self) -> &mut Violations {
        &mut self.violations
    }

    /// Starts a draw at the end of the stream.
    pub(super) fn open(&mut self, producer: &str) {
        self.abandon_open_draw();
        let name_start = self.producer_names.len();
        self.producer_names.push_str(producer);
        self.open_draw = Some(OpenDraw {
            producer: name_start..self.producer_names.len(),
            first_vertex: self.vertices.len(),
            first_input: self.inputs.len(),
            has_overflowed: false,
        });
    }

    /// Whether `count` more vertices fit under the limit. If not, the open draw will be dropped at its commit.
    #[inline]
    pub(super) fn admit(&mut self, count: usize) -> bool {
        // The count may be any number, so adding it could overflow.
        let room = self.vertices_max - self.vertices.len() - self.external_vertex_count;
        let fits = count <= room;
        if !fits && let Some(open) = &mut self.open_draw {
            open.has_overflowed = true;
        }
        fits
    }

    /// The indices of the vertices that have been pushed since the open draw was begun.
    pub(super) fn open_range(&self) -> Range<u32> {
        let end = self.vertices.len();
        let start = self.open_draw.as_ref().map_or(end, |open| open.first_vertex);
        start as u32..end as u32
    }

    /// Ends the open draw. It is recorded unless it is empty or breaks a rule.
    pub(super) fn commit(&mut self, draw: Draw) {
        let input_count = self.inputs.len() - draw.first_input as usize;
        let external_vertex_count = draw.geometry.external_vertex_count() + VERTICES_PER_INPUT * input_count;
        // This marks the open draw if they do not fit.
        self.admit(external_vertex_count);
        let Some(open) = self.open_draw.take() else { return };

        let vertices = &self.vertices[open.first_vertex..];
        let is_empty = vertices.is_empty() && external_vertex_count == 0 && !open.has_overflowed;
        if is_empty {
            self.producer_names.truncate(open.producer.start);
        } else if let Some(rule) = self.broken_rule(&open, &draw, vertices) {
            self.drop_draw(rule, open);
        } else {
            self.external_vertex_count += external_vertex_count;
            self.draws.push(draw);
            self.producer_ranges.push(open.producer);
        }
    }

    /// The first rule that committing a draw with these `vertices` would break.
    fn broken_rule(&self, open: &OpenDraw, draw: &Draw, vertices: &[Vertex]) -> Option<Rule> {
        if self.is_taken {
            Some(Rule::CommitAfterTake)
        } else if open.has_overflowed {
            Some(Rule::VertexLimit)
        } else if !has_whole_primitives(&draw.geometry, vertices) {
            Some(Rule::PartialPrimitive)
        } else if !draw.anchor.is_finite() || !draw.sort_bias.is_finite() {
            Some(Rule::NonFiniteAnchor)
        } else if !are_finite(vertices) {
            Some(Rule::NonFiniteVertex)
        } else {
            None
        }
    }

    /// Drops the open draw, if there is one, as a violation.
    fn abandon_open_draw(&mut self) {
        if let Some(open) = self.open_draw.take() {
            self.drop_draw(Rule::BeginWithoutCommit, open);
        }
    }

    /// Records that a draw broke `rule`, and removes all trace of it from the frame.
    fn drop_draw(&mut self, rule: Rule, open: OpenDraw) {
        self.trip(rule, open.producer.clone());
        self.vertices.truncate(open.first_vertex);
        self.inputs.truncate(open.first_input);
        self.producer_names.truncate(open.producer.start);
    }

    /// Records a violation by the producer whose name is at `producer` in `producer_names`.
    fn trip(&mut self, rule: Rule, producer: Range<usize>) {
        let violation = self.violations.record(rule, &self.producer_names[producer], self.tick);
        if self.is_strict && self.strict_failure.is_none() {
            self.strict_failure = Some(violation.clone());
        }
    }
}

/// Whether a draw is whole quads or triangles. One whose geometry is not in the lane must have pushed no vertices.
fn has_whole_primitives(geometry: &Geometry, pushed: &[Vertex]) -> bool {
    match geometry {
        Geometry::Vertices { topology, .. } => pushed.len().is_multiple_of(topology.corners()),
        Geometry::Retained { topology, range } => pushed.is_empty() && range.len().is_multiple_of(topology.corners()),
        Geometry::Expanded { .. } | Geometry::Mesh { .. } | Geometry::ExpandedMesh { .. } => pushed.is_empty(),
    }
}

/// Whether no number of any vertex is NaN or infinite.
fn are_finite(vertices: &[Vertex]) -> bool {
    let numbers: &[f32] = bytemuck::cast_slice(vertices);
    // This is a fold and not `all`, because the loop is vectorised only without the early exit.
    numbers.iter().fold(true, |so_far, number| so_far & number.is_finite())
}
