//! TLS and QUIC settings. quinn's defaults leave a connection's receive window unlimited and send no keep-alive.

use std::sync::Arc;
use std::time::Duration;

use emberline_proto::{ALPN, limits};
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{TransportConfig, VarInt};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::ResolvesServerCert;
use rustls::sign::CertifiedKey;

use crate::pin::PinVerifier;
use crate::{CertificateHash, Error};

const KEEP_ALIVE: Duration = Duration::from_secs(2);
const IDLE_MILLISECONDS: u32 = 10_000;
/// What a connection holds unacknowledged: 160 Mbit/s at a round trip of 100 ms.
const SEND_WINDOW_BYTES: u64 = 2 << 20;
/// The least that [`fit_send_window`] leaves.
pub const SEND_WINDOW_BYTES_MIN: usize = 32 << 10;
const STREAM_WINDOW_BYTES: u32 = 2 << 20;
/// A stream for each view, one that replaces it, and a few assets.
const DAEMON_STREAMS_MAX: u32 = 2 * limits::CONNECTION_VIEWS_MAX as u32 + 4;

/// A client's control stream, and a browser's request for its session.
const CLIENT_TWO_WAY_STREAMS_MAX: u32 = 2;
/// HTTP/3 needs three before the protocol is known, and lets a browser add one of a reserved kind.
const CLIENT_ONE_WAY_STREAMS_MAX: u32 = 4;
/// Nothing is sent in datagrams, but a browser offers no WebTransport to a server that takes none.
const DATAGRAM_BUFFER_BYTES: usize = 2048;

/// The ALPN of browsers: WebTransport over HTTP/3.
pub const BROWSER_ALPN: &[u8] = b"h3";

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere with only a C compiler")]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// `two_way` and `one_way` are the streams that the peer may open.
fn transport(two_way: u32, one_way: u32) -> TransportConfig {
    let mut transport = TransportConfig::default();
    transport
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_MILLISECONDS).into()))
        .send_window(SEND_WINDOW_BYTES)
        .stream_receive_window(STREAM_WINDOW_BYTES.into())
        .receive_window((STREAM_WINDOW_BYTES * (1 + one_way)).into())
        .datagram_receive_buffer_size(None)
        .max_concurrent_bidi_streams(two_way.into())
        .max_concurrent_uni_streams(one_way.into());
    transport
}

/// Lets a connection hold only twice what its path has in flight, and returns that. quinn takes writes up to its send
/// window at once, so a fixed one would hide half a minute of a thin link's backlog from its sender.
///
/// `before` is what it last returned, or 0. A small change is passed over, since setting it wakes the connection.
pub fn fit_send_window(connection: &quinn::Connection, before: usize) -> usize {
    let bytes = (2 * connection.stats().path.cwnd).clamp(SEND_WINDOW_BYTES_MIN as u64, SEND_WINDOW_BYTES);
    if before.abs_diff(bytes as usize) <= before / 8 {
        return before;
    }
    connection.set_send_window(bytes);
    bytes as usize
}

/// A chain of certificates, the daemon's own first, with its key. It fails if they do not belong together.
pub fn certified(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> Result<Arc<CertifiedKey>, rustls::Error> {
    CertifiedKey::from_der(chain, key, &provider()).map(Arc::new)
}

/// A daemon's settings. A client that offers both protocols gets the native one. All the streams of one client share
/// one stream's window.
pub fn server_config(certificates: Arc<dyn ResolvesServerCert>) -> Result<quinn::ServerConfig, rustls::Error> {
    let mut tls = rustls::ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    tls.alpn_protocols = vec![ALPN.into(), BROWSER_ALPN.into()];
    let crypto = QuicServerConfig::try_from(tls).map_err(|error| rustls::Error::General(error.to_string()))?;
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(crypto));
    let mut transport = transport(CLIENT_TWO_WAY_STREAMS_MAX, CLIENT_ONE_WAY_STREAMS_MAX);
    transport.receive_window(STREAM_WINDOW_BYTES.into()).datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES));
    // By default quinn holds 65,536 attempts that have not been answered, with 10 MiB for each and 100 MiB in all.
    config
        .transport_config(Arc::new(transport))
        .max_incoming(4096)
        .incoming_buffer_size(16 << 10)
        .incoming_buffer_size_total(16 << 20);
    Ok(config)
}

pub(crate) fn client_config(pin: Option<CertificateHash>) -> Result<quinn::ClientConfig, Error> {
    let unusable = |error: &dyn std::error::Error| Error::Certificate(error.to_string());
    let provider = provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = rustls::ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(|error| unusable(&error))?;
    let builder = match pin {
        Some(pin) => builder.dangerous().with_custom_certificate_verifier(Arc::new(PinVerifier { pin, algorithms })),
        None => {
            let mut roots = rustls::RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            builder.with_root_certificates(roots)
        }
    };
    let mut tls = builder.with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.into()];
    let mut config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(|e| unusable(&e))?));
    config.transport_config(Arc::new(transport(0, DAEMON_STREAMS_MAX)));
    Ok(config)
}
