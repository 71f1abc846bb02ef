//! Sessions as browsers open them, on the port of native clients. `tests/browser` runs a real browser.

use emberline_daemon::{Config, Daemon, Limits};
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason, hello::Role, stream_header};
use emberline_proto::{STREAM_VERSION, framing};
use emberline_sdk::Spawn;
use emberline_transport::{Error, MessageReader};
use web_transport_quinn::{ClientBuilder, RecvStream, SendStream, Session, SessionError, WebTransportError};

use crate::{config, daemon, eventually, game, view_of};

const LIMIT_BYTES: usize = 1 << 26;

pub async fn open(daemon: &Daemon) -> Option<Session> {
    let hashes = daemon.monitor().browser_certificates().unwrap().map(|hash| hash.bytes().into());
    let client = ClientBuilder::new().with_server_certificate_hashes(hashes.into()).unwrap();
    client.connect(url::Url::parse(&format!("https://{}/", daemon.url().address())).unwrap()).await.ok()
}

struct Browser {
    session: Session,
    sender: SendStream,
    reader: MessageReader<RecvStream>,
}

impl Browser {
    async fn welcomed(daemon: &Daemon) -> Self {
        let session = open(daemon).await.unwrap();
        let (sender, receiver) = session.open_bi().await.unwrap();
        let mut browser = Self { session, sender, reader: MessageReader::new(receiver) };
        let hello = v1::Hello {
            version: STREAM_VERSION,
            role: Role::Viewer.into(),
            stage: "main".into(),
            ..Default::default()
        };
        browser.send(Kind::Hello(hello)).await;
        assert!(matches!(browser.receive().await, daemon_message::Kind::Welcome(_)));
        browser
    }

    async fn send(&mut self, kind: Kind) {
        self.sender.write_all(&framing::encode(&v1::ClientMessage { kind: Some(kind) })).await.unwrap();
    }

    async fn receive(&mut self) -> daemon_message::Kind {
        self.reader.next::<v1::DaemonMessage>(LIMIT_BYTES).await.unwrap().unwrap().kind.unwrap()
    }

    /// The next view stream, and its generation.
    async fn frames(&self) -> (MessageReader<RecvStream>, u32) {
        let mut reader = MessageReader::new(self.session.accept_uni().await.unwrap());
        match reader.next::<v1::StreamHeader>(LIMIT_BYTES).await.unwrap().unwrap().kind {
            Some(stream_header::Kind::View(header)) => (reader, header.generation),
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_browser_that_stops_reading_has_its_stream_reset_and_replaced() {
    let limits = Limits { backlog_bytes_max: 100_000, ..Limits::default() };
    let daemon = Daemon::start(Config { limits, ..config() }).unwrap();
    let client = game(&daemon.url()).await;
    client.send(Spawn::new("flood")).unwrap();
    let mut browser = Browser::welcomed(&daemon).await;
    browser.send(Kind::SetView(view_of(None))).await;
    let (mut stalled, first) = browser.frames().await;
    let (mut fresh, second) = browser.frames().await;
    assert!(second > first && fresh.next::<v1::Frame>(LIMIT_BYTES).await.unwrap().is_some());
    let end = eventually("the reset", async || stalled.next::<v1::Frame>(LIMIT_BYTES).await.err()).await;
    assert!(matches!(end, Error::Reset), "{end}");
}

#[tokio::test]
async fn a_browser_that_breaks_the_protocol_gets_a_goodbye_and_its_reason_as_the_close_code() {
    let daemon = daemon();
    let mut browser = Browser::welcomed(&daemon).await;
    browser.sender.write_all(&[0xff, 0xff, 0xff, 0x7f]).await.unwrap();
    let daemon_message::Kind::Goodbye(goodbye) = browser.receive().await else { panic!("no goodbye") };
    assert!(goodbye.reason() == Reason::ProtocolError && goodbye.message.contains("over the limit of 65536"));
    let closed = browser.session.closed().await;
    let SessionError::WebTransportError(WebTransportError::Closed(code, message)) = closed else { panic!("{closed}") };
    assert_eq!((code, message), (Reason::ProtocolError as u32, goodbye.message));
}

#[tokio::test]
async fn a_browser_takes_a_place_under_the_limit_and_loses_it_if_it_opens_no_stream() {
    let daemon =
        Daemon::start(Config { limits: Limits { connections_max: 1, ..Limits::default() }, ..config() }).unwrap();
    let silent = open(&daemon).await.unwrap();
    assert!(open(&daemon).await.is_none());
    eventually("the close", async || silent.close_reason()).await;
    eventually("a free place", async || open(&daemon).await).await;
}

#[tokio::test]
async fn a_connection_that_a_browser_leaves_unused_is_closed_and_is_no_time_out() {
    use emberline_transport::quinn;
    let limits = emberline_daemon::Limits { handshake_seconds: 2.try_into().unwrap(), ..Default::default() };
    let daemon = Daemon::start(emberline_daemon::Config { limits, ..crate::config() }).unwrap();
    // The certificate of a session that is in use is one that the spare connection can trust.
    let used = Browser::welcomed(&daemon).await;
    let chain =
        used.session.peer_identity().unwrap().downcast::<Vec<rustls::pki_types::CertificateDer<'static>>>().unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(chain[0].clone()).unwrap();
    let tls = rustls::ClientConfig::builder_with_provider(web_transport_quinn::crypto::default_provider());
    let mut tls =
        tls.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth();
    tls.alpn_protocols = vec![emberline_transport::BROWSER_ALPN.into()];
    let tls = quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap();
    let endpoint = quinn::Endpoint::client((std::net::Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let config = quinn::ClientConfig::new(std::sync::Arc::new(tls));
    let connecting = endpoint.connect_with(config, daemon.monitor().address(), "localhost").unwrap();
    connecting.await.unwrap().closed().await;
    let status = crate::eventually("its end", async || {
        Some(daemon.monitor().status()).filter(|status| status.connections_unused == 1)
    })
    .await;
    assert!(status.limits_reached.is_empty(), "{status:?}");
}
