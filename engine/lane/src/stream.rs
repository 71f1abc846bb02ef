//! The write protocol: clear, then any number of begin, push and commit, then take.

use std::ops::Range;

use emberline_proto::{AssetHash, Tick};

use crate::{Draw, DrawBuilder, Geometry, Rule, Vertex, ViewId, Violation, Violations};

/// The vertex stream of a frame, and its draws.
#[derive(Debug)]
pub struct Lane {
    pub(crate) vertices: Vec<Vertex>,
    draws: Vec<Draw>,
    /// The names of the frame's producers, end to end.
    names: String,
    /// Each draw's producer, in `names`.
    producers: Vec<Range<usize>>,
    open: Option<Open>,
    taken: bool,
    tick: Tick,
    /// Vertices of expanded and retained draws, and copies of meshes, which count towards the limit too.
    expanded_vertices: usize,
    vertices_max: usize,
    violations: Violations,
    strict: bool,
    /// In strict mode, the first violation that no call has returned yet.
    failure: Option<Violation>,
}

/// A begin that awaits its commit.
#[derive(Debug)]
struct Open {
    producer: Range<usize>,
    first_vertex: usize,
    /// Some vertices did not fit under the limit.
    overflowed: bool,
}

/// A finished frame.
#[derive(Clone, Copy, Debug)]
pub struct LaneFrame<'a> {
    /// The stream.
    pub vertices: &'a [Vertex],
    /// In the order of their commits.
    pub draws: &'a [Draw],
    names: &'a str,
    producers: &'a [Range<usize>],
}

impl LaneFrame<'_> {
    /// The name that a draw was begun with.
    pub fn producer(&self, draw: usize) -> &str {
        &self.names[self.producers[draw].clone()]
    }
}

impl Default for Lane {
    fn default() -> Self {
        Self::new(Self::VERTICES_MAX)
    }
}

impl Lane {
    /// The highest limit on a frame's vertices: four million quads.
    pub const VERTICES_MAX: usize = 1 << 24;

    /// A lane that holds up to `vertices_max` vertices a frame. It accepts commits without a first clear.
    pub fn new(vertices_max: usize) -> Self {
        Self {
            vertices: Vec::new(),
            draws: Vec::new(),
            names: String::new(),
            producers: Vec::new(),
            open: None,
            taken: false,
            tick: Tick::default(),
            expanded_vertices: 0,
            vertices_max: vertices_max.min(Self::VERTICES_MAX),
            violations: Violations::default(),
            strict: false,
            failure: None,
        }
    }

    /// Makes a violation an error of the next [`Lane::take`], for tests.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Starts the frame of `tick`.
    pub fn clear(&mut self, tick: Tick) {
        self.abandon_open();
        self.tick = tick;
        if !self.taken {
            for draw in 0..self.draws.len() {
                self.trip(Rule::CommitBeforeClear, self.producers[draw].clone());
            }
        }
        self.vertices.clear();
        self.draws.clear();
        self.names.clear();
        self.producers.clear();
        self.expanded_vertices = 0;
        self.taken = false;
    }

    /// Opens a draw for `producer`, the name that a violation will carry.
    pub fn begin(&mut self, producer: &str, view: ViewId, texture: AssetHash) -> DrawBuilder<'_> {
        self.abandon_open();
        let name_start = self.names.len();
        self.names.push_str(producer);
        let producer = name_start..self.names.len();
        self.open = Some(Open { producer, first_vertex: self.vertices.len(), overflowed: false });
        DrawBuilder::new(self, view, texture)
    }

    /// Ends the frame: until the next clear, a commit is a violation.
    ///
    /// # Errors
    /// Only in strict mode, the first violation since the previous take.
    pub fn take(&mut self) -> Result<LaneFrame<'_>, Violation> {
        self.abandon_open();
        self.taken = true;
        let Self { vertices, draws, names, producers, failure, .. } = self;
        failure.take().map_or(Ok(LaneFrame { vertices, draws, names, producers }), Err)
    }

    /// What the tripwires have recorded.
    pub fn violations(&mut self) -> &mut Violations {
        &mut self.violations
    }

    /// Whether `count` more vertices fit. If not, the open draw is doomed and takes no more memory.
    #[inline]
    pub(crate) fn admit(&mut self, count: usize) -> bool {
        let fits = count <= self.vertices_max - self.vertices.len() - self.expanded_vertices;
        if let (false, Some(open)) = (fits, &mut self.open) {
            open.overflowed = true;
        }
        fits
    }

    /// The vertices pushed since the begin.
    pub(crate) fn open_range(&self) -> Range<u32> {
        let end = self.vertices.len();
        self.open.as_ref().map_or(end, |open| open.first_vertex) as u32..end as u32
    }

    pub(crate) fn commit(&mut self, draw: Draw) {
        let expanded_vertices = match draw.geometry {
            Geometry::Expanded { quads, .. } => quads as usize * 4,
            Geometry::Retained { ref range, .. } => range.len(),
            Geometry::Mesh { ref copies, .. } => copies.len(),
            Geometry::ExpandedMesh { copies, .. } => copies as usize,
            Geometry::Vertices { .. } => 0,
        };
        self.admit(expanded_vertices);
        let Some(open) = self.open.take() else { return };
        let vertices = &self.vertices[open.first_vertex..];
        if vertices.is_empty() && expanded_vertices == 0 && !open.overflowed {
            self.names.truncate(open.producer.start);
        } else if let Some(rule) = self.broken_rule(&open, &draw, vertices) {
            self.drop_draw(rule, open);
        } else {
            self.expanded_vertices += expanded_vertices;
            self.draws.push(draw);
            self.producers.push(open.producer);
        }
    }

    fn broken_rule(&self, open: &Open, draw: &Draw, vertices: &[Vertex]) -> Option<Rule> {
        let whole = match draw.geometry {
            Geometry::Vertices { topology, .. } => vertices.len().is_multiple_of(topology.corners()),
            Geometry::Retained { topology, ref range } => {
                vertices.is_empty() && range.len().is_multiple_of(topology.corners())
            }
            Geometry::Expanded { .. } | Geometry::Mesh { .. } | Geometry::ExpandedMesh { .. } => vertices.is_empty(),
        };
        // A fold, not `all`: without the early exit the loop is vectorised.
        let finite = || bytemuck::cast_slice::<_, f32>(vertices).iter().fold(true, |so_far, x| so_far & x.is_finite());
        if self.taken {
            Some(Rule::CommitAfterTake)
        } else if open.overflowed {
            Some(Rule::VertexLimit)
        } else if !whole {
            Some(Rule::PartialPrimitive)
        } else if !(draw.anchor.is_finite() && draw.sort_bias.is_finite()) {
            Some(Rule::NonFiniteAnchor)
        } else if !finite() {
            Some(Rule::NonFiniteVertex)
        } else {
            None
        }
    }

    fn abandon_open(&mut self) {
        if let Some(open) = self.open.take() {
            self.drop_draw(Rule::BeginWithoutCommit, open);
        }
    }

    fn drop_draw(&mut self, rule: Rule, open: Open) {
        self.trip(rule, open.producer.clone());
        self.vertices.truncate(open.first_vertex);
        self.names.truncate(open.producer.start);
    }

    fn trip(&mut self, rule: Rule, producer: Range<usize>) {
        let violation = self.violations.record(rule, &self.names[producer], self.tick);
        if self.strict && self.failure.is_none() {
            self.failure = Some(violation.clone());
        }
    }
}
