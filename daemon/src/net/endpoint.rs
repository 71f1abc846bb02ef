//! Opens the daemon's QUIC endpoint, with keys that outlive a restart.
//!
//! With them, a daemon that has restarted tells the last one's peers so at their next packet, by a stateless reset,
//! instead of leaving them to their time-out.

use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use quinn::{Endpoint, EndpointConfig, ServerConfig};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;

use crate::config::Config;
use crate::error::StartError;
use crate::private_file::read_or_create;

/// The name of the file, in the state folder, that holds the secret which the keys come from.
const SECRET_FILE_NAME: &str = "reset.key";
/// The least time between two resets. quinn's default allows 50 a second, which a crowd of viewers would wait for. A
/// reset is smaller than the packet that it answers.
const RESET_INTERVAL: Duration = Duration::from_micros(100);

pub(crate) fn quic_endpoint(
    socket: UdpSocket,
    config: &Config,
    server_config: ServerConfig,
) -> Result<Endpoint, StartError> {
    let secret = load_secret(config.state_dir.as_deref())?;
    let unbound = |source| StartError::Listen { address: config.listen, source };
    let address = socket.local_addr().map_err(unbound)?;
    Endpoint::new(endpoint_config(&secret, address), Some(server_config), socket, Arc::new(quinn::TokioRuntime))
        .map_err(unbound)
}

/// Without a state folder, the secret is for this run alone.
fn load_secret(state_dir: Option<&Path>) -> Result<String, StartError> {
    let Some(state_dir) = state_dir else { return Ok(generate_secret()) };
    let path = state_dir.join(SECRET_FILE_NAME);
    read_or_create(&path, || Ok(generate_secret())).map_err(|source| StartError::Keys { path, source })
}

/// Makes 256 random bits, in hexadecimal.
fn generate_secret() -> String {
    let words: [String; 4] = std::array::from_fn(|_| format!("{:016x}", emberline_transport::random_id()));
    words.concat()
}

/// The keys are bound to the address, since a daemon that shared them with another could be made to end that one's
/// connections.
fn endpoint_config(secret: &str, address: SocketAddr) -> EndpointConfig {
    let master_key = hmac::Key::new(hmac::HMAC_SHA256, secret.trim().as_bytes());
    let derive = |purpose| hmac::sign(&master_key, format!("{purpose} {address}").as_bytes());
    let connection_id_key = derive("ids").as_ref().first_chunk().copied().map_or(0, u64::from_le_bytes);
    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, derive("resets").as_ref());

    let mut config = EndpointConfig::new(Arc::new(reset_key));
    config.cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(connection_id_key)));
    config.min_reset_interval(RESET_INTERVAL);
    config
}
