//! Opens a session with a daemon, and carries messages on its control stream.

use std::time::Duration;

use emberline_proto::v1::{self, client_message, daemon_message};
use emberline_proto::{framing, limits};
use quinn::Endpoint;
use tokio::time::timeout;

use super::connection::Connection;
use super::dial::{Dialed, dial, within_timeout};
use super::reader::MessageReader;
use super::stream::SendStream;
use super::url::Url;
use crate::error::Error;
use crate::handshake::welcome_of;

/// The longest that closing waits for its last packet to leave.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(100);

/// A connection whose hello was welcomed.
#[derive(Debug)]
pub struct Session {
    /// The connection, on which the daemon's one-way streams arrive.
    pub connection: Connection,
    /// The writing half of the control stream.
    pub sender: SendStream,
    /// The reading half of the control stream.
    pub reader: MessageReader,
    /// The daemon's answer to the hello.
    pub welcome: v1::Welcome,
    /// The local endpoint of a QUIC connection.
    endpoint: Option<Endpoint>,
}

impl Session {
    /// Sends one message on the control stream.
    pub async fn send(sender: &mut SendStream, kind: client_message::Kind) -> Result<(), Error> {
        let mut bytes = framing::encode(&v1::ClientMessage { kind: Some(kind) });
        sender.write(&mut bytes).await
    }

    /// Receives the daemon's next message on the control stream. A goodbye is an error.
    pub async fn receive(reader: &mut MessageReader) -> Result<daemon_message::Kind, Error> {
        while let Some(message) = reader.next::<v1::DaemonMessage>(limits::CONTROL_BYTES_MAX).await? {
            match message.kind {
                Some(daemon_message::Kind::Goodbye(goodbye)) => return Err(goodbye.into()),
                Some(kind) => return Ok(kind),
                // A kind from a newer daemon decodes as none, and is passed over.
                None => {}
            }
        }
        Err(Error::Lost("the daemon finished the control stream".into()))
    }

    /// Closes the connection, and gives the close a moment to leave, so that the daemon need not wait for a time-out.
    pub async fn close(self) {
        self.connection.close(0, "");
        // The system closes a TCP socket by itself, even if the process ends first.
        if let Some(endpoint) = self.endpoint {
            let _ = timeout(CLOSE_TIMEOUT, endpoint.wait_idle()).await;
        }
    }
}

/// Connects to a daemon and says `hello`, with the URL's stage and token put in.
pub async fn connect(url: &Url, hello: v1::Hello) -> Result<Session, Error> {
    let Dialed { endpoint, connection } = dial(url).await?;
    let (mut sender, receiver) = connection.open_bi().await?;
    let mut reader = MessageReader::new(receiver);

    let our_version = hello.version;
    let hello = v1::Hello { stage: url.stage.clone(), token: url.token.clone(), ..hello };
    Session::send(&mut sender, client_message::Kind::Hello(hello)).await?;

    let answer = within_timeout(url, reader.next::<v1::DaemonMessage>(limits::CONTROL_BYTES_MAX)).await?;
    let welcome = welcome_of(answer.and_then(|message| message.kind), our_version)?;
    Ok(Session { connection, sender, reader, welcome, endpoint })
}
