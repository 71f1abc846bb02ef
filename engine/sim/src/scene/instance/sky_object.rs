//! Instances that keep their place around every eye, and follow the time of day.

use emberline_effects::Script;
use glam::DQuat;

use crate::math::euler;

/// The path of a sun, a moon or a cloud through a window of the day.
#[derive(Debug)]
pub(crate) struct SkyObject {
    /// The script that plays while the window is open.
    pub(crate) script: Option<Script>,
    /// The fraction of the day at which the window opens.
    pub(crate) begin: f32,
    /// The fraction of the day at which the window closes. If it is before `begin`, the window spans midnight.
    pub(crate) end: f32,
    /// The angle about Y, in radians.
    pub(crate) heading: f32,
    /// The angle about X as the window opens, in radians.
    pub(crate) start_angle: f32,
    /// The angle about X as the window closes, in radians.
    pub(crate) end_angle: f32,
    /// How far from the eye the object is, in metres.
    pub(crate) distance: f32,
    /// Whether the script has started since the window opened.
    pub(crate) is_script_playing: bool,
}

impl SkyObject {
    /// Returns the object's rotation at a time of day; `None` outside its window.
    pub(crate) fn rotation_at(&self, day_fraction: f32) -> Option<DQuat> {
        let progress = self.progress(day_fraction)?;
        let angle = self.start_angle + (self.end_angle - self.start_angle) * progress;
        Some(euler([angle, self.heading, 0.0]))
    }

    /// Returns how far through the window a time of day is, from 0 to 1; `None` outside it.
    fn progress(&self, day_fraction: f32) -> Option<f32> {
        let Self { begin, end, .. } = *self;
        // A window that ends where it begins is always open, and its object stands still.
        if begin == end {
            return Some(0.0);
        }
        let spans_midnight = begin > end;
        let is_open = if spans_midnight {
            day_fraction >= begin || day_fraction <= end
        } else {
            (begin..=end).contains(&day_fraction)
        };
        let length = if spans_midnight { end - begin + 1.0 } else { end - begin };
        let since_opening = (day_fraction - begin).rem_euclid(1.0);
        is_open.then(|| (since_opening / length).min(1.0))
    }
}
