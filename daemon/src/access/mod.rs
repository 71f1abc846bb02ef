//! Who may do what: signed, expiring tokens. `docs/security.md` describes their claims.

mod grant;
mod keys;
mod signing;

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::watch;

pub use self::grant::{Denied, Grant, Role};
pub use self::keys::Keys;
use crate::StartError;

/// A daemon's check of tokens.
#[derive(Debug)]
pub(crate) struct Access {
    /// The key file and its last good content; `None` if the daemon asks for no tokens.
    keys: Option<(PathBuf, watch::Sender<Keys>)>,
}

impl Access {
    pub(crate) fn new(file: Option<PathBuf>) -> Result<Self, StartError> {
        let open = |path: PathBuf| match Keys::read_or_create(&path) {
            Ok(keys) => Ok((path, watch::Sender::new(keys))),
            Err(source) => Err(StartError::Keys { path, source }),
        };
        Ok(Self { keys: file.map(open).transpose()? })
    }

    /// Reads the key file again. With an error, the last keys stay.
    pub(crate) fn refresh(&self) -> Result<(), StartError> {
        let Some((path, keys)) = &self.keys else { return Ok(()) };
        let new = Keys::read(path).map_err(|source| StartError::Keys { path: path.clone(), source })?;
        if *keys.borrow() != new {
            tracing::info!(keys = new.ids().count(), "the token keys were reloaded");
            keys.send_replace(new);
        }
        Ok(())
    }

    pub(crate) fn check(&self, token: &str) -> Result<Grant, Denied> {
        self.keys.as_ref().map_or_else(|| Ok(Grant::everything()), |(_, keys)| keys.borrow().verify(token))
    }

    /// Signs a token; `None` if the daemon asks for none.
    pub(crate) fn mint(&self, grant: &Grant) -> std::io::Result<Option<String>> {
        self.keys.as_ref().map(|(_, keys)| keys.borrow().mint(grant)).transpose()
    }

    /// Waits until a token expires, or its key is retired.
    pub(crate) async fn lapse(&self, token: &str) -> Denied {
        let Some(mut changes) = self.keys.as_ref().map(|(_, keys)| keys.subscribe()) else {
            return std::future::pending().await;
        };
        loop {
            let left = match self.check(token) {
                Ok(grant) => grant.expires.saturating_sub(jsonwebtoken::get_current_timestamp()),
                Err(denied) => return denied,
            };
            // The wall clock may be set meanwhile.
            _ = tokio::time::timeout(Duration::from_secs(left.clamp(1, 60)), changes.changed()).await;
        }
    }
}
