//! The front end with a window: it gives a console its input, its connection and a surface.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbaImage;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, OwnedDisplayHandle};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::recovery::Recovery;
use crate::{Console, Error, Gpu, Input, Link, Offscreen, Player, Settings, Summary};

/// How long a window that is held or hidden sleeps before it looks for frames again. Input wakes it at once.
const IDLE_PERIOD: Duration = Duration::from_micros(16_667);
/// Of a touchpad, in one notch of a wheel.
const NOTCH_PIXELS: f64 = 40.0;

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

    /// Shows a view in a window until the run is done or Escape closes it. Returns its last moment, without overlays.
    pub fn run(self, title: &str, link: &mut Link, settings: Settings) -> Result<(Summary, RgbaImage), Error> {
        let mut app = App { title, link, settings: Some(settings), shown: None, outcome: None };
        self.0.run_app(&mut app).map_err(no_window)?;
        app.outcome.unwrap_or_else(|| Err(no_window("the display closed first")))
    }
}

/// A device, and the window's surface on it.
struct Screen {
    gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
}

impl Screen {
    fn open(window: &Arc<Window>, display: OwnedDisplayHandle) -> Result<Self, Error> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display)));
        let surface = instance.create_surface(window.clone()).map_err(no_window)?;
        let gpu = pollster::block_on(Gpu::open(&instance, Some(&surface)))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(|format| plain.contains(format));
        let (config, format) = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .zip(format)
            .ok_or_else(|| no_window("it has no 8-bit format"))?;
        let config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..config };
        let mut screen = Self { gpu, instance, surface, config };
        screen.configure(window);
        Ok(screen)
    }

    fn configure(&mut self, window: &Window) {
        let (size, limit) = (window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        (self.config.width, self.config.height) = (size.width.clamp(1, limit), size.height.clamp(1, limit));
        self.surface.configure(&self.gpu.device, &self.config);
    }

    fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }
}

/// An open window.
struct Shown {
    console: Console,
    screen: Screen,
    window: Arc<Window>,
    recovery: Recovery,
    cursor: [f32; 2],
    /// A surface that gave nothing to draw into is not asked again before this.
    hidden_until: Instant,
    closing: bool,
}

impl Shown {
    fn open(events: &ActiveEventLoop, title: &str, settings: Settings) -> Result<Self, Error> {
        let [width, height] = settings.size;
        let attributes = Window::default_attributes().with_title(title).with_inner_size(PhysicalSize { width, height });
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let screen = Screen::open(&window, events.owned_display_handle())?;
        let console = Console::new(Player::new(&screen.gpu, screen.config.format, settings));
        let (recovery, cursor, closing) = Default::default();
        Ok(Self { console, screen, window, recovery, cursor, hidden_until: Instant::now(), closing })
    }

    /// Moves time on, and asks for a redraw if there is anything new to show.
    fn update(&mut self, link: &mut Link) -> Result<(), Error> {
        self.console.player_mut().exchange(link)?;
        let changed = self.console.update(self.screen.size(), self.window.scale_factor() as f32)?;
        link.send(self.console.player_mut().take_messages());
        if changed && Instant::now() >= self.hidden_until {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn recover(self, events: &ActiveEventLoop) -> Result<Self, Error> {
        let Self { mut console, screen, window, mut recovery, cursor, hidden_until, closing } = self;
        // A window can have only one surface at a time.
        drop(screen);
        let screen = recovery.reopen(|| Screen::open(&window, events.owned_display_handle()))?;
        console.player_mut().restart(&screen.gpu, screen.config.format);
        Ok(Self { console, screen, window, recovery, cursor, hidden_until, closing })
    }

    fn redraw(&mut self) -> Result<(), Error> {
        use wgpu::CurrentSurfaceTexture::*;
        let screen = &mut self.screen;
        match screen.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                self.console.draw(&frame.texture.create_view(&wgpu::TextureViewDescriptor::default()))?;
                self.window.pre_present_notify();
                screen.gpu.queue.present(frame);
                self.recovery.drew();
                return Ok(());
            }
            Timeout | Occluded => {}
            Outdated => screen.configure(&self.window),
            Lost => {
                screen.surface = screen.instance.create_surface(self.window.clone()).map_err(no_window)?;
                screen.configure(&self.window);
            }
            Validation => screen.gpu.check()?,
        }
        self.hidden_until = Instant::now() + IDLE_PERIOD;
        self.console.player_mut().end_hold();
        Ok(())
    }

    fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::Resized(_) => self.screen.configure(&self.window),
            WindowEvent::CloseRequested => self.closing = true,
            WindowEvent::Focused(false) => _ = self.console.input(Input::Blur),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(&event),
            WindowEvent::MouseInput { state, button, .. } => {
                let press = Input::Press { at: self.cursor, primary: button == MouseButton::Left };
                self.console.input(if state.is_pressed() { press } else { Input::Release });
            }
            WindowEvent::MouseWheel { delta, .. } => {
                self.console.input(Input::Zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / NOTCH_PIXELS) as f32,
                }));
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = position.into();
                self.console.input(Input::Move { at: self.cursor });
            }
            _ => {}
        }
        Ok(())
    }

    /// winit names keys and their places as the DOM does, but for the space bar.
    fn key(&mut self, event: &KeyEvent) {
        let key = match event.logical_key.as_ref() {
            Key::Character(text) => text.into(),
            Key::Named(NamedKey::Space) => " ".into(),
            Key::Named(name) => format!("{name:?}"),
            _ => String::new(),
        };
        let code = if let PhysicalKey::Code(code) = event.physical_key { format!("{code:?}") } else { String::new() };
        let down = event.state.is_pressed();
        let used = self.console.input(Input::Key { key: &key, code: &code, down });
        self.closing |= down && !used && key == "Escape";
    }

    /// Draws once more, where it can be read back.
    fn finish(mut self, link: &mut Link) -> Result<(Summary, RgbaImage), Error> {
        let (screen, player) = (&self.screen, self.console.player_mut());
        let offscreen = Offscreen::with_format(&screen.gpu, screen.size(), screen.config.format)?;
        player.draw(offscreen.target())?;
        Ok((player.finish_on(link), offscreen.read()?))
    }
}

struct App<'a> {
    title: &'a str,
    link: &'a mut Link,
    /// Until the window opens.
    settings: Option<Settings>,
    shown: Option<Shown>,
    outcome: Option<Result<(Summary, RgbaImage), Error>>,
}

impl App<'_> {
    /// Does something with the open window, and then ends the run if it has failed or is done.
    fn act(&mut self, events: &ActiveEventLoop, action: impl FnOnce(&mut Shown, &mut Link) -> Result<(), Error>) {
        let Some(mut shown) = self.shown.take() else { return };
        let acted = match action(&mut shown, self.link) {
            Ok(()) | Err(Error::Gpu(_)) if shown.screen.gpu.is_lost() => shown.recover(events),
            acted => acted.map(|()| shown),
        };
        match acted {
            Ok(shown) if shown.closing || shown.console.player().is_done() || self.link.has_ended() => {
                self.outcome = Some(shown.finish(self.link));
            }
            Ok(shown) => self.shown = Some(shown),
            Err(error) => self.outcome = Some(Err(error)),
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.settings.take().map(|settings| Shown::open(events, self.title, settings)) {
            Some(Ok(shown)) => self.shown = Some(shown),
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.act(events, |shown, _| shown.handle(event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.act(events, Shown::update);
        events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE_PERIOD));
        if self.outcome.is_some() {
            events.exit();
        }
    }
}
