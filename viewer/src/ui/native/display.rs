//! The system's display, and the event loop that runs a window on it.

use std::time::Instant;

use image::RgbaImage;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::screen::window_error;
use super::window::{IDLE_PERIOD, OpenWindow};
use crate::error::Error;
use crate::net::Link;
use crate::ui::player::{Settings, Summary};

/// On Unix other than macOS, there is a display only if one of these variables names it.
const DISPLAY_VARIABLES: [&str; 3] = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"];

/// The system's display. A process can open it once, on its main thread.
#[derive(Debug)]
pub struct Display(EventLoop<()>);

impl Display {
    /// Opens the display, or fails with [`Error::Window`] where there is none.
    pub fn open() -> Result<Self, Error> {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        // winit would find this too, but its message names a file of its own source.
        if cfg!(all(unix, not(target_os = "macos"))) && !DISPLAY_VARIABLES.into_iter().any(is_set) {
            return Err(window_error("there is no display"));
        }
        EventLoop::new().map(Self).map_err(window_error)
    }

    /// Shows a view in a window until the run is done or Escape closes it. Returns its last moment, without overlays.
    pub fn run(self, title: &str, link: &mut Link, settings: Settings) -> Result<(Summary, RgbaImage), Error> {
        let mut app = App { title, link, settings: Some(settings), window: None, outcome: None };
        self.0.run_app(&mut app).map_err(window_error)?;
        app.outcome.unwrap_or_else(|| Err(window_error("the display closed first")))
    }
}

/// One run, as winit calls into it.
struct App<'a> {
    title: &'a str,
    link: &'a mut Link,
    /// The settings, until the window opens.
    settings: Option<Settings>,
    /// The window, from when it opens until the run ends.
    window: Option<OpenWindow>,
    /// How the run ended, once it has.
    outcome: Option<Result<(Summary, RgbaImage), Error>>,
}

impl App<'_> {
    /// Does something with the open window, and then ends the run if it has failed or is done.
    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        action: impl FnOnce(&mut OpenWindow, &mut Link) -> Result<(), Error>,
    ) {
        // Recovering and finishing both consume the window, so it is taken out and put back.
        let Some(mut window) = self.window.take() else { return };
        let working_window = match action(&mut window, self.link) {
            // A lost device shows as an error of the GPU, or as none at all.
            Ok(()) | Err(Error::Gpu(_)) if window.is_device_lost() => window.recover(event_loop),
            Ok(()) => Ok(window),
            Err(error) => Err(error),
        };
        match working_window {
            Ok(window) if window.is_done() || self.link.has_ended() => self.outcome = Some(window.finish(self.link)),
            Ok(window) => self.window = Some(window),
            Err(error) => self.outcome = Some(Err(error)),
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        // winit may resume an application more than once, and only the first time opens the window.
        let Some(settings) = self.settings.take() else { return };
        match OpenWindow::open(event_loop, self.title, settings) {
            Ok(window) => self.window = Some(window),
            Err(error) => self.outcome = Some(Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_window(event_loop, |window, _| window.handle(event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_window(event_loop, OpenWindow::update);
        event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE_PERIOD));
        if self.outcome.is_some() {
            event_loop.exit();
        }
    }
}
