//! The bar along the bottom of a replay: the timeline with its markers and gaps, the time, and buttons.

use std::ops::Range;

use emberline_proto::clock;

use super::panel::{BRIGHT, Color, DIM, EMBER, Panel};
use crate::{Control, PlaybackControls};

/// In points.
pub(crate) const HEIGHT: f32 = 58.0;
const MARGIN: f32 = 16.0;
/// Between two items of the row of buttons.
const SPACING: f32 = 15.0;
const TRACK_MIDDLE: f32 = 16.0;
/// Presses above it are on the track, and those below on the buttons.
const DIVIDE: f32 = 30.0;
const BASELINE: f32 = 47.0;
const TRACK: Color = [255, 255, 255, 56];
const MARKER: Color = [255, 226, 120, 255];
const GAP: Color = [210, 50, 50, 255];
const KEYS: &str = "space pause   , . step   ← → 5 s   ↑ ↓ speed   [ ] marker";

/// Where the bar was last painted.
#[derive(Debug, Default)]
pub(crate) struct Bar {
    /// In pixels.
    top: f32,
    scale: f32,
    /// In points.
    track: Range<f32>,
    buttons: Vec<(Range<f32>, Control)>,
}

impl Bar {
    /// Paints it for a picture of this size. A deck with no timeline has none.
    pub(crate) fn paint(controls: &PlaybackControls, [width, height]: [u32; 2], scale: f32) -> Option<(Self, Panel)> {
        let (pixels, right) = ((HEIGHT * scale) as u32, width as f32 / scale - MARGIN);
        let top = height.checked_sub(pixels).filter(|_| controls.timeline().last_tick > 0 && right > MARGIN)?;
        let mut panel = Panel::new([0, top], [width, pixels], scale);
        let mut bar = Self { top: top as f32, scale, track: MARGIN..right, buttons: Vec::new() };
        bar.paint_track(controls, &mut panel);
        let end = bar.paint_buttons(controls, &mut panel);
        if end + MARGIN + Panel::width_of(KEYS) < right {
            panel.text([right - Panel::width_of(KEYS), BASELINE], KEYS, DIM);
        }
        Some((bar, panel))
    }

    fn paint_track(&self, controls: &PlaybackControls, panel: &mut Panel) {
        let (timeline, Range { start, end }) = (controls.timeline(), self.track.clone());
        let (first, length) = (timeline.first_tick as f64, (timeline.last_tick - timeline.first_tick).max(1) as f64);
        let place = |tick: f64| start + (end - start) * ((tick - first) / length).clamp(0.0, 1.0) as f32;
        let mut band = |from: f32, to: f32, half: f32, color| {
            panel.fill([from, TRACK_MIDDLE - half, to, TRACK_MIDDLE + half], color)
        };
        let here = if controls.playhead().live { end } else { place(controls.position()) };
        band(start, end, 2.0, TRACK);
        band(start, here, 2.0, EMBER);
        timeline
            .gaps
            .iter()
            .for_each(|gap| band(place(gap.first_tick as f64), place(gap.last_tick as f64) + 1.0, 2.0, GAP));
        timeline
            .markers
            .iter()
            .map(|marker| place(marker.tick as f64))
            .for_each(|x| band(x - 1.0, x + 1.0, 6.0, MARKER));
        band(here - 2.0, here + 2.0, 8.0, BRIGHT);
    }

    /// Returns where its text ends.
    fn paint_buttons(&mut self, controls: &PlaybackControls, panel: &mut Panel) -> f32 {
        let (timeline, cue, here) = (controls.timeline(), controls.cue(), controls.position());
        let lit = |on: bool| if on { EMBER } else { DIM };
        let time = match timeline.live {
            true if controls.playhead().live => "now".into(),
            true => format!("-{}", clock(controls.seconds(timeline.last_tick as f64 - here))),
            false => [here, timeline.last_tick as f64]
                .map(|tick| clock(controls.seconds(tick - timeline.first_tick as f64)))
                .join(" / "),
        };
        let marker = timeline.markers.iter().rfind(|marker| marker.tick as f64 <= here.ceil());
        let mut items = vec![
            (
                if controls.is_at_rest() || cue.paused { "play " } else { "pause" }.into(),
                BRIGHT,
                Some(Control::TogglePause),
            ),
            (" - ".into(), BRIGHT, Some(Control::Slower)),
            (format!("{:^5}", format!("{}×", cue.speed)), lit(cue.speed != 1.0), None),
            (" + ".into(), BRIGHT, Some(Control::Faster)),
            match timeline.live {
                true => ("live".into(), lit(controls.playhead().live), Some(Control::End)),
                false => ("loop".into(), lit(cue.looping), Some(Control::ToggleLoop)),
            },
            (time, BRIGHT, None),
            (format!("tick {}", here.ceil()), DIM, None),
            (marker.map_or_else(String::new, |marker| marker.label.clone()), MARKER, Some(Control::NextMarker)),
        ];
        // Where there is no room for both, the marker's label matters more than the tick.
        if items.iter().map(|(text, ..)| Panel::width_of(text) + SPACING).sum::<f32>()
            > self.track.end + SPACING - MARGIN
        {
            items.remove(items.len() - 2);
        }
        let mut x = MARGIN;
        for (text, color, control) in items {
            let text = Panel::shortened(&text, self.track.end - x);
            let end = x + Panel::width_of(&text);
            if control.is_some_and(|control| control != Control::NextMarker) {
                panel.fill([x - 5.0, BASELINE - 15.0, end + 5.0, BASELINE + 6.0], [255, 255, 255, 22]);
            }
            panel.text([x, BASELINE], &text, color);
            self.buttons.extend(control.map(|control| (x - 7.0..end + 7.0, control)));
            x = end + SPACING;
        }
        x
    }

    /// Whether a pixel is on it.
    pub(crate) fn holds(&self, [_, y]: [f32; 2]) -> bool {
        self.scale > 0.0 && y >= self.top
    }

    /// What a press on it asks for.
    pub(crate) fn press(&self, [x, y]: [f32; 2]) -> Option<Control> {
        match (y - self.top) / self.scale < DIVIDE {
            true => Some(self.scrub(x)),
            false => {
                self.buttons.iter().find(|(across, _)| across.contains(&(x / self.scale))).map(|(_, control)| *control)
            }
        }
    }

    /// What a drag along its track asks for.
    pub(crate) fn scrub(&self, x: f32) -> Control {
        Control::Scrub(
            ((x / self.scale - self.track.start) / (self.track.end - self.track.start)).clamp(0.0, 1.0).into(),
        )
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::{TickRate, v1};

    use super::*;

    #[test]
    fn a_long_label_shows_and_leaves_the_right_margin_clear_at_any_width() {
        let markers = vec![v1::TimedMarker { tick: 1, label: "the red team takes the bridge ".repeat(4) }];
        let timeline = v1::Timeline { first_tick: 1, last_tick: 9000, markers, ..v1::Timeline::default() };
        let controls = PlaybackControls::new(TickRate::default(), Some(timeline), Default::default());
        for width in [480, 640, 900] {
            let pixels = Bar::paint(&controls, [width, 270], 1.0).unwrap().1.pixels();
            let rows = || pixels.chunks(width as usize).skip(DIVIDE as usize);
            let is_label = |[red, _, blue, _]: &[u8; 4]| *red > 200 && *blue < 130;
            assert!(rows().flatten().any(is_label), "no label at {width}");
            assert!(rows().flat_map(|row| &row[width as usize - 14..]).all(|pixel| *pixel == pixels[0]), "at {width}");
        }
    }
}
