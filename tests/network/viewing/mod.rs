//! A whole viewer on a real connection, drawing off screen.

mod assets;
mod embedding;
mod holding;
mod input;
mod operating;
mod recovery;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Client, Spawn};
use emberline_transport::Url;
use emberline_viewer::{Console, Gpu, Input, Link, LinkOptions, Offscreen, Orbit, Player, Settings, Summary};
use glam::DVec3;
use image::{Rgba, RgbaImage};

use crate::{eventually, game};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const SIZE: [u32; 2] = [96, 96];
const MIDDLE: [f32; 2] = [48.0; 2];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

/// It looks along −Z at a point 1 m up.
const ORBIT: Orbit = Orbit { target: DVec3::Y, distance: 6.0, yaw: 0.0, pitch: 0.0, fov_y: 0.8 };

/// `lamp`, a steady square of one colour 1 m above its origin, and `mark`, a still decal. Both use a texture in `folder`.
fn library(folder: &Path, [red, green, blue]: [u8; 3]) -> Arc<Library> {
    RgbaImage::from_pixel(4, 4, Rgba([red, green, blue, 255])).save(folder.join("paint.png")).unwrap();
    let lamp = "[[emitter]]\nposition = [0, 1, 0]\nspace = 'local'\nemit = { rate = 30 }\nbirth = { life = 0.2, speed = 0, size = 0.3 }\n\
                draw = { texture = 'paint.png', blend = 'opaque', unlit = true, fog = 'off' }";
    let mark = "[[decal]]\ntype = 'ring'\ndraw = { texture = 'paint.png', blend = 'alpha' }";
    let mut library = Library::default();
    for (name, text) in [("lamp.toml", lamp), ("mark.toml", mark)] {
        std::fs::write(folder.join(name), format!("version = 1\n{text}")).unwrap();
        library.insert(Effect::read(&folder.join(name)).unwrap());
    }
    Arc::new(library)
}

fn red_library() -> Arc<Library> {
    library(tempfile::tempdir().unwrap().path(), RED)
}

/// A daemon on which instance 1 plays an effect at the origin.
async fn stage_with(effect: &str, config: Config) -> (Daemon, Client) {
    let daemon = Daemon::start(config).unwrap();
    let client = game(&daemon.url()).await;
    client.send(Spawn::new(effect).id(1)).unwrap();
    assert_eq!(client.flush().await, Ok(Vec::new()));
    (daemon, client)
}

fn settings() -> Settings {
    Settings { size: SIZE, orbit: Some(ORBIT), ..Settings::default() }
}

/// What a window is, without the window. Its overlays start hidden.
struct Spectator {
    console: Console,
    link: Link,
    screen: Offscreen,
    size: [u32; 2],
}

impl Spectator {
    async fn new(url: &Url) -> Self {
        Self::with(url, settings(), LinkOptions::default()).await
    }

    async fn with(url: &Url, settings: Settings, options: LinkOptions) -> Self {
        let (size, link) = (settings.size, Link::connect(url, options).await.unwrap());
        let console = Console::new(Player::new(&GPU, Offscreen::FORMAT, settings));
        let mut spectator = Self { console, link, screen: Offscreen::new(&GPU, size).unwrap(), size };
        spectator.press("h");
        spectator
    }

    fn press(&mut self, key: &str) {
        assert!(self.console.input(Input::Key { key, code: "", down: true }));
    }

    /// Returns whether it drew.
    fn step(&mut self) -> bool {
        self.console.player_mut().exchange(&mut self.link).unwrap();
        let changed = self.console.update(self.size, 1.0).unwrap();
        if changed {
            self.console.draw(self.screen.target().color).unwrap();
        }
        changed
    }

    async fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        eventually(what, async || {
            self.step();
            done(self).then_some(())
        })
        .await;
    }

    fn middle(&self) -> [u8; 3] {
        let [red, green, blue, _] = self.screen.read().unwrap().get_pixel(self.size[0] / 2, self.size[1] / 2).0;
        [red, green, blue]
    }

    async fn sees(&mut self, color: [u8; 3]) {
        self.until(&format!("the middle to be {color:?}"), |spectator| spectator.middle() == color).await;
    }

    fn summary(&mut self) -> Summary {
        self.console.player_mut().summary()
    }
}
