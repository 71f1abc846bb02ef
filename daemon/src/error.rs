//! The reasons why a daemon cannot start.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Why a daemon could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The certificate could not be read or made.
    #[error("cannot use the certificate file {}", path.display())]
    Identity {
        /// The file that holds the certificate or its key.
        path: PathBuf,
        /// The error that reading or making it gave.
        source: io::Error,
    },
    /// The relay's settings are wrong.
    #[error("cannot use the relay: {0}")]
    Relay(String),
    /// A file of keys could not be read or made.
    #[error("cannot use the keys in {}", path.display())]
    Keys {
        /// The file that holds the keys.
        path: PathBuf,
        /// The error that reading or making it gave.
        source: io::Error,
    },
    /// The UDP address could not be bound.
    #[error("cannot listen on {address} (UDP)")]
    Listen {
        /// The address that was asked for.
        address: SocketAddr,
        /// The error that binding it gave.
        source: io::Error,
    },
    /// A folder or file for recordings cannot be used.
    #[error("cannot use {} for recordings", path.display())]
    Recordings {
        /// The folder or file that was asked for.
        path: PathBuf,
        /// The error that opening it gave.
        source: io::Error,
    },
}
