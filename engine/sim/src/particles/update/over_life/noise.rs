//! The swirls of `motion.over_life.noise`.

use emberline_effects::format;
use emberline_effects::noise::CurlField;
use glam::Vec3;

use super::channels::{KEY, acting};
use super::kinematics::Situation;
use crate::math::{Real, V3};
use crate::particles::channel::{Channel, ChannelCompiler, CurveReader};
use crate::particles::row::{Attributes, Column};

/// The field repeats after this many wavelengths, since its table has that many entries.
const PERIOD_WAVELENGTHS: f64 = 256.0;
/// `steering` is a share of the way in each of these parts of a second.
const STEERS_PER_SECOND: f32 = 60.0;

/// The file's keys, compiled.
#[derive(Debug)]
pub(super) struct Noise {
    field: Box<CurlField>,
    speed: Channel,
    steering: Option<Channel>,
    axes: Vec3,
    wavelengths_per_metre: f32,
    scroll: Vec3,
    /// The columns of how far the field had scrolled at the birth, if it scrolls.
    scrolled: Option<Column>,
}

impl Noise {
    pub(super) fn new(rule: &format::Noise, channels: &mut ChannelCompiler<'_>) -> Self {
        Self {
            field: Box::new(CurlField::new(rule.seed, rule.octaves)),
            speed: channels.channel(&rule.speed, 0.0, KEY),
            steering: acting(&rule.steering, channels),
            axes: rule.axes.into(),
            wavelengths_per_metre: 1.0 / rule.wavelength,
            scroll: rule.scroll.into(),
            scrolled: (rule.scroll != [0.0; 3]).then(|| channels.layout.constant(3)),
        }
    }

    /// Writes what a particle keeps that is born `seconds` after its root emitter began.
    pub(super) fn launch(&self, row: &mut [f32], seconds: f64) {
        if let Some(column) = self.scrolled {
            // Whole periods are dropped, so that `f32` is as fine after a day as at the start.
            let scrolled = self.scroll.as_dvec3() * seconds % PERIOD_WAVELENGTHS;
            row.set_vector(column, scrolled.as_vec3().into());
        }
    }

    /// Returns the field's vector at a particle of an age in seconds, in the buffer's space.
    #[inline(always)]
    pub(super) fn swirl<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), situation: Situation<R>, age: R) -> V3<R> {
        let mut place = situation.axes.turn_back(situation.offset) * age.constant(self.wavelengths_per_metre);
        if let Some(column) = self.scrolled {
            place = place - (row.vector(column) + V3::splat(age, self.scroll) * age);
        }
        let [x, y, z] = R::map_simd_lanes(place.to_array(), |place| self.field.at(place.into()).into());
        situation.axes * V3 { x, y, z }.times(V3::splat(age, self.axes))
    }

    /// Returns what multiplies the field's vector to give the velocity that it carries a particle at.
    #[inline(always)]
    pub(super) fn speed<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), reader: &mut CurveReader<'_, R>) -> R {
        self.speed.value(row, reader)
    }

    /// Returns a velocity that has turned towards the field's vector for a step, and has kept its speed.
    #[inline(always)]
    pub(super) fn steered<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        reader: &mut CurveReader<'_, R>,
        velocity: V3<R>,
        swirl: V3<R>,
        seconds: f32,
    ) -> V3<R> {
        let Some(steering) = &self.steering else { return velocity };
        let share = (steering.value(row, reader) * (STEERS_PER_SECOND * seconds)).within(0.0, 1.0);
        let direction = velocity.normalize_or(V3::splat(share, Vec3::ZERO));
        let wanted = swirl.normalize_or(direction);
        (direction + (wanted - direction) * share).normalize_or(wanted) * velocity.length()
    }
}
