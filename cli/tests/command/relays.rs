//! Origins and edges in processes of their own, around a real `nats-server`.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use emberline_codec::Replica;
use emberline_proto::v1::{self, client_message::Kind};
use emberline_proto::{STREAM_VERSION, limits};
use emberline_sdk::{Handle, Options, Spawn};
use emberline_transport::{MessageReader, Session, Url};
use emberline_viewer::{Link, LinkEvent, LinkOptions, Update};

use super::*;

/// Only a broken build waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Ticks a second at which a debug build serves 200 viewers on two cores.
const SLOW_RATE: u32 = 10;

struct Nats {
    server: Running,
    port: String,
}

impl Nats {
    /// Port -1 is a free one.
    fn start(port: &str, more: &[&str]) -> Self {
        let unpacked = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/tools/bin/nats-server");
        let mut command = Command::new(if unpacked.exists() { &unpacked } else { Path::new("nats-server") });
        let server = command.args(["--addr", "127.0.0.1", "--port", port]).args(more).stderr(Stdio::piped()).spawn();
        let mut server = Running(server.expect("nats-server is not installed"));
        let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let port =
            log.find_map(|line| Some(line.split_once("client connections on 127.0.0.1:")?.1.to_owned())).unwrap();
        std::thread::spawn(move || log.count());
        Self { server, port }
    }

    fn daemon_at(&self, listen: &str, folder: TempDir, role: &str, more: &[&str]) -> Served {
        let nats = format!("nats://127.0.0.1:{}", self.port);
        serve_at(listen, folder, &[&["--relay", role, "--nats", &nats], more].concat()).without_log()
    }

    fn daemon(&self, role: &str) -> Served {
        self.daemon_at("127.0.0.1:0", folder_with(&[]), role, &[])
    }

    /// Kills a daemon, and starts another in its place.
    fn restart(&self, mut served: Served, role: &str) -> Served {
        served.daemon.signal("KILL");
        self.daemon_at(&format!("127.0.0.1:{}", served.stage("").port), served.folder, role, &[])
    }
}

fn play(url: &Url, effects: &[&str]) -> Handle {
    let game = Handle::start(&url.to_string(), Options::named("test")).unwrap();
    effects.iter().zip(1..).for_each(|(effect, id)| _ = game.send(Spawn::new(effect).id(id)).unwrap());
    game.flush(PATIENCE).map(|()| game).unwrap()
}

/// A viewer that reconnects, and keeps the whole state of every frame that it gets.
struct Witness {
    link: Link,
    replica: Replica,
    /// By tick, since it was last cleared.
    states: HashMap<u64, Vec<v1::Keyframe>>,
    assets: Vec<bool>,
}

impl Witness {
    async fn new(url: &Url) -> Self {
        let (link, (replica, states, assets)) =
            (Link::connect(url, LinkOptions::default()).await.unwrap(), Default::default());
        Self { link, replica, states, assets }
    }

    fn poll(&mut self) {
        while let Some(event) = self.link.poll().unwrap() {
            match event {
                LinkEvent::Connected(_) => {
                    self.states.clear();
                    self.link.send([Kind::SetView(v1::SetView { everything: true, ..Default::default() })]);
                }
                LinkEvent::Update(Update::Stream { .. }) => self.replica = Replica::default(),
                LinkEvent::Update(Update::Frame { frame, .. }) => {
                    self.replica.apply(*frame).unwrap();
                    let whole = self.replica.keyframe();
                    self.states.insert(whole.tick, whole.entered);
                }
                LinkEvent::Update(Update::Asset(_, content)) => self.assets.push(content.is_ok()),
                LinkEvent::Disconnected(_) => self.states.clear(),
                LinkEvent::Update(Update::Timeline(_)) => {}
            }
        }
    }
}

/// Joins, waits for a frame, and leaves a task that reads the rest without decoding them.
async fn spectate(url: &Url) -> tokio::task::JoinHandle<()> {
    let hello = v1::Hello { version: STREAM_VERSION, role: v1::hello::Role::Viewer.into(), ..Default::default() };
    let mut session = emberline_transport::connect(url, hello).await.unwrap();
    let view = Kind::SetView(v1::SetView { everything: true, ..Default::default() });
    Session::send(&mut session.sender, view).await.unwrap();
    let first_frame = async {
        let mut reader = MessageReader::new(session.connection.accept_uni().await.unwrap());
        reader.next::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX).await.unwrap();
        assert!(reader.next::<v1::Frame>(limits::FRAME_BYTES_MAX).await.unwrap().is_some());
        reader
    };
    let mut reader = tokio::time::timeout(PATIENCE, first_frame).await.expect("a viewer got no frame");
    tokio::spawn(async move {
        while let Ok(Some(_)) = reader.next::<v1::Frame>(limits::FRAME_BYTES_MAX).await {}
        session.close().await;
    })
}

async fn until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Waits until each has had 20 more frames equal to the first one's. A source that differs in any frame is a failure.
async fn agree(what: &str, witnesses: &mut [Witness]) {
    for witness in &mut *witnesses {
        witness.poll();
        witness.states.clear();
    }
    let (start, mut agreed) = (Instant::now(), vec![0; witnesses.len() - 1]);
    let (origin, others) = witnesses.split_first_mut().unwrap();
    until(what, || {
        origin.poll();
        for (other, agreed) in others.iter_mut().zip(&mut agreed) {
            other.poll();
            for (tick, state) in other.states.extract_if(|tick, _| origin.states.contains_key(tick)) {
                let expected = &origin.states[&tick];
                assert!(
                    state.iter().all(|source| expected.iter().all(|other| other.id != source.id || other == source)),
                    "tick {tick}"
                );
                *agreed += usize::from(state == *expected && state.len() > 3);
            }
        }
        agreed.iter().all(|&frames| frames >= 20)
    })
    .await;
    println!("{what}: {:.2} s", start.elapsed().as_secs_f64());
}

#[tokio::test(flavor = "multi_thread")]
async fn viewers_on_two_edges_hold_the_origins_state_through_restarts_of_nats_an_edge_and_the_origin() {
    let mut nats = Nats::start("-1", &[]);
    let (origin, [first, second]) = (nats.daemon("origin"), ["edge"; 2].map(|role| nats.daemon(role)));
    let _game = play(&origin.stage("a match.*>"), &["campfire", "fountain", "portal"]);
    let mut witnesses = Vec::new();
    for daemon in [&origin, &first, &second] {
        witnesses.push(Witness::new(&daemon.stage("a match.*>")).await);
    }
    agree("the start", &mut witnesses).await;

    nats.server.signal("KILL");
    until("the loss to show", || first.metric("relay_flowing{stage=\"a match.*>\"}") == 0.0).await;
    let nats = Nats::start(&nats.port, &[]);
    agree("NATS to be back", &mut witnesses).await;
    assert!(first.metric("relay_gaps_total{stage=\"a match.*>\"}") > 0.0);

    let _first = nats.restart(first, "edge");
    agree("the edge to be back", &mut witnesses).await;

    let _origin = nats.restart(origin, "origin");
    agree("the origin to be back", &mut witnesses).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edge_finds_each_origins_stage_and_its_assets_and_takes_the_same_tokens() {
    let (nats, own) = (Nats::start("-1", &[]), "version = 1\n[[emitter]]\nemit.rate = 30\ndraw.texture = 'own.png'");
    let folder = folder_with(&[("fx/own.toml", own)]);
    // Noise, so that it takes several chunks.
    let noise = |x: u32, y: u32| image::Rgba((x * 256 + y).wrapping_mul(2_654_435_761).wrapping_pow(3).to_le_bytes());
    image::RgbaImage::from_fn(256, 256, noise).save(folder.path().join("fx/own.png")).unwrap();
    let origins = [nats.daemon_at("127.0.0.1:0", folder, "origin", &["--effects", "fx"]), nats.daemon("origin")];
    let _games = [play(&origins[0].stage("red"), &["own"]), play(&origins[1].stage("blue"), &["torch"])];

    let edge = nats.daemon_at("127.0.0.1:0", folder_with(&[]), "edge", &["--tokens", "required"]);
    let url = |stage: &str, role: &str, covering: &str| {
        let token =
            run(edge.folder.path(), &["token", "--state-dir", "state", "--role", role, "--stage", covering]).out;
        format!("{}&token={}", edge.stage(stage), token.trim())
    };
    assert!(Link::connect(&url("red", "view", "blue").parse().unwrap(), LinkOptions::default()).await.is_err());
    Ran::of(emberline(edge.folder.path(), &["send", &url("red", "emit", "red"), "-"]).spawn().unwrap(), "")
        .assert_fails(1, &["edge"]);
    for (stage, effect) in [("red", "own"), ("blue", "torch")] {
        let mut witness = Witness::new(&url(stage, "view", stage).parse().unwrap()).await;
        until("particles", || (witness.poll(), witness.replica.particles() > 0).1).await;
        let look = witness.replica.sources().next().unwrap().look();
        assert!(look.name.starts_with(effect));
        witness.link.send([Kind::AssetRequest(v1::AssetRequest { hash: look.texture().to_bytes() })]);
        until("the texture", || (witness.poll(), witness.assets == [true]).1).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_origin_publishes_as_much_for_two_hundred_viewers_as_for_two_and_serves_none() {
    let nats = Nats::start("-1", &[]);
    let folder = folder_with(&[("slow.toml", &format!("version = 1\ntick_rate = {SLOW_RATE}"))]);
    let origin = nats.daemon_at("127.0.0.1:0", folder, "origin", &["--config", "slow.toml"]);
    let edges = ["edge"; 2].map(|role| nats.daemon(role));
    let label = "{stage=\"main\"}";
    let (_game, mut viewers, mut rates) = (play(&origin.stage("main"), &["torch"]), Vec::new(), Vec::new());
    let read = || ["ticks_total", "relay_bytes_total"].map(|name| origin.metric(&format!("{name}{label}")));
    until("the torch to be fully lit", || read()[0] > f64::from(2 * SLOW_RATE)).await;
    for count in [2, 200] {
        while viewers.len() < count {
            viewers.push(spectate(&edges[viewers.len() % 2].stage("main")).await);
        }
        let before = read();
        until("three seconds", || read()[0] > before[0] + f64::from(3 * SLOW_RATE)).await;
        assert_eq!(edges.iter().map(|edge| edge.metric(&format!("views{label}"))).sum::<f64>(), count as f64);
        let after = read();
        rates.push((after[1] - before[1]) / (after[0] - before[0]));
    }
    assert!(rates[0] > 0.0 && (0.8..1.25).contains(&(rates[1] / rates[0])), "{rates:?} bytes a tick");
    assert_eq!([origin.metric("connections"), origin.metric(&format!("frames_total{label}"))], [1.0, 0.0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn nats_is_reached_with_a_password_over_tls_and_a_wrong_one_is_logged() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key) = (made.cert.pem(), made.signing_key.serialize_pem());
    let own = folder_with(&[("nats.pem", &certificate), ("key.pem", &key)]);
    let [chain, key] = ["nats.pem", "key.pem"].map(|name| own.path().join(name).display().to_string());
    let nats = Nats::start("-1", &["--user", "fx", "--pass", "right", "--tls", "--tlscert", &chain, "--tlskey", &key]);
    let daemon = |password| {
        let relay = "role = 'origin'\nuser = 'fx'\npassword_file = 'password'\nauthority = 'nats.pem'";
        let settings = format!("version = 1\n[relay]\n{relay}\nservers = ['tls://127.0.0.1:{}']", nats.port);
        serve_in(
            folder_with(&[("a.toml", &settings), ("password", password), ("nats.pem", &certificate)]),
            &["--config", "a.toml"],
        )
    };
    let (right, mut wrong) = (daemon("right\r\n"), daemon("mistaken"));
    until("a connection", || right.metric("relay_connected") == 1.0).await;
    let log = BufReader::new(wrong.daemon.0.stderr.take().unwrap());
    let said = std::thread::spawn(move || log.lines().map_while(Result::ok).find(|line| line.contains("NATS")));
    until("a warning", || said.is_finished()).await;
    let said = said.join().unwrap().unwrap();
    assert!(said.to_lowercase().contains("authorization") && !said.contains("mistaken"), "{said}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edge_gets_assets_through_a_server_with_small_messages_and_is_ready_only_while_that_is_up() {
    let folder = folder_with(&[("nats.conf", "max_payload: 512")]);
    let mut nats = Nats::start("-1", &["--config", folder.path().join("nats.conf").to_str().unwrap()]);
    let origin = nats.daemon("origin");
    let edge = nats.daemon("edge");
    let _game = play(&origin.stage("main"), &["campfire"]);
    let mut witness = Witness::new(&edge.stage("main")).await;
    until("particles", || (witness.poll(), witness.replica.particles() > 0).1).await;
    let texture = witness.replica.sources().next().unwrap().look().texture();
    witness.link.send([Kind::AssetRequest(v1::AssetRequest { hash: texture.to_bytes() })]);
    until("the texture", || (witness.poll(), witness.assets == [true]).1).await;
    assert!(origin.get("/metrics", "").contains("emberline_relay_errors_total 0"));
    assert!(edge.get("/readyz", "").ends_with("\nready\n"));

    nats.server.signal("KILL");
    until("the edge to be unready", || edge.get("/readyz", "").ends_with("cannot reach NATS\n")).await;
    assert!(origin.get("/readyz", "").ends_with("\nready\n"));
}
