//! Turns the settings into the configuration that the daemon starts with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use emberline_daemon::{Config, Recording};
use emberline_effects::Library;
use emberline_recording::{Destination, Folder};

use super::keys::{RecordingSettings, Settings};

impl Settings {
    /// The configuration of a daemon that serves `library` with these settings.
    pub fn daemon_config(&self, library: Arc<Library>) -> Result<Config> {
        let state_folder = self.state_folder()?;
        let recording = self.recording.daemon_config(&state_folder)?;
        let needs_tokens = self.tokens.are_needed(&[self.listen, self.http], &self.public_hosts());
        let token_keys = if needs_tokens { Some(self.token_keys_file()?) } else { None };
        Ok(Config {
            recording,
            replays: self.replay.clone(),
            delay_seconds: self.delay_seconds,
            listen: self.listen,
            listen_tcp: self.listen_tcp && !self.has_http_on_listen_port(),
            advertised: self.advertise.clone().unwrap_or_default(),
            certificate: pem_files(&self.certificate, &self.certificate_key),
            http_certificate: pem_files(&self.http_certificate, &self.http_certificate_key),
            token_keys,
            state_dir: Some(state_folder),
            library,
            rate: self.tick_rate,
            seed: self.seed,
            variants: self.variants,
            threads: self.threads.into(),
            limits: self.limits,
            relay: self.relay.clone(),
        })
    }

    /// The names by which other machines reach either port.
    fn public_hosts(&self) -> Vec<String> {
        let mut hosts = self.http_hosts.clone();
        if let Some(advertised) = &self.advertise
            && advertised.is_beyond_loopback()
            && let Some(host) = &advertised.host
        {
            hosts.push(host.clone());
        }
        hosts
    }

    /// Whether the dashboard has the TCP port of `listen`'s number, which then cannot take native clients too.
    fn has_http_on_listen_port(&self) -> bool {
        let ips = [self.listen.ip(), self.http.ip()];
        let ips_overlap = ips[0] == ips[1] || ips.iter().any(|ip| ip.is_unspecified());
        ips_overlap && self.listen.port() == self.http.port() && self.http.port() != 0
    }
}

/// The files of a certificate chain and of its key, which may be the same file.
fn pem_files(chain: &Option<PathBuf>, key: &Option<PathBuf>) -> Option<[PathBuf; 2]> {
    let chain = chain.as_ref()?;
    let key = key.as_ref().unwrap_or(chain);
    Some([chain.clone(), key.clone()])
}

impl RecordingSettings {
    /// How the daemon records, or `None` if it has no folder to record to.
    fn daemon_config(&self, state_folder: &Path) -> Result<Option<Recording>> {
        let Some(path) = self.dir.clone() else { return Ok(None) };
        let keeper = emberline_daemon::keeper(state_folder)
            .with_context(|| format!("cannot use the state folder {}", state_folder.display()))?;
        let folder = Folder {
            path,
            keeper,
            file_bytes_max: self.file_bytes_max.get(),
            file_seconds_max: self.file_seconds_max.get(),
            total_bytes_max: self.total_bytes_max.map(Into::into),
            free_bytes_min: self.free_bytes_min,
        };
        Ok(Some(Recording {
            destination: Destination::Folder(folder),
            automatic: self.automatic,
            rewind_seconds: self.rewind_seconds,
        }))
    }
}
