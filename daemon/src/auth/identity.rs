//! The certificates that the daemon shows: a lasting self-signed one that native clients pin, or the operator's own.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use emberline_proto::ALPN;
use emberline_transport::CertificateHash;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::rotation::BrowserCertificates;
use crate::config::Config;
use crate::error::StartError;
use crate::mutex::lock;
use crate::private_file::read_or_create;

/// One file holds both the certificate and its key, so that neither can be replaced without the other.
const FILE_NAME: &str = "identity.pem";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// One certificate with its key, which is shown to every client that asks.
#[derive(Debug)]
pub(crate) struct Certificate {
    current: Mutex<Arc<CertifiedKey>>,
    /// The files of the operator's own chain and key, if the certificate is not self-signed.
    files: Option<[PathBuf; 2]>,
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(lock(&self.current).clone())
    }
}

impl Certificate {
    fn of_files(files: &[PathBuf; 2]) -> Result<Self, StartError> {
        Ok(Self { current: read_operators_files(files)?.into(), files: Some(files.clone()) })
    }

    /// Reads the operator's files again. With an error, as when only one has been renewed yet, the last pair stays.
    fn refresh(&self) -> Result<(), StartError> {
        let Some(files) = &self.files else { return Ok(()) };
        let latest = read_operators_files(files)?;
        let previous = std::mem::replace(&mut *lock(&self.current), latest.clone());
        if previous.cert != latest.cert {
            tracing::info!(cert = %CertificateHash::of(&latest.cert[0]), "the certificate was reloaded");
        }
        Ok(())
    }
}

/// All of a daemon's certificates. On QUIC, it chooses a client's by the protocols that it offers.
#[derive(Debug)]
pub(crate) struct Identity {
    /// The one for native clients, on QUIC and on TCP alike.
    pub(crate) native: Arc<Certificate>,
    /// Those for browsers' WebTransport.
    browsers: Arc<BrowserCertificates>,
    /// The one of the HTTP port, if that has TLS.
    pub(crate) http: Option<Arc<Certificate>>,
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if hello.alpn()?.any(|offered| offered == ALPN) {
            return self.native.resolve(hello);
        }
        match self.browsers.current() {
            Ok(certificate) => Some(certificate),
            Err(error) => {
                tracing::warn!("cannot make a browser's certificate: {error}");
                None
            }
        }
    }
}

impl Identity {
    /// Loads the operator's certificates. Without one for native clients it takes that of the state folder, which is made
    /// on first use.
    pub(crate) fn load(config: &Config, browsers: Arc<BrowserCertificates>) -> Result<Self, StartError> {
        let native = match &config.certificate {
            Some(files) => Certificate::of_files(files)?,
            None => Certificate { current: load_self_signed(config.state_dir.as_deref())?.into(), files: None },
        };
        let http = config.http_certificate.as_ref().map(Certificate::of_files).transpose()?;
        Ok(Self { native: Arc::new(native), browsers, http: http.map(Arc::new) })
    }

    /// The hash that URLs pin. The operator's own certificate is renewed, so it is trusted by its chain instead.
    pub(crate) fn pin(&self) -> Option<CertificateHash> {
        self.native.files.is_none().then(|| CertificateHash::of(&lock(&self.native.current).cert[0]))
    }

    /// Reads the operator's files again. One certificate's failure does not hold the other's renewal back.
    pub(crate) fn refresh(&self) -> Result<(), StartError> {
        let native_outcome = self.native.refresh();
        let http_outcome = self.http.as_deref().map_or(Ok(()), Certificate::refresh);
        native_outcome.and(http_outcome)
    }
}

/// Without a state folder, the certificate is for this run alone.
fn load_self_signed(state_dir: Option<&Path>) -> Result<Arc<CertifiedKey>, StartError> {
    let path = state_dir.map(|folder| folder.join(FILE_NAME));
    let pem = match &path {
        Some(path) => read_or_create(path, generate_pem),
        None => generate_pem(),
    };
    let advise = |error| io::Error::other(format!("{error}; remove it to get a new one, and a new URL"));
    let certificate = pem.and_then(|pem| parse_pem(&pem).map_err(advise));
    certificate.map_err(|source| StartError::Identity { path: path.unwrap_or_default(), source })
}

fn generate_pem() -> io::Result<String> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).map_err(io::Error::other)?;
    Ok(made.cert.pem() + &made.signing_key.serialize_pem())
}

fn read_operators_files([chain_path, key_path]: &[PathBuf; 2]) -> Result<Arc<CertifiedKey>, StartError> {
    let chain_pem = read_pem(chain_path)?;
    let key_pem = read_pem(key_path)?;
    // A file that holds both must count once, or its chain would be doubled.
    let separate_key_pem = if chain_path == key_path { "" } else { &key_pem };
    parse_pem(&format!("{chain_pem}\n{separate_key_pem}"))
        .map_err(|source| StartError::Identity { path: chain_path.clone(), source })
}

fn read_pem(path: &Path) -> Result<String, StartError> {
    let text = std::fs::read_to_string(path).map_err(|source| StartError::Identity { path: path.into(), source })?;
    Ok(text.replace(BYTE_ORDER_MARK, ""))
}

fn parse_pem(pem: &str) -> io::Result<Arc<CertifiedKey>> {
    fn unusable(error: impl std::error::Error) -> io::Error {
        io::Error::other(format!("there is no usable certificate and key ({error})"))
    }
    let chain = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>().map_err(unusable)?;
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(unusable)?;
    emberline_transport::certified(chain, key).map_err(unusable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(state_dir: Option<&Path>) -> Result<CertificateHash, StartError> {
        let config = Config { state_dir: state_dir.map(Into::into), ..Config::new(Arc::default()) };
        let browsers = BrowserCertificates::new(Box::new(std::time::SystemTime::now));
        let identity = Identity::load(&config, Arc::new(browsers))?;
        Ok(identity.pin().unwrap())
    }

    #[test]
    fn the_identity_is_made_once_and_kept_private() {
        let state = tempfile::tempdir().unwrap();
        let folder = state.path().join("new");
        let first = load(Some(&folder)).unwrap();
        assert_eq!(load(Some(&folder)).unwrap(), first);
        assert_ne!(load(None).unwrap(), first);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.join(FILE_NAME).metadata().unwrap()) & 0o077, 0);
    }

    #[test]
    fn a_damaged_identity_is_named_and_not_replaced() {
        let state = tempfile::tempdir().unwrap();
        std::fs::write(state.path().join(FILE_NAME), "junk").unwrap();
        assert!(load(Some(state.path())).unwrap_err().to_string().contains(FILE_NAME));
        assert_eq!(std::fs::read_to_string(state.path().join(FILE_NAME)).unwrap(), "junk");
    }
}
