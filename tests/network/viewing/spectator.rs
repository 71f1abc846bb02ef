//! A whole viewer that a test steps by hand.

use std::sync::LazyLock;

use emberline_transport::Url;
use emberline_viewer::{Console, Gpu, Input, Link, LinkOptions, Offscreen, Orbit, Player, Settings, Summary};
use glam::DVec3;

use crate::fixture::wait_until;

/// The device that all spectators share.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// The picture's width and height in pixels.
pub const SIZE: [u32; 2] = [96, 96];

/// The middle of the picture, in pixels from its top left corner.
pub const MIDDLE: [f32; 2] = [48.0; 2];

/// A camera that looks along −Z at a point 1 m up, where the lamp of an instance at the origin is.
pub const ORBIT: Orbit = Orbit { target: DVec3::Y, distance: 6.0, yaw: 0.0, pitch: 0.0, fov_y: 0.8 };

/// The default settings, with [`SIZE`] and [`ORBIT`].
pub fn settings() -> Settings {
    Settings { size: SIZE, orbit: Some(ORBIT), ..Settings::default() }
}

/// All that a viewer's window holds, but drawing into a texture. Its overlays start hidden.
pub struct Spectator {
    /// The player, with its overlays and its handling of input.
    pub console: Console,
    /// The connection to the daemon.
    pub link: Link,
    /// The texture that stands for the window.
    pub screen: Offscreen,
    size: [u32; 2],
}

impl Spectator {
    /// Connects with [`settings`] and the default options.
    pub async fn connect(url: &Url) -> Self {
        Self::connect_with(url, settings(), LinkOptions::default()).await
    }

    /// Connects with settings and options of the test's choice.
    pub async fn connect_with(url: &Url, settings: Settings, options: LinkOptions) -> Self {
        let size = settings.size;
        let link = Link::connect(url, options).await.unwrap();
        let console = Console::new(Player::new(&GPU, Offscreen::FORMAT, settings));
        let screen = Offscreen::new(&GPU, size).unwrap();
        let mut spectator = Self { console, link, screen, size };
        spectator.toggle_overlays();
        spectator
    }

    /// Presses a key, which the viewer must have a use for.
    pub fn press(&mut self, key: &str) {
        assert!(self.console.input(Input::Key { key, code: "", down: true }));
    }

    /// Shows the overlays if they are hidden, and hides them if not.
    pub fn toggle_overlays(&mut self) {
        self.press("h");
    }

    /// Presses the primary button at one pixel, and releases it at another.
    pub fn drag(&mut self, from: [f32; 2], to: [f32; 2]) {
        self.console.input(Input::Press { at: from, primary: true });
        self.console.input(Input::Move { at: to });
        self.console.input(Input::Release);
    }

    /// Gives the picture a new size, as a window's user may.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
        self.screen = Offscreen::new(&GPU, size).unwrap();
    }

    /// Runs one pass of a window's loop. Returns whether it drew, which it does only if something has changed.
    pub fn step(&mut self) -> bool {
        self.console.player_mut().exchange(&mut self.link).unwrap();
        let has_changed = self.console.update(self.size, 1.0).unwrap();
        if has_changed {
            self.console.draw(self.screen.target().color).unwrap();
        }
        has_changed
    }

    /// Steps until `done` holds.
    pub async fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        wait_until(what, async || {
            self.step();
            done(self)
        })
        .await;
    }

    /// Steps until the picture's middle pixel has a colour.
    pub async fn until_middle_is(&mut self, color: [u8; 3]) {
        self.until(&format!("the middle to be {color:?}"), |spectator| spectator.middle_color() == color).await;
    }

    /// Steps until the scene has loaded, and its picture has been held for over 250 steps in a row.
    pub async fn until_held(&mut self) {
        let mut steps_held = 0;
        wait_until("a hold", async || {
            let drew = self.step();
            if drew || !self.console.player().is_ready() {
                steps_held = 0;
            } else {
                steps_held += 1;
            }
            steps_held > 250
        })
        .await;
    }

    /// The colour of the middle pixel of the last picture.
    pub fn middle_color(&self) -> [u8; 3] {
        let picture = self.screen.read().unwrap();
        let [red, green, blue, _] = picture.get_pixel(self.size[0] / 2, self.size[1] / 2).0;
        [red, green, blue]
    }

    /// The camera's position in the world.
    pub fn eye(&self) -> DVec3 {
        self.console.player().camera().position
    }

    /// The viewer's own counters.
    pub fn summary(&mut self) -> Summary {
        self.console.player_mut().summary()
    }
}
