//! The certificate that native clients get: a lasting self-signed one that they pin, or the operator's own.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use emberline_proto::{ALPN, AssetHash};
use emberline_transport::CertificateHash;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::private_file::read_or_create;
use crate::rotation::Rotation;
use crate::{Config, StartError, lock};

/// One file holds both, so that neither can be replaced without the other.
const FILE_NAME: &str = "identity.pem";

/// Chooses a client's certificate by the protocols that it offers.
#[derive(Debug)]
pub(crate) struct Identity {
    native: Mutex<Arc<CertifiedKey>>,
    browsers: Arc<Rotation>,
    /// The operator's chain and key.
    files: Option<[PathBuf; 2]>,
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if hello.alpn()?.any(|offered| offered == ALPN) {
            return Some(lock(&self.native).clone());
        }
        self.browsers.current().inspect_err(|error| tracing::warn!("cannot make a browser's certificate: {error}")).ok()
    }
}

impl Identity {
    /// The operator's, or else that of the state folder, which is made on first use.
    pub(crate) fn load(config: &Config, browsers: Arc<Rotation>) -> Result<Self, StartError> {
        let own = || {
            let path = config.state_dir.as_ref().map(|folder| folder.join(FILE_NAME));
            let damaged = |error| io::Error::other(format!("{error}; remove it to get a new one, and a new URL"));
            let pem = path.as_ref().map_or_else(generate, |path| read_or_create(path, generate));
            pem.and_then(|pem| parse(&pem).map_err(damaged))
                .map_err(|source| StartError::Identity { path: path.unwrap_or_default(), source })
        };
        let native = config.certificate.as_ref().map_or_else(own, read_files)?;
        Ok(Self { native: native.into(), browsers, files: config.certificate.clone() })
    }

    /// What URLs pin. The operator's own certificate is renewed, so it is trusted by its chain instead.
    pub(crate) fn pin(&self) -> Option<CertificateHash> {
        self.files.is_none().then(|| CertificateHash::of(&lock(&self.native).cert[0]))
    }

    /// Reads the operator's files again. With an error, as when only one has been renewed yet, the last pair stays.
    pub(crate) fn refresh(&self) -> Result<(), StartError> {
        let Some(new) = self.files.as_ref().map(read_files).transpose()? else { return Ok(()) };
        if std::mem::replace(&mut *lock(&self.native), new.clone()).cert != new.cert {
            tracing::info!(cert = %CertificateHash::of(&new.cert[0]), "the certificate was reloaded");
        }
        Ok(())
    }
}

/// The name that a daemon with this state folder claims its recordings under. It is made on first use.
pub fn keeper(state_dir: &Path) -> io::Result<String> {
    let generate = || Ok(format!("{:016x}", emberline_transport::random_id()));
    Ok(read_or_create(&state_dir.join("keeper"), generate)?.trim().into())
}

/// Holds this state folder's claim on a folder of recordings until the file is dropped, or the process ends. Daemons of one
/// state folder have one [`keeper`], so two at once would take each other's recordings for their own.
pub(crate) fn lock_keeper(state_dir: &Path, recordings: &Path) -> io::Result<File> {
    let folder_hash = AssetHash::of(recordings.canonicalize()?.as_os_str().as_encoded_bytes());
    std::fs::create_dir_all(state_dir)?;
    let file = File::create(state_dir.join(format!("keeper-{folder_hash}.lock")))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(error),
        Err(TryLockError::WouldBlock) => Err(io::Error::other(
            "another daemon with the same state folder records there; give each its own --state-dir or --record",
        )),
    }
}

fn generate() -> io::Result<String> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).map_err(io::Error::other)?;
    Ok(made.cert.pem() + &made.signing_key.serialize_pem())
}

fn read_files([chain, key]: &[PathBuf; 2]) -> Result<Arc<CertifiedKey>, StartError> {
    let unusable = |path: &PathBuf, source| StartError::Identity { path: path.clone(), source };
    let read = |path| {
        std::fs::read_to_string(path).map(|text| text.replace('\u{feff}', "")).map_err(|error| unusable(path, error))
    };
    let (chain_pem, key_pem) = (read(chain)?, read(key)?);
    parse(&format!("{chain_pem}\n{}", if chain == key { "" } else { &key_pem })).map_err(|error| unusable(chain, error))
}

fn parse(pem: &str) -> io::Result<Arc<CertifiedKey>> {
    let damaged =
        |error: &dyn std::error::Error| io::Error::other(format!("there is no usable certificate and key ({error})"));
    let chain =
        CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>().map_err(|error| damaged(&error))?;
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|error| damaged(&error))?;
    emberline_transport::certified(chain, key).map_err(|error| damaged(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(state_dir: Option<&Path>) -> Result<CertificateHash, StartError> {
        let config = Config { state_dir: state_dir.map(Into::into), ..Config::new(Arc::default()) };
        Ok(Identity::load(&config, Arc::new(Rotation::new(Box::new(std::time::SystemTime::now))))?.pin().unwrap())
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
