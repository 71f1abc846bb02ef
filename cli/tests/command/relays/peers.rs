//! The NATS server, the game servers and the viewers that the relay tests put around their daemons.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use emberline_codec::Replica;
use emberline_proto::v1::client_message::Kind;
use emberline_proto::{STREAM_VERSION, limits, v1};
use emberline_sdk::{Handle, Options, Spawn};
use emberline_transport::{MessageReader, Session, Url};
use emberline_viewer::{Link, LinkEvent, LinkOptions, Update};
use tokio::task::JoinHandle;

use crate::harness::{Background, Daemon, FREE_PORT, Folder};

/// Only a broken build waits this long.
const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// Viewers count as agreeing once they have had this many equal frames.
const EQUAL_FRAMES_MIN: usize = 20;

/// Waits until `holds` returns true, without blocking the tasks of the test's viewers.
pub(super) async fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < WAIT_LIMIT, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// A real `nats-server` on loopback.
pub(super) struct Nats {
    pub(super) server: Background,
    pub(super) port: String,
}

impl Nats {
    /// Starts a server on a free port, which it calls −1.
    pub(super) fn start(flags: &[&str]) -> Self {
        Self::start_on("-1", flags)
    }

    pub(super) fn start_on(port: &str, flags: &[&str]) -> Self {
        let unpacked = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/tools/bin/nats-server");
        let mut command = Command::new(if unpacked.exists() { &unpacked } else { Path::new("nats-server") });
        command.args(["--addr", "127.0.0.1", "--port", port]).args(flags).stderr(Stdio::piped());
        let mut server = Background::start(&mut command);

        let mut log = server.log_lines().map_while(Result::ok);
        let port = log.find_map(|line| {
            let (_, port) = line.split_once("client connections on 127.0.0.1:")?;
            Some(port.to_owned())
        });
        // The rest of the log is read, so that it never fills its pipe.
        std::thread::spawn(move || log.count());
        Self { server, port: port.unwrap() }
    }

    /// Starts a daemon with this role in the relay, and otherwise the default settings.
    pub(super) fn plain_daemon(&self, role: &str) -> Daemon {
        self.daemon(role, Folder::empty(), &[])
    }

    pub(super) fn daemon(&self, role: &str, folder: Folder, flags: &[&str]) -> Daemon {
        self.daemon_at(FREE_PORT, role, folder, flags)
    }

    /// Kills a daemon, and starts another on its port and with its certificate.
    pub(super) fn restart(&self, mut daemon: Daemon, role: &str) -> Daemon {
        daemon.process.stop_with("KILL");
        let listen = format!("127.0.0.1:{}", daemon.stage_url("").port);
        self.daemon_at(&listen, role, daemon.folder, &[])
    }

    fn daemon_at(&self, listen: &str, role: &str, folder: Folder, flags: &[&str]) -> Daemon {
        let server_url = format!("nats://127.0.0.1:{}", self.port);
        Daemon::start_at(listen, folder, &[&["--relay", role, "--nats", &server_url], flags].concat()).without_log()
    }
}

/// A game server that has spawned these effects.
pub(super) fn game_playing(url: &Url, effects: &[&str]) -> Handle {
    let game = Handle::start(&url.to_string(), Options::named("test")).unwrap();
    for (effect, id) in effects.iter().zip(1..) {
        game.send(Spawn::new(effect).id(id)).unwrap();
    }
    game.flush(WAIT_LIMIT).unwrap();
    game
}

fn view_of_everything() -> Kind {
    Kind::SetView(v1::SetView { everything: true, ..Default::default() })
}

/// A viewer that reconnects, and keeps the whole state of every frame that it gets.
pub(super) struct DecodingViewer {
    link: Link,
    pub(super) replica: Replica,
    /// The keyframe of each source by tick, since this was last cleared.
    states: HashMap<u64, Vec<v1::Keyframe>>,
    /// For each answer to a request for an asset, whether it held the asset.
    asset_answers: Vec<bool>,
}

impl DecodingViewer {
    pub(super) async fn connect(url: &Url) -> Self {
        let link = Link::connect(url, LinkOptions::default()).await.unwrap();
        Self { link, replica: Replica::default(), states: HashMap::new(), asset_answers: Vec::new() }
    }

    pub(super) async fn wait_for_particles(&mut self) {
        until("particles", || {
            self.poll();
            self.replica.particles() > 0
        })
        .await;
    }

    /// Asks for the texture of its first source, and waits until it has it.
    pub(super) async fn fetch_a_texture(&mut self) {
        let texture = self.replica.sources().next().unwrap().look().texture();
        self.link.send([Kind::AssetRequest(v1::AssetRequest { hash: texture.to_bytes() })]);
        until("the texture", || {
            self.poll();
            self.asset_answers == [true]
        })
        .await;
    }

    fn poll(&mut self) {
        while let Some(event) = self.link.poll().unwrap() {
            match event {
                LinkEvent::Connected(_) => {
                    self.states.clear();
                    self.link.send([view_of_everything()]);
                }
                LinkEvent::Update(Update::Stream { .. }) => self.replica = Replica::default(),
                LinkEvent::Update(Update::Frame { frame, .. }) => {
                    self.replica.apply(*frame).unwrap();
                    self.replica.play_to(0.0);
                    let whole = self.replica.keyframe();
                    self.states.insert(whole.tick, whole.entered);
                }
                LinkEvent::Update(Update::Asset(_, content)) => self.asset_answers.push(content.is_ok()),
                LinkEvent::Disconnected(_) => self.states.clear(),
                LinkEvent::Update(Update::Timeline(_)) => {}
            }
        }
    }

    /// Takes the states of the ticks that `reference` has too, and counts those that are whole and equal.
    ///
    /// A state may still lack some sources, but a source that both hold must be the same.
    fn take_equal_frames(&mut self, reference: &Self) -> usize {
        let mut equal_frames = 0;
        for (tick, state) in self.states.extract_if(|tick, _| reference.states.contains_key(tick)) {
            let expected = &reference.states[&tick];
            for source in &state {
                assert!(expected.iter().all(|other| other.id != source.id || other == source), "tick {tick}");
            }
            if state == *expected && state.len() > 3 {
                equal_frames += 1;
            }
        }
        equal_frames
    }
}

/// Waits until each viewer has had twenty more frames that equal the first viewer's.
pub(super) async fn wait_for_agreement(what: &str, viewers: &mut [DecodingViewer]) {
    for viewer in &mut *viewers {
        viewer.poll();
        viewer.states.clear();
    }
    let start = Instant::now();
    let (reference, others) = viewers.split_first_mut().unwrap();
    let mut equal_frames = vec![0; others.len()];
    until(what, || {
        reference.poll();
        for (viewer, count) in others.iter_mut().zip(&mut equal_frames) {
            viewer.poll();
            *count += viewer.take_equal_frames(reference);
        }
        equal_frames.iter().all(|&count| count >= EQUAL_FRAMES_MIN)
    })
    .await;
    println!("{what}: {:.2} s", start.elapsed().as_secs_f64());
}

/// Joins, waits for a frame, and leaves a task that reads the rest without decoding them.
pub(super) async fn spectate(url: &Url) -> JoinHandle<()> {
    let hello = v1::Hello { version: STREAM_VERSION, role: v1::hello::Role::Viewer.into(), ..Default::default() };
    let mut session = emberline_transport::connect(url, hello).await.unwrap();
    Session::send(&mut session.sender, view_of_everything()).await.unwrap();
    let first_frame = async {
        let mut reader = MessageReader::new(session.connection.accept_uni().await.unwrap());
        reader.next::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX).await.unwrap();
        assert!(reader.next::<v1::Frame>(limits::FRAME_BYTES_MAX).await.unwrap().is_some());
        reader
    };
    let mut reader = tokio::time::timeout(WAIT_LIMIT, first_frame).await.expect("a viewer got no frame");
    tokio::spawn(async move {
        while let Ok(Some(_)) = reader.next::<v1::Frame>(limits::FRAME_BYTES_MAX).await {}
        session.close().await;
    })
}
