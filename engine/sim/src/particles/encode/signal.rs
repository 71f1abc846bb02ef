//! The numbers of a particle that a track can follow.

use glam::Vec3;

use crate::math::{Quaternion, Real, V3, out_of_line};
use crate::particles::by_speed::SpeedCurve;
use crate::particles::channel::{Channel, CurveReader, Tint};
use crate::particles::row::{Attributes, Clocks};
use crate::particles::tail::Tail;
use crate::particles::update::{Detail, Kernel, Limits, ParticleTransform};

/// One number of a particle at one tick. An index is an axis, or a part of a colour or of a quaternion.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Signal {
    Position(usize),
    Tail(usize, Tail),
    BySpeed(SpeedCurve),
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
    /// A part of the rotation that lays its Y along its motion, as a quaternion.
    Aim(usize),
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

/// Returns a transform's rotation, turned by the shortest way until its Y lies along the particle's motion.
#[inline(always)]
pub(crate) fn aim<R: Real>(transform: &ParticleTransform<R>) -> Quaternion<R> {
    /// Within this many radians of −Y every way is about as short, and rounding would choose among them.
    const OPPOSITE_RADIANS: f32 = 1e-3;
    /// A heading that is less than this to one side is straight on, whatever the rounding.
    const SIDEWAYS_MIN: f32 = 1e-5;

    let V3 { x, y, z } = transform.rotation.axes().turn_back(heading(transform));
    let zero = x.constant(0.0);
    // The quaternion from one unit vector to another is their cross product, and 1 plus their dot product.
    let cross = V3 { x: z, y: zero, z: zero - x };
    let one_plus_dot = y + 1.0;
    let length = (cross.dot(cross) + one_plus_dot * one_plus_dot).root();
    let has_shortest_way = x.constant(OPPOSITE_RADIANS).below(length);
    let half_turn = V3 { x: zero, y: zero, z: zero - (x + SIDEWAYS_MIN).sign() };
    let turn = Quaternion {
        xyz: V3::choose(has_shortest_way, cross * (x.constant(1.0) / length), half_turn),
        w: R::choose(has_shortest_way, one_plus_dot / length, zero),
    };
    transform.rotation * turn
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
            Self::Tail(axis, ref tail) => tail.offset(row, transform.velocity, clocks).part(axis),
            Self::BySpeed(ref curve) => curve.value(transform.velocity),
            Self::Channel(ref channel) => channel.value(row, &mut CurveReader::new(clocks)),
            Self::Tint(part, ref tint) => tint.value(row, &mut CurveReader::new(clocks))[part],
            Self::Color(part) => transform.color[part],
            Self::Scale(axis) => transform.scale.part(axis),
            Self::Length(axis) => transform.scale.part(axis).magnitude(),
            Self::Rotation(part) => transform.rotation.part(part),
            Self::Axis { column, row } => transform.axes.column(column).part(row),
            Self::Roll { is_sheared } => out_of_line!(clocks.age, roll(transform, is_sheared)),
            Self::Heading(axis) => out_of_line!(clocks.age, heading(transform)).part(axis),
            Self::Aim(part) => out_of_line!(clocks.age, aim(transform)).part(part),
        }
    }

    /// Evaluates a tail, or what goes by speed: all that a bare body has beside its position.
    #[inline(always)]
    pub(super) fn of_velocity<R: Real>(&self, velocity: V3<R>, age: R) -> R {
        match *self {
            Self::Tail(axis, ref tail) => tail.offset_by_speed(velocity, age).part(axis),
            Self::BySpeed(ref curve) => curve.value(velocity),
            _ => unreachable!("{self:?} needs a whole transform"),
        }
    }

    /// Whether it reads the transform's rotation or scale.
    fn reads_axes(&self) -> bool {
        match self {
            Self::Position(_) | Self::Tail(..) | Self::BySpeed(_) => false,
            Self::Channel(_) | Self::Tint(..) | Self::Color(_) => false,
            Self::Scale(_) | Self::Length(_) | Self::Rotation(_) => true,
            Self::Axis { .. } | Self::Roll { .. } | Self::Heading(_) | Self::Aim(_) => true,
        }
    }

    /// Whether it reads columns that only drawing needs.
    pub(super) fn reads_channels(&self) -> bool {
        match self {
            Self::Channel(_) | Self::Tint(..) => true,
            Self::Tail(_, tail) => tail.has_length(),
            _ => false,
        }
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
