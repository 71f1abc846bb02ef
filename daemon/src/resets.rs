//! Lets a daemon that has restarted tell the last one's peers so at their next packet, instead of after their time-out.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn::{Endpoint, EndpointConfig};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;

use crate::private_file::read_or_create;
use crate::{Config, StartError};

const FILE_NAME: &str = "reset.key";
/// quinn's default allows 50 a second, which a crowd of viewers would wait for. A reset is smaller than what it answers.
const RESET_INTERVAL: Duration = Duration::from_micros(100);

/// QUIC's stateless resets need the earlier run's keys. They are bound to the address, since a daemon that shared them
/// with another could be made to end that one's connections.
fn endpoint_config(secret: &str, address: SocketAddr) -> EndpointConfig {
    let derive = |purpose| {
        hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, secret.trim().as_bytes()),
            format!("{purpose} {address}").as_bytes(),
        )
    };
    let ids = derive("ids").as_ref().first_chunk().copied().map_or(0, u64::from_le_bytes);
    let mut config = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, derive("resets").as_ref())));
    config
        .cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(ids)))
        .min_reset_interval(RESET_INTERVAL);
    config
}

pub(crate) fn bind(config: &Config, quic: quinn::ServerConfig) -> Result<Endpoint, StartError> {
    let generate = || Ok([(); 4].map(|()| format!("{:016x}", emberline_transport::random_id())).concat());
    let path = config.state_dir.as_ref().map(|folder| folder.join(FILE_NAME));
    let secret = path.as_ref().map_or_else(generate, |path| read_or_create(path, generate));
    let secret = secret.map_err(|source| StartError::Keys { path: path.unwrap_or_default(), source })?;
    let bound = crate::sockets::bind_udp(config.listen).and_then(|socket| -> io::Result<_> {
        Endpoint::new(endpoint_config(&secret, socket.local_addr()?), Some(quic), socket, Arc::new(quinn::TokioRuntime))
    });
    bound.map_err(|source| StartError::Listen { address: config.listen, source })
}
