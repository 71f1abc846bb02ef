//! Makes a QUIC connection to whichever of a host's addresses answers first.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::Range;
use std::time::Duration;

use quinn::{ClientConfig, Connection, ConnectionError, Endpoint};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::tls::client_config;
use super::url::Url;
use crate::error::Error;

/// A host's addresses are tried this far apart, without waiting for the earlier ones to fail.
const ATTEMPT_DELAY: Duration = Duration::from_millis(100);
/// The most addresses of one host that are tried. Each attempt takes a socket.
const ADDRESSES_MAX: usize = 8;
/// The error codes in which QUIC carries TLS alerts, from RFC 9000.
const TLS_ALERTS: Range<u64> = 0x100..0x200;

/// Why the attempt at one address failed.
type AttemptError = Box<dyn std::error::Error + Send + Sync>;

/// A connection whose QUIC handshake is complete, with the local endpoint that it runs on.
pub(super) struct Dialed {
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
}

/// Connects to the first of the host's addresses to complete a handshake.
pub(super) async fn dial(url: &Url) -> Result<Dialed, Error> {
    let unreachable = |cause: String| Error::Unreachable { address: url.address(), cause };
    let config = client_config(url.pin)?;
    let addresses = resolve(url).await.map_err(|error| unreachable(error.to_string()))?;

    // Dropping the set, on any return, cancels the attempts that are still under way.
    let mut attempts = JoinSet::new();
    for (index, address) in addresses.into_iter().enumerate() {
        let config = config.clone();
        let host = url.host.clone();
        attempts.spawn(async move {
            sleep(ATTEMPT_DELAY * index as u32).await;
            attempt(config, address, &host).await
        });
    }

    let mut last_cause = "the name has no address".to_owned();
    while let Some(Ok(outcome)) = attempts.join_next().await {
        let error = match outcome {
            Ok(dialed) => return Ok(dialed),
            Err(error) => error,
        };
        if let Some(reason) = tls_alert_reason(&error) {
            return Err(Error::Certificate(reason.into()));
        }
        last_cause = error.to_string();
    }
    Err(unreachable(last_cause))
}

/// The addresses to try. `localhost` means both loopbacks, whichever of them the system's resolver knows.
async fn resolve(url: &Url) -> std::io::Result<Vec<SocketAddr>> {
    if url.host.eq_ignore_ascii_case("localhost") {
        return Ok(vec![(Ipv4Addr::LOCALHOST, url.port).into(), (Ipv6Addr::LOCALHOST, url.port).into()]);
    }
    let addresses = tokio::net::lookup_host((url.host.as_str(), url.port)).await?;
    Ok(addresses.take(ADDRESSES_MAX).collect())
}

async fn attempt(config: ClientConfig, address: SocketAddr, host: &str) -> Result<Dialed, AttemptError> {
    let any_interface: IpAddr = match address {
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    // Port 0 has the system pick a free one.
    let endpoint = Endpoint::client(SocketAddr::new(any_interface, 0))?;
    let connection = endpoint.connect_with(config, address, host)?.await?;
    Ok(Dialed { endpoint, connection })
}

/// Why TLS refused the peer, if that is how an attempt failed.
fn tls_alert_reason(error: &AttemptError) -> Option<&str> {
    let Some(ConnectionError::TransportError(error)) = error.downcast_ref() else { return None };
    if !TLS_ALERTS.contains(&u64::from(error.code)) {
        return None;
    }
    // rustls puts these words before the message of a failed pin.
    Some(error.reason.trim_start_matches("unexpected error: "))
}
