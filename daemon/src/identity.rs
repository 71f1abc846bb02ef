//! The daemon's self-signed certificates: a lasting one that native clients pin, and short-lived ones for browsers.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use std::sync::Arc;

use emberline_proto::ALPN;
use emberline_transport::CertificateHash;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::StartError;
use crate::rotation::Rotation;

/// One file holds both, so that neither can be replaced without the other.
const FILE_NAME: &str = "identity.pem";

/// Chooses a client's certificate by the protocols that it offers.
#[derive(Debug)]
struct ByProtocol {
    native: Arc<CertifiedKey>,
    browsers: Arc<Rotation>,
}

impl ResolvesServerCert for ByProtocol {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if hello.alpn()?.any(|offered| offered == ALPN) {
            return Some(self.native.clone());
        }
        self.browsers.current().inspect_err(|error| tracing::warn!("cannot make a browser's certificate: {error}")).ok()
    }
}

/// The QUIC settings of the identity in `state_dir`, which is made on first use, and the hash that URLs pin.
pub(crate) fn load(
    state_dir: Option<&Path>,
    browsers: Arc<Rotation>,
) -> Result<(quinn::ServerConfig, CertificateHash), StartError> {
    let path = state_dir.map(|folder| folder.join(FILE_NAME));
    let pem =
        state_dir.zip(path.as_deref()).map_or_else(generate, |(folder, path)| read_or_create(folder, path, generate));
    pem.and_then(|pem| parse(&pem, browsers))
        .map_err(|source| StartError::Identity { path: path.unwrap_or_default(), source })
}

/// The name that a daemon with this state folder claims its recordings under. It is made on first use.
pub fn keeper(state_dir: &Path) -> io::Result<String> {
    let generate = || Ok(format!("{:016x}", emberline_transport::random_id()));
    Ok(read_or_create(state_dir, &state_dir.join("keeper"), generate)?.trim().into())
}

fn generate() -> io::Result<String> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).map_err(io::Error::other)?;
    Ok(made.cert.pem() + &made.signing_key.serialize_pem())
}

fn read_or_create(folder: &Path, path: &Path, generate: fn() -> io::Result<String>) -> io::Result<String> {
    if !path.try_exists()? {
        std::fs::create_dir_all(folder)?;
        // A temporary file is readable by its owner alone. If two daemons start at once, the first one's file stands.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(generate()?.as_bytes())?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error),
            _ => {}
        }
    }
    std::fs::read_to_string(path)
}

fn parse(pem: &str, browsers: Arc<Rotation>) -> io::Result<(quinn::ServerConfig, CertificateHash)> {
    let damaged = |error: &dyn std::error::Error| {
        io::Error::other(format!(
            "it holds no usable certificate and key ({error}); remove it to get a new one, and a new URL"
        ))
    };
    let certificate = CertificateDer::from_pem_slice(pem.as_bytes()).map_err(|error| damaged(&error))?;
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|error| damaged(&error))?;
    let hash = CertificateHash::of(&certificate);
    let native = emberline_transport::certified(certificate, key).map_err(|error| damaged(&error))?;
    Ok((emberline_transport::server_config(Arc::new(ByProtocol { native, browsers })).map_err(io::Error::other)?, hash))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(state_dir: Option<&Path>) -> Result<(quinn::ServerConfig, CertificateHash), StartError> {
        super::load(state_dir, Arc::new(Rotation::new(Box::new(std::time::SystemTime::now))))
    }

    #[test]
    fn the_identity_is_made_once_and_kept_private() {
        let state = tempfile::tempdir().unwrap();
        let folder = state.path().join("new");
        let first = load(Some(&folder)).unwrap().1;
        assert_eq!(load(Some(&folder)).unwrap().1, first);
        assert_ne!(load(None).unwrap().1, first);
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
