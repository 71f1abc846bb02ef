//! A daemon's part among several, and how it reaches NATS.

use std::path::{Path, PathBuf};

use async_nats::{ConnectOptions, ServerAddr};
use serde::{Deserialize, Serialize};

/// The size of the largest file of a password, credentials or certificates that is read.
const SECRET_FILE_BYTES_MAX: usize = 1 << 20;

/// A daemon's part in a relay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RelayRole {
    /// The daemon is alone, and needs no NATS.
    #[default]
    Off,
    /// The daemon simulates, and publishes the stages that edges want.
    Origin,
    /// The daemon serves origins' stages, and takes no game server.
    Edge,
}

/// How a daemon reaches NATS. Secrets are in files, so that the settings can be shown.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RelaySettings {
    /// The daemon's part in the relay.
    pub role: RelayRole,
    /// Some servers of one NATS cluster, as `nats://HOST:PORT` or `tls://HOST:PORT`.
    pub servers: Vec<String>,
    /// The start of every subject, so that several deployments can share a cluster.
    pub subject_prefix: String,
    /// The name of the NATS user, whose password is in `password_file`.
    pub user: Option<String>,
    /// The file that holds the user's password or, without a user, a token.
    pub password_file: Option<PathBuf>,
    /// A `.creds` file of NATS credentials.
    pub credentials_file: Option<PathBuf>,
    /// A PEM file of roots to trust in place of the system's. With it, or with a certificate, TLS is required.
    pub authority: Option<PathBuf>,
    /// A PEM file of the certificate chain that the daemon presents to NATS.
    pub certificate: Option<PathBuf>,
    /// The file that holds the certificate's key, unless that is in the certificate's own file.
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

/// The settings as the NATS client takes them, with their files read.
pub(crate) struct ResolvedSettings {
    pub(crate) options: ConnectOptions,
    pub(crate) servers: Vec<ServerAddr>,
}

impl RelaySettings {
    /// The paths of all the files that the settings name.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let paths = [
            &mut self.password_file,
            &mut self.credentials_file,
            &mut self.authority,
            &mut self.certificate,
            &mut self.certificate_key,
        ];
        paths.into_iter().flatten()
    }

    /// Reads the files that the settings name, and says what is wrong. It connects to nothing.
    pub fn check(&self) -> Result<(), String> {
        self.resolve()?;
        Ok(())
    }

    /// Checks the settings and reads their files. The error is for people.
    pub(crate) fn resolve(&self) -> Result<ResolvedSettings, String> {
        if !self.subject_prefix.split('.').all(is_plain_word) {
            return Err("the subject prefix must be letters, digits, - and _, with dots between words".into());
        }
        let servers = self.servers.iter().map(|text| parse_server(text)).collect::<Result<Vec<_>, _>>()?;
        let password = self.password_file.as_deref().map(read_secret).transpose()?;
        if servers.is_empty() {
            return Err("it needs a server".into());
        }
        let options = self.login_options(password.map(|text| text.trim().to_owned()))?;
        Ok(ResolvedSettings { options: self.with_tls(options)?, servers })
    }

    fn login_options(&self, password: Option<String>) -> Result<ConnectOptions, String> {
        let options = match (self.user.clone(), password) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(_), None) => return Err("a user needs a password_file".into()),
            (None, Some(token)) => ConnectOptions::with_token(token),
            (None, None) => ConnectOptions::new(),
        };
        let Some(path) = &self.credentials_file else { return Ok(options) };
        options.credentials(&read_secret(path)?).map_err(|error| format!("{}: {error}", path.display()))
    }

    fn with_tls(&self, mut options: ConnectOptions) -> Result<ConnectOptions, String> {
        // The client takes only the paths, so read the files here to find a wrong one before it connects.
        for path in [&self.authority, &self.certificate, &self.certificate_key].into_iter().flatten() {
            read_secret(path)?;
        }
        if let Some(path) = &self.authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some(chain) = &self.certificate {
            let key = self.certificate_key.as_ref().unwrap_or(chain);
            options = options.add_client_certificate(chain.clone(), key.clone()).require_tls(true);
        } else if self.certificate_key.is_some() {
            return Err("a certificate's key needs its certificate".into());
        }
        Ok(options)
    }
}

fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
}

fn parse_server(text: &str) -> Result<ServerAddr, String> {
    if text.contains('@') {
        return Err("a server's address may not hold a password; use user and password_file".into());
    }
    text.parse().map_err(|error| format!("the server {text:?}: {error}"))
}

fn read_secret(path: &Path) -> Result<String, String> {
    emberline_effects::read_text(path, SECRET_FILE_BYTES_MAX).map_err(|error| error.to_string())
}
