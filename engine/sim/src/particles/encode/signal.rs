//! The numbers of a particle that a track can follow.

use glam::Vec3;

use crate::math::{Real, V3, out_of_line};
use crate::particles::appearance::Tail;
use crate::particles::channel::{Channel, CurveReader, Tint};
use crate::particles::row::{Attributes, Clocks};
use crate::particles::update::{Detail, Kernel, Limits, ParticleTransform};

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
    /// A part of its transform's colour.
    Color(usize),
    /// Its transform's scale along an axis, with its sign.
    Scale(usize),
    /// The length of one of its transform's axes.
    Length(usize),
    /// A part of its transform's rotation, as a quaternion.
    Rotation(usize),
    /// An entry of its transform's axes.
    Axis {
        column: usize,
        row: usize,
    },
    /// The angle about Z that it rotates a head which faces the camera.
    Roll {
        is_sheared: bool,
    },
    /// A part of the direction that it moves in.
    Heading(usize),
}

/// Goes from the first of `values` to the second, as the speed goes from the first of `speeds` to the second.
#[inline(always)]
pub(crate) fn by_speed<R: Real>(velocity: V3<R>, [slow, fast]: [f32; 2], [first, second]: [f32; 2]) -> R {
    let along = (velocity.length() - slow) * (1.0 / (fast - slow));
    along.within(0.0, 1.0) * (second - first) + first
}

/// Returns the angle about Z that a transform rotates a head which faces the camera.
#[inline(always)]
pub(crate) fn roll<R: Real>(transform: &ParticleTransform<R>, is_sheared: bool) -> R {
    let axes = if is_sheared {
        transform.axes.directions()
    } else {
        transform.rotation.axes().stretched(transform.scale.signs())
    };
    axes.x.y.zip_simd_lanes(axes.y.y, libm::atan2f)
}

/// Returns the direction that a particle moves in. At rest it is its own Y.
#[inline(always)]
pub(crate) fn heading<R: Real>(transform: &ParticleTransform<R>) -> V3<R> {
    transform.velocity.normalize_or(transform.axes.y.normalize_or(V3::splat(transform.velocity.x, Vec3::Y)))
}

impl Signal {
    #[inline(always)]
    pub(super) fn value<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        transform: &ParticleTransform<R>,
        clocks: &Clocks<R>,
    ) -> R {
        match *self {
            Self::Position(axis) => transform.position.part(axis),
            Self::Tail(..) | Self::BySpeed { .. } => self.of_velocity(transform.velocity, clocks.age),
            Self::Channel(ref channel) => channel.value(row, &mut CurveReader::new(clocks)),
            Self::Tint(part, ref tint) => tint.value(row, &mut CurveReader::new(clocks))[part],
            Self::Color(part) => transform.color[part],
            Self::Scale(axis) => transform.scale.part(axis),
            Self::Length(axis) => transform.scale.part(axis).magnitude(),
            Self::Rotation(part) => transform.rotation.part(part),
            Self::Axis { column, row } => transform.axes.column(column).part(row),
            Self::Roll { is_sheared } => out_of_line!(clocks.age, roll(transform, is_sheared)),
            Self::Heading(axis) => out_of_line!(clocks.age, heading(transform)).part(axis),
        }
    }

    /// Evaluates a tail, or what goes by speed: all that a bare body has beside its position.
    #[inline(always)]
    pub(super) fn of_velocity<R: Real>(&self, velocity: V3<R>, age: R) -> R {
        match *self {
            Self::Tail(axis, tail) => tail.offset(velocity, age).part(axis),
            Self::BySpeed { speeds, values } => by_speed(velocity, speeds, values),
            _ => unreachable!("{self:?} needs a whole transform"),
        }
    }

    /// Whether it reads the transform's rotation or scale.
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
    /// How far apart two values are that mean the same, so that the track may run on through any number of them.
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
    /// The parts of a transform that the signals and the limits read.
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
