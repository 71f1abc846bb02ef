//! Origins and edges in processes of their own, around a real `nats-server`.

mod peers;

use emberline_viewer::{Link, LinkOptions};

use self::peers::{DecodingViewer, Nats, game_playing, spectate, until, wait_for_agreement};
use crate::harness::{Daemon, Folder};

/// A rate, in ticks a second, at which a debug build serves 200 viewers on two cores.
const SLOW_TICK_RATE: f64 = 10.0;

/// The value of a metric of one stage.
fn stage_metric(daemon: &Daemon, name: &str, stage: &str) -> f64 {
    daemon.metric(&format!("{name}{{stage=\"{stage}\"}}"))
}

#[tokio::test(flavor = "multi_thread")]
async fn viewers_on_two_edges_hold_the_origins_state_through_restarts_of_nats_an_edge_and_the_origin() {
    // The name has each of the characters that mean something in a NATS subject.
    const STAGE: &str = "a match.*>";
    let mut nats = Nats::start(&[]);
    let origin = nats.plain_daemon("origin");
    let first_edge = nats.plain_daemon("edge");
    let second_edge = nats.plain_daemon("edge");
    let _game = game_playing(&origin.stage_url(STAGE), &["campfire", "fountain", "portal"]);
    let mut viewers = Vec::new();
    for daemon in [&origin, &first_edge, &second_edge] {
        viewers.push(DecodingViewer::connect(&daemon.stage_url(STAGE)).await);
    }
    wait_for_agreement("the start", &mut viewers).await;

    nats.server.stop_with("KILL");
    until("the loss to show", || stage_metric(&first_edge, "relay_flowing", STAGE) == 0.0).await;
    let nats = Nats::start_on(&nats.port, &[]);
    wait_for_agreement("NATS to be back", &mut viewers).await;
    assert!(stage_metric(&first_edge, "relay_gaps_total", STAGE) > 0.0);

    let _first_edge = nats.restart(first_edge, "edge");
    wait_for_agreement("the edge to be back", &mut viewers).await;

    let _origin = nats.restart(origin, "origin");
    wait_for_agreement("the origin to be back", &mut viewers).await;
}

/// A folder whose effect `own` has a texture of noise, which is too large for one chunk.
fn folder_with_large_texture() -> Folder {
    let folder = Folder::with(&[("fx/own.toml", "version = 1\n[[emitter]]\nemit.rate = 30\ndraw.texture = 'own.png'")]);
    let noise = |x: u32, y: u32| image::Rgba((x * 256 + y).wrapping_mul(2_654_435_761).wrapping_pow(3).to_le_bytes());
    image::RgbaImage::from_fn(256, 256, noise).save(folder.join("fx/own.png")).unwrap();
    folder
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edge_finds_each_origins_stage_and_its_assets_and_takes_the_same_tokens() {
    let nats = Nats::start(&[]);
    let red_origin = nats.daemon("origin", folder_with_large_texture(), &["--effects", "fx"]);
    let blue_origin = nats.plain_daemon("origin");
    let _red_game = game_playing(&red_origin.stage_url("red"), &["own"]);
    let _blue_game = game_playing(&blue_origin.stage_url("blue"), &["torch"]);

    let edge = nats.daemon("edge", Folder::empty(), &["--tokens", "required"]);
    let url_with_token =
        |stage: &str, token_flags: &str| format!("{}&token={}", edge.stage_url(stage), edge.mint_token(token_flags));
    let for_other_stage = url_with_token("red", "--role view --stage blue");
    assert!(Link::connect(&for_other_stage.parse().unwrap(), LinkOptions::default()).await.is_err());
    let for_game_server = url_with_token("red", "--role emit --stage red");
    edge.folder.run(&["send", &for_game_server, "-"]).assert_fails(1, &["edge"]);

    for (stage, effect) in [("red", "own"), ("blue", "torch")] {
        let url = url_with_token(stage, &format!("--role view --stage {stage}"));
        let mut viewer = DecodingViewer::connect(&url.parse().unwrap()).await;
        viewer.wait_for_particles().await;
        assert!(viewer.replica.sources().next().unwrap().look().name.starts_with(effect));
        viewer.fetch_a_texture().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_origin_publishes_as_much_for_two_hundred_viewers_as_for_two_and_serves_none() {
    let nats = Nats::start(&[]);
    // A live torch costs the same in every second, and a cached one does not.
    let folder = Folder::with(&[("slow.toml", &format!("version = 1\nvariants = 0\ntick_rate = {SLOW_TICK_RATE}"))]);
    let origin = nats.daemon("origin", folder, &["--config", "slow.toml"]);
    let edges = [nats.plain_daemon("edge"), nats.plain_daemon("edge")];
    let _game = game_playing(&origin.stage_url("main"), &["torch"]);
    let ticks = || stage_metric(&origin, "ticks_total", "main");
    let published_bytes = || stage_metric(&origin, "relay_bytes_total", "main");
    until("the torch to be fully lit", || ticks() > 2.0 * SLOW_TICK_RATE).await;

    let mut viewers = Vec::new();
    let mut bytes_per_tick_with = async |viewer_count: usize| {
        while viewers.len() < viewer_count {
            let edge = &edges[viewers.len() % edges.len()];
            viewers.push(spectate(&edge.stage_url("main")).await);
        }
        let ticks_before = ticks();
        let bytes_before = published_bytes();
        until("three seconds", || ticks() > ticks_before + 3.0 * SLOW_TICK_RATE).await;
        let views: f64 = edges.iter().map(|edge| stage_metric(edge, "views", "main")).sum();
        assert_eq!(views, viewer_count as f64);
        let elapsed_ticks = ticks() - ticks_before;
        (published_bytes() - bytes_before) / elapsed_ticks
    };
    let for_two = bytes_per_tick_with(2).await;
    let for_two_hundred = bytes_per_tick_with(200).await;
    assert!(for_two > 0.0);
    assert!((0.8..1.25).contains(&(for_two_hundred / for_two)), "{for_two} and {for_two_hundred} bytes a tick");

    // Its one connection is the game server's.
    assert_eq!(origin.metric("connections"), 1.0);
    assert_eq!(stage_metric(&origin, "frames_total", "main"), 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn nats_is_reached_with_a_password_over_tls_and_a_wrong_one_is_logged() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let certificate = identity.cert.pem();
    let nats_folder = Folder::with(&[("nats.pem", &certificate), ("key.pem", &identity.signing_key.serialize_pem())]);
    let certificate_file = nats_folder.join("nats.pem").display().to_string();
    let key_file = nats_folder.join("key.pem").display().to_string();
    let nats = Nats::start(&[
        "--user",
        "fx",
        "--pass",
        "right",
        "--tls",
        "--tlscert",
        &certificate_file,
        "--tlskey",
        &key_file,
    ]);
    let daemon_with_password = |password| {
        let relay = "role = 'origin'\nuser = 'fx'\npassword_file = 'password'\nauthority = 'nats.pem'";
        let settings = format!("version = 1\n[relay]\n{relay}\nservers = ['tls://127.0.0.1:{}']", nats.port);
        let folder = Folder::with(&[("a.toml", &settings), ("password", password), ("nats.pem", &certificate)]);
        Daemon::start(folder, &["--config", "a.toml"])
    };
    let right = daemon_with_password("right\r\n");
    let mut wrong = daemon_with_password("mistaken");
    until("a connection", || right.metric("relay_connected") == 1.0).await;

    let log = wrong.process.log_lines();
    let finder = std::thread::spawn(move || log.map_while(Result::ok).find(|line| line.contains("NATS")));
    until("a warning", || finder.is_finished()).await;
    let warning = finder.join().unwrap().unwrap();
    assert!(warning.to_lowercase().contains("authorization"), "{warning}");
    assert!(!warning.contains("mistaken"), "{warning}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edge_gets_assets_through_a_server_with_small_messages_and_is_ready_only_while_that_is_up() {
    let folder = Folder::with(&[("nats.conf", "max_payload: 512")]);
    let mut nats = Nats::start(&["--config", folder.join("nats.conf").to_str().unwrap()]);
    let origin = nats.plain_daemon("origin");
    let edge = nats.plain_daemon("edge");
    let _game = game_playing(&origin.stage_url("main"), &["campfire"]);
    let mut viewer = DecodingViewer::connect(&edge.stage_url("main")).await;
    viewer.wait_for_particles().await;
    viewer.fetch_a_texture().await;
    assert!(origin.get("/metrics").contains("emberline_relay_errors_total 0"));
    assert!(edge.get("/readyz").ends_with("\nready\n"));

    nats.server.stop_with("KILL");
    until("the edge to be unready", || edge.get("/readyz").ends_with("cannot reach NATS\n")).await;
    assert!(origin.get("/readyz").ends_with("\nready\n"));
}
