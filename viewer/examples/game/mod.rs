//! What both examples watch: a daemon in this process, and a game server whose hero runs in a circle.

use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Client, Move, Options, Owner, Spawn};
use glam::DVec3;
use tokio::runtime::Runtime;

/// The result of anything in an example that can fail.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The id of the owner that stands for the hero.
pub const HERO: u64 = 1;

/// The position of the campfire.
pub const CAMPFIRE: DVec3 = DVec3::new(-2.0, 0.0, -4.5);

/// The time between two of the hero's moves. Like most game servers, this one sends far less often than anyone draws.
const MOVE_PERIOD: Duration = Duration::from_millis(100);

/// A ring of green sparks. Its space is local, so all of them go wherever its owner is drawn.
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

/// Where the hero is at a time on the game's clock. At 2 radians a second on a radius of 2.5 m, it runs at 5 m/s.
pub fn hero_at(seconds: f64) -> DVec3 {
    let (sin, cos) = (seconds * 2.0).sin_cos();
    DVec3::new(1.0 + 2.5 * cos, 0.0, 2.5 * sin)
}

/// A running game, which stops when it is dropped.
pub struct Game {
    /// The URL of the game's stage.
    pub url: String,
    started: Instant,
    // Fields are dropped in order, so the daemon stops while its runtime is still there.
    _daemon: Daemon,
    _runtime: Runtime,
}

impl Game {
    /// Starts the daemon, lights the campfire, and sets the hero running.
    pub fn start() -> Outcome<Self> {
        let runtime = Runtime::new()?;
        let mut library = Library::starter();
        library.insert(Effect::from_toml("aura", AURA)?);
        let daemon = runtime.block_on(async { Daemon::start(Config::new(Arc::new(library))) })?;
        let url = daemon.url().to_string();
        let started = Instant::now();

        let client = runtime.block_on(Client::connect(&url, Options::named("example")))?;
        client.send(Spawn::new("campfire").position(CAMPFIRE.into()).scale(1.6))?;
        // A hosted owner is one whose pose a host may replace with its own.
        client.send(Owner::new(HERO).position(hero_at(0.0).into()).hosted(true))?;
        client.send(Spawn::new("aura").attach(HERO, ""))?;
        runtime.spawn(send_moves(client, started));

        Ok(Self { url, started, _daemon: daemon, _runtime: runtime })
    }

    /// The time that a client of this game draws: a little in the past, so that it has a move on each side.
    pub fn drawn_time(&self) -> f64 {
        self.started.elapsed().as_secs_f64() - MOVE_PERIOD.as_secs_f64()
    }
}

/// Tells the daemon the game's time and the hero's position, until the client fails.
async fn send_moves(client: Client, started: Instant) -> Outcome<()> {
    loop {
        let now = started.elapsed().as_secs_f64();
        client.set_game_time(now)?;
        client.send(Move::new(HERO).position(hero_at(now).into()))?;
        tokio::time::sleep(MOVE_PERIOD).await;
    }
}
