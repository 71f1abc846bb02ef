//! An open window: it gives a console its input, its connection and a surface.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbaImage;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::window::Window;

use super::recovery::Recovery;
use super::screen::{Screen, window_error};
use crate::error::Error;
use crate::net::Link;
use crate::render::Offscreen;
use crate::sound::Speakers;
use crate::ui::console::{Console, Input};
use crate::ui::player::{Player, Settings, Summary};

/// How long a window that is held or hidden sleeps before it looks for frames again. Input wakes it at once.
pub(super) const IDLE_PERIOD: Duration = Duration::from_micros(16_667);
/// Scrolling a touchpad by this many pixels counts as one notch of a wheel.
const NOTCH_PIXELS: f64 = 40.0;

pub(super) struct OpenWindow {
    console: Console,
    screen: Screen,
    window: Arc<Window>,
    speakers: Speakers,
    recovery: Recovery,
    /// The pixel that the pointer was last at. winit does not say that with a press.
    cursor: [f32; 2],
    /// A surface that gave nothing to draw into is not asked again before this.
    hidden_until: Instant,
    /// Whether the user has asked to close the window.
    is_closing: bool,
}

impl OpenWindow {
    pub(super) fn open(event_loop: &ActiveEventLoop, title: &str, settings: Settings) -> Result<Self, Error> {
        let [width, height] = settings.size;
        let attributes = Window::default_attributes().with_title(title).with_inner_size(PhysicalSize { width, height });
        let window = Arc::new(event_loop.create_window(attributes).map_err(window_error)?);
        let screen = Screen::open(&window, event_loop.owned_display_handle())?;
        Ok(Self {
            console: Console::new(Player::new(&screen.gpu, screen.format(), settings)),
            screen,
            window,
            speakers: Speakers::start(),
            recovery: Recovery::default(),
            cursor: [0.0; 2],
            hidden_until: Instant::now(),
            is_closing: false,
        })
    }

    /// Whether the user has closed it, or its player's run is over.
    pub(super) fn is_done(&self) -> bool {
        self.is_closing || self.console.player().is_done()
    }

    pub(super) fn is_device_lost(&self) -> bool {
        self.screen.gpu.is_lost()
    }

    /// Goes on with a new device, in place of one that was lost.
    pub(super) fn recover(mut self, event_loop: &ActiveEventLoop) -> Result<Self, Error> {
        // A window can have only one surface at a time.
        drop(self.screen);
        self.screen = self.recovery.reopen(|| Screen::open(&self.window, event_loop.owned_display_handle()))?;
        self.console.player_mut().restart(&self.screen.gpu, self.screen.format());
        Ok(self)
    }

    /// Moves time on, and asks for a redraw if there is anything new to show.
    pub(super) fn update(&mut self, link: &mut Link) -> Result<(), Error> {
        self.console.player_mut().exchange(link)?;
        let has_changed = self.console.update(self.screen.size(), self.window.scale_factor() as f32)?;
        let player = self.console.player_mut();
        link.send(player.take_messages());
        let has_speakers = self.speakers.send(player.take_sound_commands());
        player.set_has_speakers(has_speakers);
        if has_changed && Instant::now() >= self.hidden_until {
            self.window.request_redraw();
        }
        Ok(())
    }

    pub(super) fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::Resized(_) => self.screen.fit_to(&self.window),
            WindowEvent::CloseRequested => self.is_closing = true,
            // A key that is released elsewhere would otherwise stay down here.
            WindowEvent::Focused(false) => {
                self.console.input(Input::Blur);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.handle_key(&event),
            WindowEvent::MouseInput { state, button, .. } => {
                let press = Input::Press { at: self.cursor, primary: button == MouseButton::Left };
                self.console.input(if state.is_pressed() { press } else { Input::Release });
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / NOTCH_PIXELS) as f32,
                };
                self.console.input(Input::Zoom(notches));
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = position.into();
                self.console.input(Input::Move { at: self.cursor });
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_key(&mut self, event: &KeyEvent) {
        // winit names keys and their places as the DOM does, but for the space bar.
        let key = match event.logical_key.as_ref() {
            Key::Character(text) => text.into(),
            Key::Named(NamedKey::Space) => " ".into(),
            Key::Named(name) => format!("{name:?}"),
            _ => String::new(),
        };
        let code = match event.physical_key {
            PhysicalKey::Code(code) => format!("{code:?}"),
            PhysicalKey::Unidentified(_) => String::new(),
        };
        let down = event.state.is_pressed();
        let was_used = self.console.input(Input::Key { key: &key, code: &code, down });
        if down && !was_used && key == "Escape" {
            self.is_closing = true;
        }
    }

    fn redraw(&mut self) -> Result<(), Error> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};
        match self.screen.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => return self.present(frame),
            Timeout | Occluded => {}
            Outdated => self.screen.fit_to(&self.window),
            Lost => self.screen.replace_surface(&self.window)?,
            Validation => self.screen.gpu.check()?,
        }
        // Nothing was drawn, so the picture is asked for again after a pause, even if the scene is still.
        self.hidden_until = Instant::now() + IDLE_PERIOD;
        self.console.player_mut().end_hold();
        Ok(())
    }

    fn present(&mut self, frame: wgpu::SurfaceTexture) -> Result<(), Error> {
        self.console.draw(&frame.texture.create_view(&wgpu::TextureViewDescriptor::default()))?;
        self.window.pre_present_notify();
        self.screen.gpu.queue.present(frame);
        self.recovery.note_drawn();
        Ok(())
    }

    /// Ends the run. It draws once more, without overlays, where the picture can be read back.
    pub(super) fn finish(mut self, link: &mut Link) -> Result<(Summary, RgbaImage), Error> {
        let offscreen = Offscreen::with_format(&self.screen.gpu, self.screen.size(), self.screen.format())?;
        let player = self.console.player_mut();
        player.draw(offscreen.target())?;
        let summary = player.finish_on(link);
        Ok((summary, offscreen.read()?))
    }
}
