//! Evaluates a source at a fractional time: its transform, its age, and each of its particles.
//!
//! A viewer draws between ticks. A state of tick `T` can be drawn at any time from `T − 1` on, since it holds the pose
//! of the tick before, and renewed segments start there.

use emberline_proto::TickRate;
use emberline_proto::v1::keyframe::Space;
use glam::{Quat, Vec3};

use super::pose::Placement;
use super::state::Source;
use crate::look::{BATCH_PARTICLES, Batch, Clocks, Contour, GraphSample, ParticleValues, Sample};
use crate::tracks::SUBTICKS;

/// A time, relative to the tick of the state that it is applied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// The ticks after the state's, from −1 upwards. Past 0, tracks whose segments have run out are extrapolated.
    pub ticks: f32,
    /// The stage's tick rate, which converts ages to seconds.
    pub rate: TickRate,
}

impl Moment {
    /// A track goes on past its segment's end for this many ticks, and then holds.
    pub const EXTRAPOLATION_TICKS_MAX: f32 = 3.0;

    /// The moment of exactly the state's tick.
    pub fn on_tick(rate: TickRate) -> Self {
        Self { ticks: 0.0, rate }
    }
}

impl Source {
    /// The source's transform, `ticks` after its tick. From −1 to 0 it moves from the previous pose, and later it
    /// holds.
    pub fn placement(&self, ticks: f32) -> Placement {
        let mut anchor = self.pose.anchor();
        let mut rotation = self.pose.rotation();
        let mut opacity = self.pose.opacity();
        if ticks < 0.0 && self.pose_before != self.pose {
            let weight_before = (-ticks).min(1.0);
            anchor += (self.pose_before.anchor() - anchor) * f64::from(weight_before);
            rotation = rotation.lerp(self.pose_before.rotation(), weight_before.into());
            opacity += (self.pose_before.opacity() - opacity) * weight_before;
        }
        let rotation = rotation.as_quat();
        let base = match self.header.space {
            Space::Unspecified => self.header.origin,
            Space::Anchored | Space::Local => anchor,
        };
        let axes = match self.header.space {
            Space::Unspecified | Space::Anchored => self.played().map_or(Quat::IDENTITY, |played| played.axes),
            Space::Local => rotation,
        };
        Placement { anchor, rotation, opacity, base, axes, scale: self.header.scale }
    }

    /// What recolours the source as it is drawn, by [`crate::tinted`]: its instance's tint, over its colour parameter.
    pub fn instance_tint(&self) -> Vec3 {
        self.pose.palette().tint_with(self.look().color_parameter)
    }

    /// The transform of one live slot's particle, given its source's `placement`.
    #[inline]
    pub fn placement_of(&self, slot: usize, placement: Placement) -> Placement {
        self.launch(slot).map_or(placement, |launch| placement.launched(&launch))
    }

    /// How many ticks the source's state is ahead of its replica's. Only one that is played from a variant can be.
    pub fn lead_ticks(&self) -> f32 {
        self.played().map_or(0.0, |played| played.lead_ticks)
    }

    /// The ticks from the source's own tick to `moment`. A source that is played from a variant keeps its own time.
    #[inline]
    pub fn ticks_to(&self, moment: Moment) -> f32 {
        match self.played() {
            // Blocks cannot be undone, so it waits if the moment has gone back.
            Some(played) => (moment.ticks - played.lead_ticks).max(-1.0),
            None => moment.ticks,
        }
    }

    /// The age of retained geometry in subticks, `ticks` after the source's tick. It is never negative.
    pub fn age_subticks(&self, ticks: f32) -> f64 {
        let whole_ticks = self.rows().map_or(0, |rows| rows.age_ticks(self.tick));
        (whole_ticks as f64 + f64::from(ticks)).max(0.0) * f64::from(SUBTICKS)
    }

    /// A live slot's particle at `moment`, or `None` if its life is over by then.
    ///
    /// Before its birth, which is within the state's tick, a particle waits where it is born.
    #[inline]
    pub fn sample(&self, slot: usize, moment: Moment) -> Option<Sample> {
        self.outlined_sample(slot, moment).map(|(sample, _)| sample)
    }

    /// The same as [`Source::sample`], with the particle's contour if the look has an outline.
    #[inline]
    pub fn outlined_sample(&self, slot: usize, moment: Moment) -> Option<(Sample, Option<Contour>)> {
        let (mut sample, contour) = self.values(slot, moment)?.outlined_sample();
        self.complete(slot, &mut sample);
        Some((sample, contour))
    }

    /// Gives `visit` each live slot with its [`Source::outlined_sample`]. That is faster than asking for each.
    #[inline]
    pub(super) fn visit_samples(
        &self,
        moment: Moment,
        mut visit: impl FnMut(usize, &mut Sample, Option<&mut Contour>),
    ) {
        let mut live_slots = self.live_slots();
        let mut slots = [0; BATCH_PARTICLES];
        let mut values = Vec::with_capacity(BATCH_PARTICLES);
        loop {
            values.clear();
            while values.len() < BATCH_PARTICLES
                && let Some(slot) = live_slots.next()
            {
                slots[values.len()] = slot;
                values.extend(self.values(slot, moment));
            }
            if values.is_empty() {
                return;
            }
            Batch(&values).visit_samples(
                #[inline(always)]
                |place, sample, contour| {
                    self.complete(slots[place], sample);
                    visit(slots[place], sample, contour);
                },
            );
        }
    }

    /// Adds to a sample what its look does not know.
    #[inline]
    fn complete(&self, slot: usize, sample: &mut Sample) {
        sample.index = self.particle(slot).index;
        sample.scale *= self.header.size_scale;
    }

    /// What only a graph reads of a live slot's particle, or `None` once its life is over.
    pub fn graph_sample(&self, slot: usize, moment: Moment) -> Option<GraphSample> {
        Some(self.values(slot, moment)?.graph_sample())
    }

    /// The fraction of a live slot's life that has passed, or `None` once all has.
    pub(super) fn life_fraction(&self, slot: usize, moment: Moment) -> Option<f32> {
        Some(self.values(slot, moment)?.clocks.fraction)
    }

    /// The operands of the look's formulas for a live slot's particle, or `None` once its life is over.
    #[inline(always)]
    fn values(
        &self,
        slot: usize,
        moment: Moment,
    ) -> Option<ParticleValues<'_, impl Fn(usize) -> f32, impl Fn(usize) -> f32>> {
        let look = self.look();
        let particle = self.particle(slot);
        let subticks_per_tick = SUBTICKS as f32;
        let age_at_tick = particle.age(self.wrapped_tick()) as f32;
        let ticks_at_birth = age_at_tick / -subticks_per_tick;
        let ticks = self.ticks_to(moment).max(ticks_at_birth);
        let age = age_at_tick + ticks * subticks_per_tick;
        if age >= particle.life() as f32 {
            return None;
        }
        let life_before_lingering = particle.life().saturating_sub(look.linger).max(1);
        let subticks_per_second = subticks_per_tick * moment.rate.per_second() as f32;
        let clocks = Clocks::new(age, life_before_lingering as f32, subticks_per_second);

        let segments = self.segments(slot);
        let progress = self.segment_progress(particle.segment_start, particle.span, ticks);
        // The group's tracks are numbered after the particle's own.
        let track = move |track: usize| match track.checked_sub(segments.len()) {
            None => segments[track].at(progress) * look.track_steps[track],
            Some(group_track) => self.group_track_value(slot, group_track, ticks),
        };
        let attribute = move |attribute: usize| self.attribute(slot, attribute);

        Some(ParticleValues { look, clocks, attribute, track })
    }

    /// The value of a track of a live slot's group, `ticks` after the source's tick.
    #[inline]
    fn group_track_value(&self, slot: usize, group_track: usize, ticks: f32) -> f32 {
        let Some(number) = self.group_of(slot) else { return 0.0 };
        let group = self.group(number);
        let progress = self.segment_progress(group.segment_start, group.span, ticks);
        group.segments[group_track].at(progress) * self.look().group_track_steps()[group_track]
    }

    /// The `u` of segments that cover `span` ticks from `segment_start`, `ticks` after the source's tick.
    #[inline]
    fn segment_progress(&self, segment_start: u32, span: u32, ticks: f32) -> f32 {
        let ticks_into_segment = self.wrapped_tick().wrapping_sub(segment_start) as f32 + ticks;
        let ticks_max = span as f32 + Moment::EXTRAPOLATION_TICKS_MAX;
        // A span can be 0.
        ticks_into_segment.min(ticks_max) / (span as f32).max(1.0)
    }
}
