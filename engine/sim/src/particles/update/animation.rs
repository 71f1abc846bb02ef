//! The channels of `animate`: a particle's place, rotation, scale and colour within its base.

use emberline_codec::Interval;
use emberline_effects::format::{self, Emitter};
use glam::Vec3;

use super::bounds::longest;
use super::{ParticleTransform, TransformBounds};
use crate::math::{Quaternion, Real, V3, out_of_line, precise_sin_cos};
use crate::particles::channel::{Channel, ChannelCompiler, CurveReader, Tint};
use crate::particles::row::{Attributes, Clocks, Column};

/// A vector in the XY plane, as a length and an angle.
#[derive(Debug)]
struct Polar {
    length: Channel,
    angle: Channel,
}

/// A rotation about an axis that each particle draws.
#[derive(Debug)]
pub(crate) struct Turn {
    /// The ranges that a birth draws the axis's X, Y and Z from.
    pub(crate) axis_ranges: [[f32; 2]; 3],
    /// The first of the three columns that hold the axis.
    pub(crate) axis: Column,
    angle: Channel,
}

/// The module that evaluates `animate`. The fields that have no comment are the file's keys.
#[derive(Debug)]
pub(crate) struct Animation {
    /// Where the particle was born within its base, if that can be elsewhere than at its origin.
    pub(crate) place: Option<Column>,
    /// The velocity that it was born with there, if any.
    pub(crate) launch_velocity: Option<Column>,
    /// The quaternion that turns its own motion and rotation, if any.
    pub(crate) facing: Option<Column>,
    pub(crate) position: [Channel; 3],
    orbit: Option<Polar>,
    velocity: [Channel; 3],
    travel: Option<Polar>,
    /// Whether the heading of its travel is added to its rotation about Z.
    turns_with_travel: bool,
    pub(crate) rotation: [Channel; 3],
    pub(crate) turn: Option<Turn>,
    pub(crate) scale: [Channel; 3],
    pub(crate) size: Channel,
    pub(crate) color: Tint,
    /// The channels of `fade_in` and `fade_out`, which multiply alpha.
    pub(crate) fades: Vec<Channel>,
}

#[inline(always)]
fn values<R: Real, const N: usize>(
    channels: &[Channel; N],
    row: &(impl Attributes<R> + ?Sized),
    reader: &mut CurveReader<'_, R>,
) -> [R; N] {
    let mut values = [row.constant(0.0); N];
    for (value, channel) in values.iter_mut().zip(channels) {
        *value = channel.value(row, reader);
    }
    values
}

/// Returns the sum of three channels and of a length at an angle.
#[inline(always)]
fn vector<R: Real>(
    axes: &[Channel; 3],
    polar: &Option<Polar>,
    row: &(impl Attributes<R> + ?Sized),
    reader: &mut CurveReader<'_, R>,
) -> V3<R> {
    let [x, y, z] = values(axes, row, reader);
    let Some(polar) = polar else { return V3 { x, y, z } };
    let length = polar.length.value(row, reader);
    let (sin, cos) = precise_sin_cos(polar.angle.value(row, reader));
    V3 { x: x + cos * length, y: y + sin * length, z }
}

fn is_zero(channel: &Channel) -> bool {
    channel.only_value() == Some(0.0)
}

impl Animation {
    /// Compiles `animate`. `has_place` and `is_launched` say whether a birth can have a place, and a velocity, within
    /// its base.
    pub(crate) fn new(
        emitter: &Emitter,
        is_child: bool,
        has_place: bool,
        is_launched: bool,
        channels: &mut ChannelCompiler<'_>,
    ) -> Self {
        let animate = emitter.animate.as_deref().cloned().unwrap_or_default();
        // A root's rotation is a part of its emitter's pose.
        let has_facing = animate.aligned || (is_child && emitter.rotation != [format::Angle(0.0); 3]);
        let turn = animate.turn.as_ref().map(|turn| Turn {
            axis_ranges: turn.axis.map(format::Range::ends),
            axis: channels.layout.constant(3),
            angle: channels.channel(&turn.angle, 0.0, "animate.turn"),
        });
        let mut fades = Vec::new();
        if let Some(fade) = animate.fade_in {
            fades.push(channels.fade_in(fade));
        }
        if let Some(fade) = animate.fade_out {
            fades.push(channels.fade_out(fade));
        }
        Self {
            place: has_place.then(|| channels.layout.constant(3)),
            launch_velocity: is_launched.then(|| channels.layout.constant(3)),
            facing: has_facing.then(|| channels.layout.constant(4)),
            position: channels.axes(&animate.position, 0.0, "animate.position"),
            orbit: animate.orbit.as_ref().map(|orbit| Polar {
                length: channels.channel(&orbit.radius, 0.0, "animate.orbit"),
                angle: channels.channel(&orbit.angle, 0.0, "animate.orbit"),
            }),
            velocity: channels.axes(&animate.velocity, 0.0, "animate.velocity"),
            travel: animate.travel.as_ref().map(|travel| Polar {
                length: channels.channel(&travel.speed, 0.0, "animate.travel"),
                angle: channels.channel(&travel.heading, 0.0, "animate.travel"),
            }),
            turns_with_travel: animate.travel.as_ref().is_some_and(|travel| travel.turns),
            rotation: channels.axes(&animate.rotation, 0.0, "animate.rotation"),
            turn: turn.filter(|turn| !is_zero(&turn.angle)),
            scale: channels.axes(&animate.scale, 1.0, "animate.scale"),
            size: channels.channel(&animate.size, 1.0, "animate.size"),
            color: channels.tint(&animate.color, false, "animate.color"),
            fades,
        }
    }

    /// Whether it has velocity channels, which have to be added up tick by tick.
    pub(crate) fn has_velocity(&self) -> bool {
        self.travel.is_some() || !self.velocity.iter().all(is_zero)
    }

    /// Whether a particle can be elsewhere than at the origin of its base.
    pub(crate) fn has_offset(&self) -> bool {
        self.place.or(self.launch_velocity).is_some() || self.orbit.is_some() || !self.position.iter().all(is_zero)
    }

    /// Whether its place is only a sum of the terms of its channels, and of its launch.
    pub(crate) fn has_linear_place(&self) -> bool {
        self.orbit.is_none() && self.position.iter().all(Channel::is_linear)
    }

    /// Whether its own rotation is only the three channels of `rotation`.
    pub(crate) fn has_plain_rotation(&self) -> bool {
        self.turn.is_none() && !self.turns_with_travel
    }

    /// Returns the heading of its travel, if that rotates it too.
    fn heading(&self) -> Option<&Channel> {
        let travel = self.travel.as_ref()?;
        self.turns_with_travel.then_some(&travel.angle)
    }

    /// Returns what is known of its own rotation, scale and colour, and of its place.
    pub(crate) fn bounds(&self) -> TransformBounds {
        let angles = || self.rotation.iter().chain(self.heading()).chain(self.turn.iter().map(|turn| &turn.angle));
        let orbit = self.orbit.iter().flat_map(|orbit| [&orbit.length, &orbit.angle]);
        let mut places = self.position.iter().chain(orbit);
        let scale = self.scale.each_ref().map(|axis| axis.bounds * self.size.bounds);
        let part = |part: usize| match part {
            3 => self.fades.iter().fold(self.color.channels[3].bounds, |alpha, fade| alpha * fade.bounds),
            _ if self.color.is_hsv => [0.0, self.color.steady[part]].into(),
            _ => self.color.channels[part].bounds * Interval::exactly(self.color.steady[part]),
        };
        TransformBounds {
            moves: self.launch_velocity.is_some() || places.any(Channel::is_timed),
            rotates: angles().any(Channel::is_timed),
            rescales: self.scale.iter().chain([&self.size]).any(Channel::is_timed),
            recolors: self.color.is_timed() || self.fades.iter().any(Channel::is_timed),
            is_turned: self.facing.is_some() || !angles().all(is_zero),
            is_sheared: false,
            is_uniform: self.scale.iter().all(|axis| *axis == self.scale[0]),
            scale,
            stretch: longest(scale),
            color: [0, 1, 2, 3].map(part),
        }
    }

    /// Rotates a vector of its own motion into its base.
    #[inline(always)]
    pub(crate) fn faced<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), own: V3<R>) -> V3<R> {
        match self.facing {
            Some(facing) => row.quaternion(facing).axes() * own,
            None => own,
        }
    }

    /// Returns its place within its base.
    #[inline(always)]
    pub(crate) fn place<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), clocks: &Clocks<R>) -> V3<R> {
        out_of_line!(clocks.age, {
            let own = vector(&self.position, &self.orbit, row, &mut CurveReader::new(clocks));
            let mut place = self.faced(row, own);
            if let Some(born) = self.place {
                place = place + row.vector(born);
            }
            if let Some(velocity) = self.launch_velocity {
                place = place + row.vector(velocity) * clocks.age;
            }
            place
        })
    }

    /// Returns the velocity that its channels give it within its base.
    #[inline(always)]
    pub(crate) fn velocity<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), clocks: &Clocks<R>) -> V3<R> {
        self.faced(row, vector(&self.velocity, &self.travel, row, &mut CurveReader::new(clocks)))
    }

    /// Returns its rotation within its base.
    #[inline(always)]
    pub(crate) fn rotation<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), clocks: &Clocks<R>) -> Quaternion<R> {
        let zero = row.constant(0.0);
        let reader = &mut CurveReader::new(clocks);
        let mut rotation = match self.facing {
            Some(facing) => row.quaternion(facing),
            None => Quaternion::identity(zero),
        };
        // The last of these applies to a point first. The one with no axis here has the particle's own.
        let [about_x, about_y, about_z] = &self.rotation;
        let turn = self.turn.as_ref();
        let turns = [
            (Some(about_y), Some(Vec3::Y)),
            (Some(about_x), Some(Vec3::X)),
            (Some(about_z), Some(Vec3::Z)),
            (self.heading(), Some(Vec3::Z)),
            (turn.map(|turn| &turn.angle), None),
        ];
        for (angle, axis) in turns {
            let Some(angle) = angle.filter(|angle| !is_zero(angle)) else { continue };
            let axis = match (axis, turn) {
                (None, Some(turn)) => row.vector(turn.axis),
                _ => V3::splat(zero, axis.unwrap_or_default()),
            };
            rotation = rotation * Quaternion::about(axis, angle.value(row, reader));
        }
        rotation
    }

    /// Rotates and scales `transform`, which comes as the base.
    #[inline(always)]
    pub(crate) fn orient<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        clocks: &Clocks<R>,
        is_sheared: bool,
        transform: &mut ParticleTransform<R>,
    ) {
        out_of_line!(clocks.age, {
            let reader = &mut CurveReader::new(clocks);
            let [x, y, z] = values(&self.scale, row, reader);
            let scale = V3 { x, y, z } * self.size.value(row, reader);
            let rotation = self.rotation(row, clocks);
            if is_sheared {
                transform.shear(transform.axes * rotation.axes().stretched(scale));
            } else {
                transform.orient(transform.rotation * rotation, transform.scale.times(scale));
            }
        })
    }

    /// Multiplies `color`, which comes as the base's.
    #[inline(always)]
    pub(crate) fn paint<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), clocks: &Clocks<R>, color: &mut [R; 4]) {
        let reader = &mut CurveReader::new(clocks);
        for (part, own) in color.iter_mut().zip(self.color.value(row, reader)) {
            *part = *part * own;
        }
        for fade in &self.fades {
            color[3] = color[3] * fade.value(row, reader);
        }
    }
}
