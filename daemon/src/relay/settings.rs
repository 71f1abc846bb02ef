//! How a daemon reaches NATS.

use std::path::{Path, PathBuf};

use async_nats::{ConnectOptions, ServerAddr};
use serde::{Deserialize, Serialize};

/// A daemon's part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RelayRole {
    /// It is alone, and needs no NATS.
    #[default]
    Off,
    /// It simulates, and publishes the stages that edges want.
    Origin,
    /// It serves origins' stages, and takes no game server.
    Edge,
}

/// How a daemon reaches NATS. Secrets are in files, so that settings can be shown.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RelaySettings {
    /// Its part.
    pub role: RelayRole,
    /// Some of one cluster, as `nats://HOST:PORT` or `tls://HOST:PORT`.
    pub servers: Vec<String>,
    /// Starts every subject, so that several deployments can share a cluster.
    pub subject_prefix: String,
    /// With `password_file`.
    pub user: Option<String>,
    /// The user's password or, without a user, a token.
    pub password_file: Option<PathBuf>,
    /// A `.creds` file.
    pub credentials_file: Option<PathBuf>,
    /// PEM roots to trust in place of the system's. With them, or with a certificate, TLS is required.
    pub authority: Option<PathBuf>,
    /// A PEM chain that the daemon presents.
    pub certificate: Option<PathBuf>,
    /// Its key, unless that is in the same file.
    pub certificate_key: Option<PathBuf>,
}

impl Default for RelaySettings {
    fn default() -> Self {
        Self {
            role: RelayRole::Off,
            servers: vec!["nats://127.0.0.1:4222".into()],
            subject_prefix: "emberline".into(),
            user: None,
            password_file: None,
            credentials_file: None,
            authority: None,
            certificate: None,
            certificate_key: None,
        }
    }
}

fn read(path: &Path) -> Result<String, String> {
    emberline_effects::read_text(path, 1 << 20).map_err(|error| error.to_string())
}

impl RelaySettings {
    /// Those of its keys that name files.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [
            &mut self.password_file,
            &mut self.credentials_file,
            &mut self.authority,
            &mut self.certificate,
            &mut self.certificate_key,
        ]
        .into_iter()
        .flatten()
    }

    /// Reads its files, and says what is wrong. It connects to nothing.
    pub fn check(&self) -> Result<(), String> {
        self.resolve().map(drop)
    }

    pub(super) fn resolve(&self) -> Result<(ConnectOptions, Vec<ServerAddr>), String> {
        let is_plain =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if !self.subject_prefix.split('.').all(is_plain) {
            return Err("the subject prefix must be letters, digits, - and _, with dots between words".into());
        }
        let address = |text: &String| match text.contains('@') {
            true => Err("a server's address may not hold a password; use user and password_file".to_owned()),
            false => text.parse().map_err(|error| format!("the server {text:?}: {error}")),
        };
        let servers: Vec<ServerAddr> = self.servers.iter().map(address).collect::<Result<_, _>>()?;
        let password = self.password_file.as_deref().map(read).transpose()?.map(|text| text.trim().to_owned());
        let mut options = match (self.user.clone(), password) {
            _ if servers.is_empty() => return Err("it needs a server".into()),
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(_), None) => return Err("a user needs a password_file".into()),
            (None, Some(token)) => ConnectOptions::with_token(token),
            (None, None) => ConnectOptions::new(),
        };
        if let Some(path) = &self.credentials_file {
            options = options.credentials(&read(path)?).map_err(|error| format!("{}: {error}", path.display()))?;
        }
        [&self.authority, &self.certificate, &self.certificate_key]
            .into_iter()
            .flatten()
            .try_for_each(|path| read(path).map(drop))?;
        if let Some(path) = &self.authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        match (self.certificate.clone(), self.certificate_key.clone()) {
            (Some(chain), key) => {
                options = options.add_client_certificate(chain.clone(), key.unwrap_or(chain)).require_tls(true)
            }
            (None, Some(_)) => return Err("a certificate's key needs its certificate".into()),
            (None, None) => {}
        }
        Ok((options, servers))
    }
}
