//! The TLS settings of the daemon and of its clients, for QUIC and for TCP.

use std::sync::Arc;

use emberline_proto::ALPN;
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rustls::RootCertStore;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::ResolvesServerCert;
use rustls::sign::CertifiedKey;
use rustls::version::TLS13;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::flow_control::{client_transport, daemon_transport};
use super::pin::{CertificateHash, PinVerifier};
use crate::error::Error;

/// The application protocol that browsers ask for: WebTransport over HTTP/3.
pub const BROWSER_ALPN: &[u8] = b"h3";
/// The application protocol on TCP, in which a client asks for a WebSocket.
const HTTP_ALPN: &[u8] = b"http/1.1";

/// The most connection attempts that wait to be answered. quinn's default is 65,536.
const WAITING_ATTEMPTS_MAX: usize = 4096;
/// The most that is buffered for one waiting attempt. quinn's default is 10 MiB.
const WAITING_ATTEMPT_BYTES_MAX: u64 = 16 << 10;
/// The most that is buffered for all waiting attempts together. quinn's default is 100 MiB.
const WAITING_TOTAL_BYTES_MAX: u64 = 16 << 20;

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere with only a C compiler")]
fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Joins a chain of certificates, the daemon's own first, with its key. It fails if they do not belong together.
pub fn certified(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> Result<Arc<CertifiedKey>, rustls::Error> {
    CertifiedKey::from_der(chain, key, &crypto_provider()).map(Arc::new)
}

fn server_tls(certificates: Arc<dyn ResolvesServerCert>) -> Result<rustls::ServerConfig, rustls::Error> {
    let builder = rustls::ServerConfig::builder_with_provider(crypto_provider()).with_protocol_versions(&[&TLS13])?;
    Ok(builder.with_no_client_auth().with_cert_resolver(certificates))
}

/// What makes the daemon's side of TLS on a TCP port.
pub fn http_acceptor(certificates: Arc<dyn ResolvesServerCert>) -> Result<TlsAcceptor, rustls::Error> {
    let mut tls = server_tls(certificates)?;
    tls.alpn_protocols = vec![HTTP_ALPN.into()];
    Ok(Arc::new(tls).into())
}

/// The settings that a daemon listens for QUIC with.
pub fn server_config(certificates: Arc<dyn ResolvesServerCert>) -> Result<quinn::ServerConfig, rustls::Error> {
    let mut tls = server_tls(certificates)?;
    // A client that offers both protocols gets the first, which is the native one.
    tls.alpn_protocols = vec![ALPN.into(), BROWSER_ALPN.into()];
    let crypto = QuicServerConfig::try_from(tls).map_err(|error| rustls::Error::General(error.to_string()))?;

    let mut config = quinn::ServerConfig::with_crypto(Arc::new(crypto));
    config
        .transport_config(Arc::new(daemon_transport()))
        .max_incoming(WAITING_ATTEMPTS_MAX)
        .incoming_buffer_size(WAITING_ATTEMPT_BYTES_MAX)
        .incoming_buffer_size_total(WAITING_TOTAL_BYTES_MAX);
    Ok(config)
}

/// A client's settings for each transport, which trust the same certificates.
pub(super) struct ClientTls {
    pub(super) quic: quinn::ClientConfig,
    pub(super) tcp: TlsConnector,
}

impl ClientTls {
    pub(super) fn new(pin: Option<CertificateHash>) -> Result<Self, Error> {
        let trusting = client_tls(pin)?;
        let offering = |protocol: &[u8]| {
            let mut tls = trusting.clone();
            tls.alpn_protocols = vec![protocol.into()];
            tls
        };
        let crypto = QuicClientConfig::try_from(offering(ALPN)).map_err(certificate_error)?;
        let mut quic = quinn::ClientConfig::new(Arc::new(crypto));
        quic.transport_config(Arc::new(client_transport()));
        Ok(Self { quic, tcp: Arc::new(offering(HTTP_ALPN)).into() })
    }
}

/// The settings of a client that trusts only the pinned certificate or, with no pin, the system's roots.
fn client_tls(pin: Option<CertificateHash>) -> Result<rustls::ClientConfig, Error> {
    let provider = crypto_provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = rustls::ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&TLS13])
        .map_err(certificate_error)?;
    let builder = match pin {
        Some(pin) => builder.dangerous().with_custom_certificate_verifier(Arc::new(PinVerifier { pin, algorithms })),
        None => builder.with_root_certificates(system_roots()),
    };
    Ok(builder.with_no_client_auth())
}

fn system_roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
}

fn certificate_error(error: impl std::error::Error) -> Error {
    Error::Certificate(error.to_string())
}
