//! What both examples watch: a daemon in this process, and a game server whose hero runs in a circle.

use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Client, Move, Options, Owner, Spawn};
use glam::DVec3;
use tokio::runtime::Runtime;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub const HERO: u64 = 1;
pub const CAMPFIRE: DVec3 = DVec3::new(-2.0, 0.0, -4.5);
/// Like most game servers, this one sends its moves far less often than anyone draws.
const MOVE_PERIOD: Duration = Duration::from_millis(100);

const AURA: &str = r##"
version = 1

[[emitter]]
space = "local"
position = [0, 0.1, 0]
emit.rate = 900
shape.circle.radius = 0.6
birth = { life = [0.4, 0.9], size = [0.04, 0.08] }
motion.gravity = -4
draw = { texture = "glow", blend = "add", unlit = true, color = "#20ff60", alpha = [0, 1, 0] }
"##;

/// Where the hero is at a time on the game's clock. It runs at 5 m/s.
pub fn hero_at(seconds: f64) -> DVec3 {
    let (sin, cos) = (seconds * 2.0).sin_cos();
    DVec3::new(1.0 + 2.5 * cos, 0.0, 2.5 * sin)
}

pub struct Game {
    pub url: String,
    started: Instant,
    _running: (Daemon, Runtime),
}

impl Game {
    pub fn start() -> Outcome<Self> {
        let (runtime, mut library) = (Runtime::new()?, Library::starter());
        library.insert(Effect::from_toml("aura", AURA)?);
        let daemon = runtime.block_on(async { Daemon::start(Config::new(Arc::new(library))) })?;
        let (url, started) = (daemon.url().to_string(), Instant::now());
        let client = runtime.block_on(Client::connect(&url, Options::named("example")))?;
        client.send(Spawn::new("campfire").position(CAMPFIRE.into()).scale(1.6))?;
        // A hosted owner is one whose pose a host may replace with its own.
        client.send(Owner::new(HERO).position(hero_at(0.0).into()).hosted(true))?;
        client.send(Spawn::new("aura").attach(HERO, ""))?;
        runtime.spawn(async move {
            let send = |now| {
                client.set_game_time(now).and_then(|()| client.send(Move::new(HERO).position(hero_at(now).into())))
            };
            while send(started.elapsed().as_secs_f64()).is_ok() {
                tokio::time::sleep(MOVE_PERIOD).await;
            }
        });
        Ok(Self { url, started, _running: (daemon, runtime) })
    }

    /// The time that a client of this game draws: a little in the past, so that it has a move on each side.
    pub fn drawn_time(&self) -> f64 {
        self.started.elapsed().as_secs_f64() - MOVE_PERIOD.as_secs_f64()
    }
}
