//! The interactive layer that the window and the browser share: keys, the pointer and overlays. It knows no platform.
//!
//! A [`Console`] acts on input in `actions`, and lays its overlays out in `cards`.

mod actions;
mod cards;
mod input;
mod keys;
mod statistics;

use web_time::Instant;

pub use self::input::Input;
use self::keys::FLYING_KEYS;
use self::statistics::StatisticsCard;
use super::overlay::{Overlay, Panel, TimelineBar};
use super::player::{Pick, Player};
use crate::error::Error;
use crate::render::Target;
use crate::render::gpu::texture;

/// A slow frame flies the camera no further than one of this length would.
const FLIGHT_SECONDS_MAX: f64 = 0.25;

/// What moving the pointer does while a button is down.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Drag {
    /// It does nothing yet, since the press may be a click.
    Undecided,
    Rotate,
    Pan,
    Scrub,
}

/// What a console has made on its player's device.
#[derive(Debug)]
struct DeviceResources {
    /// The player's count of restarts when these were made. If that changes, they are of a device that has gone.
    restart_count: u64,
    overlay: Overlay,
    depth: wgpu::TextureView,
}

/// A [`Player`] that a user can work.
#[derive(Debug)]
pub struct Console {
    player: Player,
    /// `None` until the first draw.
    resources: Option<DeviceResources>,
    /// The picture's width and height in pixels, at the last update.
    size: [u32; 2],
    /// The pixels to a point, at the last update.
    scale: f32,
    last_update: Instant,
    /// The pixel that the pointer was last at.
    cursor: [f32; 2],
    drag: Option<Drag>,
    /// Whether each of the flying keys is down.
    flying_keys_down: [bool; FLYING_KEYS.len()],
    /// Whether any key or button has been pressed. Until then a hint shows.
    has_had_input: bool,
    are_overlays_hidden: bool,
    is_help_open: bool,
    statistics: StatisticsCard,
    pick: Option<Pick>,
    /// Where the timeline was last painted, if it was.
    timeline_bar: TimelineBar,
    /// The overlays, as the last update laid them out.
    panels: Vec<Panel>,
    /// Whether the panels have changed since they were drawn.
    needs_repaint: bool,
}

impl Console {
    /// Takes a player over. Its run then goes on while a recording is at rest.
    pub fn new(mut player: Player) -> Self {
        player.subscription.is_interactive = true;
        Self {
            size: player.settings.size,
            player,
            resources: None,
            scale: 1.0,
            last_update: Instant::now(),
            cursor: [0.0; 2],
            drag: None,
            flying_keys_down: Default::default(),
            has_had_input: false,
            are_overlays_hidden: false,
            is_help_open: false,
            statistics: StatisticsCard::default(),
            pick: None,
            timeline_bar: TimelineBar::default(),
            panels: Vec::new(),
            needs_repaint: false,
        }
    }

    /// The player that the console works.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// The player, to give it what arrives and to take its messages.
    pub fn player_mut(&mut self) -> &mut Player {
        &mut self.player
    }

    /// What the last click hit.
    pub fn picked(&self) -> Option<&Pick> {
        self.pick.as_ref()
    }

    /// Moves time on, for a picture of this width and height with `scale` pixels to a point. Returns false if nothing
    /// has changed since the last [`Self::draw`], whose picture then stands.
    pub fn update(&mut self, size: [u32; 2], scale: f32) -> Result<bool, Error> {
        self.size = size;
        self.scale = scale;
        let flight_seconds = self.last_update.elapsed().as_secs_f64().min(FLIGHT_SECONDS_MAX);
        self.last_update = Instant::now();
        for (key, is_down) in FLYING_KEYS.iter().zip(self.flying_keys_down) {
            if is_down {
                self.player.camera_controller.fly(key.direction, flight_seconds);
            }
        }
        let has_scene_changed = self.player.update(size)?;

        // A bar that is not painted must not take presses.
        self.timeline_bar = TimelineBar::default();
        let panels = if self.are_overlays_hidden { Vec::new() } else { self.lay_out_panels() };
        // This lasts until a draw, since a front end may update more often than it draws.
        self.needs_repaint |= panels != self.panels;
        self.panels = panels;
        Ok(has_scene_changed || self.needs_repaint)
    }

    /// Draws the moment of the last update, and the overlays, into a view of the player's format.
    pub fn draw(&mut self, color: &wgpu::TextureView) -> Result<(), Error> {
        let gpu = self.player.gpu.clone();
        let size = texture::size_of_view(color);
        let restart_count = self.player.restart_count();
        if self.resources.as_ref().is_some_and(|resources| resources.restart_count != restart_count) {
            self.resources = None;
        }
        let resources = self.resources.get_or_insert_with(|| DeviceResources {
            restart_count,
            overlay: Overlay::new(&gpu, self.player.format),
            depth: texture::create_depth_target(&gpu, size),
        });
        if texture::size_of_view(&resources.depth) != size {
            resources.depth = texture::create_depth_target(&gpu, size);
        }

        self.player.draw(Target { color, depth: &resources.depth })?;
        resources.overlay.draw(&gpu, color, &self.panels);
        self.needs_repaint = false;
        gpu.check()
    }
}
