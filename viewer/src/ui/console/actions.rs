//! What a console does about keys and the pointer.

use glam::Vec2;

use super::input::Input;
use super::keys::{Command, FLYING_KEYS, Probe};
use super::{Console, Drag};
use crate::playback::Control;

/// A press that strays less than this many points before its release is a click.
const CLICK_POINTS: f32 = 4.0;

impl Console {
    /// Acts on what the user did. Returns false for a key that means nothing here.
    pub fn input(&mut self, input: Input<'_>) -> bool {
        self.has_had_input |= matches!(input, Input::Key { .. } | Input::Press { .. });
        match input {
            Input::Key { key, code, down } => return self.handle_key(key, code, down),
            Input::Press { at: pixel, primary } => self.handle_press(pixel, primary),
            Input::Move { at: pixel } => self.handle_move(pixel),
            Input::Release => {
                if self.drag.take() == Some(Drag::Undecided) {
                    self.pick = self.player.pick(self.cursor);
                }
            }
            Input::Zoom(notches) => {
                self.cancel_click();
                self.player.camera_controller.zoom(notches.into());
            }
            Input::Pan { by: pixels } => {
                self.cancel_click();
                let drag = self.in_picture_heights(pixels.into());
                self.player.camera_controller.pan(drag.x, drag.y);
            }
            Input::Blur => {
                self.drag = None;
                self.flying_keys_down = Default::default();
            }
        }
        true
    }

    fn handle_press(&mut self, pixel: [f32; 2], is_primary: bool) {
        if !self.timeline_bar.contains(pixel) {
            self.cursor = pixel;
            self.drag = Some(if is_primary { Drag::Undecided } else { Drag::Pan });
            return;
        }
        let control = self.timeline_bar.control_at(pixel);
        self.drag = matches!(control, Some(Control::Scrub(_))).then_some(Drag::Scrub);
        if let Some(control) = control {
            self.run(Command::Playback(control));
        }
    }

    fn handle_move(&mut self, pixel: [f32; 2]) {
        let moved = Vec2::from(pixel) - Vec2::from(self.cursor);
        if self.drag == Some(Drag::Undecided) {
            // The cursor stays where the press was, so that slow drift adds up.
            if moved.length() < CLICK_POINTS * self.scale {
                return;
            }
            self.drag = Some(Drag::Rotate);
        }
        self.cursor = pixel;
        let drag = self.in_picture_heights(moved);
        match self.drag {
            Some(Drag::Rotate) => self.player.camera_controller.rotate(drag.x, drag.y),
            Some(Drag::Pan) => self.player.camera_controller.pan(drag.x, drag.y),
            Some(Drag::Scrub) => self.run(Command::Playback(self.timeline_bar.scrub_to(pixel))),
            Some(Drag::Undecided) | None => {}
        }
    }

    fn in_picture_heights(&self, pixels: Vec2) -> Vec2 {
        let [_, height] = self.size;
        pixels / height.max(1) as f32
    }

    /// Keeps a press that has become part of a gesture from picking when it is released.
    fn cancel_click(&mut self) {
        if self.drag == Some(Drag::Undecided) {
            self.drag = None;
        }
    }

    /// Returns whether the key means anything.
    fn handle_key(&mut self, key: &str, code: &str, is_down: bool) -> bool {
        // These keys act while they are held, so their release matters too.
        if let Some(index) = FLYING_KEYS.iter().position(|flying| flying.code == code) {
            self.flying_keys_down[index] = is_down;
            return true;
        }
        let Some(command) = Command::of(key) else { return false };
        // With nothing to dismiss, Escape is left to the front end, which may close its window.
        if command == Command::Dismiss && !self.is_help_open && self.pick.is_none() {
            return false;
        }
        if is_down {
            self.run(command);
        }
        true
    }

    fn run(&mut self, command: Command) {
        match command {
            Command::Playback(control) => self.player.subscription.controls.control(control),
            Command::FindAction => self.player.camera_controller.find_action(),
            Command::ToggleFlying => self.player.camera_controller.toggle_flying(),
            Command::FollowNext => self.follow_next_owner(),
            Command::FollowPicked => self.toggle_following_pick(),
            Command::ToggleOverlays => self.are_overlays_hidden = !self.are_overlays_hidden,
            Command::ToggleHelp => {
                // Help that is open but hidden is brought back, and not closed.
                self.is_help_open = !self.is_help_open || self.are_overlays_hidden;
                self.are_overlays_hidden = false;
            }
            Command::ToggleChain => self.player.is_chain_off = !self.player.is_chain_off,
            Command::ToggleMute => self.player.toggle_mute(),
            Command::ToggleStatistics => self.statistics.toggle(),
            Command::ToggleProbe(probe) => self.toggle_probe(probe),
            Command::Dismiss if self.is_help_open => self.is_help_open = false,
            Command::Dismiss => self.pick = None,
        }
    }

    /// Follows the owner with the next higher id, and after the highest the lowest.
    fn follow_next_owner(&mut self) {
        // No owner is 0, so while none is followed every owner is higher.
        let followed = self.player.camera_controller.followed_owner().unwrap_or(0);
        let replica = &*self.player.subscription.replica();
        let owners = || replica.sources().map(|source| source.header().owner).filter(|&owner| owner != 0);
        let next = owners().filter(|&owner| owner > followed).min().or_else(|| owners().min());
        if let Some(owner) = next {
            self.player.camera_controller.follow(owner);
        }
    }

    fn toggle_following_pick(&mut self) {
        let controller = &mut self.player.camera_controller;
        match &self.pick {
            Some(pick) if pick.owner != 0 && controller.followed_owner() != Some(pick.owner) => {
                controller.follow(pick.owner);
            }
            _ => controller.stop(),
        }
    }

    fn toggle_probe(&mut self, probe: Probe) {
        let probes = &mut self.player.settings.probes;
        match probe {
            Probe::Flat => probes.flat = !probes.flat,
            Probe::NoDepth => probes.no_depth = !probes.no_depth,
            Probe::Census => probes.census = !probes.census,
            Probe::Trace => probes.trace = !probes.trace,
        }
        self.statistics.expire();
    }
}
