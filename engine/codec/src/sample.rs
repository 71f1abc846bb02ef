//! Evaluates a particle's channels at a fractional time.

use emberline_proto::TickRate;
use glam::{Vec3, Vec4};

use crate::{Contour, Look, SUBTICKS, Source, curve_value, flipbook_cell};

/// A time relative to the tick of the state that it is applied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// From −1, the tick before, upwards. Past 0 it extrapolates where segments have run out.
    pub ticks: f32,
    /// The stage's rate.
    pub rate: TickRate,
}

impl Moment {
    /// A track goes on past its segment's end for this long, and then holds.
    pub const EXTRAPOLATION_TICKS_MAX: f32 = 3.0;

    /// Exactly the state's tick.
    pub fn on_tick(rate: TickRate) -> Self {
        Self { ticks: 0.0, rate }
    }
}

/// One particle at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Counts the source's births.
    pub index: u32,
    /// In seconds.
    pub age: f32,
    /// In the source's space: see [`crate::Placement`].
    pub position: Vec3,
    /// From the position to the tail's end, in the source's space; zero without a tail.
    pub tail: Vec3,
    /// Euler angles.
    pub rotation: Vec3,
    /// Half-extents in metres, before twinkling.
    pub scale: Vec3,
    /// Gamma-encoded, from 0 to 1, before the source's opacity.
    pub color: Vec4,
    /// The head's texture cell, not yet wrapped to the grid.
    pub head_cell: u32,
    /// The tail's texture cell, likewise.
    pub tail_cell: u32,
}

impl Source {
    /// A live slot's particle at `moment`, or `None` if its life is over by then.
    ///
    /// Before its birth, which is within the state's tick, a particle waits where it is born.
    #[inline]
    pub fn sample(&self, slot: usize, moment: Moment) -> Option<Sample> {
        let (look, particle, tick) = (self.look(), self.particle(slot), self.tick.0 as u32);
        let subticks = SUBTICKS as f32;
        let ticks = moment.ticks.max(particle.age(tick) as f32 / -subticks);
        let age_subticks = particle.age(tick) as f32 + ticks * subticks;
        let fraction = age_subticks / particle.life() as f32;
        if fraction >= 1.0 {
            return None;
        }
        let age = age_subticks / (subticks * moment.rate.per_second() as f32);
        let sample =
            look.evaluate(age, fraction, self.tracks_at(slot, ticks), |attribute| self.attribute(slot, attribute));
        Some(Sample { index: particle.index, scale: sample.scale * self.header.size_scale, ..sample })
    }

    /// A live slot's outline at `moment`, if the look has one.
    pub fn contour(&self, slot: usize, moment: Moment) -> Option<Contour> {
        let ticks = moment.ticks.max(self.particle(slot).age(self.tick.0 as u32) as f32 / -(SUBTICKS as f32));
        Some(Contour::of(self.look().outline.as_ref()?, self.tracks_at(slot, ticks)))
    }

    #[inline]
    fn tracks_at(&self, slot: usize, ticks: f32) -> impl Fn(usize) -> f32 {
        let (particle, segments, steps) = (self.particle(slot), self.segments(slot), &self.look().track_steps);
        let span = particle.span as f32;
        let into_segment = (self.tick.0 as u32).wrapping_sub(particle.segment_start) as f32 + ticks;
        let u = into_segment.min(span + Moment::EXTRAPOLATION_TICKS_MAX) / span.max(1.0);
        move |track| segments[track].at(u) * steps[track]
    }
}

impl Look {
    /// For retained geometry, the colour and the X scale `fraction` of the way through a life.
    pub fn over_life(&self, fraction: f32) -> (Vec4, f32) {
        let sample = self.evaluate(0.0, fraction, |_| 0.0, |_| 0.0);
        (sample.color, sample.scale.x)
    }

    /// The channels of a particle with these tracks and attributes, `fraction` of the way through its life.
    ///
    /// The index is left at 0, and the source's `size_scale` is not applied.
    #[inline]
    pub fn evaluate(
        &self,
        age: f32,
        fraction: f32,
        track: impl Fn(usize) -> f32,
        attribute: impl Fn(usize) -> f32,
    ) -> Sample {
        let quantity = |quantity: usize, absent: f32| {
            self.components()[quantity].as_ref().map_or(absent, |component| {
                let factor = component.factor.map_or(1.0, |at| attribute(at as usize));
                let tracked = component.track.map_or(1.0, |at| track(at as usize));
                let rate = component.rate.map_or(0.0, |at| attribute(at as usize));
                curve_value(&component.curve, fraction) * factor * tracked + rate * age
            })
        };
        let triple = |first: usize, absent: f32| Vec3::from([0, 1, 2].map(|axis| quantity(first + axis, absent)));
        let frame = quantity(10, 0.0) as u32;
        Sample {
            index: 0,
            age,
            position: Vec3::new(track(0), track(1), track(2)),
            tail: if self.tail.is_some() { Vec3::new(track(3), track(4), track(5)) } else { Vec3::ZERO },
            rotation: triple(0, 0.0),
            scale: match self.outline.as_ref().and_then(|outline| crate::contour::axes(outline, &track)) {
                Some(axes) => Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()),
                None => triple(3, 1.0),
            },
            color: triple(6, 1.0).extend(quantity(9, 1.0)).clamp(Vec4::ZERO, Vec4::ONE),
            head_cell: frame.wrapping_add(self.head.as_ref().map_or(0, |head| flipbook_cell(&head.flipbook, fraction))),
            tail_cell: frame.wrapping_add(self.tail.as_ref().map_or(0, |tail| flipbook_cell(&tail.flipbook, fraction))),
        }
    }
}
