//! Opening a session, sending events, and each way in which a session is refused or ended.

use std::net::{Ipv4Addr, Ipv6Addr};

use emberline_daemon::{Config, Daemon, Limits};
use emberline_proto::framing;
use emberline_proto::v1::{self, client_message, goodbye::Reason, hello::Role};
use emberline_sdk::{Client, Event, Handle, Move, Options, RefusalReason, Spawn};
use emberline_transport::{CertificateHash, Error, Session, Url, connect};

use crate::fixture::{
    Watcher, config, connect_game, eventually, flush_refusals, hello, start_daemon, start_daemon_with_limits, view_of,
    wait_until,
};

#[tokio::test]
async fn localhost_reaches_a_daemon_on_either_loopback() {
    for listen in [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()] {
        let daemon = Daemon::start(Config { listen, ..config() }).unwrap();
        let url = Url { host: "localhost".into(), ..daemon.url() };

        let session = connect(&url, hello(Role::Viewer)).await.unwrap();

        assert_eq!(session.connection.remote_address().ip(), listen.ip());
    }
}

#[tokio::test]
async fn a_client_refuses_a_certificate_that_is_not_the_pinned_one_or_is_not_pinned_at_all() {
    let daemon = start_daemon();
    for pin in [Some(CertificateHash::of(b"another")), None] {
        let error = connect(&Url { pin, ..daemon.url() }, hello(Role::Viewer)).await.unwrap_err();
        assert!(matches!(error, Error::Certificate(_)), "{error}");
    }
}

#[tokio::test]
async fn a_peer_of_another_version_is_told_its_own_and_that_of_its_role() {
    let daemon = start_daemon();

    // Viewers speak version 2, and game servers version 1.
    for (role, version, daemon_version) in [(Role::Viewer, 1, 2), (Role::Viewer, 7, 2), (Role::GameServer, 7, 1)] {
        let error = connect(&daemon.url(), v1::Hello { version, ..hello(role) }).await.unwrap_err();
        let expected =
            format!("this client speaks protocol version {version}, and the daemon speaks version {daemon_version}");
        assert_eq!(error.to_string(), expected);
    }

    assert_eq!(daemon.monitor().status().connections_refused, 3);
}

#[tokio::test]
async fn a_game_server_of_version_1_is_welcomed_in_version_1_and_its_events_are_applied() {
    let daemon = start_daemon();
    let mut session = connect(&daemon.url(), v1::Hello { version: 1, ..hello(Role::GameServer) }).await.unwrap();
    assert_eq!(session.welcome.version, 1);

    // Event 1 spawns "drip" with id 5. The bytes are written out, so that no change to the messages can follow them.
    let event_batch = b"\x12\x12\x10\x08\x01\x12\x0c\x0a\x0a\x08\x05\x12\x04drip\x1a\x00";
    session.sender.write(&mut event_batch.to_vec().into()).await.unwrap();

    let answer = Session::receive(&mut session.reader).await.unwrap();
    let v1::daemon_message::Kind::Acknowledgement(acknowledgement) = answer else { panic!("{answer:?}") };
    assert_eq!(acknowledgement.sequence, 1);
    assert_eq!(acknowledgement.refusals, []);
}

#[tokio::test]
async fn a_bad_event_alone_is_refused_with_its_reason_to_its_sender() {
    let daemon = start_daemon();
    let sender = connect_game(&daemon.url()).await;
    let bystander = connect_game(&daemon.url()).await;

    sender.send(Spawn::new("drip").id(1)).unwrap();
    sender.send(Move::new(1).position([f64::NAN, 0.0, 0.0])).unwrap();
    sender.send(Spawn::new("nothing")).unwrap();
    sender.send(Event::stop(99)).unwrap();
    sender.send(Spawn::new("drip").id(2)).unwrap();

    let expected = [(2, RefusalReason::InvalidValue), (3, RefusalReason::UnknownEffect), (4, RefusalReason::UnknownId)];
    assert_eq!(flush_refusals(&sender).await, expected);
    bystander.send(Event::wind([0.0; 3])).unwrap();
    assert_eq!(bystander.flush().await, Ok(Vec::new()));
    let mut watcher = Watcher::connect(&daemon.url()).await;
    watcher.until("both good spawns", |watcher| watcher.owners() == [1, 2]).await;
}

#[tokio::test]
async fn bytes_that_are_no_valid_message_close_that_connection_alone() {
    let daemon = start_daemon();
    let healthy_game = connect_game(&daemon.url()).await;
    let mut watcher = Watcher::connect(&daemon.url()).await;

    let encode = |kind| framing::encode(&v1::ClientMessage { kind: Some(kind) }).to_vec();
    let event_batch_from =
        |first_sequence| encode(client_message::Kind::Events(v1::EventBatch { first_sequence, ..Default::default() }));
    let view_with_zeroed_camera = encode(client_message::Kind::SetView(view_of(Some(v1::Camera::default()))));
    // A message starts with its length as a varint, and this one is 2²⁸ − 1.
    let huge_length = vec![0xff, 0xff, 0xff, 0x7f];
    let cases = [
        (Role::GameServer, vec![3, 0xff, 0xff, 0xff], "no valid message"),
        (Role::GameServer, huge_length.clone(), "over the limit of 3146752"),
        (Role::Viewer, huge_length, "over the limit of 65536"),
        (Role::GameServer, event_batch_from(0), "start at 1"),
        (Role::GameServer, view_with_zeroed_camera.clone(), "only events"),
        (Role::Viewer, vec![0xff; 16], "no valid message"),
        (Role::Viewer, event_batch_from(1), "neither events"),
        (Role::Viewer, view_with_zeroed_camera, "camera"),
    ];
    for (role, bytes, cause) in &cases {
        let mut session = connect(&daemon.url(), hello(*role)).await.unwrap();
        session.sender.write(&mut bytes.clone().into()).await.unwrap();
        let error = Session::receive(&mut session.reader).await.unwrap_err();
        let Error::Goodbye { reason: Reason::ProtocolError, message } = &error else { panic!("{error}") };
        assert!(message.contains(cause), "{error}");
        session.close().await;
    }

    healthy_game.send(Spawn::new("drip").id(1)).unwrap();
    watcher.until("the healthy game's effect", |watcher| watcher.owners() == [1] && watcher.streams == 1).await;
    assert_eq!(daemon.monitor().status().protocol_errors, cases.len() as u64);
    // The healthy game and the watcher remain.
    wait_until("the closed connections to go", async || daemon.monitor().status().connections == 2).await;
}

#[tokio::test]
async fn a_daemon_at_a_limit_refuses_the_newcomer_and_says_so() {
    let daemon = start_daemon_with_limits(Limits { stages_max: 1, connections_max: 2, ..Limits::default() });
    let _game = connect_game(&daemon.url()).await;

    let second_stage = Url { stage: "second".into(), ..daemon.url() }.to_string();
    let error = Client::connect(&second_stage, Options::named("test")).await.unwrap_err();
    assert!(error.to_string().contains("limit of 1 stages"), "{error}");

    // The refused connection counts until it has closed.
    let connect_viewer = async || connect(&daemon.url(), hello(Role::Viewer)).await;
    let _viewer = eventually("a free place", async || connect_viewer().await.ok()).await;
    let error = connect_viewer().await.unwrap_err();
    assert!(error.to_string().contains("refused"), "{error}");
}

#[tokio::test]
async fn a_client_carries_on_across_a_restart_of_the_daemon_whose_url_stays_the_same() {
    let state = tempfile::tempdir().unwrap();
    let config = Config { state_dir: Some(state.path().into()), ..config() };
    let first_daemon = Daemon::start(config.clone()).unwrap();
    let url = first_daemon.url();
    let mut early_watcher = Watcher::connect(&url).await;
    let client = connect_game(&url).await;
    client.send(Spawn::new("drip").id(1)).unwrap();
    client.flush().await.unwrap();

    first_daemon.stop().await;
    assert!(matches!(early_watcher.ending().await, Error::Goodbye { reason: Reason::ShuttingDown, .. }));
    client.send(Spawn::new("drip").id(2)).unwrap();
    let same_port = Config { listen: url.address().parse().unwrap(), ..config };
    let second_daemon = eventually("the port", async || Daemon::start(same_port.clone()).ok()).await;

    assert_eq!(second_daemon.url(), url);
    assert_eq!(client.flush().await, Ok(Vec::new()));
    let mut late_watcher = Watcher::connect(&url).await;
    late_watcher.until("the restored spawn and the new one", |watcher| watcher.owners() == [1, 2]).await;
}

#[tokio::test]
async fn closing_a_stage_tells_its_viewers_and_game_servers() {
    let daemon = start_daemon();
    let client = connect_game(&daemon.url()).await;
    let mut watcher = Watcher::connect(&daemon.url()).await;
    watcher.until_first_frame().await;

    client.send(Event::close_stage()).unwrap();

    assert_eq!(client.flush().await, Ok(Vec::new()));
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::StageClosed, .. }));
    let error = eventually("the client to fail", async || client.send(Event::stop(1)).err()).await;
    assert!(matches!(error, emberline_sdk::Error::StageClosed(_)), "{error}");
    assert!(daemon.monitor().status().stages.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn closing_a_client_in_any_way_delivers_its_last_events_even_before_it_has_connected() {
    let daemon = start_daemon();
    let url = daemon.url().to_string();
    let drip = |id| Spawn::new("drip").id(id);

    let closed = Client::start(&url, Options::named("closed")).unwrap();
    closed.send(drip(1)).unwrap();
    closed.close().await;

    let dropped = Client::start(&url, Options::named("dropped")).unwrap();
    dropped.send(drip(2)).unwrap();
    drop(dropped);

    // The C and Python clients are handles.
    let handle = Handle::start(&url, Options::named("handle")).unwrap();
    let send_and_drop = move || handle.send(drip(3)).unwrap();
    tokio::task::spawn_blocking(send_and_drop).await.unwrap();

    let mut watcher = Watcher::connect(&daemon.url()).await;
    watcher.until("all three effects", |watcher| watcher.owners().len() == 3).await;
}
