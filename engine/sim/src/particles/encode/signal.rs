//! The numbers of a particle that a track can follow.

use glam::Vec3;

use crate::math::{Real, V3, apart};
use crate::particles::appearance::Tail;
use crate::particles::buffer::Attributes;
use crate::particles::channel::{Channel, CurveReader, Tint};
use crate::particles::curve::Clocks;
use crate::particles::update::{Detail, Frame, Kernel, Limits};

/// One number of a particle at one tick. An index is an axis, or a part of a colour or of a quaternion.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Signal {
    Position(usize),
    Tail(usize, Tail),
    BySpeed {
        speeds: [f32; 2],
        values: [f32; 2],
    },
    Channel(Channel),
    Tint(usize, Box<Tint>),
    /// Of its frame.
    Color(usize),
    Scale(usize),
    Length(usize),
    Rotation(usize),
    Axis {
        column: usize,
        row: usize,
    },
    Roll {
        is_sheared: bool,
    },
    Heading(usize),
}

/// From the first of `values` to the second, as the speed goes from the first of `speeds` to the second.
#[inline(always)]
pub(crate) fn by_speed<R: Real>(velocity: V3<R>, [slow, fast]: [f32; 2], [first, second]: [f32; 2]) -> R {
    let along = (velocity.length() - slow) * (1.0 / (fast - slow));
    along.within(0.0, 1.0) * (second - first) + first
}

/// The angle about Z that a frame turns a head which faces the camera.
#[inline(always)]
pub(crate) fn roll<R: Real>(frame: &Frame<R>, is_sheared: bool) -> R {
    let axes = if is_sheared { frame.axes.directions() } else { frame.rotation.axes().stretched(frame.scale.signs()) };
    axes.x.y.zip_lanes(axes.y.y, libm::atan2f)
}

/// The direction that a particle moves in. At rest it is its own Y.
#[inline(always)]
pub(crate) fn heading<R: Real>(frame: &Frame<R>) -> V3<R> {
    frame.velocity.normalize_or(frame.axes.y.normalize_or(V3::splat(frame.velocity.x, Vec3::Y)))
}

impl Signal {
    #[inline(always)]
    pub(super) fn value<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        frame: &Frame<R>,
        clocks: &Clocks<R>,
    ) -> R {
        match *self {
            Self::Position(axis) => frame.position.part(axis),
            Self::Tail(..) | Self::BySpeed { .. } => self.of_velocity(frame.velocity, clocks.age),
            Self::Channel(ref channel) => channel.value(row, &mut CurveReader::new(clocks)),
            Self::Tint(part, ref tint) => tint.value(row, &mut CurveReader::new(clocks))[part],
            Self::Color(part) => frame.color[part],
            Self::Scale(axis) => frame.scale.part(axis),
            Self::Length(axis) => frame.scale.part(axis).magnitude(),
            Self::Rotation(part) => frame.rotation.part(part),
            Self::Axis { column, row } => frame.axes.column(column).part(row),
            Self::Roll { is_sheared } => apart!(clocks.age, roll(frame, is_sheared)),
            Self::Heading(axis) => apart!(clocks.age, heading(frame)).part(axis),
        }
    }

    /// The same for a tail, or for what goes by speed: all that a bare body has beside its position.
    #[inline(always)]
    pub(super) fn of_velocity<R: Real>(&self, velocity: V3<R>, age: R) -> R {
        match *self {
            Self::Tail(axis, tail) => tail.offset(velocity, age).part(axis),
            Self::BySpeed { speeds, values } => by_speed(velocity, speeds, values),
            _ => unreachable!("{self:?} needs a whole frame"),
        }
    }

    /// Whether it reads the frame's rotation or scale.
    fn reads_axes(&self) -> bool {
        match self {
            Self::Position(_) | Self::Tail(..) | Self::BySpeed { .. } => false,
            Self::Channel(_) | Self::Tint(..) | Self::Color(_) => false,
            Self::Scale(_) | Self::Length(_) | Self::Rotation(_) => true,
            Self::Axis { .. } | Self::Roll { .. } | Self::Heading(_) => true,
        }
    }

    /// Whether it reads columns that only drawing needs.
    pub(super) fn reads_channels(&self) -> bool {
        matches!(self, Self::Channel(_) | Self::Tint(..))
    }
}

/// A signal, and how finely it is sent.
#[derive(Clone, Debug)]
pub(super) struct Track {
    pub(super) signal: Signal,
    pub(super) step: f32,
    /// Values this far apart mean the same, so the track may run on through any number of them.
    pub(super) period: Option<f32>,
}

/// Tracks that are renewed together, and what simulates them.
#[derive(Debug)]
pub(crate) struct TrackSet {
    pub(super) kernel: Kernel,
    pub(super) tracks: Vec<Track>,
    pub(super) limits: Limits,
    /// How many of a row's first columns the kernel and the signals read.
    pub(super) row_width: usize,
    pub(super) detail: Detail,
}

impl TrackSet {
    pub(super) fn new(kernel: Kernel, tracks: Vec<Track>, limits: Limits, row_width: usize) -> Self {
        let signals = || tracks.iter().map(|track| &track.signal);
        let detail = Detail {
            axes: limits.axis.is_some() || signals().any(Signal::reads_axes),
            color: signals().any(|signal| matches!(signal, Signal::Color(_))),
        };
        Self { kernel, tracks, limits, row_width, detail }
    }
}
