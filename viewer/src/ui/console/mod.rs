//! The interactive layer that the window and the browser share: keys, the pointer and overlays. It knows no platform.

mod cards;
mod input;
mod readings;

use web_time::Instant;

pub use self::input::Input;
use self::input::{Command, FLYING_KEYS, Probe};
use self::readings::Readings;
use crate::overlay::{Overlay, Panel, timeline::Bar};
use crate::render::target::{DEPTH_FORMAT, attachment};
use crate::{Control, Error, Pick, Player, Target};

/// A slow frame flies no further than one of this length.
const FLIGHT_SECONDS_MAX: f64 = 0.25;

/// A press that strays less than this many points before its release is a click.
const CLICK_POINTS: f32 = 4.0;

/// What moving the pointer does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Drag {
    /// Nothing yet: it may be a click.
    Undecided,
    Turn,
    Pan,
    Scrub,
}

/// What is made on the player's device.
#[derive(Debug)]
struct Canvas {
    /// The player's count of restarts at the time.
    restarts: u64,
    overlay: Overlay,
    depth: wgpu::TextureView,
}

/// A [`Player`] that a user can work.
#[derive(Debug)]
pub struct Console {
    player: Player,
    canvas: Option<Canvas>,
    size: [u32; 2],
    cursor: [f32; 2],
    drag: Option<Drag>,
    /// Which of the flying keys are down.
    flying: [bool; FLYING_KEYS.len()],
    updated: Instant,
    hidden: bool,
    help: bool,
    /// No key or button has been pressed yet.
    untouched: bool,
    readings: Readings,
    pick: Option<Pick>,
    scale: f32,
    bar: Bar,
    panels: Vec<Panel>,
    /// The panels have changed since they were drawn.
    repaint: bool,
}

impl Console {
    /// Takes a player over. Its run then goes on while a recording is at rest.
    pub fn new(mut player: Player) -> Self {
        player.subscription.interactive = true;
        Self {
            size: player.settings.size,
            player,
            canvas: None,
            cursor: [0.0; 2],
            drag: None,
            flying: Default::default(),
            updated: Instant::now(),
            hidden: false,
            help: false,
            untouched: true,
            readings: Readings::default(),
            pick: None,
            scale: 1.0,
            bar: Bar::default(),
            panels: Vec::new(),
            repaint: false,
        }
    }

    /// The player.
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

    /// Acts on what the user did. Returns false for a key that means nothing here.
    pub fn input(&mut self, input: Input<'_>) -> bool {
        let height = self.size[1].max(1) as f32;
        self.untouched &= !matches!(input, Input::Key { .. } | Input::Press { .. });
        match input {
            Input::Key { key, code, down } => return self.key(key, code, down),
            Input::Press { at, .. } if self.bar.holds(at) => {
                let control = self.bar.press(at);
                self.drag = matches!(control, Some(Control::Scrub(_))).then_some(Drag::Scrub);
                control.into_iter().for_each(|control| self.command(Command::PlaybackControls(control)));
            }
            Input::Press { at, primary } => {
                (self.cursor, self.drag) = (at, Some(if primary { Drag::Undecided } else { Drag::Pan }));
            }
            Input::Release => {
                if self.drag.take() == Some(Drag::Undecided) {
                    self.pick = self.player.pick(self.cursor);
                }
            }
            Input::Move { at } if self.drag == Some(Drag::Undecided) && self.is_near_cursor(at) => {}
            Input::Move { at } => {
                self.drag = self.drag.map(|drag| if drag == Drag::Undecided { Drag::Turn } else { drag });
                let before = std::mem::replace(&mut self.cursor, at);
                let [right, down] = [0, 1].map(|axis| (at[axis] - before[axis]) / height);
                match self.drag {
                    Some(Drag::Turn) => self.player.rig.turn(right, down),
                    Some(Drag::Pan) => self.player.rig.pan(right, down),
                    Some(Drag::Scrub) => self.command(Command::PlaybackControls(self.bar.scrub(at[0]))),
                    Some(Drag::Undecided) | None => {}
                }
            }
            Input::Zoom(notches) => {
                self.drag.take_if(|drag| *drag == Drag::Undecided);
                self.player.rig.zoom(notches.into());
            }
            Input::Pan { by: [right, down] } => {
                self.drag.take_if(|drag| *drag == Drag::Undecided);
                self.player.rig.pan(right / height, down / height);
            }
            Input::Blur => (self.drag, self.flying) = Default::default(),
        }
        true
    }

    fn is_near_cursor(&self, at: [f32; 2]) -> bool {
        glam::Vec2::from(at).distance(self.cursor.into()) < CLICK_POINTS * self.scale
    }

    fn key(&mut self, key: &str, code: &str, down: bool) -> bool {
        if let Some(way) = FLYING_KEYS.iter().position(|(flying, _)| *flying == code) {
            self.flying[way] = down;
            return true;
        }
        let command =
            Command::of(key).filter(|&command| command != Command::Dismiss || self.help || self.pick.is_some());
        command.filter(|_| down).into_iter().for_each(|command| self.command(command));
        command.is_some()
    }

    fn command(&mut self, command: Command) {
        let Player { rig, subscription, settings, .. } = &mut self.player;
        match command {
            Command::PlaybackControls(control) => subscription.controls.control(control),
            Command::FindAction => rig.seek(),
            Command::ToggleFlying => rig.toggle_flying(),
            Command::NextOwner => {
                let replica = &*subscription.replica();
                let owners = || replica.sources().map(|source| source.header().owner).filter(|&owner| owner != 0);
                let next = owners().filter(|&owner| Some(owner) > rig.followed()).min().or_else(|| owners().min());
                next.into_iter().for_each(|owner| rig.follow(owner));
            }
            Command::FollowPicked => match self.pick.as_ref().map(|pick| pick.owner).filter(|&owner| owner != 0) {
                Some(owner) if rig.followed() != Some(owner) => rig.follow(owner),
                _ => rig.mode = crate::player::Mode::Orbit,
            },
            Command::ToggleOverlays => self.hidden = !self.hidden,
            Command::ToggleHelp => (self.help, self.hidden) = (!self.help || self.hidden, false),
            Command::ToggleChain => self.player.raw ^= true,
            Command::ToggleStatistics => self.readings.toggle_statistics(),
            Command::Toggle(probe) => {
                *match probe {
                    Probe::Flat => &mut settings.probes.flat,
                    Probe::NoDepth => &mut settings.probes.no_depth,
                    Probe::Census => &mut settings.probes.census,
                    Probe::Trace => &mut settings.probes.trace,
                } ^= true;
                self.readings.expire();
            }
            Command::Dismiss if self.help => self.help = false,
            Command::Dismiss => self.pick = None,
        }
    }

    /// Moves time on, for a picture of this width and height with `scale` pixels to a point. Returns false if nothing
    /// has changed since the last [`Self::draw`], whose picture then stands.
    pub fn update(&mut self, size: [u32; 2], scale: f32) -> Result<bool, Error> {
        (self.size, self.scale) = (size, scale);
        let seconds = std::mem::replace(&mut self.updated, Instant::now()).elapsed().as_secs_f64();
        for ((_, way), _) in FLYING_KEYS.into_iter().zip(self.flying).filter(|(_, down)| *down) {
            self.player.rig.fly(way, seconds.min(FLIGHT_SECONDS_MAX));
        }
        let changed = self.player.update(size)?;
        self.bar = Bar::default();
        let panels = if self.hidden { Vec::new() } else { self.paint(scale) };
        self.repaint |= panels != self.panels;
        self.panels = panels;
        Ok(changed || self.repaint)
    }

    /// Draws the moment of the last update, and the overlays, into a view of the player's format.
    pub fn draw(&mut self, color: &wgpu::TextureView) -> Result<(), Error> {
        let (gpu, restarts) = (self.player.gpu.clone(), self.player.restarts());
        let size_of = |view: &wgpu::TextureView| [view.texture().width(), view.texture().height()];
        self.canvas.take_if(|canvas| canvas.restarts != restarts);
        let canvas = self.canvas.get_or_insert_with(|| Canvas {
            restarts,
            overlay: Overlay::new(&gpu, self.player.format),
            depth: attachment(&gpu, size_of(color), DEPTH_FORMAT),
        });
        if size_of(&canvas.depth) != size_of(color) {
            canvas.depth = attachment(&gpu, size_of(color), DEPTH_FORMAT);
        }
        self.player.draw(Target { color, depth: &canvas.depth })?;
        canvas.overlay.draw(&gpu, color, &self.panels);
        self.repaint = false;
        gpu.check()
    }
}
