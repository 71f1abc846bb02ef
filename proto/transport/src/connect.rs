//! Reaches a daemon and opens a session.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use emberline_proto::v1::{self, client_message, daemon_message};
use emberline_proto::{framing, limits};
use quinn::{ClientConfig, Connection, ConnectionError, Endpoint, SendStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::settings::client_config;
use crate::{Error, MessageReader, Url, welcome_of};

/// For resolving and the QUIC handshake, and again for the hello.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A host's addresses are tried this far apart, without waiting for the earlier ones to fail.
const ATTEMPT_DELAY: Duration = Duration::from_millis(100);
const ADDRESSES_MAX: usize = 8;
/// QUIC's codes for TLS alerts.
const TLS_ALERTS: std::ops::Range<u64> = 0x100..0x200;

/// A connection whose hello was welcomed.
#[derive(Debug)]
pub struct Session {
    /// For the daemon's one-way streams.
    pub connection: Connection,
    /// The control stream's writing half.
    pub sender: SendStream,
    /// The control stream's reading half.
    pub reader: MessageReader,
    /// The daemon's answer.
    pub welcome: v1::Welcome,
    endpoint: Endpoint,
}

impl Session {
    /// Sends one message on the control stream.
    pub async fn send(sender: &mut SendStream, kind: client_message::Kind) -> Result<(), Error> {
        Ok(sender.write_chunk(framing::encode(&v1::ClientMessage { kind: Some(kind) })).await?)
    }

    /// The daemon's next message, passing over kinds from a newer daemon. A goodbye is an error.
    pub async fn receive(reader: &mut MessageReader) -> Result<daemon_message::Kind, Error> {
        loop {
            match reader.next::<v1::DaemonMessage>(limits::CONTROL_BYTES_MAX).await? {
                Some(v1::DaemonMessage { kind: Some(daemon_message::Kind::Goodbye(goodbye)) }) => {
                    return Err(goodbye.into());
                }
                Some(v1::DaemonMessage { kind: Some(kind) }) => return Ok(kind),
                Some(_) => {}
                None => return Err(Error::Lost("the daemon finished the control stream".into())),
            }
        }
    }

    /// Closes the connection, and gives the close a moment to leave, so that the daemon need not wait for a time-out.
    pub async fn close(self) {
        self.connection.close(0_u32.into(), b"");
        let _ = timeout(Duration::from_millis(100), self.endpoint.wait_idle()).await;
    }
}

/// Connects and says `hello`, with the URL's stage and token put in.
pub async fn connect(url: &Url, hello: v1::Hello) -> Result<Session, Error> {
    let unreachable = |cause: &str| Error::Unreachable { address: url.address(), cause: cause.into() };
    let silent = |_| unreachable(&format!("nothing answered within {} s", CONNECT_TIMEOUT.as_secs()));
    let (endpoint, connection) = timeout(CONNECT_TIMEOUT, reach(url)).await.map_err(silent)??;
    let (mut sender, receiver) = connection.open_bi().await?;
    let mut reader = MessageReader::new(receiver);
    let ours = hello.version;
    let hello = v1::Hello { stage: url.stage.clone(), token: url.token.clone(), ..hello };
    Session::send(&mut sender, client_message::Kind::Hello(hello)).await?;
    let answer = timeout(CONNECT_TIMEOUT, reader.next::<v1::DaemonMessage>(limits::CONTROL_BYTES_MAX));
    let welcome = welcome_of(answer.await.map_err(silent)??.and_then(|message| message.kind), ours)?;
    Ok(Session { connection, sender, reader, welcome, endpoint })
}

/// The first of the host's addresses to complete a handshake.
async fn reach(url: &Url) -> Result<(Endpoint, Connection), Error> {
    let unreachable = |cause: String| Error::Unreachable { address: url.address(), cause };
    let config = client_config(url.pin)?;
    let mut attempts = JoinSet::new();
    for (nth, address) in resolve(url).await.map_err(|error| unreachable(error.to_string()))?.into_iter().enumerate() {
        let (config, host) = (config.clone(), url.host.clone());
        attempts.spawn(async move {
            sleep(ATTEMPT_DELAY * nth as u32).await;
            attempt(config, address, &host).await
        });
    }
    let mut cause = "the name has no address".to_owned();
    while let Some(Ok(result)) = attempts.join_next().await {
        match result.map_err(|error| error.downcast::<ConnectionError>().map(|error| *error)) {
            Ok(reached) => return Ok(reached),
            Err(Ok(ConnectionError::TransportError(error))) if TLS_ALERTS.contains(&error.code.into()) => {
                return Err(Error::Certificate(error.reason.trim_start_matches("unexpected error: ").into()));
            }
            Err(Ok(error)) => cause = error.to_string(),
            Err(Err(error)) => cause = error.to_string(),
        }
    }
    Err(unreachable(cause))
}

/// `localhost` means both loopbacks, whichever the system's resolver knows.
async fn resolve(url: &Url) -> std::io::Result<Vec<SocketAddr>> {
    if url.host.eq_ignore_ascii_case("localhost") {
        return Ok(vec![(Ipv4Addr::LOCALHOST, url.port).into(), (Ipv6Addr::LOCALHOST, url.port).into()]);
    }
    Ok(tokio::net::lookup_host((url.host.as_str(), url.port)).await?.take(ADDRESSES_MAX).collect())
}

async fn attempt(
    config: ClientConfig,
    address: SocketAddr,
    host: &str,
) -> Result<(Endpoint, Connection), Box<dyn std::error::Error + Send + Sync>> {
    let any: IpAddr = if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let endpoint = Endpoint::client((any, 0).into())?;
    let connection = endpoint.connect_with(config, address, host)?.await?;
    Ok((endpoint, connection))
}
