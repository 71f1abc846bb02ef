//! Sessions as browsers open them, on the port of native clients. A real browser is run in `tests/browser`.

use std::net::Ipv4Addr;
use std::sync::Arc;

use emberline_daemon::Limits;
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason};
use emberline_sdk::Spawn;
use emberline_transport::{BROWSER_ALPN, Error, quinn};
use rustls::pki_types::CertificateDer;
use web_transport_quinn::{SessionError, WebTransportError};

use crate::fixture::browser::{Browser, MESSAGE_BYTES_MAX, open_session};
use crate::fixture::{connect_game, eventually, start_daemon, start_daemon_with_limits, view_of, wait_until};

#[tokio::test(flavor = "multi_thread")]
async fn a_browser_that_stops_reading_has_its_stream_reset_and_replaced() {
    let daemon = start_daemon_with_limits(Limits { backlog_bytes_max: 100_000, ..Limits::default() });
    let client = connect_game(&daemon.url()).await;
    client.send(Spawn::new("flood")).unwrap();
    let mut browser = Browser::connect_viewer(&daemon).await;
    browser.send(Kind::SetView(view_of(None))).await;

    let mut unread = browser.accept_view_stream().await;
    let mut replacement = browser.accept_view_stream().await;

    assert!(replacement.generation > unread.generation);
    assert!(replacement.frames.next::<v1::Frame>(MESSAGE_BYTES_MAX).await.unwrap().is_some());
    let end = eventually("the reset", async || unread.frames.next::<v1::Frame>(MESSAGE_BYTES_MAX).await.err()).await;
    assert!(matches!(end, Error::Reset), "{end}");
}

#[tokio::test]
async fn a_browser_that_breaks_the_protocol_gets_a_goodbye_and_its_reason_as_the_close_code() {
    let daemon = start_daemon();
    let mut browser = Browser::connect_viewer(&daemon).await;

    // A message starts with its length as a varint, and this one is 2²⁸ − 1.
    browser.sender.write_all(&[0xff, 0xff, 0xff, 0x7f]).await.unwrap();

    let daemon_message::Kind::Goodbye(goodbye) = browser.receive().await else { panic!("no goodbye") };
    assert_eq!(goodbye.reason(), Reason::ProtocolError);
    assert!(goodbye.message.contains("over the limit of 65536"));
    let closed = browser.session.closed().await;
    let SessionError::WebTransportError(WebTransportError::Closed(code, message)) = closed else { panic!("{closed}") };
    assert_eq!(code, Reason::ProtocolError as u32);
    assert_eq!(message, goodbye.message);
}

#[tokio::test]
async fn a_browser_takes_a_place_under_the_limit_and_loses_it_if_it_opens_no_stream() {
    let daemon = start_daemon_with_limits(Limits { connections_max: 1, ..Limits::default() });

    let silent = open_session(&daemon).await.unwrap();

    assert!(open_session(&daemon).await.is_none());
    wait_until("the close", async || silent.close_reason().is_some()).await;
    wait_until("a free place", async || open_session(&daemon).await.is_some()).await;
}

/// The configuration of a bare QUIC client that offers a browser's protocol, and trusts one certificate.
fn browser_quic_config(certificate: CertificateDer<'static>) -> quinn::ClientConfig {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(certificate).unwrap();
    let mut tls = rustls::ClientConfig::builder_with_provider(web_transport_quinn::crypto::default_provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec![BROWSER_ALPN.into()];
    let crypto = quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap();
    quinn::ClientConfig::new(Arc::new(crypto))
}

#[tokio::test]
async fn a_connection_that_a_browser_leaves_unused_is_closed_and_is_no_time_out() {
    let daemon = start_daemon_with_limits(Limits { handshake_seconds: 2.try_into().unwrap(), ..Limits::default() });
    // The certificate of a session that is in use is one that the spare connection can trust.
    let in_use = Browser::connect_viewer(&daemon).await;
    let identity = in_use.session.peer_identity().unwrap();
    let chain = identity.downcast::<Vec<CertificateDer<'static>>>().unwrap();
    let config = browser_quic_config(chain[0].clone());
    let endpoint = quinn::Endpoint::client((Ipv4Addr::LOCALHOST, 0).into()).unwrap();

    let spare = endpoint.connect_with(config, daemon.monitor().address(), "localhost").unwrap().await.unwrap();
    spare.closed().await;

    let status = eventually("its count", async || {
        let status = daemon.monitor().status();
        (status.connections_unused == 1).then_some(status)
    })
    .await;
    assert!(status.limits_reached.is_empty(), "{status:?}");
}
