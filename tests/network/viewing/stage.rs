//! A stage with effects of one flat colour, which a test can tell by a pixel.

use std::path::Path;
use std::sync::Arc;

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Client, Spawn};
use image::{Rgba, RgbaImage};

use crate::fixture::connect_game;

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];

/// A steady square 1 m above the effect's origin, made of particles that keep being replaced.
const LAMP: &str = "version = 1
[[emitter]]
position = [0, 1, 0]
space = 'local'
emit = { rate = 30 }
birth = { life = 0.2, speed = 0, size = 0.3 }
draw = { texture = 'paint.png', blend = 'opaque', unlit = true, fog = 'off' }";

/// A decal that never changes.
const MARK: &str = "version = 1
[[decal]]
type = 'ring'
draw = { texture = 'paint.png', blend = 'alpha' }";

/// Writes the effects `lamp` and `mark` into a folder, with their one texture in a colour, and loads them.
pub fn painted_library(folder: &Path, [red, green, blue]: [u8; 3]) -> Arc<Library> {
    let paint = RgbaImage::from_pixel(4, 4, Rgba([red, green, blue, 255]));
    paint.save(folder.join("paint.png")).unwrap();
    let mut library = Library::default();
    for (name, text) in [("lamp.toml", LAMP), ("mark.toml", MARK)] {
        let path = folder.join(name);
        std::fs::write(&path, text).unwrap();
        library.insert(Effect::read(&path).unwrap());
    }
    Arc::new(library)
}

/// The effects `lamp` and `mark` in red.
pub fn red_library() -> Arc<Library> {
    let folder = tempfile::tempdir().unwrap();
    painted_library(folder.path(), RED)
}

/// Starts a daemon, and a game server that spawns an effect at the origin as instance 1.
pub async fn start_playing(effect: &str, config: Config) -> (Daemon, Client) {
    let daemon = Daemon::start(config).unwrap();
    let client = connect_game(&daemon.url()).await;
    client.send(Spawn::new(effect).id(1)).unwrap();
    assert_eq!(client.flush().await, Ok(Vec::new()));
    (daemon, client)
}

/// Starts a stage on which instance 1 is a red lamp.
pub async fn start_red_lamp() -> (Daemon, Client) {
    start_playing("lamp", Config::new(red_library())).await
}
