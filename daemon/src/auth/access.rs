//! A daemon's check of tokens, against a key file that may change while it runs.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::watch;

use super::grant::{Denied, Grant};
use super::keys::Keys;
use crate::error::StartError;

/// The longest wait between two checks of a connection's token. The wall clock may be set meanwhile.
const RECHECK_SECONDS_MAX: u64 = 60;

/// A daemon's check of tokens.
#[derive(Debug)]
pub(crate) struct Access {
    /// This is `None` if the daemon asks for no tokens.
    key_file: Option<KeyFile>,
}

#[derive(Debug)]
struct KeyFile {
    path: PathBuf,
    /// The file's last good content.
    keys: watch::Sender<Keys>,
}

impl Access {
    /// Reads the key file, which is made if need be. Without one, every peer may do everything.
    pub(crate) fn new(path: Option<PathBuf>) -> Result<Self, StartError> {
        let Some(path) = path else { return Ok(Self { key_file: None }) };
        match Keys::read_or_create(&path) {
            Ok(keys) => Ok(Self { key_file: Some(KeyFile { path, keys: watch::Sender::new(keys) }) }),
            Err(source) => Err(StartError::Keys { path, source }),
        }
    }

    /// Reads the key file again. With an error, the last keys stay.
    pub(crate) fn refresh(&self) -> Result<(), StartError> {
        let Some(KeyFile { path, keys }) = &self.key_file else { return Ok(()) };
        let latest = Keys::read(path).map_err(|source| StartError::Keys { path: path.clone(), source })?;
        if *keys.borrow() != latest {
            tracing::info!(keys = latest.ids().count(), "the token keys were reloaded");
            keys.send_replace(latest);
        }
        Ok(())
    }

    /// What a token allows now.
    pub(crate) fn check(&self, token: &str) -> Result<Grant, Denied> {
        match &self.key_file {
            Some(file) => file.keys.borrow().verify(token),
            None => Ok(Grant::everything()),
        }
    }

    /// Signs a token. Returns `None` if the daemon asks for none.
    pub(crate) fn mint(&self, grant: &Grant) -> std::io::Result<Option<String>> {
        let Some(file) = &self.key_file else { return Ok(None) };
        file.keys.borrow().mint(grant).map(Some)
    }

    /// Waits until a token expires, or its key is retired.
    pub(crate) async fn lapse(&self, token: &str) -> Denied {
        let Some(file) = &self.key_file else { return std::future::pending().await };
        let mut changes = file.keys.subscribe();
        loop {
            let seconds_left = match self.check(token) {
                Ok(grant) => grant.expires.saturating_sub(jsonwebtoken::get_current_timestamp()),
                Err(denied) => return denied,
            };
            let wait = Duration::from_secs(seconds_left.clamp(1, RECHECK_SECONDS_MAX));
            _ = tokio::time::timeout(wait, changes.changed()).await;
        }
    }
}
