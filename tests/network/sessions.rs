//! Opening a session, sending events, and being shown the door.

use std::net::{Ipv4Addr, Ipv6Addr};

use emberline_daemon::{Config, Daemon, Limits};
use emberline_proto::framing;
use emberline_proto::v1::{self, client_message, goodbye::Reason, hello::Role};
use emberline_sdk::{Client, Event, Move, Options, RefusalReason, Spawn};
use emberline_transport::{CertificateHash, Error, Session, Url, connect};

use crate::{Watcher, config, daemon, eventually, game};

fn hello(role: Role) -> v1::Hello {
    v1::Hello { version: role.version(), role: role.into(), name: "raw".into(), ..v1::Hello::default() }
}

#[tokio::test]
async fn localhost_reaches_a_daemon_on_either_loopback() {
    for listen in [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()] {
        let daemon = Daemon::start(Config { listen, ..config() }).unwrap();
        let session = connect(&Url { host: "localhost".into(), ..daemon.url() }, hello(Role::Viewer)).await.unwrap();
        assert_eq!(session.connection.remote_address().ip(), listen.ip());
    }
}

#[tokio::test]
async fn a_client_refuses_a_certificate_that_is_not_the_pinned_one_or_is_not_pinned_at_all() {
    let daemon = daemon();
    for pin in [Some(CertificateHash::of(b"another")), None] {
        let error = connect(&Url { pin, ..daemon.url() }, hello(Role::Viewer)).await.unwrap_err();
        assert!(matches!(error, Error::Certificate(_)), "{error}");
    }
}

#[tokio::test]
async fn a_peer_of_another_version_is_told_its_own_and_that_of_its_role() {
    let daemon = daemon();
    for (role, version, spoken) in [(Role::Viewer, 1, 2), (Role::Viewer, 7, 2), (Role::GameServer, 7, 1)] {
        let error = connect(&daemon.url(), v1::Hello { version, ..hello(role) }).await.unwrap_err();
        let told = format!("this client speaks protocol version {version}, and the daemon speaks version {spoken}");
        assert_eq!(error.to_string(), told);
    }
    assert_eq!(daemon.monitor().status().connections_refused, 3);
}

#[tokio::test]
async fn a_game_server_of_version_1_is_welcomed_in_version_1_and_its_events_are_applied() {
    let daemon = daemon();
    let mut session = connect(&daemon.url(), v1::Hello { version: 1, ..hello(Role::GameServer) }).await.unwrap();
    assert_eq!(session.welcome.version, 1);
    // Event 1 spawns "drip" with id 5. The bytes are written out, so that no change to the messages can follow them.
    session.sender.write_all(b"\x12\x12\x10\x08\x01\x12\x0c\x0a\x0a\x08\x05\x12\x04drip\x1a\x00").await.unwrap();
    let answer = Session::receive(&mut session.reader).await.unwrap();
    let v1::daemon_message::Kind::Acknowledgement(acknowledgement) = answer else { panic!("{answer:?}") };
    assert_eq!((acknowledgement.sequence, acknowledgement.refusals), (1, Vec::new()));
}

#[tokio::test]
async fn a_bad_event_alone_is_refused_with_its_reason_to_its_sender() {
    let daemon = daemon();
    let (sender, bystander) = (game(&daemon.url()).await, game(&daemon.url()).await);
    let events: [Event; 5] = [
        Spawn::new("drip").id(1).into(),
        Move::new(1).position([f64::NAN, 0.0, 0.0]).into(),
        Spawn::new("nothing").into(),
        Event::stop(99),
        Spawn::new("drip").id(2).into(),
    ];
    events.into_iter().for_each(|event| _ = sender.send(event).unwrap());
    let refusals: Vec<_> =
        sender.flush().await.unwrap().iter().map(|refusal| (refusal.sequence, refusal.reason)).collect();
    assert_eq!(
        refusals,
        [(2, RefusalReason::InvalidValue), (3, RefusalReason::UnknownEffect), (4, RefusalReason::UnknownId)]
    );

    bystander.send(Event::wind([0.0; 3])).unwrap();
    assert_eq!(bystander.flush().await, Ok(Vec::new()));
    Watcher::new(&daemon.url(), None).await.until("both good spawns", |watcher| watcher.owners() == [1, 2]).await;
}

#[tokio::test]
async fn bytes_that_are_no_valid_message_close_that_connection_alone() {
    let daemon = daemon();
    let (healthy, mut watcher) = (game(&daemon.url()).await, Watcher::new(&daemon.url(), None).await);
    let message = |kind| framing::encode(&v1::ClientMessage { kind: Some(kind) }).to_vec();
    let batch =
        |first_sequence| message(client_message::Kind::Events(v1::EventBatch { first_sequence, ..Default::default() }));
    let blind = crate::view_of(Some(v1::Camera::default()));
    let table = [
        (Role::GameServer, vec![3, 0xff, 0xff, 0xff], "no valid message"),
        (Role::GameServer, vec![0xff, 0xff, 0xff, 0x7f], "over the limit of 3146752"),
        (Role::Viewer, vec![0xff, 0xff, 0xff, 0x7f], "over the limit of 65536"),
        (Role::GameServer, batch(0), "start at 1"),
        (Role::GameServer, message(client_message::Kind::SetView(blind)), "only events"),
        (Role::Viewer, vec![0xff; 16], "no valid message"),
        (Role::Viewer, batch(1), "neither events"),
        (Role::Viewer, message(client_message::Kind::SetView(blind)), "camera"),
    ];
    for (role, bytes, cause) in &table {
        let mut session = connect(&daemon.url(), hello(*role)).await.unwrap();
        session.sender.write_all(bytes).await.unwrap();
        let error = Session::receive(&mut session.reader).await.unwrap_err();
        assert!(
            matches!(&error, Error::Goodbye { reason: Reason::ProtocolError, message } if message.contains(cause)),
            "{error}"
        );
        session.close().await;
    }
    healthy.send(Spawn::new("drip").id(1)).unwrap();
    watcher.until("the healthy game's effect", |watcher| watcher.owners() == [1] && watcher.streams == 1).await;
    assert_eq!(daemon.monitor().status().protocol_errors, table.len() as u64);
    eventually("the closed connections to go", async || (daemon.monitor().status().connections == 2).then_some(()))
        .await;
}

#[tokio::test]
async fn a_daemon_at_a_limit_refuses_the_newcomer_and_says_so() {
    let daemon =
        Daemon::start(Config { limits: Limits { stages_max: 1, connections_max: 2, ..Limits::default() }, ..config() })
            .unwrap();
    let _first = game(&daemon.url()).await;
    let second = Url { stage: "second".into(), ..daemon.url() }.to_string();
    let error = Client::connect(&second, Options::named("test")).await.unwrap_err().to_string();
    assert!(error.contains("limit of 1 stages"), "{error}");

    let _viewer = eventually("a free place", async || connect(&daemon.url(), hello(Role::Viewer)).await.ok()).await;
    assert!(connect(&daemon.url(), hello(Role::Viewer)).await.unwrap_err().to_string().contains("refused"));
}

#[tokio::test]
async fn a_client_carries_on_across_a_restart_of_the_daemon_whose_url_stays_the_same() {
    let state = tempfile::tempdir().unwrap();
    let config = Config { state_dir: Some(state.path().into()), ..config() };
    let first = Daemon::start(config.clone()).unwrap();
    let (url, mut watcher) = (first.url(), Watcher::new(&first.url(), None).await);
    let client = game(&url).await;
    client.send(Spawn::new("drip").id(1)).unwrap();
    client.flush().await.unwrap();
    first.stop().await;
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::ShuttingDown, .. }));

    client.send(Spawn::new("drip").id(2)).unwrap();
    let again = Config { listen: url.address().parse().unwrap(), ..config };
    let second = eventually("the port", async || Daemon::start(again.clone()).ok()).await;
    assert_eq!((second.url(), client.flush().await), (url.clone(), Ok(Vec::new())));
    Watcher::new(&url, None)
        .await
        .until("the restored spawn and the new one", |watcher| watcher.owners() == [1, 2])
        .await;
}

#[tokio::test]
async fn closing_a_stage_tells_its_viewers_and_game_servers() {
    let daemon = daemon();
    let (client, mut watcher) = (game(&daemon.url()).await, Watcher::new(&daemon.url(), None).await);
    watcher.until("a frame", |watcher| watcher.replica.tick().is_some()).await;
    client.send(Event::close_stage()).unwrap();
    assert_eq!(client.flush().await, Ok(Vec::new()));
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::StageClosed, .. }));
    let error = eventually("the client to fail", async || client.send(Event::stop(1)).err()).await;
    assert!(matches!(error, emberline_sdk::Error::StageClosed(_)), "{error}");
    assert!(daemon.monitor().status().stages.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn closing_a_client_in_any_way_delivers_its_last_events_even_before_it_has_connected() {
    let daemon = daemon();
    let url = daemon.url().to_string();
    let spawn = |id| Spawn::new("drip").id(id);

    let closed = Client::start(&url, Options::named("closed")).unwrap();
    closed.send(spawn(1)).unwrap();
    closed.close().await;
    Client::start(&url, Options::named("dropped")).unwrap().send(spawn(2)).unwrap();
    // The C and Python clients are handles.
    let handle = emberline_sdk::Handle::start(&url, Options::named("handle")).unwrap();
    tokio::task::spawn_blocking(move || handle.send(spawn(3)).unwrap()).await.unwrap();

    Watcher::new(&daemon.url(), None).await.until("all three effects", |watcher| watcher.owners().len() == 3).await;
}
