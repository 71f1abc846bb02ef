//! Compiles the channels of `motion.over_life`, leaving out those that do nothing.

use emberline_effects::format::{self, Scalar};

use crate::math::{Real, V3};
use crate::particles::channel::{Channel, ChannelCompiler, CurveReader};
use crate::particles::row::Attributes;

/// The key that a message gives for any of the table's channels.
pub(super) const KEY: &str = "motion.over_life";

/// Compiles a channel whose default is 0; `None` if it is always that.
pub(super) fn acting(channel: &format::Channel, channels: &mut ChannelCompiler<'_>) -> Option<Channel> {
    Some(channels.channel(channel, 0.0, KEY)).filter(|compiled| compiled.only_value() != Some(0.0))
}

/// A channel for each axis.
#[derive(Debug)]
pub(super) struct VectorChannel([Channel; 3]);

impl VectorChannel {
    /// Returns `None` for a vector that is always zero.
    pub(super) fn new<T: Scalar>(axes: &format::Axes<T>, channels: &mut ChannelCompiler<'_>) -> Option<Self> {
        let parts = channels.axes(axes, 0.0, KEY);
        let is_zero = parts.iter().all(|part| part.only_value() == Some(0.0));
        (!is_zero).then_some(Self(parts))
    }

    #[inline(always)]
    pub(super) fn value<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), reader: &mut CurveReader<'_, R>) -> V3<R> {
        let [x, y, z] = &self.0;
        V3 { x: x.value(row, reader), y: y.value(row, reader), z: z.value(row, reader) }
    }
}
