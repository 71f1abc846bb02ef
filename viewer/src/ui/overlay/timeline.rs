//! The bar along the bottom of a replay: the timeline with its markers and gaps, the time, and buttons.
//!
//! ```text
//! ━━━━━━━━┿━━━━━━━█────────┼──────────────      the track
//! pause  -  1×  +  loop  0:12 / 1:00  tick 720  the row of items, some of which are buttons
//! ```
//!
//! All lengths here are in points, from the bar's top left.

use std::ops::Range;

use emberline_proto::clock;

use super::panel::{BRIGHT, Color, DIM, EMBER, Panel, Rect};
use crate::playback::{Control, PlaybackControls};

const HEIGHT: f32 = 58.0;
/// The room at the left and at the right.
const MARGIN: f32 = 16.0;

const TRACK_MIDDLE: f32 = 16.0;
const TRACK_HALF_HEIGHT: f32 = 2.0;
const MARKER_HALF_WIDTH: f32 = 1.0;
const MARKER_HALF_HEIGHT: f32 = 6.0;
const HANDLE_HALF_WIDTH: f32 = 2.0;
const HANDLE_HALF_HEIGHT: f32 = 8.0;
/// A gap is drawn this much wider than it is, so that a short one shows.
const GAP_EXTRA_WIDTH: f32 = 1.0;
/// Presses above this are on the track, and those below it on the row of items.
const TRACK_BOTTOM: f32 = 30.0;

const BASELINE: f32 = 47.0;
/// The room between two items.
const ITEM_SPACING: f32 = 15.0;
/// A button's background reaches this far to either side of its text.
const BUTTON_PADDING: f32 = 5.0;
const BUTTON_TOP: f32 = BASELINE - 15.0;
const BUTTON_BOTTOM: f32 = BASELINE + 6.0;
/// A press counts as on a button this far to either side of its text.
const BUTTON_REACH: f32 = 7.0;

const TRACK_COLOR: Color = [255, 255, 255, 56];
const BUTTON_COLOR: Color = [255, 255, 255, 22];
const MARKER_COLOR: Color = [255, 226, 120, 255];
const GAP_COLOR: Color = [210, 50, 50, 255];

/// The hint at the right, which shows if there is room for it.
const KEYS_HINT: &str = "space pause   , . step   ← → 5 s   ↑ ↓ speed   [ ] marker";

/// One text in the row below the track.
struct Item {
    text: String,
    color: Color,
    /// What a press on it asks for, if it is a button.
    control: Option<Control>,
}

impl Item {
    fn label(text: impl Into<String>, color: Color) -> Self {
        Self { text: text.into(), color, control: None }
    }

    fn button(text: impl Into<String>, color: Color, control: Control) -> Self {
        Self { text: text.into(), color, control: Some(control) }
    }
}

#[derive(Debug)]
struct Button {
    /// The part of the bar's width that it takes presses in.
    span: Range<f32>,
    control: Control,
}

/// Where the bar was last painted, so that presses can be matched to it. The default contains no pixel.
#[derive(Debug, Default)]
pub(crate) struct TimelineBar {
    /// The row of the picture's pixels at which it starts.
    top_pixel: f32,
    /// The pixels to a point.
    scale: f32,
    /// The part of its width that the track takes.
    track: Range<f32>,
    buttons: Vec<Button>,
}

impl TimelineBar {
    pub(crate) fn height_pixels(scale: f32) -> u32 {
        (HEIGHT * scale) as u32
    }

    /// Paints the bar for a picture of this size. There is none without a timeline, or in a picture that is too small.
    pub(crate) fn paint(controls: &PlaybackControls, [width, height]: [u32; 2], scale: f32) -> Option<(Self, Panel)> {
        let bar_height = Self::height_pixels(scale);
        let top = height.checked_sub(bar_height)?;
        let right = width as f32 / scale - MARGIN;
        let has_track = controls.timeline().last_tick > 0 && right > MARGIN;
        if !has_track {
            return None;
        }
        let mut panel = Panel::new([0, top], [width, bar_height], scale);
        let mut bar = Self { top_pixel: top as f32, scale, track: MARGIN..right, buttons: Vec::new() };
        bar.paint_track(controls, &mut panel);
        let items_end = bar.paint_items(bar.items(controls), &mut panel);
        let hint_width = Panel::width_of(KEYS_HINT);
        if items_end + MARGIN + hint_width < right {
            panel.write(right - hint_width, BASELINE, KEYS_HINT, DIM);
        }
        Some((bar, panel))
    }

    fn paint_track(&self, controls: &PlaybackControls, panel: &mut Panel) {
        let timeline = controls.timeline();
        let Range { start, end } = self.track;
        let first_tick = timeline.first_tick as f64;
        let tick_count = (timeline.last_tick - timeline.first_tick).max(1) as f64;
        let x_of = |tick: f64| start + (end - start) * ((tick - first_tick) / tick_count).clamp(0.0, 1.0) as f32;
        let mut band = |left: f32, right: f32, half_height: f32, color| {
            panel
                .fill(Rect { left, top: TRACK_MIDDLE - half_height, right, bottom: TRACK_MIDDLE + half_height }, color);
        };

        let here = if controls.playhead().live { end } else { x_of(controls.position()) };
        band(start, end, TRACK_HALF_HEIGHT, TRACK_COLOR);
        band(start, here, TRACK_HALF_HEIGHT, EMBER);
        for gap in &timeline.gaps {
            let right = x_of(gap.last_tick as f64) + GAP_EXTRA_WIDTH;
            band(x_of(gap.first_tick as f64), right, TRACK_HALF_HEIGHT, GAP_COLOR);
        }
        for marker in &timeline.markers {
            let middle = x_of(marker.tick as f64);
            band(middle - MARKER_HALF_WIDTH, middle + MARKER_HALF_WIDTH, MARKER_HALF_HEIGHT, MARKER_COLOR);
        }
        band(here - HANDLE_HALF_WIDTH, here + HANDLE_HALF_WIDTH, HANDLE_HALF_HEIGHT, BRIGHT);
    }

    /// The row of items, from left to right.
    fn items(&self, controls: &PlaybackControls) -> Vec<Item> {
        let timeline = controls.timeline();
        let options = controls.options();
        let tick = controls.position().ceil();
        let lit_if = |is_on: bool| if is_on { EMBER } else { DIM };
        // The two texts are equally long, so the items after them stay where they are.
        let pause_text = if controls.is_at_rest() || options.paused { "play " } else { "pause" };
        let latest_marker = timeline.markers.iter().rfind(|marker| marker.tick as f64 <= tick);
        let marker_label = latest_marker.map_or("", |marker| &marker.label);
        let mut items = vec![
            Item::button(pause_text, BRIGHT, Control::TogglePause),
            Item::button(" - ", BRIGHT, Control::Slower),
            Item::label(format!("{:^5}", format!("{}×", options.speed)), lit_if(options.speed != 1.0)),
            Item::button(" + ", BRIGHT, Control::Faster),
            if timeline.live {
                Item::button("live", lit_if(controls.playhead().live), Control::End)
            } else {
                Item::button("loop", lit_if(options.looping), Control::ToggleLoop)
            },
            Item::label(time_text(controls), BRIGHT),
            Item::label(format!("tick {tick}"), DIM),
            Item::button(marker_label, MARKER_COLOR, Control::NextMarker),
        ];
        // Where there is no room for both, the marker's label matters more than the tick before it.
        let total_width: f32 = items.iter().map(|item| Panel::width_of(&item.text) + ITEM_SPACING).sum();
        if total_width > self.track.end + ITEM_SPACING - MARGIN {
            items.remove(items.len() - 2);
        }
        items
    }

    /// Paints the items, notes where the buttons are, and returns where the next item would start.
    fn paint_items(&mut self, items: Vec<Item>, panel: &mut Panel) -> f32 {
        let mut left = MARGIN;
        for item in items {
            let text = Panel::shortened(&item.text, self.track.end - left);
            let right = left + Panel::width_of(&text);
            if let Some(control) = item.control {
                self.buttons.push(Button { span: left - BUTTON_REACH..right + BUTTON_REACH, control });
                // The marker's label may be empty, so it has no background.
                if control != Control::NextMarker {
                    let background = Rect {
                        left: left - BUTTON_PADDING,
                        top: BUTTON_TOP,
                        right: right + BUTTON_PADDING,
                        bottom: BUTTON_BOTTOM,
                    };
                    panel.fill(background, BUTTON_COLOR);
                }
            }
            panel.write(left, BASELINE, &text, item.color);
            left = right + ITEM_SPACING;
        }
        left
    }

    /// Whether a pixel of the picture is on the bar.
    pub(crate) fn contains(&self, [_, y]: [f32; 2]) -> bool {
        self.scale > 0.0 && y >= self.top_pixel
    }

    /// What a press at a pixel on the bar asks for.
    pub(crate) fn control_at(&self, [x, y]: [f32; 2]) -> Option<Control> {
        if (y - self.top_pixel) / self.scale < TRACK_BOTTOM {
            return Some(self.scrub_to([x, y]));
        }
        let button = self.buttons.iter().find(|button| button.span.contains(&(x / self.scale)))?;
        Some(button.control)
    }

    /// What a drag along the track to a pixel asks for.
    pub(crate) fn scrub_to(&self, [x, _]: [f32; 2]) -> Control {
        let fraction = (x / self.scale - self.track.start) / (self.track.end - self.track.start);
        Control::Scrub(fraction.clamp(0.0, 1.0).into())
    }
}

/// How far a live stage has been rewound, or how much of a recording has played.
fn time_text(controls: &PlaybackControls) -> String {
    let timeline = controls.timeline();
    let first_tick = timeline.first_tick as f64;
    let last_tick = timeline.last_tick as f64;
    let duration = |ticks: f64| clock(controls.seconds(ticks));
    if !timeline.live {
        format!("{} / {}", duration(controls.position() - first_tick), duration(last_tick - first_tick))
    } else if controls.playhead().live {
        "now".into()
    } else {
        format!("-{}", duration(last_tick - controls.position()))
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::{TickRate, v1};

    use super::*;
    use crate::playback::PlaybackOptions;

    #[test]
    fn a_long_label_shows_and_leaves_the_right_margin_clear_at_any_width() {
        let markers = vec![v1::TimedMarker { tick: 1, label: "the red team takes the bridge ".repeat(4) }];
        let timeline = v1::Timeline { first_tick: 1, last_tick: 9000, markers, ..v1::Timeline::default() };
        let controls = PlaybackControls::new(TickRate::default(), Some(timeline), PlaybackOptions::default());
        for width in [480, 640, 900] {
            let (_, panel) = TimelineBar::paint(&controls, [width, 270], 1.0).unwrap();
            let pixels = panel.pixels();
            let background = pixels[0];
            let rows_below_track = || pixels.chunks(width as usize).skip(TRACK_BOTTOM as usize);

            let is_label = |[red, _, blue, _]: &[u8; 4]| *red > 200 && *blue < 130;
            assert!(rows_below_track().flatten().any(is_label), "no label at {width}");
            let mut right_margin = rows_below_track().flat_map(|row| &row[width as usize - 14..]);
            assert!(right_margin.all(|pixel| *pixel == background), "at {width}");
        }
    }
}
