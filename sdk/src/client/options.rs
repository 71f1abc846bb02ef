//! How a client presents itself to the daemon.

use std::time::Duration;

use emberline_proto::{EVENTS_VERSION, v1};
use emberline_transport::{check_name, random_id};

use crate::error::Error;

/// How a client presents itself to the daemon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    name: String,
    linger_seconds: Option<u32>,
}

impl Options {
    /// Sets the sender's name. Instance ids belong to it: clients that share a name share their instances, which outlive
    /// them.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), linger_seconds: None }
    }

    /// Has the client's instances stop once it has been gone this long, rounded up to seconds. If it returns, it restores
    /// them.
    #[must_use]
    pub fn linger(self, time: Duration) -> Self {
        Self { linger_seconds: Some(time.as_secs_f64().ceil() as u32), ..self }
    }

    /// The hello for all of one client's connections. They share a session, by which the daemon knows a reconnect.
    pub(super) fn into_hello(self) -> Result<v1::Hello, Error> {
        check_name("sender", &self.name).map_err(Error::Invalid)?;
        Ok(v1::Hello {
            version: EVENTS_VERSION,
            role: v1::hello::Role::GameServer.into(),
            name: self.name,
            session: random_id(),
            linger_seconds: self.linger_seconds,
            takes_feedback: true,
            ..v1::Hello::default()
        })
    }
}
