//! Connects to a daemon: by QUIC where that gets through, and otherwise by a WebSocket.
//!
//! # How it works
//! ```text
//!   0 ms  QUIC ─────────────────────────────────────────────────────────▶ the first to finish is used
//! 300 ms        TCP ─▶ answered ─┬─ QUIC again ─────────────────────────▶
//! 600 ms                         └─────────────── TLS ─▶ WebSocket ─────▶
//! ```
//!
//! QUIC gets a second chance once TCP has shown that the daemon is there. Its first packet may have come while the daemon
//! was restarting, and is repeated only after a second. Without that chance, a restart would move most clients to TCP.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::Range;
use std::time::Duration;

use futures_util::future::select_ok;
use quinn::{ConnectionError, Endpoint};
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::flow_control::tune_tcp;
use super::tls::ClientTls;
use super::transport::Transport;
use super::url::Url;
use super::websocket;
use crate::error::Error;

/// The time allowed for resolving the host, for the handshakes, and again for the answer to the hello.
const STEP_TIMEOUT: Duration = Duration::from_secs(5);
/// Each of QUIC's two chances lasts this long before TCP goes on. Most round trips are shorter, and with both a
/// WebSocket still opens within a second.
const QUIC_HEAD_START: Duration = Duration::from_millis(300);
/// A host's addresses are tried this far apart, without waiting for the earlier ones to fail.
const ATTEMPT_DELAY: Duration = Duration::from_millis(100);
/// The most addresses of one host that are tried. Each attempt takes a socket.
const ADDRESSES_MAX: usize = 8;
/// The error codes in which QUIC carries TLS alerts, from RFC 9000.
const TLS_ALERTS: Range<u64> = 0x100..0x200;

/// A connection whose handshake is complete.
pub(super) struct Dialed {
    pub(super) connection: Connection,
    /// The local endpoint that a QUIC connection runs on.
    pub(super) endpoint: Option<Endpoint>,
}

/// Connects by the URL's transport or, if it names none, by the first that works.
pub(super) async fn dial(url: &Url) -> Result<Dialed, Error> {
    let tls = ClientTls::new(url.pin)?;
    let resolving = async { resolve(url).await.map_err(|error| unreachable(url, error)) };
    let addresses = within_timeout(url, resolving).await?;
    let dialer = Dialer { url, tls, addresses };
    match url.transport {
        Some(Transport::Quic) => within_timeout(url, dialer.by_quic()).await,
        Some(Transport::WebSocket) => within_timeout(url, dialer.by_websocket()).await,
        None => dialer.by_either().await,
    }
}

/// Runs one step of connecting. If it takes too long, the daemon counts as unreachable.
pub(super) async fn within_timeout<T>(url: &Url, step: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    timeout(STEP_TIMEOUT, step).await.unwrap_or_else(|_| Err(no_answer(url)))
}

fn no_answer(url: &Url) -> Error {
    unreachable(url, format!("nothing answered within {} s", STEP_TIMEOUT.as_secs()))
}

fn unreachable(url: &Url, cause: impl ToString) -> Error {
    Error::Unreachable { address: url.address(), cause: cause.to_string() }
}

/// The addresses to try, of which there is at least one. `localhost` means both loopbacks, whichever of them the
/// system's resolver knows.
async fn resolve(url: &Url) -> io::Result<Vec<SocketAddr>> {
    if url.host.eq_ignore_ascii_case("localhost") {
        return Ok(vec![(Ipv4Addr::LOCALHOST, url.port).into(), (Ipv6Addr::LOCALHOST, url.port).into()]);
    }
    let found = tokio::net::lookup_host((url.host.as_str(), url.port)).await?;
    let addresses: Vec<_> = found.take(ADDRESSES_MAX).collect();
    if addresses.is_empty() { Err(io::Error::other("the name has no address")) } else { Ok(addresses) }
}

/// Why QUIC made no connection.
enum QuicFailure {
    /// The daemon answered, and no other transport would get another answer.
    Refused(Error),
    /// This machine could not send, as when it may open no UDP socket.
    Local(Error),
}

struct Dialer<'a> {
    url: &'a Url,
    tls: ClientTls,
    addresses: Vec<SocketAddr>,
}

impl Dialer<'_> {
    async fn by_either(&self) -> Result<Dialed, Error> {
        let mut failure = no_answer(self.url);
        let falling_back = async {
            let stream = self.wait_for_tcp().await;
            let opening = async {
                sleep(QUIC_HEAD_START).await;
                // Another program may have the TCP port, so its failure must not end QUIC's attempts.
                self.open_websocket(stream).await.map_err(|error| failure = error)
            };
            tokio::select! {
                biased;
                outcome = self.quic_answer() => outcome,
                Ok(dialed) = opening => Ok(dialed),
            }
        };
        let racing = async {
            tokio::select! {
                biased;
                outcome = self.quic_answer() => outcome,
                outcome = falling_back => outcome,
            }
        };
        let outcome = timeout(STEP_TIMEOUT, racing).await;
        outcome.unwrap_or(Err(failure))
    }

    /// What the daemon answers by QUIC. Where UDP does not get through, this never ends.
    async fn quic_answer(&self) -> Result<Dialed, Error> {
        match self.try_quic().await {
            Ok(dialed) => Ok(dialed),
            Err(QuicFailure::Refused(error)) => Err(error),
            Err(QuicFailure::Local(_)) => std::future::pending().await,
        }
    }

    async fn by_quic(&self) -> Result<Dialed, Error> {
        self.try_quic().await.map_err(|(QuicFailure::Refused(error) | QuicFailure::Local(error))| error)
    }

    async fn try_quic(&self) -> Result<Dialed, QuicFailure> {
        let attempt = |address| async move {
            let (endpoint, connecting) = self.start_quic(address)?;
            // A refusal is an answer too, so it ends the other addresses' attempts.
            io::Result::Ok(connecting.await.map(|quic| Dialed { connection: quic.into(), endpoint: Some(endpoint) }))
        };
        match self.first_success(attempt).await {
            Ok(Ok(dialed)) => Ok(dialed),
            Ok(Err(error)) => Err(QuicFailure::Refused(self.error_of_quic(&error))),
            Err(error) => Err(QuicFailure::Local(unreachable(self.url, error))),
        }
    }

    fn start_quic(&self, address: SocketAddr) -> io::Result<(Endpoint, quinn::Connecting)> {
        let any_interface: IpAddr = match address {
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        // Port 0 has the system pick a free one.
        let endpoint = Endpoint::client(SocketAddr::new(any_interface, 0))?;
        let connecting = endpoint.connect_with(self.tls.quic.clone(), address, &self.url.host);
        Ok((endpoint, connecting.map_err(io::Error::other)?))
    }

    fn error_of_quic(&self, error: &ConnectionError) -> Error {
        match error {
            ConnectionError::TransportError(alert) if TLS_ALERTS.contains(&alert.code.into()) => {
                refused_certificate(&alert.reason)
            }
            other => unreachable(self.url, other),
        }
    }

    async fn by_websocket(&self) -> Result<Dialed, Error> {
        let stream = self.first_success(TcpStream::connect).await.map_err(|error| unreachable(self.url, error))?;
        self.open_websocket(stream).await
    }

    /// Tries TCP after QUIC's head start, and again for as long as it is refused: the daemon may be starting.
    async fn wait_for_tcp(&self) -> TcpStream {
        loop {
            sleep(QUIC_HEAD_START).await;
            if let Ok(stream) = self.first_success(TcpStream::connect).await {
                return stream;
            }
        }
    }

    async fn open_websocket(&self, stream: TcpStream) -> Result<Dialed, Error> {
        let daemon = stream.peer_addr().map_err(|error| unreachable(self.url, error))?;
        tune_tcp(&stream);
        let name = ServerName::try_from(self.url.host.clone()).map_err(|error| unreachable(self.url, error))?;
        let encrypted = self.tls.tcp.connect(name, stream).await.map_err(|error| self.error_of_tls(error))?;
        let opening = websocket::connect(encrypted, &format!("wss://{}/", self.url.address()), daemon).await;
        Ok(Dialed { connection: opening?, endpoint: None })
    }

    fn error_of_tls(&self, error: io::Error) -> Error {
        match error.downcast::<rustls::Error>() {
            Ok(error @ (rustls::Error::InvalidCertificate(_) | rustls::Error::General(_))) => {
                refused_certificate(&error.to_string())
            }
            Ok(other) => unreachable(self.url, other),
            Err(other) => unreachable(self.url, other),
        }
    }

    /// Makes an attempt at each address, a little apart. Returns the first success, or else the last failure.
    async fn first_success<T, Attempt>(&self, attempt: impl Fn(SocketAddr) -> Attempt) -> io::Result<T>
    where
        Attempt: Future<Output = io::Result<T>>,
    {
        let mut attempts = Vec::new();
        for (index, &address) in self.addresses.iter().enumerate() {
            let attempting = attempt(address);
            attempts.push(Box::pin(async move {
                sleep(ATTEMPT_DELAY * index as u32).await;
                attempting.await
            }));
        }
        // Dropping the rest cancels them.
        let (success, _rest) = select_ok(attempts).await?;
        Ok(success)
    }
}

fn refused_certificate(reason: &str) -> Error {
    // rustls puts these words before the message of a failed pin.
    Error::Certificate(reason.trim_start_matches("unexpected error: ").into())
}
