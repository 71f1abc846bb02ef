//! Slows a particle that is faster than `motion.over_life.limit`.

use emberline_effects::format;

use super::channels::KEY;
use super::kinematics::slowed;
use crate::math::{M3, Real, V3};
use crate::particles::channel::{Channel, ChannelCompiler, CurveReader};
use crate::particles::row::Attributes;

/// The file's keys, compiled. A channel is `None` where there is no limit.
#[derive(Debug)]
pub(super) struct SpeedLimit {
    speed: Option<Channel>,
    axes: [Option<Channel>; 3],
    half_life: f32,
}

impl SpeedLimit {
    pub(super) fn new(rule: &format::SpeedLimit, channels: &mut ChannelCompiler<'_>) -> Self {
        let mut given = |channel: &format::Channel| channel.is_given().then(|| channels.channel(channel, 0.0, KEY));
        Self {
            speed: given(&rule.speed),
            axes: rule.axes.each().map(|(_, axis)| given(axis)),
            half_life: rule.half_life,
        }
    }

    /// Returns a velocity after a step of `seconds`. `axes` are those of `over_life`, in the buffer's space.
    #[inline(always)]
    pub(super) fn apply<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        reader: &mut CurveReader<'_, R>,
        axes: M3<R>,
        mut velocity: V3<R>,
        seconds: f32,
    ) -> V3<R> {
        let share_lost = if self.half_life > 0.0 { 1.0 - libm::exp2f(-seconds / self.half_life) } else { 1.0 };
        let zero = row.constant(0.0);
        for (axis, limit) in self.axes.iter().enumerate() {
            let Some(limit) = limit else { continue };
            let direction = axes.column(axis);
            let speed = velocity.dot(direction);
            let excess = (speed.magnitude() - limit.value(row, reader).most(zero)).most(zero);
            let along = direction * speed;
            velocity = velocity + (slowed(along, excess * share_lost) - along);
        }
        if let Some(limit) = &self.speed {
            let excess = (velocity.length() - limit.value(row, reader).most(zero)).most(zero);
            velocity = slowed(velocity, excess * share_lost);
        }
        velocity
    }
}
