//! A colour and an alpha, from four channels.

use glam::Vec3;

use super::{Channel, CurveReader};
use crate::math::{Real, out_of_line};
use crate::particles::row::Attributes;

/// A steady colour times four channels, each within 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tint {
    pub(crate) channels: [Channel; 4],
    /// Whether the first three channels are hue, saturation and value.
    pub(crate) is_hsv: bool,
    pub(crate) steady: Vec3,
}

/// Returns the red, green or blue, which are 0, 1 and 2, of a hue, saturation and value.
#[inline(always)]
pub(crate) fn rgb_of_hsv<R: Real>(part: usize, [hue, saturation, value]: [R; 3]) -> R {
    // Each part is lowest for the third of the hues that is centred 2 sixths past its offset.
    let sixths = hue * 6.0 + [5.0, 3.0, 1.0][part];
    let sixths = R::choose(sixths.below(hue.constant(6.0)), sixths, sixths - 6.0);
    let lowness = sixths.least(hue.constant(4.0) - sixths).within(0.0, 1.0);
    value * (hue.constant(1.0) - saturation * lowness)
}

impl Tint {
    /// Returns red, green, blue and alpha.
    #[inline(always)]
    pub(crate) fn value<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        reader: &mut CurveReader<'_, R>,
    ) -> [R; 4] {
        out_of_line!(reader.clocks.age, {
            let mut color = [row.constant(1.0); 4];
            for (part, channel) in color.iter_mut().zip(&self.channels) {
                *part = channel.value(row, reader);
            }
            let hsv = [color[0], color[1], color[2]];
            for (part, value) in color.iter_mut().enumerate().take(3) {
                if self.is_hsv {
                    *value = rgb_of_hsv(part, hsv);
                }
                *value = *value * self.steady[part];
            }
            color
        })
    }

    /// Returns the channels that red, green, blue or alpha depends on.
    pub(crate) fn inputs(&self, part: usize) -> &[Channel] {
        if self.is_hsv && part < 3 { &self.channels[..3] } else { &self.channels[part..=part] }
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.channels.iter().any(Channel::is_timed)
    }
}
