//! The certificate that native clients get: a lasting self-signed one that they pin, or the operator's own.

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

/// Chooses a client's certificate by the protocols that it offers.
#[derive(Debug)]
pub(crate) struct Identity {
    native: Mutex<Arc<CertifiedKey>>,
    browsers: Arc<BrowserCertificates>,
    /// The files of the operator's own chain and key, if the certificate is not self-signed.
    files: Option<[PathBuf; 2]>,
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if hello.alpn()?.any(|offered| offered == ALPN) {
            return Some(lock(&self.native).clone());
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
    /// Loads the operator's certificate, or else that of the state folder, which is made on first use.
    pub(crate) fn load(config: &Config, browsers: Arc<BrowserCertificates>) -> Result<Self, StartError> {
        let native = match &config.certificate {
            Some(files) => read_operators_files(files)?,
            None => load_self_signed(config.state_dir.as_deref())?,
        };
        Ok(Self { native: native.into(), browsers, files: config.certificate.clone() })
    }

    /// The hash that URLs pin. The operator's own certificate is renewed, so it is trusted by its chain instead.
    pub(crate) fn pin(&self) -> Option<CertificateHash> {
        self.files.is_none().then(|| CertificateHash::of(&lock(&self.native).cert[0]))
    }

    /// Reads the operator's files again. With an error, as when only one has been renewed yet, the last pair stays.
    pub(crate) fn refresh(&self) -> Result<(), StartError> {
        let Some(files) = &self.files else { return Ok(()) };
        let latest = read_operators_files(files)?;
        let previous = std::mem::replace(&mut *lock(&self.native), latest.clone());
        if previous.cert != latest.cert {
            tracing::info!(cert = %CertificateHash::of(&latest.cert[0]), "the certificate was reloaded");
        }
        Ok(())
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
