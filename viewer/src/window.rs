//! The front end with a window and an orbit camera.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbaImage;
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::overlay::{Overlay, timeline::Bar};
use crate::render::target::{DEPTH_FORMAT, attachment};
use crate::{Control, Error, Gpu, Offscreen, Player, Remote, Settings, Summary, Target};

/// How often a window that is not being drawn still takes its frames and checks for its end.
const HIDDEN_PERIOD: Duration = Duration::from_millis(50);
/// Of a touchpad, in one notch of a wheel.
const NOTCH_PIXELS: f64 = 40.0;

/// By their place on the keyboard, with the way that each flies.
const FLYING_KEYS: [(KeyCode, glam::Vec3); 6] = [
    (KeyCode::KeyW, glam::Vec3::NEG_Z),
    (KeyCode::KeyS, glam::Vec3::Z),
    (KeyCode::KeyA, glam::Vec3::NEG_X),
    (KeyCode::KeyD, glam::Vec3::X),
    (KeyCode::KeyQ, glam::Vec3::NEG_Y),
    (KeyCode::KeyE, glam::Vec3::Y),
];

fn control_of(key: Key<&str>) -> Option<Control> {
    Some(match key {
        Key::Named(NamedKey::Space) => Control::TogglePause,
        Key::Named(NamedKey::ArrowLeft) => Control::Skip(-5.0),
        Key::Named(NamedKey::ArrowRight) => Control::Skip(5.0),
        Key::Named(NamedKey::ArrowUp) => Control::Faster,
        Key::Named(NamedKey::ArrowDown) => Control::Slower,
        Key::Named(NamedKey::Home) => Control::Scrub(0.0),
        Key::Named(NamedKey::End) => Control::End,
        Key::Character(",") => Control::Step(-1),
        Key::Character(".") => Control::Step(1),
        Key::Character("[") => Control::PreviousMarker,
        Key::Character("]") => Control::NextMarker,
        Key::Character("l" | "L") => Control::ToggleLoop,
        _ => return None,
    })
}

fn no_window(error: impl std::fmt::Display) -> Error {
    Error::Window(error.to_string())
}

/// The system's display. A process can open it once, on its main thread.
#[derive(Debug)]
pub struct Display(EventLoop<()>);

impl Display {
    /// Fails with [`Error::Window`] where there is none.
    pub fn open() -> Result<Self, Error> {
        // winit's own message for this names a file of its source.
        let named = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|v| !v.is_empty()));
        if cfg!(all(unix, not(target_os = "macos"))) && !named {
            return Err(no_window("there is no display"));
        }
        EventLoop::new().map(Self).map_err(no_window)
    }

    /// Shows a view in a window until the run is done. Returns its last moment.
    ///
    /// Dragging orbits, dragging with another button pans, the wheel zooms, F finds the action, and Escape closes.
    pub fn run(self, title: &str, remote: &mut Remote, settings: &Settings) -> Result<(Summary, RgbaImage), Error> {
        let mut app = App { title, settings, remote: Some(remote), shown: None, outcome: None };
        self.0.run_app(&mut app).map_err(no_window)?;
        app.outcome.unwrap_or_else(|| Err(no_window("the display closed first")))
    }
}

struct App<'a> {
    title: &'a str,
    settings: &'a Settings,
    /// Until the window opens.
    remote: Option<&'a mut Remote>,
    shown: Option<Shown<'a>>,
    outcome: Option<Result<(Summary, RgbaImage), Error>>,
}

/// An open window.
struct Shown<'a> {
    player: Player<'a>,
    gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    depth: wgpu::TextureView,
    window: Arc<Window>,
    cursor: PhysicalPosition<f64>,
    dragging: Option<MouseButton>,
    overlay: Overlay,
    bar: Bar,
    scrubbing: bool,
    /// Which of the flying keys are down, and when they were last acted on.
    flying: ([bool; 6], Instant),
    closing: bool,
}

impl<'a> Shown<'a> {
    fn open(
        events: &ActiveEventLoop,
        title: &str,
        remote: &'a mut Remote,
        settings: &'a Settings,
    ) -> Result<Self, Error> {
        let [width, height] = settings.size;
        let attributes = Window::default_attributes().with_title(title).with_inner_size(PhysicalSize { width, height });
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone()).map_err(no_window)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;

        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(|format| plain.contains(format));
        let (config, format) = surface
            .get_default_config(&gpu.adapter, width, height)
            .zip(format)
            .ok_or_else(|| no_window("it has no 8-bit format"))?;
        let config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..config };
        let (mut player, depth) = (Player::new(&gpu, format, remote, settings), attachment(&gpu, [1, 1], DEPTH_FORMAT));
        player.interactive = true;
        let (overlay, flying, (cursor, bar, scrubbing)) =
            (Overlay::new(&gpu, format), ([false; 6], Instant::now()), Default::default());
        let mut shown = Self {
            player,
            gpu,
            instance,
            surface,
            config,
            depth,
            window,
            cursor,
            dragging: None,
            overlay,
            bar,
            scrubbing,
            flying,
            closing: false,
        };
        shown.configure();
        Ok(shown)
    }

    fn configure(&mut self) {
        let (size, limit) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        (self.config.width, self.config.height) = (size.width.clamp(1, limit), size.height.clamp(1, limit));
        self.surface.configure(&self.gpu.device, &self.config);
        self.depth = attachment(&self.gpu, [self.config.width, self.config.height], DEPTH_FORMAT);
    }

    fn redraw(&mut self) -> Result<(), Error> {
        use wgpu::CurrentSurfaceTexture::*;
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                let color = frame.texture.create_view(&wgpu::TextureViewDescriptor::default());
                let seconds = std::mem::replace(&mut self.flying.1, Instant::now()).elapsed().as_secs_f64().min(0.25);
                for ((_, way), _) in FLYING_KEYS.into_iter().zip(self.flying.0).filter(|(_, down)| *down) {
                    self.player.steer().fly(way, seconds);
                }
                self.player.draw(Target { color: &color, depth: &self.depth })?;
                let painted = Bar::paint(
                    &self.player.deck,
                    [self.config.width, self.config.height],
                    self.window.scale_factor() as f32,
                );
                let (bar, panel) = painted.unzip();
                self.bar = bar.unwrap_or_default();
                self.overlay.draw(&self.gpu, &color, panel.as_slice());
                self.window.pre_present_notify();
                self.gpu.queue.present(frame);
                self.window.request_redraw();
            }
            Timeout | Occluded => {}
            Outdated => self.configure(),
            Lost => {
                self.surface = self.instance.create_surface(self.window.clone()).map_err(no_window)?;
                self.configure();
            }
            Validation => self.gpu.check()?,
        }
        Ok(())
    }

    fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::Resized(_) => self.configure(),
            WindowEvent::CloseRequested => self.closing = true,
            WindowEvent::Focused(false) => self.flying.0.fill(false),
            WindowEvent::KeyboardInput { event: KeyEvent { logical_key, physical_key, state, .. }, .. } => {
                let flying = FLYING_KEYS.iter().position(|(code, _)| physical_key == PhysicalKey::Code(*code));
                match (logical_key.as_ref(), flying) {
                    (_, Some(way)) => self.flying.0[way] = state.is_pressed(),
                    _ if state == ElementState::Released => {}
                    (Key::Named(NamedKey::Escape), _) => self.closing = true,
                    (Key::Character("f" | "F"), _) => self.player.seek(),
                    (key, _) => control_of(key).into_iter().for_each(|control| self.player.deck.control(control)),
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let place = [self.cursor.x as f32, self.cursor.y as f32];
                let control = (state.is_pressed() && self.bar.holds(place)).then(|| self.bar.press(place));
                self.dragging = (state.is_pressed() && control.is_none()).then_some(button);
                self.scrubbing = matches!(control, Some(Some(Control::Scrub(_))));
                control.flatten().into_iter().for_each(|control| self.player.deck.control(control));
            }
            WindowEvent::MouseWheel { delta, .. } => self.player.steer().zoom(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / NOTCH_PIXELS,
            }),
            WindowEvent::CursorMoved { position, .. } => {
                let before = std::mem::replace(&mut self.cursor, position);
                let [right, down] = [position.x - before.x, position.y - before.y]
                    .map(|pixels| pixels as f32 / self.config.height as f32);
                match self.dragging {
                    Some(MouseButton::Left) => self.player.steer().turn(right, down),
                    Some(_) => self.player.steer().pan(right, down),
                    None if self.scrubbing => self.player.deck.control(self.bar.scrub(position.x as f32)),
                    None => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Draws once more, where it can be read back.
    fn finish(mut self) -> Result<(Summary, RgbaImage), Error> {
        let offscreen = Offscreen::with_format(&self.gpu, [self.config.width, self.config.height], self.config.format)?;
        self.player.draw(offscreen.target())?;
        Ok((self.player.finish(), offscreen.read()?))
    }
}

impl App<'_> {
    fn check(&mut self, events: &ActiveEventLoop, result: Result<(), Error>) {
        let done = result.is_err() || self.shown.as_ref().is_some_and(|shown| shown.closing || shown.player.is_done());
        if done {
            let shown = self.shown.take();
            self.outcome = result.map(|()| shown.map(Shown::finish)).unwrap_or_else(|error| Some(Err(error)));
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(remote) = self.remote.take() {
            let opened = Shown::open(events, self.title, remote, self.settings).map(|shown| self.shown = Some(shown));
            self.check(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.shown.as_mut().map_or(Ok(()), |shown| shown.handle(event));
        self.check(events, handled);
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: winit::event::StartCause) {
        events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + HIDDEN_PERIOD));
        if let (Some(shown), winit::event::StartCause::ResumeTimeReached { .. }) = (&mut self.shown, cause) {
            shown.window.request_redraw();
            let received = shown.player.receive();
            self.check(events, received);
        }
    }
}
