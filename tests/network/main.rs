//! A real daemon, its dashboard and its clients, over QUIC and HTTP on loopback.

mod access;
mod dashboard;
mod hardship;
mod path;
mod replay;
mod sessions;
mod streams;
mod viewing;
mod views;
mod webtransport;
mod world;

use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use emberline_codec::Replica;
use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Client, Options};
use emberline_transport::Url;
use emberline_viewer::{Remote, Update};
use tokio::time::{Instant, sleep};

/// Only a broken build waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let mut library = Library::default();
    for (name, rate) in [("drip", 60), ("flood", 60_000)] {
        let emitter = format!(
            "emit = {{ rate = {rate}, max_live = 99999 }}\nbirth = {{ life = 0.5, speed = 1 }}\ndraw.texture = 'solid'"
        );
        library.insert(Effect::from_toml(name, &format!("version = 1\n[[emitter]]\n{emitter}")).unwrap());
    }
    let script = "version = 1\ndefault_script = 's'\nscripts.s = [{ at = 0, create.effect = '<b>lost' }, { at = 0, sound.name = 'bell' }]";
    library.insert(Effect::from_toml("bell", script).unwrap());
    Arc::new(library)
});

fn config() -> Config {
    Config::new(LIBRARY.clone())
}

fn daemon() -> Daemon {
    let daemon = Daemon::start(config()).unwrap();
    assert_eq!(daemon.url().host, Ipv4Addr::LOCALHOST.to_string());
    daemon
}

async fn game(url: &Url) -> Client {
    Client::connect(&url.to_string(), Options::named("test")).await.unwrap()
}

/// Asks again and again until there is an answer.
async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(2)).await;
    }
}

/// View 0 through a camera, or with none of everything.
fn view_of(camera: Option<emberline_proto::v1::Camera>) -> emberline_proto::v1::SetView {
    emberline_proto::v1::SetView { camera, everything: camera.is_none(), ..Default::default() }
}

/// A viewer that applies each frame as it comes.
struct Watcher {
    remote: Remote,
    replica: Replica,
    streams: usize,
    textures: Vec<(emberline_proto::AssetHash, bool)>,
}

impl Watcher {
    async fn new(url: &Url, camera: Option<emberline_proto::v1::Camera>) -> Self {
        Self {
            remote: Remote::connect(url, view_of(camera)).await.unwrap(),
            replica: Replica::default(),
            streams: 0,
            textures: Vec::new(),
        }
    }

    /// Takes updates one by one until `done`.
    async fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        let step = async || {
            while !done(self) {
                match self.remote.poll().unwrap()? {
                    Update::Stream { .. } => (self.replica, self.streams) = (Replica::default(), self.streams + 1),
                    Update::Frame { frame, .. } => self.replica.apply(*frame).unwrap(),
                    Update::Timeline(_) => {}
                    Update::Asset(hash, picture) => self.textures.push((hash, picture.is_ok())),
                }
            }
            Some(())
        };
        eventually(what, step).await;
    }

    fn owners(&self) -> Vec<u64> {
        self.replica.sources().map(|source| source.header().owner).collect()
    }

    /// Reads to the connection's end.
    async fn ending(&mut self) -> emberline_transport::Error {
        eventually("the end", async || self.remote.poll().err()).await
    }
}
