//! The fallback for networks that block UDP. Real namespaces and a real browser are in `tests/deploy`.

use std::net::{Ipv4Addr, SocketAddr};

use emberline_daemon::{Config, Daemon, Limits};
use emberline_dashboard::{Dashboard, Site};
use emberline_proto::v1::{self, goodbye::Reason, hello::Role};
use emberline_sdk::{Client, Options, Spawn};
use emberline_transport::{CertificateHash, Error, Transport, Url, connect};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::fixture::http::{self, start_dashboard};
use crate::fixture::tcp_link::TcpLink;
use crate::fixture::{
    DRIP_PARTICLES, Watcher, config, connect_game, eventually, first_stage_status, hello, page_socket, start_daemon,
    start_daemon_with_limits, wait_until,
};

fn by(transport: Transport, daemon: &Daemon) -> Url {
    Url { transport: Some(transport), ..daemon.url() }
}

fn viewer_hello() -> v1::Hello {
    v1::Hello { stage: "main".into(), ..hello(Role::Viewer) }
}

/// Asks the HTTP port for a WebSocket, with more header lines. Returns the answer's status, and the stream.
async fn ask_for_websocket(http: SocketAddr, subprotocol: &str, headers: &str) -> (u16, BufReader<TcpStream>) {
    let request = format!(
        "GET /api/socket HTTP/1.1\r\nHost: {http}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\
         Sec-WebSocket-Protocol: {subprotocol}\r\n{headers}\r\n"
    );
    let mut stream = BufReader::new(TcpStream::connect(http).await.unwrap());
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut status_line = String::new();
    stream.read_line(&mut status_line).await.unwrap();
    (status_line.split(' ').nth(1).unwrap().parse().unwrap(), stream)
}

#[tokio::test]
async fn where_udp_is_dropped_a_game_and_a_viewer_work_with_no_setting_and_elsewhere_they_use_quic() {
    let daemon = start_daemon();
    let link = TcpLink::to(&daemon.url()).await;

    let game = connect_game(&link.url).await;
    game.send(Spawn::new("drip")).unwrap();
    let mut behind_firewall = Watcher::connect(&link.url).await;
    behind_firewall.until("a full drip", |watcher| watcher.replica.particles() == DRIP_PARTICLES).await;
    let texture = behind_firewall.first_texture();
    assert!(behind_firewall.remote.request(texture));
    behind_firewall.until("its texture", |watcher| watcher.textures == [(texture, true)]).await;
    let direct = Watcher::connect(&daemon.url()).await;

    assert_eq!(behind_firewall.remote.transport(), Transport::WebSocket);
    assert_eq!(direct.remote.transport(), Transport::Quic);
    let dashboard = start_dashboard(&daemon).await;
    let listed = &http::get_json(&dashboard, "/api/viewers").await["viewers"][0];
    assert_eq!(listed["transport"], "websocket");
    assert!(listed["bytes_sent"].as_u64().unwrap() > 0);
}

#[tokio::test]
async fn a_websocket_has_the_pin_of_quic() {
    let daemon = start_daemon();
    for pin in [Some(CertificateHash::of(b"another")), None] {
        let error = connect(&Url { pin, ..by(Transport::WebSocket, &daemon) }, viewer_hello()).await.unwrap_err();
        assert!(matches!(error, Error::Certificate(_)), "{error}");
    }
}

#[tokio::test]
async fn a_daemon_whose_tcp_port_is_taken_or_turned_off_still_serves_quic() {
    let other_program = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let crowded = Daemon::start(Config { listen: other_program.local_addr().unwrap(), ..config() }).unwrap();
    connect(&crowded.url(), viewer_hello()).await.unwrap();

    let udp_only = Daemon::start(Config { listen_tcp: false, ..config() }).unwrap();
    connect(&udp_only.url(), viewer_hello()).await.unwrap();
    assert!(connect(&by(Transport::WebSocket, &udp_only), viewer_hello()).await.is_err());
}

#[tokio::test]
async fn a_game_on_a_websocket_gets_its_world_back_after_a_restart_and_a_viewer_is_told_of_the_stop() {
    let state = tempfile::tempdir().unwrap();
    let config = Config { state_dir: Some(state.path().into()), ..config() };
    let first_daemon = Daemon::start(config.clone()).unwrap();
    let url = by(Transport::WebSocket, &first_daemon);
    let game = Client::connect(&url.to_string(), Options::named("test")).await.unwrap();
    game.send(Spawn::new("drip").id(4)).unwrap();
    let mut watcher = Watcher::connect(&url).await;
    watcher.until("the effect", |watcher| watcher.owners() == [4]).await;

    first_daemon.stop().await;
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::ShuttingDown, .. }));

    let same_port = Config { listen: url.address().parse().unwrap(), ..config };
    let _second_daemon = eventually("the port", async || Daemon::start(same_port.clone()).ok()).await;
    let mut watcher = Watcher::connect(&url).await;
    watcher.until("the restored effect", |watcher| watcher.owners() == [4]).await;
}

#[tokio::test]
async fn all_transports_share_the_limit_on_connections_and_a_silent_peer_loses_its_place() {
    let limits = Limits { connections_max: 2, handshake_seconds: 3.try_into().unwrap(), ..Limits::default() };
    let daemon = start_daemon_with_limits(limits);
    let dashboard = start_dashboard(&daemon).await;
    let _on_quic = connect(&by(Transport::Quic, &daemon), viewer_hello()).await.unwrap();
    let on_websocket = connect(&by(Transport::WebSocket, &daemon), viewer_hello()).await.unwrap();

    for transport in [Transport::Quic, Transport::WebSocket] {
        assert!(connect(&by(transport, &daemon), viewer_hello()).await.is_err());
    }
    let error = page_socket::handshake(dashboard.address(), viewer_hello()).await.unwrap_err();
    assert!(error.to_string().contains("503"), "{error}");
    assert!(daemon.monitor().status().limits_reached["connections_max"] >= 3);

    on_websocket.close().await;
    wait_until("a free place", async || daemon.monitor().status().connections == 1).await;
    let mut silent = TcpStream::connect(daemon.url().address()).await.unwrap();
    silent.read_to_end(&mut Vec::new()).await.unwrap();
    wait_until("the count", async || daemon.monitor().status().limits_reached.contains_key("handshake_seconds")).await;
}

#[tokio::test]
async fn a_message_longer_than_a_record_closes_a_websocket_before_it_is_read() {
    // Only the message's size can end this connection while the test waits.
    let daemon = start_daemon_with_limits(Limits { handshake_seconds: 3600.try_into().unwrap(), ..Limits::default() });
    let dashboard = start_dashboard(&daemon).await;
    let (status, mut stream) = ask_for_websocket(dashboard.address(), "qmux-02.emberline", "").await;
    assert_eq!(status, 101);
    wait_until("the connection", async || daemon.monitor().status().connections == 1).await;

    // This is the head of a masked binary frame of 65,535 bytes.
    stream.write_all(&[0x82, 0xfe, 0xff, 0xff, 0, 0, 0, 0]).await.unwrap();

    wait_until("its end", async || daemon.monitor().status().connections == 0).await;
}

#[tokio::test]
async fn only_its_own_pages_and_those_of_a_listed_site_may_connect_and_the_latter_may_do_no_more() {
    let daemon = start_daemon();
    let site = Site { origins: vec!["https://game.example".parse().unwrap()], ..Site::default() };
    let dashboard = Dashboard::start_as((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor(), site).await.unwrap();
    let address = dashboard.address();

    let own_origin = format!("http://{address}");
    let cases = [
        (own_origin.as_str(), "qmux-02.emberline", 101),
        ("https://game.example", "chat, qmux-02.emberline", 101),
        ("https://game.example", "qmux-02", 400),
        ("http://game.example", "qmux-02.emberline", 403),
        ("https://other.example", "qmux-02.emberline", 403),
        ("null", "qmux-02.emberline", 403),
    ];
    for (origin, subprotocol, expected) in cases {
        let (status, _) = ask_for_websocket(address, subprotocol, &format!("Origin: {origin}\r\n")).await;
        assert_eq!(status, expected, "{origin}, {subprotocol}");
    }

    let from_game = ["Origin: https://game.example", "Access-Control-Request-Method: GET"];
    for request in ["OPTIONS /api/transport", "GET /api/transport"] {
        let response = http::request(&dashboard, request, &from_game).await;
        assert_eq!(response.status, 200);
        assert!(response.head.contains("access-control-allow-origin: https://game.example"), "{}", response.head);
    }
    assert_eq!(http::request(&dashboard, "GET /api/stages", &from_game).await.status, 403);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_viewer_whose_link_stalls_has_a_bounded_backlog_and_comes_back_to_the_present() {
    const BACKLOG_BYTES_MAX: usize = 100_000;
    let daemon = start_daemon_with_limits(Limits { backlog_bytes_max: BACKLOG_BYTES_MAX, ..Limits::default() });
    let game = connect_game(&daemon.url()).await;
    game.send(Spawn::new("flood")).unwrap();
    let link = TcpLink::to(&daemon.url()).await;
    let mut watcher = Watcher::connect(&link.url).await;
    watcher.until_first_frame().await;

    link.set_rate(0);
    let at_resync = eventually("a resync", async || {
        let stage = first_stage_status(&daemon);
        assert!(stage.backlog_bytes < 1 << 20);
        (stage.resyncs > 0).then_some(stage)
    })
    .await;
    link.set_rate(u32::MAX);

    let is_back = |watcher: &Watcher| watcher.streams > 1 && watcher.replica.tick().is_some();
    watcher.until("a new stream", is_back).await;
    // The status is posted a few times a second, so the stream may have begun a little before it.
    assert!(watcher.replica.tick().unwrap().0 + 60 >= at_resync.tick);
}

#[tokio::test]
async fn a_viewer_whose_link_stays_stalled_is_dropped() {
    let daemon = start_daemon();
    let link = TcpLink::to(&daemon.url()).await;
    let mut watcher = Watcher::connect(&link.url).await;

    link.set_rate(0);

    let ending = watcher.ending().await;
    assert!(ending.is_transient(), "{ending}");
    wait_until("the daemon to let go", async || daemon.monitor().status().connections == 0).await;
}
